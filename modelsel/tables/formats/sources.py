"""Getting a source's bytes, and telling from them what sort of file it is."""

import difflib
import os
import re
import sys
from pathlib import Path
from typing import BinaryIO

from modelsel.errors import InputError
from modelsel.limits import require_memory
from modelsel.tables.formats.bundled import DATASETS, bundled_file

STANDARD_INPUT = "standard input"
OUT_OF_CORE = "Give --out-of-core, which reads a CSV or Parquet file in parts and needs the extra modelsel[dask]."

_CHUNK_BYTES = 1 << 24
# Text is held as read, as UTF-8 and as the parser's input before it becomes columns.
_MEMORY_PER_BYTE = 6
_READABLE = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "workbook",
    (b"PAR1",): "Parquet",
    (b"<stata_dta>", *(bytes([release, order, 1, 0]) for release in range(110, 116) for order in (1, 2))): "Stata",
    (b"$FL2", b"$FL3"): "SPSS",
    (b"HEADER RECORD*", bytes(12) + b"\xc2\xea\x81\x60"): "SAS",
    (b"X\n\0\0\0", b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n"): "R",
}
_READABLE_TEXT = {
    rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%[^\r\n]*+)*+@relation\s": "ARFF",
    rb"A\n[23]\n\d{6}\n(?:131840|197888)\n": "R",
}
_JCAMP = rb"(?is)(?:\xef\xbb\xbf)?\s*##TITLE\s*=.{0,2000}?##JCAMP"
# Folders in which a log says which of the Parquet files are current.
_TABLE_LOGS = {"_delta_log": "a Delta Lake", ".hoodie": "an Apache Hudi", "metadata/*.metadata.json": "an Iceberg"}
_UNREADABLE = {
    (b"%PDF",): "a PDF document",
    (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd"): "a compressed file",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF8"): "an image",
    (b"SQLite format",): "an SQLite database",
    (b"{\\rtf",): "a rich-text document",
}


def fetch(source: str | os.PathLike[str]) -> tuple[str, bytes]:
    """The name, without folders, and the contents of a file, a bundled data set or standard input ("-")."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A table is read from a path, not from {type(source).__name__}.")
    if source == "-":
        return STANDARD_INPUT, _read_within_memory(sys.stdin.buffer, STANDARD_INPUT)
    path = Path(os.path.expanduser(source))
    if source in DATASETS and not path.is_file():
        return bundled_file(str(source))
    try:
        if path.is_dir():
            refuse_versioned_table(path)
            raise InputError(f'"{source}" is a folder. Name a file in it.')
        require_room(path.stat().st_size, path.name)
        with path.open("rb") as stream:
            return path.name, stream.read() if path.is_file() else _read_within_memory(stream, path.name)
    except FileNotFoundError:
        raise InputError(f'There is no file "{source}".{_nearest_file(path)}') from None
    except OSError as error:
        raise InputError(f'"{source}" cannot be read: {error.strerror}.') from None


def refuse_versioned_table(folder: Path) -> None:
    for log, sort in _TABLE_LOGS.items():
        if any(any(place.glob(log)) for place in (folder, *folder.resolve().parents)):
            raise InputError(
                f'"{folder}" holds files of {sort} table, which keeps superseded rows beside current ones. '
                "Export the table to Parquet or CSV."
            )


def file_type(name: str, data: bytes) -> str:
    """The contents decide, since exporters often give text the ending .xls."""
    if not data:
        raise InputError(f"{name} is empty.")
    for signatures, description in _UNREADABLE.items():
        if data.startswith(signatures):
            raise not_a_table(name, description)
    if re.match(_JCAMP, data):
        raise not_a_table(name, "a JCAMP-DX spectrum")
    for start, sort in _READABLE_TEXT.items():
        if re.match(start, data):
            return sort
    return next((sort for signatures, sort in _READABLE.items() if data.startswith(signatures)), "text")


def not_a_table(name: str, description: str) -> InputError:
    return InputError(f"{name} is {description}, not a table. Give the table as CSV, xlsx, xls, ods or Parquet.")


def require_room(size: int, name: str) -> None:
    require_memory(_MEMORY_PER_BYTE * size, f"Reading {name}", OUT_OF_CORE)


def _read_within_memory(stream: BinaryIO, name: str) -> bytes:
    chunks: list[bytes] = []
    while chunk := stream.read(_CHUNK_BYTES):
        chunks.append(chunk)
        require_room(sum(map(len, chunks)), name)
    return b"".join(chunks)


def _nearest_file(path: Path) -> str:
    neighbours = os.listdir(path.parent) if os.access(path.parent, os.R_OK) else []
    nearest = difflib.get_close_matches(path.name, [*neighbours, *DATASETS], n=1, cutoff=0.75)
    return f' Did you mean "{nearest[0]}"?' if nearest else ""
