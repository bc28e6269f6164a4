"""What every analysis returns."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from modelsel import progress
from modelsel.design.encoder import INTERCEPT
from modelsel.design.model import Model
from modelsel.evaluation.assessment import Assessment, holdout_assessment, nested_assessments
from modelsel.numerics.arrays import Floats
from modelsel.numerics.summary import Coefficients
from modelsel.phrases import counted, figure, listed
from modelsel.plain_data import plain
from modelsel.resampling.parallel import one_blas_thread
from modelsel.study import provenance
from modelsel.study.curve import mean_squared_errors
from modelsel.study.selector import Choice, Selector
from modelsel.study.statsmodels_fit import Diagnostics, diagnose, statsmodels_fit
from modelsel.study.study import Study

ChoiceType = TypeVar("ChoiceType", bound=Choice, covariant=True)


def run(study: Study, selector: Selector) -> Any:
    """The selector's result on all training rows."""
    if ("result", selector) not in study.memory:
        progress.announce(f"Fitting: {selector.title}")
        with one_blas_thread():
            study.memory["result", selector] = selector.choose(study.rows)
    return selector.result_type(study, selector, study.memory["result", selector])


@dataclass(frozen=True, eq=False, repr=False)
class Result(Generic[ChoiceType]):
    """A chosen model with its evidence. Whatever costs time, such as `assessment`, is computed on first use."""

    study: Study
    selector: Selector
    choice: ChoiceType

    @property
    def method(self) -> str:
        return self.selector.name

    @property
    def title(self) -> str:
        return self.selector.title

    @property
    def response(self) -> str:
        return self.study.design.response.label

    @property
    def n(self) -> int:
        return self.study.n

    @property
    def headline(self) -> str:
        """The choice, in a sentence."""
        return f"{self.title}: {self.terms_phrase}."

    @property
    def terms_phrase(self) -> str:
        chosen, total = len(self.choice.terms), len(self.choice.rows.design.encoder.terms)
        if not chosen:
            return "no predictor" + (", only the intercept" if self.study.design.encoder.intercept else "")
        if chosen == total:
            return f"all {total:,} terms" if total > 1 else f"the one term, {self.selected[0]}"
        return f"{chosen:,} of {counted(total, 'term')}" + (f" ({listed(self.selected)})" if chosen <= 6 else "")

    @property
    def own_notes(self) -> list[str]:
        """What a reader must know about this method's result, beyond the notes on the data."""
        notes = list(self.choice.notes)
        if self.is_perfect:
            notes.append("The fit is perfect: its residuals are only rounding, so its criteria mean little.")
        return notes

    @property
    def notes(self) -> list[str]:
        return [*self.study.origin.notes, *self.study.notes, *self.own_notes]

    @property
    def selected(self) -> list[str]:
        names = self.choice.rows.design.encoder.term_names
        return [names[term] for term in self.choice.terms]

    @property
    def coefficients(self) -> pd.Series:
        """In the data's units. A shrinkage method lists its zeros too; a search lists the terms that it chose."""
        if self.choice.basis is not None:
            return self.model.coefficients
        encoder = self.choice.rows.design.encoder
        names, values = [INTERCEPT, *encoder.column_names], np.append(self.choice.intercept, self.choice.slopes)
        return pd.Series(values, names, name="coefficient").iloc[int(not encoder.intercept) :]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each candidate that the method weighed."""
        return pd.DataFrame({"size": [self.choice.size], "train_mse": [self.train_rmse**2]})

    @cached_property
    def rss(self) -> float:
        return float(self.choice.rows.totals.squared_errors(self.choice.coefficients)[0])

    @property
    def is_perfect(self) -> bool:
        return self.rss <= self.choice.rows.summary.rss_floor

    @property
    def train_rmse(self) -> float:
        return float(np.sqrt(self.rss / self.choice.rows.summary.weight))

    @property
    def tuning_rmse(self) -> float:
        """The score that chose the model. It flatters it; `assessment` does not."""
        return float(np.sqrt(self.choice.tuning_mse))

    @cached_property
    def test(self) -> Assessment | None:
        """The error on held-out rows, if there are any that played no part in the choice."""
        return None if self.study.holdout is None else holdout_assessment(self.study.holdout, self.choice)

    @property
    def assessment(self) -> Assessment:
        """Prediction error: on untouched rows if there are any, else by rerunning the procedure in each fold."""
        return self.test or nested_assessments(self.study, [self.selector])[0]

    @property
    def verdict(self) -> str:
        """The prediction error, in a sentence."""
        found = self.assessment
        if found.failures:
            return f"Its prediction error could not be measured ({found.failures[0].rstrip('.')})."
        low, high = found.interval
        spread = f" (95% interval {figure(low)} to {figure(high)})" if np.isfinite(high) else ""
        source = f"by nested {found.scheme}" if found.nested else f"on {found.scheme}"
        if found.rmse <= 1e-9 * found.baseline_rmse:
            return f"It predicts {self.response} exactly, but for rounding, {source}."
        baseline = "" if self.method == "mean" else f"; the mean alone gives {figure(found.baseline_rmse)}"
        return f"It predicts {self.response} with an RMSE of {figure(found.rmse)}{spread}, {source}{baseline}."

    @cached_property
    def model(self) -> Model:
        """The chosen model alone, which needs only the columns that it uses."""
        design = self.choice.rows.design
        chosen = np.isin(np.arange(len(design.structure)), self.choice.terms)
        encoder = design.encoder.restricted_to(chosen)
        if self.choice.intercept and not encoder.intercept:
            encoder = replace(encoder, intercept=True)
        slopes = self.choice.slopes[design.structure.columns_in(chosen)]
        return Model(
            self.method, self.response, encoder, self.choice.intercept, slopes, self.study.layouts, design.text_columns
        )

    @cached_property
    def fit(self) -> Any:
        """The chosen model as a statsmodels result."""
        with one_blas_thread():
            return statsmodels_fit(self.choice)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        with one_blas_thread():
            return diagnose(self.choice)

    def predict(self, data: Any) -> pd.Series:
        """A prediction for each row of a DataFrame, an array or a file, on the scale of the response as written."""
        return self.model.predict(data)

    def save(self, path: str | os.PathLike[str]) -> Path:
        return self.model.save(path)

    @property
    def call(self) -> str:
        """The Python call that makes this result again."""
        return provenance.python_call(self.selector.function, self.study, provenance.changed_fields(self.selector))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by name."""
        return {self.method: self.table, "coefficients": self.coefficients.rename_axis("term").reset_index()}

    def details(self) -> dict[str, Any]:
        """The keys of `to_dict` that belong to this method."""
        return {"rss": self.rss}

    def to_dict(self) -> dict[str, Any]:
        """Plain data that is strict JSON: None stands where there is no number."""
        document = {
            "method": self.method,
            "response": self.response,
            "n": self.n,
            "n_train": self.study.n_train,
            "n_test": self.study.n_test,
            "notes": self.notes,
            "selected": self.selected,
            "coefficients": self.coefficients,
            "train_rmse": self.train_rmse,
            "test_rmse": self.test and self.test.rmse,
            "table": self.table,
        }
        return dict(plain(document | self.details()))

    def path_errors(self, models: Coefficients) -> dict[str, Floats]:
        """The training error of each model, and its error on the held-out rows if there are any."""
        errors = {"train_mse": mean_squared_errors(self.choice.rows.summary, models)}
        if self.study.holdout is not None:
            errors["test_mse"] = mean_squared_errors(self.study.holdout.summarise(), models)
        return errors

    def plot(self, ax: Any = None) -> Any:
        """Draw the method's main plot, on `ax` or on a new Matplotlib figure, and return the axes."""
        return _reports().plot(self, ax)

    def to_html(self, path: str | os.PathLike[str] | None = None, title: str | None = None) -> str:
        """The report as one self-contained page, which is also written to `path` if one is given."""
        report = _reports().Report(title).add(self)
        return str(report.to_html() if path is None else report.write(path).read_text(encoding="utf-8"))

    def to_xlsx(self, path: str | os.PathLike[str]) -> Path:
        return Path(_reports().Report().add(self).write_xlsx(path))

    def _repr_html_(self) -> str:
        return str(_reports().Report().add(self)._repr_html_())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.headline}>"


def _reports() -> ModuleType:
    """The one place where a result reaches up to the report layer."""
    from modelsel import report

    return report
