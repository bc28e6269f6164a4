"""The best models that a search over subsets has met so far, in any family."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from modelsel.numerics.arrays import Mask
from modelsel.numerics.linear.summary import RowSummary
from modelsel.numerics.subsets.criteria import Criterion
from modelsel.numerics.subsets.stepwise import TIE, Visit, Walk, greedy_sequence, step, supports_full_start
from modelsel.numerics.subsets.terms import TermStructure


class Budget(NamedTuple):
    max_size: int
    effort: float
    seed: int


@dataclass(frozen=True, eq=False)
class Subsets:
    by_size: list[Visit]
    best: Visit
    proven: bool


class Incumbents(ABC):
    """The closest fit so far at each size up to `largest`, and the best model so far by the criterion."""

    def __init__(self, summary: RowSummary, structure: TermStructure, criterion: Criterion, largest: int) -> None:
        self.summary, self.structure, self.criterion, self.largest = summary, structure, criterion, largest
        self.by_size: dict[int, Visit] = {}
        self.scored: dict[bytes, Visit] = {}
        self.best = self.score(structure.kept)
        self.offer(self.best)

    @abstractmethod
    def measure(self, model: Mask) -> Visit: ...

    @abstractmethod
    def walk(self, start: Mask) -> Walk: ...

    def score(self, model: Mask) -> Visit:
        if model.tobytes() not in self.scored:
            self.scored[model.tobytes()] = self.measure(model.copy())
        return self.scored[model.tobytes()]

    def offer(self, visit: Visit) -> None:
        size = int(visit.model.sum())
        if size > self.largest or (visit.rank >= self.summary.count and self.by_size):
            return
        if size not in self.by_size or visit.misfit < self.by_size[size].misfit * (1 - 1e-12):
            self.by_size[size] = visit
        gain = self.criterion(self.best.misfit, self.best.rank) - self.criterion(visit.misfit, visit.rank)
        if gain > TIE or (gain >= -TIE and size < self.best.model.sum()):
            self.best = visit

    def offer_greedy_paths(self) -> None:
        """Forward, backward and stepwise, so that the answer is never worse than theirs."""
        kept, everything = self.structure.kept, np.ones(len(self.structure), dtype=bool)
        visits = list(islice(greedy_sequence(self.walk(kept), True), self.largest + 1))
        visits += step(self.walk(kept), self.criterion, True, True)
        if supports_full_start(self.summary, self.criterion):
            visits += greedy_sequence(self.walk(everything), False)
            visits += step(self.walk(everything), self.criterion, True, True)
        for visit in visits:
            self.offer(visit)

    def subsets(self, proven: bool) -> Subsets:
        return Subsets([self.by_size[size] for size in sorted(self.by_size)], self.best, proven)
