"""Sheets of xlsx, xls and ods workbooks as grids."""

import datetime
import io
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.tables.formats.grid import Grid, NoTableError
from modelsel.tables.formats.workbook_limits import Package, column_letters, damaged
from modelsel.tables.layout.extraction import Table, extract_table
from modelsel.tables.options import ReadOptions
from modelsel.tables.values.distinct import cell_text, tidy_text
from modelsel.tables.values.numerals import decimal_evidence


class SheetGrid(Grid):
    row_word = "row"

    def __init__(self, name: str, sheet: Any, na: Collection[str]) -> None:
        super().__init__(na)
        self.name = name
        self._rows: list[list[Any]] = sheet.to_python()
        corner: tuple[int, int] = sheet.start or (0, 0)
        top, self._left = corner
        # A group's name, merged down its rows, is stored in the first of them alone.
        for (first, left), (last, right) in sheet.merged_cell_ranges or ():
            if left == right and first >= top and 0 <= left - self._left < sheet.width:
                for row in self._rows[first - top + 1 : last - top + 1]:
                    row[left - self._left] = self._rows[first - top][left - self._left]
        self.lines = np.arange(len(self._rows)) + top + 1
        self.widths = np.array([len(row) for row in self._rows], dtype=int)
        self.is_blank = np.array([not any(str(cell).strip() for cell in row) for row in self._rows], dtype=bool)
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
        cells = (self._rows[row][column] for row in self.sample(rows) for column in columns)
        marks = decimal_evidence(tidy_text(cell) for cell in cells if isinstance(cell, str))
        return marks.pop() if len(marks) == 1 else None

    def parse(self, rows: np.ndarray, numeric: Collection[int], decimal: str | None) -> pd.DataFrame:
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
    if types <= {datetime.date, datetime.datetime}:
        return pd.to_datetime(values, errors="coerce")
    return pd.Series(values, dtype=object)


def read_workbook(name: str, data: bytes, options: ReadOptions, keep_written: bool) -> Table:
    """The sheet that was asked for, or else the first visible one with a table of numbers."""
    import python_calamine as calamine

    package = Package(name, data)
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        titles = [sheet.name for sheet in sheets]
        visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
        tried = (visible or titles) if options.sheet is None else [_named_sheet(name, titles, options.sheet)]
        tables: dict[str, Table] = {}
        failure = NoTableError(f"{name} has no sheet with a table.")
        for title in tried:
            package.require_room_for(title)
            grid = SheetGrid(f'sheet "{title}" of {name}', book.get_sheet_by_name(title), options.na)
            try:
                tables[title] = extract_table(grid, options, keep_written)
            except NoTableError as error:
                failure = NoTableError(str(error).replace("sheet", "Sheet", 1)) if len(tried) == 1 else failure
            else:
                if _holds_data(tables[title]):
                    break
    except calamine.PasswordError:
        raise InputError(f"{name} is protected by a password. Save a copy without one.") from None
    except calamine.CalamineError:
        raise damaged(name) from None
    if not tables:
        raise failure

    title = next((title for title, table in tables.items() if _holds_data(table)), next(iter(tables)))
    table = tables[title]
    table.format = package.format
    if others := [other for other in titles if other != title]:
        table.notes.insert(0, f'Read sheet "{title}". With --sheet you can choose {_listed(others)}.')
    return table


def _holds_data(table: Table) -> bool:
    """Tell a table from a cover sheet or a list of definitions."""
    numbers = table.frame.select_dtypes("number").count()
    return bool((2 * numbers > len(table.frame)).any()) and (table.names is not None or len(table.frame) > 2)


def _named_sheet(name: str, titles: list[str], wanted: str | int) -> str:
    if isinstance(wanted, str):
        for title in sorted(titles, key=lambda title: title != wanted):
            if title.strip().casefold() == wanted.strip().casefold():
                return title
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(titles):
        return titles[int(wanted) - 1]
    raise InputError(f'{name} has no sheet "{wanted}". With --sheet you can choose {_listed(titles)}.')


def _listed(titles: list[str]) -> str:
    return ", ".join(f'"{title}"' for title in titles)
