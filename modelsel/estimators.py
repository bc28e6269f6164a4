"""The selectors as scikit-learn regressors. Each fit reruns the whole procedure, tuning included."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

import modelsel as ms
from modelsel.design.building import MIN_ROWS
from modelsel.numerics.arrays import Floats
from modelsel.study.options import DEFAULT_SEED

__all__ = [
    "BestSubsetRegressor",
    "DegreeSweepRegressor",
    "ElasticNetRegressor",
    "LassoRegressor",
    "RidgeRegressor",
    "StepwiseRegressor",
]


class _SelectingRegressor(RegressorMixin, BaseEstimator, ABC):
    """After `fit`, `result_` is the modelsel result, and `intercept_`, `coef_` and `support_` describe its model.

    The constructor's parameters are the keywords of the function that `_analysis` names.
    """

    @property
    @abstractmethod
    def _analysis(self) -> Any: ...

    def fit(self, X: Any, y: Any, weights: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """`weights` are R's, which do not count as repeated rows; that is why they are not called sample_weight."""
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=MIN_ROWS)
        table = self._table(X)
        keywords = self._keywords(table.columns.tolist())
        self.result_ = self._analysis(table, np.asarray(y, dtype=np.float64), weights=weights, group=groups, **keywords)
        self._describe(table.columns)
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return np.array(self.result_.predict(self._table(X)))

    def _table(self, X: Floats) -> pd.DataFrame:
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(X.shape[1])])
        return pd.DataFrame(X, columns=list(names), copy=False)

    def _keywords(self, names: list[str]) -> dict[str, Any]:
        # The predictors are named, so that a column called "id" stays in.
        return {**self.get_params(), "predictors": names, "family": "gaussian"}

    def _describe(self, names: pd.Index) -> None:
        choice = self.result_.choice
        self.intercept_ = choice.intercept
        self.coef_ = pd.Series(choice.slopes, choice.rows.design.encoder.inputs).reindex(names, fill_value=0).to_numpy()
        self.support_ = self.coef_ != 0


class DegreeSweepRegressor(_SelectingRegressor):
    """A polynomial in column `feature`, linear in the others. `coef_` holds its rising powers, then the others."""

    def __init__(
        self, degrees: Any = None, feature: int = 0, folds: Any = None, seed: int = DEFAULT_SEED, pick: str = "1se"
    ) -> None:
        self.degrees = degrees
        self.pick = pick
        self.feature = feature
        self.folds = folds
        self.seed = seed

    @property
    def _analysis(self) -> Any:
        return ms.degree_sweep

    def _keywords(self, names: list[str]) -> dict[str, Any]:
        keywords = super()._keywords([names[self.feature], *names])
        del keywords["feature"]
        return keywords

    def _describe(self, names: pd.Index) -> None:
        coefficients = self.result_.coefficients.to_numpy()
        self.degree_, self.intercept_, self.coef_ = self.result_.degree, coefficients[0], coefficients[1:]


class StepwiseRegressor(_SelectingRegressor):
    def __init__(
        self, direction: str = "both", start: str | None = None, criterion: str | float = "aic", keep: Any = None
    ) -> None:
        self.direction = direction
        self.start = start
        self.criterion = criterion
        self.keep = keep

    @property
    def _analysis(self) -> Any:
        return ms.stepwise


class BestSubsetRegressor(_SelectingRegressor):
    def __init__(
        self,
        criterion: str | float = "aic",
        max_size: int | None = None,
        effort: float = 1.0,
        keep: Any = None,
        seed: int = DEFAULT_SEED,
    ) -> None:
        self.criterion = criterion
        self.max_size = max_size
        self.effort = effort
        self.keep = keep
        self.seed = seed

    @property
    def _analysis(self) -> Any:
        return ms.best_subset


class _PenalisedRegressor(_SelectingRegressor):
    def __init__(
        self,
        lambdas: ArrayLike | None = None,
        pick: str = "min",
        scale: str = "mean",
        standardize: bool = True,
        keep: Any = None,
        folds: Any = None,
        seed: int = DEFAULT_SEED,
    ) -> None:
        self.lambdas = lambdas
        self.pick = pick
        self.scale = scale
        self.standardize = standardize
        self.keep = keep
        self.folds = folds
        self.seed = seed

    def _describe(self, names: pd.Index) -> None:
        super()._describe(names)
        self.lambda_ = self.result_.lambda_


class RidgeRegressor(_PenalisedRegressor):
    @property
    def _analysis(self) -> Any:
        return ms.ridge


class LassoRegressor(_PenalisedRegressor):
    @property
    def _analysis(self) -> Any:
        return ms.lasso


class ElasticNetRegressor(_PenalisedRegressor):
    def __init__(
        self,
        l1_ratio: float = 0.5,
        lambdas: ArrayLike | None = None,
        pick: str = "min",
        scale: str = "mean",
        standardize: bool = True,
        keep: Any = None,
        folds: Any = None,
        seed: int = DEFAULT_SEED,
    ) -> None:
        super().__init__(lambdas, pick, scale, standardize, keep, folds, seed)
        self.l1_ratio = l1_ratio

    @property
    def _analysis(self) -> Any:
        return ms.elastic_net
