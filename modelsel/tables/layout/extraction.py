"""Taking the table out of a grid."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from modelsel.tables.columns.cleaning import clean_columns
from modelsel.tables.formats.grid import Grid
from modelsel.tables.layout.locating import find_layout
from modelsel.tables.layout.summaries import find_summaries
from modelsel.tables.options import ReadOptions


@dataclass
class Table:
    """One file's table, before its columns are named and its row labels are set apart."""

    frame: pd.DataFrame
    names: list[str] | None
    lines: np.ndarray
    written: pd.DataFrame | None = None
    decimal: str | None = None
    format: str = ""
    notes: list[str] = field(default_factory=list)


def extract_table(grid: Grid, options: ReadOptions, keep_written: bool) -> Table:
    """With `keep_written`, rows of empty fields amid the data stay, so that output lines up with input."""
    layout = find_layout(grid, options.header)
    rows, columns, notes = layout.rows, layout.columns, list(layout.notes)
    decimal = options.decimal or grid.decimal_mark(rows, [column for column in columns if column in layout.numeric])
    empty = layout.empty_rows
    if keep_written:
        is_record = grid.widths[empty] >= grid.widths[rows].min()
        if len(columns) == 1:  # here an empty line is an empty field, unless the file is double-spaced
            is_record[:] = grid.row_word == "row" or len(empty) < len(rows) - 1 or len(rows) <= 2
        rows, empty = np.union1d(rows, empty[is_record]), empty[~is_record]
    if len(empty):
        notes.append(f"Skipped the empty {grid.place(empty)}.")

    parsed = grid.parse(rows, layout.numeric, decimal)
    if len(columns) < parsed.shape[1]:
        margin = parsed.drop(columns=columns).dropna(axis="columns", how="all").columns
        if len(margin):
            places = ", ".join(map(grid.column_name, margin))
            notes.append(f"Skipped what stands beside the table, in column{'s' * (len(margin) > 1)} {places}.")
        parsed = parsed[columns]
    titles = [name or f"V{at + 1}" for at, name in enumerate(layout.names or [""] * len(columns))]
    frame, remarks = clean_columns(parsed, titles, decimal, options.na)

    summaries, doubted = find_summaries(frame, decimal)
    for position, label in doubted.items():
        place = grid.place([rows[position]])
        notes.append(f'Kept "{label}" on {place} as data, since its numbers do not summarise the other rows.')
    if 0 < len(summaries) < len(rows):
        labels = ", ".join(list(dict.fromkeys(summaries.values()))[:4])
        notes.append(f"Skipped {grid.place(rows[list(summaries)])} as a summary of other rows: {labels}.")
        rows = np.delete(rows, list(summaries))
        frame, remarks = clean_columns(grid.parse(rows, layout.numeric, decimal)[columns], titles, decimal, options.na)

    written = grid.as_written(rows)[columns] if keep_written else None
    return Table(frame, layout.names, grid.lines[rows], written, decimal, notes=notes + remarks)
