"""Deciding, once, how each column is read."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any
from zoneinfo import available_timezones

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.tables.columns.kinds import cell_kind, may_hold_dates
from modelsel.tables.columns.names import match_column
from modelsel.tables.columns.plan import PLAIN, Column, Plan, recorded_column, recorded_plan
from modelsel.tables.columns.reading import Cells, missing_numbers
from modelsel.tables.provenance import origin
from modelsel.tables.values.dates import day_comes_first, first_year_of, is_year_last, zone_of
from modelsel.tables.values.numbered_dates import are_day_numbers
from modelsel.tables.values.numerals import MISSING_MARKS

_PLAN_KINDS = {"factor": "text", "label": "text", "date": "date", "duration": "duration"}
_PLAIN_LEVEL = re.compile(r"[\d.+-]+(?:[eE][+-]?\d+)?")


def learn_plan(frame: pd.DataFrame, names: Iterable[str], factors: Collection[str] = ()) -> Plan:
    """The plan of these columns. Among `factors`, a column of numbers and words is text and not a fault."""
    recorded, wanted = recorded_plan(frame), set(names)
    # A value that the reader took as missing, and that the user has since put back, is data.
    used = frame.loc[:, frame.columns.isin(wanted)] if recorded.na else frame
    na = [mark for mark in recorded.na if not used.isin([mark, *missing_numbers((mark,), None)]).any(axis=None)]
    plan, columns = Plan({}, recorded.decimal, tuple(na)), {}
    suspects = may_hold_dates(frame)
    for position, (name, dtype) in enumerate(zip(map(str, frame.columns.tolist()), frame.dtypes.tolist(), strict=True)):
        if name in wanted and (dtype.kind not in "iuf" or name in recorded.columns or suspects[position]):
            cells = Cells(frame, frame.iloc[:, position], plan)
            how = decide(cells, name in factors)
            missing = tuple(code for code in how.missing if not (cells.column == code).any())
            columns[name] = replace(how, missing=missing, largest=0.0)
    return replace(plan, columns={name: column for name, column in columns.items() if column != PLAIN})


def decide(cells: Cells, is_factor: bool = False) -> Column:
    """What the cells show, with what the reader saw in them before they became numbers or dates."""
    kind = cell_kind(cells)
    kind = "text" if kind == "mixed" and is_factor else _PLAN_KINDS.get(kind, "number")
    seen = recorded_column(cells.frame, cells.name, cells.column)
    if getattr(cells.column.dtype, "tz", None):
        return Column(kind, zone=_zone_of_times(cells.column))
    if cells.is_numeric or cells.column.dtype.kind == "M":
        return seen if seen.kind in (kind, "duration") else Column(kind)
    distinct = cells.sample or cells.distinct
    if kind == "text":
        return Column(kind, literal=tuple(dict.fromkeys([*seen.literal, *_deceptive_levels(distinct.cells)])))
    if kind == "date":
        texts = [cell for cell in distinct.cells if isinstance(cell, str)]
        day_first = day_comes_first(texts) if any(map(is_year_last, texts)) else None
        return Column(kind, day_first=day_first, first_year=first_year_of(texts), zone=zone_of(texts))
    if kind == "duration":
        return Column(kind)
    reading = distinct.numbers
    is_whole = bool(reading.thousands and not (np.nan_to_num(reading.values, posinf=0, neginf=0) % 1).any())
    return Column(kind, reading.unit or seen.unit, reading.thousands, is_whole)


def _zone_of_times(times: pd.Series) -> str:
    """A place's name, which every database knows, or else an offset."""
    name = str(times.dt.tz)
    return name if "/" in name and name in available_timezones() else zone_of(list(map(str, times.dropna()[:1000])))


def _deceptive_levels(cells: list[Any]) -> list[str]:
    """Those such as NA, and those that are one number spelt in two ways, such as 1.1 and 1.10."""
    numerals = [cell for cell in cells if isinstance(cell, float) or _PLAIN_LEVEL.fullmatch(cell)]
    values = pd.Series(pd.to_numeric(np.array(numerals, dtype=object), errors="coerce"))
    twins = np.flatnonzero(values.duplicated(keep=False) & values.notna())
    return [*(cell for cell in cells if cell in MISSING_MARKS), *(str(numerals[at]) for at in twins)]


def usable_column(frame: pd.DataFrame, name: str, plan: Plan | None = None) -> pd.Series:
    """A column as float64, as a Categorical of stripped strings, or as datetime64: by `plan`, or as it looks."""
    name = match_column(frame, name)
    plan = learn_plan(frame, [name]) if plan is None else plan
    cells, how = Cells(frame, _only_column(frame, name), plan), plan[name]
    if how.kind == "unknown":
        is_plain = cells.is_numeric and (origin(frame).name is None or not are_day_numbers(cells.column).any())
        how = PLAIN if is_plain else replace(decide(cells), first_year=how.first_year, in_utc=how.in_utc)
        how = PLAIN if how.kind == "text" else how
    return pd.Series(cells.read(how), index=frame.index, name=name)


def _only_column(frame: pd.DataFrame, name: str) -> pd.Series:
    if frame.columns.is_unique and name in frame.columns:
        return frame[name]
    positions = [position for position, other in enumerate(frame.columns) if str(other) == name]
    if len(positions) > 1:
        places = " and ".join(str(position + 1) for position in positions)
        raise InputError(f'Columns {places} share the name "{name}". Give each a name of its own.')
    return frame.iloc[:, positions[0]]
