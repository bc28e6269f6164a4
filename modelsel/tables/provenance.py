"""What was learnt about a file. It travels in `frame.attrs`, which pandas copies often, so it stays small."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

_KEY = "modelsel"
_MAX_RUNS = 40


@dataclass(frozen=True)
class Origin:
    """Where a table came from and how it was read. `name` is None for a frame that was built elsewhere."""

    name: str | None = None
    sha256: str | None = None
    format: str = "a table in memory"
    notes: tuple[str, ...] = ()
    has_header: bool = True
    credit: str | None = None
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def is_na_given(self) -> bool:
        """Whether the user has said what means missing, be it only with an empty --na."""
        return "na" in self.options


def origin(frame: pd.DataFrame) -> Origin:
    """How `frame` was read."""
    stored = frame.attrs.get(_KEY, {}).get("origin")
    if stored is None:
        return Origin()
    return Origin(**{**stored, "notes": tuple(stored["notes"]), "options": dict(stored["options"])})


def record_origin(frame: pd.DataFrame, source: Origin, lines: np.ndarray | None, row_word: str) -> None:
    """Attach `source`, and each row's number in the file (None if rows have labels) as a "line" or a "row"."""
    frame.attrs[_KEY] = {
        "origin": {**asdict(source), "notes": list(source.notes)},
        "rows": len(frame),
        "runs": None if lines is None else _evenly_spaced_runs(lines),
        "word": row_word,
    }


def mark_settled(frame: pd.DataFrame, notes: list[str]) -> None:
    frame.attrs[_KEY]["origin"]["notes"] += notes
    frame.attrs[_KEY]["settled"] = True


def pending_na(frame: pd.DataFrame) -> list[str]:
    """What --na gave for a file whose cells are still to be read. In a settled table, such a value is the user's."""
    stored = frame.attrs.get(_KEY)
    return [] if stored is None or "settled" in stored else stored["origin"]["options"].get("na", [])


def row_names(frame: pd.DataFrame, positions: Iterable[int]) -> list[str]:
    """The rows at `positions` as the user knows them: by label, or else by line or sheet row."""
    stored = frame.attrs.get(_KEY, {})
    runs = stored.get("runs") if frame.index.name is None else None
    return [_row_name(frame.index[position], runs, stored) for position in positions]


def row_phrase(frame: pd.DataFrame, position: int) -> str:
    """One row's name, fit to stand in a sentence."""
    name = row_names(frame, [position])[0]
    return name if name.startswith(("row ", "line ", "column ", "data row ")) else f'row "{name}"'


def _row_name(label: Any, runs: list[list[int]] | None, stored: dict[str, Any]) -> str:
    if isinstance(label, tuple):
        return ", ".join(map(str, label))
    if not isinstance(label, int | np.integer):
        return str(label)
    if runs is None or not 0 <= label < stored["rows"]:
        return f"row {label}"
    if not runs:
        return f"data row {label + 1}"
    first, line, step = next(run for run in reversed(runs) if run[0] <= label)
    return f"{stored['word']} {line + (label - first) * step}"


def _evenly_spaced_runs(lines: np.ndarray) -> list[list[int]]:
    """Line numbers as runs of [first position, its line, step]; empty if they are too irregular to keep."""
    steps = np.diff(lines)
    runs: list[list[int]] = []
    first = 0
    while first < len(lines):
        if len(runs) == _MAX_RUNS:
            return []
        step = int(steps[first]) if first < len(steps) else 1
        runs.append([first, int(lines[first]), step])
        changed = steps[first:] != step
        if not changed.any():
            break
        first += int(changed.argmax()) + 1
    return runs
