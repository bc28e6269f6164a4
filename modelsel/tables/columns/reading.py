"""Reading a column by a plan. Training rows, streamed blocks, test rows and new rows all come this way."""

import unicodedata
from collections.abc import Collection
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.phrases import quoted
from modelsel.tables.columns.plan import DECIMAL_YEARS, FRACTION, Column, Plan, recorded_column, recorded_plan
from modelsel.tables.provenance import origin, pending_na, row_phrase
from modelsel.tables.values.dates import (
    day_comes_first,
    has_zone,
    is_date,
    is_month_and_number,
    is_year_last,
    read_dates,
    seconds,
)
from modelsel.tables.values.distinct import DistinctCells, cell_text, sample_if_varied, tidy_text
from modelsel.tables.values.numbered_dates import from_numbers
from modelsel.tables.values.numerals import IN_DOUBT, MISSING_MARKS, read_numbers


class Cells:
    """One column of a frame, with what `plan` and the frame's own file say of it."""

    def __init__(self, frame: pd.DataFrame, column: pd.Series, plan: Plan) -> None:
        self.frame, self.column, self.name, self.plan = frame, column, str(column.name), plan
        self.na = (*plan.na, *pending_na(frame))
        self.na_numbers = missing_numbers(self.na, plan.decimal)
        self.is_numeric = column.dtype.kind in "iuf"

    @cached_property
    def distinct(self) -> DistinctCells:
        distinct = DistinctCells(self.column, None, missing={*self.na, *self.na_numbers})
        distinct.decimal = self._decimal_mark(distinct.cells)
        return distinct

    @cached_property
    def sample(self) -> DistinctCells | None:
        """Stands for a long column of labels or of dates with the year first, which it would be slow to examine."""
        if (cells := sample_if_varied(self.column)) is None:
            return None
        sample = DistinctCells(cells, None)
        is_plain = sample.numbers.is_word.all() and not any(map(is_year_last, sample.cells))
        return sample if is_plain and sample.kind in ("label", "date") else None

    def read(self, how: Column) -> Any:
        """Floats, datetimes or a Categorical. A cell that does not fit is refused with its place."""
        if how.kind == "text":
            return self._levels(how)
        if how.kind == "date":
            return self._dates(how)
        values = self._seconds() if how.kind == "duration" and not self.is_numeric else self._numbers(how)
        if missing := [*how.missing, *self.na_numbers]:
            values = np.where(np.isin(values, missing), np.nan, values)
        if (infinite := np.isinf(values)).any():
            at = int(infinite.argmax())
            raise self._bad_row(at, values[at], "is infinite. Correct it, or mark it as missing with --na")
        return values

    def _decimal_mark(self, cells: list[Any]) -> str | None:
        """For numbers such as 1,234, where no other cell of the column settles it."""
        own, how = recorded_plan(self.frame).decimal, self.plan[self.name]
        if "decimal" in origin(self.frame).options or not (how.thousands or self.plan.decimal == ","):
            return own
        mark, other = ",." if any("," in str(cell) for cell in cells) else ".,"
        if how.is_whole:
            return other
        if own not in (None, IN_DOUBT):
            return own
        return other if mark == how.thousands else "," if mark == self.plan.decimal == "," else own

    def _numbers(self, how: Column) -> np.ndarray:
        unit = recorded_column(self.frame, self.name, self.column).unit
        if self.is_numeric:
            values = self.column.to_numpy(dtype="float64", na_value=np.nan)
        elif how.labels:
            return self._codes(how)
        else:
            reading = self.distinct.numbers
            if reading.is_word.any():
                count = self.distinct.counts[reading.is_word].sum()
                raise self._not_a(f"number (one of {count} such cells)" if count > 1 else "number", reading.is_word)
            if reading.conflict:
                raise self._bad_cell(*reading.conflict)
            values, unit = self.distinct.per_row(reading.values, np.nan), reading.unit or unit
        if {unit, how.unit} == {"%", FRACTION}:
            return values / 100 if unit == "%" else values * 100
        self._require_unit(values, unit, how.unit)
        return values

    def _codes(self, how: Column) -> np.ndarray:
        """New rows may hold the labels or their codes."""
        code_of = {tidy_text(label).casefold(): code for label, code in zip(how.labels, how.codes, strict=True)}
        numbers = self.distinct.numbers
        texts = (tidy_text(cell_text(cell)).casefold() for cell in self.distinct.cells)
        values = np.array([code_of.get(text, number) for text, number in zip(texts, numbers.values, strict=True)])
        if (unread := np.isnan(values) & numbers.is_word).any():
            raise self._not_a("number or a known label", unread)
        return self.distinct.per_row(values, np.nan)

    def _require_unit(self, values: np.ndarray, own: str, wanted: str) -> None:
        if own == wanted or not (shown := np.flatnonzero(np.nan_to_num(values))).size:
            return
        at = int(shown[0])
        if not self.is_numeric and own and own != FRACTION and (wanted or own == "%"):
            written = f"in {wanted}" if wanted else "as plain numbers"
            raise self._bad_row(at, self.column.iloc[at], f"is in {own}, and the model's rows were {written}")
        is_bare = origin(self.frame).name is not None and self.name not in recorded_plan(self.frame).columns
        if wanted == "%" and is_bare and np.nanmax(abs(values)) <= 1:
            problem = f"could mean {values[at]:g}% or {100 * values[at]:g}%. Write it as text with a percent sign"
            raise self._bad_row(at, self.column.iloc[at], problem)

    def _seconds(self) -> np.ndarray:
        values = np.array([seconds(cell_text(cell)) for cell in self.distinct.cells])
        values = np.where(np.isnan(values), self.distinct.numbers.values, values)
        if (unread := np.isnan(values) & self.distinct.numbers.is_word).any():
            raise self._not_a("duration", unread)
        return self.distinct.per_row(values, np.nan)

    def _dates(self, how: Column) -> np.ndarray:
        if isinstance(self.column.dtype, pd.PeriodDtype):
            return self.column.dt.to_timestamp().to_numpy()
        if self.column.dtype.kind == "M":
            return pd.to_datetime(self.column, utc=how.in_utc).dt.tz_localize(None).to_numpy()
        if self.sample and self.sample.kind == "date" and not any(map(has_zone, self.sample.cells)):
            times = pd.to_datetime(self.column, format="ISO8601", errors="coerce", utc=True, cache=False)
            if times.count() == self.column.count() and not self.na:
                return times.dt.tz_localize(None).to_numpy()
        texts = (cell if isinstance(cell, str) else "" for cell in self.distinct.cells)
        cells = [text if is_date(text) or is_month_and_number(text) else "" for text in texts]
        day_first = day_comes_first(cells, how.day_first)
        if day_first is None:
            problem = "could have the day or the month first. Write the dates as year-month-day"
            raise self._bad_cell(next(at for at, cell in enumerate(cells) if is_year_last(cell)), problem)
        dates = read_dates(cells, day_first, how.first_year, how.in_utc)
        if dates.hasnans:
            numbered = from_numbers(self.distinct.numbers.values, how.unit == DECIMAL_YEARS.unit)
            dates = dates.as_unit("us").where(dates.notna(), numbered)
            if (unread := dates.isna() & [cell not in MISSING_MARKS for cell in self.distinct.cells]).any():
                raise self._not_a("date", unread)
        return self.distinct.per_row(dates.to_numpy(), np.datetime64("NaT", "s"))

    def _levels(self, how: Column) -> pd.Categorical:
        column, missing = self.column, {"", *self.na, *missing_among_text(how.literal, self.na)}
        is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
        if is_categorical:
            codes, cells, missing = column.cat.codes.to_numpy(), column.cat.categories.tolist(), {"", *self.na}
        else:
            codes, cells = self.distinct.codes, self.distinct.cells
        if self.is_numeric and how.literal:
            self._require_one_spelling(how.literal)
        texts = [tidy_text(cell_text(cell)) for cell in cells]
        levels = [text for text in dict.fromkeys(texts) if text not in missing]
        if not is_categorical:
            levels.sort(key=Decimal if self.is_numeric else english_order)
        code_of_level = {level: code for code, level in enumerate(levels)}
        recoded = np.array([*(code_of_level.get(text, -1) for text in texts), -1])[codes]
        return pd.Categorical.from_codes(recoded, levels, ordered=is_categorical and column.cat.ordered)

    def _require_one_spelling(self, literal: tuple[str, ...]) -> None:
        values = pd.to_numeric(np.array(literal, dtype=object), errors="coerce")
        for at in np.flatnonzero(np.isin(self.distinct.cells, values)).tolist():
            levels = quoted(np.compress(values == self.distinct.cells[at], literal).tolist(), "or")
            raise self._bad_cell(at, f"is held as a number, and could be the level {levels}. Give it as text")

    def _not_a(self, thing: str, unread: np.ndarray) -> InputError:
        at = int(unread.argmax())
        text = cell_text(self.distinct.cells[at])
        return self._bad_cell(at, f'is not a {thing}. Correct it, or give --na "{text}" if it means missing')

    def _bad_cell(self, cell: int, problem: str) -> InputError:
        return self._bad_row(int((self.distinct.codes == cell).argmax()), self.distinct.cells[cell], problem)

    def _bad_row(self, row: int, cell: Any, problem: str) -> InputError:
        return InputError(f'In column "{self.name}", {row_phrase(self.frame, row)}, "{cell_text(cell)}" {problem}.')


def missing_numbers(na: tuple[str, ...], decimal: str | None) -> list[float]:
    return [value for value in read_numbers(na, decimal or ".").values.tolist() if not np.isnan(value)] if na else []


def missing_among_text(literal: Collection[str], na: Collection[str]) -> frozenset[str]:
    """Among text, × is a value beside ○; and --na "" leaves only the empty cells missing."""
    return frozenset() if "" in na else MISSING_MARKS.difference(literal, "×")


def english_order(level: str) -> tuple[list[tuple[bool, str]], str, str]:
    """R's order: punctuation, digits, then letters; accents and then case (lower first) only break ties."""
    decomposed = unicodedata.normalize("NFD", level.casefold())
    letters = [(letter.isalnum(), letter) for letter in decomposed if not unicodedata.combining(letter)]
    return letters, decomposed, level.swapcase()
