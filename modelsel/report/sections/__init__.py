"""A file for each analysis, and the one list that says which result goes to which."""

from typing import Any, Protocol

from modelsel.evaluation.compare import Comparison
from modelsel.evaluation.stability import Stability
from modelsel.methods.components import ComponentsResult
from modelsel.methods.degree.result import DegreeResult
from modelsel.methods.penalised.procedure import PenalisedResult
from modelsel.methods.stepwise import StepwiseResult
from modelsel.methods.subset import SubsetResult
from modelsel.report.blocks import Block, Chart
from modelsel.report.sections import compare, components, degree, penalised, plain, stability, stepwise, subset
from modelsel.study.result import Result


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
