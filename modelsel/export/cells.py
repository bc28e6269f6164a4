"""Write workbooks in which users' text stays text, and the same content gives the same bytes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from io import BytesIO
from tempfile import gettempdir
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from lxml.etree import SerialisationError
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font, PatternFill
from openpyxl.writer.excel import ExcelWriter

from modelsel.errors import InputError

LONGEST_TEXT = 32_767
EPOCH = datetime(1980, 1, 1)
UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
BOLD, SHADED = Font(bold=True), PatternFill("solid", fgColor="E3E7EC")


def text_cell(sheet: Any, text: str) -> Any:
    cell = WriteOnlyCell(sheet, UNWRITABLE.sub("\ufffd", text)[:LONGEST_TEXT])
    cell.data_type = "s"  # or openpyxl would take "=…" for a formula and "#N/A" for an error
    if text.lstrip().startswith(("=", "+", "-", "@")):
        cell.quotePrefix = True  # so that it stays text after an edit, too
    return cell


@contextmanager
def new_workbook() -> Iterator[Workbook]:
    """Its sheets are drafted in temporary files, so a full disk shows while they are filled."""
    book = Workbook(write_only=True)
    try:
        yield book
    except (OSError, SerialisationError) as error:
        for sheet in book.worksheets:
            for drafting in filter(None, (sheet._rows, sheet._writer)):
                with suppress(Exception):  # or each would fail again, noisily, as Python exits
                    drafting.close()
        raise InputError(f"Cannot write the workbook: there is no room to draft it in {gettempdir()}.") from error


def saved(book: Workbook) -> bytes:
    book.properties.creator, book.properties.created, book.properties.modified = "modelsel", EPOCH, EPOCH
    dated, timeless = BytesIO(), BytesIO()
    ExcelWriter(book, ZipFile(dated, "w")).save()
    with ZipFile(dated) as source, ZipFile(timeless, "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name, EPOCH.timetuple()[:6]), source.read(name), ZIP_DEFLATED)
    return timeless.getvalue()
