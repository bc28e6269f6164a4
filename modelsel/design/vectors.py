"""A response, weights or groups that are passed beside the table and not named in it."""

from typing import Any

import numpy as np
import pandas as pd

from modelsel.design.cleaning import as_pandas
from modelsel.errors import InputError

_TRANSFORMS = (np.positive, np.log, np.log1p, np.exp, np.sqrt, np.cbrt, np.square, np.reciprocal)
_ROWS_PROBED, _FEWEST_VALUES = 32, 5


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
    return values.set_axis(table.index).rename(name)


def source_columns(response: pd.Series, table: pd.DataFrame, name: Any) -> list[str]:
    """The columns behind a response: the one that has its `name`, and any whose copy, log or such it is."""
    named = [name] if isinstance(name, str) and name in table.columns else []
    if response.dtype.kind not in "iufb":
        alike = (at for at, dtype in enumerate(table.dtypes) if dtype.kind not in "iuf")
        return named or [table.columns[at] for at in alike if is_copy(table.iloc[:, at], response)]
    y, numeric = response.to_numpy(dtype=float, na_value=np.nan), table.select_dtypes(["number", "bool"])
    rows = np.flatnonzero(np.isfinite(y))
    if len(rows) < _FEWEST_VALUES:
        return named
    probed = rows[np.argsort(y[rows])][np.linspace(0, len(rows) - 1, _ROWS_PROBED).astype(int)]
    suspects = numeric.iloc[rows, _gives(numeric.iloc[probed], y[probed])]
    return list(dict.fromkeys([*named, *suspects.columns[_gives(suspects, y[rows])]]))


def is_copy(column: pd.Series, vector: pd.Series) -> bool:
    return column.astype(object).equals(vector.astype(object))


def _gives(columns: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """Which columns give y exactly, but for its origin and unit. Few values can do so by chance, so must equal it."""
    x = columns.to_numpy(dtype=float, na_value=np.nan)
    found = (x == y[:, None]).all(axis=0)
    with np.errstate(all="ignore"):
        wanted = (y - y.mean()) / y.std()
        for transform in _TRANSFORMS if len(np.unique(y)) >= _FEWEST_VALUES else ():
            values = transform(x)
            found |= abs(wanted @ ((values - values.mean(axis=0)) / values.std(axis=0))) / len(y) > 1 - 1e-12
    return np.asarray(found)
