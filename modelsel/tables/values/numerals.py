"""Numbers as people write them: decimal commas, grouped digits, currency and percent signs, missing marks."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!", "#N/D")
# Statistical agencies write the last few for a figure that is unknown, withheld or without meaning.
MISSING_MARKS = frozenset(
    ("", "NA", "na", "N/A", "n/a", "N.A.", "n.a.", "NaN", "nan", "NAN", "<NA>", "NULL", "null", "?", ".")
) | {*SPREADSHEET_ERRORS, "..", "...", "…", ":", "×", "[x]", "[z]", "[c]", "(NA)", "(X)", "(D)"}
# Stands for the decimal mark of a file whose columns disagree on it.
IN_DOUBT = "?"

PLAIN_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
# Agencies put footnote signs and Eurostat's letters, which are in this order, after a figure that is still good.
_FLAG = r"(?: ?[*#†‡]+| (?=[a-z])b?c?d?e?f?i?n?p?r?s?u?z?| ?[(\[][beprPRE][)\]])"
FLAGGED = re.compile(rf"(.*[0-9%]){_FLAG}")
# These mean missing among numbers only, since stars and dashes also serve as grades.
NO_FIGURE = re.compile(rf"\*+|--+|:{_FLAG}")
_INFINITE = re.compile(r"[+-]?(?:inf|infinity|∞)", re.IGNORECASE)
_CURRENCY = r"(?:US|[ACRS])?\$|[€£¥₹₩₽₺]|USD|EUR|GBP|CHF"
_DECORATED = re.compile(
    rf"(?P<sign>[+-]?) ?(?:(?P<prefix>{_CURRENCY}) ?(?P<late_sign>[+-]?))?(?P<open>\(?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?P<exponent>[eE][+-]?[0-9]+|[dD][+-][0-9]+)?"
    rf"(?P<close>\)?) ?(?P<suffix>%|{_CURRENCY})?"
)
_ASCII_FORMS = str.maketrans({"−": "-", "–": "-", "‐": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})
_ASCII_FORMS |= {full_width: chr(full_width - 0xFEE0) for full_width in range(ord("！"), ord("～"))}


def _digits_pattern(decimal: str, group: str) -> re.Pattern[str]:
    western = rf"[1-9][0-9]{{0,2}}(?P<group>[{group}' ])[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*"
    indian = rf"[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}}"
    return re.compile(rf"(?:[0-9]*|{western}|{indian})(?:[{decimal}][0-9]*)?")


_POINT_DIGITS, _COMMA_DIGITS = _digits_pattern(".", ","), _digits_pattern(",", ".")
_POINT_CLEANING = str.maketrans("", "", ",' ")
_COMMA_CLEANING = str.maketrans(",", ".", ".' ")


class Numeral(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma (NaN where it cannot be)."""

    with_point: float
    with_comma: float
    unit: str = ""


def read_numeral(text: str) -> Numeral | None:
    """Both readings of a stripped cell, or None if it is no number."""
    if PLAIN_NUMBER.fullmatch(text):
        value = float(text)
        if "." not in text:
            return Numeral(value, value)
        if text[-4:-3] != ".":
            return Numeral(value, math.nan)
    if flagged := FLAGGED.fullmatch(text):
        text = flagged[1]
    if not text.isascii():
        text = text.translate(_ASCII_FORMS)
    if text.endswith("-") and ("." in text or "," in text):
        text = "-" + text[:-1]  # as accounting systems export it; a bare 3- may be a grade
    bracketed = text.startswith("(") and text.endswith(")")
    parts = _DECORATED.fullmatch(text[1:-1] if bracketed else text)
    if parts is None:
        infinite = -math.inf if text.startswith("-") else math.inf
        return Numeral(infinite, infinite) if _INFINITE.fullmatch(text) else None
    if len(parts["open"]) != len(parts["close"]):
        return None
    # Accountants write a negative amount in brackets.
    sign = "-" if bracketed or parts["open"] or "-" in (parts["sign"], parts["late_sign"]) else ""
    digits, exponent = parts["digits"], "e" + (parts["exponent"] or "e0")[1:]
    with_point, with_comma = (
        float(sign + digits.translate(cleaning) + exponent) if pattern.fullmatch(digits) else math.nan
        for pattern, cleaning in ((_POINT_DIGITS, _POINT_CLEANING), (_COMMA_DIGITS, _COMMA_CLEANING))
    )
    if math.isnan(with_point) and math.isnan(with_comma):
        return None
    return Numeral(with_point, with_comma, parts["prefix"] or parts["suffix"] or "")


def decimal_mark(columns: Iterable[Iterable[str]], usual: str | None = None) -> str | None:
    """The mark that these columns show, if any. Where they differ, most of them must agree with the `usual` one."""
    points = commas = 0
    for cells in columns:
        numerals = [numeral for numeral in map(read_numeral, cells) if numeral is not None]
        points += any(math.isnan(numeral.with_comma) for numeral in numerals)
        commas += any(math.isnan(n.with_point) for n in numerals) or (usual == "," and _has_thousands(numerals))
    if not (points and commas):
        return "." if points else "," if commas else None
    leader = usual if points == commas else "." if points > commas else ","
    return leader if leader and usual in (None, leader) else IN_DOUBT


def _has_thousands(numerals: list[Numeral]) -> bool:
    """Whether a column is like 708, 950, 1.127 and 2.301, which as decimals would leave a gulf between them."""
    pointed = [abs(n.with_point) for n in numerals if n.with_point != n.with_comma]
    whole = [abs(n.with_point) for n in numerals if n.with_point == n.with_comma != 0]
    is_possible = all(abs(n.with_point) <= abs(n.with_comma) for n in numerals)
    return is_possible and len(pointed) > 2 and len(whole) > 0 and max(pointed) < min(whole) <= max(whole) < 999


@dataclass(frozen=True)
class NumberReading:
    """A column's distinct cells read in one way."""

    values: np.ndarray
    is_word: np.ndarray
    unit: str = ""
    thousands: str = ""
    # The first cell on which the column fails to agree on one reading, and why.
    conflict: tuple[int, str] | None = None

    @property
    def is_clean(self) -> bool:
        return self.conflict is None and not self.is_word.any()


def read_numbers(cells: Sequence[str | float], decimal: str | None) -> NumberReading:
    """Read a column's distinct cells. `decimal` settles only what the cells themselves leave open, such as 1,234."""
    with_point, with_comma = np.full(len(cells), np.nan), np.full(len(cells), np.nan)
    is_word = np.zeros(len(cells), dtype=bool)
    first_with_unit: dict[str, int] = {}
    for position, cell in enumerate(cells):
        if not isinstance(cell, str):
            with_point[position] = with_comma[position] = cell
        elif numeral := read_numeral(cell):
            with_point[position], with_comma[position], unit = numeral
            if numeral.with_point != 0:
                first_with_unit.setdefault(unit, position)
        else:
            is_word[position] = cell not in MISSING_MARKS and not NO_FIGURE.fullmatch(cell)

    needs_point = np.isnan(with_comma) & ~np.isnan(with_point)
    needs_comma = np.isnan(with_point) & ~np.isnan(with_comma)
    two_ways = (with_point != with_comma) & ~np.isnan(with_point) & ~np.isnan(with_comma)
    has_comma = abs(with_point) > abs(with_comma)
    conflict = _unit_conflict(cells, first_with_unit)
    if needs_point.any() and needs_comma.any():
        rarer, commoner = sorted((needs_comma, needs_point), key=np.count_nonzero)
        conflict = int(rarer.argmax()), f'has another decimal mark than "{cells[commoner.argmax()]}". Use one mark'
    elif needs_point.any() or needs_comma.any():
        decimal = "." if needs_point.any() else ","
    elif decimal not in (".", ",") and (is_open := two_ways & (has_comma | (decimal == IN_DOUBT))).any():
        at = int(is_open.argmax())
        readings = f"{with_point[at]:.15g} or {with_comma[at]:.15g}"
        conflict = at, f"could mean {readings}. Give --decimal . for the first or --decimal , for the second"

    values, other = (with_comma, with_point) if decimal == "," else (with_point, with_comma)
    is_grouped = conflict is None and (two_ways & (abs(values) > abs(other))).any()
    return NumberReading(
        values=np.where(np.isnan(values), other, values),
        is_word=is_word,
        unit=max(first_with_unit, default=""),
        thousands=("." if decimal == "," else ",") if is_grouped else "",
        conflict=conflict,
    )


def _unit_conflict(cells: Sequence[str | float], first_with_unit: dict[str, int]) -> tuple[int, str] | None:
    # A bare amount among dollars is dollars, but a bare 0.58 among percentages may be 58%.
    units = [unit for unit in first_with_unit if unit or "%" in first_with_unit]
    if len(units) < 2:
        return None
    return first_with_unit[units[1]], f'is not in the same unit as "{cells[first_with_unit[units[0]]]}". Use one unit'
