"""A file or sheet that holds several tables, one below another."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from modelsel.tables.formats.grid import DATE, EMPTY, MISSING, NUMBER, WORD, Grid
from modelsel.tables.layout.body import Body
from modelsel.tables.layout.headers import find_top

_PLACES_EXAMINED, _PADDED_EXAMINED, _LONGEST_HEADING = 2_000, 100, 12


@dataclass(frozen=True)
class Section:
    """`top` is the title's row, or else the first. `rows` include the header and any notes."""

    title: str
    top: int
    rows: np.ndarray


def find_sections(grid: Grid, rows: np.ndarray, header: int | None) -> list[Section]:
    """A title amid the data ends a table, and so does a new header that an empty row sets off."""
    first_data = next((at for at, row in enumerate(rows[:150].tolist()) if _is_record(grid, row)), 0)
    names = next((int(row) for row in rows[:first_data][::-1] if _filled(grid, row) > 1), None)
    repeats = set() if names is None else set(grid.copies_of(names))
    has_gap = np.diff(rows) > 1
    has_gap &= np.mean(has_gap) <= 0.7 if len(rows) > 2 else False
    places = np.flatnonzero(has_gap | (np.diff(grid.widths[rows]) != 0))[:_PLACES_EXAMINED] + 1
    places = np.union1d(places, np.flatnonzero(np.diff(grid.is_padded[rows], prepend=False))[:_PADDED_EXAMINED])
    places = np.union1d(places, np.searchsorted(rows, sorted(repeats))[:_PLACES_EXAMINED] - 1).tolist()
    is_titled = _title(grid, rows) is not None
    starts = [
        at
        for at in places
        if at > first_data
        and grid.lines[rows[at]] > (header or 0)
        and _starts_table(grid, rows[at - 1 : at + _LONGEST_HEADING].tolist(), has_gap[at - 1], repeats, is_titled)
    ]
    if starts and not header and not (_title(grid, rows[starts[0] :]) and _is_table(grid, rows[: starts[0]])):
        # Export details may look like a small table, and belong to the one below them.
        top = find_top(Body(grid, rows), rows)
        starts = [at for at in starts if at > top]
    pieces = [rows[start:end] for start, end in pairwise([0, *starts, len(rows)])]
    return [_section(grid, piece, is_alone=not starts) for piece in pieces]


def _section(grid: Grid, rows: np.ndarray, is_alone: bool) -> Section:
    title = _title(grid, rows)
    if title is None:
        return Section("", int(rows[0]), rows)
    # Among several tables, the first one's title may stand under the header that they share.
    return Section(" ".join(" ".join(grid.cells(title)).split()), title, rows if is_alone else rows[rows != title])


def _filled(grid: Grid, row: int) -> int:
    """A key with its value, as in "Run:,2", counts as one cell."""
    count = len(grid.shape(row).replace(EMPTY, ""))
    return 1 if count == 2 and grid.cells(row)[0].endswith(":") else count


def _is_record(grid: Grid, row: int) -> bool:
    return _filled(grid, row) > 1 and bool({NUMBER, DATE, MISSING} & set(grid.shape(row)))


def _heading(grid: Grid, rows: list[int]) -> list[int]:
    """The rows before the first record; none if no record follows."""
    return rows[: next((at for at, row in enumerate(rows) if _is_record(grid, row)), 0)]


def _title(grid: Grid, rows: np.ndarray) -> int | None:
    """The last row of one cell above the header or, failing that, the first of several rows of words."""
    heading = _heading(grid, rows[:_LONGEST_HEADING].tolist())
    lone = [row for row in heading if _filled(grid, row) == 1]
    titles = lone[-1:] or [row for row in heading[:-1][:1] if grid.shape(row) != grid.shape(heading[-1])]
    return titles[0] if titles else None


def _starts_table(grid: Grid, rows: list[int], has_gap: bool, repeats: set[int], is_titled: bool) -> bool:
    """Whether the rows after the first, which ends a table, are the heading of another."""
    above, heading = grid.shape(rows[0]), _heading(grid, rows[1:])
    if not heading or heading[0] in repeats or not _is_record(grid, rows[0]):
        return False
    first = grid.shape(heading[0])
    is_title = _filled(grid, heading[0]) == 1
    for shape in map(grid.shape, heading):
        over_numbers = sum(own == WORD and usual in (NUMBER, DATE) for own, usual in zip(shape, above, strict=False))
        has_names = shape.count(WORD) > 1 and (over_numbers > (not is_title) or len(shape) != len(above))
        if has_names and (has_gap or (shape != first and WORD in first)):
            return True
    # With no header of its own, a title must be told from a row that lacks all its values but one.
    is_misplaced = first[0] == WORD and (above[0] != WORD or is_titled)
    is_set_off = has_gap or (len(first) == len(above) and above[0] in (NUMBER, DATE))
    return is_set_off and is_title and (is_misplaced or len(first) < len(above))


def _is_table(grid: Grid, rows: np.ndarray) -> bool:
    sample = grid.sample(rows)
    records = sum(grid.shape(row).count(NUMBER) > 1 and grid.widths[row] == grid.widths[rows[-1]] for row in sample)
    return bool(records >= max(3, len(sample) / 2))
