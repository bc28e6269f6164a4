"""Check where a command will write before it starts its work."""

import os
from collections.abc import Sequence
from pathlib import Path

from modelsel.errors import InputError

_ENDINGS = (".csv", ".docx", ".html", ".json", ".ods", ".parquet", ".pdf", ".xls", ".xlsx")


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
