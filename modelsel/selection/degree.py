"""The polynomial degree sweep."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd

from modelsel.design.design import Design
from modelsel.design.encoder import INTERCEPT
from modelsel.errors import InputError
from modelsel.limits import MAX_DEGREE
from modelsel.numerics.arrays import Floats
from modelsel.numerics.criteria import fixed_variance_aic, likelihood_criterion
from modelsel.numerics.summary import RowSummary, merge
from modelsel.phrases import counted, listed
from modelsel.resampling.rows import Rows
from modelsel.selection.assessment import Assessment
from modelsel.selection.curve import Curve, first_lowest, mean_squared_errors
from modelsel.selection.options import Shared, as_list, is_number, require_whole
from modelsel.selection.polynomial_fits import NestedFits, basis_of, polynomial_encoder
from modelsel.selection.preparing import prepare
from modelsel.selection.result import Result, run
from modelsel.selection.selector import Choice, Selector
from modelsel.selection.study import Study

DEFAULT_HIGHEST = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class DegreeChoice(Choice):
    degrees: tuple[int, ...]
    fits: NestedFits
    curve: Curve
    validation: RowSummary | None
    chosen: int


@dataclass(frozen=True)
class DegreeSweep(Selector):
    """Sweeps the design's first term and adjusts for the others. `validation` rows, if given, make the choice."""

    degrees: tuple[int, ...] | None = None
    sigma2: str | float | None = None
    validation: Design | None = field(default=None, repr=False)

    name = "degree"
    title = "Polynomial degree"
    function = "degree_sweep"
    selects_terms = False

    def __post_init__(self) -> None:
        if self.sigma2 not in (None, "linear", "largest") and not (
            is_number(self.sigma2) and float(self.sigma2 or 0) > 0
        ):
            raise InputError(f"--sigma2 must be a positive number, linear or largest; not {self.sigma2!r}.")

    def for_resampling(self) -> Selector:
        return replace(self, sigma2=None, validation=None)

    def choose(self, rows: Rows) -> DegreeChoice:
        require_sweepable(rows.design)
        degrees = self.degrees or tuple(range(min(DEFAULT_HIGHEST, _supported_degree(rows)) + 1))
        most = max(*degrees, 1)
        rows = rows.encoded_by(polynomial_encoder(rows.design.encoder, most))
        fits = NestedFits(rows.summary, degrees, most)

        def score(_: int, train: RowSummary, test: RowSummary) -> tuple[Floats, float]:
            return mean_squared_errors(test, NestedFits(train, degrees, most).models), test.weight

        errors, weights = fits.leave_one_out(rows) or map(np.array, zip(*rows.across_folds(score), strict=True))
        curve = Curve.of(errors, weights, rows.folds.count, rows.summary)
        validation = None if self.validation is None else self.validation.encoded_by(rows.design.encoder).summarise()
        scores = curve.mse if validation is None else mean_squared_errors(validation, fits.models)
        chosen = first_lowest(scores, curve.floor)
        notes = []
        if degrees[chosen] == degrees[-1] > 1 and len(degrees) > 1 and scores[chosen] > curve.floor:
            notes.append(f"Degree {degrees[-1]} is the highest that was tried, so a higher one may do better.")
        return DegreeChoice(
            rows=rows,
            intercept=float(fits.models.intercepts[chosen]),
            slopes=fits.models.slopes[chosen],
            terms=list(range(len(rows.design.structure) - (degrees[chosen] == 0))),
            tuning_mse=float(scores[chosen]),
            cross_validated=True,
            basis=fits.fit.basis[: fits.counts[chosen]],
            notes=tuple(notes),
            degrees=degrees,
            fits=fits,
            curve=curve,
            validation=validation,
            chosen=chosen,
        )

    @property
    def result_type(self) -> type[Result[Any]]:
        return DegreeResult


def is_sweepable(design: Design) -> bool:
    first = design.encoder.terms[0]
    variable = design.encoder.variables[first.variables[0]]
    return design.encoder.intercept and len(first.variables) == 1 and variable.levels is None and variable.width == 1


def require_sweepable(design: Design) -> None:
    if not is_sweepable(design):
        raise InputError(
            "The degree sweep needs an intercept, and a numeric column as its first predictor; "
            f"here the first is {design.encoder.terms[0].name!r}."
        )


def _supported_degree(rows: Rows) -> int:
    """The highest degree that leaves every training fold some rows to spare."""
    smallest = len(rows.index) - int(np.bincount(rows.folds.labels[0]).max())
    distinct = len(np.unique(rows.design.x[rows.index, 0]))
    return max(min(distinct - 1, smallest - rows.design.x.shape[1] - 1), 1)


class DegreeResult(Result[DegreeChoice]):
    selector: DegreeSweep

    @property
    def degree(self) -> int:
        return self.choice.degrees[self.choice.chosen]

    @property
    def predictor(self) -> str:
        return self.study.design.encoder.term_names[0]

    @property
    def adjusted_for(self) -> list[str]:
        return self.study.design.encoder.term_names[1:]

    @property
    def selected(self) -> list[str]:
        return [*self._powers[: self.degree], *self.adjusted_for]

    @property
    def _powers(self) -> list[str]:
        return [self.predictor, *(f"{self.predictor}^{power}" for power in range(2, max(self.choice.degrees) + 1))]

    @property
    def headline(self) -> str:
        rule = "cross-validated" if self.choice.validation is None else "validation"
        adjusted = f", adjusted for {listed(self.adjusted_for)}," if self.adjusted_for else ""
        shape = {0: " (no trend)", 1: " (a straight line)"}.get(self.degree, "")
        opening = f"Degree {self.degree}{shape} in {self.predictor}{adjusted}"
        if len(self.choice.degrees) == 1:
            return f"{opening} was the only one asked for."
        return f"{opening} has the least {rule} error of the {counted(len(self.choice.degrees), 'degree')} tried."

    @cached_property
    def test(self) -> Assessment | None:
        """None where the held-out rows chose the degree."""
        return super().test if self.choice.validation is None or len(self.choice.degrees) == 1 else None

    def coefficients_of(self, degree: int) -> pd.Series:
        """The fit of one swept degree in rising raw powers, followed by the adjusting columns."""
        models, place = self.choice.fits.models, self.choice.degrees.index(degree)
        encoder = self.choice.rows.design.encoder
        first = int(encoder.starts[-2])
        raw = basis_of(encoder).raw_powers(models.intercepts[place], models.slopes[place, first : first + degree])
        names = [INTERCEPT, *self._powers[:degree], *encoder.column_names[:first]]
        return pd.Series(np.append(raw, models.slopes[place, :first]), names, name="coefficient")

    @property
    def coefficients(self) -> pd.Series:
        return self.coefficients_of(self.degree)

    def curves(self, x: Floats) -> pd.DataFrame:
        """Each degree's fitted values at `x`, with the adjusting columns at their means: a column for each degree."""
        rows, models = self.choice.rows, self.choice.fits.models
        first = int(rows.design.encoder.starts[-2])
        level = models.intercepts + models.slopes[:, :first] @ rows.summary.mean[:first]
        return pd.DataFrame(
            level + basis_of(rows.design.encoder)(x) @ models.slopes[:, first:].T, x, self.choice.degrees
        )

    def points(self, design: Design) -> tuple[Floats, Floats]:
        """The study's training or held-out rows as (x, y), with y moved to the adjusting columns' means."""
        others = design.x.shape[1] - 1
        shift = (design.x[:, 1:] - self.choice.rows.summary.mean[:others]) @ self.choice.slopes[:others]
        return design.x[:, 0], design.y - shift

    @cached_property
    def _all_rows(self) -> RowSummary:
        """The rows that the fixed-σ² AIC sums over: the whole table, its holdout included."""
        validation, summary = self.choice.validation, self.choice.rows.summary
        return merge([summary, validation]) if validation and self.study.options.train_fraction else summary

    @cached_property
    def sigma2(self) -> float | None:
        rule, choice = self.selector.sigma2, self.choice
        if rule is None or not isinstance(rule, str):
            return rule
        most = max(*choice.degrees, 1)
        models = NestedFits(choice.rows.summary, (1 if rule == "linear" else max(choice.degrees),), most).models
        return max(float(self._all_rows.squared_errors(models)[0]), self._all_rows.rss_floor) / self._all_rows.count

    @property
    def table(self) -> pd.DataFrame:
        choice, absent = self.choice, np.full(len(self.choice.degrees), np.nan)
        fits, summary, everything = choice.fits, choice.rows.summary, self._all_rows
        fixed = absent
        if self.sigma2 is not None:
            rss = everything.squared_errors(fits.models)
            fixed = fixed_variance_aic(everything.count, everything.log_weights, self.sigma2, rss, fits.counts + 1)
        return pd.DataFrame(
            {
                "degree": choice.degrees,
                "train_mse": fits.rss / summary.weight,
                "validation_mse": mean_squared_errors(choice.validation, fits.models) if choice.validation else absent,
                "cv_mse": choice.curve.mse,
                "cv_se": choice.curve.se,
                **{r: likelihood_criterion(summary, r, fits.rss, fits.counts + 1) for r in ("aic", "aicc", "bic")},
                "aic_fixed": fixed,
            }
        ).replace(np.inf, np.nan)

    def details(self) -> dict[str, Any]:
        return {"degree": self.degree, "sigma2": self.sigma2}


def parse_degrees(degrees: int | str | Iterable[int] | None) -> tuple[int, ...] | None:
    """From one degree, several, or text such as "1-6" or "1,3,5"."""
    if degrees is None:
        return None
    found: set[int] = set()
    for part in (
        degrees.split(",") if isinstance(degrees, str) else degrees if isinstance(degrees, Iterable) else [degrees]
    ):
        ends = (
            [int(e) if e.strip().isdecimal() else part for e in part.split("-", 1)] if isinstance(part, str) else [part]
        )
        for end in ends:
            require_whole("degrees", end, 0, MAX_DEGREE, ", a range such as 1-6, or a list")
        found.update(range(int(min(ends)), int(max(ends)) + 1))
    if not found:
        raise InputError("--degrees names no degree.")
    return tuple(sorted(found))


def _require_varying(study: Study) -> None:
    first = study.layouts[0][0]
    if first not in study.design.encoder.inputs:
        raise InputError(f"The predictor to sweep, {first!r}, is constant.")


def _require_support(study: Study, degree: int) -> None:
    design = study.design
    distinct = len(np.unique(design.x[:, 0]))
    if degree >= distinct:
        raise InputError(
            f"Degree {degree} needs more than {degree} distinct values of {design.encoder.term_names[0]}, and the "
            f"training rows have {distinct}. Lower --degrees."
        )


def degree_sweep(
    data: Any,
    response: Any = None,
    *,
    degrees: int | str | Iterable[int] | None = None,
    sigma2: str | float | None = None,
    adjust: str | Sequence[str] | None = None,
    **shared: Unpack[Shared],
) -> DegreeResult:
    """Fit polynomials in the first predictor, adjusting linearly for the others and for `adjust`.

    The degree with the least error on held-out rows is chosen, or by cross-validation if there are none. `degrees`
    defaults to 0 to 8, as far as the rows allow. `sigma2` adds the AIC with that fixed variance: a number, or
    RSS/n of the "linear" or the "largest" fit.
    """
    selector = DegreeSweep(parse_degrees(degrees), sigma2)
    named = as_list(shared.get("predictors"))
    if adjust is not None:
        if not named:
            raise InputError("--adjust needs -x, to say which predictor to sweep.")
        shared["predictors"] = [*named, *as_list(adjust)]
    study = prepare(data, response, shared)
    terms = study.design.encoder.term_names
    if len(terms) > 1 and not named and study.response is not None and "~" not in study.response:
        raise InputError(f"Say with -x which predictor to sweep: the table has {listed(terms)}.")
    if named or study.options.formula or "~" in (study.response or ""):
        _require_varying(study)
    require_sweepable(study.design)
    _require_support(study, max(selector.degrees or (1,)))
    return run(study, replace(selector, validation=study.holdout))
