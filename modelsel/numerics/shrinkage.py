"""Ridge regression as a mixed model: its REML deviance and leave-one-out error at every penalty, in closed form."""

from dataclasses import dataclass

import numpy as np

from modelsel.numerics.arrays import Floats

# Eigenvalues of cross-products below this share of the largest keep fewer than four digits.
SMALLEST_EIGENVALUE = 1e-12
# Few enough to stay in the processor's cache.
BLOCK_ROWS = 500


def singular_pairs(matrix: Floats) -> tuple[Floats, Floats]:
    """The left singular vectors and the squared singular values, largest first, from the smaller cross-product."""
    wide = len(matrix) <= matrix.shape[1]
    squares, vectors = np.linalg.eigh(matrix @ matrix.T if wide else matrix.T @ matrix)
    real = np.flatnonzero(squares > SMALLEST_EIGENVALUE * squares.max(initial=0.0))[::-1]
    squares, vectors = squares[real], vectors[:, real]
    return (vectors if wide else matrix @ (vectors / np.sqrt(squares))), squares


@dataclass(frozen=True, eq=False)
class PrincipalAxes:
    """`(x − centre) @ loadings` are uncorrelated scores of variance 1. `spreads` are their deviations in x's units."""

    centre: Floats
    loadings: Floats
    spreads: Floats

    @staticmethod
    def of(x: Floats, weights: Floats | None = None) -> "PrincipalAxes":
        shares = np.full(len(x), 1 / len(x)) if weights is None else weights / weights.sum()
        centre = x[0] + shares @ (x - x[0])
        scaled = (x - centre) * np.sqrt(shares)[:, None]
        size = np.abs(scaled).max() or 1.0
        scaled /= size
        left, squares = singular_pairs(scaled)
        loadings = scaled.T @ (left / squares) / size
        signs = np.sign(loadings[np.abs(loadings).argmax(axis=0), np.arange(len(squares))])
        return PrincipalAxes(centre, loadings * signs, np.sqrt(squares) * size)

    def scores(self, x: Floats) -> Floats:
        return (x - self.centre) @ self.loadings


class Shrinkage:
    """The minimisers of ‖y − fixed·a − features·b‖² + penalty·‖b‖². Rows arrive times the roots of their weights."""

    def __init__(self, fixed: Floats, features: Floats, y: Floats) -> None:
        norms = np.linalg.norm(fixed, axis=0)
        norms[norms == 0] = 1.0
        solver = np.linalg.pinv(fixed / norms, rcond=1e-9) / norms[:, None]
        fixed_leverages = np.einsum("ij,ji->i", fixed, solver)
        self.features_on_fixed, self.y_on_fixed = solver @ features, solver @ y
        self.features, target = features - fixed @ self.features_on_fixed, y - fixed @ self.y_on_fixed
        self.left, self.squares = singular_pairs(self.features)
        self.projections = target @ self.left
        self.freedom = len(y) - round(fixed_leverages.sum())
        # What no feature reaches: the part of y, and of each row's own unit vector.
        self.outside, self.slack = np.zeros(len(y)), np.zeros(len(y))
        if len(self.squares) < self.freedom:
            self.outside = target - self.left @ self.projections
            self.slack = np.maximum(1 - fixed_leverages - np.sum(self.left**2, axis=1), 0)
        self.predictable = np.flatnonzero(fixed_leverages < 1 - 1e-9)

    def penalties(self) -> Floats:
        """From the empty model to least squares, or as near as the digits allow, three to a decade."""
        if not len(self.squares):
            return np.ones(1)
        most, least = 1e3 * self.squares[0], max(1e-3 * self.squares[-1], SMALLEST_EIGENVALUE * self.squares[0])
        return most / 10 ** np.arange(0, np.log10(most / least), 1 / 3)

    def _lost(self, penalties: Floats) -> Floats:
        """The share of each direction that shrinkage leaves in the residuals, a column for each penalty."""
        return penalties / (self.squares[:, None] + penalties)

    def degrees_of_freedom(self, penalties: Floats) -> Floats:
        return np.asarray(np.sum(1 - self._lost(penalties), axis=0))

    def deviance(self, penalties: Floats, floor: float) -> Floats:
        """−2 times the restricted log-likelihood, but for a constant, when b is normal with variance σ²/penalty."""
        lost = self._lost(penalties)
        squares = self.projections**2 @ lost + self.outside @ self.outside
        return np.asarray(self.freedom * np.log(np.maximum(squares, floor)) - np.log(lost).sum(axis=0))

    def leave_one_out(self, penalties: Floats) -> Floats:
        """The mean squared error. A row that has a fixed column to itself cannot be predicted, and is not counted."""
        lost, total = self._lost(penalties), np.zeros(len(penalties))
        for start in range(0, len(self.predictable), BLOCK_ROWS):
            rows = self.predictable[start : start + BLOCK_ROWS]
            left = self.left[rows]
            residuals = self.outside[rows, None] + left @ (lost * self.projections[:, None])
            total += np.sum((residuals / (self.slack[rows, None] + left**2 @ lost)) ** 2, axis=0)
        return total / len(self.predictable)

    def solve(self, penalties: Floats) -> tuple[Floats, Floats]:
        """a and b, with a column for each penalty."""
        b = self.features.T @ (self.left @ (self.projections[:, None] / (self.squares[:, None] + penalties)))
        return self.y_on_fixed[:, None] - self.features_on_fixed @ b, b
