"""Rows of one unit often stand together in a file, with no label and no time. Their errors then follow each other."""

from collections.abc import Iterator

import numpy as np

from modelsel.decisions.decision import Decision
from modelsel.decisions.dependence import are_counted_cases, distinct_rows
from modelsel.decisions.series import is_sorted
from modelsel.decisions.understanding import Understanding
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.checks.screening import MOST_COLUMNS, standard_scores
from modelsel.numerics.sampling import ROWS_FOR_A_RANKING
from modelsel.structure.serial import serial_correlation

# Far above what makes a dated table a series, since nothing else says that the file's order means anything.
LEAST_CORRELATION = 0.6
FEWEST_ROWS = 60
# Enough for ten folds within ten, and few enough that a cut seldom parts a unit.
RUNS = 20
# A column with fewer values than this is a setting, by which a file may be sorted without harm.
MEASURED = 12


def found(table: Understanding) -> Iterator[Decision]:
    options = table.options
    design = table.designed.design
    is_asked = options.copies == "runs"
    is_open = options.looks_for_near_copies and options.copies == "auto" and options.looks_for("time")
    is_tied = table.is_grouped or table.ties.near is not None or table.ties.clock is not None
    if not table.is_whole or is_tied or not (is_asked or is_open) or len(design) < FEWEST_ROWS:
        return
    evidence = "You gave --copies runs."
    if not is_asked:
        if are_counted_cases(table) or is_sorted(design.y):
            return
        order = np.arange(len(design), dtype=np.float64)
        correlation = serial_correlation(design.x, design.target, distinct_rows(table), order, False) or 0.0
        if correlation < LEAST_CORRELATION or not _has_unsorted_measurements(design.x):
            return
        evidence = f"In the file's order, each row's error is like its neighbour's (correlation {correlation:.2f})."
    text = f"{evidence} So runs of rows stay in one fold. To treat the rows as independent, give --group none."
    yield Decision(
        [],
        "Runs of neighbouring rows stay in one fold.",
        evidence,
        "--group none",
        settled=["--copies", "runs"],
        note=Note("runs", text),
        ties={"runs": _runs(design.x)},
    )


def _has_unsorted_measurements(x: Floats) -> bool:
    """In a file sorted by a measurement, or a designed one, a curve or an interaction would pass for dependence."""
    measured = [column for column in x[:ROWS_FOR_A_RANKING].T if len(np.unique(column)) > MEASURED]
    return bool(measured) and not any(map(is_sorted, measured))


def _runs(x: Floats) -> Indices:
    """Cut where neighbours differ most, once in each of some equal stretches."""
    jumps = np.sum(np.diff(standard_scores(x[:, :MOST_COLUMNS]), axis=0) ** 2, axis=1)
    stretches = np.array_split(np.arange(len(jumps)), 2 * RUNS)[1:-1]
    pairs = (np.concatenate(stretches[k : k + 2]) for k in range(0, len(stretches), 2))
    cuts = [1 + places[np.argmax(jumps[places])] for places in pairs]
    return np.searchsorted(cuts, np.arange(len(x)), side="right")
