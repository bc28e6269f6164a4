"""Exact LASSO and elastic-net paths under squared error, each by the solver that suits its design."""

import numpy as np

from modelsel.numerics.arrays import EPSILON, Floats, Indices, Mask
from modelsel.numerics.linear.standardised import Standardised, allowed_violations
from modelsel.numerics.linear.summary import MAX_GRAM_CONDITION
from modelsel.numerics.paths.active_set import solve_path
from modelsel.numerics.paths.dense_net import solve_dense_path
from modelsel.numerics.paths.dual_newton import solve_dual_path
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
