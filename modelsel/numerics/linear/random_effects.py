"""Least squares with random slopes or nested intercepts, by lme4's profiled deviance."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.sparse.linalg import splu

from modelsel.numerics.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class RandomTerm:
    """Each row's group, and the `columns` whose coefficients vary by group, the first of which is all ones."""

    groups: Indices
    columns: Floats

    @property
    def size(self) -> int:
        return int(self.columns.shape[1])

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1

    def matrix(self) -> Any:
        places = (self.groups[:, None] * self.size + np.arange(self.size)).ravel()
        rows = np.repeat(np.arange(len(self.groups)), self.size)
        return sparse.csc_array((self.columns.ravel(), (rows, places)), (len(self.groups), self.count * self.size))


class Solution(NamedTuple):
    """`effects` has, for each term, a row for each group. `noise` is the variance of a row's own error."""

    deviance: float
    coefficients: Floats
    effects: list[Floats]
    noise: float


@dataclass(frozen=True, eq=False)
class RandomEffects:
    """θ holds each term's lower triangle L, where L·Lᵀ is the effects' covariance over a row's own variance."""

    x: Floats
    y: Floats
    roots: Floats  # of the weights
    terms: list[RandomTerm]

    @cached_property
    def _z(self) -> Any:
        return sparse.diags_array(self.roots) @ sparse.hstack([term.matrix() for term in self.terms], format="csc")

    @cached_property
    def _products(self) -> tuple[Any, Floats, Floats]:
        both = np.column_stack([self.x, self.y]) * self.roots[:, None]
        return (self._z.T @ self._z).tocsc(), self._z.T @ both, both.T @ both

    def factors(self, theta: Floats) -> list[Floats]:
        ends = np.cumsum([term.size * (term.size + 1) // 2 for term in self.terms])
        factors = [np.zeros((term.size, term.size)) for term in self.terms]
        for factor, own in zip(factors, np.split(theta, ends[:-1]), strict=True):
            factor[np.tril_indices(len(factor))] = own
        return factors

    def _loadings(self, theta: Floats) -> Any:
        pairs = zip(self.terms, self.factors(theta), strict=True)
        return sparse.block_diag([sparse.kron(sparse.eye_array(term.count), own) for term, own in pairs], format="csc")

    def solve(self, theta: Floats, restricted: bool) -> Solution:
        """The deviance lacks the weights' own term."""
        among_z, across, among_x = self._products
        loadings = self._loadings(theta)
        factor = splu(sparse.csc_array(loadings.T @ among_z @ loadings + sparse.eye_array(loadings.shape[0])))
        pulls = loadings.T @ across
        modes = factor.solve(pulls)
        gram = among_x - pulls.T @ modes
        triangle = cho_factor(gram[:-1, :-1])
        coefficients = cho_solve(triangle, gram[:-1, -1])
        count = len(self.y) - restricted * len(coefficients)
        noise = max(gram[-1, -1] - gram[-1, :-1] @ coefficients, 1e-14 * among_x[-1, -1]) / count
        volume = np.log(np.abs(factor.U.diagonal())).sum() + 2 * restricted * np.log(np.diag(triangle[0])).sum()
        flat = loadings @ (modes @ np.append(-coefficients, 1))
        pieces = np.split(flat, np.cumsum([term.count * term.size for term in self.terms])[:-1])
        effects = [piece.reshape(-1, term.size) for piece, term in zip(pieces, self.terms, strict=True)]
        return Solution(float(volume + count * (1 + np.log(2 * np.pi * noise))), coefficients, effects, float(noise))

    def best(self, restricted: bool, start: Floats | None = None) -> Floats:
        """A column of L may change sign freely, so there is no bound for the search to stick to."""
        if start is None:
            start = np.concatenate([np.eye(term.size)[np.tril_indices(term.size)] for term in self.terms])
        options = {"gtol": 1e-6}
        found = minimize(lambda theta: self.solve(theta, restricted).deviance, start, jac="3-point", options=options)
        return np.asarray(found.x)

    def whitened(self, theta: Floats, values: Floats) -> Floats:
        """Rows, which are already times their `roots`, made independent. The last term holds all the others."""
        spread = sparse.csr_array(self._z @ self._loadings(theta))
        outer = self.terms[-1].groups
        whitened = np.array(values)
        for rows in np.split(np.argsort(outer, kind="stable"), np.cumsum(np.bincount(outer))[:-1]):
            own = spread[rows]
            directions, sizes, _ = np.linalg.svd(own[:, np.unique(own.indices)].toarray(), full_matrices=False)
            whitened[rows] -= (directions * (1 - 1 / np.sqrt(1 + sizes**2))) @ (directions.T @ values[rows])
        return whitened
