"""What the passes make of streamed rows: a sample, a summary of each cell, or sums over each fold."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from modelsel.design import CompleteRows, Encoder, Variable, finite_matrix, finite_offset, response_values
from modelsel.families import Family
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm.likelihoods import Outcomes
from modelsel.numerics.linear.summary import RowSummary, merge, summarise
from modelsel.resampling import Task, added, sum_over
from modelsel.streaming.dealing import Assigner, scrambled
from modelsel.streaming.passes import Stream, stacked

SAMPLE_ROWS = 5_000

Value = TypeVar("Value")
Summaries = dict[int, RowSummary]


def draw_sample(stream: Stream, seed: int) -> CompleteRows:
    return stream.over_rows(lambda rows: _sampled(rows, np.zeros(len(rows.response)), seed), _joined, "Sampling rows")


def _sampled(rows: CompleteRows, cells: Any, seed: int) -> CompleteRows:
    priority = scrambled(-rows.response.index.to_numpy(), seed)
    return _least(replace(rows, roles=rows.roles | {"priority": priority, "cell": cells}))


def _least(rows: CompleteRows) -> CompleteRows:
    """The rows of least priority, in that order, with one from every cell."""
    order = np.argsort(rows.roles["priority"])
    is_first = ~pd.Index(rows.roles["cell"][order]).duplicated()
    kept = order[is_first | (np.cumsum(~is_first) <= SAMPLE_ROWS - is_first.sum())]
    roles = {role: values[kept] for role, values in rows.roles.items()}
    predictors, response = rows.predictors.iloc[kept], rows.response.iloc[kept]
    return replace(rows, predictors=predictors, response=response, roles=roles, positions=kept)


def _joined(first: CompleteRows, second: CompleteRows) -> CompleteRows:
    predictors, response = stacked([first.predictors, second.predictors]), stacked([first.response, second.response])
    roles = {role: np.concatenate([values, second.roles[role]]) for role, values in first.roles.items()}
    return _least(replace(first, predictors=predictors, response=response, roles=roles))


def _by_key(add: Callable[[list[Value]], Value], first: dict[int, Value], second: dict[int, Value]) -> dict[int, Value]:
    return first | second | {key: add([first[key], second[key]]) for key in first.keys() & second.keys()}


@dataclass(frozen=True, eq=False)
class CellStore:
    """Keeps each cell's summary. A new encoder costs one more pass over the data, as does every `sweep`."""

    stream: Stream
    assign: Assigner
    response: Variable
    family: Family
    seed: int
    _known: dict[str, tuple[Summaries, CompleteRows]] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def summarise(self, encoder: Encoder) -> tuple[Summaries, CompleteRows]:
        """A tall-skinny QR for each cell, and a sample of the rows with their cells among its roles."""
        assign, arrays, seed = self.assign, partial(_arrays, encoder, self.response, self.family), self.seed
        family = self.family

        def visit(rows: CompleteRows) -> tuple[Summaries, CompleteRows]:
            (x, y, weights, offset), cells = arrays(rows), assign(rows)
            target = family.target(y, offset)
            members = {cell: np.flatnonzero(cells == cell) for cell in np.unique(cells).tolist()}
            summaries = {cell: summarise(x, target, weights, index) for cell, index in members.items()}
            return summaries, _sampled(rows, cells, seed)

        def join(first: Any, second: Any) -> tuple[Summaries, CompleteRows]:
            return _by_key(merge, first[0], second[0]), _joined(first[1], second[1])

        with self._lock:
            if (key := repr(encoder)) not in self._known:
                self._known[key] = self.stream.over_rows(visit, join, "Reducing each fold's rows")
            return self._known[key]

    def sweep(self, encoder: Encoder, folds: list[Indices], task: Task) -> list[list[Floats]]:
        """The task's sums for each of `folds`, which are lists of cells."""
        assign, arrays = self.assign, partial(_arrays, encoder, self.response, self.family)

        def visit(rows: CompleteRows) -> dict[int, list[Floats]]:
            (x, y, weights, offset), cells = arrays(rows), assign(rows)
            outcomes, members = Outcomes.of(y, weights, offset), (np.flatnonzero(np.isin(cells, f)) for f in folds)
            return {fold: sum_over(task, fold, x, outcomes, index) for fold, index in enumerate(members) if len(index)}

        sums = self.stream.over_rows(visit, partial(_by_key, added), "Passing over the rows")
        return [sums[fold] for fold in range(len(folds))]


def _arrays(
    encoder: Encoder, response: Variable, family: Family, rows: CompleteRows
) -> tuple[Floats, Floats, Floats | None, Floats | None]:
    x, y = finite_matrix(encoder, rows.predictors), response_values(response, rows.response, family)
    return np.ascontiguousarray(x), y, rows.roles.get("weights"), finite_offset(encoder, rows.predictors)
