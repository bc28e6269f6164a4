"""Settle which rows depend on one another: those that the user names, and those that the table gives away."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modelsel.design import CompleteRows, Design, Source, spelt_out
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices
from modelsel.options import Options, as_list
from modelsel.phrases import counted
from modelsel.resampling import Dependence, numbered
from modelsel.structure.clocks import MOST_UNDATED, Clock
from modelsel.structure.copies import find_copies, joined
from modelsel.structure.near_copies import NearCopies, find_near_copies
from modelsel.structure.serial import serial_correlation

_SUBJECT = re.compile(
    r"(?:id|sample|specimen|subj(?:ect)?|patient|participant|respondent|person|individual|animal)"
    r"(?:[ _.-]?(?:id|no|nr|num|number|name|code|#))?\.?",
    re.IGNORECASE,
)
_OTHER_ID = re.compile(r"(?i:id[ _.-].*|.*[ _.-]id)|.*[a-z]I[Dd]")
FEWEST_SUBJECTS, FEWEST_IDS = 5, 10


def _repeated_ids(table: pd.DataFrame) -> list[str]:
    """The columns that are named as ids and have repeats, the likeliest first. With few values, one is a factor."""
    found = []
    for name in table.columns.drop_duplicates(keep=False).tolist():
        if name[-1:].isdigit() or not ((subject := _SUBJECT.fullmatch(name.strip())) or _OTHER_ID.fullmatch(name)):
            continue
        values = table[name].dropna().unique()
        if values.dtype.kind == "f" and np.any(values != np.round(values)):
            continue
        # Subjects 1 to 6 are people; Art, Law and Music are not.
        is_numbered = subject and all(re.search(r"\d", str(value)) for value in values[:FEWEST_IDS])
        if (FEWEST_SUBJECTS if is_numbered else FEWEST_IDS) <= len(values) < table[name].count():
            found.append((not subject, len(values), name))
    return [name for *_, name in sorted(found)]


def with_repeated_id(source: Source, settle: Callable[..., Source], options: Options) -> Source:
    """Take a repeated id for the group, unless the user models it. `settle` gives a table its `roles` anew."""
    if not options.looks_for("group") or "time" in source.roles:
        return source
    named = (column for column in source.roles.values() if isinstance(column, str))
    spoken_for = {*spelt_out(source.table, as_list(options.keep)), *source.response_inputs, *named}
    for name in _repeated_ids(source.table):
        if name in spoken_for or source.inputs == [name]:
            continue
        grouped = settle(source.table, roles={**source.roles, "group": name})
        if name not in grouped.inputs:
            note = Note(
                "group",
                f"{name} looks like an id, and it repeats. Its rows stay in one fold, so that errors are those for a "
                "new one, and it is not a predictor. To treat the rows as independent, give --group none.",
            )
            return replace(grouped, roles=source.roles, notes=[*grouped.notes, note], repeated_id=name)
    return source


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
    copies = None if options.is_off("group") else find_copies(design.x, design.y)
    if copies is not None:
        stay = options.draws_own_folds or "time" in roles
        notes.append(_copies_note(len(design) - int(copies.max()) - 1, stay))
        units = copies if stay else units
    if "group" in roles or source.repeated_id:
        codes = numbered(roles["group"] if "group" in roles else source.table[source.repeated_id].iloc[rows.positions])
        groups = numbered(np.where(codes < 0, -1 - np.arange(len(codes)), codes))  # a row with no id is alone
        units = groups if units is not copies else numbered(joined(groups, units))
        column = source.repeated_id or _name(source.roles["group"], "group")
        return Finding(Dependence(units, groups=groups, column=column))
    near = find_near_copies(design.table, design.y, firsts(units)) if options.looks_for("group") else None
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
    return Dependence(numbered(earliest[units]), ordered=True, column=name)


def _strongest_series(
    source: Source, design: Design, rows: Indices, dated: Mapping[Clock, Floats]
) -> tuple[float, Clock] | None:
    """The clock by which successive errors among `rows` correlate most, if they do by any."""
    found = []
    for clock, times in dated.items():
        is_predictor = any(name in source.inputs for name in clock.columns[:1])
        correlation = serial_correlation(design.x, design.target, rows, times, is_predictor)
        if correlation and np.isnan(times).mean() < MOST_UNDATED:
            found.append((correlation, clock))
    return max(found, key=lambda series: series[0], default=None)


def _series_note(correlation: float, clock: Clock, options: Options) -> Note:
    repeats = " --repeats has no effect on such folds." if options.repeats > 1 else ""
    return Note(
        "series",
        f"In the order of {clock.name}, each row's error is like its neighbour's (correlation {correlation:.2f}), so "
        f"every fold is predicted from earlier rows alone.{repeats} To shuffle the rows, give --time none.",
    )
