"""The records of delimited text, kept as offsets into its bytes so that no row needs a Python object."""

import csv
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import numpy as np

_NEWLINE, _QUOTE = b'\n"'
_BYTES_AT_A_TIME = 1 << 20


class OpenQuoteError(Exception):
    """Its argument is the position of the line on which the quote opens."""


def csv_reader(lines: Iterable[str], delimiter: str, strict: bool = False) -> Any:
    """A reader that splits as pandas will."""
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def on_threads(task: Callable[[int], Any], starts: range) -> list[Any]:
    """NumPy and pandas' parser free the interpreter, so the pieces of a large file are worked on side by side."""
    with ThreadPoolExecutor(min(len(starts), os.cpu_count() or 1, 8)) as pool:
        return list((pool.map if len(starts) > 1 else map)(task, starts))


def _count_before(is_marked: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """`is_marked.cumsum()` just before each position, by counting the bits of 64 bytes at a time."""
    bits = np.packbits(is_marked, bitorder="little")
    words = np.append(bits, np.zeros(-len(bits) % 8, np.uint8)).view("<u8")
    word, bit = positions >> 6, (positions & 63).astype(np.uint8)
    return np.bitwise_count(words).cumsum(dtype=np.int32)[word] - np.bitwise_count(words[word] >> bit)


def _scan(text: np.ndarray, bounds: np.ndarray, delimiter: str) -> tuple[np.ndarray, ...]:
    """What `Records.split` tells of a batch of lines, and which have quotes that do not simply enclose fields."""
    batch, starts, ends = text[bounds[0] : bounds[-1]], bounds[:-1] - bounds[0], bounds[1:] - (bounds[0] + 1)
    quotes = np.flatnonzero(batch == _QUOTE)
    is_delimiter = batch == ord(delimiter)
    widths = np.diff(_count_before(is_delimiter, ends), prepend=np.int32(0)) + 1
    is_odd = np.zeros(len(ends), dtype=bool)
    if len(quotes):
        lines = np.searchsorted(ends, quotes)
        is_odd = np.bincount(lines, minlength=len(ends)) % 2 == 1
        quotes, lines = quotes[~is_odd[lines]], lines[~is_odd[lines]][::2]
        enclosed = np.diff(_count_before(is_delimiter, quotes))[::2]
        widths -= np.bincount(lines, enclosed, len(ends)).astype(np.int32)
        is_odd[lines[~np.isin(batch[quotes[::2] - 1], [ord(delimiter), _NEWLINE, _QUOTE])]] = True

    is_filler = np.bincount(list(f'{delimiter} \t\xa0"'.encode()), minlength=256) > 0
    pending = np.flatnonzero(is_filler[batch[starts]])
    while len(pending):
        starts[pending] += 1
        pending = pending[is_filler[batch[starts[pending]]]]
    is_padded = is_delimiter[ends - 1] & is_delimiter[np.maximum(ends - 2, -1)]
    return widths, np.where(starts < ends, batch[starts], 0), is_padded, is_odd


class Records:
    """One record for each line, until `split` joins the lines that a quoted field spans."""

    def __init__(self, utf8: bytes) -> None:
        self._buffer = utf8 if utf8.endswith(b"\n") else utf8 + b"\n"
        self._bytes = np.frombuffer(self._buffer, dtype=np.uint8)

        def line_starts(at: int) -> np.ndarray:
            return np.flatnonzero(self._bytes[at : at + _BYTES_AT_A_TIME] == _NEWLINE) + (at + 1)

        # The last is where a further record would start.
        self._starts = np.concatenate([[0], *on_threads(line_starts, range(0, len(self._bytes), _BYTES_AT_A_TIME))])

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, row: int) -> str:
        return self._buffer[self._starts[row] : self._starts[row + 1] - 1].decode()

    def split(self, delimiter: str) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """For each record: its first line's position, its count of fields, its first byte, and whether it is padded.

        The first byte is that of a value, or 0 if all fields are empty. A padded record ends in two empty fields.
        """
        step = _BYTES_AT_A_TIME * len(self) // len(self._bytes) + 1
        starts = range(0, len(self), step)
        batches = on_threads(lambda at: _scan(self._bytes, self._starts[at : at + step + 1], delimiter), starts)
        widths, first_bytes, is_padded, is_odd = map(np.concatenate, zip(*batches, strict=True))
        is_first = np.ones(len(self), dtype=bool)
        for row in np.flatnonzero(is_odd).tolist():
            # A quotation mark in a comment opens nothing.
            if is_first[row] and not self[row].startswith("# "):
                widths[row], lines = self._read_quoted(row, delimiter)
                is_first[row + 1 : row + lines] = False
                first_bytes[row] = next(filter(None, first_bytes[row : row + lines]), 0)
                is_padded[row] = is_padded[row + lines - 1]
        self._starts = self._starts[np.append(is_first, True)]
        return np.flatnonzero(is_first), widths[is_first], first_bytes[is_first], is_padded[is_first]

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

    def equal_to(self, text: str) -> list[int]:
        wanted = text.encode()
        alike = np.flatnonzero(np.diff(self._starts) == len(wanted) + 1)
        for at, byte in enumerate(wanted[:4]):
            alike = alike[self._bytes[self._starts[alike] + at] == byte]
        return [row for row in alike.tolist() if self[row] == text]

    def joined(self, first_line: str, rows: np.ndarray) -> bytes:
        """A file of one line followed by these records."""
        breaks = np.flatnonzero(np.diff(rows) > 1)
        starts, ends = self._starts[rows[np.append(0, breaks + 1)]], self._starts[rows[np.append(breaks, -1)] + 1]
        view = memoryview(self._buffer)
        runs = (view[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True))
        return b"".join([first_line.encode(), b"\n", *runs])
