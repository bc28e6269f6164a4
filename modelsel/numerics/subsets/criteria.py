"""Information criteria of a model with `rank` coefficients, the intercept among them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, fdtrc

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.summary import RowSummary


@dataclass(frozen=True)
class Criterion:
    """n·log(RSS/n) + penalty·rank, which is what R's stepAIC prints, plus AICc's correction if asked."""

    count: int
    penalty: float
    corrected: bool
    rss_floor: float

    @classmethod
    def of(cls, summary: RowSummary, rule: str | float) -> "Criterion":
        """`rule` is "aic", "aicc", "bic" or the penalty for each coefficient."""
        named = {"aic": 2.0, "aicc": 2.0, "bic": float(np.log(summary.count))}
        penalty = named[rule] if isinstance(rule, str) else float(rule)
        return cls(summary.count, penalty, rule == "aicc", summary.rss_floor)

    def charge(self, rank: ArrayLike) -> Floats:
        ranks = np.asarray(rank, dtype=np.float64)
        if not self.corrected:
            return self.penalty * ranks
        spare = self.count - ranks - 2
        return self.penalty * ranks + np.where(spare > 0, 2 * (ranks + 1) * (ranks + 2) / np.maximum(spare, 1), np.inf)

    def misfit(self, deviance: float, log_likelihood: float) -> float:
        return deviance

    def __call__(self, misfit: ArrayLike, rank: ArrayLike) -> Floats:
        return self.count * np.log(np.maximum(misfit, self.rss_floor) / self.count) + self.charge(rank)

    def test(self, smaller: Floats, larger: Floats, gained: Indices, rank: Indices) -> tuple[Floats, Floats]:
        """F and p from nested models' misfits, where the larger has `rank` coefficients, `gained` more."""
        spare = np.maximum(self.count - rank, 1)
        smaller, larger = np.maximum(smaller, self.rss_floor), np.maximum(larger, self.rss_floor)
        statistic = np.maximum(smaller - larger, 0) / np.maximum(gained, 1) / (larger / spare)
        return statistic, np.where(gained > 0, fdtrc(np.maximum(gained, 1), spare, statistic), 1.0)


@dataclass(frozen=True)
class GlmCriterion(Criterion):
    """−2·log-likelihood + penalty·rank, as stepAIC prints it. It does not count a negative binomial's theta."""

    def charge(self, rank: ArrayLike) -> Floats:
        # The gaussian correction counts σ² as a parameter, and these families have none.
        return super().charge(np.asarray(rank) - 1) + self.penalty

    def misfit(self, deviance: float, log_likelihood: float) -> float:
        return -2 * log_likelihood

    def __call__(self, misfit: ArrayLike, rank: ArrayLike) -> Floats:
        return np.asarray(misfit, dtype=np.float64) + self.charge(rank)

    def test(self, smaller: Floats, larger: Floats, gained: Indices, rank: Indices) -> tuple[Floats, Floats]:
        """The likelihood ratio's χ²."""
        statistic = np.maximum(smaller - larger, 0)
        return statistic, np.where(gained > 0, chdtrc(np.maximum(gained, 1), statistic), 1.0)


def fixed_variance_aic(count: int, log_weights: float, sigma2: float, rss: Floats, rank: Indices) -> Floats:
    return count * np.log(2 * np.pi * sigma2) - log_weights + rss / sigma2 + 2 * (rank + 1)
