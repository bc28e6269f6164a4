"""Find the groups of a table. Its structure proposes them, and they count if their rows err alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from modelsel.design import Source, float_columns
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.checks.alike import adds_to_plane, shared_error
from modelsel.numerics.sampling import ROWS_FOR_A_RANKING, ROWS_FOR_LABELS
from modelsel.structure.clocks import MOST_UNDATED, TIME_NAME, Clock, panel_clocks
from modelsel.structure.copies import row_hashes
from modelsel.structure.probe import Probe

_SUBJECT = re.compile(
    r"(?:id|sample|specimen|subj(?:ect)?|patient|participant|respondent|person|individual|animal)"
    r"(?:[ _.-]?(?:id|no|nr|num|number|name|code|#))?\.?",
    re.IGNORECASE,
)
_OTHER_ID = re.compile(r"(?i:id[ _.-].*|.*[ _.-]id)|.*[a-z]I[Dd]")
FEWEST_SUBJECTS, FEWEST_IDS, FEWEST_GROUPS = 5, 10, 8
# A factor with fewer levels stays a predictor, though another column follows from it, as a region does from a state.
FEWEST_NESTED = 20
MOST_SETTINGS = 12  # a column with no more values than this was set, not measured
# Fewer times leave none to test on. Visits that are not calendar times need to be many to make a series.
FEWEST_PERIODS, FEWEST_VISITS = 6, 20
MOST_REPEATED_KEYS = 0.02
SEEN_COLUMNS = 150


@dataclass(frozen=True)
class Grouping:
    """Rows that agree in the `columns` are a group. A label only names it; other columns stay predictors. A panel has
    a `clock`."""

    columns: tuple[str, ...]
    is_label: bool
    clock: Clock | None = None
    evidence: str = "Its values repeat, and rows that share one err alike."


def named_as_ids(table: pd.DataFrame) -> list[str]:
    """The columns that are named as ids and have repeats, the likeliest first. With few values, one is a factor."""
    found = []
    for name in table.columns.drop_duplicates(keep=False).tolist():
        if name[-1:].isdigit() or not ((subject := _SUBJECT.fullmatch(name.strip())) or _OTHER_ID.fullmatch(name)):
            continue
        values = table[name].dropna().unique()
        if values.dtype.kind == "f" and np.any(values != np.round(values)):
            continue
        # Subjects 1 to 6 are people; Art, Law and Music are not.
        is_numbered = subject and all(re.search(r"\d", str(value)) for value in values[:FEWEST_IDS])
        if (FEWEST_SUBJECTS if is_numbered else FEWEST_IDS) <= len(values) < table[name].count():
            found.append((not subject, len(values), name))
    return [name for *_, name in sorted(found)]


def group_numbers(keys: pd.DataFrame) -> Indices:
    """From 0, in the keys' sorted order. A row with no key is alone."""
    numbers = np.zeros(len(keys), dtype=np.intp)
    for _, column in keys.items():
        codes = pd.factorize(column, sort=True)[0]
        numbers = pd.factorize(numbers * (codes.max() + 2) + codes + 1, sort=True)[0]
    is_alone = keys.isna().any(axis=1).to_numpy()
    return np.asarray(pd.factorize(np.where(is_alone, -1 - np.arange(len(keys)), numbers), sort=True)[0])


@dataclass(frozen=True, eq=False)
class GroupSearch:
    """`spoken_for` are the columns that the user has given another part. Without `tries_time`, nothing is a panel."""

    source: Source
    probe: Probe
    spoken_for: set[str]
    tries_time: bool

    def found(self) -> Grouping | None:
        for name in named_as_ids(self.source.table):
            if name not in self.spoken_for and self.source.inputs != [name]:
                clock = self._panel_clock(self._key(name)) if name in self._codes else None
                return Grouping((name,), True, clock, "It is named as an id, and its values repeat.")
        if self._has_no_ties() or not any(_repeats(codes) for codes in self._codes.values()):
            return None
        label = max(self._labels(), key=lambda found: found[0], default=(0, None))[1]
        return label or next((traits for evidence, traits in self._traits() if evidence), None)

    def _has_no_ties(self) -> bool:
        """Whether the columns are all measurements. If half the rows had a companion, some would meet in a sample."""
        table = self.source.table
        positions = self.probe.rows.positions[:ROWS_FOR_LABELS]
        if len(positions) <= ROWS_FOR_A_RANKING or not float_columns(table).all():
            return False
        sample = table.iloc[np.sort(np.random.default_rng(0).choice(positions, ROWS_FOR_A_RANKING, replace=False))]
        values = np.sort(sample.drop(columns=self.source.response_inputs, errors="ignore").to_numpy().T, axis=1)
        return bool(np.all(np.diff(values, axis=1) > 0))

    @cached_property
    def _table(self) -> pd.DataFrame:
        """Of a very wide table, the columns at its two ends, where labels are kept."""
        table = self.source.table
        places = np.flatnonzero(~table.columns.duplicated(False) & ~table.columns.isin(self.source.response_inputs))
        places = np.union1d(places[: SEEN_COLUMNS // 2], places[-SEEN_COLUMNS // 2 :])
        return table.iloc[self.probe.rows.positions[:ROWS_FOR_LABELS]].iloc[:, places]

    @cached_property
    def _codes(self) -> dict[str, Indices]:
        """For each column that varies. A gap is a value like any other."""
        codes = {
            name: pd.factorize(column.map(str) if column.dtype == object else column, use_na_sentinel=False)[0]
            for name, column in self._table.items()
        }
        return {name: own for name, own in codes.items() if own.any()}

    @cached_property
    def _times(self) -> list[tuple[Clock, Floats]]:
        times = ((clock, clock.times(self._table)) for clock in panel_clocks(self._table))
        return [(clock, own) for clock, own in times if np.isnan(own).mean() < MOST_UNDATED]

    def _groups(self, name: str) -> Indices:
        """A row with no label is alone."""
        codes, gaps = self._codes[name], self._table[name].isna().to_numpy()
        return np.asarray(pd.factorize(np.where(gaps, -1 - np.arange(len(codes)), codes))[0])

    def _key(self, name: str) -> tuple[Clock, Floats] | None:
        """A time that tells each group's rows apart, and that the groups mostly share."""
        groups = self._groups(name)
        for clock, times in self._times:
            codes = pd.factorize(times, use_na_sentinel=False)[0]
            is_shared = 3 * len(codes) >= (codes.max() + 1) * (groups.max() + 1) or 4 * codes.max() < len(codes)
            is_key = pd.Index(groups * len(codes) + codes).duplicated().mean() <= MOST_REPEATED_KEYS
            if name not in clock.columns and is_shared and is_key:
                return clock, times
        return None

    def _panel_clock(self, key: tuple[Clock, Floats] | None) -> Clock | None:
        if key is None or not self.tries_time:
            return None
        clock, times = key
        is_calendar = clock.plan is not None or np.nanmin(times) >= 1500
        return clock if len(np.unique(times)) >= (FEWEST_PERIODS if is_calendar else FEWEST_VISITS) else None

    def _labels(self) -> Iterator[tuple[tuple[bool, float], Grouping]]:
        """Each with its rank: whether it looks like a label, and its evidence."""
        dated = {name for clock, _ in self._times for name in clock.columns}
        for name in [name for name, codes in self._codes.items() if _repeats(codes)]:
            groups = self._groups(name)
            is_free = name not in self.spoken_for and name not in dated and self.source.inputs != [name]
            if not (is_free and _is_discrete(self._table[name])) or TIME_NAME.fullmatch(name):
                continue
            if (key := self._key(name)) is None and (groups.max() + 1 < FEWEST_NESTED or not self._nests(name)):
                continue
            evidence, clock = self._evidence(groups, [name]), self._panel_clock(key)
            if key and clock and not evidence:  # a panel's rows may share their time's errors and not their group's
                evidence = self._evidence(pd.factorize(key[1], use_na_sentinel=False)[0], list(clock.columns), key[1])
            if evidence:
                is_label = self._looks_like_label(name) or name not in self.source.inputs or not self._has_slope(name)
                yield (self._looks_like_label(name), evidence), Grouping((name,), is_label, clock)

    def _looks_like_label(self, name: str) -> bool:
        """Text, or whole numbers that count up or that stand in runs. A measurement does neither."""
        column = self._table[name].dropna()
        groups = pd.factorize(self._codes[name][self._table[name].notna()])[0]
        return (
            column.dtype.kind not in "iuf" or _is_in_runs(groups) or column.max() - column.min() <= 1.25 * groups.max()
        )

    def _has_slope(self, name: str) -> bool:
        groups = self._codes[name]
        values = self._table[name].to_numpy(float, na_value=np.nan)[np.unique(groups, return_index=True)[1], None]
        means = np.bincount(groups, self.probe.y[:ROWS_FOR_LABELS]) / np.bincount(groups)
        return adds_to_plane(values[:, :0], values, means) < 0.01

    def _nests(self, name: str) -> bool:
        """Whether some other column is constant within its groups, and is neither its other name nor its bands."""
        groups, column = self._groups(name), self._table[name]
        firsts = np.unique(groups, return_index=True)[1]
        for other, codes in self._codes.items():
            if other == name or np.any(codes != codes[firsts][groups]) or np.bincount(codes).max() > 0.95 * len(codes):
                continue
            is_banded = column.dtype.kind in "iuf" and _is_in_runs(
                codes[firsts[np.argsort(column.to_numpy(float, na_value=np.nan)[firsts])]]
            )
            is_coarser = codes.max() < groups.max() and (_is_in_runs(groups) or not is_banded)
            is_measured = self._table[other].dtype.kind == "f" and _fractions(self._table[other])
            if is_measured or (is_coarser and self._looks_like_label(name)):
                return True
        return False

    def _traits(self) -> Iterator[tuple[float, Grouping]]:
        """Measured predictors that repeat together far more than chance allows, as a mix's ingredients do."""
        table = self.probe.rows.predictors
        numbers = [name for name in table.columns[float_columns(table)] if name in self._codes]
        measured = [n for n in numbers if self._codes[n].max() >= MOST_SETTINGS and not TIME_NAME.fullmatch(n)]
        for seed in sorted((n for n in measured if _repeats(self._codes[n])), key=lambda n: -self._codes[n].max())[:3]:
            # In the file's own order, neighbours would agree in whatever it is sorted by.
            order = np.lexsort((np.random.default_rng(0).random(len(self._table)), self._codes[seed]))
            is_tie = np.diff(self._codes[seed][order]) == 0
            agreement = {name: _excess_agreement(self._codes[name][order], is_tie) for name in measured}
            together = [name for name in measured if agreement[name] >= 0.5]
            ranks = table[together].iloc[:ROWS_FOR_A_RANKING].rank().corr().abs().to_numpy()
            apart = [name for name, row in zip(together, np.tril(ranks, -1), strict=True) if not row.max() > 0.99]
            groups = group_numbers(table[together].iloc[:ROWS_FOR_LABELS])
            if (len(apart) >= 3 or sum(agreement[name] > 0.98 for name in apart) >= 2) and _repeats(groups):
                yield self._evidence(groups, together), Grouping(tuple(together), False)

    def _evidence(self, groups: Indices, columns: list[str], times: Floats | None = None) -> float:
        """Beyond a smooth surface in the numbers that are constant within the groups."""
        order = np.random.default_rng(0).permutation(groups.max() + 1)
        wanted = max(np.searchsorted(np.cumsum(np.bincount(groups)[order]), ROWS_FOR_A_RANKING), 30)
        rows = np.flatnonzero(np.isin(groups, order[:wanted]))
        if len(pd.unique(y := self.probe.y[rows])) > MOST_SETTINGS:  # exact copies err alike, and show nothing
            rows = rows[~pd.Index(row_hashes(np.column_stack([self.probe.x(rows), groups[rows]]), y)).duplicated()]
        x, groups = self.probe.x(rows, columns), pd.factorize(groups[rows])[0]
        own = self._table[columns].select_dtypes("number").to_numpy(float, na_value=np.nan)[rows]
        is_trait = (x == x[np.unique(groups, return_index=True)[1][groups]]).all(axis=0) & ~np.isin(x, (0, 1)).all(
            axis=0
        )
        traits = np.column_stack([own if times is None else times[rows], x[:, is_trait]])
        return shared_error(x[:, ~is_trait], traits, self.probe.y[rows], groups)


def _repeats(groups: Indices) -> bool:
    """Whether there are enough groups, none of them dominant, and half the rows have a companion."""
    sizes = np.bincount(groups)
    return bool(len(sizes) >= FEWEST_GROUPS and 2 * sizes[sizes > 1].sum() >= len(groups) > 3 * sizes.max())


def _is_discrete(column: pd.Series) -> bool:
    """Text or whole numbers, with few gaps."""
    return bool(column.notna().mean() > 0.9 and (column.dtype.kind not in "iuf" or not _fractions(column)))


def _fractions(column: pd.Series) -> bool:
    values = column.to_numpy(float, na_value=np.nan)
    return bool(np.any(values > np.floor(values)))


def _is_in_runs(codes: Indices) -> bool:
    return bool(np.count_nonzero(np.diff(codes)) <= codes.max())


def _excess_agreement(codes: Indices, is_tie: np.ndarray) -> float:
    """Cohen's κ, among the neighbours that are tied in another column."""
    chance = np.sum((np.bincount(codes) / len(codes)) ** 2)
    return float((np.mean(np.diff(codes)[is_tie] == 0) - chance) / (1 - chance))
