"""Ridge regression as a mixed model: its REML deviance and leave-one-out error at every penalty, in closed form."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from modelsel.numerics.arrays import Floats, chunks

# Eigenvalues of cross-products below this share of the largest keep fewer than four digits.
SMALLEST_EIGENVALUE = 1e-12


def _eigenpairs(products: Floats) -> tuple[Floats, Floats]:
    """The eigenvectors and eigenvalues that keep their digits, largest first."""
    squares, vectors = np.linalg.eigh(products)
    real = np.flatnonzero(squares > SMALLEST_EIGENVALUE * squares.max(initial=0.0))[::-1]
    return vectors[:, real], squares[real]


@dataclass(frozen=True, eq=False)
class PrincipalAxes:
    """`(x − centre) @ loadings` are uncorrelated scores of variance 1. `spreads` are their deviations in x's units."""

    centre: Floats
    loadings: Floats
    spreads: Floats

    @staticmethod
    def of(x: Floats, weights: Floats | None = None) -> "PrincipalAxes":
        shares, parts = np.full(len(x), 1 / len(x)) if weights is None else weights / weights.sum(), chunks(*x.shape)
        centre, size = x[0] + sum(shares[rows] @ (x[rows] - x[0]) for rows in parts), np.ptp(x, axis=0).max() or 1.0
        scaled = ((x[rows] - centre) * (np.sqrt(shares[rows]) / size)[:, None] for rows in parts)
        if len(x) > x.shape[1]:
            right, squares = _eigenpairs(np.asarray(sum(part.T @ part for part in scaled)))
            loadings = right / np.sqrt(squares) / size
        else:
            whole = np.vstack(list(scaled))
            left, squares = _eigenpairs(whole @ whole.T)
            loadings = whole.T @ (left / squares) / size
        signs = np.sign(loadings[np.abs(loadings).argmax(axis=0), np.arange(len(squares))])
        return PrincipalAxes(centre, loadings * signs, np.sqrt(squares) * size)

    def scores(self, x: Floats, overwrite: bool = False) -> Floats:
        scores = x[:, : len(self.spreads)] if overwrite else np.empty((len(x), len(self.spreads)))
        for rows in chunks(*x.shape):
            scores[rows] = (x[rows] - self.centre) @ self.loadings
        return scores


class Shrinkage:
    """The minimisers of ‖y − fixed·a − features·b‖² + penalty·‖b‖². Rows arrive times the roots of their weights.

    The features may be many times the data's size, so `features_of` is asked for a few rows at a time.
    """

    def __init__(self, fixed: Floats, features_of: Callable[[slice], Floats], y: Floats) -> None:
        norms = np.linalg.norm(fixed, axis=0)
        norms[norms == 0] = 1.0
        solver = np.linalg.pinv(fixed / norms, rcond=1e-9) / norms[:, None]
        self.fixed, self.features_of, self.fixed_leverages = fixed, features_of, np.einsum("ij,ji->i", fixed, solver)
        self.freedom, width = len(y) - round(self.fixed_leverages.sum()), features_of(slice(0)).shape[1]
        self.parts = chunks(len(y), width, fewest=width)
        if len(self.parts) == 1:
            held = features_of(self.parts[0])
            self.features_of = lambda rows: held
        self.features_on_fixed = sum(solver[:, rows] @ self.features_of(rows) for rows in self.parts)
        self.y_on_fixed = solver @ y
        self.target = y - fixed @ self.y_on_fixed
        self.left: Floats | None = None
        if len(y) <= width:
            [(_, features)] = self._free_features()
            self.left, self.squares = _eigenpairs(features @ features.T)
            self.right, self.projections = features.T @ self.left / np.sqrt(self.squares), self.target @ self.left
        else:
            products, pulls = np.zeros((width, width)), np.zeros(width)
            for rows, features in self._free_features():
                products += features.T @ features
                pulls += self.target[rows] @ features
            self.right, self.squares = _eigenpairs(products)
            self.projections = pulls @ self.right / np.sqrt(self.squares)

    def _free_features(self) -> Iterator[tuple[slice, Floats]]:
        return ((rows, self.features_of(rows) - self.fixed[rows] @ self.features_on_fixed) for rows in self.parts)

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

    def scores(self, penalties: Floats, floor: float) -> tuple[Floats, Floats]:
        """−2 times the restricted log-likelihood, but for a constant, when b is normal with variance σ²/penalty; and
        the mean squared leave-one-out error, without any row that has a fixed column to itself."""
        lost, left_out = self._lost(penalties), np.zeros(len(penalties))
        squares, predictable = self.projections**2 @ lost, self.fixed_leverages < 1 - 1e-9
        for rows, features in self._free_features():
            left = features @ (self.right / np.sqrt(self.squares)) if self.left is None else self.left
            residuals, room = left @ (lost * self.projections[:, None]), left**2 @ lost
            if len(self.squares) < self.freedom:  # add what no feature reaches, of y and of each row's unit vector
                outside = self.target[rows] - left @ self.projections
                squares += outside @ outside
                residuals += outside[:, None]
                room += np.maximum(1 - self.fixed_leverages[rows] - np.einsum("ij,ij->i", left, left), 0)[:, None]
            room[~predictable[rows]] = np.inf
            residuals /= room
            left_out += np.einsum("ij,ij->j", residuals, residuals)
        deviance = self.freedom * np.log(np.maximum(squares, floor)) - np.log(lost).sum(axis=0)
        return deviance, left_out / predictable.sum()

    def solve(self, penalties: Floats) -> tuple[Floats, Floats]:
        """a and b, with a column for each penalty."""
        b = self.right @ ((self.projections * np.sqrt(self.squares))[:, None] / (self.squares[:, None] + penalties))
        return self.y_on_fixed[:, None] - self.features_on_fixed @ b, b
