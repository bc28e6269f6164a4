"""The generalised linear model of greatest likelihood at each size: proved where that is affordable, else sought."""

import numpy as np

from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.glm.fitting import GlmProblem
from modelsel.numerics.linear.summary import summarise
from modelsel.numerics.subsets.criteria import Criterion
from modelsel.numerics.subsets.glm_moves import FittedTerms, GlmWalk
from modelsel.numerics.subsets.incumbents import Incumbents, Subsets
from modelsel.numerics.subsets.stepwise import TIE, Visit, Walk, supports_full_start
from modelsel.numerics.subsets.terms import TermStructure

PROVABLE_TERMS = 25
# Enough for every subset of 12 terms, even where nothing can be pruned.
PROOF_FITS = 4200
# A wide table soon separates its rows, and larger models then tell nothing apart.
ROWS_PER_TERM = 5


class _GlmIncumbents(Incumbents):
    def __init__(self, problem: GlmProblem, structure: TermStructure, criterion: Criterion, largest: int) -> None:
        self.problem = problem
        super().__init__(problem.summary, structure, criterion, largest)

    def measure(self, model: Mask) -> Visit:
        return FittedTerms(self.problem, self.structure, model).visit()

    def walk(self, start: Mask) -> Walk:
        return GlmWalk(self.problem, self.structure, start)


def best_glm_subsets(
    problem: GlmProblem, structure: TermStructure, criterion: Criterion, max_size: int, effort: float, seed: int
) -> Subsets:
    """`effort` multiplies the budgets, which count fits and moves, so that a run repeats."""
    few_terms = (~structure.kept).sum() <= PROVABLE_TERMS + np.log2(effort)
    if not few_terms and not supports_full_start(problem.summary, criterion):
        max_size = min(max_size, int(structure.kept.sum()) + problem.summary.count // ROWS_PER_TERM)
    found = _GlmIncumbents(problem, structure, criterion, max_size)
    found.offer_greedy_paths()
    proven = bool(few_terms) and _Proof(found, int(PROOF_FITS * effort)).run()
    if not proven:
        _explore(found, effort, seed)
    return found.subsets(proven)


class _Proof:
    """Branch and bound downwards from the full model: dropping terms never raises the likelihood."""

    def __init__(self, found: _GlmIncumbents, budget: int) -> None:
        self.found, self.budget = found, budget

    def run(self) -> bool:
        structure = self.found.structure
        full = FittedTerms(self.found.problem, structure, np.ones(len(structure), dtype=bool))
        self.is_full_rank = len(full.span.basis) == structure.starts[-1]
        return self._below(full, np.flatnonzero(~structure.kept), np.zeros((~structure.kept).sum()))

    def _below(self, node: FittedTerms, free: Indices, inherited: Floats) -> bool:
        """Search the models that lack some of the `free` terms; without each, the misfit is at least `inherited`."""
        structure = self.found.structure
        if np.array_equal(structure.completed(node.model), node.model):
            self.found.offer(node.visit())
        estimates, bounds = node.prospects(free)
        # The last branches are the smallest, so they get the cheapest drops: the dear ones prune the large branches.
        order = np.argsort(-estimates, kind="stable")
        free, bounds = free[order], np.maximum(bounds, inherited)[order]
        for place in reversed(range(len(free))):
            model, rest = node.model.copy(), free[place + 1 :]
            model[free[place]] = False
            if not self._may_win(model, rest, bounds[place], bounds[place + 1 :]):
                continue
            self.budget -= 1
            if self.budget < 0:
                return False
            child, later = node.moved(int(free[place])), bounds[place + 1 :]
            if self._may_win(model, rest, child.misfit, later) and not self._below(child, rest, later):
                return False
        return True

    def _may_win(self, model: Mask, free: Indices, misfit: float, bounds: Floats) -> bool:
        found, structure = self.found, self.found.structure
        staying = model.copy()
        staying[free] = False
        if np.any(structure.completed(staying) & ~model):
            return False
        # For each number of further drops: the least misfit, and the least rank.
        floors = np.maximum(np.append(misfit, np.sort(bounds)), misfit)
        shed = np.append(0, np.cumsum(np.sort(structure.widths[free])[::-1]))
        ranks = (structure.widths[model].sum() - shed) * self.is_full_rank + found.summary.has_intercept
        sizes = model.sum() - np.arange(len(floors))
        records = np.array([found.by_size[size].misfit if size in found.by_size else np.inf for size in sizes])
        beats_best = found.criterion(floors, ranks) < found.criterion(found.best.misfit, found.best.rank) - TIE
        return bool(np.any((sizes <= found.largest) & ((floors < records - TIE) | beats_best)))


def _explore(found: _GlmIncumbents, effort: float, seed: int) -> None:
    """Near the best model the likelihood is that of weighted least squares, whose search proposes models to refit."""
    from modelsel.numerics.subsets.best import best_subsets  # Numba is slow to load

    problem, structure, centre = found.problem, found.structure, None
    while centre is not found.best:
        centre, outcomes = found.best, problem.outcomes
        fit = problem.fit(structure.columns_in(centre.model))
        slope, curvature = fit.likelihood.derivatives(outcomes.y, fit.eta)
        curvature = np.maximum(curvature, 1e-6 * curvature.mean())
        summary = summarise(problem.x, fit.eta - outcomes.offset + slope / curvature, outcomes.weights * curvature)
        summary = summary if problem.summary.has_intercept else summary.through_origin()
        criterion = Criterion.of(summary, found.criterion.penalty)
        proposed = best_subsets(summary, structure, criterion, found.largest, effort / 4, seed)
        for visit in (*proposed.by_size, proposed.best):
            found.offer(found.score(visit.model))
