"""A chosen model on its own: it predicts, with intervals and notes, and needs no training rows."""

import logging
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design.cleaning import aligned, has_names, new_rows
from modelsel.design.domain import Domain
from modelsel.design.doubts import find_doubts
from modelsel.design.encoder import INTERCEPT, Encoder
from modelsel.design.intervals import Intervals
from modelsel.design.response import BackTransform
from modelsel.errors import InputError
from modelsel.families.bounds import UNBOUNDED, Bounds
from modelsel.families.family import Family
from modelsel.families.gaussian import Gaussian
from modelsel.numerics.arrays import Floats
from modelsel.tables import Plan

DEFAULT_LEVEL = 0.95
_LOG = logging.getLogger("modelsel")


@dataclass(frozen=True, eq=False)
class Predictor:
    """The fitted value is family.mean(intercept + encoder.encode(rows) · slopes + offset).

    `layouts` are the column orders by which rows without names are matched: the predictors, or the whole table.
    `plan` reads new rows as the training rows were read.
    `back` undoes a transformed response. If `predicts_back`, the transform was only a way to fit, and predictions are
    in the column's own units. Whatever is in those units, prediction or interval, stops at the `bounds`. The
    linear predictor stops at the `limits` before the offset is added.
    """

    method: str
    response: str
    encoder: Encoder
    intercept: float
    slopes: Floats
    layouts: list[list[str]]
    plan: Plan
    family: Family = field(default_factory=Gaussian)
    back: BackTransform | None = None
    predicts_back: bool = False
    bounds: Bounds = UNBOUNDED
    intervals: Intervals | None = None
    domain: Domain | None = None
    limits: Bounds = UNBOUNDED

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

    @property
    def inputs(self) -> list[str]:
        """The columns that the predictions read, and then those that only the intervals do."""
        return list(dict.fromkeys([*self.encoder.inputs, *(self.intervals.columns if self.intervals else ())]))

    def inputs_of(self, data: Any) -> pd.DataFrame:
        """The `inputs` of new rows, as numbers and factors. Those that a prediction can do without may be absent."""
        data, optional = new_rows(data, self.plan), [*self.encoder.helpers, *self.inputs[len(self.encoder.inputs) :]]
        if optional and isinstance(data, pd.DataFrame) and has_names(data):
            data = data.assign(**{name: np.nan for name in optional if name not in data.columns})
        return aligned(data, self.inputs, self.layouts, self.plan)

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
        original = np.where(np.isnan(predictions), np.nan, self.in_own_units(fitted))
        doubts = find_doubts(self.encoder, self.domain, table, original)
        for count in doubts.counts:
            _LOG.warning(count)
        columns: dict[str, Any] = {"prediction": predictions}
        columns |= self.family.further_columns(fitted)
        ends = (
            self._interval(fitted, x, self.encoder.fenced(table), level) if level and self.family.interval_scale else {}
        )
        has_original = self.back is not None and not self.predicts_back
        columns |= ends if has_original else self._ends_in_own_units(ends)
        columns["note"] = doubts.notes
        if has_original:
            columns["original"] = original
            columns |= {f"original_{side}": values for side, values in self._ends_in_own_units(ends).items()}
        return pd.DataFrame(columns, table.index)

    @property
    def fitted_bounds(self) -> Bounds:
        """The `bounds` on the scale that was fitted; a transformed response has none there."""
        return UNBOUNDED if self.back else self.bounds

    def fitted(self, table: pd.DataFrame) -> Floats:
        """The means on the scale that was fitted, for a table like those of `inputs_of`."""
        return self._fitted(table)[0]

    def in_own_units(self, fitted: Floats) -> Floats:
        return fitted if self.back is None else np.clip(self.back.mean(fitted), *self.bounds)

    def _fitted(self, table: pd.DataFrame) -> tuple[Floats, Floats]:
        with np.errstate(all="ignore"):
            x, offset = self.encoder.encode(table), self.encoder.offset_at(table)
            linear = self.intercept + x @ self.slopes
            eta = np.where(np.isfinite(linear), linear, np.nan).clip(*self.limits) + (0.0 if offset is None else offset)
            return np.clip(self.family.mean(np.where(np.isfinite(eta), eta, np.nan)), *self.fitted_bounds), x

    def _predictions(self, fitted: Floats) -> Floats:
        values = self.in_own_units(fitted) if self.predicts_back else fitted
        return np.where(np.isfinite(values), values, np.nan)

    def _interval(self, fitted: Floats, x: Floats, table: pd.DataFrame, level: float) -> dict[str, Floats]:
        if self.intervals is None:
            _LOG.warning("The bounds are empty, as this model holds no intervals. Fit and save it again to get them.")
            return dict.fromkeys(("lower", "upper"), np.full(len(fitted), np.nan))
        if caveat := self.intervals.caveat(level):
            _LOG.warning(caveat)
        with np.errstate(all="ignore"):
            return dict(zip(("lower", "upper"), self.intervals.bounds(fitted, x, table, level), strict=True))

    def _ends_in_own_units(self, ends: dict[str, Floats]) -> dict[str, Floats]:
        undone = self.back.span(*ends.values()) if self.back and ends else ends.values()
        return {side: np.clip(values, *self.bounds) for side, values in zip(ends, undone, strict=True)}
