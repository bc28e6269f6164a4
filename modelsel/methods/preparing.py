"""The door that every analysis enters by: its public function, made from its declaration, and then its study."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from inspect import Parameter, Signature, cleandoc
from typing import Any

from modelsel import progress
from modelsel.catalogue import Entry
from modelsel.design import find_channels
from modelsel.errors import InputError
from modelsel.options import Options, keywords_of
from modelsel.resampling import one_blas_thread
from modelsel.study import NEEDS_CHANNELS, USUAL, Study, study_in_memory, treated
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


@cache
def public_function(entry: Entry) -> Callable[..., Any]:
    kind = entry.load()
    own, shared = keywords_of(kind), keywords_of(Options)
    signature = Signature(
        [
            Parameter("data", Parameter.POSITIONAL_OR_KEYWORD),
            Parameter("response", Parameter.POSITIONAL_OR_KEYWORD, default=None),
            *(Parameter(k.name, Parameter.KEYWORD_ONLY, default=k.default) for k in own + shared),
        ]
    )

    def function(data: Any, response: Any = None, **keywords: Any) -> Any:
        if unknown := keywords.keys() - signature.parameters.keys():
            raise TypeError(f"{entry.function}() got an unexpected keyword argument {min(unknown)!r}")
        analysis = kind(**{k.name: keywords.pop(k.name) for k in own if k.name in keywords})
        options = Options(**keywords, predicts=analysis.aims_at_prediction, as_given=analysis.takes_rows_as_given)
        return analysis.run(prepare(data, *analysis.settle(response, options)))

    helps = "\n".join(f"{k.name}: {k.metadata['flag'].help}" for k in own + shared)
    function.__doc__ = (
        f"{cleandoc(kind.__doc__)}\n\n"
        "data: A DataFrame, an array, a file or a bundled name.\nresponse: A column, a formula or a vector.\n" + helps
    )
    function.__name__ = function.__qualname__ = entry.function
    function.__module__ = "modelsel"
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function
