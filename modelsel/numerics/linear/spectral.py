"""Ridge and principal-component regression, each a filter on one singular value decomposition."""

from collections.abc import Iterator
from functools import reduce
from operator import iadd
from weakref import WeakKeyDictionary

import numpy as np

from modelsel.numerics.arrays import EPSILON, Floats
from modelsel.numerics.linear.standardised import Standardised
from modelsel.numerics.linear.summary import MAX_GRAM_CONDITION, Coefficients, RowSummary

# Below this many multiplications the SVD is too cheap to be worth avoiding.
CHEAP_SVD = 2e7
SHARED_CELLS = 250_000
# Ridge, PCR and the adaptive LASSO decompose the same rows: the columns' factors, and the eigensystem under them.
_EIGENSYSTEMS: WeakKeyDictionary[RowSummary, tuple[Floats, Floats, Floats]] = WeakKeyDictionary()


def ridge_range(squares: Floats) -> tuple[float, float]:
    """The penalties at which ridge is, to four digits, the empty model and least squares."""
    return (1e4 * squares[0], 1e-4 * squares[-1]) if len(squares) else (1.0, 1.0)


class Spectrum:
    """A = U·D·Vᵀ, without the singular values that are only rounding."""

    def __init__(self, problem: Standardised) -> None:
        self.problem = problem
        self.right: Floats | None = None
        height, width = problem.unscaled.shape
        cheap = CHEAP_SVD if width < 4 * height else CHEAP_SVD / 20  # a wide matrix's cross-products are small
        if height * width * min(height, width) <= cheap or not self._from_cross_products():
            left, values, right = np.linalg.svd(problem.unscaled * problem.factors, full_matrices=False)
            real = values > values.max(initial=0.0) * EPSILON * max(height, width)
            self.left, self.values, self.right = left.T[real], values[real], right[real]
        self.squares: Floats = self.values**2
        self.projections: Floats = self.left @ problem.target

    def _from_cross_products(self) -> bool:
        """Take U and D from the eigenvectors of A·Aᵀ, far more cheaply, if they keep their digits."""
        problem = self.problem
        known = None if len(problem.kept) else _EIGENSYSTEMS.get(problem.summary)
        if known is not None and np.array_equal(known[0], problem.factors):
            _, squares, vectors = known
        else:
            squares, vectors = np.linalg.eigh(reduce(iadd, (block @ block.T for block in self._blocks())))
            if not len(problem.kept) and vectors.size <= SHARED_CELLS:
                _EIGENSYSTEMS[problem.summary] = problem.factors, squares, vectors
        trusted = squares > squares[-1] / MAX_GRAM_CONDITION
        if np.linalg.norm(self.problem.correlations(vectors[:, ~trusted].T)) > 1e-11 * np.sqrt(squares[-1]):
            return False
        self.left, self.values = vectors.T[np.flatnonzero(trusted)[::-1]], np.sqrt(squares[trusted])[::-1]
        return True

    def _blocks(self) -> Iterator[Floats]:
        problem = self.problem
        size = max(len(problem.target), 1000)
        for start in range(0, problem.width, size):
            yield problem.unscaled[:, start : start + size] * problem.factors[start : start + size]

    def _scaled_slopes(self, shares: Floats) -> Floats:
        """Slopes that keep the given share of the least-squares fit along each direction, a row for each model."""
        along = shares * self.projections / self.values
        if self.right is None:
            return self.problem.correlations((along / self.values) @ self.left)
        return along @ self.right

    def _ridge_shares(self, penalties: Floats) -> Floats:
        return self.squares / (self.squares + penalties[:, None])

    def ridge(self, penalties: Floats) -> Floats:
        """The minimisers of ‖t − A·b‖² + penalty·‖b‖²."""
        return self._scaled_slopes(self._ridge_shares(penalties))

    def newton_step(self, gradients: Floats, penalties: Floats) -> Floats:
        """(AᵀA + penalty·I)⁻¹ of each row, within the span of A's rows."""
        right = self.problem.correlations(self.left / self.values[:, None]) if self.right is None else self.right
        return (gradients @ right.T / (self.squares + penalties[:, None])) @ right

    def ridge_by_gcv(self) -> Floats:
        """The scaled ridge slopes that generalised cross-validation prefers."""
        penalties = np.geomspace(*ridge_range(self.squares), 120)
        shares, summary = self._ridge_shares(penalties), self.problem.summary
        outside = np.sum((self.problem.target - self.projections @ self.left) ** 2)
        errors = outside + np.sum(((1 - shares) * self.projections) ** 2, axis=1)
        spare = summary.count - summary.has_intercept - len(self.problem.kept) - shares.sum(axis=1)
        scores = np.where(spare >= 1, errors / np.maximum(spare, 1) ** 2, np.inf)
        return self.ridge(penalties[[np.argmin(scores)]])[0]

    def principal_components(self, most: int) -> Coefficients:
        """The regressions on the first 0, 1, …, `most` components; past the rank, the last one repeats."""
        shares = (np.arange(len(self.values)) < np.arange(most + 1)[:, None]).astype(np.float64)
        return self.problem.in_data_units(self._scaled_slopes(shares), np.arange(self.problem.width))
