"""The binomial, Poisson and negative binomial distributions, row by row. `eta` is the linear predictor."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from modelsel.numerics.arrays import EPSILON, Floats

# Means stay this far from overflow and from zero, so that their squares and logarithms are finite.
LARGEST_LOG_MEAN = 300.0


class Likelihood(ABC):
    name: ClassVar[str]

    @abstractmethod
    def link(self, mean: Floats) -> Floats: ...

    @abstractmethod
    def mean(self, eta: Floats) -> Floats: ...

    @abstractmethod
    def variance(self, mean: Floats) -> Floats: ...

    @abstractmethod
    def unit_deviance(self, y: Floats, mean: Floats) -> Floats: ...

    @abstractmethod
    def log_density(self, y: Floats, eta: Floats) -> Floats: ...

    @abstractmethod
    def cdf(self, y: Floats, mean: Floats) -> Floats:
        """P(Y ≤ y), for y of 0 or more."""

    @abstractmethod
    def working_weights_slope(self, mean: Floats) -> Floats:
        """The derivative in eta of the logarithm of the working weights."""

    def working_weights(self, mean: Floats) -> Floats:
        """The expected information about eta."""
        return self.variance(mean)

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        """The log-density's slope in eta, and its curvature with the sign turned, which is always positive."""
        mean = self.mean(eta)
        return y - mean, self.variance(mean)


@dataclass(frozen=True)
class Binomial(Likelihood):
    """y is 0 or 1, with the logit link."""

    name = "binomial"

    def link(self, mean: Floats) -> Floats:
        return np.asarray(special.logit(mean))

    def mean(self, eta: Floats) -> Floats:
        return np.asarray(special.expit(eta))

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def unit_deviance(self, y: Floats, mean: Floats) -> Floats:
        return -2 * np.log(np.maximum(np.where(y > 0, mean, 1 - mean), EPSILON))

    def log_density(self, y: Floats, eta: Floats) -> Floats:
        return y * eta - np.maximum(eta, 0) - np.log1p(np.exp(-np.abs(eta)))

    def cdf(self, y: Floats, mean: Floats) -> Floats:
        return np.where(y < 1, 1 - mean, 1.0)

    def working_weights_slope(self, mean: Floats) -> Floats:
        return 1 - 2 * mean


@dataclass(frozen=True)
class Poisson(Likelihood):
    """y is a count, with the log link."""

    name = "poisson"

    def link(self, mean: Floats) -> Floats:
        return np.log(mean)

    def mean(self, eta: Floats) -> Floats:
        return np.exp(np.clip(eta, -LARGEST_LOG_MEAN, LARGEST_LOG_MEAN))

    def variance(self, mean: Floats) -> Floats:
        return mean

    def unit_deviance(self, y: Floats, mean: Floats) -> Floats:
        return np.asarray(2 * special.kl_div(y, mean))

    def log_density(self, y: Floats, eta: Floats) -> Floats:
        return np.asarray(y * eta - self.mean(eta) - special.gammaln(y + 1))

    def cdf(self, y: Floats, mean: Floats) -> Floats:
        return np.asarray(special.pdtr(y, mean))

    def working_weights_slope(self, mean: Floats) -> Floats:
        return np.ones_like(mean)


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    """y is a count of variance mean + mean²/theta, with the log link."""

    theta: float = 1.0

    name = "negbin"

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


LIKELIHOODS: dict[str, Likelihood] = {each.name: each for each in (Binomial(), Poisson(), NegativeBinomial())}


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
