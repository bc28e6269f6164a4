"""The decisions that the user made: --factor, --numeric, --group and --time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from modelsel.decisions.decision import Decision, flag_for_each, given
from modelsel.decisions.roles import is_a_tie
from modelsel.decisions.series import serial_evidence
from modelsel.decisions.understanding import Understanding
from modelsel.errors import InputError
from modelsel.options import as_list
from modelsel.phrases import listed
from modelsel.structure.clocks import Clock, clocks_named
from modelsel.tables import match_column, select_columns
from modelsel.tables.columns.amounts import as_amounts


def kinds(table: Understanding) -> Iterator[Decision]:
    frame = table.source.table
    factors = select_columns(frame, as_list(table.options.factor)) if table.options.factor else []
    numbers = select_columns(frame, as_list(table.options.numeric)) if table.options.numeric else []
    if both := [name for name in factors if name in numbers]:
        raise InputError(f"--factor and --numeric both name {listed(both)}. A column is one or the other.")
    if factors:
        settled = flag_for_each("--factor", factors)
        yield given("--factor", factors, "Read as levels.", settled=settled, source={"factors": tuple(factors)})
    if numbers:
        readings = {name: as_amounts(frame, name) for name in numbers}
        settled = flag_for_each("--numeric", numbers)
        yield given("--numeric", numbers, "Read as amounts.", settled=settled, source={"readings": readings})


def group(table: Understanding) -> Iterator[Decision]:
    named = table.options.roles["group"]
    if named is None:
        return
    source = table.source
    changes = {}
    columns = list(source.group_columns)
    if is_a_tie("group", named, source.table, table.options):
        columns = _columns(table, named)
        if "group" not in source.roles:  # as it is under (1 | g)
            changes = {**table.leaving_out(_untyped(table, columns)), "found_groups": tuple(columns)}
    settled = ["--group", named] if isinstance(named, str) else []
    yield given("--group", columns, "Rows of one group stay in one fold.", settled=settled, source=changes)


def time(table: Understanding) -> Iterator[Decision]:
    named = table.options.roles["time"]
    decision = "Each fold is predicted from earlier rows."
    if named is None:
        return
    if not isinstance(named, str):
        yield given("--time", [], decision)
    elif not is_a_tie("time", named, table.source.table, table.options):
        source = table.source
        column = source.roles["time"]
        is_alone = (
            not source.specification.terms and not source.names_predictors and source.plan[column].kind == "number"
        )
        trend = replace(source.specification, variables=[(column, {"column": column})], terms=[(0,)])
        settled = ["--time", named, *(["--numeric", column] if is_alone else [])]
        yield given("--time", [column], decision, settled=settled, source={"specification": trend} if is_alone else {})
    else:
        clock = _clock(table, named)
        changes = table.leaving_out(_untyped(table, clock.columns))
        yield given("--time", clock.columns, decision, settled=["--time", named], source=changes, ties={"clock": clock})


def _clock(table: Understanding, named: str) -> Clock:
    frame = table.source.table
    are_row_labels = named not in frame.columns and named == (frame.index.name or "index")
    readings = clocks_named(frame, [] if are_row_labels else _columns(table, named))
    if not readings or np.isnan(readings[0].times(frame)).all():
        raise InputError(f"--time needs numbers, dates or periods, and {named!r} holds none.")
    if len(readings) == 1:
        return readings[0]
    # Where nothing says whether 01/04/1959 is in April, the reading that shows a series is taken.
    return max(readings, key=lambda clock: serial_evidence(table, clock))


def _columns(table: Understanding, named: str) -> list[str]:
    frame = table.source.table
    return [named] if named in frame.columns else [match_column(frame, part.strip()) for part in named.split(",")]


def _untyped(table: Understanding, columns: Sequence[str]) -> list[str]:
    """A column that --factor or --numeric names is a predictor, whatever other part it has."""
    return [name for name in columns if name not in table.source.typed]
