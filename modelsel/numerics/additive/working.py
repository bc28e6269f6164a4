"""The least-squares problem that stands in for a likelihood near a fit, with an allowance for dependent rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from modelsel.numerics.additive.blocks import Block
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm import Outcomes, flat_start
from modelsel.numerics.likelihoods import Likelihood, NegativeBinomial, Poisson, best_theta

CHUNK_ROWS = 2048


@dataclass(frozen=True, eq=False)
class Moments:
    """The weighted cross-products of [Z y] about `mean`, for `count` rows of this total `weight`."""

    gram: Floats
    mean: Floats
    count: int
    weight: float

    @staticmethod
    def centred(products: Floats, count: int) -> "Moments":
        """From the cross-products of [1 Z y]."""
        mean = products[0, 1:] / products[0, 0]
        return Moments(products[1:, 1:] - np.outer(mean, products[0, 1:]), mean, count, products[0, 0])


@dataclass(frozen=True, eq=False)
class Working:
    """Rows around the linear predictor `eta`, offset included. No `likelihood` means gaussian.

    Rows that share a number in `clusters` have errors with this `correlation`. The mean of m of them then has
    1 + (m − 1)·correlation times the variance that it would have, and is given that much less weight. Contrasts within
    a cluster gain no weight in return, as they would in a mixed model: new rows are predicted without their cluster.
    """

    outcomes: Outcomes
    likelihood: Likelihood | None
    clusters: Indices | None
    eta: Floats
    correlation: float = 0.0
    edf: float = 0.0

    @staticmethod
    def start(outcomes: Outcomes, likelihood: Likelihood | None, clusters: Indices | None) -> "Working":
        """Rows count as wholly dependent at first, since a fit that overlooks their dependence also hides it."""
        if likelihood is None:
            eta = outcomes.offset + np.average(outcomes.y - outcomes.offset, weights=outcomes.weights)
        else:
            eta = flat_start(likelihood, outcomes)
        return Working(outcomes, likelihood, clusters, eta, 0.0 if clusters is None else 1.0).with_theta()

    @property
    def is_exact(self) -> bool:
        """Whether the problem is the same near any fit."""
        return self.likelihood is None and self.clusters is None

    @cached_property
    def roots(self) -> Floats:
        """The square roots of the working weights."""
        if self.likelihood is None:
            return np.sqrt(self.outcomes.weights)
        information = self.likelihood.working_weights(self.likelihood.mean(self.eta))
        return np.sqrt(self.outcomes.weights * np.maximum(information, 1e-10))

    @cached_property
    def residuals(self) -> Floats:
        """Pearson's."""
        y, weights = self.outcomes.y, self.outcomes.weights
        slope = y - self.eta if self.likelihood is None else self.likelihood.derivatives(y, self.eta)[0]
        return np.asarray(weights * slope / self.roots)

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
        if self.likelihood is None:
            return None if self.is_exact else self.dispersion + 1e-11 * np.var(self.roots * self.outcomes.y) + 1e-200
        unit = float(self.outcomes.weights.mean())
        return max(self.dispersion, unit) if type(self.likelihood) is Poisson else unit

    def scale_among(self, count: int) -> float | None:
        """`scale` for all `count` rows of which these are a sample, when their clusters' sums are not to be had."""
        if self.scale is None or self.clusters is None:
            return self.scale
        companions = (np.bincount(self.clusters)[self.clusters].mean() - 1) * count / len(self.clusters)
        return float(self.scale * (1 + self.correlation * companions))

    @cached_property
    def _members(self) -> sparse.csc_array:
        """A row for each cluster of two or more, marking its rows."""
        count, clusters = len(self.eta), self.clusters
        if clusters is None:
            return sparse.csc_array((0, count))
        marks = sparse.csr_array((np.ones(count), (clusters, np.arange(count))))
        return marks[np.flatnonzero(np.bincount(clusters) > 1)].tocsc()

    def moments(self, blocks: Sequence[Block]) -> tuple[Moments, Floats]:
        """With each cluster's weighted sums of the centred columns."""
        level = np.average(self.target, weights=self.roots**2)
        target = self.target - level
        width, count = 2 + sum(block.width for block in blocks), len(target)
        products, sums = np.zeros((width, width)), np.zeros((self._members.shape[0], width))
        for start in range(0, count, CHUNK_ROWS):
            rows = slice(start, start + CHUNK_ROWS)
            part = np.vstack([np.ones(len(target[rows])), *(b.columns(rows).T for b in blocks), target[rows]]).T
            part *= self.roots[rows, None]
            products += part.T @ part
            if len(sums):
                sums += self._members[:, rows] @ part
        if len(sums):
            sizes = self._members.sum(axis=1)
            excess = self.correlation * (sizes - 1)
            discounted = sums * np.sqrt(excess / (1 + excess) / sizes)[:, None]
            products -= discounted.T @ discounted
        moments = Moments.centred(products, count)
        sums = sums[:, 1:-1] - np.outer(sums[:, 0], moments.mean[:-1])
        moments.mean[-1] += level
        return moments, sums

    def moved_to(self, eta: Floats, edf: float, fitted_away: float) -> "Working":
        """`fitted_away` is how much fitting is expected to have taken from the clusters' squared residual sums."""
        if self.likelihood is not None:
            # A smoother fit may be a little worse; one that is much worse has overshot.
            limit = 1.2 * self.outcomes.deviance(self.likelihood, self.eta) + 10 * self.outcomes.weights.mean()
            while self.outcomes.deviance(self.likelihood, eta) > limit:
                eta = (eta + self.eta) / 2
        moved = replace(self, eta=eta, edf=edf).with_theta()
        if self.clusters is None:
            return moved
        members, residuals = self._members, moved.residuals
        sizes = members.sum(axis=1)
        products = np.sum((members @ residuals) ** 2 - members @ residuals**2) + fitted_away
        shared = products / (sizes @ (sizes - 1)) / (moved.dispersion + 1e-300)
        return replace(moved, correlation=float(np.clip(shared, 0.0, 1.0)))

    def with_theta(self) -> "Working":
        if not isinstance(self.likelihood, NegativeBinomial):
            return self
        theta = best_theta(self.outcomes.y, self.likelihood.mean(self.eta), self.outcomes.weights)
        return replace(self, likelihood=NegativeBinomial(theta))
