"""What the numbers that weigh rows mean: counts of cases, which become rows, or weights, which have no scale."""

from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.design import CompleteRows, Source, other_columns
from modelsel.errors import InputError
from modelsel.families import Family
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats
from modelsel.phrases import counted

# Past this many cases each row stands for several, if its family's likelihood can count them.
MOST_ROWS = 200_000
# A family that estimates its own variance needs a row for each case.
MOST_CASES = 5_000_000
ROWS_PER_CELL = 4 / 3


def counts_cases(source: Source, rows: CompleteRows) -> bool:
    """Whether the weights are whole, and the table has one row for each class in each cell. A survey's rows mostly
    differ, and some repeat: they are single cases with weights."""
    counts = rows.roles.get("weights")
    if counts is None or "frequency" in rows.roles or np.any(counts != np.round(counts)) or counts.max() == 1:
        return False
    taken = {*source.response_inputs, *(name for name in source.roles.values() if isinstance(name, str))}
    every_column = source.table[other_columns(source.table, taken, [])].iloc[rows.positions]
    outcomes = pd.util.hash_pandas_object(rows.response, index=False)
    for table in (rows.predictors, every_column):
        cells = pd.util.hash_pandas_object(table, index=False) if table.size else outcomes
        if len(set(zip(cells, outcomes, strict=True))) == len(cells) >= ROWS_PER_CELL * cells.nunique():
            return True
    return False


def weighed(source: Source, rows: CompleteRows, family: Family, notes: list[Note]) -> tuple[CompleteRows, bool]:
    """The rows with one weight each, or none, and whether those are sampling weights."""
    roles = dict(rows.roles)
    if family.levels and len(source.response_inputs) == 1 and counts_cases(source, rows):
        roles["frequency"] = roles.pop("weights")
        notes.append(Note("frequencies", "The weights are whole numbers, so each counts its row's cases."))
    rows = replace(rows, roles=roles)
    if "frequency" in roles:
        rows = _one_row_for_each_case(rows, family, notes)
    roles = dict(rows.roles)
    factors = [roles.pop(role) for role in ("frequency", "trials") if role in roles]
    are_sampling = "weights" in roles and np.ptp(roles["weights"]) > 0 and not family.has_precision_weights
    if "weights" in roles:
        factors.append(roles["weights"] if family.has_precision_weights else _as_effective_rows(roles["weights"]))
    if factors:
        roles["weights"] = np.prod(factors, axis=0)
    return replace(rows, roles=roles), bool(are_sampling)


def _as_effective_rows(weights: Floats) -> Floats:
    """A likelihood reads weights as counts, so they are made to sum to Kish's effective number of rows."""
    shares = weights / weights.sum()
    return shares / (shares @ shares) if np.ptp(weights) else np.ones(len(weights))


def _one_row_for_each_case(rows: CompleteRows, family: Family, notes: list[Note]) -> CompleteRows:
    """So that folds part the cases, and not the cells."""
    counts = rows.roles["frequency"]
    cases = counted(int(counts.sum()), "case")
    if family.has_dispersion and counts.sum() > MOST_CASES:
        raise InputError(
            f"--frequency counts {cases}, and a {family.name} model takes at most {MOST_CASES:,}. Give the column as "
            "--weights, which has the same coefficients."
        )
    cases_per_row = 1 if family.has_dispersion else np.ceil(counts.sum() / MOST_ROWS)
    pieces = np.ceil(counts / cases_per_row).astype(np.intp)
    roles = rows.roles | {"frequency": counts / pieces}
    if np.array_equal(pieces, counts):
        del roles["frequency"]
    notes.append(Note("frequencies", f"The rows stand for {cases} in all, taken as {counted(pieces.sum(), 'row')}."))
    return replace(rows, roles=roles).taking(np.repeat(np.arange(len(counts)), pieces))
