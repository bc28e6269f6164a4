"""The intercept and slope that would make a linear predictor fit some rows best."""

from collections.abc import Callable

import numpy as np

from modelsel.numerics.arrays import Floats
from modelsel.numerics.glm.likelihoods import Outcomes

MOST_STEPS = 200
Scores = Callable[[Outcomes, Floats], tuple[Floats, Floats]]


def recalibrated(scores: Scores, outcomes: Outcomes, eta: Floats, with_slope: bool) -> tuple[float, float]:
    """By Fisher's scoring, from 0 and 1. They are NaN where the rows do not settle them, as under separation."""
    centre = eta.mean(axis=-1, keepdims=True)  # of all rows or, among classes, of each row's
    spread = float((eta - centre).std())
    if with_slope and not spread > 1e-12 * np.abs(centre).max():
        return np.nan, np.nan
    columns = np.array([np.ones(eta.size), ((eta - centre) / (spread or 1.0)).ravel()])[: 1 + with_slope]
    changes = np.zeros(len(columns))
    for _ in range(MOST_STEPS):
        slopes, information = (
            np.ravel(each) for each in scores(outcomes, eta + (changes @ columns).reshape(eta.shape))
        )
        step = np.linalg.lstsq(columns * information @ columns.T, columns @ slopes, rcond=None)[0]
        # Far from the answer a curved link overshoots, where a straight one is exact at once.
        is_straight = np.allclose(information, outcomes.weights.repeat(eta.size // len(eta)))
        changes += step / (1.0 if is_straight else max(np.abs(step).max(), 1.0))
        if is_straight or abs(step[-1]) < 1e-8:
            return float(changes[0]), 1 + float(changes[-1]) / spread if with_slope else 1.0
    return np.nan, np.nan
