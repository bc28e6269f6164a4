"""The range that a response can take, as far as its training values tell."""

import numpy as np

from modelsel.numerics.arrays import Floats, Mask

Bounds = tuple[float, float]
UNBOUNDED: Bounds = (-np.inf, np.inf)
FEWEST_ROWS = 10
LONGEST_RATING = 10
# Rows pile up at a value, or crowd a limit, if this many of them and this share lie there.
PILE_ROWS, PILE_SHARE = 5, 0.02


def possible_range(y: Floats) -> Bounds:
    """An amount keeps its sign, a share stays within 1 and a percentage within 100, and a rating on its scale.
    Any other end at which rows pile up is a floor or a cap."""
    low, high = float(y.min()), float(y.max())
    if len(y) < FEWEST_ROWS or low == high:
        return UNBOUNDED
    if low == 1 and high <= LONGEST_RATING and (y == np.round(y)).all():
        return low, high
    floor, ceiling = 0.0 if low >= 0 else -np.inf, 0.0 if high <= 0 else np.inf
    if low >= 0 and 0.5 < high <= 1:
        ceiling = 1.0
    elif low >= 0 and high <= 100 and (high == 100 or is_pile(y > 95)):
        ceiling = 100.0
    return low if is_pile(y == low) else floor, high if is_pile(y == high) else ceiling


def is_pile(rows: Mask) -> bool:
    return bool(np.count_nonzero(rows) >= max(PILE_ROWS, PILE_SHARE * len(rows)))
