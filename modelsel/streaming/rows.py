"""Rows that exist only as a summary of each cell, with a sample of them for plots."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from modelsel.design import Design, Encoder, Variable
from modelsel.errors import InputError
from modelsel.families import Family
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.summary import RowSummary, merge
from modelsel.resampling import Dependence, DesignPart, Fold, NumpySampler, Rows, Task, numbered, run_each
from modelsel.streaming.cells import CellStore


@dataclass(frozen=True, eq=False, kw_only=True)
class StreamedRows(Rows):
    """`cells` says which of the store's each row of the sample is in. Every fold, inner or outer, is whole cells."""

    store: CellStore = field(repr=False)
    cells: Indices

    is_sample = True

    @property
    def count(self) -> int:
        return self.totals.count

    @property
    def is_wide(self) -> bool:
        return False

    def can_serve(self, streamed_families: tuple[type[Family], ...]) -> bool:
        return isinstance(self.design.family, streamed_families)

    def mean_loss(
        self, index: Indices, predictor: Any, own: Design, predicted: Floats, scored: Design | None = None
    ) -> float:
        """Over all the rows of those cells, and not only their sample."""
        return float(own.family.mean_losses(self.part(own, index), predictor.models)[0])

    def side_by_side(self, task: Callable[[Any], Any], items: Sequence[Any], activity: str) -> list[Any]:
        """Here, since each fit sends its own passes to any cluster."""
        return run_each(task, items, self.jobs, activity)

    def digest(self) -> str:
        """There is none, since the rows are never held together."""
        return ""

    @cached_property
    def _members(self) -> list[Indices]:
        return [np.unique(self.cells[self.index[self.folds.test(0, block)]]) for block in range(self.folds.blocks)]

    def _summary_of(self, cells: Indices, encoder: Encoder) -> RowSummary:
        every = self.store.summarise(encoder)[0]
        return merge([every[cell] for cell in cells])

    @cached_property
    def blocks(self) -> list[list[RowSummary]]:
        return [[self._summary_of(cells, self.design.encoder) for cells in self._members]]

    def part(self, design: Design, index: Indices, summarise: Callable[[], RowSummary] | None = None) -> DesignPart:
        cells, encoder = np.unique(self.cells[index]), design.encoder
        store = self.store
        summarise = summarise or partial(self._summary_of, cells, encoder)
        return DesignPart(design, index, summarise, lambda task: store.sweep(encoder, [cells], task)[0])

    def _fold(self, number: int) -> Fold:
        return Fold(*(self.part(self.design, index(number)) for index in (self.train_index, self.test_index)))

    def sweep(self, task: Task, repeat: int = 0) -> list[list[Floats]]:
        return self.store.sweep(self.design.encoder, self._members, task)

    def subset(self, positions: Indices, repeat: int = 0, design: Design | None = None) -> Rows:
        cells = Dependence(numbered(self.cells[self.index[positions]]), self.folds.ordered)
        if cells.count < 2:
            raise InputError("Out of core, nested cross-validation needs at least three folds.")
        folds = cells.folds(min(max(self.folds.count, 5), cells.most_folds), 1, NumpySampler(self.seed))
        return replace(self, index=self.index[positions], dependence=self.dependence.of(positions), folds=folds)

    def for_assessment(self) -> Rows:
        return self

    def encoded_by(self, encoder: Encoder) -> Rows:
        # Least squares does not depend on the polynomial basis, so one basis serves every fold.
        return replace(self, design=self.design.encoded_by(encoder, np.arange(len(self.design))))

    def with_response(self, response: Variable) -> Rows:
        raise InputError(f"Out of core, a candidate cannot have a response of its own, such as {response.label}.")
