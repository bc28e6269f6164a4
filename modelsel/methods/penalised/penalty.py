"""A penalty on either λ scale, and what a search for λ needs of the paths that it gives."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.summary import Coefficients
from modelsel.resampling import Rows

POINTS_PER_DECADE = 25
DEAR_POINTS = 12
MOST_DECADES = 20
# Up to this many columns the whole path is cheap, so no second dip can hide below the grid.
WHOLE_PATH_COLUMNS = 300


@dataclass(frozen=True, eq=False)
class Stretch:
    """Consecutive points of a path: the models, and their unshrunk refits."""

    models: Coefficients
    refits: Coefficients

    def __len__(self) -> int:
        return len(self.models.intercepts)

    def first(self, count: int) -> "Stretch":
        return Stretch(self.models.first(count), self.refits.first(count))

    def blend(self, gamma: float) -> Coefficients:
        """The relaxed models: `gamma` of the penalised fit and the rest of the unpenalised one to the same columns."""
        if gamma == 1:
            return self.models
        models, refits = self.models, self.refits
        intercepts = gamma * models.intercepts + (1 - gamma) * refits.intercepts
        return Coefficients(intercepts, gamma * models.slopes + (1 - gamma) * refits.slopes, models.columns)

    @staticmethod
    def join(parts: "list[Stretch]") -> "Stretch":
        models = Coefficients.stack([part.models for part in parts])
        shared = all(part.refits is part.models for part in parts)
        return Stretch(models, models if shared else Coefficients.stack([p.refits for p in parts]))


@dataclass(frozen=True, eq=False)
class Penalty:
    l1_ratio: float
    scale: str
    standardize: bool
    unpenalised: Indices
    adaptive: bool = False
    gammas: tuple[float, ...] = (1.0,)
    by_statsmodels: bool = False

    def units(self, weight: float) -> tuple[float, float]:
        """The l1 and l2 of ½·mean deviance + l1·‖b‖₁ + ½·l2·‖b‖² that λ = 1 stands for, on rows of this weight."""
        if self.scale == "mean":
            return self.l1_ratio, 1 - self.l1_ratio
        return self.l1_ratio / (2 * weight), (1 - self.l1_ratio) / weight

    def points_per_decade(self, width: int) -> int:
        """Ridge's curve is smooth, and needs fewer."""
        return POINTS_PER_DECADE if self.l1_ratio else 15 if width <= WHOLE_PATH_COLUMNS else 6


@dataclass(frozen=True, eq=False)
class FoldErrors:
    """One split's mean deviances on its test rows, a row for each γ; the same in the family's metric; their weight.

    No later model on the split's path has a mean deviance below `floor` there.
    """

    deviances: Floats
    losses: Floats
    weight: float
    floor: float = 0.0


class Paths(ABC):
    """One penalty's path on all the rows and on each training fold. Each call goes on from where the last one ended,
    and ends early where floating point cannot meet the optimality check."""

    # Whether points are dear enough that the search should end a little past the least error, however few the columns.
    looks_ahead = False

    def __init__(self, rows: Rows, penalty: Penalty) -> None:
        self.rows, self.penalty = rows, penalty
        # Of the models on all rows, where that is not their number of non-zero slopes.
        self.degrees_of_freedom: Floats | None = None

    @property
    def spans_whole_path(self) -> bool:
        """Whether `grid` runs from the empty model to the path's end, and is cheap to solve at once."""
        return False

    @cached_property
    def gives_floors(self) -> bool:
        """Whether the search may end once the folds' floors prove that no later λ would be chosen."""
        return False

    @abstractmethod
    def top(self) -> float:
        """The λ at which the model is empty."""

    @property
    def density(self) -> int:
        """Points to a decade of λ."""
        return min(
            self.penalty.points_per_decade(self.rows.width), DEAR_POINTS if self.looks_ahead else POINTS_PER_DECADE
        )

    def grid(self) -> Floats:
        density = self.density
        return self.top() * 10.0 ** -(np.arange(MOST_DECADES * density) / density)

    @abstractmethod
    def on_all_rows(self, lambdas: Floats) -> tuple[Stretch, Floats]:
        """With each model's mean deviance on those rows."""

    @abstractmethod
    def on_folds(self, lambdas: Floats) -> list[FoldErrors]: ...

    @property
    @abstractmethod
    def limit(self) -> tuple[float, str]:
        """The mean deviance at which the path cannot be told from its end at λ = 0, and the name of that end."""

    @abstractmethod
    def expected_errors(self, deviances: Floats, sizes: Indices) -> Floats:
        """A cheap stand-in for cross-validation, from models' mean deviances and their numbers of non-zero slopes."""
