"""From a table and a request to a study. Streamed rows end their way here too."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from modelsel.decisions import OF_COLUMNS, OF_THE_RESPONSE, OF_TIES, Understanding, decided
from modelsel.decisions.dependence import dependence_of
from modelsel.decisions.far_values import with_far_test_responses
from modelsel.design import Design
from modelsel.design.building import build_test_design
from modelsel.design.cleaning import clean
from modelsel.notes import Note
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.options import Request
from modelsel.phrases import listed
from modelsel.resampling import Rows
from modelsel.study.missing import fill_notes, idle_indicators, with_indicators
from modelsel.study.rare_levels import with_sound_baselines
from modelsel.study.splitting import copied_test_rows, split_rows, with_horizon
from modelsel.study.study import Study
from modelsel.tables import origin
from modelsel.tables.provenance import Origin

# Enough to place a constant of the family, such as Tweedie's power.
MOST_TUNING_ROWS = 20_000


def study_in_memory(data: Any, request: Request) -> Study:
    columns = decided(Understanding.of(data, request), OF_COLUMNS)
    complete, design, design_notes = columns.designed
    table = decided(columns, OF_TIES)
    tie_notes = [each.note for each in table.made[len(columns.made) :] if each.note is not None]
    notes = [*columns.notes, *design_notes, *tie_notes]

    rows, holdout = split_rows(_keyed(table), complete, dependence_of(table), request)
    rows = with_sound_baselines(rows, not request.predicts, notes)
    rows = with_indicators(rows)
    rows = rows.with_family(design.family.tuned(rows.whole, MOST_TUNING_ROWS))
    notes += fill_notes(rows.design.encoder, design.table)
    frame = table.source.table
    study = finished(table, rows, holdout, origin(frame), len(frame), notes)

    far = table.source.far_responses
    if request.options.test is not None and study.holdout is not None and request.options.looks_for_wild_cells:
        far = with_far_test_responses(far, rows.design, study.holdout)
    return replace(study, far_responses=far)


def _keyed(table: Understanding) -> Design:
    """The design with the columns by which new rows can be placed in a group, and in time."""
    source = table.source
    rows, design, _ = table.designed
    index = design.table.index
    if columns := source.group_columns:
        design = replace(design, keys=clean(source.table, columns, design.plan).iloc[rows.positions])
    elif "group" in source.roles:
        design = replace(design, keys=pd.DataFrame({"group": rows.roles["group"]}, index))
    if isinstance(name := source.roles.get("time"), str):
        return replace(design, times_by=pd.Series(rows.roles["time"], index, name=name))
    clock = table.ties.clock
    if clock and len(clock.columns) == 1 and (clock.plan or source.table[clock.name].dtype.kind in "iuf"):
        plan = replace(design.plan, columns={**(clock.plan.columns if clock.plan else {}), **design.plan.columns})
        return replace(design, times_by=pd.Series(table.times(clock), index, name=clock.name), plan=plan)
    return design


def finished(
    table: Understanding, rows: Rows, holdout: Design | None, read: Origin, height: int, notes: list[Note]
) -> Study:
    source = table.source
    options = table.options
    if options.test is not None:
        holdout = build_test_design(source, rows.design, options.test, notes)
    if holdout is not None:
        holdout = holdout.like(rows.design)
        holdout.family.require_scorable(holdout.y)
        notes += copied_test_rows(rows.design, holdout) if table.is_whole else []
    rows = with_horizon(rows, holdout, options)
    if rows.has_limits != options.learns_limits:
        rows = replace(rows, has_limits=options.learns_limits)
    if not table.request.pools_rivals:
        notes += aliased_columns(rows)
    columns = source.table.columns.tolist()
    return Study(
        rows,
        holdout,
        table.request,
        read,
        shape=(height, len(columns)),
        layouts=[source.inputs, columns],
        notes=tuple(notes),
        decisions=tuple(decided(table, OF_THE_RESPONSE).decisions),
        rivals=source.rivals,
    )


def aliased_columns(rows: Rows) -> list[Note]:
    if rows.is_wide:
        return []
    summary = rows.summary
    if summary.well_conditioned and summary.norms.all():
        return []
    aliased = np.setdiff1d(np.arange(summary.width), least_squares(summary, np.arange(summary.width)).basis)
    encoder, idle = rows.design.encoder, idle_indicators(rows.design.encoder)
    if not (names := listed([name for column in aliased if (name := encoder.column_names[column]) not in idle])):
        return []
    text = f"Aliased, that is, determined by earlier columns: {names}. Degrees of freedom are counted by rank."
    return [Note("aliased", text)]
