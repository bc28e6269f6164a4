"""A column's influence, and its values, in words and as a table."""

from collections.abc import Sequence
from decimal import Decimal
from math import ceil, floor, log10
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import Encoder
from modelsel.phrases import listed
from modelsel.report.blocks import Block, Table
from modelsel.report.cells import percent, rounded
from modelsel.report.sections.agreement import outcome_name
from modelsel.results import Result
from modelsel.results.influences import Influence
from modelsel.tables.values.distinct import level_name


def _figures(result: Result[Any], one: Influence) -> tuple[list[str], list[str]]:
    """The values at the influence's places, and the predictions there."""
    values, predicted = [one.values[place] for place in one.places], one.predicted[one.places].tolist()
    is_date = result.design.plan[one.column].kind == "date"
    places = list(map(level_name, values)) if one.form == "levels" and not is_date else as_given(values, is_date)
    return places, list(map(_chance, predicted)) if result.family.levels else distinct_figures(predicted)


def _chance(share: float) -> str:
    return "under 0.01%" if share < 1e-4 else "over 99.99%" if share > 1 - 1e-4 else percent(share)


def in_words(result: Result[Any], one: Influence) -> tuple[str, str]:
    """The gist, and then the figures."""
    gist, figures = _told(result, one)
    varies = one.partners and one.form != "joint"
    figures += result.family.words.levels_remark * (one.form != "steady")
    figures += " That leaves the seasons aside." * result.influences.has_seasons(one.column)
    return gist, figures + f" It varies with {listed(one.partners, 3)}." * bool(varies)


def as_typed(value: Any, is_date: bool) -> str:
    if is_date:
        return as_given([value], True)[0]
    return f"{value:.6g}" if isinstance(value, float) else level_name(value)


def _told(result: Result[Any], one: Influence) -> tuple[str, str]:
    column, outcome = one.column, outcome_name(result, one.outcome)
    if one.form == "joint":
        return f"{column} works both ways.", "Its direction depends on the other columns."
    (first, *middle, last), (before, *turn, after) = _figures(result, one)
    is_rising = one.predicted[one.places[1]] > one.predicted[one.places[0]]
    if one.form == "levels":
        if isinstance(one.values[0], str):
            return f"{column}:", f"{outcome} is higher for {first} ({before}) than for {last} ({after})."
        is_line = len(one.values) > 2 and f"factor({column})" not in result.selected
        remark = " The model reads its values as amounts, and not as codes." * is_line
        return f"{column}:", f"{outcome} is higher where {column} is {first} ({before}) than {last} ({after}).{remark}"
    if one.form == "uneven":
        return (
            f"{column} has no one direction.",
            f"The prediction is higher at {first} ({before}) than at {last} ({after}).",
        )
    if one.form == "turning":
        gist = f"As {column} rises, {outcome} {'rises and then falls' if is_rising else 'falls and then rises'}."
        return gist, f"The prediction is {before} at {first}, {turn[0]} at {middle[0]}, and {after} at {last}."
    way, verb = ("higher", "rises") if is_rising else ("lower", "falls")
    gist = f"{'Later' if result.design.plan[column].kind == 'date' else 'Higher'} {column}, {way} {outcome}."
    what = result.family.words.prediction
    return gist, f"As {column} goes from {first} to {last}, the {what} {verb} from {before} to {after}."


def table(result: Result[Any]) -> list[Block]:
    found = result.influences
    records = [
        (one.column, found.sizes[one.column], " ".join(in_words(result, one)), one.holds) for one in found.largest
    ]
    remark = (
        "Size is the standard deviation of a column's terms over the rows, in "
        f"{result.family.words.scale_of(result.response)}. "
        "The other columns are at their medians, or commonest values. A number runs from its 5th to its 95th "
        "percentile. The first screen states only what is beyond doubt: it "
        "holds "
        "in nearly every outer fold, and chance would not give it to the column, with the other terms and any near "
        "copy "
        "of the column free to make up for it."
    )
    frame = pd.DataFrame(records, columns=["Column", "Size", "In this model", "Beyond doubt"])
    return [Table(frame, "What the largest columns do", 3, folded=True, remark=remark)] if records else []


def distinct_figures(values: Sequence[float]) -> list[str]:
    """Three figures, or as many as show the values' spread. Small whole numbers, such as years, stay as typed."""
    size, spread = max(map(abs, values)), max(values) - min(values)
    digits = int(np.clip(np.ceil(np.log10(size / spread)) + 1, 3, 12)) if spread else 3
    return [f"{v:.0f}".replace("-", "−") if v == round(v) and size < 1e4 else rounded(v, digits) for v in values]


def as_given(values: Sequence[float], is_date: bool) -> list[str]:
    """A column's values to read. A model holds a date as the days since 1970."""
    return [str(np.datetime64(int(day // 1), "D")) for day in values] if is_date else distinct_figures(values)


def printed_range(column: pd.Series, is_date: bool) -> str:
    """Its ends are rounded outwards, so that any value outside it is outside the training range, and gets a note."""
    low, high = float(column.min()), float(column.max())
    if is_date:
        return " to ".join(as_given([low, np.ceil(high)], is_date))
    spread = high - low or abs(low) or 1.0
    unit = Decimal(1).scaleb(min(floor(log10(spread)) - 2, 0))
    ends = (Decimal(f"{end:.15g}") / unit for end in (low, high))
    outwards = [(step(end) * unit).normalize() for step, end in zip((floor, ceil), ends, strict=True)]
    return " to ".join(f"{end:{',' if max(-low, high) >= 1e4 else ''}f}".replace("-", "−") for end in outwards)


def columns_used(encoder: Encoder) -> list[str]:
    """Its inputs, less any that only help to fill the gaps in others."""
    helpers = set(encoder.helpers)
    return [column for column in encoder.inputs if column not in helpers]
