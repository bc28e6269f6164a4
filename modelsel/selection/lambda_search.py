"""Cross-validate a penalised path, on a grid that grows until it no longer decides the answer."""

from dataclasses import dataclass

import numpy as np

from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats
from modelsel.numerics.least_squares import least_squares
from modelsel.numerics.summary import RowSummary
from modelsel.resampling.rows import Rows
from modelsel.selection.curve import Curve, mean_squared_errors
from modelsel.selection.penalty import PathSolver, Penalty, Stretch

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
        by_gamma = self.errors.transpose(1, 0, 2)
        return [Curve.of(errors, self.weights, self.rows.folds.count, self.rows.summary) for errors in by_gamma]


def search_lambdas(rows: Rows, penalty: Penalty, gammas: tuple[float, ...], given: Floats | None) -> Search:
    folds = _FoldPaths(rows, penalty, gammas)
    solver = PathSolver(penalty, rows.summary)
    if given is None and solver.spectrum is None:
        return _grow(rows.summary, solver, folds)
    lambdas = _ridge_grid(solver) if given is None else given
    folds.extend(lambdas)
    path = solver.solve(lambdas[: len(folds)])
    if given is not None and len(path) < len(given):
        raise InputError(
            f"At λ = {given[len(path)]:g} the predictors are too collinear for an exact solution in floating point. "
            "Give larger --lambdas, or let the grid be chosen."
        )
    end = None if given is not None else "precision" if len(path) < len(lambdas) else _unpenalised(rows.summary)
    lambdas, folds.errors = lambdas[: len(path)], folds.errors[..., : len(path)]
    freedom = None if solver.spectrum is None else solver.spectrum.degrees_of_freedom(lambdas * solver.l2)
    return Search(lambdas, path, folds.curves(), end, freedom)


def _ridge_grid(solver: PathSolver) -> Floats:
    """Ridge costs the same at any λ, so its grid spans everything from the empty model to least squares."""
    assert solver.spectrum is not None
    top, bottom = solver.spectrum.ridge_range()
    density = 15 if solver.problem.width <= WHOLE_PATH_COLUMNS else 8
    return np.geomspace(top, bottom, round(density * np.log10(top / bottom)) + 1) / solver.l2


def _grow(summary: RowSummary, solver: PathSolver, folds: _FoldPaths) -> Search:
    grid = solver.top * 10.0 ** (-np.arange(MOST_DECADES * POINTS_PER_DECADE) / POINTS_PER_DECADE)
    limit = _rss_at_limit(summary)
    wanted = len(grid) if summary.width <= WHOLE_PATH_COLUMNS else (2 if summary.is_wide else 4) * POINTS_PER_DECADE
    parts: list[Stretch] = []
    solved, end = 0, None
    while True:
        while solved < wanted and end is None:
            lambdas = grid[solved : min(solved + 4 * POINTS_PER_DECADE, wanted)]
            parts.append(solver.solve(lambdas, parts[-1].end if parts else None))
            arrived = np.flatnonzero(summary.squared_errors(parts[-1].models) <= limit)
            solved += arrived[0] + 1 if len(arrived) else len(parts[-1])
            if len(arrived):
                end = _unpenalised(summary)
            elif len(parts[-1]) < len(lambdas) or solved == len(grid):
                end = "precision"
        if solved > len(folds):
            folds.extend(grid[len(folds) : solved])
        end = "precision" if len(folds) < solved else end
        curves = folds.curves()
        best = min(curves, key=lambda curve: curve.mse.min())
        if end is not None or best.lowest < len(folds) - MARGIN:
            path, count = Stretch.join(parts), len(folds)
            return Search(grid[:count], Stretch(path.models.first(count), path.refits.first(count), None), curves, end)
        wanted += POINTS_PER_DECADE


def _rss_at_limit(summary: RowSummary) -> float:
    """The training RSS at which the path cannot be told from its end at λ = 0."""
    if summary.is_wide and summary.width > 5 * WHOLE_PATH_COLUMNS:
        return 1e-6 * summary.total_squares
    least = least_squares(summary, np.arange(summary.width)).rss
    return least * (1 + 1e-6) + (1e-6 if summary.is_wide else 1e-14) * summary.total_squares


def _unpenalised(summary: RowSummary) -> str:
    return "interpolation" if summary.is_wide else "least squares"
