"""Naming the columns, setting row labels apart, and putting several files' tables side by side."""

import re
from pathlib import PurePath

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.tables.formats.sources import STANDARD_INPUT
from modelsel.tables.layout.extraction import Table
from modelsel.tables.values.dates import MONTH, QUARTER
from modelsel.tables.values.distinct import cell_text, folded, tidy_text

_PARTS_OF_YEARS = {
    "month": re.compile(MONTH, re.IGNORECASE),
    "quarter": re.compile(QUARTER, re.IGNORECASE),
    "period": re.compile(r"[0-5]?\d"),
}


def assemble(files: list[str], tables: list[Table]) -> tuple[pd.DataFrame, pd.DataFrame | None, list[str]]:
    """One frame, its cells as written if the tables kept them, and the columns that are formatted as percentages."""
    _require_same_rows(files, tables)
    labels: pd.Index | None = None
    frames: list[pd.DataFrame] = []
    written: list[pd.DataFrame] = []
    fractions: list[str] = []
    for file, table in zip(files, tables, strict=True):
        _name_year_and_period(table)
        own_labels = _row_labels(table)
        if own_labels is not None and labels is not None and not own_labels.equals(labels):
            raise InputError(f"The row labels of {file} differ from those before it. Put the rows in the same order.")
        labels = labels if own_labels is None else own_labels
        names = _column_names(file, table, before=sum(frame.shape[1] for frame in frames))
        frame = table.frame.set_axis(names, axis="columns")
        fractions += [names[position] for position in table.fractions]
        if own_labels is not None:
            frame, names[0] = frame.iloc[:, 1:], ""
            table.notes.append("The first column has no name, and was taken as row labels.")
        if table.written is not None:
            written.append(table.written.set_axis(table.names or names, axis="columns"))
        frames.append(_without_shared_columns(frame, frames, table.notes))

    frame = frames[0] if len(frames) == 1 else pd.concat(frames, axis="columns")
    frame.index = pd.RangeIndex(len(frame)) if labels is None else labels
    return frame, pd.concat(written, axis="columns").set_axis(frame.index) if written else None, fractions


def _require_same_rows(files: list[str], tables: list[Table]) -> None:
    if len({len(table.frame) for table in tables}) > 1:
        counts = ", ".join(f"{file} has {len(table.frame)}" for file, table in zip(files, tables, strict=True))
        raise InputError(f"Files set side by side must have the same number of rows, but {counts}.")
    # An empty line in a file of one column may be a missing value, and skipping it would pair the wrong rows.
    gaps = {
        file: np.diff(table.lines).tobytes()
        for file, table in zip(files, tables, strict=True)
        if len(tables) > 1 and table.frame.shape[1] == 1 and (np.diff(table.lines) > 1).any()
    }
    if len(set(gaps.values())) > 1:
        raise InputError(
            f"{' and '.join(gaps)} have empty lines in different places, so their rows cannot be paired. "
            "Write NA for a missing value, or remove the lines."
        )


def _column_names(file: str, table: Table, before: int) -> list[str]:
    width = table.frame.shape[1]
    if table.names is not None:
        return [name or f"Unnamed: {before + position}" for position, name in enumerate(table.names)]
    if width == 1 and file != STANDARD_INPUT:
        return [PurePath(file).stem]
    return [f"V{before + position + 1}" for position in range(width)]


def _name_year_and_period(table: Table) -> None:
    """Statistical offices leave the columns that date the rows without names."""
    if table.names is None or table.names[:2] != ["", ""] or {"year", *_PARTS_OF_YEARS} & {*map(folded, table.names)}:
        return
    years, parts = ([tidy_text(cell_text(cell)) for cell in table.frame.iloc[:, at].dropna().unique()] for at in (0, 1))
    are_years = all(re.fullmatch(r"(?:1[5-9]|2[01])\d\d", year) for year in years)
    for name, form in _PARTS_OF_YEARS.items():
        if parts and are_years and all(map(form.fullmatch, parts)):
            table.names[:2] = "year", name
            table.frame.isetitem(0, table.frame.iloc[:, 0].ffill())  # a year may be written in its first row alone
            table.notes.append(f'The first two columns have no names, and were called "year" and "{name}".')


def _row_labels(table: Table) -> pd.Index | None:
    """The first column, if it has no name and tells the rows apart."""
    if table.names is None or len(table.names) < 2 or table.names[0]:
        return None
    column = table.frame.iloc[:, 0]
    if column.hasnans or not column.is_unique:
        return None
    if column.dtype.kind in "iuf":
        is_whole = (column.abs() < 2**53).all() and (column == column.round()).all()
        return pd.Index(column.to_numpy(dtype="int64")) if is_whole else None
    return pd.Index([tidy_text(cell_text(label)) for label in column.tolist()])


def _without_shared_columns(frame: pd.DataFrame, earlier: list[pd.DataFrame], notes: list[str]) -> pd.DataFrame:
    """Keep one copy of a column, such as an id, that several files hold."""
    for other in earlier:
        for name in frame.columns.intersection(other.columns):
            if frame[name].equals(other[name]):
                frame = frame.drop(columns=name)
            else:
                notes.append(f'Column "{name}" differs from that of an earlier file. Rows were paired by position.')
    return frame
