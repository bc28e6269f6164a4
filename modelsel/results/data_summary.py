"""What is said of the table behind a result: its origin, its rows, and its columns' moments."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from modelsel.decisions import Decision
from modelsel.decisions.decision import table_of
from modelsel.design import Channels, Design, expressions
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.summary import RowSummary, summarise
from modelsel.phrases import counted
from modelsel.study import Study, idle_indicators
from modelsel.tables import Origin

# Multiplications that the singular values may cost. Past this, they are those of some evenly spaced columns.
MOST_WORK = 1e9
SPACED_COLUMNS = 500


@dataclass(frozen=True, eq=False)
class Conditioning:
    """The singular `values`, above rounding, of so many `columns` of the `width` standardised ones."""

    values: Floats
    columns: int
    width: int
    rows: int


@dataclass(frozen=True, eq=False, repr=False)
class DataSummary:
    """The table behind a result.

    Attributes
    ----------
    origin : Origin
        The file's `name`, `format` and `credit`, and the `notes` on how it was read.
    shape : tuple of int
        The table's rows and columns, used or not.
    n, n_train, n_test : int
        The table's rows that were used; those that were fitted; and those held out, from it or from a test table.
    sample : Design
        Training rows to plot, with their `table`, `x` and `y`: all of them, unless they were streamed.
    holdout : Design or None
        The held-out rows, likewise.
    scheme : str
        The cross-validation, as a phrase.
    group_columns : list of str
        The columns that tell any groups apart.
    time : str or None
        What orders the folds.
    decisions : list of Decision
        What was decided about the table.
    settled : list of str
        The flags that make those decisions again under `--as-given`.
    """

    origin: Origin
    shape: tuple[int, int]
    n: int
    n_train: int
    n_test: int
    sample: Design
    holdout: Design | None
    scheme: str
    group_columns: list[str]
    time: str | None
    decisions: list[Decision]
    settled: list[str]
    notes: Sequence[Note]
    group: str | None
    groups: Indices | None  # of the sample's rows
    units: Indices  # of those rows, which stay together in a fold
    is_ordered: bool
    horizon: int  # in time points, or 0
    is_split: bool  # whether the held-out rows are the table's own
    resampling: str
    jobs: int | None
    roles: Mapping[str, Any]
    columns: Sequence[str]
    # These cost a pass over the rows.
    _totals: Callable[[], RowSummary]
    _channels: Callable[[], Channels | None]
    _checksum: Callable[[], str]
    _times: Callable[[], pd.Series]

    @staticmethod
    def of(study: Study) -> "DataSummary":
        """One for each study, so that results which share a table share this."""
        if "summary" not in study.memory:
            study.memory["summary"] = _summary_of(study)
        found: DataSummary = study.memory["summary"]
        return found

    @cached_property
    def totals(self) -> RowSummary:
        """The training rows' means and cross-products."""
        return self._totals()

    @property
    def channels(self) -> Channels | None:
        """Of any spectrum among the columns."""
        return self._channels()

    @property
    def checksum(self) -> str:
        """SHA-256 of the file or, for data from memory, of the values that were modelled."""
        return self._checksum()

    @property
    def times(self) -> pd.Series:
        """Of the sample: the time's own values where one column holds them, and else their ranks."""
        return self._times()

    @property
    def spectrum(self) -> Channels | None:
        """None unless the columns are all channels, in their order, and so can be drawn along one axis."""
        channels = self.channels
        return channels if channels and np.array_equal(channels.columns, np.arange(self.sample.width)) else None

    @property
    def unsampled(self) -> int:
        """The training rows that the sample lacks."""
        return self.n_train - len(self.sample)

    @property
    def rows_sentence(self) -> str:
        ending = f"fitted, {self.n_test:,} held out." if self.n_test else "used."
        return f"{counted(self.n_train, 'row')} {ending}"

    @property
    def decisions_table(self) -> pd.DataFrame:
        return table_of(self.decisions)

    @property
    def subject(self) -> str:
        return self.sample.response.label + (f" in {self.origin.name}" if self.origin.name else "")

    @cached_property
    def identity(self) -> Hashable:
        """Equal for tables that one section describes truly."""
        terms = tuple(self.sample.encoder.term_names)
        values = (self.totals.mean.tobytes(), self.n_train, self.n_test)
        return self.checksum, self.sample.response.label, terms, values, self.notes

    @property
    def unused(self) -> list[str]:
        """The columns that play no part."""
        read = {
            *self.sample.encoder.inputs,
            *self.group_columns,
            *expressions.columns_of(self.sample.response.expression),
            *(named for named in self.roles.values() if isinstance(named, str)),
        }
        return [name for name in self.columns if name not in read]

    @cached_property
    def _deviations(self) -> Floats:
        totals = self.totals
        return totals.norms / np.sqrt(totals.weight * (1 - 1 / totals.count))

    @property
    def spreads(self) -> Floats:
        """Each column's standard deviation, which turns its slope into a standardised coefficient."""
        return self._deviations[:-1]

    @property
    def response_spread(self) -> float:
        return float(self._deviations[-1])

    @property
    def response_label(self) -> str:
        label = self.sample.response.label
        return label if self.sample.exposure is None else f"the rate of {label}"

    @cached_property
    def _totals_of_rates(self) -> RowSummary:
        design = self.sample
        if (exposure := design.exposure) is None:
            return self.totals
        return summarise(design.x, design.y / exposure, design.outcomes().weights * exposure)

    def unit_columns(self, columns: Indices) -> Floats:
        """Their products are the correlations. The last column is the response, or its rate."""
        totals = self._totals_of_rates
        return totals.root[:, columns] / np.where(totals.norms > 0, totals.norms, np.inf)[columns]

    @cached_property
    def correlations(self) -> Floats:
        """Each column's with the response."""
        totals = self._totals_of_rates
        norms = np.where(totals.norms > 0, totals.norms, np.inf)
        return np.asarray((totals.root[:, -1] / norms[-1]) @ totals.root[:, :-1] / norms[:-1])

    @cached_property
    def conditioning(self) -> Conditioning:
        encoder = self.sample.encoder
        used = np.flatnonzero(~np.isin(encoder.column_names, idle_indicators(encoder)))
        height = len(self.totals.root)
        is_cheap = min(height, len(used)) * height * len(used) <= MOST_WORK
        places = np.linspace(0, len(used) - 1, len(used) if is_cheap else min(len(used), SPACED_COLUMNS))
        columns = used[np.unique(places.round()).astype(np.intp)]
        values = np.linalg.svd(self.unit_columns(columns), compute_uv=False)
        return Conditioning(values[values > 1e-11 * values[0]], len(columns), len(used), self.totals.count)

    def __repr__(self) -> str:
        return f"<DataSummary: {self.subject}, {counted(self.n, 'row')}>"


def _summary_of(study: Study) -> DataSummary:
    options = study.options
    return DataSummary(
        origin=study.origin,
        shape=study.shape,
        n=study.n,
        n_train=study.n_train,
        n_test=study.n_test,
        sample=study.design,
        holdout=study.holdout,
        scheme=study.scheme,
        group_columns=study.group_columns,
        time=study.time,
        decisions=list(study.decisions),
        settled=study.settled,
        notes=study.notes,
        group=study.group,
        groups=study.dependence.groups,
        units=study.dependence.units,
        is_ordered=study.is_ordered,
        horizon=study.dependence.horizon,
        is_split=options.train_fraction is not None,
        resampling=f"{study.scheme}; seed {options.seed}; generator {options.rng}",
        jobs=options.workers,
        roles=options.roles,
        columns=study.layouts[1],
        _totals=partial(getattr, study, "totals"),
        _channels=partial(getattr, study, "channels"),
        _checksum=partial(getattr, study, "checksum"),
        _times=partial(getattr, study, "times"),
    )
