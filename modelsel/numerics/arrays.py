"""Names for the array types that the kernels pass around, and the pieces in which they go through a large one."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)
Z_95 = 1.96  # standard errors to each end of a normal 95% interval
LARGEST = 1e150  # of a number whose square is still finite
CHUNK_CELLS = 300_000


def chunks(count: int, width: int, fewest: int = 1) -> list[slice]:
    """`count` rows of `width` cells, a few at a time, so that no copy is as large as the data."""
    size = max(CHUNK_CELLS // max(width, 1), fewest, 1)
    return [slice(start, start + size) for start in range(0, count, size)]
