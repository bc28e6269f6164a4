"""What every analysis returns can be summarised, and written as a page, a workbook or JSON."""

import os
from abc import ABC
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import modelsel
from modelsel.decisions import Decision
from modelsel.notes import Note
from modelsel.plain_data import plain
from modelsel.results.flattery import far_notes, leak_notes
from modelsel.results.summary import Summary
from modelsel.study import Candidate, Study


class Excerpt(NamedTuple):
    """A table for the terminal, with the `marked` rows starred."""

    table: pd.DataFrame
    digits: int = 6
    marked: Sequence[int] = ()


class Presented(ABC):
    """A result of one method, or a comparison, which holds one. It asks the package for its page, as a user would."""

    # What a subclass provides.
    study: Study
    candidate: Any
    family: Any
    method: Any
    response: Any
    headline: Any
    own_notes: Any
    preprocess: Any
    selected: Any
    coefficients: Any
    train_rmse: Any
    test: Any
    evaluation: Any
    table: Any
    details: Any

    @cached_property
    def summary(self) -> Summary:
        """All that the page, the terminal, the workbook and the JSON say, with each figure computed once."""
        return Summary(self)

    @property
    def notes(self) -> list[Note]:
        """What you must know about the data and the result, as sentences."""
        reading = (Note("reading", text) for text in self.study.origin.notes)
        return [*reading, *self.study.notes, *self.leak_notes, *self.far_notes, *self.own_notes]

    @property
    def decisions(self) -> list[Decision]:
        """What was decided about the table before any fit, each with its evidence and the flag that undoes it."""
        return list(self.study.decisions)

    @property
    def leaks(self) -> list[str]:
        """The predictors that restate the response."""
        return self.study.leaks

    @cached_property
    def leak_notes(self) -> list[Note]:
        return leak_notes(self.study.original, self.candidate, self.leaks)

    @cached_property
    def far_notes(self) -> list[Note]:
        return far_notes(self.study.original, self._unswayed)

    @property
    def _unswayed(self) -> Candidate:
        """What would be fitted but for the far responses."""
        candidate: Candidate = self.candidate
        return candidate

    def to_dict(self) -> dict[str, Any]:
        """Give what `--json` prints.

        Returns
        -------
        dict
            Plain data that is strict JSON: None stands where there is no number.
        """
        summary = self.summary
        data = summary.data
        family = self.family
        document = {
            "method": self.method,
            "response": self.response,
            "family": family.name,
            "metric": family.metric.name,
            **family.keys,
            "group": data.group,
            "group_columns": data.group_columns,
            "time": data.time,
            **({"horizon": data.horizon} if data.is_ordered else {}),
            "n": data.n,
            "n_train": data.n_train,
            "n_test": summary.modelled.n_test,
            "notes": summary.notes,
            "decisions": [decision.to_dict() for decision in data.decisions],
            "settled": data.settled,
            "leaks": self.leaks,
            **({"preprocess": self.preprocess} if self.study.options.preprocess else {}),
            "selected": self.selected,
            "coefficients": self.coefficients,
            "train_rmse": self.train_rmse,
            "test_rmse": self.test and self.test.rmse,
            f"test_{family.metric.name}": self.test and self.test.score,
            **({"evaluation": self.evaluation.to_dict()} if self.evaluation else {}),
            "table": self.table,
        }
        return dict(plain(document | self.details()))

    def plot(self, ax: Any = None, of: str | None = None) -> Any:
        """Draw the method's main plot.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure.
        of : str, optional
            For `fit`: the column whose effect to draw.

        Returns
        -------
        matplotlib.axes.Axes
        """
        return modelsel.Report.plot(self, ax, of)

    def to_html(self, path: str | os.PathLike[str] | None = None, title: str | None = None) -> str:
        """Make the report, as one self-contained page.

        Parameters
        ----------
        path : str or path, optional
            A file to write it to as well.
        title : str, optional
            Its heading.

        Returns
        -------
        str
        """
        report = modelsel.Report(title).add(self)
        return str(report.to_html() if path is None else report.write(path).read_text(encoding="utf-8"))

    def to_xlsx(self, path: str | os.PathLike[str]) -> Path:
        """Write every table to a workbook.

        Parameters
        ----------
        path : str or path

        Returns
        -------
        pathlib.Path
        """
        return modelsel.Report().add(self).write_xlsx(path)

    def to_coef_table(self, path: str | os.PathLike[str]) -> Path:
        """Write the coefficients as a journal's table.

        Parameters
        ----------
        path : str or path
            It ends in .docx, .tex or .md.

        Returns
        -------
        pathlib.Path
        """
        return modelsel.Report.write_coef_table(self, path)

    def _repr_html_(self) -> str:
        return modelsel.Report().add(self)._repr_html_()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline}>"
