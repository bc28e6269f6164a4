"""Run work side by side: kernels on threads, since they release the GIL, and whole fits in processes or on a
cluster."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  (loads SciPy's BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

from modelsel import progress
from modelsel.resampling.forking import can_fork, forked

# Seconds of work for which it pays to start fresh processes, each of which imports the libraries again.
WORTH_SPAWNING = 6.0

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_inside_task: ContextVar[bool] = ContextVar("inside_task", default=False)
_cancelled: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)
_blas_lock = threading.Lock()
_blas_users: list[Any] = []
_controller = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Cores go to whole folds instead. That is faster, and gives the same digits for any number of jobs."""
    with _blas_lock:
        _blas_users.append(None if _blas_users else _controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _blas_lock:
            if limiter := _blas_users.pop():
                limiter.restore_original_limits()


def active_client() -> Any:
    if "distributed" not in sys.modules:
        return None
    try:
        return sys.modules["distributed"].Client.current()
    except ValueError:
        return None


def run_each(
    task: Callable[[Item], Outcome], items: Sequence[Item], jobs: int | None, activity: str, cluster: bool = False
) -> list[Outcome]:
    """`task` of each item, in order. Only the outermost loop runs in parallel and shows progress."""
    if _inside_task.get():
        return [_run(task, item, _cancelled.get()) for item in items]
    progress.announce(activity, 0, len(items))
    outcomes = []
    with one_blas_thread(), _stream(task, items, jobs, active_client() if cluster else None) as stream:
        for outcome in stream:
            outcomes.append(outcome)
            progress.announce(activity, len(outcomes), len(items))
    return outcomes


def run_apart(task: Callable[[Item], Outcome], items: Sequence[Item], jobs: int | None, activity: str) -> list[Outcome]:
    """`run_each` for work that holds the GIL. An outcome must pickle, and whatever else a task does is lost."""
    cores = jobs or _cores()
    if _inside_task.get() or min(cores, len(items)) < 2:
        return run_each(task, items, jobs, activity)
    if can_fork():
        progress.announce(activity, 0, len(items))
        return forked(partial(_run, task), items, cores, activity)
    start = time.perf_counter()
    first = run_each(task, items[:1], 1, activity)
    if (time.perf_counter() - start) * (len(items) - 1) < WORTH_SPAWNING:
        return first + run_each(task, items[1:], 1, activity)
    from joblib import Parallel, delayed

    return first + list(Parallel(cores)(delayed(_run)(task, item) for item in items[1:]))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run(task: Callable[[Item], Outcome], item: Item, cancelled: threading.Event | None = None) -> Outcome:
    if cancelled is not None and cancelled.is_set():
        raise KeyboardInterrupt
    inside, watching = _inside_task.set(True), _cancelled.set(cancelled)
    try:
        with one_blas_thread():
            return task(item)
    finally:
        _inside_task.reset(inside)
        _cancelled.reset(watching)


@contextmanager
def _stream(
    task: Callable[[Item], Outcome], items: Sequence[Item], jobs: int | None, client: Any
) -> Iterator[Iterator[Outcome]]:
    if client is not None:
        import dask

        shared = dask.delayed(task, traverse=False)  # one copy of the data, which the scheduler can restore
        futures = client.compute([dask.delayed(_run)(shared, item) for item in items])
        try:
            yield (future.result() for future in futures)
        finally:
            client.cancel(futures)
    elif jobs == 1:
        yield (_run(task, item) for item in items)
    else:
        from joblib import Parallel, delayed

        cancelled, under_way = threading.Event(), set[threading.Event]()

        def guarded(item: Item) -> Outcome | None:
            under_way.add(ended := threading.Event())
            try:
                return _run(task, item, cancelled)
            except KeyboardInterrupt:  # the pool's threads would print it
                return None
            finally:
                under_way.remove(ended)
                ended.set()

        try:
            yield Parallel(jobs or -1, backend="threading", return_as="generator")(map(delayed(guarded), items))
        finally:
            cancelled.set()
            # A thread that is still in native code when Python exits aborts the process.
            for ended in under_way.copy():
                ended.wait()
