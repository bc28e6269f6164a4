"""A cross-validation curve over candidates that run from simple to complex."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.summary import Coefficients, RowSummary
from modelsel.options.declaring import option
from modelsel.study.study import Study


def pick_option(default: str | None = "min") -> Any:
    return option(default, "The least error, or the simplest within one SE of it.", choices=("min", "1se"))


@dataclass(frozen=True, eq=False)
class Curve:
    """`fold_mse` has a row for each split. Errors below `floor` are rounding, and count as equal."""

    fold_mse: Floats
    mse: Floats
    se: Floats
    floor: float

    @staticmethod
    def of(fold_mse: Floats, fold_weights: Floats, folds: int, summary: RowSummary) -> "Curve":
        """`folds` is the number in one repeat: repeating them does not add independent rows."""
        mse = np.average(fold_mse, axis=0, weights=fold_weights)
        unit = np.where(mse > 0, mse, 1.0)  # or the response's fourth power could overflow
        variance = np.average(((fold_mse - mse) / unit) ** 2, axis=0, weights=fold_weights)
        se = unit * np.sqrt(variance / max(folds - 1, 1))
        return Curve(fold_mse, mse, se, 1e3 * summary.rss_floor / summary.weight)

    def first(self, count: int) -> "Curve":
        return Curve(self.fold_mse[:, :count], self.mse[:count], self.se[:count], self.floor)

    @property
    def lowest(self) -> int:
        return first_lowest(self.mse, self.floor)

    @property
    def within_one_se(self) -> int:
        return int(np.argmax(self.mse <= self.mse[self.lowest] + self.se[self.lowest]))

    def pick(self, rule: str) -> int:
        return self.lowest if rule == "min" else self.within_one_se


def first_lowest(errors: Floats, floor: float) -> int:
    """The simplest candidate whose error is the least, rounding aside."""
    return int(np.argmax(errors <= max(errors.min() * (1 + 1e-11), floor)))


def mean_squared_errors(summary: RowSummary, models: Coefficients) -> Floats:
    return summary.squared_errors(models) / summary.weight


def path_errors(study: Study, models: Coefficients) -> dict[str, Floats]:
    """The training error of each model, and its error on the held-out rows if there are any."""
    errors = {"train_mse": mean_squared_errors(study.rows.summary, models)}
    if study.holdout is not None:
        errors["test_mse"] = mean_squared_errors(study.holdout.summarise(), models)
    return errors
