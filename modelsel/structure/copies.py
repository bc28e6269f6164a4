"""Find rows that are copies of one another."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from modelsel.numerics.arrays import Floats, Indices

Hashes = NDArray[np.uint64]

# With fewer distinct rows than this, equal rows are replicates of a coarse design, not copies.
MIN_DISTINCT = 10


def row_hashes(x: Floats, y: Floats | None = None) -> Hashes:
    """64 bits for each row, which depend on its values alone."""
    hashes = np.empty(len(x), dtype=np.uint64)
    multipliers = pd.util.hash_array(np.arange(1, x.shape[1] + 1)) | np.uint64(1)
    step = max(100_000 // max(x.shape[1], 1), 1)
    for start in range(0, len(x), step):
        block = np.ascontiguousarray(x[start : start + step] + 0.0)  # adding zero turns −0 into 0
        hashes[start : start + step] = pd.util.hash_array(block.ravel()).reshape(block.shape) @ multipliers
    return hashes if y is None else pd.util.hash_array(hashes) + pd.util.hash_array(y + 0.0)


def tells_rows_apart(distinct_predictors: int, distinct_rows: int) -> bool:
    """Whether the predictors alone tell the distinct rows apart, but for one accidental tie in a hundred."""
    return distinct_rows >= MIN_DISTINCT and distinct_predictors >= distinct_rows - distinct_rows // 100


def predictors_identify_rows(x: Floats, y: Floats) -> bool:
    return tells_rows_apart(len(pd.unique(row_hashes(x))), len(pd.unique(row_hashes(x, y))))


def find_copies(x: Floats, y: Floats) -> Indices | None:
    """A number for each row that only its copies share, or None where no rows need to stay together."""
    if len(pd.unique(y)) == len(y) or len(pd.unique(row_hashes(x[:, :3], y))) == len(y):
        return None
    units, distinct = pd.factorize(row_hashes(x, y))
    return units if len(distinct) < len(y) and predictors_identify_rows(x, y) else None


def linked(first: Indices, second: Indices, count: int) -> Indices:
    """For each of `count` things, a number shared by all that a chain of the given pairs joins."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1], dtype=np.intp)


def joined(units: Indices, others: Indices) -> Indices:
    """Units that share one of the `others` become one."""
    size = int(units.max()) + 1
    return linked(units, size + others, size + int(others.max()) + 1)[units]
