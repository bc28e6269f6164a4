"""What each column of a DataFrame is, and the column as a model should see it."""

import re
import unicodedata
from typing import Any, Literal

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.tables.columns.names import match_column
from modelsel.tables.provenance import decimal_mark, row_phrase
from modelsel.tables.values.dates import day_comes_first, is_year_last, read_dates
from modelsel.tables.values.distinct import DistinctCells, cell_text, tidy_text
from modelsel.tables.values.numerals import MISSING_MARKS

_UNNAMED = re.compile(r"\s*|Unnamed: \d+|\.\.\.\d+")
_ID_NAME = re.compile(
    r"(?i:(?:id|obs|observation|sample|subject|patient|participant|record|case|row|serial)"
    r"(?:[ _.-]?(?:id|no|nr|num|number|names?|#))?\.?|uu?id|id[ _.-].*|.*[ _.-]id)|.*[a-z]I[Dd]"
)
# These also name measurements (NO, a price index), so they are ids only when they count the rows.
_COUNTER_NAME = re.compile(r"(?:index|idx|no|nr|num|number|s\.? ?no|#)\.?", re.IGNORECASE)
_ROWS_PROBED = 8


def column_kinds(frame: pd.DataFrame) -> list[str]:
    """For each column in order: numeric, factor, id, label, date, empty or mixed."""
    names = [str(name) for name in frame.columns.tolist()]
    dtypes = frame.dtypes.tolist()
    kind_of_dtype = {dtype: _dtype_kind(dtype) for dtype in set(dtypes)}
    # A value in the first rows shows that a column is not empty, so few columns are read through.
    has_values = frame.iloc[:_ROWS_PROBED].notna().to_numpy().any(axis=0).tolist()
    kinds = []
    for position, (name, dtype) in enumerate(zip(names, dtypes, strict=True)):
        if not has_values[position] and frame.iloc[:, position].isna().all():
            kind = "empty"
        else:
            kind = kind_of_dtype[dtype] or DistinctCells(frame.iloc[:, position], decimal_mark(frame)).kind
        kinds.append("id" if kind not in ("empty", "date") and _is_id(frame, position, name, kind) else kind)
    return kinds


def usable_column(frame: pd.DataFrame, name: str, kind: Literal["numeric", "factor"] | None = None) -> pd.Series:
    """A column as float64, as a Categorical of stripped strings, or as datetime64.

    `kind` insists on one reading, as when new rows must be read as the training rows were.
    """
    name = match_column(frame, name)
    column = _only_column(frame, name)
    by_dtype = _dtype_kind(column.dtype)
    values: Any
    if kind == "factor" or (kind is None and by_dtype == "factor"):
        values = _factor(column)
    elif by_dtype == "numeric":
        values = _finite(frame, name, column.to_numpy(dtype="float64", na_value=np.nan))
    elif by_dtype == "date" and kind is None:
        values = _datetimes(column)
    else:
        distinct = DistinctCells(column, decimal_mark(frame))
        if kind == "numeric" or distinct.kind in ("numeric", "mixed", "empty"):
            values = _finite(frame, name, _numbers(frame, name, distinct))
        else:
            values = _dates(frame, name, distinct) if distinct.kind == "date" else _factor(column)
    return pd.Series(values, index=frame.index, name=name)


def describe_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Each column's name, kind, number of missing values and, if it is numeric, mean."""
    kinds = np.array(column_kinds(frame), dtype=object)
    missing, means = frame.isna().to_numpy().sum(axis=0), np.full(len(kinds), np.nan)
    by_dtype = np.array([_dtype_kind(dtype) for dtype in frame.dtypes], dtype=object)
    numeric = np.flatnonzero((kinds == "numeric") & (by_dtype == "numeric"))
    means[numeric] = _means(frame.iloc[:, numeric].to_numpy(dtype="float64", na_value=np.nan))
    for position in np.flatnonzero(pd.isna(by_dtype)):
        distinct = DistinctCells(frame.iloc[:, position], decimal_mark(frame))
        missing[position] = (distinct.codes < 0).sum()
        if kinds[position] in ("numeric", "mixed", "empty"):
            missing[position] += distinct.counts[np.isnan(distinct.numbers.values) & ~distinct.numbers.is_word].sum()
        if kinds[position] == "numeric":
            means[position] = _means(distinct.per_row(distinct.numbers.values, np.nan))
    return pd.DataFrame({"name": frame.columns.map(str), "kind": kinds.tolist(), "missing": missing, "mean": means})


def _means(values: np.ndarray) -> np.ndarray:
    """Of the values present in each column; NaN where one is infinite."""
    with np.errstate(invalid="ignore", over="ignore"):
        means = np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0)
    return np.where(np.isfinite(means), means, np.nan)


def _dtype_kind(dtype: Any) -> str | None:
    """The kind, where the dtype alone decides it."""
    if isinstance(dtype, pd.CategoricalDtype) or dtype.kind == "b":
        return "factor"
    if isinstance(dtype, pd.PeriodDtype) or dtype.kind == "M":
        return "date"
    return "numeric" if dtype.kind in "iuf" else None


def _is_id(frame: pd.DataFrame, position: int, name: str, kind: str) -> bool:
    if _UNNAMED.fullmatch(name):
        return True
    if name[-1].isdigit():  # settles x1, x2, ... at once, of which there may be thousands
        return False
    is_counter = _COUNTER_NAME.fullmatch(name.strip())
    if not (is_counter or _ID_NAME.fullmatch(name.strip())):
        return False
    column = frame.iloc[:, position].dropna()
    if not column.astype(str).is_unique:
        return False
    if kind != "numeric":
        return True
    values = pd.to_numeric(column, errors="coerce").dropna().to_numpy(dtype="float64")
    # "obs" with fractions holds observed values, not the numbers of observations.
    if not (np.isfinite(values) & (values == values.round())).all():
        return False
    return not is_counter or bool(len(values) > 1 and np.ptp(values) < 1.25 * len(values))


def _only_column(frame: pd.DataFrame, name: str) -> pd.Series:
    if frame.columns.is_unique and name in frame.columns:
        return frame[name]
    positions = [position for position, other in enumerate(frame.columns) if str(other) == name]
    if len(positions) > 1:
        places = " and ".join(str(position + 1) for position in positions)
        raise InputError(f'Columns {places} share the name "{name}". Give each a name of its own.')
    return frame.iloc[:, positions[0]]


def _bad_cell(frame: pd.DataFrame, name: str, position: int, cell: Any, problem: str) -> InputError:
    return InputError(f'In column "{name}", {row_phrase(frame, position)}, "{cell_text(cell)}" {problem}.')


def _finite(frame: pd.DataFrame, name: str, values: np.ndarray) -> np.ndarray:
    if (infinite := np.isinf(values)).any():
        at = int(infinite.argmax())
        raise _bad_cell(frame, name, at, values[at], "is infinite. Correct it, or mark it as missing with --na")
    return values


def _numbers(frame: pd.DataFrame, name: str, distinct: DistinctCells) -> np.ndarray:
    reading = distinct.numbers
    if reading.is_word.any():
        cell = int(reading.is_word.argmax())
        word_rows = distinct.counts[reading.is_word].sum()
        others = f" (one of {word_rows} such cells)" if word_rows > 1 else ""
        problem = f'is not a number{others}. Correct it, or give --na "{distinct.cells[cell]}" if it means missing'
    elif reading.conflict:
        cell, problem = reading.conflict
    else:
        return distinct.per_row(reading.values, np.nan)
    raise _bad_cell(frame, name, distinct.first_row(cell), distinct.cells[cell], problem)


def _factor(column: pd.Series) -> pd.Categorical:
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    if is_categorical:
        codes, cells = column.cat.codes.to_numpy(), column.cat.categories.tolist()
    else:
        distinct = DistinctCells(column, None)
        codes, cells = distinct.codes, distinct.cells
    texts = [tidy_text(cell_text(cell)) for cell in cells]
    levels = [text for text in dict.fromkeys(texts) if text]
    if _dtype_kind(column.dtype) == "numeric":
        levels.sort(key=float)
    elif not is_categorical:
        levels.sort(key=_english_order)
    code_of_level = {level: code for code, level in enumerate(levels)}
    recoded = np.array([*(code_of_level.get(text, -1) for text in texts), -1])[codes]
    return pd.Categorical.from_codes(recoded, levels, ordered=is_categorical and column.cat.ordered)


def _english_order(level: str) -> tuple[list[tuple[bool, str]], str, str]:
    """R's order: punctuation, digits, then letters; accents and then case (lower first) only break ties."""
    decomposed = unicodedata.normalize("NFD", level.casefold())
    letters = [(letter.isalnum(), letter) for letter in decomposed if not unicodedata.combining(letter)]
    return letters, decomposed, level.swapcase()


def _datetimes(column: pd.Series) -> Any:
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp().to_numpy()
    return pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy()


def _dates(frame: pd.DataFrame, name: str, distinct: DistinctCells) -> np.ndarray:
    day_first = day_comes_first(distinct.cells)
    if day_first is None:
        cell = next(at for at, text in enumerate(distinct.cells) if is_year_last(text))
        problem = "could have the day or the month first. Write the dates as year-month-day"
        raise _bad_cell(frame, name, distinct.first_row(cell), distinct.cells[cell], problem)
    dates = read_dates(distinct.cells, day_first)
    for cell in np.flatnonzero(dates.isna()).tolist():
        if distinct.cells[cell] not in MISSING_MARKS:
            raise _bad_cell(frame, name, distinct.first_row(cell), distinct.cells[cell], "is not a date. Correct it")
    return distinct.per_row(dates.to_numpy(), np.datetime64("NaT", "s"))
