"""Cross-validate a penalised path, on a grid that grows until it no longer decides the answer."""

from dataclasses import dataclass

import numpy as np

from modelsel.errors import InputError
from modelsel.methods.penalised.penalty import PathSolver, Penalty, Stretch
from modelsel.numerics.arrays import Floats
from modelsel.numerics.least_squares import least_squares
from modelsel.numerics.summary import RowSummary
from modelsel.resampling.rows import Rows
from modelsel.study.curve import Curve, mean_squared_errors

POINTS_PER_DECADE = 25
MOST_DECADES = 20
# A minimum counts as inside the grid when this many points lie below it.
MARGIN = 12
# Up to this many columns the whole path is cheap, so no second dip can hide below the grid.
WHOLE_PATH_COLUMNS = 300


@dataclass(frozen=True, eq=False)
class Search:
    """A curve for each γ. `end` says what lies at the grid's small end, if the path goes no further."""

    lambdas: Floats
    path: Stretch
    curves: list[Curve]
    end: str | None
    degrees_of_freedom: Floats | None = None


class _FoldPaths:
    """Each fold's errors along the grid so far, with the point from which its path goes on."""

    def __init__(self, rows: Rows, penalty: Penalty, gammas: tuple[float, ...]) -> None:
        self.rows, self.penalty, self.gammas = rows, penalty, gammas
        splits = len(rows.folds.splits)
        self.errors, self.weights = np.empty((splits, len(gammas), 0)), np.empty(splits)
        self.starts: list[Floats | None] = [None] * splits

    def __len__(self) -> int:
        return self.errors.shape[-1]

    def extend(self, lambdas: Floats) -> None:
        def score(number: int, train: RowSummary, test: RowSummary) -> Floats:
            stretch = PathSolver(self.penalty, train).solve(lambdas, self.starts[number])
            self.starts[number], self.weights[number] = stretch.end, test.weight
            return np.array([mean_squared_errors(test, stretch.blend(gamma)) for gamma in self.gammas])

        errors = self.rows.across_folds(score)
        reached = min(fold.shape[1] for fold in errors)
        self.errors = np.concatenate([self.errors, [fold[:, :reached] for fold in errors]], axis=2)

    def curves(self) -> list[Curve]:
        summary, by_gamma = self.rows.summary, self.errors.transpose(1, 0, 2)
        return [Curve.of(errors, self.weights, self.rows.folds.count, summary) for errors in by_gamma]


class _WholePath:
    """The path on all the rows. No solver is held between calls, since a wide one is as large as the data."""

    def __init__(self, rows: Rows, penalty: Penalty) -> None:
        self.rows, self.penalty = rows, penalty
        summary = rows.summary
        steps = np.arange(MOST_DECADES * POINTS_PER_DECADE) / POINTS_PER_DECADE
        self.grid = PathSolver(penalty, summary).top * 10.0**-steps
        self.limit = _rss_at_limit(summary)
        self.parts: list[Stretch] = []
        self.solved = 0
        self.end: str | None = None

    def extend(self, wanted: int) -> None:
        summary = self.rows.summary
        solver = PathSolver(self.penalty, summary)
        while self.solved < wanted and self.end is None:
            lambdas = self.grid[self.solved : min(self.solved + 4 * POINTS_PER_DECADE, wanted)]
            stretch = solver.solve(lambdas, self.parts[-1].end if self.parts else None)
            self.parts.append(stretch)
            arrived = np.flatnonzero(summary.squared_errors(stretch.models) <= self.limit)
            self.solved += int(arrived[0]) + 1 if len(arrived) else len(stretch)
            if len(arrived):
                self.end = _unpenalised(self.rows)
            elif len(stretch) < len(lambdas) or self.solved == len(self.grid):
                self.end = "precision"

    def may_improve(self) -> bool:
        """Whether, by generalised cross-validation, any later model could still beat the best so far.

        None has less RSS than least squares, and they seldom have fewer columns than the last.
        """
        if self.end is not None:
            return False
        summary, models = self.rows.summary, Stretch.join(self.parts).models
        spare = summary.count - summary.has_intercept - np.count_nonzero(models.slopes, axis=1)
        scores = summary.squared_errors(models) / spare**2
        return bool(self.limit / spare[-1] ** 2 < scores.min() or scores.argmin() >= len(scores) - MARGIN)


def search_lambdas(rows: Rows, penalty: Penalty, gammas: tuple[float, ...], given: Floats | None) -> Search:
    folds = _FoldPaths(rows, penalty, gammas)
    if given is None and penalty.l1_ratio:
        return _grow(_WholePath(rows, penalty), folds)
    lambdas = _ridge_grid(PathSolver(penalty, rows.summary)) if given is None else given
    folds.extend(lambdas)
    curves = folds.curves()
    solver = PathSolver(penalty, rows.summary)
    path = solver.solve(lambdas[: len(folds)])
    if given is not None and len(path) < len(given):
        raise InputError(
            f"At λ = {given[len(path)]:g} the predictors are too collinear for an exact solution in floating point. "
            "Give larger --lambdas, or let the grid be chosen."
        )
    end = None if given is not None else "precision" if len(path) < len(lambdas) else _unpenalised(rows)
    lambdas = lambdas[: len(path)]
    freedom = None if solver.ridge is None else solver.ridge.degrees_of_freedom(lambdas * solver.l2)
    return Search(lambdas, path, [curve.first(len(path)) for curve in curves], end, freedom)


def _ridge_grid(solver: PathSolver) -> Floats:
    """Ridge costs the same at any λ, so its grid spans everything from the empty model to least squares."""
    assert solver.ridge is not None
    top, bottom = solver.ridge.range
    density = 15 if solver.problem.width <= WHOLE_PATH_COLUMNS else 6
    return np.geomspace(top, bottom, round(density * np.log10(top / bottom)) + 1) / solver.l2


def _grow(whole: _WholePath, folds: _FoldPaths) -> Search:
    rows = whole.rows
    whole.extend(len(whole.grid) if rows.width <= WHOLE_PATH_COLUMNS else 2 * POINTS_PER_DECADE)
    while not rows.is_wide and whole.may_improve():
        whole.extend(whole.solved + MARGIN)
    while True:
        if whole.solved > len(folds):
            folds.extend(whole.grid[len(folds) : whole.solved])
        count, curves = len(folds), folds.curves()
        end = "precision" if count < whole.solved else whole.end
        if end is not None or min(curves, key=lambda curve: curve.mse.min()).lowest < count - MARGIN:
            path = Stretch.join(whole.parts)
            return Search(
                whole.grid[:count], Stretch(path.models.first(count), path.refits.first(count), None), curves, end
            )
        whole.extend(whole.solved + POINTS_PER_DECADE)


def _rss_at_limit(summary: RowSummary) -> float:
    """The training RSS at which the path cannot be told from its end at λ = 0."""
    if summary.is_wide and summary.width > 5 * WHOLE_PATH_COLUMNS:
        return 1e-6 * summary.total_squares
    least = least_squares(summary, np.arange(summary.width)).rss
    return least * (1 + 1e-6) + (1e-6 if summary.is_wide else 1e-14) * summary.total_squares


def _unpenalised(rows: Rows) -> str:
    return "interpolation" if rows.is_wide else "least squares"
