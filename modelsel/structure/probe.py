"""Some usable rows as plain numbers, for the checks that come before there is a design."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelsel.design import CompleteRows, float_columns
from modelsel.numerics.arrays import Floats, Indices

MOST_NUMBERS, MOST_LEVELS = 200, 12


@dataclass(frozen=True, eq=False)
class Probe:
    """`y` is the response as least squares would fit it, row for row with the `rows`."""

    rows: CompleteRows
    y: Floats

    def x(self, chosen: Indices, without: Collection[str] = ()) -> Floats:
        """The predictors' numbers, and a column for each common level of a factor."""
        table = self.rows.predictors
        is_number, is_wanted = float_columns(table), ~table.columns.isin(without)
        numbers = np.flatnonzero(is_number & is_wanted)
        values = table.iloc[chosen, numbers[:: len(numbers) // MOST_NUMBERS + 1]].to_numpy(dtype=np.float64)
        columns = [values / np.fmax(np.fmax.reduce(np.abs(values), axis=0, initial=0), 1e-300)]
        for place in np.flatnonzero(~is_number & is_wanted)[:MOST_NUMBERS]:
            codes = pd.factorize(table.iloc[chosen, place])[0] + 1
            columns.append(codes[:, None] == np.argsort(-np.bincount(codes), kind="stable")[:MOST_LEVELS])
        return np.column_stack(columns).astype(np.float64)
