"""A method with nothing to tune: the mean, full least squares, or someone else's regressor."""

from typing import Any

from modelsel.report.blocks import Block, Chart
from modelsel.report.responses import response_of
from modelsel.report.sections.agreement import agreement_chart
from modelsel.results import Result


def main_chart(result: Result[Any]) -> Chart:
    if not result.family.has_residuals:
        return response_of(result).picture(result)
    caption = "The model has seen these rows, so they flatter it."
    return agreement_chart(result, result.design.y, result.fitted, "Fitted", caption)


def evidence(result: Result[Any]) -> list[Block]:
    return []
