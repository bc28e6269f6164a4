"""The passes over partitioned rows. Each reduces every partition to something small, and merges those in a tree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from modelsel import progress
from modelsel.design import expressions
from modelsel.design.design import finite_matrix, finite_offset, response_values
from modelsel.design.encoder import Encoder
from modelsel.design.families import Family
from modelsel.design.functions import level_name
from modelsel.design.source import CompleteRows, Source, complete_rows
from modelsel.design.variables import Variable
from modelsel.errors import InputError
from modelsel.limits import MAX_LEVELS
from modelsel.numerics.summary import RowSummary, merge, summarise
from modelsel.resampling.copies import Hashes
from modelsel.resampling.parallel import active_client, one_blas_thread
from modelsel.tables import english_order, origin
from modelsel.tables.partitioned import Chunks, Partitions

SKETCH_ROWS = 2_000
SAMPLE_ROWS = 5_000
FAN_IN = 8

Piece = TypeVar("Piece")


@dataclass(frozen=True, eq=False)
class Reader:
    """Turns raw chunks into complete rows. It travels to the workers, so `source` holds no rows."""

    source: Source
    chunks: Chunks
    columns: list[str]
    jobs: int | None

    def rows(self, part: Any, offset: int) -> Iterator[tuple[CompleteRows, int]]:
        """Each chunk's complete rows, numbered on from `offset`, and its length."""
        return ((rows, length) for rows, length, _ in self.read(part, offset))

    def read(self, part: Any, offset: int) -> Iterator[tuple[CompleteRows, int, tuple[str, ...]]]:
        """The same, with the reader's notes on the chunk."""
        for chunk in self.chunks(part, self.columns, self.source.plan):
            file = origin(chunk)
            try:
                rows = complete_rows(self.source.with_rows(chunk))
            except InputError as error:
                raise InputError(f"{file.name}: {error.args[0]}") if file.name else error from None
            index = pd.Index(offset + 1 + rows.positions)
            predictors, response = rows.predictors.set_axis(index), rows.response.set_axis(index)
            predictors.attrs = response.attrs = {}
            offset += len(chunk)
            yield replace(rows, predictors=predictors, response=response), len(chunk), file.notes


def stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Concatenated, with factors still factors although the pieces know different levels."""
    table = pd.concat([frame for frame in frames if len(frame)] or frames[:1])
    for name in frames[0].select_dtypes("category"):
        if not isinstance(table[name].dtype, pd.CategoricalDtype):
            table[name] = pd.Categorical(table[name], sorted(table[name].dropna().unique(), key=english_order))
    return table


def content_hashes(rows: CompleteRows) -> tuple[Hashes, Hashes]:
    """Of the predictors, and of the predictors with the response."""
    predictors, response = (
        pd.util.hash_pandas_object(t, index=False).to_numpy() for t in (rows.predictors, rows.response)
    )
    return predictors, pd.util.hash_array(predictors) + response


@dataclass(frozen=True, eq=False)
class Census:
    """The first pass. `witnesses` show each factor level once, and `responses` the response's first few values.
    `sketch` holds the least pairs of content hashes, which sample the distinct rows whatever the partitions."""

    lengths: list[int] = field(default_factory=list)
    used: int = 0
    incomplete: int = 0
    weightless: int = 0
    missing: list[pd.Series] = field(default_factory=list)
    witnesses: list[pd.DataFrame] = field(default_factory=list)
    fold_labels: frozenset[str] = frozenset()
    sketch: Hashes = field(default_factory=lambda: np.empty((0, 2), dtype=np.uint64))
    notes: tuple[str, ...] = ()
    responses: list[pd.DataFrame] = field(default_factory=list)


def _witnesses(table: pd.DataFrame, factor_inputs: list[list[str]]) -> pd.DataFrame:
    first = np.arange(len(table)) == 0
    for inputs in factor_inputs:
        new = ~table.duplicated(inputs).to_numpy()
        if new.sum() > MAX_LEVELS:
            raise InputError(
                f"The factor {inputs[0]!r} has more than {MAX_LEVELS:,} levels. Leave it out with --exclude."
            )
        first |= new
    return table[first]


def _first_values(responses: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Enough of them to settle the family, which the first rows of a sorted file cannot."""
    values = expressions.evaluate(source.specification.response[1], responses)
    return responses[~pd.DataFrame(values).duplicated().to_numpy()].head(MAX_LEVELS)


def take_census(partitions: Partitions, reader: Reader, factor_inputs: list[list[str]]) -> Census:
    def join(first: Census, second: Census) -> Census:
        witnesses, missing = first.witnesses + second.witnesses, first.missing + second.missing
        responses = first.responses + second.responses
        return Census(
            first.lengths + second.lengths,
            first.used + second.used,
            first.incomplete + second.incomplete,
            first.weightless + second.weightless,
            missing and [pd.concat(missing).groupby(level=0).sum()],
            witnesses and [_witnesses(stacked(witnesses), factor_inputs)],
            first.fold_labels | second.fold_labels,
            np.unique(np.vstack([first.sketch, second.sketch]), axis=0)[:SKETCH_ROWS],
            _few(first.notes + second.notes),
            responses and [_first_values(stacked(responses), reader.source)],
        )

    def count(part: Any, _: int) -> Census:
        census = Census()
        for rows, length, notes in reader.read(part, 0):
            labels = frozenset(map(level_name, pd.unique(rows.roles.get("folds", np.empty(0)))))
            if len(labels | census.fold_labels) > 100:
                raise InputError("Out of core, --fold-column may hold at most 100 folds. Use --group instead.")
            pairs = _least_pairs(rows)
            missing = [rows.missing] if rows.incomplete else []
            witnesses = [_witnesses(rows.predictors, factor_inputs)]
            piece = Census(
                [length], len(rows.response), rows.incomplete, rows.weightless, missing, witnesses, labels, pairs, notes
            )
            census = join(census, replace(piece, responses=[rows.response]))
        return replace(census, lengths=[sum(census.lengths)])

    return reduce_partitions(partitions, reader, count, join, "Counting rows and levels")


def _few(notes: tuple[str, ...]) -> tuple[str, ...]:
    """The first and the last, where each of many blocks has something to say."""
    distinct = tuple(dict.fromkeys(notes))
    return distinct[:8] + distinct[8:][-4:]


def _least_pairs(rows: CompleteRows) -> Hashes:
    predictors, whole = content_hashes(rows)
    pairs = np.column_stack([predictors, whole])[~pd.Index(whole).duplicated()]
    return pairs[np.lexsort(pairs.T[::-1])[:SKETCH_ROWS]]


@dataclass(frozen=True)
class Dealer:
    """Deals rows to folds by a hash of their group, content or position, never of their partition."""

    by: str
    count: int
    seed: int
    labels: tuple[str, ...] = ()

    def scramble(self, keys: Any) -> Hashes:
        return pd.util.hash_array(pd.util.hash_array(keys) + np.uint64(self.seed % 2**64))

    def deal(self, rows: CompleteRows) -> Any:
        if self.by == "folds":
            codes, names = _named(rows.roles["folds"])
            return pd.Index(self.labels).get_indexer(names)[codes]
        return self.units(rows) % self.count

    def units(self, rows: CompleteRows) -> Hashes:
        """The same for rows that belong together."""
        if self.by == "group":
            codes, names = _named(rows.roles["group"])
            return np.asarray(self.scramble(names)[codes])
        return self.scramble(content_hashes(rows)[1] if self.by == "content" else rows.response.index.to_numpy())


def _named(labels: Any) -> tuple[Any, Any]:
    codes, values = pd.factorize(labels)
    return codes, np.array([level_name(value) for value in values], dtype=object)


@dataclass(frozen=True, eq=False)
class FoldDigest:
    """One fold: its summary, and the rows of least priority as a sample. `facts`: y, weight, priority and group."""

    summary: RowSummary
    predictors: pd.DataFrame
    observed: pd.DataFrame
    facts: pd.DataFrame


def digest_folds(
    partitions: Partitions,
    reader: Reader,
    dealer: Dealer,
    lengths: list[int],
    encoder: Encoder,
    response: Variable,
    family: Family,
) -> dict[int, FoldDigest]:
    """A tall-skinny QR for each fold: chunks are reduced to small factors, and those are stacked and reduced again."""
    offsets, quota = np.cumsum([0, *lengths]), max(SAMPLE_ROWS // dealer.count, 1)

    def join(first: dict[int, FoldDigest], second: dict[int, FoldDigest]) -> dict[int, FoldDigest]:
        joined = first | second
        for fold in first.keys() & second.keys():
            a, b = first[fold], second[fold]
            facts = pd.concat([a.facts, b.facts])
            kept = np.argsort(facts["priority"].to_numpy())[:quota]
            sample = stacked([a.predictors, b.predictors]).iloc[kept]
            joined[fold] = FoldDigest(
                merge([a.summary, b.summary]), sample, stacked([a.observed, b.observed]).iloc[kept], facts.iloc[kept]
            )
        return joined

    def digest(part: Any, number: int) -> dict[int, FoldDigest]:
        digests: dict[int, FoldDigest] = {}
        for rows, _ in reader.rows(part, int(offsets[number])):
            if not len(rows.response):
                continue
            x = np.ascontiguousarray(finite_matrix(encoder, rows.predictors))
            y, weights = response_values(response, rows.response, family), rows.roles.get("weights")
            offset = finite_offset(encoder, rows.predictors) if family.is_gaussian else None
            target = y if offset is None else y - offset
            priority = dealer.scramble(-rows.response.index.to_numpy())
            facts = pd.DataFrame({"y": y, "weight": 1.0 if weights is None else weights, "priority": priority})
            facts["group"] = dealer.units(rows) if dealer.by == "group" else priority
            folds, pieces = dealer.deal(rows), {}
            for fold in np.unique(folds).tolist():
                members = np.flatnonzero(folds == fold)
                kept = members[np.argsort(priority[members])[:quota]]
                pieces[fold] = FoldDigest(
                    summarise(x, target, weights, members),
                    rows.predictors.iloc[kept],
                    rows.response.iloc[kept],
                    facts.iloc[kept],
                )
            digests = join(digests, pieces)
        return digests

    return reduce_partitions(partitions, reader, digest, join, "Reducing each fold's rows")


def reduce_partitions(
    partitions: Partitions,
    reader: Reader,
    task: Callable[[Any, int], Piece],
    join: Callable[[Piece, Piece], Piece],
    activity: str,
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
    level = [delayed(run)(part, number) for number, part in enumerate(partitions.parts(reader.columns))]
    while len(level) > 1:
        level = [delayed(join_all)(*level[start : start + FAN_IN]) for start in range(0, len(level), FAN_IN)]
    try:
        result: Piece = level[0].compute(
            **({"num_workers": reader.jobs} if reader.jobs and not active_client() else {})
        )
    except InputError:
        raise
    except (ValueError, OSError) as error:
        raise InputError(f"A partition cannot be read as the first rows were: {str(error).splitlines()[0]}") from error
    return result
