"""Fit an additive model: lines, then curves, then the pairs that earn their place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from modelsel.numerics.additive.blocks import Block, Margin, Predictor, as_it_is, curve, side
from modelsel.numerics.additive.evidence import Posterior, Problem, maximise, select
from modelsel.numerics.additive.working import Moments, Working
from modelsel.numerics.arrays import Floats, Mask

# In log evidence. About one useless line or curve in ten pays this, and it then has almost no effect.
TERM_COST = 0.5
MOST_PAIRS = 10
PAIRS_TRIED = 20
WIDEST_PAIR = 100
MOST_ROUNDS = 4
MOST_STEPS = 25
# A fit has settled when a step moves it by less than this share of one row's error variance, over all rows together.
SETTLED = 0.01
# Steps after which variances stay fixed, since the two kinds of update can otherwise chase each other.
TUNING_STEPS = 10
# A term's prior variance on the scale of a log or a logit stops here, which keeps separated classes finite.
LINK_VARIANCE = 400.0


@dataclass(frozen=True, eq=False)
class AdditiveFit:
    """Block k's coefficients are those at `spans[k]`, and are zero unless it is among the `posterior`'s blocks."""

    blocks: Sequence[Block]
    moments: Moments
    posterior: Posterior

    @cached_property
    def spans(self) -> list[slice]:
        starts = self.posterior.problem.starts
        return [slice(start, end) for start, end in pairwise(starts)]

    @property
    def level(self) -> float:
        """The intercept beside the blocks' columns."""
        return float(self.moments.mean[-1] - self.moments.mean[:-1] @ self.posterior.coefficients)

    @property
    def intercept(self) -> float:
        """The intercept beside their bases."""
        return self.level - sum(float(self.blocks[k].centre @ self.coefficients(k)) for k in self.posterior.blocks)

    def coefficients(self, block: int) -> Floats:
        return self.posterior.coefficients[self.spans[block]]

    def slopes(self, block: int) -> Floats:
        return self.blocks[block].loadings @ self.coefficients(block)

    def fitted(self) -> Floats | float:
        return self.level + sum(self.blocks[k].columns() @ self.coefficients(k) for k in self.posterior.blocks)


def fit_additive(predictors: Sequence[Predictor], working: Working, pairs: int | None) -> tuple[AdditiveFit, Working]:
    """`pairs` is the most to take, each needing only to add evidence. None takes those that chance would not give."""
    count = len(working.eta)
    varying = {k: p for k, p in enumerate(predictors) if np.ptp(p.columns, axis=0).any()}
    numbers = {k: p.columns[:, 0] for k, p in varying.items() if p.kind == "number"}
    intervals = curve_intervals(count, len(numbers))
    curves = [curve(k, x, intervals) for k, x in numbers.items()]
    blocks = [Block((margin,)) for margin in [*(as_it_is(*item) for item in varying.items()), *curves] if margin]
    free = np.array([predictors[b.predictors[0]].kept and not b.is_curve for b in blocks], dtype=bool)
    # With nearly as many predictors as rows, chance alone could explain everything unless each term costs more.
    cost = max(TERM_COST, np.log(len(varying) + 1) * min(len(varying) / count, 1.0))
    search = Search(blocks, np.full(len(blocks), cost), free, np.zeros(len(blocks)), 0)
    if len(varying) < count / 2:
        search = replace(search, variances=np.where(np.arange(len(blocks)) < len(varying), np.nan, 0.0))
    fit, working = search.run(working)

    sides = [side(k, p) for k, p in varying.items() if p.kind != "given"] if pairs != 0 and len(varying) > 1 else []
    candidates = promising_pairs(sides, working)
    if not candidates:
        return fit, working
    # The best of N useless pairs passes 1 + log N in about one table in twenty.
    cost = 1 + np.log(len(candidates)) if pairs is None else 0.0
    tried = [Block((sides[a], sides[b])) for a, b in candidates[: PAIRS_TRIED + (pairs or 0)]]
    none = np.zeros(len(tried))
    search = Search(
        [*blocks, *tried],
        np.append(search.costs, [cost * noise_ratio(block, working) for block in tried]),
        np.append(free, none > 0),
        np.append(fit.posterior.variances, none),
        pairs or MOST_PAIRS,
    )
    return search.run(working)


def refitted(fit: AdditiveFit, blocks: list[int], moments: Moments, scale: float | None, has_link: bool) -> AdditiveFit:
    """Choose again among some of a fit's `blocks`, from their `moments` on other rows."""
    problem = fit.posterior.problem
    some = [fit.blocks[k] for k in blocks]
    search = Search(some, problem.costs[blocks], problem.free[blocks], fit.posterior.variances[blocks], len(some))
    return search.chosen(moments, scale, has_link)


def curve_intervals(count: int, curves: int) -> int:
    """The penalty sets a curve's smoothness, so this only has to be ample; the curves share a budget of columns."""
    return int(np.clip(min(count // 6, min(180 + count // 200, 400) // max(curves, 1)), 5, 40))


def noise_ratio(block: Block, working: Working) -> float:
    """How much larger the squared residuals are than usual on the rows that would decide this block, and at least 1.

    Chance gives a block that many times the evidence, so outliers and uneven noise must not buy it a place.
    """
    reach = np.prod([np.einsum("ij,ij->i", margin.values, margin.values) for margin in block.margins], axis=0)
    squares = working.residuals**2 + 1e-300
    return max(float(np.average(squares, weights=reach * working.roots**2 + 1e-300) / squares.mean()), 1.0)


def promising_pairs(sides: Sequence[Margin], working: Working) -> list[tuple[int, int]]:
    """Pairs of `sides`, ranked by the evidence that they would add if their columns were orthogonal to all others."""
    if len(sides) < 2:
        return []
    widths = np.array([margin.values.shape[1] for margin in sides])
    values, starts = np.hstack([margin.values for margin in sides]), np.cumsum(widths) - widths
    scores = ((values * (working.roots * working.residuals)[:, None]).T @ values) ** 2 / (working.dispersion + 1e-300)
    values *= values
    values *= working.roots[:, None]
    information = values.T @ values
    gains = np.full((len(sides),) * 2, -np.inf)
    for variance in np.geomspace(4, 4096, 6) / np.sum(working.roots**2):
        each = variance * scores / (1 + variance * information) - np.log1p(variance * information)
        gains = np.maximum(gains, np.add.reduceat(np.add.reduceat(each, starts), starts, axis=1))
    first, second = np.nonzero(np.triu(np.outer(widths, widths) <= WIDEST_PAIR, 1))
    order = np.argsort(-gains[first, second], kind="stable")
    return list(zip(first[order].tolist(), second[order].tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Search:
    """Blocks to choose among. A block starts at its `variances`: out at zero, and in at a guess for NaN."""

    blocks: Sequence[Block]
    costs: Floats
    free: Mask
    variances: Floats
    most_pairs: int

    def problem(self, moments: Moments, scale: float | None, has_link: bool) -> Problem:
        starts = np.cumsum([0, *(block.width for block in self.blocks)])
        ceiling = LINK_VARIANCE / scale if has_link and scale else np.inf
        return Problem(moments.gram, moments.count, starts, self.costs, self.free, scale, ceiling)

    def chosen(self, moments: Moments, scale: float | None, has_link: bool) -> AdditiveFit:
        problem, is_pair = self.problem(moments, scale, has_link), np.array([b.is_pair for b in self.blocks], bool)
        return AdditiveFit(self.blocks, moments, select(problem, self.variances, is_pair, self.most_pairs))

    def run(self, working: Working) -> tuple[AdditiveFit, Working]:
        """Choose on the working problem, converge on the chosen blocks alone, and repeat until the choice stands."""
        search, has_link = self, working.likelihood is not None
        for number in range(MOST_ROUNDS):
            moments, sums = working.moments(search.blocks)
            fit = search.chosen(moments, working.scale, has_link)
            stands = number > 0 and np.array_equal(fit.posterior.blocks, np.flatnonzero(search.variances))
            if working.is_exact or stands or number == MOST_ROUNDS - 1:
                break
            variances, chosen = fit.posterior.variances.copy(), fit.posterior.blocks
            variances[chosen], working = search.only(fit.posterior).converged(_moved(working, fit, sums))
            search = replace(search, variances=variances)
        return fit, _moved(working, fit, sums)

    def only(self, posterior: Posterior) -> "Search":
        chosen = posterior.blocks
        blocks = [self.blocks[k] for k in chosen]
        return Search(blocks, self.costs[chosen], self.free[chosen], posterior.variances[chosen], self.most_pairs)

    def converged(self, working: Working) -> tuple[Floats, Working]:
        variances = self.variances
        for step in range(MOST_STEPS):
            moments, sums = working.moments(self.blocks)
            problem = self.problem(moments, working.scale, working.likelihood is not None)
            posterior = maximise(problem, variances) if step < TUNING_STEPS else Posterior(problem, variances)
            last, working = working, _moved(working, AdditiveFit(self.blocks, moments, posterior), sums)
            variances = posterior.variances
            if np.sum((last.roots * (working.eta - last.eta)) ** 2) < SETTLED * posterior.scale:
                break
        return variances, working


def _moved(working: Working, fit: AdditiveFit, sums: Floats) -> Working:
    posterior = fit.posterior
    sums = sums[:, posterior.columns]
    fitted_away = float(np.sum(sums @ posterior.covariance * sums))
    return working.moved_to(working.outcomes.offset + fit.fitted(), float(posterior.edf.sum()), fitted_away)
