"""B-splines that follow a predictor's spread, and go on as straight lines beyond it."""

from dataclasses import dataclass

import numpy as np

from modelsel.numerics.arrays import Floats

# Knots are mostly even in rank. This share is even in x, so that a long tail has some too.
EVEN_SHARE = 0.2
# A value this many interquartile ranges from the median counts by its logarithm.
FENCE = 10.0
# A basis is made for this many rows at a time, which then stay in the processor's cache.
PIECE_ROWS = 1024


@dataclass(frozen=True)
class Spline:
    """`knots` rise, and include both ends. Beyond them the basis is straight or, if `held`, level."""

    knots: tuple[float, ...]
    degree: int
    held: bool = False

    @staticmethod
    def placed(x: Floats, intervals: int, degree: int, held: bool = False) -> "Spline":
        """With few distinct values, each is a knot and straight lines join them: nothing is known in between."""
        values, counts = np.unique(x, return_counts=True)
        if len(values) <= min(intervals + 1, 3 * degree):
            return Spline(tuple(values.tolist()), 1, held)
        # Half by rows and half by distinct values, so that one common value does not take every knot.
        ranks = (_unit(np.cumsum(counts) - counts / 2) + np.linspace(0, 1, len(values))) / 2
        places = (1 - EVEN_SHARE) * ranks + EVEN_SHARE * _unit(tamed(values))
        targets = np.linspace(0, 1, min(intervals, len(values) - degree) + 1)
        nearest = np.interp(targets, places, np.arange(len(values))).round().astype(int)
        return Spline(tuple(values[np.unique(nearest)].tolist()), degree, held)

    @property
    def width(self) -> int:
        return len(self.knots) + self.degree - 1

    def sites(self, knots: Floats | None = None) -> Floats:
        """Greville's abscissae: the coefficients that make the spline equal x. `knots` gives them on another scale."""
        padded = np.pad(self.knots if knots is None else knots, self.degree - 1, "edge")
        return np.convolve(padded, np.full(self.degree, 1 / self.degree), "valid")

    def mean_products(self, x: Floats) -> Floats:
        """The basis's cross-products, over the number of rows."""
        bases = map(self, np.array_split(x, len(x) // (4 * PIECE_ROWS) + 1))
        return np.asarray(sum(basis.T @ basis for basis in bases) / len(x))

    def __call__(self, x: Floats) -> Floats:
        """A row for each x, by de Boor's recurrence. Each row sums to one."""
        degree, knots = self.degree, np.array(self.knots, dtype=np.float64)
        padded = np.concatenate([[knots[0]] * degree, knots, [knots[-1]] * degree])
        inside = np.minimum(np.maximum(x, knots[0]), knots[-1])
        first = np.searchsorted(knots[1:-1], inside, "right")
        near = padded[first + np.arange(1, 2 * degree + 1)[:, None]] - inside
        values = np.ones((1, len(x)))
        for order in range(1, degree + 1):
            left, right = -near[degree - order : degree], near[degree : degree + order]
            shares, values = values / (left + right), np.zeros((order + 1, len(x)))
            values[:-1] = right * shares
            values[1:] += left * shares
        basis = np.zeros((len(x), self.width))
        basis[np.arange(len(x)), first + np.arange(degree + 1)[:, None]] = values
        if not self.held:
            for end, inner, beyond in ((0, 1, x < inside), (-1, -2, x > inside)):
                rise = degree * (x[beyond] - knots[end]) / (knots[end] - knots[inner])
                basis[beyond, end] += rise
                basis[beyond, inner] -= rise
        return basis


def tamed(ordered: Floats) -> Floats:
    """Distinct, rising values on a scale that is nearly linear in their bulk, and logarithmic far outside it."""
    trimmed, middle = len(ordered) // 4, (ordered[len(ordered) // 2] + ordered[~(len(ordered) // 2)]) / 2
    return np.asarray(np.arcsinh((ordered - middle) / (FENCE * (ordered[~trimmed] - ordered[trimmed]))))


def _unit(rising: Floats) -> Floats:
    return np.asarray((rising - rising[0]) / (rising[-1] - rising[0]))
