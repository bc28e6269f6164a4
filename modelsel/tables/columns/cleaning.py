"""From parsed cells to typed columns. A column that cannot be settled stays as written, to be refused if used."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from modelsel.tables.values.dates import day_comes_first, is_year_last, read_dates
from modelsel.tables.values.distinct import DistinctCells, cell_text
from modelsel.tables.values.numerals import MISSING_MARKS, read_numbers

_CODE = re.compile(r"[A-Z]{2,5}")
_NOT_CODES = {"YES", "NO", "TRUE", "FALSE", "MALE", "LOW", "HIGH"}
_DATE_NAME = re.compile(r"day|datum|(?:.*[ _.])?date", re.IGNORECASE)
_COLUMNS_NAMED = 4


def clean_columns(
    parsed: pd.DataFrame, names: Sequence[str], decimal: str | None, na: tuple[str, ...]
) -> tuple[pd.DataFrame, list[str]]:
    """The table with numbers, dates and missing values recognised, and notes on what was decided."""
    frame = parsed.copy(deep=False)
    na_numbers = [value for value in read_numbers(na, decimal or ".").values if not np.isnan(value)]
    remarks: dict[str, list[str]] = defaultdict(list)
    for position, dtype in enumerate(parsed.dtypes):
        if dtype.kind in "iuf":
            if na_numbers and (is_missing := parsed.iloc[:, position].isin(na_numbers)).any():
                frame.isetitem(position, parsed.iloc[:, position].mask(is_missing))
            if _DATE_NAME.fullmatch(names[position]) and _are_day_serials(days := frame.iloc[:, position]):
                frame.isetitem(position, pd.to_datetime(days, unit="D", origin="1899-12-30"))
                remarks["the numbers were read as a spreadsheet's dates"].append(names[position])
        elif dtype.kind in "OU" and not isinstance(dtype, pd.CategoricalDtype | pd.PeriodDtype):
            values, decided = _clean_text(parsed.iloc[:, position], decimal, na, na_numbers)
            frame.isetitem(position, values)
            for remark in filter(None, decided):
                remarks[remark].append(names[position])
    return frame, [f"In {_listed(columns)}, {remark}." for remark, columns in remarks.items()]


def _clean_text(
    column: pd.Series, decimal: str | None, na: tuple[str, ...], na_numbers: list[float]
) -> tuple[Any, list[str | None]]:
    """The column's values, and remarks on them."""
    distinct = DistinctCells(column, decimal, missing=[*na, *na_numbers])
    if distinct.kind in ("numeric", "empty"):
        values = distinct.per_row(distinct.numbers.values, np.nan)
        return np.where(np.isin(values, na_numbers), np.nan, values), [_number_remark(distinct)]
    if distinct.kind == "date" and (dated := _as_dates(distinct)):
        return dated[0], [dated[1]]

    cells: list[Any]
    remarks = []
    if distinct.kind == "mixed":
        # A sheet's own numbers stay numbers: as text, their decimal mark would be in doubt.
        cells = [np.nan if cell in MISSING_MARKS else cell for cell in distinct.cells]
    else:
        marks, remark = _missing_among_text(distinct.cells, na)
        remarks = [remark, _spelling_remark(distinct.cells) if distinct.kind == "factor" else None]
        cells = [np.nan if cell in marks else cell_text(cell) for cell in distinct.cells]
        if all(cell is np.nan or cell.upper() in ("TRUE", "FALSE") for cell in cells):
            cells, remarks = [cell if cell is np.nan else cell.upper() == "TRUE" for cell in cells], []
    values = distinct.per_row(np.array(cells, dtype=object), np.nan)
    return pd.Series(values, index=column.index).infer_objects(), remarks


def _missing_among_text(cells: list[Any], na: tuple[str, ...]) -> tuple[list[str], str | None]:
    """The marks that mean missing in a column of text, and a remark on the choice."""
    marks = [cell for cell in cells if cell in MISSING_MARKS]
    if not marks or "" in na:
        return [], None
    if "NA" in marks and _are_codes([cell for cell in cells if cell not in MISSING_MARKS]):
        marks.remove("NA")
        return marks, '"NA" was kept as a category, since the others are codes like it; --na NA makes it missing'
    return marks, f'"{marks[0]}" was taken as missing; --na "" keeps it as a category'


def _are_day_serials(column: pd.Series) -> bool:
    """Whether these could be dates from 1982 to 2064, saved without their format."""
    return bool(column.count() > 0 and column.dropna().between(30_000, 60_000).all())


def _spelling_remark(levels: list[Any]) -> str | None:
    """Levels that differ only in case or a full stop stay apart, as the genotypes Aa and aa must, but are named."""
    seen: dict[str, str] = {}
    for level in map(cell_text, levels):
        twin = seen.setdefault(unicodedata.normalize("NFKC", level).casefold().rstrip("."), level)
        if twin != level:
            return f'"{twin}" and "{level}" were kept as different categories; spell them alike if they are one'
    return None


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
    values = distinct.per_row(dates.to_numpy(), np.datetime64("NaT", "s"))
    return values, remark if any(map(is_year_last, distinct.cells)) else None


def _listed(names: list[str]) -> str:
    shown = ", ".join(f'"{name}"' for name in names[:_COLUMNS_NAMED])
    more = f" and {len(names) - _COLUMNS_NAMED} more" if len(names) > _COLUMNS_NAMED else ""
    return f"column{'s' * (len(names) > 1)} {shown}{more}"
