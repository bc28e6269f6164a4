"""The first pass over partitioned rows: how many there are, what they lack, and their factors' levels."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import CompleteRows, Source, expressions
from modelsel.errors import InputError
from modelsel.limits import MAX_LEVELS
from modelsel.streaming.dealing import content_hashes
from modelsel.streaming.passes import Stream, stacked
from modelsel.structure.copies import Hashes, tells_rows_apart
from modelsel.tables import origin
from modelsel.tables.values.distinct import level_name

SKETCH_ROWS = 2_000
MOST_FOLDS = 100


@dataclass(frozen=True, eq=False)
class Scan:
    """`rows` counts those used, incomplete, weightless and to_fill. By column, `missing` counts the cells that cost a
    row, and `gaps` those to be filled. `level_rows` show each factor level once, and `responses` the response's first
    few values. `sketch` holds the least pairs of content hashes, which sample the distinct rows."""

    lengths: list[int] = field(default_factory=list)
    rows: Counter[str] = field(default_factory=Counter)
    missing: Counter[str] = field(default_factory=Counter)
    gaps: Counter[str] = field(default_factory=Counter)
    level_rows: list[pd.DataFrame] = field(default_factory=list)
    responses: list[pd.DataFrame] = field(default_factory=list)
    fold_labels: frozenset[str] = frozenset()
    sketch: Hashes = field(default_factory=lambda: np.empty((0, 2), dtype=np.uint64))
    notes: tuple[str, ...] = ()

    @property
    def predictors_identify_rows(self) -> bool:
        return tells_rows_apart(len(np.unique(self.sketch[:, 0])), len(self.sketch))


def scan_rows(stream: Stream, factor_inputs: list[list[str]]) -> Scan:
    reader = stream.reader

    def join(first: Scan, second: Scan) -> Scan:
        level_rows, responses = first.level_rows + second.level_rows, first.responses + second.responses
        if len(labels := first.fold_labels | second.fold_labels) > MOST_FOLDS:
            raise InputError(f"Out of core, --fold-column may hold at most {MOST_FOLDS} folds. Use --group instead.")
        notes = tuple(dict.fromkeys(first.notes + second.notes))
        return Scan(
            first.lengths + second.lengths,
            first.rows + second.rows,
            first.missing + second.missing,
            first.gaps + second.gaps,
            level_rows and [_level_rows(stacked(level_rows), factor_inputs)],
            responses and [_first_values(stacked(responses), reader.source)],
            labels,
            np.unique(np.vstack([first.sketch, second.sketch]), axis=0)[:SKETCH_ROWS],
            notes[:8] + notes[8:][-4:],  # the first and the last, where each of many blocks has something to say
        )

    def count(part: Any, _: int) -> Scan:
        scan = Scan()
        for rows, chunk in reader.read(part, 0):
            counts = Counter(used=len(rows.response), incomplete=rows.incomplete)
            piece = Scan(
                [len(chunk)],
                counts + Counter(weightless=rows.weightless, to_fill=rows.to_fill),
                Counter(rows.missing.to_dict()),
                Counter(rows.predictors.isna().sum().to_dict() if rows.to_fill else {}),
                [_level_rows(rows.predictors, factor_inputs)],
                [rows.response],
                frozenset(map(level_name, pd.unique(rows.roles.get("folds", np.empty(0))))),
                _least_pairs(rows),
                origin(chunk).notes,
            )
            scan = join(scan, piece)
        return replace(scan, lengths=[sum(scan.lengths)])

    return stream.over_parts(count, join, "Counting rows and levels")


def _level_rows(table: pd.DataFrame, factor_inputs: list[list[str]]) -> pd.DataFrame:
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


def _least_pairs(rows: CompleteRows) -> Hashes:
    predictors, whole = content_hashes(rows)
    pairs = np.column_stack([predictors, whole])[~pd.Index(whole).duplicated()]
    return pairs[np.lexsort(pairs.T[::-1])[:SKETCH_ROWS]]
