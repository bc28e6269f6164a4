"""The three course assignments, each a recipe on the public API."""

from pathlib import Path

import modelsel as ms
from modelsel.assignments import longley, polynomial, tecator
from modelsel.assignments.write_up import WriteUp
from modelsel.errors import InputError

ASSIGNMENTS = {"polynomial": polynomial, "longley": longley, "tecator": tecator}


def names_from(name: str | None, folder: Path | None) -> list[str]:
    """The assignments to run. A data folder that none of them would read is a mistake, not a reason to use ours."""
    if name is not None and name not in ASSIGNMENTS:
        raise InputError(f"There is no assignment {name!r}. Choose from {', '.join(ASSIGNMENTS)}.")
    names = list(ASSIGNMENTS) if name is None else [name]
    files = [file for each in names for file in ASSIGNMENTS[each].FILES]
    if folder is not None and not any((folder / file).is_file() for file in files):
        raise InputError(f"--data {folder} holds none of these files: {', '.join(files)}.")
    return names


def run_assignment(name: str, folder: Path | None = None) -> "ms.Report":
    """Files in `folder` take the place of the bundled ones."""
    assignment = ASSIGNMENTS[name]
    report = WriteUp(assignment.TITLE, f"modelsel reproduce {name}" + ("" if folder is None else " --data DIR"))
    sections = assignment.reproduce(report, folder)
    return report.add(report.answers(), *sections)
