"""What all analyses of one table share: its design, its folds, its held-out rows, and the notes on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.decisions import Decision
from modelsel.design import Channels, Design, Specification
from modelsel.design.source import FarResponses
from modelsel.notes import Note
from modelsel.numerics.linear.summary import RowSummary
from modelsel.options import Options, Request
from modelsel.resampling import Dependence, Rows
from modelsel.resampling.folds import ForwardFolds
from modelsel.structure.leaks import find_leaks
from modelsel.study.preprocessing import ordered_channels
from modelsel.tables import Origin


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """`rows` are the training rows. `notes` are what a reader must know; `origin.notes` say how the file was read.

    A candidate with terms or a response of its own sees a study of its own, and is scored in that study's `parent`.
    """

    rows: Rows
    holdout: Design | None
    request: Request
    origin: Origin
    shape: tuple[int, int]
    layouts: list[list[str]]
    notes: tuple[Note, ...]
    decisions: tuple[Decision, ...] = ()
    # Choices and assessments by selector, so that a comparison and its methods' own results do each piece once.
    memory: dict[Any, Any] = field(default_factory=dict, repr=False)
    parent: "Study | None" = None
    rivals: Mapping[str, Specification] = field(default_factory=dict, repr=False)
    far_responses: FarResponses | None = None

    @property
    def options(self) -> Options:
        return self.request.options

    @property
    def response(self) -> str | None:
        """As it was typed."""
        return self.request.response if isinstance(self.request.response, str) else None

    @property
    def settled(self) -> list[str]:
        """The flags that give the same result when they are added to --as-given."""
        pairs = [pair for each in self.decisions for pair in zip(each.settled[::2], each.settled[1::2], strict=True)]
        if self.options.learns_limits and self.request.holds_to_range:
            pairs.append(("--limits", "learnt"))
        return [word for pair in dict.fromkeys(pairs) for word in pair]

    @property
    def original(self) -> "Study":
        """The study that the user asked for, in whose units and on whose folds every candidate is scored."""
        return self.parent or self

    def without_responses(self, values: Sequence[float]) -> "Study":
        """Less the rows, for training or held out, whose response is one of these."""
        rows, holdout = self.rows, self.holdout
        if (is_left_out := np.isin(self.design.y, values)).any():
            rows = rows.subset(rows.index[~is_left_out])
        if holdout is not None and len(kept := np.flatnonzero(~np.isin(holdout.y, values))):
            holdout = holdout.take(kept)
        return replace(self, rows=rows, holdout=holdout, memory={}, far_responses=None)

    @property
    def design(self) -> Design:
        return self.rows.design

    @property
    def dependence(self) -> Dependence:
        return self.rows.dependence

    @property
    def totals(self) -> RowSummary:
        """The training rows' means and cross-products."""
        return self.rows.totals

    @property
    def is_ordered(self) -> bool:
        """Whether each fold is predicted from earlier rows."""
        return self.rows.folds.ordered

    @cached_property
    def channels(self) -> Channels | None:
        return ordered_channels(self.rows)

    @property
    def n_train(self) -> int:
        return self.rows.count

    @property
    def n_test(self) -> int:
        return 0 if self.holdout is None else len(self.holdout)

    @property
    def n(self) -> int:
        """The table's rows that were used, for training or as its holdout."""
        return self.n_train + (self.n_test if self.options.train_fraction else 0)

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the file or, for data from memory, of the values that were modelled."""
        if self.parent is not None or self.origin.sha256:
            return self.origin.sha256 or self.original.checksum
        return self.rows.digest()

    @cached_property
    def leaks(self) -> list[str]:
        """The predictors that restate the response."""
        return find_leaks(self.design) if self.parent is None else self.parent.leaks

    @property
    def group(self) -> str | None:
        """The one column that labels the groups, named or found."""
        return self.rows.dependence.group

    @property
    def group_columns(self) -> list[str]:
        """The columns that tell the groups apart."""
        return list(filter(None, [self.group])) if self.design.keys is None else self.design.keys.columns.tolist()

    @property
    def time(self) -> str | None:
        """The column that orders the folds, named or found."""
        return self.rows.dependence.time

    @property
    def times(self) -> pd.Series:
        """Of the training rows: the time's own values where one column holds them, and else their ranks."""
        ranks = pd.Series(self.rows.dependence.units + 1.0, name="Place in time order")
        return ranks if self.design.times_by is None else self.design.times_by

    @property
    def scheme(self) -> str:
        """The cross-validation, as a phrase."""
        return describe_folds(self.rows)


def describe_folds(rows: Rows) -> str:
    folds = rows.folds
    if not folds.is_partition and not isinstance(folds, ForwardFolds):
        return f"cross-validation on {folds.count} given splits"
    if folds.ordered:
        return f"{folds.count}-fold forward cross-validation in time order"
    kind = "leave-one-out" if folds.count == len(rows.index) else f"{folds.count}-fold"
    if rows.dependence.events is not None and not rows.given and folds.count < len(rows.index):
        kind = f"stratified {kind}"
    is_grouped = rows.dependence.column is not None or rows.dependence.groups is not None
    detail = " on the given folds" if rows.given else " by group" if is_grouped else ""
    return f"{kind} cross-validation{detail}" + (f", repeated {folds.repeats} times" if folds.repeats > 1 else "")
