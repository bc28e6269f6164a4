"""Turn a table of counts into a row for each case, so that folds part the cases and not the cells."""

from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.design.choosing import other_columns
from modelsel.design.source import CompleteRows, Source
from modelsel.phrases import counted
from modelsel.resampling.copies import tells_rows_apart

# Past this many cases, each row stands for several.
MOST_ROWS = 200_000


def one_row_for_each_case(source: Source, rows: CompleteRows, predicts: bool, notes: list[str]) -> CompleteRows:
    """For classes with whole-number weights. Rows that their predictors tell apart are single cases with weights, as
    in a survey; their copies would have to share a fold in any case. Unless the analysis `predicts`, so are rows that
    any other column tells apart, which then keep R's criteria."""
    counts = rows.roles.get("weights")
    if counts is None or np.any(counts != np.round(counts)) or counts.max() == 1:
        return rows
    taken_columns = {*source.response_inputs, *(name for name in source.roles.values() if isinstance(name, str))}
    table = rows.predictors if predicts else source.table[other_columns(source.table, taken_columns, [])]
    cells = pd.util.hash_pandas_object(table if predicts else table.iloc[rows.positions], index=False)
    outcomes = pd.util.hash_pandas_object(rows.response, index=False)
    if tells_rows_apart(cells.nunique(), len(set(zip(cells, outcomes, strict=True)))):
        return rows
    pieces = np.ceil(counts / np.ceil(counts.sum() / MOST_ROWS)).astype(np.intp)
    taken = np.repeat(np.arange(len(counts)), pieces)
    roles = {role: values[taken] for role, values in (rows.roles | {"weights": counts / pieces}).items()}
    if np.array_equal(pieces, counts):
        del roles["weights"]
    notes.append(
        f"The weights are whole numbers, so each counts its row's cases: {counted(int(counts.sum()), 'case')} in all, "
        f"taken as {counted(len(taken), 'row')}."
    )
    predictors, response = rows.predictors.iloc[taken], rows.response.iloc[taken]
    return replace(rows, predictors=predictors, response=response, roles=roles, positions=rows.positions[taken])
