"""How far off a model's predictions are, in the first screen's plain words."""

from typing import Any

import numpy as np

from modelsel.report.blocks import Block, Chart, Facts, Paragraph
from modelsel.report.cells import number
from modelsel.report.sections.agreement import agreement_chart, in_own_units, is_turned_back, own_name
from modelsel.results import Result
from modelsel.scoring.assessment import Assessment


def sentence(result: Result[Any]) -> str:
    return f"It is typically off by about {number(_errors(result)[0])}."


def in_brief(result: Result[Any], found: Assessment) -> str:
    return f"it is typically off by about {number(_errors(result, found)[0])}"


def figures(result: Result[Any]) -> list[Block]:
    found, (typical, guessing) = result.assessment, _errors(result)
    most = np.quantile(np.abs(np.subtract(*in_own_units(result))), 0.9, weights=found.weights, method="inverted_cdf")
    entries = [
        ("Typical error", number(typical), found.source),
        ("Nine in ten predictions are within", number(most), "of the true value"),
        ("Typical error with no model", number(guessing), "always guessing the average"),
    ]
    if (repeating := _error_of_the_last_value(result)) < guessing:
        entries[2] = ("Typical error with no model", number(repeating), "repeating the last value that it had seen")
    units = f"These are in the units of {own_name(result)}. The errors further down are in {result.response}."
    return [Facts(entries), *([Paragraph(units)] if is_turned_back(result) else [])]


def picture(result: Result[Any]) -> Chart:
    rows = "a row" if result.assessment.nested else "a held-out row"
    caption = f"Each dot is {rows}, predicted by a model that had not seen it."
    return agreement_chart(result, *in_own_units(result), "Predicted", caption)


def checks(result: Result[Any]) -> list[Block]:
    return []


def _error_of_the_last_value(result: Result[Any]) -> float:
    """In a series with a trend, the average is too easy to beat."""
    study, found = result.study.original, result.assessment
    if not study.is_ordered or found.index is None or study.dependence.groups is not None or is_turned_back(result):
        return np.inf
    times, y = study.times.to_numpy(), study.design.y
    lasts = [
        np.full(len(rows), y[times == times[times < times[rows].min()].max()].mean())
        for rows in np.split(found.index, found.fold_starts)
    ]
    return float(found.average((found.observed - np.concatenate(lasts)) ** 2) ** 0.5)


def _errors(result: Result[Any], found: Assessment | None = None) -> tuple[float, float]:
    """The root mean squared errors of the model and of the average, in the response's own units."""
    found = found or result.assessment
    if found.metric.name == "rmse" and not is_turned_back(result):
        return found.rmse, found.baseline
    observed, predicted = in_own_units(result, found)
    typical, guessing = (found.average((observed - guess) ** 2) for guess in (predicted, found.average(observed)))
    return typical**0.5, guessing**0.5
