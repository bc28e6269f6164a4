"""Reading a column as amounts, where it would otherwise be levels, an id or a date."""

import json

import pandas as pd

from modelsel.errors import InputError
from modelsel.tables.columns.deciding import learn_plan
from modelsel.tables.columns.plan import PLAIN, Column

CODES_KEY = "modelsel.codes"


def record_codes(frame: pd.DataFrame, codes: dict[str, dict[str, float]]) -> None:
    """For each column, the numbers behind its value labels. As one string, since pandas copies attrs at every step."""
    if codes:
        frame.attrs[CODES_KEY] = json.dumps(codes)


def as_amounts(frame: pd.DataFrame, name: str) -> Column:
    """A label counts as the code that its file gave it, as the number that it spells, or else as its rank."""
    column = frame[name]
    how = learn_plan(frame, [name])[name]
    if how.kind != "text":
        return PLAIN if how.kind == "date" and column.dtype.kind in "iuf" else how
    labels = list(map(str, column.astype("category").cat.categories))
    codes = json.loads(frame.attrs.get(CODES_KEY, "{}")).get(name, {})
    if not codes and pd.to_numeric(pd.Series(labels), errors="coerce").notna().all():
        return PLAIN
    if not codes and column.dtype.kind == "b":
        codes = {"False": 0, "True": 1}
    if not codes and getattr(column.dtype, "ordered", False):
        codes = {label: rank for rank, label in enumerate(labels, 1)}
    if not codes:
        raise InputError(f"--numeric needs numbers, value labels or ordered levels, and {name!r} is plain text.")
    return Column(labels=tuple(codes), codes=tuple(map(float, codes.values())))
