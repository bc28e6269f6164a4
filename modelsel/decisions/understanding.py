"""A table under the decisions so far. `applied` is the one place where a decision takes effect."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from modelsel.decisions.cases import weighed
from modelsel.decisions.decision import Decision
from modelsel.decisions.roles import family_of, source_of
from modelsel.design import MIN_ROWS, CompleteRows, Design, Source, complete_rows, expressions, row_notes
from modelsel.design.building import build_design, learn_response
from modelsel.families import Family
from modelsel.families.family import Pair
from modelsel.notes import Note
from modelsel.numerics.arrays import LARGEST, Floats, Indices
from modelsel.options import Options, Request, as_list
from modelsel.phrases import listed
from modelsel.structure.clocks import Clock, clocks_of
from modelsel.structure.near_copies import NearCopies
from modelsel.structure.probe import Probe


@dataclass(frozen=True, eq=False)
class Ties:
    """What binds rows together, beside the groups of the source and any column that the user gave as the time."""

    copies: Indices | None = None  # a number for each row, which only its exact copies share
    near: NearCopies | None = None  # among the first rows of those
    clock: Clock | None = None
    runs: Indices | None = None  # a number for each row, which its neighbours in the file share


class Designed(NamedTuple):
    """Usable rows, one for each case, with their design and what must be said of the two."""

    rows: CompleteRows
    design: Design
    notes: Sequence[Note] = ()


@dataclass(frozen=True, eq=False)
class _Derived:
    """What follows from one source, computed when a detector first asks for it."""

    source: Source
    options: Options

    @cached_property
    def rows(self) -> CompleteRows:
        return complete_rows(self.source)

    @cached_property
    def probe(self) -> Probe | None:
        if len(self.rows.response) < MIN_ROWS or (y := _response_as_numbers(self.source, self.rows)) is None:
            return None
        return Probe(self.rows, y) if np.ptp(y) else None

    @cached_property
    def row_notes(self) -> list[Note]:
        rows = self.rows
        cases = int(rows.roles["frequency"].sum()) if "frequency" in rows.roles else len(rows.response)
        return row_notes(cases, rows.incomplete, rows.weightless, rows.missing)

    @cached_property
    def family(self) -> Family:
        _ = self.row_notes  # which refuses too few rows, before they can mislead
        return family_of(self.source, self.rows, self.options)


@dataclass(frozen=True, eq=False)
class Understanding:
    """Unless the table `is_whole`, it is the first rows of a stream, which brings its own `streamed` design."""

    data: Any
    request: Request
    derived: _Derived
    is_whole: bool
    made: tuple[Decision, ...] = ()
    ties: Ties = Ties()
    streamed: Designed | None = None
    _kept: dict[_Derived, Designed] = field(default_factory=dict, repr=False)

    @staticmethod
    def of(data: Any, request: Request, is_whole: bool = True) -> "Understanding":
        return Understanding(data, request, _Derived(source_of(data, request), request.options), is_whole)

    def applied(self, decision: Decision) -> "Understanding":
        derived = _Derived(replace(self.source, **decision.source), self.options) if decision.source else self.derived
        return replace(self, derived=derived, made=(*self.made, decision), ties=replace(self.ties, **decision.ties))

    def leaving_out(self, columns: Sequence[str]) -> Mapping[str, Any]:
        """The changes by which these columns are no longer among "the rest", or the dot of a formula."""
        source = source_of(self.data, self.request, [*self.source.left_out, *columns])
        return {"specification": source.specification, "rivals": source.rivals, "left_out": source.left_out}

    @property
    def options(self) -> Options:
        return self.request.options

    @property
    def source(self) -> Source:
        return self.derived.source

    @property
    def rows(self) -> CompleteRows:
        return self.derived.rows

    @property
    def probe(self) -> Probe | None:
        """None where the rows are going to be refused."""
        return self.derived.probe

    @property
    def family(self) -> Family:
        return self.derived.family

    @property
    def is_grouped(self) -> bool:
        return bool(self.source.found_groups) or "group" in self.source.roles

    @property
    def designed(self) -> Designed:
        if self.streamed is None and self.derived not in self._kept:
            self._kept[self.derived] = self._designed()
        return self.streamed or self._kept[self.derived]

    def _designed(self) -> Designed:
        said = self.notes
        notes = [*said, *self.derived.row_notes]
        rows, are_sampling = weighed(self.rows, self.family, notes)
        design = build_design(self.source, rows, self.family, as_list(self.options.keep), notes)
        mean = float(np.average(design.y, weights=design.weights))
        notes += self.family.notes(self.options, design.response.label, design.y, mean)
        return Designed(rows, replace(design, has_sampling_weights=are_sampling), notes[len(said) :])

    @property
    def clocks(self) -> list[Clock]:
        """Those that order the rows, or may. A survival table's dates are those on which its times begin and end."""
        if self.ties.clock is not None:
            return [self.ties.clock]
        is_open = self.options.looks_for("time") and not self.is_grouped and not self.source.has_durations
        return list(clocks_of(self.source)) if is_open else []

    def times(self, clock: Clock) -> Floats:
        """Of the designed rows. A stream reads them as it goes."""
        rows = self.designed.rows
        return rows.roles[clock.role] if clock.role in rows.roles else clock.times(self.source.table)[rows.positions]

    @property
    def decisions(self) -> list[Decision]:
        """Those that still stand."""
        used = {*self.source.inputs, *self.source.group_columns}
        return [each for each in self.made if not (each.leaves_out and each.columns[0] in used)]

    @property
    def notes(self) -> list[Note]:
        """The note on groups speaks of the folds, and so comes after those on columns."""
        standing = self.decisions
        said = sorted((each.note for each in standing if each.note), key=lambda note: note.code == "group")
        return [*_on_left_out([each for each in standing if each.leaves_out]), *self.source.notes, *said]


def _on_left_out(decisions: Sequence[Decision]) -> Iterator[Note]:
    """One for each reason."""
    for reason, alike in groupby(decisions, key=lambda each: each.decision.rstrip(".")):
        names = [each.columns[0] for each in alike]
        yield Note("left-out-columns", f"{reason}: {listed(names)}. Name it with -x to use it.", columns=names)


def _response_as_numbers(source: Source, rows: CompleteRows) -> Floats | None:
    values = expressions.evaluate(learn_response(source, rows).expression, rows.response)
    if isinstance(values, Pair):  # a rough stand-in serves the checks
        values = _as_one(values)
    y = np.asarray(values.codes if isinstance(values, pd.Categorical) else values, dtype=np.float64)
    return y if y.ndim == 1 and (np.abs(y) < LARGEST).all() else None


def _as_one(pair: Pair) -> Floats:
    if pair.function == "cbind":
        return np.asarray(pair.first / np.maximum(pair.first + pair.second, 1))
    return np.asarray(pd.factorize(pair.first, sort=True)[0], dtype=np.float64)
