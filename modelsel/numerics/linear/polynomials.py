"""Polynomials that are orthonormal on the data, and the way back from them to raw powers."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from modelsel.numerics.arrays import Floats


@dataclass(frozen=True)
class PolynomialBasis:
    """The recurrence norms[k+1]·q[k+1] = (x − centre − shifts[k])·q[k] − norms[k]·q[k−1], from q[0] = 1/norms[0].

    These are the columns of R's poly(). A norm of zero marks a degree that the distinct values of x cannot carry.
    """

    centre: float
    shifts: tuple[float, ...]
    norms: tuple[float, ...]

    @staticmethod
    def learn(x: Floats, degree: int) -> "PolynomialBasis":
        centre, distinct = float(x.mean()), len(np.unique(x))
        centred = x - centre
        shifts, norms = [], [float(np.sqrt(len(x)))]
        previous, current = np.zeros(len(x)), np.full(len(x), 1 / norms[0])
        for order in range(1, degree + 1):
            following = centred * current - norms[-1] * previous
            shifts.append(float(following @ current))
            following -= shifts[-1] * current
            norms.append(float(np.linalg.norm(following)) if order < distinct else 0.0)
            previous, current = current, following / (norms[-1] or np.inf)
        return PolynomialBasis(centre, tuple(shifts), tuple(norms))

    def __call__(self, x: Floats) -> Floats:
        centred = x - self.centre
        columns = np.empty((len(self.shifts), len(x)))
        previous, current = np.zeros(len(x)), np.full(len(x), 1 / self.norms[0])
        for k, shift in enumerate(self.shifts):
            columns[k] = ((centred - shift) * current - self.norms[k] * previous) / (self.norms[k + 1] or np.inf)
            previous, current = current, columns[k]
        return columns.T

    def raw_powers(self, intercept: float, slopes: Floats) -> Floats:
        """The same polynomial in rising powers of x, converted in exact arithmetic so that no digit is lost here."""
        size = len(slopes) + 1
        total = [Fraction(intercept)] + [Fraction(0)] * (size - 1)
        previous, current = [Fraction(0)] * size, [1 / Fraction(self.norms[0])] + [Fraction(0)] * (size - 1)
        for k, slope in enumerate(slopes):
            if not self.norms[k + 1]:
                break
            shift = Fraction(self.centre) + Fraction(self.shifts[k])
            back, norm = Fraction(self.norms[k]), Fraction(self.norms[k + 1])
            raised = [Fraction(0), *current[:-1]]
            following = [(r - shift * c - back * p) / norm for r, c, p in zip(raised, current, previous, strict=True)]
            previous, current = current, following
            total = [t + Fraction(slope) * c for t, c in zip(total, current, strict=True)]
        return np.array([float(value) for value in total])
