"""What an analysis is: a procedure that turns any rows into a chosen linear model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from modelsel.design.design import Design
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.least_squares import least_squares
from modelsel.numerics.summary import Coefficients
from modelsel.resampling.rows import Rows

if TYPE_CHECKING:
    from modelsel.study.result import Result


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice:
    """A model over the columns of `rows.design`, in the data's units.

    `terms` are the chosen ones, in the order to show. `tuning_mse` is the score by which the procedure chose: its
    cross-validated or validation error if it has one, else its error on the rows that it was fitted to.
    `basis` holds the fitted columns if the model is ordinary least squares on them.
    """

    rows: Rows
    intercept: float
    slopes: Floats
    terms: list[int]
    tuning_mse: float
    basis: Indices | None = None
    notes: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return len(self.terms)

    @property
    def coefficients(self) -> Coefficients:
        return Coefficients(np.array([self.intercept]), self.slopes[None], np.arange(len(self.slopes)))

    def predict(self, design: Design, index: Indices | slice = slice(None)) -> Floats:
        return self.intercept + design.x[index] @ self.slopes


def least_squares_fields(rows: Rows, terms: list[int]) -> dict[str, Any]:
    """The fields of the `Choice` that fits `terms` by least squares."""
    summary, structure = rows.summary, rows.design.structure
    fit = least_squares(summary, structure.columns_in(np.isin(np.arange(len(structure)), terms)))
    slopes = fit.slopes()
    intercept = float(summary.mean[-1] - summary.mean[:-1] @ slopes)
    mse = fit.rss / summary.weight
    return {
        "rows": rows,
        "intercept": intercept,
        "slopes": slopes,
        "terms": terms,
        "tuning_mse": mse,
        "basis": fit.basis,
    }


def path_fields(rows: Rows, models: Coefficients, chosen: int, cv_mse: float) -> dict[str, Any]:
    """The fields of the `Choice` that takes one of a path's models by cross-validation."""
    slopes = models.dense(chosen, rows.width)
    structure = rows.design.structure
    return {
        "rows": rows,
        "intercept": float(models.intercepts[chosen]),
        "slopes": slopes,
        "terms": np.flatnonzero(structure.owning(np.flatnonzero(slopes)) | structure.kept).tolist(),
        "tuning_mse": float(cv_mse),
    }


@dataclass(frozen=True)
class Selector(ABC):
    """Subclasses are frozen dataclasses whose fields are the keywords of their public function."""

    name: ClassVar[str]  # in --methods, JSON and tables
    title: ClassVar[str]  # in headings
    function: ClassVar[str]  # in the modelsel namespace
    selects_terms: ClassVar[bool] = True

    @abstractmethod
    def choose(self, rows: Rows) -> Choice:
        """Run the whole procedure, tuning included, on `rows` and nothing else."""

    @property
    @abstractmethod
    def result_type(self) -> "type[Result[Any]]": ...

    def for_resampling(self) -> "Selector":
        """The procedure to rerun in each fold."""
        return self
