"""The detectors, in the order in which they run. Each reads the table under the decisions so far, and yields its own.

A user's flag is a decision too, and the detector that it settles then does not search.
"""

from collections.abc import Callable, Iterable, Sequence

from modelsel.decisions import (
    calendar,
    codes,
    copies,
    far_values,
    frequencies,
    gaps,
    groups,
    left_out,
    named,
    response,
    runs,
    series,
)
from modelsel.decisions.decision import Decision
from modelsel.decisions.understanding import Understanding

Detector = Callable[[Understanding], Iterable[Decision]]

# These settle the terms and the usable rows.
OF_COLUMNS: list[Detector] = [
    named.kinds,
    named.group,
    named.time,
    left_out.labels_and_dates,
    groups.found,
    codes.levels,
    calendar.terms,
    far_values.coded_response,
    far_values.nines,
    far_values.wild_cells,
    gaps.levels,
    frequencies.counts,
]
# These see the design, and settle which rows must stay together or in order.
OF_TIES: list[Detector] = [
    copies.exact,
    copies.near,
    series.found,
    calendar.order,
    runs.found,
]
OF_THE_RESPONSE: list[Detector] = [
    response.family,
    response.limits,
]


def decided(table: Understanding, detectors: Sequence[Detector]) -> Understanding:
    for detector in detectors:
        for decision in list(detector(table)):
            table = table.applied(decision)
    return table
