"""The parts of an additive model. Each is a basis, with a prior that makes its penalty a plain sum of squares."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from modelsel.numerics.additive.splines import Spline, tamed
from modelsel.numerics.arrays import Floats

SURFACE_INTERVALS = 4
# Directions with less than this share of a block's prior variance are left out.
NEGLIGIBLE = 1e-10


@dataclass(frozen=True, eq=False)
class Predictor:
    """A number is one column, and a factor has one for each level but the first. Any other term is used as given."""

    columns: Floats
    kind: Literal["number", "factor", "given"]
    kept: bool = False


@dataclass(frozen=True, eq=False)
class Margin:
    """One predictor's basis, which is `spline`'s if there is one. `values` is that basis times `loadings`, centred.

    Coefficients on `values` are independent and alike beforehand, and give an effect whose mean square is one.
    """

    predictor: int
    spline: Spline | None
    loadings: Floats
    values: Floats
    centre: Floats


@dataclass(frozen=True, eq=False)
class Block:
    """A predictor as it is, its curve, or the product of two margins, in which the first changes fastest."""

    margins: tuple[Margin, ...]

    @property
    def predictors(self) -> tuple[int, ...]:
        return tuple(margin.predictor for margin in self.margins)

    @property
    def is_pair(self) -> bool:
        return len(self.margins) == 2

    @property
    def is_curve(self) -> bool:
        return not self.is_pair and self.margins[0].spline is not None

    @cached_property
    def width(self) -> int:
        return int(np.prod([margin.values.shape[1] for margin in self.margins]))

    @property
    def loadings(self) -> Floats:
        """Turns the block's coefficients into slopes on its basis."""
        first, last = self.margins[0].loadings, self.margins[-1].loadings
        return np.asarray(np.kron(last, first)) if self.is_pair else first

    @property
    def centre(self) -> Floats:
        """The basis times the loadings, less the block's columns."""
        return np.zeros(self.width) if self.is_pair else self.margins[0].centre

    def columns(self, rows: slice = slice(None)) -> Floats:
        first = self.margins[0].values[rows]
        if not self.is_pair:
            return first
        return (self.margins[1].values[rows].T[:, None] * first.T).reshape(-1, len(first)).T


def as_it_is(number: int, predictor: Predictor) -> Margin:
    """A factor's levels shrink towards their common mean, so that the reference level does not matter."""
    columns, width = predictor.columns, predictor.columns.shape[1]
    mean = columns.mean(axis=0)
    if predictor.kind == "factor":
        prior = np.eye(width) + (np.sqrt(width + 1) - 1) / width  # a root of the contrasts' covariance, I + 11ᵀ
    else:
        prior = np.diag(1 / np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), np.inf))
    values = (columns - mean) @ prior
    size = np.linalg.norm(values) / np.sqrt(len(values))
    return Margin(number, None, prior / size, values / size, mean @ prior / size)


def curve(number: int, x: Floats, intervals: int) -> Margin | None:
    """The departure from a straight line, or None where x has only two values.

    The penalty is a discrete ∫ f″²·hᵏ dx, where h is the knots' spacing. With k = 3 a bend costs the same wherever it
    spans as many rows, so log x is as cheap in a skewed predictor's crowded end as in its tail.
    """
    spline = Spline.placed(x, intervals, 3)
    if spline.width < 3:
        return None
    sites, ranks = _sites(spline)
    steps, spans = sites[2:] - sites[:-2], ranks[2:] - ranks[:-2]
    basis, line = spline(x), (x - x.mean()) / x.std()
    bends = np.abs(sites[:, None] - sites[1:-1]) * np.sqrt(steps * (spans / steps) ** _tail_stiffness(line))
    # The tamed line differs from the true one only at wild values, which it frees from the others' slope.
    prior = np.column_stack([bends, sites * np.linalg.norm(bends.std(axis=0)) / sites.std()])
    prior -= np.outer((spline.sites() - x.mean()) / x.std(), (line @ basis) @ prior / len(x))
    return _principal(number, spline, basis, prior)


def _tail_stiffness(standardised: Floats) -> float:
    """k: from 1 for a normal predictor, to 3 for one with a skewness of 1 or as long a tail."""
    squares = standardised**2
    skewness, excess = np.mean(squares * standardised), np.mean(squares**2) - 3
    return float(1 + 2 * min(max(abs(skewness), excess / 2), 1.0))


def side(number: int, predictor: Predictor) -> Margin:
    """A predictor's part in pairs. A number's is a coarse random walk, which stays level where there are no data."""
    if predictor.kind == "factor":
        levels = np.column_stack([1 - predictor.columns.sum(axis=1), predictor.columns])
        return _principal(number, None, levels, np.eye(levels.shape[1]))
    x = predictor.columns[:, 0]
    spline = Spline.placed(x, SURFACE_INTERVALS, 2, held=True)
    sites, ranks = _sites(spline)
    walk = np.tri(spline.width, spline.width - 1, -1) * (np.diff(sites) * np.diff(ranks)) ** 0.25
    return _principal(number, spline, spline(x), walk)


def _sites(spline: Spline) -> tuple[Floats, Floats]:
    """Where each coefficient acts: in x, with wild values tamed, and counted in knots."""
    knots = np.array(spline.knots)
    return spline.sites(tamed(knots)), spline.sites(np.linspace(0, 1, len(knots)))


def _principal(number: int, spline: Spline | None, basis: Floats, prior: Floats) -> Margin:
    """The prior's directions that the rows can see, uncorrelated and the largest first."""
    mean = basis.mean(axis=0)
    prior = prior - mean @ prior  # centres the effect, since each row of the basis sums to one
    variances, directions = np.linalg.eigh(prior.T @ (basis.T @ basis) @ prior / len(basis))
    seen = np.flatnonzero(variances > NEGLIGIBLE * variances[-1])[::-1]
    loadings = prior @ directions[:, seen] / np.sqrt(variances[seen].sum())
    return Margin(number, spline, loadings, (loadings.T @ basis.T).T, np.zeros(len(seen)))
