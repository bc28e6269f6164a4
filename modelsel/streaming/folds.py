"""Settle the folds of streamed rows, from their first rows and a sample."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from modelsel.design.design import Design
from modelsel.design.source import CompleteRows
from modelsel.numerics.arrays import Indices
from modelsel.options.shared import Options
from modelsel.resampling.folds import DEFAULT_FOLDS, Dependence, Folds, numbered
from modelsel.resampling.samplers import NumpySampler
from modelsel.streaming import dealing
from modelsel.streaming.census import Census
from modelsel.streaming.dealing import Dealer, InTimeOrder, Keys
from modelsel.streaming.passes import Reader
from modelsel.structure.clocks import Clock
from modelsel.structure.copies import find_copies
from modelsel.structure.dependence import firsts, near_copies_note, series_note, strongest_series
from modelsel.structure.near_copies import Anchors, NearCopies, find_near_copies
from modelsel.study.splitting import drawn_folds

# The rows that only train are cut up too, since the first fold's tuning needs folds inside them.
EARLY_CELLS = 10
# Every pass measures each row against each anchor.
FEWEST_ANCHORS, MOST_DISTANCES = 256, 10**9


@dataclass(frozen=True, eq=False)
class Deal:
    """`groups` are those that were named or found, and `clock` is one that the reader has to go on reading."""

    dealer: Dealer
    column: str | None = None
    groups: Keys | None = None
    clock: Clock | None = None

    def of(self, sample: CompleteRows) -> tuple[Dependence, Folds]:
        cells = numbered(sample.roles["cell"])
        if isinstance(self.dealer, InTimeOrder):
            times, early = numbered(self.dealer.times(sample)), self.dealer.early
            return Dependence(times, True, column=self.column), Folds(np.maximum(cells - early + 1, 0)[None], True)
        groups = None if self.groups is None else numbered(self.groups(sample))
        units = np.arange(len(cells)) if groups is None else groups
        return Dependence(units, groups=groups, column=self.column), Folds(cells[None])


def settle_deal(
    reader: Reader,
    census: Census,
    head: CompleteRows,
    sample: Callable[[], CompleteRows],
    design_of: Callable[[CompleteRows], Design],
    options: Options,
    notes: list[str],
) -> Deal:
    """The `sample` costs a pass, so it is asked for only where the rows have dates or near copies.

    The head shows dependence between rows that lie together in the file, and the sample that which reaches far. What
    escapes both leaves so many independent rows that it cannot flatter a model.
    """
    roles = reader.source.roles
    at_random = partial(_at_random, options)
    if "folds" in roles:
        return Deal(partial(dealing.as_labelled, sorted(census.fold_labels, key=lambda label: (len(label), label))))
    if "group" in roles:
        return Deal(at_random(dealing.by_group), roles["group"], dealing.by_group)
    ties_copies = census.predictors_identify_rows and not options.is_off("group")
    keys: Keys = dealing.by_content if ties_copies else dealing.by_position
    design, groups = design_of(head), None
    copies = find_copies(design.x, design.y) if ties_copies else None
    units = np.arange(len(design)) if copies is None else copies
    if copies is not None:
        notes.append("Some rows are exact copies of others. Copies stay in one fold; --group none lets them part.")
    if options.looks_for("group") and (near := find_near_copies(design.table, design.y, firsts(units))):
        units = near.units[units]
        keys = groups = _near_keys(near, units, head, sample, census.rows["used"])
        notes.append(near_copies_note(f"The first {len(design):,} rows", near))
    if "time" in roles:
        return Deal(_in_time_order("time", sample(), ties_copies, options), roles["time"])
    for rows in (head, sample()) if reader.clocks else ():
        alone = firsts(units if rows is head else pd.factorize(keys(rows))[0])
        dated = {clock: rows.roles[clock.role] for clock in reader.clocks}
        if series := strongest_series(reader.source, design_of(rows), alone, dated):
            notes.append(series_note(*series, options))
            clock = series[1]
            return Deal(_in_time_order(clock.role, sample(), ties_copies, options), clock.name, clock=clock)
    return Deal(at_random(keys), groups=groups)


def _at_random(options: Options, keys: Keys) -> Dealer:
    return partial(dealing.at_random, keys, options.folds or DEFAULT_FOLDS, options.seed)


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
    dealer = InTimeOrder(role, pd.Series(), np.empty(0), 0)
    if ties_copies:
        twins = pd.Series(dealer.times(sample)).groupby(dealing.by_content(sample))
        dealer = replace(dealer, earliest=twins.min()[twins.size() > 1])
    times = np.unique(dealer.times(sample))
    each = Dependence(np.arange(len(times)), ordered=True)
    labels = drawn_folds(each, options, NumpySampler(options.seed), DEFAULT_FOLDS).labels[0]
    later = np.flatnonzero(np.diff(labels)) + 1
    early = np.unique(np.arange(EARLY_CELLS) * later[0] // EARLY_CELLS)
    return replace(dealer, starts=times[np.concatenate([early[1:], later])], early=len(early))
