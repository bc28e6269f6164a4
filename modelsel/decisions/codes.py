"""Whole numbers that repeat may be codes. They are levels if that predicts left-out rows better than amounts do."""

import shlex
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.decisions.decision import Decision
from modelsel.decisions.understanding import Understanding
from modelsel.design import float_columns
from modelsel.limits import MAX_LEVELS
from modelsel.notes import Note
from modelsel.numerics.checks.levels import FEW_CODES, Contest, contest, is_orderly
from modelsel.numerics.sampling import ROWS_FOR_A_KIND, ROWS_FOR_A_SEASON
from modelsel.phrases import counted
from modelsel.structure.clocks import TIME_NAME
from modelsel.structure.probe import Probe

# Levels must be beyond this chance, shared among the columns that are tried, and take this share off a line's error.
LEVEL = 0.002
LEAST_GAIN = 0.015
# Where a column stays as it was typed, a gain of this share gets a note.
FAR_BETTER = 0.03
MOST_TRIED = 100
ROWS_PER_COLUMN = 4
FEWEST_ROWS_PER_LEVEL = 2
# This many codes are a group if they have no more rows each than this, or stand in runs.
MANY_CODES = 20
FEW_ROWS = 6


def levels(table: Understanding) -> Iterator[Decision]:
    options = table.options
    if options.as_given or options.rng != "numpy" or table.probe is None:
        return
    source = table.source
    spoken_for = {*source.typed, *source.factor_inputs, *source.codes, *source.group_columns, *source.plan.columns}
    has_group = table.is_grouped or not options.looks_for("group")
    for name, found in _better_as_levels(table.probe, spoken_for).items():
        column = table.rows.predictors[name]
        count = column.nunique()
        evidence = (
            f"Its {counted(count, 'value')} repeat, and as levels they predict left-out rows with "
            f"{1 - found.levels / found.line:.0%} less squared error than a line does."
        )
        is_open = name in source.swept and len(source.inputs) > 1
        if is_open and not has_group and _are_a_group(column):
            has_group = True
            yield _as_a_group(table, name, count, evidence)
        elif name in source.swept and table.request.predicts:
            undo = shlex.join(["--numeric", name])
            note = Note(
                "codes", f"The values of {name} are taken as codes for levels. {evidence} To undo that, give {undo}."
            )
            source = replace(source, factors=(*source.factors, name))
            changes = {"factors": source.factors}
            yield Decision(
                [name], "Read as levels.", evidence, undo, settled=["--factor", name], note=note, source=changes
            )
        elif found.levels < (1 - FAR_BETTER) * found.line:
            flag = shlex.join(["--factor", name])
            note = Note(
                "codes", f"{name} is used as an amount, but may hold codes. {evidence} For levels, give {flag}."
            )
            yield Decision([name], "Kept as an amount, as it was typed.", evidence, flag, note=note)


def _better_as_levels(probe: Probe, spoken_for: set[str]) -> dict[str, Contest]:
    predictors = probe.rows.predictors
    head = predictors.iloc[:ROWS_FOR_A_KIND].loc[:, float_columns(predictors)]
    are_whole = ~(head.to_numpy() % 1 > 0).any(axis=0)
    names = [name for name in head.columns[are_whole] if name not in spoken_for and not TIME_NAME.fullmatch(name)]
    if not names:
        return {}
    rows = np.sort(np.random.default_rng(0).permutation(len(predictors))[:ROWS_FOR_A_SEASON])
    columns = {name: predictors[name].to_numpy()[rows] for name in names[:MOST_TRIED]}
    columns = {name: values for name, values in columns.items() if _may_be_codes(values)}
    if not columns:
        return {}
    x = probe.x(rows)
    x = np.nan_to_num(x - np.nanmean(np.where(np.isnan(x).all(axis=0), 0, x), axis=0))
    if ROWS_PER_COLUMN * x.shape[1] > len(x):
        return {}
    y = probe.y[rows] - probe.y[rows].mean()
    residuals = y - x @ np.linalg.lstsq(x, y, rcond=1e-9)[0]
    found = {}
    for name, values in columns.items():
        known = ~np.isnan(values)
        own = values[known] - values[known].mean()
        if is_orderly(own, y[known]):
            continue
        result = contest(own, residuals[known], float(own @ y[known] / (own @ own)))
        gains = result.levels < min((1 - LEAST_GAIN) * result.line, result.curve)
        if gains and result.chance < LEVEL / len(columns) and result.line > 1e-12 * y.var():
            found[name] = result
    return found


def _may_be_codes(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    count = len(pd.unique(known))
    is_a_count = count > FEW_CODES and known.min() == 0  # codes seldom start there
    return not (is_a_count or (known % 1).any()) and 3 <= count <= min(len(known) / FEWEST_ROWS_PER_LEVEL, MAX_LEVELS)


def _are_a_group(column: pd.Series) -> bool:
    count = column.nunique()
    are_in_runs = np.count_nonzero(np.diff(column.to_numpy())) < count
    return bool(count >= MANY_CODES and (are_in_runs or len(column) <= FEW_ROWS * count))


def _as_a_group(table: Understanding, name: str, count: int, evidence: str) -> Decision:
    text = (
        f"Rows with the same {name} belong together, in {counted(count, 'group')}. {name} only names the "
        "group. A group "
        "stays in one fold, so that errors are those for a new one. To treat the rows as independent, give "
        "--group none."
    )
    return Decision(
        [name],
        f"Rows that agree in this are one of {counted(count, 'group')}, which may get its own intercept.",
        evidence,
        "--group none",
        settled=["--group", name],
        note=Note("group", text),
        source={**table.leaving_out([name]), "found_groups": (name,)},
    )
