"""R's own files: a data frame or a matrix, in .rds or .RData."""

import warnings
from collections.abc import Mapping
from typing import Any
from zoneinfo import available_timezones

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.phrases import listed
from modelsel.tables.options import ReadOptions


def read_r(name: str, data: bytes, options: ReadOptions) -> pd.DataFrame:
    """The file's only data frame or matrix, or the one that `options.table` counts to."""
    from rdata import conversion, parser

    classes: dict[Any, Any] = {
        **conversion.DEFAULT_CLASS_MAP,
        "Date": lambda days, _: pd.to_datetime(pd.Series(days), unit="D"),
        "POSIXct": _times,
        "factor": _factor,
        "ordered": _factor,
        "integer64": _integers,
        "ts": lambda values, _: values,
    }
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # one for each class such as a tibble's
        parsed = parser.parse_data(data, extension=".rda" if data.startswith(b"RD") else ".rds")
        stored = _converter(classes, options.encoding or "utf-8").convert(parsed)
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


def _converter(classes: Mapping[Any, Any], encoding: str) -> Any:
    from rdata import conversion, parser

    class Converter(conversion.SimpleConverter):
        def _convert_next(self, data: Any) -> Any:
            """The library holds a list by its names, which loses one of two columns that share a name."""
            item = getattr(data, "object", data)
            if item.info.type is parser.RObjectType.VEC and item.info.object:
                attributes = conversion.convert_attrs(item, self._convert_next)
                if "data.frame" in attributes.get("class", ()):
                    return _data_frame(list(map(self._convert_next, item.value)), attributes)
            return super()._convert_next(data)

    return Converter(classes, default_encoding=encoding)


def _times(seconds: Any, attributes: Mapping[str, Any]) -> pd.Series:
    """On the clock of their own zone. Those with none were shown on their maker's clock, which is not saved."""
    times = pd.to_datetime(pd.Series(seconds), unit="s")
    zone = str(next(iter(attributes.get("tzone", ())), ""))
    return times.dt.tz_localize("UTC").dt.tz_convert(zone) if zone in available_timezones() - {"UTC"} else times


def _factor(codes: Any, attributes: Mapping[str, Any]) -> pd.Categorical:
    """A level that is NA, as addNA makes, is missing."""
    levels = list(attributes["levels"])
    values = [levels[code - 1] if code > 0 else None for code in np.ma.filled(codes, 0).tolist()]
    return pd.Categorical(values, [level for level in levels if level is not None], "ordered" in attributes["class"])


def _integers(doubles: Any, _: Mapping[str, Any]) -> pd.Series:
    """bit64 keeps each integer's bits in a double, and the least integer stands for NA."""
    integers = np.ascontiguousarray(np.ma.getdata(doubles), dtype=np.float64).view(np.int64)
    return pd.Series(pd.arrays.IntegerArray(integers, integers == np.iinfo(np.int64).min))


def _data_frame(columns: list[Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    """A matrix that stands as one column, as spectra do, is spread out."""
    parts = [
        _matrix(values, f"{name}.") if values.ndim == 2 else pd.Series(values, name=str(name))
        for name, values in zip(attributes["names"], columns, strict=True)
    ]
    frame, labels = pd.concat([part.reset_index(drop=True) for part in parts], axis="columns"), attributes["row.names"]
    return frame.set_axis(labels.tolist()) if labels.dtype.kind == "U" else frame


def _matrix(values: Any, prefix: str) -> pd.DataFrame:
    frame = pd.DataFrame(values) if isinstance(values, np.ndarray) else values.to_pandas().rename_axis(index=None)
    names = frame.columns + 1 if isinstance(frame.columns, pd.RangeIndex) else frame.columns
    return frame.set_axis([f"{prefix}{name}" for name in names], axis="columns")
