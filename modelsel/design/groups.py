"""A shrunken intercept for each group that a model has seen."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from modelsel.design import calendar
from modelsel.design.intervals import Calibration
from modelsel.design.variables import places_among
from modelsel.numerics.arrays import Floats, Indices
from modelsel.tables.values.distinct import as_factor


@dataclass(frozen=True, eq=False)
class Seasons:
    """What each group adds in each season of the `cycle`, which is a part of the date in `column`."""

    column: str
    cycle: str
    effects: Floats

    def shifts(self, table: pd.DataFrame, places: Indices) -> Floats:
        seasons = calendar.number_of(self.cycle, table[self.column].to_numpy())
        return np.where(places < 0, 0.0, self.effects[places, np.nan_to_num(seasons).astype(np.intp)])


@dataclass(frozen=True, eq=False)
class Groups:
    """`keys` has, for each column that tells groups apart, its value in each group. The `intercepts` add to the linear
    predictor, as do any `slopes` times their columns, and the intercepts of any `inner` groups. `intervals` are those
    of a known group's rows."""

    keys: dict[str, list[str]]
    intercepts: Floats
    intervals: Calibration | None = None
    slopes: dict[str, Floats] = field(default_factory=dict)
    inner: "Groups | None" = None
    seasons: Seasons | None = None

    @staticmethod
    def of(
        keys: pd.DataFrame,
        numbers: Indices,
        intercepts: Floats,
        slopes: dict[str, Floats] | None = None,
        seasons: Seasons | None = None,
    ) -> "Groups":
        """From the keys and the group numbers of some rows."""
        firsts = keys.iloc[np.unique(numbers, return_index=True)[1]]
        is_named = firsts.notna().all(axis=1).to_numpy()
        names = {str(name): list(as_factor(column.array)[is_named]) for name, column in firsts.items()}
        own = {name: values[is_named] for name, values in (slopes or {}).items()}
        seasons = seasons and replace(seasons, effects=seasons.effects[is_named])
        return Groups(names, intercepts[is_named], slopes=own, seasons=seasons)

    @property
    def reads_predictors(self) -> bool:
        return bool(self.slopes or self.inner or self.seasons)

    @property
    def columns(self) -> list[str]:
        return list(self.keys) if self.inner is None else self.inner.columns

    @cached_property
    def coded(self) -> list[tuple[Indices, list[str]]]:
        """For each column, the groups' places among its distinct values, and those values."""
        found = (pd.factorize(np.array(values, dtype=object)) for values in self.keys.values())
        return [(codes, values.tolist()) for codes, values in found]

    def places(self, table: pd.DataFrame) -> Indices:
        """Each row's group, or −1 for a new one."""
        if not set(self.keys) <= set(table.columns):
            return np.full(len(table), -1)
        rows = []
        for name, (_, values) in zip(self.keys, self.coded, strict=True):
            factor = as_factor(table[name].array)
            rows.append(np.array([*places_among(values, factor.categories), -1])[factor.codes])
        known = pd.MultiIndex.from_arrays([codes for codes, _ in self.coded])
        return np.asarray(known.get_indexer(pd.MultiIndex.from_arrays(rows)))

    def shifts(self, table: pd.DataFrame) -> Floats:
        """What each row's group adds to its linear predictor, which is nothing for a new one."""
        places = self.places(table)
        shifts = np.concatenate([self.intercepts, np.zeros((1, *self.intercepts.shape[1:]))])[places]
        for name, slopes in self.slopes.items():
            shifts = shifts + np.append(slopes, 0)[places] * table[name].to_numpy()
        if self.seasons is not None:
            shifts = shifts + self.seasons.shifts(table, places)
        return shifts if self.inner is None else shifts + self.inner.shifts(table)
