"""What an additive model says about each term."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from modelsel.design.piecewise import smooth
from modelsel.methods.additive.terms import columns_of, kind_of
from modelsel.numerics.arrays import Floats
from modelsel.phrases import counted, listed
from modelsel.results import MOST_EXCERPT_ROWS, Excerpt, Result, from_choice
from modelsel.study import Choice

CURVE_POINTS = 100
MAP_POINTS = 44
# A predictor with no more distinct values than this is shown at just those.
FEW_VALUES = 9
NORMAL_95 = 1.959964


@dataclass(frozen=True, eq=False)
class Effect:
    """The part of the model that belongs to one of the user's terms, or to a pair of them: its `members`.

    The slopes of the encoder's `terms` are `loadings` times coefficients whose posterior has this `covariance`.
    """

    members: tuple[int, ...]
    terms: list[int]
    edf: float
    loadings: Floats
    covariance: Floats
    output: int = 0  # which of the family's linear predictors it belongs to


@dataclass(frozen=True, eq=False, kw_only=True)
class AdditiveChoice(Choice):
    """The design's first `offered` terms are the user's, and curves and pairs follow. `level_variance` is that of the
    mean prediction; `correlation` is that of dependent rows' errors."""

    offered: int
    effects: list[Effect]
    level_variance: float
    correlation: float | None

    @property
    def size(self) -> int:
        return sum(term < self.offered for term in self.terms) + len(
            {e.members for e in self.effects if len(e.members) == 2}
        )


class Axis(NamedTuple):
    """Where a predictor's effect is given, and each training row's value. A factor's values number its `levels`."""

    name: str
    grid: Floats
    values: Floats
    levels: tuple[str, ...] | None

    @property
    def is_discrete(self) -> bool:
        return self.levels is not None or len(self.grid) <= FEW_VALUES


class Shape(NamedTuple):
    """An effect along one axis, with its standard error, or over two, with a row for each point of the second."""

    axes: tuple[Axis, ...]
    effect: Floats
    se: Floats
    name: str = ""

    @property
    def band(self) -> tuple[Floats, Floats]:
        return self.effect - NORMAL_95 * self.se, self.effect + NORMAL_95 * self.se


class AdditiveResult(Result[AdditiveChoice]):
    """An effect for each predictor and each chosen pair."""

    section = "additive"
    correlation = from_choice(
        "correlation", "Of the errors within a group or a run of time, if the smoothing allowed for that."
    )

    @property
    def headline(self) -> str:
        if not self.selected:
            return f"{self.title}: no predictor earns a place, so it has only the intercept."
        curves, pairs = self.table.query("form == 'curve'")["term"].tolist(), [f"{a} × {b}" for a, b in self.pairs]
        bends = f"curves in {listed(curves, 4)}" if len(curves) > 1 else f"a curve in {curves[0]}" if curves else None
        joins = f"{counted(len(pairs), 'pair')} ({listed(pairs, 3)})" if pairs else "no pair"
        used = f"{len(self.selected):,} of {counted(self.choice.offered, 'term')}"
        return f"{self.title}: {used}, with {bends or 'no curve'}, and {joins}."

    @property
    def selected(self) -> list[str]:
        """The terms that it uses, alone or in a pair."""
        return [self._names[term] for term in self.choice.terms if term < self.choice.offered]

    @property
    def pairs(self) -> list[list[str]]:
        """The most important first."""
        ranked = dict.fromkeys(effect.members for effect in self._ranked if len(effect.members) == 2)
        return [[self._names[k] for k in members] for members in ranked]

    @property
    def edf(self) -> float:
        """Effective degrees of freedom, with the intercept's."""
        return 1 + sum(effect.edf for effect in self.choice.effects)

    @property
    def coefficients(self) -> pd.Series:
        """A predictor's own is its overall slope. Those of s(x) make its departure from that line, and those of t(x)
        its part in a pair."""
        return self.predictor.coefficients

    @cached_property
    def table(self) -> pd.DataFrame:
        """By falling `importance`, the standard deviation of a term's effect over the rows. An `edf` of 1 is a line."""
        records = [(self._name(e), self._form(e), e.edf, self._importance(e)) for e in self._ranked]
        alone = {effect.members for effect in self.choice.effects}
        idle = [k for k in range(self.choice.offered) if (k,) not in alone]
        paired = set().union(*alone)
        records += [(self._names[k], "in pairs" if k in paired else "none", 0.0, 0.0) for k in idle]
        return pd.DataFrame(records, columns=["term", "form", "edf", "importance"])

    @cached_property
    def effects(self) -> dict[str, Shape]:
        """Each number's, factor's and pair's effect on the scale of the fit, the most important first. One predictor's
        effect averages zero over the rows; a pair's comes on top of its two predictors' own."""
        return {self._name(e): self._shape(e) for e in self._ranked if self._form(e) != "given"}

    @cached_property
    def shapes(self) -> pd.DataFrame:
        """Single predictors' `effects` in long form, with a pointwise 95% band. A factor's `x` is its level."""
        records = [
            (name, *values)
            for name, shape in self.effects.items()
            if len(shape.axes) == 1
            for values in zip(shape.axes[0].levels or shape.axes[0].grid, shape.effect, *shape.band, strict=True)
        ]
        return pd.DataFrame(records, columns=["term", "x", "effect", "low", "high"])

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"shapes": self.shapes}

    def details(self) -> dict[str, Any]:
        own = {"pairs": self.pairs, "edf": self.edf, "shapes": self.shapes}
        return super().details() | own | self.choice.distribution.shape

    def excerpts(self) -> list[str | Excerpt]:
        used = self.table.query("form != 'none'")
        return [Excerpt(used.head(MOST_EXCERPT_ROWS), 3)] if len(used) else []

    @property
    def _names(self) -> list[str]:
        return self.choice.rows.design.encoder.term_names

    @cached_property
    def _ranked(self) -> list[Effect]:
        return sorted(self.choice.effects, key=self._importance, reverse=True)

    def _name(self, effect: Effect) -> str:
        name = ":".join(self._names[member] for member in effect.members)
        name = self._names[effect.terms[0]] if len(effect.members) == 2 and name in self._names else name
        return self.family.of_output(name, effect.output)

    def _slopes(self, effect: Effect) -> Floats:
        return self.slopes.reshape(len(self.slopes), -1)[:, effect.output]

    def _form(self, effect: Effect) -> str:
        kind = "pair" if len(effect.members) == 2 else kind_of(self.choice.rows.design.encoder, effect.members[0])
        if kind == "number":
            return "curve" if effect.terms[-1] >= self.choice.offered else "line"
        return kind

    def _importance(self, effect: Effect) -> float:
        totals, columns = self.choice.rows.totals, columns_of(self.choice.rows.design.encoder, effect.terms)
        return float(np.linalg.norm(totals.root[:, columns] @ self._slopes(effect)[columns]) / np.sqrt(totals.weight))

    def _axis(self, term: int, points: int) -> Axis:
        design = self.study.design
        columns = design.x[:, columns_of(design.encoder, [term])]
        if levels := design.encoder.variables[design.encoder.terms[term].variables[0]].levels:
            numbers = np.arange(len(levels), dtype=float)
            return Axis(self._names[term], numbers, columns @ numbers[1:], levels)
        grid = np.unique(columns)
        if len(grid) > FEW_VALUES:  # even in rank too, so that a skewed predictor's crowded end is not skipped
            even = np.linspace(0, 1, points // 2)
            grid = np.union1d(np.linspace(grid[0], grid[-1], len(even)), np.quantile(grid, even, method="nearest"))
        return Axis(self._names[term], grid, columns[:, 0], None)

    def _basis(self, variable: int, axis: Axis, every_level: bool) -> Floats:
        if axis.levels is not None:
            return np.eye(len(axis.levels))[:, 0 if every_level else 1 :]
        expression = self.choice.rows.design.encoder.variables[variable].expression
        is_spline = expression.get("call") == "smooth"
        return smooth(axis.grid, **expression["keywords"]) if is_spline else axis.grid[:, None]

    def _shape(self, effect: Effect) -> Shape:
        encoder, choice = self.choice.rows.design.encoder, self.choice
        terms, columns = [encoder.terms[term] for term in effect.terms], columns_of(encoder, effect.terms)
        if len(effect.members) == 2:
            axes = tuple(self._axis(member, MAP_POINTS) for member in effect.members)
            first, second = (self._basis(v, axis, True) for v, axis in zip(terms[0].variables, axes, strict=True))
            basis = np.kron(second, first)
        else:
            axes = (self._axis(effect.members[0], CURVE_POINTS),)
            basis = np.hstack([self._basis(term.variables[0], axes[0], False) for term in terms])
            basis = basis - choice.rows.totals.mean[columns]
        # With the mean's own uncertainty, a line's band does not close to a point (Marra and Wood, 2012).
        spread, size = basis @ effect.loadings, [len(axis.grid) for axis in reversed(axes)]
        variance = np.sum(spread @ effect.covariance * spread, axis=1) + choice.level_variance
        return Shape(
            axes,
            (basis @ self._slopes(effect)[columns]).reshape(size),
            np.sqrt(variance).reshape(size),
            self._name(effect),
        )
