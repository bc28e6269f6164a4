"""Where a log model stops growing exponentially, and how steeply it goes on from there."""

from dataclasses import replace

import numpy as np

from modelsel.design import Tail
from modelsel.numerics.arrays import Floats
from modelsel.study.choice import Choice

# The tail is as steep as the curve at this quantile of the fitted values. The curve's very top rests on a few rows:
# on 419 real tables, its tangent there predicted held-out high rows a third worse.
STEEPNESS_QUANTILE = 0.75
# On a log scale, the most by which the curve may pass the training rows before its tail starts.
MOST_GROWTH = float(np.log(3))
# The record is the mean of the highest response in so many rows, since the very highest was partly luck.
RECORD_ROWS = 400
# Where the highest fitted values overshoot, the tail may start at any of this many.
TOP_ROWS = 60
# Starting there must save this many times the loss of a typical row near the top.
OVERSHOOT = 25.0


def with_tail(choice: Choice, is_logged: bool) -> Choice:
    """One series is left as it is, since its growth is meant to compound."""
    rows = choice.rows
    is_series = rows.dependence.ordered and (rows.dependence.groups is None or choice.groups is not None)
    if rows.is_sample or is_series or not choice.slopes.any():
        return choice
    linear = choice.intercept + rows.design.times(choice.slopes, rows.picker)
    slope = float(np.exp(np.quantile(linear, STEEPNESS_QUANTILE) - linear.max()))
    start = _before_overshooting(choice, linear, slope, is_logged)
    if start is None:
        start = _past_the_record(linear, rows.design.target[rows.index]) if is_logged else linear.max() + MOST_GROWTH
    return replace(choice, predictor=replace(choice.linear, tail=Tail(float(start), slope)))


def _before_overshooting(choice: Choice, linear: Floats, slope: float, is_logged: bool) -> float | None:
    """Where the highest fitted values overshoot grossly, as for a huge house that sold cheaply, the start that suits
    those rows best."""
    design = choice.rows.design
    top = np.argsort(-linear, kind="stable")[: min(TOP_ROWS, len(linear) // 2)]
    starts = linear[top]
    outcomes = design.outcomes(choice.rows.index[top])
    y = outcomes.y
    means = design.family.mean(np.array([Tail(start, slope).bent(starts) for start in starts]) + outcomes.offset)
    if is_logged:
        means = np.exp(means - y.max())
        y = np.exp(y - y.max())
    losses = design.family.metric.losses(y, means)
    totals = losses.sum(axis=1)
    overshoots = totals[0] - totals.min() > OVERSHOOT * np.median(losses[0]) + 1e-12 * len(top)
    return float(starts[np.argmin(totals)]) if overshoots else None


def _past_the_record(linear: Floats, logs: Floats) -> float:
    """A record is seldom broken by much, unless the response spans orders of magnitude. But a level that a row both
    reached and was fitted stays on the curve, less the luck that a record has had."""
    record = np.sort(logs)[-(len(linear) // RECORD_ROWS + 1) :].mean()
    borne_out = np.minimum(linear, logs).max() - 2 * np.std(logs - linear)
    return float(max(record + min(linear.var() ** 2, MOST_GROWTH), borne_out))
