"""Whole weights on a table of classes count its cases."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from modelsel.decisions.decision import Decision, flag_for_each
from modelsel.decisions.left_out import NOT_PREDICTORS
from modelsel.decisions.understanding import Understanding
from modelsel.design import CompleteRows, Source
from modelsel.families import Family
from modelsel.notes import Note
from modelsel.tables import column_kinds

# With two classes a cell has two rows, less those that count nothing.
ROWS_PER_CELL = 4 / 3


def counts(table: Understanding) -> Iterator[Decision]:
    source = table.source
    if table.options.as_given or not table.is_whole or "weights" not in source.roles:
        return
    if counts_cases(source, table.rows, table.family):
        roles = dict(source.roles)
        roles["frequency"] = roles.pop("weights")
        columns = [roles["frequency"]] if isinstance(roles["frequency"], str) else []
        yield Decision(
            columns,
            "The weights count each row's cases.",
            "They are whole numbers, and the table has one row for each class in each cell.",
            "--as-given",
            settled=flag_for_each("--frequency", columns),
            note=Note("frequencies", "The weights are whole numbers, so each counts its row's cases."),
            source={"roles": roles},
        )


def counts_cases(source: Source, rows: CompleteRows, family: Family) -> bool:
    """Whether the weights are whole, and the table has one row for each class in each cell. A survey's rows mostly
    differ, and some repeat: they are single cases with weights."""
    weights = rows.roles.get("weights")
    if weights is None or "frequency" in rows.roles or not family.levels or len(source.response_inputs) > 1:
        return False
    if np.any(weights != np.round(weights)) or weights.max() == 1:
        return False
    taken = {*source.response_inputs, *(name for name in source.roles.values() if isinstance(name, str))}
    kinds = zip(source.table.columns, column_kinds(source.table), strict=True)
    every_column = source.table.loc[:, [name not in taken and kind not in NOT_PREDICTORS for name, kind in kinds]]
    outcomes = pd.util.hash_pandas_object(rows.response, index=False)
    for table in (rows.predictors, every_column.iloc[rows.positions]):
        cells = pd.util.hash_pandas_object(table, index=False) if table.size else outcomes
        if len(set(zip(cells, outcomes, strict=True))) == len(cells) >= ROWS_PER_CELL * cells.nunique():
            return True
    return False
