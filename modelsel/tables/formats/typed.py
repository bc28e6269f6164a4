"""Parquet, Stata, SPSS, SAS, ARFF and R files, whose columns come with names and types."""

import io
import re
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.limits import require_memory
from modelsel.phrases import listed
from modelsel.tables.formats.dictionaries import from_arrow
from modelsel.tables.formats.sources import OUT_OF_CORE
from modelsel.tables.options import ReadOptions

_ARFF_DATE = re.compile(r"""^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*""", re.IGNORECASE | re.MULTILINE)


def read_typed(name: str, data: bytes, sort: str, options: ReadOptions) -> pd.DataFrame:
    """`sort` is one of `READERS`."""
    if options.transpose:
        raise InputError(f"--transpose is for text and workbooks. The columns of {name} have types of their own.")
    try:
        stored = READERS[sort](name, data, options)
    except ImportError as error:
        raise InputError(f"{name} needs {error.name}: pip install 'modelsel[{sort.lower()}]'.") from None
    except (InputError, MemoryError):
        raise
    except UnicodeDecodeError:
        raise InputError(f"The text in {name} is not {options.encoding or 'UTF-8'}. Give its --encoding.") from None
    except Exception as error:  # on damaged bytes, these libraries raise errors of many sorts
        if sort == "R":
            raise InputError(
                f"{name} is damaged, or holds what cannot be read outside R, such as a function or a list column. "
                "Save the data frame alone with saveRDS, or with write.csv."
            ) from None
        raise InputError(f"{name} is a damaged {sort} file: {str(error).strip()}") from None
    if stored.empty:
        raise InputError(f"{name} has no rows of data.")
    return stored


def _parquet(name: str, data: bytes, _: ReadOptions) -> pd.DataFrame:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
    about = file.metadata
    unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    # It is held once by Arrow and once by pandas.
    require_memory(2 * max(unpacked, 8 * about.num_rows * about.num_columns), f"Reading {name}", OUT_OF_CORE)
    return from_arrow(file.read())


def _stata(name: str, data: bytes, _: ReadOptions) -> pd.DataFrame:
    from pyreadstat import read_dta

    # pandas knows more of Stata's dates, but refuses a label that two codes share.
    codes = pd.read_stata(io.BytesIO(data), convert_categoricals=False)
    return _with_levels(codes, read_dta(io.BytesIO(data), metadataonly=True)[1])


def _spss(name: str, data: bytes, options: ReadOptions) -> pd.DataFrame:
    from pyreadstat import read_sav

    about = read_sav(io.BytesIO(data), metadataonly=True, encoding=options.encoding)[1]
    require_memory(32.0 * (about.number_rows or 0) * len(about.column_names), f"Reading {name}", OUT_OF_CORE)
    return _with_levels(read_sav(io.BytesIO(data), encoding=options.encoding)[0], about)


def _sas(name: str, data: bytes, options: ReadOptions) -> pd.DataFrame:
    from pyreadstat import read_xport

    if data.startswith(b"HEADER RECORD"):
        return read_xport(io.BytesIO(data), encoding=options.encoding, dates_as_pandas_datetime=True)[0]
    return pd.read_sas(io.BytesIO(data), format="sas7bdat", encoding=options.encoding or "infer")


def _arff(name: str, data: bytes, options: ReadOptions) -> pd.DataFrame:
    import arff

    # The library knows no dates. As text, they are read like those of any other file.
    stored = arff.loads(_ARFF_DATE.sub(r"\1string", data.decode(options.encoding or "utf-8-sig")))
    frame = pd.DataFrame(stored["data"], columns=[column for column, _ in stored["attributes"]])
    levels = {column: pd.CategoricalDtype(sort) for column, sort in stored["attributes"] if isinstance(sort, list)}
    return frame.astype(levels)


def _with_levels(codes: pd.DataFrame, about: Any) -> pd.DataFrame:
    """Value labels are levels, in the order of their codes. A scale with labels at only some values stays numbers."""
    for name, labels in about.variable_value_labels.items():
        used = sorted(codes[name].dropna().unique())
        levels = [labels.get(code, code) for code in used]
        if all(isinstance(level, str) for level in levels):
            dtype = pd.CategoricalDtype([*dict.fromkeys(levels)], ordered=about.variable_measure[name] == "ordinal")
            codes[name] = codes[name].map(dict(zip(used, levels, strict=True))).astype(dtype)
    return codes


def read_r(name: str, data: bytes, options: ReadOptions) -> pd.DataFrame:
    """The file's only data frame or matrix, or the one that `options.table` counts to."""
    from rdata import conversion, parser

    classes: dict[Any, Any] = {
        **conversion.DEFAULT_CLASS_MAP,
        "data.frame": _data_frame,
        "Date": lambda days, _: pd.to_datetime(pd.Series(days), unit="D"),
        "POSIXct": lambda seconds, _: pd.to_datetime(pd.Series(seconds), unit="s"),
        "ts": lambda values, _: values,
    }
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # one for each class such as a tibble's
        parsed = parser.parse_data(data, extension=".rda" if data.startswith(b"RD") else ".rds")
        stored = conversion.convert(parsed, classes, default_encoding=options.encoding or "utf-8")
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


READERS: dict[str, Callable[[str, bytes, ReadOptions], pd.DataFrame]] = {
    "Parquet": _parquet,
    "Stata": _stata,
    "SPSS": _spss,
    "SAS": _sas,
    "ARFF": _arff,
    "R": read_r,
}
