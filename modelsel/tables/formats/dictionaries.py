"""Arrow's and Polars' dictionary columns, which list their values as the rows happened to bring them."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from modelsel.tables.columns.reading import english_order


def with_sorted_levels(frame: pd.DataFrame, names: Iterable[Any]) -> pd.DataFrame:
    """The unordered factors among `names` get the order that their values would have as text."""
    frame = frame.copy(deep=False)
    for name in names:
        if isinstance(dtype := getattr(frame.get(name), "dtype", None), pd.CategoricalDtype) and not dtype.ordered:
            key = english_order if dtype.categories.inferred_type == "string" else None
            frame[name] = frame[name].cat.reorder_categories(sorted(dtype.categories, key=key))
    return frame


def from_arrow(table: Any) -> pd.DataFrame:
    """A table or a batch. A column that was a pandas Categorical keeps the order that its maker gave it."""
    described = (table.schema.pandas_metadata or {}).get("columns", ())
    declared = {column["name"] for column in described if column["pandas_type"] == "categorical"}
    frame = table.to_pandas(use_threads=False)
    return with_sorted_levels(frame, [name for name in frame.select_dtypes("category") if str(name) not in declared])


def from_dask(frame: Any) -> Any:
    """Dask gives no categories at all to a dictionary that pandas did not write."""
    factors = frame.select_dtypes("category").dtypes
    names = [name for name, dtype in factors.items() if dtype.categories.empty]
    return frame.map_partitions(with_sorted_levels, names, meta=frame.dtypes.to_dict()) if names else frame
