"""The one reader that every command shares."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from modelsel.errors import InputError
from modelsel.tables.formats.bundled import DATASETS, bundled_file, credits_by_checksum
from modelsel.tables.formats.delimited import TextGrid
from modelsel.tables.formats.parquet import read_parquet
from modelsel.tables.formats.sources import fetch, file_type
from modelsel.tables.formats.workbook import read_workbook
from modelsel.tables.formats.workbook_limits import damaged
from modelsel.tables.layout.assembly import assemble
from modelsel.tables.layout.extraction import Table, extract_table
from modelsel.tables.options import ReadOptions, checked_options
from modelsel.tables.provenance import Origin, record_origin

Source = str | os.PathLike[str]


def read_table(
    source: Source | Sequence[Source],
    *more_sources: Source,
    sep: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    na: str | Iterable[str] = (),
) -> pd.DataFrame:
    """Read delimited text, a workbook or a Parquet file. `origin` tells what was skipped and decided.

    `source` is a path, a bundled name or "-" for standard input; several are set side by side. The options
    override what is detected: `header` is the line or row that holds the names, from 1, or 0 if none does;
    `sheet` is a name or a number from 1; `na` lists further cells that mean missing.
    """
    options = checked_options(sep, decimal, header, encoding, sheet, na)
    return _read(_fetch_all(source, more_sources), options, keep_written=False)[0]


def read_cells(
    source: Source | Sequence[Source],
    *more_sources: Source,
    sep: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    na: str | Iterable[str] = (),
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table as `read_table` gives it, and its cells as text just as they were written, row labels included.

    A row of empty fields amid the data, which `read_table` skips, is kept in both, so that results line up
    with the input.
    """
    options = checked_options(sep, decimal, header, encoding, sheet, na)
    frame, written = _read(_fetch_all(source, more_sources), options, keep_written=True)
    assert written is not None
    return frame, written


def load_dataset(name: str) -> pd.DataFrame:
    """One of the bundled data sets, which `DATASETS` lists."""
    if name not in DATASETS:
        raise InputError(f'There is no bundled data set "{name}". Choose from {", ".join(DATASETS)}.')
    return _read([bundled_file(name)], ReadOptions(), keep_written=False)[0]


def _fetch_all(source: Source | Sequence[Source], more_sources: Sequence[Source]) -> list[tuple[str, bytes]]:
    sources: list[Any] = [*source, *more_sources] if isinstance(source, list | tuple) else [source, *more_sources]
    if not sources:
        raise InputError("No file was given.")
    return [fetch(each) for each in sources]


def _read(
    files: list[tuple[str, bytes]], options: ReadOptions, keep_written: bool
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    names = [name for name, _ in files]
    tables = [_read_file(name, data, options, keep_written) for name, data in files]
    frame, written = assemble(names, tables)
    checksums = [hashlib.sha256(data).hexdigest() for _, data in files]
    credits = dict.fromkeys(filter(None, map(credits_by_checksum().get, checksums)))
    several = len(files) > 1
    found = Origin(
        name=", ".join(names),
        sha256=hashlib.sha256(b"".join(data for _, data in files)).hexdigest() if several else checksums[0],
        format=" and ".join(dict.fromkeys(table.format for table in tables)),
        notes=tuple(
            f"{name}: {note}" if several else note
            for name, table in zip(names, tables, strict=True)
            for note in table.notes
        ),
        has_header=all(table.names is not None for table in tables),
        credit=" ".join(credits) or None,
        options=options.given(),
    )
    lines = tables[0].lines if isinstance(frame.index, pd.RangeIndex) else None
    record_origin(frame, found, lines, tables[0].decimal)
    return frame, written


def _read_file(name: str, data: bytes, options: ReadOptions, keep_written: bool) -> Table:
    sort = file_type(name, data)
    if sort == "workbook":
        return read_workbook(name, data, options, keep_written)
    if sort == "parquet":
        return read_parquet(name, data, options, keep_written)
    # Exporters give these endings to text too, but a table in text has separators and lines.
    if name.lower().endswith((".xlsx", ".xlsm", ".xls", ".ods")) and not re.search(rb"[,;\t].*[\r\n]", data[:10_000]):
        raise damaged(name)
    grid = TextGrid(name, data, options)
    table = extract_table(grid, options, keep_written)
    table.notes += grid.notes
    table.format = grid.format + (" with decimal commas" if table.decimal == "," else "")
    return table
