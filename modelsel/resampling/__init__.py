"""Folds, holdouts, R's sampler, and running the resamples."""

# ruff: noqa: F401
from modelsel.resampling.folds import DEFAULT_FOLDS, Dependence, Folds, PositionPairs, numbered, splitter_if_pairs
from modelsel.resampling.parallel import active_client, one_blas_thread, run_each
from modelsel.resampling.parts import DesignPart, Task, added, fold_deviances, sum_over, whole_of
from modelsel.resampling.rows import Fold, Rows
from modelsel.resampling.samplers import GENERATORS, NumpySampler, Sampler, make_sampler
