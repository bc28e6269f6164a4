"""Dates and durations held as text."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
_ZONE = r" ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)"
_TIME = rf"(?:(?:T|,? +){_CLOCK}(?:{_ZONE})?)?"
_ZONED = re.compile(rf"(.*{_CLOCK})({_ZONE})", re.IGNORECASE)
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
QUARTER = r"^(?=.*q)(?:q|qtr|quarter)? ?([1-4])(?:st|nd|rd|th|\.)? ?(?:q|qtr|quarter)?$"
_YEAR_LAST = re.compile(rf"([0-3]?\d)([-/.])([0-3]?\d)\2(\d{{4}}|\d\d)({_TIME})", re.IGNORECASE)
_UNAMBIGUOUS = re.compile(
    rf"(?:\d{{4}}([-/.])[01]?\d\1[0-3]?\d|(?:19|20)\d\d-(?:0\d|1[0-2])"
    rf"|\d\d?[- ]{MONTH}[- ,]+(?:\d{{4}}|\d\d)|(?:[a-z]+day, )?{MONTH} \d\d?,? \d{{4}}|{MONTH}[- ]\d{{4}}"
    rf"|\d{{4}}[- ]{MONTH}){_TIME}",
    re.IGNORECASE,
)
_YEAR_AND_QUARTER = re.compile(r"((?:1[5-9]|2[01])\d\d)[- ]?Q([1-4])", re.IGNORECASE)
_NAMED_MONTH = re.compile(rf"(\d\d?[- ]{MONTH}[- ,]+)(\d\d)({_TIME})", re.IGNORECASE)
_MONTH_AND_NUMBER = re.compile(rf"({MONTH})[- ]'?(\d\d)", re.IGNORECASE)
# POSIX and R read a year of two digits as one of the hundred from this on.
USUAL_FIRST_YEAR = 1969
# As in a spreadsheet, a column whose years lie about 30 or more is of the last century.
LAST_CENTURY_FROM = 30
DURATION = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):(?=\d\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")


def is_date(text: str) -> bool:
    return bool(_UNAMBIGUOUS.fullmatch(text) or _YEAR_AND_QUARTER.fullmatch(text) or _YEAR_LAST.fullmatch(text))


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


def is_month_and_number(text: str) -> bool:
    return _MONTH_AND_NUMBER.fullmatch(text) is not None


def are_months_of_years(texts: Sequence[str]) -> bool:
    """A spreadsheet shows both January 2015 and 15 January as Jan-15. Each year brings most months, in turn."""
    found = [match for match in map(_MONTH_AND_NUMBER.fullmatch, texts) if match]
    if len(found) < max(len(texts), 2):
        return False
    if not all(1 <= int(match[2]) <= 31 for match in found):
        return True
    new_months = sum(before[1] != after[1] for before, after in pairwise(found))
    new_numbers = sum(before[2] != after[2] for before, after in pairwise(found))
    return new_months > new_numbers or len({match[1] for match in found}) >= len({match[2] for match in found}) * 2


def first_year_of(texts: Sequence[str]) -> int:
    """The first of the hundred years that keep a column's two-digit years together, with room on both sides."""
    years = np.unique([int(year) for text in texts if (year := _short_year(text))])
    if not len(years):
        return USUAL_FIRST_YEAR
    gaps = np.diff(years, append=years[0] + 100)
    middle = int(years[gaps.argmax()] + gaps.max() // 2 + 51) % 100
    return middle + (1900 if middle >= LAST_CENTURY_FROM else 2000) - 50


def zone_of(texts: Sequence[str]) -> str:
    """The commonest offset from UTC, as +02:00, or nothing."""
    offsets = Counter(found[2].strip() for found in map(_ZONED.fullmatch, texts) if found)
    digits = next(iter(offsets.most_common(1)), ("", 0))[0].replace(":", "").ljust(5, "0")
    return f"{digits[:3]}:{digits[3:]}" if digits[0] in "+-" else ""


def read_dates(texts: Sequence[str], day_first: bool, first_year: int, in_utc: bool) -> pd.DatetimeIndex:
    """The dates, with NaT for any that the calendar lacks. A time is the clock as written, unless `in_utc`."""
    written = [_in_full(text, day_first, first_year) for text in texts]
    if not in_utc:
        written = [found[1] if (found := _ZONED.fullmatch(text)) else text for text in written]
    dates = pd.to_datetime(written, format="ISO8601", errors="coerce", utc=True)
    if dates.hasnans:
        dates = pd.to_datetime(written, format="mixed", errors="coerce", utc=True)
    return dates.tz_localize(None)


def has_zone(text: str) -> bool:
    return _ZONED.fullmatch(text) is not None


def seconds(text: str) -> float:
    """Of hours:minutes:seconds or minutes:seconds; NaN for anything else."""
    if (parts := DURATION.fullmatch(text)) is None:
        return np.nan
    amounts = (float(part.replace(",", ".")) for part in parts.groups("0"))
    return sum(amount * size for amount, size in zip(amounts, (86_400, 3_600, 60, 1), strict=True))


def _short_year(text: str) -> str | None:
    if date := _YEAR_LAST.fullmatch(text):
        return date[4] if len(date[4]) == 2 else None
    date = _NAMED_MONTH.fullmatch(text) or _MONTH_AND_NUMBER.fullmatch(text)
    return date[2] if date else None


def _in_full(text: str, day_first: bool, first_year: int) -> str:
    """With a year of four digits, and in an order that cannot be mistaken."""

    def year(digits: str) -> str:
        return digits if len(digits) == 4 else str(first_year + (int(digits) - first_year) % 100)

    if date := _YEAR_LAST.fullmatch(text):
        day, month = (date[1], date[3]) if day_first else (date[3], date[1])
        return f"{year(date[4])}-{month:0>2}-{day:0>2}{date[5]}" if int(month) <= 12 else ""
    if date := _NAMED_MONTH.fullmatch(text):
        return f"{date[1]}{year(date[2])}{date[3]}"
    if date := _MONTH_AND_NUMBER.fullmatch(text):
        return f"{date[1]} {year(date[2])}"
    if date := _YEAR_AND_QUARTER.fullmatch(text):
        return f"{date[1]}-{3 * int(date[2]) - 2:02}-01"
    return text
