"""What R's glmnet prints: coordinate descent that stops at its threshold, on a grid that stops early."""

from dataclasses import dataclass

import numpy as np

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.jit import kernel
from modelsel.numerics.linear.standardised import Standardised
from modelsel.numerics.linear.summary import Coefficients

GRID_POINTS = 100
THRESHOLD = 1e-7
MAX_PASSES = 100_000


@dataclass(frozen=True, eq=False)
class GlmnetPath:
    lambdas: Floats
    models: Coefficients
    passes: int

    def at(self, lambdas: Floats) -> Coefficients:
        """Coefficients interpolated linearly in λ, and held at the ends of this path."""
        position = np.interp(-lambdas, -self.lambdas, np.arange(len(self.lambdas)))
        mix = np.maximum(1 - np.abs(position[:, None] - np.arange(len(self.lambdas))), 0)
        return Coefficients(mix @ self.models.intercepts, mix @ self.models.slopes, self.models.columns)


def glmnet_path(problem: Standardised, l1_ratio: float, lambdas: Floats | None = None) -> GlmnetPath:
    columns = np.arange(problem.width)
    spread = float(np.linalg.norm(problem.target)) or 1.0
    vectors, target = np.ascontiguousarray(problem.matrix(columns).T), problem.target / spread
    if lambdas is None:
        largest = np.abs(vectors @ target).max() / max(l1_ratio, 1e-3)
        depth = 0.01 if problem.summary.count < problem.width else 1e-4
        grid = largest * depth ** np.linspace(0, 1, GRID_POINTS)
    else:
        grid = lambdas / spread
    slopes, passes = _descend(vectors, target, grid, l1_ratio, lambdas is None)
    solved = (grid * spread if lambdas is None else lambdas)[: len(slopes)]
    return GlmnetPath(solved, problem.in_data_units(slopes * spread, columns), passes)


@kernel
def _cycle(vectors: Floats, residual: Floats, slopes: Floats, order: Indices, l1: float, l2: float) -> bool:
    """One pass over the columns in `order`; True if it has converged."""
    largest = 0.0
    for j in order:
        square = pull = 0.0
        for i in range(len(residual)):
            square += vectors[j, i] * vectors[j, i]
            pull += vectors[j, i] * residual[i]
        if square == 0:
            continue
        pull += square * slopes[j]
        change = np.sign(pull) * max(abs(pull) - l1, 0.0) / (square + l2) - slopes[j]
        if change != 0:
            slopes[j] += change
            largest = max(largest, square * change * change)
            for i in range(len(residual)):
                residual[i] -= change * vectors[j, i]
    return largest < THRESHOLD


@kernel
def _descend(vectors: Floats, target: Floats, grid: Floats, l1_ratio: float, own_grid: bool) -> tuple[Floats, int]:
    width = len(vectors)
    path, slopes, residual = np.zeros((len(grid), width)), np.zeros(width), target.copy()
    every, entered, has_entered = np.arange(width), np.empty(width, dtype=np.intp), np.zeros(width)
    count = passes = 0
    explained = 0.0
    for point in range(len(grid)):
        penalty = 1e35 if own_grid and point == 0 else grid[point]
        l1, l2 = penalty * l1_ratio, penalty * (1 - l1_ratio)
        converged = False
        while not converged:
            while count and not converged and passes <= MAX_PASSES:
                passes += 1
                converged = _cycle(vectors, residual, slopes, entered[:count], l1, l2)
            passes += 1
            if passes > MAX_PASSES:
                return path[:point], passes
            converged = _cycle(vectors, residual, slopes, every, l1, l2)
            for j in range(width):
                if slopes[j] != 0 and not has_entered[j]:
                    entered[count], has_entered[j] = j, 1.0
                    count += 1
        for j in range(width):
            path[point, j] = slopes[j]
        before, explained = explained, 1.0
        for value in residual:
            explained -= value * value
        if own_grid and point >= 4 and (explained > 0.999 or explained - before < 1e-5 * explained):
            return path[: point + 1], passes
    return path[: len(grid)], passes
