"""The two models that selection has to beat: no predictors, and all of them."""

from dataclasses import dataclass, replace

import numpy as np

from modelsel.errors import InputError
from modelsel.families.family import FAMILIES, STREAMED_FAMILIES
from modelsel.numerics.subsets.criteria import Criterion
from modelsel.numerics.subsets.stepwise import supports_full_start
from modelsel.resampling.rows import Rows
from modelsel.results.result import Result
from modelsel.study.selector import Choice, Selector, least_squares_fields


class MeanResult(Result[Choice]):
    @property
    def headline(self) -> str:
        if self.study.design.offset is not None:
            return f"The intercept-only model predicts {self.response} from its exposure or offset alone."
        return f"The intercept-only model predicts the mean of {self.response} for every row."


@dataclass(frozen=True)
class Mean(Selector):
    name = "mean"
    title = "Intercept only"
    result_type = MeanResult
    families = FAMILIES
    streamed_families = STREAMED_FAMILIES
    selects_terms = False

    def choose(self, rows: Rows) -> Choice:
        intercept, nothing = float(rows.null_model().intercepts[0]), np.empty(0, dtype=np.intp)
        choice = Choice(
            rows=rows, intercept=intercept, slopes=np.zeros(rows.width), terms=[], tuning_loss=0, basis=nothing
        )
        if rows.design.family.is_gaussian:
            return replace(choice, tuning_loss=rows.totals.total_squares / rows.totals.weight)
        return replace(choice, tuning_loss=choice.mean_loss(rows.design, rows.index))


@dataclass(frozen=True)
class FullModel(Selector):
    name = "ols"
    title = "Full model"
    result_type = Result
    families = FAMILIES
    selects_terms = False

    def choose(self, rows: Rows) -> Choice:
        if not supports_full_start(rows.summary, Criterion.of(rows.summary, "aic")):
            raise InputError("An unpenalised fit to every column needs more rows than columns.")
        return Choice(**least_squares_fields(rows, list(range(len(rows.design.structure)))))
