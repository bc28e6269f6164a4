"""Partial least squares and principal-component regression, with the number of components by cross-validation."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.families import Gaussian
from modelsel.methods.calibration import Distances, figures_of_merit
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.pls import partial_least_squares
from modelsel.numerics.linear.spectral import Spectrum
from modelsel.numerics.linear.standardised import Standardised
from modelsel.numerics.linear.summary import Coefficients
from modelsel.options import option
from modelsel.phrases import counted
from modelsel.resampling import Fold, Rows
from modelsel.results import Result, from_choice, terms_phrase
from modelsel.study import Choice, Curve, Selector, mean_deviances, path_errors, path_fields, pick_option

PATH_END_NOTE = Note(
    "path-end", "Cross-validation prefers every component allowed, so reducing the dimension does not help here."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class ComponentsChoice(Choice):
    """Model k of `models` has k components."""

    models: Coefficients
    curve: Curve
    chosen: int


class ComponentsResult(Result[ComponentsChoice]):
    """A regression on each number of components, and the number that was chosen."""

    section = "components"
    curve = from_choice("curve", "The tuning error of each model.")
    models = from_choice("models", "The coefficients of each model.")
    components = from_choice("chosen", "How many components the model has.")
    checks = property(figures_of_merit)

    @property
    def headline(self) -> str:
        if not self.components:
            return f"{self.title} finds no component worth keeping."
        return f"{self.title} keeps {counted(self.components, 'component')}, built from {terms_phrase(self)}."

    @property
    def table(self) -> pd.DataFrame:
        curve = self.choice.curve
        columns = {"components": range(len(curve.errors)), "cv_mse": curve.errors, "cv_se": curve.se}
        return pd.DataFrame(columns | self.path_errors)

    @property
    def path_errors(self) -> dict[str, Floats]:
        return path_errors(self.study, self.candidate, self.choice, self.models)

    @property
    def _steps(self) -> Floats:
        """What each component adds to the slopes. Times the predictors, these are its scores but for their scale."""
        models, width = self.choice.models, self.choice.rows.width
        steps = np.diff([models.dense(count, width) for count in range(self.components + 1)], axis=0)
        return np.asarray(steps[steps.any(axis=1)])

    @property
    def _problem(self) -> Standardised:
        assert isinstance(self.selector, Components)
        rows, structure = self.choice.rows, self.choice.rows.design.structure
        return Standardised(rows.summary, self.selector.standardize, structure.columns_in(structure.kept))

    @cached_property
    def distances(self) -> Distances | None:
        """Each row's T² and Q, with their limits."""
        x = self.choice.rows.design.x
        centred = x - x.mean(axis=0)
        scales = self._problem.factors * np.sqrt(self.choice.rows.summary.weight * (1 - 1 / len(x)))
        return Distances.of(centred * scales, centred @ self._steps.T)

    def details(self) -> dict[str, Any]:
        return {"components": self.components}


class PartialLeastSquaresResult(ComponentsResult):
    """The same by partial least squares, with each column's importance."""

    @cached_property
    def vip(self) -> pd.Series:
        """Each column's importance in the projection: its squared weights, averaged by what each component explains.
        The mean square is 1 over the columns that take part."""
        problem = self._problem
        gains = self._steps @ problem.unscaled.T / problem.root_weight
        weights = problem.correlations(problem.target - np.cumsum(gains, axis=0) + gains) ** 2
        shares = np.sum(gains**2, axis=1) @ (weights / weights.sum(axis=1, keepdims=True))
        values = np.sqrt(np.count_nonzero(problem.factors) * shares / (shares.sum() or 1.0))
        return pd.Series(values, self.choice.rows.design.encoder.column_names, name="vip")

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"vip": self.vip.rename_axis("term").reset_index()}

    def details(self) -> dict[str, Any]:
        return super().details() | {"vip": self.vip}


@dataclass(frozen=True)
class Components(Selector):
    components: int | None = option(None, "Keep this many. Default: by cross-validation.", "K", whole=(0, 10**6))
    max_components: int | None = option(None, "Try no more components than this.", "K", whole=(1, 10**6))
    pick: str = pick_option()
    standardize: bool = option(True, "Divide each predictor by its standard deviation.")

    result_type = ComponentsResult
    selects_terms = False
    first_reach = 40

    @abstractmethod
    def path(self, problem: Standardised, most: int) -> Coefficients: ...

    def choose(self, rows: Rows) -> ComponentsChoice:
        summary, structure = rows.summary, rows.design.structure
        kept = structure.columns_in(structure.kept)
        possible = max(min(summary.width, summary.count - summary.has_intercept) - len(kept), 0)
        possible = min(possible, self.max_components or possible)
        if (self.components or 0) > possible and not rows.is_rerun:
            raise InputError(f"--components {self.components} is more than the {possible:,} that are possible here.")
        most = possible if self.max_components else min(possible, max(self.first_reach, self.components or 0))
        while True:
            errors, weights = zip(*rows.across_folds(partial(self._score, kept, most)), strict=True)
            curve = Curve.of(np.array(errors), np.array(weights), rows.folds.count, summary)
            if most == possible or curve.lowest <= 0.75 * most:
                break
            most = min(2 * most, possible)
        models = self.path(Standardised(summary, self.standardize, kept), most)
        chosen = curve.pick(self.pick) if self.components is None else min(self.components, most)
        notes = (PATH_END_NOTE,) if 0 < curve.lowest == most and self.components is None else ()
        fields = path_fields(rows, models, chosen, curve.errors[chosen], rows.design.family)
        return ComponentsChoice(**fields, notes=notes, models=models, curve=curve, chosen=chosen)

    def _score(self, kept: Indices, most: int, _: int, fold: Fold) -> tuple[Floats, float]:
        models = self.path(Standardised(fold.train.summary, self.standardize, kept), most)
        return mean_deviances(Gaussian(), fold.test, models), fold.test.weight


@dataclass(frozen=True)
class PartialLeastSquares(Components):
    """Regress on the combinations of predictors that covary most with the response."""

    name = "pls"
    repeats_others = True
    title = "Partial least squares"
    result_type = PartialLeastSquaresResult

    def path(self, problem: Standardised, most: int) -> Coefficients:
        return partial_least_squares(problem, most)


@dataclass(frozen=True)
class PrincipalComponents(Components):
    """Regress on the predictors' leading principal components."""

    name = "pcr"
    repeats_others = True
    title = "Principal-component regression"
    # The components ignore the response, so a late one can matter; one SVD gives them all.
    first_reach = 300

    def path(self, problem: Standardised, most: int) -> Coefficients:
        return Spectrum(problem).principal_components(most)
