"""Maximise a joint likelihood, with a penalty or with none."""

from dataclasses import dataclass

import numpy as np

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.joint.objectives import Objective
from modelsel.numerics.paths.following import Stage, violations

MOST_STEPS = 100
# A step that leaves more than this share of the violation asks for a new Hessian.
SLOW = 0.5


@dataclass(frozen=True, eq=False)
class JointRows:
    """`x` has a row for each column. It and the `offset` are in the objective's order."""

    objective: Objective
    x: Floats
    offset: Floats

    @property
    def flat(self) -> Floats:
        return np.append(self.objective.flat, np.zeros(self.objective.outputs * len(self.x)))

    def parted(self, parameters: Floats) -> tuple[Floats, Floats]:
        """eta, and the constants."""
        first = len(self.objective.flat)
        return parameters[first:].reshape(self.objective.outputs, -1) @ self.x + self.offset, parameters[:first]

    def evaluate(self, parameters: Floats) -> tuple[float, Floats]:
        """The objective, and its downhill gradient."""
        value, pulls, on_constants = self.objective.evaluate(*self.parted(parameters))
        return value, np.concatenate([on_constants, (pulls @ self.x.T).ravel()])

    def information(self, parameters: Floats, among: Indices) -> Floats:
        """Of the parameters `among`, which rise and begin with any constants."""
        first, width = len(self.objective.flat), max(len(self.x), 1)
        outputs, columns = np.divmod(among[among >= first] - first, width)
        used, places = np.unique(columns, return_inverse=True)
        whole = self.objective.information(self.x[used], *self.parted(parameters))
        places = np.append(among[among < first], first + outputs * len(used) + places)
        return np.asarray(whole[np.ix_(places, places)])

    def maximum(self, start: Floats, free: Indices, ridge: float = 0.0) -> tuple[Floats, float, bool]:
        """By Newton's method on the `free` parameters: those, the objective, and whether they were running away."""
        penalty, found = ridge * (free >= len(self.objective.flat)), start.copy()
        value, pulls = self.evaluate(found)
        for _ in range(MOST_STEPS if len(free) else 0):
            hessian, downhill = self.information(found, free) + np.diag(penalty), pulls[free] - penalty * found[free]
            step = np.linalg.solve(hessian + (1e-15 * hessian.trace() + 1e-200) * np.eye(len(free)), downhill)
            if (longest := np.abs(step).max()) > 0.1 and downhill @ step < 1e-11 * (1 + value):
                return found, value, True
            trial, before = found.copy(), value + penalty @ found[free] ** 2 / 2
            for share in min(1, 10 / (longest or 1)) * 0.5 ** np.arange(40):
                trial[free] = found[free] + share * step
                value, pulls = self.evaluate(trial)
                if value + penalty @ trial[free] ** 2 / 2 <= before + 1e-13 * abs(before):
                    break
            found = trial
            if longest < 1e-6:
                return found, value, False
        return found, value, bool(len(free))


class JointPath:
    """Proximal Newton steps along a path. The gradient is always exact, and so the answer is. The Hessian only sets the
    pace: it covers the parameters that have been in play, and is mended by the BFGS rule until the steps slow down."""

    def __init__(self, start: Floats) -> None:
        self.points, self.logs = [start], list[float]()
        self.among, self.hessian = np.empty(0, dtype=np.intp), np.empty((0, 0))

    def follow(self, rows: JointRows, stage: Stage) -> tuple[Floats, Floats]:
        """The leading points that meet the optimality conditions, and their objectives."""
        found, values = [], []
        for l1, l2, slack in zip(stage.l1s, stage.l2s, stage.slacks(1.0), strict=True):
            if (solved := self._solve(rows, stage.costs, l1, l2, slack)) is None:
                break
            self.points, self.logs = [*self.points[-2:], solved[0]], [*self.logs[-2:], np.log(l1 + l2 + 1e-300)]
            found.append(solved[0])
            values.append(solved[1])
        return np.reshape(found, (-1, len(stage.costs))), np.array(values)

    def _ahead(self, log: float) -> Floats:
        """Where a parabola through the last points leads, if the steps are even. No slope crosses zero."""
        if len(self.logs) < 3 or np.ptp(np.diff([*self.logs, log])) > 1e-6:
            return self.points[-1]
        first, second, last = self.points
        ahead = np.where(first * last > 0, 3 * (last - second) + first, 2 * last - second)
        return np.where(ahead * last > 0, ahead, 0.0)

    def _solve(self, rows: JointRows, costs: Floats, l1: float, l2: float, slack: float) -> tuple[Floats, float] | None:
        def penalty(point: Floats) -> float:
            return float(l1 * np.abs(scaled := costs * point).sum() + l2 * (scaled @ scaled) / 2)

        point, last_gap = self._ahead(np.log(l1 + l2 + 1e-300)), np.inf
        value, pulls = rows.evaluate(point)
        if not np.isfinite(value):
            value, pulls = rows.evaluate(point := self.points[-1])
        for _ in range(MOST_STEPS):
            gaps = violations(pulls, point, costs, np.full(1, l1), np.full(1, l2))[0]
            if (gap := gaps.max(initial=0.0)) <= slack:
                return point, value
            wanted = (point != 0) | (gaps > slack)
            if gap > SLOW * last_gap or np.count_nonzero(wanted) > np.count_nonzero(wanted[self.among]):
                # Those that are near entering come too, and so spare a Hessian at each of the next points.
                near = np.argsort(-np.abs(pulls) / np.maximum(costs, 1e-100))[: 2 * np.count_nonzero(wanted) + 40]
                self.among = np.union1d(np.flatnonzero(wanted | (costs == 0)), near)
                self.hessian = rows.information(point, self.among)
            step, last_gap = self._step(point, pulls, costs, l1, l2, slack), gap
            for share in 0.5 ** np.arange(40):
                trial = point + share * step
                new_value, new_pulls = rows.evaluate(trial)
                if new_value + penalty(trial) <= value + penalty(point) + 1e-13 * (1 + abs(value)):
                    break
                last_gap = 0.0
            self._mend((trial - point)[self.among], (pulls - new_pulls)[self.among])
            point, value, pulls = trial, new_value, new_pulls
        return None

    def _step(self, point: Floats, pulls: Floats, costs: Floats, l1: float, l2: float, slack: float) -> Floats:
        from modelsel.numerics.paths.active_set import solve_path  # Numba is slow to load

        is_signed = l1 * costs[self.among] > 0
        order = np.argsort(is_signed, kind="stable")
        among, gram = self.among[order], self.hessian.take(order, 0).take(order, 1)
        scales = np.where(is_signed[order], costs[among], 1.0)
        gram.flat[:: len(gram) + 1] *= 1 + 1e-9  # adding the same to every class changes nothing but the penalty
        target = (pulls[among] + gram @ point[among]) / scales
        gram.flat[:: len(gram) + 1] += l2 * costs[among] ** 2
        gram /= np.outer(scales, scales)
        start, noise, free = point[among] * scales, slack / 4 / scales, len(among) - int(is_signed.sum())
        solved = solve_path(gram, target, True, np.full(1, l1), np.zeros(1), start, noise, free, np.inf)[0][0]
        step = np.zeros(len(point))
        step[among] = solved / scales - point[among]
        return step

    def _mend(self, step: Floats, change: Floats) -> None:
        expected = self.hessian @ step
        if 1e-3 * (foreseen := step @ expected) < (seen := step @ change) < 1e3 * foreseen:
            self.hessian += np.array([change / seen, -expected / foreseen]).T @ np.array([change, expected])
