"""A cross-validation curve over candidates that run from simple to complex."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from modelsel.design import Design
from modelsel.families import UNBOUNDED, Family
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.summary import Coefficients, RowSummary
from modelsel.numerics.part import Part
from modelsel.options import option
from modelsel.resampling import whole_of
from modelsel.study.candidate import Candidate
from modelsel.study.choice import Choice
from modelsel.study.study import Study

# In standard errors of a paired difference. The best of many candidates leads a true one by about this much by luck.
CLEARLY = 2.5


def pick_option(default: str | None = "min") -> Any:
    return option(default, "The least error, or the simplest within one SE of it.", choices=("min", "1se"))


@dataclass(frozen=True, eq=False)
class Curve:
    """`fold_errors` has a row for each split. Errors below `floor` are rounding, and count as equal."""

    fold_errors: Floats
    errors: Floats
    se: Floats
    floor: float
    folds: int

    @staticmethod
    def of(fold_errors: Floats, fold_weights: Floats, folds: int, summary: RowSummary) -> "Curve":
        """`folds` is the number in one repeat: repeating them does not add independent rows."""
        errors = np.average(fold_errors, axis=0, weights=fold_weights)
        unit = np.where(errors > 0, errors, 1.0)  # or the response's fourth power could overflow
        variance = np.average(((fold_errors - errors) / unit) ** 2, axis=0, weights=fold_weights)
        se = unit * np.sqrt(variance / max(folds - 1, 1))
        return Curve(fold_errors, errors, se, 1e3 * summary.rss_floor / summary.weight, folds)

    @property
    def lowest(self) -> int:
        """The simplest candidate whose error is the least, rounding aside."""
        return int(np.argmax(self.errors <= max(self.errors.min() * (1 + 1e-11), self.floor)))

    @property
    def within_one_se(self) -> int:
        return int(np.argmax(self.errors <= self.errors[self.lowest] + self.se[self.lowest]))

    @property
    def not_clearly_worse(self) -> int:
        """The simplest within one standard error that does not lose to the best fold after fold. Pairing cancels the
        noise that all candidates share, which can hide a plain difference."""
        unit = np.where(self.errors > 0, self.errors, 1.0)
        differences = (self.fold_errors - self.fold_errors[:, [self.lowest]]) / unit
        margins = CLEARLY * unit * differences.std(axis=0) / np.sqrt(max(self.folds - 1, 1))
        least = self.errors[self.lowest]
        return int(np.argmax(self.errors <= np.maximum(least + np.minimum(margins, self.se[self.lowest]), self.floor)))

    def pick(self, rule: str) -> int:
        if rule == "paired":
            return self.not_clearly_worse
        return self.lowest if rule == "min" else self.within_one_se


def mean_deviances(family: Family, part: Part, models: Coefficients) -> Floats:
    return family.deviances(part, models) / part.weight


def path_errors(study: Study, candidate: Candidate, choice: Choice, models: Coefficients) -> dict[str, Floats]:
    """The training error of each of a choice's models, and its error on the held-out rows if there are any."""
    family = choice.linear.family
    errors = {f"train_{family.mean_misfit}": mean_deviances(family, study.rows.whole, models)}
    if study.holdout is not None:
        errors[f"test_{family.mean_misfit}"] = held_out_deviances(study.holdout, candidate, choice, models)
    return errors


def held_out_deviances(holdout: Design, candidate: Candidate, choice: Choice, models: Coefficients) -> Floats:
    """Each model predicts as the chosen one does: within its limits, and with any known group's intercept."""
    family = choice.linear.family
    shifts = choice.shifts(holdout, slice(None))
    is_bare = shifts is None and choice.linear.tail is None and candidate.bounds(choice) == UNBOUNDED
    if is_bare or not family.has_residuals:
        return mean_deviances(family, whole_of(holdout), models)
    deviances = []
    for place, intercept in enumerate(models.intercepts):
        linear = replace(choice.linear, intercept=intercept, slopes=models.dense(place, holdout.width))
        fitted = candidate.fitted(replace(choice, predictor=linear), holdout, slice(None), shifts)
        deviances.append(np.average(family.unit_deviance(holdout.y, fitted), weights=holdout.weights))
    return np.array(deviances)
