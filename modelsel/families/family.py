"""A response's family, and the metric by which its predictions are scored."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design.functions import as_factor, level_name
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats
from modelsel.numerics.glm.fitting import Outcomes, fit_glm
from modelsel.numerics.glm.likelihoods import LIKELIHOODS, Binomial, Likelihood, Poisson
from modelsel.phrases import listed

FAMILIES = ("gaussian", "binomial", "poisson", "negbin")
STREAMED_FAMILIES = FAMILIES[:3]
# A probability or rate is kept this far from certainty, so that one surprise costs much but not everything.
_CERTAIN = 1e-15


@dataclass(frozen=True)
class Metric:
    """The score is the mean of each row's loss, raised to `power`."""

    name: str
    label: str
    losses: Callable[[Floats, Floats], Floats]
    power: float = 1.0

    def score(self, mean_loss: Any) -> float:
        return float(mean_loss**self.power)


def _squared_errors(y: Floats, mean: Floats) -> Floats:
    return (y - mean) ** 2


def _log_losses(y: Floats, mean: Floats) -> Floats:
    return Binomial().unit_deviance(y, mean) / 2


def _poisson_deviances(y: Floats, mean: Floats) -> Floats:
    return Poisson().unit_deviance(y, np.maximum(mean, _CERTAIN))


RMSE = Metric("rmse", "RMSE", _squared_errors, 0.5)
LOG_LOSS = Metric("log_loss", "log loss", _log_losses)
# Poisson's for both count families: it rewards the right mean, and no method can lower it by its choice of θ.
DEVIANCE = Metric("deviance", "mean deviance", _poisson_deviances)


@dataclass(frozen=True)
class Family:
    """`levels` are a binomial response's two values, the event last."""

    name: str = "gaussian"
    levels: tuple[str, ...] = ()

    @property
    def is_gaussian(self) -> bool:
        return self.name == "gaussian"

    @property
    def is_count(self) -> bool:
        return self.name in ("poisson", "negbin")

    @property
    def metric(self) -> Metric:
        return RMSE if self.is_gaussian else DEVIANCE if self.is_count else LOG_LOSS

    @property
    def ratio(self) -> str:
        """What the exponential of a slope is called; nothing in the gaussian family."""
        return "" if self.is_gaussian else "rate ratio" if self.is_count else "odds ratio"

    @property
    def likelihood(self) -> Likelihood:
        """Of a family other than the gaussian; a negative binomial's theta is still to be fitted."""
        return LIKELIHOODS[self.name]

    def mean(self, eta: Floats) -> Floats:
        """The inverse link."""
        return eta if self.is_gaussian else self.likelihood.mean(eta)

    def link(self, mean: Any) -> Any:
        return mean if self.is_gaussian else self.likelihood.link(mean)

    def null_intercept(self, y: Floats, weights: Floats | None, offset: Floats | None) -> float:
        """The intercept of the model with no predictor, by which the mean prediction is the mean response."""
        if offset is not None:
            canonical = Poisson() if self.is_count else self.likelihood
            return fit_glm(canonical, np.empty((len(y), 0)), Outcomes.of(y, weights, offset)).intercept
        target = np.average(y, weights=weights)
        return float(self.link(target if self.is_gaussian else max(target, _CERTAIN) * (1 - _CERTAIN)))

    def coded(self, values: Any, label: str) -> Any:
        """The response as numbers: for binomial, 1 for the event."""
        if self.name != "binomial":
            return values
        factor = as_factor(values).remove_unused_categories()
        if others := [level for level in factor.categories if level not in self.levels]:
            raise InputError(f"The response {label!r} holds {others[0]!r}, besides {listed(self.levels)}.")
        return np.asarray(factor == self.levels[1] if self.levels[1] in factor.categories else np.zeros(len(factor)))


GAUSSIAN = Family()


def settle_family(asked: str, event: Any, has_exposure: bool, values: Any, label: str) -> Family:
    """The family that was asked for or, for "auto", that the response's values call for."""
    is_text = isinstance(values, pd.Categorical)
    if asked == "auto":
        is_binary = is_text or event is not None or bool(np.isin(values, (0, 1)).all())
        asked = "negbin" if has_exposure else "binomial" if is_binary else "gaussian"
    if has_exposure and asked not in ("poisson", "negbin"):
        raise InputError(f"--exposure is for counts, so it cannot be combined with --family {asked}.")
    if asked != "binomial":
        if event is not None:
            raise InputError(f"--event is for a yes/no response, so it cannot be combined with --family {asked}.")
        return Family(asked)
    levels = list(as_factor(values).remove_unused_categories().categories)
    if len(levels) == 1:
        raise InputError(f"The response {label!r} is {levels[0]} in every row, so there is nothing to predict.")
    if len(levels) > 2:
        raise InputError(
            f"The response {label!r} has {len(levels):,} values ({listed(levels, 4)}), and "
            + ("a response needs to be numbers or to have two classes." if is_text else "binomial needs two classes.")
        )
    if event is not None and level_name(event) not in levels:
        raise InputError(f"--event {event!r} is not a value of {label!r}, which holds {listed(levels)}.")
    return Family(asked, tuple(sorted(levels, key=lambda level: event is not None and level == level_name(event))))
