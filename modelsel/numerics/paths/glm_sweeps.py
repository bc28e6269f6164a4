"""Penalised logistic and count fits to rows that are only ever passed over, in blocks.

One pass gives each block's exact deviance and gradient at every λ of every training set, by matrix products, and its
Hessian at a few of those points. Each point then takes a Newton step with the nearest Hessian, mended by the BFGS
rule to agree with its own last steps. Coefficients are as in `glm_path`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.glm.loss import Loss
from modelsel.numerics.jit import kernel
from modelsel.numerics.paths.active_set import solve_path
from modelsel.numerics.paths.following import Stage, leading, violations
from modelsel.numerics.paths.glm_newton import cross_products
from modelsel.numerics.paths.glm_path import VANISHING, Fits, Maxima
from modelsel.numerics.paths.triangular import dot

# For rows of coefficients, and a few more as anchors: by block, the deviances, gradients and the anchors' Hessians.
Measure = Callable[[Floats, Floats], list[list[Floats]]]

MOST_PASSES = 100
MOST_ANCHORS = 16
# Points whose linear predictors differ by less than this, in root mean square, first share a Hessian.
NEAR = 0.03
# A step that goes further than FAR, or leaves more than SLOW of the violation, asks for a new Hessian.
FAR = 0.15
SLOW = 0.1
SECANTS = 3
# A point is given up after this many steps that gain nothing, which is time enough to get a Hessian of its own.
MOST_STALLS = 12


def measure(loss: Loss, x: Floats, trials: Floats, anchors: Floats) -> list[Floats]:
    """Some rows' part in a `Measure`. Of a Hessian, only the lower triangle is right."""
    width = x.shape[1]
    hessians = np.zeros((len(anchors), width + 3, width + 3))
    if len(anchors):
        columns = np.ascontiguousarray(x.T)
        for hessian, weights in zip(hessians, loss.curvatures(x, anchors), strict=True):
            cross_products(columns, weights, np.arange(width), width, hessian)
    return [*loss.evaluate(x, trials, x), hessians[:, :width, :width]]


@kernel
def _mended(lower: Floats, secants: Floats, order: Indices, scales: Floats) -> Floats:
    """The Hessian of the columns in `order`, each divided by its scale, after a BFGS update for each secant."""
    size = len(order)
    hessian, step, change, expected = np.empty((size, size)), np.empty(size), np.empty(size), np.empty(size)
    for i in range(size):
        for j in range(i + 1):
            value = lower[max(order[i], order[j]), min(order[i], order[j])]
            hessian[i, j] = hessian[j, i] = value / (scales[i] * scales[j])
    for secant in range(len(secants)):
        for i in range(size):
            step[i], change[i] = secants[secant, 0, order[i]] * scales[i], secants[secant, 1, order[i]] / scales[i]
        for i in range(size):
            expected[i] = dot(hessian[i], step, size)
        seen, foreseen = dot(step, change, size), dot(step, expected, size)
        if 1e-3 * foreseen < seen < 1e3 * foreseen:
            for i in range(size):
                row, gained, lost = hessian[i], change[i] / seen, expected[i] / foreseen
                for j in range(size):
                    row[j] += gained * change[j] - lost * expected[j]
    return hessian


@dataclass(eq=False)
class _Point:
    """One fit in progress. `shares` weigh the blocks; `support` marks the columns that it may use."""

    shares: Floats
    costs: Floats
    l1: float
    l2: float
    slack: float
    support: Mask
    trial: Floats
    coefficients: Floats = field(init=False)
    pulls: Floats = field(init=False)
    hessian: Floats = field(init=False)
    secants: list[tuple[Floats, Floats]] = field(default_factory=list)
    deviance: float = np.inf
    objective: float = np.inf
    gap: float = np.inf
    stalls: int = 0
    wants_hessian: bool = True
    separated: bool = False

    @property
    def pending(self) -> bool:
        return self.gap > self.slack and self.stalls < MOST_STALLS and not self.separated

    def accept(self, deviance: float, pulls: Floats, gap: float, rounding: float) -> bool:
        """Move to the trial if it is no worse; otherwise shorten the step."""
        objective = deviance / 2 + self._penalty(self.trial)
        if self.objective < np.inf:
            step = self.trial - self.coefficients
            if not objective <= self.objective + rounding:
                descent = step @ self.pulls + self._penalty(self.coefficients) - self._penalty(self.trial)
                share = float(descent / (2 * (objective - self.objective + descent)))  # the least of a parabola
                self.trial = self.coefficients + step * (min(share, 0.5) if share > 0.1 else 0.1)
                self.wants_hessian = True
                return False
            self.secants = [*self.secants[1 - SECANTS :], (step, self.pulls - pulls)]
            self.stalls += objective > self.objective - rounding and gap > 0.7 * self.gap
        self.wants_hessian = gap > SLOW * self.gap
        self.coefficients, self.pulls, self.deviance, self.objective, self.gap = (
            self.trial,
            pulls,
            deviance,
            objective,
            gap,
        )
        return True

    def propose(self) -> None:
        signed = self.support & (self.l1 * self.costs > 0)
        order = np.append(np.flatnonzero(self.support & ~signed), np.flatnonzero(signed))
        costs = self.costs[order]
        scales = np.where(signed[order], costs, 1.0)
        gram = _mended(self.hessian, np.reshape(self.secants, (-1, 2, len(signed))), order, scales)
        start, free = self.coefficients[order] * scales, len(order) - int(signed.sum())
        target = self.pulls[order] / scales + gram @ start
        gram.flat[:: len(order) + 1] += self.l2 * (costs / scales) ** 2
        noise = self.slack / 4 / scales
        solved = solve_path(gram, target, True, np.full(1, self.l1), np.zeros(1), start, noise, free, np.inf)
        self.trial = np.zeros(len(self.costs))
        self.trial[order] = solved[0][0] / scales

    def _penalty(self, coefficients: Floats) -> float:
        scaled = self.costs * coefficients
        return float(self.l1 * np.abs(scaled).sum() + self.l2 * (scaled @ scaled) / 2)


@dataclass(frozen=True, eq=False)
class SweptRows:
    """`root` times coefficients has the norm of their linear predictor. `size` and `level` are as in `HeldRows`.

    A training set is a row of `shares`: for each block, one over the set's weight, or 0 if it is left out.
    """

    measure: Measure
    root: Floats
    size: float
    level: float

    def paths(self, shares: Floats, stages: Sequence[Stage], guesses: Floats) -> list[Fits]:
        """For each training set, the leading points that meet the optimality conditions."""
        every = np.ones(guesses.shape[1], dtype=bool)
        paths = [
            [
                _Point(blocks, stage.costs, l1, l2, slack, every, guess)
                for l1, l2, slack, guess in zip(stage.l1s, stage.l2s, stage.slacks(self.size), guesses, strict=True)
            ]
            for blocks, stage in zip(shares, stages, strict=True)
        ]
        self._solve([point for path in paths for point in path])
        solved = [path[: leading(np.array([point.gap <= point.slack for point in path]))] for path in paths]
        return [
            Fits(np.reshape([p.coefficients for p in path], (-1, len(every))), np.array([p.deviance for p in path]))
            for path in solved
        ]

    def maxima(self, shares: Floats, supports: Sequence[Mask], starts: Sequence[Floats]) -> list[Maxima]:
        """For each training set, the fit with no penalty on the columns of each row of its supports."""
        no_costs, slack = np.zeros(self.root.shape[1]), 1e-10 * self.size
        sets = [
            [
                _Point(blocks, no_costs, 0.0, 0.0, slack, support, start * support)
                for support, start in zip(*own, strict=True)
            ]
            for blocks, *own in zip(shares, supports, starts, strict=True)
        ]
        self._solve([point for points in sets for point in points], VANISHING * self.level)
        return [
            Maxima(
                coefficients=np.array([point.coefficients for point in points]),
                deviances=np.array([point.deviance for point in points]),
                pulls=np.array([point.pulls for point in points]),
                found=np.array([point.gap <= slack and not point.separated for point in points]),
                separated=np.array([point.separated for point in points]),
            )
            for points in sets
        ]

    def _solve(self, points: list[_Point], vanishing: float = 0.0) -> None:
        for number in range(MOST_PASSES):
            if not (points := [point for point in points if point.pending]):
                return
            self._step(points, number == 0, vanishing)

    def _step(self, points: list[_Point], is_first: bool, vanishing: float) -> None:
        """One pass, after which each point has moved to its trial, or not, and has a new one."""
        rounding = 1e-13 * (1 + self.size * max(np.log(self.size), 1))
        asking = [point for point in points if point.wants_hessian]
        anchors, nearest = self._anchors(asking, NEAR if is_first or len(asking) > MOST_ANCHORS else 0.0)
        trials, places = np.unique([point.trial for point in points], axis=0, return_inverse=True)
        deviances, pulls, hessians = zip(*self.measure(trials, anchors), strict=True)
        offered, summed = dict(zip(asking, nearest, strict=True)), {}
        for point, place in zip(points, places, strict=True):
            own = point.shares @ [block[place] for block in pulls]
            gaps = violations(own, point.trial, point.costs, np.full(1, point.l1), np.full(1, point.l2))
            gap = gaps[0, point.support].max(initial=0.0)
            if not point.accept(point.shares @ [block[place] for block in deviances], own, gap, rounding):
                continue
            if vanishing and point.secants:
                step, change = point.secants[-1]
                moved = np.sum((self.root @ step) ** 2)
                point.separated = bool(moved > 1e-10 and step @ change < vanishing * min(moved, 1))
            if not point.pending:
                continue
            if point in offered:
                if (key := (offered[point], point.shares.tobytes())) not in summed:
                    summed[key] = np.tensordot(point.shares, [block[offered[point]] for block in hessians], 1)
                point.hessian = summed[key]
                # Older steps say nothing that a point's very own Hessian does not.
                point.secants = point.secants[-1:] if len(asking) > len(anchors) else []
            point.propose()
            point.wants_hessian |= bool(np.linalg.norm(self.root @ (point.trial - point.coefficients)) > FAR)

    def _anchors(self, points: list[_Point], near: float) -> tuple[Floats, list[int]]:
        """A few trials that lie far apart, and for each point the nearest of them."""
        trials = np.reshape([point.trial for point in points], (-1, self.root.shape[1]))
        positions, distances = trials @ self.root.T, np.full(len(points), np.inf)
        chosen: list[int] = []
        nearest = np.zeros(len(points), dtype=np.intp)
        while len(chosen) < MOST_ANCHORS and distances.max(initial=0.0) > near:
            farthest = len(points) - 1 - int(distances[::-1].argmax())
            new = np.linalg.norm(positions - positions[farthest], axis=1)
            nearest[new < distances] = len(chosen)
            distances = np.minimum(distances, new)
            chosen.append(farthest)
        return trials[chosen], nearest.tolist()
