"""Parquet, Stata, SPSS, SAS, ARFF and R files, whose columns come with names and types."""

import io
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from modelsel.errors import InputError
from modelsel.limits import require_memory
from modelsel.tables.columns.amounts import record_codes
from modelsel.tables.formats.arff import read_arff
from modelsel.tables.formats.dictionaries import from_arrow
from modelsel.tables.formats.r_data import read_r
from modelsel.tables.formats.sources import OUT_OF_CORE
from modelsel.tables.options import ReadOptions
from modelsel.tables.values.distinct import cell_text

# SPSS's and SAS's formats for a length of time, which is stored in seconds.
_DURATION = re.compile(r"(?:[DM]?TIME|HHMM|MMSS|HOUR)[\d.]*", re.IGNORECASE)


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
    return _with_levels(_with_durations(partial(read_sav, encoding=options.encoding), data), about)


def _sas(name: str, data: bytes, options: ReadOptions) -> pd.DataFrame:
    from pyreadstat import read_xport

    if data.startswith(b"HEADER RECORD"):
        return _with_durations(partial(read_xport, encoding=options.encoding, dates_as_pandas_datetime=True), data)
    return pd.read_sas(io.BytesIO(data), format="sas7bdat", encoding=options.encoding or "infer")


def _arff(name: str, data: bytes, options: ReadOptions) -> pd.DataFrame:
    return read_arff(data.decode(options.encoding or "utf-8-sig"))


def _with_durations(read: Callable[..., Any], data: bytes) -> pd.DataFrame:
    """As seconds. The library would make times of day of them, which wrap at 24 hours."""
    frame, about = read(io.BytesIO(data))
    if names := [name for name, form in about.original_variable_types.items() if _DURATION.fullmatch(form or "")]:
        frame[names] = read(io.BytesIO(data), usecols=names, disable_datetime_conversion=True)[0][names]
    return frame


def _with_levels(codes: pd.DataFrame, about: Any) -> pd.DataFrame:
    """Value labels are levels, in the order of their codes. A column stays numbers if it is declared a scale, has
    labels at only some values, or has labels that only spell its numbers."""
    behind = {}
    for name, labels in about.variable_value_labels.items():
        used = sorted(codes[name].dropna().unique())
        levels = [labels.get(code, code) for code in used]
        are_spelt = all(str(level).strip() == cell_text(code) for code, level in zip(used, levels, strict=True))
        is_scale = about.variable_measure[name] == "scale" or are_spelt
        if all(isinstance(level, str) for level in levels) and not (is_scale and codes[name].dtype.kind in "iuf"):
            dtype = pd.CategoricalDtype([*dict.fromkeys(levels)], ordered=about.variable_measure[name] == "ordinal")
            if codes[name].dtype.kind in "iuf":
                behind[name] = dict(zip(levels, map(float, used), strict=True))
            codes[name] = codes[name].map(dict(zip(used, levels, strict=True))).astype(dtype)
    record_codes(codes, behind)
    return codes


READERS: dict[str, Callable[[str, bytes, ReadOptions], pd.DataFrame]] = {
    "Parquet": _parquet,
    "Stata": _stata,
    "SPSS": _spss,
    "SAS": _sas,
    "ARFF": _arff,
    "R": read_r,
}
