"""Tell whether columns restate a response: by arithmetic that is exact but for rounding, or by its order."""

import numpy as np

from modelsel.numerics.arrays import Floats, Mask
from modelsel.numerics.checks.screening import Plane

FEWEST_ROWS, FEWEST_TO_ORDER, FEWEST_OF_A_CLASS = 12, 60, 10
# A precise instrument keeps fewer values than this in order, too.
FEWEST_RANKS = 150
# Rounding that leaves more than this share of the variance could hide an honest error.
MOST_LEFT = 1e-3
# The share of the rarer class on which a column's gaps may disagree with it.
STRAY_GAPS = 0.1
# A column restates y if it equals this share of y's distinct values, and this many times as often as the next ones.
EQUAL_SHARE = 0.25
EQUAL_OVER_NEAR = 10


def by_arithmetic(x: Floats, y: Floats) -> list[int]:
    """The fewest columns whose weighted sum or product gives y, or its logarithm."""
    gaps = np.isnan(x)
    rows = ~gaps.any(axis=1)
    rows |= rows.mean() < 0.5
    x, y = np.where(gaps[rows].any(axis=0), 1.0, x[rows]), y[rows]
    if len(y) < FEWEST_ROWS or not np.ptp(y):
        return []
    is_positive = x.min(axis=0) > 0
    for logs_y in (False, True)[: 1 + (y.min() > 0)]:
        for logs_x in (False, True)[: 1 + is_positive.any()]:
            if found := _exact_subset(x, y, is_positive & logs_x, logs_y):
                return found
    return []


def _exact_subset(x: Floats, y: Floats, logs_x: Mask, logs_y: bool) -> list[int]:
    scaled, target = np.log(x, out=x.copy(), where=logs_x), np.log(y) if logs_y else y
    plane = Plane.of(scaled, target)
    if plane.residuals.var() > MOST_LEFT * target.var():
        return []
    used = np.flatnonzero(plane.slopes).tolist()
    # A whole number is taken as a count, which is exact, unless it is the response.
    roundings = {j: _rounding(x[:, j], logs_x[j], 1) for j in used}
    allowed = 2 * _rounding(y, logs_y, 0) + 1e-12 * target.var()

    def is_exact(columns: list[int]) -> bool:
        fit = Plane.of(scaled[:, columns], target)
        carried = (fit.slopes / fit.spread) ** 2 @ [roundings[j] for j in columns]
        return bool(fit.residuals.var() <= min(allowed + 2 * carried, MOST_LEFT * target.var()))

    if not is_exact(used):
        return []
    for column in sorted(used, key=lambda j: abs(plane.slopes[j])):
        if len(used) > 1 and is_exact(rest := [j for j in used if j != column]):
            used = rest
    return used


def _rounding(values: Floats, logged: bool, fewest_decimals: int) -> float:
    """The variance that writing them to their number of decimals has added."""
    decimals = next((d for d in range(10) if np.allclose(values.round(d), values, rtol=1e-13, atol=0)), None)
    if decimals is None or decimals < fewest_decimals:
        return 0.0
    return float(10.0 ** (-2 * decimals) / 12 * (np.mean(values**-2.0) if logged else 1))


def never_turn(x: Floats, y: Floats) -> Mask:
    """A quick sieve: the columns that only rise, or only fall, from each of a few rows to one with a higher y."""
    order = np.argsort(y, kind="stable")
    lower, higher = order[: len(y) // 4][:50], order[::-1][: len(y) // 4][:50]
    steps = x[higher] - x[lower]
    steps = steps[y[higher] > y[lower]]
    return np.asarray(~(steps > 0).any(axis=0) | ~(steps < 0).any(axis=0))


def by_equality(x: Floats, y: Floats) -> Mask:
    """The columns that hold y's very value in many rows, far more often than they hold its neighbour's, as the time to
    a relapse holds the time to death wherever there was none."""
    values, rows = np.unique(y, return_index=True)
    if len(values) < FEWEST_TO_ORDER:
        return np.zeros(x.shape[1], dtype=bool)
    same = np.mean(x[rows] == values[:, None], axis=0)
    next_door = np.mean(x[rows[1:]] == values[:-1, None], axis=0) + np.mean(x[rows[:-1]] == values[1:, None], axis=0)
    return np.asarray((same >= EQUAL_SHARE) & (same > EQUAL_OVER_NEAR * next_door))


def by_order(column: Floats, y: Floats, may_be_time: bool = False) -> bool:
    """Whether one is a rising or falling function of the other, as a rank or a band of the response is. Steps that
    fall in wide empty stretches are natural, as between species, and so are two series that both grow row by row."""
    known = ~np.isnan(column)
    column, y = column[known], y[known]
    if len(y) < FEWEST_TO_ORDER or known.mean() < 0.5 or not (np.ptp(column) and np.ptp(y)):
        return False
    coarse, fine = sorted((column, y), key=lambda values: len(np.unique(values)))
    if len(np.unique(coarse)) > FEWEST_OF_A_CLASS and _may_be_honest(column, coarse, y, may_be_time):
        return False
    order = np.argsort(fine, kind="stable")
    steps, gaps = np.diff(coarse[order]), np.diff(fine[order])
    if ((steps > 0).any() and (steps < 0).any()) or not gaps[steps != 0].all():
        return False
    if len(y) - np.unique(coarse, return_counts=True)[1].max() < FEWEST_OF_A_CLASS:
        return False
    first, last = np.flatnonzero(steps)[[0, -1]]
    is_flat_beyond = not gaps[:first].any() or not gaps[last + 1 :].any()
    return is_flat_beyond or bool(np.median(gaps[steps != 0]) <= max(4 * gaps.mean(), 1.01 * gaps[gaps > 0].min()))


def _may_be_honest(column: Floats, coarse: Floats, y: Floats, may_be_time: bool) -> bool:
    """In rows that are sorted by y, a column that numbers them is their rank, unless it is a time."""
    if (np.diff(y) >= 0).all() or (np.diff(y) <= 0).all():
        return may_be_time or not _counts_from_one(column)
    values = np.unique(coarse)
    return not (np.all(np.diff(values) == 1) or len(values) >= FEWEST_RANKS)


def _counts_from_one(column: Floats) -> bool:
    """Evenly, since these rows may be a sample."""
    steps = np.diff(column)
    return bool(np.ptp(steps) == 0 and steps[0] % 1 == 0 and 0 <= column.min() <= abs(steps[0]))


def by_gaps(gaps: Mask, y: Floats) -> bool:
    """Whether a column is missing just where the response has one value, as a date of leaving is for those who stay."""
    if min(gaps.sum(), (~gaps).sum()) < FEWEST_OF_A_CLASS:
        return False
    for side in (gaps, ~gaps):
        same = y == np.median(y[side])
        if np.count_nonzero(same != side) <= STRAY_GAPS * min(same.sum(), (~same).sum()):
            return True
    return False
