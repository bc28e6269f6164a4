"""Exact LASSO and elastic-net paths under squared error, each by the solver that suits its design."""

import numpy as np

from modelsel.numerics.arrays import EPSILON, Floats, Indices, Mask
from modelsel.numerics.linear.standardised import Standardised, allowed_violations
from modelsel.numerics.linear.summary import MAX_GRAM_CONDITION
from modelsel.numerics.paths.active_set import solve_path
from modelsel.numerics.paths.following import UNSCREENED, Piece, Stage, follow, is_screened, leading, violations

GRAM_PAYS = 50


def exact_path(problem: Standardised, l1s: Floats, l2s: Floats, start: Floats | None = None) -> list[Piece]:
    """Over falling penalties. Each piece's `solved` are the unshrunk fits on its points' supports."""
    height, start = len(problem.target), np.zeros(problem.width) if start is None else start

    def solve(columns: Indices, points: slice, start: Floats) -> tuple[Floats, Floats]:
        points = slice(points.start, points.stop or _end_of_regime(problem, l2s, points.start))
        return _solve(problem, columns, l1s[points], l2s[points], start)

    def judge(columns: Indices, slopes: Floats) -> tuple[Floats, Floats]:
        used = slopes.any(axis=0)
        is_sparse = is_screened(problem.width, height)
        fitted = slopes[:, used] @ problem.matrix(columns[used]).T if is_sparse else problem.times(slopes)
        return problem.correlations(problem.target - fitted), slopes

    pieces = follow(
        solve, judge, Stage(np.ones(problem.width), l1s, l2s), allowed_violations(problem, l1s), start, height
    )
    used = ((piece, piece.slopes.any(axis=0)) for piece in pieces)
    return [Piece(each.columns[own], each.slopes[:, own], each.solved[:, own], np.empty(0)) for each, own in used]


def _gram_is_safe(problem: Standardised, l2s: Floats, columns: Indices | slice = slice(None)) -> Mask:
    """Cross-products keep their digits if the design, or the ridge part of the penalty, bounds the conditioning."""
    trace = np.sum((problem.unscaled_norms[columns] * problem.factors[columns]) ** 2)
    return (l2s > 1e-10 * trace) | problem.summary.well_conditioned


def _end_of_regime(problem: Standardised, l2s: Floats, done: int) -> int:
    return int(np.count_nonzero(safe)) if (safe := _gram_is_safe(problem, l2s))[done] else len(l2s)


def _solve(problem: Standardised, columns: Indices, l1s: Floats, l2s: Floats, start: Floats) -> tuple[Floats, Floats]:
    norms = problem.unscaled_norms[columns] * problem.factors[columns]
    noise = 64 * EPSILON * norms * np.linalg.norm(problem.target)
    if problem.summary.well_conditioned:
        return solve_path(problem.gram(), problem.products, True, l1s, l2s, start, noise, 0, np.inf)
    matrix = problem.matrix(columns)
    safe = _gram_is_safe(problem, l2s, columns).all()
    shortcut = None
    if not safe and l2s[-1] > 0 and len(columns) <= UNSCREENED and np.mean(start != 0) > 0.7:
        shortcut = solve_dense_path
    elif len(columns) > max(5 * len(matrix), 200) and np.all(
        l2s * np.linalg.norm(problem.target) > 1e-3 * l1s * norms.max()
    ):
        shortcut = solve_dual_path
    if shortcut is not None:
        slopes = shortcut(matrix, problem.target, l1s, l2s, start)
        gaps = violations((problem.target - slopes @ matrix.T) @ matrix, slopes, 1.0, l1s, l2s).max(axis=1)
        # On collinear columns either can lose digits, and the active set takes over from there.
        if good := leading(gaps <= allowed_violations(problem, l1s) / 2):
            return slopes[:good], slopes[:good]
    if safe:
        return solve_path(matrix.T @ matrix, problem.target @ matrix, True, l1s, l2s, start, noise, 0, np.inf)
    slopes = refits = np.empty((0, len(columns)))
    if not l2s.any() and GRAM_PAYS < len(columns) < 2 * len(matrix):
        # Only the active columns need be well conditioned, and for most of a LASSO's path they often are.
        gram, products = matrix.T @ matrix, problem.target @ matrix
        slopes, refits = solve_path(gram, products, True, l1s, l2s, start, noise, 0, MAX_GRAM_CONDITION)
        if len(slopes) == len(l1s):
            return slopes, refits
    rest, start = slice(len(slopes), None), slopes[-1] if len(slopes) else start
    vectors = np.ascontiguousarray(matrix.T)
    more = solve_path(vectors, problem.target, False, l1s[rest], l2s[rest], start, noise, 0, np.inf)
    return np.vstack([slopes, more[0]]), np.vstack([refits, more[1]])


def solve_dense_path(matrix: Floats, target: Floats, l1s: Floats, l2s: Floats, start: Floats) -> Floats:
    """Solve ½‖t − A·b‖² + l1·‖b‖₁ + ½·l2·‖b‖² at each pair of penalties, from one SVD: once few slopes are zero, that
    is ridge's decomposition, corrected for those few.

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


def solve_dual_path(matrix: Floats, target: Floats, l1s: Floats, l2s: Floats, start: Floats) -> Floats:
    """Solve ½‖t − A·b‖² + l1·‖b‖₁ + ½·l2·‖b‖² at each pair of penalties, with no system larger than the rows,
    since a wide design's support can be far larger than their number.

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
