"""A file for each analysis, and the one list that says which result goes to which."""

from typing import Any, Protocol

from modelsel.report.blocks import Block, Chart
from modelsel.report.sections import compare, components, degree, penalised, plain, stability, stepwise, subset
from modelsel.selection.compare import Comparison
from modelsel.selection.components import ComponentsResult
from modelsel.selection.degree_result import DegreeResult
from modelsel.selection.penalised import PenalisedResult
from modelsel.selection.result import Result
from modelsel.selection.stability import Stability
from modelsel.selection.stepwise import StepwiseResult
from modelsel.selection.subset import SubsetResult


class Presenter(Protocol):
    """What an analysis's file provides."""

    def main_chart(self, result: Any) -> Chart:
        """What `result.plot()` draws, made by `Panel.chart`."""

    def evidence(self, result: Any) -> list[Block]:
        """What stands between the result's sentences and its chosen model."""


PRESENTERS: list[tuple[type[Result[Any]], Presenter]] = [
    (Comparison, compare),
    (DegreeResult, degree),
    (StepwiseResult, stepwise),
    (SubsetResult, subset),
    (PenalisedResult, penalised),
    (ComponentsResult, components),
    (Stability, stability),
    (Result, plain),
]


def presenter_of(result: Result[Any]) -> Presenter:
    return next(presenter for kind, presenter in PRESENTERS if isinstance(result, kind))
