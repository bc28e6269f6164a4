"""A workbook's true size, found before calamine allocates for it: a small file can unpack to a vast sheet."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree import ElementTree

from modelsel.errors import InputError
from modelsel.limits import require_memory

MAX_UNPACKED_BYTES = 4_000_000_000
MAX_SHEET_CELLS = 100_000_000

_BYTES_PER_CELL = 100
_SAVE_AS_CSV = "Save the table as CSV, which --out-of-core reads at any size with the extra modelsel[dask]."
_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, EOFError, KeyError, RuntimeError)
# Cells that are only formatted close at once, and take no room.
_XLSX_CELL = re.compile(rb'c\s[^>]*?\br="([A-Z]+)(\d+)"[^>/]*>(?!</)')
_XLSX_1904 = re.compile(rb'date1904="(?:1|true)"')
_XLS_DATE_MODE = re.compile(rb"\x22\0\x02\0([\0\x01])\0")
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>")
_ODS_REPEAT = re.compile(rb'-repeated="(\d+)"')
_ODS_SPAN = re.compile(rb'number-(rows|columns)-spanned="(\d+)"')
# The first and last cell of a merged range, each as a row and a column counted from 0.
Merged = tuple[tuple[int, int], tuple[int, int]]


def column_letters(number: int) -> str:
    """1 is A, and 27 is AA."""
    rest, last = divmod(number - 1, 26)
    return (column_letters(rest) if rest else "") + chr(ord("A") + last)


def damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged, or is not a workbook. Open it in a spreadsheet program and save it again.")


class Package:
    """The archive that holds a workbook. An xls file is none, and its format keeps it small."""

    def __init__(self, name: str, data: bytes) -> None:
        self._name = name
        self._parts: dict[str, str] = {}
        self.format = "an Excel workbook"
        # A list for each sheet of an ods file, since calamine does not tell.
        self.ods_merges: list[list[Merged]] = []
        self.counts_from_1904 = False
        if not data.startswith(b"PK"):
            self.counts_from_1904 = bool((mode := _XLS_DATE_MODE.search(data)) and mode[1] == b"\1")
            return
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(data))
            self._require_room_unpacked()
            members = self._archive.namelist()
            if "content.xml" in members:
                self.format = "an OpenDocument spreadsheet"
                # All its sheets are loaded when it is opened.
                for rows, columns in self._scan_ods():
                    self._require_extent(f"A sheet of {name}", rows, columns)
            elif "xl/workbook.xml" in members:
                self._parts = self._xlsx_parts()
                self.counts_from_1904 = bool(_XLSX_1904.search(self._archive.read("xl/workbook.xml")))
        except _ARCHIVE_ERRORS:
            raise damaged(name) from None

    def require_room_for(self, sheet: str) -> None:
        if sheet not in self._parts:
            return
        rows, letters = 0, {b"A"}
        try:
            for chunk in self._chunks(self._parts[sheet]):
                if found := _XLSX_CELL.findall(chunk):
                    letters.update(column for column, _ in found)
                    rows = max(rows, int(found[-1][1]))
        except _ARCHIVE_ERRORS:
            raise damaged(self._name) from None
        last = max(letters, key=lambda column: (len(column), column))
        columns = sum(26**power * (letter - ord("A") + 1) for power, letter in enumerate(reversed(last)))
        self._require_extent(f'Sheet "{sheet}" of {self._name}', rows, columns)

    def percent_cells(self, sheet: str) -> set[str]:
        """The numbers of an xlsx sheet that are formatted as percentages, such as "B2". calamine does not tell."""
        if sheet not in self._parts or "xl/styles.xml" not in self._archive.namelist():
            return set()
        try:
            styles = ElementTree.fromstring(self._archive.read("xl/styles.xml"))
        except _ARCHIVE_ERRORS:
            raise damaged(self._name) from None
        codes = {form.get("numFmtId"): form.get("formatCode", "") for form in styles.iterfind(".//{*}numFmt")}
        codes = {"9": "0%", "10": "0.00%"} | codes
        forms = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
        percent = "|".join(str(at) for at, form in enumerate(forms) if "%" in re.sub(r'"[^"]*"|\\.', "", form))
        cell = re.compile(rf'c\s(?=[^>]*\bs="(?:{percent})")[^>]*?\br="([A-Z]+\d+)"[^>/]*>'.encode())
        chunks = self._chunks(self._parts[sheet]) if percent else ()
        return {place.decode() for chunk in chunks for place in cell.findall(chunk)}

    def _require_room_unpacked(self) -> None:
        unpacked = sum(member.file_size for member in self._archive.infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{self._name} unpacks to {unpacked / 1e9:.1f} GB, and the limit for a workbook is "
                f"{MAX_UNPACKED_BYTES / 1e9:.0f} GB. {_SAVE_AS_CSV}"
            )
        require_memory(2 * unpacked, f"Unpacking {self._name}", _SAVE_AS_CSV)

    def _require_extent(self, sheet: str, rows: int, columns: int) -> None:
        extent = f"{sheet} reaches row {rows:,} and column {column_letters(max(1, columns))}"
        advice = f"Delete any stray cells far from the table. {_SAVE_AS_CSV}"
        if rows * columns > MAX_SHEET_CELLS:
            raise InputError(f"{extent}, and the limit is {MAX_SHEET_CELLS:,} cells. {advice}")
        require_memory(_BYTES_PER_CELL * rows * columns, f"{extent}, which", advice)

    def _xlsx_parts(self) -> dict[str, str]:
        """Each sheet's member of the archive."""
        links = ElementTree.fromstring(self._archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): posixpath.join("xl", link.get("Target", "")).lstrip("/") for link in links}
        sheets = ElementTree.fromstring(self._archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        return {
            sheet.attrib["name"]: targets[link]
            for sheet in sheets
            for key, link in sheet.items()
            if key.endswith("}id") and link in targets
        }

    def _scan_ods(self) -> Iterator[tuple[int, int]]:
        """The last row and column with a value in each sheet. Rows and cells are stored with a count of repeats."""
        row = column = last_row = last_column = 0
        for chunk in self._chunks("content.xml"):
            for tag, attributes in _ODS_TAG.findall(chunk):
                repeat = _ODS_REPEAT.search(attributes)
                count = int(repeat[1]) if repeat else 1
                if tag == b"table":
                    yield last_row, last_column
                    row = last_row = last_column = 0
                    self.ods_merges.append([])
                elif tag == b"table-row":
                    row, column = row + count, 0
                else:
                    if b"-spanned" in attributes and self.ods_merges:
                        spans = dict(_ODS_SPAN.findall(attributes))
                        down, across = (max(int(spans.get(way, 1)) - 1, 0) for way in (b"rows", b"columns"))
                        self.ods_merges[-1].append(((row - 1, column), (row - 1 + down, column + across)))
                    column += count
                    if b"value-type" in attributes:
                        last_row, last_column = row, max(last_column, column)
        yield last_row, last_column

    def _chunks(self, member: str) -> Iterator[bytes]:
        """A member's XML in pieces that split no tag."""
        with self._archive.open(member) as stream:
            rest = b""
            while chunk := stream.read(1 << 22):
                whole, end, rest = (rest + chunk).rpartition(b">")
                yield whole + end
