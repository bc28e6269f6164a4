"""A DataFrame as cells to read: sensible digits, aligned decimal points, and no more rows than a page can bear."""

import re
from dataclasses import dataclass
from math import floor, isfinite, log10
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from modelsel.phrases import figure, listed
from modelsel.report.blocks import Table
from modelsel.results.figures import Figure

MOST_ROWS = 400
MOST_COLUMNS = 40
LONGEST_UNWRAPPED = 30
BLANK = "–"
_LOOKS_NUMERIC = re.compile(r"[<>≈]? ?[+\-−]?[\d.,]+(e[+\-−]?\d+)?%?|[–—-]?")

_BAND = re.compile(r"(?:([<≤]=?|under|less than)|([>≥]=?|over|more than))?[ (\[$€£]*(-?\d+(?:\.\d+)?)", re.I)
MOST_LISTED = 12
# A number outside this range is written with an exponent.
PLAIN_RANGE = (1e-6, 1e12)


class Cell(NamedTuple):
    text: str
    whole: str = ""  # what is sorted and downloaded, where the text is rounded or cut
    pad: str = ""  # hidden after the text, to bring the decimal points into line


@dataclass(frozen=True)
class Cells:
    headers: list[str]
    kinds: list[str]  # of each column: "number", "text", or "prose", which may wrap
    rows: list[tuple[Cell, ...]]
    marked: int | None
    total_rows: int
    omission: str


def number(value: float, digits: int = 3) -> str:
    """`figure`, with a true minus sign."""
    return _with_minus(figure(float(value), digits))


def fact(found: Figure, remark: str | None = None) -> tuple[str, str, str]:
    """An entry of `Facts`."""
    return found.label, number(found.value), remark or found.basis.rows


def interval_of(found: Figure) -> str:
    if found.interval is None or not isfinite(found.interval[1]):
        return "no interval can be given"
    return "95% interval {} to {}".format(*map(number, found.interval))


def rounded(value: float, digits: int = 3) -> str:
    """At most `digits` significant figures, and no zero after the point that only pads."""
    text = number(float(f"{value:.{digits - 1}e}"), digits)
    return re.sub(r"\.?0*(?=e|$)", "", text, count=1) if "." in text else text


def percent(share: float) -> str:
    """Whole percentages, except where that would round a small share, or its complement, away."""
    rarer = min(share, 1 - share)
    return f"{share:.{0 if rarer >= 0.02 or not rarer else 1 if rarer >= 0.002 else 2}%}"


def fixed(value: float, decimals: int) -> str:
    """For a share or a correlation, whose last decimal matters equally at any size."""
    if not isfinite(value) or abs(value) >= 100:
        return number(value)
    return _with_minus(f"{round(value, decimals) + 0.0:.{decimals}f}")


def _with_minus(text: str) -> str:
    """A true minus reads better than a hyphen, and a line never breaks at it."""
    return text.replace("-", "−")


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The index becomes a column where it says something: it has a name, or it is not a row number."""
    if any(frame.index.names):
        return frame.reset_index(allow_duplicates=True)
    if len(frame) and not pd.api.types.is_integer_dtype(frame.index):
        return frame.reset_index(names=["Row"] * frame.index.nlevels, allow_duplicates=True)
    return frame


def cells_of(table: Table) -> Cells:
    frame = with_index(table.frame)
    height, width = frame.shape
    marked = None if table.marked_row is None else range(height)[table.marked_row]
    # Centre on the marked row, so that the chosen model is never the one cut off.
    first = min(max((marked or 0) - MOST_ROWS // 2, 0), max(height - MOST_ROWS, 0))
    shown = frame.iloc[first : first + MOST_ROWS, :MOST_COLUMNS]
    columns = [
        _p_values(own) if name == "p-value" and own.dtype == float else _column(own.tolist(), table.digits)
        for name, own in shown.items()
    ]
    cuts = [f"rows {first + 1:,} to {first + len(shown):,} of {height:,}"] if height > MOST_ROWS else []
    if width > MOST_COLUMNS:
        cuts.append(f"the first {MOST_COLUMNS} of {width:,} columns")
    return Cells(
        headers=[str(name) for name in shown.columns],
        kinds=[_kind(column) for column in columns],
        rows=list(zip(*columns, strict=True)),
        marked=None if marked is None else marked - first,
        total_rows=height,
        omission=f"This page holds {' and '.join(cuts)}; the workbook (--xlsx) has them all." if cuts else "",
    )


def p_value(p: float) -> str:
    return "< 0.0001" if p < 1e-4 else f"{p:.4f}" if isfinite(p) else BLANK


def _p_values(column: pd.Series) -> list[Cell]:
    return [Cell(p_value(p), f"{p:.6g}" if isfinite(p) else "") for p in column]


def in_natural_order(levels: Any) -> list[int]:
    """Their places. Levels that each start with a number, such as <25, 25-29 and >35, go by that."""
    found = [_BAND.match(str(level)) for level in levels]
    keys = [(float(match[3]), bool(match[2]) - bool(match[1])) for match in found if match]
    return sorted(range(len(found)), key=keys.__getitem__ if len(keys) == len(found) else None)


def _kind(column: list[Cell]) -> str:
    if all(_LOOKS_NUMERIC.fullmatch(cell.text) for cell in column):
        return "number"
    return "prose" if any(len(cell.text) > LONGEST_UNWRAPPED for cell in column) else "text"


def _column(values: list[Any], digits: int) -> list[Cell]:
    numbers = {
        place: value + 0  # adding zero turns −0 into 0
        for place, value in enumerate(values)
        if isinstance(value, Real) and not isinstance(value, bool) and isfinite(value)
    }
    texts = dict(zip(numbers, _in_one_style(list(numbers.values()), digits), strict=True))
    tails = {place: len(text) - len(text.partition(".")[0]) for place, text in texts.items() if "e" not in text}
    padding = ".".ljust(20, "0")[: max(tails.values(), default=0)]
    return [
        Cell(_with_minus(texts[place]), _in_full(value), padding[tails.get(place, len(padding)) :])
        if place in texts
        else _words(value)
        for place, value in enumerate(values)
    ]


def _in_full(value: Any) -> str:
    return str(value) if isinstance(value, Integral) else f"{value + 0.0:.12g}"


def _in_one_style(values: list[Any], digits: int) -> list[str]:
    """Each to `digits` figures, and never to more decimals than the column's values have."""
    sizes = [abs(value) for value in values if value] or [1]
    least, most = min(sizes), max(sizes)
    if all(isinstance(value, Integral) for value in values):
        return [f"{value:,}" if most >= 10_000 else str(value) for value in values]
    # Large values that differ little, as criteria do, need more digits for the differences to show.
    if most - least > 1e-7 * most:
        digits = max(digits, floor(log10(most)) - floor(log10(most - least)) + 2)
    is_extreme = [bool(value) and not PLAIN_RANGE[0] <= abs(value) < PLAIN_RANGE[1] for value in values]
    if any(is_extreme):
        others = iter(_in_one_style([v for v, extreme in zip(values, is_extreme, strict=True) if not extreme], digits))
        exponents = (re.sub(r"e\+?(-?)0?", r"e\1", f"{value:.{digits - 1}e}") for value in values)
        return [text if extreme else next(others) for text, extreme in zip(exponents, is_extreme, strict=True)]
    held = next((d for d in range(12) if all(abs(round(size, d) - size) <= 1e-13 * size for size in sizes)), 12)

    def decimals(value: float) -> int:
        """Values of much the same size share their decimals."""
        size = least if most < 10 * least else abs(value)
        return max(min(digits - 1 - floor(log10(size)), held), 0) if size else 0

    return [f"{value:{',' if most >= 10_000 else ''}.{decimals(value)}f}" for value in values]


def _words(value: Any) -> Cell:
    if isinstance(value, list | tuple):
        items = list(map(str, value))
        return Cell(listed(items, MOST_LISTED) if len(items) > MOST_LISTED else ", ".join(items), ", ".join(items))
    if isinstance(value, bool | np.bool_):
        return Cell("yes" if value else "no")
    return Cell(BLANK if value is None or value is pd.NA or value is pd.NaT or isinstance(value, Real) else str(value))
