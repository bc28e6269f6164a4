"""A response and its model matrix, on rows that are fixed before any search."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.encoder import Encoder
from modelsel.design.variables import Variable
from modelsel.errors import InputError
from modelsel.families import Family, Gaussian
from modelsel.numerics.arrays import LARGEST, Floats, Indices
from modelsel.numerics.glm.likelihoods import Outcomes
from modelsel.numerics.linear.summary import RowSummary, merge, summarise
from modelsel.numerics.subsets import TermStructure
from modelsel.phrases import listed
from modelsel.tables import Plan, row_phrase
from modelsel.tables.values.distinct import level_name

PIECE_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class Design:
    """`table` holds the cleaned columns that `encoder` reads, and `observed` those that `response` reads, row for row
    with `x`, `y` and `weights`. `plan` says how their cells were read.

    `matrix` is `x`, or None where that may be many times the table's size, and is best made a piece at a time.
    `has_sampling_weights` says that the weights are neither counts nor precisions, so that classic errors fail.
    `keys` holds the columns that say which group a row is in, and `times_by` any one that orders the rows.
    """

    table: pd.DataFrame
    observed: pd.DataFrame
    encoder: Encoder
    response: Variable
    matrix: Floats | None
    y: Floats
    weights: Floats | None = None
    kept: tuple[str, ...] = ()
    family: Family = field(default_factory=Gaussian)
    plan: Plan = field(default_factory=Plan)
    keys: pd.DataFrame | None = None
    times_by: pd.Series | None = None
    has_sampling_weights: bool = False
    shifts: Floats | None = None  # a further offset, which holds the groups' intercepts while the slopes are chosen

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def x(self) -> Floats:
        return finite_matrix(self.encoder, self.table) if self.matrix is None else self.matrix

    @property
    def every_column(self) -> pd.DataFrame:
        """The `table`, with the columns that only name a row's group or time."""
        every = pd.concat([self.table, self.keys, self.times_by], axis=1)
        return every.loc[:, ~every.columns.duplicated()]

    @property
    def width(self) -> int:
        return int(self.encoder.starts[-1])

    @cached_property
    def structure(self) -> TermStructure:
        return self.encoder.structure(self.kept)

    @cached_property
    def offset(self) -> Floats | None:
        offset = finite_offset(self.encoder, self.table)
        if self.shifts is None:
            return offset
        return self.shifts if offset is None else offset + self.shifts

    @property
    def exposure(self) -> Floats | None:
        return self.family.exposure_of(self.offset)

    @property
    def is_of_one_number(self) -> bool:
        """Whether the response is a column of numbers, as it stands."""
        return "column" in self.response.expression and self.observed.dtypes.tolist() == [np.float64]

    @property
    def is_plain_amount(self) -> bool:
        """Whether least squares fits that column, with no offset."""
        return self.family.is_quadratic and "column" in self.response.expression and self.offset is None

    @cached_property
    def target(self) -> Floats:
        """What least squares fits."""
        return self.family.target(self.y, self.offset)

    @property
    def learns(self) -> bool:
        """Whether a transform or step has to be learnt again in each fold."""
        return self.encoder.learns or self.response.written is not None

    def picker(self, rows: Indices) -> Indices | slice:
        """`rows`, or a slice where that picks the same without copying them."""
        return slice(None) if np.array_equal(rows, np.arange(len(self))) else rows

    def weights_of(self, rows: Indices | slice) -> Floats | None:
        return None if self.weights is None else self.weights[rows]

    def outcomes(self, rows: Indices | slice = slice(None)) -> Outcomes:
        return Outcomes.of(self.y[rows], self.weights_of(rows), None if self.offset is None else self.offset[rows])

    def mean_loss(self, predicted: Floats, rows: Indices | slice = slice(None)) -> float:
        return float(np.average(self.family.metric.losses(self.y[rows], predicted), weights=self.weights_of(rows)))

    def summarise(self, rows: Indices | None = None) -> RowSummary:
        if self._is_held:
            return summarise(self.x, self.target, self.weights, rows)
        parts = (piece.summarise() for piece in self._pieces(slice(None) if rows is None else rows))
        return reduce(lambda first, second: merge([first, second]), parts)

    def times(self, slopes: Floats, rows: Indices | slice = slice(None)) -> Floats:
        """x[rows] @ slopes."""
        if self._is_held:
            return self.x[rows] @ slopes
        return np.concatenate([piece.x @ slopes for piece in self._pieces(rows)])

    @property
    def _is_held(self) -> bool:
        return self.matrix is not None or len(self) * self.width <= PIECE_CELLS

    def _pieces(self, rows: Indices | slice) -> Iterator["Design"]:
        rows = np.arange(len(self))[rows]
        return map(self.take, np.array_split(rows, len(rows) // max(PIECE_CELLS // self.width, 4 * self.width) + 1))

    def take(self, rows: Indices) -> "Design":
        table, observed = self.table.iloc[rows], self.observed.iloc[rows]
        x = finite_matrix(self.encoder, table) if self.matrix is None else self.matrix[rows]
        keys, times = (None if part is None else part.iloc[rows] for part in (self.keys, self.times_by))
        taken = replace(self, table=table, observed=observed, keys=keys, times_by=times)
        taken = replace(taken, shifts=None if self.shifts is None else self.shifts[rows])
        return replace(taken, matrix=x, y=self.y[rows], weights=self.weights_of(rows))

    def encoded_by(self, encoder: Encoder, rows: Indices | slice | None = None, known: int = 0) -> "Design":
        """With other terms, whose transforms and steps, but the first `known`, learn from any `rows`."""
        if rows is not None and encoder.learns:
            encoder = encoder.refitted(self.table.iloc[rows], self.y[rows], self.weights_of(rows), known)
        if encoder is self.encoder:
            return self
        return replace(self, encoder=encoder, matrix=finite_matrix(encoder, self.table))

    def expanded_by(self, encoder: Encoder) -> "Design":
        """With other terms that have nothing left to learn, and whose matrix is not made until it is asked for."""
        return self if encoder is self.encoder else replace(self, encoder=encoder, matrix=None)

    def with_response(self, response: Variable, rows: Indices | None = None) -> "Design":
        """With another transform of the same columns, which first learns from `rows`, if those are given."""
        if rows is not None and response.written:
            response = response.refitted(self.observed.iloc[rows])
        if response is self.response:
            return self
        return replace(self, response=response, y=response_values(response, self.observed, self.family))

    def learnt_from(self, rows: Indices) -> "Design":
        """Every row, under steps and transforms that have seen only `rows`."""
        return self.with_response(self.response, rows).encoded_by(self.encoder, rows)

    def like(self, trained: "Design") -> "Design":
        """These rows, under the terms and the response of `trained`."""
        like = self.with_response(trained.response).encoded_by(trained.encoder)
        return like if like.family is trained.family else replace(like, family=trained.family)


def finite_matrix(encoder: Encoder, table: pd.DataFrame) -> Floats:
    matrix = encoder.encode(table)
    if not (encoder.is_plain or -LARGEST < matrix.min(initial=0) <= matrix.max(initial=0) < LARGEST):
        for variable, rows, levels in encoder.unseen_levels(table):
            raise InputError(
                f"{variable.label!r} has the level {levels[0]!r} at {row_phrase(table, rows[0])}, which the model "
                f"never saw. It knows {listed([repr(level) for level in variable.levels or ()], 12)}."
            )
        row, column = np.argwhere(~(np.abs(matrix) < LARGEST))[0]
        raise _not_finite(encoder.column_names[column], table, row)
    return matrix


def finite_offset(encoder: Encoder, table: pd.DataFrame) -> Floats | None:
    offset = encoder.offset_at(table)
    if offset is not None and len(bad := np.flatnonzero(~np.isfinite(offset))):
        raise _not_finite("The offset", table, bad[0])
    return offset


def response_values(response: Variable, table: pd.DataFrame, family: Family) -> Floats:
    values = family.coded(expressions.evaluate(response.expression, table), response.label)
    values = np.ascontiguousarray(values, dtype=np.float64)
    if len(bad := np.flatnonzero(~(np.abs(values) < LARGEST))):
        raise _not_finite(response.label, table, bad[0])
    impossible, rule = family.impossible(values)
    if len(bad := np.flatnonzero(impossible)):
        where = row_phrase(table, bad[0])
        held = (
            listed([f"{name} = {level_name(cell)}" for name, cell in table.iloc[bad[0]].items()])
            if table.shape[1] > 1
            else f"{values[bad[0]]:.12g}"
        )
        raise InputError(
            f"The response {response.label!r} {'has' if table.shape[1] > 1 else 'is'} {held} at {where}, and {rule}."
        )
    return values


def _not_finite(label: str, table: pd.DataFrame, row: int) -> InputError:
    return InputError(
        f"{label} is not a finite number at {row_phrase(table, row)}. Change the transform or mend that row."
    )
