"""Least squares with a random intercept for each group, by restricted or full likelihood."""

from dataclasses import dataclass

import numpy as np

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.covariance import group_sums
from modelsel.numerics.linear.summary import triangular_factor

LOG_RATIOS = np.linspace(-16, 24, 41)


def whitened(values: Floats, groups: Indices, roots: Floats, ratio: float) -> Floats:
    """Rows, which are already times their weights' `roots`, less so much of their group's mean that their errors are
    independent. `ratio` is the groups' variance over a row's own."""
    totals = np.bincount(groups, roots**2)
    shares = (1 - 1 / np.sqrt(1 + ratio * totals)) / totals
    return np.asarray(values - (group_sums(values, groups, roots)[groups].T * (shares[groups] * roots)).T)


@dataclass(frozen=True, eq=False)
class Mixed:
    """The factor of the columns and the response `within` the groups, their `means`, and the groups' total weights."""

    within: Floats
    means: Floats
    totals: Floats
    count: int

    @staticmethod
    def of(columns: Floats, y: Floats, weights: Floats, groups: Indices) -> "Mixed":
        both, totals = np.column_stack([columns, y]), group_sums(np.ones(len(y)), groups, weights)
        means = group_sums(both, groups, weights) / totals[:, None]
        return Mixed(triangular_factor((both - means[groups]) * np.sqrt(weights)[:, None]), means, totals, len(y))

    def triangle(self, ratio: float) -> Floats:
        between = self.means * np.sqrt(self.totals / (1 + ratio * self.totals))[:, None]
        return triangular_factor(np.vstack([self.within, between]))

    def intercepts(self, ratio: float, coefficients: Floats) -> Floats:
        """Each group's mean residual, shrunken."""
        return self.means @ np.append(-coefficients, 1) * ratio * self.totals / (1 + ratio * self.totals)

    def deviance(self, ratio: float, restricted: bool) -> float:
        """−2 times the log-likelihood, at the best coefficients and variance, and less the weights' own term."""
        sizes = np.maximum(np.abs(np.diag(self.triangle(ratio))), 1e-150)
        count = self.count - restricted * (len(sizes) - 1)
        volume = np.log1p(ratio * self.totals).sum() + 2 * restricted * np.log(sizes[:-1]).sum()
        return float(volume + count * (1 + np.log(2 * np.pi * sizes[-1] ** 2 / count)))

    def best_ratio(self, restricted: bool) -> float:
        from scipy.optimize import minimize_scalar  # slow to load

        def deviance(log_ratio: float) -> float:
            return self.deviance(np.exp(log_ratio) / self.totals.mean(), restricted)

        near = min(LOG_RATIOS, key=deviance)
        best = minimize_scalar(deviance, bounds=(near - 1, near + 1), method="bounded", options={"xatol": 1e-9}).x
        return 0.0 if near == LOG_RATIOS[0] else float(np.exp(best) / self.totals.mean())
