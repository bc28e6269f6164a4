"""How a design's columns group into terms, and which terms a search may move."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from modelsel.numerics.arrays import Indices, Mask


@dataclass(frozen=True, eq=False)
class TermStructure:
    """Term t owns columns `starts[t]` to `starts[t + 1]`. Term `outer[i]` contains, and so needs, term `inner[i]`."""

    starts: Indices
    outer: Indices
    inner: Indices
    kept: Mask

    def __len__(self) -> int:
        return len(self.kept)

    @cached_property
    def widths(self) -> Indices:
        return np.diff(self.starts)

    @cached_property
    def term_of_column(self) -> Indices:
        return np.repeat(np.arange(len(self)), self.widths)

    def columns_of(self, term: int) -> Indices:
        return np.arange(self.starts[term], self.starts[term + 1])

    def columns_in(self, model: Mask) -> Indices:
        return np.flatnonzero(model[self.term_of_column])

    def marking(self, terms: ArrayLike) -> Mask:
        return np.isin(np.arange(len(self)), terms)

    def owning(self, columns: Indices) -> Mask:
        model = np.zeros(len(self), dtype=bool)
        model[self.term_of_column[columns]] = True
        return model

    def addable(self, model: Mask) -> Mask:
        allowed = ~model
        allowed[self.outer[~model[self.inner]]] = False
        return allowed

    def droppable(self, model: Mask) -> Mask:
        allowed = model & ~self.kept
        allowed[self.inner[model[self.outer]]] = False
        return allowed

    def completed(self, model: Mask) -> Mask:
        """The model with every term that its interactions contain."""
        whole = model.copy()
        whole[self.inner[model[self.outer]]] = True
        return whole

    def restricted_to(self, pool: Mask) -> "TermStructure":
        """The structure of the terms in `pool`, which must be complete."""
        position, linked = np.cumsum(pool) - 1, pool[self.outer]
        starts = np.append(0, np.cumsum(self.widths[pool]))
        return TermStructure(starts, position[self.outer[linked]], position[self.inner[linked]], self.kept[pool])
