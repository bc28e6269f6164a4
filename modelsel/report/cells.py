"""A DataFrame as cells to read: sensible digits, aligned decimal points, and no more rows than a page can bear."""

import re
from dataclasses import dataclass
from math import floor, isfinite, log10
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from modelsel.phrases import figure
from modelsel.report.blocks import Table

MOST_ROWS = 400
MOST_COLUMNS = 40
LONGEST_UNWRAPPED = 30
BLANK = "–"
_LOOKS_NUMERIC = re.compile(r"[<>≈]? ?[+\-−]?[\d.,]+(e[+\-−]?\d+)?%?|[–—-]?")

# What is shown, and the full number behind it for sorting and download.
Cell = tuple[str, str]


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
    columns = [_column(shown.iloc[:, place].tolist(), table.digits) for place in range(shown.shape[1])]
    cuts = [f"rows {first + 1:,} to {first + len(shown):,} of {height:,}"] * (height > MOST_ROWS)
    cuts += [f"the first {MOST_COLUMNS} of {width:,} columns"] * (width > MOST_COLUMNS)
    return Cells(
        headers=[str(name) for name in shown.columns],
        kinds=[_kind(column) for column in columns],
        rows=list(zip(*columns, strict=True)),
        marked=None if marked is None else marked - first,
        total_rows=height,
        omission=f"This page holds {' and '.join(cuts)}; the workbook (--xlsx) has them all." if cuts else "",
    )


def _kind(column: list[Cell]) -> str:
    if all(value or _LOOKS_NUMERIC.fullmatch(text) for text, value in column):
        return "number"
    return "prose" if any(len(text) > LONGEST_UNWRAPPED for text, _ in column) else "text"


def _column(values: list[Any], digits: int) -> list[Cell]:
    decimals = _shared_decimals([abs(v) for v in values if isinstance(v, float) and isfinite(v) and v], digits)
    return [_cell(value, digits, decimals) for value in values]


def _shared_decimals(sizes: list[float], digits: int) -> int | None:
    """One number of decimals for a column, unless its values are too far apart for that to read well."""
    if not sizes or max(sizes) >= 1e7:
        return None
    if all(size.is_integer() for size in sizes):
        return 0
    if min(sizes) < 1e-3 or max(sizes) > 300 * min(sizes):
        return None
    decimals = max(digits - 1 - floor(log10(min(sizes))), int(max(sizes) < 1e4))
    # Large values that differ little, as criteria do, need more digits for the differences to show.
    spread = max(sizes) - min(sizes)
    return max(decimals, 1 - floor(log10(spread))) if spread > 1e-7 * max(sizes) else decimals


def _cell(value: Any, digits: int, decimals: int | None) -> Cell:
    if isinstance(value, str):
        return value, ""
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value)), ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no", ""
    if isinstance(value, Integral):
        return f"{value:{',' if abs(int(value)) >= 10_000 else ''}}".replace("-", "−"), str(value)
    if isinstance(value, Real):
        real = float(value) + 0.0  # adding zero turns −0 into 0
        if not isfinite(real):
            return BLANK, ""
        text = figure(real, digits) if decimals is None else f"{real:,.{decimals}f}"
        return _with_minus(text), f"{real:.12g}"
    return BLANK if value is None or value is pd.NA or value is pd.NaT else str(value), ""
