"""What the results of stepwise and best-subset search share: an unpenalised model judged by a criterion."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from modelsel.design import INTERCEPT
from modelsel.errors import InputError
from modelsel.families import Family
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats
from modelsel.numerics.subsets import Criterion, Visit
from modelsel.options import is_number, option
from modelsel.phrases import counted
from modelsel.resampling import Rows
from modelsel.results import Result
from modelsel.study import Choice, Study, estimate_fields

SATURATION_NOTE = Note(
    "saturated",
    "The search ended with almost as many coefficients as rows. Information criteria reward that, and such a "
    "model mostly fits noise: compare it with the LASSO or ridge.",
)


# About half a second.
MOST_GLM_WORK = 2.5e9


PENALTIES = ("aic", "aicc", "bic")
RULES = {
    "aic": "AIC",
    "aicc": "AICc",
    "bic": "BIC",
    "cv": "cross-validation",
    "cp": "Mallows's Cp",
    "adj-r2": "adjusted R²",
    "p": "p-values",
}


def criterion_option(*others: str) -> Any:
    names = (*PENALTIES, *others)
    return option(
        "aic",
        "What to choose by; K is a penalty for each coefficient.",
        "|".join([*names, "K"]),
        parse=partial(_criterion, names),
        accepts=f"Literal[{', '.join(map(repr, names))}] | float",
    )


def _criterion(names: Sequence[str], value: Any) -> str | float:
    value = value.lower().replace("_", "-") if isinstance(value, str) else value
    if value not in names and not (is_number(value) and float(value) >= 0):
        raise InputError(f"--criterion must be {', '.join(names)} or a penalty of 0 or more; not {value!r}.")
    return value


def size_option() -> Any:
    return option(None, "Choose the model of this many terms.", "K", whole=(0, 10**6))


def require_one_rule(size: int | None, criterion: str | float) -> None:
    if size is not None and criterion in RULES.keys() - PENALTIES:
        raise InputError(f"--size and --criterion {criterion} each choose the size. Give one of them.")


def of_size(visits: Sequence[Visit], size: int, rows: Rows) -> int:
    """Its place among the `visits`. A fold may have too few rows for it, and then takes the nearest."""
    sizes = np.array([visit.model.sum() for visit in visits])
    if size not in sizes and not rows.is_rerun:
        raise InputError(
            f"There is no model of {counted(size, 'term')}: the sizes run from {min(sizes)} to {max(sizes)}."
        )
    return int(np.argmin(np.abs(sizes - size)))


def losses_in_folds(rows: Rows, search: Callable[[Rows], Sequence[Visit]]) -> pd.Series:
    """The mean loss of each size that every fold has, with the `search` redone in each."""
    if not rows.can_serve(()):
        raise InputError("--criterion cv redoes the search in each fold, so it needs the rows in memory.")
    losses, weights = [], []
    for number in range(len(rows.folds.splits)):
        train, index = rows.training(number), rows.test_index(number)
        models = [Choice(**estimate_fields(train, np.flatnonzero(visit.model).tolist())) for visit in search(train)]
        losses.append({model.size: model.mean_loss(train.design, index) for model in models})
        weights.append(train.design.outcomes(index).weights.sum())
    table = pd.DataFrame(losses).dropna(axis=1).sort_index(axis=1)
    return pd.Series(np.average(table, axis=0, weights=weights), table.columns)


def slow_beyond(study: Study, limit: float, glm_fits: float) -> str | None:
    """Why a comparison leaves out a search whose work, in multiplications, passes `limit`.

    Outside the gaussian family the work is that of about `glm_fits` fits, each of which reads every row.
    """
    width, family = study.rows.width, study.design.family
    if family.is_quadratic:
        is_slow = min(study.n_train, width) ** 2 * width > limit
    elif not study.rows.can_serve(()):
        return "A search needs the rows in memory."
    else:
        one_fit = 3e6 + study.n_train * (min(study.n_train, width) ** 2 + 1000)
        is_slow = glm_fits * one_fit * family.fit_work() > MOST_GLM_WORK
    return "A search is slow at this size. To run one, name it in --methods." if is_slow else None


def _scored_by(rule: str | float) -> str | float:
    """A rule that is no penalty still shows each model's AIC."""
    return "aic" if rule in RULES.keys() - PENALTIES else rule


def criterion_for(rows: Rows, rule: str | float) -> Criterion:
    summary, structure = rows.summary, rows.design.structure
    criterion = rows.design.family.criterion(rows.whole, _scored_by(rule))
    if not np.isfinite(criterion.charge(len(structure.columns_in(structure.kept)) + summary.has_intercept)):
        raise InputError(
            f"AICc needs three more rows than coefficients, and there are {summary.count}. Use aic or bic."
        )
    return criterion


@dataclass(frozen=True, eq=False, kw_only=True)
class SearchChoice(Choice):
    criterion: Criterion
    losses: pd.Series | None = None  # by size, if cross-validation chose


SearchChoiceType = TypeVar("SearchChoiceType", bound=SearchChoice, covariant=True)


class SearchResult(Result[SearchChoiceType]):
    selector: Any  # with a `criterion_option`

    @property
    def criterion_name(self) -> str:
        """Of the scores that are shown."""
        rule = _scored_by(self.selector.criterion)
        return RULES[rule] if isinstance(rule, str) else f"the criterion with penalty {rule:.4g}"

    @property
    def chosen_by(self) -> str:
        if self.selector.size is not None:
            return "fit at the size asked"
        return RULES.get(self.selector.criterion, self.criterion_name)

    @property
    def visit(self) -> Visit:
        """The chosen model, as the search saw it."""
        model, fit = self.design.structure.marking(self.choice.terms), self.estimate
        misfit = self.choice.criterion.misfit(fit.deviance, fit.log_likelihood)
        return Visit(None, model, misfit, fit.rank, fit.deviance)

    def misfits(self, visits: Sequence[Visit]) -> dict[str, list[float]]:
        """A table's column for how closely each model fits, under the family's name for it."""
        return {self.family.misfit: [visit.deviance for visit in visits]}

    def scores_of(self, visits: Sequence[Visit]) -> Floats:
        return self.choice.criterion([visit.misfit for visit in visits], [visit.rank for visit in visits])

    def coefficients_at(self, visit: Visit) -> pd.Series:
        """Of any model that the search met."""
        encoder = self.design.encoder
        fit = self.family.estimate(self.choice.rows.whole, self.design.structure.columns_in(visit.model))
        names = [INTERCEPT] * encoder.intercept + [encoder.column_names[column] for column in fit.basis]
        return cast(Family, fit.likelihood).coefficients(names, fit.intercept, fit.slopes[fit.basis])

    @property
    def step_aic(self) -> float:
        """The search's own criterion, on the scale that R's stepAIC prints."""
        return float(self.scores_of([self.visit])[0])

    @property
    def aic(self) -> float:
        """As R's AIC()."""
        return self.estimate.criterion(self.choice.rows.summary, "aic")

    @property
    def bic(self) -> float:
        """As R's BIC()."""
        return self.estimate.criterion(self.choice.rows.summary, "bic", self.family.sample_size(self.choice.rows.whole))

    @property
    def score_phrase(self) -> str:
        return "it fits perfectly" if self.is_perfect else f"it scores {self.step_aic:.4f} on stepAIC's scale"

    @property
    def own_notes(self) -> list[Note]:
        saturated = self.estimate.rank > max(0.8 * self.study.n_train, 5)
        return [SATURATION_NOTE, *self.choice.notes, *self.fit_notes] if saturated else super().own_notes

    def details(self) -> dict[str, Any]:
        return self.closeness | {"aic": self.aic, "bic": self.bic, "step_aic": self.step_aic}
