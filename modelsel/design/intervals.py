"""What a model keeps in order to put an interval around each prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from modelsel.families import UNBOUNDED, Bounds
from modelsel.numerics.arrays import Floats, Indices
from modelsel.tables.values.distinct import as_factor

# Quantiles are kept at these normal scores, so that any level can be asked for later.
SCORES = np.linspace(-4, 4, 65)
# Where an interval ends: below and above in errors' sizes, and either way in the standard deviations of a filling.
Multiples = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Spread:
    """What a column multiplies an error's size by: `factors` at its `knots`, joined by straight lines and level past
    the ends, or one for each of its `levels`. A gap or any other level gets `otherwise`."""

    column: str
    knots: Floats
    levels: list[str]
    factors: Floats
    otherwise: float

    def at(self, table: pd.DataFrame) -> Floats:
        if self.levels:
            factor = as_factor(table[self.column].array)
            known: dict[str | None, float] = dict(zip(self.levels, self.factors, strict=True))
            by_code = [known.get(level, self.otherwise) for level in [*factor.categories, None]]
            return np.array(by_code)[factor.codes]
        values = table[self.column].to_numpy(dtype=np.float64)
        return np.where(np.isnan(values), self.otherwise, np.interp(values, self.knots, self.factors))


@dataclass(frozen=True, eq=False)
class RateError:
    """How well a count's rate is known. Its logarithm has the standard error ‖factor · [1, x[columns] − centre]‖.
    Over a large exposure, that outweighs the count's own noise, whose variance is `dispersion` times its mean."""

    columns: Indices
    centre: Floats
    factor: Floats
    dispersion: float

    def root_spreads(self, fitted: Floats, x: Floats) -> Floats:
        """The standard deviation of a new count's square root."""
        errors = np.column_stack([np.ones(len(x)), x[:, self.columns] - self.centre]) @ np.transpose(self.factor)
        return np.asarray(np.sqrt(self.dispersion + fitted * np.sum(errors**2, axis=1)) / 2)


@dataclass(frozen=True, eq=False)
class Calibration:
    """The errors of `count` out-of-fold predictions. They lie about `shifts`, and their typical size is `scales`, both
    interpolated at the predictions `knots`, times each of the `spreads`; `quantiles` are those of error over size.

    A filled column adds a normal error with its variance in `gaps`. `piles` are the ends of the possible range at
    which rows pile up. For counts all are on the scale √(mean + roots[0]), and an end b is the count b² − roots[1],
    rounded inwards. With an exposure, an interval is at least as wide as the `rate`'s own error makes it."""

    kind: ClassVar[str] = "calibrated"

    count: int
    knots: Floats
    shifts: Floats
    scales: Floats
    quantiles: Floats
    roots: tuple[float, float] | None = None
    spreads: Sequence[Spread] = ()
    gaps: Mapping[str, float] = field(default_factory=dict)
    piles: Bounds = UNBOUNDED
    rate: RateError | None = None

    @property
    def columns(self) -> list[str]:
        return [spread.column for spread in self.spreads]

    def multiples(self, level: float) -> list[Multiples]:
        """For an interval with two tails, and for one with a single tail."""
        scores = float(ndtri((1 + level) / 2)), max(float(ndtri(level)), 0.0)
        ends = [np.interp([-score, score], SCORES, self.quantiles).tolist() for score in scores]
        return [(min(low, 0.0), max(high, 0.0), score) for (low, high), score in zip(ends, scores, strict=True)]

    def sizes(self, centre: Floats, table: pd.DataFrame) -> Floats:
        return np.asarray(prod((s.at(table) for s in self.spreads), start=np.interp(centre, self.knots, self.scales)))

    def bounds(self, fitted: Floats, x: Floats, table: pd.DataFrame, level: float) -> tuple[Floats, Floats]:
        centre = fitted if self.roots is None else np.sqrt(fitted + self.roots[0])
        size, middle = self.sizes(centre, table), centre + np.interp(centre, self.knots, self.shifts)
        filling = np.sqrt(table[list(self.gaps)].isna().to_numpy(dtype=np.float64) @ list(self.gaps.values()))
        (lower, upper), (only_lower, only_upper) = (
            (
                np.minimum(middle - np.hypot(low * size, normal * filling), centre),
                np.maximum(middle + np.hypot(high * size, normal * filling), centre),
            )
            for low, high, normal in self.multiples(level)
        )
        if self.rate is not None:
            margin = self.multiples(level)[0][2] * self.rate.root_spreads(fitted, x)
            lower = np.minimum(lower, centre - margin)
            upper = np.maximum(upper, centre + margin)
        if self.roots is not None:
            lower, upper = np.ceil(np.maximum(lower, 0) ** 2 - self.roots[1]), np.floor(upper**2 - self.roots[1])
            return np.minimum(lower, np.floor(fitted)) + 0.0, np.maximum(upper, np.ceil(fitted))
        # An interval that reaches a pile holds all of it, so the other side then takes all the misses.
        at_floor, at_ceiling = lower <= self.piles[0], upper >= self.piles[1]
        return np.where(at_ceiling & ~at_floor, only_lower, lower), np.where(at_floor & ~at_ceiling, only_upper, upper)

    def caveat(self, level: float) -> str | None:
        needed = int(np.ceil(2 / (1 - level) - 1 - 1e-9))
        if self.count >= needed:
            return None
        return (
            f"Too few rows to calibrate a {100 * level:g}% interval: it takes {needed:,}, and the model had "
            f"{self.count:,}. Its bounds assume that larger errors are as rare as normal ones."
        )


@dataclass(frozen=True, eq=False)
class NormalTheory:
    """The interval of R's predict.lm. A fitted value's standard error is ‖factor · [1, x − centre]‖."""

    kind: ClassVar[str] = "normal"

    sigma: float
    freedom: float
    centre: Floats
    factor: Floats

    @property
    def columns(self) -> list[str]:
        return []

    def multiples(self, level: float) -> list[float]:
        quantile = float(stdtrit(self.freedom, (1 + level) / 2))
        return [-quantile, quantile]

    def bounds(self, fitted: Floats, x: Floats, table: pd.DataFrame, level: float) -> tuple[Floats, Floats]:
        leverage = np.column_stack([np.ones(len(x)), x - self.centre]) @ np.transpose(self.factor)
        margin = self.multiples(level)[1] * np.sqrt(self.sigma**2 + np.sum(leverage**2, axis=1))
        return fitted - margin, fitted + margin

    def caveat(self, level: float) -> str | None:
        return None


Intervals = Calibration | NormalTheory
