"""How a forecast's error grows with the steps ahead, and the intervals that follow from that."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

from modelsel.design import SCORES, Calibration, Spread
from modelsel.numerics.arrays import Floats, Indices
from modelsel.resampling import Rows

FEWEST_TIMES = 8
PERSISTENT = 0.3
# With fewer, a row that several folds repeat would pass for a pattern in the errors' sizes.
ROWS_FOR_SIZES = 150
# Forward folds hold few independent stretches, so their errors give Student's tails with about this freedom.
FREEDOM = 4.0
# In lengths of the series. Beyond the last, an interval grows no further.
HORIZONS = np.append(0, np.geomspace(1e-3, 10, 17))
# The least share of the squared error that is already there one step ahead.
FIRST_STEP = 0.3


def steps_ahead(rows: Rows) -> Indices:
    """For each row that one repeat of forward folds predicts, how many times it lies beyond the training rows."""
    units = rows.dependence.units
    splits = rows.folds.splits[: rows.folds.count]
    return np.concatenate([units[rows.folds.test(*each)] - units[rows.folds.train(*each)].max() for each in splits])


def _of_one_size(found: Calibration, squares: float, freedom: float) -> Calibration:
    scales = np.full(len(found.knots), np.sqrt(squares))
    return replace(found, quantiles=stdtrit(freedom, ndtr(SCORES)), shifts=0 * found.shifts, scales=scales, spreads=[])


def for_forecasts(
    found: Calibration, errors: Floats, ahead: Indices, order: Indices, times: pd.Series | None, rows: int
) -> Calibration:
    """`errors` come from forward folds, so many steps `ahead`, and `order` ranks their times.
    Folds may overlap, and hold only so many distinct `rows`."""
    series = pd.Series(errors).groupby(order).mean().to_numpy()
    # A series that grows outgrows its early errors.
    squares = max(np.mean(errors**2), np.mean(errors[order >= np.median(order)] ** 2)) or 1.0
    persistence = series[1:] @ series[:-1] / len(series) / squares
    growth = 0.0
    if len(series) >= FEWEST_TIMES and persistence > PERSISTENT:
        # Errors that persist cannot show a lean or a shape. Their square grows in a line with the steps ahead.
        slope = np.polyfit(ahead, errors**2, 1)[0] if np.ptp(ahead) else np.inf
        slope = float(np.clip(slope, FIRST_STEP * squares / ahead.mean(), (1 - FIRST_STEP) * squares / ahead.mean()))
        if times is not None:
            squares -= slope * ahead.mean()
            growth = slope / squares
        found = _of_one_size(found, float(squares), FREEDOM)
    elif rows < min(ROWS_FOR_SIZES, len(errors)):
        found = _of_one_size(found, float(squares), max(rows / 4, FREEDOM))
    if times is None or len(known := np.unique(times.dropna())) < 2:
        return found
    # The slopes' own error grows as the rows recede, even where the errors do not drift.
    factors = np.sqrt((1 + HORIZONS) * (1 + growth * HORIZONS * len(known)))
    spread = Spread(str(times.name), known[-1] + HORIZONS * np.ptp(known), [], factors, 1.0)
    return replace(found, spreads=[*(own for own in found.spreads if own.column != times.name), spread])
