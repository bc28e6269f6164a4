"""The training sets of logistic and count paths: one held in memory, or many fitted together by passes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from modelsel.numerics.arrays import EPSILON, Floats, Indices, Mask, chunks
from modelsel.numerics.glm.fitting import flat_start
from modelsel.numerics.glm.likelihoods import Likelihood, Outcomes
from modelsel.numerics.glm.loss import Loss, deviances
from modelsel.numerics.linear.summary import Coefficients, RowSummary
from modelsel.numerics.paths.following import Stage
from modelsel.numerics.paths.glm_path import Fits, HeldRows, Maxima
from modelsel.numerics.paths.glm_sweeps import SweptRows, measure
from modelsel.resampling import Rows, fold_deviances

# Passes start from the path of about this many rows.
GUIDE_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class Scaling:
    """The solvers' columns: ones for the intercept, or zeros for none, and then (x − centre)/spread."""

    centre: Floats
    spread: Floats
    intercept: bool

    def columns(self, x: Floats) -> Floats:
        columns = np.empty((len(x), len(self.centre) + 1))
        columns[:, 0] = self.intercept
        np.subtract(x, self.centre, out=columns[:, 1:])
        columns[:, 1:] /= self.spread
        return columns

    def in_data_units(self, coefficients: Floats, used: Indices) -> Coefficients:
        slopes = coefficients[:, used + 1] / self.spread[used]
        return Coefficients(coefficients[:, 0] * self.intercept - slopes @ self.centre[used], slopes, used)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """`number` is its split's, or None for all the rows. A column that is constant here has a spread of 0."""

    number: int | None
    count: int
    weight: float
    spreads: Floats


class TrainingSets(ABC):
    """Each method takes and gives an item for each of `members`."""

    members: list[TrainingSet]
    scaling: Scaling
    flat: Floats  # coefficients near the intercept's own fit

    @abstractmethod
    def paths(self, stages: Sequence[Stage], starts: Sequence[Floats], guesses: Floats | None) -> list[Fits]:
        """`starts` are the points before the first; `guesses` are the same points on all the rows, if known."""

    @abstractmethod
    def maxima(self, supports: Sequence[Mask], starts: Sequence[Floats]) -> list[Maxima]: ...

    @abstractmethod
    def test_deviances(self, likelihood: Likelihood, models: Sequence[Coefficients]) -> list[Floats]: ...


class HeldSet(TrainingSets):
    def __init__(self, rows: Rows, likelihood: Likelihood, number: int | None) -> None:
        own = rows.whole if number is None else rows.fold(number).train
        self.rows, self.design, index = rows, own.design, own.index
        x, outcomes, intercept = self.design.x, self.design.outcomes(index), self.design.encoder.intercept
        weight = float(outcomes.weights.sum())
        columns = np.empty((x.shape[1] + 1, len(index)))
        # Measuring from the first row makes a constant column exactly zero.
        columns[0], scaled, origin = intercept, columns[1:], x[index[0]] * intercept
        for part in chunks(len(index), x.shape[1], fewest=8):
            scaled[:, part] = (x[index[part]] - origin).T
        shift = scaled @ outcomes.weights * (intercept / weight)
        scaled -= shift[:, None]
        spreads = _varying(np.sqrt(np.einsum("ji,ji,i->j", scaled, scaled, outcomes.weights) / weight), origin + shift)
        self.scaling = Scaling(origin + shift, np.where(spreads > 0, spreads, np.inf), intercept)
        scaled /= self.scaling.spread[:, None]
        self.members = [TrainingSet(number, len(index), weight, spreads)]
        level = flat_start(likelihood, outcomes)[0] - outcomes.offset[0]
        self.flat = np.append(level * intercept, np.zeros(x.shape[1]))
        self.solver = _held(columns, likelihood, outcomes)

    def paths(self, stages: Sequence[Stage], starts: Sequence[Floats], guesses: Floats | None) -> list[Fits]:
        return [self.solver.path(stages[0], starts[0])]

    def maxima(self, supports: Sequence[Mask], starts: Sequence[Floats]) -> list[Maxima]:
        return [self.solver.maxima(supports[0], starts[0])]

    def test_deviances(self, likelihood: Likelihood, models: Sequence[Coefficients]) -> list[Floats]:
        assert self.members[0].number is not None
        index = self.rows.test_index(self.members[0].number)
        return [deviances(likelihood, self.design.x[index], self.design.outcomes(index), models[0])]


class SweptSets(TrainingSets):
    """The training sets of one repeat's splits or, with no `repeat`, all the rows."""

    def __init__(self, rows: Rows, likelihood: Likelihood, repeat: int | None) -> None:
        self.rows, self.likelihood, self.repeat = rows, likelihood, repeat or 0
        whole, folds = rows.summary, rows.folds
        spreads = _spreads(whole)
        self.scaling = Scaling(whole.mean[:-1], np.where(spreads > 0, spreads, np.inf), whole.has_intercept)
        self.members, self.shares = [], np.zeros((1 if repeat is None else folds.count, folds.blocks))
        first = self.repeat * folds.count
        numbers: Sequence[int | None] = [None] if repeat is None else range(first, first + folds.count)
        for place, number in enumerate(numbers):
            summary = whole if number is None else rows.fold(number).train.summary
            self.members.append(TrainingSet(number, summary.count, summary.weight, _spreads(summary)))
            self.shares[place] = 1 / summary.weight
            if number is not None:
                fold = folds.splits[number][1]
                self.shares[place, fold : None if folds.ordered else fold + 1] = 0.0
        self.sample = rows.index[:: max(len(rows.index) // GUIDE_ROWS, 1)]
        self.flat = np.append(rows.design.family.null_intercept(rows.whole) * whole.has_intercept, np.zeros(rows.width))
        root = np.zeros((len(whole.root) + 1, rows.width + 1))
        root[0, 0], root[1:, 1:] = whole.has_intercept, whole.root[:, :-1] / self.scaling.spread / np.sqrt(whole.weight)
        level, variance = rows.totals.mean[-1], rows.totals.total_squares / whole.weight
        size, level = np.array([np.sqrt(level**2 + variance) or 1.0, level or 1.0]) ** (2 - likelihood.variance_power)
        self.solver = SweptRows(self._measure, root, size, level)

    def paths(self, stages: Sequence[Stage], starts: Sequence[Floats], guesses: Floats | None) -> list[Fits]:
        return self.solver.paths(self.shares, stages, self._guide(stages[0], starts[0]) if guesses is None else guesses)

    def maxima(self, supports: Sequence[Mask], starts: Sequence[Floats]) -> list[Maxima]:
        return self.solver.maxima(self.shares, supports, starts)

    def test_deviances(self, likelihood: Likelihood, models: Sequence[Coefficients]) -> list[Floats]:
        by_block = dict(enumerate(models, int(self.rows.folds.ordered)))
        sums = self.rows.sweep(partial(fold_deviances, likelihood, by_block), self.repeat)
        return [sums[block][0] for block in by_block]

    def _measure(self, trials: Floats, anchors: Floats) -> list[list[Floats]]:
        return self.rows.sweep(partial(_measure, self.likelihood, self.scaling, trials, anchors), self.repeat)

    def _guide(self, stage: Stage, start: Floats) -> Floats:
        """A sample's path, with a little ridge, since a sample can be separated where all the rows are not."""
        design = self.rows.design
        columns = np.ascontiguousarray(self.scaling.columns(design.x[self.sample]).T)
        ridged = replace(stage, l2s=stage.l2s + 1 / (len(self.sample) * stage.cheapest**2))
        found = _held(columns, self.likelihood, design.outcomes(self.sample)).path(ridged, start).coefficients
        places = np.minimum(np.arange(len(stage.l1s)) + 1, len(found))
        places[0] *= len(places) == 1  # a path's own start is nearer, and at the top of the grid is exact
        return np.vstack([start, found])[places]


def _measure(
    likelihood: Likelihood, scaling: Scaling, trials: Floats, anchors: Floats, _: int, x: Floats, outcomes: Outcomes
) -> list[Floats]:
    return measure(Loss.of(likelihood, outcomes), scaling.columns(x), trials, anchors)


def _held(columns: Floats, likelihood: Likelihood, outcomes: Outcomes) -> HeldRows:
    shares, y = outcomes.weights / outcomes.weights.sum(), outcomes.y
    loss = Loss.of(likelihood, outcomes, outcomes.weights.sum())
    size, level = np.array([np.sqrt(shares @ y**2) or 1.0, shares @ y or 1.0]) ** (2 - likelihood.variance_power)
    return HeldRows(columns, loss, size, level)


def _spreads(summary: RowSummary) -> Floats:
    return _varying(summary.norms[:-1] / np.sqrt(summary.weight), summary.mean[:-1])


def _varying(spreads: Floats, means: Floats) -> Floats:
    return np.where(spreads > 8 * EPSILON * np.abs(means), spreads, 0.0)
