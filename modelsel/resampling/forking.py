"""Share items between this process and copies of it, which start at once and see its memory."""

import logging
import multiprocessing
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from modelsel import progress


def can_fork() -> bool:
    """Elsewhere than on Linux, system libraries do not survive a fork. A program that chose another way keeps it."""
    is_allowed = sys.platform == "linux" and multiprocessing.get_start_method(allow_none=True) in (None, "fork")
    is_main = threading.current_thread() is threading.main_thread() and multiprocessing.parent_process() is None
    return is_allowed and is_main


def forked(task: Callable[[Any], Any], items: Sequence[Any], jobs: int, activity: str) -> list[Any]:
    """Whatever a copy leaves undone, by an error or by dying, is done here, where its error is raised as usual."""
    context = multiprocessing.get_context("fork")
    taken = context.Value("q", 1)  # the first item is this process's, so that it loads what later forks will need
    copies = []
    outcomes: dict[int, Any] = {}
    try:
        for _ in range(min(jobs, len(items)) - 1):
            receiver, sender = context.Pipe(duplex=False)
            copy = context.Process(target=_serve, args=(task, items, taken, receiver, sender), daemon=True)
            with warnings.catch_warnings(), suppress(OSError):
                warnings.simplefilter("ignore", DeprecationWarning)  # about threads, whose locks a copy never takes
                copy.start()
                copies.append((copy, receiver))
            sender.close()
        outcomes[0] = task(items[0])
        for place in _places(taken, len(items)):
            progress.announce(activity, place, len(items))
            outcomes[place] = task(items[place])
        for _, receiver in copies:
            with suppress(EOFError):
                outcomes |= receiver.recv()
    finally:
        for copy, receiver in copies:
            copy.kill()
            copy.join()
            receiver.close()
    progress.announce(activity, len(items), len(items))
    return [outcomes[place] if place in outcomes else task(item) for place, item in enumerate(items)]


def _places(taken: Any, count: int) -> Iterator[int]:
    while True:
        with taken.get_lock():
            place = taken.value
            taken.value += 1
        if place >= count:
            return
        yield place


def _serve(task: Callable[[Any], Any], items: Sequence[Any], taken: Any, receiver: Any, sender: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and ends its copies
    logging.disable()
    receiver.close()  # so that sending fails, and does not wait, if the parent is gone
    outcomes = {}
    with progress.listening(None), suppress(Exception):
        for place in _places(taken, len(items)):
            outcomes[place] = task(items[place])
    with suppress(Exception):
        sender.send(outcomes)
