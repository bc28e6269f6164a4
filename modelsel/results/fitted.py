"""What any chosen model can do, whichever method chose it: be scored, checked, saved and used to predict."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from modelsel.design.predictor import DEFAULT_LEVEL, Model
from modelsel.resampling.parallel import one_blas_thread
from modelsel.results.diagnostics import Diagnostics, diagnose
from modelsel.results.predictor import bare_model, finished_model
from modelsel.results.standard_errors import StandardErrors
from modelsel.scoring.assessment import Assessment
from modelsel.scoring.intervals import calibration
from modelsel.scoring.nested import nested, on_holdout
from modelsel.study.candidate import Candidate
from modelsel.study.preprocessing import treatment_of
from modelsel.study.selector import Choice, Selector
from modelsel.study.study import Study

ChoiceType = TypeVar("ChoiceType", bound=Choice, covariant=True)


@dataclass(frozen=True, eq=False, repr=False)
class Fitted(Generic[ChoiceType]):
    """Whatever costs time, such as `assessment`, is computed on first use."""

    study: Study
    selector: Selector
    choice: ChoiceType
    candidate: Candidate = field(kw_only=True)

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
        study = self.study.original
        return None if study.holdout is None else on_holdout(study, self.candidate, self.choice)

    @property
    def assessment(self) -> "Assessment":
        """Prediction error: on untouched rows if there are any, else by rerunning the procedure in each fold."""
        return self.test or self.nested

    @property
    def nested(self) -> "Assessment":
        """The error of rerunning the procedure in each fold of the training rows."""
        return nested(self.study.original, [self.candidate])[0]

    @property
    def verdict(self) -> str:
        """The prediction error, in a sentence."""
        return self.assessment.sentence(self.study.original.design.response.label, self.candidate.name != "mean")

    @cached_property
    def fit(self) -> Any:
        """The chosen model as a statsmodels result."""
        from modelsel.results.statsmodels_fit import statsmodels_fit  # statsmodels is slow to load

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

    @cached_property
    def predictor(self) -> Model:
        """`model` without its intervals and training ranges, and so without the wait for them."""
        return bare_model(self.study, self.candidate, self.choice)

    @cached_property
    def model(self) -> Model:
        with one_blas_thread():
            return finished_model(self.predictor, self.choice, self.intervals())

    def intervals(self) -> Any:
        """What `model` keeps for its prediction intervals."""
        return calibration(self.study.original, self.candidate, self.predictor)

    def predict(self, data: Any) -> pd.Series:
        """A prediction for each row of a DataFrame, an array or a file, on the scale of the response as written."""
        return self.predictor.predict(data)

    def predict_interval(self, data: Any, level: float | None = DEFAULT_LEVEL) -> pd.DataFrame:
        """See `Model.predict_interval`."""
        return self.model.predict_interval(data, level)

    def save(self, path: str | os.PathLike[str]) -> Path:
        return self.model.save(path)
