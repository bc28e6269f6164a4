"""Choose a variance for each block of columns by restricted likelihood (REML), from cross-products alone.

The model is y = mean + Σ Z_k·u_k + noise, with u_k ~ N(0, τ_k·σ²·I), so 1/τ_k is a ridge penalty and τ_k = 0 removes
the block. With D = diag(√τ), A = I + D·ZᵀZ·D, v = A⁻¹·D·Zᵀy and R = yᵀy − vᵀ·A·v, the log evidence is a constant plus

    −½·log det A − (n − 1)/2·log R,    or −½·log det A − R/2σ² where σ² is known.

A's eigenvalues are at least one, which is why cross-products keep enough digits however collinear the columns are.
"""

import heapq
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack, solve_triangular

from modelsel.numerics.arrays import Floats, Indices, Mask

# τ times a block's sum of squares stops here, where a penalty no longer moves the fit.
UNPENALISED = 1e11
TOLERANCE = 2e-3
MOST_STEPS = 60
LONGEST_STEP = 3.0
MOST_ROUNDS = 6
SIGNAL_TO_NOISE = np.geomspace(0.05, 1e9, 60)


@dataclass(frozen=True, eq=False)
class Problem:
    """`gram` holds the centred cross-products of [Z y], of `count` rows. Block k ends before `starts[k + 1]`.

    A block stays only if it adds its `cost` to the log evidence. A `free` one is not penalised. No variance
    passes `ceiling`.
    """

    gram: Floats
    count: float
    starts: Indices
    costs: Floats
    free: Mask
    scale: float | None = None
    ceiling: float = np.inf

    @cached_property
    def widths(self) -> Indices:
        return np.diff(self.starts)

    @cached_property
    def squares(self) -> Floats:
        return np.add.reduceat(np.diag(self.gram), self.starts)[:-1] + 1e-200

    @cached_property
    def freedom(self) -> float:
        return max(self.count - 1 - int(self.widths[self.free].sum()), 1.0)

    @cached_property
    def ceilings(self) -> Floats:
        return np.minimum(UNPENALISED / self.squares, self.ceiling)

    def admissible(self, variances: Floats) -> Floats:
        """Within the ceilings, and with a guess in place of NaN."""
        guessed = np.where(np.isnan(variances), 0.1 * self.count / self.squares, variances)
        return np.where(self.free, self.ceilings, np.minimum(guessed, self.ceilings))

    def misfit(self, residual: Floats | float) -> Floats:
        if self.scale is not None:
            return np.asarray(residual) / (2 * self.scale)
        return self.freedom / 2 * np.log(np.maximum(residual, 1e-300))


class Posterior:
    """The coefficients' distribution at given `variances`. Arrays run over the `blocks` and `columns` in the model."""

    def __init__(self, problem: Problem, variances: Floats) -> None:
        variances = problem.admissible(variances)
        self.problem, self.variances = problem, variances
        self.blocks: list[int] = np.flatnonzero(variances).tolist()
        every = np.repeat(variances, problem.widths)
        self.columns = np.flatnonzero(every)
        self.spreads = np.sqrt(every[self.columns])
        self.widths = problem.widths[self.blocks]
        self.starts = np.cumsum(self.widths) - self.widths
        system = problem.gram[self.columns][:, self.columns] * self.spreads
        system *= self.spreads[:, None]
        system.flat[:: len(system) + 1] += 1.0
        self.lower = lapack.dpotrf(system.T, lower=True, overwrite_a=True)[0]
        self.explained = self.whitened(problem.gram[self.columns, -1:])[:, 0]
        total = problem.gram[-1, -1]
        self.residual = max(float(total - self.explained @ self.explained), 0.0) + 1e-11 * total + 1e-300
        self.scale = problem.scale or self.residual / problem.freedom
        self.evidence = float(-np.log(np.diag(self.lower)).sum() - problem.misfit(self.residual))

    def whitened(self, products: Floats) -> Floats:
        scaled = self.spreads[:, None] * products
        return np.asarray(solve_triangular(self.lower, scaled, lower=True, check_finite=False))

    @cached_property
    def inverse(self) -> Floats:
        if not len(self.columns):
            return self.lower
        half = lapack.dpotri(self.lower, lower=True)[0]
        whole: Floats = half + half.T
        whole.flat[:: len(whole) + 1] /= 2
        return whole

    @cached_property
    def standardised(self) -> Floats:
        return np.asarray(solve_triangular(self.lower, self.explained, lower=True, trans="T", check_finite=False))

    @cached_property
    def coefficients(self) -> Floats:
        """Over every column of the problem."""
        whole = np.zeros(self.problem.starts[-1])
        whole[self.columns] = self.spreads * self.standardised
        return whole

    @property
    def covariance(self) -> Floats:
        return self.scale * self.inverse * np.outer(self.spreads, self.spreads)

    @cached_property
    def edf(self) -> Floats:
        return self.by_block(1 - np.diag(self.inverse))

    def by_block(self, values: Floats, axis: int = 0) -> Floats:
        return np.add.reduceat(values, self.starts, axis)

    def with_variances(self, values: Floats) -> "Posterior":
        variances = np.zeros_like(self.variances)
        variances[self.blocks] = values
        return Posterior(self.problem, variances)


def maximise(problem: Problem, variances: Floats, tolerance: float = TOLERANCE) -> Posterior:
    """Newton's method on log τ, for the blocks that start in the model."""
    fit = Posterior(problem, variances)
    for _ in range(MOST_STEPS):
        if not fit.blocks:
            break
        gradient, step = _newton(fit)
        # log τ takes for ever to reach −∞, so a block that is nearly gone and still falling goes at once.
        spent = (fit.edf < 0.1) & (gradient < 0) & (step < -0.7) & ~problem.free[fit.blocks]
        if gradient @ step < tolerance and not spent.any():
            break
        current = fit.variances[fit.blocks]
        for length in 0.5 ** np.arange(8):
            trial = fit.with_variances(current * np.exp(length * step) * ~(spent & (length > 0.3)))
            if trial.evidence > fit.evidence:
                break
        else:
            break
        fit = trial
    return fit


def _newton(fit: Posterior) -> tuple[Floats, Floats]:
    problem, v = fit.problem, fit.standardised / np.sqrt(fit.scale)
    sizes = fit.by_block(v * v)
    gradient = (sizes - fit.edf) / 2
    hat = -fit.inverse
    hat.flat[:: len(hat) + 1] += 1.0
    hessian = fit.by_block(fit.by_block(hat * (hat / 2 - np.outer(v, v)), 1)) + np.diag(gradient)
    if problem.scale is None:
        hessian += np.outer(sizes, sizes) / (2 * problem.freedom)
    capped = (fit.variances >= problem.ceilings)[fit.blocks]
    moving = ~problem.free[fit.blocks] & ~(capped & (gradient > 0))
    # The added diagonal keeps steps short where the evidence is nearly straight, and vanishes at the maximum.
    values, vectors = np.linalg.eigh(-hessian[moving][:, moving])
    curvature = (vectors * np.abs(values)) @ vectors.T + np.diag(np.abs(gradient[moving]) / (2 * LONGEST_STEP) + 1e-9)
    step = np.zeros(len(gradient))
    step[moving] = np.linalg.solve(curvature, gradient[moving])
    return gradient, np.clip(step, -LONGEST_STEP, LONGEST_STEP)


def pruned(fit: Posterior) -> Floats:
    """The variances without the blocks that do not pay their cost, the least useful leaving first."""
    problem, variances = fit.problem, fit.variances.copy()
    inverse, v = np.array(fit.inverse), np.array(fit.standardised)
    spans = {k: slice(s, s + w) for k, s, w in zip(fit.blocks, fit.starts, fit.widths, strict=True)}

    def surplus(block: int) -> float:
        own, span = inverse[spans[block], spans[block]], spans[block]
        rise = v[span] @ np.linalg.solve(own, v[span])
        lost = problem.misfit(fit.residual + rise) - problem.misfit(fit.residual) + np.linalg.slogdet(own)[1] / 2
        return float(lost - problem.costs[block])

    for before, block in sorted((surplus(k), k) for k in fit.blocks if not problem.free[k]):
        if before < 0 and surplus(block) < 0:
            span = spans[block]
            shares = np.linalg.solve(inverse[span, span], inverse[span])
            v -= v[span] @ shares
            inverse -= inverse[:, span] @ shares
            variances[block] = 0.0
    return variances


def extended(fit: Posterior, rationed: Mask, most: int) -> Floats:
    """The variances with the blocks that pay their cost added, the most useful first, and `most` of the `rationed`."""
    problem, variances, residual = fit.problem, fit.variances.copy(), fit.residual
    known = fit.whitened(problem.gram[fit.columns])

    def offer(block: int) -> tuple[float, float, Floats]:
        """A block's deficit at its best variance, that variance, and the map that whitens its columns."""
        span = slice(problem.starts[block], problem.starts[block + 1])
        values, vectors = np.linalg.eigh(problem.gram[span, span] - known[:, span].T @ known[:, span])
        scores = (problem.gram[-1, span] - known[:, -1] @ known[:, span]) @ vectors
        trials = np.minimum(SIGNAL_TO_NOISE / problem.squares[block], problem.ceiling)
        growth = 1 + trials[:, None] * np.maximum(values, 0.0)
        left = np.maximum(residual - trials * (scores**2 / growth).sum(axis=1), 1e-11 * problem.gram[-1, -1])
        gains = problem.misfit(residual) - problem.misfit(left) - np.log(growth).sum(axis=1) / 2
        best = int(np.argmax(gains))
        return problem.costs[block] - gains[best], trials[best], vectors * np.sqrt(trials[best] / growth[best])

    queue = sorted((offer(k)[0], k) for k in np.flatnonzero(variances == 0).tolist())
    while queue and queue[0][0] < -TOLERANCE:
        block = heapq.heappop(queue)[1]
        if rationed[block] and np.count_nonzero(variances[rationed]) >= most:
            continue
        deficit, variance, whitener = offer(block)
        if deficit >= -TOLERANCE or (queue and deficit > queue[0][0]):
            heapq.heappush(queue, (deficit, block))
            continue
        span = slice(problem.starts[block], problem.starts[block + 1])
        new = whitener.T @ (problem.gram[span] - known[:, span].T @ known)
        known, residual = np.vstack([known, new]), max(residual - new[:, -1] @ new[:, -1], 1e-11 * problem.gram[-1, -1])
        variances[block] = variance
    return variances


def select(problem: Problem, variances: Floats, rationed: Mask, most: int) -> Posterior:
    """A local maximum of the evidence less the costs, over which blocks are in and their variances."""
    fit = maximise(problem, variances)
    for _ in range(MOST_ROUNDS):
        before = fit.blocks
        if np.count_nonzero(fewer := pruned(fit)) < len(fit.blocks):
            fit = maximise(problem, fewer)
        if np.count_nonzero(more := extended(fit, rationed, most)) > len(fit.blocks):
            fit = maximise(problem, more)
        if before == fit.blocks:
            break
    return fit
