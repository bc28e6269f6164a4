"""The door that every analysis enters by: data and keywords in, a study out."""

import os
from typing import Any

from modelsel import progress
from modelsel.options.shared import Options
from modelsel.resampling.parallel import one_blas_thread
from modelsel.study.preprocessing import preprocessed
from modelsel.study.study import Study, study_in_memory
from modelsel.tables.formats.dictionaries import from_dask
from modelsel.tables.partitioned import TableSource, is_dask_frame


def prepare(data: Any, response: Any, options: Options) -> Study:
    progress.announce("Reading the data")
    data = TableSource([data]) if isinstance(data, str | os.PathLike) else data
    data = from_dask(data) if is_dask_frame(data) else data
    streamed = options.out_of_core or is_dask_frame(data)
    if isinstance(data, TableSource) and not streamed:
        streamed = bool(data.is_folder and data.files) or (data.is_large and not options.needing_memory)
        data = data if streamed else data.read()
    with one_blas_thread():
        if not streamed:
            return preprocessed(study_in_memory(data, response, options))
        from modelsel.streaming.study import streamed_study

        return streamed_study(data, response, options)
