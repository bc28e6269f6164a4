"""From a table and the options to a study. Streamed rows begin and end their way here too."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import MIN_ROWS, CompleteRows, Design, Source, complete_rows, expressions, row_notes, settle_roles
from modelsel.design.building import build_design, build_test_design, learn_response
from modelsel.design.choosing import spelt_out
from modelsel.design.cleaning import clean
from modelsel.design.rivals import with_rivals
from modelsel.errors import InputError
from modelsel.families import Family, settle_family
from modelsel.notes import Note
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.options import Options, as_list
from modelsel.phrases import listed
from modelsel.resampling import Rows
from modelsel.structure.clocks import Clock, clocks_of
from modelsel.structure.dependence import find_dependence, group_note
from modelsel.structure.far_values import response_as_numbers, settle_far_values, with_far_test_responses
from modelsel.structure.frequencies import weighed
from modelsel.structure.groups import GroupSearch, group_numbers
from modelsel.structure.probe import Probe
from modelsel.structure.seasons import with_calendar
from modelsel.study.family_checks import require_positive_exposure, require_suited, with_second_column
from modelsel.study.missing import fill_notes, idle_indicators, with_gap_levels, with_indicators
from modelsel.study.rare_levels import with_sound_baselines
from modelsel.study.splitting import copied_test_rows, split_rows
from modelsel.study.study import Study
from modelsel.tables import match_column, origin, select_columns
from modelsel.tables.provenance import Origin

MOST_TUNING_ROWS = 20_000


def response_of(response: Any, options: Options) -> Any:
    if response is None and options.formula is None and options.pooled:
        return options.rivals[0]
    if (response is None) == (options.formula is None):
        raise InputError("Give the response with -y, or a formula with --formula: one of the two.")
    if options.formula is not None and "~" not in options.formula:
        raise InputError(f"The formula {options.formula!r} has no ~. It should look like 'y ~ a * b + log(c)'.")
    return options.formula if response is None else response


def source_of(data: Any, response: Any, options: Options) -> Source:
    predictors, exclude = as_list(options.predictors), as_list(options.exclude)
    exposure, response = as_list(options.exposure), response_of(response, options)

    second = as_list(options.trials or options.status)

    def settle(table: Any, roles: Mapping[str, Any]) -> Source:
        source = with_second_column(
            settle_roles(table, response, predictors, exclude + exposure + second, roles), options
        )
        return (
            with_rivals(source, options.rivals, exclude + exposure + second, options.pooled)
            if options.rivals
            else source
        )

    source = settle(data, options.roles)
    if random := {own.random for own in source.specifications if own.random}:
        if len(random | set(source.group_columns)) > 1 or options.is_off("group"):
            raise InputError("The (1 | g) of every formula, and any --group, must name the same column.")
        source = settle(source.table, {**source.roles, "group": random.pop()})
    columns = [match_column(source.table, name) for name in exposure]
    for column in columns:
        require_positive_exposure(source.table, column)
    offsets = [expressions.call("log", {"column": column}) for column in columns]
    # A formula may have written the exposure as an offset already.
    own, *rivals = (
        replace(s, offsets=s.offsets + [o for o in offsets if expressions.call("offset", o) not in s.offsets])
        for s in source.specifications
    )
    is_named = bool(predictors) or options.pooled or (isinstance(response, str) and "~" in response)
    by_formula = dict(zip(source.rivals, rivals, strict=True))
    return replace(source, specification=own, rivals=by_formula, names_predictors=is_named)


def family_of(source: Source, rows: CompleteRows, options: Options) -> Family:
    response = learn_response(source, rows)
    values = expressions.evaluate(response.expression, rows.response)
    column = source.vector if source.vector is not None else source.table.get(response.expression.get("column"))
    if isinstance(values, pd.Categorical) and getattr(getattr(column, "dtype", None), "ordered", False):
        values = values.as_ordered()
    family = settle_family(options, values, response.label)
    require_suited(source, family, options)
    return family


def settled(data: Any, response: Any, options: Options, is_whole: bool) -> tuple[Source, CompleteRows, list[Clock]]:
    """The roles of a table, or of a stream's first rows; its usable rows; and the clocks that may order them."""
    source = replace(source_of(data, response, options), missing=options.missing_rule)
    rows, found = complete_rows(source), None
    if len(rows.response) >= MIN_ROWS and (y := response_as_numbers(source, rows)) is not None and np.ptp(y):
        probe, before = Probe(rows, y), source
        if options.looks_for("group") and "group" not in source.roles:
            tries_time = options.looks_for("time") and is_whole
            found = GroupSearch(source, probe, _spoken_for(source, response, options), tries_time).found()
        if found and found.is_label:
            grouped = source_of(source.table, response, replace(options, group=found.columns[0]))
            source = replace(grouped, roles=source.roles, missing=source.missing)
        chooses_terms = options.predicts or (bool(options.row_by_row) and not options.as_given)
        if is_whole and chooses_terms and not source.names_predictors and not options.is_off("time"):
            excluded = select_columns(source.table, as_list(options.exclude)) if options.exclude else []
            source = with_calendar(source, probe, {*excluded, *source.group_columns})
        source = replace(source, found_groups=found.columns) if found else source
        rows = rows if source is before else complete_rows(source)
    source = with_gap_levels(settle_far_values(source, rows, options, is_whole), rows)
    rows = complete_rows(source) if source.fences or source.strays or source.gap_levels else rows
    is_grouped = found or "group" in source.roles
    # A survival table's dates are those on which its times begin and end.
    has_clocks = options.looks_for("time") and not is_grouped and not source.has_durations
    clocks = list(clocks_of(source)) if has_clocks else []
    if found:
        groups = group_numbers(keys := source.table[list(found.columns)].iloc[rows.positions])
        count = groups.max() + 1 - int(keys.isna().any(axis=1).sum())
        time = found.clock.name if found.clock else options.roles["time"]
        note = group_note(found, count, time if time is None or isinstance(time, str) else "time")
        source = replace(source, notes=[*source.notes, note])
        rows, clocks = replace(rows, roles=rows.roles | {"group": groups}), [found.clock] if found.clock else []
    times = {clock.role: clock.times(source.table)[rows.positions] for clock in clocks}
    return source, replace(rows, roles=rows.roles | times), clocks


def _spoken_for(source: Source, response: Any, options: Options) -> set[str]:
    """The columns that the user has named for some other part than the group's."""
    named = spelt_out(source.table, [*as_list(options.keep), *as_list(options.predictors)])
    formulas = [text for text in (response, options.formula, *options.rivals) if isinstance(text, str) and "~" in text]
    # Without the columns that only `.` stands for.
    written = (
        name
        for name in source.inputs
        for text in formulas
        if re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", text, re.I)
    )
    roles = (column for column in source.roles.values() if isinstance(column, str))
    return {*named, *written, *roles, *source.response_inputs, *expressions.columns_of(*source.specification.offsets)}


def study_in_memory(data: Any, response: Any, options: Options) -> Study:
    source, complete, clocks = settled(data, response, options, is_whole=True)
    cases = int(complete.roles["frequency"].sum()) if "frequency" in complete.roles else len(complete.response)
    notes = source.notes + row_notes(cases, complete.incomplete, complete.weightless, complete.missing)
    family = family_of(source, complete, options)
    complete, are_sampling = weighed(source, complete, family, notes)
    design = build_design(source, complete, family, as_list(options.keep), notes)
    design = replace(design, has_sampling_weights=are_sampling)
    notes += family.notes(options, design.response.label, design.y, float(np.average(design.y, weights=design.weights)))
    found = find_dependence(source, complete, design, clocks, options, notes)
    rows, holdout = split_rows(_keyed(design, source, complete, found.clock), complete, found.dependence, options)
    rows = with_indicators(with_sound_baselines(rows, not options.predicts, notes))
    rows = rows.with_family(family.tuned(rows.whole, MOST_TUNING_ROWS))
    notes += fill_notes(rows.design.encoder, design.table)
    study = finished(source, rows, holdout, options, response, origin(source.table), len(source.table), notes)
    far = source.far_responses
    if options.test is not None and study.holdout is not None and options.wild != "keep":
        far = with_far_test_responses(far, rows.design, study.holdout)
    return replace(study, far_responses=far)


def _keyed(design: Design, source: Source, rows: CompleteRows, clock: Clock | None) -> Design:
    """With the columns by which new rows can be placed in a group, and in time."""
    index, plan = design.table.index, design.plan
    if columns := source.group_columns:
        design = replace(design, keys=clean(source.table, columns, plan).iloc[rows.positions])
    elif "group" in source.roles:
        design = replace(design, keys=pd.DataFrame({"group": rows.roles["group"]}, index))
    if isinstance(name := source.roles.get("time"), str):
        return replace(design, times_by=pd.Series(rows.roles["time"], index, name=name))
    if clock and len(clock.columns) == 1 and (clock.plan or source.table[clock.name].dtype.kind in "iuf"):
        plan = replace(plan, columns={**(clock.plan.columns if clock.plan else {}), **plan.columns})
        return replace(design, times_by=pd.Series(rows.roles[clock.role], index, name=clock.name), plan=plan)
    return design


def finished(
    source: Source,
    rows: Rows,
    holdout: Design | None,
    options: Options,
    response: Any,
    read: Origin,
    height: int,
    notes: list[Note],
) -> Study:
    if options.test is not None:
        holdout = build_test_design(source, rows.design, options.test, notes)
    if holdout is not None:
        holdout = holdout.like(rows.design)
        if not holdout.family.metric.has_origin and not all(holdout.family.class_counts(holdout.y).values()):
            raise InputError("No held-out row ends in an event, so those rows cannot score a survival model.")
        notes += [] if rows.is_sample else copied_test_rows(rows.design, holdout)
    rows = replace(rows, has_limits=options.learns_limits) if rows.has_limits != options.learns_limits else rows
    notes += [] if options.pooled else aliased_columns(rows)
    response, columns = response if isinstance(response, str) else None, source.table.columns.tolist()
    shape, layouts = (height, len(columns)), [source.inputs, columns]
    return Study(rows, holdout, options, response, read, shape, layouts, tuple(notes), rivals=source.rivals)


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
