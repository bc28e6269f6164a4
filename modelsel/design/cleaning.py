"""Bring whatever a caller passes to a table of floats and factors."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.tables import match_column, origin, read_table, usable_column


def as_table(data: Any) -> pd.DataFrame:
    """A DataFrame with text for column names, from a DataFrame, an array, a file or a bundled name."""
    if isinstance(data, str | os.PathLike):
        return read_table(data)
    if isinstance(data, pd.Series):
        data = data.to_frame("x1" if data.name is None else data.name)
    if isinstance(data, dict):
        data = pd.DataFrame(data if any(map(np.ndim, data.values())) else [data])
    if isinstance(data, pd.DataFrame):
        return data if data.columns.inferred_type == "string" else data.set_axis(list(map(str, data.columns)), axis=1)
    try:
        array = np.asarray(data, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("The data must be a DataFrame, a file, or an array of numbers.") from error
    if array.ndim not in (1, 2):
        raise InputError(f"An array of predictors needs one or two dimensions, not {array.ndim}.")
    array = array[:, None] if array.ndim == 1 else array
    return pd.DataFrame(array, columns=[f"x{j + 1}" for j in range(array.shape[1])], copy=False)


def has_names(data: Any) -> bool:
    """Whether the columns' names came from the user, and were not made up for an array or a bare file."""
    if isinstance(data, pd.Series):
        return data.name is not None
    if not isinstance(data, pd.DataFrame):
        return isinstance(data, dict)
    source = origin(data)
    if source.has_header:
        return not isinstance(data.columns, pd.RangeIndex)
    stems = {Path(name).stem for name in (source.name or "").split(", ")}
    return not any(name in stems or re.search(r"V\d+$", str(name)) for name in data.columns)


def clean(table: pd.DataFrame, names: Sequence[str], text: Collection[str] | None = None) -> pd.DataFrame:
    """The named columns as floats or categoricals. Finite float columns are not copied.

    For new rows, `text` names the columns that were factors in training; the others must hold numbers.
    """
    wanted = list(names)
    if not table.columns.is_unique:
        for name in set(table.columns[table.columns.duplicated()]).intersection(wanted):
            usable_column(table, name)  # raises, naming both columns
    part = table if wanted == table.columns.tolist() else table[wanted]
    is_float = (part.dtypes == np.float64).to_numpy()
    suspects = ~is_float
    if is_float.any():
        floats = (part if is_float.all() else part.loc[:, is_float]).to_numpy()
        suspects[is_float] = _largest(floats) > 1e150
    if text:
        suspects |= part.columns.isin(text)
    if not suspects.any():
        return part
    mended = {name: _usable(table, name, text) for name in part.columns[suspects]}
    cleaned = pd.concat([part.loc[:, ~suspects], pd.DataFrame(mended, index=part.index)], axis=1)[wanted]
    cleaned.attrs = table.attrs
    return cleaned


def _largest(floats: Any) -> Any:
    return np.maximum(np.fmax.reduce(floats, axis=0, initial=0.0), -np.fmin.reduce(floats, axis=0, initial=0.0))


def _usable(table: pd.DataFrame, name: str, text: Collection[str] | None) -> Any:
    column = usable_column(table, name, "factor" if text and name in text else None)
    if isinstance(column.dtype, pd.CategoricalDtype):
        if text is None or name in text:
            return column.array
        column = usable_column(table, name, "numeric")
    if column.dtype.kind == "M":
        column = (column - pd.Timestamp(0, tz=column.dt.tz)) / pd.Timedelta(days=1)
    values = column.to_numpy(dtype=np.float64)
    if _largest(values) > 1e150:
        raise InputError(f"Column {name!r} holds numbers above 1e150, whose squares overflow. Rescale it.")
    return values


def aligned(data: Any, needed: Sequence[str], layouts: Sequence[Sequence[str]], text: Collection[str]) -> pd.DataFrame:
    """The `needed` columns of new rows: by name or, if they have none, by the first of `layouts` that fits."""
    data = read_table(data) if isinstance(data, str | os.PathLike) else data
    table = as_table(data)
    if has_names(data):
        present = set(table.columns)
        found = [name if name in present else match_column(table, name) for name in needed]
        also_text = {theirs for ours, theirs in zip(needed, found, strict=True) if ours in text}
        return clean(table, found, also_text).set_axis(list(needed), axis=1)
    for layout in layouts:
        if len(layout) == table.shape[1]:
            return clean(table.set_axis(list(layout), axis=1), needed, text)
    raise InputError(
        f"The new rows have no column names, so they are matched by position, "
        f"but they have {table.shape[1]} columns where {len(layouts[0])} are expected."
    )
