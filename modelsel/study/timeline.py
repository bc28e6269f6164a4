"""Rows in time order as a series for each group, and the two forecasts that need no model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from modelsel.design import Groups, Term, Variable, calendar, call
from modelsel.design.groups import Seasons
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats, Indices
from modelsel.resampling import Rows, numbered
from modelsel.structure.cycles import cycles_of
from modelsel.study.choice import Choice, Linear
from modelsel.study.procedure import Procedure

# In days. Times that are closer than this have weeks in their year, and not months.
MONTHLY = 27


@dataclass(frozen=True, eq=False)
class Timeline:
    rows: Rows

    @property
    def column(self) -> str | None:
        """The predictor that holds the time, if one does."""
        design = self.rows.design
        name = None if design.times_by is None else str(design.times_by.name)
        return name if name in design.table.columns and design.table[name].dtype.kind == "f" else None

    @property
    def is_dated(self) -> bool:
        return self.column is not None and self.rows.design.plan[self.column].kind == "date"

    @cached_property
    def times(self) -> Floats:
        """Of each row. One that has none counts as the earliest."""
        if self.column is None:
            return self.rows.dependence.units.astype(np.float64)
        times = self.rows.design.table[self.column].to_numpy(dtype=np.float64)[self.rows.index]
        return np.where(np.isnan(times), np.fmin.reduce(times), times)

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self.times)

    @property
    def step(self) -> float:
        return float(np.median(np.diff(self.distinct))) if len(self.distinct) > 1 else 1.0

    @cached_property
    def cycle(self) -> str | None:
        """The shortest that these rows hold whole."""
        cycles = cycles_of(self.distinct, least=1.0) if self.is_dated else []
        if cycles == ["month"] and self.step < MONTHLY:
            return "week"
        return cycles[-1] if cycles else None

    def seasons(self, cycle: str | None, times: Floats) -> Indices:
        return np.zeros(len(times), np.intp) if cycle is None else calendar.number_of(cycle, times).astype(np.intp)

    @cached_property
    def groups(self) -> Indices:
        groups = self.rows.dependence.groups
        is_named = groups is not None and self.rows.design.keys is not None
        if is_named or self.factor:
            return numbered(self.factor[1] if self.factor else groups)
        return np.zeros(len(self.rows.index), dtype=np.intp)

    @cached_property
    def factor(self) -> tuple[int, Indices] | None:
        """Where no group was found: a factor whose levels each have a series, as its variable and each row's level."""
        design = self.rows.design
        if self.rows.dependence.groups is not None or len(self.distinct) == len(self.times):
            return None
        for place, term in enumerate(design.encoder.terms):
            variable, *others = term.variables
            if not others and design.encoder.variables[variable].levels and not any(term.every_level):
                dummies = design.x[np.ix_(self.rows.index, design.structure.columns_of(place))]
                codes = np.rint(dummies @ np.arange(1, dummies.shape[1] + 1)).astype(np.intp)
                if not pd.MultiIndex.from_arrays([codes, self.times]).has_duplicates:
                    return variable, codes
        return None

    def _by_level(self, levels: Floats, seasons: Seasons | None, cycle: int) -> list[tuple[Term, Floats]]:
        """The `factor`'s terms, which do what groups' own levels and seasons would. `cycle` is a variable."""
        assert self.factor is not None
        place, codes = self.factor
        variable = self.rows.design.encoder.variables[place]
        spread = np.eye(len(variable.levels or ()))[:, np.unique(codes)]
        terms = [(Term(f"by {variable.label}", (place,), (True,)), spread @ levels)]
        if seasons is not None:
            term = Term(f"by {variable.label} and {seasons.cycle}", (place, cycle), (True, True))
            terms.append((term, (spread @ seasons.effects).ravel(order="F")))
        return terms

    def latest(self, values: Floats, cells: Indices) -> pd.Series:
        """For each cell that has rows, their mean at its last time."""
        frame = pd.DataFrame({"cell": cells, "time": self.times, "value": values})
        is_last = frame["time"] == frame.groupby("cell")["time"].transform("max")
        return frame[is_last].groupby("cell")["value"].mean()

    def choice(
        self,
        levels: Floats,
        cycle: str | None = None,
        seasons: Floats | None = None,
        slopes: Floats | None = None,
        curves: Sequence[tuple[Variable, Floats]] = (),
    ) -> Choice:
        """The model with these `levels` and `seasons` by group, `slopes` on the rows' own columns, and `curves`."""
        rows = self.rows
        design = rows.design
        intercept = float(levels.mean())
        added = list(curves)
        own_seasons = None
        if cycle is not None and seasons is not None:
            common = seasons.mean(axis=0)
            label = f"by {cycle}({self.column})"
            added.append((Variable(label, call(cycle, {"column": self.column}), calendar.LEVELS[cycle]), common))
            own_seasons = Seasons(str(self.column), cycle, seasons - common)
        first = len(design.encoder.variables)
        terms = [
            Term(variable.label, (first + k,), (variable.levels is not None,)) for k, (variable, _) in enumerate(added)
        ]
        variables = [*design.encoder.variables, *(variable for variable, _ in added)]
        by_level = self._by_level(levels - intercept, own_seasons, len(variables) - 1) if self.factor else []
        terms += [term for term, _ in by_level]
        encoder = replace(design.encoder, variables=variables, terms=[*design.encoder.terms, *terms])
        values = [values for _, values in (*added, *by_level)]
        own = np.concatenate([np.zeros(rows.width) if slopes is None else slopes, *values])
        extended = replace(rows, design=design.expanded_by(encoder), base=None) if terms else rows
        groups = None
        if len(levels) > 1 and design.keys is not None and not self.factor:
            groups = Groups.of(design.keys.iloc[rows.index], self.groups, levels - intercept, seasons=own_seasons)
        used = np.flatnonzero(extended.design.structure.owning(np.flatnonzero(own))).tolist()
        used = sorted({*used, *range(len(design.encoder.terms), len(encoder.terms))})
        predictor = Linear(design.family, intercept, own)
        return Choice(rows=extended, predictor=predictor, terms=used, tuning_loss=np.nan, groups=groups)


class InTimeOrder(Procedure):
    """What the methods that need a time order share."""

    doing = ""  # for a reader with no statistics
    streamed_families = ()
    selects_terms = False
    shrinks_groups = False

    def obstacle(self, rows: Rows) -> str | None:
        if not rows.dependence.ordered or not rows.can_serve(()) or not isinstance(rows.design.family, self.families):
            return (
                f"{self.name} forecasts an amount, from rows in memory and in time order. Name their time with --time."
            )
        return None

    def require_suited(self, rows: Rows) -> None:
        if obstacle := self.obstacle(rows):
            raise InputError(obstacle)


@dataclass(frozen=True)
class LastValue(InTimeOrder):
    name = "last"
    title = "Last value"
    doing = "repeating the last value"

    def choose(self, rows: Rows) -> Choice:
        timeline = Timeline(rows)
        return timeline.choice(timeline.latest(rows.design.target[rows.index], timeline.groups).to_numpy())


@dataclass(frozen=True)
class LastSeason(InTimeOrder):
    name = "seasonal"
    title = "Same season last time"
    doing = "repeating the same season's last value"

    def obstacle(self, rows: Rows) -> str | None:
        if reason := super().obstacle(rows):
            return reason
        timeline = Timeline(rows)
        has_cycle = timeline.is_dated and cycles_of(timeline.distinct)
        return None if has_cycle else "seasonal needs dates that span two years, weeks or days."

    def choose(self, rows: Rows) -> Choice:
        """A season that a group has not had yet gets its last value."""
        timeline = Timeline(rows)
        y = rows.design.target[rows.index]
        levels = timeline.latest(y, timeline.groups).to_numpy()
        if (cycle := timeline.cycle) is None:
            return timeline.choice(levels)
        period = len(calendar.LEVELS[cycle])
        latest = timeline.latest(y, timeline.groups * period + timeline.seasons(cycle, timeline.times))
        values = latest.reindex(range(len(levels) * period)).to_numpy().reshape(len(levels), period)
        return timeline.choice(levels, cycle, np.nan_to_num(values - levels[:, None]))


def without_a_model(rows: Rows) -> list[InTimeOrder]:
    """Those that suit these rows."""
    return [procedure for procedure in (LastValue(), LastSeason()) if procedure.obstacle(rows) is None]
