"""Ordered classes, by proportional odds. The chance of level k or lower is expit(cuts[k] − eta), as in R's polr."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from modelsel.errors import InputError
from modelsel.families.family import Asked
from modelsel.families.multinomial import ClassFamily
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm.likelihoods import LEAST_INFORMATION, Outcomes
from modelsel.numerics.joint.assumptions import odds_drift
from modelsel.numerics.joint.objectives import OrderedClasses
from modelsel.phrases import listed
from modelsel.tables.values.distinct import level_name


@dataclass(frozen=True)
class Ordinal(ClassFamily):
    cuts: tuple[float, ...] = ()

    regression = "ordinal logistic regression"
    name, link_name, takes = "ordinal", "cumulative", ("levels",)

    @classmethod
    def suits(cls, asked: Asked, values: Any) -> bool:
        is_ordered = isinstance(values, pd.Categorical) and values.ordered and len(pd.unique(values)) > 2
        return asked.levels is not None or (is_ordered and asked.event is None)

    @classmethod
    def settled(cls, asked: Asked, values: Any, label: str) -> Self:
        levels = cls.levels_of(values, label)
        if asked.levels is not None:
            given = [level_name(level) for level in asked.levels]
            if not set(levels) <= set(given) or len(set(given)) < len(given):
                raise InputError(f"--levels has to name each value of {label!r} once: {listed(levels, 12)}.")
            levels = tuple(level for level in given if level in levels)
        elif isinstance(values, pd.Categorical) and not values.ordered:
            raise InputError(f"Nothing says how {listed(levels, 6)} are ordered. List them, lowest first, in --levels.")
        return cls(levels, tuple(map(float, range(len(levels) - 1))))

    def mean(self, eta: Floats) -> Floats:
        return np.diff(expit(np.array(self.cuts) - eta[:, None]), axis=1, prepend=0, append=1)

    def scores(self, outcomes: Outcomes, eta: Floats) -> tuple[Floats, Floats]:
        objective, cuts = self.objective(outcomes), np.array(self.cuts)
        information = np.add(*objective.curvatures(eta[None], cuts))
        return objective.evaluate(eta[None], cuts)[1][0], np.maximum(information, LEAST_INFORMATION * outcomes.weights)

    def objective(self, outcomes: Outcomes, is_penalised: bool = False) -> OrderedClasses:
        return OrderedClasses(outcomes.y.astype(np.intp), outcomes.weights, len(self.levels))

    def unpacked(self, constants: Any, slopes: Floats) -> tuple[Self, Any, Floats]:
        return replace(self, cuts=tuple(constants.tolist())), 0.0, slopes

    def constants(self, intercept: Any) -> Floats:
        return np.array(self.cuts) - intercept

    def uncentred(self, constants: Floats, shifts: Floats) -> Floats:
        return constants + shifts

    def refitted(self, outcomes: Outcomes, eta: Floats) -> Self:
        rows = self.rows(np.empty((len(eta), 0)), replace(outcomes, offset=eta))
        return self.unpacked(rows.maximum(rows.flat + eta.mean(), np.arange(len(self.cuts)))[0], eta)[0]

    def anchored(self, outcomes: Outcomes, eta: Callable[[], Floats]) -> tuple[Self, float]:
        return self.refitted(outcomes, eta()), 0.0

    def coefficients(self, names: Sequence[str], intercept: Any, slopes: Floats) -> pd.Series:
        cuts = [f"{lower}|{upper}" for lower, upper in pairwise(self.levels)]
        return pd.Series(np.append(slopes, self.cuts), [*names[1:], *cuts], name="coefficient")

    def drift(self, outcomes: Outcomes, eta: Floats, x: Floats, owners: Indices) -> tuple[Floats, Indices]:
        statistics = odds_drift(outcomes.y, outcomes.weights, eta, np.array(self.cuts), x, owners)
        return statistics, np.bincount(owners) * (len(self.cuts) - 1)

    def table_note(self, is_unpenalised: bool) -> str:
        return f"The odds are those of a higher class, in the order {' < '.join(self.levels)}."

    def subject(self, response: str) -> str:
        return f"odds of a higher {response} are"
