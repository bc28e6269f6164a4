"""Passes that add something up over each fold's rows, a piece at a time, whether those are in memory or streamed."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce

import numpy as np

from modelsel.design.design import Design
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm import Outcomes
from modelsel.numerics.glm_loss import deviances
from modelsel.numerics.likelihoods import Likelihood
from modelsel.numerics.summary import Coefficients
from modelsel.resampling.parallel import run_each
from modelsel.resampling.rows import Rows

PIECE_CELLS = 250_000

# From a fold's number and some of its rows, arrays to be added to those of its other rows.
Task = Callable[[int, Floats, Outcomes], list[Floats]]


def outcomes_of(design: Design, index: Indices | slice = slice(None)) -> Outcomes:
    return Outcomes.of(design.y[index], design.weights_of(index), design.offset_of(index))


def sweep(rows: Rows, task: Task, repeat: int = 0) -> list[list[Floats]]:
    """The sums for each fold of a repeat."""
    x, outcomes = rows.design.x, outcomes_of(rows.design)

    def one(fold: int) -> list[Floats]:
        return sum_over(task, fold, x, outcomes, rows.index[rows.folds.test(repeat, fold)])

    return run_each(one, range(rows.folds.blocks), rows.jobs, "Passing over the rows")


def mean_deviances(rows: Rows, likelihood: Likelihood, models: Coefficients) -> Floats:
    every = dict.fromkeys(range(rows.folds.blocks), models)
    return added(sweep(rows, partial(fold_deviances, likelihood, every)))[0] / rows.totals.weight


def fold_deviances(
    likelihood: Likelihood, models: dict[int, Coefficients], fold: int, x: Floats, outcomes: Outcomes
) -> list[Floats]:
    """A task, given the models to be scored on each of some folds."""
    return [deviances(likelihood, x, outcomes, models[fold])] if fold in models else []


def sum_over(task: Task, fold: int, x: Floats, outcomes: Outcomes, index: Indices) -> list[Floats]:
    def pieces() -> Iterator[list[Floats]]:
        for rows in np.array_split(index, min(len(index) * x.shape[1] // PIECE_CELLS + 1, len(index))):
            yield task(fold, x[rows], Outcomes(outcomes.y[rows], outcomes.weights[rows], outcomes.offset[rows]))

    return added(pieces())


def added(sums: Iterable[list[Floats]]) -> list[Floats]:
    return reduce(lambda first, second: [a + b for a, b in zip(first, second, strict=True)], sums)
