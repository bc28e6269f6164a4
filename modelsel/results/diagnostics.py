"""A chosen model's residuals, leverage and checks. The checks equal statsmodels', whose import would take longer than
the rest of a small report."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import chdtrc, stdtr

from modelsel.errors import InputError
from modelsel.families.glm import GlmFamily
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.study import Choice

FEWEST_TO_TEST = 10


@dataclass(frozen=True, eq=False, repr=False)
class Diagnostics:
    """A value for each training row, and the p-values of three checks; None where the model leaves no room for one.

    For a shrunken model, leverage is that of least squares on the same columns, which bounds its own; it is None
    where that bound would be far too high.
    For a yes/no or count response both kinds of residual are quantile residuals, which a right model makes normal.
    """

    fitted: Floats
    residuals: Floats
    standardised: Floats
    is_perfect: bool
    leverage: Floats | None = None
    cooks_distance: Floats | None = None
    normality_p: float | None = None  # Jarque–Bera
    constant_variance_p: float | None = None  # Breusch–Pagan, against the fitted values
    linearity_p: float | None = None  # residuals against the squared fitted values, on the link's scale
    are_differences: bool = True  # whether the residuals are those of least squares
    # A yes/no row has no outlying value to hold, and overdispersion would make outliers of ordinary rows.
    should_be_normal: bool = True

    def __repr__(self) -> str:
        return f"<Diagnostics of {len(self.fitted):,} rows>"


def diagnose(choice: Choice) -> Diagnostics:
    design, summary = choice.rows.design, choice.rows.summary
    if not design.family.has_residuals:
        raise InputError(
            f"A {design.family.name} model has no residuals to check. Its page has the checks that suit it."
        )
    count, fitted = len(design), choice.predict(design)
    if isinstance(choice.distribution, GlmFamily):
        return _diagnose_glm(choice, choice.distribution, fitted)
    root_weights = np.ones(count) if design.weights is None else np.sqrt(design.weights)
    residuals = design.y - fitted
    weighted = residuals * root_weights
    if weighted @ weighted <= summary.rss_floor:
        return Diagnostics(fitted, residuals, np.zeros(count), True)
    directions = _directions(choice, root_weights)
    leverage, cooks = None if directions is None else np.sum(directions**2, axis=1), None
    if leverage is None:
        standardised = weighted / np.sqrt(np.mean(weighted**2))
    else:
        rank, room = max(leverage.sum(), 1.0), np.where(leverage < 1 - 1e-9, 1 - leverage, np.inf)
        standardised = weighted / np.sqrt(weighted @ weighted / (count - rank) * room)
        cooks = standardised**2 * leverage / (room * rank)
    varies = np.ptp(fitted) > 1e-9 * np.ptp(design.y)
    checks = _checks(standardised, fitted if varies else None)
    return Diagnostics(fitted, residuals, standardised, False, leverage, cooks, **checks)


def _diagnose_glm(choice: Choice, likelihood: GlmFamily, fitted: Floats) -> Diagnostics:
    design = choice.rows.design
    y = design.y
    mean = likelihood.within_range(fitted)
    residuals = likelihood.residuals(design.outcomes(), mean)
    weights = np.ones(len(y)) if design.weights is None else design.weights
    root_weights = np.sqrt(weights * likelihood.working_weights(mean))
    are_normal = likelihood.interval_scale == "root" and not choice.overdispersion
    found = Diagnostics(fitted, residuals, residuals, False, are_differences=False, should_be_normal=are_normal)
    if (directions := _directions(choice, root_weights)) is None:
        return found
    pearson = likelihood.pearson_residuals(design.outcomes(), mean, choice.overdispersion)
    leverage = np.sum(directions**2, axis=1)
    cooks = (pearson / np.where(leverage < 1 - 1e-9, 1 - leverage, np.inf)) ** 2 * leverage / directions.shape[1]
    checks: dict[str, Any] = {}
    if len(y) >= FEWEST_TO_TEST and not (choice.estimate and choice.estimate.separated):
        # Pregibon's link test. The draws would make a test on a yes/no response's residuals mostly one of chance.
        score = design.x @ choice.slopes
        square = root_weights * (score - score.mean()) ** 2
        bend = square - directions @ (square @ directions)
        if bend @ bend > 1e-12 * (square @ square):
            checks["linearity_p"] = float(chdtrc(1, (bend @ pearson) ** 2 / (bend**2 @ weights)))
        if are_normal:
            checks |= _checks(residuals, None)
    return replace(found, leverage=leverage, cooks_distance=cooks, **checks)


def _checks(standardised: Floats, fitted: Floats | None) -> dict[str, Any]:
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


def _directions(choice: Choice, root_weights: Floats) -> Floats | None:
    """Orthonormal columns that span the weighted model."""
    design, summary = choice.rows.design, choice.rows.summary
    if not choice.has_coefficients:
        return None
    used = choice.estimate.basis if choice.estimate else np.flatnonzero(choice.slopes)
    if len(used) + 2 >= len(design) or (not choice.estimate and _leans_on_its_penalty(choice, len(used))):
        return None
    basis = least_squares(summary, used).basis
    scaled = (design.x[:, basis] - summary.mean[basis]) / summary.norms[basis]
    columns = np.column_stack([np.ones((len(design), int(design.encoder.intercept))), scaled]) * root_weights[:, None]
    return np.linalg.qr(columns)[0] if columns.shape[1] else None


def _leans_on_its_penalty(choice: Choice, columns: int) -> bool:
    """Least squares on splines, on products of components or on many columns would make ordinary rows look extreme."""
    encoder = choice.rows.design.encoder
    has_basis = any(v.width > 1 for v in encoder.variables) or any(step.kind == "project" for step in encoder.steps)
    return has_basis or 3 * columns > len(choice.rows.design)
