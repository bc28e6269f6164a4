"""One summary of a result. The page, the terminal, the workbook and the JSON only word it."""

from functools import cached_property
from typing import Any

from modelsel.notes import Note
from modelsel.results.data_summary import DataSummary
from modelsel.results.figures import Figure, figures_of
from modelsel.results.outlook import Outlook


class Summary:
    """What is said of a result. Whatever costs time is computed on first use.

    Attributes
    ----------
    data : DataSummary
        The table as the user asked for it, in whose units every error is given.
    modelled : DataSummary
        The same under the model's own terms and response, such as its logarithm.
    """

    def __init__(self, result: Any) -> None:
        self._result = result
        self.data = DataSummary.of(result.study.original)
        self.modelled = DataSummary.of(result.study)

    @property
    def headline(self) -> str:
        """The choice, in a sentence."""
        return str(self._result.headline)

    @cached_property
    def verdict(self) -> str:
        """Its prediction error, in a sentence."""
        return str(self._result.verdict)

    @cached_property
    def notes(self) -> list[Note]:
        """What you must know, as sentences."""
        return list(self._result.notes)

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """How well the chosen model predicts, by name, each with its basis."""
        chosen = self._result.model_result
        return figures_of(chosen) if chosen is self._result else dict(chosen.summary.figures)

    @cached_property
    def outlook(self) -> Outlook | None:
        """Of a model that predicts an amount in time order."""
        chosen = self._result.model_result
        is_whole = self.data.is_ordered and not self.data.unsampled and chosen.has_coefficients
        return Outlook(chosen) if is_whole and "nine_in_ten" in self.figures and not chosen.nested.failures else None

    def __repr__(self) -> str:
        return f"<Summary: {self.headline}>"
