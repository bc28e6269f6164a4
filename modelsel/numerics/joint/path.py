"""Follow a joint likelihood's penalised path, by proximal Newton steps."""

from typing import Any

import numpy as np

from modelsel.numerics.arrays import Floats
from modelsel.numerics.joint import stepping
from modelsel.numerics.joint.solving import JointRows
from modelsel.numerics.paths.following import Stage

# The points from which the next is foreseen.
REMEMBERED = 3
# Parameters that are near entering join the Hessian too, and so spare a new one at each of the next points.
NEAR_ENTERING = 40


def compiled(rows: JointRows) -> stepping.Rows:
    objective = rows.objective
    arrays: tuple[Any, ...] = (objective.codes, objective.weights, rows.x, rows.offset)
    codes, weights, x, offset = (np.require(each, requirements=["C", "W"]) for each in arrays)
    return objective.kind, objective.outputs, codes, weights, x, offset


class JointPath:
    """The gradient is always exact, and so the answer is. The Hessian only sets the pace: it covers the parameters
    that have been in play, and is mended by the BFGS rule until the steps slow down."""

    def __init__(self, start: Floats) -> None:
        self.points = np.tile(start, (REMEMBERED, 1))
        self.penalties = np.full((4, REMEMBERED), np.nan)
        self.among = np.empty(0, dtype=np.intp)
        self.hessian = np.empty((0, 0))

    def follow(self, rows: JointRows, stage: Stage) -> tuple[Floats, Floats]:
        """The leading points that meet the optimality conditions, and their objectives."""
        costs = stage.costs
        logs = np.log(stage.l1s + stage.l2s + 1e-300)
        penalties = np.ascontiguousarray(np.hstack([self.penalties, [stage.l1s, stage.l2s, stage.slacks(1.0), logs]]))
        points = np.vstack([self.points, np.empty((len(logs), len(costs)))])
        values = np.empty(len(points))
        downhill = np.empty(len(costs))
        wanted = np.empty(len(costs))
        problem = (compiled(rows), costs, penalties, points, values)
        place = REMEMBERED
        steps = 0
        while True:
            status, place, steps = stepping.advance(*problem, place, steps, self.among, self.hessian, downhill, wanted)
            if status != stepping.NEEDS_HESSIAN:
                break
            nearest = np.argsort(-np.abs(downhill) / np.maximum(costs, 1e-100))
            near = nearest[: 2 * np.count_nonzero(wanted) + NEAR_ENTERING]
            self.among = np.union1d(np.flatnonzero((wanted > 0) | (costs == 0)), near)
            self.hessian = np.ascontiguousarray(rows.information(points[place], self.among))
        self.points = points[place - REMEMBERED : place].copy()
        self.penalties = penalties[:, place - REMEMBERED : place]
        return points[REMEMBERED:place], values[REMEMBERED:place]
