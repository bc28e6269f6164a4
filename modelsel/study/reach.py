"""Stop a curve or an exponential from running away on a row unlike those that it was fitted to."""

from dataclasses import replace

import numpy as np

from modelsel.numerics.arrays import Floats
from modelsel.study.choice import Choice

# On a log scale, a prediction may be at most this many times the largest in training.
MOST_GROWTH = 3.0
TOP_ROWS = 30
# The record is the mean of the highest response in so many rows, since the very highest was partly luck.
RECORD_ROWS = 400
# A lower ceiling must save this many times the loss of a typical row near the top.
OVERSHOOT = 25.0


def with_limits(choice: Choice, is_logged: bool) -> Choice:
    """The linear predictor may pass its fitted range by that range again or, on a log scale, by less. A series is
    left free, since it is meant to go on."""
    rows, design = choice.rows, choice.rows.design
    if rows.is_sample or rows.dependence.ordered or not choice.slopes.any():
        return choice
    linear = choice.intercept + design.times(choice.slopes, rows.picker)
    low, high = float(linear.min()), float(linear.max())
    is_exponential = is_logged or design.family.link_name == "log"
    limits = 2 * low - high, _ceiling(choice, linear, is_logged) if is_exponential else 2 * high - low
    return replace(choice, predictor=replace(choice.linear, limits=limits))


def _ceiling(choice: Choice, linear: Floats, is_logged: bool) -> float:
    """Where the highest fitted values overshoot grossly, as for a huge house that sold cheaply, the level that fits
    those rows best."""
    design, top = choice.rows.design, np.argsort(-linear, kind="stable")[: min(TOP_ROWS, len(linear) // 2)]
    index, levels = choice.rows.index[top], linear[top]
    y, means = design.y[index], design.family.mean(np.minimum(levels, levels[:, None]) + design.outcomes(index).offset)
    losses = design.family.metric.losses(*((np.exp(y - y.max()), np.exp(means - y.max())) if is_logged else (y, means)))
    totals = losses.sum(axis=1)
    if totals[0] - totals.min() > OVERSHOOT * np.median(losses[0]) + 1e-12 * len(top):
        return float(levels[np.argmin(totals)])
    if not is_logged:
        return float(levels[0] + np.log(MOST_GROWTH))
    # A record is seldom broken by much unless the response spans orders of magnitude.
    target = design.target[choice.rows.index]
    record = np.sort(target)[-(len(linear) // RECORD_ROWS + 1) :].mean()
    # But a level that a row both reached and was fitted stays within reach, less the luck that a record has had.
    borne_out = np.minimum(linear, target).max() - 2 * np.std(target - linear)
    return float(max(record + min(linear.var() ** 2, np.log(MOST_GROWTH)), borne_out))
