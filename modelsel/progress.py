"""Where long loops say how far they are. The command line listens; a library caller hears nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def announce(activity: str, done: int = 0, total: int = 0) -> None:
    """A total of zero means that the amount of work is unknown."""
    if listener := _listener.get():
        listener(activity, done, total)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
