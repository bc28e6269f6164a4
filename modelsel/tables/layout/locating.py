"""Where in a grid the table lies."""

import re
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from modelsel.errors import InputError
from modelsel.tables.formats.grid import EMPTY, MISSING, NUMBER, WORD, Grid, NoTableError
from modelsel.tables.layout import headers
from modelsel.tables.layout.body import Body, count_data_rows
from modelsel.tables.values.numerals import SPREADSHEET_ERRORS

_MOST_SUBHEADERS = 3
_REMARK_AFTER_NUMBER = re.compile(f"[{NUMBER}{MISSING}]{WORD}+{EMPTY}*")
_NO_HEADER = "If that is data, give --header 0."


@dataclass(frozen=True)
class Layout:
    header_line: int  # 0 if there is none
    rows: np.ndarray
    columns: list[int]
    names: list[str] | None  # one for each of `columns`, "" where the header has none
    numeric: set[int]
    empty_rows: np.ndarray  # amid the data
    notes: list[str]


def find_layout(grid: Grid, rows: np.ndarray, comments: list[int], header: int | None) -> Layout:
    """The table among `rows`. `header` is the line that holds the names, 0 if none does, or None to detect it."""
    notes: list[str] = []
    header_row = _row_on_line(grid, header) if header else None
    candidates = rows if header_row is None else rows[rows > header_row]
    if len(candidates) == 0:
        raise NoTableError(f"{grid.name} has no rows of data{f' below {grid.row_word} {header}' if header else ''}.")
    body = Body(grid, candidates)

    names = None
    if header_row is not None:
        names = grid.cells(header_row)
        names = (header_row in comments and headers.names_in_comment(names, body.width)) or names
    elif header is None:
        header_row, names, candidates = _detect_header(body, rows, comments, notes)
    else:
        first_wide = next((at for at, row in enumerate(rows.tolist()) if body.is_wide(row)), 0)
        candidates = rows[_first_of_data(body, rows, first_wide) :]
    start = candidates[0] if header_row is None else header_row
    if len(above := rows[rows < start]):
        notes.append(f"Skipped {grid.place(above)} above the table: {grid.excerpt(above[0])}.")
    if comments := [row for row in comments if row != header_row]:
        notes.append(f"Skipped the comments on {grid.place(comments)}.")
    if names is not None and header_row is not None:
        below, candidates = candidates, _without_more_headers(body, header_row, candidates, notes)
        for neighbour in (header_row - 1, header_row + 1):
            if neighbour in above or (neighbour in below[:1] and neighbour not in candidates[:1]):
                names = headers.completed_names(body, names, neighbour)
        has_more_names = len(candidates) < len(below) and not headers.is_units(body, below[0])
        is_tall = has_more_names or (not names[0] and len(above) > 0)
        if len(candidates) and (is_tall or 0 in body.numeric) and headers.names_only_the_labels(body, candidates[0]):
            notes.append(f"The first column's name was taken from {grid.place(candidates[:1])}.")
            names, candidates = [grid.cells(candidates[0])[0], *names[1:]], candidates[1:]
    if len(candidates) == 0:
        raise NoTableError(f"{grid.name} has names on {grid.place([start])} but no rows of data. {_NO_HEADER}")

    if names is not None and header_row is not None:
        names = _aligned_names(body, names, header_row, candidates)
    columns = _table_columns(grid, names, candidates)
    data = _without_margin_rows(grid, candidates, columns)
    end = len(data) if grid.is_cut_below else count_data_rows(body, data, columns)
    if end < len(data):
        notes.append(f"Skipped {grid.place(data[end:])} below the table: {grid.excerpt(data[end])}.")
    data = data[:end]
    _refuse_ragged(body, data, columns, names)

    empty = np.flatnonzero(grid.is_blank[data[0] : data[-1]]) + data[0]
    if names is not None:
        names = [" ".join(names[column].split()) if column < len(names) else "" for column in columns]
    header_line = 0 if header_row is None else int(grid.lines[header_row])
    return Layout(header_line, data, columns, names, body.numeric, empty, notes)


def find_comments(grid: Grid, rows: np.ndarray) -> list[int]:
    """Rows that start with "#", but for data such as #N/A and #12."""
    if not grid.hash_rows:
        return []
    width = np.bincount(grid.widths[grid.sample(rows)]).argmax()

    def is_data(row: int) -> bool:
        first = grid.cells(row)[0]
        is_tag = re.match(r"#\S", first) and grid.widths[row] == width and NUMBER in grid.shape(row)
        return first in SPREADSHEET_ERRORS or bool(is_tag)

    return [row for row in grid.hash_rows if not is_data(row)]


def _row_on_line(grid: Grid, line: int) -> int:
    found = np.flatnonzero((grid.lines == line) & ~grid.is_blank)
    if len(found) == 0:
        raise InputError(f"--header {line} names a {grid.row_word} of {grid.name} that is empty or past its end.")
    return int(found[0])


def _detect_header(
    body: Body, rows: np.ndarray, comments: list[int], notes: list[str]
) -> tuple[int | None, list[str] | None, np.ndarray]:
    """The header's row and names, if it has any, and the rows that follow."""
    grid = body.grid
    top = headers.count_details(body, rows) or headers.find_top(body, rows)
    row, below = int(rows[top]), rows[top + 1 :]
    last_comment = next((at for at in reversed(comments) if at < row and "".join(grid.cells(at)).strip("#")), None)
    commented = None if last_comment is None else headers.names_in_comment(grid.cells(last_comment), body.width)
    if headers.is_header(body, row, below):
        if not body.is_wordy(row) and NUMBER in grid.shape(row):
            notes.append(f"The numbers on {grid.place([row])} were taken as names. {_NO_HEADER}")
        return row, grid.cells(row), below
    data = rows[_first_of_data(body, rows, top) :]
    if commented and last_comment is not None:
        notes.append(f"The names were taken from the comment on {grid.place([last_comment])}.")
        return last_comment, commented, data
    notes.append(f"No header was found, so {grid.place(data[:1])} is data. If it holds names, give --header.")
    return None, None, data


def _first_of_data(body: Body, rows: np.ndarray, top: int) -> int:
    """Go back over rows that are narrow only because values are missing."""
    while top > 0 and WORD not in body.grid.shape(rows[top - 1]) and not body.follows_gap(rows[top]):
        top -= 1
    return top


def _without_more_headers(body: Body, header_row: int, rows: np.ndarray, notes: list[str]) -> np.ndarray:
    grid, last = body.grid, rows.max(initial=0)
    copies = grid.copies_of(header_row) if body.is_wordy(header_row) else []
    if repeats := [row for row in copies if header_row < row <= last]:
        notes.append(f"Skipped {grid.place(repeats)}, where the header is repeated.")
        rows = rows[~np.isin(rows, repeats)]
    for row in rows[:_MOST_SUBHEADERS].tolist():
        is_rule = re.fullmatch(r"[-–=_:+]{2,}", "".join(grid.cells(row))) and body.is_wordy(row)
        if not (is_rule or headers.is_subheader(body, row)):
            break
        what = "only dashes" if is_rule else "units" if headers.is_units(body, row) else "words in place of numbers"
        notes.append(f"Skipped {grid.place([row])}, which holds {what}: {grid.excerpt(row)}.")
        rows = rows[1:]
    return rows


def _aligned_names(body: Body, names: list[str], header_row: int, rows: np.ndarray) -> list[str]:
    """R's write.table gives the row labels no place in the header, so its names belong one column to the right."""
    grid = body.grid
    if len(names) == body.width + 1 and names[0].endswith(":"):
        return names[1:]  # as in NIST's "Data:  y  x"
    if len(names) >= body.width:
        return names
    sample = [grid.cells(row) for row in grid.sample(rows) if grid.widths[row] == body.width]
    last_name = max((column for column, name in enumerate(names) if name), default=0)
    if not any(any(cells[last_name + 1 : last_name + 2]) for cells in sample):
        return names
    labels = [cells[0] for cells in sample]
    are_labels = len(set(labels)) == len(labels) and not any(re.fullmatch(r"-?\d*[.,]\d+", label) for label in labels)
    if len(names) == body.width - 1 and are_labels:
        return ["", *names]
    raise InputError(
        f"In {grid.name}, the header on {grid.place([header_row])} has {len(names)} names, but the rows have "
        f"{body.width} fields. Name every column, or give --sep or --header."
    )


def _table_columns(grid: Grid, names: list[str] | None, rows: np.ndarray) -> list[int]:
    """The table's columns, without empty ones and without notes in the margin."""
    shapes = [grid.shape(row) for row in grid.sample(rows)]
    width = max(len(names or ()), *map(len, shapes))
    filled = np.sum([np.frombuffer(shape.ljust(width).encode(), np.uint8) != ord(EMPTY) for shape in shapes], axis=0)
    is_named = np.zeros(width, dtype=bool)
    is_named[: len(names or ())] = [bool(name) for name in names or ()]
    is_used = is_named | (filled > 0)
    blocks = [list(block) for used, block in groupby(range(width), key=is_used.__getitem__) if used] or [[0]]
    main = max(blocks, key=lambda block: (filled[block].sum() * is_named[block].any(), filled[block].sum()))
    height = filled[main].max()
    # Beyond an empty column, a block is part of the table only if it is named and runs the table's length.
    kept = [
        column
        for block in blocks
        if block is main or (filled[block].max() >= 0.8 * height and (names is None or is_named[block].any()))
        for column in block
    ]
    if names is None:
        usual = int(np.bincount([len(shape) for shape in shapes]).argmax())
        # Columns are then known by position, so an empty one keeps its place.
        return list(range(kept[0], min(kept[-1] + 1, usual))) or kept
    # Beside its months, a year may be written once.
    is_named[0] |= shapes[0].startswith(NUMBER) and not is_named[:2].any()
    return [column for column in kept if is_named[column] or 2 * filled[column] > height] or kept


def _without_margin_rows(grid: Grid, rows: np.ndarray, columns: list[int]) -> np.ndarray:
    """Drop rows that have something only beside the table."""
    has_margin = grid.widths[rows] > len(columns)
    if not has_margin.any():
        return rows
    keep = ~has_margin
    keep[has_margin] = [grid.fills_any(row, columns) for row in rows[has_margin].tolist()]
    return rows[keep] if keep.any() else rows


def _refuse_ragged(body: Body, rows: np.ndarray, columns: list[int], names: list[str] | None) -> None:
    grid, needed = body.grid, columns[-1] + 1
    widths = grid.widths[rows]
    expected = max(needed, min(body.width, len(names)) if names else body.width)
    for row in rows[(widths < needed) | (widths > expected)].tolist():
        # Words after a last column of numbers are a remark: had a field been split, a number would have moved there.
        is_remark = needed - 1 in body.numeric and _REMARK_AFTER_NUMBER.fullmatch(grid.shape(row)[needed - 1 :])
        if grid.widths[row] < needed or (grid.cells(row)[needed] and not is_remark):
            count = int(grid.widths[row])
            raise InputError(
                f"In {grid.name}, {grid.place([row])} has {count} field{'s' * (count > 1)} where the table has "
                f"{needed}: {grid.excerpt(row)}. Give every row the same number, put quotes around values that "
                "hold the separator, or give --sep or --header."
            )
