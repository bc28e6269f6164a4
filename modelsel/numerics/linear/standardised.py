"""The scaled problem that the shrinkage methods share, and the optimality conditions of its solutions."""

from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.summary import Coefficients, RowSummary


class Standardised:
    """A matrix A and a `target` t for which ‖t − A·b‖² is the mean squared error of the scaled slopes b.

    Columns that go unpenalised are projected out first, and get their slopes back in `in_data_units`.
    A is `unscaled` times `factors`; it is never formed whole, since a wide one is as large as the data.
    """

    def __init__(self, summary: RowSummary, standardize: bool, unpenalised: Indices) -> None:
        self.summary = summary
        root, norms = summary.root, summary.norms
        self.kept = least_squares(summary, unpenalised).basis if len(unpenalised) else unpenalised
        if len(self.kept):
            directions, triangle = np.linalg.qr(root[:, self.kept])
            loadings = directions.T @ root
            self.on_kept = solve_triangular(triangle, loadings)
            root = root - directions @ loadings
            norms = np.linalg.norm(root, axis=0)
        free = (norms > summary.alias_floors)[:-1]
        self.root_weight = float(np.sqrt(summary.weight))
        divisors = summary.norms[:-1] if standardize else np.full(summary.width, self.root_weight)
        self.factors: Floats = free / np.where(free, divisors, 1.0)
        self.unscaled, self.unscaled_norms = root[:, :-1], norms[:-1]
        self.target: Floats = root[:, -1] / self.root_weight

    @property
    def width(self) -> int:
        return self.summary.width

    def matrix(self, columns: Indices) -> Floats:
        chosen = self.unscaled[:, columns]
        chosen *= self.factors[columns]
        return chosen

    def times(self, slopes: Floats) -> Floats:
        """A·b for each row b."""
        return (slopes * self.factors) @ self.unscaled.T

    def correlations(self, residuals: Floats) -> Floats:
        """Aᵀ·r for each row r."""
        products = residuals @ self.unscaled
        products *= self.factors
        return products

    @cached_property
    def _unscaled_products(self) -> Floats:
        return self.target @ self.unscaled

    @property
    def products(self) -> Floats:
        """Aᵀ·t."""
        return self._unscaled_products * self.factors

    def gram(self) -> Floats:
        products = self.unscaled.T @ self.unscaled if len(self.kept) else self.summary.gram[:-1, :-1]
        gram: Floats = products * self.factors
        gram *= self.factors[:, None]
        return gram

    def in_data_units(self, scaled: Floats, columns: Indices) -> Coefficients:
        """Models from rows of scaled slopes on `columns` (ascending). `scaled` is overwritten."""
        scaled *= self.factors[columns] * self.root_weight
        if not len(self.kept):
            return self.summary.with_intercepts(scaled, columns)
        every = np.union1d(columns, self.kept)
        slopes = np.zeros((len(scaled), len(every)))
        slopes[:, np.searchsorted(every, columns)] = scaled
        slopes[:, np.searchsorted(every, self.kept)] = self.on_kept[:, -1] - scaled @ self.on_kept[:, columns].T
        return self.summary.with_intercepts(slopes, every)


def largest_correlation(problem: Standardised) -> float:
    """The smallest l1 at which every penalised slope is zero."""
    return float(np.abs(problem.products).max(initial=0.0))


def allowed_violations(problem: Standardised, penalties: Floats) -> Floats:
    return 1e-6 * penalties + 1e-11 * largest_correlation(problem)
