"""Say which new rows a model should not be trusted on, and why."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelsel.design.domain import Domain
from modelsel.design.encoder import Encoder
from modelsel.numerics.arrays import Floats, Mask
from modelsel.numerics.checks.fences import is_outside
from modelsel.phrases import counted, listed

MOST_NAMES = 12


@dataclass(frozen=True)
class Doubts:
    """A note for each row, empty for most; and a sentence that counts each kind."""

    notes: list[str]
    counts: list[str]


def find_doubts(encoder: Encoder, domain: Domain | None, table: pd.DataFrame, predictions: Floats) -> Doubts:
    """The `predictions` are in the response's own units."""
    notes, counts = [""] * len(table), []
    for summary, found in _kinds(encoder, domain, table, predictions):
        if found:
            counts.append(summary.format(rows=counted(len(found), "row")))
        for row, note in found.items():
            notes[row] = f"{notes[row]}; {note}" if notes[row] else note
    return Doubts(notes, counts)


def _kinds(
    encoder: Encoder, domain: Domain | None, table: pd.DataFrame, predictions: Floats
) -> Iterator[tuple[str, dict[int, str]]]:
    empty = np.isnan(predictions)
    unseen = {
        int(row): f"unseen level of {variable.label}: {level}"
        for variable, rows, levels in encoder.unseen_levels(table)
        for row, level in zip(rows, levels, strict=True)
        if empty[row]
    }
    yield "The prediction is empty in {rows}, for a level that the model never saw.", unseen
    is_needed = table.columns.isin(encoder.inputs) & ~table.columns.isin(encoder.helpers)
    gaps, unexplained = encoder.fenced(table).isna().to_numpy(dtype=bool) & is_needed, empty.copy()
    unexplained[list(unseen)] = False
    missing = _by_row("missing", gaps & unexplained[:, None], table.columns.tolist())
    yield "The prediction is empty in {rows}, for a missing value.", missing
    unexplained[list(missing)] = False
    undefined = dict.fromkeys(np.flatnonzero(unexplained).tolist(), "a transform has no finite value")
    yield "The prediction is empty in {rows}, where a transform has no finite value.", undefined
    yield "Missing values were filled in {rows}.", _by_row("filled", gaps & ~empty[:, None], table.columns.tolist())
    if domain is not None:
        cells, far = domain.outside(table)
        jointly = dict.fromkeys(np.flatnonzero(far).tolist(), "outside the training data: an unusual combination")
        outside = jointly | _by_row("outside the training range", cells, domain.columns)
        yield "Outside the training data, where predictions and intervals may be far off: {rows}.", outside
        beyond = np.flatnonzero(is_outside(predictions, domain.usual_responses)).tolist()
        note = "the prediction is beyond every training response"
        yield "The prediction is beyond every training response in {rows}.", dict.fromkeys(beyond, note)


def _by_row(what: str, cells: Mask, names: list[str]) -> dict[int, str]:
    return {
        row: f"{what}: {listed([names[column] for column in np.flatnonzero(cells[row])], MOST_NAMES)}"
        for row in np.flatnonzero(cells.any(axis=1)).tolist()
    }
