"""A pass over partitioned rows reduces every chunk to something small, and merges those in a tree."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from modelsel import progress
from modelsel.design import CompleteRows, Source, complete_rows
from modelsel.errors import InputError
from modelsel.resampling import active_client, one_blas_thread
from modelsel.structure.clocks import Clock
from modelsel.tables import GAP_LEVEL, english_order, origin
from modelsel.tables.partitioned import Chunks, Partitions

FAN_IN = 8

Piece = TypeVar("Piece")


@dataclass(frozen=True, eq=False)
class Reader:
    """Turns raw chunks into complete rows, with each clock's times among their roles. It travels to the workers, so
    `source` holds no rows."""

    source: Source
    chunks: Chunks
    clocks: Sequence[Clock] = ()

    @property
    def columns(self) -> list[str]:
        source, dating = self.source, (name for clock in self.clocks for name in clock.columns)
        return list(dict.fromkeys([*source.inputs, *source.response_inputs, *source.roles.values(), *dating]))

    def complete(self, chunk: pd.DataFrame, before: int = 0) -> CompleteRows:
        """Numbered on from the rows `before` them."""
        try:
            rows = complete_rows(self.source.with_rows(chunk))
        except InputError as error:
            raise InputError(f"{name}: {error.args[0]}") if (name := origin(chunk).name) else error from None
        index = pd.Index(before + 1 + rows.positions)
        predictors, response = rows.predictors.set_axis(index), rows.response.set_axis(index)
        predictors.attrs = response.attrs = {}
        times = {clock.role: clock.times(chunk)[rows.positions] for clock in self.clocks}
        return replace(rows, predictors=predictors, response=response, roles=rows.roles | times)

    def read(self, part: Any, before: int) -> Iterator[tuple[CompleteRows, pd.DataFrame]]:
        for chunk in self.chunks(part, self.columns, self.source.plan):
            yield self.complete(chunk, before), chunk
            before += len(chunk)


@dataclass(frozen=True, eq=False)
class Stream:
    """`lengths` are the partitions' numbers of rows, once the scan has found them."""

    partitions: Partitions
    reader: Reader
    jobs: int | None
    lengths: Sequence[int] = ()

    def over_rows(
        self, visit: Callable[[CompleteRows], Piece], join: Callable[[Piece, Piece], Piece], activity: str
    ) -> Piece:
        reader, starts = self.reader, np.cumsum([0, *self.lengths]).tolist()

        def join_any(first: Any, second: Any) -> Any:
            return second if first is None else first if second is None else join(first, second)

        def task(part: Any, number: int) -> Any:
            pieces = (visit(rows) for rows, _ in reader.read(part, starts[number]) if len(rows.response))
            return reduce(join_any, pieces, None)

        return self.over_parts(task, join_any, activity)

    def over_parts(
        self, task: Callable[[Any, int], Piece], join: Callable[[Piece, Piece], Piece], activity: str
    ) -> Piece:
        """On the active Dask cluster if there is one, else on Dask's threads."""
        from dask import delayed

        def run(part: Any, number: int) -> Piece:
            with one_blas_thread():
                return task(part, number)

        def join_all(*pieces: Piece) -> Piece:
            with one_blas_thread():
                return reduce(join, pieces)

        progress.announce(activity)
        level = [delayed(run)(part, number) for number, part in enumerate(self.partitions.parts(self.reader.columns))]
        while len(level) > 1:
            level = [delayed(join_all)(*level[start : start + FAN_IN]) for start in range(0, len(level), FAN_IN)]
        try:
            return level[0].compute(**({"num_workers": self.jobs} if self.jobs and not active_client() else {}))
        except InputError:
            raise
        except (ValueError, OSError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"A partition cannot be read as the first rows were: {reason}") from error


def stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Concatenated, with factors still factors although the pieces know different levels."""
    table = pd.concat([frame for frame in frames if len(frame)] or frames[:1])
    for name in frames[0].select_dtypes("category"):
        if not isinstance(table[name].dtype, pd.CategoricalDtype):
            levels = sorted(table[name].dropna().unique(), key=lambda level: (level == GAP_LEVEL, english_order(level)))
            table[name] = pd.Categorical(table[name], levels)
    return table
