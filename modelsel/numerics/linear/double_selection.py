"""Belloni, Chernozhukov and Hansen's double selection (2014): controls that predict outcome or treatment."""

import numpy as np
from scipy.special import ndtri

from modelsel.numerics.arrays import Floats, Indices, chunks
from modelsel.numerics.linear.covariance import group_sums
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.standardised import Standardised, largest_correlation
from modelsel.numerics.linear.summary import summarise
from modelsel.numerics.paths.penalised import exact_path

MOST_ROUNDS = 15


def plug_in_support(
    x: Floats, y: Floats, weights: Floats | None, groups: Indices | None, kept: Indices, slack: float
) -> Indices:
    """The columns that a LASSO of y picks, with `kept` and an intercept unpenalised.

    Each column's penalty follows the noise in its own score, which is estimated from the residuals of least squares
    on the last round's support, and summed within any groups.
    """
    if x.shape[1] == len(kept):
        return kept
    summary = summarise(x, y, weights)
    problem = Standardised(summary, True, kept)
    scales, free = problem.factors, np.column_stack([x, y])
    free -= summary.mean
    for rows in chunks(*free.shape) if len(problem.kept) else ():
        free[rows] -= free[rows, problem.kept] @ problem.on_kept
    units = len(y) if groups is None else int(groups.max()) + 1
    penalty = slack * ndtri(1 - 0.05 / np.log(max(units, 3)) / max(np.count_nonzero(scales), 1))
    promise = np.abs(problem.correlations(problem.target))
    support = np.argsort(-promise, kind="stable")[: min(5, len(y) // 4, np.count_nonzero(promise))]
    least_noise, seen = 1e-7 * np.linalg.norm(problem.target) + 1e-100, []
    for _ in range(MOST_ROUNDS):
        fit = least_squares(summary, np.append(kept, support))
        residuals = free @ np.append(-fit.slopes(), 1.0)
        residuals *= np.sqrt(len(y) / max(len(y) - len(fit.basis) - 1, 1))
        pulls = residuals if weights is None else weights * residuals
        if groups is None:
            noise = np.sqrt(np.einsum("i,ij,ij->j", pulls**2, free, free))[:-1]
        else:
            noise = np.linalg.norm(group_sums(free, groups, pulls), axis=0)[:-1]
        problem.factors = scales / np.maximum(noise * scales / problem.root_weight, least_noise)
        penalties = np.geomspace(max(largest_correlation(problem), 2 * penalty), penalty, 8)
        support = np.flatnonzero(exact_path(problem, penalties, 0 * penalties)[-1].last(problem.width))
        if support.tolist() in seen:
            break
        seen.append(support.tolist())
    return support
