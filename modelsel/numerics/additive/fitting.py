"""Fit an additive model: lines, then curves, then the pairs that earn their place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from modelsel.numerics.additive.blocks import Block, Predictor, as_it_is, curve, side
from modelsel.numerics.additive.evidence import Posterior, Problem, maximise, select
from modelsel.numerics.additive.pairs import ranked_pairs
from modelsel.numerics.additive.working import Moments, Working
from modelsel.numerics.arrays import Floats

# In log evidence. About one useless line or curve in ten pays this, and it then has almost no effect.
TERM_COST = 0.5
MOST_PAIRS = 10
PAIRS_TRIED = 20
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
    """The blocks in the model are the `posterior`'s, among those of its `search`."""

    search: "Search"
    moments: Moments
    posterior: Posterior

    @property
    def parts(self) -> list[tuple[Block, Floats]]:
        """Each block in the model, with its coefficients."""
        each = np.split(self.posterior.coefficients, self.posterior.problem.starts[1:])
        return [(self.search.blocks[k], each[k]) for k in self.posterior.blocks]

    @property
    def level(self) -> float:
        """The intercept beside the blocks' columns."""
        return float(self.moments.mean[-1] - self.moments.mean[:-1] @ self.posterior.coefficients)

    @property
    def intercept(self) -> float:
        """The intercept beside their bases."""
        return self.level - sum(float(block.centre @ coefficients) for block, coefficients in self.parts)

    def resumed(self) -> "Search":
        """Its search, starting from here."""
        return replace(self.search, variances=self.posterior.variances)

    def working(self, last: Working) -> Working:
        """The same rows around this fit."""
        posterior, between, fitted_away = self.posterior, self.moments.between, 0.0
        if between is not None:
            fitted_away = float(np.sum(between[np.ix_(posterior.columns, posterior.columns)] * posterior.covariance))
        eta = last.outcomes.offset + self.level + last.table.summed(self.parts)
        return last.moved_to(eta, float(posterior.edf.sum()), fitted_away)


def fit_additive(predictors: Sequence[Predictor], working: Working, pairs: int | None) -> tuple[AdditiveFit, Working]:
    """`pairs` is the most to take, each needing only to add evidence. None takes those that chance would not give."""
    table = working.table
    varying = [predictor for predictor in predictors if np.ptp(table.columns(predictor), axis=0).any()]
    fit, working = _first_search(varying, working).run(working)
    sides = [side(p, table.columns(p)) for p in varying if p.kind != "given"] if pairs != 0 and len(varying) > 1 else []
    if not (ranked := ranked_pairs(sides, working)):
        return fit, working

    # The best of N useless pairs passes 1 + log N in about one table in twenty.
    cost = 1 + np.log(len(ranked)) if pairs is None else 0.0
    blocks, noise_ratios = zip(*ranked[: PAIRS_TRIED + (pairs or 0)], strict=True)
    # Lines and curves that were left out are offered again, since a pair may lower the noise that hid them.
    return fit.resumed().with_pairs(blocks, cost * np.array(noise_ratios), pairs or MOST_PAIRS).run(working)


def _first_search(predictors: Sequence[Predictor], working: Working) -> "Search":
    """Every predictor as it is, and every curve."""
    table, count = working.table, len(working.table)
    numbers = [predictor for predictor in predictors if predictor.kind == "number"]
    # The penalty sets a curve's smoothness, so its intervals only have to be ample. Curves share a budget of columns.
    intervals = int(np.clip(min(count // 6, min(180 + count // 200, 400) // max(len(numbers), 1)), 5, 40))
    lines = [as_it_is(predictor, table.columns(predictor)) for predictor in predictors]
    curves = [curve(predictor, table.columns(predictor)[:, 0], intervals) for predictor in numbers]
    blocks = [Block((margin,)) for margin in [*lines, *curves] if margin]
    # With nearly as many predictors as rows, chance alone could explain everything unless each term costs more.
    cost = max(TERM_COST, np.log(len(lines) + 1) * min(len(lines) / count, 1.0))
    variances = np.zeros(len(blocks))
    if len(lines) < count / 2:
        variances[: len(lines)] = np.nan
    return Search(blocks, np.full(len(blocks), cost), variances, working.likelihood is not None)


@dataclass(frozen=True, eq=False)
class Search:
    """Blocks to choose among. A block starts at its `variances`: out at zero, and in at a guess for NaN."""

    blocks: Sequence[Block]
    costs: Floats
    variances: Floats
    has_link: bool
    most_pairs: int = 0

    def only(self, places: list[int]) -> "Search":
        blocks = [self.blocks[k] for k in places]
        return replace(self, blocks=blocks, costs=self.costs[places], variances=self.variances[places])

    def with_pairs(self, pairs: Sequence[Block], costs: Floats, most: int) -> "Search":
        variances = np.append(self.variances, np.zeros(len(pairs)))
        return Search([*self.blocks, *pairs], np.append(self.costs, costs), variances, self.has_link, most)

    def chosen(self, moments: Moments, scale: float | None) -> AdditiveFit:
        problem, is_pair = self._problem(moments, scale), np.array([block.is_pair for block in self.blocks], bool)
        return AdditiveFit(self, moments, select(problem, self.variances, is_pair, self.most_pairs))

    def run(self, working: Working) -> tuple[AdditiveFit, Working]:
        """Choose on the working problem, converge on the chosen blocks alone, and repeat until the choice stands."""
        fit = self.chosen(working.moments(self.blocks), working.scale)
        for _ in range(0 if working.is_exact else MOST_ROUNDS - 1):
            variances, chosen = fit.posterior.variances.copy(), fit.posterior.blocks
            variances[chosen], working = fit.resumed().only(chosen)._converged(fit.working(working))
            fit = replace(self, variances=variances).chosen(working.moments(self.blocks), working.scale)
            if np.array_equal(fit.posterior.blocks, np.flatnonzero(variances)):
                break
        return fit, fit.working(working)

    def _converged(self, working: Working) -> tuple[Floats, Working]:
        variances = self.variances
        for step in range(MOST_STEPS):
            moments = working.moments(self.blocks)
            problem = self._problem(moments, working.scale)
            posterior = maximise(problem, variances) if step < TUNING_STEPS else Posterior(problem, variances)
            last, working = working, AdditiveFit(self, moments, posterior).working(working)
            variances = posterior.variances
            if np.sum((last.roots * (working.eta - last.eta)) ** 2) < SETTLED * posterior.scale:
                break
        return variances, working

    def _problem(self, moments: Moments, scale: float | None) -> Problem:
        starts = np.cumsum([0, *(block.width for block in self.blocks)])
        free = np.array([block.is_free for block in self.blocks], bool)
        ceiling = LINK_VARIANCE / scale if self.has_link and scale else np.inf
        return Problem(moments.gram, moments.count, starts, self.costs, free, scale, ceiling)
