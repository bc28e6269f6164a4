"""Ridge paths from one decomposition, checked against the optimality conditions."""

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal, lapack

from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.spectral import SHARED_CELLS, Spectrum, ridge_range
from modelsel.numerics.linear.standardised import Standardised, allowed_violations
from modelsel.numerics.linear.summary import MAX_GRAM_CONDITION


class _Tridiagonal:
    """AᵀA = Q·T·Qᵀ, the first half of an SVD. Each λ is then a tridiagonal system, and no singular vector is formed."""

    def __init__(self, problem: Standardised) -> None:
        size = problem.width
        packed, self.diagonal, self.beside, self.scales, _ = lapack.dsytrd(
            problem.gram().T, lower=True, lwork=64 * size, overwrite_a=True
        )
        # Q's reflectors start one row down; this view shifts them there without a copy.
        self.reflectors = packed.ravel(order="F")[1 : 1 + size * (size - 1)].reshape((size, size - 1), order="F")
        self.reflectors[-1] = 0.0
        self.squares: Floats = eigvalsh_tridiagonal(self.diagonal, self.beside, lapack_driver="sterf")[::-1]
        self.rotated = self._rotate(problem.correlations(problem.target)[:, None], "T")[:, 0]

    def _rotate(self, columns: Floats, transpose: str) -> Floats:
        shifted = np.asfortranarray(np.roll(columns, -1, axis=0))
        turned = lapack.dormqr("L", transpose, self.reflectors, self.scales, shifted, 64 * columns.shape[1] + 4160)[0]
        return np.roll(turned, 1, axis=0)

    def ridge(self, penalties: Floats) -> Floats:
        solutions = [lapack.dptsv(self.diagonal + penalty, self.beside, self.rotated)[2] for penalty in penalties]
        return self._rotate(np.array(solutions).T, "N").T


class RidgePath:
    """The minimisers of ‖t − A·b‖² + penalty·‖b‖²."""

    def __init__(self, problem: Standardised) -> None:
        self.problem = problem
        self.decomposition = self._decompose()

    def _decompose(self) -> Spectrum | _Tridiagonal:
        if self.problem.summary.well_conditioned and self.problem.width**2 > SHARED_CELLS:  # else PCR shares it
            reduced = _Tridiagonal(self.problem)
            if reduced.squares[-1] * MAX_GRAM_CONDITION > reduced.squares[0]:
                return reduced
        return Spectrum(self.problem)

    @property
    def range(self) -> tuple[float, float]:
        return ridge_range(self.decomposition.squares)

    def degrees_of_freedom(self, penalties: Floats) -> Floats:
        squares = self.decomposition.squares
        return (squares / (squares + penalties[:, None])).sum(axis=1)

    def solve(self, penalties: Floats) -> Floats:
        """The leading solutions that meet the optimality conditions."""
        problem, slopes = self.problem, self.decomposition.ridge(penalties)
        allowed = allowed_violations(problem, penalties)
        step = max(400_000 // problem.width, 1)
        for start in range(0, len(penalties), step):
            block = slice(start, start + step)
            gaps = self._gaps(slopes[block], penalties[block])
            # Near least squares on collinear columns the SVD's own rounding shows, and Newton steps remove it.
            for _ in range(4):
                rough = np.abs(gaps).max(axis=1) > allowed[block] / 4
                if not (rough.any() and isinstance(self.decomposition, Spectrum)):
                    break
                slopes[block][rough] += self.decomposition.newton_step(gaps[rough], penalties[block][rough])
                gaps = self._gaps(slopes[block], penalties[block])
            if len(failed := np.flatnonzero(np.abs(gaps).max(axis=1) > allowed[block])):
                return slopes[: start + failed[0]]
        return slopes

    def _gaps(self, slopes: Floats, penalties: Floats) -> Floats:
        gaps = self.problem.correlations(self.problem.target - self.problem.times(slopes))
        gaps -= penalties[:, None] * slopes
        return gaps
