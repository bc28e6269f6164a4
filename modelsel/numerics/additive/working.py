"""The least-squares problem that stands in for a likelihood near a fit, with an allowance for dependent rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from modelsel.numerics.additive.blocks import Block
from modelsel.numerics.additive.pieces import HELD_ROWS, Table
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
    known: list[Any] = field(default_factory=list, repr=False)  # shared with the fits that follow

    @staticmethod
    def start(table: Table, outcomes: Outcomes, likelihood: Likelihood, clusters: Indices | None) -> "Working":
        """Rows count as wholly dependent at first, since a fit that overlooks their dependence also hides it."""
        eta = flat_start(likelihood, outcomes)
        return Working(table, outcomes, likelihood, clusters, eta, 0.0 if clusters is None else 1.0).reshaped()

    @property
    def is_exact(self) -> bool:
        """Whether the problem is the same near any fit."""
        return self.likelihood.is_quadratic and self.clusters is None

    def is_like(self, other: "Working") -> bool:
        """Whether the two problems would choose alike."""
        if self.is_exact or not self.likelihood.is_quadratic:
            return self.is_exact
        return (
            abs(self.correlation - other.correlation) < 0.1
            and 0.7 < self.dispersion / (other.dispersion + 1e-300) < 1.4
        )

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
        width = sum(block.width for block in blocks) + 2
        products = np.zeros((width, width))
        between = None if self.clusters is None else np.zeros((width, width))
        for own, sums, sizes in self._passed(blocks, level):
            products += own
            if between is not None:
                between += (several := sums[:, sizes > 1]) @ several.T
                sums = sums * np.sqrt((1 - 1 / (1 + self.correlation * (sizes - 1)) / self.gain) / sizes)
                products -= sums @ sums.T
        return products * self.gain, between

    def _passed(self, blocks: Sequence[Block], level: float) -> Iterable[tuple[Floats, Floats, Indices]]:
        """Least squares has the same sums near any fit, so those of a small table serve any of their blocks."""
        if not self.likelihood.is_quadratic or self.clusters is None or len(self.table) > HELD_ROWS:
            return self._pass(blocks, level)
        if not self.known or not set(blocks) <= set(self.known[0]):
            products, sums, sizes = zip(*self._pass(blocks, level), strict=True)
            self.known[:] = blocks, sum(products), np.hstack(sums), np.concatenate(sizes)
        held, whole, summed, counts = self.known
        starts = dict(zip(held, np.cumsum([1, *(block.width for block in held)]).tolist(), strict=False))
        columns = np.concatenate([[0], *(starts[block] + np.arange(block.width) for block in blocks), [-1]])
        return [(whole.take(columns, 0).take(columns, 1), summed[columns], counts)]

    def _pass(self, blocks: Sequence[Block], level: float) -> Iterator[tuple[Floats, Floats, Indices]]:
        """For each piece of the rows: their cross-products, and the sums and sizes of the clusters that end in it."""
        starts = np.cumsum([1, *(block.width for block in blocks)])
        unfinished, buffer = np.zeros(starts[-1] + 1), np.empty((starts[-1] + 1, min(PIECE_ROWS, len(self.table))))
        for piece in self.table.pieces():
            rows, part = piece.rows, buffer[:, : len(piece.x)]
            roots = part[0] = self.roots[rows]
            for block, (start, end) in zip(blocks, pairwise(starts), strict=True):
                np.multiply(piece.columns(block), roots, out=part[start:end])
            part[-1] = (self.target[rows] - level) * roots
            if self.clusters is None:
                yield part @ part.T, part[:, :0], np.empty(0, np.intp)
                continue
            firsts = np.flatnonzero(np.diff(self.clusters[rows], prepend=-1))
            sums, sizes = np.add.reduceat(part, firsts, axis=1), self._sizes[rows][firsts]
            sums[:, 0] += unfinished
            goes_on = rows.stop < len(self.table) and self.clusters[rows.stop] == self.clusters[rows.stop - 1]
            unfinished, counted = sums[:, -1] * goes_on, sizes > (not self.have_intercepts)
            counted[-1] &= not goes_on
            yield part @ part.T, sums[:, counted], sizes[counted]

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
