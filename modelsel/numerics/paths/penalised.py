"""Exact LASSO and elastic-net paths: pick the solver, screen wide designs, and check every solution."""

from dataclasses import dataclass

import numpy as np

from modelsel.numerics.arrays import EPSILON, Floats, Indices, Mask
from modelsel.numerics.linear.standardised import Standardised, allowed_violations, violations
from modelsel.numerics.linear.summary import MAX_GRAM_CONDITION
from modelsel.numerics.paths.active_set import solve_path
from modelsel.numerics.paths.dense_net import solve_dense_path
from modelsel.numerics.paths.dual_newton import solve_dual_path

# A wide design is solved on its most promising columns, this many λs at a time, and then checked on all.
SCREENED_BLOCK = 25
UNSCREENED = 400
GRAM_PAYS = 50


@dataclass(frozen=True, eq=False)
class ScaledPath:
    """Scaled slopes on `columns`, a row for each λ; `refits` are the unshrunk fits on each row's support."""

    columns: Indices
    slopes: Floats
    refits: Floats

    def last(self, width: int) -> Floats:
        slopes = np.zeros(width)
        slopes[self.columns] = self.slopes[-1]
        return slopes


def exact_path(problem: Standardised, l1s: Floats, l2s: Floats, start: Floats | None = None) -> list[ScaledPath]:
    """Consecutive pieces of the path over falling penalties.

    Every returned point meets the optimality conditions. The pieces end early if floating point cannot.
    """
    start = np.zeros(problem.width) if start is None else start
    height = len(problem.target)
    screened = problem.width > max(4 * height, UNSCREENED)
    slack = allowed_violations(problem, l1s)
    columns = np.arange(problem.width)
    promise = np.abs(problem.correlations(problem.target - problem.times(start)) if start.any() else problem.products)
    pieces: list[ScaledPath] = []
    done, retried, spare = 0, -1, 2 * height
    while done < len(l1s):
        block = slice(done, done + SCREENED_BLOCK if screened else _end_of_regime(problem, l2s, done))
        if screened:
            promise[start != 0] = np.inf
            size = min(int(np.count_nonzero(start)) + spare, problem.width)
            columns = np.sort(np.argpartition(-promise, size - 1)[:size])
        slopes, refits = _solve(problem, columns, l1s[block], l2s[block], start[columns])
        block = slice(done, done + len(slopes))
        used = np.any(slopes != 0, axis=0)
        fitted = slopes[:, used] @ problem.matrix(columns[used]).T if screened else problem.times(slopes)
        pulls = problem.correlations(problem.target - fitted)
        inside = violations(pulls[:, columns], slopes, l1s[block], l2s[block]) <= slack[block]
        np.abs(pulls, out=pulls)
        solved = pulls[:, columns]
        pulls[:, columns] = 0.0
        optimal = inside & (pulls.max(axis=1) <= l1s[block] + slack[block])
        pulls[:, columns] = solved
        good = leading(optimal)
        if good:
            used = np.any(slopes[:good] != 0, axis=0)
            pieces.append(ScaledPath(columns[used], slopes[:good, used], refits[:good, used]))
            start, done = pieces[-1].last(problem.width), done + good
        if good < len(optimal) and not inside[good]:
            if retried == done:
                break
            # Hundreds of updates leave rounding in the factor; starting again from this point builds a fresh one.
            retried, start = done, np.zeros(problem.width)
            start[columns] = np.nan_to_num(slopes[good])
        if screened:
            ahead = slice(min(good, len(optimal) - 1), None)
            promise = (pulls[ahead] / (l1s + slack + 1e-300)[block][ahead, None]).max(axis=0)
            spare = spare if good else 2 * spare
    return pieces


def leading(marks: Mask) -> int:
    """How many are true before the first that is not."""
    return len(marks) if marks.all() else int(np.argmin(marks))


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
        gaps = violations((problem.target - slopes @ matrix.T) @ matrix, slopes, l1s, l2s)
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
