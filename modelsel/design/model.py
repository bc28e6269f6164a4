"""A chosen model on its own: it predicts, with intervals and notes, and needs no training rows."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design.cleaning import aligned, has_names, new_rows
from modelsel.design.domain import Domain
from modelsel.design.doubts import find_doubts
from modelsel.design.encoder import INTERCEPT, Encoder
from modelsel.design.families import GAUSSIAN, Family
from modelsel.design.intervals import Intervals
from modelsel.design.response import BackTransform
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats
from modelsel.tables import Plan

DEFAULT_LEVEL = 0.95
_LOG = logging.getLogger("modelsel")


@dataclass(frozen=True, eq=False)
class Model:
    """The fitted value is family.mean(intercept + encoder.encode(rows) · slopes + offset).

    `layouts` are the column orders by which rows without names are matched: the predictors, or the whole table.
    `plan` reads new rows as the training rows were read.
    `back` undoes a transformed response. If `predicts_back`, the transform was only a way to fit, and predictions are
    in the column's own units.
    """

    method: str
    response: str
    encoder: Encoder
    intercept: float
    slopes: Floats
    layouts: list[list[str]]
    plan: Plan
    family: Family = GAUSSIAN
    back: BackTransform | None = None
    predicts_back: bool = False
    intervals: Intervals | None = None
    domain: Domain | None = None

    @property
    def coefficients(self) -> pd.Series:
        slopes = pd.Series(self.slopes, self.encoder.column_names, dtype=float)
        whole = pd.concat([pd.Series({INTERCEPT: self.intercept}), slopes]) if self.encoder.intercept else slopes
        return whole.rename("coefficient")

    @property
    def filled(self) -> list[str]:
        """The predictors whose missing values are filled, so that a row that lacks them still gets a prediction."""
        fill, helpers = self.encoder.fill, set(self.encoder.helpers)
        return [] if fill is None else [name for name in fill.reads if name not in helpers]

    def inputs_of(self, data: Any) -> pd.DataFrame:
        """The columns of new rows that the model reads, as numbers and factors."""
        data, helpers = new_rows(data, self.plan), self.encoder.helpers
        if helpers and isinstance(data, pd.DataFrame) and has_names(data):
            data = data.assign(**{name: np.nan for name in helpers if name not in data.columns})
        return aligned(data, self.encoder.inputs, self.layouts, self.plan)

    def predict(self, data: Any) -> pd.Series:
        """A prediction for every row, in order; NaN for a level never seen, or a missing value that is not filled."""
        table = self.inputs_of(data)
        values = self._predictions(self.fitted(table))
        if np.isnan(values).any():
            for count in find_doubts(self.encoder, None, table, values).counts:
                _LOG.warning(count)
        return pd.Series(values, table.index, name="prediction")

    def predict_interval(self, data: Any, level: float | None = DEFAULT_LEVEL) -> pd.DataFrame:
        """`prediction`, the `lower` and `upper` bounds that hold a new response with probability `level`, and a `note`
        on each doubtful row. Binomial has `class` in place of the bounds; a transformed response adds `original`."""
        if level is not None and not (isinstance(level, float) and 0 < level < 1):
            raise InputError(f"An interval's level lies between 0 and 1, as 0.95 does; {level!r} does not.")
        table = self.inputs_of(data)
        fitted, x = self._fitted(table)
        predictions = self._predictions(fitted)
        doubts = find_doubts(self.encoder, self.domain, table, predictions)
        for count in doubts.counts:
            _LOG.warning(count)
        columns: dict[str, Any] = {"prediction": predictions}
        bounds = {} if level is None or self.family.levels else self._bounds(fitted, x, level)
        if self.family.levels:
            columns["class"] = np.where(np.isnan(fitted), None, np.array(self.family.levels)[(fitted > 0.5) * 1])
        columns |= self._undone(bounds) if self.predicts_back else bounds
        columns["note"] = doubts.notes
        if self.back is not None and not self.predicts_back:
            columns["original"] = self.back.mean(fitted)
            columns |= {f"original_{side}": values for side, values in self._undone(bounds).items()}
        return pd.DataFrame(columns, table.index)

    def fitted(self, table: pd.DataFrame) -> Floats:
        """The means on the scale that was fitted, for a table like those of `inputs_of`."""
        return self._fitted(table)[0]

    def _fitted(self, table: pd.DataFrame) -> tuple[Floats, Floats]:
        with np.errstate(all="ignore"):
            x, offset = self.encoder.encode(table), self.encoder.offset_at(table)
            eta = self.intercept + x @ self.slopes + (0.0 if offset is None else offset)
            return self.family.mean(np.where(np.isfinite(eta), eta, np.nan)), x

    def _predictions(self, fitted: Floats) -> Floats:
        values = self.back.mean(fitted) if self.back is not None and self.predicts_back else fitted
        return np.where(np.isfinite(values), values, np.nan)

    def _bounds(self, fitted: Floats, x: Floats, level: float) -> dict[str, Floats]:
        if self.intervals is None:
            _LOG.warning("The bounds are empty, as this model holds no intervals. Fit and save it again to get them.")
            return dict.fromkeys(("lower", "upper"), np.full(len(fitted), np.nan))
        if caveat := self.intervals.caveat(level):
            _LOG.warning(caveat)
        with np.errstate(all="ignore"):
            return dict(zip(("lower", "upper"), self.intervals.bounds(fitted, x, level), strict=True))

    def _undone(self, bounds: dict[str, Floats]) -> dict[str, Floats]:
        assert self.back is not None
        return dict(zip(bounds, self.back.span(*bounds.values()), strict=True)) if bounds else {}

    def to_dict(self) -> dict[str, Any]:
        """What `save` writes: plain data that holds no code and no rows."""
        from modelsel.design.saving import document_of

        return document_of(self)

    def save(self, path: str | os.PathLike[str]) -> Path:
        from modelsel.design.saving import save_model

        return save_model(self, path)
