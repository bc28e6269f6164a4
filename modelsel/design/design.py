"""A response and its model matrix, on rows that are fixed before any search."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.encoder import Encoder, Variable
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.summary import RowSummary, summarise
from modelsel.numerics.terms import TermStructure
from modelsel.tables import row_phrase


@dataclass(frozen=True, eq=False)
class Design:
    """`table` holds the cleaned columns that `encoder` reads, row for row with `x`, `y` and `weights`."""

    table: pd.DataFrame
    encoder: Encoder
    response: Variable
    x: Floats
    y: Floats
    weights: Floats | None = None
    kept: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def structure(self) -> TermStructure:
        return self.encoder.structure(self.kept)

    @property
    def text_columns(self) -> list[str]:
        return list(self.table.select_dtypes("category").columns)

    def summarise(self, rows: Indices | None = None) -> RowSummary:
        return summarise(self.x, self.y, self.weights, rows)

    def take(self, rows: Indices) -> "Design":
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, table=self.table.iloc[rows], x=self.x[rows], y=self.y[rows], weights=weights)

    def encoded_by(self, encoder: Encoder) -> "Design":
        if encoder is self.encoder:
            return self
        return replace(self, encoder=encoder, x=finite_matrix(encoder, self.table))

    def learnt_from(self, rows: Indices) -> "Design":
        """Every row, encoded by transforms that have seen only `rows`."""
        return self.encoded_by(self.encoder.refitted(self.table.iloc[rows])) if self.encoder.learns else self


def finite_matrix(encoder: Encoder, table: pd.DataFrame) -> Floats:
    matrix = encoder.encode(table)
    if not encoder.is_plain and len(bad := np.argwhere(~(np.abs(matrix) < 1e150))[:1]):
        raise _not_finite(encoder.column_names[bad[0, 1]], table, bad[0, 0])
    return matrix


def response_values(response: Variable, table: pd.DataFrame) -> Floats:
    values = expressions.evaluate(response.expression, table)
    if isinstance(values, pd.Categorical):
        examples = ", ".join(map(repr, values.categories[:3]))
        raise InputError(f"The response {response.label!r} is text ({examples}), and regression needs numbers.")
    if values.ndim != 1:
        raise InputError(f"The response {response.label} has more than one column.")
    if len(bad := np.flatnonzero(~(np.abs(values) < 1e150))):
        raise _not_finite(response.label, table, bad[0])
    return np.ascontiguousarray(values, dtype=np.float64)


def _not_finite(label: str, table: pd.DataFrame, row: int) -> InputError:
    return InputError(
        f"{label} is not a finite number at {row_phrase(table, row)}. Change the transform or mend that row."
    )
