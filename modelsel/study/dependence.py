"""Settle which rows depend on one another: those that the user names, and those that the table gives away."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.design.cleaning import clean
from modelsel.design.design import Design
from modelsel.design.source import CompleteRows, Source
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats, Indices
from modelsel.phrases import counted
from modelsel.resampling.copies import find_copies, joined
from modelsel.resampling.folds import Dependence, numbered
from modelsel.resampling.near_copies import find_near_copies
from modelsel.resampling.serial import serial_correlation
from modelsel.study.declaring import as_list
from modelsel.study.options import Options
from modelsel.tables import column_kinds

_SUBJECT = re.compile(
    r"(?:id|sample|specimen|subj(?:ect)?|patient|participant|respondent|person|individual|animal)"
    r"(?:[ _.-]?(?:id|no|nr|num|number|name|code|#))?\.?",
    re.IGNORECASE,
)
_OTHER_ID = re.compile(r"(?i:id[ _.-].*|.*[ _.-]id)|.*[a-z]I[Dd]")
_BIRTH = re.compile(r"birth|born|\bdob\b", re.IGNORECASE)
_PERIODS = ("date", "period", "year", "quarter", "month", "week", "day")
FEWEST_SUBJECTS, FEWEST_IDS = 5, 10
PROBED_ROWS = 200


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
    spoken_for = {*as_list(options.keep), *source.response_inputs, *named}
    for name in _repeated_ids(source.table):
        if name in spoken_for or source.inputs == [name]:
            continue
        grouped = settle(source.table, roles={**source.roles, "group": name})
        if name not in grouped.inputs:
            note = (
                f"{name} looks like an id, and it repeats. Its rows stay in one fold, so that errors are those for a "
                "new one, and it is not a predictor. To treat the rows as independent, give --group none."
            )
            return replace(grouped, roles=source.roles, notes=[*grouped.notes, note], repeated_id=name)
    return source


def settle_dependence(
    source: Source, complete: CompleteRows, design: Design, options: Options, notes: list[str]
) -> Dependence:
    roles, units = complete.roles, np.arange(len(design))
    copies = None if options.is_off("group") else find_copies(design.x, design.y)
    if copies is not None:
        count = len(design) - int(copies.max()) - 1
        notes.append(
            f"{counted(count, 'row')} {'is an exact copy of another' if count == 1 else 'are exact copies of others'}. "
            + (
                "Copies stay in one fold, so that no row is predicted from its twin; --group none lets them part."
                if options.draws_own_folds or "time" in roles
                else "These folds are used as they are and may part copies, which flatters cross-validated errors."
            )
        )
        units = copies if options.draws_own_folds or "time" in roles else units
    if "group" in roles or source.repeated_id:
        labels = roles["group"] if "group" in roles else source.table[source.repeated_id].iloc[complete.positions]
        codes = numbered(labels)
        groups = numbered(np.where(codes < 0, -1 - np.arange(len(codes)), codes))  # a row with no id is alone
        units = groups if units is not copies else numbered(joined(groups, units))
        return Dependence(units, groups=groups, column=source.repeated_id or _name(source.roles["group"], "group"))
    near = find_near_copies(design.table, design.y, _firsts(units)) if options.looks_for("group") else None
    if near is not None:
        units = near[units]
        notes.append(
            f"The {len(design):,} rows look like repeated measurements of {near.max() + 1:,} things. Near copies stay "
            "in one fold, so that errors are those for a new one. To treat the rows as independent, give --group none."
        )
    if "time" in roles:
        return _in_time_order(roles["time"], units, _name(source.roles["time"], "time"))
    if options.looks_for("time") and (series := _strongest_series(source, complete, design, _firsts(units))):
        correlation, name, times = series
        repeats = " --repeats has no effect on such folds." if options.repeats > 1 else ""
        notes.append(
            f"In the order of {name}, each row's error is like its neighbour's (correlation {correlation:.2f}), so "
            f"every fold is predicted from earlier rows alone.{repeats} To shuffle the rows, give --time none."
        )
        return _in_time_order(times, units, name)
    return Dependence(units, groups=None if near is None else units)


def _name(given: object, role: str) -> str:
    return given if isinstance(given, str) else str(getattr(given, "name", None) or role)


def _firsts(units: Indices) -> Indices:
    """Each unit's first row, where units are numbered as they first appear."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(units), prepend=-1))


def _in_time_order(times: Floats, units: Indices, name: str) -> Dependence:
    """A copy takes the time of its earliest twin, so it is never predicted from one. A row with no date only trains."""
    earliest = np.full(units.max() + 1, np.inf)
    np.minimum.at(earliest, units, np.nan_to_num(times, nan=-np.inf))
    return Dependence(numbered(earliest[units]), ordered=True, column=name)


def _strongest_series(
    source: Source, complete: CompleteRows, design: Design, rows: Indices
) -> tuple[float, str, Floats] | None:
    found = []
    for names, every_time in _dates(source):
        times = every_time[complete.positions]
        correlation = serial_correlation(design.x, design.target, rows, times, names[0] in source.inputs)
        if correlation and np.isnan(times).mean() < 0.1:
            found.append((correlation, " and ".join(names), times))
    return max(found, key=lambda series: series[0], default=None)


def _dates(source: Source) -> Iterator[tuple[list[str], Floats]]:
    """Each way to date the rows: by their index, by a column of dates, or by periods that no other row has."""
    table = source.table
    if isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex):
        yield [str(table.index.name or "index")], pd.Series(table.index).rank(method="dense").to_numpy()
    head = table.iloc[:PROBED_ROWS].select_dtypes(exclude="number")
    names = [name for name, kind in zip(head.columns, column_kinds(head), strict=True) if kind == "date"]
    # A year that the user models on purpose, or that is all there is to model, is a predictor like any other.
    spared = source.inputs if source.names_predictors or len(source.inputs) == 1 else []
    periods = [name for word in _PERIODS for name in table.columns if name.lower() == word]
    periods = [name for name in periods if name not in (*names, *spared, *source.response_inputs)]
    for name in names:
        if name not in source.response_inputs and not _BIRTH.search(name):
            with suppress(InputError):  # a column that cannot be read dates nothing
                yield [name], clean(table, [name])[name].to_numpy(dtype=float)
    periods = [name for name in periods if table[name].dtype.kind in "iuf" or _sorts_by_year(table[name])]
    for count in range(1, len(periods) + 1):
        ranks = table.groupby(periods[:count], observed=True).ngroup().to_numpy(dtype=float)
        if pd.Series(ranks).dropna().is_unique:
            yield periods[:count], ranks
            return


def _sorts_by_year(column: pd.Series) -> bool:
    """Text sorts as time does if it has one width and the year leads, as in 1959Q1."""
    cells = column.head(PROBED_ROWS).dropna().astype(str)
    return bool(cells.str.match(r"[12]\d{3}\D").all() and cells.str.len().nunique() == 1)
