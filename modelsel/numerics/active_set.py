"""The exact solver of ½‖t − A·b‖² + l1·‖b‖₁ + ½·l2·‖b‖².

With the signs s of the non-zero slopes fixed, the minimum solves (AᵀA + l2·I)·b = Aᵀt − l1·s. The solver walks
towards it, drops any slope that reaches zero on the way, and then lets in columns whose correlation with the
residual exceeds l1. Every move lowers the objective, so no sign pattern returns and the end is the optimum.

The active columns' triangular factor is updated, not recomputed. `lower` holds it transposed, a row for each
column, and `reduced` holds lower⁻¹·Aᵀt. It comes from the Gram matrix where that is safe (`from_gram`), and
otherwise from an orthonormal `basis` of the columns [A; √l2·I].
"""

import numpy as np

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.jit import ZERO, inner_kernel, kernel


@inner_kernel
def dot(first: Floats, second: Floats, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += first[i] * second[i]
    return total


@inner_kernel
def subtract(target: Floats, factor: float, source: Floats, count: int) -> None:
    for i in range(count):
        target[i] -= factor * source[i]


@inner_kernel
def _subtract_four(
    target: Floats, p: float, a: Floats, q: float, b: Floats, r: float, c: Floats, s: float, d: Floats, count: int
) -> None:
    """One pass over the target in place of four. These short loops are bound by their loads and stores."""
    for i in range(count):
        target[i] -= p * a[i] + q * b[i] + r * c[i] + s * d[i]


@inner_kernel
def _dot_four(first: Floats, a: Floats, b: Floats, c: Floats, d: Floats, count: int) -> tuple[float, ...]:
    p = q = r = s = 0.0
    for i in range(count):
        p, q, r, s = p + first[i] * a[i], q + first[i] * b[i], r + first[i] * c[i], s + first[i] * d[i]
    return p, q, r, s


@inner_kernel
def _subtract_rows(target: Floats, factors: Floats, rows: Floats, chosen: Indices, count: int) -> None:
    for i in range(0, count - 3, 4):
        a, b, c, d = chosen[i], chosen[i + 1], chosen[i + 2], chosen[i + 3]
        _subtract_four(
            target, factors[a], rows[a], factors[b], rows[b], factors[c], rows[c], factors[d], rows[d], len(target)
        )
    for i in range(count - count % 4, count):
        subtract(target, factors[chosen[i]], rows[chosen[i]], len(target))


@inner_kernel
def back_substitute(lower: Floats, values: Floats, count: int) -> None:
    for i in range(count - 4, -1, -4):
        a, b, c, d = lower[i], lower[i + 1], lower[i + 2], lower[i + 3]
        s = values[i + 3] / d[i + 3]
        r = (values[i + 2] - s * d[i + 2]) / c[i + 2]
        q = (values[i + 1] - s * d[i + 1] - r * c[i + 1]) / b[i + 1]
        p = (values[i] - s * d[i] - r * c[i] - q * b[i]) / a[i]
        values[i], values[i + 1], values[i + 2], values[i + 3] = p, q, r, s
        _subtract_four(values, p, a, q, b, r, c, s, d, i)
    for i in range(count % 4 - 1, -1, -1):
        values[i] /= lower[i, i]
        subtract(values, values[i], lower[i], i)


@inner_kernel
def forward_substitute_four(lower: Floats, rows: Floats, count: int) -> None:
    """Four rows at once take little longer than one, whose every entry has to wait for the one before."""
    a, b, c, d = rows[0], rows[1], rows[2], rows[3]
    for i in range(count):
        known = lower[i]
        p, q, r, s = _dot_four(known, a, b, c, d, i)
        a[i], b[i] = (a[i] - p) / known[i], (b[i] - q) / known[i]
        c[i], d[i] = (c[i] - r) / known[i], (d[i] - s) / known[i]


@inner_kernel
def _factor_from_gram(
    gram: Floats,
    products: Floats,
    l2: float,
    column: int,
    active: Indices,
    count: int,
    lower: Floats,
    reduced: Floats,
    begun: Floats,
) -> bool:
    """Write the factor's next row, which starts with `begun`; False if the column depends on the active ones."""
    row = lower[count]
    for i in range(len(begun)):
        row[i] = begun[i]
    for i in range(len(begun), count):
        row[i] = (gram[column, active[i]] - dot(lower[i], row, i)) / lower[i, i]
    square = gram[column, column] + l2 - dot(row, row, count)
    if square <= 1e-13 * gram[column, column]:
        return False
    row[count] = np.sqrt(square)
    reduced[count] = (products[column] - dot(row, reduced, count)) / row[count]
    return True


@inner_kernel
def _factor_from_columns(
    columns: Floats, target: Floats, l2: float, column: int, basis: Floats, count: int, lower: Floats, reduced: Floats
) -> bool:
    """Write the factor's next row by Gram–Schmidt, done twice; False if the column depends on the active ones."""
    height, length = len(target), basis.shape[1]
    row, rest = lower[count], basis[count]
    for i in range(length):
        rest[i] = columns[column, i] if i < height else 0.0
    if length > height:
        rest[height + column] = np.sqrt(l2)
    whole = square = dot(rest, rest, length)
    for i in range(count):
        row[i] = 0.0
    for _ in range(2):
        for i in range(0, count - 3, 4):
            a, b, c, d = basis[i], basis[i + 1], basis[i + 2], basis[i + 3]
            p, q, r, s = _dot_four(rest, a, b, c, d, length)
            _subtract_four(rest, p, a, q, b, r, c, s, d, length)
            row[i], row[i + 1], row[i + 2], row[i + 3] = row[i] + p, row[i + 1] + q, row[i + 2] + r, row[i + 3] + s
        for i in range(count - count % 4, count):
            overlap = dot(basis[i], rest, length)
            subtract(rest, overlap, basis[i], length)
            row[i] += overlap
        square = dot(rest, rest, length)
        if 4 * square > whole:  # little cancelled, so once is enough
            break
    if square <= 1e-22 * whole:
        return False
    row[count] = np.sqrt(square)
    for i in range(length):
        rest[i] /= row[count]
    reduced[count] = dot(rest, target, height)
    return True


@inner_kernel
def _turn_four_rows(lower: Floats, turns: Floats, place: int, top: int) -> None:
    """Move four rows up into `top` onwards, as far as the rotations known so far reach, and leave what each carries."""
    new, a, b, c, d = lower[top], lower[top + 1], lower[top + 2], lower[top + 3], lower[top + 4]
    p, q, r, s = a[place], b[place], c[place], d[place]
    for j in range(np.uintp(place), np.uintp(top)):
        cos, sin, k = turns[j, 0], turns[j, 1], j + np.uintp(1)
        new[j], p = cos * p + sin * a[k], cos * a[k] - sin * p
        a[j], q = cos * q + sin * b[k], cos * b[k] - sin * q
        b[j], r = cos * r + sin * c[k], cos * c[k] - sin * r
        c[j], s = cos * s + sin * d[k], cos * d[k] - sin * s
    a[top], b[top], c[top], d[top] = p, q, r, s


@inner_kernel
def remove_column(place: int, count: int, lower: Floats, basis: Floats, reduced: Floats, turns: Floats) -> None:
    """Take a column out of the factor, and restore its shape with Givens rotations."""
    turned = place
    for i in range(place, count - 1):
        if (i - place) % 4 == 0:
            turned = i if i + 4 < count else place
            if turned > place:
                _turn_four_rows(lower, turns, place, i)
        old, new = lower[i + 1], lower[i]
        for j in range(place):
            new[j] = old[j]
        carried = old[turned]
        for j in range(turned, i):
            new[j] = turns[j, 0] * carried + turns[j, 1] * old[j + 1]
            carried = turns[j, 0] * old[j + 1] - turns[j, 1] * carried
        new[i] = np.sqrt(carried * carried + old[i + 1] * old[i + 1])
        cos, sin = carried / new[i], old[i + 1] / new[i]
        turns[i, 0], turns[i, 1] = cos, sin
        reduced[i], reduced[i + 1] = cos * reduced[i] + sin * reduced[i + 1], cos * reduced[i + 1] - sin * reduced[i]
        upper, under = basis[i], basis[i + 1]
        for j in range(basis.shape[1]):
            upper[j], under[j] = cos * upper[j] + sin * under[j], cos * under[j] - sin * upper[j]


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
                    independent = _factor_from_gram(vectors, target, l2, j, active, count, lower, reduced, row)
                else:
                    independent = _factor_from_columns(vectors, target, l2, j, basis, count, lower, reduced)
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
                _subtract_rows(residual, slopes, vectors, active, count)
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
