"""Tables too large for memory, as parts that Dask can read one at a time."""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from modelsel.errors import InputError
from modelsel.limits import usable_memory
from modelsel.tables.blocks import Block, RowGroup, row_groups, text_blocks
from modelsel.tables.columns.plan import Plan
from modelsel.tables.columns.reading import missing_numbers
from modelsel.tables.columns.settling import find_sentinels, settle
from modelsel.tables.formats.bundled import DATASETS
from modelsel.tables.formats.sources import refuse_versioned_table
from modelsel.tables.options import ReadOptions, checked_options
from modelsel.tables.provenance import Origin, origin
from modelsel.tables.reader import for_plan, read_table

LARGEST_IN_MEMORY = 1e9
HEAD_ROWS = 10_000
CHUNK_CELLS = 2_000_000
TEXT_SUFFIXES = {".csv", ".tsv", ".txt"}
PARQUET_SUFFIXES = {".parquet", ".pq"}

Chunks = Callable[[Any, list[str], Plan], Iterator[pd.DataFrame]]


@dataclass(frozen=True)
class TableSource:
    """Files and the options for reading them, before it is decided whether they go into memory."""

    paths: Sequence[Any]
    reading: dict[str, Any] = field(default_factory=dict)

    def read(self) -> pd.DataFrame:
        return read_table(list(self.paths), **self.reading)

    @property
    def path(self) -> Path:
        return Path(os.path.expanduser(self.paths[0]))

    @property
    def is_folder(self) -> bool:
        # A bundled name means the bundled table, even beside a folder of that name.
        return len(self.paths) == 1 and self.paths[0] not in ("", *DATASETS) and os.path.isdir(self.path)

    @property
    def files(self) -> list[Path]:
        """The parts, in name order, if they are all CSV or all Parquet; else none. Hidden ones are no parts."""
        found = self.path.rglob("*") if self.is_folder else [self.path]
        shown = (f for f in found if not any(part.startswith((".", "_")) for part in f.relative_to(self.path).parts))
        files = sorted(filter(os.path.isfile, shown))
        suffixes = {file.suffix.lower() for file in files}
        return files if len(self.paths) == 1 and (suffixes <= TEXT_SUFFIXES or suffixes <= PARQUET_SUFFIXES) else []

    @property
    def is_large(self) -> bool:
        size = sum(file.stat().st_size for file in self.files)
        return size > min(LARGEST_IN_MEMORY, usable_memory() / 8) and find_spec("dask") is not None


@dataclass(frozen=True, eq=False)
class Partitions:
    """`chunks(part, columns, plan)` yields a part's cells for the plan to read, which is learnt from `head`."""

    parts: Callable[[list[str]], list[Any]]
    chunks: Chunks
    head: pd.DataFrame
    origin: Origin


def is_dask_frame(data: Any) -> bool:
    return hasattr(data, "to_delayed") and hasattr(data, "columns")


def open_partitions(data: Any) -> Partitions:
    if isinstance(data, TableSource) and data.is_folder:
        for folder in sorted({data.path, *(file.parent for file in data.files)}):
            refuse_versioned_table(folder)
    if find_spec("dask") is None:
        raise InputError("Data past memory needs Dask. Install modelsel with its dask extra.")
    if is_dask_frame(data):
        return _from_dask(data if data.columns.inferred_type == "string" else data.rename(columns=str))
    if isinstance(data, TableSource) and data.files:
        return _from_files(data)
    named = " with ".join(map(str, data.paths)) if isinstance(data, TableSource) else "this"
    raise InputError(
        "Out of core, modelsel reads a Dask DataFrame, one CSV or Parquet file, or a folder that holds only "
        f"CSV or only Parquet files; {named} is none of these."
    )


def _head(frames: Iterator[pd.DataFrame]) -> pd.DataFrame:
    taken: list[pd.DataFrame] = []
    for frame in filter(len, frames):
        taken.append(frame)
        if sum(map(len, taken)) >= HEAD_ROWS:
            break
    if not taken:
        raise InputError("The data has no rows.")
    head = pd.concat(taken, ignore_index=len(taken) > 1 and taken[0].index.dtype.kind in "iu")  # labels may be dates
    head.attrs = taken[0].attrs
    return head


def _from_dask(frame: Any) -> Partitions:
    firsts = (frame.partitions[i].map_partitions(pd.DataFrame.head, HEAD_ROWS) for i in range(frame.npartitions))
    head = _head(first.compute() for first in firsts)
    source = Origin(format="a Dask DataFrame")
    return Partitions(lambda columns: list(frame[columns].to_delayed()), _slices, head, source)


def _slices(frame: pd.DataFrame, columns: list[str], _: Plan) -> Iterator[pd.DataFrame]:
    step = max(CHUNK_CELLS // len(columns), 1)
    return (frame.iloc[start : start + step] for start in range(0, len(frame), step))


def _from_files(source: TableSource) -> Partitions:
    files, options, checksum = source.files, checked_options(**source.reading), hashlib.sha256()
    if options.transpose:
        raise InputError("--transpose needs the whole table in memory, so it cannot be read out of core.")
    split = row_groups if files[0].suffix.lower() in PARQUET_SUFFIXES else text_blocks
    parts = []
    for file in files:
        name = file.relative_to(source.path if source.is_folder else file.parent)
        # A folder such as year=2020 holds a column that its files leave out.
        keys = dict(unquote(folder).split("=", 1) for folder in name.parts[:-1] if "=" in folder)
        parts += [(piece, keys) for piece in split(file.resolve(), str(name), options, checksum)]
    chunks = partial(_file_chunks, options)
    head = settle(_head(chunk for part in parts for chunk in chunks(part, [], Plan())))
    described = f"{origin(head).format}, read out of core"
    found = replace(origin(head), name=source.path.resolve().name, sha256=checksum.hexdigest(), format=described)
    return Partitions(lambda _: list(parts), chunks, head, found)


def _file_chunks(
    options: ReadOptions, part: tuple[Block | RowGroup, dict[str, str]], columns: list[str], plan: Plan
) -> Iterator[pd.DataFrame]:
    piece, keys = part
    for chunk in piece.chunks(for_plan(options, plan), columns, CHUNK_CELLS):
        for key in (key for key in keys if key not in chunk.columns):
            chunk[key] = None if keys[key] == "__HIVE_DEFAULT_PARTITION__" else keys[key]
        if lacking := [column for column in columns if column not in chunk.columns]:
            raise InputError(f'{piece.name} has no column "{lacking[0]}", as the first rows have.')
        if columns and "" not in plan.na:
            _refuse_new_codes(piece.name, chunk[columns], plan)
        yield chunk


def _refuse_new_codes(name: str, chunk: pd.DataFrame, plan: Plan) -> None:
    for position, codes in find_sentinels(chunk).items():
        column = chunk.iloc[:, position]
        for code in set(codes) - {*plan[column.name].missing, *missing_numbers(plan.na, plan.decimal)}:
            if (column == code).sum() > 1:
                raise InputError(
                    f'{name}: In column "{column.name}", {code:g} lies far from all other values, and the first rows '
                    f'lack it. Give --na {code:g} if it means missing, or --na "" if it is data.'
                )
