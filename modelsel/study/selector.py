"""What an analysis is, and what a selector returns."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from modelsel.design.bounds import UNBOUNDED, Bounds
from modelsel.design.design import Design
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm.fitting import GlmFit, GlmProblem, Outcomes
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.summary import Coefficients
from modelsel.options.declaring import settle_options
from modelsel.options.shared import Options
from modelsel.resampling.rows import Rows
from modelsel.study.study import Study

if TYPE_CHECKING:
    from modelsel.results.result import Result


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice:
    """A model over the columns of `rows.design`, in the data's units.

    `terms` are the chosen ones, in the order to show. `tuning_loss` is the mean loss, in the family's metric, by which
    the procedure chose: cross-validated or on validation rows if it has such, else on the rows that it was fitted to.
    `basis` holds the fitted columns if the model is an unpenalised fit to them, and `glm` is then that fit if
    the family is not the gaussian. The linear predictor, less any offset, stops at the `limits`.
    """

    rows: Rows
    intercept: float
    slopes: Floats
    terms: list[int]
    tuning_loss: float
    basis: Indices | None = None
    glm: GlmFit | None = None
    notes: tuple[str, ...] = ()
    limits: Bounds = UNBOUNDED

    @property
    def size(self) -> int:
        return len(self.terms)

    @property
    def coefficients(self) -> Coefficients:
        return Coefficients(np.array([self.intercept]), self.slopes[None], np.arange(len(self.slopes)))

    def predict(self, design: Design, index: Indices | slice = slice(None)) -> Floats:
        """The mean of `design.y`, for a design that is encoded as `rows.design` is."""
        return design.means(np.clip(self.intercept + design.times(self.slopes, index), *self.limits), index)

    def mean_loss(self, design: Design, index: Indices | slice = slice(None)) -> float:
        return design.mean_loss(self.predict(design, index), index)

    def of_each_size(self) -> Iterator["Choice"]:
        """The best model of each size, from a search that finds those."""
        return iter(())


def glm_problem(rows: Rows) -> GlmProblem:
    design, index = rows.design, rows.picker
    outcomes = Outcomes.of(design.y[index], design.weights_of(index), design.offset_of(index))
    return GlmProblem(design.family.likelihood, design.x[index], outcomes, rows.summary)


def glm_fields(rows: Rows, terms: list[int], fit: GlmFit) -> dict[str, Any]:
    loss = rows.design.mean_loss(fit.likelihood.mean(fit.eta), rows.index)
    fields = {"intercept": fit.intercept, "slopes": fit.slopes, "basis": fit.basis, "glm": fit}
    return {"rows": rows, "terms": terms, "tuning_loss": loss, **fields}


def least_squares_fields(rows: Rows, terms: list[int]) -> dict[str, Any]:
    """The fields of the `Choice` that fits `terms` with no penalty; outside the gaussian family, by reweighting."""
    summary, structure = rows.summary, rows.design.structure
    columns = structure.columns_in(np.isin(np.arange(len(structure)), terms))
    if not rows.design.family.is_gaussian:
        return glm_fields(rows, terms, glm_problem(rows).fit(columns))
    fit = least_squares(summary, columns)
    slopes = fit.slopes()
    intercept = float(summary.mean[-1] - summary.mean[:-1] @ slopes)
    mse = fit.rss / summary.weight
    return {
        "rows": rows,
        "intercept": intercept,
        "slopes": slopes,
        "terms": terms,
        "tuning_loss": mse,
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
        "tuning_loss": float(cv_mse),
    }


@dataclass(frozen=True)
class Analysis(ABC):
    """A frozen dataclass whose `option` fields are its flags and keywords, and whose docstring is its help."""

    name: ClassVar[str]  # its command in the catalogue

    def __post_init__(self) -> None:
        settle_options(self)

    @property
    def aims_at_prediction(self) -> bool:
        """False where the aim is a coefficient, or R's answer. Incomplete rows are then dropped, as R drops them."""
        return True

    @property
    def takes_rows_as_given(self) -> bool:
        """True where the user has asked for R's answer, which a wild cell then decides as it does in R."""
        return False

    def settle(self, response: Any, options: Options) -> tuple[Any, Options]:
        """The response and shared options with which to prepare the study."""
        return response, options

    @abstractmethod
    def run(self, study: Study) -> Any: ...


@dataclass(frozen=True)
class Selector(Analysis):
    """A procedure that turns any rows into a model."""

    title: ClassVar[str]  # in headings
    result_type: "ClassVar[type[Result[Any]]]"
    families: ClassVar[tuple[str, ...]] = ("gaussian",)
    streamed_families: ClassVar[tuple[str, ...]] = ("gaussian",)  # those that it can fit out of core
    selects_terms: ClassVar[bool] = True
    is_straight: ClassVar[bool] = True  # whether its model is linear in the terms that it was given
    holds_to_range: ClassVar[bool] = True  # whether its predictions stop at the ends of the response's possible range
    tries_log: ClassVar[bool] = False  # whether a comparison also fits it to the log of a skewed response
    tunes_treatments: ClassVar[bool] = False  # whether it chooses among `rows.treatments` itself

    @abstractmethod
    def choose(self, rows: Rows) -> Choice:
        """Run the whole procedure, tuning included, on `rows` and nothing else."""

    def run(self, study: Study) -> Any:
        from modelsel.study.candidate import Candidate

        return Candidate(self).run(study)

    def left_out(self, study: Study) -> str | None:
        """None if a comparison tries this method unasked. Else why not, as in "as slow at this size", or "" if that
        goes without saying."""
        return "" if study.rows.width == 1 else None

    def require_suited(self, rows: Rows) -> None:
        """Refuse a table for which the method has no meaning. This is asked once, and not again in each fold."""

    def for_resampling(self) -> "Selector":
        """The procedure to rerun in each fold."""
        return self
