"""Offer a date's trend and seasons as terms."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.design import Source, calendar, call
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats
from modelsel.numerics.checks.alike import adds_to_plane
from modelsel.phrases import listed
from modelsel.structure.clocks import MOST_UNDATED, dates_of, ends_the_response
from modelsel.structure.probe import Probe

DAYS_IN = {"month": 365.25, "weekday": 7.0, "hour": 1.0}
LEVEL = 0.01
TESTED_ROWS = 5000
CHANCE = 2.0  # standard errors of a correlation


def with_calendar(source: Source, probe: Probe, excluded: set[str]) -> Source:
    """With terms for the first date that is the named time, is all there is, or is seen to move the response."""
    table = source.table.loc[:, ~source.table.columns.duplicated(False)]
    clocks = dates_of(table.drop(columns=source.response_inputs, errors="ignore"))
    dated = {clock: clock.times(table)[probe.rows.positions] for clock in clocks}
    for clock, days in dated.items():
        name = clock.name
        if name in excluded or _follows_from_the_response(source, probe, days, dated.values()):
            continue
        if np.isnan(days).mean() > MOST_UNDATED or np.nanmin(days) == np.nanmax(days) or clock.plan is None:
            continue
        parts = _seasons(days[~np.isnan(days)])
        if set(source.inputs) - {name} and source.roles.get("time") != name and not _moves(probe, name, days, parts):
            continue
        own, column = source.specification, {"column": name}
        trend = [] if name in source.inputs else [(name, column)]
        added = [*trend, *((f"{part}({name})", call(part, column)) for part in parts)]
        terms = [*own.terms, *((len(own.variables) + place,) for place in range(len(added)))]
        kept = [note for note in source.notes if note.facts.get("columns") != [name]]
        text = f"The column {name} gives candidate terms for a {listed(['trend', *parts])}. --exclude leaves them out."
        return replace(
            source,
            specification=replace(own, variables=[*own.variables, *added], terms=terms),
            notes=[*kept, Note("calendar", text)],
            readings={**source.readings, name: clock.plan[name]},
            dated_by=name,
        )
    return source


def _follows_from_the_response(source: Source, probe: Probe, days: Floats, dates: Iterable[Floats]) -> bool:
    """A survival time that began later has had less time to run, so a date that rises with it is its end."""
    if not source.has_durations:
        return ends_the_response(days, dates, probe.y)
    return bool(pd.Series(days).corr(pd.Series(probe.y)) > CHANCE / np.sqrt(len(days))) if np.nanstd(days) else False


def _seasons(days: Floats) -> list[str]:
    """Those of which the span holds two cycles, and that the rows sample finely enough to repeat."""
    times = np.unique(days)
    step = np.median(np.diff(times))
    return [
        part
        for part, cycle in DAYS_IN.items()
        if np.ptp(times) + 1.05 * step >= 2 * cycle and step < cycle / 1.9 and np.ptp(calendar.number_of(part, times))
    ]


def _moves(probe: Probe, name: str, days: Floats, parts: list[str]) -> bool:
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(days)))[:TESTED_ROWS]
    trend = np.polynomial.legendre.legvander(2 * (days[rows] - days[rows].min()) / np.ptp(days[rows]) - 1, 3)
    seasons = (calendar.number_of(part, days[rows])[:, None] == np.arange(24) for part in parts)
    x = probe.x(rows, [name])
    return any(adds_to_plane(x, more * 1.0, probe.y[rows]) < LEVEL / (1 + len(parts)) for more in (trend, *seasons))
