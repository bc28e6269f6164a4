"""A response, weights or groups that are passed beside the table and not named in it."""

from typing import Any

import numpy as np
import pandas as pd

from modelsel.design.cleaning import as_pandas
from modelsel.errors import InputError

_TRANSFORMS = (np.positive, np.log, np.log1p, np.exp, np.sqrt, np.cbrt, np.square, np.reciprocal)
_FEWEST_VALUES = 5


def as_vector(values: Any, table: pd.DataFrame, what: str, is_labelled: bool) -> pd.Series:
    """One value for each row. If the table's row labels are the user's own, a Series must not contradict them."""
    values = as_pandas(values)
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not isinstance(values, pd.Series):
        array = np.asarray(values)
        if array.ndim == 0 or array.size != len(array):
            raise InputError(f"The {what} must be a column's name or a vector with one value for each row.")
        values = pd.Series(array.ravel(), index=table.index if len(array) == len(table) else None)
    if len(values) != len(table):
        raise InputError(f"The {what} has {len(values):,} values, and the data has {len(table):,} rows.")
    if is_labelled and not values.index.equals(table.index) and values.index.isin(table.index).any():
        raise InputError(
            f"The data has other row labels than the {what}, or the same in another order. "
            "Align the two, or pass an array to pair them by position."
        )
    name = ("y" if what == "response" else what) if values.name is None else str(values.name)
    return pd.Series(values.array, table.index, name=name, copy=False)


def source_columns(response: pd.Series, table: pd.DataFrame, among: set[str], name: Any) -> list[str]:
    """The columns behind a response: the one that has its `name`, and any whose copy, log or such it is."""
    if not among:
        return []
    named, names = [name] if name in among else [], table.columns.tolist()
    kinds = {at: dtype.kind for at, dtype in enumerate(table.dtypes.tolist()) if names[at] in among}
    if response.dtype.kind not in "iufb":
        alike = (at for at, kind in kinds.items() if kind not in "iuf")
        return named or [names[at] for at in alike if is_copy(table.iloc[:, at], response)]
    y = response.to_numpy(dtype=float, na_value=np.nan)
    rows = np.flatnonzero(np.isfinite(y))
    if len(rows) < _FEWEST_VALUES:
        return named
    distinct = rows[np.unique(y[rows], return_index=True)[1]]
    probed = distinct[np.linspace(0, len(distinct) - 1, _FEWEST_VALUES).astype(int)]
    suspects = np.array([at for at, kind in kinds.items() if kind in "iufb"], dtype=int)
    few = table.take(probed)
    suspects = suspects[_gives(few if len(suspects) == len(names) else few.iloc[:, suspects], y[probed])]
    if len(suspects):
        suspects = suspects[_gives(table.iloc[:, suspects].take(rows), y[rows])]
    return list(dict.fromkeys([*named, *(names[at] for at in suspects)]))


def is_copy(column: pd.Series, vector: pd.Series) -> bool:
    return column.astype(object).equals(vector.astype(object))


def _gives(columns: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """Which columns give y exactly, but for its origin and unit. Few values can do so by chance, so must equal it."""
    x = columns.to_numpy(dtype=float, na_value=np.nan)
    found = (x == y[:, None]).all(axis=0)
    with np.errstate(all="ignore"):
        wanted = (y - y.mean()) / np.linalg.norm(y - y.mean())
        for transform in _TRANSFORMS if len(np.unique(y)) >= _FEWEST_VALUES else ():
            values = transform(x)
            values -= values.mean(axis=0)
            found |= abs(wanted @ values) / np.linalg.norm(values, axis=0) > 1 - 1e-12
    return np.asarray(found)
