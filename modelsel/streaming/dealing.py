"""Deal streamed rows to cells, of which folds are made. A row's cell never depends on its partition."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import CompleteRows
from modelsel.numerics.arrays import Floats, Indices
from modelsel.structure.copies import Hashes
from modelsel.structure.near_copies import Anchors
from modelsel.tables.values.distinct import level_name

Assigner = Callable[[CompleteRows], Indices]
# A key for each row, the same for rows that belong together.
Keys = Callable[[CompleteRows], Any]


def content_hashes(rows: CompleteRows) -> tuple[Hashes, Hashes]:
    """Of the predictors, and of the predictors with the response."""
    predictors = row_keys(rows.predictors)
    return predictors, pd.util.hash_array(predictors) + row_keys(rows.response)


def row_keys(table: pd.DataFrame) -> Hashes:
    return np.asarray(pd.util.hash_pandas_object(table, index=False))


def scrambled(keys: Any, seed: int) -> Hashes:
    return pd.util.hash_array(pd.util.hash_array(keys) + np.uint64(seed % 2**64))


def by_position(rows: CompleteRows) -> Indices:
    return np.asarray(rows.response.index)


def by_content(rows: CompleteRows) -> Hashes:
    return content_hashes(rows)[1]


def by_group(rows: CompleteRows) -> Any:
    codes, names = _named(rows.roles["group"])
    return names[codes]


def by_columns(names: list[str], rows: CompleteRows) -> Hashes:
    return row_keys(rows.predictors[names])


def by_anchor(anchors: Anchors, rows: CompleteRows) -> Indices:
    return anchors.nearest(rows.predictors)


def by_response(common: Hashes, rows: CompleteRows) -> Hashes:
    """A `common` response, as a zero may be, ties no rows."""
    keys = row_keys(rows.response)
    return np.where(np.isin(keys, common), by_content(rows), keys)


def at_random(count: int, seed: int, keys: Keys, rows: CompleteRows) -> Indices:
    return (scrambled(keys(rows), seed) % count).astype(np.intp)


def as_labelled(labels: list[str], rows: CompleteRows) -> Indices:
    codes, names = _named(rows.roles["folds"])
    return np.asarray(pd.Index(labels).get_indexer(names)[codes])


@dataclass(frozen=True, eq=False)
class InTimeOrder:
    """`starts` are the first times of all cells but the first, and the `early` cells only train. `earliest` dates some
    copies, by their content.
    """

    role: str
    earliest: pd.Series
    starts: Floats
    early: int

    def times(self, rows: CompleteRows) -> Floats:
        """A row with no date only trains."""
        times = np.where(np.isnan(rows.roles[self.role]), -np.inf, rows.roles[self.role])
        return np.fmin(times, self.earliest.reindex(by_content(rows)).to_numpy()) if len(self.earliest) else times

    def __call__(self, rows: CompleteRows) -> Indices:
        return np.searchsorted(self.starts, self.times(rows), side="right")


def _named(labels: Any) -> tuple[Indices, Any]:
    codes, values = pd.factorize(labels)
    return codes, np.array([level_name(value) for value in values], dtype=object)
