"""Decide whether dated rows depend on their neighbours in time."""

import numpy as np

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.checks.screening import rough_residuals

FEWEST_TIMES = 20
PROBED_PAIRS = 2000
# Weaker dependence than this moves an RMSE by about 2% at most, which forward folds would cost many times over.
LEAST_CORRELATION = 0.2
ONE_IN_200 = 2.58  # standard errors
TREND_DEGREE = 5


def serial_correlation(x: Floats, y: Floats, rows: Indices, times: Floats, is_predictor: bool) -> float | None:
    """The correlation of successive residuals among `rows`, if it is both beyond chance and large enough to matter.

    Where time is a predictor, a smooth trend in it is the model's to find, and no sign of dependence.
    """
    # Rows of one date are shuffled, since the file may have sorted them by something else.
    rows = np.random.default_rng(0).permutation(rows[~np.isnan(times[rows])])
    rows = rows[np.argsort(times[rows])]
    if np.count_nonzero(np.diff(times[rows])) + 1 < FEWEST_TIMES:
        return None
    starts = np.arange(0, len(rows) - 1, -(-len(rows) // PROBED_PAIRS))
    places = np.union1d(starts, starts + 1)
    columns, when = x[rows[places]], times[rows[places]]
    if is_predictor:
        trend = np.polynomial.legendre.legvander(2 * (when - when[0]) / np.ptp(when) - 1, TREND_DEGREE)
        columns = np.column_stack([columns, trend[:, 1:]])
    residuals = rough_residuals(columns, y[rows[places]])
    spread = residuals.std()
    if spread <= 1e-6 * y[rows[places]].std():
        return None
    residuals = np.clip(residuals / spread, -3, 3)  # so that two adjacent outliers are not a series
    earlier = np.searchsorted(places, starts)
    residuals -= residuals.mean()
    correlation = float(np.mean(residuals[earlier] * residuals[earlier + 1]) / residuals.var())
    return correlation if correlation > max(LEAST_CORRELATION, ONE_IN_200 / np.sqrt(len(starts))) else None
