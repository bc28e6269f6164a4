"""Bring whatever a caller passes to a table of floats and factors."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from scipy.sparse import issparse

from modelsel.design.steps.filling import with_level
from modelsel.errors import InputError
from modelsel.limits import require_memory
from modelsel.numerics.arrays import LARGEST, Floats, Mask
from modelsel.tables import GAP_LEVEL, Plan, learn_plan, match_column, origin, read_new_rows, read_table, usable_column
from modelsel.tables.columns.plan import renamed
from modelsel.tables.formats.dictionaries import from_arrow, from_dask, with_sorted_levels
from modelsel.tables.partitioned import TableSource, is_dask_frame
from modelsel.tables.provenance import pending_na
from modelsel.tables.values.distinct import folded


def as_pandas(data: Any) -> Any:
    """Anything that names its columns as a DataFrame or a Series, and a sparse or masked matrix as a plain one."""
    if isinstance(data, pd.DataFrame | pd.Series) or (type(data) is np.ndarray and not data.dtype.names):
        return data
    if isinstance(data, dict):
        return pd.DataFrame(data if any(map(np.ndim, data.values())) else [data])
    if issparse(data):
        require_memory(8.0 * np.prod(data.shape, dtype=float), "The sparse matrix, made dense,", "Use fewer columns.")
        return data.toarray()
    is_records = isinstance(data, list) and data and isinstance(data[0], dict)
    if is_records or (isinstance(data, np.ndarray) and data.dtype.names):
        return pd.DataFrame(data)
    if isinstance(data, np.ma.MaskedArray):
        return np.ma.filled(data.astype(float if data.dtype.kind in "iuf" else object), np.nan)
    if hasattr(data, "to_delayed"):  # Dask, which narwhals is giving up
        return (from_dask(data) if is_dask_frame(data) else data).compute()
    named = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(named, nw.Series):
        return as_pandas(named.to_frame().to_native()).iloc[:, 0].rename(named.name or None)
    if not isinstance(named, nw.DataFrame | nw.LazyFrame):
        return data
    if named.implementation.is_pyarrow():
        return from_arrow(named.to_native())
    dictionaries = [name for name, dtype in named.collect_schema().items() if dtype == nw.Categorical]
    return with_sorted_levels((named.collect() if isinstance(named, nw.LazyFrame) else named).to_pandas(), dictionaries)


def as_table(data: Any) -> pd.DataFrame:
    """A DataFrame with text for column names, from any DataFrame, an array, a file or a bundled name."""
    if isinstance(data, str | os.PathLike):
        return read_table(data)
    data = as_pandas(data)
    if isinstance(data, pd.Series):
        data = data.to_frame("x1" if data.name is None else data.name)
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


def new_rows(data: Any, plan: Plan) -> Any:
    """Like `as_pandas`, with a file's cells left for `plan` to read."""
    data = TableSource([data]) if isinstance(data, str | os.PathLike) else data
    return read_new_rows(list(data.paths), plan, **data.reading) if isinstance(data, TableSource) else as_pandas(data)


def has_names(data: Any) -> bool:
    """Whether the columns' names came from the user, and were not made up for an array or a bare file."""
    if isinstance(data, pd.Series):
        return data.name is not None
    if not isinstance(data, pd.DataFrame):
        return False
    source = origin(data)
    if source.has_header:
        return not isinstance(data.columns, pd.RangeIndex)
    stems = {Path(name).name.partition(".")[0] for name in (source.name or "").split(", ")}
    return not any(str(name).partition(".")[0] in stems or re.search(r"V\d+$", str(name)) for name in data.columns)


def clean(table: pd.DataFrame, names: Sequence[str], plan: Plan | None = None) -> pd.DataFrame:
    """The named columns as floats or categoricals: by `plan`, or as they look. Plain float columns are not copied."""
    wanted = list(names)
    plan = learn_plan(table, wanted) if plan is None else plan
    part = table if wanted == table.columns.tolist() else table[wanted]
    if part.shape[1] > len(wanted):
        usable_column(table, part.columns[part.columns.duplicated()][0])  # raises, naming both columns
    is_float = float_columns(part)
    is_planned = np.array([name in plan.columns for name in wanted], dtype=bool)
    suspects = ~is_float | is_planned | bool(plan.na or pending_na(table))
    if is_float.any():
        suspects[is_float] |= _is_huge((part if is_float.all() else part.loc[:, is_float]).to_numpy())
    if not suspects.any():
        return part
    mended = {name: _usable(table, name, plan) for name in part.columns[suspects]}
    cleaned = pd.concat([part.loc[:, ~suspects], pd.DataFrame(mended, index=part.index)], axis=1)[wanted]
    cleaned.attrs = table.attrs
    return cleaned


def float_columns(table: pd.DataFrame) -> Mask:
    return np.asarray(table.dtypes.to_numpy() == np.dtype(float))


def _is_huge(floats: Floats) -> Any:
    """For each column. The sum of all the squares clears most tables in one pass."""
    cells = floats.ravel("K")
    if np.vdot(cells, cells) < 1e300:
        return False
    return np.maximum(np.fmax.reduce(floats, axis=0), -np.fmin.reduce(floats, axis=0)) > LARGEST


def _usable(table: pd.DataFrame, name: str, plan: Plan) -> Any:
    column = usable_column(table, name, plan)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return with_level(column, GAP_LEVEL) if plan[name].has_gap_level else column.array
    if column.dtype.kind == "M":
        # In the column's own unit, since nanoseconds reach only from 1677 to 2262.
        column = (column - np.datetime64(0, "s")) / np.timedelta64(1, "D")
    values = column.to_numpy(dtype=np.float64)
    if _is_huge(values):
        raise InputError(f"Column {name!r} holds numbers above 1e150, whose squares overflow. Rescale it.")
    return values


def matched(rows: Any, needed: Sequence[str], layouts: Sequence[Sequence[str]]) -> pd.DataFrame:
    """`new_rows` under the `needed` names: by name or, if they have none, by the first of `layouts` that fits."""
    table = as_table(rows)
    if has_names(rows):
        present = set(table.columns)
        return renamed(table, {match_column(table, name): name for name in needed if name not in present})
    for layout in layouts:
        if len(layout) == table.shape[1]:
            return renamed(table, dict(zip(table.columns, layout, strict=True)))
    raise InputError(
        f"The new rows have no column names, so they are matched by position, "
        f"but they have {table.shape[1]} columns where {len(layouts[0])} are expected."
    )


def with_optional(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """With those columns, under a looser spelling or else empty."""
    loose = {folded(name): name for name in table.columns.tolist()}
    absent = {name: loose.get(folded(name)) for name in names if name not in table.columns}
    table = renamed(table, {given: name for name, given in absent.items() if given})
    return table.assign(**{name: np.nan for name, given in absent.items() if not given}) if absent else table


def aligned(
    data: Any, needed: Sequence[str], layouts: Sequence[Sequence[str]], plan: Plan, optional: Sequence[str] = ()
) -> pd.DataFrame:
    """The `needed` columns of new rows, read as the training rows were. The `optional` ones may be absent."""
    table = matched(new_rows(data, plan), [name for name in needed if name not in optional], layouts)
    return clean(with_optional(table, optional), needed, plan)
