"""Three or more classes, by multinomial logistic regression. y numbers the `levels`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import special

from modelsel.errors import InputError
from modelsel.families import wording
from modelsel.families.family import Asked
from modelsel.families.joint import JointFamily
from modelsel.families.metric import Metric
from modelsel.notes import Note
from modelsel.numerics.arrays import EPSILON, Floats
from modelsel.numerics.glm.likelihoods import LEAST_INFORMATION, Outcomes
from modelsel.numerics.joint.objectives import Classes, Objective
from modelsel.phrases import counted, listed
from modelsel.tables.values.distinct import as_factor

MOST_CLASSES = 50


def _log_losses(y: Floats, chances: Floats) -> Floats:
    return -np.log(np.maximum(chances[np.arange(len(y)), y.astype(np.intp)], EPSILON))


@dataclass(frozen=True)
class ClassFamily(JointFamily):
    """A prediction is a row of chances."""

    section, deviance_per_loss = "several", 2.0
    metric = Metric("log_loss", "log loss", _log_losses, 1.0, ("accuracy",))
    words = wording.RATINGS
    separation = "tell some rows' class"

    @classmethod
    def levels_of(cls, values: Any, label: str) -> tuple[str, ...]:
        levels = tuple(as_factor(values).remove_unused_categories().categories)
        found = f"The response {label!r} has {counted(len(levels), 'value')} ({listed(levels, 4)})"
        if len(levels) < 2:
            raise InputError(f"{found}, so there is nothing to predict.")
        if len(levels) > MOST_CLASSES:
            advice = "Merge its rare classes" if isinstance(values, pd.Categorical) else "Give --family gaussian"
            raise InputError(f"{found}, and a {cls.name} model takes at most {MOST_CLASSES} classes. {advice}.")
        return levels

    def coded(self, values: Any, label: str) -> Floats:
        factor = as_factor(values).remove_unused_categories()
        if others := [level for level in factor.categories if level not in self.levels]:
            raise InputError(f"The response {label!r} holds {others[0]!r}, besides {listed(self.levels)}.")
        return np.asarray(factor.set_categories(self.levels).codes, dtype=np.float64)

    def strata(self, y: Floats) -> Floats:
        return y

    def absent_classes(self, y: Floats) -> Floats:
        return np.flatnonzero(np.bincount(y.astype(np.intp), minlength=len(self.levels)) == 0).astype(np.float64)

    def outcome(self, name: str, level: int) -> str:
        return f"chance that {name} is {self.levels[level]}"

    def whole_outcome(self, name: str) -> str:
        return name

    def predicted(self, response: str) -> str:
        return f"class of {response}"

    @property
    def keys(self) -> dict[str, Any]:
        return {"classes": list(self.levels)}

    def columns(self, predictions: Floats) -> dict[str, Any]:
        classes = np.where(np.isnan(predictions[:, 0]), None, np.array(self.levels)[predictions.argmax(axis=1)])
        return {"class": classes} | {f"p_{level}": own for level, own in zip(self.levels, predictions.T, strict=True)}


@dataclass(frozen=True)
class Multinomial(ClassFamily):
    """With no penalty the first class is the baseline, as in R's multinom. With one, as in glmnet, none is."""

    regression = "multinomial logistic regression"
    name, link_name, has_order = "multinomial", "softmax", False
    words = wording.CLASSES

    @classmethod
    def suits(cls, asked: Asked, values: Any) -> bool:
        return isinstance(values, pd.Categorical)

    @classmethod
    def settled(cls, asked: Asked, values: Any, label: str) -> Self:
        return cls(cls.levels_of(values, label))

    def notes(self, asked: Asked, label: str, y: Floats, mean: float) -> list[Note]:
        text = (
            f"{label} has {len(self.levels)} classes, so the model is multinomial. If they have an order, give "
            "--levels."
        )
        return [Note("family", text)] if asked.family == "auto" else []

    @property
    def eta_shape(self) -> tuple[int, ...]:
        return (len(self.levels),)

    def guess(self) -> tuple[str, str]:
        return f"The response has {len(self.levels)} classes, and nothing gives them an order.", "--levels LOW,…,HIGH"

    def require_suited(self, has_intercept: bool, has_offset: bool) -> None:
        super().require_suited(has_intercept, has_offset)
        if has_offset:
            raise InputError("A multinomial model cannot have an offset.")

    def for_each_output(self, names: Sequence[str]) -> list[str]:
        return [f"{level}:{name}" for level in self.levels for name in names]

    def of_output(self, name: str, output: int) -> str:
        return f"{name} ({self.levels[output]})"

    def from_outputs(self, intercepts: Floats, slopes: Floats) -> tuple[Any, Floats]:
        return intercepts, slopes

    def table_note(self, is_unpenalised: bool) -> str:
        return f"Each class is compared with {self.levels[0]}." if is_unpenalised else ""

    def mean(self, eta: Floats) -> Floats:
        return np.asarray(special.softmax(eta, axis=-1))

    def scores(self, outcomes: Outcomes, eta: Floats) -> tuple[Floats, Floats]:
        """The information is the diagonal's, raised so that the classes can step all at once without overshooting."""
        chances, weights = self.mean(eta), outcomes.weights[:, None]
        information = np.maximum(chances * (1 - chances), LEAST_INFORMATION)
        return weights * ((outcomes.y[:, None] == np.arange(len(self.levels))) - chances), weights * information * 1.5

    def objective(self, outcomes: Outcomes, is_penalised: bool = False) -> Objective:
        return Classes(outcomes.y.astype(np.intp), outcomes.weights, len(self.levels))

    def unpacked(self, constants: Any, slopes: Floats) -> tuple[Self, Any, Floats]:
        return self, constants, slopes.reshape(len(self.levels), -1).T

    def constants(self, intercept: Any) -> Floats:
        return np.asarray(intercept)

    def uncentred(self, constants: Floats, shifts: Floats) -> Floats:
        constants = constants - shifts
        return np.where(constants[..., :1] != 0, constants - constants.mean(axis=-1, keepdims=True), constants)

    def coefficients(self, names: Sequence[str], intercept: Any, slopes: Floats) -> pd.Series:
        labels = self.for_each_output(names)
        every = pd.Series(np.vstack([intercept, slopes]).T.ravel(), labels, name="coefficient")
        return every if every.iloc[: len(names)].any() else every.iloc[len(names) :]

    def subject(self, response: str) -> str:
        return f"odds of a class of {response} are"
