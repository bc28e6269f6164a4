"""Cut rows into folds and holdouts without parting the rows that belong together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import floor
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats, Indices
from modelsel.resampling.samplers import NumpySampler, RSampler, Sampler, draw_folds

DEFAULT_FOLDS = 10
# Nested work grows with the square of the folds, so beyond this many it falls back on the default.
MOST_NESTED_FOLDS = 20


@dataclass(frozen=True, eq=False)
class Folds:
    """`labels` has a row for each repeat, numbering the folds from 0.

    If `ordered`, fold 0 only trains, and each later fold is predicted from those before it.
    """

    labels: Indices
    ordered: bool = False
    # Whether `labels` alone say which rows train and which are predicted.
    is_partition: ClassVar[bool] = True

    @property
    def blocks(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def count(self) -> int:
        """The folds that are predicted in one repeat."""
        return self.blocks - self.ordered

    @property
    def repeats(self) -> int:
        return len(self.labels)

    @property
    def splits(self) -> list[tuple[int, int]]:
        return [(repeat, fold) for repeat in range(self.repeats) for fold in range(self.ordered, self.blocks)]

    @property
    def test_to_train(self) -> float:
        """About how many rows a split predicts for each that it trains on."""
        return 2 / (3 * self.count) if self.ordered else 1 / (self.count - 1)

    def test(self, repeat: int, fold: int) -> Indices:
        return np.flatnonzero(self.labels[repeat] == fold)

    def train(self, repeat: int, fold: int) -> Indices:
        return np.flatnonzero(self.labels[repeat] < fold if self.ordered else self.labels[repeat] != fold)


@dataclass(frozen=True, eq=False)
class ListedFolds(Folds):
    """Any `pairs` of training and test rows. A row's label is the last split that predicts it, counted from 1."""

    pairs: Sequence[tuple[Indices, ...]] = ()
    is_partition = False

    @staticmethod
    def of(pairs: Sequence[tuple[Indices, ...]], rows: int) -> Folds:
        """Ordinary folds if the pairs are such, once or repeated."""
        count = int(np.searchsorted(np.cumsum([len(test) for _, test in pairs]), rows)) + 1
        labels, last = np.full((-(-len(pairs) // count), rows), -1), np.zeros((1, rows), dtype=np.intp)
        for number, (_, test) in enumerate(pairs):
            labels[number // count, test], last[0, test] = number % count, number + 1
        is_whole = all(len(train) + len(test) == rows for train, test in pairs)
        if is_whole and labels.min() >= 0 and sum(len(test) for _, test in pairs) == labels.size:
            return Folds(labels)
        return ListedFolds(last, all(train.max() < test.min() for train, test in pairs), pairs)

    @property
    def count(self) -> int:
        return len(self.pairs)

    @property
    def splits(self) -> list[tuple[int, int]]:
        return [(0, number) for number in range(self.count)]

    @property
    def test_to_train(self) -> float:
        return sum(len(test) for _, test in self.pairs) / sum(len(train) for train, _ in self.pairs)

    def test(self, repeat: int, fold: int) -> Indices:
        return self.pairs[fold][1]

    def train(self, repeat: int, fold: int) -> Indices:
        return self.pairs[fold][0]


@dataclass(frozen=True, eq=False)
class ForwardFolds(ListedFolds):
    """Each predicts a whole horizon from all the rows before it, so their test rows may overlap. The horizon is this
    `share` of the times that any predicts."""

    share: float = 1.0

    @property
    def test_to_train(self) -> float:
        return self.share

    @staticmethod
    def ahead(times: Indices, horizon: int, count: int) -> "ForwardFolds":
        """The origins are the latest that leave a horizon, a quarter of one apart, within the later half."""
        last = int(times.max()) + 1 - horizon
        first = max(last - (count - 1) * -(-horizon // 4), min((times.max() + 2) // 2, last - 1))
        if horizon * count <= times.max() // 2:
            first = last - (count - 1) * horizon
        origins = np.unique(np.linspace(first, last, count).round().astype(int))
        pairs = [(np.flatnonzero(times < o), np.flatnonzero((times >= o) & (times < o + horizon))) for o in origins]
        labels = np.searchsorted(origins, times, side="right")[None]
        return ForwardFolds(labels, True, pairs, horizon / (last + horizon - first))


@dataclass(frozen=True, eq=False, repr=False)
class PositionPairs:
    """Training and test rows as the user listed them: by position, or by a mask, in the table as it was passed."""

    pairs: Sequence[Any]

    def among(self, used: Indices, rows: int) -> list[tuple[Indices, ...]]:
        """Renumbered for the `used` ones of the table's `rows`."""
        places = np.full(rows, -1)
        places[used] = np.arange(len(used))
        try:
            found = [(places[np.asarray(train)], places[np.asarray(test)]) for train, test in self.pairs]
        except (IndexError, TypeError, ValueError) as error:
            raise InputError(f"Each split must be a pair of positions among the {rows:,} rows: {error}") from error
        return [tuple(np.sort(part[part >= 0]) for part in pair) for pair in found]


def splitter_if_pairs(folds: Any) -> Any:
    folds = list(folds) if isinstance(folds, Iterator) else folds
    is_listed = isinstance(folds, list | tuple) or (isinstance(folds, np.ndarray) and folds.ndim > 1)
    has_pairs = is_listed and any(isinstance(split, list | tuple | np.ndarray) and len(split) > 1 for split in folds)
    return PositionPairs(folds) if has_pairs else folds


@dataclass(frozen=True, eq=False)
class Dependence:
    """Rows that share a number in `units` stay together. If `ordered`, the numbers also rise with time.

    `events` number the classes of a response, which are then spread evenly over folds and holdouts that are drawn at
    random. `groups` are those that were named or found, which standard errors cluster by; `units` also join exact
    copies. `group` and `time` name what gave those. `is_found` says that the user did not name the groups.
    """

    units: Indices
    ordered: bool = False
    events: Floats | None = None
    groups: Indices | None = None
    group: str | None = None
    time: str | None = None
    is_found: bool = False
    horizon: int = 0  # how many times ahead a forecast is judged

    @property
    def column(self) -> str | None:
        """What decides the folds."""
        return self.time or self.group

    def of(self, rows: Indices) -> "Dependence":
        events = None if self.events is None else self.events[rows]
        groups = None if self.groups is None else numbered(self.groups[rows])
        return replace(self, units=np.unique(self.units[rows], return_inverse=True)[1], events=events, groups=groups)

    @property
    def count(self) -> int:
        return int(self.units.max()) + 1

    @property
    def most_folds(self) -> int:
        return self.count - self.count // 2 if self.ordered else self.count

    def folds(self, count: int, repeats: int, sampler: Sampler) -> Folds:
        if self.count < 2:
            raise InputError("Too few distinct rows, groups or times are left to cross-validate.")
        if self.ordered:
            # The first half only trains: a fit to a handful of rows would otherwise decide the tuning.
            later = self.units - self.count // 2
            return Folds(np.where(later < 0, 0, 1 + later * count // self.most_folds)[None], ordered=True)
        if count == self.count:
            return Folds(self.units[None])
        return Folds(np.array([self._dealt(count, sampler)[self.units] for _ in range(repeats)]))

    def _dealt(self, count: int, sampler: Sampler) -> Indices:
        if self.events is None:
            return draw_folds(sampler, self.count, count)
        return np.argsort(self._by_class(sampler)[0]) % count

    def _by_class(self, sampler: Sampler) -> tuple[Indices, Floats]:
        """The units by rising share of events, and otherwise at random; and those shares."""
        shares = np.bincount(self.units, self.events) / np.bincount(self.units)
        order = np.lexsort((sampler.sample(self.count, self.count), shares))
        return order, shares[order]

    def inner_folds(self, count: int, seed: int) -> Folds:
        wanted = count if count <= MOST_NESTED_FOLDS else DEFAULT_FOLDS
        return self.folds(min(wanted, self.most_folds), 1, NumpySampler(seed))

    def holdout(self, fraction: float, sampler: Sampler, as_drawn: bool) -> tuple[Indices, Indices]:
        """Training rows, as near to `fraction` of all as whole units allow, and the rest.

        `as_drawn`, for rows that are each their own unit, keeps them in the order of R's x[sample(...), ].
        """
        # 90 * 0.7 falls just short of 63, and R's floor() takes it as it is.
        wanted = floor(len(self.units) * fraction + (0 if isinstance(sampler, RSampler) else 1e-9))
        order = np.arange(self.count) if self.ordered else sampler.sample(self.count, min(wanted, self.count))
        if self.events is not None and not self.ordered:
            order, shares = self._by_class(sampler)
            # Each stratum's units are spaced evenly along the order, so that any first part has its share of them.
            strata = pd.Series(sampler.sample(self.count, self.count)).groupby(np.ceil(shares * 4))
            order = order[np.argsort(((strata.rank() - 0.5) / strata.transform("size")).to_numpy(), kind="stable")]
        taken = order[np.cumsum(np.bincount(self.units)[order]) <= wanted]
        training = np.isin(self.units, taken)
        return taken if as_drawn else np.flatnonzero(training), np.flatnonzero(~training)

    def bootstrap(self, generator: np.random.Generator) -> Indices:
        """Rows drawn with replacement a unit at a time or, in time order, a run of units at a time."""
        blocks = self.units // round(self.count ** (1 / 3)) if self.ordered else self.units
        count = int(blocks.max()) + 1
        draws = np.bincount(generator.integers(count, size=count), minlength=count)
        return np.repeat(np.arange(len(blocks)), draws[blocks])


def numbered(values: object) -> Indices:
    """0, 1, … for the distinct values, in their sorted order."""
    return np.asarray(pd.factorize(pd.Series(values), sort=True)[0], dtype=np.intp)
