"""The door that every analysis enters by: from its data and its request to a study."""

import os
from dataclasses import replace
from typing import Any

from modelsel import progress
from modelsel.design import find_channels
from modelsel.errors import InputError
from modelsel.options import Request
from modelsel.resampling import one_blas_thread
from modelsel.study import NEEDS_CHANNELS, USUAL, Study, study_in_memory, treated
from modelsel.tables.formats.dictionaries import from_dask
from modelsel.tables.partitioned import TableSource, is_dask_frame


def prepare(data: Any, request: Request) -> Study:
    progress.announce("Reading the data")
    data = TableSource([data]) if isinstance(data, str | os.PathLike) else data
    data = from_dask(data) if is_dask_frame(data) else data
    streamed = request.options.out_of_core or is_dask_frame(data)
    if isinstance(data, TableSource) and not streamed:
        streamed = bool(data.is_folder and data.files) or (data.is_large and not request.needing_memory)
        data = data if streamed else data.read()
    with one_blas_thread():
        if not streamed:
            return preprocessed(study_in_memory(data, request))
        from modelsel.streaming.study import streamed_study

        return streamed_study(data, request)


def preprocessed(study: Study) -> Study:
    """The study as `--preprocess` asks. The user's word stands for the order of numbered channels."""
    rows, asked = study.rows, study.options.preprocess
    if asked is None:
        return study
    channels = find_channels(rows.design.encoder)
    if asked != "none" and not (channels and (channels.numbered or channels.are_ordered(rows.totals))):
        raise InputError(f"--preprocess {NEEDS_CHANNELS}.")
    if asked == "auto":
        return replace(study, rows=replace(rows, treatments=USUAL))
    rows = treated(rows, () if asked == "none" else tuple(asked.split(",")))
    return replace(study, rows=rows, holdout=None if study.holdout is None else study.holdout.like(rows.design))
