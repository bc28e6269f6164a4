"""Numba as the kernels use it: cached on disk, free of the GIL, and saying so when it compiles."""

import hashlib
import inspect
import logging
import os
import re
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


# A counter that starts from a literal 0 makes Numba compile its callees twice.
ZERO: Any = np.intp(0)
_SETTINGS: Any = numba.config  # its names are made at run time
# Reassociation lets sums vectorise; the rest of fast-math, which assumes no infinities, stays off.
_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
# Nothing calls a kernel through a C pointer, and that wrapper takes as long to compile as a small kernel does.
_OPTIONS["no_cfunc_wrapper"] = True


def kernel(function: Function) -> Function:
    return _compiled(function, _OPTIONS)


def inner_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so can skip the counting of references to its arrays."""
    return _compiled(function, _OPTIONS | {"_nrt": False})


def _compiled(function: Function, options: dict[str, Any]) -> Function:
    """Numba notices a change only in a kernel's own file, so the folder is named after all that the file imports."""
    users = _SETTINGS.CACHE_DIR
    folder = os.path.join(users or platformdirs.user_cache_dir("modelsel"), _fingerprint(function.__module__))
    try:
        os.makedirs(folder, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return cast(Function, numba.njit(**options)(function))  # with nowhere to write, each run compiles
    _SETTINGS.CACHE_DIR = folder  # read once, by the next line
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    finally:
        _SETTINGS.CACHE_DIR = users


@cache
def _fingerprint(module: str) -> str:
    source = inspect.getsource(sys.modules[module])
    imported = re.findall(r"^from (modelsel\.numerics\.[\w.]+) import", source, re.MULTILINE)
    return hashlib.sha256("".join([source, *map(_fingerprint, imported)]).encode()).hexdigest()[:16]


class _CompilationNotice(event.Listener):
    def __init__(self) -> None:
        self.depth = 0  # a kernel compiles those that it calls, and one line covers them all

    def on_start(self, compilation: event.Event) -> None:
        package, _, module = str(compilation.data["dispatcher"].py_func.__module__).rpartition(".")
        self.depth += 1
        if package.startswith(str(__package__)) and self.depth == 1:
            logging.getLogger("modelsel").warning(
                "Compiling the %s kernel. This takes some seconds, on the first run only.", module.replace("_", "-")
            )

    def on_end(self, compilation: event.Event) -> None:
        self.depth -= 1


event.register("numba:compile", _CompilationNotice())
