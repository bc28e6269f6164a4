"""The selectors as scikit-learn regressors and classifiers. Each fit reruns the whole procedure, tuning included."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

import modelsel as ms
from modelsel.design.channels import FEWEST_CHANNELS
from modelsel.design.cleaning import as_pandas
from modelsel.design.source import MIN_ROWS
from modelsel.numerics.arrays import Floats
from modelsel.phrases import counted
from modelsel.study.family_checks import FEWEST_OF_A_CLASS
from modelsel.study.options import DEFAULT_SEED

__all__ = [
    "AdditiveClassifier",
    "AdditiveRegressor",
    "BestSubsetClassifier",
    "BestSubsetRegressor",
    "DegreeSweepRegressor",
    "ElasticNetClassifier",
    "ElasticNetRegressor",
    "LassoClassifier",
    "LassoRegressor",
    "RidgeClassifier",
    "RidgeRegressor",
    "SpectralRegressor",
    "StepwiseClassifier",
    "StepwiseRegressor",
]


class _Selecting(BaseEstimator):
    """After `fit`, `result_` is the modelsel result, and `intercept_`, `coef_` and `support_` describe its model.

    The constructor's parameters are the keywords of the function that `_function` names.
    """

    _function: ClassVar[str]

    @property
    def _analysis(self) -> Any:
        return getattr(ms, self._function)

    def _select(self, X: Floats, y: ArrayLike, **shared: Any) -> Self:
        table = self._table(X)
        given = {name: value for name, value in self._keywords(table.columns.tolist()).items() if value is not None}
        self.result_ = self._analysis(table, np.asarray(y, dtype=np.float64), **shared | given)
        self._describe(table.columns)
        return self

    def _means(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return np.array(self.result_.predict(self._table(X)))

    def _table(self, X: Floats) -> pd.DataFrame:
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(X.shape[1])])
        return pd.DataFrame(as_pandas(X), columns=list(names), copy=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _keywords(self, names: list[str]) -> dict[str, Any]:
        # The predictors are named, so that a column called "id" stays in.
        return {**self.get_params(), "predictors": names}

    def _describe(self, names: pd.Index) -> None:
        choice = self.result_.choice
        self.intercept_ = choice.intercept
        self.coef_ = pd.Series(choice.slopes, choice.rows.design.encoder.inputs).reindex(names, fill_value=0).to_numpy()
        self.support_ = self.coef_ != 0


class _SelectingRegressor(RegressorMixin, _Selecting):
    def fit(self, X: Any, y: Any, weights: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """`weights` are R's, which do not count as repeated rows; that is why they are not called sample_weight."""
        X, y = validate_data(
            self, X, y, accept_sparse="csr", dtype=np.float64, y_numeric=True, ensure_min_samples=MIN_ROWS
        )
        return self._select(X, y, family="gaussian", weights=weights, group=groups)

    def predict(self, X: Any) -> Floats:
        return self._means(X)


class _SelectingClassifier(ClassifierMixin, _Selecting):
    """Logistic regression for two classes. The event is `classes_[1]`."""

    def fit(self, X: Any, y: Any, weights: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64, ensure_min_samples=MIN_ROWS)
        check_classification_targets(y)
        self.classes_, events, counts = np.unique(y, return_inverse=True, return_counts=True)
        if len(counts) != 2:
            raise ms.InputError(
                f"Only binary classification is supported. y has {counted(len(counts), 'class value')}."
            )
        # An outer search may hand over few rows, and the searches have no `folds` to lower.
        few = {"folds": max(int(counts.min()), 2)} if counts.min() < FEWEST_OF_A_CLASS else {}
        self._select(X, events, family="binomial", weights=weights, group=groups, **few)
        if hasattr(self, "coef_"):  # in the shapes of LogisticRegression's
            self.coef_, self.intercept_ = self.coef_[None], np.array([self.intercept_])
        return self

    def predict_proba(self, X: Any) -> Floats:
        probability = self._means(X)
        return np.column_stack([1 - probability, probability])

    def predict(self, X: Any) -> Any:
        is_event = self._means(X) > 0.5
        return self.classes_[is_event.astype(np.intp)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


@dataclass(repr=False, eq=False)
class DegreeSweepRegressor(_SelectingRegressor):
    """A polynomial in column `feature`, linear in the others. `coef_` holds its rising powers, then the others."""

    degrees: Any = None
    feature: int = 0
    folds: Any = None
    seed: int = DEFAULT_SEED
    pick: str = "1se"

    _function = "degree_sweep"

    def _keywords(self, names: list[str]) -> dict[str, Any]:
        keywords = super()._keywords([names[self.feature], *names])
        del keywords["feature"]
        return keywords

    def _describe(self, names: pd.Index) -> None:
        coefficients = self.result_.coefficients.to_numpy()
        self.degree_, self.intercept_, self.coef_ = self.result_.degree, coefficients[0], coefficients[1:]


@dataclass(repr=False, eq=False)
class _Stepwise(_Selecting):
    direction: str = "both"
    start: str | None = None
    criterion: str | float = "aic"
    keep: Any = None

    _function = "stepwise"


@dataclass(repr=False, eq=False)
class _BestSubset(_Selecting):
    criterion: str | float = "aic"
    max_size: int | None = None
    effort: float = 1.0
    keep: Any = None
    seed: int = DEFAULT_SEED

    _function = "best_subset"


@dataclass(repr=False, eq=False)
class _Penalised(_Selecting):
    lambdas: ArrayLike | None = None
    pick: str = "min"
    scale: str = "mean"
    standardize: bool = True
    keep: Any = None
    folds: Any = None
    seed: int = DEFAULT_SEED

    def _describe(self, names: pd.Index) -> None:
        super()._describe(names)
        self.lambda_ = self.result_.lambda_


class _Ridge(_Penalised):
    _function = "ridge"


class _Lasso(_Penalised):
    _function = "lasso"


@dataclass(repr=False, eq=False)
class _Mixed:
    """A base of its own, so that `l1_ratio` comes first among the parameters."""

    l1_ratio: float = 0.5


@dataclass(repr=False, eq=False)
class _ElasticNet(_Penalised, _Mixed):
    _function = "elastic_net"


@dataclass(repr=False, eq=False)
class _Additive(_Selecting):
    """In place of `coef_`, `feature_importances_` holds the spread of each column's own effect, and `pairs_` names the
    pairs."""

    pairs: int | str = "auto"
    keep: Any = None

    _function = "additive"

    def _describe(self, names: pd.Index) -> None:
        result = self.result_
        columns = dict(zip(result.study.design.encoder.term_names, result.study.design.encoder.inputs, strict=True))
        importances = result.table.set_index("term")["importance"].rename(columns)
        self.feature_importances_ = importances.reindex(names, fill_value=0.0).to_numpy()
        self.support_ = np.asarray(names.isin([columns[term] for term in result.selected]))
        self.pairs_ = [(columns[first], columns[second]) for first, second in result.pairs]


class AdditiveRegressor(_Additive, _SelectingRegressor):
    """`modelsel.additive` for a numeric response."""


class AdditiveClassifier(_Additive, _SelectingClassifier):
    """`modelsel.additive` for two classes."""


class StepwiseRegressor(_Stepwise, _SelectingRegressor):
    """`modelsel.stepwise` for a numeric response."""


class StepwiseClassifier(_Stepwise, _SelectingClassifier):
    """`modelsel.stepwise` for two classes."""


class BestSubsetRegressor(_BestSubset, _SelectingRegressor):
    """`modelsel.best_subset` for a numeric response."""


class BestSubsetClassifier(_BestSubset, _SelectingClassifier):
    """`modelsel.best_subset` for two classes."""


class RidgeRegressor(_Ridge, _SelectingRegressor):
    """`modelsel.ridge` for a numeric response."""


class RidgeClassifier(_Ridge, _SelectingClassifier):
    """`modelsel.ridge` for two classes."""


class LassoRegressor(_Lasso, _SelectingRegressor):
    """`modelsel.lasso` for a numeric response."""


class LassoClassifier(_Lasso, _SelectingClassifier):
    """`modelsel.lasso` for two classes."""


class ElasticNetRegressor(_ElasticNet, _SelectingRegressor):
    """`modelsel.elastic_net` for a numeric response."""


class ElasticNetClassifier(_ElasticNet, _SelectingClassifier):
    """`modelsel.elastic_net` for two classes."""


@dataclass(repr=False, eq=False)
class SpectralRegressor(_SelectingRegressor):
    """`modelsel.spectral`. Columns too few to be a spectrum get its plainest form, which is ridge. Its terms need not
    be the columns, so the coefficients are in `result_`."""

    preprocess: Any = "auto"
    max_components: int | None = None
    quadratic: bool = True
    keep: Any = None
    folds: Any = None
    seed: int = DEFAULT_SEED

    @property
    def _analysis(self) -> Any:
        return ms.spectral if self.n_features_in_ >= FEWEST_CHANNELS else ms.ridge

    def _keywords(self, names: list[str]) -> dict[str, Any]:
        keywords = super()._keywords(names)
        if len(names) < FEWEST_CHANNELS:
            del keywords["preprocess"], keywords["max_components"], keywords["quadratic"]
        return keywords

    def _describe(self, names: pd.Index) -> None:
        self.preprocess_ = self.result_.preprocess
