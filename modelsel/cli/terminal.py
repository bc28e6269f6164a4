"""Everything that reaches the terminal. Users' text is shown as text, never obeyed as an escape code or markup."""

import json
import logging
import re
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from math import ceil
from typing import TYPE_CHECKING, Any

from modelsel import progress
from modelsel.phrases import figure

if TYPE_CHECKING:
    import pandas as pd

PROGRESS_DELAY = 1.0
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    return _CONTROLS.sub(lambda control: control[0].encode("unicode_escape").decode(), text)


def say(line: str = "") -> None:
    print(inert(line))


def warn(line: str) -> None:
    print(inert(line), file=sys.stderr)


def say_json(document: Any) -> None:
    print(json.dumps(document, allow_nan=False))


def say_table(table: "pd.DataFrame", marked: Sequence[int] = (), digits: int = 5) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    shown, columns = Table("", box=None, pad_edge=False), []
    for name, values in table.items():
        shown.add_column(Text(inert(str(name))), justify="right" if values.dtype.kind in "fiu" else "left")
        columns.append([Text(figure(v, digits) if values.dtype.kind == "f" else inert(str(v))) for v in values])
    for number, row in enumerate(zip(*columns, strict=True)):
        shown.add_row("*" if number in marked else " ", *row)
    Console(width=10_000).print(shown)  # never wrapped or cut, so that a script can read it


class NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(f"Note: {record.getMessage()}")


@contextmanager
def showing_progress() -> Iterator[None]:
    """A progress line on standard error, if that is a terminal and the work outlasts a moment."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    display = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, began = display.add_task("Loading", total=None), dict[str, float]()

    def update(activity: str, done: int, total: int) -> None:
        # The bar is kept short of its end, where Rich would stop the spinner for good.
        display.tasks[0].total = total + 0.01 if total else None
        if not done:
            began[activity] = time.monotonic()
        left = (time.monotonic() - began.get(activity, 0)) * (total - done) / done if done else 0
        counts = f" ({done}/{total})" if total else ""
        estimate = f", about {timedelta(seconds=ceil(left))} left" if left else ""
        display.update(task, description=inert(activity) + counts + estimate, completed=done)

    timer = threading.Timer(PROGRESS_DELAY, display.start)
    timer.start()
    try:
        with progress.listening(update):
            yield
    finally:
        timer.cancel()
        timer.join()
        display.stop()
