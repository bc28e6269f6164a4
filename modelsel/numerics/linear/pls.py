"""Partial least squares for one response."""

import numpy as np

from modelsel.numerics.linear.standardised import Standardised
from modelsel.numerics.linear.summary import Coefficients


def partial_least_squares(problem: Standardised, most: int) -> Coefficients:
    """The fits with 0, 1, …, `most` components; once nothing is left to explain, the last one repeats.

    Each component starts along Aᵀ·residual and is made orthogonal to the earlier scores, twice, because spectra
    are collinear enough for one pass to lose the later components.
    """
    slopes = np.zeros((most + 1, problem.width))
    directions, scores = np.zeros((most, problem.width)), np.zeros((most, len(problem.target)))
    residual = problem.target.copy()
    size = np.linalg.norm(problem.unscaled_norms * problem.factors)
    for count in range(most):
        direction = problem.correlations(residual)
        if np.linalg.norm(direction) <= 1e-14 * size * np.linalg.norm(problem.target):
            slopes[count + 1 :] = slopes[count]
            break
        score = problem.times(direction)
        for _ in range(2):
            overlap = scores[:count] @ score
            score -= overlap @ scores[:count]
            direction -= overlap @ directions[:count]
        norm = np.linalg.norm(score)
        scores[count], directions[count] = score / norm, direction / norm
        loading = scores[count] @ residual
        residual -= loading * scores[count]
        slopes[count + 1] = slopes[count] + loading * directions[count]
    return problem.in_data_units(slopes, np.arange(problem.width))
