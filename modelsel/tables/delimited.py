"""Delimited text as a grid."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.limits import require_memory
from modelsel.tables.distinct import tidy_text
from modelsel.tables.grid import Grid, NoTableError
from modelsel.tables.numerals import MISSING_MARKS, decimal_evidence
from modelsel.tables.options import SPACES, ReadOptions
from modelsel.tables.separators import ONE_COLUMN, WIDE_GAPS, detect_separator, with_tabs
from modelsel.tables.sources import OUT_OF_CORE, not_a_table

_FORMATS = {
    ",": "comma-separated text",
    ";": "semicolon-separated text",
    "\t": "tab-separated text",
    "|": "pipe-separated text",
    SPACES: "space-separated text",
    WIDE_GAPS: "text in aligned columns",
    ONE_COLUMN: "text in one column",
}
_OTHER_TEXT = {
    r"<(?:!doctype|html|table|\?xml|head|meta)\b": "a web page or XML",
    r'(?:\[\s*)?\{\s*"|\[\s*\[': "JSON",
    r"version https://git-lfs": "a Git LFS pointer",
}
_BYTES_PER_LINE, _BYTES_PER_CELL = 200, 20


class TextGrid(Grid):
    row_word = "line"

    def __init__(self, name: str, data: bytes, options: ReadOptions) -> None:
        super().__init__(options.na)
        self.name = name
        self._records = _lines(name, data, options.encoding)
        declared = re.fullmatch(r'"?sep=(.)"?[,;\t ]*', self._records[0], re.IGNORECASE)
        first_line = 2 if declared else 1
        del self._records[: first_line - 1]
        sep = options.sep or (declared[1] if declared else detect_separator(self._records, options.decimal))
        self.format = _FORMATS.get(sep, f'text separated by "{sep}"')
        self._sep = sep
        if sep in (SPACES, WIDE_GAPS):
            self._records, sep = with_tabs(self._records, sep), "\t"
        self._delimiter = sep

        self.lines = np.arange(len(self._records)) + first_line
        self.widths = np.array([record.count(sep) + 1 for record in self._records], dtype=int)
        if b'"' in data:
            self._join_quoted_fields()
        # pandas writes a missing value in a table of one column as "", which is a row and not a blank.
        filler = sep + ' \t\xa0"'
        starts = np.array([record.lstrip(filler)[:1] for record in self._records], dtype="U1")
        self.is_blank = starts == ""
        self.is_blank[[row for row in np.flatnonzero(self.is_blank) if self._records[row] == '""']] = False
        self.hash_rows = [row for row in np.flatnonzero(starts == "#").tolist() if self.cells(row)[0].startswith("#")]

    def _join_quoted_fields(self) -> None:
        """Count fields with regard to quotes, and make one record of the lines that a quoted field spans."""
        records = self._records
        is_start = np.ones(len(records), dtype=bool)
        for row, record in enumerate(records):
            if '"' not in record or not is_start[row]:
                continue
            if record.startswith("# ") and record.count('"') % 2:
                records[row] = record.replace('"', "'")
                continue
            reader = self._reader(records[at] for at in range(row, len(records)))
            try:
                self.widths[row] = len(next(reader))
                if reader.line_num > 1:
                    spanned = records[row : row + reader.line_num]
                    self._check_span(spanned, int(self.widths[row]))
                    records[row] = "\n".join(spanned)
                    is_start[row + 1 : row + len(spanned)] = False
            except csv.Error:
                raise InputError(
                    f"In {self.name}, a quotation mark on line {self.lines[row]} is not closed. Close or remove it."
                ) from None
        if not is_start.all():
            self._records = [record for record, starts in zip(records, is_start, strict=True) if starts]
            self.lines, self.widths = self.lines[is_start], self.widths[is_start]

    def _check_span(self, lines: list[str], width: int) -> None:
        """Raise csv.Error unless these lines are one record, as opposed to rows swallowed by a stray quote."""
        next(self._reader(lines, strict=True))
        if width > 1 and all(line.count(self._delimiter) == width - 1 for line in lines):
            raise csv.Error

    def _reader(self, lines: Any, strict: bool = False) -> Any:
        return csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=strict)

    def cells(self, row: int) -> list[str]:
        record = self._records[row]
        fields = next(self._reader([record])) if '"' in record else record.split(self._delimiter)
        return [tidy_text(field) for field in fields]

    def copies_of(self, row: int) -> list[int]:
        wanted = self._records[row]
        return [at for at, record in enumerate(self._records) if record == wanted]

    def column_name(self, column: int) -> str:
        return str(column + 1)

    def decimal_mark(self, rows: np.ndarray, columns: Sequence[int]) -> str | None:
        wanted = set(columns)
        cells = {cell for row in self.sample(rows) for at, cell in enumerate(self.cells(row)) if at in wanted}
        marks = decimal_evidence(cells)
        if len(marks) == 1:
            return marks.pop()
        # With no cell to settle it, the separator tells which convention wrote the file.
        if self._sep == "," and not marks:
            return "."
        return "," if self._sep == ";" and not marks and not any("." in cell for cell in cells) else None

    def parse(self, rows: np.ndarray, numeric: Collection[int], decimal: str | None) -> pd.DataFrame:
        width = int(self.widths[rows].max())
        require_memory(_BYTES_PER_CELL * len(rows) * width, f"Reading {self.name}", OUT_OF_CORE)
        # Only among numbers is "NA" sure to mean missing.
        marks = {column: MISSING_MARKS if column in numeric else {""} for column in range(width)}
        decimal = decimal if decimal and decimal != self._delimiter else "."
        frame = self._read_csv(rows, na_values=marks, decimal=decimal, float_precision="round_trip")
        # pandas infers types a chunk at a time, and leaves a jumble where the chunks disagree.
        jumbled = [
            column
            for column, dtype in enumerate(frame.dtypes)
            if dtype == np.dtype(object) and pd.api.types.infer_dtype(frame[column]) != "string"
        ]
        if jumbled:
            frame[jumbled] = self._read_csv(rows, na_values=marks, dtype=str)[jumbled]
        return frame

    def as_written(self, rows: np.ndarray) -> pd.DataFrame:
        return self._read_csv(rows, dtype=str).fillna("")

    def _read_csv(self, rows: np.ndarray, **parsing: Any) -> pd.DataFrame:
        records = self._records
        names = self._delimiter.join(["x"] * int(self.widths[rows].max()))
        body = io.BytesIO("\n".join([names, *(records[row] for row in rows.tolist()), ""]).encode())
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            try:
                return pd.read_csv(
                    body,
                    sep=self._delimiter,
                    header=0,
                    names=range(len(names) // 2 + 1),
                    keep_default_na=False,
                    skipinitialspace=True,
                    skip_blank_lines=False,
                    **parsing,
                )
            except pd.errors.ParserError as error:
                raise InputError(f"{self.name} could not be parsed: {error}") from None


def _lines(name: str, data: bytes, encoding: str | None) -> list[str]:
    line_count = max(data.count(b"\n"), data.count(b"\r"))
    require_memory(4 * len(data) + _BYTES_PER_LINE * line_count, f"Reading {name}", OUT_OF_CORE)
    text = _decode(name, data, encoding).lstrip("\ufeff").rstrip("\x1a\x00")
    if "\x00" in text:
        raise not_a_table(name, "binary data")
    if not text or text.isspace():
        raise NoTableError(f"{name} is empty.")
    for start, description in _OTHER_TEXT.items():
        if re.match(rf"\s*(?:{start})", text, re.IGNORECASE):
            raise not_a_table(name, description)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # The empty line at the end makes a quote left open on the last line span two, as any other does.
    return [*text.split("\n"), ""]


def _decode(name: str, data: bytes, encoding: str | None) -> str:
    if encoding is not None:
        try:
            return data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{name} cannot be read with --encoding {encoding}: {error}.") from None
    from charset_normalizer import from_bytes

    # Tables are full of digits and punctuation, which the default threshold takes for garbled prose.
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10.0).best()
    if match is None:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. If it is text, give --encoding.")
    return str(match)
