"""An amount whose variance grows as a power of its mean, with a log link. The gamma's power is 2; Tweedie's lies
between 1 and 2, and allows exact zeros."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy import special

from modelsel.families import wording
from modelsel.families.bounds import Bounds
from modelsel.families.family import Asked
from modelsel.families.glm import GlmFamily
from modelsel.families.metric import Metric
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.glm.fitting import fit_glm
from modelsel.numerics.glm.likelihoods import LARGEST_LOG_MEAN, Outcomes
from modelsel.numerics.glm.loss import power_deviances
from modelsel.numerics.part import Part

POWERS = (1.01, 1.99)
ROWS_PER_COLUMN = 5


@dataclass(frozen=True)
class Gamma(GlmFamily):
    name, link_name, section, interval_scale = "gamma", "log", "numbers", "response"
    has_dispersion, streams = True, False
    regression = "gamma regression"
    takes: ClassVar[tuple[str, ...]] = ("exposure",)
    words = wording.AMOUNTS
    separation = "set apart some rows whose amounts are all zero"

    @property
    def variance_power(self) -> float:
        return 2.0

    @property
    def metric(self) -> Metric:  # type: ignore[override]
        return Metric("deviance", "mean deviance", self.unit_deviance)

    def link(self, mean: Floats) -> Floats:
        return np.log(mean)

    def mean(self, eta: Floats) -> Floats:
        return np.exp(np.clip(eta, -LARGEST_LOG_MEAN, LARGEST_LOG_MEAN))

    def variance(self, mean: Floats) -> Floats:
        return mean**self.variance_power

    def unit_deviance(self, y: Floats, mean: Floats) -> Floats:
        return power_deviances(y, mean, self.variance_power)

    def log_density(self, y: Floats, eta: Floats) -> Floats:
        return -self.unit_deviance(y, self.mean(eta)) / 2

    def working_weights(self, mean: Floats) -> Floats:
        return mean ** (2 - self.variance_power)

    def working_weights_slope(self, mean: Floats) -> Floats:
        return np.full_like(mean, 2 - self.variance_power)

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        mean, power = self.mean(eta), self.variance_power
        return (y - mean) * mean ** (1 - power), mean ** (1 - power) * ((2 - power) * mean + (power - 1) * y)

    def log_likelihood(self, outcomes: Outcomes, eta: Floats) -> float:
        """As R's, whose dispersion is the mean deviance."""
        shape = outcomes.weights.sum() / max(outcomes.deviance(self, eta), 1e-12)
        scaled = shape * outcomes.y / self.mean(eta)
        return float(outcomes.weights @ (shape * np.log(scaled) - scaled - np.log(outcomes.y) - special.gammaln(shape)))

    def in_statsmodels(self, families: Any) -> Any:
        return families.Gamma(families.links.Log())

    def impossible(self, y: Floats) -> tuple[Mask, str]:
        return y <= 0, "a gamma response has to be above zero. For amounts with zeros, give --family tweedie"

    def possible_range(self, y: Floats, times: Indices | None) -> Bounds:
        return 0.0, np.inf

    def subject(self, response: str) -> str:
        return f"mean of {response} is"


@dataclass(frozen=True)
class Tweedie(Gamma):
    power: float = 1.5
    is_power_given: bool = False

    regression = "Tweedie regression"
    name, title, takes = "tweedie", "Tweedie", ("exposure", "power")

    @property
    def variance_power(self) -> float:
        return self.power

    @classmethod
    def suits(cls, asked: Asked, values: Any) -> bool:
        return asked.power is not None

    @classmethod
    def settled(cls, asked: Asked, values: Any, label: str) -> Self:
        return cls() if asked.power is None else cls((), float(asked.power), True)

    def tuned(self, part: Part, most_rows: int) -> Self:
        """The likeliest power, by turns with the full model. With too few rows for that, it stays 1.5."""
        from scipy.optimize import minimize  # slow to load

        rows = slice(None, None, len(part.x) // max(most_rows, ROWS_PER_COLUMN * 2 * part.x.shape[1]) + 1)
        x, family = part.x[rows], self
        own = Outcomes(part.outcomes.y[rows], part.outcomes.weights[rows], part.outcomes.offset[rows])
        if self.is_power_given or len(x) < ROWS_PER_COLUMN * x.shape[1] or not own.y.any():
            return self
        for _ in range(3):
            mean = self.mean(fit_glm(family, x, own).eta)

            def misfit(point: Floats, mean: Floats = mean) -> float:
                noise = np.exp(point[1]) * np.mean(own.weights * power_deviances(own.y, mean, point[0])) + 1e-300
                return -_log_densities(own.y, mean, noise / own.weights, point[0]).mean()

            last, best = family, minimize(misfit, [family.power, 0], method="SLSQP", bounds=[POWERS, (-3, 3)], tol=1e-9)
            family = replace(family, power=round(float(best.x[0]), 4))
            if abs(family.power - last.power) < 0.02:
                break
        return family

    def log_likelihood(self, outcomes: Outcomes, eta: Floats) -> float:
        noise = max(outcomes.deviance(self, eta), 1e-9 * np.sum(outcomes.y ** (2 - self.power))) / len(eta)
        return float(_log_densities(outcomes.y, self.mean(eta), noise / outcomes.weights, self.power).sum())

    def in_statsmodels(self, families: Any) -> Any:
        return families.Tweedie(var_power=self.power)

    def impossible(self, y: Floats) -> tuple[Mask, str]:
        return y < 0, "a Tweedie response has to be 0 or more"

    def class_counts(self, y: Floats) -> dict[str, int]:
        return {"is above zero": int(np.count_nonzero(y))}

    @property
    def keys(self) -> dict[str, Any]:
        return {"power": self.power}


def _log_densities(y: Floats, mean: Floats, noise: Floats, power: float) -> Floats:
    """A Poisson number of gamma amounts. The sum over that number is taken near its peak, in strides where that is
    wide (Dunn and Smyth, 2005)."""
    logs = mean ** (1 - power) * (y / (1 - power) - mean / (2 - power)) / noise
    shape, amounts, noise = (2 - power) / (power - 1), y[y > 0], noise[y > 0]
    peak = amounts ** (2 - power) / (noise * (2 - power))
    stride = np.maximum(np.floor(0.8 * np.sqrt(peak / (1 + shape))), 1)
    counts = np.maximum(np.round(peak) - 12 * stride, 1) + np.arange(25)[:, None] * stride
    rate = shape * np.log(amounts / (power - 1)) - (1 + shape) * np.log(noise) - np.log(2 - power)
    terms = counts * rate - special.gammaln(counts + 1) - special.gammaln(shape * counts)
    logs[y > 0] += special.logsumexp(terms, axis=0) + np.log(stride / amounts)
    return np.asarray(logs)
