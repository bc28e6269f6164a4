"""The chosen model as a statsmodels result, and its diagnostics. statsmodels loads only when one is asked for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from modelsel.design.encoder import INTERCEPT
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.least_squares import least_squares
from modelsel.study.selector import Choice


def statsmodels_fit(choice: Choice) -> Any:
    """OLS or WLS results; for a shrunken model, the class that `fit_regularized` returns, at our exact solution."""
    from statsmodels.base.elastic_net import RegularizedResults, RegularizedResultsWrapper
    from statsmodels.regression.linear_model import OLS, WLS, OLSResults, RegressionResults, RegressionResultsWrapper

    design = choice.rows.design
    columns = np.arange(design.x.shape[1]) if choice.basis is None else choice.basis
    names = [design.encoder.column_names[column] for column in columns]
    exog = pd.DataFrame(design.x[:, columns], design.table.index, names)
    has_intercept = design.encoder.intercept or choice.intercept != 0
    if has_intercept:
        exog.insert(0, INTERCEPT, 1.0)
    elif not len(columns):
        exog["(nothing)"] = 0.0
    endog = pd.Series(design.target, design.table.index, name=design.response.label)
    if design.weights is None:
        model = OLS(endog, exog, hasconst=has_intercept)
    else:
        model = WLS(endog, exog, design.weights, hasconst=has_intercept)
    parameters = np.append([choice.intercept] * has_intercept, choice.slopes[columns])
    if choice.basis is None or choice.rows.is_sample:  # a sample of the rows would give the wrong standard errors
        return RegularizedResultsWrapper(RegularizedResults(model, parameters))
    if not len(parameters):
        return model.fit()
    # These are the last steps of model.fit(). Its own first steps take a very small column for zero, or invert
    # cross-products, which timestamps and raw powers do not survive.
    directions, triangle = np.linalg.qr(model.wexog)
    inverse = solve_triangular(triangle, np.eye(len(triangle)))
    model.pinv_wexog, model.normalized_cov_params = inverse @ directions.T, inverse @ inverse.T
    model.rank, model.wexog_singular_values = len(triangle), np.linalg.svd(triangle, compute_uv=False)
    results = OLSResults if design.weights is None else RegressionResults
    return RegressionResultsWrapper(results(model, parameters, normalized_cov_params=model.normalized_cov_params))


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """A value for each training row, and the p-values of three checks; None where the model leaves no room for one.

    For a shrunken model, leverage is that of least squares on the same columns, which bounds its own.
    """

    fitted: Floats
    residuals: Floats
    standardised: Floats
    is_perfect: bool
    leverage: Floats | None = None
    cooks_distance: Floats | None = None
    normality_p: float | None = None  # Jarque–Bera
    constant_variance_p: float | None = None  # Breusch–Pagan, against the fitted values
    linearity_p: float | None = None  # residuals against the squared fitted values


def diagnose(choice: Choice) -> Diagnostics:
    from statsmodels.regression.linear_model import OLS
    from statsmodels.stats.diagnostic import het_breuschpagan
    from statsmodels.stats.stattools import jarque_bera

    design, summary = choice.rows.design, choice.rows.summary
    count, fitted = len(design), choice.predict(design)
    root_weights = np.ones(count) if design.weights is None else np.sqrt(design.weights)
    residuals = design.y - fitted
    weighted = residuals * root_weights
    if weighted @ weighted <= summary.rss_floor:
        return Diagnostics(fitted, residuals, np.zeros(count), True)
    leverage = _leverage(choice, root_weights)
    cooks = None
    if leverage is None:
        standardised = weighted / np.sqrt(np.mean(weighted**2))
    else:
        rank, room = max(leverage.sum(), 1.0), np.where(leverage < 1 - 1e-9, 1 - leverage, np.inf)
        standardised = weighted / np.sqrt(weighted @ weighted / (count - rank) * room)
        cooks = standardised**2 * leverage / (room * rank)
    checks: dict[str, Any] = {}
    if count >= 10 and np.ptp(standardised) > 0:
        checks["normality_p"] = float(jarque_bera(standardised)[1])
        if np.ptp(fitted) > 1e-9 * np.ptp(design.y):
            trend = np.vander((fitted - fitted.mean()) / fitted.std(), 3, increasing=True)
            checks["constant_variance_p"] = float(het_breuschpagan(standardised, trend[:, :2])[1])
            if np.linalg.matrix_rank(trend) == 3:
                checks["linearity_p"] = float(OLS(standardised, trend).fit().pvalues[2])
    return Diagnostics(fitted, residuals, standardised, False, leverage, cooks, **checks)


def _leverage(choice: Choice, root_weights: Floats) -> Floats | None:
    from statsmodels.regression.linear_model import OLS

    design, summary = choice.rows.design, choice.rows.summary
    used: Indices = np.flatnonzero(choice.slopes) if choice.basis is None else choice.basis
    if len(used) + 2 >= len(design):
        return None
    basis = least_squares(summary, used).basis
    scaled = (design.x[:, basis] - summary.mean[basis]) / summary.norms[basis]
    exog = np.column_stack([np.ones((len(design), int(design.encoder.intercept))), scaled]) * root_weights[:, None]
    if not exog.shape[1]:
        return None
    fit = OLS(design.y * root_weights, exog / np.linalg.norm(exog, axis=0), hasconst=False).fit()
    return np.asarray(fit.get_influence().hat_matrix_diag)
