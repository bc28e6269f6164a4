"""From parsed cells to typed columns. A column that cannot be settled stays as written, to be refused if used."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from modelsel.tables.dates import day_comes_first, is_year_last, read_dates
from modelsel.tables.distinct import DistinctCells, cell_text
from modelsel.tables.numerals import MISSING_MARKS, read_numbers

_CODE = re.compile(r"[A-Z]{2,5}")
_NOT_CODES = {"YES", "NO", "TRUE", "FALSE", "MALE", "LOW", "HIGH"}
_COLUMNS_NAMED = 4


def clean_columns(
    parsed: pd.DataFrame, names: Sequence[str], decimal: str | None, na: tuple[str, ...]
) -> tuple[pd.DataFrame, list[str]]:
    """The table with numbers, dates and missing values recognised, and notes on what was decided."""
    frame = parsed.copy(deep=False)
    na_numbers = [value for value in read_numbers(na, decimal or ".").values if not np.isnan(value)]
    remarks: dict[str, list[str]] = defaultdict(list)
    for position, dtype in enumerate(parsed.dtypes):
        if dtype.kind in "iuf" and na_numbers:
            column = parsed.iloc[:, position]
            if (is_missing := column.isin(na_numbers)).any():
                frame.isetitem(position, column.mask(is_missing))
        elif dtype.kind in "OU" and not isinstance(dtype, pd.CategoricalDtype | pd.PeriodDtype):
            values, remark = _clean_text(parsed.iloc[:, position], decimal, na, na_numbers)
            frame.isetitem(position, values)
            if remark:
                remarks[remark].append(names[position])
    return frame, [f"In {_listed(columns)}, {remark}." for remark, columns in remarks.items()]


def _clean_text(
    column: pd.Series, decimal: str | None, na: tuple[str, ...], na_numbers: list[float]
) -> tuple[Any, str | None]:
    distinct = DistinctCells(column, decimal, missing=[*na, *na_numbers])
    if distinct.kind in ("numeric", "empty"):
        values = distinct.per_row(distinct.numbers.values, np.nan)
        return np.where(np.isin(values, na_numbers), np.nan, values), _number_remark(distinct)
    if distinct.kind == "date" and (dated := _as_dates(distinct)):
        return dated

    marks = [cell for cell in distinct.cells if cell in MISSING_MARKS]
    remark = None
    if distinct.kind != "mixed" and marks:
        if "" in na:
            marks = []
        elif "NA" in marks and _are_codes([cell for cell in distinct.cells if cell not in MISSING_MARKS]):
            marks.remove("NA")
            remark = '"NA" was kept as a category, since the others are codes like it; --na NA makes it missing'
        else:
            remark = f'"{marks[0]}" was taken as missing; --na "" keeps it as a category'
    cells: list[Any] = [np.nan if cell in marks else cell for cell in distinct.cells]
    # A sheet's own numbers stay numbers in a mixed column, where as text their decimal mark would be in doubt.
    if distinct.kind != "mixed":
        cells = [cell if cell is np.nan else cell_text(cell) for cell in cells]
        if all(cell is np.nan or cell.upper() in ("TRUE", "FALSE") for cell in cells):
            cells = [cell if cell is np.nan else cell.upper() == "TRUE" for cell in cells]
    values = distinct.per_row(np.array(cells, dtype=object), np.nan)
    return pd.Series(values, index=column.index).infer_objects(), remark


def _are_codes(levels: list[Any]) -> bool:
    return all(_CODE.fullmatch(cell_text(level)) and level not in _NOT_CODES for level in levels)


def _number_remark(distinct: DistinctCells) -> str | None:
    if distinct.numbers.unit == "%":
        return "the percent signs were dropped, so 50% is 50"
    if distinct.numbers.is_grouped:
        return f"{'1.234' if distinct.numbers.decimal == ',' else '1,234'} was read as 1234; --decimal changes that"
    return None


def _as_dates(distinct: DistinctCells) -> tuple[np.ndarray, str | None] | None:
    day_first = day_comes_first(distinct.cells)
    if day_first is None:
        return None
    dates = read_dates(distinct.cells, day_first)
    if any(distinct.cells[cell] not in MISSING_MARKS for cell in np.flatnonzero(dates.isna())):
        return None
    remark = f"dates were read with the {'day' if day_first else 'month'} first"
    values = distinct.per_row(dates.to_numpy(), np.datetime64("NaT"))
    return values, remark if any(map(is_year_last, distinct.cells)) else None


def _listed(names: list[str]) -> str:
    shown = ", ".join(f'"{name}"' for name in names[:_COLUMNS_NAMED])
    more = f" and {len(names) - _COLUMNS_NAMED} more" if len(names) > _COLUMNS_NAMED else ""
    return f"column{'s' * (len(names) > 1)} {shown}{more}"
