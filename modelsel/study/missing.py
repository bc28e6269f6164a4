"""What a study does about missing predictors once its folds are known, and what it tells the reader."""

from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.design.encoder import Encoder, Term
from modelsel.design.steps.filling import indicator_of
from modelsel.design.variables import Variable
from modelsel.numerics.imputing import FEWEST_GAPS
from modelsel.phrases import counted, listed
from modelsel.resampling.rows import Rows

PROBED_ROWS = 50_000


def with_indicators(rows: Rows) -> Rows:
    """Add a term for each column whose gaps predict the response, in all the rows or in some training fold.

    Every fold needs the same columns, so each decides for itself, and holds zeros where it finds nothing.
    """
    design = rows.design
    if (fill := design.encoder.fill) is None:
        return rows
    gaps = design.table[fill.reads].isna()
    gaps = gaps.loc[:, gaps.sum() >= FEWEST_GAPS]
    # Columns that go missing together need only one.
    distinct = {np.packbits(gaps[name]).tobytes(): name for name in gaps.columns[::-1]}
    names = [name for name in reversed(distinct.values()) if indicator_of(name) not in design.table.columns]
    if not names:
        return rows
    trial, outer = replace(fill, indicators=dict.fromkeys(names, False)), rows.for_assessment()
    samples = [rows.index, *map(outer.train_index, range(len(outer.folds.splits)))]
    samples = [index[:: len(index) // PROBED_ROWS + 1] for index in samples]
    found = [trial.learn(design.table.iloc[index], design.y[index], None).indicators for index in samples]
    names = [name for name in names if any(telling[name] for telling in found)]
    if not names:
        return rows
    encoder, labels = design.encoder, list(map(indicator_of, names))
    extended = replace(
        encoder,
        variables=[*encoder.variables, *(Variable(label, {"column": label}) for label in labels)],
        terms=[*encoder.terms, *(Term(label, (len(encoder.variables) + k,)) for k, label in enumerate(labels))],
        steps=[replace(fill, indicators=dict.fromkeys(names, False)), *encoder.steps[1:]],
    )
    return rows.encoded_by(extended)


def idle_indicators(encoder: Encoder) -> list[str]:
    fill = encoder.fill
    return [] if fill is None else [indicator_of(name) for name, telling in fill.indicators.items() if not telling]


def fill_notes(encoder: Encoder, table: pd.DataFrame) -> list[str]:
    if (fill := encoder.fill) is None or not (gaps := table[fill.reads].drop(columns=encoder.helpers).isna()).any(
        axis=None
    ):
        return []
    counts = gaps.sum().sort_values(ascending=False, kind="stable")
    where = listed([f"{name} ({count:,})" for name, count in counts[counts > 0].items()], most=5)
    telling = [indicator_of(name) for name, tells in fill.indicators.items() if tells]
    added = f" Being missing predicts the response, so the terms include {listed(telling)}." if telling else ""
    return [
        f"Filled missing values in {counted(int(gaps.any(axis=1).sum()), 'row')}, in {where}. Each fold learns the "
        f"filling from its own training rows.{added} To leave such rows out, give --missing drop."
    ]
