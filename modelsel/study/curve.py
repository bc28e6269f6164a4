"""A cross-validation curve over candidates that run from simple to complex."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from modelsel.families import Family
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.summary import Coefficients, RowSummary
from modelsel.numerics.part import Part
from modelsel.options import option
from modelsel.resampling import whole_of
from modelsel.study.study import Study


def pick_option(default: str | None = "min") -> Any:
    return option(default, "The least error, or the simplest within one SE of it.", choices=("min", "1se"))


@dataclass(frozen=True, eq=False)
class Curve:
    """`fold_errors` has a row for each split. Errors below `floor` are rounding, and count as equal."""

    fold_errors: Floats
    errors: Floats
    se: Floats
    floor: float

    @staticmethod
    def of(fold_errors: Floats, fold_weights: Floats, folds: int, summary: RowSummary) -> "Curve":
        """`folds` is the number in one repeat: repeating them does not add independent rows."""
        errors = np.average(fold_errors, axis=0, weights=fold_weights)
        unit = np.where(errors > 0, errors, 1.0)  # or the response's fourth power could overflow
        variance = np.average(((fold_errors - errors) / unit) ** 2, axis=0, weights=fold_weights)
        se = unit * np.sqrt(variance / max(folds - 1, 1))
        return Curve(fold_errors, errors, se, 1e3 * summary.rss_floor / summary.weight)

    @property
    def lowest(self) -> int:
        """The simplest candidate whose error is the least, rounding aside."""
        return int(np.argmax(self.errors <= max(self.errors.min() * (1 + 1e-11), self.floor)))

    @property
    def within_one_se(self) -> int:
        return int(np.argmax(self.errors <= self.errors[self.lowest] + self.se[self.lowest]))

    def pick(self, rule: str) -> int:
        return self.lowest if rule == "min" else self.within_one_se


def mean_deviances(family: Family, part: Part, models: Coefficients) -> Floats:
    return family.deviances(part, models) / part.weight


def path_errors(study: Study, family: Family, models: Coefficients) -> dict[str, Floats]:
    """The training error of each model, and its error on the held-out rows if there are any."""
    parts = {"train": study.rows.whole} | ({} if study.holdout is None else {"test": whole_of(study.holdout)})
    return {f"{name}_{family.mean_misfit}": mean_deviances(family, part, models) for name, part in parts.items()}
