"""Rows that exist only as a summary of each fold, with a sample of them for plots."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from modelsel.design.encoder import Encoder
from modelsel.design.variables import Variable
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats
from modelsel.numerics.glm import Outcomes
from modelsel.numerics.likelihoods import Likelihood
from modelsel.numerics.summary import Coefficients, RowSummary
from modelsel.resampling.folds import Folds, numbered
from modelsel.resampling.rows import Rows
from modelsel.resampling.sweeps import Task, added, fold_deviances


class FoldStore:
    """Each fold's summary under an encoder. A new encoder costs one more pass over the data, as does a `sweep`."""

    def __init__(
        self,
        digest: Callable[[Encoder], list[RowSummary]],
        sweep: Callable[[Encoder, tuple[int, ...], Task], list[list[Floats]]],
        encoder: Encoder,
        first: list[RowSummary],
    ) -> None:
        self.sweep = sweep
        self._digest, self._known, self._lock = digest, {_key(encoder): first}, threading.Lock()

    def summaries(self, encoder: Encoder) -> list[RowSummary]:
        with self._lock:
            if _key(encoder) not in self._known:
                self._known[_key(encoder)] = self._digest(encoder)
            return self._known[_key(encoder)]


def _key(encoder: Encoder) -> str:
    return repr(encoder)


@dataclass(frozen=True, eq=False, kw_only=True)
class StreamedRows(Rows):
    """`members` are the store's folds that these rows cover. Inside a training set, the other folds do the tuning."""

    store: FoldStore = field(repr=False)
    members: tuple[int, ...]

    is_sample = True

    @cached_property
    def blocks(self) -> list[list[RowSummary]]:
        every = self.store.summaries(self.design.encoder)
        return [[every[member] for member in self.members]]

    def test_weight(self, number: int) -> float:
        return self.blocks[0][number].weight

    def test_loss(self, number: int, trained: Rows, model: Coefficients, y: Floats, predicted: Floats) -> float:
        test, family = self.store.summaries(trained.design.encoder)[self.members[number]], self.design.family
        if family.is_gaussian:
            return float(test.squared_errors(model)[0] / test.weight)
        task = partial(fold_deviances, family.likelihood, {0: model})
        [[deviance]] = self.store.sweep(trained.design.encoder, (self.members[number],), task)
        return float(deviance[0] * (0.5 if family.levels else 1.0) / test.weight)  # log loss is half

    def sweep(self, task: Task, repeat: int = 0) -> list[list[Floats]]:
        return self.store.sweep(self.design.encoder, self.members, task)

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

    def training(self, number: int) -> Rows:
        if len(self.members) < 3:
            raise InputError("Out of core, nested cross-validation needs at least three folds.")
        positions = self.folds.train(0, number)
        return replace(
            self,
            index=self.index[positions],
            dependence=self.dependence.of(positions),
            folds=Folds(numbered(self.folds.labels[0, positions])[None]),
            members=tuple(np.delete(self.members, number).tolist()),
        )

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
