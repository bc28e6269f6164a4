"""Delimited text as a grid."""

import io
import re
import warnings
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.limits import require_memory
from modelsel.tables.formats.grid import Grid, NoTableError
from modelsel.tables.formats.records import OpenQuoteError, Records
from modelsel.tables.formats.separators import ONE_COLUMN, WIDE_GAPS, detect_separator, split_line, with_tabs
from modelsel.tables.formats.sources import OUT_OF_CORE, not_a_table
from modelsel.tables.options import SPACES, ReadOptions
from modelsel.tables.values.distinct import tidy_text
from modelsel.tables.values.numerals import MISSING_MARKS, decimal_evidence, read_numeral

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
_BYTES_PER_LINE, _BYTES_PER_CELL = 120, 20
_WIDE = 100
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
# From 3.1, pandas always parses exactly and deprecates the option.
_EXACT_FLOATS = {} if _PANDAS >= (3, 1) else {"float_precision": "round_trip"}


class TextGrid(Grid):
    row_word = "line"

    def __init__(self, name: str, data: bytes, options: ReadOptions) -> None:
        super().__init__(options.na)
        self.name = name
        self.notes: list[str] = []
        self._records = Records(_text(name, data, options.encoding))
        declared = re.fullmatch(r'"?sep=(.)"?[,;\t ]*', self._records[0], re.IGNORECASE)
        sep = options.sep or (declared[1] if declared and declared[1].isascii() else None)
        self._sep = sep or detect_separator(self._records, max(0, (options.header or 0) - 1), options.decimal)
        self.format = _FORMATS.get(self._sep, f'text separated by "{self._sep}"')
        self._delimiter = self._sep
        if self._sep in (SPACES, WIDE_GAPS):
            lines = (self._records[row] for row in range(len(self._records)))
            self._records, self._delimiter = Records("\n".join(with_tabs(lines, self._sep))), "\t"
        try:
            self.widths, first_lines = self._records.count_fields(self._delimiter)
        except OpenQuoteError as error:
            raise InputError(
                f"In {name}, a quotation mark on line {error.args[0] + 1} is not closed. Close or remove it."
            ) from None
        self.lines = first_lines + 1

        starts = self._records.first_bytes(filler=self._delimiter + ' \t\xa0"')
        self.is_blank = starts == 0
        self.is_blank[0] |= bool(declared)
        # pandas writes a missing value in a table of one column as "", which is a row and not a blank.
        self.is_blank[self._records.equal_to('""')] = False
        self.hash_rows = [row for row in np.flatnonzero(starts == ord("#")).tolist() if self.cells(row)[0][:1] == "#"]

    def cells(self, row: int) -> list[str]:
        return [tidy_text(field) for field in split_line(self._records[row], self._delimiter)]

    def starts_with_quote(self, row: int) -> bool:
        return self._records[row].startswith('"')

    def copies_of(self, row: int) -> list[int]:
        return self._records.equal_to(self._records[row])

    def column_name(self, column: int) -> str:
        return str(column + 1)

    def decimal_mark(self, rows: np.ndarray, columns: Sequence[int]) -> str | None:
        wanted = set(columns)
        cells = {cell for row in self.sample(rows) for at, cell in enumerate(self.cells(row)) if at in wanted}
        marks = decimal_evidence(cells)
        if len(marks) == 1:
            return marks.pop()
        # With no cell to settle it, the separator tells which convention wrote the file.
        if marks or self._sep not in (",", ";"):
            return None
        if self._sep == ",":
            return "."
        numbers = sorted(cell for cell in cells if read_numeral(cell))
        if dotted := [number for number in numbers if "." in number]:
            self.notes.append(f'The point in "{dotted[0]}" was read as a decimal mark; --decimal , makes it thousands.')
        return "," if not dotted and any("," in number for number in numbers) else None

    def parse(self, rows: np.ndarray, numeric: Collection[int], decimal: str | None) -> pd.DataFrame:
        width = int(self.widths[rows].max())
        require_memory(_BYTES_PER_CELL * len(rows) * width, f"Reading {self.name}", OUT_OF_CORE)
        decimal = decimal if decimal and decimal != self._delimiter else "."
        frame = self._read_csv(rows, na_values=MISSING_MARKS, decimal=decimal, **_EXACT_FLOATS)
        # Read again as text where "NA" may be a category, or where pandas, which infers types a chunk
        # at a time, has left a jumble.
        doubtful = [
            column
            for column, dtype in enumerate(frame.dtypes)
            if (column not in numeric and frame[column].hasnans)
            or (dtype == np.dtype(object) and pd.api.types.infer_dtype(frame[column]) != "string")
        ]
        if doubtful:
            frame[doubtful] = self._read_csv(rows, na_values=[""], dtype=str, usecols=doubtful)
        # The parser leaves each column a block of its own, which slows all work on a wide table.
        return frame.copy() if width > _WIDE else frame

    def as_written(self, rows: np.ndarray) -> pd.DataFrame:
        return self._read_csv(rows, dtype=str).fillna("")

    def _read_csv(self, rows: np.ndarray, **parsing: Any) -> pd.DataFrame:
        width = int(self.widths[rows].max())
        body = io.BytesIO(self._records.joined(self._delimiter.join(map(str, range(width))), rows))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            try:
                return pd.read_csv(
                    body,
                    sep=self._delimiter,
                    header=0,
                    names=range(width),
                    keep_default_na=False,
                    skipinitialspace=True,
                    skip_blank_lines=False,
                    **parsing,
                )
            except pd.errors.ParserError as error:
                raise InputError(f"{self.name} could not be parsed: {error}") from None


def _text(name: str, data: bytes, encoding: str | None) -> str:
    line_count = data.count(b"\n") or data.count(b"\r")
    require_memory(4 * len(data) + _BYTES_PER_LINE * line_count, f"Reading {name}", OUT_OF_CORE)
    text = _decode(name, data, encoding).lstrip("\ufeff").rstrip("\x1a")
    if "\x00" in text:
        if re.search("[\x01-\x08]", text):
            raise not_a_table(name, "binary data")
        if 3 * text.count("\x00") > len(text):
            raise InputError(f"{name} is full of zero bytes. If it is UTF-16 with no mark, give --encoding utf-16-le.")
        text = text.replace("\x00", "")  # fixed-width exports pad with it
    if not re.search(r"[^\s,;|]", text):
        raise NoTableError(f"{name} is empty.")
    for start, description in _OTHER_TEXT.items():
        if re.match(rf"\s*(?:{start})", text, re.IGNORECASE):
            raise not_a_table(name, description)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


def _decode(name: str, data: bytes, encoding: str | None) -> str:
    if encoding is not None:
        try:
            return data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{name} cannot be read with --encoding {encoding}: {error}.") from None
    from charset_normalizer import from_bytes

    # Tables are not prose: scored as prose, "−1.5" in UTF-8 passes for Windows-1252. With the scoring
    # turned down to one character, the first encoding that fits the bytes wins.
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], steps=1, chunk_size=1, threshold=1e9).best()
    if match is None:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. If it is text, give --encoding.")
    return str(match)
