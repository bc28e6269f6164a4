"""The records of delimited text, kept as offsets into its bytes so that no row needs a Python object."""

import csv
from collections.abc import Iterable
from typing import Any

import numpy as np

_NEWLINE, _QUOTE = b'\n"'
_LINES_AT_A_TIME, _BYTES_AT_A_TIME = 4_000, 1 << 18  # so that each piece stays in the cache


class OpenQuoteError(Exception):
    """Its argument is the position of the line on which the quote opens."""


def csv_reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Any:
    """A reader that splits as pandas will."""
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


class Records:
    """One record for each line, until `count_fields` joins the lines that a quoted field spans."""

    def __init__(self, utf8: bytes) -> None:
        # The empty line at the end makes a quote left open on the last line span two, as any other does.
        self._buffer = utf8 + b"\n\n"
        self._bytes = np.frombuffer(self._buffer, dtype=np.uint8)
        pieces = range(0, len(self._bytes), _BYTES_AT_A_TIME)
        self._ends = np.concatenate(
            [at + np.flatnonzero(self._bytes[at : at + _BYTES_AT_A_TIME] == _NEWLINE) for at in pieces]
        )
        self._starts = np.append(0, self._ends[:-1] + 1)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, row: int) -> str:
        return self._buffer[self._starts[row] : self._ends[row]].decode()

    def count_fields(self, delimiter: str) -> tuple[np.ndarray, np.ndarray]:
        """Each record's count of fields, and the position of its first line."""
        counts = [self._count_simply(first, ord(delimiter)) for first in range(0, len(self), _LINES_AT_A_TIME)]
        widths, is_odd = (np.concatenate(parts) for parts in zip(*counts, strict=True))
        is_first = np.ones(len(self), dtype=bool)
        for row in np.flatnonzero(is_odd).tolist():
            # A quotation mark in a comment opens nothing.
            if is_first[row] and not self[row].startswith("# "):
                widths[row], lines = self._read_quoted(row, delimiter)
                is_first[row + 1 : row + lines] = False
        self._starts, self._ends = self._starts[is_first], self._ends[np.append(is_first[1:], True)]
        return widths[is_first], np.flatnonzero(is_first)

    def _count_simply(self, first: int, delimiter: int) -> tuple[np.ndarray, np.ndarray]:
        """Fields in a batch of lines, and which lines have quotes that do not simply enclose fields."""
        offset = self._starts[first]
        ends = self._ends[first : first + _LINES_AT_A_TIME] - offset
        batch = self._bytes[offset : offset + ends[-1] + 1]
        is_delimiter, quotes = batch == delimiter, np.flatnonzero(batch == _QUOTE)
        starts = np.append(0, ends[:-1] + 1)
        is_odd = np.zeros(len(ends), dtype=bool)
        if len(quotes):
            line_of_quote = np.searchsorted(ends, quotes)
            is_odd = np.bincount(line_of_quote, minlength=len(ends)) % 2 == 1
            quotes = quotes[~is_odd[line_of_quote]]
            opening = quotes[::2]
            is_inside_field = ~np.isin(batch[opening - 1], (delimiter, _NEWLINE, _QUOTE))
            is_odd[np.searchsorted(ends, opening[is_inside_field])] = True
            is_delimiter &= np.repeat(np.arange(len(quotes) + 1) % 2 == 0, np.diff(np.r_[0, quotes, len(batch)]))
        return np.add.reduceat(is_delimiter.view(np.uint8), starts, dtype=np.int32) + 1, is_odd

    def _read_quoted(self, row: int, delimiter: str) -> tuple[int, int]:
        """The counts of fields and of lines in the record that starts here."""
        reader = csv_reader((self[at] for at in range(row, len(self))), delimiter)
        try:
            width = len(next(reader))
            if reader.line_num > 1:
                # Whole rows that a stray quote has swallowed must not pass for one long field.
                lines = [self[at] for at in range(row, row + reader.line_num)]
                next(csv_reader(lines, delimiter, strict=True))
                if width > 1 and all(line.count(delimiter) == width - 1 for line in lines):
                    raise OpenQuoteError(row)
        except csv.Error:
            raise OpenQuoteError(row) from None
        return width, reader.line_num

    def first_bytes(self, filler: str) -> np.ndarray:
        """Each record's first byte that is not filler, or 0 if it has none."""
        is_filler = np.isin(np.arange(256), list(filler.encode() + b"\n"))
        codes, at = np.zeros(len(self), dtype=np.uint8), self._starts.copy()
        pending = np.arange(len(self))
        while len(pending):
            pending = pending[at[pending] < self._ends[pending]]
            found = self._bytes[at[pending]]
            skipped = is_filler[found]
            codes[pending[~skipped]] = found[~skipped]
            pending = pending[skipped]
            at[pending] += 1
        return codes

    def equal_to(self, text: str) -> list[int]:
        wanted = text.encode()
        alike = (self._ends - self._starts == len(wanted)) & (self._bytes[self._starts] == wanted[0])
        return [row for row in np.flatnonzero(alike).tolist() if self[row] == text]

    def joined(self, first_line: str, rows: np.ndarray) -> bytes:
        """A file of one line followed by these records."""
        breaks = np.flatnonzero(np.diff(rows) > 1)
        starts, ends = self._starts[rows[np.append(0, breaks + 1)]], self._ends[rows[np.append(breaks, -1)]]
        view = memoryview(self._buffer)
        runs = (view[start : end + 1] for start, end in zip(starts.tolist(), ends.tolist(), strict=True))
        return b"".join([first_line.encode(), b"\n", *runs])
