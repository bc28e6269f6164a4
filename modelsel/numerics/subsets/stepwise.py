"""Greedy search over terms, with the rules of R's stepAIC."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.summary import RowSummary
from modelsel.numerics.linear.updating import UpdatableFit
from modelsel.numerics.subsets.criteria import Criterion
from modelsel.numerics.subsets.terms import TermStructure

# Scores closer than this are a tie, which goes to staying put and then to the earlier term.
TIE = 1e-8
# Additions stop while this many residual degrees of freedom remain; nearer saturation the criteria run to −∞.
SPARE_ROWS = 2


@dataclass(frozen=True, eq=False)
class Visit:
    """A model on a search's way. `term` is the one that moved to reach it; `rank` counts the intercept.

    `misfit` is what the criterion takes: the residual sum of squares for least squares, and else −2·log-likelihood.
    """

    term: int | None
    model: Mask
    misfit: float
    rank: int
    deviance: float


class Walk:
    """A model that moves one term at a time."""

    def __init__(self, summary: RowSummary, structure: TermStructure, start: Mask) -> None:
        self.summary, self.structure, self.model = summary, structure, start.copy()
        self.fit = UpdatableFit(summary, structure.columns_in(start))

    def here(self, term: int | None = None) -> Visit:
        return Visit(term, self.model.copy(), self.fit.rss, self.fit.rank + self.summary.has_intercept, self.fit.rss)

    def move(self, term: int) -> Visit:
        (self.fit.drop if self.model[term] else self.fit.add)(self.structure.columns_of(term))
        self.model[term] = not self.model[term]
        return self.here(term)

    def options(
        self, adding: bool, dropping: bool, criterion: Criterion | None = None
    ) -> tuple[Indices, Floats, Indices]:
        """The terms that may move, drops first, with the RSS and the rank that each move gives.

        A walk to which pricing is costly may give infinity for a move that cannot be the best by `criterion`.
        """
        structure, fit = self.structure, self.fit
        drops = np.flatnonzero(structure.droppable(self.model) & dropping)
        terms = np.append(drops, np.flatnonzero(structure.addable(self.model) & adding))
        rss, change = (values[structure.starts[terms]] for values in fit.single_moves())
        for place in np.flatnonzero((structure.widths[terms] > 1) | (self.model[terms] & bool(fit.aliased))):
            price = fit.after_drop if place < len(drops) else fit.after_add
            rss[place], change[place] = price(structure.columns_of(terms[place]))
        rank = fit.rank + self.summary.has_intercept + change
        allowed = self.model[terms] | (rank <= self.summary.count - SPARE_ROWS) | (change == 0)
        return terms[allowed], rss[allowed], rank[allowed]

    def every_option(self, adding: bool, dropping: bool) -> tuple[Indices, Floats, Indices]:
        """The `options`, each with its price however unpromising."""
        terms, misfits, ranks = self.options(adding, dropping)
        for place in np.flatnonzero(np.isinf(misfits)):
            misfits[place] = self.price(int(terms[place]))
        return terms, misfits, ranks

    def price(self, term: int) -> float:
        """The misfit after that term's move."""
        columns = self.structure.columns_of(term)
        return float((self.fit.after_drop if self.model[term] else self.fit.after_add)(columns)[0])


def step(walk: Walk, criterion: Criterion, adding: bool, dropping: bool) -> list[Visit]:
    """The start, then each single add or drop that lowers the criterion most, until none does."""
    trace = [walk.here()]
    seen = {walk.model.tobytes()}
    while True:
        now = trace[-1]
        terms, rss, rank = walk.options(adding, dropping, criterion)
        idle = rank == now.rank
        if len(redundant := terms[idle & walk.model[terms]]):
            trace.append(walk.move(int(redundant[-1])))
            continue
        scores = np.where(idle, np.inf, criterion(rss, rank))
        if not len(terms) or not scores.min() < criterion(now.misfit, now.rank) - TIE:
            return trace
        visit = walk.move(int(terms[np.argmax(scores <= scores.min() + TIE)]))
        if visit.model.tobytes() in seen:  # only rounding, at a nearly perfect fit, can lead back
            return trace
        seen.add(visit.model.tobytes())
        trace.append(visit)


def tested(criterion: Criterion, now: Visit, misfits: Floats, ranks: Indices) -> tuple[Floats, Floats]:
    """The statistic and p-value of each move from `now`, whether it adds or drops."""
    smaller, larger = np.maximum(misfits, now.misfit), np.minimum(misfits, now.misfit)
    return criterion.test(smaller, larger, np.abs(ranks - now.rank), np.maximum(ranks, now.rank))


def step_by_p(walk: Walk, criterion: Criterion, enter: float, remove: float) -> list[Visit]:
    """Drop the term of largest p while that is above `remove`, and else add that of least p, if it is below `enter`.
    A model that was met before ends the search."""
    trace = [walk.here()]
    seen = {walk.model.tobytes()}
    while True:
        terms, misfits, ranks = walk.every_option(enter > 0, remove < 1)
        statistics, p = tested(criterion, trace[-1], misfits, ranks)
        ranked = np.lexsort((-statistics, p))
        leaving = [place for place in ranked[::-1] if walk.model[terms[place]] and p[place] > remove]
        entering = [place for place in ranked if not walk.model[terms[place]] and p[place] < enter]
        if not (moves := leaving or entering):
            return trace
        visit = walk.move(int(terms[moves[0]]))
        if visit.model.tobytes() in seen:
            return trace
        seen.add(visit.model.tobytes())
        trace.append(visit)


def greedy_sequence(walk: Walk, adding: bool) -> Iterator[Visit]:
    """Add, or drop, the term that leaves the least RSS for as long as one can move."""
    yield walk.here()
    while len((options := walk.options(adding, not adding))[0]):
        yield walk.move(int(options[0][np.argmin(options[1])]))


def supports_full_start(summary: RowSummary, criterion: Criterion) -> bool:
    """Whether the model with every term leaves residual degrees of freedom and has a finite score."""
    rank = summary.width + summary.has_intercept
    if rank + 2 >= summary.count:
        full = least_squares(summary, np.arange(summary.width))
        rank = len(full.basis) + summary.has_intercept
        if summary.is_wide and full.rss <= summary.rss_floor:  # copied rows saturate a model below n columns
            return False
    return rank < summary.count and bool(np.isfinite(criterion.charge(rank)))
