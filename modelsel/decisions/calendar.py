"""Offer a date's trend and seasons as terms."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.decisions.decision import Decision
from modelsel.decisions.understanding import Understanding
from modelsel.design import Source, calendar, call
from modelsel.errors import InputError
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats
from modelsel.numerics.checks.alike import adds_to_plane
from modelsel.numerics.sampling import ROWS_FOR_A_SEASON
from modelsel.options import as_list
from modelsel.phrases import listed
from modelsel.structure.clocks import MOST_UNDATED, Clock, dates_of, ends_the_response
from modelsel.structure.probe import Probe
from modelsel.tables import match_column, select_columns

DAYS_IN = {"month": 365.25, "weekday": 7.0, "hour": 1.0}
LEVEL = 0.01
CHANCE = 2.0  # standard errors of a correlation


def terms(table: Understanding) -> Iterator[Decision]:
    """For the first date that is named, is all there is, or is seen to move the response."""
    source = table.source
    options = table.options
    is_named = options.calendar is not None and not options.is_off("calendar")
    if not (is_named or _is_open(table)) or (probe := table.probe) is None:
        return
    frame = source.table.loc[:, ~source.table.columns.duplicated(False)]
    clocks = dates_of(frame.drop(columns=source.response_inputs, errors="ignore"))
    dated = {clock: clock.times(frame)[probe.rows.positions] for clock in clocks}
    if is_named:
        name = match_column(frame, str(options.calendar))
        if (clock := next((clock for clock in dated if clock.name == name), None)) is None:
            raise InputError(f"--calendar needs a column of dates, and {name!r} is not one.")
        yield _decision(source, clock, dated[clock], "You gave --calendar.")
        return
    excluded = select_columns(frame, as_list(options.exclude)) if options.exclude else []
    for clock, days in dated.items():
        if clock.name in (*excluded, *source.group_columns, *source.typed):
            continue
        if _follows_from_the_response(source, probe, days, dated.values()):
            continue
        if evidence := _evidence(source, probe, clock.name, days):
            yield _decision(source, clock, days, evidence)
            return


def _is_open(table: Understanding) -> bool:
    options = table.options
    if options.as_given or options.is_off("calendar") or options.is_off("time") or table.source.names_predictors:
        return False
    return table.is_whole and (table.request.predicts or table.request.chooses_controls)


def _evidence(source: Source, probe: Probe, name: str, days: Floats) -> str | None:
    if np.isnan(days).mean() > MOST_UNDATED or np.nanmin(days) == np.nanmax(days):
        return None
    if source.roles.get("time") == name:
        return "You gave it as --time."
    if not set(source.inputs) - {name}:
        return "There is no other predictor."
    return "The response moves with it." if _moves(probe, name, days, _seasons(days[~np.isnan(days)])) else None


def _decision(source: Source, clock: Clock, days: Floats, evidence: str) -> Decision:
    name = clock.name
    own = source.specification
    parts = _seasons(days[~np.isnan(days)])
    trend = [] if name in source.inputs else [(name, {"column": name})]
    added = [*trend, *((f"{part}({name})", call(part, {"column": name})) for part in parts)]
    places = range(len(own.variables), len(own.variables) + len(added))
    specification = replace(own, variables=[*own.variables, *added], terms=[*own.terms, *((k,) for k in places)])
    gives = f"candidate terms for a {listed(['trend', *parts])}"
    assert clock.plan is not None
    return Decision(
        [name],
        f"It gives {gives}.",
        evidence,
        "--calendar none",
        settled=["--calendar", name, *(["--exclude", name] if trend else [])],
        note=Note("calendar", f"The column {name} gives {gives}. --exclude leaves them out."),
        source={
            "specification": specification,
            "readings": {**source.readings, name: clock.plan[name]},
            "dated_by": name,
        },
    )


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
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(days)))[:ROWS_FOR_A_SEASON]
    trend = np.polynomial.legendre.legvander(2 * (days[rows] - days[rows].min()) / np.ptp(days[rows]) - 1, 3)
    seasons = (calendar.number_of(part, days[rows])[:, None] == np.arange(24) for part in parts)
    x = probe.x(rows, [name])
    return any(adds_to_plane(x, more * 1.0, probe.y[rows]) < LEVEL / (1 + len(parts)) for more in (trend, *seasons))
