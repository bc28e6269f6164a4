"""A triangular factor that gains and loses columns, and the short loops that kernels solve with.

`lower` holds the factor transposed, a row for each column of A, and `reduced` holds lower⁻¹·Aᵀt. It comes from the Gram
matrix, or from an orthonormal `basis` of the columns [A; √l2·I].
"""

import numpy as np

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.jit import inner_kernel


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
def subtract_rows(target: Floats, factors: Floats, rows: Floats, chosen: Indices, count: int) -> None:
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
def factor_from_gram(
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
def factor_from_columns(
    columns: Floats, target: Floats, l2: float, column: int, basis: Floats, count: int, lower: Floats, reduced: Floats
) -> bool:
    """Write the factor's next row by Gram–Schmidt, twice at most; False if the column depends on the active ones."""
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
