"""A penalty's path on one set of rows, on either λ scale."""

from dataclasses import dataclass

import numpy as np

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.ridge import RidgePath
from modelsel.numerics.spectral import Spectrum
from modelsel.numerics.standardised import Standardised, largest_correlation
from modelsel.numerics.summary import Coefficients, RowSummary


@dataclass(frozen=True, eq=False)
class Stretch:
    """Consecutive points of a path: the models, their unshrunk refits, and the scaled slopes to go on from."""

    models: Coefficients
    refits: Coefficients
    end: Floats | None

    def __len__(self) -> int:
        return len(self.models.intercepts)

    def blend(self, gamma: float) -> Coefficients:
        """The relaxed models: `gamma` of the penalised fit and the rest of least squares on the same columns."""
        if gamma == 1:
            return self.models
        models, refits = self.models, self.refits
        intercepts = gamma * models.intercepts + (1 - gamma) * refits.intercepts
        return Coefficients(intercepts, gamma * models.slopes + (1 - gamma) * refits.slopes, models.columns)

    @staticmethod
    def join(parts: "list[Stretch]") -> "Stretch":
        models = Coefficients.stack([part.models for part in parts])
        shared = all(part.refits is part.models for part in parts)
        return Stretch(models, models if shared else Coefficients.stack([p.refits for p in parts]), parts[-1].end)


@dataclass(frozen=True, eq=False)
class Penalty:
    l1_ratio: float
    scale: str
    standardize: bool
    unpenalised: Indices
    adaptive: bool = False

    def problem(self, summary: RowSummary) -> Standardised:
        problem = Standardised(summary, self.standardize, self.unpenalised)
        if self.adaptive:
            # Shrinking a column raises its penalty. The pilot is fitted here, so that it sees only these rows.
            pilot = np.abs(Spectrum(problem).ridge_by_gcv())
            problem.factors = problem.factors * pilot / (pilot.max() or 1.0)
        return problem

    def units(self, summary: RowSummary) -> tuple[float, float]:
        """The l1 and l2 of ½·MSE + l1·‖b‖₁ + ½·l2·‖b‖² that λ = 1 stands for."""
        if self.scale == "mean":
            return self.l1_ratio, 1 - self.l1_ratio
        return self.l1_ratio / (2 * summary.weight), (1 - self.l1_ratio) / summary.weight


class PathSolver:
    """Solves stretches of one path. A stretch ends early where floating point cannot meet the optimality check."""

    def __init__(self, penalty: Penalty, summary: RowSummary) -> None:
        self.problem = penalty.problem(summary)
        self.l1, self.l2 = penalty.units(summary)
        self.ridge = None if self.l1 else RidgePath(self.problem)

    @property
    def top(self) -> float:
        """The λ above which a model with an l1 penalty is empty."""
        return largest_correlation(self.problem) / self.l1 or 1.0

    def solve(self, lambdas: Floats, start: Floats | None = None) -> Stretch:
        problem = self.problem
        if self.ridge is not None:
            models = problem.in_data_units(self.ridge.solve(lambdas * self.l2), np.arange(problem.width))
            return Stretch(models, models, None)
        from modelsel.numerics.penalised import exact_path  # Numba is slow to load, and ridge does without

        nothing = problem.in_data_units(np.empty((0, 0)), np.empty(0, dtype=np.intp))
        parts = [Stretch(nothing, nothing, start)]
        for piece in exact_path(problem, lambdas * self.l1, lambdas * self.l2, start):
            end = piece.last(problem.width)
            models, refits = (problem.in_data_units(s.copy(), piece.columns) for s in (piece.slopes, piece.refits))
            parts.append(Stretch(models, refits, end))
        return Stretch.join(parts[1:] or parts)
