"""Sizes past which input is refused before anything large is allocated."""

from pathlib import Path

import psutil

from modelsel.errors import InputError

MAX_TERMS = 50_000
MAX_LEVELS = 2_000
MAX_DEGREE = 30
MAX_SPLINE_COLUMNS = 100
# Where versions 2 and 1 of Linux's control groups show a container its memory.
_CONTAINER_CAPS = [Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")]


def usable_memory() -> int:
    """Bytes that this process may use: the machine's memory, or what a container or an address-space cap leaves."""
    caps = [file.read_text().strip() for file in _CONTAINER_CAPS if file.is_file()]
    total = min([int(psutil.virtual_memory().total), *(int(cap) for cap in caps if cap.isdecimal())])
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        cap = process.rlimit(psutil.RLIMIT_AS)[0]
        if cap != psutil.RLIM_INFINITY:
            return min(total, max(0, int(cap - process.memory_info().vms)))
    return total


def require_memory(needed: float, what: str, advice: str) -> None:
    """Refuse work that needs more bytes than the process may use."""
    usable = usable_memory()
    if needed > usable:
        raise InputError(
            f"{what} needs about {needed / 1e9:.1f} GB of memory, and {usable / 1e9:.1f} GB can be used. {advice}"
        )
