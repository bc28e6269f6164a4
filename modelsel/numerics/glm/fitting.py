"""Generalised linear models by Newton's method, with Firth's estimates where the likelihood has no maximum."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular

from modelsel.numerics.arrays import Floats, Indices, chunks
from modelsel.numerics.glm.likelihoods import Likelihood, Outcomes
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.summary import RowSummary, summarise
from modelsel.numerics.subsets.criteria import GlmCriterion

MOST_STEPS = 200
MOST_FIRTH_STEPS = 2000
# Newton's method doubles the digits, so a last step that moves no row's eta by more than this leaves twelve.
LAST_MOVE = 1e-6
# A step is idle when it gains less log-likelihood than this for each unit of weight.
IDLE_GAIN = 1e-12
# The curvature changes by at most e^move along a step, so one that moves no eta by more than this must gain.
SAFE_MOVE = 0.5


@dataclass(frozen=True, eq=False)
class Maximum:
    """Where a climb ended. `eta` includes the offset, and a negative binomial `likelihood` holds its theta.

    `separated` says that the likelihood only nears its bound as some coefficients run to infinity.
    """

    likelihood: Likelihood
    coefficients: Floats
    eta: Floats
    separated: bool


@dataclass(frozen=True, eq=False)
class Estimate:
    """A fit with no penalty. `slopes` has every column, with zero outside the independent ones, `basis`. `rank` counts
    the intercept. With several linear predictors, `intercept` and `slopes` have a last axis for those. Least squares
    does not visit the rows, and so has no `eta`.

    Under separation the coefficients and `eta` are Firth's, while `log_likelihood` and `deviance` stay those that
    the likelihood tends to, which R reports and which criteria compare.
    """

    likelihood: Likelihood
    intercept: Any
    slopes: Floats
    basis: Indices
    rank: int
    eta: Floats
    log_likelihood: float
    deviance: float
    separated: bool = False

    @property
    def parameters(self) -> int:
        """As R's logLik counts them: with a variance, or a negative binomial's theta."""
        return self.rank + self.likelihood.has_dispersion + len(self.likelihood.shape)

    def criterion(self, summary: RowSummary, rule: str, count: int | None = None) -> float:
        """The value of R's AIC() or BIC(), for a sample of `count` if that is not the number of rows."""
        summary = summary if count is None else replace(summary, count=count)
        return float(GlmCriterion.of(summary, rule)(-2 * self.log_likelihood, self.parameters))


@dataclass(frozen=True, eq=False)
class Span:
    """Orthonormal `columns`, the intercept last, that span x's columns `basis`; `whitening` turns theirs to slopes.

    On these only the working weights can spoil the conditioning of cross-products.
    """

    basis: Indices
    whitening: Floats
    columns: Floats


@dataclass(frozen=True, eq=False)
class GlmProblem:
    """Rows on which any choice of x's columns can be fitted. `summary` is theirs, and tells which are aliased."""

    likelihood: Likelihood
    x: Floats
    outcomes: Outcomes
    summary: RowSummary

    def span(self, columns: Indices) -> Span:
        summary, independent = self.summary, least_squares(self.summary, columns)
        basis, size = independent.basis, len(independent.basis)
        whitening = solve_triangular(independent.triangle[:size, :size], np.eye(size)) * np.sqrt(summary.weight)
        whitened = np.ones((len(self.x), size + summary.has_intercept), order="F")
        for rows in chunks(*whitened.shape):
            whitened[rows, :size] = (self.x[rows, basis] - summary.mean[basis]) @ whitening
        return Span(basis, whitening, whitened)

    def maximum(self, span: Span, near: Maximum | None = None) -> Maximum:
        """The likelihood's own maximum, climbed to from that of a similar model if there is one."""
        if near is None or near.separated:
            return maximise(self.likelihood, span.columns, self.outcomes, self._projected(span, None))
        return maximise(near.likelihood, span.columns, self.outcomes, self._projected(span, near.eta))

    def fit(self, columns: Indices, start: Floats | None = None, fixed_shape: bool = False) -> Estimate:
        """Aliased columns are left out in order, as R does. `start` is an eta near the answer."""
        span, outcomes, summary = self.span(columns), self.outcomes, self.summary
        climb = newton if fixed_shape else maximise
        best = found = climb(self.likelihood, span.columns, outcomes, self._projected(span, start))
        if best.separated:
            found = firth(best.likelihood, span.columns, outcomes, self._projected(span, None))
        slopes = np.zeros(summary.width)
        slopes[span.basis] = span.whitening @ found.coefficients[: len(span.basis)]
        return Estimate(
            likelihood=best.likelihood,
            intercept=float(found.coefficients[-1] - slopes @ summary.mean[:-1]) if summary.has_intercept else 0.0,
            slopes=slopes,
            basis=span.basis,
            rank=span.columns.shape[1],
            eta=found.eta,
            log_likelihood=outcomes.log_likelihood(best.likelihood, best.eta),
            deviance=outcomes.deviance(best.likelihood, best.eta),
            separated=best.separated,
        )

    def _projected(self, span: Span, eta: Floats | None) -> Floats:
        outcomes = self.outcomes
        eta = flat_start(self.likelihood, outcomes) if eta is None else eta
        return (outcomes.weights * (eta - outcomes.offset)) @ span.columns / self.summary.weight


def fit_glm(likelihood: Likelihood, x: Floats, outcomes: Outcomes, *, intercept: bool = True) -> Estimate:
    """Fit y on all of x's columns."""
    summary = summarise(x, outcomes.y, outcomes.weights)
    problem = GlmProblem(likelihood, x, outcomes, summary if intercept else summary.through_origin())
    return problem.fit(np.arange(x.shape[1]))


def flat_start(likelihood: Likelihood, outcomes: Outcomes) -> Floats:
    """An eta near that of the intercept alone, and finite even where y never varies."""
    y, weights, offset = outcomes.y, outcomes.weights, outcomes.offset
    added = 0 if likelihood.has_dispersion and y.any() else 1  # half an event, in one more row
    level = likelihood.link((weights @ y / weights.mean() + added / 2) / (len(y) + added))
    return np.asarray(level + offset - np.average(offset, weights=weights))


def maximise(likelihood: Likelihood, columns: Floats, outcomes: Outcomes, start: Floats) -> Maximum:
    """As `newton`, and over the likelihood's shape too. That is orthogonal to the means, so turns converge fast."""
    best = newton(likelihood, columns, outcomes, start)
    for _ in range(MOST_STEPS if likelihood.shape else 0):
        likelihood = likelihood.reshaped(outcomes, likelihood.mean(best.eta))
        last, best = best, newton(likelihood, columns, outcomes, best.coefficients)
        best = replace(best, separated=best.separated or last.separated)
        if np.abs(likelihood.mean(best.eta) - likelihood.mean(last.eta)).max() <= 1e-9 * outcomes.y.max() + 1e-12:
            break
    return best


def newton(likelihood: Likelihood, columns: Floats, outcomes: Outcomes, start: Floats) -> Maximum:
    """Climb from the coefficients `start`. The columns are independent and of like size, any intercept among them.

    Near a maximum the steps shrink. Under separation they gain nothing and yet go on moving some eta by 1 or more.
    """
    weights, unit = outcomes.weights, np.mean(outcomes.y) ** (2 - likelihood.variance_power)
    idle = IDLE_GAIN * weights.sum() * (unit if likelihood.has_dispersion else 1)
    coefficients, eta = start, columns @ start + outcomes.offset
    for _ in range(MOST_STEPS):
        slope, curvature = likelihood.derivatives(outcomes.y, eta)
        gradient = (weights * slope) @ columns
        step = np.linalg.solve(information(columns, weights * curvature), gradient)
        move = columns @ step
        longest, gain = np.abs(move).max(), gradient @ step
        if longest > SAFE_MOVE and gain < idle:
            return Maximum(likelihood, coefficients, eta, True)
        share = _gaining_share(lambda trial: outcomes.height(likelihood, trial), eta, move, SAFE_MOVE)
        coefficients, eta = coefficients + share * step, eta + share * move
        if longest < LAST_MOVE or gain < idle * 1e-8:
            return Maximum(likelihood, coefficients, eta, False)
    return Maximum(likelihood, coefficients, eta, True)


def firth(likelihood: Likelihood, columns: Floats, outcomes: Outcomes, start: Floats) -> Maximum:
    """Maximise the log-likelihood plus half the log-determinant of the information, which is always finite."""
    weights = outcomes.weights

    def penalised(eta: Floats) -> float:
        expected = information(columns, weights * likelihood.working_weights(likelihood.mean(eta)))
        return outcomes.height(likelihood, eta) + float(np.linalg.slogdet(expected)[1]) / 2

    coefficients, eta = start, columns @ start + outcomes.offset
    for _ in range(MOST_FIRTH_STEPS):
        mean, (slope, curvature) = likelihood.mean(eta), likelihood.derivatives(outcomes.y, eta)
        working = likelihood.working_weights(mean)
        inverse = np.linalg.inv(information(columns, weights * working))
        leverages = weights * working * np.einsum("ij,ij->i", columns @ inverse, columns)
        gradient = (weights * slope + leverages * likelihood.working_weights_slope(mean) / 2) @ columns
        # The penalty acts as extra rows, each weighted by a leverage.
        step = np.linalg.solve(information(columns, weights * curvature + leverages * working), gradient)
        move = columns @ step
        share = _gaining_share(penalised, eta, move, 1e-4)
        coefficients, eta = coefficients + share * step, eta + share * move
        if np.abs(move).max() < 1e-9:
            break
    return Maximum(likelihood, coefficients, eta, True)


def information(columns: Floats, weights: Floats) -> Floats:
    """The weighted cross-products, kept invertible where separation takes some rows' weights to zero."""
    matrix = np.zeros((columns.shape[1],) * 2)
    for rows in chunks(*columns.shape):
        rooted = columns[rows] * np.sqrt(weights[rows, None])
        matrix += rooted.T @ rooted
    matrix.flat[:: len(matrix) + 1] += 1e-15 * matrix.trace() + 1e-200
    return matrix


def _gaining_share(height: Callable[[Floats], float], eta: Floats, move: Floats, safe: float) -> float:
    """Halve a move until it gains height, or is too short to need the test."""
    longest = np.abs(move).max()
    if longest <= safe:
        return 1.0
    share, now = min(1.0, max(30.0, np.abs(eta).max()) / longest), height(eta)
    while share * longest > safe and not height(eta + share * move) >= now:
        share /= 2
    return float(share)
