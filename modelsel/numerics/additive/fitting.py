"""Fit an additive model: lines, then curves, then the pairs that earn their place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from modelsel.numerics.additive.blocks import Block, Margin, Predictor, as_it_is, curve, side
from modelsel.numerics.additive.evidence import Posterior, Problem, maximise, select
from modelsel.numerics.additive.pieces import HELD_ROWS
from modelsel.numerics.additive.screening import promising
from modelsel.numerics.additive.working import Moments, Working
from modelsel.numerics.arrays import Floats

# In log evidence. About one useless line or curve in ten pays this, and it then has almost no effect.
TERM_COST = 0.5
MANY_ROWS, WIDE_MODEL = 1500, 250
MOST_ROUNDS = 4
MOST_STEPS = 25
# A fit has settled when a step moves it by less than this share of one row's error variance, over all rows together.
SETTLED = 0.01
# Steps after which variances stay fixed, since the two kinds of update can otherwise chase each other.
TUNING_STEPS = 10
# A term's prior variance on the scale of a log or a logit stops here, which keeps separated classes finite.
LINK_VARIANCE = 400.0
MOST_HALVINGS = 20
# With dependent rows the steps solve estimating equations, which may give up this share of the penalised deviance.
CLUSTER_SLACK = 0.2
WIDEST_PAIR = 100
# In squared standard deviations: a row's error when it is left out, and how far it moves the fit.
GROSS, DECIDING = 25.0, 5.0
STEADY_ROWS = 500


@dataclass(frozen=True, eq=False)
class AdditiveFit:
    """The blocks in the model are the `posterior`'s, among those of its `search`. `level` is the intercept beside their
    columns. It and the `coefficients` are the posterior's, unless the step towards those had to be shortened."""

    search: "BlockSearch"
    moments: Moments
    posterior: Posterior
    level: float
    coefficients: Floats

    @staticmethod
    def at_mode(search: "BlockSearch", moments: Moments, posterior: Posterior) -> "AdditiveFit":
        level = float(moments.mean[-1] - moments.mean[:-1] @ posterior.coefficients)
        return AdditiveFit(search, moments, posterior, level, posterior.coefficients)

    @property
    def parts(self) -> list[tuple[Block, Floats]]:
        """Each block in the model, with its coefficients."""
        each = np.split(self.coefficients, self.posterior.problem.starts[1:])
        return [(self.search.blocks[k], each[k]) for k in self.posterior.blocks]

    @property
    def intercept(self) -> float:
        """The intercept beside their bases."""
        return self.level - sum(float(block.centre @ coefficients) for block, coefficients in self.parts)

    def resumed(self) -> "BlockSearch":
        """Its search, starting from here."""
        return replace(self.search, variances=self.posterior.variances)

    def reached_from(self, start: "AdditiveFit | None", last: Working) -> tuple["AdditiveFit", Working]:
        """As much of the step from `start`, or from the intercept alone, as lowers the penalised deviance; and the
        rows around that fit. A whole step can throw far rows, whose working weights vanish, to the wrong extreme."""
        fit, eta = self, self._eta(last)
        if not last.likelihood.is_quadratic:
            origin = self._with_parts_of(start, last)
            origin_eta = origin._eta(last) if start is None or len(origin._held) < len(start._held) else last.eta
            limit = origin._objective(last, origin_eta) * (1 + (last.clusters is not None) * CLUSTER_SLACK) + 1e-9
            for halvings in range(MOST_HALVINGS + 1):
                if fit._objective(last, eta) <= limit:
                    break
                share = 0.5 * (halvings < MOST_HALVINGS)
                level = origin.level + share * (fit.level - origin.level)
                moved = origin.coefficients + share * (fit.coefficients - origin.coefficients)
                fit, eta = replace(fit, level=level, coefficients=moved), origin_eta + share * (eta - origin_eta)
        posterior, between, fitted_away = self.posterior, self.moments.between, 0.0
        if between is not None:
            fitted_away = float(np.sum(between[np.ix_(posterior.columns, posterior.columns)] * posterior.covariance))
        return fit, last.moved_to(eta, float(posterior.edf.sum()), fitted_away)

    @property
    def _held(self) -> list[Block]:
        return [block for block, coefficients in self.parts if coefficients.any()]

    def _eta(self, rows: Working) -> Floats:
        return rows.outcomes.offset + self.level + rows.table.summed(self.parts)

    def _with_parts_of(self, other: "AdditiveFit | None", rows: Working) -> "AdditiveFit":
        """These blocks at the other's coefficients."""
        known, starts = dict(other.parts if other else ()), self.posterior.problem.starts
        coefficients = np.zeros(len(self.coefficients))
        for k in self.posterior.blocks:
            coefficients[starts[k] : starts[k + 1]] = known.get(self.search.blocks[k], 0.0)
        level = other.level if other else float(rows.eta[0] - rows.outcomes.offset[0])
        return replace(self, level=level, coefficients=coefficients)

    def _objective(self, rows: Working, eta: Floats) -> float:
        penalty = np.sum((self.coefficients[self.posterior.columns] / self.posterior.spreads) ** 2)
        return rows.deviance(eta) + float(penalty)


def fit_additive(predictors: Sequence[Predictor], working: Working, pairs: int | None) -> tuple[AdditiveFit, Working]:
    """`pairs` is the most to take, each needing only to add evidence. None takes those that chance would not give."""
    table = working.table
    varying = [predictor for predictor in predictors if np.ptp(table.columns(predictor), axis=0).any()]
    everyone, varying = len(varying), promising(varying, working)
    fit, working = _first_search(varying, everyone, working).run(None, working)
    if working.likelihood.is_quadratic and (weights := _without_deciding_rows(fit, working)) is not None:
        working = replace(working, outcomes=replace(working.outcomes, weights=weights), known=[])
        fit, working = fit.resumed().run(fit, working)
    effort = _effort(working, len(fit.posterior.columns))
    paired = [
        p for p in varying if p.kind != "given" and p.columns.stop - p.columns.start <= WIDEST_PAIR and pairs != 0
    ]
    sides = [side(p, table.columns(p), effort.intervals) for p in paired]
    if not (ranked := ranked_pairs(sides, working, effort.columns)):
        return fit, working
    # The best of N useless pairs passes 1 + log N in about one table in twenty.
    cost = 1 + np.log(len(ranked)) if pairs is None else 0.0
    blocks, noise_ratios = zip(*ranked[: effort.tried + (pairs or 0)], strict=True)
    # Lines and curves that were left out are offered again, since a pair may lower the noise that hid them.
    return fit.resumed().with_pairs(blocks, cost * np.array(noise_ratios), pairs or effort.taken).run(fit, working)


class _Effort(NamedTuple):
    """A side's intervals, a pair's most columns, and how many pairs are tried and taken."""

    intervals: int
    columns: int
    tried: int
    taken: int


def _effort(working: Working, width: int) -> _Effort:
    """Many rows show more pairs. Least squares sees their shapes far better than classes or counts do, and at a
    fraction of the cost, unless the model is already wide."""
    if len(working.table) < MANY_ROWS:
        return _Effort(4, WIDEST_PAIR, 20, 10)
    if not working.likelihood.is_quadratic:
        return _Effort(4, 36, 20, 15)
    return _Effort(7, 64, 32, 25) if width < WIDE_MODEL else _Effort(6, 30, 20, 15)


def _without_deciding_rows(fit: AdditiveFit, working: Working) -> Floats | None:
    """Weights under which no row bends the fit by much if the other rows predict it grossly wrong; None if none
    does."""
    posterior, table, blocks = fit.posterior, working.table, [block for block, _ in fit.parts]
    if not blocks or len(table) < STEADY_ROWS or len(table) > HELD_ROWS:
        return None
    means = fit.moments.mean[posterior.columns, None]
    columns = np.hstack([np.vstack([piece.columns(block) for block in blocks]) for piece in table.pieces()]) - means
    leverage = np.minimum(np.sum(posterior.whitened(columns * working.roots) ** 2, axis=0), 0.999)
    errors = working.residuals**2 / (1 - leverage) / (working.dispersion + 1e-300)
    pull = errors * leverage / (1 - leverage)
    if not (is_deciding := (errors > GROSS) & (pull > DECIDING)).any():
        return None
    return np.asarray(
        working.outcomes.weights * np.where(is_deciding, (1 - leverage) * GROSS / np.maximum(errors, GROSS), 1)
    )


def _first_search(predictors: Sequence[Predictor], everyone: int, working: Working) -> "BlockSearch":
    """Every predictor as it is, and every curve. They were picked from among `everyone`."""
    table, count = working.table, len(working.table)
    numbers = [predictor for predictor in predictors if predictor.kind == "number"]
    # The penalty sets a curve's smoothness, so its intervals only have to be ample. Curves share a budget of columns.
    intervals = int(np.clip(min(count // 6, min(180 + count // 200, 400) // max(len(numbers), 1)), 5, 40))
    lines = [as_it_is(predictor, table.columns(predictor)) for predictor in predictors]
    curves = [curve(predictor, table.columns(predictor)[:, 0], intervals) for predictor in numbers]
    blocks = [Block((margin,)) for margin in [*lines, *curves] if margin]
    # With nearly as many predictors as rows, chance alone could explain everything unless each term costs more.
    cost = max(TERM_COST, np.log(everyone + 1) * min(everyone / count, 1.0))
    variances = np.zeros(len(blocks))
    if everyone < count / 2:
        variances[: len(lines)] = np.nan
    return BlockSearch(blocks, np.full(len(blocks), cost), variances, not working.likelihood.is_quadratic)


@dataclass(frozen=True, eq=False)
class BlockSearch:
    """Blocks to choose among. A block starts at its `variances`: out at zero, and in at a guess for NaN."""

    blocks: Sequence[Block]
    costs: Floats
    variances: Floats
    has_link: bool
    most_pairs: int = 0

    def only(self, places: list[int]) -> "BlockSearch":
        blocks = [self.blocks[k] for k in places]
        return replace(self, blocks=blocks, costs=self.costs[places], variances=self.variances[places])

    def with_pairs(self, pairs: Sequence[Block], costs: Floats, most: int) -> "BlockSearch":
        variances = np.append(self.variances, np.zeros(len(pairs)))
        return BlockSearch([*self.blocks, *pairs], np.append(self.costs, costs), variances, self.has_link, most)

    def chosen(self, moments: Moments, scale: float | None) -> AdditiveFit:
        problem, is_pair = self._problem(moments, scale), np.array([block.is_pair for block in self.blocks], bool)
        return AdditiveFit.at_mode(self, moments, select(problem, self.variances, is_pair, self.most_pairs))

    def run(self, start: AdditiveFit | None, working: Working) -> tuple[AdditiveFit, Working]:
        """Choose on the working problem, converge on the chosen blocks alone, and repeat until the choice stands."""
        before = working
        fit, working = self.chosen(working.moments(self.blocks), working.scale).reached_from(start, working)
        for _ in range(0 if working.is_like(before) else MOST_ROUNDS - 1):
            variances, chosen = fit.posterior.variances.copy(), fit.posterior.blocks
            settled, working = fit.resumed().only(chosen)._converged(fit, working)
            variances[chosen] = settled.posterior.variances
            again = replace(self, variances=variances).chosen(working.moments(self.blocks), working.scale)
            fit, working = again.reached_from(settled, working)
            if np.array_equal(fit.posterior.blocks, np.flatnonzero(variances)):
                break
        return fit, working

    def _converged(self, fit: AdditiveFit, working: Working) -> tuple[AdditiveFit, Working]:
        variances = self.variances
        for step in range(MOST_STEPS):
            moments, last = working.moments(self.blocks), working
            problem = self._problem(moments, working.scale)
            posterior = maximise(problem, variances) if step < TUNING_STEPS else Posterior(problem, variances)
            fit, working = AdditiveFit.at_mode(self, moments, posterior).reached_from(fit, working)
            variances = posterior.variances
            if np.sum((last.roots * (working.eta - last.eta)) ** 2) < SETTLED * posterior.scale:
                break
        return fit, working

    def _problem(self, moments: Moments, scale: float | None) -> Problem:
        starts = np.cumsum([0, *(block.width for block in self.blocks)])
        free = np.array([block.is_free for block in self.blocks], bool)
        ceiling = LINK_VARIANCE / scale if self.has_link and scale else np.inf
        return Problem(moments.gram, moments.count, starts, self.costs, free, scale, ceiling)


def ranked_pairs(sides: Sequence[Margin], working: Working, columns: int) -> list[tuple[Block, float]]:
    """Pairs of `sides`, by the evidence that they would add if their columns were orthogonal to all others.

    With each comes how much larger than usual the squared residuals are on the rows that would decide it, and at
    least 1. Chance gives it that many times the evidence, so outliers and uneven noise must not buy it a place.
    """
    if len(sides) < 2:
        return []
    widths = np.array([margin.width for margin in sides])
    starts, squares = np.cumsum(widths) - widths, working.residuals**2 + 1e-300
    pulls, information = np.zeros((2, widths.sum(), widths.sum()))
    noise, reach = np.zeros((2, len(sides), len(sides)))
    for piece in working.table.pieces():
        values, roots = np.vstack([piece.values(margin) for margin in sides]), working.roots[piece.rows]
        pulls += (values * (roots * working.residuals[piece.rows])) @ values.T
        values *= values * roots
        information += values @ values.T
        sizes = np.add.reduceat(values, starts)
        noise += (sizes * squares[piece.rows]) @ sizes.T
        reach += sizes @ sizes.T
    scores, gains = pulls**2 / (working.dispersion + 1e-300), np.full(reach.shape, -np.inf)
    for variance in np.geomspace(4, 4096, 6) / np.sum(working.roots**2):
        each = variance * scores / (1 + variance * information) - np.log1p(variance * information)
        gains = np.maximum(gains, np.add.reduceat(np.add.reduceat(each, starts), starts, axis=1))
    ratios = np.maximum(noise / (reach + 1e-300) / squares.mean(), 1.0)
    allowed = np.triu(np.outer(widths, widths) <= WIDEST_PAIR, 1)
    ranked = np.argwhere(allowed)[np.argsort(-gains[allowed], kind="stable")]
    return [(Block((sides[a], sides[b]), columns), ratios[a, b]) for a, b in ranked.tolist()]
