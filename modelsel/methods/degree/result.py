"""The result of a degree sweep: its table of errors and criteria, and its polynomials in raw powers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design.design import Design
from modelsel.design.encoder import INTERCEPT
from modelsel.methods.degree.fits import NestedFits, basis_of
from modelsel.methods.degree.glm_fits import NestedGlms, mean_errors
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.summary import RowSummary, merge
from modelsel.numerics.subsets.criteria import fixed_variance_aic, likelihood_criterion
from modelsel.phrases import counted, listed
from modelsel.results.glm_checks import glm_criterion, glm_details
from modelsel.results.result import Excerpt, Result
from modelsel.study.curve import Curve
from modelsel.study.selector import Choice


@dataclass(frozen=True, eq=False, kw_only=True)
class DegreeChoice(Choice):
    degrees: tuple[int, ...]
    fits: NestedFits | NestedGlms
    curve: Curve
    validation: Design | None
    chosen: int
    lowest: int
    sigma2_rule: str | float | None


class DegreeResult(Result[DegreeChoice]):
    section = "degree"

    @property
    def degree(self) -> int:
        return self.choice.degrees[self.choice.chosen]

    @property
    def swept(self) -> str:
        return self.study.design.encoder.term_names[0]

    @property
    def adjusted_for(self) -> list[str]:
        return self.study.design.encoder.term_names[1:]

    @property
    def selected(self) -> list[str]:
        return [*self._powers[: self.degree], *self.adjusted_for]

    @property
    def _powers(self) -> list[str]:
        return [self.swept, *(f"{self.swept}^{power}" for power in range(2, max(self.choice.degrees) + 1))]

    @property
    def headline(self) -> str:
        rule = "cross-validated" if self.choice.validation is None else "validation"
        adjusted = f", adjusted for {listed(self.adjusted_for)}," if self.adjusted_for else ""
        family = self.study.design.family
        scale = "" if family.is_gaussian else " on the log scale" if family.is_count else " for the log odds"
        shape = {0: " (no trend)", 1: f" (a straight line{scale})"}.get(self.degree, "")
        opening = f"Degree {self.degree}{shape} in {self.swept}{adjusted}"
        if len(self.choice.degrees) == 1:
            return f"{opening} was the only one asked for."
        if self.choice.chosen != self.choice.lowest:
            return (
                f"{opening} is the simplest whose {rule} error is within one standard error of the least, "
                f"which degree {self.choice.degrees[self.choice.lowest]} has."
            )
        return f"{opening} has the least {rule} error of the {counted(len(self.choice.degrees), 'degree')} tried."

    @cached_property
    def test(self) -> Any:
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
        eta = level + self._usual_offset + basis_of(rows.design.encoder)(x) @ models.slopes[:, first:].T
        return pd.DataFrame(rows.design.family.mean(eta), x, self.choice.degrees)

    @property
    def _usual_offset(self) -> float:
        design = self.study.design
        return 0.0 if design.offset is None or design.family.is_gaussian else float(design.offset.mean())

    def points(self, design: Design) -> tuple[Floats, Floats]:
        """The study's training or held-out rows as (x, y), with y, unless yes/no, moved to the other columns' means."""
        others = design.x.shape[1] - 1
        shift = (design.x[:, 1:] - self.choice.rows.summary.mean[:others]) @ self.choice.slopes[:others]
        if design.family.is_count:
            exposure = 0.0 if design.offset is None else design.offset - self._usual_offset
            return design.x[:, 0], design.y / design.family.mean(shift + exposure)
        return design.x[:, 0], design.target - shift if design.family.is_gaussian else design.y

    @cached_property
    def _all_rows(self) -> RowSummary:
        """The rows that the fixed-σ² AIC sums over: the whole table, its holdout included."""
        validation, summary = self.choice.validation, self.choice.rows.summary
        return merge([summary, validation.summarise()]) if validation and self.study.options.train_fraction else summary

    @cached_property
    def sigma2(self) -> float | None:
        rule, choice = self.choice.sigma2_rule, self.choice
        if rule is None or not isinstance(rule, str):
            return rule
        most = max(*choice.degrees, 1)
        models = NestedFits(choice.rows.summary, (1 if rule == "linear" else max(choice.degrees),), most).models
        return max(float(self._all_rows.squared_errors(models)[0]), self._all_rows.rss_floor) / self._all_rows.count

    @property
    def table(self) -> pd.DataFrame:
        choice, absent = self.choice, np.full(len(self.choice.degrees), np.nan)
        fits, summary, everything = choice.fits, choice.rows.summary, self._all_rows
        validation = mean_errors(choice.validation, fits.models) if choice.validation else absent
        if isinstance(fits, NestedGlms):
            return pd.DataFrame(
                {
                    "degree": choice.degrees,
                    "train_deviance": mean_errors(choice.rows.design, fits.models),
                    "validation_deviance": validation,
                    "cv_deviance": choice.curve.mse,
                    "cv_se": choice.curve.se,
                    **{r: [glm_criterion(summary, r, fit) for fit in fits.each] for r in ("aic", "aicc", "bic")},
                }
            ).replace(np.inf, np.nan)
        fixed = absent
        if self.sigma2 is not None:
            rss = everything.squared_errors(fits.models)
            fixed = fixed_variance_aic(everything.count, everything.log_weights, self.sigma2, rss, fits.counts + 1)
        return pd.DataFrame(
            {
                "degree": choice.degrees,
                "train_mse": fits.rss / summary.weight,
                "validation_mse": validation,
                "cv_mse": choice.curve.mse,
                "cv_se": choice.curve.se,
                **{r: likelihood_criterion(summary, r, fits.rss, fits.counts + 1) for r in ("aic", "aicc", "bic")},
                "aic_fixed": fixed,
            }
        ).replace(np.inf, np.nan)

    def excerpts(self) -> list[str | Excerpt]:
        return [Excerpt(self.table.dropna(axis=1, how="all"), marked=[self.choice.chosen]), *super().excerpts()]

    def details(self) -> dict[str, Any]:
        return {"degree": self.degree, "sigma2": self.sigma2} | (glm_details(self.choice) if self.choice.glm else {})
