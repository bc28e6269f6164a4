"""The rows that a procedure may learn from. Rerunning it on a fold or a resample is handing it other `Rows`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import ClassVar, TypeVar

import numpy as np

from modelsel.design.design import Design
from modelsel.design.encoder import Encoder
from modelsel.design.variables import Variable
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm.likelihoods import Likelihood
from modelsel.numerics.linear.summary import Coefficients, RowSummary, merge, without
from modelsel.numerics.treatments import Treatments
from modelsel.resampling.folds import DEFAULT_FOLDS, MOST_NESTED_FOLDS, Dependence, Folds, numbered
from modelsel.resampling.parallel import run_each
from modelsel.resampling.sweeps import PIECE_CELLS, Task, added, fold_deviances, outcomes_of, sum_over

Outcome = TypeVar("Outcome")

# Summaries up to this many cells are kept, so that every method tuned on these rows shares them.
CACHED_CELLS = 2_000_000
CACHED_FOLD_CELLS = 6_000_000
# Below this many multiplications a fold is over before a thread would pay for itself.
THREADED_WORK = 1e8
SUBTRACT_FROM = 300


@dataclass(frozen=True, eq=False)
class Rows:
    """`index` picks rows of `design`; `dependence` and `folds` run parallel to `index`.

    `given` says that the user chose the folds, which are then also respected inside each training set.
    `treatments` are those of the spectra that `--preprocess` leaves to choose from, if it was given.
    `is_rerun` marks an outer fold or a resample, of whose analysis nothing is read but the chosen model.
    """

    design: Design
    index: Indices
    dependence: Dependence
    folds: Folds
    seed: int
    given: bool = False
    jobs: int | None = None
    treatments: tuple[Treatments, ...] = ()
    is_rerun: bool = False
    _summaries: dict[int | None, tuple[RowSummary, RowSummary]] = field(default_factory=dict, init=False, repr=False)
    # True where the design holds only a sample of the rows that the summaries cover.
    is_sample: ClassVar[bool] = False

    @property
    def width(self) -> int:
        return self.design.width

    @property
    def picker(self) -> Indices | slice:
        """`index`, or a slice where that picks the same rows without copying them."""
        return slice(None) if np.array_equal(self.index, np.arange(len(self.design))) else self.index

    @property
    def is_wide(self) -> bool:
        return not self.is_sample and self.width + self.design.encoder.intercept >= len(self.index)

    @property
    def totals(self) -> RowSummary:
        """All these rows, about their means."""
        return self._whole()[0]

    @property
    def summary(self) -> RowSummary:
        """All these rows, ready to be fitted."""
        return self._whole()[1]

    def _whole(self) -> tuple[RowSummary, RowSummary]:
        if None in self._summaries:
            return self._summaries[None]
        totals = self.design.summarise(self.index) if self.blocks is None else merge(self.blocks[0])
        both = totals, self._fittable(totals)
        # A wide summary is only a centred copy of the data: cheap to make again, and too large to keep.
        if not totals.is_wide or totals.root.size <= CACHED_CELLS:
            self._summaries[None] = both
        return both

    @cached_property
    def blocks(self) -> list[list[RowSummary]] | None:
        """Each fold of each repeat reduced once, where folds are tall enough for that to save work."""
        folds, width = self.folds, self.width
        if self.design.learns or not folds.is_partition or len(self.index) < max(4 * folds.blocks * width, 5000):
            return None
        cells = [self.index[folds.test(r, fold)] for r in range(folds.repeats) for fold in range(folds.blocks)]
        flat = run_each(self.design.summarise, cells, self._jobs, "Summarising the folds")
        return [flat[start : start + folds.blocks] for start in range(0, len(flat), folds.blocks)]

    def across_folds(self, score: Callable[[int, RowSummary, RowSummary], Outcome]) -> list[Outcome]:
        """`score(number, training summary, test summary)` for each split."""
        _ = self.blocks  # before any thread can race for it
        numbers = range(len(self.folds.splits))
        return run_each(lambda number: score(number, *self.pair(number)), numbers, self._jobs, "Cross-validating")

    def pair(self, number: int) -> tuple[RowSummary, RowSummary]:
        if number in self._summaries:
            return self._summaries[number]
        repeat, fold = self.folds.splits[number]
        if self.blocks is None:
            train = self.train_index(number)
            design = self.design.learnt_from(train)
            test = design.summarise(self.test_index(number))
            rest = without(self.totals, test) if self._subtracts else None
            pair = self._fittable(rest or design.summarise(train)), test
        else:
            blocks = self.blocks[repeat]
            pair = (
                self._fittable(merge(blocks[:fold] + ([] if self.folds.ordered else blocks[fold + 1 :]))),
                blocks[fold],
            )
        if pair[0].root.size * len(self.folds.splits) <= CACHED_FOLD_CELLS:
            self._summaries[number] = pair
        return pair

    def sweep(self, task: Task, repeat: int = 0) -> list[list[Floats]]:
        """One pass over the rows: the task's sums for each fold of a repeat."""
        x, outcomes, labels = self.design.x, outcomes_of(self.design), self.folds.labels[repeat]

        def one(fold: int) -> list[Floats]:
            return sum_over(task, fold, x, outcomes, self.index[labels == fold])

        return run_each(
            one, range(self.folds.blocks), self.jobs if x.size > PIECE_CELLS else 1, "Passing over the rows"
        )

    def mean_deviances(self, likelihood: Likelihood, models: Coefficients) -> Floats:
        every = dict.fromkeys(range(self.folds.blocks), models)
        return added(self.sweep(partial(fold_deviances, likelihood, every)))[0] / self.totals.weight

    def train_index(self, number: int) -> Indices:
        return self.index[self.folds.train(*self.folds.splits[number])]

    def test_index(self, number: int) -> Indices:
        return self.index[self.folds.test(*self.folds.splits[number])]

    def test_weight(self, number: int) -> float:
        index = self.test_index(number)
        return len(index) if self.design.weights is None else float(self.design.weights[index].sum())

    def test_loss(self, number: int, trained: "Rows", model: Coefficients, design: Design, predicted: Floats) -> float:
        """The mean loss on a split's test rows of a `model` fitted to `trained`, which `predicted` the `design`'s."""
        return design.mean_loss(predicted, self.test_index(number))

    def null_model(self) -> Coefficients:
        """The intercept alone."""
        design, index = self.design, self.index
        if design.offset is None or design.family.is_gaussian:
            mean = self.totals.mean[-1:]
            if not design.family.is_gaussian and not design.family.likelihood.variance(mean).any():
                # Early rows may hold no event. Half of one keeps the model from certainty, as Firth's estimate does.
                mean = np.abs(mean - 0.5 / (self.totals.count + 1))
            intercept = design.family.null_intercept(mean, None, None)
        else:
            intercept = design.family.null_intercept(design.y[index], design.weights_of(index), design.offset[index])
        return Coefficients(np.array([intercept]), np.empty((1, 0)), np.empty(0, dtype=np.intp))

    def training(self, number: int) -> "Rows":
        repeat, fold = self.folds.splits[number]
        return self.subset(self.folds.train(repeat, fold), repeat)

    def subset(self, positions: Indices, repeat: int = 0) -> "Rows":
        """Some of these rows, with folds and transforms of their own. A row drawn twice stays in one fold."""
        index, dependence = self.index[positions], self.dependence.of(positions)
        labels = numbered(self.folds.labels[repeat, positions]) if self.given else None
        together = Dependence(labels) if labels is not None and labels.max() >= 1 else dependence
        folds = together.inner_folds(max(self.folds.count, 5), self.seed + 1)
        design = self.design.learnt_from(index)
        return replace(self, design=design, index=index, dependence=dependence, folds=folds, is_rerun=True)

    def bootstrap(self, number: int) -> "Rows":
        return self.subset(self.dependence.bootstrap(np.random.default_rng([self.seed % 2**64, number])))

    def for_assessment(self) -> "Rows":
        """These rows with few enough folds to rerun a whole procedure in each."""
        if self.folds.count <= MOST_NESTED_FOLDS:
            return self
        dependence = Dependence(self.folds.labels[0]) if self.given else self.dependence
        return replace(self, folds=dependence.inner_folds(DEFAULT_FOLDS, self.seed))

    def encoded_by(self, encoder: Encoder) -> "Rows":
        """The same rows and folds with other terms, whose transforms learn from these rows alone."""
        return replace(self, design=self.design.encoded_by(encoder, self.picker))

    def with_response(self, response: Variable) -> "Rows":
        """The same rows and folds with another transform of the response."""
        return replace(self, design=self.design.with_response(response, self.index))

    def _fittable(self, summary: RowSummary) -> RowSummary:
        return summary if self.design.encoder.intercept else summary.through_origin()

    @property
    def _subtracts(self) -> bool:
        """Whether taking a fold out of the whole is worth trying, in place of summarising the other folds."""
        is_complement = self.folds.is_partition and not self.folds.ordered
        return self.width > SUBTRACT_FROM and is_complement and not (self.is_wide or self.design.learns)

    @property
    def _jobs(self) -> int | None:
        count, width = len(self.index), self.width
        # A wide fold is as large as the data, so only one is held at a time.
        return self.jobs if count > width and count * width**2 >= THREADED_WORK else 1
