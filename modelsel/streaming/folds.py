"""Settle the folds of streamed rows, from their first rows and a sample."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from modelsel.decisions import OF_TIES, Decision, Designed, Understanding, decided
from modelsel.decisions.dependence import dependence_of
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


_BY_CONTENT = Decision(
    [],
    "Each row's values decide its fold, so any copies stay together.",
    "The predictors tell nearly all the rows apart.",
    "--copies none",
    settled=["--copies", "exact"],
)


def settle_deal(
    table: Understanding,
    reader: Reader,
    scan: Scan,
    head: CompleteRows,
    sample: Callable[[], CompleteRows],
    design_of: Callable[[CompleteRows], Design],
    notes: list[Note],
) -> tuple[Deal, Understanding]:
    """The `sample` costs a pass, so it is asked for only where the rows have dates or near copies.

    The head shows dependence between rows that lie together in the file, and the sample that which reaches far. What
    escapes both leaves so many independent rows that it cannot flatter a model.
    """
    options = table.options
    roles = reader.source.roles
    at_random = partial(dealing.at_random, options.folds or DEFAULT_FOLDS, options.seed)
    if "folds" in roles:
        labels = sorted(scan.fold_labels, key=lambda label: (len(label), label))
        return Deal(partial(dealing.as_labelled, labels)), table
    if "group" in roles:
        return Deal(partial(at_random, dealing.by_group), roles["group"], dealing.by_group), table
    if traits := list(reader.source.found_groups):
        by_traits = partial(dealing.by_columns, traits)
        return Deal(partial(at_random, by_traits), groups=by_traits), table

    ties_copies = scan.predictors_identify_rows and options.looks_for_copies
    keys: Keys = dealing.by_content if ties_copies else dealing.by_position
    first = decided(replace(table, streamed=Designed(head, design_of(head))), OF_TIES)
    if first.ties.near is not None:
        keys = _near_keys(first.ties.near, dependence_of(first).units, head, sample, scan.rows["used"])
    found = list(first.made[len(table.made) :])
    if reader.clocks and first.ties.clock is None:
        further = decided(replace(table, streamed=Designed(sample(), design_of(sample()))), OF_TIES)
        found += [each for each in further.made[len(table.made) :] if "clock" in each.ties]
    found = [each for each in found if ties_copies or "copies" not in each.ties]
    among = f"In the first {len(head.response):,} rows: " if len(head.response) < scan.rows["used"] else ""
    for each in found:
        assert each.note is not None
        notes.append(each.note if "clock" in each.ties else Note(each.note.code, among + each.note))
    # Ties among some rows say nothing of the others, which the deal finds by its keys.
    for each in [_BY_CONTENT, *found] if ties_copies else found:
        table = table.applied(each if "clock" in each.ties else replace(each, ties={}))

    if (clock := table.ties.clock) or "time" in roles:
        assign = _in_time_order(clock.role if clock else "time", sample(), ties_copies, options)
        return Deal(assign, clock.name if clock else roles["time"], clock=clock), table
    return Deal(partial(at_random, keys), groups=keys if first.ties.near else None), table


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
