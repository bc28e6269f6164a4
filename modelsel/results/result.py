"""What every analysis returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from modelsel.catalogue import BY_COMMAND
from modelsel.design import INTERCEPT
from modelsel.notes import Note
from modelsel.numerics.glm.likelihoods import LARGEST_LOG_MEAN
from modelsel.phrases import counted, figure, listed
from modelsel.results import provenance
from modelsel.results.fitted import ChoiceType, Fitted
from modelsel.results.influences import Influences
from modelsel.results.presented import Excerpt, Presented
from modelsel.study import idle_indicators, treatment_notes
from modelsel.study.within_groups import opposite_directions

MOST_EXCERPT_ROWS = 15


@dataclass(frozen=True, eq=False, repr=False)
class Result(Fitted[ChoiceType], Presented):
    """A chosen model with its evidence, as every analysis returns it.

    Attributes
    ----------
    headline, verdict : str
        The choice, and its prediction error.
    selected : list of str
        The chosen terms.
    coefficients : pandas.Series
    table : pandas.DataFrame
        The models that were weighed.
    """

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
        if self.choice.groups is not None and self.choice.slopes.any():
            notes += opposite_directions(self.study.rows, listed(self.study.group_columns))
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
        """The chosen terms."""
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

    @property
    def model_result(self) -> Self:
        """The result that has the model, which for a comparison is another."""
        return self

    @cached_property
    def influences(self) -> Influences:
        return Influences(self)


def is_constant(result: Result[Any], names: Any) -> Any:
    """Which of some coefficients' names are of intercepts or cut points."""
    family = result.distribution
    level = family.by_row(np.ones(family.outputs))[0]
    return pd.Index(names).isin(family.coefficients([INTERCEPT], level, np.empty((0, *level.shape))).index)


def spline_columns(result: Result[Any]) -> dict[str, str]:
    """The term of each column of a spline. One such coefficient means nothing alone."""
    encoder = result.design.encoder
    return {
        column: term.name
        for term, start, end in zip(encoder.terms, encoder.starts, encoder.starts[1:], strict=False)
        if end - start > 1 and any(encoder.variables[k].expression.get("call") in ("bs", "ns") for k in term.variables)
        for column in encoder.column_names[start:end]
    }


def with_ratios(result: Result[Any], coefficients: pd.Series) -> pd.DataFrame:
    """The coefficients as a table, beside their odds ratios or rate ratios if the family has those."""
    family = result.family
    is_shown = ~is_constant(result, coefficients.index) & (coefficients.abs() < LARGEST_LOG_MEAN)
    is_shown &= ~coefficients.index.isin(spline_columns(result))
    logs = coefficients.where(is_shown).reset_index(drop=True)
    table = coefficients.rename_axis("term").reset_index()
    return table.assign(**family.ratios({family.words.ratio.replace(" ", "_"): logs}))


def terms_phrase(result: Result[Any]) -> str:
    encoder, chosen = result.choice.rows.design.encoder, len(result.choice.terms)
    total = len(encoder.terms)
    if not chosen:
        return "no predictor" + (result.family.words.constant_alone if encoder.intercept else "")
    if chosen == total:
        return f"all {total:,} terms" if total > 1 else f"the one term, {result.selected[0]}"
    return f"{chosen:,} of {counted(total, 'term')}" + (f" ({listed(result.selected)})" if chosen <= 6 else "")
