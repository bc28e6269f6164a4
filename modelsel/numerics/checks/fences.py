"""Find the few values that lie far beyond all others in their column, and ask the response whether they are real."""

import numpy as np

from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.checks.screening import Plane
from modelsel.numerics.sampling import ROWS_FOR_A_KIND

Fences = tuple[float, float]
OPEN: Fences = (-np.inf, np.inf)
FEWEST_ROWS = 12
MOST_FAR_SHARE = 0.02
# A far value is parted from the rest by this many times their range, and in logarithms by this share of theirs, so
# that a long tail is not far. A response has no second witness, so its gaps must be wider.
PREDICTOR_GAPS, RESPONSE_GAPS = (1.0, 0.5), (3.0, 1.0)
# The range of a few rows, or of a few distinct values, says little about the next one.
FEW_VALUES, FEW_VALUES_GAP = 10, 3.0
PLANE_ROWS = 5000
MANY_ROWS = 20_000
# In error variances: what a value must cost its row's prediction to be taken for a slip.
SLIP_COST = 4.0


def suspect_columns(x: Floats) -> Indices:
    """Those that may hold far values, by one pass for their ends and a sample for their bulk."""
    sample = np.sort(x[:: len(x) // ROWS_FOR_A_KIND + 1], axis=0)
    known = np.count_nonzero(~np.isnan(sample), axis=0)
    # Among very many rows, ordinary tails reach far beyond the middle of a sample.
    tail = known // (12 if len(x) < MANY_ROWS else 30)
    low, high = np.take_along_axis(sample, np.array([tail, np.maximum(known - 1 - tail, 0)]), axis=0)
    reach = np.maximum(np.fmax.reduce(x, axis=0) - high, low - np.fmin.reduce(x, axis=0))
    return np.flatnonzero(reach > high - low)


def fences_of(column: Floats, gaps: tuple[float, float]) -> Fences:
    """Where the far values begin on each side; infinite where there are none."""
    values = np.sort(column[~np.isnan(column)])
    if len(values) < FEWEST_ROWS:
        return OPEN
    return -_upper_fence(-values[::-1], *gaps), _upper_fence(values, *gaps)


def fences_beyond(ordinary: Floats) -> Fences:
    """Where far values would begin, for a predictor that has none."""
    values = np.sort(ordinary)
    if len(values) < FEWEST_ROWS // 2:
        return OPEN
    return -_fence_past(-values[::-1], -1, *PREDICTOR_GAPS), _fence_past(values, -1, *PREDICTOR_GAPS)


def _most_far(count: int) -> int:
    return max(int(MOST_FAR_SHARE * count), 1 + (count >= 2 * FEWEST_ROWS))


def _fence_past(values: Floats, place: int, gap: float, log_gap: float) -> float:
    """For sorted values, of which the last ordinary one is at `place`."""
    most = _most_far(len(values))
    bottom = values[most]
    end = values[place]
    if end <= bottom:
        return np.inf
    if np.count_nonzero(np.diff(values[most:-most])) < FEW_VALUES:
        gap = max(gap, FEW_VALUES_GAP)
    fence = end + gap * (1 + 2 * FEW_VALUES / len(values)) * (end - bottom)
    if bottom >= 0:
        fence = max(fence, end * (end / max(bottom, values[values > 0][0])) ** log_gap)
    return float(fence)


def _upper_fence(values: Floats, gap: float, log_gap: float) -> float:
    most = _most_far(len(values))
    bottom = values[most]
    ends = np.arange(len(values) - most - 1, len(values) - 1)
    for place in ends[values[ends + 1] - values[ends] > gap * (values[ends] - bottom)].tolist():
        far = values[place + 1 :]
        if bottom >= 0 and np.count_nonzero(values > 0) - len(far) < FEWEST_ROWS:
            continue
        fence = _fence_past(values, place, gap, log_gap)
        # A value that recurs is a setting, such as a top dose. Zeros are often written for no reading.
        if far[0] > fence and not np.any((np.diff(far) == 0) & (far[1:] != 0)):
            return fence
    return np.inf


def is_outside(values: Floats, fences: Fences) -> Mask:
    return (values < fences[0]) | (values > fences[1])


def stands_out(values: Floats, rows: Mask) -> Mask:
    """For each of `rows`, and each column, whether it lies beyond the other rows by over half their range."""
    low, high = np.fmin.reduce(values[~rows], axis=0), np.fmax.reduce(values[~rows], axis=0)
    return np.asarray(np.abs(values[rows] - (low + high) / 2) > high - low)


def contradicted(x: Floats, y: Floats, far: dict[int, Fences]) -> dict[int, Fences]:
    """The fences beyond which the response does not follow: a plane through the ordinary rows predicts those rows
    better without the far value than with it."""
    cells = {column: is_outside(x[:, column], fences) for column, fences in far.items()}
    odd = np.any(list(cells.values()), axis=0)
    if np.count_nonzero(~odd) < FEWEST_ROWS:
        return {}
    ordinary = np.flatnonzero(~odd)[:: len(y) // PLANE_ROWS + 1]
    plane, is_extreme = Plane.of(x[ordinary], y[ordinary]), stands_out(y, odd)
    given, variance = plane.scores(x[odd]), float(np.mean(plane.residuals**2))
    without = given.copy()
    for column, rows in cells.items():
        without[rows[odd], column] = 0.0
    errors, found = y[odd] - plane.level - without @ plane.slopes, {}
    for column, (low, high) in far.items():
        scores = given[:, column]
        # Even a slope of zero is an estimate, whose error a far value multiplies.
        costs = (errors - scores * plane.slopes[column]) ** 2 + variance * scores**2 / len(y) - errors**2
        below, above = (
            not is_extreme[side].any() and costs[side].sum() > SLIP_COST * variance
            for side in (x[odd, column] < low, x[odd, column] > high)
        )
        if below or above:
            found[column] = low if below else -np.inf, high if above else np.inf
    return found
