"""The records of delimited text, kept as offsets into its bytes so that no row needs a Python object."""

import csv
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import numpy as np

_NEWLINE, _QUOTE = b'\n"'
_LINES_AT_A_TIME, _BYTES_AT_A_TIME = 10_000, 1 << 20


class OpenQuoteError(Exception):
    """Its argument is the position of the line on which the quote opens."""


def csv_reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Any:
    """A reader that splits as pandas will."""
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def on_threads(task: Callable[[int], Any], starts: range) -> list[Any]:
    """NumPy and pandas' parser free the interpreter, so the pieces of a large file are worked on side by side."""
    with ThreadPoolExecutor(min(len(starts), os.cpu_count() or 1, 8)) as pool:
        return list((pool.map if len(starts) > 1 else map)(task, starts))


class Records:
    """One record for each line, until `count_fields` joins the lines that a quoted field spans."""

    def __init__(self, utf8: bytes) -> None:
        self._buffer = utf8 if utf8.endswith(b"\n") else utf8 + b"\n"
        self._bytes = np.frombuffer(self._buffer, dtype=np.uint8)
        starts = range(0, len(self._bytes), _BYTES_AT_A_TIME)
        ends = on_threads(lambda at: at + np.flatnonzero(self._bytes[at : at + _BYTES_AT_A_TIME] == _NEWLINE), starts)
        self._ends = np.concatenate(ends)
        self._starts = np.append(0, self._ends[:-1] + 1)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, row: int) -> str:
        return self._buffer[self._starts[row] : self._ends[row]].decode()

    def count_fields(self, delimiter: str) -> tuple[np.ndarray, np.ndarray]:
        """Each record's count of fields, and the position of its first line."""
        counts = on_threads(lambda at: self._count_simply(at, ord(delimiter)), range(0, len(self), _LINES_AT_A_TIME))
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
        is_delimiter, quotes = (batch == delimiter).view(np.uint8), np.flatnonzero(batch == _QUOTE)
        widths = np.add.reduceat(is_delimiter, np.append(0, ends[:-1] + 1), dtype=np.int32) + 1
        quotes_in_line = np.diff(np.searchsorted(quotes, ends), prepend=0) if len(quotes) else np.zeros_like(ends)
        is_odd = quotes_in_line % 2 == 1
        if len(quotes := quotes[np.repeat(~is_odd, quotes_in_line)]):
            lines = np.repeat(np.arange(len(ends)), np.where(is_odd, 0, quotes_in_line // 2))
            enclosed = np.add.reduceat(is_delimiter, quotes, dtype=np.int32)[::2]
            widths -= np.bincount(lines, enclosed, len(ends)).astype(np.int32)
            before = batch[quotes[::2] - 1]
            is_odd[lines[(before != delimiter) & (before != _NEWLINE) & (before != _QUOTE)]] = True
        return widths, is_odd

    def _read_quoted(self, row: int, delimiter: str) -> tuple[int, int]:
        """The counts of fields and of lines in the record that starts here."""
        # The empty line at the end makes a quote left open on the last line span two, as any other does.
        reader = csv_reader(chain(map(self.__getitem__, range(row, len(self))), [""]), delimiter)
        try:
            width = len(next(reader))
            if reader.line_num > 1:
                # Whole rows that a stray quote has swallowed must not pass for one long field.
                lines = [self[at] for at in range(row, min(row + reader.line_num, len(self)))]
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

    def end_with_two(self, delimiter: str) -> np.ndarray:
        return np.asarray((self._bytes.take(self._ends - [[1], [2]], mode="clip") == ord(delimiter)).all(axis=0))

    def equal_to(self, text: str) -> list[int]:
        wanted = text.encode()
        alike = np.flatnonzero(self._ends - self._starts == len(wanted))
        for at, byte in enumerate(wanted[:4]):
            alike = alike[self._bytes[self._starts[alike] + at] == byte]
        return [row for row in alike.tolist() if self[row] == text]

    def joined(self, first_line: str, rows: np.ndarray) -> bytes:
        """A file of one line followed by these records."""
        breaks = np.flatnonzero(np.diff(rows) > 1)
        starts, ends = self._starts[rows[np.append(0, breaks + 1)]], self._ends[rows[np.append(breaks, -1)]]
        view = memoryview(self._buffer)
        runs = (view[start : end + 1] for start, end in zip(starts.tolist(), ends.tolist(), strict=True))
        return b"".join([first_line.encode(), b"\n", *runs])
