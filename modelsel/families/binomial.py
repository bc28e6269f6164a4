"""A yes/no response, by logistic regression. y is 1 for the event, which is the last of the two `levels`."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import special

from modelsel.errors import InputError
from modelsel.families.family import Asked
from modelsel.families.glm import GlmFamily
from modelsel.families.metric import Metric
from modelsel.notes import Note
from modelsel.numerics.arrays import EPSILON, Floats
from modelsel.numerics.glm.likelihoods import Outcomes
from modelsel.phrases import figure, listed
from modelsel.tables.values.distinct import as_factor, level_name


def _log_losses(y: Floats, chance: Floats) -> Floats:
    return -np.log(np.maximum(np.where(y > 0, chance, 1 - chance), EPSILON))


def _luck_of_the_events(chance: Floats, shares: Floats) -> float:
    """The standard error of a log loss if each row's class were drawn afresh. Folds that are dealt equal numbers of
    events cannot show this, nor can held-out rows of one class."""
    surprise = _log_losses(np.ones_like(chance), chance) - _log_losses(np.zeros_like(chance), chance)
    return float(np.sqrt(shares**2 @ (chance * (1 - chance) * surprise**2)))


@dataclass(frozen=True)
class Binomial(GlmFamily):
    name, link_name, section = "binomial", "logit", "classes"
    metric = Metric("log_loss", "log loss", _log_losses, 1.0, ("auc", "brier"), _luck_of_the_events)
    is_logistic, deviance_per_loss = True, 2.0
    scale, ratio, separation = "log odds", "odds ratio", "tell some rows' class"

    def link(self, mean: Floats) -> Floats:
        return np.asarray(special.logit(mean))

    def mean(self, eta: Floats) -> Floats:
        return np.asarray(special.expit(eta))

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def unit_deviance(self, y: Floats, mean: Floats) -> Floats:
        return 2 * _log_losses(y, mean)

    def convex_deviance(self, outcomes: Outcomes, eta: Floats) -> float:
        return -2 * outcomes.log_likelihood(self, eta)

    def log_density(self, y: Floats, eta: Floats) -> Floats:
        return y * eta - np.maximum(eta, 0) - np.log1p(np.exp(-np.abs(eta)))

    def cdf(self, y: Floats, mean: Floats) -> Floats:
        return np.where(y < 1, 1 - mean, 1.0)

    def working_weights_slope(self, mean: Floats) -> Floats:
        return 1 - 2 * mean

    def in_statsmodels(self, families: Any) -> Any:
        return families.Binomial()

    @classmethod
    def settled(cls, asked: Asked, values: Any, label: str) -> Self:
        levels, event = list(as_factor(values).remove_unused_categories().categories), asked.event
        if len(levels) == 1:
            raise InputError(f"The response {label!r} is {levels[0]} in every row, so there is nothing to predict.")
        if len(levels) > 2:
            is_text = isinstance(values, pd.Categorical)
            need = "a response needs to be numbers or to have two classes" if is_text else "binomial needs two classes"
            raise InputError(f"The response {label!r} has {len(levels):,} values ({listed(levels, 4)}), and {need}.")
        if event is not None and level_name(event) not in levels:
            raise InputError(f"--event {event!r} is not a value of {label!r}, which holds {listed(levels)}.")
        return cls(tuple(sorted(levels, key=lambda level: event is not None and level == level_name(event))))

    def coded(self, values: Any, label: str) -> Floats:
        factor = as_factor(values).remove_unused_categories()
        if others := [level for level in factor.categories if level not in self.levels]:
            raise InputError(f"The response {label!r} holds {others[0]!r}, besides {listed(self.levels)}.")
        return np.asarray(factor == self.levels[1] if self.levels[1] in factor.categories else np.zeros(len(factor)))

    def strata(self, y: Floats) -> Floats:
        return y

    def notes(self, asked: Asked, label: str, y: Floats, mean: float) -> list[Note]:
        other, event = self.levels
        is_open = self.levels == ("0", "1") and asked.family == "auto"
        text = (
            f"{label} has two values, so the model is logistic. The event is {label} = {event} "
            f"({figure(100 * mean, 2)}% of rows); --event can make it {other}."
        )
        return [Note("family", text + " --family gaussian fits least squares instead." * is_open)]

    def predicted(self, response: str) -> str:
        return f"chance that {response} is {self.levels[1]}"

    def subject(self, response: str) -> str:
        return f"odds of {response} = {self.levels[1]} are"

    @property
    def keys(self) -> dict[str, Any]:
        return {"event": self.levels[1]}

    def further_columns(self, predictions: Floats) -> dict[str, Any]:
        return {"class": np.where(np.isnan(predictions), None, np.array(self.levels)[(predictions > 0.5) * 1])}
