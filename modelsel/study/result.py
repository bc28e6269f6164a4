"""What every analysis returns."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from modelsel.catalogue import BY_COMMAND
from modelsel.design.domain import Domain
from modelsel.design.encoder import INTERCEPT
from modelsel.design.model import DEFAULT_LEVEL, Model
from modelsel.numerics.likelihoods import LARGEST_LOG_MEAN
from modelsel.phrases import counted, listed
from modelsel.plain_data import plain
from modelsel.resampling.parallel import one_blas_thread
from modelsel.study import provenance
from modelsel.study.candidate import Candidate
from modelsel.study.diagnostics import Diagnostics, diagnose
from modelsel.study.glm_checks import glm_notes
from modelsel.study.missing import idle_indicators
from modelsel.study.predictor import bare_model
from modelsel.study.preprocessing import treatment_notes, treatment_of
from modelsel.study.selector import Choice, Selector
from modelsel.study.standard_errors import StandardErrors
from modelsel.study.study import Study

if TYPE_CHECKING:
    from modelsel.evaluation.assessment import Assessment

ChoiceType = TypeVar("ChoiceType", bound=Choice, covariant=True)
MOST_EXCERPT_ROWS = 15


class Excerpt(NamedTuple):
    """A table for the terminal, with the `marked` rows starred."""

    table: pd.DataFrame
    digits: int = 6
    marked: Sequence[int] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Result(Generic[ChoiceType]):
    """A chosen model with its evidence. Whatever costs time, such as `assessment`, is computed on first use."""

    study: Study
    selector: Selector
    choice: ChoiceType
    candidate: Candidate = field(kw_only=True)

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
    def own_notes(self) -> list[str]:
        """What a reader must know about this method's result, beyond the notes on the data."""
        notes = [*self.choice.notes, *glm_notes(self.choice)]
        if self.study.options.preprocess and not self.selector.tunes_treatments:
            notes += treatment_notes(self.preprocess, self.study.options.preprocess)
        if self.is_perfect:
            notes.append("The fit is perfect: its residuals are only rounding, so its criteria mean little.")
        return notes

    @property
    def selected(self) -> list[str]:
        encoder = self.choice.rows.design.encoder
        idle = idle_indicators(encoder)
        return [name for term in self.choice.terms if (name := encoder.term_names[term]) not in idle]

    @property
    def coefficients(self) -> pd.Series:
        """In the data's units. A shrinkage method lists its zeros too; a search lists the terms that it chose."""
        if self.choice.basis is not None:
            return self.predictor.coefficients
        encoder = self.choice.rows.design.encoder
        names, values = [INTERCEPT, *encoder.column_names], np.append(self.choice.intercept, self.choice.slopes)
        return pd.Series(values, names, name="coefficient").iloc[int(not encoder.intercept) :]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each model that the method weighed."""
        design = self.choice.rows.design
        if not design.family.is_gaussian:
            loss = self.choice.mean_loss(design)
            return pd.DataFrame({"size": [self.choice.size], f"train_{design.family.metric.name}": [loss]})
        return pd.DataFrame({"size": [self.choice.size], "train_mse": [self.train_rmse**2]})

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
        if self.candidate.transforms_response or self.candidate.encoder or self.selector.name not in BY_COMMAND:
            comparison = provenance.python_call("compare", self.study, {"methods": [self.method]})
            return f"{comparison}.result({self.method!r})"
        function = BY_COMMAND[self.selector.name].function
        return provenance.python_call(function, self.study, provenance.changed_fields(self.selector))

    # The rows, and how well the model fits and predicts them.

    @property
    def response(self) -> str:
        """What was fitted. A candidate that transforms it still predicts `predictor.response`."""
        return self.study.design.response.label

    @property
    def n(self) -> int:
        return self.study.n

    @property
    def preprocess(self) -> list[str]:
        """What is done to the spectra, in order."""
        step = treatment_of(self.choice.rows.design.encoder)
        return [] if step is None else list(step.treatments)

    @property
    def notes(self) -> list[str]:
        return [*self.study.origin.notes, *self.study.notes, *self.own_notes]

    @cached_property
    def rss(self) -> float:
        design = self.choice.rows.design
        if design.family.is_gaussian:
            return float(self.choice.rows.totals.squared_errors(self.choice.coefficients)[0])
        errors = design.y - self.choice.predict(design)
        return float(np.average(errors**2, weights=design.weights) * self.choice.rows.totals.weight)

    @property
    def is_perfect(self) -> bool:
        return self.study.design.family.is_gaussian and self.rss <= self.choice.rows.summary.rss_floor

    @property
    def train_rmse(self) -> float:
        return float(np.sqrt(self.rss / self.choice.rows.summary.weight))

    @property
    def tuning_rmse(self) -> float:
        """The score that chose the model, in the family's metric. It flatters the model; `assessment` does not."""
        return self.study.design.family.metric.score(self.choice.tuning_loss)

    @cached_property
    def test(self) -> "Assessment | None":
        """The error on held-out rows, if there are any that played no part in the choice."""
        study = self.study.parent or self.study
        return (
            None
            if study.holdout is None
            else layer_above("evaluation.scoring").on_holdout(study, self.candidate, self.choice)
        )

    @property
    def assessment(self) -> "Assessment":
        """Prediction error: on untouched rows if there are any, else by rerunning the procedure in each fold."""
        return self.test or self.nested

    @property
    def nested(self) -> "Assessment":
        """The error of rerunning the procedure in each fold of the training rows."""
        return layer_above("evaluation.scoring").nested(self.study.parent or self.study, [self.candidate])[0]

    @property
    def verdict(self) -> str:
        """The prediction error, in a sentence."""
        return self.assessment.sentence((self.study.parent or self.study).design.response.label, self.method != "mean")

    @cached_property
    def fit(self) -> Any:
        """The chosen model as a statsmodels result."""
        from modelsel.study.statsmodels_fit import statsmodels_fit  # statsmodels is slow to load

        with one_blas_thread():
            return statsmodels_fit(self.study, self.candidate, self.standard_errors)

    @cached_property
    def standard_errors(self) -> StandardErrors:
        """Of an unpenalised fit, in the kind that suits its rows. They ignore any selection."""
        return StandardErrors.of(self.choice)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        with one_blas_thread():
            return diagnose(self.choice)

    # The model alone.

    @cached_property
    def predictor(self) -> Model:
        """`model` without its intervals and training ranges, and so without the wait for them."""
        return bare_model(self.study, self.candidate, self.choice)

    @cached_property
    def model(self) -> Model:
        table = self.choice.rows.design.table[self.predictor.encoder.inputs]
        with one_blas_thread():
            return replace(self.predictor, intervals=self.intervals(), domain=Domain.learn(table))

    def intervals(self) -> Any:
        """What `model` keeps for its prediction intervals."""
        return layer_above("evaluation.scoring").calibration(self.study.parent or self.study, self.candidate)

    def predict(self, data: Any) -> pd.Series:
        """A prediction for each row of a DataFrame, an array or a file, on the scale of the response as written."""
        return self.predictor.predict(data)

    def predict_interval(self, data: Any, level: float | None = DEFAULT_LEVEL) -> pd.DataFrame:
        """See `Model.predict_interval`."""
        return self.model.predict_interval(data, level)

    def save(self, path: str | os.PathLike[str]) -> Path:
        return self.model.save(path)

    # Output.

    def to_dict(self) -> dict[str, Any]:
        """Plain data that is strict JSON: None stands where there is no number."""
        family = self.study.design.family
        document = {
            "method": self.method,
            "response": self.response,
            "family": family.name,
            "metric": family.metric.name,
            **({"event": family.levels[1]} if family.levels else {}),
            "group": self.study.group,
            "time": self.study.time,
            "n": self.n,
            "n_train": self.study.n_train,
            "n_test": self.study.n_test,
            "notes": self.notes,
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
        return layer_above("report").plot(self, ax)

    def to_html(self, path: str | os.PathLike[str] | None = None, title: str | None = None) -> str:
        """The report as one self-contained page, which is also written to `path` if one is given."""
        report = layer_above("report").Report(title).add(self)
        return str(report.to_html() if path is None else report.write(path).read_text(encoding="utf-8"))

    def to_xlsx(self, path: str | os.PathLike[str]) -> Path:
        return Path(layer_above("report").Report().add(self).write_xlsx(path))

    def _repr_html_(self) -> str:
        return str(layer_above("report").Report().add(self)._repr_html_())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline}>"


def with_ratios(result: Result[Any], coefficients: pd.Series) -> pd.DataFrame:
    """The coefficients as a table, beside their odds ratios or rate ratios if the family has those."""
    table, ratio = coefficients.rename_axis("term").reset_index(), result.study.design.family.ratio
    if ratio:
        is_shown = (coefficients.index != INTERCEPT) & (coefficients.abs() < LARGEST_LOG_MEAN)
        table[ratio.replace(" ", "_")] = np.exp(coefficients.where(is_shown).to_numpy())
    return table


def terms_phrase(result: Result[Any]) -> str:
    encoder, chosen = result.choice.rows.design.encoder, len(result.choice.terms)
    total = len(encoder.terms)
    if not chosen:
        return "no predictor" + (", only the intercept" if encoder.intercept else "")
    if chosen == total:
        return f"all {total:,} terms" if total > 1 else f"the one term, {result.selected[0]}"
    return f"{chosen:,} of {counted(total, 'term')}" + (f" ({listed(result.selected)})" if chosen <= 6 else "")


def layer_above(module: str) -> Any:
    """The one place where a layer reaches up: users ask a result for its own assessment and its own page."""
    return import_module(f"modelsel.{module}")
