"""Gradient-boosted trees, as a yardstick for what a readable model costs or gains."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from modelsel.design import Design, calendar, columns_of
from modelsel.errors import InputError
from modelsel.export.model import Model
from modelsel.families import Gaussian
from modelsel.families.glm import GlmFamily
from modelsel.families.multinomial import ClassFamily
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.checks.screening import standard_scores
from modelsel.resampling import Rows
from modelsel.results import Result
from modelsel.study import Choice, Selector
from modelsel.tables.values.distinct import as_factor

# Trees overfit a free choice among more levels, so those are split by their numbers.
MOST_LEVELS = 30
# With fewer rows none can be spared to say when to stop.
STOPPING_ROWS = 500
# Of more columns than rows, trees are given only so many: those most correlated with the response.
SCREENED = 200
STOPPING_EARLY: dict[str, Any] = {
    "early_stopping": True,
    "max_iter": 500,
    "n_iter_no_change": 20,
    "learning_rate": 0.08,
    "l2_regularization": 3.0,
    "max_features": 0.35,
    "min_samples_leaf": 5,
}


def _without_stopping(rows: Rows) -> dict[str, Any]:
    count = len(rows.index)
    units = count if rows.dependence.ordered else rows.dependence.count
    return {
        "early_stopping": False,
        "max_iter": int(np.clip(units // 10, 50, 200)),
        "min_samples_leaf": int(np.clip(count // 20, 2, 20)),
    }


def _table(design: Design) -> pd.DataFrame:
    """All that the other methods know: the columns, gaps included, a date's seasons, and each row's group."""
    seasons = {
        own.label: calendar.number_of(part, design.table[columns_of(own.expression)[0]].to_numpy())
        for own in design.encoder.variables
        if (part := own.expression.get("call")) in calendar.PARTS
    }
    groups = {} if design.keys is None else {name: as_factor(own.array) for name, own in design.keys.items()}
    return design.table[design.encoder.inputs].assign(
        **seasons, **{f"group {name}": own for name, own in groups.items()}
    )


def _features(table: pd.DataFrame) -> tuple[Floats, Mask]:
    """The `_table` as numbers, and which of them are factors."""
    is_factor = np.array([isinstance(dtype, pd.CategoricalDtype) for dtype in table.dtypes])
    columns = (own.cat.codes if factor else own for (_, own), factor in zip(table.items(), is_factor, strict=True))
    x = np.column_stack([np.asarray(column, dtype=np.float64) for column in columns])
    return x, is_factor & (np.nan_to_num(x).max(axis=0) < MOST_LEVELS)


@cache
def _open_mp() -> Any:
    """It can be found only once scikit-learn has loaded it. Cores go to whole folds, so it gets one thread."""
    return ThreadpoolController().select(user_api="openmp")


@dataclass(frozen=True, eq=False)
class Trees:
    """`levels` are those of each factor in the training table, by which other tables are numbered."""

    model: Any
    levels: dict[str, Any]
    names: list[str]
    columns: Indices

    def predict(self, design: Design, index: Indices | slice) -> Floats:
        table = _table(design).reindex(columns=self.names)
        alike = {name: table[name].astype("category").cat.set_categories(own) for name, own in self.levels.items()}
        x = _features(table.assign(**alike))[0][index][:, self.columns]
        family = design.family
        with _open_mp().limit(limits=1):
            if not hasattr(self.model, "classes_"):
                return family.mean(family.link(self.model.predict(x)) + design.outcomes(index).offset)
            chances = np.full((len(x), len(family.levels)), 1e-6)
            chances[:, self.model.classes_.astype(np.intp)] = self.model.predict_proba(x)
        return family.from_chances(chances)


class BoostingResult(Result[Choice]):
    headline = "Gradient boosting is a yardstick. It has no equation, and is never recommended."
    coefficients = property(lambda self: pd.Series(dtype=float, name="coefficient"))

    @property
    def predictor(self) -> Model:
        raise InputError("Boosting is only a yardstick, so it cannot be saved or used to predict.")


@dataclass(frozen=True)
class Boosting(Selector):
    name = "boosting"
    title = "Gradient boosting"
    result_type = BoostingResult
    families = (Gaussian, GlmFamily, ClassFamily)
    streamed_families = ()
    selects_terms = is_straight = holds_to_range = shrinks_groups = False

    def require_suited(self, rows: Rows) -> None:
        design = rows.design
        if design.family.levels and (design.offset is not None or np.any(design.y % 1)):
            raise InputError("Boosting takes classes only with a row for each case, and with no offset.")

    def choose(self, rows: Rows) -> Choice:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        design, index, family = rows.design, rows.index, rows.design.family
        # A new group's label would tell it nothing, and only in time order are the groups known.
        table = _table(design if rows.dependence.ordered else replace(design, keys=None))
        x, is_factor = _features(table)
        outcomes = design.outcomes(index)
        x, y, weights = x[index], outcomes.y, None if design.weights is None else outcomes.weights
        x[:, np.isnan(x).all(axis=0)] = 0.0
        columns = np.arange(x.shape[1])
        if len(columns) > max(SCREENED, len(y)):
            likeness = np.abs((y - y.mean()) @ standard_scores(np.nan_to_num(x - np.nanmean(x, axis=0))))
            columns = np.sort(np.argsort(-likeness - 1e300 * is_factor, kind="stable")[:SCREENED])
            x, is_factor = x[:, columns], is_factor[columns]
        # Rows that are drawn at random from groups or from a series would say to go on memorising them.
        stops = len(y) >= STOPPING_ROWS and rows.dependence.groups is None and not rows.dependence.ordered
        stops = stops and min(family.class_counts(y).values(), default=10) >= 10
        settings = (STOPPING_EARLY if stops else _without_stopping(rows)) | {
            "max_leaf_nodes": 12 if rows.dependence.count >= STOPPING_ROWS else 6,
            "categorical_features": is_factor if is_factor.any() else None,
            "random_state": rows.seed % 2**32,
        }
        if family.levels:
            model = HistGradientBoostingClassifier(**{"learning_rate": 0.05, "l2_regularization": 3.0} | settings)
        elif (exposures := family.exposure_of(outcomes.offset)) is not None:
            model = HistGradientBoostingRegressor(loss="poisson", **settings)
            y, weights = y / exposures, outcomes.weights * exposures
        else:
            model, y = HistGradientBoostingRegressor(**settings), y - outcomes.offset
        if not np.ptp(y):
            raise InputError("The response does not vary in these rows.")
        with _open_mp().limit(limits=1):
            model.fit(x, y, weights)
        factors = table.select_dtypes("category")
        trees = Trees(model, {name: column.cat.categories for name, column in factors.items()}, list(table), columns)
        return Choice(rows=rows, predictor=trees, terms=list(range(len(design.structure))), tuning_loss=np.nan)
