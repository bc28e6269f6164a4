"""The least-squares problem that stands in for a likelihood near a fit, with an allowance for dependent rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from modelsel.numerics.additive.blocks import Block
from modelsel.numerics.additive.pieces import Table
from modelsel.numerics.additive.splines import PIECE_ROWS
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm.fitting import flat_start
from modelsel.numerics.glm.likelihoods import Likelihood, Outcomes

# Replicates that agree exactly would otherwise get infinite weight.
MOST_SHARED = 0.9


@dataclass(frozen=True, eq=False)
class Moments:
    """The weighted cross-products of [Z y] about `mean`, for `count` rows of this total `weight`.

    `between` holds those of the clusters' weighted sums of Z, where there are clusters.
    """

    gram: Floats
    mean: Floats
    count: int
    weight: float
    between: Floats | None = None

    @staticmethod
    def centred(products: Floats, level: float, count: int, between: Floats | None = None) -> "Moments":
        """From the cross-products of [1 Z y − level], which it overwrites."""
        weight = products[0, 0]
        mean, gram = products[0, 1:] / weight, products[1:, 1:]
        gram -= np.outer(mean, products[0, 1:])
        if between is not None:
            between = between[1:-1] - np.outer(mean[:-1], between[0])
            between = between[:, 1:-1] - np.outer(between[:, 0], mean[:-1])
        mean[-1] += level
        return Moments(gram, mean, count, weight, between)


@dataclass(frozen=True, eq=False)
class Working:
    """Rows around the linear predictor `eta`, offset included.

    Rows that share a number in `clusters` have errors with this `correlation`. The mean of m of them then has
    1 + (m − 1)·correlation times the variance that it would have, and is given that much less weight. Where the
    clusters `have_intercepts`, contrasts within one weigh more by the `gain`, as in a mixed model.
    A cluster's rows are next to one another.
    """

    table: Table
    outcomes: Outcomes
    likelihood: Likelihood
    clusters: Indices | None
    eta: Floats
    correlation: float = 0.0
    edf: float = 0.0
    have_intercepts: bool = False
    gain: float = 1.0

    @staticmethod
    def start(table: Table, outcomes: Outcomes, likelihood: Likelihood, clusters: Indices | None) -> "Working":
        """Rows count as wholly dependent at first, since a fit that overlooks their dependence also hides it."""
        eta = flat_start(likelihood, outcomes)
        return Working(table, outcomes, likelihood, clusters, eta, 0.0 if clusters is None else 1.0).reshaped()

    @property
    def is_exact(self) -> bool:
        """Whether the problem is the same near any fit."""
        return self.likelihood.is_quadratic and self.clusters is None

    @cached_property
    def _scores(self) -> tuple[Floats, Floats]:
        return self.likelihood.scores(self.outcomes, self.eta)

    @cached_property
    def roots(self) -> Floats:
        """The square roots of the working weights."""
        return np.sqrt(self._scores[1])

    @cached_property
    def residuals(self) -> Floats:
        """Pearson's."""
        return self._scores[0] / self.roots

    @cached_property
    def target(self) -> Floats:
        """What least squares is to fit."""
        return self.eta - self.outcomes.offset + self.residuals / self.roots

    @cached_property
    def dispersion(self) -> float:
        return float(self.residuals @ self.residuals) / max(len(self.eta) - 1 - self.edf, 1.0)

    @property
    def scale(self) -> float | None:
        """σ², or None if the restricted likelihood is to find it. Weights count as shares of the rows, so their
        units do not matter, and Poisson counts that vary too much are smoothed more."""
        dispersion = self.dispersion + 1e-11 * float(np.var(self.roots * self.target)) + 1e-200
        unit = float(self.outcomes.weights.mean())
        return None if self.is_exact else self.likelihood.smoothing_scale(dispersion, unit)

    def scale_among(self, count: int) -> float | None:
        """`scale` for all `count` rows of which these are a sample, when their clusters' sums are not to be had."""
        if self.scale is None or self.clusters is None:
            return self.scale
        companions = (self._sizes.mean() - 1) * count / len(self.clusters)
        return float(self.scale * (1 + self.correlation * companions))

    @cached_property
    def _sizes(self) -> Indices:
        """Of each row's cluster."""
        assert self.clusters is not None
        return np.bincount(self.clusters)[self.clusters]

    def moments(self, blocks: Sequence[Block]) -> Moments:
        level = float(np.average(self.target, weights=self.roots**2))
        products, between = self.products(blocks, level)
        return Moments.centred(products, level, len(self.table), between)

    def products(self, blocks: Sequence[Block], level: float) -> tuple[Floats, Floats | None]:
        """The weighted cross-products of [1 Z target − level], and those of its sums over clusters of two or more."""
        starts = np.cumsum([1, *(block.width for block in blocks)])
        width = starts[-1] + 1
        products, unfinished = np.zeros((width, width)), np.zeros(width)
        between = None if self.clusters is None else np.zeros((width, width))
        buffer = np.empty((width, min(PIECE_ROWS, len(self.table))))
        for piece in self.table.pieces():
            rows, part = piece.rows, buffer[:, : len(piece.x)]
            roots = part[0] = self.roots[rows]
            for block, (start, end) in zip(blocks, pairwise(starts), strict=True):
                np.multiply(piece.columns(block), roots, out=part[start:end])
            part[-1] = (self.target[rows] - level) * roots
            products += part @ part.T
            if self.clusters is not None:
                firsts = np.flatnonzero(np.diff(self.clusters[rows], prepend=-1))
                sums, sizes = np.add.reduceat(part, firsts, axis=1), self._sizes[rows][firsts]
                sums[:, 0] += unfinished
                goes_on = rows.stop < len(self.table) and self.clusters[rows.stop] == self.clusters[rows.stop - 1]
                unfinished, counted = sums[:, -1] * goes_on, sizes > (self.gain == 1)
                counted[-1] &= not goes_on
                sums, sizes = sums[:, counted], sizes[counted]
                between += sums[:, sizes > 1] @ sums[:, sizes > 1].T
                sums *= np.sqrt((1 - 1 / (1 + self.correlation * (sizes - 1)) / self.gain) / sizes)
                products -= sums @ sums.T
        return products * self.gain, between

    def deviance(self, eta: Floats) -> float:
        return self.likelihood.convex_deviance(self.outcomes, eta)

    def moved_to(self, eta: Floats, edf: float, fitted_away: float) -> "Working":
        """`fitted_away` is how much fitting is expected to have taken from the clusters' squared residual sums."""
        moved = replace(self, eta=eta, edf=edf).reshaped()
        if self.clusters is None:
            return moved
        residuals = moved.residuals
        products = np.sum(np.bincount(self.clusters, residuals) ** 2) - residuals @ residuals + fitted_away
        shared = products / np.sum(self._sizes - 1) / (moved.dispersion + 1e-300)
        correlation = float(np.clip(shared, 0.0, 1.0))
        return replace(
            moved, correlation=correlation, gain=1 / (1 - self.have_intercepts * min(correlation, MOST_SHARED))
        )

    def reshaped(self) -> "Working":
        return replace(self, likelihood=self.likelihood.refitted(self.outcomes, self.eta))
