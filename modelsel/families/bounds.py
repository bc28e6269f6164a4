"""The range that a response can take, as far as its training values tell."""

import numpy as np

from modelsel.numerics.arrays import Floats, Mask

Bounds = tuple[float, float]
UNBOUNDED: Bounds = (-np.inf, np.inf)
FEWEST_ROWS = 10
LONGEST_RATING = 10
# Rows pile up at a value, or crowd a limit, if this many of them and this share lie there.
PILE_ROWS, PILE_SHARE = 5, 0.02


def possible_range(y: Floats, is_series: bool = False) -> Bounds:
    """An amount keeps its sign, a share or a percentage that comes near its whole stays within it, and a rating stays
    on its scale. Any other end at which rows pile up is a floor or a cap. A series may go on growing."""
    low, high = float(y.min()), float(y.max())
    if len(y) < FEWEST_ROWS or low == high:
        return UNBOUNDED
    if low == 1 and high <= LONGEST_RATING and (y == np.round(y)).all():
        return low, high
    floor, ceiling = 0.0 if low >= 0 else -np.inf, 0.0 if high <= 0 else np.inf
    for whole in (100.0, 1.0) if low >= 0 and not is_series else ():
        if high == whole or (high < whole and is_pile(y > 0.95 * whole)):
            ceiling = whole
    return low if _piles_at_top(-y) else floor, high if _piles_at_top(y) else ceiling


def _piles_at_top(y: Floats) -> bool:
    """Rounding alone makes ties, but no more at the end than next to it."""
    top = y == y.max()
    return is_pile(top) and bool(top.sum() > 1.5 * np.count_nonzero(y == y[~top].max()))


def is_pile(rows: Mask) -> bool:
    return bool(np.count_nonzero(rows) >= max(PILE_ROWS, PILE_SHARE * len(rows)))
