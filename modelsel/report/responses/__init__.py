"""What a page says of each kind of response: a file for each, named by the family's `section`."""

from importlib import import_module
from types import SimpleNamespace
from typing import Any, Protocol, cast

from modelsel.report.blocks import Block, Chart
from modelsel.report.responses import rates
from modelsel.report.sections.series import against_time
from modelsel.results import Result
from modelsel.scoring.assessment import Assessment


class Response(Protocol):
    def sentence(self, result: Result[Any]) -> str:
        """How well it predicts, for the first screen."""

    def in_brief(self, result: Result[Any], known: Assessment) -> str:
        """The same for a new row of a known group, as a clause."""

    def figures(self, result: Result[Any]) -> list[Block]:
        """The same in a few figures."""

    def picture(self, result: Result[Any]) -> Chart:
        """The same in one chart."""

    def checks(self, result: Result[Any]) -> list[Block]:
        """What its field expects among the diagnostics."""


def response_of(result: Result[Any]) -> Response:
    """With an exposure it is told in rates, though the checks stay its family's."""
    own = import_module(f"{__name__}.{result.family.section}")
    return cast(
        Response, own if result.summary.modelled.sample.exposure is None else SimpleNamespace(**vars(own) | vars(rates))
    )


def unseen_rows(result: Result[Any]) -> list[Chart]:
    """One picture of how well the model predicts, or none if that could not be measured."""
    found = result.assessment
    if found.failures or not len(found.observed):
        return []
    is_series = result.summary.modelled.is_ordered and found.nested and "typical_error" in result.summary.figures
    return [against_time(result) if is_series else response_of(result).picture(result)]
