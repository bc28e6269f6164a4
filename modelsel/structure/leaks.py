"""Leaks: predictors that restate the response, and so would not be known when a prediction is wanted."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.design import Design, Encoder, Fill, expressions, float_columns, indicator_of
from modelsel.numerics.arrays import Floats
from modelsel.numerics.checks import restating
from modelsel.numerics.sampling import ROWS_FOR_A_LEAK
from modelsel.structure.clocks import TIME_NAME

ROWS_PER_LEVEL = 5


def find_leaks(design: Design) -> list[str]:
    rows = slice(None, None, len(design) // ROWS_FOR_A_LEAK + 1)
    table = design.table.iloc[rows]
    table = table.loc[:, ~table.columns.isin(expressions.columns_of(*design.encoder.offsets))]
    found = {name for part in design.family.parts(design.y[rows]) for name in _restating(table, part)}
    return [name for name in table.columns if name in found] if found else []


def _restating(table: pd.DataFrame, y: Floats) -> set[str]:
    numbers = table.loc[:, float_columns(table)]
    gaps = table.isna()
    x = numbers.to_numpy(dtype=np.float64)
    found = {name for name in gaps.columns[gaps.any()] if restating.by_gaps(gaps[name].to_numpy(), y)}
    for name in numbers.columns[restating.never_turn(x, y)]:
        if restating.by_order(numbers[name].to_numpy(), y, may_be_time=bool(TIME_NAME.fullmatch(name))):
            found.add(name)
    for name, factor in table.loc[:, ~float_columns(table)].items():
        means = pd.Series(y, factor.index).groupby(factor.array, observed=True).transform("mean").to_numpy()
        if factor.nunique() * ROWS_PER_LEVEL <= len(y) and restating.by_order(means, y):
            found.add(name)
    found.update(numbers.columns[restating.by_equality(x, y)])
    rest = ~numbers.columns.isin(found)
    if rest.any() and len(np.unique(y)) > 2:
        found.update(numbers.columns[rest][restating.by_arithmetic(x[:, rest], y)])
    return found


def without_columns(encoder: Encoder, names: Collection[str]) -> Encoder:
    """With no term that reads them or their gaps, and no filling from them."""
    banned = {*names, *map(indicator_of, names)}
    is_clean = [banned.isdisjoint(expressions.columns_of(variable.expression)) for variable in encoder.variables]
    kept = encoder.restricted_to(np.array([all(is_clean[member] for member in t.variables) for t in encoder.terms]))
    steps = [
        replace(step, regressions={}).narrowed({*step.writes} - banned) if isinstance(step, Fill) else step
        for step in encoder.steps
    ]
    return replace(kept, steps=steps)
