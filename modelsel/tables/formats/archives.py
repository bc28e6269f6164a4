"""A table inside a gzip, bzip2, xz or zip file."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from pathlib import PurePath

from modelsel.errors import InputError
from modelsel.phrases import listed
from modelsel.tables.formats.sources import not_a_table, require_room

MAX_UNPACKED_BYTES = 1_000_000_000

_OPENERS = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ": lzma.open} | {b"BZh%d1AY" % level: bz2.open for level in range(1, 10)}
_TABLE_ENDINGS = ".csv .tsv .dat .data .xlsx .xls .ods .parquet .dta .sav .sas7bdat .xpt .arff .rds .rda .rdata"


def unpacked(name: str, data: bytes) -> tuple[str, bytes]:
    """The name and contents of the file inside, or of this one if it is not compressed."""
    try:
        if data.startswith(b"PK\x03\x04"):
            return _from_zip(name, data)
        for signature, opener in _OPENERS.items():
            if data.startswith(signature):
                with opener(io.BytesIO(data)) as stream:  # type: ignore[operator]
                    _require_size(name, stream.seek(MAX_UNPACKED_BYTES + 1))  # seeking measures and keeps nothing
                    stream.seek(0)
                    return PurePath(name).stem, stream.read()
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(f"{name} is damaged or locked, and cannot be unpacked: {error}.") from None
    return name, data


def _from_zip(name: str, data: bytes) -> tuple[str, bytes]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    paths = [path for path in archive.namelist() if not path.endswith("/")]
    if "word/document.xml" in paths:
        raise not_a_table(name, "a Word document")
    if "content.xml" in paths or any(path.startswith("xl/") for path in paths):
        return name, data  # a workbook
    visible = [path for path in paths if not PurePath(path).name.startswith(".")]
    tables = [path for path in visible if PurePath(path).suffix.lower() in _TABLE_ENDINGS.split()] or visible
    if len(tables) != 1:
        raise InputError(f"{name} must hold one table, and it holds {listed(tables) or 'none'}. Unpack it first.")
    _require_size(name, archive.getinfo(tables[0]).file_size)
    with archive.open(tables[0]) as stream:
        return PurePath(tables[0]).name, stream.read(archive.getinfo(tables[0]).file_size + 1)


def _require_size(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{name} unpacks to more than {MAX_UNPACKED_BYTES / 1e9:g} GB, the limit for a compressed file. "
            "Unpack it first."
        )
    require_room(size, name)
