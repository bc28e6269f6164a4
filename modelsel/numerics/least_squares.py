"""Least squares on a summary, with aliased columns left out in order, as R does."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.summary import CHEAP_QR, RowSummary, triangular_factor


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """A fit on the independent columns `basis`; `triangle` is the R of their QR, with y as a last column."""

    basis: Indices
    triangle: Floats
    width: int

    @property
    def rss(self) -> float:
        return self.leading_rss(len(self.basis))

    def leading_rss(self, count: int) -> float:
        return float(np.sum(self.triangle[count:, -1] ** 2))

    def slopes(self, count: int | None = None) -> Floats:
        """A slope for every column of the summary, from the fit on the first `count` columns of the basis."""
        count = len(self.basis) if count is None else count
        slopes = np.zeros(self.width)
        if count:
            top = self.triangle[:count]
            slopes[self.basis[:count]] = solve_triangular(top[:, :count], top[:, -1], check_finite=False)
        return slopes


def least_squares(summary: RowSummary, columns: Indices) -> LeastSquares:
    basis = columns[summary.norms[columns] > summary.alias_floors[columns]]
    most = min(len(summary.root), summary.count - summary.has_intercept)
    if len(basis) <= most:
        triangle = _triangle(summary, basis)
        if np.all(np.abs(np.diag(triangle)[: len(basis)]) > summary.alias_floors[basis]):
            return LeastSquares(basis, triangle, summary.width)
    basis = _independent(summary, basis, most)
    return LeastSquares(basis, _triangle(summary, basis), summary.width)


def _triangle(summary: RowSummary, basis: Indices) -> Floats:
    if summary.well_conditioned and np.array_equal(basis, np.arange(summary.width)):
        return summary.root
    columns = np.append(basis, summary.width)
    # Some columns of a well-conditioned matrix are no worse conditioned than all of them.
    if summary.well_conditioned and summary.norms[-1] and len(summary.root) * len(columns) ** 2 > CHEAP_QR:
        return cholesky(summary.gram[np.ix_(columns, columns)], check_finite=False)
    return triangular_factor(summary.root[:, columns])


def _independent(summary: RowSummary, columns: Indices, most: int) -> Indices:
    """Gram–Schmidt in the given order; the second pass restores the orthogonality that the first loses."""
    directions = np.empty((min(most, len(columns)), len(summary.root)))
    kept: list[int] = []
    for column in columns:
        if len(kept) == most:
            break
        rest, known = summary.root[:, column].copy(), directions[: len(kept)]
        for _ in range(2):
            rest -= (known @ rest) @ known
        norm = np.linalg.norm(rest)
        if norm > summary.alias_floors[column]:
            directions[len(kept)] = rest / norm
            kept.append(column)
    return np.array(kept, dtype=np.intp)
