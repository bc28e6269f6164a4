"""The best model of each size: proved by branch and bound where that is affordable, else found by local search."""

from dataclasses import replace
from itertools import product
from math import comb

import numpy as np

from modelsel.numerics.arrays import Floats, Mask
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.summary import RowSummary
from modelsel.numerics.linear.updating import UpdatableFit
from modelsel.numerics.subsets import branch_and_bound, tabu
from modelsel.numerics.subsets.criteria import Criterion
from modelsel.numerics.subsets.incumbents import Incumbents, Subsets
from modelsel.numerics.subsets.stepwise import SPARE_ROWS, Visit, Walk
from modelsel.numerics.subsets.terms import TermStructure

PROVABLE_TERMS = 45
PROOF_OPERATIONS = 6e9
# The proof holds a copy of the summary for each term.
PROOF_CELLS = 1e7
# Local search holds a square matrix, so a wide design is first cut to about this many promising terms.
POOL_TERMS = 250
TABU_RUNS = 24
# So few terms are tried in every way, which spares a first run the compiling of the search.
LISTED_TERMS = 7
TABU_MOVES = 1500


class _Incumbents(Incumbents):
    """Scored by a fresh QR, which is stable."""

    def measure(self, model: Mask) -> Visit:
        fit = least_squares(self.summary, self.structure.columns_in(model))
        return Visit(None, model, fit.rss, len(fit.basis) + self.summary.has_intercept, fit.rss)

    def walk(self, start: Mask) -> Walk:
        return Walk(self.summary, self.structure, start)

    def size_rss(self) -> Floats:
        """The RSS to beat at each size; negative where the kept terms rule the size out."""
        smallest = self.structure.kept.sum()
        values = [self.by_size[s].misfit if s in self.by_size else np.inf for s in range(self.largest + 1)]
        return np.where(np.arange(self.largest + 1) < smallest, -1.0, np.array(values) * (1 - 1e-12))


def best_subsets(
    summary: RowSummary, structure: TermStructure, criterion: Criterion, max_size: int, effort: float, seed: int
) -> Subsets:
    """`effort` multiplies the budgets, which count operations and moves, so that a run repeats."""
    found = _Incumbents(summary, structure, criterion, max_size)
    found.offer_greedy_paths()
    # The greedy paths may spend the rows on wide factors, where more terms of fewer columns would have fitted.
    reachable = int(structure.kept.sum()) + _most_rank(found)
    found.largest = max(max(found.by_size), min(max_size, reachable))

    # On a wide design every large model fits perfectly, so the bounds prune nothing.
    few_models = comb(len(structure), min(found.largest, len(structure) // 2)) <= 5e6
    fits = (len(structure) + 2) * summary.root.size <= PROOF_CELLS
    provable = fits and (few_models or (len(structure) <= PROVABLE_TERMS and not summary.is_wide))
    if len(structure) <= LISTED_TERMS:
        return _every_model(found)
    proven = provable and _prove(found, int(PROOF_OPERATIONS * effort))
    if not proven:
        _explore(found, max(round(TABU_RUNS * effort), 1), np.random.default_rng(seed))
    return found.subsets(proven)


def _every_model(found: _Incumbents) -> Subsets:
    structure, most = found.structure, _most_rank(found) + found.summary.has_intercept
    for model in map(np.array, product((False, True), repeat=len(structure))):
        is_whole = np.array_equal(structure.completed(model | structure.kept), model)
        if is_whole and model.sum() <= found.largest and (visit := found.score(model)).rank <= most:
            found.offer(visit)
    return found.subsets(True)


def _most_rank(found: _Incumbents) -> int:
    """The largest rank, intercept aside, that a search may reach."""
    summary = found.summary
    reached = max(visit.rank for visit in found.by_size.values())
    return min(summary.width, max(summary.count - SPARE_ROWS, reached) - summary.has_intercept)


def _prove(found: _Incumbents, budget: int) -> bool:
    summary, structure = found.summary, found.structure
    size_rss, rank_rss = found.size_rss(), np.full(_most_rank(found) + 1, np.inf)
    for visit in found.by_size.values():
        tail = rank_rss[visit.rank - summary.has_intercept :]
        np.minimum(tail, visit.misfit * (1 - 1e-12), out=tail)
    for bounds in (size_rss, rank_rss):  # a perfect fit cannot be beaten, however the rounding falls
        bounds[(bounds >= 0) & (bounds <= summary.rss_floor)] = 0.0
    size_models, rank_models = (np.zeros((len(bounds), len(structure)), bool) for bounds in (size_rss, rank_rss))
    problem = branch_and_bound.Problem(
        structure.starts, summary.alias_floors, structure.outer, structure.inner, structure.kept
    )
    records = branch_and_bound.Records(size_rss, size_models, rank_rss, rank_models)
    proven = branch_and_bound.search(summary.root, problem, records, budget)
    for model in (*size_models, *rank_models):
        if model.any():
            found.offer(found.score(model))
    return proven


def _pool(found: _Incumbents) -> Mask:
    """The incumbents' terms, topped up with those most correlated with the response."""
    summary, structure = found.summary, found.structure
    pool = found.best.model.copy()
    for visit in found.by_size.values():
        pool |= visit.model
    strength = np.abs(summary.root[:, -1] @ summary.root[:, :-1]) / np.maximum(summary.norms[:-1], 1e-300)
    ranked = np.argsort(-np.maximum.reduceat(strength, structure.starts[:-1]), kind="stable")
    pool[ranked[~pool[ranked]][: max(POOL_TERMS - pool.sum(), POOL_TERMS // 5)]] = True
    return structure.completed(pool)


def _explore(found: _Incumbents, runs: int, rng: np.random.Generator) -> None:
    pool = _pool(found)
    summary = found.summary.restricted_to(found.structure.columns_in(pool))
    structure = found.structure.restricted_to(pool)
    links = (structure.outer, structure.inner, structure.kept)
    ranks = np.arange(_most_rank(found) + 1) + summary.has_intercept
    size_rss = found.size_rss()
    size_models = np.zeros((len(size_rss), len(structure)), dtype=bool)
    # A move sweeps the whole matrix, and first prices each factor by sweeping every one of its columns.
    widths = np.diff(structure.starts).astype(float)
    work = summary.width**2 + np.sum(widths[widths > 1] ** 3)
    moves = int(TABU_MOVES * min(1.0, 150**2 / work)) + min(len(structure), 50)

    def offer(model: Mask) -> None:
        whole = np.zeros(len(pool), dtype=bool)
        whole[pool] = model
        found.offer(found.score(whole))

    sizes = sorted(found.by_size)
    for run in range(runs):
        # Most runs chase the criterion. Every fourth takes another penalty, to improve the table's other sizes.
        criterion = found.criterion
        if run % 4 == 3:
            criterion = replace(criterion, penalty=float(np.exp(rng.uniform(0, 3.5))))
        near = found.best.model.sum() * rng.uniform(0.6, 1.4)
        model = (found.best if run % 2 == 0 else found.by_size[min(sizes, key=lambda s: abs(s - near))]).model[pool]
        for _ in range(rng.integers(model.sum() // 2 + 1) if run else 0):
            if len(droppable := np.flatnonzero(structure.droppable(model))):
                model[rng.choice(droppable)] = False
        fit = UpdatableFit(summary, structure.columns_in(model))
        swept = np.isin(np.arange(summary.width), fit.basis)
        multipliers = np.exp(np.minimum(criterion.charge(ranks) / summary.count, 600))
        tenures = rng.integers(2, max(len(structure) // 6, 3) + 1, moves).astype(np.intp)
        offer(
            tabu.wander(
                fit.swept(), swept, model, structure.starts, summary.alias_floors, *links,
                multipliers, tenures, size_rss, size_models,
            )
        )  # fmt: skip
    for model in size_models:
        if model.any():
            offer(model)
