"""Some rows of a design, as a family fits and scores them; and passes over rows, a piece at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from modelsel.design import Design
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm.likelihoods import Likelihood, Outcomes
from modelsel.numerics.glm.loss import deviances
from modelsel.numerics.linear.summary import Coefficients, RowSummary

PIECE_CELLS = 100_000
# From a fold's number and some of its rows, arrays to be added to those of its other rows.
Task = Callable[[int, Floats, Outcomes], list[Floats]]


@dataclass(frozen=True, eq=False)
class DesignPart:
    """`summarise` gives the rows' totals, which only some fits need. Where the design holds just a sample of the
    rows, `sweep` passes over all of them."""

    design: Design
    index: Indices
    summarise: Callable[[], RowSummary]
    sweep: Callable[[Task], list[Floats]] | None = None

    @cached_property
    def totals(self) -> RowSummary:
        return self.summarise()

    @cached_property
    def summary(self) -> RowSummary:
        return self.totals if self.design.encoder.intercept else self.totals.through_origin()

    @property
    def weight(self) -> float:
        return self.totals.weight if self.sweep else float(self.outcomes.weights.sum())

    @property
    def x(self) -> Floats:
        return self.design.x[self.design.picker(self.index)]

    @property
    def outcomes(self) -> Outcomes:
        return self.design.outcomes(self.index)

    def total(self, visit: Callable[[Floats, Outcomes], Floats]) -> Floats:
        task: Task = lambda _, x, outcomes: [visit(x, outcomes)]  # noqa: E731
        sums = self.sweep(task) if self.sweep else sum_over(task, 0, self.design.x, self.design.outcomes(), self.index)
        return sums[0]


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


def whole_of(design: Design) -> DesignPart:
    return DesignPart(design, np.arange(len(design)), design.summarise)
