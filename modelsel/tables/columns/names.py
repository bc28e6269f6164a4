"""Finding the columns that a user means."""

import difflib
import fnmatch
import re
from collections.abc import Iterable
from itertools import islice

import pandas as pd

from modelsel.errors import InputError
from modelsel.phrases import quoted
from modelsel.tables.values.distinct import folded

_NAMES_LISTED, _ROWS_SEARCHED = 12, 100_000


def match_column(frame: pd.DataFrame, name: str) -> str:
    """The column called `name`: exactly, or else the only one that differs in case, spaces or Unicode form."""
    if name in frame.columns:
        return name
    names = _names(frame)
    found = _find(names, name)
    if found is None:
        _refuse_row_name(frame, name)
        raise _no_such_column(names, name)
    return found


def select_columns(frame: pd.DataFrame, patterns: str | Iterable[str]) -> list[str]:
    """The columns that names, globs and ranges (`first..last`) pick, in the order asked for and without repeats."""
    names = _names(frame)
    known = set(names)
    chosen: list[str] = []
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        try:
            chosen += [pattern] if pattern in known else _expand(names, pattern)
        except InputError:
            _refuse_row_name(frame, pattern)
            raise
    return list(dict.fromkeys(chosen))


def _names(frame: pd.DataFrame) -> list[str]:
    return [str(name) for name in frame.columns.tolist()]


def _find(names: list[str], name: str) -> str | None:
    if name in names:
        return name
    wanted = folded(name)
    alike = list(dict.fromkeys(candidate for candidate in names if folded(candidate) == wanted))
    if len(alike) > 1:
        raise InputError(f'"{name}" could mean {quoted(alike, "or")}. Give the name exactly.')
    return alike[0] if alike else None


def _expand(names: list[str], pattern: str) -> list[str]:
    if (literal := _find(names, pattern)) is not None:
        return [literal]
    if spanned := _span(names, pattern):
        return spanned
    if re.search(r"[*?\[]", pattern):
        if matched := _glob(names, pattern):
            return matched
        if "*" in pattern:
            raise InputError(f'No column matches "{pattern}". {_suggestion(names, pattern.replace("*", ""))}')
    if "," in pattern.strip(", "):
        return [name for part in pattern.split(",") if part.strip() for name in _expand(names, part.strip())]
    for end in pattern.split("..", 1):
        if end and _find(names, end) is None:
            raise _no_such_column(names, end)
    raise _no_such_column(names, pattern)


def _span(names: list[str], pattern: str) -> list[str]:
    # Names may hold dots themselves, as R's "Temp..C." does, so every ".." is tried.
    for dots in re.finditer(r"(?<=.)(?=\.\..)", pattern):
        first, last = _find(names, pattern[: dots.start()]), _find(names, pattern[dots.start() + 2 :])
        if first is not None and last is not None:
            start, stop = names.index(first), names.index(last)
            return names[start : stop + 1] if start <= stop else names[stop : start + 1][::-1]
    return []


def _glob(names: list[str], pattern: str) -> list[str]:
    # Brackets are tried as plain text first, since "*[C]" usually means a unit.
    for reading in (pattern.replace("[", "[[]"), pattern):
        for normal in (str, folded):
            matches = re.compile(fnmatch.translate(normal(reading))).match
            if matched := [name for name in names if matches(normal(name))]:
                return matched
    return []


def _refuse_row_name(frame: pd.DataFrame, name: str) -> None:
    labels = frame.index if frame.index.dtype.kind == "O" or frame.empty else frame.iloc[:, 0]
    if sum(folded(label) == folded(name) for label in islice(labels, _ROWS_SEARCHED) if isinstance(label, str)) == 1:
        raise InputError(
            f'There is no column "{name}", but a row has that name. '
            "If the file's columns are the observations, give --transpose."
        ) from None


def _no_such_column(names: list[str], name: str) -> InputError:
    return InputError(f'There is no column "{name}". {_suggestion(names, name)}')


def _suggestion(names: list[str], name: str) -> str:
    by_folded = {folded(candidate): candidate for candidate in names}
    if nearest := difflib.get_close_matches(folded(name), by_folded, n=3):
        return f"Did you mean {quoted([by_folded[key] for key in nearest], 'or')}?"
    if len(names) > _NAMES_LISTED:
        return f"The {len(names)} columns run from {quoted(names[:3])} to {quoted(names[-3:])}."
    return f"The columns are {quoted(names)}." if names else "The table has no columns."
