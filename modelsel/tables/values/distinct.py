"""A column of text or of mixed objects, reduced to its distinct cells so that each is examined once."""

import datetime
import decimal
import numbers
import re
import unicodedata
from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.tables.values.dates import DURATION, are_months_of_years, is_date
from modelsel.tables.values.numerals import FLAGGED, MISSING_MARKS, NumberReading, read_numbers

MOST_LEVELS, _MOST_NUMBERED_LEVELS, _CELLS_SAMPLED = 20, 12, 1_000
# Such as "PC 17599", "C536379" and "85123A"; but "About 12" and "12 KG" are numbers with stray words.
_SERIAL = re.compile(r"[A-Z](?![a-z]+\.? ).*\d\w*|\d{4,}-?[A-Z]+\d*")
# Such as 136A, c168 and 7bis, alone or listed; but 12kg and 5k are amounts.
_CODE = r"(?:[A-Za-z]{0,3}\d+(?:[A-Ja-f]|bis|ter)?)"
_CODES = re.compile(rf"{_CODE}(?:, {_CODE})*")
# A float holds fifteen digits, so longer whole numbers of one length are labels.
LONG_CODE = re.compile(r"\d{16,}")
_BAND = re.compile(r"\d+ ?(?:\+|plus|(?:or |and )?(?:more|less|over|under))|[<>≤≥]=? ?\d+|\d+ ?(?:-|–|to) ?\d+", re.I)


def tidy_text(text: str) -> str:
    """Text without outer spaces or invisible marks, in composed Unicode form."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", re.sub("[\ufeff\u200b\u200e\u200f]", "", text).replace("\xa0", " ")).strip()


def folded(name: str) -> str:
    """A name without regard to case, spaces or Unicode form."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def cell_text(cell: Any) -> str:
    """A cell as it would be written: 3.0 is "3", and a date at midnight has no time."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float | np.floating):
        return str(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)


def _tidy(cell: Any) -> str | float | None:
    if isinstance(cell, str):
        return tidy_text(cell) or None
    if isinstance(cell, numbers.Integral) and abs(int(cell)) > 2**53:
        return int(cell)
    if isinstance(cell, numbers.Real | decimal.Decimal) and not isinstance(cell, bool):
        return float(cell)
    return cell_text(cell)


def sample_if_varied(column: pd.Series) -> pd.Series | None:
    """Some cells of a long column of text, if nearly each is its own, as ids and times are."""
    if len(column) < 10 * _CELLS_SAMPLED or not isinstance(column.dtype, pd.StringDtype):
        return None
    sample = column.iloc[:: len(column) // _CELLS_SAMPLED].dropna()
    return sample if sample.nunique() > 0.95 * max(len(sample), _CELLS_SAMPLED / 2) else None


class DistinctCells:
    """`cells` holds each stripped text or number once; `codes` points into it for each row, with -1 for missing."""

    def __init__(self, column: pd.Series, decimal: str | None, missing: Collection[str | float] = ()) -> None:
        if column.dtype == object:
            # Tidied first: True would otherwise be merged with 1, and a list cannot be hashed.
            column = column.map(_tidy, na_action="ignore").astype(object)
        raw_codes, raw_cells = pd.factorize(column)
        written = raw_cells.tolist()
        self.cells: list[Any] = [None if cell in missing else cell for cell in map(_tidy, written)]
        self.codes: np.ndarray = raw_codes
        self.is_as_written = self.cells == written
        if not self.is_as_written:
            merged_codes, cells = pd.factorize(np.array(self.cells, dtype=object))
            self.codes, self.cells = np.append(merged_codes, -1)[raw_codes], cells.tolist()
        self.decimal = decimal

    @cached_property
    def numbers(self) -> NumberReading:
        return read_numbers(self.cells, self.decimal)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.cells) + 1)[1:]

    def per_row(self, per_cell: Any, missing: Any) -> np.ndarray:
        """Spread one value for each distinct cell over the rows."""
        return np.append(per_cell, missing)[self.codes]

    @cached_property
    def kind(self) -> str:
        """One of empty, numeric, mixed, date, duration, label and factor."""
        is_word, is_number = self.numbers.is_word, ~np.isnan(self.numbers.values)
        if is_number.any() and not is_word.any() and not self._are_grades() and not self._are_long_codes():
            return "numeric" if self.numbers.is_clean else "mixed"
        if is_number.any() and is_word.any() and self._has_stray_words(is_number, is_word):
            return "mixed"
        texts = [str(cell) for cell in self.cells if cell not in MISSING_MARKS]
        if not texts:
            return "empty"
        if all(map(is_date, texts)) or are_months_of_years(texts):
            return "date"
        # Where most rows have a text of their own, as with car models, new rows would bring new ones.
        names_rows = self.counts.max() == 1 or len(self.counts) > max(self.counts.sum() / 2, MOST_LEVELS)
        # A few values such as 1:10 and 1:20 may be ratios.
        is_timed = names_rows or len(texts) > MOST_LEVELS or any(text.count(":") > 1 for text in texts)
        if is_timed and all(map(DURATION.fullmatch, texts)):
            return "duration"
        return "label" if names_rows else "factor"

    @cached_property
    def flagged(self) -> list[int]:
        """The cells that hold a number with a flag after it."""
        numbered = np.flatnonzero(~np.isnan(self.numbers.values)).tolist()
        return [at for at in numbered if isinstance(self.cells[at], str) and FLAGGED.fullmatch(self.cells[at])]

    def _are_long_codes(self) -> bool:
        cells = [cell for cell in self.cells if cell not in MISSING_MARKS]
        are_long = all(isinstance(cell, str) and LONG_CODE.fullmatch(cell) for cell in cells)
        return are_long and len(set(map(len, cells))) == 1

    def _are_grades(self) -> bool:
        """Tell levels such as 2, 2* and "3 b", in which the sign matters, from figures with flags."""
        if len(self.flagged) == np.count_nonzero(~np.isnan(self.numbers.values)):  # on every figure, they are units
            return len({self.cells[at][-1] for at in self.flagged}) > 1
        if len(self.cells) > min(_MOST_NUMBERED_LEVELS, self.counts.sum() / 2) or not self.flagged:
            return False
        return bool(5 * self.counts[self.flagged].sum() >= self.counts.sum() and not np.nansum(self.numbers.values % 1))

    def _has_stray_words(self, is_number: np.ndarray, is_word: np.ndarray) -> bool:
        """Tell numbers with some words among them from a factor with levels such as 1, 2 and 3+."""
        values = self.numbers.values[is_number]
        number_rows, word_rows = self.counts[is_number].sum(), self.counts[is_word].sum()
        words = [self.cells[at] for at in np.flatnonzero(is_word)]
        are_serials = sum(bool(_SERIAL.fullmatch(word)) for word in words) > max(2, len(words) / 2)
        are_codes = word_rows > 2 and all(map(_CODES.fullmatch, words))
        if (are_serials or are_codes) and (values == abs(values.round())).all():
            return False
        if len(values) <= _MOST_NUMBERED_LEVELS and number_rows > len(values) and (values == values.round()).all():
            all_bands = all(_BAND.fullmatch(self.cells[at]) for at in np.flatnonzero(is_word))
            if all_bands or (word_rows > 2 and 3 * word_rows >= number_rows >= 2 * len(values)):
                return False
        return bool(number_rows >= word_rows or len(values) > is_word.sum())


def level_name(value: Any) -> str:
    """One spelling for a level, whether a file held it as 4, 4.0 or "4", or as True or TRUE."""
    if type(value) is str and len(value) not in (4, 5):
        return value
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | np.integer):
        return str(value)
    if isinstance(value, float | np.number):
        return f"{float(value):.15g}"
    text = str(value)
    return text.upper() if text.upper() in ("TRUE", "FALSE") else text


def as_factor(values: Any, ref: Any = None) -> pd.Categorical:
    values = values.array if isinstance(values, pd.Series) else values
    factor = values if isinstance(values, pd.Categorical) else pd.Categorical(values)
    levels = factor.categories.tolist()
    if (spelt := list(map(level_name, levels))) != levels or factor.ordered or not levels:
        codes, names = pd.factorize(np.array(spelt, dtype=object))
        factor = pd.Categorical.from_codes(np.append(codes, -1)[factor.codes], list(names))
    if ref is None or level_name(ref) not in factor.categories:
        return factor
    first = level_name(ref)
    return factor.reorder_categories([first, *(level for level in factor.categories if level != first)])
