"""Settle which rows depend on one another: those that the user names, and those that the table gives away."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import CompleteRows, Design, Source
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices
from modelsel.options import Options
from modelsel.phrases import counted, listed
from modelsel.resampling import Dependence, numbered
from modelsel.structure.clocks import MOST_UNDATED, Clock, ends_the_response
from modelsel.structure.copies import find_copies, joined
from modelsel.structure.groups import Grouping, group_numbers
from modelsel.structure.leaks import without_columns
from modelsel.structure.near_copies import NearCopies, find_near_copies
from modelsel.structure.serial import serial_correlation

# A column that only numbers the rows may merely follow the way in which they were sorted.
COUNTER_CORRELATION = 0.4


@dataclass(frozen=True, eq=False)
class Finding:
    """How some rows depend on one another, with the `near` copies or the `clock` that showed it."""

    dependence: Dependence
    near: NearCopies | None = None
    clock: Clock | None = None


def find_dependence(
    source: Source, rows: CompleteRows, design: Design, clocks: Sequence[Clock], options: Options, notes: list[Note]
) -> Finding:
    """Each clock's times are among the rows' roles."""
    roles, units = rows.roles, np.arange(len(design))
    # The cases of one counted row are alike, and yet independent.
    are_cases = len(np.unique(rows.positions)) < len(design)
    copies = None if options.is_off("group") or are_cases else find_copies(design.x, design.y)
    if copies is not None:
        stay = options.draws_own_folds or "time" in roles
        notes.append(_copies_note(len(design) - int(copies.max()) - 1, stay))
        units = copies if stay else units
    if "group" in roles:
        groups, columns = group_numbers(pd.DataFrame({"group": roles["group"]})), source.group_columns
        name = _name(source.roles["group"], "group") if "group" in source.roles else None
        name = columns[0] if len(columns) == 1 else name
        grouped: dict[str, Any] = {"groups": groups, "group": name, "is_found": bool(source.found_groups)}
        if "time" in roles or clocks:
            role, time = (clocks[0].role, clocks[0].name) if clocks else ("time", _name(source.roles["time"], "time"))
            return Finding(replace(_in_time_order(roles[role], units, time), **grouped), clock=next(iter(clocks), None))
        return Finding(Dependence(groups if units is not copies else numbered(joined(groups, units)), **grouped))
    near = (
        find_near_copies(design.table, design.y, firsts(units))
        if options.looks_for("group") and not are_cases
        else None
    )
    if near is not None:
        units = near.units[units]
        text = (
            f"The {len(design):,} rows look like repeated measurements of {near.units.max() + 1:,} things. Near copies "
            "stay in one fold, so that errors are those for a new one. To treat the rows as independent, give "
            "--group none."
        )
        notes.append(Note("group", text))
    if "time" in roles:
        return Finding(_in_time_order(roles["time"], units, _name(source.roles["time"], "time")), near)
    if series := _strongest_series(source, design, firsts(units), {clock: roles[clock.role] for clock in clocks}):
        notes.append(_series_note(*series, options))
        return Finding(_in_time_order(roles[series[1].role], units, series[1].name), near, series[1])
    return Finding(Dependence(units, groups=None if near is None else units), near)


def _copies_note(count: int, stay: bool) -> Note:
    what = f"{counted(count, 'row')} {'is an exact copy of another' if count == 1 else 'are exact copies of others'}."
    kept = "Copies stay in one fold, so that no row is predicted from its twin; --group none lets them part."
    parted = "These folds are used as they are and may part copies, which flatters cross-validated errors."
    return Note("copies", f"{what} {kept if stay else parted}")


def _name(given: object, role: str) -> str:
    return given if isinstance(given, str) else str(getattr(given, "name", None) or role)


def firsts(units: Indices) -> Indices:
    """Each unit's first row, where units are numbered as they first appear."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(units), prepend=-1))


def _in_time_order(times: Floats, units: Indices, name: str) -> Dependence:
    """A copy takes the time of its earliest twin, so it is never predicted from one. A row with no date only trains."""
    earliest = np.full(units.max() + 1, np.inf)
    np.minimum.at(earliest, units, np.nan_to_num(times, nan=-np.inf))
    return Dependence(numbered(earliest[units]), ordered=True, time=name)


def _strongest_series(
    source: Source, design: Design, rows: Indices, dated: Mapping[Clock, Floats]
) -> tuple[float, Clock] | None:
    """The clock by which successive errors among `rows` correlate most, if they do by any."""
    found, x = [], design.x
    if source.dated_by:  # its trend and seasons would hide the very order that they follow
        undated = without_columns(design.encoder, [source.dated_by])
        x = undated.encode(design.table) if undated.terms else np.zeros((len(x), 1))
    for clock, times in dated.items():
        starts = (own for other, own in dated.items() if other.plan and other.name != clock.name)
        if clock.plan and ends_the_response(times, starts, design.y):
            continue
        is_predictor = any(name in source.inputs and name != source.dated_by for name in clock.columns[:1])
        correlation = serial_correlation(x, design.target, rows, times, is_predictor)
        if clock.only_counts and correlation and (correlation < COUNTER_CORRELATION or _is_sorted_by(design)):
            continue
        if correlation and np.isnan(times).mean() < MOST_UNDATED:
            found.append((correlation, clock))
    return max(found, key=lambda series: series[0], default=None)


def _is_sorted_by(design: Design) -> bool:
    """Whether the rows are in the order of their response."""
    steps = np.diff(design.y)
    return bool(max(np.mean(steps >= 0), np.mean(steps <= 0)) > 0.95)


def group_note(found: Grouping, count: int, time: str | None) -> Note:
    names = listed(found.columns)
    what = f"Rows with the same {names} belong together, in {counted(count, 'group')}"
    what += f", and {names} is no predictor." if found.is_label else "."
    if time is None:
        how = "A group stays in one fold, so that errors are those for a new one."
    else:
        how = (
            f"With {time} they make a panel, so every fold is predicted from earlier rows of the same "
            "groups. "
            "For the error on a new group instead, give --time none."
        )
    return Note("group", f"{what} {how} To treat the rows as independent, give --group none.")


def _series_note(correlation: float, clock: Clock, options: Options) -> Note:
    repeats = " --repeats has no effect on such folds." if options.repeats > 1 else ""
    return Note(
        "series",
        f"In the order of {clock.name}, each row's error is like its neighbour's (correlation {correlation:.2f}), so "
        f"every fold is predicted from earlier rows alone.{repeats} To shuffle the rows, give --time none.",
    )
