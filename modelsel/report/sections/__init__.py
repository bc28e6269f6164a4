"""A file for each analysis, which its result names as its `section`."""

from importlib import import_module
from typing import Any, Protocol

from modelsel.report.blocks import Block, Chart
from modelsel.study.result import Result


class Presenter(Protocol):
    """What an analysis's file provides."""

    def main_chart(self, result: Any) -> Chart:
        """What `result.plot()` draws, made by `Panel.chart`."""

    def evidence(self, result: Any) -> list[Block]:
        """What stands between the result's sentences and its chosen model."""


def presenter_of(result: Result[Any]) -> Presenter:
    return import_module(f"{__name__}.{result.section}")
