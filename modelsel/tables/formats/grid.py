"""A file's rows before it is known where the table lies. Text and sheets both take this form."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.tables.values.dates import DURATION, is_date
from modelsel.tables.values.numerals import MISSING_MARKS, NO_FIGURE, PLAIN_NUMBER, read_numeral

EMPTY, MISSING, NUMBER, DATE, WORD = " ", "?", "n", "d", "w"
_FILLER = "-"


class NoTableError(InputError):
    """The file or sheet holds no rows of data."""


def shape_of(cells: Iterable[str], na: Collection[str] = ()) -> str:
    """One letter for each cell, saying what sort of thing it holds."""
    shape = "".join(_letter(cell, na) for cell in cells)
    # A row of nothing but dashes or stars is a rule.
    return shape.replace(_FILLER, MISSING if shape.strip(_FILLER + EMPTY) else WORD)


def _letter(cell: str, na: Collection[str]) -> str:
    if not cell:
        return EMPTY
    if cell in MISSING_MARKS or cell in na:
        return MISSING
    if PLAIN_NUMBER.fullmatch(cell) or read_numeral(cell):
        return NUMBER
    if NO_FIGURE.fullmatch(cell):
        return _FILLER
    return DATE if is_date(cell) or (cell.count(":") == 2 and DURATION.fullmatch(cell)) else WORD


def evenly_spread(rows: np.ndarray, count: int) -> list[int]:
    """At most `count` of `rows`, from the first to the last."""
    return rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).round().astype(int)].tolist()


class Grid(ABC):
    """Rows are counted from 0, blank ones included. Few are ever split into cells here; pandas parses the rest."""

    name: str
    row_word: str  # "line", "row" or "column"
    lines: np.ndarray  # each row's number as the user sees it
    widths: np.ndarray  # each row's count of fields
    is_blank: np.ndarray
    is_padded: np.ndarray  # whether it ends in empty cells, as a title does
    hash_rows: list[int]  # those that start with "#"
    delimiter = "\t"  # between the cells of a row as text
    # A block of a streamed file has more rows above it, below it, or both.
    is_cut_above = is_cut_below = False

    def __init__(self, na: Collection[str]) -> None:
        self._na = na
        self._shapes: dict[int, str] = {}

    @abstractmethod
    def cells(self, row: int) -> list[str]:
        """A row's cells as stripped text."""

    @abstractmethod
    def copies_of(self, row: int) -> list[int]:
        """The rows that equal this one."""

    @abstractmethod
    def decimal_mark(self, rows: np.ndarray, columns: Sequence[int]) -> str | None:
        """The decimal mark of the numbers that are written as text, if they show it."""

    @abstractmethod
    def parse(self, rows: np.ndarray, numeric: Collection[int], text: Collection[int], decimal: str) -> pd.DataFrame:
        """These rows, with columns named by position, and plain numbers as numbers but in the `text` columns."""

    @abstractmethod
    def as_written(self, rows: np.ndarray) -> pd.DataFrame:
        """These rows as the user wrote them, with columns named by position."""

    @abstractmethod
    def column_name(self, column: int) -> str:
        """A column's number or letters, as the user sees them."""

    def shape(self, row: int) -> str:
        if row not in self._shapes:
            self._shapes[row] = shape_of(self.cells(row), self._na)
        return self._shapes[row]

    def is_percent(self, rows: np.ndarray, column: int) -> bool:
        """Whether the column's numbers are fractions that the user sees as percentages."""
        return False

    def starts_with_quote(self, row: int) -> bool:
        return False

    def quoted_numbers(self, rows: np.ndarray, numeric: Collection[int]) -> list[int]:
        """The columns of plain numbers that the file marks as text, as R writes a factor."""
        return []

    def fills_any(self, row: int, columns: Sequence[int]) -> bool:
        cells = self.cells(row)
        return any(cells[column] for column in columns if column < len(cells))

    def sample(self, rows: np.ndarray) -> list[int]:
        """Enough of `rows` to show what the columns hold; fewer where rows are long."""
        width = int(self.widths[rows].max(initial=1))
        return evenly_spread(rows, max(16 if width < 1000 else 6, min(200, 2000 // width)))

    def place(self, rows: Sequence[int] | np.ndarray) -> str:
        """Such as "line 3" or "rows 1–2, 9"."""
        lines = self.lines[np.asarray(rows)]
        runs = np.split(lines, np.flatnonzero(np.diff(lines) > 1)[:5] + 1)
        spans = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:5]]
        more = f" and {len(runs[5])} more" if len(runs) > 5 else ""
        return f"{self.row_word}{'s' if len(lines) > 1 else ''} {', '.join(spans)}{more}"

    def excerpt(self, row: int) -> str:
        text = " ".join(" ".join(self.cells(row)).split())
        return f'"{text}"' if len(text) <= 50 else f'"{text[:47]}…"'
