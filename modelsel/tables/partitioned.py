"""Tables too large for memory, as partitions that Dask can read a chunk at a time."""

import csv
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from modelsel.errors import InputError
from modelsel.limits import usable_memory
from modelsel.tables.columns.kinds import column_kinds
from modelsel.tables.formats.bundled import DATASETS
from modelsel.tables.provenance import Origin, decimal_mark
from modelsel.tables.reader import read_table
from modelsel.tables.values.numerals import MISSING_MARKS

LARGEST_IN_MEMORY = 1e9
HEAD_ROWS = 10_000
CHUNK_CELLS = 2_000_000
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
PARQUET_SUFFIXES = (".parquet", ".pq")

Chunks = Callable[[Any, list[str]], Iterator[pd.DataFrame]]


@dataclass(frozen=True)
class TableSource:
    """Files and the options for reading them, before it is decided whether they go into memory."""

    paths: Sequence[Any]
    reading: dict[str, Any] = field(default_factory=dict)

    def read(self) -> pd.DataFrame:
        return read_table(list(self.paths), **self.reading)

    @property
    def is_folder(self) -> bool:
        # A bundled name means the bundled table, even beside a folder of that name.
        return len(self.paths) == 1 and self.paths[0] not in ("", *DATASETS) and os.path.isdir(self.paths[0])

    @property
    def files(self) -> list[Path]:
        """The parts, in name order, if they are all CSV or all Parquet; else none."""
        path = Path(self.paths[0])
        found = path.rglob("*") if self.is_folder else [path]
        files = sorted(f for f in found if os.path.isfile(f) and (f == path or not f.name.startswith((".", "_"))))
        suffixes = {file.suffix.lower() for file in files}
        uniform = suffixes <= set(TEXT_SUFFIXES) or suffixes <= set(PARQUET_SUFFIXES)
        return files if uniform and len(self.paths) == 1 else []

    @property
    def is_large(self) -> bool:
        size = sum(file.stat().st_size for file in self.files)
        return size > min(LARGEST_IN_MEMORY, usable_memory() / 8) and find_spec("dask") is not None


@dataclass(frozen=True, eq=False)
class Partitions:
    """`chunks(part, columns)` yields a part's rows. `head`, the first rows, decides what each column is."""

    parts: Callable[[list[str]], list[Any]]
    chunks: Chunks
    head: pd.DataFrame
    origin: Origin


def is_dask_frame(data: Any) -> bool:
    return hasattr(data, "to_delayed") and hasattr(data, "columns")


def open_partitions(data: Any) -> Partitions:
    if find_spec("dask") is None:
        raise InputError("Data past memory needs Dask. Install modelsel with its dask extra.")
    if is_dask_frame(data):
        return _from_dask(data, Origin(format="a Dask DataFrame"))
    if not isinstance(data, TableSource) or not (files := data.files):
        named = (
            f"{' with '.join(map(str, data.paths))} is none of these"
            if isinstance(data, TableSource)
            else "this is none of these"
        )
        raise InputError(
            "Out of core, modelsel reads a Dask DataFrame, one CSV or Parquet file, or a folder that holds only "
            f"CSV or only Parquet files; {named}."
        )
    name = Path(data.paths[0]).resolve().name
    if files[0].suffix.lower() in PARQUET_SUFFIXES:
        return _from_parquet(files, Origin(name, format="Parquet, read out of core"))
    return _from_text(files, data.reading, Origin(name, format="delimited text, read out of core"))


def _head(frames: Iterator[pd.DataFrame]) -> pd.DataFrame:
    taken: list[pd.DataFrame] = []
    for frame in frames:
        taken.append(frame.head(HEAD_ROWS).copy())
        if sum(map(len, taken)) >= HEAD_ROWS:
            break
    if not sum(map(len, taken)):
        raise InputError("The data has no rows.")
    return pd.concat([frame for frame in taken if len(frame)], ignore_index=True).head(HEAD_ROWS)


def _slices(frame: pd.DataFrame, columns: list[str]) -> Iterator[pd.DataFrame]:
    step = max(CHUNK_CELLS // len(columns), 1)
    for start in range(0, len(frame), step):
        yield frame.iloc[start : start + step]


def _from_dask(frame: Any, origin: Origin) -> Partitions:
    if frame.columns.inferred_type != "string":
        frame = frame.rename(columns=str)
    firsts = (frame.partitions[i].map_partitions(pd.DataFrame.head, HEAD_ROWS) for i in range(frame.npartitions))
    head = _head(first.compute() for first in firsts)
    return Partitions(lambda columns: list(frame[columns].to_delayed()), _slices, head, origin)


def _row_group(part: tuple[str, int], columns: list[str] | None) -> Iterator[pd.DataFrame]:
    """In batches, since one row group can be most of a file."""
    import pyarrow.parquet as pq

    with pq.ParquetFile(part[0], buffer_size=1 << 18, pre_buffer=False) as file:
        size = max(CHUNK_CELLS // len(columns or file.schema_arrow.names), 1)
        for batch in file.iter_batches(size, [part[1]], columns, use_threads=False):
            yield batch.to_pandas(use_threads=False)


def _from_parquet(files: list[Path], origin: Origin) -> Partitions:
    import pyarrow as pa
    import pyarrow.parquet as pq

    parts, names = [], None
    for file in files:
        try:
            metadata = pq.read_metadata(file)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{file.name} is not a readable Parquet file.") from error
        if (names := names or metadata.schema.names) != metadata.schema.names:
            raise InputError(f"{file.name} and {files[0].name} have different columns.")
        parts += [(str(file.resolve()), group) for group in range(metadata.num_row_groups)]
    head = _head(chunk for part in parts for chunk in _row_group(part, None))
    return Partitions(lambda _: list(parts), _row_group, head, origin)


def _from_text(files: list[Path], reading: dict[str, Any], origin: Origin) -> Partitions:
    """Dask needs a plain file, so the ordinary reader's view of the first lines has to agree with that."""
    import dask.dataframe as dd

    with files[0].open("rb") as stream:
        lines = stream.readlines(4_000_000)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, files[0].name).write_bytes(b"".join(lines))
        first = read_table(Path(folder, files[0].name), **reading)
    encoding, names = reading.get("encoding", "utf-8"), first.columns.tolist()
    header = lines[0].splitlines()[0].decode(encoding, "replace").lstrip("\ufeff")
    splits = {sep: [name.strip() for name in next(csv.reader([header], delimiter=sep), [])] for sep in ",;\t|"}
    separator = next((sep for sep, found in splits.items() if found[-len(names) :] == names), None)
    if separator is None or len(first) != sum(bool(line.strip()) for line in lines) - 1:
        raise InputError(
            f"Out of core, {files[0].name} must be a plain UTF-8 table: a header on its first line, then one row "
            "on each line. Save it that way, or as Parquet."
        )
    for file in files[1:]:
        with file.open("rb") as stream:
            if stream.readline().strip() != lines[0].strip():
                raise InputError(f"{file.name} and {files[0].name} have different headers.")
    kinds = zip(names, column_kinds(first), first.dtypes, strict=True)
    text = {name: object for name, kind, dtype in kinds if dtype.kind not in "fiu" or kind == "empty"}
    labels = [f"row label {k}" for k in range(len(splits[separator]) - len(names))]
    missing = [*sorted(MISSING_MARKS), *reading.get("na", ())]
    frame = dd.read_csv(
        [str(file.resolve()) for file in files],
        blocksize="32MB",
        sep=separator,
        decimal=decimal_mark(first) or ".",
        encoding=encoding,
        header=0,
        names=labels + names,
        dtype=dict.fromkeys(labels, object) | dict.fromkeys(names, "float64") | text,
        keep_default_na=False,
        na_values={name: [v for v in missing if name not in text or not _has_level(first[name], v)] for name in names},
        sample=False,
    )
    return replace(_from_dask(frame[names], origin), head=first.reset_index(drop=True).head(HEAD_ROWS))


def _has_level(column: pd.Series, value: str) -> bool:
    return bool((column == value).any())
