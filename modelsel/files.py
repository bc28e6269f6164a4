"""Write a file whole or not at all."""

import os
import shutil
import uuid
from pathlib import Path

from modelsel.errors import InputError


def write_atomically(path: str | os.PathLike[str], content: bytes) -> Path:
    """Replace `path` in one step, so that an interrupted write leaves the earlier file whole."""
    path = Path(path).expanduser()
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        if path.is_char_device() or path.is_fifo():
            path.write_bytes(content)  # a device or pipe must be written to, never replaced
            return path
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return path
