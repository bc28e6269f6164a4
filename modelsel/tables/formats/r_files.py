"""R's rds and RData files."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.phrases import listed
from modelsel.tables.options import ReadOptions


def read_r(name: str, data: bytes, options: ReadOptions) -> pd.DataFrame:
    """The file's only data frame or matrix, or the one that `options.table` counts to."""
    from rdata import conversion, parser

    classes: dict[Any, Any] = {"data.frame": _data_frame, "Date": _dates, "POSIXct": _times, "ts": _bare}
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # one for each class such as a tibble's
        parsed = parser.parse_data(data, extension=".rda" if data.startswith(b"RD") else ".rds")
        stored = conversion.convert(
            parsed, {**conversion.DEFAULT_CLASS_MAP, **classes}, default_encoding=options.encoding or "utf-8"
        )
    objects = stored if isinstance(stored, dict) else {name: stored}
    tables = {title: table for title, table in objects.items() if getattr(table, "ndim", 0) == 2}
    if not tables:
        raise InputError(f"{name} holds no data frame or matrix.")
    number = options.table or int(len(tables) == 1)
    if not isinstance(number, int) or not 1 <= number <= len(tables):
        choices = listed([f'{at} ("{title}")' for at, title in enumerate(tables, 1)], 8, "or")
        raise InputError(f"Choose one of the tables in {name} with --table: {choices}.")
    table = list(tables.values())[number - 1]
    return table if isinstance(table, pd.DataFrame) else _matrix(table, "" if hasattr(table, "dims") else "V")


def _data_frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    """A matrix that stands as one column, as spectra do, is spread out."""
    parts = [
        _matrix(values, f"{name}.") if values.ndim == 2 else pd.Series(values, name=str(name))
        for name, values in columns.items()
    ]
    frame, labels = pd.concat([part.reset_index(drop=True) for part in parts], axis="columns"), attributes["row.names"]
    return frame.set_axis(labels.tolist()) if labels.dtype.kind == "U" else frame


def _matrix(values: Any, prefix: str) -> pd.DataFrame:
    frame = pd.DataFrame(values) if isinstance(values, np.ndarray) else values.to_pandas().rename_axis(index=None)
    names = frame.columns + 1 if isinstance(frame.columns, pd.RangeIndex) else frame.columns
    return frame.set_axis([f"{prefix}{name}" for name in names], axis="columns")


def _bare(values: Any, _: Mapping[str, Any]) -> Any:
    return values


def _dates(days: Any, _: Mapping[str, Any]) -> pd.Series:
    return pd.to_datetime(pd.Series(days), unit="D")


def _times(seconds: Any, _: Mapping[str, Any]) -> pd.Series:
    return pd.to_datetime(pd.Series(seconds), unit="s")
