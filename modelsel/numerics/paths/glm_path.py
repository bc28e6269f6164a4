"""Exact penalised paths of logistic and count fits to rows in memory, with every solution checked.

Coefficients here are those of standardised columns, after a first one for the intercept.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr

from modelsel.numerics.arrays import Floats, Mask
from modelsel.numerics.glm.loss import Loss
from modelsel.numerics.paths.glm_newton import WHOLLY, follow_path
from modelsel.numerics.paths.penalised import SCREENED_BLOCK, UNSCREENED, leading

# Rows whose curvature is below this share of the mean response are fitted as certain: a sign of separation.
VANISHING = 1e-7


@dataclass(frozen=True, eq=False)
class Stage:
    """Points to solve: the penalty is l1·‖c·b‖₁ + ½·l2·‖c·b‖² for the `costs` c, which are 0 where there is none."""

    costs: Floats
    l1s: Floats
    l2s: Floats

    def slacks(self, size: float) -> Floats:
        """The violations allowed. `size` is the response's root mean square, which bounds every gradient."""
        return 1e-6 * np.minimum(self.l1s * self.cheapest + self.l2s * self.cheapest**2, size / 100) + 1e-12 * size

    @property
    def cheapest(self) -> float:
        return float(self.costs[self.costs > 0].min()) if self.costs.any() else 1.0


@dataclass(frozen=True, eq=False)
class Fits:
    """A row for each fit: its coefficients, and its mean deviance."""

    coefficients: Floats
    deviances: Floats


@dataclass(frozen=True, eq=False)
class Maxima(Fits):
    """Fits with no penalty, and their downhill gradients. One that is not `found` is where the search ended,
    and a `separated` one has the deviance that it tends to."""

    pulls: Floats
    found: Mask
    separated: Mask


def violations(pulls: Floats, coefficients: Floats, costs: Floats, l1s: Floats, l2s: Floats) -> Floats:
    """How far each coefficient is from its optimality condition, given the loss's downhill gradient."""
    bounds = l1s[:, None] * costs
    pulls = pulls - l2s[:, None] * costs**2 * coefficients - bounds * np.sign(coefficients)
    return np.asarray(np.abs(pulls) - bounds * (coefficients == 0))


class HeldRows:
    """`columns` has a row for each column. `size` is as in `Stage.slacks`; `level` is the response's mean."""

    def __init__(self, columns: Floats, loss: Loss, size: float, level: float) -> None:
        self.columns, self.loss, self.size, self.level = columns, loss, size, level

    def path(self, stage: Stage, start: Floats) -> Fits:
        """The leading points that meet the optimality conditions: all, unless floating point cannot."""
        width, height = self.columns.shape
        costs, slacks = stage.costs, stage.slacks(self.size)
        if not stage.l1s.any() and np.count_nonzero(costs) > height:
            return self._checked(stage, slice(None), self._rotated_ridge(stage, start))[0]
        if width <= max(4 * height, UNSCREENED):
            solved, count, _ = self._follow(self.columns, costs, stage.l1s, stage.l2s, slacks, start)
            return self._checked(stage, slice(count), solved[:count])[0]
        # A wide design is solved on its most promising columns, a few λs at a time, and then checked on all.
        promise = np.abs(self._evaluate(start[None])[1][0]) / np.maximum(costs, 1e-300)
        parts, done, spare = [Fits(np.empty((0, width)), np.empty(0))], 0, 2 * height
        while done < len(slacks):
            block = slice(done, done + SCREENED_BLOCK)
            promise[(start != 0) | (costs == 0)] = np.inf
            size = min(int(np.count_nonzero(promise == np.inf)) + spare, width)
            chosen = np.sort(np.argpartition(-promise, size - 1)[:size])
            slopes, count, _ = self._follow(
                self.columns[chosen], costs[chosen], stage.l1s[block], stage.l2s[block], slacks[block], start[chosen]
            )
            solved = np.zeros((count, width))
            solved[:, chosen] = slopes[:count]
            fits, pulls = self._checked(stage, slice(done, done + count), solved)
            if good := len(fits.deviances):
                parts.append(fits)
                start = fits.coefficients[-1]
            elif not count or size == width:
                break
            ahead = slice(min(good, count - 1), count)
            promise = (np.abs(pulls[ahead]) / (stage.l1s + slacks)[block][ahead, None]).max(axis=0)
            promise /= np.maximum(costs, 1e-300)
            done, spare = done + good, spare if good else 2 * spare
        return Fits(np.vstack([part.coefficients for part in parts]), np.hstack([part.deviances for part in parts]))

    def maxima(self, supports: Mask, starts: Floats) -> Maxima:
        """The fit with no penalty on each row's columns."""
        coefficients, zero, slack = starts * supports, np.zeros(1), np.full(1, 1e-10 * self.size)
        found, separated = np.zeros(len(supports), dtype=bool), np.zeros(len(supports), dtype=np.intp)
        parted = None  # columns that separate the rows, as any larger set then does
        for place, support in enumerate(supports):
            if parted is not None and support[parted].all():
                separated[place] = separated[place - 1] or 1
                continue
            chosen = np.flatnonzero(support)
            start = (
                coefficients[place - 1] if place and found[place - 1] and _is_nested(supports, place) else starts[place]
            )
            columns = self.columns if support.all() else self.columns[chosen]
            solved, found[place], separated[place] = self._follow(
                columns, np.zeros(len(chosen)), zero, zero, slack, start[chosen], VANISHING * self.level
            )
            coefficients[place, chosen], parted = solved[0], chosen if separated[place] else parted
        deviances, pulls = self._evaluate(coefficients)
        found &= np.abs(pulls * supports).max(axis=1) <= slack
        return Maxima(coefficients, deviances * (separated != WHOLLY), pulls, found, separated > 0)

    def _follow(
        self,
        columns: Floats,
        costs: Floats,
        l1s: Floats,
        l2s: Floats,
        slacks: Floats,
        start: Floats,
        vanishing: float = 0.0,
    ) -> tuple[Floats, int, int]:
        loss, columns = self.loss, np.ascontiguousarray(columns)
        return follow_path(
            columns,
            costs,
            loss.y,
            loss.weights,
            loss.offset,
            loss.logistic,
            l1s,
            l2s,
            slacks / 2,
            start.copy(),
            vanishing,
        )

    def _evaluate(self, coefficients: Floats) -> tuple[Floats, Floats]:
        in_use = coefficients.any(axis=0)
        used = np.flatnonzero(in_use) if in_use.mean() < 0.25 else slice(None)
        return self.loss.evaluate(self.columns[used].T, coefficients[:, used], self.columns.T)

    def _checked(self, stage: Stage, points: slice, solved: Floats) -> tuple[Fits, Floats]:
        deviances, pulls = self._evaluate(solved)
        l1s, l2s, slacks = (values[points][: len(solved)] for values in (stage.l1s, stage.l2s, stage.slacks(self.size)))
        optimal = violations(pulls, solved, stage.costs, l1s, l2s).max(axis=1) <= slacks
        good = leading(optimal)
        return Fits(solved[:good], deviances[:good]), pulls

    def _rotated_ridge(self, stage: Stage, start: Floats) -> Floats:
        """Ridge's slopes lie in the span of the rows, so a wide problem is one with as many columns as rows."""
        penalised, height = stage.costs > 0, self.columns.shape[1]
        costs = stage.costs[penalised]
        scaled = np.divide(self.columns[penalised], costs[:, None], order="F")
        basis, reduced = qr(scaled, mode="economic", overwrite_a=True, check_finite=False)
        norms = np.sqrt(np.mean(reduced**2, axis=1))
        norms = np.maximum(norms, 1e-10 * norms.max() or 1.0)
        solved, count, _ = self._follow(
            np.vstack([reduced / norms[:, None], self.columns[~penalised]]),
            np.append(1 / norms, stage.costs[~penalised]),
            stage.l1s,
            stage.l2s,
            stage.slacks(self.size) / np.sqrt(height),
            np.append((start[penalised] * costs) @ basis * norms, start[~penalised]),
        )
        coefficients = np.empty((count, len(start)))
        coefficients[:, penalised] = (solved[:count, :height] / norms) @ basis.T / costs
        coefficients[:, ~penalised] = solved[:count, height:]
        return coefficients


def _is_nested(supports: Mask, place: int) -> bool:
    return bool(supports[place][supports[place - 1]].all())
