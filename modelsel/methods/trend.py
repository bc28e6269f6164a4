"""A trend that levels off and the seasons, in which recent rows count for more, beside any other predictors."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from modelsel.design import Variable, calendar, call, expressions
from modelsel.design.piecewise import smooth
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.forecasting import Outlook, Series, outlook
from modelsel.numerics.linear.covariance import group_sums
from modelsel.resampling import Rows
from modelsel.results import Result
from modelsel.study import Choice, Selector
from modelsel.study.timeline import MONTHLY, InTimeOrder, LastSeason, LastValue, Timeline

FEWEST_TIMES = 8
# The latest times, which hold all that recent weights can reach.
MOST_TIMES = 1200
MOST_KNOTS = 24
# In horizons. Past the last, the trend stays level.
KNOTS_AHEAD = np.array([0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 8])
# A yearly cycle can be told from a trend once this many years have been seen.
FEWEST_YEARS = 1.25
YEARS_FOR_MONTHS = 2.5
MOST_WAVES = 12
YEAR_KNOTS = np.linspace(0, calendar.YEAR, 53)
RIDGES = np.geomspace(1e-6, 1e3, 28)


class ForecastResult(Result[Choice]):
    """A forecast from the rows' own past."""

    @property
    def headline(self) -> str:
        each = ", for each group" if self.choice.groups else ""
        what = {
            "last": "repeats the last value",
            "seasonal": "repeats the last value of the same season",
            "trend": "follows the recent level and seasons, with a trend that levels off",
        }
        return f"{self.title}: it {what[self.selector.name]}{each}."

    @property
    def coefficients(self) -> pd.Series:
        """A curve's are its heights at its knots."""
        return self.predictor.coefficients


@dataclass(frozen=True)
class Last(LastValue, Selector):
    result_type = ForecastResult


@dataclass(frozen=True)
class Seasonal(LastSeason, Selector):
    result_type = ForecastResult


@dataclass(frozen=True)
class Trend(InTimeOrder, Selector):
    name = "trend"
    title = "Trend and seasons"
    result_type = ForecastResult
    is_straight = False
    tries_log = True

    def obstacle(self, rows: Rows) -> str | None:
        if reason := super().obstacle(rows):
            return reason
        timeline = Timeline(rows)
        is_ample = timeline.column is not None and len(timeline.distinct) >= FEWEST_TIMES
        if not is_ample or rows.design.kept or not rows.design.encoder.intercept:
            return f"trend needs {FEWEST_TIMES} times in one column that is a predictor, an intercept, and no --keep."
        return None

    def choose(self, rows: Rows) -> Choice:
        timeline = Timeline(rows)
        time = {"column": timeline.column}
        cycle = None if timeline.cycle == "week" or _has_few_years(timeline) else timeline.cycle
        others = _other_effects(timeline, cycle)
        series = _series(timeline, cycle, others.rest)
        horizon = max(rows.dependence.horizon, 1)
        found = outlook(series, horizon)
        knots, heights = _trend(timeline, series, found, horizon)
        curves = [(_curve(f"trend({timeline.column})", time, knots), heights)]
        if others.year.any():
            day_of_year = call("%%", time, {"value": calendar.YEAR})
            curves.append((_curve(f"yearly({timeline.column})", day_of_year, YEAR_KNOTS), others.year))
        has_cycle = found.seasons.any()
        return timeline.choice(found.levels, cycle if has_cycle else None, found.seasons, others.slopes, curves)


FORECASTS: dict[str, InTimeOrder] = {own.name: own for own in (Last(), Seasonal(), Trend())}


class _Others(NamedTuple):
    """The other predictors' `slopes`, a yearly cycle at its knots, and the `rest` of the response."""

    slopes: Floats
    year: Floats
    rest: Floats


def _has_few_years(timeline: Timeline) -> bool:
    """Then a month's own effect would be mostly noise, and smooth waves stand in."""
    return timeline.cycle == "month" and float(np.ptp(timeline.distinct)) < YEARS_FOR_MONTHS * calendar.YEAR


def _curve(label: str, x: expressions.Expression, knots: Floats) -> Variable:
    return Variable(label, call("smooth", x, knots=knots.tolist(), degree=1, held=True), None, len(knots))


def _hats(x: Floats, knots: Floats) -> Floats:
    return smooth(x, knots.tolist(), 1, True)


def _other_effects(timeline: Timeline, cycle: str | None) -> _Others:
    """Both are fitted beside each group's level, the seasons and a flexible trend, so that none of those passes for
    them."""
    rows = timeline.rows
    design = rows.design
    encoder = design.encoder
    y = design.target[rows.index]
    reads = [expressions.columns_of(*(encoder.variables[k].expression for k in t.variables)) for t in encoder.terms]
    columns = design.structure.columns_in(np.array([own != [timeline.column] for own in reads]))
    years = np.ptp(timeline.distinct) / calendar.YEAR
    has_year = timeline.is_dated and ((timeline.step < MONTHLY and years >= FEWEST_YEARS) or _has_few_years(timeline))
    slopes = np.zeros(rows.width)
    year = np.zeros(len(YEAR_KNOTS))
    if len(timeline.distinct) < 2 or not (len(columns) or has_year):
        return _Others(slopes, year, y)

    count = int(min(years / 1.5 if has_year else len(timeline.distinct) / 8, MOST_KNOTS)) + 2
    trend = _hats(timeline.times, np.linspace(timeline.distinct[0], timeline.distinct[-1], count))
    seasons = timeline.seasons(cycle, timeline.times)
    known = np.column_stack([trend, seasons[:, None] == np.unique(seasons)])
    wave_count = min(MOST_WAVES, round(calendar.YEAR / timeline.step / 4)) if has_year else 0
    waves = _waves(timeline.times, wave_count)
    x = design.x[np.ix_(rows.index, columns)]
    weights = design.outcomes(rows.index).weights
    if len(columns):
        spreads = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
        free = _beside(np.column_stack([x / spreads, y]), np.column_stack([known, waves]), timeline.groups, weights)
        slopes[columns] = _ridge(free[:, :-1], free[:, -1], known.shape[1] + timeline.groups.max()) / spreads
    rest = y - x @ slopes[columns]
    if has_year:
        free = _beside(np.column_stack([waves, rest]), known, timeline.groups, weights)
        year = _waves(YEAR_KNOTS, wave_count) @ _clear_waves(free[:, :-1], free[:, -1], timeline)
        rest = rest - np.interp(timeline.times % calendar.YEAR, YEAR_KNOTS, year)
    return _Others(slopes, year, rest)


def _waves(days: Floats, count: int) -> Floats:
    angles = 2 * np.pi / calendar.YEAR * np.outer(days, np.arange(1, count + 1))
    return np.hstack([np.sin(angles), np.cos(angles)])


def _beside(columns: Floats, known: Floats, groups: Indices, weights: Floats) -> Floats:
    """Weighted, and less what the groups and the `known` columns explain."""
    both = np.column_stack([known, columns])
    means = group_sums(both, groups, weights) / np.bincount(groups, weights)[:, None]
    both = (both - means[groups]) * np.sqrt(weights / weights.mean())[:, None]
    own, rest = np.hsplit(both, [known.shape[1]])
    return np.asarray(rest - own @ np.linalg.lstsq(own, rest, rcond=1e-9)[0])


def _ridge(x: Floats, y: Floats, spent: int) -> Floats:
    """At the penalty that generalised cross-validation prefers."""
    left, sizes, right = np.linalg.svd(x, full_matrices=False)
    along = y @ left
    shares = sizes**2 / (sizes**2 + len(y) * RIDGES[:, None])
    squares = max(y @ y - along @ along, 0) + np.sum(((1 - shares) * along) ** 2, axis=1)
    best = np.argmin(squares / np.maximum(len(y) - spent - shares.sum(axis=1), 1e-9) ** 2)
    return np.asarray(right.T @ (along * sizes / (sizes**2 + len(y) * RIDGES[best])))


def _clear_waves(waves: Floats, y: Floats, timeline: Timeline) -> Floats:
    """Each wave's coefficients, shrunk by the share of its power that noise would give it."""
    coefficients = np.linalg.lstsq(waves, y, rcond=1e-6)[0]
    errors = pd.Series(y - waves @ coefficients).groupby(timeline.times).mean().to_numpy()
    persistence = np.clip(errors[1:] @ errors[:-1] / (errors @ errors or 1), 0, 0.95)
    noise = 4 * errors.var() / len(errors) * (1 + persistence) / (1 - persistence)
    power = np.sum(coefficients.reshape(2, -1) ** 2, axis=0)
    return np.asarray(coefficients * np.tile(np.maximum(1 - noise / (power + 1e-300), 0), 2))


def _series(timeline: Timeline, cycle: str | None, values: Floats) -> Series:
    """Rows of one group and time count by their mean. Times before the latest many are joined to the first of those."""
    times = timeline.distinct[-MOST_TIMES:]
    width = timeline.groups.max() + 1
    is_late = timeline.times >= times[0]
    is_late |= ~np.isin(timeline.groups, timeline.groups[is_late])  # a group that has only early rows keeps them
    cells = (np.searchsorted(times, timeline.times) * width + timeline.groups)[is_late]
    weights = timeline.rows.design.outcomes(timeline.rows.index).weights[is_late]
    totals = np.bincount(cells, weights, len(times) * width)
    means = np.bincount(cells, weights * values[is_late], len(totals)) / np.where(totals > 0, totals, np.nan)
    period = 1 if cycle is None else len(calendar.LEVELS[cycle])
    return Series(means.reshape(-1, width), (times - times[-1]) / timeline.step, timeline.seasons(cycle, times), period)


def _trend(timeline: Timeline, series: Series, found: Outlook, horizon: int) -> tuple[Floats, Floats]:
    """Its knots, and its heights above the last level: through the past as the rows went, and then the forecast."""
    above = np.nanmean(series.values - found.levels - found.seasons[:, series.seasons].T, axis=1)
    count = int(np.clip(len(above) // max(6, 2 * series.period), 2, MOST_KNOTS))
    past = np.unique(np.quantile(series.steps, np.linspace(0, 1, count), method="nearest"))
    heights = np.linalg.lstsq(_hats(series.steps, past)[:, :-1], above, rcond=None)[0] if len(past) > 1 else past[:0]
    ahead = KNOTS_AHEAD * max(horizon, len(above) / 10)
    knots = timeline.distinct[-1] + timeline.step * np.concatenate([past, ahead])
    return knots, np.concatenate([heights, [0.0], found.rise(ahead)])
