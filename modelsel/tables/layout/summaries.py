"""Rows such as Total and Mean, told from observations that only share such a name."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from modelsel.tables.formats.grid import Grid
from modelsel.tables.values.distinct import DistinctCells, sample_if_varied, tidy_text

_STATISTICS: dict[str, tuple[str, tuple[Callable[..., Any], ...]]] = {
    "total": (r"(?:grand |sub-? ?)?totals?|sum(?:me|a)?|somme|gesamt|insgesamt|totale|totaal", (np.sum, np.mean)),
    "margin": (r"all", (np.sum, np.mean)),
    "mean": (r"means?|averages?|avg|overall|mittelwert|durchschnitt|moyenne|media|promedio", (np.mean,)),
    "median": (r"median", (np.median,)),
    "least": (r"min(?:imum)?", (np.min,)),
    "greatest": (r"max(?:imum)?", (np.max,)),
    "spread": (r"s\.?d|st(?:andar)?d?\.? ?dev(?:iation)?|std", (partial(np.std, ddof=1), np.std)),
    "variance": (r"var(?:iance)?", (partial(np.var, ddof=1), np.var)),
    "count": (r"count", (len,)),
}
_LABELS = "|".join(f"(?P<{name}>{pattern})" for name, (pattern, _) in _STATISTICS.items())
SUMMARY_LABEL = re.compile(rf"(?:{_LABELS})\.?(?: ?\(.*\))? ?:?", re.IGNORECASE)
# "North total" and "Total for 2020" count only when their numbers add up.
_ANY_LABEL = re.compile(rf"{SUMMARY_LABEL.pattern}|.* (?:sub)?total:?|(?:sub)?total .*", re.IGNORECASE)
_SIEVE = "total|^ *(?:" + "|".join(pattern for pattern, _ in _STATISTICS.values()) + ")(?:[^a-z]|$)"
_NEVER_DATA = re.compile(r"sub-? ?total|grand total", re.IGNORECASE)
_MOST_CANDIDATES, _FOOT_ROWS = 2000, 10


def find_summaries(frame: pd.DataFrame, decimal: str | None, grid: Grid) -> tuple[dict[int, str], dict[int, str]]:
    """Labels by row position: of the summary rows, and of rows that a reader might take for one but are data."""
    text_columns = [at for at, dtype in enumerate(frame.dtypes) if dtype.kind == "O"]
    labelled = {at: rows for at in text_columns if (rows := _labelled_rows(frame.iloc[:, at]))}
    if not labelled:
        is_total = not grid.is_cut_below and _ends_with_bare_total(frame, decimal, grid.is_cut_above)
        return ({len(frame) - 1: "the columns' sums"} if is_total else {}), {}
    values = _as_numbers(frame, decimal)
    labelled_anywhere = set().union(*labelled.values())
    foot = len(frame)
    while foot - 1 in labelled_anywhere and foot > len(frame) - _FOOT_ROWS and not grid.is_cut_below:
        foot -= 1
    summaries: dict[int, str] = {}
    kept: dict[str, int] = {}
    for column, rows in labelled.items():
        levels = _labels_of_data(values, rows, foot, _is_only_word(frame, column, rows, foot), grid.is_cut_above)
        for row, label in rows.items():
            if label not in levels:
                summaries[row] = f'"{label}"'
            elif "total" in label.casefold() or (row >= foot and _is_alone(label, rows)):
                kept.setdefault(label, row)
    return dict(sorted(summaries.items())), {row: label for label, row in kept.items() if row not in summaries}


def _labels_of_data(values: np.ndarray, rows: dict[int, str], foot: int, is_misplaced: bool, is_cut: bool) -> set[str]:
    """A label that is data in one row, such as the rating "Average", is data in all."""
    others = np.delete(values, list(rows), axis=0)
    levels: set[str] = set()
    for previous, row in pairwise([-1, *rows]):
        label, at_foot = rows[row], row >= foot
        if label in levels or _NEVER_DATA.search(label) or (at_foot and is_misplaced):
            continue
        # In a block of a streamed file, the rows that the first and last labels sum up begin in an earlier one.
        if is_cut and at_foot and _is_alone(label, rows):
            continue
        if is_cut and previous < 0 and "total" in label.casefold() and _holds_sums(values[row], values[:row]):
            continue
        # Group summaries come several to a table; one row alone can match those above it by chance.
        groups = [values[previous + 1 : row]] if len(rows) > 1 else []
        if (at_foot or row == 0) and len(others) > 1:
            groups.append(others)
        if any(_sums_up(label, values[row], group, share=0.5 if at_foot else 0.6) for group in groups):
            continue
        if not (at_foot and _is_alone(label, rows) and _is_near_summary(label, values[row], others)):
            levels.add(label)
    return levels


def _is_alone(label: str, rows: dict[int, str]) -> bool:
    return list(rows.values()).count(label) == 1


def _labelled_rows(column: pd.Series) -> dict[int, str]:
    cells = column if sample_if_varied(column) is not None else pd.Series(column.unique())
    if isinstance(cells.dtype, pd.StringDtype):  # one quick sieve, in place of a look at each
        cells = cells[cells.str.contains(_SIEVE, case=False, na=False)]
    labels = [cell for cell in cells.tolist() if isinstance(cell, str) and _ANY_LABEL.fullmatch(tidy_text(cell))]
    rows = np.flatnonzero(column.isin(labels))[-_MOST_CANDIDATES:].tolist() if labels else []
    return {row: tidy_text(column.iloc[row]) for row in rows}


def _as_numbers(frame: pd.DataFrame, decimal: str | None) -> np.ndarray:
    values = np.full(frame.shape, np.nan)
    numeric = [at for at, dtype in enumerate(frame.dtypes) if dtype.kind in "iuf"]
    values[:, numeric] = frame.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan)
    for at in (at for at, dtype in enumerate(frame.dtypes) if dtype.kind == "O"):
        distinct = DistinctCells(frame.iloc[:, at], decimal)
        values[:, at] = distinct.per_row(distinct.numbers.values, np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def _is_only_word(frame: pd.DataFrame, column: int, rows: dict[int, str], foot: int) -> bool:
    """Whether labels at the foot stand under numbers or dates, where no observation could have a word."""
    if max(rows) < foot:
        return False
    return DistinctCells(frame.iloc[:, column].drop(index=list(rows)), ".").kind in ("numeric", "date")


def _columns_under(row: np.ndarray, group: np.ndarray) -> list[tuple[float, np.ndarray]]:
    """Each of the row's numbers, with the group's numbers in the same column."""
    pairs = [(float(row[at]), group[~np.isnan(group[:, at]), at]) for at in np.flatnonzero(~np.isnan(row))]
    return [(value, column) for value, column in pairs if len(column) > 1]


def _agrees(shown: float, exact: float) -> bool:
    """Equal to the digits that are shown."""
    decimals = len(np.format_float_positional(shown).partition(".")[2])
    return abs(shown - exact) <= min(0.51 * 10.0**-decimals, 0.02 * abs(exact)) + 1e-9 * abs(exact)


def _sums_up(label: str, row: np.ndarray, group: np.ndarray, share: float) -> bool:
    """Whether this share of the row's numbers are the statistic that its label names."""
    if len(group) == 1:
        is_same = ((row == group[0]) | np.isnan(row)).all() and np.isfinite(row).any()
        return "total" in label.casefold() and bool(is_same)
    named = SUMMARY_LABEL.fullmatch(label)
    statistics = _STATISTICS[named.lastgroup or "total"][1] if named else (np.sum,)
    # A constant column equals its own mean, which shows nothing.
    pairs = [(value, column) for value, column in _columns_under(row, group) if (column != value).any()]
    hits = sum(any(_agrees(value, statistic(column)) for statistic in statistics) for value, column in pairs)
    return hits > 0 and hits >= share * len(pairs)


def _is_near_summary(label: str, row: np.ndarray, others: np.ndarray) -> bool:
    """A total or mean that is out of date, weighted or empty is still no observation."""
    named, pairs = SUMMARY_LABEL.fullmatch(label), _columns_under(row, others)
    if named is None or named.lastgroup not in ("total", "mean"):
        return False
    if not pairs:
        return named.lastgroup == "total" and len(others) > 1 and not np.isnan(others).all()
    if named.lastgroup == "mean":
        return len(pairs) > 1 and all(abs(value - column.mean()) <= 0.2 * column.std() for value, column in pairs)
    return _holds_sums(row, others)


def _holds_sums(row: np.ndarray, others: np.ndarray) -> bool:
    """Whether half of the row's numbers are about as large as their columns' sums, or larger."""
    pairs = _columns_under(row, others)
    hits = sum(column.min() >= 0 and value > max(column.max(), 0.8 * column.sum()) for value, column in pairs)
    return 2 * hits >= len(pairs)


def _ends_with_bare_total(frame: pd.DataFrame, decimal: str | None, is_cut: bool) -> bool:
    """Whether the last row has no label but holds the sums of the columns, as AutoSum leaves it."""
    *above, last = _as_numbers(frame.iloc[-_FOOT_ROWS:], decimal)
    summed = np.flatnonzero(~np.isnan(last))
    if len(frame) < 5 or (np.array(above) > last).any():
        return False
    for at in summed:
        column = _as_numbers(frame.iloc[:-1, [at]], decimal)
        total = np.nansum(column)
        is_sum = last[at] >= total > 0 if is_cut else _agrees(last[at], total)
        if not (is_sum and last[at] > np.nanmax(column, initial=0)):
            return False
    return len(summed) > 1 or (len(summed) == 1 and (len(frame) > 10 or bool(frame.iloc[-1].isna().any())))
