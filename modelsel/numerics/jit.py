"""Numba as the kernels use it: cached on disk, free of the GIL, and saying so when it compiles."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    # Reassociation lets sums vectorise; the rest of fast-math, which assumes no infinities, stays off.
    compiler = numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, error_model="numpy")
    return cast(Function, compiler(function))


class _CompilationNotice(event.Listener):
    def __init__(self) -> None:
        self.announced: set[str] = set()

    def on_start(self, compilation: event.Event) -> None:
        package, _, module = str(compilation.data["dispatcher"].py_func.__module__).rpartition(".")
        if package == __package__ and module not in self.announced:
            self.announced.add(module)
            logging.getLogger("modelsel").warning(
                "Compiling the %s kernel. This takes some seconds, on the first run only.", module.replace("_", "-")
            )

    def on_end(self, compilation: event.Event) -> None:
        """Only the start is worth a line."""


event.register("numba:compile", _CompilationNotice())
