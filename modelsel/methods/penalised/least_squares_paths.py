"""A penalty's paths under squared error, each from the summary of its rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from modelsel.methods.penalised import statsmodels_paths
from modelsel.methods.penalised.penalty import (
    MOST_DECADES,
    POINTS_PER_DECADE,
    WHOLE_PATH_COLUMNS,
    FoldErrors,
    Paths,
    Penalty,
    Stretch,
)
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.least_squares import least_squares, least_test_error
from modelsel.numerics.linear.spectral import Spectrum
from modelsel.numerics.linear.standardised import Standardised, largest_correlation
from modelsel.numerics.linear.summary import RowSummary
from modelsel.numerics.paths.ridge import RidgePath
from modelsel.resampling import Fold, Rows
from modelsel.resampling.folds import MOST_NESTED_FOLDS

# Stretches that are already solved, by their λs, each with the scaled slopes to go on from.
Solved = dict[bytes, tuple[Stretch, Floats | None]]
# The LASSO and the relaxed LASSO follow the same paths, which are kept for as long as their rows are.
_LASSO_PATHS: WeakKeyDictionary[Rows, dict[tuple[str, bool], list[Solved]]] = WeakKeyDictionary()


def scaled_problem(penalty: Penalty, summary: RowSummary) -> Standardised:
    return Standardised(summary, penalty.standardize, penalty.unpenalised)


class _Path:
    """One path so far. It holds no rows between calls, since a wide summary is as large as the data."""

    def __init__(self, penalty: Penalty, solved: Solved | None) -> None:
        self.penalty, self.solved = penalty, solved
        self.factors: Floats | None = None
        self.start: Floats | None = None

    def problem(self, summary: RowSummary) -> Standardised:
        problem = scaled_problem(self.penalty, summary)
        if self.penalty.adaptive:
            if self.factors is None:
                # Shrinking a column raises its penalty. The pilot is fitted here, so that it sees only these rows.
                pilot = np.abs(Spectrum(problem).ridge_by_gcv())
                self.factors = problem.factors * pilot / (pilot.max() or 1.0)
            problem.factors = self.factors
        return problem

    def solve(self, summary: RowSummary, lambdas: Floats, ridge: RidgePath | None = None) -> Stretch:
        if self.solved is None or len(lambdas) > MOST_DECADES * POINTS_PER_DECADE:
            return self._solve(summary, lambdas, ridge)
        if (key := lambdas.tobytes()) not in self.solved:
            self.solved[key] = self._solve(summary, lambdas, ridge), self.start
        stretch, self.start = self.solved[key]
        return stretch

    def _solve(self, summary: RowSummary, lambdas: Floats, ridge: RidgePath | None) -> Stretch:
        problem, (l1, l2) = self.problem(summary), self.penalty.units(summary.weight)
        if self.penalty.by_statsmodels:
            slopes = statsmodels_paths.solved(problem, lambdas * l1, lambdas * l2, self.start)
            self.start = slopes[-1].copy() if len(slopes) else self.start
            models = problem.in_data_units(slopes, np.arange(problem.width))
            return Stretch(models, models)
        if not l1:
            slopes = (ridge or RidgePath(problem)).solve(lambdas * l2)
            models = problem.in_data_units(slopes, np.arange(problem.width))
            return Stretch(models, models)
        from modelsel.numerics.paths.penalised import exact_path  # Numba is slow to load, and ridge does without

        nothing, parts = problem.in_data_units(np.empty((0, 0)), np.empty(0, dtype=np.intp)), []
        for piece in exact_path(problem, lambdas * l1, lambdas * l2, self.start):
            self.start = piece.last(problem.width)
            models, refits = (problem.in_data_units(s.copy(), piece.columns) for s in (piece.slopes, piece.solved))
            parts.append(Stretch(models, refits))
        return Stretch.join(parts or [Stretch(nothing, nothing)])


def excess_over_optimum(penalty: Penalty, summary: RowSummary, value: float, slopes: Floats) -> float:
    """The share by which the objective at these `slopes` is above its least, at this λ."""
    exact = _Path(replace(penalty, by_statsmodels=False), None).solve(summary, value * np.geomspace(1e4, 1, 41)).models
    problem = scaled_problem(penalty, summary)
    l1, l2 = (value * unit for unit in penalty.units(summary.weight))
    best = exact.dense(len(exact.intercepts) - 1, summary.width)
    reached, least = (statsmodels_paths.objective(problem, own, l1, l2) for own in (slopes, best))
    return max(reached / (least or 1.0) - 1, 0.0)


class LeastSquaresPaths(Paths):
    def __init__(self, rows: Rows, penalty: Penalty) -> None:
        super().__init__(rows, penalty)
        count = len(rows.folds.splits) + 1
        solved: Sequence[Solved | None] = [None] * count
        self.looks_ahead = penalty.by_statsmodels and penalty.l1_ratio > 0
        if (
            penalty.l1_ratio == 1
            and not (penalty.adaptive or penalty.by_statsmodels)
            and count <= MOST_NESTED_FOLDS + 1
        ):
            shared = _LASSO_PATHS.setdefault(rows, {})
            solved = shared.setdefault((penalty.scale, penalty.standardize), [{} for _ in range(count)])
        # An assessment would take ten times as long if statsmodels also solved its inner folds.
        inner = replace(penalty, by_statsmodels=False) if rows.is_rerun else penalty
        self._whole = _Path(penalty, solved[0])
        self._folds = [_Path(inner, each) for each in solved[1:]]

    @cached_property
    def gives_floors(self) -> bool:
        """A result shows its whole path, but of a rerun only the chosen model is read."""
        rows = self.rows
        may = rows.is_rerun and not self.looks_ahead and self.penalty.l1_ratio > 0 and rows.width <= WHOLE_PATH_COLUMNS
        return may and rows.fold(0).train.summary.well_conditioned

    @property
    def spans_whole_path(self) -> bool:
        return not self.penalty.l1_ratio

    def top(self) -> float:
        summary = self.rows.summary
        return largest_correlation(self._whole.problem(summary)) / self.penalty.units(summary.weight)[0] or 1.0

    def grid(self) -> Floats:
        """Ridge costs the same at any λ, so its grid spans everything from the empty model to least squares."""
        if self.penalty.l1_ratio:
            return super().grid()
        top, bottom = self._ridge.range
        count = round(self.penalty.points_per_decade(self.rows.width) * np.log10(top / bottom)) + 1
        return np.geomspace(top, bottom, count) / self.penalty.units(self._ridge.problem.summary.weight)[1]

    @cached_property
    def _ridge(self) -> RidgePath:
        return RidgePath(self._whole.problem(self.rows.summary))

    def on_all_rows(self, lambdas: Floats) -> tuple[Stretch, Floats]:
        if self.penalty.l1_ratio:
            summary = self.rows.summary
            stretch = self._whole.solve(summary, lambdas)
        else:
            summary = self._ridge.problem.summary
            stretch = self._whole.solve(summary, lambdas, self._ridge)
            self.degrees_of_freedom = self._ridge.degrees_of_freedom(lambdas * self.penalty.units(summary.weight)[1])
            del self._ridge
        return stretch, summary.squared_errors(stretch.models) / summary.weight

    def on_folds(self, lambdas: Floats) -> list[FoldErrors]:
        def score(number: int, fold: Fold) -> FoldErrors:
            train, test = fold.train.summary, fold.test.totals
            stretch = self._folds[number].solve(train, lambdas)
            errors = np.array([test.squared_errors(stretch.blend(g)) for g in self.penalty.gammas]) / test.weight
            bounded = self.gives_floors and train.well_conditioned and len(stretch)
            floor = least_test_error(train, test, stretch.models.last()) if bounded else 0.0
            return FoldErrors(errors, errors, test.weight, floor)

        return self.rows.across_folds(score)

    @cached_property
    def limit(self) -> tuple[float, str]:
        if self.rows.is_wide and self.rows.width > 5 * WHOLE_PATH_COLUMNS:
            least = 0.0
        else:
            least = least_squares(self.rows.summary, np.arange(self.rows.width)).rss
        summary = self.rows.summary
        rss = least * (1 + 1e-6) + (1e-6 if summary.is_wide else 1e-14) * summary.total_squares
        return rss / summary.weight, "interpolation" if self.rows.is_wide else "least squares"

    def expected_errors(self, deviances: Floats, sizes: Indices) -> Floats:
        """By generalised cross-validation."""
        summary = self.rows.summary
        return np.asarray(deviances / (summary.count - summary.has_intercept - sizes) ** 2)
