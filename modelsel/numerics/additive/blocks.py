"""The parts of an additive model. Each is a basis, with a prior that makes its penalty a plain sum of squares."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from modelsel.numerics.additive.splines import Spline, tamed
from modelsel.numerics.arrays import Floats, Indices

# The rarer levels of a factor with more get no effect of their own.
MOST_LEVELS = 600
# Directions with less than this share of a block's prior variance are left out.
NEGLIGIBLE = 1e-10

Kind = Literal["number", "factor", "given"]


@dataclass(frozen=True, eq=False)
class Predictor:
    """A number is one column, and a factor has one for each level but the first. Any other term is used as given."""

    number: int
    columns: slice
    kind: Kind
    kept: bool = False
    is_time: bool = False  # whether new rows will lie beyond it, where its curve must then stay level


@dataclass(frozen=True, eq=False)
class Margin:
    """One predictor's basis, which is `spline`'s if there is one. Its `values` are that times `loadings`, centred.

    Coefficients on `values` are independent and alike beforehand, and give an effect whose mean square is one.
    """

    predictor: Predictor
    spline: Spline | None
    loadings: Floats
    centre: Floats
    shares: Floats = field(
        default_factory=lambda: np.empty(0)
    )  # of that mean square, where the directions are uncorrelated

    @property
    def width(self) -> int:
        return int(self.loadings.shape[1])

    def values(self, columns: Floats) -> Floats:
        """From the predictor's own columns, and with a row for each coefficient."""
        if self.spline is not None:
            return self.loadings.T @ self.spline(columns[:, 0]).T
        if len(self.loadings) > columns.shape[1]:  # a factor in a pair has its first level too
            columns = np.column_stack([1 - columns.sum(axis=1), columns])
        return self.loadings.T @ columns.T - self.centre[:, None]


@dataclass(frozen=True, eq=False)
class Block:
    """A predictor as it is, its curve, or the product of two margins, in which the first changes fastest."""

    margins: tuple[Margin, ...]
    most_products: int = 0

    @property
    def predictors(self) -> tuple[int, ...]:
        return tuple(margin.predictor.number for margin in self.margins)

    @property
    def is_pair(self) -> bool:
        return len(self.margins) == 2

    @property
    def is_curve(self) -> bool:
        return not self.is_pair and self.margins[0].spline is not None

    @property
    def is_free(self) -> bool:
        """Whether it is a kept predictor as it is, which has no penalty."""
        return self.margins[0].predictor.kept and not (self.is_pair or self.is_curve)

    @cached_property
    def products(self) -> tuple[Indices, ...]:
        """Of a pair, the last margin's and the first's directions whose products it has. Those that are fine in both
        have next to no prior variance."""
        variances = np.outer(self.margins[-1].shares, self.margins[0].shares)
        return np.divmod(
            np.sort(np.argsort(-variances.ravel(), kind="stable")[: self.most_products]), variances.shape[1]
        )

    @cached_property
    def width(self) -> int:
        return len(self.products[0]) if self.is_pair else self.margins[0].width

    @property
    def loadings(self) -> Floats:
        """Turns the block's coefficients into slopes on its basis."""
        first, last = self.margins[0].loadings, self.margins[-1].loadings
        if not self.is_pair:
            return first
        return (last[:, None, self.products[0]] * first[:, self.products[1]]).reshape(-1, self.width)

    @property
    def centre(self) -> Floats:
        """The basis times the loadings, less the block's columns."""
        return np.zeros(self.width) if self.is_pair else self.margins[0].centre


def as_it_is(predictor: Predictor, columns: Floats) -> Margin:
    """A factor's levels shrink towards their common mean, so that the reference level does not matter."""
    mean, width = columns.mean(axis=0), columns.shape[1]
    if predictor.kind == "factor":
        prior = np.eye(width) + (np.sqrt(width + 1) - 1) / width  # a root of the contrasts' covariance, I + 11ᵀ
        if width > MOST_LEVELS:
            own = np.eye(width + 1)[:, np.argsort(-np.append(1 - mean.sum(), mean), kind="stable")[:MOST_LEVELS]]
            prior = own[1:] - own[0]
        prior /= np.sqrt(mean @ np.sum(prior**2, axis=1) - np.sum((mean @ prior) ** 2))
    else:
        varies = np.ptp(columns, axis=0) > 0
        prior = np.diag(1 / np.where(varies, columns.std(axis=0), np.inf)) / np.sqrt(varies.sum())
    return Margin(predictor, None, prior, mean @ prior)


def curve(predictor: Predictor, x: Floats, intervals: int) -> Margin | None:
    """The departure from a straight line, or None where x has only two values.

    The penalty is a discrete ∫ f″²·hᵏ dx, where h is the knots' spacing. With k = 3 a bend costs the same wherever it
    spans as many rows, so log x is as cheap in a skewed predictor's crowded end as in its tail.
    """
    spline = Spline.placed(x, intervals, 3, held=predictor.is_time)
    if spline.width < 3:
        return None
    sites, ranks = _sites(spline)
    steps, spans = sites[2:] - sites[:-2], ranks[2:] - ranks[:-2]
    products, mean, spread = spline.mean_products(x), x.mean(), x.std()
    stiffness = _tail_stiffness((x - mean) / spread)
    bends = np.abs(sites[:, None] - sites[1:-1]) * np.sqrt(steps * (spans / steps) ** stiffness)
    # The tamed line differs from the true one only at wild values, which it frees from the others' slope.
    prior = np.column_stack([bends, sites * np.linalg.norm(bends.std(axis=0)) / sites.std()])
    line = (spline.sites() - mean) / spread
    return _principal(predictor, spline, products, prior - np.outer(line, line @ products @ prior))


def _tail_stiffness(standardised: Floats) -> float:
    """k: from 1 for a normal predictor, to 3 for one with a skewness of 1 or as long a tail."""
    squares = standardised**2
    skewness, excess = np.mean(squares * standardised), np.mean(squares**2) - 3
    return float(1 + 2 * min(max(abs(skewness), excess / 2), 1.0))


def side(predictor: Predictor, columns: Floats, intervals: int) -> Margin:
    """A predictor's part in pairs. A number's is a coarse random walk, which stays level where there are no data."""
    if predictor.kind == "factor":
        shares = np.append(len(columns) - columns.sum(), columns.sum(axis=0)) / len(columns)
        return _principal(predictor, None, np.diag(shares), np.eye(len(shares)))
    x = columns[:, 0]
    spline = Spline.placed(x, intervals, 2, held=True)
    sites, ranks = _sites(spline)
    walk = np.tri(spline.width, spline.width - 1, -1) * (np.diff(sites) * np.diff(ranks)) ** 0.25
    return _principal(predictor, spline, spline.mean_products(x), walk)


def _sites(spline: Spline) -> tuple[Floats, Floats]:
    """Where each coefficient acts: in x, with wild values tamed, and counted in knots."""
    knots = np.array(spline.knots)
    return spline.sites(tamed(knots)), spline.sites(np.linspace(0, 1, len(knots)))


def _principal(predictor: Predictor, spline: Spline | None, products: Floats, prior: Floats) -> Margin:
    """The prior's directions that the rows can see, uncorrelated and the largest first.

    `products` are the basis's mean cross-products. Each of its rows sums to one, so their sums are its means.
    """
    prior = prior - products.sum(axis=0) @ prior
    variances, directions = np.linalg.eigh(prior.T @ products @ prior)
    seen = np.flatnonzero(variances > NEGLIGIBLE * variances[-1])[::-1]
    loadings = prior @ directions[:, seen] / np.sqrt(variances[seen].sum())
    return Margin(predictor, spline, loadings, np.zeros(len(seen)), variances[seen] / variances[seen].sum())
