"""The one reader that every command shares."""

import hashlib
import io
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.tables.bundled import DATASETS, bundled_file, credits_by_checksum
from modelsel.tables.provenance import Origin, record_origin


def _read(source: Any, **parsing: Any) -> pd.DataFrame:
    path = Path(source[0] if isinstance(source, list | tuple) else source)
    if not path.is_file() and str(path) not in DATASETS:
        raise InputError(f'There is no file "{path}".')
    name, data = (path.name, path.read_bytes()) if path.is_file() else bundled_file(str(path))
    if name.endswith(".xlsx"):
        frame, form = pd.read_excel(io.BytesIO(data), engine="calamine", **parsing), "an Excel workbook"
    else:
        frame, form = pd.read_csv(io.BytesIO(data), float_precision="round_trip", **parsing), "comma-separated text"
    sha256 = hashlib.sha256(data).hexdigest()
    found = Origin(name, sha256, form, credit=credits_by_checksum().get(sha256))
    record_origin(frame, found, np.arange(len(frame)) + 2, ".")
    return frame


def read_table(source: Any, *more_sources: Any, **options: Any) -> pd.DataFrame:
    return _read(source)


def read_cells(source: Any, *more_sources: Any, **options: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    return _read(source), _read(source, dtype=str, keep_default_na=False)


def load_dataset(name: str) -> pd.DataFrame:
    return _read(name)
