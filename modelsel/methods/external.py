"""Let any scikit-learn regressor, or classifier of two classes, join a comparison."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, cast

import numpy as np
import pandas as pd

from modelsel.design import Design, aligned
from modelsel.errors import InputError
from modelsel.export.model import Model
from modelsel.families import Gaussian
from modelsel.families.binomial import Binomial
from modelsel.numerics.arrays import Floats, Indices
from modelsel.resampling import Rows
from modelsel.results import Result, terms_phrase
from modelsel.study import Choice, Selector
from modelsel.study.choice import Linear


@contextmanager
def _as_input_error() -> Iterator[None]:
    """Anyone's regressor may join in, so its failure in a fold is reported with the results."""
    try:
        yield
    except Exception as error:
        raise InputError(str(error) or type(error).__name__) from error


def _weights_keyword(regressor: Any) -> str:
    """Our own estimators say `weights`. A pipeline passes them to its last step, and a search to what it tunes."""
    from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    if isinstance(regressor, Pipeline):
        name, last = regressor.steps[-1]
        return f"{name}__{_weights_keyword(last)}"
    if isinstance(regressor, GridSearchCV | RandomizedSearchCV):
        return _weights_keyword(regressor.estimator)
    return "weights" if has_fit_parameter(regressor, "weights") else "sample_weight"


def _means(regressor: Any, x: Floats) -> Floats:
    with _as_input_error():
        if hasattr(regressor, "predict_proba"):
            return np.asarray(regressor.predict_proba(x) @ regressor.classes_, dtype=np.float64)
        return np.asarray(regressor.predict(x), dtype=np.float64).ravel()


@dataclass(frozen=True, eq=False)
class Outside:
    regressor: Any

    def predict(self, design: Design, index: Indices | slice) -> Floats:
        return _means(self.regressor, design.x[index])


class ExternalResult(Result[Choice]):
    @property
    def headline(self) -> str:
        return f"{self.title} is a scikit-learn estimator, fitted to {terms_phrase(self)}."

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(dtype=float, name="coefficient")

    @property
    def fit(self) -> Any:
        """The fitted regressor itself."""
        return cast(Outside, self.choice.predictor).regressor

    @property
    def predictor(self) -> Model:
        raise InputError(f"{self.title} is not a linear model of ours, so it cannot be saved. It is in `result.fit`.")

    def predict(self, data: Any) -> pd.Series:
        encoder = self.study.design.encoder
        table = aligned(data, encoder.inputs, self.study.layouts, self.study.design.plan)
        x, values = encoder.encode(table), np.full(len(table), np.nan)
        if (complete := np.isfinite(x).all(axis=1)).any():
            values[complete] = _means(self.fit, x[complete])
        return pd.Series(values, table.index, name="prediction")


@dataclass(frozen=True, eq=False)
class External(Selector):
    """The regressor sees the same model matrix as the other methods, and counts as using every term."""

    regressor: Any = field(repr=False)

    name = "external"
    title = "An outside regressor"
    result_type: ClassVar[Any] = ExternalResult
    families = (Gaussian, Binomial)
    selects_terms = False
    is_straight = False
    may_be_forked = False
    holds_to_range = shrinks_groups = False
    __hash__ = object.__hash__
    __eq__ = object.__eq__

    def require_suited(self, rows: Rows) -> None:
        is_binomial, name = bool(rows.design.family.levels), type(self.regressor).__name__
        if is_binomial and not np.isin(rows.design.y, (0, 1)).all():
            raise InputError(f"{name} needs a row for each trial.")
        if is_binomial and not hasattr(self.regressor, "predict_proba"):
            raise InputError(f"{name} gives no probabilities, which a yes/no response needs. Or use --family gaussian.")
        if hasattr(self.regressor, "predict_proba") and not is_binomial:
            raise InputError(f"{name} is a classifier, and this response is not yes/no.")

    def choose(self, rows: Rows) -> Choice:
        from sklearn.base import clone

        if not rows.can_serve(()):
            raise InputError("A scikit-learn regressor needs the rows in memory.")
        design, regressor = rows.design, clone(self.regressor)
        settings = regressor.get_params()
        unseeded = [key for key, value in settings.items() if key.endswith("random_state") and value is None]
        regressor.set_params(**dict.fromkeys(unseeded, rows.seed % 2**32))
        x, y = design.x[rows.index], design.y[rows.index]
        weights = design.weights_of(rows.index)
        keywords = {} if weights is None else {_weights_keyword(regressor): weights}
        with _as_input_error():
            regressor.fit(x, y, **keywords)
        terms, loss = list(range(len(design.structure))), design.mean_loss(_means(regressor, x), rows.index)
        return Choice(rows=rows, predictor=Outside(regressor), terms=terms, tuning_loss=loss)


@dataclass(frozen=True, eq=False)
class LinearExternal(External):
    """One that has coefficients. They are read off its predictions, which undoes any scaling in a pipeline."""

    result_type = Result
    selects_terms = is_straight = True

    def choose(self, rows: Rows) -> Choice:
        found = super().choose(rows)
        regressor = cast(Outside, found.predictor).regressor
        x = rows.design.x[rows.index]
        centre = x.mean(axis=0)
        steps = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1.0)
        with _as_input_error():
            eta = getattr(regressor, "decision_function", regressor.predict)
            probed, fitted = np.ravel(eta(np.vstack([centre, centre + np.diag(steps)]))), np.ravel(eta(x))
        rises = probed[1:] - probed[0]
        slopes = np.where(np.abs(rises) > 1e-12 * np.abs(probed).max(), rises, 0.0) / steps
        if not np.allclose(fitted, probed[0] + (x - centre) @ slopes, rtol=1e-5, atol=1e-5 * fitted.std()):
            raise InputError(
                f"Stability is about terms and their coefficients, and {type(regressor).__name__} has none."
            )
        terms = np.flatnonzero(rows.design.structure.owning(np.flatnonzero(slopes))).tolist()
        return replace(found, predictor=Linear(rows.design.family, probed[0] - centre @ slopes, slopes), terms=terms)
