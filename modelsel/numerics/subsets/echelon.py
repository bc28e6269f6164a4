"""Small dense kernels on [terms' columns, y], where term i owns columns `offsets[i]` to `offsets[i + 1]`."""

import numpy as np

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.jit import inner_kernel


@inner_kernel
def echelon(
    matrix: Floats, height: int, offsets: Indices, count: int, floors: Floats, ranks: Indices, rss: Floats
) -> tuple[int, int]:
    """Rotate into echelon form, and fill in the rank and RSS of each leading run of terms.

    Returns the rows still in use and the operations spent. Zeros are skipped, so a dropped column costs little.
    """
    last, row, work = offsets[count], 0, 0
    ranks[0] = 0
    for i in range(count):
        for column in range(offsets[i], offsets[i + 1]):
            for other in range(row + 1, height):
                if matrix[other, column] != 0:
                    norm = np.sqrt(matrix[row, column] ** 2 + matrix[other, column] ** 2)
                    cos, sin = matrix[row, column] / norm, matrix[other, column] / norm
                    upper, lower = matrix[row, column:], matrix[other, column:]
                    for j in range(last + 1 - column):
                        upper[j], lower[j] = cos * upper[j] + sin * lower[j], cos * lower[j] - sin * upper[j]
                    lower[0] = 0.0
                    work += last - column + 16
            if row < height and abs(matrix[row, column]) > floors[column]:
                row += 1
            elif row < height:
                matrix[row, column] = 0.0
        ranks[i + 1] = row
    total, bottom = 0.0, height
    for i in range(count, -1, -1):
        while bottom > ranks[i]:
            bottom -= 1
            total += matrix[bottom, last] ** 2
        rss[i] = total
    if row < height:  # the rows under the model hold only residual, which one row can carry
        matrix[row, last] = np.sqrt(rss[count])
    return min(row + 1, height), work + height * last


@inner_kernel
def drop_costs(matrix: Floats, offsets: Indices, count: int, ranks: Indices, inverse: Floats, costs: Floats) -> None:
    """For each term, the most that dropping one of its independent columns adds to the RSS: β²/‖row of R⁻¹‖²."""
    last, rank = offsets[count], ranks[count]
    pivots = inverse[-1]
    column = 0
    for row in range(rank):
        while matrix[row, column] == 0:
            column += 1
        pivots[row] = column
    for i in range(count - 1, -1, -1):
        costs[i] = 0.0
        for row in range(ranks[i + 1] - 1, ranks[i] - 1, -1):
            own, scale = inverse[row], 1 / matrix[row, int(pivots[row])]
            for j in range(rank):
                own[j] = scale if j == row else 0.0
            for under in range(row + 1, rank):
                factor, other = matrix[row, int(pivots[under])] * scale, inverse[under]
                for j in range(rank):
                    own[j] -= factor * other[j]
            slope = square = 0.0
            for j in range(row, rank):
                slope += own[j] * matrix[j, last]
                square += own[j] ** 2
            costs[i] = max(costs[i], slope * slope / square)
