"""Tabu search over terms, on a swept cross-product matrix where each move is one rank-one update.

Sweeping drifts on collinear data, so runs are short and whatever they find is rescored by QR.
"""

import numpy as np

from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.jit import kernel


@kernel
def _sweep(matrix: Floats, size: int, pivot: int, saved: Floats) -> None:
    """Move a column into the regression or, if its diagonal is negative, out of it.

    The matrix is symmetric, and only its lower triangle is read and written.
    """
    diagonal = matrix[pivot, pivot]
    for j in range(size):
        saved[j] = matrix[max(pivot, j), min(pivot, j)]
    for i in range(size):
        row, factor = matrix[i], saved[i] / diagonal
        for j in range(i + 1):
            row[j] -= factor * saved[j]
    for j in range(size):
        matrix[max(pivot, j), min(pivot, j)] = saved[j] / abs(diagonal)
    matrix[pivot, pivot] = -1 / diagonal


@kernel
def _moves(diagonal: float, floor: float, leaving: bool, swept: bool) -> bool:
    return swept if leaving else diagonal > floor * floor


@kernel
def wander(
    matrix: Floats,
    swept: Mask,
    model: Mask,
    starts: Indices,
    floors: Floats,
    outer: Indices,
    inner: Indices,
    kept: Mask,
    multipliers: Floats,
    tenures: Indices,
    size_rss: Floats,
    size_models: Mask,
) -> Mask:
    """Make one move for each of `tenures`, and return the best model met.

    A model of rank r scores RSS·multipliers[r]. The best move is made even if it is uphill, and its term then rests
    for that tenure, unless moving it sets a record. The least RSS seen at each size is noted in place.
    """
    total, last = len(kept), len(matrix) - 1
    block, saved = np.empty((last + 1, last + 1)), np.empty(last + 1)
    rests_until, blocked, best = np.zeros(total, dtype=np.intp), np.zeros(total, dtype=np.bool_), model.copy()
    size = rank = 0
    for t in range(total):
        size += model[t]
    for j in range(last):
        rank += swept[j]
    record = matrix[last, last] * multipliers[min(rank, len(multipliers) - 1)]

    for turn in range(len(tenures)):
        for t in range(total):
            blocked[t] = kept[t] or (not model[t] and size + 1 >= len(size_rss))
        for link in range(len(outer)):
            if model[outer[link]]:
                blocked[inner[link]] = True
            elif not model[inner[link]]:
                blocked[outer[link]] = True
        chosen, lowest = -1, np.inf
        for t in range(total):
            if blocked[t]:
                continue
            first, width, moved = starts[t], starts[t + 1] - starts[t], 0
            rss = matrix[last, last]
            if width > 1:
                for i in range(width + 1):
                    for j in range(i + 1):
                        block[i, j] = matrix[first + i if i < width else last, first + j if j < width else last]
                for i in range(width):
                    if _moves(block[i, i], floors[first + i], model[t], swept[first + i]):
                        _sweep(block, width + 1, i, saved)
                        moved += 1
                rss = block[width, width]
            elif _moves(matrix[first, first], floors[first], model[t], swept[first]):
                rss, moved = rss - matrix[last, first] ** 2 / matrix[first, first], 1
            sign = -1 if model[t] else 1
            if rank + sign * moved >= len(multipliers) or not rss > 0 or (moved == 0 and not model[t]):
                continue
            if rss < size_rss[size + sign]:
                size_rss[size + sign] = rss
                for other in range(total):
                    size_models[size + sign, other] = model[other] != (other == t)
            score = rss * multipliers[rank + sign * moved]
            if score < lowest and (rests_until[t] <= turn or score < record * (1 - 1e-7)):
                chosen, lowest = t, score
        if chosen < 0:
            continue
        sign = -1 if model[chosen] else 1
        for j in range(starts[chosen], starts[chosen + 1]):
            if _moves(matrix[j, j], floors[j], model[chosen], swept[j]):
                _sweep(matrix, last + 1, j, saved)
                swept[j], rank = not swept[j], rank + sign
        model[chosen], size = not model[chosen], size + sign
        rests_until[chosen] = turn + 1 + tenures[turn]
        if lowest < record:
            record = lowest
            for t in range(total):
                best[t] = model[t]
    return best
