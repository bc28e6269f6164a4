"""A date's trend and seasons are candidate terms. New rows will lie beyond a date that is used, so it orders the
folds."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.decisions.decision import Decision
from modelsel.decisions.series import as_flags
from modelsel.decisions.understanding import Understanding
from modelsel.design import Source, calendar, call
from modelsel.errors import InputError
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.checks.alike import adds_to_plane
from modelsel.numerics.sampling import ROWS_FOR_A_SEASON
from modelsel.options import as_list
from modelsel.phrases import listed
from modelsel.structure.clocks import MOST_UNDATED, Clock, dates_of, ends_the_response
from modelsel.structure.cycles import DAYS_IN, cycles_of
from modelsel.structure.groups import group_numbers
from modelsel.structure.probe import Probe
from modelsel.tables import match_column, select_columns

LEVEL = 0.01
# Fewer leave too few to learn from and to test on.
FEWEST_TIMES = 12
CHANCE = 2.0  # standard errors of a correlation


def terms(table: Understanding) -> Iterator[Decision]:
    """For the first date that is named, orders the rows, is all there is, or moves the response. Any other would
    change nothing but the folds."""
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
        is_offered = not source.names_predictors or clock.name in source.inputs
        if is_offered and (evidence := _evidence(table, probe, clock.name, days)):
            yield _decision(source, clock, days, evidence)
            return


def order(table: Understanding) -> Iterator[Decision]:
    source = table.source
    if table.ties.clock is not None or not (table.request.predicts and table.options.looks_for("time")):
        return
    if source.has_durations or not table.is_whole or table.probe is None:
        return
    lone = source.inputs[0] if len(source.inputs) == 1 and not _is_formula(table) else ""
    if source.dated_by is not None:
        clock = Clock(source.dated_by, (source.dated_by,), source.plan.restricted_to([source.dated_by]))
        evidence = "The model uses it, and new rows will lie beyond it."
    elif lone.lower() == "year" and table.rows.predictors[lone].dtype.kind == "f":
        clock = Clock(lone, (lone,))
        evidence = "It is the only predictor, and new rows will lie beyond it."
    else:
        return
    if len(np.unique(clock.times(source.table)[table.rows.positions])) >= FEWEST_TIMES:
        decision = "The rows are a series, so each fold is predicted from earlier rows."
        text = (
            f"New rows will lie beyond {clock.name}, so every fold is predicted from earlier rows alone. To "
            "shuffle the "
            "rows, give --time none."
        )
        settled = as_flags(table, clock)
        yield Decision(
            [clock.name],
            decision,
            evidence,
            "--time none",
            settled=settled,
            note=Note("series", text),
            ties={"clock": clock},
        )


def _is_formula(table: Understanding) -> bool:
    return table.request.pools_rivals or (isinstance(table.request.target, str) and "~" in table.request.target)


def _is_open(table: Understanding) -> bool:
    options = table.options
    if options.as_given or options.is_off("calendar") or options.is_off("time") or _is_formula(table):
        return False
    return table.is_whole and (table.request.predicts or table.request.chooses_controls)


def _evidence(table: Understanding, probe: Probe, name: str, days: Floats) -> str | None:
    source = table.source
    if np.isnan(days).mean() > MOST_UNDATED or np.nanmin(days) == np.nanmax(days):
        return None
    if source.roles.get("time") == name:
        return "You gave it as --time."
    if table.ties.clock is not None and table.ties.clock.name == name:
        return "It orders the rows."
    if not set(source.inputs) - {name}:
        return "There is no other predictor."
    if source.names_predictors:
        return "You named it as a predictor."
    groups = group_numbers(source.table[list(source.group_columns)].iloc[probe.rows.positions])
    return "The response moves with it." if _moves(probe, name, days, groups) else None


def _decision(source: Source, clock: Clock, days: Floats, evidence: str) -> Decision:
    name = clock.name
    own = source.specification
    parts = cycles_of(days)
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


def _moves(probe: Probe, name: str, days: Floats, groups: Indices) -> bool:
    """Within any groups, by a trend, by a cycle or, where each hides the other, by both."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(days)))[:ROWS_FOR_A_SEASON]
    trend = np.polynomial.legendre.legvander(2 * (days[rows] - days[rows].min()) / np.ptp(days[rows]) - 1, 3)
    cycles = cycles_of(days)
    seasons = [calendar.number_of(part, days[rows])[:, None] == np.arange(24) for part in cycles]
    angles = np.outer(days[rows], [2 * np.pi / DAYS_IN[part] for part in cycles])
    tried = [trend, *seasons, np.column_stack([trend[:, 1], np.sin(angles), np.cos(angles)])]
    x = probe.x(rows, [name])
    y = probe.y[rows]
    variants = [y]
    if 0 < groups.max() < len(rows) / 3:
        variants.append(y - pd.Series(y).groupby(groups[rows]).transform("mean").to_numpy())
    return any(adds_to_plane(x, more * 1.0, own) < LEVEL / len(tried) for more in tried for own in variants)
