"""A path by statsmodels' fit_regularized, and how far from the optimum it ends."""

import warnings

import numpy as np

from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.standardised import Standardised


def solved(problem: Standardised, l1: Floats, l2: Floats, start: Floats | None) -> Floats:
    """The scaled slopes at each penalty, each search starting where the last one ended."""
    from statsmodels.regression.linear_model import OLS

    # These rows have the same sums of squares as the data's own, and are fewer.
    root = np.sqrt(len(problem.target))
    model = OLS(root * problem.target, root * problem.matrix(np.arange(problem.width)), hasconst=False)
    slopes = np.zeros((len(l1), problem.width))
    with warnings.catch_warnings(action="ignore"):  # that it has not converged, which the gap reports
        for place, alpha in enumerate(l1 + l2):
            share = l1[place] / alpha if alpha else 0.0
            start = slopes[place] = model.fit_regularized(alpha=alpha, L1_wt=share, start_params=start).params
    return slopes


def objective(problem: Standardised, slopes: Floats, l1: float, l2: float) -> float:
    """At some `slopes` in the data's units."""
    scaled = slopes / np.where(problem.factors > 0, problem.factors * problem.root_weight, np.inf)
    errors = problem.target - problem.times(scaled)
    return float(errors @ errors / 2 + l1 * np.abs(scaled).sum() + l2 * scaled @ scaled / 2)
