"""Ids, labels and dates are not among "the rest" of the columns."""

import shlex
from collections.abc import Iterator

import pandas as pd

from modelsel.decisions.decision import Decision
from modelsel.decisions.understanding import Understanding
from modelsel.tables import column_kinds
from modelsel.tables.columns.kinds import is_named_id

# For each kind of column, what it is taken for and why.
NOT_PREDICTORS = {
    "id": ("an identifier", "No two rows share a value, and it numbers the rows or is named as an id."),
    "label": ("a label of rows", "It is text, and nearly every row has a value of its own."),
    "date": ("a date", "It holds dates."),
}


def _only_counts(frame: pd.DataFrame, name: str, kind: str) -> bool:
    return kind == "id" and not is_named_id(frame, frame.columns.tolist().index(name), "numeric")


def labels_and_dates(table: Understanding) -> Iterator[Decision]:
    source = table.source
    if table.options.as_given or not source.swept:
        return
    kind_of = dict(zip(source.table.columns.tolist(), column_kinds(source.table), strict=True))
    swept = [name for name in source.swept if name not in source.typed and name not in source.left_out]
    unfit = [name for name in swept if kind_of[name] in NOT_PREDICTORS]
    if set(unfit) >= set(source.inputs):  # a counter that is all there is to predict from is meant as a predictor
        unfit = [name for name in unfit if not _only_counts(source.table, name, kind_of[name])]
    changes = table.leaving_out(unfit) if unfit else {}
    for kind, (what, evidence) in NOT_PREDICTORS.items():
        for name in [name for name in unfit if kind_of[name] == kind]:
            yield Decision(
                [name],
                f"Left out as {what}.",
                evidence,
                shlex.join(["--factor" if kind == "label" else "--numeric", name]),
                settled=["--exclude", name],
                source=changes,
                leaves_out=True,
            )
