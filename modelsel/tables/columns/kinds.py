"""What each column of a DataFrame is."""

import re
from typing import Any

import numpy as np
import pandas as pd

from modelsel.tables.columns.plan import recorded_plan
from modelsel.tables.columns.reading import Cells
from modelsel.tables.values.numbered_dates import DATE_NAME, are_dates, are_decimal_years, look_compact

_UNNAMED = re.compile(r"\s*|Unnamed: \d+|\.\.\.\d+")
_ID_NAME = re.compile(
    r"(?i:(?:id|obs|observation|sample|subject|patient|participant|record|case|row|serial)"
    r"(?:[ _.-]?(?:id|no|nr|num|number|names?|#))?\.?|uu?id|id[ _.-].*|.*[ _.-]id)|.*[a-z]I[Dd]"
)
# Among this many rows, a measurement that fills most of its range would all but surely repeat.
MANY_ROWS = 20
# These also name measurements (NO, a price index), so they are ids only when they count the rows.
_COUNTER_NAME = re.compile(r"(?:index|idx|no|nr|num|number|s\.? ?no|#)\.?", re.IGNORECASE)
TIME_NAME = re.compile(
    r"t|(?:.*[ _.])?(?:date|time|period|year|yr|quarter|month|week|day|hour|visit|wave|occasion)s?(?:[ _.].*)?",
    re.IGNORECASE,
)
YEARS = (1500, 2200)
_ROWS_PROBED = 8


def column_kinds(frame: pd.DataFrame) -> list[str]:
    """For each column in order: numeric, factor, id, label, date, empty or mixed."""
    dtypes = frame.dtypes.tolist()
    kind_of_dtype = {dtype: _dtype_kind(dtype) for dtype in set(dtypes)}
    is_empty = empty_columns(frame)
    suspects = may_hold_dates(frame)
    may_count = _may_count(frame)
    kinds = []
    for position, dtype in enumerate(dtypes):
        if is_empty[position]:
            kind = "empty"
        elif kind_of_dtype[dtype] == "numeric" and not suspects[position]:
            kind = "numeric"
        else:
            kind = cell_kind(Cells(frame, frame.iloc[:, position], recorded_plan(frame))).replace("duration", "numeric")
        is_counter = kind == "numeric" and may_count[position] and _counts_its_rows(frame.iloc[:, position])
        kinds.append(
            "id" if is_counter or (kind not in ("empty", "date") and is_named_id(frame, position, kind)) else kind
        )
    return kinds


def empty_columns(frame: pd.DataFrame) -> list[bool]:
    """A value in the first rows shows that a column is not empty, so few columns are read through."""
    has_values = frame.iloc[:_ROWS_PROBED].notna().to_numpy().any(axis=0).tolist()
    return [not has and bool(frame.iloc[:, position].isna().all()) for position, has in enumerate(has_values)]


def cell_kind(cells: Cells) -> str:
    """One of numeric, factor, label, date, duration, empty and mixed."""
    kind = _dtype_kind(cells.column.dtype) or (cells.sample or cells.distinct).kind
    if kind == "numeric" and not _ID_NAME.fullmatch(cells.name) and _starts_as_dates(cells):
        values = cells.distinct.numbers.values
        if are_dates(cells.name, values[~np.isnan(values)]):
            return "date"
    return kind


def may_hold_dates(frame: pd.DataFrame) -> list[bool]:
    """For each column, whether its name or its first numbers make it worth reading through for dates."""
    is_numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes.tolist()], dtype=bool)
    head = frame.iloc[:_ROWS_PROBED]
    firsts = (head if is_numeric.all() else head.loc[:, is_numeric]).to_numpy(dtype=float, na_value=np.nan)
    is_compact = np.zeros(len(is_numeric), dtype=bool)
    is_compact[is_numeric] = look_compact(np.fmax.reduce(firsts, axis=0, initial=0))
    names = map(str, frame.columns.tolist())
    return [
        compact or bool(DATE_NAME.fullmatch(name)) for name, compact in zip(names, is_compact.tolist(), strict=True)
    ]


def _starts_as_dates(cells: Cells) -> bool:
    return not cells.is_numeric or may_hold_dates(cells.column.iloc[:_ROWS_PROBED].to_frame())[0]


def describe_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Each column's name, kind, number of missing values and, if it is numeric, mean, for a table that was read."""
    kinds = np.array(column_kinds(frame), dtype=object)
    missing, means = frame.isna().to_numpy().sum(axis=0), np.full(len(kinds), np.nan)
    numeric = np.flatnonzero((kinds == "numeric") & [dtype.kind in "iuf" for dtype in frame.dtypes])
    kinds[[at for at in numeric.tolist() if are_decimal_years(frame.iloc[:, at])]] = "date"
    means[numeric] = _means(frame.iloc[:, numeric].to_numpy(dtype="float64", na_value=np.nan))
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


def _may_count(frame: pd.DataFrame) -> list[bool]:
    """For each column, whether its first values are whole and differ. That settles thousands of columns at once."""
    may = np.array([dtype.kind in "iuf" for dtype in frame.dtypes.tolist()], dtype=bool) & (len(frame) >= MANY_ROWS)
    head = np.sort(frame.iloc[:_ROWS_PROBED].loc[:, may].to_numpy(dtype=float, na_value=np.nan), axis=0)
    with np.errstate(invalid="ignore"):
        may[may] = ~(head % 1 > 0).any(axis=0) & ~(np.diff(head, axis=0) == 0).any(axis=0)
    return list(may.tolist())


def _counts_its_rows(column: pd.Series) -> bool:
    """Whole numbers that all differ and fill most of their range, under any name and in any order. A time is none."""
    values = column.dropna().to_numpy(dtype=float)
    if (
        len(values) < max(MANY_ROWS, len(column) / 2)
        or not np.isfinite(values).all()
        or np.ptp(values) >= 2 * len(values)
    ):
        return False
    is_time = TIME_NAME.fullmatch(str(column.name)) or (YEARS[0] <= values.min() and values.max() < YEARS[1])
    return not is_time and not (values % 1).any() and len(pd.unique(values)) == len(values)


def is_named_id(frame: pd.DataFrame, position: int, kind: str) -> bool:
    """For ids that are text, are sparse, or have too few rows to show by their values."""
    name = str(frame.columns[position])
    if _UNNAMED.fullmatch(name):  # a survey leaves a question's later columns unnamed too
        return bool(frame.iloc[:, position].dropna().astype(str).nunique() > max(len(frame) / 2, 1))
    if name[-1].isdigit():  # settles x1, x2, ... at once, of which there may be thousands
        return False
    is_short_counter = len(frame) < MANY_ROWS and _COUNTER_NAME.fullmatch(name.strip())
    if not (is_short_counter or _ID_NAME.fullmatch(name.strip())):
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
    return not is_short_counter or bool(len(values) > 1 and np.ptp(values) < 1.25 * len(values))
