"""The selectors as scikit-learn regressors and classifiers. Each fit reruns the whole procedure, tuning included."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

import modelsel as ms
from modelsel.design import FEWEST_CHANNELS, MIN_ROWS, Encoder, Fill, as_pandas, columns_of, indicator_of
from modelsel.export.model import Model
from modelsel.numerics.arrays import Floats, Mask
from modelsel.options import DEFAULT_SEED
from modelsel.phrases import counted
from modelsel.study.family_checks import FEWEST_OF_A_CLASS


def _columns_of_terms(encoder: Encoder) -> list[str]:
    return [columns_of(encoder.variables[term.variables[0]].expression)[0] for term in encoder.terms]


def _support(names: pd.Index, used: Iterable[str]) -> Mask:
    """A column counts as used if only its gaps are."""
    used = set(used)
    return np.array([name in used or indicator_of(name) in used for name in names])


def _plainly_linear(model: Model) -> Model:
    """With no fence and no group's intercept, so that a prediction follows from `coef_` and `intercept_` alone."""
    steps = [replace(step, fences={}) if isinstance(step, Fill) else step for step in model.encoder.steps]
    return replace(model, encoder=replace(model.encoder, steps=steps), groups=None)


def _by_position(value: Any) -> Any:
    """scikit-learn pairs rows by position, whatever their labels."""
    return value.reset_index(drop=True) if isinstance(value, pd.Series | pd.DataFrame) else value


@dataclass(repr=False, eq=False, kw_only=True)
class _Selecting(BaseEstimator):
    """After `fit`, `result_` is the modelsel result, and `intercept_`, `coef_` and `support_` describe its model,
    `model_`. A pickle keeps all of these but `result_`.
    A factor has an entry in `coef_` for each level but its baseline, and `coef_names_` names the entries.

    The constructor's parameters are the keywords of the function that `_function` names. `n_jobs` is its `jobs`,
    and by default every core is used.
    """

    n_jobs: int | None = None

    _function: ClassVar[str]

    @property
    def _analysis(self) -> Any:
        return getattr(ms, self._function)

    def _select(self, X: Any, y: ArrayLike, **shared: Any) -> Self:
        table = self._table(X, is_training=True)
        own = {name: value for name, value in self._keywords(table.columns.tolist()).items() if value is not None}
        if "n_jobs" in own:
            own["jobs"] = effective_n_jobs(own.pop("n_jobs"))
        given = {name: _by_position(value) for name, value in (shared | own).items()}
        # Every new row needs a prediction, even where the training rows had no gaps.
        self.result_ = self._analysis(table, np.asarray(y, dtype=np.float64), missing="fill", limits="none", **given)
        self.model_ = _plainly_linear(self.result_.predictor)
        self._describe(table.columns)
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Without `result_`, which holds the training rows."""
        return {name: value for name, value in super().__getstate__().items() if name != "result_"}

    def _means(self, X: Any) -> Floats:
        check_is_fitted(self)
        table = self._table(X, is_training=False)
        return self.model_.means(table)

    def _table(self, X: Any, is_training: bool) -> pd.DataFrame:
        """A table keeps its columns' types, and anything else must hold numbers."""
        if hasattr(X, "columns"):
            X = validate_data(self, _by_position(as_pandas(X)), reset=is_training, skip_check_array=True)
        else:
            checks = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}
            X = validate_data(self, X, reset=is_training, ensure_min_samples=MIN_ROWS if is_training else 1, **checks)
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(X.shape[1])])
        return pd.DataFrame(as_pandas(X), copy=False).set_axis(list(names), axis=1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

    def _keywords(self, names: list[str]) -> dict[str, Any]:
        # The predictors are named, so that a column called "id" stays in.
        return {**self.get_params(), "predictors": names}

    def _describe(self, names: pd.Index) -> None:
        choice = self.result_.choice
        encoder = choice.rows.design.encoder
        owners = np.repeat(_columns_of_terms(encoder), np.diff(encoder.starts))
        terms = pd.DataFrame({"name": encoder.column_names, "place": range(len(owners))}, owners)
        entries = pd.DataFrame(index=names).join(terms)
        slopes = np.concatenate([choice.slopes, 0 * choice.slopes[:1]])
        self.intercept_, self.coef_ = choice.intercept, slopes[entries["place"].fillna(-1).to_numpy(dtype=int)]
        self.coef_names_ = np.where(entries["name"].isna(), entries.index, entries["name"])
        self.support_ = _support(names, owners[choice.slopes.reshape(len(owners), -1).any(axis=1)])


class _SelectingRegressor(RegressorMixin, _Selecting):
    def fit(self, X: Any, y: Any, weights: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """`weights` are R's, which do not count as repeated rows; that is why they are not called sample_weight."""
        y = validate_data(self, y=y, y_numeric=True)
        return self._select(X, y, family="gaussian", weights=weights, group=groups)

    def predict(self, X: Any) -> Floats:
        return self._means(X)


class _SelectingClassifier(ClassifierMixin, _Selecting):
    """Logistic regression. Of two classes the event is `classes_[1]`, and more are multinomial."""

    def fit(self, X: Any, y: Any, weights: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        y = validate_data(self, y=y)
        check_classification_targets(y)
        self.classes_, events, counts = np.unique(y, return_inverse=True, return_counts=True)
        if len(counts) < 2 or (len(counts) > 2 and not self.__sklearn_tags__().classifier_tags.multi_class):
            limit = "Only binary classification is supported." if len(counts) > 2 else "Two classes are needed."
            raise ms.InputError(f"{limit} y has {counted(len(counts), 'class value')}.")
        # An outer search may hand over few rows, and the searches have no `folds` to lower.
        few = {"folds": max(int(counts.min()), 2)} if counts.min() < FEWEST_OF_A_CLASS else {}
        self._select(
            X, events, family="binomial" if len(counts) == 2 else "multinomial", weights=weights, group=groups, **few
        )
        if hasattr(self, "coef_"):  # in the shapes of LogisticRegression's
            self.coef_, self.intercept_ = np.atleast_2d(self.coef_.T), np.atleast_1d(self.intercept_)
        return self

    def predict_proba(self, X: Any) -> Floats:
        probability = self._means(X)
        return probability if probability.ndim > 1 else np.column_stack([1 - probability, probability])

    def predict(self, X: Any) -> Any:
        chances = self.predict_proba(X)
        if unseen := int(np.isnan(chances[:, 0]).sum()):
            raise ms.InputError(f"No class can be given to {counted(unseen, 'row')} with a level never seen.")
        return self.classes_[chances.argmax(axis=1)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self._function != "best_subset"
        return tags


@dataclass(repr=False, eq=False)
class DegreeSweepRegressor(_SelectingRegressor):
    """A polynomial in column `feature`, linear in the others. `coef_` holds its rising powers, then the others."""

    degrees: Any = None
    feature: int = 0
    folds: Any = None
    seed: int = DEFAULT_SEED
    pick: str = "paired"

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
        result, encoder = self.result_, self.result_.study.design.encoder
        columns = dict(zip(encoder.term_names, _columns_of_terms(encoder), strict=True))
        of_classes = {f"{term} ({level})": name for term, name in columns.items() for level in result.family.levels}
        importances = result.table.set_index("term")["importance"].rename(of_classes | columns).groupby(level=0).max()
        self.feature_importances_ = importances.reindex(names, fill_value=0.0).to_numpy()
        self.support_ = _support(names, (columns[term] for term in result.selected))
        self.pairs_ = [(columns[first], columns[second]) for first, second in result.pairs]


class AdditiveRegressor(_Additive, _SelectingRegressor):
    """`modelsel.additive` for a numeric response."""


class AdditiveClassifier(_Additive, _SelectingClassifier):
    """`modelsel.additive` for classes."""


class StepwiseRegressor(_Stepwise, _SelectingRegressor):
    """`modelsel.stepwise` for a numeric response."""


class StepwiseClassifier(_Stepwise, _SelectingClassifier):
    """`modelsel.stepwise` for classes."""


class BestSubsetRegressor(_BestSubset, _SelectingRegressor):
    """`modelsel.best_subset` for a numeric response."""


class BestSubsetClassifier(_BestSubset, _SelectingClassifier):
    """`modelsel.best_subset` for two classes."""


class RidgeRegressor(_Ridge, _SelectingRegressor):
    """`modelsel.ridge` for a numeric response."""


class RidgeClassifier(_Ridge, _SelectingClassifier):
    """`modelsel.ridge` for classes."""


class LassoRegressor(_Lasso, _SelectingRegressor):
    """`modelsel.lasso` for a numeric response."""


class LassoClassifier(_Lasso, _SelectingClassifier):
    """`modelsel.lasso` for classes."""


class ElasticNetRegressor(_ElasticNet, _SelectingRegressor):
    """`modelsel.elastic_net` for a numeric response."""


class ElasticNetClassifier(_ElasticNet, _SelectingClassifier):
    """`modelsel.elastic_net` for classes."""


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


__all__ = [name for name in dir() if name.endswith(("Classifier", "Regressor")) and not name.startswith("_")]
