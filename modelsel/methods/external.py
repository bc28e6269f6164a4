"""Let any scikit-learn regressor join a comparison."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design.cleaning import aligned
from modelsel.design.design import Design
from modelsel.design.model import Model
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats, Indices
from modelsel.resampling.rows import Rows
from modelsel.study.result import Result
from modelsel.study.selector import Choice, Selector


@dataclass(frozen=True, eq=False, kw_only=True)
class ExternalChoice(Choice):
    regressor: Any

    def predict(self, design: Design, index: Indices | slice = slice(None)) -> Floats:
        return np.asarray(self.regressor.predict(design.x[index]), dtype=np.float64).ravel()


@dataclass(frozen=True, eq=False)
class External(Selector):
    """The regressor sees the same model matrix as the other methods, and counts as using every term."""

    label: str
    regressor: Any = field(repr=False)

    function = "compare"
    selects_terms = False
    __hash__ = object.__hash__
    __eq__ = object.__eq__

    def __post_init__(self) -> None:
        for attribute in ("name", "title"):
            object.__setattr__(self, attribute, self.label)

    def choose(self, rows: Rows) -> ExternalChoice:
        from sklearn.base import clone

        if rows.is_sample:
            raise InputError("A scikit-learn regressor needs the rows in memory.")
        design, regressor = rows.design, clone(self.regressor)
        unseeded = [
            key for key, value in regressor.get_params().items() if key.endswith("random_state") and value is None
        ]
        regressor.set_params(**dict.fromkeys(unseeded, rows.seed % 2**32))
        x, y = design.x[rows.index], design.y[rows.index]
        weights = None if design.weights is None else design.weights[rows.index]
        regressor.fit(x, y, **({} if weights is None else {"sample_weight": weights}))
        return ExternalChoice(
            rows=rows,
            intercept=np.nan,
            slopes=np.full(x.shape[1], np.nan),
            terms=list(range(len(design.structure))),
            tuning_mse=float(np.average((y - np.ravel(regressor.predict(x))) ** 2, weights=weights)),
            regressor=regressor,
        )

    @property
    def result_type(self) -> type[Result[Any]]:
        return ExternalResult


class ExternalResult(Result[ExternalChoice]):
    @property
    def headline(self) -> str:
        return f"{self.title} is a scikit-learn regressor, fitted to {self.terms_phrase}."

    @property
    def rss(self) -> float:
        return self.choice.tuning_mse * self.choice.rows.totals.weight

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(dtype=float, name="coefficient")

    @property
    def fit(self) -> Any:
        """The fitted regressor itself."""
        return self.choice.regressor

    @property
    def model(self) -> Model:
        raise InputError(f"{self.title} is not a linear model of ours, so it cannot be saved. It is in `result.fit`.")

    def predict(self, data: Any) -> pd.Series:
        encoder = self.study.design.encoder
        table = aligned(data, encoder.inputs, self.study.layouts, self.study.design.text_columns)
        x, values = encoder.encode(table), np.full(len(table), np.nan)
        if (complete := np.isfinite(x).all(axis=1)).any():
            values[complete] = np.ravel(self.fit.predict(x[complete]))
        return pd.Series(values, table.index, name="prediction")
