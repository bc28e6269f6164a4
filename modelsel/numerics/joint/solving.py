"""Maximise a joint likelihood with no penalty."""

from dataclasses import dataclass

import numpy as np

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.joint.objectives import Objective

MOST_STEPS = 100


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
