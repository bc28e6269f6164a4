"""A chosen model's residuals, leverage and checks. The checks equal statsmodels', whose import would take longer than
the rest of a small report."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, stdtr

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.least_squares import least_squares
from modelsel.study.selector import Choice

FEWEST_TO_TEST = 10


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
    varies = np.ptp(fitted) > 1e-9 * np.ptp(design.y)
    checks = _checks(standardised, fitted if varies else None)
    return Diagnostics(fitted, residuals, standardised, False, leverage, cooks, **checks)


def _checks(standardised: Floats, fitted: Floats | None) -> dict[str, float]:
    count = len(standardised)
    if count < FEWEST_TO_TEST or not np.ptp(standardised):
        return {}
    scores = (standardised - standardised.mean()) / standardised.std()
    checks = {"normality_p": chdtrc(2, count * (np.mean(scores**3) ** 2 / 6 + (np.mean(scores**4) - 3) ** 2 / 24))}
    if fitted is not None:
        trend, triangle = np.linalg.qr(np.vander((fitted - fitted.mean()) / fitted.std(), 3, increasing=True))
        squares = standardised**2 - np.mean(standardised**2)
        checks["constant_variance_p"] = chdtrc(1, count * (trend[:, 1] @ squares) ** 2 / (squares @ squares or np.inf))
        if abs(triangle[2, 2]) > 1e-9 * abs(triangle[0, 0]):
            along = standardised @ trend
            spread = np.linalg.norm(standardised - trend @ along) / np.sqrt(count - 3)
            checks["linearity_p"] = 2 * stdtr(count - 3, -abs(along[2]) / max(spread, 1e-150))
    return {name: float(p) for name, p in checks.items()}


def _leverage(choice: Choice, root_weights: Floats) -> Floats | None:
    design, summary = choice.rows.design, choice.rows.summary
    used: Indices = np.flatnonzero(choice.slopes) if choice.basis is None else choice.basis
    if len(used) + 2 >= len(design) or np.isnan(choice.intercept):  # an outside regressor has no coefficients
        return None
    basis = least_squares(summary, used).basis
    scaled = (design.x[:, basis] - summary.mean[basis]) / summary.norms[basis]
    columns = np.column_stack([np.ones((len(design), int(design.encoder.intercept))), scaled]) * root_weights[:, None]
    return np.sum(np.linalg.qr(columns)[0] ** 2, axis=1) if columns.shape[1] else None
