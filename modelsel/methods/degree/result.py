"""The result of a degree sweep: its table of errors and criteria, and its polynomials in raw powers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import INTERCEPT, Design
from modelsel.methods.degree.fits import basis_of, nested_fits
from modelsel.numerics.arrays import Floats
from modelsel.numerics.glm.fitting import Estimate
from modelsel.numerics.linear.summary import Coefficients, RowSummary, merge
from modelsel.numerics.subsets import fixed_variance_aic
from modelsel.phrases import counted, listed
from modelsel.resampling import whole_of
from modelsel.results import Excerpt, Result, from_choice
from modelsel.study import Choice, Curve, mean_deviances


@dataclass(frozen=True, eq=False, kw_only=True)
class DegreeChoice(Choice):
    degrees: tuple[int, ...]
    fits: list[Estimate]
    models: Coefficients
    curve: Curve
    validation: Design | None
    chosen: int
    lowest: int
    sigma2_rule: str | float | None


class DegreeResult(Result[DegreeChoice]):
    """A polynomial of each degree, and the one that was chosen."""

    section = "degree"
    curve = from_choice("curve", "The tuning error of each model.")
    degrees = from_choice("degrees", "The degrees that were tried.")
    chosen = from_choice("chosen", "The chosen model's place among them.")
    validation = from_choice("validation", "The rows that chose the degree, if any did.")

    @property
    def degree(self) -> int:
        """The chosen degree."""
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
        scale = self.family.words.for_the_scale
        shape = {0: " (no trend)", 1: f" (a straight line{scale})"}.get(self.degree, "")
        opening = f"Degree {self.degree}{shape} in {self.swept}{adjusted}"
        if len(self.choice.degrees) == 1:
            return f"{opening} was the only one asked for."
        if self.choice.chosen != self.choice.lowest:
            return (
                f"{opening} is the simplest whose {rule} error cannot be told from the least, "
                f"which degree {self.choice.degrees[self.choice.lowest]} has."
            )
        return f"{opening} has the least {rule} error of the {counted(len(self.choice.degrees), 'degree')} tried."

    @cached_property
    def test(self) -> Any:
        """None where the held-out rows chose the degree."""
        return super().test if self.choice.validation is None or len(self.choice.degrees) == 1 else None

    def coefficients_of(self, degree: int) -> pd.Series:
        """The fit of one swept degree in rising raw powers, followed by the adjusting columns."""
        models, place = self.choice.models, self.choice.degrees.index(degree)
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
        rows, models = self.choice.rows, self.choice.models
        first = int(rows.design.encoder.starts[-2])
        level = models.intercepts + models.slopes[:, :first] @ rows.summary.mean[:first]
        eta = level + self._usual_offset + basis_of(rows.design.encoder)(x) @ models.slopes[:, first:].T
        return pd.DataFrame(rows.design.family.mean(eta), x, self.choice.degrees)

    @property
    def _usual_offset(self) -> float:
        design = self.study.design
        return design.family.usual_offset(design.outcomes().offset)

    def points(self, design: Design) -> tuple[Floats, Floats]:
        """The study's training or held-out rows as (x, y), with y, unless yes/no, moved to the other columns' means."""
        others = design.x.shape[1] - 1
        shift = (design.x[:, 1:] - self.choice.rows.summary.mean[:others]) @ self.choice.slopes[:others]
        return design.x[:, 0], design.family.moved(design.y, shift, design.outcomes().offset - self._usual_offset)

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
        models = nested_fits(self.family, choice.rows.whole, (1 if rule == "linear" else max(choice.degrees),), most)[1]
        return max(float(self._all_rows.squared_errors(models)[0]), self._all_rows.rss_floor) / self._all_rows.count

    @property
    def table(self) -> pd.DataFrame:
        choice, family, everything = self.choice, self.family, self._all_rows
        fits, whole, held, name = choice.fits, choice.rows.whole, choice.validation, family.mean_misfit
        columns = {
            "degree": choice.degrees,
            f"train_{name}": [family.loss_of(whole, fit) * family.deviance_per_loss for fit in fits],
            f"validation_{name}": mean_deviances(family.scoring, whole_of(held), choice.models) if held else np.nan,
            f"cv_{name}": choice.curve.errors,
            "cv_se": choice.curve.se,
            **{rule: [fit.criterion(whole.summary, rule) for fit in fits] for rule in ("aic", "aicc", "bic")},
            **({"aic_fixed": np.nan} if name == "mse" else {}),
        }
        if self.sigma2 is not None:
            rss, ranks = everything.squared_errors(choice.models), np.array([fit.rank for fit in fits])
            columns["aic_fixed"] = fixed_variance_aic(everything.count, everything.log_weights, self.sigma2, rss, ranks)
        return pd.DataFrame(columns).replace(np.inf, np.nan)

    def excerpts(self) -> list[str | Excerpt]:
        return [Excerpt(self.table.dropna(axis=1, how="all"), marked=[self.choice.chosen]), *super().excerpts()]

    def details(self) -> dict[str, Any]:
        return {"degree": self.degree, "sigma2": self.sigma2} | {k: v for k, v in self.closeness.items() if k != "rss"}
