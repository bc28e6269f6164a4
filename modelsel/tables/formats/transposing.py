"""A table whose observations are its columns, turned so that they are rows."""

import csv
import io
from dataclasses import replace

import numpy as np

from modelsel.errors import InputError
from modelsel.tables.formats.delimited import TextGrid
from modelsel.tables.formats.grid import EMPTY, Grid, NoTableError
from modelsel.tables.options import ReadOptions


def transposed(grid: Grid, options: ReadOptions) -> TextGrid:
    """Lines of one cell above and below the table are titles and notes, and are left behind."""
    rows = np.flatnonzero(~grid.is_blank)
    wide = [row for row in rows.tolist() if len(grid.shape(row).replace(EMPTY, "")) > 1 and row not in grid.hash_rows]
    if not wide:
        raise NoTableError(f"{grid.name} has no table to transpose.")
    is_inside = (wide[0] <= rows) & (rows <= wide[-1])
    cells = [grid.cells(row) for row in rows[is_inside].tolist()]
    width = len(cells[-1])
    if len(cells[0]) == width - 1:  # as R's write.table leaves out the corner
        cells[0].insert(0, "")
    for row, own in zip(rows[is_inside].tolist(), cells, strict=True):
        if len(own) != width:
            raise InputError(f"In {grid.name}, {grid.place([row])} has {len(own)} fields where the last has {width}.")
    text, sep = io.StringIO(), grid.delimiter
    csv.writer(text, delimiter=sep).writerows(zip(*cells, strict=True))
    turned = TextGrid(grid.name, text.getvalue().encode(), replace(options, sep=sep, encoding="utf-8"))
    turned.row_word = "column"
    if not is_inside.all():
        turned.notes.append(f"Skipped {grid.place(rows[~is_inside])}, outside the table.")
    return turned
