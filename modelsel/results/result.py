"""What every analysis returns."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

import modelsel
from modelsel.catalogue import BY_COMMAND
from modelsel.design import INTERCEPT
from modelsel.notes import Note
from modelsel.numerics.glm.likelihoods import LARGEST_LOG_MEAN
from modelsel.phrases import counted, figure, listed
from modelsel.plain_data import plain
from modelsel.results import provenance
from modelsel.results.fitted import ChoiceType, Fitted
from modelsel.results.influences import Influences
from modelsel.scoring.nested import nested
from modelsel.structure.leaks import without_columns
from modelsel.study import Candidate, idle_indicators, treatment_notes

MOST_EXCERPT_ROWS = 15


class Excerpt(NamedTuple):
    """A table for the terminal, with the `marked` rows starred."""

    table: pd.DataFrame
    digits: int = 6
    marked: Sequence[int] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Result(Fitted[ChoiceType]):
    """A chosen model with its evidence."""

    section: ClassVar[str] = "plain"  # its file in report/sections

    # What a method's own result may say differently.

    @property
    def method(self) -> str:
        return self.candidate.name

    @property
    def title(self) -> str:
        return self.candidate.title

    @property
    def headline(self) -> str:
        """The choice, in a sentence."""
        return f"{self.title}: {terms_phrase(self)}."

    @property
    def own_notes(self) -> list[Note]:
        """What a reader must know about this method's result, beyond the notes on the data."""
        notes = [*self.choice.notes, *self.fit_notes]
        if self.study.options.preprocess and not self.selector.tunes_treatments:
            notes += treatment_notes(self.preprocess, self.study.options.preprocess)
        if self.is_perfect:
            text = "The fit is perfect: its residuals are only rounding, so its criteria mean little."
            notes.append(Note("perfect", text))
        return notes

    @property
    def fit_notes(self) -> list[Note]:
        estimate, notes = self.choice.estimate, []
        if estimate and estimate.separated:
            text = (
                f"Separation: the terms {self.family.separation} without error, so maximum likelihood would make a "
                f"coefficient infinite. These are {self.family.remedy}, which are finite; trust the large ones for "
                "their "
                "sign more than their size."
            )
            notes.append(Note("separation", text))
        if ratio := self.choice.overdispersion:
            errors = "Default standard errors allow for that, but AIC does not" if estimate else "The means may hold"
            found, advice = self.family.overdispersion_text(figure(ratio, 2))
            notes.append(Note("overdispersion", f"{found} {errors}{advice}.", ratio=ratio))
        return notes

    @property
    def selected(self) -> list[str]:
        encoder = self.choice.rows.design.encoder
        idle = idle_indicators(encoder)
        return [name for term in self.choice.terms if (name := encoder.term_names[term]) not in idle]

    @property
    def coefficients(self) -> pd.Series:
        """In the data's units. A shrinkage method lists its zeros too; a search lists the terms that it chose."""
        if self.choice.estimate:
            return self.predictor.coefficients
        linear = self.choice.linear
        return linear.family.coefficients(self.design.encoder.coefficient_names, linear.intercept, linear.slopes)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each model that the method weighed."""
        metric = self.family.metric
        name = "mse" if metric.power < 1 else metric.name
        loss = self.train_rmse**2 if metric.power < 1 else self.choice.mean_loss(self.design)
        return pd.DataFrame({"size": [self.choice.size], f"train_{name}": [loss]})

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by name."""
        return {self.method: self.table, "coefficients": with_ratios(self, self.coefficients)}

    def details(self) -> dict[str, Any]:
        """The keys of `to_dict` that belong to this method."""
        return {"rss": self.rss}

    def excerpts(self) -> list[str | Excerpt]:
        """What the command line prints after the headline and the verdict."""
        coefficients = self.coefficients[self.coefficients != 0]
        if len(coefficients) > MOST_EXCERPT_ROWS:
            return [f"The report lists the {len(coefficients):,} coefficients."]
        return [Excerpt(with_ratios(self, coefficients))] if len(coefficients) else []

    @property
    def call(self) -> str:
        """The Python call that makes this result again."""
        if self.candidate.is_rescaled or self.candidate.encoder or self.selector.name not in BY_COMMAND:
            comparison = provenance.python_call("compare", self.study, {"methods": [self.method]})
            return f"{comparison}.result({self.method!r})"
        function = BY_COMMAND[self.selector.name].function
        return provenance.python_call(function, self.study, provenance.changed_fields(self.selector))

    # Output. A result asks the package for its page, as a user would.

    @property
    def notes(self) -> list[Note]:
        reading = (Note("reading", text) for text in self.study.origin.notes)
        return [*reading, *self.study.notes, *self.leak_notes, *self.far_notes, *self.own_notes]

    @property
    def leaks(self) -> list[str]:
        """The predictors that restate the response."""
        return self.study.leaks

    @cached_property
    def influences(self) -> Influences:
        return Influences(self)

    @cached_property
    def leak_notes(self) -> list[Note]:
        if not (leaks := self.leaks):
            return []
        study, (they, verb) = self.study.original, ("them", "restate") if len(leaks) > 1 else ("it", "restates")
        encoder = without_columns(self.candidate.encoder or study.design.encoder, leaks)
        fair = replace(self.candidate, encoder=encoder) if encoder.terms else None
        [found] = nested(study, [fair or self.candidate])
        score = found.score if fair else found.baseline
        error = f" Without {they}, the {found.metric.label} is {figure(score)}." if np.isfinite(score) else ""
        text = (
            f"{listed(leaks)} {verb} {study.design.response.label}, which makes any model look better than it is."
            f"{error} Unless you will know {they} before the response, leave {they} out with --exclude."
        )
        return [Note("leak", text, columns=leaks, score=score)]

    @cached_property
    def far_notes(self) -> list[Note]:
        study = self.study.original
        if (far := study.far_responses) is None:
            return []
        found = self._unswayed.run(study.without_responses(far.values)).assessment
        they = "them" if len(far.values) > 1 else "it"
        error = (
            f" Without {they}, the {found.metric.label} is {figure(found.score)}." if np.isfinite(found.score) else ""
        )
        text = f"{far.description} Every row is used.{error} To leave {they} out, give --wild missing."
        return [Note("far-response", text, cells=far.description, error=error, score=found.score)]

    @property
    def _unswayed(self) -> Candidate:
        """What would be fitted but for the far responses."""
        return self.candidate

    def to_dict(self) -> dict[str, Any]:
        """Plain data that is strict JSON: None stands where there is no number."""
        family = self.study.design.family
        document = {
            "method": self.method,
            "response": self.response,
            "family": family.name,
            "metric": family.metric.name,
            **family.keys,
            "group": self.study.group,
            "group_columns": self.study.group_columns,
            "time": self.study.time,
            "n": self.n,
            "n_train": self.study.n_train,
            "n_test": self.study.n_test,
            "notes": self.notes,
            "leaks": self.leaks,
            **({"preprocess": self.preprocess} if self.study.options.preprocess else {}),
            "selected": self.selected,
            "coefficients": self.coefficients,
            "train_rmse": self.train_rmse,
            "test_rmse": self.test and self.test.rmse,
            f"test_{family.metric.name}": self.test and self.test.score,
            "table": self.table,
        }
        return dict(plain(document | self.details()))

    def plot(self, ax: Any = None) -> Any:
        """Draw the method's main plot, on `ax` or on a new Matplotlib figure, and return the axes."""
        return modelsel.Report.plot(self, ax)

    def to_html(self, path: str | os.PathLike[str] | None = None, title: str | None = None) -> str:
        """The report as one self-contained page, which is also written to `path` if one is given."""
        report = modelsel.Report(title).add(self)
        return str(report.to_html() if path is None else report.write(path).read_text(encoding="utf-8"))

    def to_xlsx(self, path: str | os.PathLike[str]) -> Path:
        return modelsel.Report().add(self).write_xlsx(path)

    def to_coef_table(self, path: str | os.PathLike[str]) -> Path:
        """Write the coefficients as a journal's table: .docx, .tex or .md."""
        return modelsel.Report.write_coef_table(self, path)

    def _repr_html_(self) -> str:
        return modelsel.Report().add(self)._repr_html_()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline}>"


def is_constant(result: Result[Any], names: Any) -> Any:
    """Which of some coefficients' names are of intercepts or cut points."""
    family = result.distribution
    level = np.ones(family.eta_shape)
    return pd.Index(names).isin(family.coefficients([INTERCEPT], level, np.empty((0, *level.shape))).index)


def with_ratios(result: Result[Any], coefficients: pd.Series) -> pd.DataFrame:
    """The coefficients as a table, beside their odds ratios or rate ratios if the family has those."""
    table, ratio = coefficients.rename_axis("term").reset_index(), result.study.design.family.ratio
    if ratio:
        is_shown = ~is_constant(result, coefficients.index) & (coefficients.abs() < LARGEST_LOG_MEAN)
        table[ratio.replace(" ", "_")] = np.exp(coefficients.where(is_shown).to_numpy())
    return table


def terms_phrase(result: Result[Any]) -> str:
    encoder, chosen = result.choice.rows.design.encoder, len(result.choice.terms)
    total = len(encoder.terms)
    if not chosen:
        return "no predictor" + (", only the intercept" if encoder.intercept and result.family.has_residuals else "")
    if chosen == total:
        return f"all {total:,} terms" if total > 1 else f"the one term, {result.selected[0]}"
    return f"{chosen:,} of {counted(total, 'term')}" + (f" ({listed(result.selected)})" if chosen <= 6 else "")
