"""The one reader that every command shares."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.phrases import quoted
from modelsel.tables.columns.amounts import CODES_KEY
from modelsel.tables.columns.plan import FRACTION, Column, Plan, record_plan
from modelsel.tables.columns.settling import settle
from modelsel.tables.formats.archives import unpacked
from modelsel.tables.formats.bundled import DATASETS, bundled_file, credits_by_checksum
from modelsel.tables.formats.delimited import TextGrid, transposed
from modelsel.tables.formats.grid import NoTableError
from modelsel.tables.formats.sources import fetch, file_type
from modelsel.tables.formats.typed import READERS, read_typed
from modelsel.tables.formats.workbook import Workbook
from modelsel.tables.formats.workbook_limits import damaged
from modelsel.tables.layout.assembly import assemble
from modelsel.tables.layout.extraction import Table, extract_table
from modelsel.tables.options import ReadOptions, checked_options
from modelsel.tables.provenance import Origin, record_origin
from modelsel.tables.values.distinct import cell_text, tidy_text
from modelsel.tables.values.numbered_dates import DATE_NAME, counted_from_1900
from modelsel.tables.values.numerals import IN_DOUBT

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
    table: int | str | None = None,
    transpose: bool = False,
) -> pd.DataFrame:
    """Read delimited text, a workbook, or a Parquet, Stata, SPSS, SAS, ARFF or R file.

    Each keyword overrides what is detected.

    Parameters
    ----------
    source, *more_sources : str or path
        A file, a bundled name or "-" for standard input. Several are set side by side.
    sep, decimal : str, optional
        The character between fields, and the decimal mark.
    header : int, optional
        The line or row that holds the names, from 1, or 0 if none does.
    encoding : str, optional
    sheet : str or int, optional
        Its name, or its number from 1.
    na : str or iterable of str
        Further cells that mean missing.
    table : int or 'all', optional
        Which of a file's titled tables.
    transpose : bool, default False
        Whether the file's columns are the observations.

    Returns
    -------
    pandas.DataFrame
    """
    options = checked_options(sep, decimal, header, encoding, sheet, na, table, transpose)
    return settle(_read(_fetch_all(source, more_sources), options)[0])


def read_new_rows(source: Source | Sequence[Source], plan: Plan, **options: Any) -> pd.DataFrame:
    """A file's table with its cells left for `plan` to read. The file shows its own format and dialect."""
    return _read(_fetch_all(source, ()), for_plan(checked_options(**options), plan))[0]


def read_cells(
    source: Source | Sequence[Source], plan: Plan | None = None, **options: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table as `read_new_rows` gives it, or `read_table` if there is no plan, and its cells as they were written.

    A row of empty fields amid the data, which those skip, is kept in both, so that results line up with the input.
    """
    checked = replace(for_plan(checked_options(**options), plan or Plan()), echo=True)
    frame, written = _read(_fetch_all(source, ()), checked)
    assert written is not None
    return settle(frame) if plan is None else frame, written


def load_dataset(name: str) -> pd.DataFrame:
    """Give one of the bundled tables.

    Parameters
    ----------
    name : str
        Such as tecator, longley or polynomial.

    Returns
    -------
    pandas.DataFrame
    """
    if name not in DATASETS:
        raise InputError(f'There is no bundled data set "{name}". Choose from {", ".join(DATASETS)}.')
    return settle(_read([bundled_file(name)], ReadOptions())[0])


def for_plan(options: ReadOptions, plan: Plan) -> ReadOptions:
    return replace(options, verbatim=plan.verbatim, usual_decimal=plan.decimal)


def _fetch_all(source: Source | Sequence[Source], more_sources: Sequence[Source]) -> list[tuple[str, bytes]]:
    sources: list[Any] = [*source, *more_sources] if isinstance(source, list | tuple) else [source, *more_sources]
    if not sources:
        raise InputError("No file was given.")
    return [fetch(each) for each in sources]


def _read(files: list[tuple[str, bytes]], options: ReadOptions) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    with ThreadPoolExecutor(1) as beside:  # hashing frees the interpreter, so it costs a large file no time
        found = beside.submit(_identity, files)
        inner = [unpacked(name, data) for name, data in files]
        tables = [read_file(name, data, options) for name, data in inner]
    return as_frame([name for name, _ in inner], tables, options, found.result())


def _identity(files: list[tuple[str, bytes]]) -> Origin:
    checksums = [hashlib.sha256(data).hexdigest() for _, data in files]
    return Origin(
        name=", ".join(name for name, _ in files),
        sha256=hashlib.sha256(b"".join(data for _, data in files)).hexdigest() if files[1:] else checksums[0],
        credit=" ".join(dict.fromkeys(filter(None, map(credits_by_checksum().get, checksums)))) or None,
    )


def as_frame(
    names: list[str], tables: list[Table], options: ReadOptions, found: Origin
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The files' tables side by side, with a record of how they were written; and their cells, if they were kept."""
    frame, written, fractions = assemble(names, tables)
    notes = [(name, note) for name, table in zip(names, tables, strict=True) for note in table.notes]
    found = replace(
        found,
        format=" and ".join(dict.fromkeys(table.format for table in tables)),
        notes=tuple(f"{name}: {note}" if names[1:] else note for name, note in notes),
        has_header=all(table.names is not None for table in tables),
        options=options.given(),
    )
    record_origin(frame, found, tables[0].lines if isinstance(frame.index, pd.RangeIndex) else None, tables[0].row_word)
    marks = {table.decimal for table in tables} - {None}
    decimal = IN_DOUBT if len(marks) > 1 else next(iter(marks), None)
    record_plan(frame, Plan(dict.fromkeys(fractions, Column(unit=FRACTION)), decimal, options.na))
    return frame, written


def read_file(name: str, data: bytes, options: ReadOptions) -> Table:
    sort = file_type(name, data)
    if sort == "workbook":
        return _sheet_table(name, Workbook(name, data), options)
    if sort in READERS:
        return typed_table(read_typed(name, data, sort, options), sort, options)
    # Exporters give these endings to text too, but a table in text has separators and lines.
    if name.lower().endswith((".xlsx", ".xlsm", ".xls", ".ods")) and not re.search(rb"[,;\t].*[\r\n]", data[:10_000]):
        raise damaged(name)
    grid = TextGrid(name, data, options)
    return text_table(transposed(grid, options) if options.transpose else grid, options)


def text_table(grid: TextGrid, options: ReadOptions) -> Table:
    table = extract_table(grid, options)
    table.notes += dict.fromkeys(grid.notes)
    table.format = grid.format + (" with decimal commas" if table.decimal == "," else "")
    return table


def typed_table(stored: pd.DataFrame, sort: str, options: ReadOptions, rows_before: int = 0) -> Table:
    names = [tidy_text(str(column)) for column in stored.columns]
    if not isinstance(stored.index, pd.RangeIndex) or stored.index.name is not None:
        names = [*("" if level is None else str(level) for level in stored.index.names), *names]
        stored = stored.reset_index(allow_duplicates=True)
    stored.attrs = {key: value for key, value in stored.attrs.items() if key == CODES_KEY}
    stored.index = pd.RangeIndex(len(stored))
    written = stored.astype(object).map(cell_text, na_action="ignore").fillna("").astype(str) if options.echo else None
    described = f"{'an' if sort in ('SPSS', 'ARFF', 'R') else 'a'} {sort} file"
    return Table(stored, names, np.arange(len(stored)) + rows_before + 1, written, described, options.decimal)


def _sheet_table(name: str, book: Workbook, options: ReadOptions) -> Table:
    """The sheet that was asked for, or else the first with a table of numbers, which no cover sheet has."""
    tables: dict[str, Table] = {}
    failure = f"{name} has no sheet with a table."
    for title, grid in book.grids(options.sheet, options.na):
        try:
            turned = transposed(grid, options) if options.transpose else None
            table = extract_table(grid, options) if turned is None else text_table(turned, options)
        except NoTableError as error:
            is_only = options.sheet is not None or len(book.titles) == 1
            failure = str(error).replace("sheet", "Sheet", 1) if is_only else failure
            continue
        tables[title] = table
        if table.has_numbers and (table.names is not None or len(table.frame) > 2):
            break
    else:
        if not tables:
            raise NoTableError(failure)
        title, table = next(iter(tables.items()))
    table.format = book.format
    for position, column in enumerate(table.names or () if book.counts_from_1904 else ()):
        if DATE_NAME.fullmatch(column):
            table.frame.isetitem(position, table.frame.iloc[:, position].map(counted_from_1900))
    if others := [other for other in book.titles if other != title]:
        table.notes.insert(0, f'Read sheet "{title}". With --sheet you can choose {quoted(others, "or")}.')
    return table
