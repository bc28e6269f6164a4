"""Dates held as numbers: a spreadsheet's 42005, the compact 20150101 and 201501, and R's decimal 2015.083."""

import re
from typing import Any

import numpy as np
import pandas as pd

DATE_NAME = re.compile(r"day|datum|(?:.*[ _.])?date", re.IGNORECASE)
_PERIOD_NAME = re.compile(r"(?:.*[ _.])?(?:date|time|period|year|quarter|month|week|index|ym|yyyymm)", re.IGNORECASE)
# Under another name, this many different values must all be valid months before that is no accident.
FEWEST_MONTHS = 6
# Postcodes can all look like months, but only a series mostly goes in equal steps.
EQUAL_STEPS = 0.75
# In months. Two decimals of a year are this far from the month that they mean.
MONTH_ROUNDING = 0.07
DAYS_FROM_1900_TO_1904 = 1462


def are_day_numbers(values: np.ndarray) -> np.ndarray:
    """Which could be dates from 1982 to 2064, saved without their format."""
    return (values >= 30_000) & (values <= 60_000)


def look_compact(values: np.ndarray) -> np.ndarray:
    """Which are of the size of a year from 1900 to 2099 with a month after it, or with a month and a day."""
    return ((values > 190_000) & (values < 210_000)) | ((values > 19_000_000) & (values < 21_000_000))


def are_dates(name: str, distinct: np.ndarray) -> bool:
    """Whether a column's distinct numbers are day numbers or compact dates."""
    if not len(distinct):
        return False
    if DATE_NAME.fullmatch(name) and are_day_numbers(distinct).all():
        return True
    if not look_compact(distinct).all() or (dates := _from_compact(distinct)).isna().any():
        return False
    if DATE_NAME.fullmatch(name) or _PERIOD_NAME.fullmatch(name):
        return True
    has_days = distinct.min() > 1_000_000
    return len(distinct) >= FEWEST_MONTHS and bool(has_days or _go_in_equal_steps(dates))


def _go_in_equal_steps(months: pd.DatetimeIndex) -> bool:
    steps = np.diff(np.sort(12 * months.year + months.month))
    return bool(np.bincount(steps).max() >= EQUAL_STEPS * len(steps))


def are_decimal_years(column: pd.Series) -> bool:
    """They date their rows, and yet are numbers whose slope means something, so they are read as dates only for their
    calendar."""
    if column.dtype.kind != "f" or not _PERIOD_NAME.fullmatch(str(column.name)):
        return False
    values = column.dropna().to_numpy(dtype=float)
    return bool(_look_like_years(values).all() and (values % 1).any())


def from_numbers(values: np.ndarray, may_be_years: bool) -> pd.DatetimeIndex:
    """The sizes of the forms do not overlap. A number of any other size gives NaT."""
    days = pd.to_datetime(np.where(are_day_numbers(values), values, np.nan), unit="D", origin="1899-12-30")
    dates = days.round("ms").as_unit("us")
    dates = dates.where(dates.notna(), _from_compact(values))
    return dates.where(dates.notna(), _from_years(values)) if may_be_years else dates


def counted_from_1900(cell: Any) -> Any:
    """A cell of a workbook that counts its days from 1904, with a bare day number moved to the usual count."""
    is_day = isinstance(cell, int | float) and are_day_numbers(np.array(cell + DAYS_FROM_1900_TO_1904))
    return cell + DAYS_FROM_1900_TO_1904 if is_day else cell


def _look_like_years(values: np.ndarray) -> np.ndarray:
    return (values >= 1500) & (values < 2200)


def _from_compact(values: np.ndarray) -> pd.DatetimeIndex:
    whole = np.where(look_compact(values) & (np.floor(values) == values), values, 0).astype(np.int64)
    with_day = np.where(whole < 1_000_000, 100 * whole + 1, whole)
    return pd.to_datetime(with_day.astype(str), format="%Y%m%d", errors="coerce").as_unit("us")


def _from_years(values: np.ndarray) -> pd.DatetimeIndex:
    is_year = _look_like_years(values)
    years = np.where(is_year, values, 1970) - 1970
    if np.all(np.abs(12 * years - np.round(12 * years)) < MONTH_ROUNDING):
        days = np.round(12 * years).astype("datetime64[M]").astype("datetime64[D]")
    else:
        first, following = ((np.floor(years) + more).astype("datetime64[Y]").astype("datetime64[D]") for more in (0, 1))
        days = first + np.round(years % 1 * (following - first).astype(float)).astype("timedelta64[D]")
    return pd.DatetimeIndex(days.astype("datetime64[us]")).where(is_year)
