"""Cross-validate a penalised path, on a grid that grows until it no longer decides the answer."""

from dataclasses import dataclass

import numpy as np

from modelsel.errors import InputError
from modelsel.methods.penalised.penalty import POINTS_PER_DECADE, WHOLE_PATH_COLUMNS, Paths, Stretch
from modelsel.numerics.arrays import Floats
from modelsel.study import Curve


@dataclass(frozen=True, eq=False)
class LambdaSearch:
    """For each γ, a curve of mean deviances and a row of `losses` in the family's metric.

    `end` says what lies at the grid's small end, if the path goes no further.
    """

    lambdas: Floats
    path: Stretch
    curves: list[Curve]
    losses: Floats
    end: str | None
    degrees_of_freedom: Floats | None = None


class _Progress:
    """How far along the grid the path on all the rows has come, and how far the folds' paths have."""

    def __init__(self, paths: Paths, grid: Floats) -> None:
        self.paths, self.grid = paths, grid
        self.decade = paths.density if paths.looks_ahead else POINTS_PER_DECADE
        # A minimum counts as inside the grid when this many points lie below it.
        self.margin = self.decade // 2
        self.parts: list[Stretch] = []
        self.deviances = np.empty(0)
        self.end: str | None = None
        self.errors = np.empty((len(paths.rows.folds.splits), 2, len(paths.penalty.gammas), 0))
        self.weights = np.empty(0)
        self.floor = 0.0

    @property
    def solved(self) -> int:
        return len(self.deviances)

    @property
    def scored(self) -> int:
        return self.errors.shape[-1]

    def solve(self, count: int) -> bool:
        """The next `count` points on all the rows; False if some are out of reach."""
        lambdas = self.grid[self.solved : self.solved + count]
        stretch, deviances = self.paths.on_all_rows(lambdas)
        self.parts.append(stretch)
        self.deviances = np.append(self.deviances, deviances)
        return len(stretch) == len(lambdas)

    def extend(self, wanted: int) -> None:
        """Solve up to `wanted` points in all, unless the path ends first."""
        penalty = self.paths.penalty
        at_once = (4 if penalty.l1_ratio else 8) * penalty.points_per_decade(self.paths.rows.width)
        while self.solved < wanted and self.end is None:
            complete = self.solve(min(at_once, wanted - self.solved))
            least, name = self.paths.limit
            if len(arrived := np.flatnonzero(self.deviances <= least)):
                self.deviances, self.end = self.deviances[: arrived[0] + 1], name
            elif not complete or self.solved == len(self.grid):
                self.end = "precision"

    def may_improve(self) -> bool:
        """Whether, short of cross-validating, any later model could still beat the best so far.

        None has less deviance than the path's limit, and they seldom have fewer columns than the last.
        """
        if self.end is not None or self.paths.limit[1] in ("interpolation", "separation"):
            return False
        sizes = np.count_nonzero(Stretch.join(self.parts).models.slopes, axis=1)
        deviances = np.append(self.deviances, self.paths.limit[0])
        *scores, bound = self.paths.expected_errors(deviances, np.append(sizes, sizes[-1]))
        return bool(bound < min(scores) or np.argmin(scores) >= len(scores) - self.margin)

    def cross_validate(self) -> LambdaSearch:
        """Bring the folds up to the points solved."""
        if self.solved > self.scored:
            folds = self.paths.on_folds(self.grid[self.scored : self.solved])
            reached = min(fold.deviances.shape[1] for fold in folds)
            errors = [(fold.deviances[:, :reached], fold.losses[:, :reached]) for fold in folds]
            self.errors = np.concatenate([self.errors, errors], axis=-1)
            self.weights = np.array([fold.weight for fold in folds])
            self.floor = float(np.average([fold.floor for fold in folds], weights=self.weights))
        if not self.scored:
            raise _out_of_reach(self.grid[0])
        rows, count, freedom = self.paths.rows, self.scored, self.paths.degrees_of_freedom
        summary = rows.summary
        return LambdaSearch(
            self.grid[:count],
            Stretch.join(self.parts).first(count),
            [Curve.of(errors, self.weights, rows.folds.count, summary) for errors in self.errors[:, 0].swapaxes(0, 1)],
            np.average(self.errors[:, 1], axis=0, weights=self.weights),
            "precision" if count < self.solved else self.end,
            None if freedom is None else freedom[:count],
        )


def search_lambdas(paths: Paths, given: Floats | None) -> LambdaSearch:
    progress, rows = _Progress(paths, paths.grid() if given is None else given), paths.rows
    if given is not None:
        progress.solve(len(given))
        if len((search := progress.cross_validate()).lambdas) < len(given):
            raise _out_of_reach(given[len(search.lambdas)])
        return search
    stops_early = paths.looks_ahead
    exhaustive = (rows.width <= WHOLE_PATH_COLUMNS or not paths.penalty.l1_ratio) and not stops_early
    if paths.spans_whole_path:
        complete = progress.solve(len(progress.grid))
        progress.end = "precision" if not complete else "interpolation" if rows.is_wide else "least squares"
    elif exhaustive and not paths.gives_floors:
        progress.extend(len(progress.grid))
    else:
        progress.extend(2 * progress.decade)
        while progress.may_improve():
            progress.extend(progress.solved + progress.margin)
    while True:
        search = progress.cross_validate()
        best = min(search.curves, key=lambda curve: curve.errors.min())
        settled = (
            progress.floor > best.errors.min() if exhaustive else best.lowest < len(search.lambdas) - progress.margin
        )
        if search.end is not None or settled:
            return search
        progress.extend(progress.solved + progress.decade)


def _out_of_reach(value: float) -> InputError:
    return InputError(
        f"At λ = {value:g} the predictors are too collinear for an exact solution in floating point. "
        "Give larger --lambdas, or let the grid be chosen."
    )
