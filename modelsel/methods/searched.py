"""What the results of stepwise and best-subset search share: a least-squares model judged by a criterion."""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from modelsel.errors import InputError
from modelsel.numerics.criteria import Criterion, likelihood_criterion
from modelsel.resampling.rows import Rows
from modelsel.study.declaring import is_number, option
from modelsel.study.result import Result
from modelsel.study.selector import Choice
from modelsel.study.study import Study

SATURATION_NOTE = (
    "The search ended with almost as many coefficients as rows. Information criteria reward that, and such a "
    "model mostly fits noise: compare it with the LASSO or ridge."
)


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


def slow_beyond(study: Study, limit: float) -> str | None:
    """Why a comparison leaves out a search whose work, in multiplications, passes `limit`."""
    width = study.rows.width
    is_slow = min(study.n_train, width) ** 2 * width > limit
    return "as slow at this size, unless named in --methods" if is_slow else None


def criterion_for(rows: Rows, rule: str | float) -> Criterion:
    summary, structure = rows.summary, rows.design.structure
    criterion = Criterion.of(summary, rule)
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
        return self.choice.tuning_loss * self.choice.rows.totals.weight

    @property
    def rank(self) -> int:
        assert self.choice.basis is not None
        return len(self.choice.basis) + self.choice.rows.summary.has_intercept

    @property
    def step_aic(self) -> float:
        """The search's own criterion, on the scale that R's stepAIC prints."""
        return float(self.choice.criterion(self.rss, self.rank))

    @property
    def aic(self) -> float:
        """As R's AIC()."""
        return float(likelihood_criterion(self.choice.rows.summary, "aic", self.rss, self.rank))

    @property
    def bic(self) -> float:
        """As R's BIC()."""
        return float(likelihood_criterion(self.choice.rows.summary, "bic", self.rss, self.rank))

    @property
    def score_phrase(self) -> str:
        return "it fits perfectly" if self.is_perfect else f"it scores {self.step_aic:.4f} on stepAIC's scale"

    @property
    def own_notes(self) -> list[str]:
        saturated = self.rank > max(0.8 * self.study.n_train, 5)
        return [SATURATION_NOTE, *self.choice.notes] if saturated else super().own_notes

    def details(self) -> dict[str, Any]:
        return {"rss": self.rss, "aic": self.aic, "bic": self.bic, "step_aic": self.step_aic}
