"""Parquet, Stata, SPSS and SAS files, whose columns come with names and types."""

import io
from collections.abc import Callable

import pandas as pd

from modelsel.errors import InputError
from modelsel.limits import require_memory
from modelsel.tables.formats.sources import OUT_OF_CORE


def read_typed(name: str, data: bytes, sort: str) -> pd.DataFrame:
    """`sort` is one of `READERS`."""
    try:
        stored = READERS[sort](name, data)
    except ImportError as error:
        raise InputError(f"{name} needs {error.name}: pip install 'modelsel[{sort.lower()}]'.") from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # on damaged bytes, these libraries raise errors of many sorts
        raise InputError(f"{name} is a damaged {sort} file: {str(error).strip()}") from None
    if stored.empty:
        raise InputError(f"{name} has no rows of data.")
    return stored


def _parquet(name: str, data: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
    about = file.metadata
    unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    # It is held once by Arrow and once by pandas.
    require_memory(2 * max(unpacked, 8 * about.num_rows * about.num_columns), f"Reading {name}", OUT_OF_CORE)
    return file.read().to_pandas()


def _stata(name: str, data: bytes) -> pd.DataFrame:
    return _with_levels(*(pd.read_stata(io.BytesIO(data), convert_categoricals=labels) for labels in (False, True)))


def _spss(name: str, data: bytes) -> pd.DataFrame:
    from pyreadstat import read_sav

    about = read_sav(io.BytesIO(data), metadataonly=True)[1]
    require_memory(32.0 * (about.number_rows or 0) * len(about.column_names), f"Reading {name}", OUT_OF_CORE)
    codes = read_sav(io.BytesIO(data))[0]
    labelled = {column: codes[column].replace(labels) for column, labels in about.variable_value_labels.items()}
    return _with_levels(codes, codes.assign(**labelled))


def _sas(name: str, data: bytes) -> pd.DataFrame:
    if not data.startswith(b"HEADER RECORD"):
        return pd.read_sas(io.BytesIO(data), format="sas7bdat", encoding="infer")
    # pandas reads a transport file's zero as the least number that the format has.
    return pd.read_sas(io.BytesIO(data), format="xport", encoding="latin-1").replace(16.0**-65, 0.0)


def _with_levels(codes: pd.DataFrame, labelled: pd.DataFrame) -> pd.DataFrame:
    """Value labels are levels, in the order of their codes. A scale with labels at only some values stays numbers."""
    for name in codes.columns[codes.dtypes != labelled.dtypes].union(codes.select_dtypes(exclude="number").columns):
        levels = labelled[name][codes[name].dropna().sort_values().index].unique().tolist()
        if all(isinstance(level, str) for level in levels) and not codes[name].equals(labelled[name]):
            codes[name] = pd.Categorical(labelled[name].astype(object), levels)
    return codes


READERS: dict[str, Callable[[str, bytes], pd.DataFrame]] = {
    "Parquet": _parquet,
    "Stata": _stata,
    "SPSS": _spss,
    "SAS": _sas,
}
