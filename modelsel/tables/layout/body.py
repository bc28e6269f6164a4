"""What a typical row of data looks like, so that other rows can be told from it; and where a table's foot begins."""

import re
from collections import Counter

import numpy as np

from modelsel.tables.formats.grid import DATE, EMPTY, MISSING, NUMBER, WORD, Grid
from modelsel.tables.layout.summaries import SUMMARY_LABEL

_DENSE_SHARE = 0.7
_LONGEST_FOOT = 40
_REMARK = re.compile(r"(?:sources?|notes?|end of|exported|generated|printed)\b|[*†©(]|.*:(?: |$)|(?:\S+ ){5}", re.I)


class Body:
    """Learnt from rows spread over the whole file, on which titles and notes have little weight."""

    def __init__(self, grid: Grid, rows: np.ndarray) -> None:
        self.grid = grid
        sample = grid.sample(rows)
        numbered = [row for row in sample if NUMBER in grid.shape(row) or DATE in grid.shape(row)]
        telling = [row for row in sample if grid.shape(row).strip(MISSING + EMPTY)]
        if numbered and (4 * len(numbered) >= len(telling) or numbered[-1] == telling[-1]):
            sample = numbered
        self.width: int = Counter(grid.widths[sample[::-1]].tolist()).most_common(1)[0][0]
        shapes = [grid.shape(row).ljust(self.width) for row in sample if grid.widths[row] >= self.width]
        columns = ["".join(letters) for letters in zip(*shapes, strict=False)]
        filled = [len(column) - column.count(EMPTY) for column in columns]
        enough = _DENSE_SHARE * max(filled)
        self.dense = [at for at, count in enumerate(filled) if count >= enough]
        self.numeric = {
            at
            for at, column in enumerate(columns)
            if (NUMBER in column or DATE in column) and 2 * column.count(WORD) <= filled[at]
        }
        self._dense_numeric = [at for at in self.dense if at in self.numeric]
        self._has_quoted_labels = grid.starts_with_quote(sample[-1])
        self.is_double_spaced = len(rows) > 2 and bool(np.mean(np.diff(rows) > 1) > 0.7)

    def _letters(self, row: int, columns: list[int]) -> str:
        shape = self.grid.shape(row).ljust(self.width)
        return "".join(shape[column] for column in columns)

    def in_numeric_columns(self, row: int) -> str:
        """The row's shape in those columns where the data has numbers or dates."""
        return self._letters(row, self._dense_numeric)

    def filled(self, row: int) -> int:
        """How many of the data's columns the row fills. Names may leave the column of row labels empty."""
        letters = self._letters(row, self.dense)
        skips_labels = letters[0] == EMPTY and len(letters) > 1 and EMPTY not in letters[1:]
        # So may they leave those of a year and a month, if numbers follow.
        is_over_numbers = row + 1 < len(self.grid.widths) and self.grid.shape(row + 1).startswith(NUMBER)
        skips_labels |= self.grid.shape(row) == 2 * EMPTY + WORD and is_over_numbers and not self.is_wordy(row + 1)
        one_short = self.grid.widths[row] == self.width - 1 and EMPTY not in self.grid.shape(row)
        # One word over two columns is a title, unless it is quoted as R quotes names and labels.
        one_short &= self.width > 2 or (self._has_quoted_labels and self.grid.starts_with_quote(row))
        one_short = one_short and not (row + 1 < len(self.grid.widths) and self.is_wordy(row + 1))
        return len(letters) if skips_labels or one_short else len(letters) - letters.count(EMPTY)

    def is_wide(self, row: int) -> bool:
        """Whether the row spans the table, as a title does not."""
        return self.filled(row) >= max(min(2, len(self.dense)), len(self.dense) / 2)

    def is_wordy(self, row: int) -> bool:
        """Whether the row has mostly words where the data has numbers."""
        letters = self.in_numeric_columns(row)
        return letters.count(WORD) > letters.count(NUMBER) + letters.count(DATE)

    def is_data(self, row: int) -> bool:
        return self.is_wide(row) and not self.is_wordy(row)

    def follows_gap(self, row: int) -> bool:
        return row > 0 and bool(self.grid.is_blank[row - 1]) and not self.is_double_spaced


def count_data_rows(body: Body, rows: np.ndarray, columns: list[int]) -> int:
    """How many of `rows`, from the first, belong to the table."""
    gaps = [] if body.is_double_spaced else (np.flatnonzero(np.diff(rows) > 1) + 1).tolist()
    end = len(rows)
    for gap in reversed([gap for gap in gaps if end - _LONGEST_FOOT <= gap < end]):
        if not all(_is_note(body, row, columns, is_set_off=True) for row in rows[gap:end].tolist()):
            break
        end = gap
    while end > 1 and _is_note(body, int(rows[end - 1]), columns, is_set_off=False):
        end -= 1
    return end


def _is_note(body: Body, row: int, columns: list[int], is_set_off: bool) -> bool:
    """Whether a row at the foot is no observation. One that an empty row sets off needs less to show it."""
    cells, shape = body.grid.cells(row), body.grid.shape(row)
    filled = [column for column in columns if column < len(shape) and shape[column] != EMPTY]
    if not filled or shape[filled[0]] != WORD:
        return False
    text, is_narrow = cells[filled[0]], len(shape) <= columns[-1]
    is_misplaced = filled[0] in body.numeric
    is_remark = bool(_REMARK.match(text))
    if len(columns) == 1:
        return is_misplaced and (is_remark or (is_set_off and not re.search(r"\d", text)))
    if is_narrow and (is_remark or is_set_off or NUMBER not in shape or SUMMARY_LABEL.fullmatch(text)):
        return True
    if len(filled) == 1:
        is_label = is_misplaced and filled[0] == columns[0] and not re.search(r"\d", text)
        return is_label or is_remark or (is_set_off and bool(body.numeric))
    return (is_set_off and (is_misplaced or is_remark)) or (is_misplaced and is_remark and len(filled) == 2)
