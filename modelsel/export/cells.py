"""Write workbooks in which users' text stays text, and the same content gives the same bytes."""

import re
from datetime import datetime
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font, PatternFill
from openpyxl.writer.excel import ExcelWriter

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


def saved(book: Workbook) -> bytes:
    book.properties.creator, book.properties.created, book.properties.modified = "modelsel", EPOCH, EPOCH
    dated, timeless = BytesIO(), BytesIO()
    ExcelWriter(book, ZipFile(dated, "w")).save()
    with ZipFile(dated) as source, ZipFile(timeless, "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name, EPOCH.timetuple()[:6]), source.read(name), ZIP_DEFLATED)
    return timeless.getvalue()
