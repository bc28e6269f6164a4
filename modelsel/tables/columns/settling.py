"""Turning a file's cells into typed columns. One that cannot be settled stays as written, to be refused if used."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.phrases import quoted
from modelsel.tables.columns.deciding import decide
from modelsel.tables.columns.kinds import may_hold_dates
from modelsel.tables.columns.plan import FRACTION, PLAIN, Column, record_plan, recorded_plan
from modelsel.tables.columns.reading import Cells, missing_among_text
from modelsel.tables.provenance import mark_settled
from modelsel.tables.values.distinct import cell_text
from modelsel.tables.values.numbered_dates import look_compact
from modelsel.tables.values.numerals import MISSING_MARKS

_CODE = re.compile(r"[A-Z]{2,5}")
_NOT_CODES = {"YES", "NO", "TRUE", "FALSE", "MALE", "LOW", "HIGH"}
_NINES = re.compile(r"-(?:9+[789]|7{3,}|8{3,}|9(?=\.))(?:\.9+)?")
_ROUND = re.compile(r"-9|-[1-9]00+")


def settle(raw: pd.DataFrame) -> pd.DataFrame:
    """The table with numbers, dates and missing values recognised. Its plan and notes say what was decided."""
    frame, written = raw.copy(deep=False), recorded_plan(raw)
    names, columns = list(map(str, raw.columns.tolist())), {}
    remarks: dict[str, list[str]] = defaultdict(list)
    suspects = may_hold_dates(raw)
    for position, (name, dtype) in enumerate(zip(names, raw.dtypes.tolist(), strict=True)):
        is_plain = not (written.na or name in written.columns or suspects[position])
        if is_plain if dtype.kind in "iuf" else dtype.kind in "bM" or dtype.name.startswith(("category", "period")):
            continue
        values, how, decided = _settled(Cells(raw, raw.iloc[:, position], written))
        if values is not None:
            frame.isetitem(position, values)
        columns[name] = how
        for remark in decided:
            remarks[remark].append(name)
    for position, codes in find_sentinels(frame).items() if "" not in written.na else ():
        name, is_code = names[position], frame.iloc[:, position].isin(codes)
        columns[name] = replace(columns.get(name, PLAIN), missing=codes)
        for code in frame.iloc[:, position][is_code].unique():
            remarks[f'{code:g} lies far from all other values and was taken as missing; --na "" keeps it'].append(name)
        frame.isetitem(position, frame.iloc[:, position].mask(is_code))
    record_plan(frame, replace(written, columns={name: how for name, how in columns.items() if how != PLAIN}))
    notes = [f"In column{'s' if len(own) > 1 else ''} {quoted(own, most=5)}, {text}." for text, own in remarks.items()]
    mark_settled(frame, notes)
    return frame


def _settled(cells: Cells) -> tuple[Any, Column, list[str]]:
    """The column's values (None if they stay as they are), how they were read, and remarks on that."""
    how = decide(cells)
    if how.kind == "text":
        return _text(cells)
    try:
        values = cells.read(how)
    except InputError:
        if cells.is_numeric:
            return cells.column.mask(cells.column.isin(cells.na_numbers)), PLAIN, []
        # A sheet's own numbers stay numbers: as text, their decimal mark would be in doubt.
        return _per_row(cells, [np.nan if cell in MISSING_MARKS else cell for cell in cells.distinct.cells]), PLAIN, []
    if how.unit in ("%", FRACTION):
        how = replace(how, largest=float(np.nanmax(abs(values), initial=0)))
    is_same = cells.is_numeric and how.kind == "number" and not np.isnan(values).any()
    return None if is_same else values, how, list(_remarks(cells, how))


def _remarks(cells: Cells, how: Column) -> Iterator[str]:
    if how.unit == "%":
        yield "the percent signs were dropped, so 50% is 50"
    if how.kind == "number" and not cells.is_numeric and cells.distinct.flagged:
        yield "the flags after some numbers, such as * or p, were dropped"
    if how.thousands:
        yield f"1{how.thousands}234 was read as 1234; --decimal changes that"
    if how.kind == "duration":
        yield "durations were read in seconds, so 1:00:00 is 3600 and 1:30 is 90"
    if how.kind == "date" and cells.is_numeric:
        is_compact = look_compact(cells.column).any()
        yield "the numbers were read as " + ("dates, the year first" if is_compact else "a spreadsheet's dates")
    if how.first_year != PLAIN.first_year:
        yield f"years of two digits were read as from {how.first_year} to {how.first_year + 99}"
    if how.zone:
        yield "times were read as written, on their own clock and not in UTC"
    if how.day_first is not None:
        yield f"dates were read with the {'day' if how.day_first else 'month'} first"


def _text(cells: Cells) -> tuple[Any, Column, list[str]]:
    if cells.sample and not cells.column.isin([*MISSING_MARKS, *cells.na]).any():
        return cells.column.str.strip(), PLAIN, []
    texts, remarks = list(map(cell_text, cells.distinct.cells)), []
    others = (text for text in texts if text not in MISSING_MARKS)
    literal = ("NA",) if all(_CODE.fullmatch(text) and text not in _NOT_CODES for text in others) else ()
    marks = missing_among_text(literal, cells.na).intersection(texts)
    if literal and "NA" in texts and "" not in cells.na:
        remarks.append('"NA" was kept as a category, since the others are codes like it; --na NA makes it missing')
    if marks:
        remarks.append(f'"{min(marks)}" was taken as missing; --na "" keeps it as a category')
    if cells.distinct.kind == "factor":
        remarks += _spelling_remarks([text for text in texts if text not in marks])
    how = Column("text", literal=literal) if literal else PLAIN
    if all(text in marks or text.upper() in ("TRUE", "FALSE") for text in texts):
        return _per_row(cells, [np.nan if text in marks else text.upper() == "TRUE" for text in texts]), how, []
    if cells.distinct.is_as_written and not marks and cells.column.dtype != object:
        return None, how, remarks
    return _per_row(cells, [np.nan if text in marks else text for text in texts]), how, remarks


def _per_row(cells: Cells, per_cell: list[Any]) -> pd.Series:
    values = cells.distinct.per_row(np.array(per_cell, dtype=object), np.nan)
    return pd.Series(values, index=cells.column.index).infer_objects()


def _spelling_remarks(levels: list[str]) -> list[str]:
    """Levels that differ only in case or a full stop stay apart, as the genotypes Aa and aa must, but are named."""
    seen: dict[str, str] = {}
    for level in levels:
        twin = seen.setdefault(unicodedata.normalize("NFKC", level).casefold().rstrip("."), level)
        if twin != level:
            return [f'"{twin}" and "{level}" were kept as different categories; spell them alike if they are one']
    return []


def find_sentinels(frame: pd.DataFrame) -> dict[int, tuple[float, ...]]:
    """By column position, negative numbers such as −999 that stand for a missing value. A positive one may be a price
    or a cap, so it stays. Each column is judged alone."""
    numeric = [at for at, dtype in enumerate(frame.dtypes.tolist()) if dtype.kind in "if"]
    least = frame.iloc[:, numeric].min().to_numpy(float, na_value=np.nan).tolist()
    suspects = [at for at, value in zip(numeric, least, strict=True) if _is(_NINES, value) or _is(_ROUND, value)]
    return {at: codes for at in suspects if (codes := _codes(frame.iloc[:, at].dropna().to_numpy(dtype=float)))}


def _is(form: re.Pattern[str], value: float) -> bool:
    return bool(form.fullmatch(f"{value:.15g}"))


def _codes(column: np.ndarray) -> tuple[float, ...]:
    values, counts = np.unique(column[np.isfinite(column)], return_counts=True)
    nines = sum(1 for _ in takewhile(partial(_is, _NINES), values))
    for count in range(min(max(nines, 1), len(values) - 2), 0, -1):
        codes, others = values[:count], values[count:]
        if nines and codes[0] <= -99:
            is_code = others[0] >= 0 or others[0] - codes[-1] > np.ptp(others)
        else:
            # One loss or one frost is data, and so is the low end of a scale such as −100, 0, 100.
            is_code = others[0] >= 0 and counts[0] > 1 and (others % codes[0]).any() and -codes[0] != others[-1]
        if is_code:
            return tuple(codes.tolist())
    return ()
