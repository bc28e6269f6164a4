"""Sheets of xlsx, xls and ods workbooks as grids."""

import datetime
import io
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.phrases import quoted
from modelsel.tables.formats.grid import Grid
from modelsel.tables.formats.workbook_limits import Merged, Package, column_letters, damaged
from modelsel.tables.values.distinct import cell_text, tidy_text
from modelsel.tables.values.numerals import decimal_mark


class SheetGrid(Grid):
    row_word = "row"

    def __init__(
        self, name: str, sheet: Any, na: Collection[str], percent_cells: set[str], merged: list[Merged]
    ) -> None:
        super().__init__(na)
        self.name, self._percent_cells = name, percent_cells
        self._rows: list[list[Any]] = sheet.to_python()
        corner: tuple[int, int] = sheet.start or (0, 0)
        top, self._left = corner
        # A group's name, merged down its rows, is stored in the first of them alone.
        for (first, left), (last, right) in merged:
            if left == right and first >= top and 0 <= left - self._left < sheet.width:
                for row in self._rows[first - top + 1 : last - top + 1]:
                    if row[left - self._left] != "":
                        break
                    row[left - self._left] = self._rows[first - top][left - self._left]
        self.lines = np.arange(len(self._rows)) + top + 1
        self.widths = np.array([len(row) for row in self._rows], dtype=int)
        self.is_blank = np.array([not any(str(cell).strip() for cell in row) for row in self._rows], dtype=bool)
        self.is_padded = np.array([all(cell == "" for cell in row[1:]) for row in self._rows], dtype=bool)
        self.hash_rows = [at for at, row in enumerate(self._rows) if str(row[0]).startswith("#")]

    def cells(self, row: int) -> list[str]:
        return [tidy_text(cell_text(cell)) for cell in self._rows[row]]

    def fills_any(self, row: int, columns: Sequence[int]) -> bool:
        return any(str(self._rows[row][column]).strip() for column in columns)

    def copies_of(self, row: int) -> list[int]:
        return [at for at, cells in enumerate(self._rows) if cells == self._rows[row]]

    def column_name(self, column: int) -> str:
        return column_letters(self._left + column + 1)

    def decimal_mark(self, rows: np.ndarray, columns: Sequence[int]) -> str | None:
        sample = [self._rows[row] for row in self.sample(rows)]
        return decimal_mark([tidy_text(row[at]) for row in sample if isinstance(row[at], str)] for at in columns)

    def is_percent(self, rows: np.ndarray, column: int) -> bool:
        letters = self.column_name(column)
        return bool(self._percent_cells) and any(f"{letters}{line}" in self._percent_cells for line in self.lines[rows])

    def parse(self, rows: np.ndarray, numeric: Collection[int], text: Collection[int], decimal: str) -> pd.DataFrame:
        columns = zip(*(self._rows[row] for row in rows.tolist()), strict=True)
        return pd.DataFrame({position: _typed(cells) for position, cells in enumerate(columns)})

    def as_written(self, rows: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame([[cell_text(cell) for cell in self._rows[row]] for row in rows.tolist()], dtype=str)


def _typed(cells: Sequence[Any]) -> Any:
    values = [np.nan if cell == "" else cell for cell in cells]
    types = {type(cell) for cell in cells if cell != ""}
    if types <= {float, int}:
        numbers = np.array(values, dtype=float)
        is_whole = (numbers == numbers.round()).all() and abs(numbers).max() < 2**53
        return numbers.astype("int64") if is_whole else numbers
    if types & {datetime.date, datetime.datetime} and (durations := _as_durations(values)):
        return pd.Series(durations, dtype=object)
    if types <= {datetime.date, datetime.datetime}:
        return pd.to_datetime(values, errors="coerce")
    return pd.Series(values, dtype=object)


def _as_durations(cells: list[Any]) -> list[Any] | None:
    """A cell formatted as h:mm that passes 24 hours comes as a date in the first weeks of the workbook's calendar."""
    dates = {cell: pd.Timestamp(cell) for cell in cells if isinstance(cell, datetime.date)}
    start = pd.Timestamp("1904-01-01" if min(dates.values()).year == 1904 else "1899-12-31")
    has_clock = any(isinstance(cell, datetime.time | datetime.datetime) for cell in cells)
    if not has_clock or not all(0 < (date - start).days < 60 for date in dates.values()):
        return None
    return [(dates[cell] - start).to_pytimedelta() if cell in dates else cell for cell in cells]


class Workbook:
    def __init__(self, name: str, data: bytes) -> None:
        import python_calamine as calamine

        self._name, self._package = name, Package(name, data)
        self.format, self.counts_from_1904 = self._package.format, self._package.counts_from_1904
        try:
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        except calamine.PasswordError:
            raise InputError(f"{name} is protected by a password. Save a copy without one.") from None
        except calamine.CalamineError:
            raise damaged(name) from None
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        self.titles = [sheet.name for sheet in sheets]
        self._visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]

    def grids(self, wanted: str | int | None, na: Collection[str]) -> Iterator[tuple[str, SheetGrid]]:
        """The sheet that was asked for, or else each visible one, with its title."""
        from python_calamine import CalamineError

        for title in (self._visible or self.titles) if wanted is None else [self._title(wanted)]:
            self._package.require_room_for(title)
            ods = self._package.ods_merges
            try:
                sheet = self._book.get_sheet_by_name(title, load_merged_cells=not ods)
            except CalamineError:
                raise damaged(self._name) from None
            merged = ods[self.titles.index(title)] if ods else sheet.merged_cell_ranges
            name = f'sheet "{title}" of {self._name}'
            yield title, SheetGrid(name, sheet, na, self._package.percent_cells(title), merged)

    def _title(self, wanted: str | int) -> str:
        if isinstance(wanted, str):
            for title in sorted(self.titles, key=lambda title: title != wanted):
                if title.strip().casefold() == wanted.strip().casefold():
                    return title
        if str(wanted).isdecimal() and 1 <= int(wanted) <= len(self.titles):
            return self.titles[int(wanted) - 1]
        choices = quoted(self.titles, "or")
        raise InputError(f'{self._name} has no sheet "{wanted}". With --sheet you can choose {choices}.')
