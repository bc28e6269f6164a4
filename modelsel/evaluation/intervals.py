"""Calibrate prediction intervals on out-of-fold errors, which stay honest after any selection."""

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from modelsel.design.intervals import SCORES, Calibration, on_root_scale
from modelsel.numerics.arrays import Floats

KNOT_SCORES = np.linspace(-2.5, 2.5, 11)
FEWEST_FOR_A_TREND = 30
MOST_ROWS = 100_000


def calibrate(observed: Floats, predicted: Floats, counts: bool) -> Calibration:
    step = len(observed) // MOST_ROWS + 1
    observed, predicted = observed[::step], predicted[::step]
    if counts:
        observed, predicted = on_root_scale(observed), on_root_scale(predicted)
    errors = observed - predicted
    knots = np.quantile(predicted, ndtr(KNOT_SCORES))
    scales = _sizes_at_knots(np.abs(errors), np.interp(predicted, knots, KNOT_SCORES))
    return Calibration(len(errors), knots, scales, _quantiles(errors / np.interp(predicted, knots, scales)), counts)


def _sizes_at_knots(sizes: Floats, scores: Floats) -> Floats:
    """A gamma regression of the errors' sizes on a cubic in the prediction's normal score."""
    if len(sizes) < FEWEST_FOR_A_TREND or not sizes.any() or len(np.unique(scores)) < 2:
        return np.full(len(KNOT_SCORES), sizes.mean() or 1.0)
    degree = min(len(np.unique(scores)) - 1, 3)
    basis, triangle = np.linalg.qr(np.vander(scores, degree + 1, increasing=True))
    coefficients = basis.T @ np.full(len(sizes), np.log(sizes.mean()))
    for _ in range(25):
        relative = sizes / np.exp(basis @ coefficients) - 1
        coefficients += basis.T @ np.minimum(relative, 10)  # one wild error must not bend the whole curve
    # Each trend is shrunk by its own noise, so a constant spread mostly gives a constant width.
    coefficients[1:] *= np.maximum(1 - 2 * np.minimum(relative, 10).var() / (coefficients[1:] ** 2 + 1e-300), 0)
    at_knots = np.vander(np.clip(KNOT_SCORES, scores.min(), scores.max()), degree + 1, increasing=True)
    return np.maximum(np.exp(at_knots @ np.linalg.solve(triangle, coefficients)), 1e-3 * sizes.mean())


def _quantiles(errors: Floats) -> Floats:
    """A new error falls below the k-th of n with probability k/(n + 1). Past the extremes the tail is Student's."""
    count = len(errors)
    scores = ndtri(np.arange(1, count + 1) / (count + 1))
    freedom = max(count - 1, 1)
    beyond = stdtrit(freedom, ndtr(SCORES)) - stdtrit(freedom, ndtr(np.clip(SCORES, scores[0], scores[-1])))
    return np.asarray(np.interp(SCORES, scores, np.sort(errors)) + errors.std() * beyond)
