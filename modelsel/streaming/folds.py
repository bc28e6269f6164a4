"""Settle the folds of streamed rows, from their first rows and a sample."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from modelsel.design import CompleteRows, Design
from modelsel.notes import Note
from modelsel.numerics.arrays import Indices
from modelsel.options import Options
from modelsel.resampling import DEFAULT_FOLDS, Dependence, Folds, NumpySampler, numbered
from modelsel.streaming import dealing
from modelsel.streaming.dealing import Assigner, InTimeOrder, Keys
from modelsel.streaming.passes import Reader
from modelsel.streaming.scanning import Scan
from modelsel.structure.clocks import Clock
from modelsel.structure.dependence import find_dependence
from modelsel.structure.near_copies import Anchors, NearCopies
from modelsel.study.splitting import drawn_folds

# The rows that only train are cut up too, since the first fold's tuning needs folds inside them.
EARLY_CELLS = 10
# Every pass measures each row against each anchor.
FEWEST_ANCHORS, MOST_DISTANCES = 256, 10**9


@dataclass(frozen=True, eq=False)
class Deal:
    """`groups` are those that were named or found, and `clock` is one that the reader has to go on reading."""

    assign: Assigner
    column: str | None = None
    groups: Keys | None = None
    clock: Clock | None = None

    def of(self, sample: CompleteRows) -> tuple[Dependence, Folds]:
        cells = numbered(sample.roles["cell"])
        if isinstance(self.assign, InTimeOrder):
            times, early = numbered(self.assign.times(sample)), self.assign.early
            return Dependence(times, True, time=self.column), Folds(np.maximum(cells - early + 1, 0)[None], True)
        groups = None if self.groups is None else numbered(self.groups(sample))
        units = np.arange(len(cells)) if groups is None else groups
        return Dependence(units, groups=groups, group=self.column), Folds(cells[None])


def settle_deal(
    reader: Reader,
    scan: Scan,
    head: CompleteRows,
    sample: Callable[[], CompleteRows],
    design_of: Callable[[CompleteRows], Design],
    options: Options,
    notes: list[Note],
) -> Deal:
    """The `sample` costs a pass, so it is asked for only where the rows have dates or near copies.

    The head shows dependence between rows that lie together in the file, and the sample that which reaches far. What
    escapes both leaves so many independent rows that it cannot flatter a model.
    """
    roles = reader.source.roles
    at_random = partial(dealing.at_random, options.folds or DEFAULT_FOLDS, options.seed)
    if "folds" in roles:
        return Deal(partial(dealing.as_labelled, sorted(scan.fold_labels, key=lambda label: (len(label), label))))
    if "group" in roles:
        return Deal(partial(at_random, dealing.by_group), roles["group"], dealing.by_group)
    if traits := list(reader.source.found_groups):
        by_traits = partial(dealing.by_columns, traits)
        return Deal(partial(at_random, by_traits), groups=by_traits)
    ties_copies = scan.predictors_identify_rows and not options.is_off("group")
    keys: Keys = dealing.by_content if ties_copies else dealing.by_position
    said: list[Note] = []
    found = find_dependence(reader.source, head, design_of(head), reader.clocks, options, said)
    if found.near is not None:
        keys = _near_keys(found.near, found.dependence.units, head, sample, scan.rows["used"])
    groups, clock = keys if found.near else None, found.clock
    if reader.clocks and clock is None:
        further: list[Note] = []
        clock = find_dependence(reader.source, sample(), design_of(sample()), reader.clocks, options, further).clock
        said += [note for note in further if note.code == "series"]
    among = f"In the first {len(head.response):,} rows: " * (len(head.response) < scan.rows["used"])
    notes += [
        Note(note.code, among + note) if note.code != "series" else note
        for note in said
        if ties_copies or note.code != "copies"
    ]
    if "time" in roles or clock:
        assign = _in_time_order(clock.role if clock else "time", sample(), ties_copies, options)
        return Deal(assign, clock.name if clock else roles["time"], clock=clock)
    return Deal(partial(at_random, keys), groups=groups)


def _near_keys(
    near: NearCopies, units: Indices, head: CompleteRows, sample: Callable[[], CompleteRows], count: int
) -> Keys:
    if near.radius is None:
        spread = pd.Series(units).groupby(dealing.row_keys(head.response)).nunique()
        return partial(dealing.by_response, spread.index[spread > 1].to_numpy())
    table = sample().predictors.head(max(FEWEST_ANCHORS, MOST_DISTANCES // count))
    return partial(dealing.by_anchor, Anchors.of(near, near.radius, table))


def _in_time_order(role: str, sample: CompleteRows, ties_copies: bool, options: Options) -> InTimeOrder:
    """The sample's times are cut into folds as they would be in memory."""
    assign = InTimeOrder(role, pd.Series(), np.empty(0), 0)
    if ties_copies:
        twins = pd.Series(assign.times(sample)).groupby(dealing.by_content(sample))
        assign = replace(assign, earliest=twins.min()[twins.size() > 1])
    times = np.unique(assign.times(sample))
    each = Dependence(np.arange(len(times)), ordered=True)
    labels = drawn_folds(each, options, NumpySampler(options.seed), DEFAULT_FOLDS).labels[0]
    later = np.flatnonzero(np.diff(labels)) + 1
    early = np.unique(np.arange(EARLY_CELLS) * later[0] // EARLY_CELLS)
    return replace(assign, starts=times[np.concatenate([early[1:], later])], early=len(early))
