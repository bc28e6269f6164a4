"""What is said of a forecast: its error by steps ahead, its trend and cycles, and the next horizon."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import calendar, columns_of
from modelsel.numerics.arrays import Floats
from modelsel.results.figures import in_own_units
from modelsel.results.fitted import Fitted
from modelsel.scoring.horizon import steps_ahead
from modelsel.study.timeline import MONTHLY, Timeline

LEVEL = 0.9
# Days in each, and the names of one step.
_UNITS = {1 / 24: "hour", 1.0: "day", 7.0: "week", 30.4: "month", 91.3: "quarter", 365.25: "year"}


def unit_of_time(timeline: Timeline) -> str:
    if not timeline.is_dated:
        return "year" if str(timeline.column).lower() == "year" and timeline.step == 1 else "time point"
    return next((name for days, name in _UNITS.items() if abs(timeline.step / days - 1) < 0.05), "time point")


@dataclass(frozen=True, eq=False)
class Outlook:
    """Of a result whose folds follow time."""

    result: Fitted[Any]

    @cached_property
    def _timeline(self) -> Timeline:
        return Timeline(self.result.study.original.rows)

    @property
    def unit(self) -> str:
        return unit_of_time(self._timeline)

    @property
    def is_dated(self) -> bool:
        return self._timeline.is_dated

    @cached_property
    def by_steps_ahead(self) -> pd.Series:
        """The root mean squared error in the forward folds, in the response's own units."""
        found = self.result.nested
        observed, predicted = in_own_units(self.result, found)
        ahead = steps_ahead(self.result.study.original.rows.for_assessment())
        sums = pd.DataFrame({"squares": found.weights * (observed - predicted) ** 2, "weight": found.weights})
        sums = sums.groupby(ahead).sum()
        return pd.Series(np.sqrt(sums["squares"] / sums["weight"]))

    @cached_property
    def next_times(self) -> Floats:
        timeline = self._timeline
        steps = np.arange(1, timeline.rows.dependence.horizon + 1)
        last = timeline.distinct[-1]
        if timeline.is_dated and timeline.step == 1 and len(timeline.distinct) > 14:  # on the weekdays that have rows
            days = last + np.arange(1, 7 * len(steps) + 1)
            is_open = np.isin(timeline.seasons("weekday", days), timeline.seasons("weekday", timeline.distinct))
            return np.asarray(days[is_open][: len(steps)])
        if not timeline.is_dated or timeline.step < MONTHLY:
            return np.asarray(last + timeline.step * steps)
        months = round(timeline.step / 30.44)
        known = pd.to_datetime(timeline.distinct, unit="D")
        offset = pd.offsets.MonthEnd if known.is_month_end.all() else lambda count: pd.DateOffset(months=count)
        dates = [known[-1] + offset(months * int(step)) for step in steps]
        return np.array([date.timestamp() / 86_400 for date in dates])

    @cached_property
    def forecast(self) -> pd.DataFrame | None:
        """The next horizon with its band, by time, where the time is all that the model needs."""
        timeline = self._timeline
        model = self.result.model
        if timeline.column is None or model.groups or set(model.encoder.inputs) - {timeline.column}:
            return None
        times = pd.to_datetime(self.next_times, unit="D") if timeline.is_dated else self.next_times
        found = model.predict_interval(pd.DataFrame({timeline.column: times}), LEVEL).set_axis(self.next_times)
        own = found.filter(like="original").rename(columns=lambda name: name.removeprefix("original_"))
        return (own.rename(columns={"original": "prediction"}) if len(own.columns) else found)[
            ["prediction", "lower", "upper"]
        ]

    @cached_property
    def parts(self) -> dict[str, pd.Series]:
        """What the time adds on the scale of the fit: its `trend` by time, and each cycle by season."""
        timeline = self._timeline
        model = self.result.predictor
        encoder = model.encoder
        times = np.append(timeline.distinct, self.next_times)
        parts: dict[str, Any] = {}
        for place, term in enumerate(encoder.terms):
            own = [encoder.variables[member].expression for member in term.variables]
            if columns_of(*own) != [timeline.column]:
                continue
            alone = encoder.restricted_to(np.arange(len(encoder.terms)) == place)
            alone = replace(alone, steps=(), offsets=())
            slopes = model.slopes[encoder.starts[place] : encoder.starts[place + 1]]
            if (cycle := own[0].get("call")) in calendar.LEVELS:
                seen = pd.Series(times).groupby(calendar.number_of(cycle, times)).first()
                values = alone.encode(pd.DataFrame({timeline.column: seen.to_numpy()})) @ slopes
                part = pd.Series(values, [calendar.LEVELS[cycle][int(season)] for season in seen.index])
            elif term.name.startswith("yearly("):
                cycle = "time of year"
                days = np.linspace(0, 364, 105)
                part = pd.Series(alone.encode(pd.DataFrame({timeline.column: days})) @ slopes, days)
            else:
                cycle = "trend"
                part = pd.Series(alone.encode(pd.DataFrame({timeline.column: times})) @ slopes, times)
            parts[cycle] = parts.get(cycle, 0) + part - part.mean()
        return parts
