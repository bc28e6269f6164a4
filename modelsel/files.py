"""Check where a command will write before it starts its work, and write a file whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path

from modelsel.errors import InputError

_ENDINGS = (".csv", ".docx", ".html", ".json", ".ods", ".parquet", ".pdf", ".xls", ".xlsx")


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


def check_ending(path: Path | None, ending: str) -> None:
    """A name that promises another format is a mistake, and often that of a file which should not be replaced."""
    if path is not None and path.suffix.lower() in _ENDINGS and path.suffix.lower() != ending:
        raise InputError(f"{path} would hold {ending[1:].upper()}, so its name should end in {ending}.")


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[str | Path]) -> None:
    targets = [path.expanduser() for path in outputs if path is not None]
    sources = [Path(source).expanduser() for source in inputs]
    try:
        for place, target in enumerate(targets):
            if target.exists() and any(source.exists() and target.samefile(source) for source in sources):
                raise InputError(f"The output {target} is also an input. Choose another name.")
            if any(target.resolve() == earlier.resolve() for earlier in targets[:place]):
                raise InputError(f"Two outputs would both go to {target}. Give each its own name.")
            if target.is_dir():
                raise InputError(f"The output {target} is a folder. Give a file name.")
            if target.is_char_device() or target.is_fifo():
                continue
            folder = next(parent for parent in target.absolute().parents if parent.exists())
            if not folder.is_dir():
                raise InputError(f"Cannot write {target}: {folder.name} is a file, not a folder.")
            if not os.access(folder, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
                raise InputError(f"Cannot write {target}: permission denied.")
    except OSError as error:
        raise InputError(f"Cannot use {error.filename}: {error.strerror}.") from error
