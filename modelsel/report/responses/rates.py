"""A response with an exposure, told in rates throughout."""

from typing import Any

from modelsel.report.blocks import Block, Chart, Facts
from modelsel.report.cells import fact, interval_of, number
from modelsel.report.sections.agreement import bars_by_prediction, outcome_name
from modelsel.results import Result
from modelsel.results.figures import rates_of
from modelsel.scoring.assessment import Assessment


def sentence(result: Result[Any]) -> str:
    return f"Its rate for a row is typically off by about {number(result.summary.figures['typical_error'].value)}."


def in_brief(result: Result[Any], known: Assessment) -> str:
    return f"its rate is typically off by about {number(result.summary.figures['typical_error_known_group'].value)}"


def figures(result: Result[Any]) -> list[Block]:
    found = result.summary.figures
    base = found["base_rate"]
    entries = [
        fact(base, f"{outcome_name(result)}; {interval_of(base)}"),
        fact(found["typical_error"]),
        fact(found["typical_error_no_model"]),
    ]
    return [Facts(entries)]


def picture(result: Result[Any]) -> Chart:
    return bars_by_prediction(result, *rates_of(result, result.assessment), "rate", outcome_name(result))
