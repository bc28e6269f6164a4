"""What a study does about missing predictors once its folds are known, and what it tells the reader."""

from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.design import Design, Encoder, Fill, Term, Variable, indicator_of
from modelsel.notes import Note
from modelsel.numerics.arrays import Indices
from modelsel.numerics.checks.imputing import FEWEST_GAPS
from modelsel.numerics.sampling import ROWS_FOR_GAPS
from modelsel.phrases import counted, listed
from modelsel.resampling import Rows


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
    samples = [index[:: len(index) // ROWS_FOR_GAPS + 1] for index in samples]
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
