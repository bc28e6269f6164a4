"""The cycles that some dates can show."""

import numpy as np

from modelsel.design import calendar
from modelsel.numerics.arrays import Floats

DAYS_IN = {"month": 365.25, "weekday": 7.0, "hour": 1.0}


def cycles_of(days: Floats, least: float = 2.0) -> list[str]:
    """Those of which the span holds at `least` so many, and that the rows sample finely enough to repeat. The longest
    comes first."""
    times = np.unique(days[~np.isnan(days)])
    if len(times) < 2:
        return []
    step = np.median(np.diff(times))
    span = np.ptp(times) + 1.05 * step
    return [
        part
        for part, days_in_it in DAYS_IN.items()
        if span >= least * days_in_it and step < days_in_it / 1.9 and np.ptp(calendar.number_of(part, times))
    ]
