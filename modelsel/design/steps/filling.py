"""Fill missing predictors."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from modelsel.design.steps.step import Step
from modelsel.numerics.arrays import Floats
from modelsel.numerics.checks.fences import fences_beyond
from modelsel.numerics.checks.imputing import donor_regressions, gaps_predict


def indicator_of(column: str) -> str:
    return f"is.na({column})"


@dataclass(frozen=True, eq=False)
class Fill(Step):
    """A gap gets its column's value in `means` or, for a factor, in `modes`.

    A column in `regressions` is predicted from its `donors` instead, by the row of `coefficients` whose number's bits
    say which of them are known. One in `limits` then stays within its training range, where a formula's transform of it
    is defined. Each of `indicators` adds a column that marks the gaps if it is true, and holds zeros if not.
    A value beyond its column's `fences` is a gap too; None is no fence. A column's `codes` stay as they are, but
    fill nothing.
    """

    means: dict[str, float]
    modes: dict[str, Any]
    limits: dict[str, list[float]] = field(default_factory=dict)
    regressions: dict[str, dict[str, Any]] = field(default_factory=dict)
    indicators: dict[str, bool] = field(default_factory=dict)
    has_gaps: bool = True
    fences: dict[str, list[float | None]] = field(default_factory=dict)
    codes: dict[str, list[float]] = field(default_factory=dict)

    kind = "fill"

    @property
    def reads(self) -> Sequence[str]:
        return [*self.means, *self.modes]

    @property
    def writes(self) -> Sequence[str]:
        return [*self.reads, *map(indicator_of, self.indicators)]

    @property
    def learns(self) -> bool:
        return self.has_gaps

    def learn(self, table: pd.DataFrame, y: Floats, weights: Floats | None) -> Self:
        names = list(self.means)
        fences = {name: _fences_around(table[name], ends) for name, ends in self.fences.items()}
        x = self._measured(table[names].to_numpy(dtype=np.float64))
        counts = np.count_nonzero(~np.isnan(x), axis=0)
        low, high = np.fmin.reduce(x, axis=0), np.fmax.reduce(x, axis=0)
        # The limits keep rounding from making a constant column vary.
        means = np.nan_to_num(np.clip(np.nansum(x, axis=0) / np.maximum(counts, 1), low, high))
        regressions = {
            names[j]: {"donors": [names[k] for k in donors], "coefficients": fit}
            for j, donors, fit in donor_regressions(x)
        }
        ends = np.nan_to_num([low, high]).T.tolist()
        limits = {name: ends[j] for j, name in enumerate(names) if name in self.limits}
        modes = {name: _commonest(table[name], before) for name, before in self.modes.items()}
        centres = dict(zip(names, means.tolist(), strict=True))
        learnt = replace(self, means=centres, modes=modes, limits=limits, regressions=regressions, fences=fences)
        if not self.indicators:
            return learnt
        missing = table.isna().to_numpy()
        gaps = missing[:, table.columns.get_indexer(pd.Index(self.indicators))]
        tested = missing[:, table.columns.isin(self.reads)].any(axis=0).sum()
        telling = gaps_predict(gaps, learnt._numbers(x), y, max(tested, 1)).tolist()
        return replace(learnt, indicators=dict(zip(self.indicators, telling, strict=True)))

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        names, table = list(self.means), fenced(table, self.fences)
        numbers = pd.DataFrame(self._numbers(table[names].to_numpy(dtype=np.float64)), table.index, names, copy=False)
        others = {name: with_level(table[name], level) for name, level in self.modes.items()}
        for name, telling in self.indicators.items():
            others[indicator_of(name)] = table[name].isna().to_numpy() * float(telling)
        rest = table.loc[:, ~table.columns.isin(self.writes)]
        filled = pd.concat([numbers, pd.DataFrame(others, table.index), rest], axis=1)
        filled.attrs = table.attrs
        return filled

    def _measured(self, x: Floats) -> Floats:
        x = x.copy() if self.codes else x
        for column, name in zip(x.T, self.means, strict=True):
            if name in self.codes:
                column[np.isin(column, self.codes[name])] = np.nan
        return x

    def _numbers(self, x: Floats) -> Floats:
        means, gaps, measured = np.array(list(self.means.values()), dtype=np.float64), np.isnan(x), self._measured(x)
        filled, place = np.where(gaps, means, x), {name: j for j, name in enumerate(self.means)}
        for name in self.regressions.keys() & compress(self.means, gaps.sum(axis=0).tolist()):
            regression, rows = self.regressions[name], np.flatnonzero(gaps[:, place[name]])
            donors = [place[donor] for donor in regression["donors"]]
            cells = rows[:, None], donors
            fits = np.asarray(regression["coefficients"], dtype=np.float64).reshape(2 ** len(donors), len(donors) + 1)
            fit = fits[~np.isnan(measured[cells]) @ 2 ** np.arange(len(donors))]
            values = fit[:, 0] + np.nansum(fit[:, 1:] * measured[cells], axis=1)
            filled[rows, place[name]] = np.clip(values, *self.limits.get(name, (-np.inf, np.inf)))
        return filled

    def narrowed(self, needed: Collection[str]) -> Self:
        indicators = {name: on for name, on in self.indicators.items() if indicator_of(name) in needed}
        regressions = {name: regression for name, regression in self.regressions.items() if name in needed}
        kept = {*needed, *indicators, *(donor for regression in regressions.values() for donor in regression["donors"])}
        means, modes = ({name: v for name, v in values.items() if name in kept} for values in (self.means, self.modes))
        limits = {name: ends for name, ends in self.limits.items() if name in needed}
        narrow = replace(self, means=means, modes=modes, limits=limits, regressions=regressions, indicators=indicators)
        return replace(narrow, fences={name: ends for name, ends in self.fences.items() if name in kept})


def _fences_around(column: pd.Series, ends: Sequence[float | None]) -> list[float | None]:
    """On the sides that have one, from these rows' own range."""
    learnt = fences_beyond(column.dropna().to_numpy())
    return [None if end is None or not np.isfinite(own) else own for end, own in zip(ends, learnt, strict=True)]


def fenced(table: pd.DataFrame, fences: Mapping[str, Sequence[float | None]]) -> pd.DataFrame:
    """With the values beyond their column's fences missing."""
    table = table.copy(deep=False) if fences else table
    for name, ends in fences.items():
        low, high = np.array(ends, dtype=np.float64)
        table[name] = table[name].mask((table[name] < low) | (table[name] > high))
    return table


def _commonest(column: pd.Series, fallback: Any) -> Any:
    """Ties go to the value that comes first in the rows, so that the levels' names do not matter."""
    is_factor = isinstance(column.dtype, pd.CategoricalDtype)
    codes, values = (column.array.codes, column.array.categories) if is_factor else pd.factorize(column)
    codes = codes[codes >= 0]
    return values.tolist()[codes[np.bincount(codes)[codes].argmax()]] if len(codes) else fallback


def with_level(column: pd.Series, level: Any) -> Any:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column.fillna(float(level)).to_numpy()
    factor = column.array
    if factor.codes.min(initial=0) >= 0 and level in factor.categories:
        return factor
    return (factor if level in factor.categories else factor.add_categories([level])).fillna(level)
