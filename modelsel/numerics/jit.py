"""Numba as the kernels use it: cached on disk, free of the GIL, and saying so when it compiles."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


# A counter that starts from a literal 0 makes Numba compile its callees twice.
ZERO: Any = np.intp(0)
# Reassociation lets sums vectorise; the rest of fast-math, which assumes no infinities, stays off.
_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "fastmath": {"reassoc", "contract"}, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    return cast(Function, numba.njit(**_OPTIONS)(function))


def inner_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so can skip the counting of references to its arrays."""
    options: dict[str, Any] = {**_OPTIONS, "_nrt": False}
    return cast(Function, numba.njit(**options)(function))


class _CompilationNotice(event.Listener):
    def __init__(self) -> None:
        self.depth = 0  # a kernel compiles those that it calls, and one line covers them all

    def on_start(self, compilation: event.Event) -> None:
        package, _, module = str(compilation.data["dispatcher"].py_func.__module__).rpartition(".")
        self.depth += 1
        if package == __package__ and self.depth == 1:
            logging.getLogger("modelsel").warning(
                "Compiling the %s kernel. This takes some seconds, on the first run only.", module.replace("_", "-")
            )

    def on_end(self, compilation: event.Event) -> None:
        self.depth -= 1


event.register("numba:compile", _CompilationNotice())
