"""What the results of stepwise and best-subset search share: an unpenalised model judged by a criterion."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from modelsel.design.encoder import INTERCEPT
from modelsel.errors import InputError
from modelsel.numerics.subsets.criteria import Criterion, GlmCriterion, likelihood_criterion
from modelsel.numerics.subsets.glm_moves import GlmVisit
from modelsel.numerics.subsets.stepwise import Visit
from modelsel.options.declaring import is_number, option
from modelsel.resampling.rows import Rows
from modelsel.results.glm_checks import glm_criterion, glm_details, glm_notes
from modelsel.results.result import Result
from modelsel.study.selector import Choice, least_squares_fields
from modelsel.study.study import Study

SATURATION_NOTE = (
    "The search ended with almost as many coefficients as rows. Information criteria reward that, and such a "
    "model mostly fits noise: compare it with the LASSO or ridge."
)


# About half a second.
MOST_GLM_WORK = 2.5e9


def criterion_option() -> Any:
    return option("aic", "What to minimise; K is a penalty for each coefficient.", "aic|aicc|bic|K", parse=_criterion)


def _criterion(value: Any) -> str | float:
    value = value.lower() if isinstance(value, str) else value
    if value not in ("aic", "aicc", "bic") and not (is_number(value) and float(value) >= 0):
        raise InputError(f"--criterion must be aic, aicc, bic or a penalty of 0 or more; not {value!r}.")
    return value


def criterion_name(value: str | float) -> str:
    names = {"aic": "AIC", "aicc": "AICc", "bic": "BIC"}
    return names[value] if isinstance(value, str) else f"the criterion with penalty {value:.4g}"


def slow_beyond(study: Study, limit: float, glm_fits: float) -> str | None:
    """Why a comparison leaves out a search whose work, in multiplications, passes `limit`.

    Outside the gaussian family the work is that of about `glm_fits` fits, each of which reads every row.
    """
    width, family = study.rows.width, study.design.family
    if family.is_gaussian:
        is_slow = min(study.n_train, width) ** 2 * width > limit
    elif study.rows.is_sample:
        return "as needing the rows in memory"
    else:
        one_fit = 3e6 + study.n_train * (min(study.n_train, width) ** 2 + 1000)
        is_slow = glm_fits * one_fit * (4 if family.name == "negbin" else 1) > MOST_GLM_WORK
    return "as slow at this size, unless named in --methods" if is_slow else None


def criterion_for(rows: Rows, rule: str | float) -> Criterion:
    summary, structure = rows.summary, rows.design.structure
    criterion = (Criterion if rows.design.family.is_gaussian else GlmCriterion).of(summary, rule)
    if not np.isfinite(criterion.charge(len(structure.columns_in(structure.kept)) + summary.has_intercept)):
        raise InputError(
            f"AICc needs three more rows than coefficients, and there are {summary.count}. Use aic or bic."
        )
    return criterion


@dataclass(frozen=True, eq=False, kw_only=True)
class SearchChoice(Choice):
    criterion: Criterion
    criterion_name: str


SearchChoiceType = TypeVar("SearchChoiceType", bound=SearchChoice, covariant=True)


class SearchResult(Result[SearchChoiceType]):
    @property
    def rss(self) -> float:
        """From the search's own QR, which a huge intercept cannot blur."""
        return super().rss if self.choice.glm else self.choice.tuning_loss * self.choice.rows.totals.weight

    @property
    def rank(self) -> int:
        assert self.choice.basis is not None
        return len(self.choice.basis) + self.choice.rows.summary.has_intercept

    @property
    def visit(self) -> Visit:
        """The chosen model, as the search saw it."""
        model, glm = np.isin(np.arange(len(self.study.design.structure)), self.choice.terms), self.choice.glm
        if glm is None:
            return Visit(None, model, self.rss, self.rank)
        return GlmVisit(None, model, -2 * glm.log_likelihood, self.rank, glm.deviance, glm.separated)

    def misfits(self, visits: Sequence[Visit]) -> dict[str, list[float]]:
        """A table's column for how closely each model fits, under the family's name for it."""
        if self.choice.glm is None:
            return {"rss": [visit.rss for visit in visits]}
        return {"deviance": [cast(GlmVisit, visit).deviance for visit in visits]}

    def coefficients_at(self, visit: Visit) -> pd.Series:
        """Of any model that the search met."""
        design = self.study.design
        fitted = least_squares_fields(self.choice.rows, np.flatnonzero(visit.model).tolist())
        names = [INTERCEPT, *(design.encoder.column_names[column] for column in fitted["basis"])]
        values = np.append(fitted["intercept"], fitted["slopes"][fitted["basis"]])
        return pd.Series(values, names, name="coefficient").iloc[int(not design.encoder.intercept) :]

    @property
    def step_aic(self) -> float:
        """The search's own criterion, on the scale that R's stepAIC prints."""
        return float(self.choice.criterion(self.visit.rss, self.rank))

    @property
    def aic(self) -> float:
        """As R's AIC()."""
        return self._as_r("aic")

    @property
    def bic(self) -> float:
        """As R's BIC()."""
        return self._as_r("bic")

    def _as_r(self, rule: str) -> float:
        summary, glm = self.choice.rows.summary, self.choice.glm
        return (
            glm_criterion(summary, rule, glm)
            if glm
            else float(likelihood_criterion(summary, rule, self.rss, self.rank))
        )

    @property
    def score_phrase(self) -> str:
        return "it fits perfectly" if self.is_perfect else f"it scores {self.step_aic:.4f} on stepAIC's scale"

    @property
    def own_notes(self) -> list[str]:
        saturated = self.rank > max(0.8 * self.study.n_train, 5)
        return [SATURATION_NOTE, *self.choice.notes, *glm_notes(self.choice)] if saturated else super().own_notes

    def details(self) -> dict[str, Any]:
        closeness = glm_details(self.choice) if self.choice.glm else {"rss": self.rss}
        return closeness | {"aic": self.aic, "bic": self.bic, "step_aic": self.step_aic}
