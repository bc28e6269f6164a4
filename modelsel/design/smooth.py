"""The additive model's spline basis, as a function that a saved model may call."""

import numpy as np

from modelsel.limits import MAX_SPLINE_COLUMNS
from modelsel.numerics.additive.splines import Spline
from modelsel.numerics.arrays import Floats


def smooth(x: Floats, knots: list[float], degree: int, held: bool) -> Floats:
    """Every B-spline on `knots`. Beyond the first and last they go on straight or, if `held`, stay level."""
    if degree not in (1, 2, 3) or not 2 <= len(knots) <= MAX_SPLINE_COLUMNS or not (np.diff(knots) > 0).all():
        raise ValueError("not a spline")
    return Spline(tuple(knots), degree, held)(x)
