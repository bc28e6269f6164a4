"""The exact solver of ½‖t − A·b‖² + l1·‖b‖₁ + ½·l2·‖b‖².

With the signs s of the non-zero slopes fixed, the minimum solves (AᵀA + l2·I)·b = Aᵀt − l1·s. The solver walks
towards it, drops any slope that reaches zero on the way, and then lets in columns whose correlation with the
residual exceeds l1. Every move lowers the objective, so no sign pattern returns and the end is the optimum.

The active columns' triangular factor is updated, not recomputed. It comes from the Gram matrix where that is safe.
"""

import numpy as np

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.jit import ZERO, inner_kernel, kernel
from modelsel.numerics.paths.triangular import (
    back_substitute,
    dot,
    factor_from_columns,
    factor_from_gram,
    forward_substitute_four,
    remove_column,
    subtract_rows,
)


@inner_kernel
def first_to_zero(slopes: Floats, signs: Floats, active: Indices, count: int, move: Floats) -> tuple[int, float]:
    """Which active slope `move` carries to zero first, and after what multiple of it."""
    place, distance = -1, np.inf
    for i in range(count):
        if move[i] * signs[active[i]] < 0 and abs(slopes[active[i]] / move[i]) <= distance:
            place, distance = i, abs(slopes[active[i]] / move[i])
    return place, distance


@kernel
def solve_path(
    vectors: Floats,
    target: Floats,
    from_gram: bool,
    l1s: Floats,
    l2s: Floats,
    start: Floats,
    noise: Floats,
    free: int,
    most_condition: float,
) -> tuple[Floats, Floats]:
    """The solution at each pair of penalties in turn, and the unshrunk (l1 = 0) fit on its non-zero columns.

    `vectors` and `target` are AᵀA and Aᵀt if `from_gram`, else Aᵀ and t. `noise` bounds the rounding in each
    column's correlation. The first `free` columns bear no l1 penalty. The path ends early if the active columns'
    cross-products are estimated to be worse conditioned than `most_condition`.
    """
    width, height = vectors.shape
    ridged = l2s[0] > 0
    room = (width if from_gram or ridged else min(width, height)) + 1
    lower = np.empty((room, room))
    basis = np.empty((room, 0 if from_gram else height + width * ridged))
    reduced, pulled, move, turns = np.empty(room), np.empty(room), np.empty(room), np.empty((room, 2))
    active, queue = np.empty(room, dtype=np.intp), np.empty(width, dtype=np.intp)
    slopes, signs, excess, residual = np.zeros(width), np.zeros(width), np.zeros(width), np.empty(height)
    solutions, refits = np.zeros((len(l1s), width)), np.zeros((len(l1s), width))
    for j in range(width):
        slopes[j], signs[j] = start[j], np.sign(start[j]) * (j >= free)
    ahead = np.empty((4, room))
    count = known = queued = begun = ZERO

    for point in range(len(l1s)):
        l1, l2 = l1s[point], l2s[point]
        if point == 0 or ridged:
            count = known = ZERO
            for j in range(width):
                if signs[j] != 0 or j < free:
                    queue[queued] = j
                    queued += 1
        batch = 4
        for _ in range(100 * room + 1000):
            # Let the queued columns in.
            leaving, swapping = ZERO - 1, False
            for position in range(queued):
                j = queue[position]
                if from_gram:
                    if position % 4 == 0:
                        begun = count if position + 1 < queued else ZERO
                        for k in range(4):
                            products = vectors[queue[min(position + k, queued - 1)]]
                            for i in range(begun):
                                ahead[k, i] = products[active[i]]
                        forward_substitute_four(lower, ahead, begun)
                    row = ahead[position % 4][:begun]
                    independent = factor_from_gram(vectors, target, l2, j, active, count, lower, reduced, row)
                else:
                    independent = factor_from_columns(vectors, target, l2, j, basis, count, lower, reduced)
                if independent and count < room - 1:
                    active[count] = j
                    count += 1
                    continue
                if most_condition < np.inf:
                    return solutions[:point], refits[:point]
                if position == 0:
                    # The column is a combination of active ones that is cheaper in l1: trade until one runs out.
                    for i in range(count):
                        move[i] = -signs[j] * lower[count, i]
                    back_substitute(lower, move, count)
                    leaving, distance = first_to_zero(slopes, signs, active, count, move)
                    if leaving >= 0:
                        slopes[j] += signs[j] * distance
                        swapping = True
                        for later in range(1, queued):
                            slopes[queue[later]] = signs[queue[later]] = 0.0
                        break
                slopes[j] = signs[j] = 0.0
            queued = 1 if swapping else 0

            # Walk to the minimum for these signs, or to the first slope that would change its sign.
            if not swapping:
                for i in range(known, count):
                    pulled[i] = (signs[active[i]] - dot(lower[i], pulled, i)) / lower[i, i]
                known, trace = count, 0.0
                if most_condition < np.inf:
                    for i in range(count):
                        trace += vectors[active[i], active[i]]
                    if dot(pulled, pulled, count) * trace > most_condition * count:
                        return solutions[:point], refits[:point]
                for i in range(count):
                    move[i] = reduced[i] - l1 * pulled[i]
                back_substitute(lower, move, count)
                for i in range(count):
                    move[i] -= slopes[active[i]]
                leaving, distance = first_to_zero(slopes, signs, active, count, move)
                if distance > 1:
                    leaving, distance = -1, 1.0
            for i in range(count):
                slopes[active[i]] += distance * move[i]
            if leaving >= 0:
                slopes[active[leaving]] = signs[active[leaving]] = 0.0
                remove_column(leaving, count, lower, basis, reduced, turns)
                for i in range(leaving, count - 1):
                    active[i] = active[i + 1]
                count, known = count - 1, min(known, leaving)
                if distance == 0:  # a newcomer was turned away, so admit fewer at a time
                    batch = max(batch // 2, 1)
                continue

            # Queue the columns that break the optimality conditions most.
            by_residual = not from_gram or 2 * count < width
            if by_residual:
                for i in range(height):
                    residual[i] = target[i]
                subtract_rows(residual, slopes, vectors, active, count)
            for j in range(width):
                excess[j] = 0.0
                if signs[j] == 0 and j >= free:
                    if from_gram:
                        pull = residual[j] if by_residual else target[j] - dot(vectors[j], slopes, width)
                    else:
                        pull = dot(vectors[j], residual, height)
                    if abs(pull) > l1 * (1 + 1e-9) + noise[j]:
                        excess[j] = pull
            while queued < batch:
                worst = 0
                for j in range(width):
                    if abs(excess[j]) > abs(excess[worst]):
                        worst = j
                if excess[worst] == 0:
                    break
                queue[queued], signs[worst], excess[worst] = worst, np.sign(excess[worst]), 0.0
                queued += 1
            if queued == 0:
                break
            batch = min(2 * batch, 64)

        for i in range(count):
            move[i] = reduced[i]
        back_substitute(lower, move, count)
        for i in range(count):
            solutions[point, active[i]], refits[point, active[i]] = slopes[active[i]], move[i]
        if queued:  # out of moves; the caller's check of the optimality conditions reports it
            break
    return solutions, refits
