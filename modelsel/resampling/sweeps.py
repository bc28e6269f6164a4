"""Passes that add something up over each fold's rows, a piece at a time, whether those are in memory or streamed."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce

import numpy as np

from modelsel.design.design import Design
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm.fitting import Outcomes
from modelsel.numerics.glm.likelihoods import Likelihood
from modelsel.numerics.glm.loss import deviances
from modelsel.numerics.linear.summary import Coefficients

PIECE_CELLS = 100_000

# From a fold's number and some of its rows, arrays to be added to those of its other rows.
Task = Callable[[int, Floats, Outcomes], list[Floats]]


def outcomes_of(design: Design, index: Indices | slice = slice(None)) -> Outcomes:
    return Outcomes.of(design.y[index], design.weights_of(index), design.offset_of(index))


def fold_deviances(
    likelihood: Likelihood, models: dict[int, Coefficients], fold: int, x: Floats, outcomes: Outcomes
) -> list[Floats]:
    """A task, given the models to be scored on each of some folds."""
    return [deviances(likelihood, x, outcomes, models[fold])] if fold in models else []


def sum_over(task: Task, fold: int, x: Floats, outcomes: Outcomes, index: Indices) -> list[Floats]:
    def pieces() -> Iterator[list[Floats]]:
        for rows in np.array_split(index, len(index) // max(PIECE_CELLS // x.shape[1], 64) + 1):
            yield task(fold, x[rows], Outcomes(outcomes.y[rows], outcomes.weights[rows], outcomes.offset[rows]))

    return added(pieces())


def added(sums: Iterable[list[Floats]]) -> list[Floats]:
    return reduce(lambda first, second: [a + b for a, b in zip(first, second, strict=True)], sums)
