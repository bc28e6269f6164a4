"""Parquet files, whose columns come with names and types."""

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.limits import require_memory
from modelsel.tables.columns.cleaning import clean_columns
from modelsel.tables.formats.sources import OUT_OF_CORE
from modelsel.tables.layout.extraction import Table
from modelsel.tables.options import ReadOptions
from modelsel.tables.values.distinct import cell_text, tidy_text


def read_parquet(name: str, data: bytes, options: ReadOptions, keep_written: bool) -> Table:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(f"{name} is a Parquet file, which needs pyarrow: pip install 'modelsel[parquet]'.") from None
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        about = file.metadata
        unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        # It is held once by Arrow and once by pandas.
        require_memory(2 * max(unpacked, 8 * about.num_rows * about.num_columns), f"Reading {name}", OUT_OF_CORE)
        stored = file.read().to_pandas()
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{name} is a damaged Parquet file: {error}") from None
    if stored.empty:
        raise InputError(f"{name} has no rows of data.")

    names = [tidy_text(str(column)) for column in stored.columns]
    if not isinstance(stored.index, pd.RangeIndex) or stored.index.name is not None:
        names = [*("" if level is None else str(level) for level in stored.index.names), *names]
        stored = stored.reset_index(allow_duplicates=True)
    stored.attrs, stored.index = {}, pd.RangeIndex(len(stored))
    frame, notes = clean_columns(stored, names, options.decimal, options.na)
    written = stored.astype(object).map(cell_text, na_action="ignore").fillna("").astype(str) if keep_written else None
    return Table(frame, names, np.arange(len(frame)) + 1, written, options.decimal, "a Parquet file", notes)
