"""The parts of a streamed file. Each goes through the ordinary reader, and its cells are left for a plan."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from modelsel.errors import InputError
from modelsel.tables.formats.delimited import TextGrid
from modelsel.tables.formats.dictionaries import from_arrow
from modelsel.tables.formats.grid import NoTableError
from modelsel.tables.options import ReadOptions
from modelsel.tables.provenance import Origin
from modelsel.tables.reader import as_frame, text_table, typed_table
from modelsel.tables.values.distinct import tidy_text

BLOCK_BYTES = 16_000_000
_LONGEST_FIELD_LINES = 1_000


@dataclass(frozen=True)
class Block:
    """Whole lines of text. After a file's first block, each is read under the file's `heading` and in its dialect."""

    path: Path
    name: str
    start: int
    size: int
    lines_before: int
    is_last: bool
    heading: bytes = b""
    dialect: ReadOptions | None = None

    def grid(self, options: ReadOptions) -> TextGrid:
        with self.path.open("rb") as stream:
            stream.seek(self.start)
            data = self.heading + stream.read(self.size)
        above = self.heading.count(b"\n")
        grid = TextGrid(self.name, data, options, skipped=(above, self.lines_before - above))
        grid.is_cut_above, grid.is_cut_below = self.start > 0, not self.is_last
        return grid

    def chunks(self, options: ReadOptions, columns: list[str], cells: int) -> Iterator[pd.DataFrame]:
        if self.dialect is not None:
            options = replace(options, sep=self.dialect.sep, header=self.dialect.header, decimal=self.dialect.decimal)
        try:
            table = text_table(self.grid(options), options)
        except NoTableError:  # as in the parts that a cluster writes with no rows
            return
        yield as_frame([self.name], [table], options, Origin(self.name))[0]


def text_blocks(path: Path, name: str, options: ReadOptions, checksum: Any) -> list[Block]:
    """One scan, which also counts the lines and feeds `checksum`."""
    blocks, start, lines, size = [], 0, 0, path.stat().st_size
    with _opened(path, name) as stream:
        while data := stream.read(BLOCK_BYTES if size - start > 1.5 * BLOCK_BYTES else -1):
            if start == 0 and len(data) < size and (b"\n" not in data or data.startswith((b"\xff\xfe", b"\xfe\xff"))):
                raise InputError(f"Out of core, {name} cannot be UTF-16 or end its lines in CR. Save it as UTF-8.")
            data += stream.readline(BLOCK_BYTES)
            if data.count(b'"') % 2:  # the cut would fall inside a quoted field
                for line in islice(stream, _LONGEST_FIELD_LINES):
                    data += line
                    if line.count(b'"') % 2:
                        break
            checksum.update(data)
            blocks.append(Block(path, name, start, len(data), lines, start + len(data) >= size))
            start, lines = start + len(data), lines + data.count(b"\n")
        if len(blocks) < 2:
            return blocks
        grid = blocks[0].grid(options)
        table = text_table(grid, options)
        stream.seek(0)
        heading = b"".join(islice(stream, table.lines[0] - 1))
    dialect = ReadOptions(grid.sep, table.decimal if table.decimal in (".", ",") else None, table.header_line)
    return [blocks[0], *(replace(block, heading=heading, dialect=dialect) for block in blocks[1:])]


@dataclass(frozen=True)
class RowGroup:
    path: Path
    name: str
    number: int
    rows_before: int

    def chunks(self, options: ReadOptions, columns: list[str], cells: int) -> Iterator[pd.DataFrame]:
        """In batches, since one row group can be most of a file. No `columns` means all."""
        import pyarrow.parquet as pq

        before, wanted = self.rows_before, set(columns)
        with pq.ParquetFile(self.path, buffer_size=1 << 18, pre_buffer=False) as file:
            names = [name for name in file.schema_arrow.names if not wanted or tidy_text(name) in wanted]
            rows = max(cells // max(len(names), 1), 1)
            for batch in file.iter_batches(rows, [self.number], names, use_threads=False, use_pandas_metadata=True):
                table = typed_table(from_arrow(batch), "Parquet", options, before)
                before += len(batch)
                yield as_frame([self.name], [table], options, Origin(self.name))[0]


def row_groups(path: Path, name: str, _: ReadOptions, checksum: Any) -> list[RowGroup]:
    import pyarrow.parquet as pq

    with _opened(path, name) as stream:
        while data := stream.read(BLOCK_BYTES):
            checksum.update(data)
    try:
        about = pq.read_metadata(path)
    except (ValueError, OSError) as error:
        raise InputError(f"{name} is not a readable Parquet file.") from error
    starts = accumulate((about.row_group(number).num_rows for number in range(about.num_row_groups)), initial=0)
    return [RowGroup(path, name, number, next(starts)) for number in range(about.num_row_groups)]


def _opened(path: Path, name: str) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None
