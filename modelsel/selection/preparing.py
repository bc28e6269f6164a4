"""The door that every analysis enters by: data and keywords in, a study out."""

from typing import Any

from modelsel import progress
from modelsel.resampling.parallel import one_blas_thread
from modelsel.selection.options import Options, Shared
from modelsel.selection.study import Study, study_in_memory


def prepare(data: Any, response: Any, shared: Shared) -> Study:
    options = Options(**shared)
    progress.announce("Preparing the design")
    with one_blas_thread():
        return study_in_memory(data, response, options)
