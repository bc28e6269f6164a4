"""A formula with (1 | g), as lme4 fits it."""

from dataclasses import replace
from typing import cast

import numpy as np
from scipy.linalg import solve_triangular

from modelsel.design import Groups
from modelsel.errors import InputError
from modelsel.numerics.glm.fitting import Estimate
from modelsel.numerics.glm.intercepts import Pooling
from modelsel.numerics.linear.mixed import Mixed
from modelsel.study import Choice, estimate_fields


def with_random_intercepts(plain: Choice) -> Choice:
    """The coefficients and variances are REML's. The likelihood is the full one, which can compare fixed parts."""
    rows, fit, design = plain.rows, cast(Estimate, plain.estimate), plain.rows.design
    design.family.require_gaussian("(1 | g)")
    index, groups, summary = rows.index, np.asarray(rows.dependence.groups), rows.summary
    if not 1 < groups.max() + 1 < len(index) or design.keys is None:
        raise InputError(f"(1 | {design.encoder.random}) needs two or more groups, and fewer groups than rows.")
    centre, first = summary.mean[fit.basis], int(summary.has_intercept)
    columns = np.column_stack([np.ones((len(index), first)), design.x[np.ix_(index, fit.basis)] - centre])
    problem = Mixed.of(columns, design.target[index], design.outcomes(index).weights, groups)
    ratio = problem.best_ratio(restricted=True)
    triangle, slopes = problem.triangle(ratio), np.zeros(rows.width)
    own = solve_triangular(triangle[:-1, :-1], triangle[:-1, -1])
    slopes[fit.basis], noise = own[first:], triangle[-1, -1] ** 2 / (len(index) - len(own))
    height = (summary.log_weights - problem.deviance(problem.best_ratio(restricted=False), False)) / 2
    intercept = float(own[:first].sum() - centre @ own[first:])
    rss = float(design.outcomes(index).weights @ (design.target[index] - columns @ own) ** 2)
    fit = replace(fit, intercept=intercept, slopes=slopes, log_likelihood=height, deviance=rss)
    shrunken = problem.means @ np.append(-own, 1) * ratio * problem.totals / (1 + ratio * problem.totals)
    return Choice(
        **estimate_fields(rows, plain.terms, fit),
        groups=Groups.of(design.keys.iloc[index], groups, shrunken),
        pooling=Pooling(design.family, np.zeros(()), 1 / max(ratio, 1e-100), noise),
        variance_ratio=ratio,
    )
