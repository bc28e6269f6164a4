"""The two models that selection has to beat: no predictors, and all of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from modelsel.errors import InputError
from modelsel.numerics.criteria import Criterion
from modelsel.numerics.stepwise import supports_full_start
from modelsel.resampling.rows import Rows
from modelsel.study.result import Result
from modelsel.study.selector import Choice, Selector, least_squares_fields


@dataclass(frozen=True)
class Mean(Selector):
    name = "mean"
    title = "Intercept only"
    function = "compare"

    def choose(self, rows: Rows) -> Choice:
        totals = rows.totals
        return Choice(
            rows=rows,
            intercept=float(totals.mean[-1]),
            slopes=np.zeros(totals.width),
            terms=[],
            tuning_mse=totals.total_squares / totals.weight,
            basis=np.empty(0, dtype=np.intp),
        )

    @property
    def result_type(self) -> type[Result[Any]]:
        return MeanResult


class MeanResult(Result[Choice]):
    @property
    def headline(self) -> str:
        return f"The intercept-only model predicts the mean of {self.response} for every row."


@dataclass(frozen=True)
class FullLeastSquares(Selector):
    name = "ols"
    title = "Full least squares"
    function = "compare"
    selects_terms = False

    def choose(self, rows: Rows) -> Choice:
        if not supports_full_start(rows.summary, Criterion.of(rows.summary, "aic")):
            raise InputError("Least squares on every column needs more rows than columns.")
        return Choice(**least_squares_fields(rows, list(range(len(rows.design.structure)))))

    @property
    def result_type(self) -> type[Result[Any]]:
        return Result
