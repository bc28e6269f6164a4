"""What a study does about missing predictors once its folds are known, and what it tells the reader."""

from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.design import CompleteRows, Design, Encoder, Fill, Source, Term, Variable, indicator_of
from modelsel.notes import Note
from modelsel.numerics.arrays import Indices
from modelsel.numerics.checks.imputing import FEWEST_GAPS
from modelsel.phrases import counted, listed
from modelsel.resampling import Rows
from modelsel.tables import GAP_LEVEL

PROBED_ROWS = 50_000
# A factor's gaps are a level if they are this many, or half as many and this share of the rows.
LEVEL_ROWS, LEVEL_SHARE = 10, 0.2


def with_gap_levels(source: Source, rows: CompleteRows) -> Source:
    """Many gaps in a factor usually mean something, such as "no pool", which its commonest level does not."""
    if source.missing == "drop" or not rows.to_fill:
        return source
    gaps = rows.predictors[source.fillable].select_dtypes("category").isna().sum()
    enough = np.clip(LEVEL_SHARE * len(rows.response), LEVEL_ROWS / 2, LEVEL_ROWS)
    if not (names := gaps.index[(gaps >= enough) & (gaps < len(rows.response))].tolist()):
        return source
    note = Note("gap-levels", f"Many rows lack {listed(names)}, so being missing is a level of its own, {GAP_LEVEL}.")
    return replace(source, gap_levels=names, notes=[*source.notes, note])


def with_indicators(rows: Rows) -> Rows:
    """Every fold needs the same columns, so each decides for itself, and holds zeros where it finds nothing."""
    if rows.design.encoder.fill is None:
        return rows
    outer = rows.for_assessment()
    encoder = indicated(rows.design, [rows.index, *map(outer.train_index, range(len(outer.folds.splits)))])
    return rows if encoder is rows.design.encoder else rows.encoded_by(encoder)


def indicated(design: Design, samples: list[Indices]) -> Encoder:
    """With a term for each column whose gaps predict the response in one of the `samples` of rows."""
    encoder, fill = design.encoder, design.encoder.fill
    assert fill is not None
    gaps = design.table[fill.reads].isna()
    gaps = gaps.loc[:, gaps.sum() >= FEWEST_GAPS]
    # Columns that go missing together need only one.
    distinct = {np.packbits(gaps[name]).tobytes(): name for name in gaps.columns[::-1]}
    names = [name for name in reversed(distinct.values()) if indicator_of(name) not in design.table.columns]
    if not names:
        return encoder
    trial = replace(fill, indicators=dict.fromkeys(names, False))
    samples = [index[:: len(index) // PROBED_ROWS + 1] for index in samples]
    found = [trial.learn(design.table.iloc[index], design.y[index], None).indicators for index in samples]
    names = [name for name in names if any(telling[name] for telling in found)]
    if not names:
        return encoder
    labels = list(map(indicator_of, names))
    return replace(
        encoder,
        variables=[*encoder.variables, *(Variable(label, {"column": label}) for label in labels)],
        terms=[*encoder.terms, *(Term(label, (len(encoder.variables) + k,)) for k, label in enumerate(labels))],
        steps=[replace(fill, indicators=dict.fromkeys(names, True)), *encoder.steps[1:]],
    )


def idle_indicators(encoder: Encoder) -> list[str]:
    fill = encoder.fill
    return [] if fill is None else [indicator_of(name) for name, telling in fill.indicators.items() if not telling]


def fill_notes(encoder: Encoder, table: pd.DataFrame) -> list[Note]:
    if (fill := encoder.fill) is None:
        return []
    gaps = table[fill.reads].drop(columns=encoder.helpers).isna()
    learnt = "Each fold learns the filling from its own training rows."
    return [fill_note(fill, int(gaps.any(axis=1).sum()), gaps.sum(), learnt)] if gaps.any(axis=None) else []


def fill_note(fill: Fill, rows: int, gaps: pd.Series, learnt: str) -> Note:
    counts = gaps[gaps > 0].sort_values(ascending=False, kind="stable")
    where = listed([f"{name} ({count:,})" for name, count in counts.items()], most=5)
    telling = [indicator_of(name) for name, tells in fill.indicators.items() if tells]
    added = f" Being missing predicts the response, so the terms include {listed(telling)}." if telling else ""
    return Note(
        "filled",
        f"Filled missing values in {counted(rows, 'row')}, in {where}. {learnt}{added} To leave such rows out, give "
        "--missing drop.",
    )
