"""The elastic net of a wide design, whose support can be far larger than its number of rows."""

import numpy as np

from modelsel.numerics.arrays import Floats


def solve_dual_path(matrix: Floats, target: Floats, l1s: Floats, l2s: Floats, start: Floats) -> Floats:
    """Solve ½‖t − A·b‖² + l1·‖b‖₁ + ½·l2·‖b‖² at each pair of penalties, with no system larger than the rows.

    The residual r determines the slopes, b = soft(Aᵀr, l1)/l2, and minimises ½‖r‖² − tᵀr + ½·l2·‖b‖². That is
    quadratic for each sign pattern, so Newton's method ends exactly when a whole step keeps the pattern.
    """
    solutions = np.empty((len(l1s), matrix.shape[1]))
    residual = target - matrix @ start

    def evaluate(residual: Floats, l1: float, l2: float) -> tuple[Floats, float]:
        pull = residual @ matrix
        slopes = (pull - np.clip(pull, -l1, l1)) / l2
        return slopes, float(residual @ (residual / 2 - target) + l2 * (slopes @ slopes) / 2)

    for point, (l1, l2) in enumerate(zip(l1s, l2s, strict=True)):
        slopes, value = evaluate(residual, l1, l2)
        for _ in range(500):
            support = matrix[:, slopes != 0]
            gradient = residual - target + matrix @ slopes
            move = -np.linalg.solve(np.eye(len(target)) + support @ support.T / l2, gradient)
            length, signs = 1.0, np.sign(slopes)
            slopes, reached = evaluate(residual + move, l1, l2)
            settled = np.array_equal(np.sign(slopes), signs)
            while not settled and reached > value + 1e-4 * length * (gradient @ move) and length > 1e-10:
                length /= 2
                slopes, reached = evaluate(residual + length * move, l1, l2)
            residual, value = residual + length * move, reached
            if settled or length <= 1e-10:
                break
        solutions[point] = slopes
    return solutions
