"""The blocks' columns, made for a few rows at a time, since together they are some forty times the size of the data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from modelsel.numerics.additive.blocks import Block, Margin, Predictor
from modelsel.numerics.additive.splines import PIECE_ROWS
from modelsel.numerics.arrays import Floats, Indices

# Up to this many rows, the margins' values are kept from one pass to the next.
HELD_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class Piece:
    """`x` holds these `rows` of a table. What is made from it has a row for each column."""

    rows: slice
    x: Floats
    _values: dict[Margin, Floats] = field(default_factory=dict)

    def values(self, margin: Margin) -> Floats:
        if margin not in self._values:
            self._values[margin] = margin.values(self.x[:, margin.predictor.columns])
        return self._values[margin]

    def columns(self, block: Block) -> Floats:
        first, last = self.values(block.margins[0]), self.values(block.margins[-1])
        return last[block.products[0]] * first[block.products[1]] if block.is_pair else first


@dataclass(frozen=True, eq=False)
class Table:
    """The rows `index` of a model matrix."""

    x: Floats
    index: Indices

    def __len__(self) -> int:
        return len(self.index)

    def columns(self, predictor: Predictor) -> Floats:
        return self.x[self.index, predictor.columns]

    def pieces(self) -> Iterable[Piece]:
        return self._held if len(self) <= HELD_ROWS else self._fresh()

    def summed(self, parts: Sequence[tuple[Block, Floats]]) -> Floats:
        """Each block's columns times its coefficients, added up."""
        total = np.zeros(len(self))
        for piece in self.pieces():
            total[piece.rows] = sum(coefficients @ piece.columns(block) for block, coefficients in parts)
        return total

    @cached_property
    def _held(self) -> list[Piece]:
        return list(self._fresh())

    def _fresh(self) -> Iterable[Piece]:
        for start in range(0, len(self), PIECE_ROWS):
            rows = slice(start, start + PIECE_ROWS)
            yield Piece(rows, self.x[self.index[rows]])
