"""The elastic net once few slopes are zero: ridge's decomposition, corrected for those few."""

import numpy as np

from modelsel.numerics.arrays import Floats


def solve_dense_path(matrix: Floats, target: Floats, l1s: Floats, l2s: Floats, start: Floats) -> Floats:
    """Solve ½‖t − A·b‖² + l1·‖b‖₁ + ½·l2·‖b‖² at each pair of penalties, from one SVD.

    With H = AᵀA + l2·I, the slopes are H⁻¹(Aᵀt − l1·z), where z minimises ‖Aᵀt − l1·z‖ in the norm of H⁻¹ and lies
    between −1 and 1. It is a slope's sign, so only the entries for zero slopes are unknown.
    """
    height, width = matrix.shape
    left, values, right = np.linalg.svd(matrix, full_matrices=width > height)
    squares, products = (np.pad(part, (0, width - len(values))) for part in (values**2, values * (target @ left)))
    solutions, signs, zero = np.zeros((len(l1s), width)), np.sign(start), start == 0

    def step(rest: Floats, scales: Floats) -> tuple[Floats, Floats]:
        """The change in l1·z at the zero slopes, and in the other slopes, that answers a gradient in V's basis."""
        rest, move = scales * rest, np.empty(0)
        if zero.any():
            directions = right[:, zero] * scales[:, None]
            move = np.linalg.lstsq(directions, rest)[0]
            rest -= directions @ move
        return move, np.where(zero, 0.0, (scales * rest) @ right)

    for point, (l1, l2) in enumerate(zip(l1s, l2s, strict=True)):
        scales = 1 / np.sqrt(squares + l2)
        for _ in range(4 * width):
            move, slopes = step(products - l1 * (right @ signs), scales)
            shares = (1 - np.sign(move) * signs[zero]) * l1 / (np.abs(move) + 1e-200)
            signs[zero] += shares.min(initial=1.0) * move / l1
            if shares.min(initial=1.0) < 1:
                entering = np.flatnonzero(zero)[shares.argmin()]
                signs[entering], zero[entering] = np.sign(signs[entering]), False
            elif (slopes * signs).min() < 0:
                zero[(slopes * signs).argmin()] = True
            else:
                break
        # One more step removes the SVD's own rounding.
        solutions[point] = (
            slopes + step(right @ ((target - matrix @ slopes) @ matrix - l2 * slopes - l1 * signs), scales)[1]
        )
    return solutions
