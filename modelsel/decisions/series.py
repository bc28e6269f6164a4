"""Rows whose errors follow their neighbours' in time are a series, and are predicted from earlier rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from modelsel.decisions.decision import Decision
from modelsel.decisions.dependence import distinct_rows
from modelsel.decisions.understanding import Understanding
from modelsel.design import Design, spelt_out
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats
from modelsel.options import as_list
from modelsel.structure.clocks import MOST_UNDATED, Clock, ends_the_response
from modelsel.structure.leaks import without_columns
from modelsel.structure.serial import serial_correlation

# A column that only numbers the rows may merely follow the way in which they were sorted.
COUNTER_CORRELATION = 0.4
# The share of steps that go one way, in a table that was sorted by its response.
SORTED = 0.95


def found(table: Understanding) -> Iterator[Decision]:
    if table.ties.clock is not None:
        return
    dated = {clock: table.times(clock) for clock in table.clocks}
    evidence = {clock: serial_evidence(table, clock) for clock in dated if not _is_an_end(table, clock, dated)}
    clock = max(evidence, key=evidence.__getitem__, default=None)
    if clock is None or not evidence[clock]:
        return
    seen = f"In the order of {clock.name}, each row's error is like its neighbour's (correlation {evidence[clock]:.2f})"
    repeats = " --repeats has no effect on such folds." if table.options.repeats > 1 else ""
    text = (
        f"{seen}, so every fold is predicted from earlier rows alone.{repeats} To shuffle the rows, give --time none."
    )
    yield Decision(
        clock.columns,
        "The rows are a series, so each fold is predicted from earlier rows.",
        f"{seen}.",
        "--time none",
        settled=as_flags(table, clock),
        note=Note("series", text),
        ties={"clock": clock},
    )


def serial_evidence(table: Understanding, clock: Clock) -> float:
    """The correlation of successive errors in this order, or 0 if it shows no series."""
    source = table.source
    design = table.designed.design
    times = table.times(clock)
    is_predictor = any(name in source.inputs and name != source.dated_by for name in clock.columns[:1])
    x = _undated(design, source.dated_by)
    correlation = serial_correlation(x, design.target, distinct_rows(table), times, is_predictor) or 0.0
    if clock.only_counts and (correlation < COUNTER_CORRELATION or is_sorted(design.y)):
        return 0.0
    return correlation if np.isnan(times).mean() < MOST_UNDATED else 0.0


def as_flags(table: Understanding, clock: Clock) -> list[str]:
    return ["--time", ",".join(clock.columns) or clock.name, *still_predictors(table, clock.columns)]


def still_predictors(table: Understanding, columns: Sequence[str]) -> list[str]:
    """The flags that keep those of the columns that are predictors so, when another flag names them."""
    source = table.source
    spelt = spelt_out(source.table, as_list(table.options.predictors))
    flags = []
    for name in columns:
        is_written = source.plan[name].kind == "date" and name not in source.swept
        if name in source.inputs and not is_written and name not in (*spelt, *source.left_out):
            flags += ["--factor" if source.plan[name].kind == "text" else "--numeric", name]
    return flags


def _undated(design: Design, dated_by: str | None) -> Floats:
    """A date's trend and seasons would hide the very order that they follow."""
    if dated_by is None:
        return design.x
    encoder = without_columns(design.encoder, [dated_by])
    return encoder.encode(design.table) if encoder.terms else np.zeros((len(design), 1))


def _is_an_end(table: Understanding, clock: Clock, dated: dict[Clock, Floats]) -> bool:
    starts = (times for other, times in dated.items() if other.plan and other.name != clock.name)
    return bool(clock.plan) and ends_the_response(dated[clock], starts, table.designed.design.y)


def is_sorted(values: Floats) -> bool:
    steps = np.diff(values)
    return bool(max(np.mean(steps >= 0), np.mean(steps <= 0)) > SORTED)
