"""Every table of a report as a formatted Excel workbook."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter

from modelsel import progress
from modelsel.export.cells import BOLD, SHADED, UNWRITABLE, new_workbook, saved, text_cell
from modelsel.report.blocks import Note, Paragraph, Section, Table, flattened
from modelsel.report.cells import with_index
from modelsel.report.outline import Item
from modelsel.report.sections import provenance
from modelsel.results import Result

# Excel's own limits.
MOST_COLUMNS = 16_384
MOST_ROWS = 1_048_576
LONGEST_NAME = 31


# A format on every cell triples the time, so a larger table, such as a whole path, keeps Excel's General.
MOST_FORMATTED = 10_000
# A fixed date, the earliest that a zip file can hold, so that the same input gives the same bytes.


_NOT_IN_NAMES = re.compile(r"[\[\]:*?/\\\s]+")


def workbook_bytes(
    title: str, text: str | None, items: Sequence[Item], results: Sequence[Result[Any]], command: str | None
) -> bytes:
    own = [section for section in items if isinstance(section, Section) and not section.results]
    taken = {"notes", "history"}  # Excel keeps the second for itself
    sheets = [
        (_unique_name(name, taken), about, part)
        for name, about, frame in _tables(own, results)
        for part in _within_limits(with_index(frame))
    ]
    notes = [("Title", title), ("Introduction", text or ""), *_notes(own, results), *provenance.entries(results)]
    notes += [("Command", command)] if command else [("Python call", call) for call in provenance.calls(results)]
    notes += [(f"Sheet: {name}", about) for name, about, _ in sheets]
    with new_workbook() as book:
        _write_notes(book.create_sheet("Notes"), [note for note in notes if note[1]])
        for done, (name, _, frame) in enumerate(sheets):
            progress.announce("Writing the workbook", done, len(sheets))
            _write_table(book.create_sheet(name), frame)
        return saved(book)


def _tables(sections: Sequence[Section], results: Sequence[Result[Any]]) -> Iterator[tuple[str, str, pd.DataFrame]]:
    for result in results:
        for name, frame in result.tables().items():
            is_main = name == result.method
            label = name if is_main or len(results) == 1 else f"{result.method} {name}"
            yield label, result.title if is_main else f"{result.title}: {name}", frame
    for result in results[:1]:
        if (outlook := result.summary.outlook) and (ahead := outlook.forecast) is not None:
            times = pd.to_datetime(ahead.index, unit="D").astype(str) if outlook.is_dated else ahead.index
            yield "forecast", "The next horizon, with 90% intervals", ahead.set_axis(times).reset_index(names="time")
    for about in dict.fromkeys(result.summary.data for result in results):
        if about.decisions:
            yield "decisions", f"How the table was read: {about.subject}", about.decisions_table
    for section in sections:
        for block in flattened(section.blocks):
            if isinstance(block, Table):
                yield block.caption, f"{section.title}: {block.caption}", block.frame


def _notes(sections: Sequence[Section], results: Sequence[Result[Any]]) -> list[tuple[str, str]]:
    notes = []
    for result in results:
        notes += [(result.title, result.summary.headline), *(("Note", note) for note in result.summary.notes)]
    for section in sections:
        notes += [(section.title, b.text) for b in flattened(section.blocks) if isinstance(b, Paragraph | Note)]
    return list(dict.fromkeys(notes))


def _within_limits(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """A table too large for one sheet goes on over others, each of which repeats its first column."""
    height, width = frame.shape
    for first in range(1, max(width, 2), MOST_COLUMNS - 1):
        columns = [0, *range(first, min(first + MOST_COLUMNS - 1, width))][:width]
        for top in range(0, max(height, 1), MOST_ROWS - 1):
            yield frame.iloc[top : top + MOST_ROWS - 1, columns]


def _unique_name(wanted: str, taken: set[str]) -> str:
    stem = _NOT_IN_NAMES.sub(" ", UNWRITABLE.sub(" ", wanted)).strip("' ") or "table"
    endings = ("" if number == 1 else f" {number}" for number in count(1))
    names = (stem[: LONGEST_NAME - len(ending)].rstrip("' ") + ending for ending in endings)
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return name


def _cell(sheet: Any, value: Any, number_format: str | None) -> Any:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Real):
        if not isfinite(value):
            return None
        if number_format is None or not value:
            return value
        cell = WriteOnlyCell(sheet, value)
        cell.number_format = number_format
        return cell
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    return text_cell(sheet, ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value))


def _number_format(values: np.ndarray) -> str | None:
    if values.dtype.kind != "f" or not len(sizes := np.abs(values[np.isfinite(values) & (values != 0)])):
        return None
    return "#,##0.0000" if sizes.min() >= 0.01 and sizes.max() < 1e7 else "0.0000E+00"


def _write_table(sheet: Any, frame: pd.DataFrame) -> None:
    columns = [column.to_numpy() for _, column in frame.items()]
    formats = [_number_format(column) if frame.size <= MOST_FORMATTED else None for column in columns]
    header = [text_cell(sheet, str(name)) for name in frame.columns]
    for place, (cell, column) in enumerate(zip(header, columns, strict=True)):
        is_numeric = column.dtype.kind in "fiu"
        cell.font, cell.fill = BOLD, SHADED
        cell.alignment = Alignment(horizontal="right" if is_numeric else "left")
        longest = 11 if is_numeric else max((len(str(value)) for value in column[:200]), default=0)
        sheet.column_dimensions[get_column_letter(place + 1)].width = min(max(longest, len(cell.value)) + 3, 60)
    sheet.freeze_panes = "B2"
    sheet.append(header)
    for row in frame.to_numpy(dtype=object):
        sheet.append([_cell(sheet, value, number_format) for value, number_format in zip(row, formats, strict=True)])


def _write_notes(sheet: Any, notes: list[tuple[str, str]]) -> None:
    sheet.column_dimensions["A"].width, sheet.column_dimensions["B"].width = 34, 110
    for note in notes:
        label, text = (text_cell(sheet, part) for part in note)
        label.font = BOLD
        label.alignment = text.alignment = Alignment(wrap_text=True, vertical="top")
        sheet.append([label, text])
