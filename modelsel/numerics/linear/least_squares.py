"""Least squares on a summary, with aliased columns left out in order, as R does."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.summary import CHEAP_QR, Coefficients, RowSummary, triangular_factor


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


def least_test_error(train: RowSummary, test: RowSummary, model: Coefficients) -> float:
    """A floor under the test rows' mean squared error, for all models that fit `train` as closely as `model` does.

    Those lie in an ellipsoid around least squares. Their test residuals are at least as long as their component
    along least squares' own, which is linear in the slopes. No column of `train` may be aliased with others.
    """
    fit = least_squares(train, np.arange(train.width))
    rows = np.vstack([test.root, np.sqrt(test.weight) * (test.mean - train.mean)])
    residuals = rows[:, -1] - rows[:, :-1] @ fit.slopes()
    if not (length := np.linalg.norm(residuals)):
        return 0.0
    triangle, pulls = fit.triangle[: len(fit.basis), :-1], (residuals / length @ rows)[fit.basis]
    reach = np.linalg.norm(solve_triangular(triangle, pulls, trans="T", check_finite=False))
    radius = np.sqrt(max(train.squared_errors(model)[0] - fit.rss, 0.0) + 1e-9 * train.total_squares)
    return float(max(length - reach * radius, 0.0) ** 2 / test.weight)


def _triangle(summary: RowSummary, basis: Indices) -> Floats:
    return triangle_of(summary, np.append(basis, summary.width))


def triangle_of(summary: RowSummary, columns: Indices) -> Floats:
    """The R of a QR of these columns of the root."""
    if summary.well_conditioned and np.array_equal(columns, np.arange(summary.width + 1)):
        return summary.root
    # Some columns of a well-conditioned matrix are no worse conditioned than all of them.
    if summary.well_conditioned and summary.norms[columns].all() and summary.root.size * summary.width > CHEAP_QR:
        gram = summary.gram.take(columns, axis=0).take(columns, axis=1)
        return np.asarray(cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False).T)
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
