"""A count of variance mean + mean²/theta. It is scored by Poisson's deviance, which no choice of theta can lower."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import special

from modelsel.families.family import Asked, Family
from modelsel.families.poisson import Poisson
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats
from modelsel.numerics.glm.likelihoods import LOGISTIC, Outcomes


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    theta: float = 1.0

    regression = "negative binomial regression"
    name, title, streams = "negbin", "negative binomial", False

    @classmethod
    def suits(cls, asked: Asked, values: Any) -> bool:
        return asked.exposure is not None

    def guess(self) -> tuple[str, str]:
        return "It has an exposure, and so is taken for a count.", "--family poisson"

    def variance(self, mean: Floats) -> Floats:
        return mean + mean**2 / self.theta

    def unit_deviance(self, y: Floats, mean: Floats) -> Floats:
        spread = np.log1p(y / self.theta) - np.log1p(mean / self.theta)
        return np.asarray(2 * np.maximum(special.rel_entr(y, mean) - (y + self.theta) * spread, 0))

    def log_density(self, y: Floats, eta: Floats) -> Floats:
        theta = self.theta
        ways = -special.betaln(theta, y + 1) - np.log(theta + y)
        return np.asarray(ways + y * (eta - np.log(theta)) - (y + theta) * np.log1p(self.mean(eta) / theta))

    def cdf(self, y: Floats, mean: Floats) -> Floats:
        return np.asarray(special.betainc(self.theta, y + 1, self.theta / (self.theta + mean)))

    def working_weights(self, mean: Floats) -> Floats:
        return mean * self.working_weights_slope(mean)

    def working_weights_slope(self, mean: Floats) -> Floats:
        return self.theta / (self.theta + mean)

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        mean = self.mean(eta)
        share = self.working_weights_slope(mean)
        return (y - mean) * share, mean * share**2 * (1 + y / self.theta)

    @property
    def shape(self) -> dict[str, float]:
        return {"theta": self.theta}

    def reshaped(self, outcomes: Outcomes, mean: Floats) -> Self:
        return replace(self, theta=best_theta(outcomes.y, mean, outcomes.weights))

    def canonical(self, outcomes: Outcomes) -> tuple[Outcomes, float]:
        """At a fixed theta it is a weighted logistic model."""
        trials = outcomes.y + self.theta
        return Outcomes(outcomes.y / trials, outcomes.weights * trials, outcomes.offset - np.log(self.theta)), LOGISTIC

    def smoothing_scale(self, dispersion: float, unit: float) -> float:
        return unit

    def in_statsmodels(self, families: Any) -> Any:
        return families.NegativeBinomial(alpha=1 / self.theta)

    def notes(self, asked: Asked, label: str, y: Floats, mean: float) -> list[Note]:
        text = f"{label} is modelled as a negative binomial count, at a rate for each unit of {asked.exposure}."
        return [Note("family", text)] if asked.family == "auto" else []

    @property
    def scoring(self) -> Family:
        return Poisson()

    def overdispersion(self, outcomes: Outcomes, mean: Floats, rank: int) -> None:
        """Its theta takes up any."""


def best_theta(y: Floats, mean: Floats, weights: Floats) -> float:
    """The negative binomial's theta of greatest likelihood at these means.

    Counts that vary no more than Poisson's get a theta so large that the two distributions are the same in practice.
    """
    from scipy.optimize import brentq  # slow to load

    values, places = np.unique(y, return_inverse=True)
    masses = np.bincount(places, weights)

    def slope(log_theta: float) -> float:
        theta = np.exp(log_theta)
        of_counts = masses @ (special.digamma(values + theta) - special.digamma(theta))
        return float(theta * (of_counts + weights @ ((mean - y) / (mean + theta) - np.log1p(mean / theta))))

    low, high = np.log(1e-8), np.log(1e5 * max(np.average(y, weights=weights), 1))
    if values[-1] == 0 or slope(high) >= 0:
        return float(np.exp(high))
    return float(np.exp(low if slope(low) <= 0 else brentq(slope, low, high, xtol=1e-10)))
