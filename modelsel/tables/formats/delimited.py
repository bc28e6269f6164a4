"""Delimited text as a grid."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.limits import require_memory
from modelsel.tables.formats.grid import EMPTY, Grid, NoTableError
from modelsel.tables.formats.records import OpenQuoteError, Records, on_threads
from modelsel.tables.formats.separators import ONE_COLUMN, WIDE_GAPS, detect_separator, split_line, with_tabs
from modelsel.tables.formats.sources import OUT_OF_CORE, not_a_table
from modelsel.tables.options import SPACES, ReadOptions
from modelsel.tables.values.distinct import tidy_text
from modelsel.tables.values.numerals import MISSING_MARKS, PLAIN_NUMBER, decimal_mark, read_numeral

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
_FIELD_IN_QUOTES = re.compile(r'"([^"]*)"')
_BYTES_PER_LINE, _BYTES_PER_CELL = 120, 20
_WIDE, _CELLS_AT_A_TIME, _ROWS_PROBED = 100, 400_000, 100
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
# From 3.1, pandas always parses exactly and deprecates the option.
_EXACT_FLOATS = {} if _PANDAS >= (3, 1) else {"float_precision": "round_trip"}


class TextGrid(Grid):
    row_word = "line"

    def __init__(self, name: str, data: bytes, options: ReadOptions, skipped: tuple[int, int] = (0, 0)) -> None:
        """`skipped` is a line of `data`, and how many of the file's lines were left out after it."""
        super().__init__(options.na)
        self.name = name
        self.notes: list[str] = []
        self._usual_decimal = options.usual_decimal
        self._records = Records(_plain_text(name, self._as_utf8(data, options.encoding)))
        declared = re.fullmatch(r'"?sep=(.)"?[,;\t ]*', self._records[0], re.IGNORECASE)
        sep = options.sep or (declared[1] if declared and declared[1].isascii() else None)
        self.sep = sep or detect_separator(self._records, max(0, (options.header or 0) - 1), options.decimal)
        self.format = _FORMATS.get(self.sep, f'text separated by "{self.sep}"')
        self.delimiter = self.sep
        if self.sep in (SPACES, WIDE_GAPS):
            lines = (self._records[row] for row in range(len(self._records)))
            self._records, self.delimiter = Records("\n".join(with_tabs(lines, self.sep)).encode()), "\t"
        try:
            self.lines, self.widths, starts, self.is_padded = self._records.split(self.delimiter)
        except OpenQuoteError as error:
            line = error.args[0] + skipped[1] + 1
            raise InputError(f"In {name}, a quotation mark on line {line} is not closed. Close or remove it.") from None
        self.lines += 1
        self.lines[self.lines > skipped[0]] += skipped[1]

        self.is_blank = starts == 0
        self.is_blank[0] |= bool(declared)
        # pandas writes a missing value in a table of one column as "", which is a row and not a blank.
        self.is_blank[self._records.equal_to('""')] = False
        self.hash_rows = [row for row in np.flatnonzero(starts == ord("#")).tolist() if self.cells(row)[0][:1] == "#"]

    def cells(self, row: int) -> list[str]:
        return [tidy_text(field) for field in split_line(self._records[row], self.delimiter)]

    def starts_with_quote(self, row: int) -> bool:
        return self._records[row].startswith('"')

    def quoted_numbers(self, rows: np.ndarray, numeric: Collection[int]) -> list[int]:
        if not (rows[0] and self.starts_with_quote(rows[0] - 1)):  # a writer that quotes all text quotes the names
            return []
        lines = (_FIELD_IN_QUOTES.sub(_hide_text, self._records[row]) for row in self.sample(rows))
        sample = [line.split(self.delimiter) for line in lines]
        fields = {at: {row[at].strip() for row in sample if at < len(row)} - MISSING_MARKS for at in numeric}
        quoted = [at for at, own in fields.items() if own == {"'"}]
        has_bare = any(PLAIN_NUMBER.fullmatch(field.replace(",", ".")) for own in fields.values() for field in own)
        return quoted if has_bare else []

    def copies_of(self, row: int) -> list[int]:
        return self._records.equal_to(self._records[row])

    def column_name(self, column: int) -> str:
        return str(column + 1)

    def decimal_mark(self, rows: np.ndarray, columns: Sequence[int]) -> str | None:
        sample = [self.cells(row) for row in self.sample(rows)]
        cells = [{row[column] for row in sample if column < len(row)} for column in columns]
        if shown := decimal_mark(cells, usual={",": ".", ";": ","}.get(self.sep)):
            return shown
        # With no cell to settle it, the plan or the separator tells which convention wrote the file.
        numbers = sorted(cell for cell in set().union(*cells) if read_numeral(cell))
        if self.sep == ";" and self._usual_decimal == ",":
            return ","
        if self.sep == ";" and (dotted := [number for number in numbers if "." in number]):
            self.notes.append(f'The point in "{dotted[0]}" was read as a decimal mark; --decimal , makes it thousands.')
            return None
        if (self.sep == ";" or self._usual_decimal == ",") and any("," in number for number in numbers):
            return ","
        return "." if self.sep == "," and self._usual_decimal != "," else None

    def parse(self, rows: np.ndarray, numeric: Collection[int], text: Collection[int], decimal: str) -> pd.DataFrame:
        dtypes = dict.fromkeys(text, str)
        frame = self._read_csv(rows, na_values=MISSING_MARKS, decimal=decimal, dtype=dtypes or None, **_EXACT_FLOATS)
        # Read again as text where "NA" may be a category, or where pieces of different types have left a jumble.
        doubtful = [
            column
            for column, dtype in enumerate(frame.dtypes)
            if ((column in text or column not in numeric) and frame[column].hasnans)
            or (dtype == np.dtype(object) and pd.api.types.infer_dtype(frame[column], skipna=False) != "string")
        ]
        if doubtful:
            frame[doubtful] = self._read_csv(rows, na_values=[""], dtype=str, usecols=doubtful)
        # The parser leaves each column a block of its own, which slows all work on a wide table.
        return frame.copy() if frame.shape[1] > _WIDE else frame

    def as_written(self, rows: np.ndarray) -> pd.DataFrame:
        return self._read_csv(rows, dtype=str).fillna("")

    def _read_csv(self, rows: np.ndarray, **parsing: Any) -> pd.DataFrame:
        width = int(self.widths[rows].max())
        require_memory(_BYTES_PER_CELL * len(rows) * width, f"Reading {self.name}", OUT_OF_CORE)
        names = self.delimiter.join(map(str, range(width)))
        parsing |= {"keep_default_na": False, "skipinitialspace": True, "skip_blank_lines": False, "low_memory": False}

        def read(piece: slice) -> pd.DataFrame:
            body = io.BytesIO(self._records.joined(names, rows[piece]))
            return pd.read_csv(body, sep=self.delimiter, header=0, names=range(width), **parsing)

        try:
            return _in_pieces(read, len(rows), max(_CELLS_AT_A_TIME // width, 2_000))
        except pd.errors.ParserError as error:
            raise InputError(f"{self.name} could not be parsed: {error}") from None

    def _as_utf8(self, data: bytes, encoding: str | None) -> bytes:
        require_memory(4 * len(data) + _BYTES_PER_LINE * _line_count(data), f"Reading {self.name}", OUT_OF_CORE)
        if encoding is not None:
            try:
                return data.decode(encoding).encode()
            except (LookupError, UnicodeError) as error:
                raise InputError(f"{self.name} cannot be read with --encoding {encoding}: {error}.") from None
        if data.isascii():
            return data
        from charset_normalizer import from_bytes

        # Tables are not prose: scored as prose, "−1.5" in UTF-8 passes for Windows-1252. With the scoring
        # turned down to one character, the first encoding that fits the bytes wins.
        match = from_bytes(data, cp_isolation=_ENCODINGS, steps=1, chunk_size=1, threshold=1e9).best()
        if match is None:
            raise InputError(f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252. If it is, give --encoding.")
        if match.encoding == "cp1252":
            self.notes.append("The text was read as Windows-1252. If its letters look wrong, give --encoding.")
        return str(match).encode()


def _hide_text(field: re.Match[str]) -> str:
    """A quoted number becomes an apostrophe, a missing value nothing, and any other text a word."""
    return "'" if PLAIN_NUMBER.fullmatch(field[1]) else "" if field[1] in MISSING_MARKS else "text"


def _in_pieces(read: Callable[[slice], pd.DataFrame], count: int, step: int) -> pd.DataFrame:
    """Each piece puts its floats in their final place, since holding them all twice takes a third longer."""
    if count <= step:
        return read(slice(count))
    head = read(slice(_ROWS_PROBED))
    floats = head.columns[head.dtypes == "float64"]
    block = np.empty((len(floats), count)).T

    def others(start: int) -> pd.DataFrame:
        piece = read(slice(start, start + step))
        is_number = [dtype.kind in "iuf" for dtype in piece.dtypes[floats]]
        for at in np.flatnonzero(is_number):
            block[start : start + step, at] = piece[floats[at]]
        return piece.drop(columns=floats[is_number])

    rest = pd.concat(on_threads(others, range(0, count, step)), ignore_index=True)
    # Where words came later, the column is left as objects, and so is seen to be a jumble.
    jumbled = dict.fromkeys(floats.intersection(rest.columns), object)
    numbers = pd.DataFrame(block, columns=floats, copy=False).drop(columns=list(jumbled))
    return pd.concat([numbers, rest.astype(jumbled) if jumbled else rest], axis="columns")[head.columns]


def _line_count(data: bytes) -> int:
    """Estimated from a thousandth of a large file."""
    stride = 1 if len(data) < 1_000_000 else 1009
    return stride * max(map(data[::stride].count, b"\r\n"))


def _plain_text(name: str, text: bytes) -> bytes:
    """With one sort of line end and no padding."""
    text = text.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a")
    if b"\0" in text:
        if re.search(b"[\x01-\x08]", text):
            raise not_a_table(name, "binary data")
        if 3 * text.count(b"\0") > len(text):
            raise InputError(f"{name} is full of zero bytes. If it is UTF-16 with no mark, give --encoding utf-16-le.")
        text = text.replace(b"\0", b"")  # fixed-width exports pad with it
    if not re.search(rb"[^\s,;|]", text):
        raise NoTableError(f"{name} is empty.")
    for start, description in _OTHER_TEXT.items():
        if re.match(rf"\s*(?:{start})".encode(), text, re.IGNORECASE):
            raise not_a_table(name, description)
    return text.replace(b"\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def transposed(grid: Grid, options: ReadOptions) -> TextGrid:
    """A table whose observations are its columns, turned so that they are rows.
    Lines of one cell above and below the table are titles and notes, and are left behind."""
    rows = np.flatnonzero(~grid.is_blank)
    wide = [row for row in rows.tolist() if len(grid.shape(row).replace(EMPTY, "")) > 1 and row not in grid.hash_rows]
    if not wide:
        raise NoTableError(f"{grid.name} has no table to transpose.")
    is_inside = (wide[0] <= rows) & (rows <= wide[-1])
    cells = [grid.cells(row) for row in rows[is_inside].tolist()]
    width = len(cells[-1])
    if len(cells[0]) == width - 1:  # as R's write.table leaves out the corner
        cells[0].insert(0, "")
    for row, own in zip(rows[is_inside].tolist(), cells, strict=True):
        if len(own) != width:
            raise InputError(f"In {grid.name}, {grid.place([row])} has {len(own)} fields where the last has {width}.")
    text, sep = io.StringIO(), grid.delimiter
    csv.writer(text, delimiter=sep).writerows(zip(*cells, strict=True))
    turned = TextGrid(grid.name, text.getvalue().encode(), replace(options, sep=sep, encoding="utf-8"))
    turned.row_word = "column"
    if not is_inside.all():
        turned.notes.append(f"Skipped {grid.place(rows[~is_inside])}, outside the table.")
    return turned
