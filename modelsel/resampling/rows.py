"""The rows that a procedure may learn from. Rerunning it on a fold or a resample is handing it other `Rows`."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import takewhile
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from modelsel.design import Design, Encoder, Variable
from modelsel.errors import InputError
from modelsel.families import Family
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.summary import RowSummary, merge, without
from modelsel.numerics.treatments import Treatments
from modelsel.resampling.folds import DEFAULT_FOLDS, MOST_NESTED_FOLDS, Dependence, Folds, numbered
from modelsel.resampling.parallel import active_client, run_apart, run_each
from modelsel.resampling.parts import PIECE_CELLS, DesignPart, Task, sum_over

Outcome = TypeVar("Outcome")

# Summaries up to this many cells are kept, so that every method tuned on these rows shares them.
CACHED_CELLS = 2_000_000
CACHED_FOLD_CELLS = 8_000_000
# Below this many multiplications a fold is over before a thread would pay for itself.
THREADED_WORK = 1e8
# Past this width, taking a fold out of the whole is quicker than summarising the other folds.
SUBTRACT_FROM = 300
TALL_ROWS, TALL_ROWS_PER_TERM, TALL_ROWS_PER_COLUMN = 1500, 30, 8
FEWEST_INNER_FOLDS = 5
AMPLE_ROWS = 300
AMPLE_ROWS_PER_COLUMN = 15


class Fold(NamedTuple):
    """A split's rows, under steps that were learnt from its training rows alone."""

    train: DesignPart
    test: DesignPart


@dataclass(frozen=True, eq=False)
class Rows:
    """`index` picks rows of `design`; `dependence` and `folds` run parallel to `index`.

    `given` says that the user chose the folds, which are then also respected inside each training set.
    `treatments` are those of the spectra that `--preprocess` leaves to choose from, if it was given.
    `is_rerun` marks an outer fold or a resample, of whose analysis nothing is read but the chosen model.
    `shrinks_groups` says that the aim is prediction, so that any groups get intercepts.
    `has_limits` lets a model learn a floor, a cap and a straight tail from these rows.
    `obstacle` says why these rows cannot be cross-validated, if they cannot.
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
    shrinks_groups: bool = False
    has_limits: bool = False
    obstacle: str | None = None
    # Rows of which these have other terms or another response, and whose learnt steps they share.
    base: "Rows | None" = field(default=None, repr=False)
    _kept: dict[tuple[str, int], Any] = field(default_factory=dict, init=False, repr=False)

    # True where the design holds only a sample of the rows that the summaries cover.
    is_sample: ClassVar[bool] = False

    @property
    def width(self) -> int:
        return self.design.width

    @property
    def count(self) -> int:
        return len(self.index)

    def can_serve(self, streamed_families: tuple[type[Family], ...]) -> bool:
        """Whether a method that fits only those families out of core can have these rows."""
        return True

    def mean_loss(
        self, index: Indices, predictor: Any, own: Design, predicted: Floats, scored: Design | None = None
    ) -> float:
        """Of some rows that a `predictor` of the design `own` has `predicted`, in the units of `scored`."""
        return (scored or own).mean_loss(predicted, index)

    def side_by_side(self, task: Callable[[Any], Outcome], items: Sequence[Any], activity: str) -> list[Outcome]:
        """Run whole fits on all the cores, or on a cluster."""
        if active_client() is not None:
            return run_each(task, items, self.jobs, activity, cluster=True)
        return run_apart(task, items, self.jobs, activity)

    def digest(self) -> str:
        """SHA-256 of the values that are modelled."""
        digest = hashlib.sha256(np.ascontiguousarray(self.design.y).data)
        digest.update(np.ascontiguousarray(self.design.x).data)
        return digest.hexdigest()

    @property
    def picker(self) -> Indices | slice:
        return self.design.picker(self.index)

    @property
    def has_group_intercepts(self) -> bool:
        return self.shrinks_groups and self.design.keys is not None and self.dependence.groups is not None

    @property
    def is_tall(self) -> bool:
        """Whether there are so many rows that every way to fit a line gives much the same one."""
        return self.count >= max(
            TALL_ROWS, TALL_ROWS_PER_TERM * len(self.design.encoder.terms), TALL_ROWS_PER_COLUMN * self.width
        )

    @property
    def is_ample(self) -> bool:
        """Whether a rerun would tune much the same on fewer folds."""
        return self.is_tall or self.count >= max(AMPLE_ROWS, AMPLE_ROWS_PER_COLUMN * self.width)

    @property
    def is_wide(self) -> bool:
        return self.width + self.design.encoder.intercept >= len(self.index)

    @property
    def whole(self) -> DesignPart:
        """All these rows. A wide summary is only a centred copy of the data, and too large to keep."""
        cells = len(self.index) * self.width if self.is_wide else 0
        summarise = partial(merge, self.blocks[0]) if self.blocks else None
        return self._keep("whole", 0, cells <= CACHED_CELLS, lambda: self.part(self.design, self.index, summarise))

    @property
    def totals(self) -> RowSummary:
        return self.whole.totals

    @property
    def summary(self) -> RowSummary:
        return self.whole.summary

    @cached_property
    def blocks(self) -> list[list[RowSummary]] | None:
        """Each fold of each repeat reduced once, where folds are tall enough for that to save work."""
        folds, width = self.folds, self.width
        if self.design.learns or not folds.is_partition or len(self.index) < max(4 * folds.blocks * width, 5000):
            return None
        cells = [self.index[folds.test(r, fold)] for r in range(folds.repeats) for fold in range(folds.blocks)]
        flat = run_each(self.design.summarise, cells, self._jobs, "Summarising the folds")
        return [flat[start : start + folds.blocks] for start in range(0, len(flat), folds.blocks)]

    def fold(self, number: int) -> Fold:
        """A split, prepared once for every method if the memory allows. Steps are learnt again nowhere else."""
        if self.obstacle:
            raise InputError(self.obstacle)
        cells = min(len(self.index), self.width) * self.width + self.design.learns * len(self.design) * self.width
        fits = cells * len(self.folds.splits) <= CACHED_FOLD_CELLS
        return self._keep("fold", number, fits, lambda: self._fold(number))

    def _fold(self, number: int) -> Fold:
        (repeat, fold), train, test = self.folds.splits[number], self.train_index(number), self.test_index(number)
        if self.base is None or not self.design.learns:
            design = self.design.learnt_from(train)
        else:
            shared = self.base.fold(number).train.design.with_response(self.design.response, train)
            encoder, known = self.design.encoder, self.base._steps_shared_with(self.design.encoder)
            encoder = replace(encoder, steps=[*shared.encoder.steps[:known], *encoder.steps[known:]])
            is_same = self.design.encoder is self.base.design.encoder
            design = shared if is_same else shared.encoded_by(encoder, train, known)
            design = design if design.family is self.design.family else replace(design, family=self.design.family)

        if self.blocks is None:
            held = self.part(design, test)
            is_complement = self.folds.is_partition and not self.folds.ordered
            if self.width <= SUBTRACT_FROM or not is_complement or self.is_wide or design.learns:
                return Fold(self.part(design, train), held)
            whole = self.totals
            return Fold(self.part(design, train, lambda: without(whole, held.totals) or design.summarise(train)), held)
        blocks = self.blocks[repeat]
        others = blocks[:fold] + ([] if self.folds.ordered else blocks[fold + 1 :])
        return Fold(self.part(design, train, partial(merge, others)), self.part(design, test, lambda: blocks[fold]))

    def part(self, design: Design, index: Indices, summarise: Callable[[], RowSummary] | None = None) -> DesignPart:
        return DesignPart(design, index, summarise or partial(design.summarise, index))

    def kept_as(self, kind: str, derive: Callable[["Rows"], "Rows"]) -> "Rows":
        """Rows that follow from these, made once for every method."""
        return self._keep(kind, 0, True, partial(derive, self))

    def _keep(self, kind: str, number: int, fits: bool, make: Callable[[], Outcome]) -> Outcome:
        found = self._kept[kind, number] if (kind, number) in self._kept else make()
        return self._kept.setdefault((kind, number), found) if fits else found

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": {}}

    def across_folds(self, score: Callable[[int, Fold], Outcome]) -> list[Outcome]:
        _ = self.blocks  # before any thread can race for it
        numbers = range(len(self.folds.splits))
        return run_each(lambda number: score(number, self.fold(number)), numbers, self._jobs, "Cross-validating")

    def sweep(self, task: Task, repeat: int = 0) -> list[list[Floats]]:
        """One pass over the rows: the task's sums for each fold of a repeat."""
        x, outcomes, labels = self.design.x, self.design.outcomes(), self.folds.labels[repeat]

        def one(fold: int) -> list[Floats]:
            return sum_over(task, fold, x, outcomes, self.index[labels == fold])

        jobs = self.jobs if x.size > PIECE_CELLS else 1
        return run_each(one, range(self.folds.blocks), jobs, "Passing over the rows")

    def train_index(self, number: int) -> Indices:
        return self.index[self.folds.train(*self.folds.splits[number])]

    def test_index(self, number: int) -> Indices:
        return self.index[self.folds.test(*self.folds.splits[number])]

    def training(self, number: int) -> "Rows":
        repeat, fold = self.folds.splits[number]
        return self.subset(self.folds.train(repeat, fold), repeat, self.fold(number).train.design)

    def subset(self, positions: Indices, repeat: int = 0, design: Design | None = None) -> "Rows":
        """Some of these rows, with folds and transforms of their own. A row drawn twice stays in one fold."""
        index, dependence = self.index[positions], self.dependence.of(positions)
        labels = numbered(self.folds.labels[repeat, positions]) if self.given else None
        together = Dependence(labels) if labels is not None and labels.max() >= 1 else dependence
        folds = together.inner_folds(
            FEWEST_INNER_FOLDS if self.is_ample else max(self.folds.count, FEWEST_INNER_FOLDS), self.seed + 1
        )
        design = design or self.design.learnt_from(index)
        return replace(self, design=design, index=index, dependence=dependence, folds=folds, is_rerun=True, base=None)

    def bootstrap(self, number: int) -> "Rows":
        return self.subset(self.dependence.bootstrap(np.random.default_rng([self.seed % 2**64, number])))

    def for_assessment(self) -> "Rows":
        """These rows with few enough folds to rerun a whole procedure in each."""
        if self.folds.count <= MOST_NESTED_FOLDS:
            return self
        dependence = Dependence(self.folds.labels[0]) if self.given else self.dependence
        return replace(self, folds=dependence.inner_folds(DEFAULT_FOLDS, self.seed), base=None)

    def encoded_by(self, encoder: Encoder) -> "Rows":
        """The same rows and folds with other terms, whose transforms learn from these rows alone."""
        known = self._steps_shared_with(encoder)
        return replace(self, design=self.design.encoded_by(encoder, self.picker, known), base=self if known else None)

    def with_response(self, response: Variable) -> "Rows":
        """The same rows and folds with another transform of the response."""
        return replace(self, design=self.design.with_response(response, self.index), base=self)

    def with_family(self, family: Family) -> "Rows":
        return (
            self
            if family is self.design.family
            else replace(self, design=replace(self.design, family=family), base=self)
        )

    def _steps_shared_with(self, encoder: Encoder) -> int:
        same = (ours is theirs for ours, theirs in zip(self.design.encoder.steps, encoder.steps, strict=False))
        return len(list(takewhile(bool, same)))

    @property
    def _jobs(self) -> int | None:
        count, width = len(self.index), self.width
        # A wide fold is as large as the data, so only one is held at a time.
        return self.jobs if count > width and count * width**2 >= THREADED_WORK else 1
