"""What any chosen model can do, whichever method chose it: be scored, checked, saved and used to predict."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from modelsel.design import DEFAULT_LEVEL, Design
from modelsel.export.model import Model
from modelsel.families import Family
from modelsel.numerics.arrays import Floats
from modelsel.phrases import figure
from modelsel.resampling import one_blas_thread
from modelsel.results.diagnostics import Diagnostics, diagnose
from modelsel.results.predictor import bare_model, finished_model, training_of
from modelsel.results.proportionality import proportionality
from modelsel.results.standard_errors import StandardErrors
from modelsel.scoring.assessment import Assessment
from modelsel.scoring.intervals import calibration
from modelsel.scoring.nested import nested, on_holdout
from modelsel.scoring.validation import Validation
from modelsel.study import Candidate, Choice, Procedure, Study, treatment_of
from modelsel.study.timeline import without_a_model

ChoiceType = TypeVar("ChoiceType", bound=Choice, covariant=True)


def from_choice(name: str, doc: str) -> Any:
    """A result's member for a field of its choice."""
    return property(attrgetter(f"choice.{name}"), doc=doc)


@dataclass(frozen=True, eq=False, repr=False)
class Fitted(Generic[ChoiceType]):
    """Whatever costs time, such as `assessment`, is computed on first use."""

    study: Study
    selector: Procedure
    choice: ChoiceType
    candidate: Candidate = field(kw_only=True)

    estimate = from_choice("estimate", "The fit, if it has no penalty.")
    distribution = from_choice("distribution", "The family, with any θ.")
    overdispersion = from_choice(
        "overdispersion", "By what factor the rows vary more than the family allows, if they clearly do."
    )

    @property
    def response(self) -> str:
        """What was fitted. A candidate that transforms it still predicts `predictor.response`."""
        return self.study.design.response.label

    @property
    def n(self) -> int:
        """The table's rows that were used."""
        return self.study.n

    @property
    def preprocess(self) -> list[str]:
        """What is done to the spectra, in order."""
        step = treatment_of(self.choice.rows.design.encoder)
        return [] if step is None else list(step.treatments)

    @property
    def family(self) -> Family:
        return self.study.design.family

    @property
    def design(self) -> Design:
        """The training rows under the model's own terms and response."""
        return self.choice.rows.design

    @property
    def slopes(self) -> Floats:
        """One for each column of `design`."""
        return self.choice.slopes

    @property
    def has_coefficients(self) -> bool:
        """False for an outside regressor, which can only be asked for predictions."""
        return self.choice.has_coefficients

    @property
    def has_standard_errors(self) -> bool:
        return self.choice.has_standard_errors

    @cached_property
    def fitted(self) -> Floats:
        """The mean of each training row, on the scale of `design`."""
        return self.choice.predict(self.design)

    @cached_property
    def rss(self) -> float:
        """The residual sum of squares on the training rows, on the scale that was fitted."""
        choice, design = self.choice, self.design
        if self.family.is_quadratic and choice.has_coefficients:
            if choice.estimate:  # a fit's own QR cannot be blurred by a huge intercept
                return float(choice.estimate.deviance)
            return float(choice.rows.totals.squared_errors(choice.linear.models)[0])
        errors = self.family.errors(design.y, choice.predict(design))
        return float(np.average(errors**2, weights=design.weights) * choice.rows.totals.weight)

    @property
    def is_perfect(self) -> bool:
        return self.family.has_dispersion and self.rss <= self.choice.rows.summary.rss_floor

    @property
    def closeness(self) -> dict[str, Any]:
        """How closely a model with no penalty fits, by the family's measures."""
        estimate = self.choice.estimate
        return self.choice.distribution.closeness(self.choice.rows.whole, estimate) if estimate else {}

    @property
    def train_score(self) -> float:
        """In sample, on the scale of the prediction error, and like it with groups' intercepts only in time order."""
        shifts = self.choice.shifts(self.design, slice(None)) if self.study.is_ordered else None
        if self.family.is_quadratic and not self.candidate.is_rescaled and shifts is None:
            return self.train_rmse
        fitted = self.candidate.fitted(self.choice, self.design, slice(None), shifts)
        loss = self.study.original.design.mean_loss(self.candidate.in_units(self.choice, fitted))
        return self.family.metric.score(loss)

    @property
    def train_rmse(self) -> float:
        """The root mean squared error on the training rows, which flatters the model."""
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

    @cached_property
    def repeating(self) -> dict[str, Assessment]:
        """The errors of the forecasts that need no model, on the rows of the `assessment`, by what they do."""
        study = self.study.original
        found = {}
        for procedure in without_a_model(study.rows):
            candidate = Candidate(procedure)
            if study.holdout is None:
                [found[procedure.doing]] = nested(study, [candidate])
            else:
                found[procedure.doing] = on_holdout(study, candidate, candidate.choose(study.rows))
        return {doing: own for doing, own in found.items() if not own.failures}

    @property
    def verdict(self) -> str:
        """The prediction error, in a sentence."""
        found = self.assessment
        label = self.study.original.design.response.label
        sentence = found.sentence(label, self.candidate.name != "mean", self.family.words.no_model)
        if self.repeating and not found.failures:
            doing, least = min(self.repeating.items(), key=lambda item: item[1].score)
            sentence += f" {doing.capitalize()} gives {figure(least.score)}."
        holdout = self.study.original.holdout
        if holdout is not None and self.choice.shifts(holdout, slice(None)) is not None:
            return f"{sentence} Rows of known groups had their group's intercept, which the mean alone has not."
        if found.known is None or found.failures or self.study.is_ordered:
            return sentence
        return f"{sentence} That is for a new group; for a new row of a known one, it is {figure(found.known.score)}."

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
    def proportionality(self) -> pd.DataFrame | None:
        """For the largest terms, a test that each acts alike at all times, or at all the cuts between classes."""
        return proportionality(self.choice)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """Residuals, leverage, Cook's distance and three checks."""
        with one_blas_thread():
            return diagnose(self.choice)

    @cached_property
    def predictor(self) -> Model:
        """`model` without its intervals and training ranges, and so without the wait for them."""
        return bare_model(self.study, self.candidate, self.choice)

    @cached_property
    def model(self) -> Model:
        """The chosen model alone, with its intervals. It first runs the nested folds."""
        with one_blas_thread():
            study, bare = self.study.original, self.predictor
            known = calibration(study, self.candidate, bare, is_known=True) if bare.groups else None
            model = finished_model(bare, self.choice, self.intervals(), known)
            return replace(model, training=training_of(study, model, self.choice, self.assessment))

    @cached_property
    def evaluation(self) -> Validation | None:
        """What `evaluate` would say of any held-out rows, beside the error that the folds promised."""
        study = self.study.original
        if (holdout := study.holdout) is None or not self.has_coefficients or not study.rows.can_serve(()):
            return None
        model = replace(self.model, training=training_of(study, self.model, self.choice, self.nested))
        rows = holdout.every_column.reindex(columns=model.inputs)
        return Validation(model, rows, holdout.y, holdout.outcomes().weights, *model.fitted_with_eta(rows))

    def explain(self, data: Any) -> pd.DataFrame:
        """Split each row's linear predictor into a base and each column's part.

        Parameters
        ----------
        data : DataFrame, array or path

        Returns
        -------
        pandas.DataFrame
            `base`, and `effect_NAME` for each column or pair.
        """
        return self.model.explain(data)

    def survival(self, data: Any, at: Any) -> pd.DataFrame:
        """Give each row's chance of surviving some times.

        Parameters
        ----------
        data : DataFrame, array or path
        at : float or list of float

        Returns
        -------
        pandas.DataFrame
            A column for each time, such as `survival_365`.
        """
        return self.predictor.survival(data, at)

    def intervals(self) -> Any:
        """What `model` keeps for its prediction intervals."""
        return calibration(self.study.original, self.candidate, self.predictor)

    def predict(self, data: Any) -> pd.Series:
        """Predict each row, on the scale of the response as written.

        Parameters
        ----------
        data : DataFrame, array or path
            New rows, matched by their columns' names if they have such.

        Returns
        -------
        pandas.Series
            NaN for a level never seen, or a gap that is not filled. Of three or more classes, the likeliest.
        """
        return self.predictor.predict(data)

    def predict_interval(self, data: Any, level: float | None = DEFAULT_LEVEL) -> pd.DataFrame:
        """Predict each row, with an interval and a note on any doubt.

        Parameters
        ----------
        data : DataFrame, array or path
            New rows, matched by their columns' names if they have such.
        level : float or None, default 0.95
            The share of new responses that the interval is to hold.

        Returns
        -------
        pandas.DataFrame
            `prediction`, `lower`, `upper` and `note`. Classes have `class` in place of the bounds, and a transformed
            response adds `original`.
        """
        return self.model.predict_interval(data, level)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Store the model as JSON that holds no code and no rows.

        Parameters
        ----------
        path : str or path

        Returns
        -------
        pathlib.Path
        """
        return self.model.save(path)
