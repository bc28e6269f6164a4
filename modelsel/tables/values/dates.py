"""Dates and durations held as text, and dates held as a spreadsheet's day numbers."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
_TIME = rf"(?:(?:T|,? +){_CLOCK}(?: ?(?:Z|UTC|[+-]\d\d:?\d\d))?)?"
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
QUARTER = r"^(?=.*q)(?:q|qtr|quarter)? ?([1-4])(?:st|nd|rd|th|\.)? ?(?:q|qtr|quarter)?$"
_YEAR_LAST = re.compile(rf"([0-3]?\d)([-/.])([0-3]?\d)\2(\d{{4}}|\d\d)({_TIME})", re.IGNORECASE)
_UNAMBIGUOUS = re.compile(
    rf"(?:\d{{4}}([-/.])[01]?\d\1[0-3]?\d|(?:19|20)\d\d-(?:0\d|1[0-2])"
    rf"|\d\d?[- ]{MONTH}[- ,]+(?:\d{{4}}|\d\d)|(?:[a-z]+day, )?{MONTH} \d\d?,? \d{{4}}|{MONTH}[- ]\d{{4}}){_TIME}",
    re.IGNORECASE,
)
DURATION = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")


def is_date(text: str) -> bool:
    return bool(_UNAMBIGUOUS.fullmatch(text) or _YEAR_LAST.fullmatch(text))


def day_comes_first(texts: Sequence[str], usual: bool | None = None) -> bool | None:
    """Whether 01/02/2024 in this column is 1 February; `usual` if the column does not say."""
    dates = [date for date in map(_YEAR_LAST.fullmatch, texts) if date]
    if all(int(date[1]) == int(date[3]) for date in dates):
        return bool(usual)
    firsts, seconds = {int(date[1]) for date in dates}, {int(date[3]) for date in dates}
    if max(firsts | seconds) > 12:
        return max(firsts) > 12
    if all(date[2] == "." for date in dates):
        return True
    if usual is not None:
        return usual
    # A run of days within one month. A fixed 1 is left open, as it may be the first of each month.
    if len({date[4] for date in dates}) == 1:
        for days, months, day_first in ((firsts, seconds, True), (seconds, firsts, False)):
            if len(months) == 1 and months != {1} and 3 <= len(days) == max(days) - min(days) + 1:
                return day_first
    return None


def is_year_last(text: str) -> bool:
    return _YEAR_LAST.fullmatch(text) is not None


def read_dates(texts: Sequence[str], day_first: bool) -> pd.DatetimeIndex:
    """The dates, with NaT for any that the calendar lacks. Times with a zone become UTC."""
    year_first = [_with_year_first(text, day_first) for text in texts]
    dates = pd.to_datetime(year_first, format="ISO8601", errors="coerce", utc=True)
    if dates.hasnans:
        dates = pd.to_datetime(year_first, format="mixed", errors="coerce", utc=True)
    return dates.tz_localize(None)


def are_day_numbers(values: np.ndarray) -> np.ndarray:
    """Which could be dates from 1982 to 2064, saved without their format."""
    return (values >= 30_000) & (values <= 60_000)


def counted_from_1900(cell: Any) -> Any:
    """A cell of a workbook that counts its days from 1904, with a bare day number moved to the usual count."""
    return cell + 1462 if isinstance(cell, int | float) and are_day_numbers(np.array(cell + 1462)) else cell


def from_day_numbers(values: np.ndarray) -> pd.DatetimeIndex:
    return pd.to_datetime(np.where(are_day_numbers(values), values, np.nan), unit="D", origin="1899-12-30").round("ms")


def seconds(text: str) -> float:
    """Of hours:minutes:seconds or minutes:seconds; NaN for anything else."""
    if (parts := DURATION.fullmatch(text)) is None:
        return np.nan
    amounts = (float(part.replace(",", ".")) for part in parts.groups("0"))
    return sum(amount * size for amount, size in zip(amounts, (86_400, 3_600, 60, 1), strict=True))


def _with_year_first(text: str, day_first: bool) -> str:
    date = _YEAR_LAST.fullmatch(text)
    if date is None:
        return text
    day, month = (date[1], date[3]) if day_first else (date[3], date[1])
    # Two-digit years turn at 69, as in POSIX and R.
    century = "" if len(date[4]) == 4 else "19" if int(date[4]) >= 69 else "20"
    return f"{century}{date[4]}-{month:0>2}-{day:0>2}{date[5]}" if int(month) <= 12 else ""
