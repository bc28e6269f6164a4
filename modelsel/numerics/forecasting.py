"""A level, a trend and a cycle in which recent rows count for more.

Every setting runs through the series once, and is scored on its forecasts from earlier origins at the horizon asked.
The best are averaged, which forecasts better than the single best does.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from modelsel.numerics.arrays import Floats, Indices

# The share of an error that moves the level; the share of that which moves the slope; and that which moves a season.
LEVEL_GAINS = (0.02, 0.06, 0.15, 0.3, 0.55, 0.9)
SLOPE_GAINS = (0.0, 0.02, 0.08)
SEASON_GAINS = (np.nan, 0.0, 0.2, 0.45, 0.9)  # NaN for no cycle, and 0 for one in which all years count alike
# In horizons: how long a slope lasts before it has levelled off.
LIFETIMES = np.array([1e-9, 0.5, 2.0, 20.0])
AVERAGED_SHARE = 0.1
ORIGINS = 30
SCORED_STEPS = 24
SCORED_GROUPS = 30
FIRST_CYCLES = 3
FIRST_TIMES = 10


@dataclass(frozen=True, eq=False)
class Series:
    """`values` has a row for each time and a column for each group, with NaN for none. `steps` are the times, in usual
    steps. `seasons` number each time's place in a cycle of `period`, which is 1 if there is none."""

    values: Floats
    steps: Floats
    seasons: Indices
    period: int


class _State(NamedTuple):
    """By setting, and then by group and by season. The groups share their slope."""

    levels: Floats
    slopes: Floats
    seasons: Floats


@dataclass(frozen=True, eq=False)
class Outlook:
    """At the last time: each group's level and seasons, and the averaged settings' slopes and `lifetimes` in steps."""

    levels: Floats
    seasons: Floats
    slopes: Floats
    lifetimes: Floats
    level_gain: float

    def rise(self, ahead: Floats) -> Floats:
        return np.asarray(self.slopes @ _damped(self.lifetimes, ahead) / len(self.slopes))


def outlook(series: Series, horizon: int) -> Outlook:
    count = len(series.steps)
    gains = np.array(list(product(LEVEL_GAINS, SLOPE_GAINS, SEASON_GAINS if series.period > 1 else [np.nan])))
    lifetimes = LIFETIMES * max(horizon, count / 10)
    origins = np.unique(np.linspace(count // 2 - 1, max(count - 2 - horizon // 4, count // 2 - 1), ORIGINS).astype(int))
    stride = series.values.shape[1] // SCORED_GROUPS + 1
    some = Series(series.values[:, ::stride], series.steps, series.seasons, series.period)
    states = _run(some, gains, {*origins.tolist(), count - 1})
    errors = sum(_squared_errors(some, states[origin], origin, horizon, lifetimes) for origin in origins if origin >= 0)
    errors = errors + np.zeros((len(gains), len(lifetimes)))
    best = np.argsort(errors, axis=None, kind="stable")[: round(AVERAGED_SHARE * errors.size)]
    settings, lives = np.unravel_index(best, errors.shape)
    last = _State(*(part[settings] for part in states[count - 1]))
    if stride > 1:
        last = _run(series, gains[settings], {count - 1})[count - 1]
    gain = float(np.median(gains[settings, 0]))
    return Outlook(last.levels.mean(axis=0), last.seasons.mean(axis=0), last.slopes, lifetimes[lives], gain)


def _damped(lifetimes: Floats, ahead: Floats) -> Floats:
    return np.asarray(-lifetimes[:, None] * np.expm1(-ahead / lifetimes[:, None]))


def _squared_errors(series: Series, state: _State, origin: int, horizon: int, lifetimes: Floats) -> Floats:
    """By setting and lifetime."""
    later = np.arange(origin + 1, min(origin + 1 + horizon, len(series.steps)))
    if len(later) > SCORED_STEPS:
        later = np.random.default_rng(origin).choice(later, SCORED_STEPS, replace=False)
    flat = series.values[later].T - state.levels[:, :, None] - state.seasons[:, :, series.seasons[later]]
    known = ~np.isnan(series.values[later].T)
    flat = np.where(known, flat, 0.0)
    rises = state.slopes[:, None, None] * _damped(lifetimes, series.steps[later] - series.steps[origin])
    across = np.einsum("sh,slh->sl", flat.sum(axis=1), rises)
    return np.asarray(np.sum(flat**2, axis=(1, 2))[:, None] - 2 * across + rises**2 @ known.sum(axis=0))


def _run(series: Series, gains: Floats, kept: set[int]) -> dict[int, _State]:
    """The state after each of the `kept` times."""
    level_gain, slope_gain, season_gain = gains.T
    has_cycle = ~np.isnan(season_gain)
    first = min(max(FIRST_CYCLES * len(np.unique(series.seasons)), FIRST_TIMES), len(series.steps))
    level, slope, pattern = _start(series, first)
    levels = np.tile(level, (len(gains), 1))
    slopes = np.full(len(gains), slope)
    seasons = pattern * has_cycle[:, None, None]
    # Early on, every row so far counts alike.
    seen = np.cumsum(~np.isnan(series.values), axis=0)
    gaps = np.diff(series.steps, prepend=series.steps[0])
    cycle_length = len(np.unique(series.seasons))
    states = {}
    for time, (values, season) in enumerate(zip(series.values, series.seasons.tolist(), strict=True)):
        levels = levels + (slopes * gaps[time])[:, None]
        known = ~np.isnan(values)
        errors = np.where(known, values - levels - seasons[:, :, season], 0.0)
        own = np.maximum(level_gain[:, None], 2 / (seen[time] + 1 + known))
        levels += own * errors
        moved = (own * errors).sum(axis=1) / max(known.sum(), 1)
        slopes = slopes + np.maximum(slope_gain, 1 / (time + first)) * moved / max(gaps[time], 1)
        cycle_gain = has_cycle * np.fmax(season_gain, cycle_length / (time + first))
        seasons[:, :, season] += cycle_gain[:, None] * (1 - own) * errors
        if time in kept:
            states[time] = _State(levels, slopes, seasons.copy())
    return states


def _start(series: Series, first: int) -> tuple[Floats, float, Floats]:
    """Each group's level and seasons, and their slope, by least squares on the `first` times."""
    known = ~np.isnan(series.values[:first])
    values = np.where(known, series.values[:first], 0.0)
    steps = (series.steps[:first] - series.steps[0])[:, None] * known
    in_season = (series.seasons[:first] == np.arange(series.period)[:, None]) * 1.0
    counts = in_season @ known

    def by_season(cells: Floats) -> Floats:
        return np.asarray(in_season @ cells / np.maximum(counts, 1))

    # Within one season the slope is free of the cycle. Short of two cycles, the slope across seasons must do.
    within = steps - in_season.T @ by_season(steps) * known
    across = steps - steps.sum(axis=0) / np.maximum(known.sum(axis=0), 1) * known
    contrast = within + 1e-3 * across
    slope = float(np.sum(contrast * values) / (np.sum(contrast * steps) or np.inf))
    means = by_season(values - slope * steps)
    firsts = series.values[np.argmax(~np.isnan(series.values), axis=0), np.arange(values.shape[1])]
    level = np.where(known.any(axis=0), means.sum(axis=0) / np.maximum((counts > 0).sum(axis=0), 1), firsts)
    return np.nan_to_num(level), slope, np.where(counts > 0, means - level, 0.0).T
