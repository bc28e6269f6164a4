"""The two models that selection has to beat: no predictors, and all of them."""

from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from modelsel.errors import InputError
from modelsel.families import Family
from modelsel.numerics.subsets import Criterion, supports_full_start
from modelsel.resampling import Rows
from modelsel.results import Result
from modelsel.study import Choice, Selector, estimate_fields, null_model


class MeanResult(Result[Choice]):
    @property
    def headline(self) -> str:
        if self.study.design.offset is not None:
            return f"The intercept-only model predicts {self.response} from its exposure or offset alone."
        return f"The intercept-only model predicts the mean of {self.response} for every row."

    @property
    def coefficients(self) -> pd.Series:
        return self.predictor.coefficients


@dataclass(frozen=True)
class Mean(Selector):
    name = "mean"
    title = "Intercept only"
    result_type = MeanResult
    families = (Family,)
    streamed_families = (Family,)
    allows_for_groups = True  # it has no slopes
    selects_terms = False

    def choose(self, rows: Rows) -> Choice:
        null, design = null_model(rows), rows.design
        loss = rows.mean_loss(rows.index, null, design, null.predict(design, rows.index))
        return Choice(rows=rows, predictor=null, terms=[], tuning_loss=loss)


@dataclass(frozen=True)
class FullModel(Selector):
    name = "ols"
    title = "Full model"
    result_type: ClassVar[Any] = Result
    families = (Family,)
    selects_terms = False

    def choose(self, rows: Rows) -> Choice:
        if not supports_full_start(rows.summary, Criterion.of(rows.summary, "aic")):
            raise InputError("An unpenalised fit to every column needs more rows than columns.")
        return Choice(**estimate_fields(rows, list(range(len(rows.design.structure)))))
