"""A count whose variance is its mean, with a log link."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from modelsel.families import wording
from modelsel.families.glm import DiscreteFamily
from modelsel.families.metric import Metric
from modelsel.numerics.arrays import Floats, Mask
from modelsel.numerics.glm.fitting import Estimate
from modelsel.numerics.glm.likelihoods import LARGEST_LOG_MEAN, Outcomes
from modelsel.numerics.part import Part

# A rate is kept this far from zero, so that one surprise costs much but not everything.
LEAST_RATE = 1e-15
# Counts are overdispersed when Dean's test says so at this level, and by enough to move a standard error by 5%.
DISPERSION_LEVEL = 0.01
TOLERATED_DISPERSION = 1.1


def _deviances(y: Floats, mean: Floats) -> Floats:
    return np.asarray(2 * special.kl_div(y, np.maximum(mean, LEAST_RATE)))


@dataclass(frozen=True)
class Poisson(DiscreteFamily):
    regression = "Poisson regression"
    name, link_name, section, interval_scale = "poisson", "log", "counts", "root"
    metric = Metric("deviance", "mean deviance", _deviances)
    takes = ("exposure",)
    words = wording.COUNTS
    separation = "set apart some rows whose counts are all zero"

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

    def smoothing_scale(self, dispersion: float, unit: float) -> float:
        return max(dispersion, unit)

    def in_statsmodels(self, families: Any) -> Any:
        return families.Poisson()

    def impossible(self, y: Floats) -> tuple[Mask, str]:
        rule = "a count has to be a whole number, 0 or more. For a rate, give the count as the response and its base as"
        return (y < 0) | (y != np.round(y)), f"{rule} --exposure"

    def class_counts(self, y: Floats) -> dict[str, int]:
        return {"is above zero": int(np.count_nonzero(y))}

    def closeness(self, part: Part, estimate: Estimate) -> dict[str, Any]:
        ratio = self.dispersion(part.outcomes, self.mean(estimate.eta), estimate.rank)
        return super().closeness(part, estimate) | {"dispersion": ratio}

    def overdispersion(self, outcomes: Outcomes, mean: Floats, rank: int) -> float | None:
        if not (ratio := self.dispersion(outcomes, mean, rank)) > TOLERATED_DISPERSION:
            return None
        shares, freedom = outcomes.weights / outcomes.weights.mean(), len(mean) / (len(mean) - rank)
        excess = shares @ ((outcomes.y - mean) ** 2 * freedom - outcomes.y)
        is_clear = special.ndtr(-excess / np.sqrt(2 * np.sum((shares * mean) ** 2) * freedom)) < DISPERSION_LEVEL
        return ratio if is_clear else None

    def subject(self, response: str) -> str:
        return f"rate of {response} is"
