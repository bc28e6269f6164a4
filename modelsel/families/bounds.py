"""The floor and the cap of a response, where its training values give evidence of one."""

import numpy as np

from modelsel.numerics.arrays import Floats, Indices, Mask

Bounds = tuple[float, float]
UNBOUNDED: Bounds = (-np.inf, np.inf)
# Fewer rows may all be positive by chance.
FEWEST_ROWS = 10
# Rows pile up at a value if this many of them, and this share, lie there.
PILE_ROWS = 5
PILE_SHARE = 0.02
# Rounding alone makes ties, but about as many next to the end as at it.
PILE_OVER_NEIGHBOUR = 1.5
# The width of the band under a share's whole, and the least share of the next band's rows that it must hold.
NEAR_WHOLE = 0.05
STILL_DENSE = 0.7


def possible_range(y: Floats, times: Indices | None = None) -> Bounds:
    """An end at which rows pile up is a floor or a cap. An amount that is never negative stays so, unless its rows have
    `times`: a series may go on falling."""
    low = float(y.min())
    high = float(y.max())
    if len(y) < FEWEST_ROWS or low == high:
        return UNBOUNDED
    floor = 0.0 if low >= 0 and (times is None or is_pile(y == 0)) else -np.inf
    return low if _piles_at_top(-y, times) else floor, _cap(y, times)


def _cap(y: Floats, times: Indices | None) -> float:
    """A share or a percentage stays dense right up to its whole, where an amount would thin out."""
    if _piles_at_top(y, times):
        return float(y.max())
    for whole in (1.0, 100.0):
        bands = np.floor((whole - y) / (NEAR_WHOLE * whole))
        if 0 <= y.min() <= y.max() <= whole and _outnumbers(bands == 0, STILL_DENSE * np.sum(bands == 1), times):
            return whole
    return np.inf


def _piles_at_top(y: Floats, times: Indices | None) -> bool:
    top = y == y.max()
    return _outnumbers(top, PILE_OVER_NEIGHBOUR * np.sum(y == y[~top].max()), times)


def _outnumbers(end: Mask, others: float, times: Indices | None) -> bool:
    """A series must have been at the end in both its halves, or it may only be passing through."""
    if not is_pile(end) or end.sum() <= others:
        return False
    return times is None or bool(times[end].min() < np.median(times) < times[end].max())


def is_pile(rows: Mask) -> bool:
    return bool(np.count_nonzero(rows) >= max(PILE_ROWS, PILE_SHARE * len(rows)))
