"""Rows that exist only as a summary of each cell, with a sample of them for plots."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from modelsel.design.design import Design
from modelsel.design.encoder import Encoder
from modelsel.design.variables import Variable
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm.fitting import Outcomes
from modelsel.numerics.glm.likelihoods import Likelihood
from modelsel.numerics.linear.summary import Coefficients, RowSummary, merge
from modelsel.resampling.folds import Dependence, numbered
from modelsel.resampling.rows import Rows
from modelsel.resampling.samplers import NumpySampler
from modelsel.resampling.sweeps import Task, added, fold_deviances
from modelsel.streaming.digests import CellStore


@dataclass(frozen=True, eq=False, kw_only=True)
class StreamedRows(Rows):
    """`cells` says which of the store's each row of the sample is in. Every fold, inner or outer, is whole cells."""

    store: CellStore = field(repr=False)
    cells: Indices

    is_sample = True

    @cached_property
    def _members(self) -> list[Indices]:
        return [np.unique(self.cells[self.index[self.folds.test(0, block)]]) for block in range(self.folds.blocks)]

    def _summary_of(self, cells: Indices, encoder: Encoder) -> RowSummary:
        every = self.store.digest(encoder)[0]
        return merge([every[cell] for cell in cells])

    @cached_property
    def blocks(self) -> list[list[RowSummary]]:
        return [[self._summary_of(cells, self.design.encoder) for cells in self._members]]

    def test_weight(self, number: int) -> float:
        return self.blocks[0][number + self.folds.ordered].weight

    def test_loss(self, number: int, trained: Rows, model: Coefficients, design: Design, predicted: Floats) -> float:
        cells, encoder, family = self._members[number + self.folds.ordered], trained.design.encoder, self.design.family
        test = self._summary_of(cells, encoder)
        if family.is_gaussian:
            return float(test.squared_errors(model)[0] / test.weight)
        [[deviance]] = self.store.sweep(encoder, [cells], partial(fold_deviances, family.likelihood, {0: model}))
        return float(deviance[0] * (0.5 if family.levels else 1.0) / test.weight)  # log loss is half

    def sweep(self, task: Task, repeat: int = 0) -> list[list[Floats]]:
        return self.store.sweep(self.design.encoder, self._members, task)

    def null_model(self) -> Coefficients:
        return self._null_model

    @cached_property
    def _null_model(self) -> Coefficients:
        family = self.design.family
        if family.is_gaussian or self.design.offset is None:
            return super().null_model()
        # Newton's method on the log of the predicted total, which for counts is linear in the intercept.
        intercept, observed = -float(self.design.offset.mean()), self.totals.mean[-1] * self.totals.weight
        for _ in range(50):
            predicted, slope = added(self.sweep(partial(_predicted_total, family.likelihood, intercept)))[0]
            intercept += (step := float(np.clip(np.log(observed / predicted) * predicted / slope, -50, 50)))
            if family.is_count or abs(step) < 1e-6:
                break
        return replace(super().null_model(), intercepts=np.array([intercept]))

    def subset(self, positions: Indices, repeat: int = 0) -> Rows:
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


def _predicted_total(likelihood: Likelihood, intercept: float, _: int, x: Floats, outcomes: Outcomes) -> list[Floats]:
    """With its slope in the intercept."""
    means = likelihood.mean(intercept + outcomes.offset)
    return [np.array([means, likelihood.variance(means)]) @ outcomes.weights]
