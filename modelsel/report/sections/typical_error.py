"""How far off a model's predictions are, in the first screen's plain words."""

from typing import Any

import numpy as np

from modelsel.report.blocks import Block, Facts, Paragraph
from modelsel.report.cells import number, percent
from modelsel.report.sections.agreement import in_own_units, is_turned_back, own_name
from modelsel.results.result import Result


def sentence(result: Result[Any]) -> str:
    found = result.assessment
    if found.failures:
        return result.verdict
    if result.study.design.family.levels:
        right, guessed = map(percent, _shares_right(result))
        return f"It gets {right} of new rows right, against {guessed} with no model."
    if found.score <= 1e-9 * found.baseline:
        return "It is exact, but for rounding."
    return f"It is typically off by about {number(_errors(result)[0])}."


def figures(result: Result[Any]) -> list[Block]:
    found, classes = result.assessment, result.study.design.family.levels
    if found.failures or found.score <= 1e-9 * found.baseline:
        return []
    unseen = "on rows that it had not seen" if found.nested else f"on {found.scheme}"
    if classes:
        events, (right, guessed) = _average(result, found.observed), map(percent, _shares_right(result))
        caught = percent(_average(result, (found.predicted > 0.5) * found.observed) / events) if events else "–"
        entries = [
            ("Right answers", right, unseen),
            ("Cases that it catches", caught, f"of the rows where {result.response} is {classes[1]}"),
            ("Right answers with no model", guessed, f"always saying {classes[events > 0.5]}"),
        ]
        return [Facts(entries)]
    typical, guessing = _errors(result)
    most = np.quantile(np.abs(np.subtract(*in_own_units(result))), 0.9, weights=found.weights, method="inverted_cdf")
    entries = [
        ("Typical error", number(typical), unseen),
        ("Nine in ten predictions are within", number(most), "of the true value"),
        ("Typical error with no model", number(guessing), "always guessing the average"),
    ]
    units = f"These are in the units of {own_name(result)}. The errors further down are in {result.response}."
    return [Facts(entries), *([Paragraph(units)] if is_turned_back(result) else [])]


def _average(result: Result[Any], values: Any) -> float:
    return float(np.average(values, weights=result.assessment.weights))


def _shares_right(result: Result[Any]) -> tuple[float, float]:
    """By calling the likelier outcome, and by always calling the commoner one."""
    found = result.assessment
    events = _average(result, found.observed)
    return _average(result, found.observed == (found.predicted > 0.5)), max(events, 1 - events)


def _errors(result: Result[Any]) -> tuple[float, float]:
    """The root mean squared errors of the model and of the average, in the response's own units."""
    found = result.assessment
    if result.study.design.family.is_gaussian and not is_turned_back(result):
        return found.rmse, found.baseline
    observed, predicted = in_own_units(result)
    typical, guessing = (_average(result, (observed - guess) ** 2) for guess in (predicted, _average(result, observed)))
    return typical**0.5, guessing**0.5
