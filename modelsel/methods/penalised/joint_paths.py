"""A penalty's paths for several classes, ordered classes and survival times."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from modelsel.errors import InputError
from modelsel.families.joint import JointFamily
from modelsel.methods.penalised.penalty import FoldErrors, Paths, Penalty, Stretch
from modelsel.numerics.arrays import EPSILON, Floats, Indices
from modelsel.numerics.joint.path import JointPath, compiled
from modelsel.numerics.joint.problem import estimated
from modelsel.numerics.joint.solving import JointRows
from modelsel.numerics.joint.stepping import values_at
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.summary import Coefficients
from modelsel.numerics.part import Part
from modelsel.numerics.paths.following import Stage
from modelsel.resampling import Rows, run_each

# Ridge has every coefficient in play at once.
MOST_DENSE = 3000
ROWS_PER_COEFFICIENT = 3
# Smaller steps spend their time waiting for the interpreter.
THREADED_CELLS = 100_000
# Up to this size, the folds' standardised rows are kept from one stretch of the path to the next.
KEPT_CELLS = 2_000_000


class _Training:
    """One training set on standardised columns, with weights that sum to one."""

    def __init__(self, family: JointFamily, part: Part, penalty: Penalty) -> None:
        x, outcomes, self.family, self.penalty, self.weight = part.x, part.outcomes, family, penalty, part.weight
        shares = outcomes.weights / self.weight
        self.centre = shares @ x
        spread = np.sqrt(shares @ (x := x - self.centre) ** 2)
        self.spread = np.where(spread > 8 * EPSILON * np.abs(self.centre), spread, np.inf)
        self.rows = family.rows(x / self.spread, replace(outcomes, weights=shares), is_penalised=True)
        costs = np.where(penalty.standardize | np.isinf(self.spread), 1.0, 1 / self.spread)
        costs[penalty.unpenalised[np.isfinite(self.spread[penalty.unpenalised])]] = 0.0
        self.first = len(self.rows.objective.flat)
        self.costs = np.append(np.zeros(self.first), np.tile(costs, self.rows.objective.outputs))

    @cached_property
    def null(self) -> tuple[Floats, float, bool]:
        return self.rows.maximum(self.rows.flat, np.intersect1d(np.flatnonzero(self.costs == 0), estimated(self.rows)))

    def solve(self, path: JointPath, lambdas: Floats) -> tuple[Coefficients, Floats]:
        stage = Stage(self.costs, *np.outer(self.penalty.units(self.weight), lambdas))
        points, values = path.follow(self.rows, stage)
        slopes = (
            points[:, self.first :].reshape(len(points), self.rows.objective.outputs, len(self.spread)) / self.spread
        )
        constants = self.family.uncentred(points[:, : self.first], slopes @ self.centre)
        used = np.flatnonzero(points[:, self.first :].any(axis=0))
        flat = slopes.reshape(len(points), len(self.costs) - self.first)
        return Coefficients(np.reshape(constants, (len(points), self.first)), flat[:, used], used), 2 * values


def _deviances(family: JointFamily, part: Part, models: Coefficients) -> Floats:
    outcomes = part.outcomes
    objective = family.objective(outcomes)
    if not objective.is_compiled:
        return family.deviances(part, models)
    rows = JointRows(objective, part.x[objective.order].T, outcomes.offset[objective.order])
    slopes = np.zeros((len(models.slopes), objective.outputs * len(rows.x)))
    slopes[:, models.columns] = models.slopes
    return 2 * values_at(compiled(rows), np.ascontiguousarray(np.hstack([models.intercepts, slopes])))


class JointPaths(Paths):
    looks_ahead = True
    kept_terms_separate = property(lambda self: self._whole.null[2])

    def __init__(self, rows: Rows, penalty: Penalty, family: JointFamily) -> None:
        super().__init__(rows, penalty)
        self.family, self._whole, self._paths = family, _Training(family, rows.whole, penalty), dict[int, JointPath]()
        if not penalty.l1_ratio and len(self._whole.costs) > MOST_DENSE:
            raise InputError(f"A {family.name} ridge takes at most {MOST_DENSE:,} coefficients. Use lasso or enet.")
        self._trainings: dict[int, _Training] = {}
        self._path = JointPath(self._whole.null[0])

    def top(self) -> float:
        whole, (l1, l2) = self._whole, self.penalty.units(self._whole.weight)
        costs = np.where(whole.costs > 0, whole.costs, np.inf)
        if l1:
            return float(np.abs(whole.rows.evaluate(whole.null[0])[1] / costs).max() / l1) or 1.0
        return float(100 * np.sum(costs**-2.0) / l2) or 1.0

    def on_all_rows(self, lambdas: Floats) -> tuple[Stretch, Floats]:
        models, deviances = self._whole.solve(self._path, lambdas)
        return Stretch(models, models), deviances

    def on_folds(self, lambdas: Floats) -> list[FoldErrors]:
        def score(number: int) -> FoldErrors:
            train, test = self.rows.fold(number)
            training = self._trainings.get(number) or _Training(self.family, train, self.penalty)
            if training.rows.x.size * len(self.rows.folds.splits) <= KEPT_CELLS:
                self._trainings[number] = training
            if number not in self._paths:
                self._paths[number] = JointPath(training.null[0])
            deviances = (
                _deviances(self.family, test, training.solve(self._paths[number], lambdas)[0])[None] / test.weight
            )
            return FoldErrors(deviances, deviances / self.family.deviance_per_loss, test.weight)

        jobs = self.rows.jobs if len(self.rows.index) * self.rows.width >= THREADED_CELLS else 1
        return run_each(score, range(len(self.rows.folds.splits)), jobs, "Cross-validating")

    @cached_property
    def limit(self) -> tuple[float, str]:
        rows, null = self._whole.rows, 2 * self._whole.null[1]
        # A partial likelihood, on weights that sum to one, has no floor at zero.
        if len(free := estimated(rows)) * ROWS_PER_COEFFICIENT > len(self.rows.index) and len(free) > 100:
            return 1e-2 * null if null > 0 else -np.inf, "separation"
        # An aliased column has no estimate, and its drifting coefficient would pass for separation.
        basis = least_squares(self.rows.summary, np.arange(self.rows.width)).basis
        first = self._whole.first
        free = free[(free < first) | np.isin((free - first) % self.rows.width, basis)]
        _, value, separated = rows.maximum(rows.flat, free)
        if separated:
            return 2 * value + 1e-3 * (null - 2 * value) + 1e-10, "separation"
        return 2 * value + 1e-6 * (null - 2 * value) + 1e-12, "maximum likelihood"

    def expected_errors(self, deviances: Floats, sizes: Indices) -> Floats:
        """By AIC."""
        return np.asarray(deviances + 2 * sizes / len(self.rows.index))
