"""Intervals for what comes after a series. Errors that persist say less than their number suggests, and grow."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

from modelsel.design import SCORES, Calibration, Spread
from modelsel.numerics.arrays import Floats, Indices

FEWEST_TIMES = 8
FEWEST_FREEDOM = 20.0
PERSISTENT = 0.3
# In lengths of the series. Beyond the last, an interval grows no further.
HORIZONS = np.append(0, np.geomspace(1e-3, 10, 17))


def for_forecasts(
    found: Calibration, errors: Floats, last: float, order: Indices, times: pd.Series | None
) -> Calibration:
    """`errors` come from forward folds, and `order` ranks their times. The rows of one time count by their mean.
    `last` is the final model's error at the last time."""
    series, squares = pd.Series(errors).groupby(order).mean().to_numpy(), np.mean(errors**2)
    drift = 0.0
    if (
        len(series) >= FEWEST_TIMES
        and (persistence := series[1:] @ series[:-1] / len(series) / (squares or 1)) > PERSISTENT
    ):
        # The few independent stretches cannot show a lean or a shape, and the last error is still there.
        freedom = max(len(series) * (1 - persistence**2) / (1 + persistence**2), FEWEST_FREEDOM)
        # It is a bias and no variance, so half its square is enough to cover it.
        squares += persistence**2 * (last**2 / 2 - squares)
        flat: dict[str, Any] = {
            "shifts": 0 * found.shifts,
            "scales": np.full(len(found.knots), np.sqrt(squares)),
            "spreads": [],
        }
        found = replace(found, quantiles=stdtrit(freedom, ndtr(SCORES)), **flat)
        near, far = (np.mean((series[lag:] - series[:-lag]) ** 2) for lag in (1, round(len(series) ** 0.5)))
        drift = max(far - near, 0.0) / (round(len(series) ** 0.5) - 1) / squares
    if times is None or len(known := np.unique(times.dropna())) < 2:
        return found
    # The slopes' own error grows as the rows recede, even where the errors do not drift.
    factors = np.sqrt((1 + HORIZONS) * (1 + drift * HORIZONS * len(known)))
    ahead = Spread(str(times.name), known[-1] + HORIZONS * np.ptp(known), [], factors, 1.0)
    return replace(found, spreads=[*(own for own in found.spreads if own.column != times.name), ahead])
