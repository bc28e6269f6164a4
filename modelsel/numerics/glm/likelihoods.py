"""What a fit needs to know of a distribution, row by row. `eta` is the linear predictor."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from modelsel.numerics.arrays import Floats

# Means stay this far from overflow and from zero, so that their squares and logarithms are finite.
LARGEST_LOG_MEAN = 300.0
LEAST_INFORMATION = 1e-10
# Stands for the logistic model among the powers of a variance.
LOGISTIC = 0.0


class Likelihood(ABC):
    # Whether the deviance is a sum of squares in eta, so that one summary of the rows serves every fit.
    is_quadratic: ClassVar[bool] = False
    # Whether the means have two ends, between which a predictor can part all the rows.
    is_logistic: ClassVar[bool] = False
    # Whether the variance is known only up to a factor.
    has_dispersion: ClassVar[bool] = False
    link_name: ClassVar[str]

    @property
    def variance_power(self) -> float:
        """Under a log link, the power of the mean with which the kernels take the variance to grow."""
        return 1.0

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

    def working_weights(self, mean: Floats) -> Floats:
        """The expected information about eta."""
        return self.variance(mean)

    def working_weights_slope(self, mean: Floats) -> Floats:
        """The derivative in eta of the logarithm of the working weights."""
        return np.zeros_like(mean)

    def derivatives(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        """The log-density's slope in eta, and its curvature with the sign turned, which is always positive."""
        mean = self.mean(eta)
        return y - mean, self.variance(mean)

    def scores(self, outcomes: "Outcomes", eta: Floats) -> tuple[Floats, Floats]:
        """Each row's slope of the log-likelihood in its eta, and its expected information, both weighted."""
        information = np.maximum(self.working_weights(self.mean(eta)), LEAST_INFORMATION)
        return outcomes.weights * self.derivatives(outcomes.y, eta)[0], outcomes.weights * information

    @property
    def shape(self) -> dict[str, float]:
        """The parameters that are fitted beside the coefficients, such as a negative binomial's theta."""
        return {}

    def reshaped(self, outcomes: "Outcomes", mean: Floats) -> Self:
        """With the likeliest `shape` at these means."""
        return self

    def refitted(self, outcomes: "Outcomes", eta: Floats) -> Self:
        """With whatever it fits beside the coefficients at its likeliest."""
        return self.reshaped(outcomes, self.mean(eta))

    def log_likelihood(self, outcomes: "Outcomes", eta: Floats) -> float:
        """In full, where `log_density` leaves out what no coefficient can move."""
        return outcomes.height(self, eta)

    def canonical(self, outcomes: "Outcomes") -> "tuple[Outcomes, float]":
        """The outcomes of a model with the same deviance that the kernels can fit, and its `Loss.power`."""
        return outcomes, LOGISTIC if self.is_logistic else self.variance_power

    def convex_deviance(self, outcomes: "Outcomes", eta: Floats) -> float:
        """The deviance with no floor under a probability, however wrong a row is."""
        return outcomes.deviance(self, eta)

    def smoothing_scale(self, dispersion: float, unit: float) -> float:
        """The noise against which a curve is smoothed, given Pearson's dispersion and the mean weight."""
        return dispersion if self.has_dispersion else unit


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Each row's response, prior weight and offset."""

    y: Floats
    weights: Floats
    offset: Floats

    @staticmethod
    def of(y: Floats, weights: Floats | None = None, offset: Floats | None = None) -> "Outcomes":
        return Outcomes(
            y, np.ones(len(y)) if weights is None else weights, np.zeros(len(y)) if offset is None else offset
        )

    def log_likelihood(self, likelihood: Likelihood, eta: Floats) -> float:
        return likelihood.log_likelihood(self, eta)

    def height(self, likelihood: Likelihood, eta: Floats) -> float:
        """What a fit climbs."""
        return float(self.weights @ likelihood.log_density(self.y, eta))

    def deviance(self, likelihood: Likelihood, eta: Floats) -> float:
        return float(self.weights @ likelihood.unit_deviance(self.y, likelihood.mean(eta)))
