"""The model as an equation that gives its predictions as printed, or else the way to get them."""

from math import ceil, isfinite, log10
from typing import Any

import numpy as np

from modelsel.design import Fill
from modelsel.export import nodes
from modelsel.export.algebra import NoFormulaError, Summand, summands, written
from modelsel.export.model import Model
from modelsel.families import Bounds
from modelsel.phrases import listed
from modelsel.report.axes import spaced
from modelsel.report.blocks import Block, Code, Equation, Folded, Listing, Paragraph
from modelsel.report.cells import rounded
from modelsel.report.influences import columns_used
from modelsel.results import Result
from modelsel.tables.values.distinct import level_name

MOST_SUMMANDS = 30
# What rounding may cost a prediction, as a share of it: well within the fourth digit.
TOLERANCE = 2e-5
MOST_DIGITS = 15
FILL_DIGITS = 9
INVERSE_LINKS = {"logit": ("1 / (1 + exp(−(", ")))"), "log": ("exp(", ")"), "hazard": ("exp(", ")")}


def blocks(result: Result[Any], prominent: bool) -> list[Block]:
    return _printed(result) or _how_to_predict(prominent)


def is_printed(result: Result[Any]) -> bool:
    return bool(_printed(result))


def _printed(result: Result[Any]) -> list[Block]:
    model, design = result.predictor, result.design
    only_fills = all(step.kind == "fill" for step in model.encoder.steps)
    if (
        not only_fills
        or (link := model.family.link_name) not in ("identity", *INVERSE_LINKS)
        or np.count_nonzero(model.slopes) >= MOST_SUMMANDS
    ):
        return []
    rows = spaced(len(design), 2000)
    try:
        parts = summands(model, model.encoder.treated(design.table.iloc[rows]))
    except NoFormulaError:
        return []
    sizes = np.abs(result.fitted[rows])
    scale = max(sizes.min(), 1e-3 * sizes.max())
    if model.back or link in INVERSE_LINKS:
        scale = min(scale, 1.0) if model.back else 1.0  # under a logarithm, an error in the sum is already a share
    digits = [_digits(part, TOLERANCE * (scale or 1.0) / len(parts)) for part in parts]
    if len(parts) > MOST_SUMMANDS or max(digits, default=0) > MOST_DIGITS:
        return []
    printed = [
        (_sign(part.coefficient, is_first=not place), rounded(abs(part.coefficient), digit), part.text)
        for place, (part, digit) in enumerate(zip(parts, digits, strict=True))
    ]
    equation = Equation(*_around(model, result.response, printed or [("", "0", "")]))
    key = " ".join(_key(model, result.response, " ".join(part.text for part in parts)))
    return [equation, *([Paragraph(key)] if key else []), *_fillings(model)]


def _sign(value: float, is_first: bool = False) -> str:
    return ("−" if value < 0 else "") if is_first else "− " if value < 0 else "+ "


def _digits(part: Summand, tolerance: float) -> int:
    return max(ceil(log10(max(5 * abs(part.coefficient) * part.reach / tolerance, 1))), 3)


def _around(model: Model, fitted: str, parts: list[tuple[str, str, str]]) -> tuple[str, Any, str, str]:
    if inverse := INVERSE_LINKS.get(model.family.link_name):
        return model.family.predicted(model.response), parts, *inverse
    if model.predicts_back and (factor := _log_factor(model)):
        before, after = _held(_binding(model))
        return model.response, parts, f"{before}{factor} × exp(", f"){after}"
    return fitted, parts, *_held(model.fitted_bounds)


def _binding(model: Model) -> Bounds:
    """The model's bounds, less a floor of 0 that an exponential never reaches."""
    low, high = model.bounds
    return -np.inf if low == 0 and _log_factor(model) else low, high


def _held(bounds: Bounds) -> tuple[str, str]:
    """What stands before and after a value to hold it within the `bounds`."""
    ends = {"max": bounds[0], "min": bounds[1]}
    limits = [f"{name}({written(nodes.constant(end))}, " for name, end in ends.items() if isfinite(end)]
    return "".join(limits), ")" * len(limits)


def _log_factor(model: Model) -> str:
    """For the natural logarithm of a column, what turns the exponential of a fitted value into a mean."""
    if model.back is None:
        return ""
    is_log = model.back.expression == {"call": "log", "arguments": [{"column": model.back.column}], "keywords": {}}
    return rounded(np.exp(model.back.shifts[0]), 7) if is_log else ""


def _key(model: Model, fitted: str, text: str) -> list[str]:
    """The sentences without which the equation's `text` could not be read."""
    key = []
    if "[" in text:
        key.append("A condition in square brackets counts as 1 where it holds, and otherwise as 0.")
    if model.groups:
        key.append("This is for a new group. A known one adds its own intercept, which the saved model holds.")
    if "ln(" in text:
        key.append("ln is the natural logarithm.")
    if "ifelse(" in text:
        key.append("ifelse(a, b, c) is b where a is not 0, and otherwise c.")
    if model.tail is not None:
        start = rounded(model.tail.start, 9)
        what = f"the sum{', less its offset,' if model.encoder.offsets else ''}"
        bent = f"{start} + ln(1 + {rounded(model.tail.slope, 7)} × d)"
        key.append(f"Where {what} passes {start} by d, take {bent}, so that the prediction grows in a straight line.")
    key += _way_back(model, fitted)
    before, after = _held(_binding(model))
    if before and model.back and not (model.predicts_back and _log_factor(model)):
        key.append(f"To keep it in the possible range, take {before}that value{after}.")
    if dates := [column for column in columns_used(model.encoder) if model.plan[column].kind == "date"]:
        key.append(f"A date ({listed(dates)}) counts as the days since 1 January 1970.")
    return key


def _way_back(model: Model, fitted: str) -> list[str]:
    """How a transformed response's prediction is had in its own units."""
    if model.back is None:
        return []
    opening, factor = f"In its own units, predicted {model.back.column} is", _log_factor(model)
    if factor:
        use = "The factor in front" if model.predicts_back else f"{opening} {factor} × exp(that); the factor"
        return [f"{use} corrects the bias of undoing a logarithm."]
    shifted = [f"that {_sign(shift)}{rounded(abs(shift), 7)}" for shift in model.back.shifts]
    values = "the value at which" if len(shifted) == 1 else "the mean of the values at which"
    return [f"{opening} {values} {fitted} equals {listed(shifted)}. This corrects the bias of undoing the transform."]


def _fillings(model: Model) -> list[Block]:
    """The value that a gap takes before the equation is used."""
    if (fill := model.encoder.fill) is None or not model.filled:
        return []
    text = "Where a column is missing, put this in its place. If that needs another missing one, use modelsel predict."
    for column, (low, high) in fill.fences.items():
        sides = [f"{side} {rounded(end, 7)}" for side, end in (("below", low), ("above", high)) if end is not None]
        text += f" {column} also counts as missing {' or '.join(sides)}."
    return [Folded("Missing values", [Paragraph(text), Listing([(c, _filling(fill, c)) for c in model.filled])])]


def _filling(fill: Fill, column: str) -> str:
    if column in fill.modes:
        return f"“{level_name(fill.modes[column])}”"
    if (regression := fill.regressions.get(column)) is None:
        return rounded(fill.means[column], FILL_DIGITS)
    start, *slopes = regression["coefficients"][-1]
    text = rounded(start, FILL_DIGITS)
    for donor, slope in zip(regression["donors"], slopes, strict=True):
        text += f" {_sign(slope)}{rounded(abs(slope), FILL_DIGITS)} × {written(nodes.column(donor))}"
    limits = [rounded(limit, FILL_DIGITS) for limit in fill.limits.get(column, ())]
    return f"{text}, kept between {listed(limits)}" if limits else text


def _how_to_predict(prominent: bool) -> list[Block]:
    opening = "This model has no equation short enough to print. For its predictions,"
    if not prominent:
        return [Paragraph(f"{opening} save it with --save or result.save, and run modelsel predict.")]
    how = "modelsel predict model.json new-rows.csv\nresult.predict_interval(new_rows)  # in Python"
    return [Paragraph(f"{opening} fit it with --save model.json, or in Python, and then run:"), Code(how)]
