"""From the decisions about groups, copies and time to the units that folds are dealt in."""

from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.decisions.understanding import Understanding
from modelsel.numerics.arrays import Floats, Indices
from modelsel.resampling import Dependence, numbered
from modelsel.structure.copies import joined
from modelsel.structure.groups import group_numbers


def dependence_of(table: Understanding) -> Dependence:
    units = _units(table)
    ordered = _in_time_order(table, units)
    if not table.is_grouped:
        return ordered or Dependence(units, groups=None if table.ties.near is None else units)
    source = table.source
    rows = table.designed.rows
    columns = list(source.group_columns)
    keys = (
        source.table[columns].iloc[rows.positions]
        if source.found_groups
        else pd.DataFrame({"group": rows.roles["group"]})
    )
    groups = group_numbers(keys)
    name = columns[0] if len(columns) == 1 else None if columns else _name(source.roles["group"], "group")
    together = Dependence(groups if table.ties.copies is None else numbered(joined(groups, units)))
    return replace(ordered or together, groups=groups, group=name, is_found=bool(source.found_groups))


def ranks_in_time(table: Understanding) -> Indices | None:
    ordered = _in_time_order(table, _units(table))
    return None if ordered is None else ordered.units


def are_counted_cases(table: Understanding) -> bool:
    """The cases of one counted row are alike, and yet independent."""
    return table.is_whole and len(table.designed.design) > len(table.rows.response)


def distinct_rows(table: Understanding) -> Indices:
    """The first row of each unit of copies. Units are numbered as they first appear."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(_units(table)), prepend=-1))


def _units(table: Understanding) -> Indices:
    ties = table.ties
    units = np.arange(len(table.designed.design)) if ties.copies is None else ties.copies
    if ties.runs is not None:
        return numbered(ties.runs[np.unique(units, return_index=True)[1]][units])
    return units if ties.near is None else ties.near.units[units]


def _in_time_order(table: Understanding, units: Indices) -> Dependence | None:
    roles = table.designed.rows.roles
    if "time" in roles:
        return _ordered_by(roles["time"], units, _name(table.source.roles["time"], "time"))
    clock = table.ties.clock
    return None if clock is None else _ordered_by(table.times(clock), units, clock.name)


def _ordered_by(times: Floats, units: Indices, name: str) -> Dependence:
    """A copy takes the time of its earliest twin, so it is never predicted from one. A row with no date only trains."""
    earliest = np.full(units.max() + 1, np.inf)
    np.minimum.at(earliest, units, np.nan_to_num(times, nan=-np.inf))
    return Dependence(numbered(earliest[units]), ordered=True, time=name)


def _name(named: object, role: str) -> str:
    return named if isinstance(named, str) else str(getattr(named, "name", None) or role)
