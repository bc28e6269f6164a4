"""Turn a table of counts into a row for each case, so that folds part the cases and not the cells."""

from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.design import CompleteRows, Source, other_columns
from modelsel.notes import Note
from modelsel.phrases import counted

# Past this many cases, each row stands for several.
MOST_ROWS = 200_000
ROWS_PER_CELL = 4 / 3


def counts_cases(source: Source, rows: CompleteRows) -> bool:
    """Whether the weights are whole, and the table has one row for each class in each cell. A survey's rows mostly
    differ, and some repeat: they are single cases with weights."""
    counts = rows.roles.get("weights")
    if counts is None or np.any(counts != np.round(counts)) or counts.max() == 1:
        return False
    taken = {*source.response_inputs, *(name for name in source.roles.values() if isinstance(name, str))}
    every_column = source.table[other_columns(source.table, taken, [])].iloc[rows.positions]
    outcomes = pd.util.hash_pandas_object(rows.response, index=False)
    for table in (rows.predictors, every_column):
        cells = pd.util.hash_pandas_object(table, index=False) if table.size else outcomes
        if len(set(zip(cells, outcomes, strict=True))) == len(cells) >= ROWS_PER_CELL * cells.nunique():
            return True
    return False


def one_row_for_each_case(rows: CompleteRows, notes: list[Note]) -> CompleteRows:
    counts = rows.roles["weights"]
    pieces = np.ceil(counts / np.ceil(counts.sum() / MOST_ROWS)).astype(np.intp)
    taken = np.repeat(np.arange(len(counts)), pieces)
    roles = {role: values[taken] for role, values in (rows.roles | {"weights": counts / pieces}).items()}
    if np.array_equal(pieces, counts):
        del roles["weights"]
    cases, height = counted(int(counts.sum()), "case"), counted(len(taken), "row")
    text = f"The weights are whole numbers, so each counts its row's cases: {cases} in all, taken as {height}."
    notes.append(Note("frequencies", text))
    predictors, response = rows.predictors.iloc[taken], rows.response.iloc[taken]
    return replace(rows, predictors=predictors, response=response, roles=roles, positions=rows.positions[taken])
