"""The parts of a date, which a model holds as the days since 1970."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from modelsel.numerics.arrays import Floats
from modelsel.tables.values.distinct import as_factor

# The names of the parts that are counted from 0. The others are their own names.
NAMES = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
}
PARTS = ("year", "month", "week", "weekday", "hour")
LEVELS = NAMES | {"week": tuple(map(str, range(52))), "hour": tuple(map(str, range(24)))}
YEAR = 365.2425


def number_of(part: str, days: Any, floor: Callable[[Any], Any] = np.floor) -> Any:
    """By arithmetic alone, so that a lowered model's nodes can take the place of the `days`."""
    # A day's fraction falls a little short of most whole hours.
    hours = floor(days * 24 + 1e-6)
    day = floor(hours / 24)
    if part == "week":  # fifty-second parts of the year
        return floor(day * (52 / YEAR)) - 52 * floor(floor(day * (52 / YEAR)) / 52)
    if part in ("hour", "weekday"):
        return hours - 24 * day if part == "hour" else day + 3 - 7 * floor((day + 3) / 7)
    # Years are counted from March, which puts the leap day last, and from year 0, when a 400-year cycle began.
    day = day + 719_468
    centuries = floor((4 * day + 3) / 146_097)
    day = day - floor(146_097 * centuries / 4)
    years = floor((4 * day + 3) / 1461)
    month = floor((5 * (day - floor(1461 * years / 4)) + 2) / 153) + 2
    return 100 * centuries + years + floor(month / 12) if part == "year" else month - 12 * floor(month / 12)


def factor_of(part: str, days: Floats) -> pd.Categorical:
    numbers = number_of(part, days)
    if part not in NAMES:
        return as_factor(numbers)
    return pd.Categorical.from_codes(np.nan_to_num(numbers, nan=-1).astype(int), NAMES[part])
