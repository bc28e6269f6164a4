"""A chosen model on its own: it predicts, with intervals and notes, and needs no training rows."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design.cleaning import aligned
from modelsel.design.domain import Domain
from modelsel.design.encoder import Encoder
from modelsel.design.groups import Groups
from modelsel.design.intervals import Intervals
from modelsel.design.parts import terms_by_part
from modelsel.design.response import BackTransform, Tail
from modelsel.design.training import FEWEST_ROWS, Training, shift_sentence
from modelsel.errors import InputError
from modelsel.families import UNBOUNDED, Bounds, Family, Gaussian
from modelsel.numerics.arrays import Floats, Mask
from modelsel.numerics.checks.fences import is_outside
from modelsel.phrases import counted, listed
from modelsel.tables import Plan

DEFAULT_LEVEL = 0.95
_LOG = logging.getLogger("modelsel")
MOST_NAMES = 12


@dataclass(frozen=True, eq=False)
class Predictor:
    """The fitted value is family.mean(intercept + encoder.encode(rows) · slopes + offset).

    `layouts` are the column orders by which rows without names are matched: the predictors, or the whole table.
    `plan` reads new rows as the training rows were read.
    `back` undoes a transformed response. If `predicts_back`, the transform was only a way to fit, and predictions are
    in the column's own units. Whatever is in those units, prediction or interval, stops at the `bounds`. The
    linear predictor stops at the `limits`, and a log model goes on in a straight line in its `tail`. Then the offset
    is added, and the intercept of a known one of the `groups`.
    """

    method: str
    response: str
    encoder: Encoder
    intercept: Any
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
    groups: Groups | None = None
    tail: Tail | None = None
    training: Training | None = None

    @property
    def coefficients(self) -> pd.Series:
        """In the data's units."""
        return self.family.coefficients(self.encoder.coefficient_names, self.intercept, self.slopes)

    @property
    def filled(self) -> list[str]:
        """The predictors whose missing values are filled, so that a row that lacks them still gets a prediction."""
        fill, helpers = self.encoder.fill, set(self.encoder.helpers)
        return [] if fill is None else [name for name in fill.reads if name not in helpers]

    @property
    def inputs(self) -> list[str]:
        """The columns that the terms read, then those that name the group, and then any that only intervals read."""
        groups = self.groups
        others = [self.intervals, groups and groups.intervals]
        read = (name for intervals in others if intervals for name in intervals.columns)
        return list(dict.fromkeys([*self.encoder.inputs, *(groups.columns if groups else ()), *read]))

    def inputs_of(self, data: Any) -> pd.DataFrame:
        """The `inputs` of new rows, as numbers and factors. Those that a prediction can do without may be absent."""
        optional = [*self.encoder.helpers, *self.inputs[len(self.encoder.inputs) :]]
        return aligned(data, self.inputs, self.layouts, self.plan, optional)

    def is_known(self, table: pd.DataFrame) -> Mask | None:
        """Whether each row is of a group that the model has seen."""
        return None if self.groups is None else self.groups.places(table) >= 0

    def means(self, data: Any) -> Floats:
        """As numbers: of three or more classes, each one's chance."""
        return self._checked_means(self.inputs_of(data))

    def _checked_means(self, table: pd.DataFrame) -> Floats:
        self._note_shifts(table)
        values = self.as_written(self.fitted(table))
        if np.isnan(values).any():
            find_doubts(self.encoder, None, table, _one_for_each_row(values))
        return values

    def predict(self, data: Any) -> pd.Series:
        """Predict each row, on the scale of the response as written.

        Parameters
        ----------
        data : DataFrame, array or path
            New rows, matched by their columns' names if they have such.

        Returns
        -------
        pandas.Series
            NaN for a level never seen, or a gap that is not filled. Of three or more classes, the likeliest.
        """
        table = self.inputs_of(data)
        values = self._checked_means(table)
        return pd.Series(next(iter(self.family.columns(values).values())), table.index, name="prediction")

    def predict_interval(self, data: Any, level: float | None = DEFAULT_LEVEL) -> pd.DataFrame:
        """Predict each row, with an interval and a note on any doubt.

        Parameters
        ----------
        data : DataFrame, array or path
            New rows, matched by their columns' names if they have such.
        level : float or None, default 0.95
            The share of new responses that the interval is to hold.

        Returns
        -------
        pandas.DataFrame
            `prediction`, `lower`, `upper` and `note`. Classes have `class` in place of the bounds, and a transformed
            response adds `original`.
        """
        if level is not None and not (isinstance(level, float) and 0 < level < 1):
            raise InputError(f"An interval's level lies between 0 and 1, as 0.95 does; {level!r} does not.")
        table = self.inputs_of(data)
        fitted, x = self._fitted(table)
        predictions = self.as_written(fitted)
        self._note_shifts(table)
        original = _one_for_each_row(np.where(np.isnan(predictions), np.nan, self.in_own_units(fitted)))
        is_limited = self._is_limited(x, table, original)
        is_known = self.is_known(table)
        if is_known is not None and self.groups and self.groups.inner:
            is_known &= self.groups.inner.places(table) >= 0
        notes = find_doubts(self.encoder, self.domain, table, original, is_known, is_limited)
        columns = self.family.columns(predictions)
        ends = {}
        if level and self.family.interval_scale:
            ends = self._interval(fitted, x, self.encoder.fenced(table), level)
        has_original = self.back is not None and not self.predicts_back
        columns |= ends if has_original else self._ends_in_own_units(ends)
        columns["note"] = notes
        if has_original:
            columns["original"] = original
            columns |= {f"original_{side}": values for side, values in self._ends_in_own_units(ends).items()}
        return pd.DataFrame(columns, table.index)

    def explain(self, data: Any) -> pd.DataFrame:
        """Split each row's linear predictor into a base and each column's part.

        Parameters
        ----------
        data : DataFrame, array or path

        Returns
        -------
        pandas.DataFrame
            `base`, which is an average row's, and `effect_NAME` for each column, pair, gap, offset and group.
        """
        table = self.inputs_of(data)
        with np.errstate(all="ignore"):
            x = self.encoder.encode(table)
            linear = self.intercept + x @ self.slopes
            parts = {"base": np.broadcast_to(self.intercept + self.centre @ self.slopes, linear.shape)}
            owners = self.encoder.structure().term_of_column
            for name, terms in terms_by_part(self.encoder).items():
                own = np.isin(owners, terms)
                parts[f"effect_{name}"] = (x[:, own] - self.centre[own]) @ self.slopes[own]
            if self.tail is not None or self.limits != UNBOUNDED:
                parts["effect_(limit)"] = self._limited(linear) - linear
            for name, values in self._beside_the_terms(table).items():
                parts[name] = parts.get(name, 0.0) + values
        columns = {
            self.family.of_output(name, output): np.where(np.isfinite(linear), values, np.nan).reshape(len(x), -1)[
                :, output
            ]
            for output in range(self.family.outputs)
            for name, values in parts.items()
        }
        return pd.DataFrame(columns, table.index)

    @property
    def centre(self) -> Floats:
        """The encoded row that parts are measured from. Formats 1 to 3 knew no average row, and have zeros."""
        return np.zeros(len(self.slopes)) if self.training is None else self.training.centre

    def shifts(self, table: pd.DataFrame) -> pd.DataFrame:
        """How far each column of a table like those of `inputs_of` has moved from the training rows."""
        return (self.training or Training.from_domain(self.domain, self.plan)).shifts(table)

    def _note_shifts(self, table: pd.DataFrame) -> None:
        if len(table) >= FEWEST_ROWS and (sentence := shift_sentence(self.shifts(table))):
            _LOG.warning(sentence)

    def fitted_with_eta(self, table: pd.DataFrame) -> tuple[Floats, Floats]:
        fitted, x = self._fitted(table)
        return fitted, self._eta(x, table)

    def interval_of(self, table: pd.DataFrame, level: float) -> tuple[Floats, Floats] | None:
        """On the scale of `as_written`, if the model has intervals."""
        if self.intervals is None:
            return None
        ends = self._interval(*self._fitted(table), self.encoder.fenced(table), level)
        ends = ends if self.back is not None and not self.predicts_back else self._ends_in_own_units(ends)
        return ends["lower"], ends["upper"]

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
            x = self.encoder.encode(table)
        return self._means(x, table), x

    def _limited(self, linear: Floats) -> Floats:
        eta = _finite(linear).clip(*self.limits)
        return eta if self.tail is None else self.tail.bent(eta)

    def _beside_the_terms(self, table: pd.DataFrame) -> dict[str, Floats]:
        """What any offset and any known group add, under the names of their parts."""
        parts = {}
        if (offset := self.encoder.offset_at(table)) is not None:
            parts[f"effect_{':'.join(self.encoder.offset_inputs)}"] = offset
        if self.groups is not None:
            seen = self.encoder.treated(table) if self.groups.reads_predictors else table
            parts[f"effect_{':'.join(self.groups.keys)}"] = self.groups.shifts(seen)
        return parts

    @np.errstate(all="ignore")
    def _eta(self, x: Floats, table: pd.DataFrame) -> Floats:
        return _finite(sum(self._beside_the_terms(table).values(), self._limited(self.intercept + x @ self.slopes)))

    @np.errstate(all="ignore")
    def _means(self, x: Floats, table: pd.DataFrame) -> Floats:
        return np.clip(self.family.mean(self._eta(x, table)), *self.fitted_bounds)

    def _is_limited(self, x: Floats, table: pd.DataFrame, predictions: Floats) -> Mask | None:
        """Which of the `predictions`, in the response's own units, a limit has changed."""
        if self.tail is None and self.bounds == self.limits == UNBOUNDED:
            return None
        free = replace(self, bounds=UNBOUNDED, limits=UNBOUNDED, tail=None)
        unlimited = _one_for_each_row(free.in_own_units(free._means(x, table)))
        return ~np.isclose(predictions, unlimited, rtol=1e-9, atol=0) & ~np.isnan(predictions)

    def as_written(self, fitted: Floats) -> Floats:
        """On the scale of the response as the user wrote it."""
        return _finite(self.in_own_units(fitted) if self.predicts_back else fitted)

    def _interval(self, fitted: Floats, x: Floats, table: pd.DataFrame, level: float) -> dict[str, Floats]:
        if self.intervals is None:
            _LOG.warning("The bounds are empty, as this model holds no intervals. Fit and save it again to get them.")
            return dict.fromkeys(("lower", "upper"), np.full(len(fitted), np.nan))
        if caveat := self.intervals.caveat(level):
            _LOG.warning(caveat)
        with np.errstate(all="ignore"):
            ends = np.array(self.intervals.bounds(fitted, x, table, level))
            if self.groups and self.groups.intervals:
                ends = np.where(
                    self.groups.places(table) < 0, ends, self.groups.intervals.bounds(fitted, x, table, level)
                )
        return dict(zip(("lower", "upper"), ends, strict=True))

    def _ends_in_own_units(self, ends: dict[str, Floats]) -> dict[str, Floats]:
        undone = self.back.span(*ends.values()) if self.back and ends else ends.values()
        return {side: np.clip(values, *self.bounds) for side, values in zip(ends, undone, strict=True)}


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def _one_for_each_row(predictions: Floats) -> Floats:
    return predictions[:, 0] if predictions.ndim > 1 else predictions


def find_doubts(
    encoder: Encoder,
    domain: Domain | None,
    table: pd.DataFrame,
    predictions: Floats,
    is_known: Mask | None = None,
    is_limited: Mask | None = None,
) -> list[str]:
    """Why the model should not be trusted on each row, which for most is empty. A warning counts each kind of doubt.
    The `predictions` are in the response's own units."""
    notes = [""] * len(table)
    new = {} if is_known is None else dict.fromkeys(np.flatnonzero(~is_known).tolist(), "new group")
    groups = "Predicted as an average group's, since the model has not seen their group: {rows}.", new
    limited = {} if is_limited is None else dict.fromkeys(np.flatnonzero(is_limited).tolist(), "limited")
    limits = "A floor, a cap or a straight tail changed the prediction in {rows}.", limited
    for summary, found in (groups, *_kinds(encoder, domain, table, predictions), limits):
        if found:
            _LOG.warning(summary.format(rows=counted(len(found), "row")))
        for row, note in found.items():
            notes[row] = f"{notes[row]}; {note}" if notes[row] else note
    return notes


def _kinds(
    encoder: Encoder, domain: Domain | None, table: pd.DataFrame, predictions: Floats
) -> Iterator[tuple[str, dict[int, str]]]:
    empty = np.isnan(predictions)
    unseen = {
        int(row): f"unseen level of {variable.label}: {level}"
        for variable, rows, levels in encoder.unseen_levels(table)
        for row, level in zip(rows, levels, strict=True)
        if empty[row]
    }
    yield "The prediction is empty in {rows}, for a level that the model never saw.", unseen
    is_needed = table.columns.isin(encoder.inputs) & ~table.columns.isin(encoder.helpers)
    gaps, unexplained = encoder.fenced(table).isna().to_numpy(dtype=bool) & is_needed, empty.copy()
    unexplained[list(unseen)] = False
    missing = _by_row("missing", gaps & unexplained[:, None], table.columns.tolist())
    yield "The prediction is empty in {rows}, for a missing value.", missing
    unexplained[list(missing)] = False
    undefined = dict.fromkeys(np.flatnonzero(unexplained).tolist(), "a transform has no finite value")
    yield "The prediction is empty in {rows}, where a transform has no finite value.", undefined
    yield "Missing values were filled in {rows}.", _by_row("filled", gaps & ~empty[:, None], table.columns.tolist())
    if domain is not None:
        cells, far = domain.outside(table)
        jointly = dict.fromkeys(np.flatnonzero(far).tolist(), "outside the training data: an unusual combination")
        outside = jointly | _by_row("outside the training range", cells, domain.columns)
        yield "Outside the training data, where predictions and intervals may be far off: {rows}.", outside
        beyond = np.flatnonzero(is_outside(predictions, domain.usual_responses)).tolist()
        note = "the prediction is beyond every training response"
        yield "The prediction is beyond every training response in {rows}.", dict.fromkeys(beyond, note)


def _by_row(what: str, cells: Mask, names: list[str]) -> dict[int, str]:
    return {
        row: f"{what}: {listed([names[column] for column in np.flatnonzero(cells[row])], MOST_NAMES)}"
        for row in np.flatnonzero(cells.any(axis=1)).tolist()
    }
