"""Exact penalised paths of logistic and count fits to rows in memory, with every solution checked.

Coefficients here are those of standardised columns, after a first one for the intercept.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import qr

from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.glm.loss import Loss
from modelsel.numerics.paths.following import Stage, follow
from modelsel.numerics.paths.glm_newton import WHOLLY, follow_path

# Rows whose curvature is below this share of the mean response are fitted as certain: a sign of separation.
VANISHING = 1e-7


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


class HeldRows:
    """`columns` has a row for each column. `size` is as in `Stage.slacks`; `level` is the response's mean."""

    def __init__(self, columns: Floats, loss: Loss, size: float, level: float) -> None:
        self.columns, self.loss, self.size, self.level = columns, loss, size, level

    def path(self, stage: Stage, start: Floats) -> Fits:
        """The leading points that meet the optimality conditions: all, unless floating point cannot."""
        width, height = self.columns.shape
        costs, slacks = stage.costs, stage.slacks(self.size)
        is_dense = not stage.l1s.any() and np.count_nonzero(costs) > height

        def solve(columns: Indices, points: slice, start: Floats) -> tuple[Floats, Floats]:
            own = Stage(costs[columns], stage.l1s[points], stage.l2s[points])
            if is_dense:
                return (slopes := self._rotated_ridge(own, start)), slopes
            x = self.columns if len(columns) == width else self.columns[columns]
            slopes, count, _ = self._follow(x, own.costs, own.l1s, own.l2s, slacks[points], start)
            return slopes[:count], slopes[:count]

        def judge(columns: Indices, slopes: Floats) -> tuple[Floats, Floats]:
            return self._evaluate(widened(columns, slopes))[::-1]

        def widened(columns: Indices, slopes: Floats) -> Floats:
            whole = np.zeros((len(slopes), width))
            whole[:, columns] = slopes
            return whole

        pieces = list(follow(solve, judge, stage, slacks, start, width if is_dense else height))
        coefficients = np.vstack([np.empty((0, width)), *(widened(piece.columns, piece.slopes) for piece in pieces)])
        return Fits(coefficients, np.concatenate([[], *(piece.judged for piece in pieces)]))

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
        rows = self.loss.y, self.loss.weights, self.loss.offset, self.loss.power
        return follow_path(np.ascontiguousarray(columns), costs, *rows, l1s, l2s, slacks / 2, start.copy(), vanishing)

    def _evaluate(self, coefficients: Floats) -> tuple[Floats, Floats]:
        in_use = coefficients.any(axis=0)
        used = np.flatnonzero(in_use) if in_use.mean() < 0.25 else slice(None)
        return self.loss.evaluate(self.columns[used].T, coefficients[:, used], self.columns.T)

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
