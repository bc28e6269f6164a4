"""Follow a penalised path under any loss: screen a wide design, and keep only the points that are optimal.

The penalty is l1·‖c·b‖₁ + ½·l2·‖c·b‖² for the costs c. A pull is the loss's downhill gradient.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelsel.numerics.arrays import Floats, Indices, Mask

# A wide design is solved on its most promising columns, this many λs at a time, and then checked on all.
SCREENED_BLOCK = 25
UNSCREENED = 400


@dataclass(frozen=True, eq=False)
class Stage:
    """Points to solve. A column that bears no penalty has a cost of 0."""

    costs: Floats
    l1s: Floats
    l2s: Floats

    def slacks(self, size: float) -> Floats:
        """The violations allowed in a likelihood. `size` is the response's root mean square, which bounds any pull."""
        return 1e-6 * np.minimum(self.l1s * self.cheapest + self.l2s * self.cheapest**2, size / 100) + 1e-12 * size

    @property
    def cheapest(self) -> float:
        return float(self.costs[self.costs > 0].min()) if self.costs.any() else 1.0


class Piece(NamedTuple):
    """Consecutive points: their `slopes` on `columns`, and what the solver and the judge found beside them."""

    columns: Indices
    slopes: Floats
    solved: Floats
    judged: Floats

    def last(self, width: int) -> Floats:
        slopes = np.zeros(width)
        slopes[self.columns] = self.slopes[-1]
        return slopes


def violations(pulls: Floats, slopes: Floats, costs: Floats | float, l1s: Floats, l2s: Floats) -> Floats:
    """How far each slope is from its optimality condition."""
    bounds = l1s[:, None] * costs
    pulls = pulls - l2s[:, None] * costs**2 * slopes - bounds * np.sign(slopes)
    return np.asarray(np.abs(pulls) - bounds * (slopes == 0))


def leading(marks: Mask) -> int:
    """How many are true before the first that is not."""
    return len(marks) if marks.all() else int(np.argmin(marks))


def is_screened(width: int, height: int) -> bool:
    return width > max(4 * height, UNSCREENED)


def follow(
    solve: Callable[[Indices, slice, Floats], tuple[Floats, Floats]],
    judge: Callable[[Indices, Floats], tuple[Floats, Floats]],
    stage: Stage,
    slacks: Floats,
    start: Floats,
    height: int,
) -> Iterator[Piece]:
    """`solve(columns, points, start)` gives the slopes of some leading points, and `judge(columns, slopes)` the pulls
    on every column. The pieces end early if floating point cannot meet the conditions."""
    costs, width, screened = stage.costs, len(start), is_screened(len(start), height)
    columns, units = np.arange(width), np.maximum(costs, 1e-100)
    promise = np.abs(judge(columns, start[None])[0][0]) / units if screened else costs
    done, retried, spare = 0, -1, 2 * height
    while done < len(slacks):
        if screened:
            promise[(start != 0) | (costs == 0)] = np.inf
            size = min(int(np.count_nonzero(promise == np.inf)) + spare, width)
            columns = np.sort(np.argpartition(-promise, size - 1)[:size])
        slopes, solved = solve(columns, slice(done, done + SCREENED_BLOCK if screened else None), start[columns])
        if not len(slopes):
            return
        l1s, l2s, slack = (values[done : done + len(slopes)] for values in (stage.l1s, stage.l2s, slacks))
        pulls, judged = judge(columns, slopes)
        optimal = inside = violations(pulls[:, columns], slopes, costs[columns], l1s, l2s).max(axis=1) <= slack
        if screened:
            pulls = np.abs(pulls, out=pulls)
            optimal = inside & (
                np.delete(pulls - np.outer(l1s, costs), columns, axis=1).max(axis=1, initial=0) <= slack
            )
        if good := leading(optimal):
            yield (piece := Piece(columns, slopes[:good], solved[:good], judged[:good]))
            start, done = piece.last(width), done + good
        if good < len(optimal) and not inside[good]:
            if retried == done:
                return
            # Hundreds of updates leave rounding in the factor; starting again from this point builds a fresh one.
            retried, start = done, np.zeros(width)
            start[columns] = np.nan_to_num(slopes[good])
        if screened:
            ahead = slice(min(good, len(optimal) - 1), None)
            promise = (pulls[ahead] / (l1s + slack + 1e-100)[ahead, None]).max(axis=0) / units
            spare = spare if good else 2 * spare
