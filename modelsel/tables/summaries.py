"""Rows such as Total and Mean, told from observations that only share such a name."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from modelsel.tables.distinct import DistinctCells

_STATISTICS: dict[str, tuple[str, tuple[Callable[..., Any], ...]]] = {
    "total": (r"(?:grand |sub-? ?)?totals?|sum(?:me|a)?|somme|gesamt|insgesamt|totale|totaal|all", (np.sum, np.mean)),
    "mean": (r"means?|averages?|avg|overall|mittelwert|durchschnitt|moyenne|media|promedio", (np.mean, np.sum)),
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
_MOST_CANDIDATES, _FOOT_ROWS = 2000, 10


def find_summaries(frame: pd.DataFrame, decimal: str | None) -> tuple[dict[int, str], dict[int, str]]:
    """Labels by row position: of the summary rows, and of last rows that are named like one but are data."""
    text_columns = [at for at, dtype in enumerate(frame.dtypes) if dtype.kind == "O"]
    labelled = {at: rows for at in text_columns if (rows := _labelled_rows(frame.iloc[:, at]))}
    if not labelled:
        return ({len(frame) - 1: "the columns' sums"} if _ends_with_bare_total(frame) else {}), {}
    values = _as_numbers(frame, text_columns, decimal)
    summaries: dict[int, str] = {}
    doubted: dict[int, str] = {}
    is_candidate = np.zeros(len(frame), dtype=bool)
    for rows in labelled.values():
        is_candidate[list(rows)] = True
    foot = len(frame) - int(np.append(is_candidate[::-1], False).argmin())
    for column, rows in labelled.items():
        is_other = np.ones(len(frame), dtype=bool)
        is_other[list(rows)] = False
        others = values[is_other]
        # A word where the other rows have numbers or dates cannot be an observation's own.
        is_misplaced = len(others) > 0 and not np.isnan(others[:, column]).all() and _is_only_word(frame, column, rows)
        verdicts, previous = {}, -1
        for row, label in rows.items():
            at_foot = row >= max(foot, len(frame) - _FOOT_ROWS)
            groups = [values[previous + 1 : row], *([others] if at_foot or row == 0 else [])]
            verdicts[row] = (at_foot and is_misplaced) or any(_sums_up(label, values[row], group) for group in groups)
            if at_foot and not verdicts[row] and list(rows.values()).count(label) == 1:
                verdicts[row] = _is_near_summary(label, values[row], others)
            previous = row
        # A label that is data in one row, such as the rating "Average", is data in all.
        levels = {rows[row] for row, is_summary in verdicts.items() if not is_summary}
        summaries |= {row: f'"{label}"' for row, label in rows.items() if label not in levels}
        last = len(frame) - 1
        if rows.get(last) in levels and list(rows.values()).count(rows[last]) == 1:
            doubted[last] = rows[last]
    return dict(sorted(summaries.items())), {row: label for row, label in doubted.items() if row not in summaries}


def _labelled_rows(column: pd.Series) -> dict[int, str]:
    try:
        labels = [cell for cell in column.unique().tolist() if isinstance(cell, str) and _ANY_LABEL.fullmatch(cell)]
    except TypeError:
        return {}
    return {row: column.iloc[row] for row in np.flatnonzero(column.isin(labels))[-_MOST_CANDIDATES:].tolist()}


def _as_numbers(frame: pd.DataFrame, text_columns: list[int], decimal: str | None) -> np.ndarray:
    values = np.full(frame.shape, np.nan)
    numeric = [at for at, dtype in enumerate(frame.dtypes) if dtype.kind in "iuf"]
    values[:, numeric] = frame.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan)
    for at in text_columns:
        distinct = DistinctCells(frame.iloc[:, at], decimal)
        values[:, at] = distinct.per_row(distinct.numbers.values, np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def _is_only_word(frame: pd.DataFrame, column: int, rows: dict[int, str]) -> bool:
    return DistinctCells(frame.iloc[:, column].drop(index=list(rows)), ".").kind in ("numeric", "date")


def _columns_under(row: np.ndarray, group: np.ndarray) -> list[tuple[float, np.ndarray]]:
    """Each of the row's numbers, with the group's numbers in the same column."""
    pairs = [(float(row[at]), group[~np.isnan(group[:, at]), at]) for at in np.flatnonzero(~np.isnan(row))]
    return [(value, column) for value, column in pairs if len(column) > 1]


def _agrees(shown: float, exact: float) -> bool:
    """Equal to the digits that are shown."""
    decimals = len(np.format_float_positional(shown).partition(".")[2])
    return abs(shown - exact) <= min(0.51 * 10.0**-decimals, 0.02 * abs(exact)) + 1e-9 * abs(exact)


def _sums_up(label: str, row: np.ndarray, group: np.ndarray) -> bool:
    """Whether most of the row's numbers are the statistic that its label names."""
    named = SUMMARY_LABEL.fullmatch(label)
    statistics = _STATISTICS[named.lastgroup or "total"][1] if named else (np.sum,)
    # A constant column equals its own mean, which shows nothing.
    pairs = [(value, column) for value, column in _columns_under(row, group) if (column != value).any()]
    hits = sum(any(_agrees(value, statistic(column)) for statistic in statistics) for value, column in pairs)
    return hits > 0 and 2 * hits >= len(pairs)


def _is_near_summary(label: str, row: np.ndarray, others: np.ndarray) -> bool:
    """A total or mean that is out of date, weighted or empty is still no observation."""
    named, pairs = SUMMARY_LABEL.fullmatch(label), _columns_under(row, others)
    if named is None or named.lastgroup not in ("total", "mean"):
        return False
    if not pairs:
        return len(others) > 1 and not np.isnan(others).all()
    if named.lastgroup == "mean":
        return len(pairs) > 1 and all(abs(value - column.mean()) <= 0.2 * column.std() for value, column in pairs)
    return 2 * sum(value > max(column.max(), 0.8 * column.sum()) for value, column in pairs) >= len(pairs)


def _ends_with_bare_total(frame: pd.DataFrame) -> bool:
    """Whether the last row has no label but holds the sums of the columns, as AutoSum leaves it."""
    numeric = frame.select_dtypes("number")
    if len(frame) < 5 or numeric.shape[1] == 0:
        return False
    last = numeric.iloc[-1].to_numpy(dtype=float, na_value=np.nan)
    summed = np.flatnonzero(~np.isnan(last))
    for at in summed:
        column = numeric.iloc[:-1, at].dropna().to_numpy(dtype=float)
        if not (np.isfinite(column).all() and last[at] > column.max(initial=0) and _agrees(last[at], column.sum())):
            return False
    return len(summed) > 1 or (len(summed) == 1 and (len(frame) > 10 or bool(frame.iloc[-1].isna().any())))
