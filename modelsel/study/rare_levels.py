"""Keep a rare level's name from mattering, as it would if that made it the baseline of its factor."""

from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.design import Variable
from modelsel.notes import Note
from modelsel.numerics.arrays import Indices, Mask
from modelsel.phrases import listed
from modelsel.resampling import Rows

FEWEST_ROWS = 5


def with_sound_baselines(rows: Rows, keeps_r_coding: bool, notes: list[Note], is_whole: bool = True) -> Rows:
    """A penalty depends on the baseline, so a rare one gives way to the first common level, unless R's coding is kept.

    Either way, the rows of a level that a training fold lacks are predicted as that common level's. A sample, which
    is not the `whole`, cannot tell what a fold lacks.
    """
    encoder = rows.design.encoder
    variables, lacking, moved = list(encoder.variables), list[str](), list[str]()
    factors = [(place, v, v.levels) for place, v in enumerate(variables) if v.levels is not None]
    table = encoder.treated(rows.design.table) if factors else pd.DataFrame()
    for place, variable, levels in factors:
        codes, blocks = variable.level_numbers(table)[1], rows.folds.blocks
        counts = np.bincount(codes, minlength=len(levels))
        rare = counts < min(max(FEWEST_ROWS, len(codes) / 100), counts.max() / 2)
        cells = pd.unique(codes * blocks + rows.folds.labels[0])
        spread = np.bincount(cells // blocks, minlength=len(levels))
        first = np.isin(np.arange(len(levels)), cells[cells % blocks == 0] // blocks)
        absent = ~first if rows.folds.ordered else spread < 2
        lacking += [f"{variable.label} = {level}" for level, lacks in zip(levels, absent, strict=True) if lacks]
        # An inner fold trains on less, so it can lack a level that no outer fold lacks.
        fragile = rare | absent | (counts < FEWEST_ROWS) | (spread < min(3, blocks))
        common = _first_common(codes, counts, fragile)
        if rare[0] and not keeps_r_coding and _has_free_baseline(variable):
            variables[place] = replace(variable, levels=(levels[common], *levels[:common], *levels[common + 1 :]))
            moved.append(f"{variable.label} = {levels[common]}")
        elif is_whole and ((fragile[0] and common) or (fragile.any() and not encoder.intercept)):
            variables[place] = replace(variable, stand_in=common)
    if moved:
        notes.append(
            Note("baseline", f"Where a factor's first level is rare, a common one is its baseline: {listed(moved)}.")
        )
    if lacking and is_whole:
        text = (
            f"Some levels are absent from a training fold: {listed(lacking)}. There a level gets no effect of its own, "
            "so its rows are predicted as a common level's, and every method is scored on them."
        )
        notes.append(Note("absent-levels", text))
    changed = any(new is not old for new, old in zip(variables, encoder.variables, strict=True))
    return rows.encoded_by(replace(encoder, variables=variables)) if changed else rows


def _first_common(codes: Indices, counts: Indices, fragile: Mask) -> int:
    """Where every level is fragile, the commonest; and of equals the first in the rows, whatever its name."""
    return int(codes[np.argmax(counts[codes])] if fragile.all() else np.argmin(fragile))


def _has_free_baseline(variable: Variable) -> bool:
    """False where the formula chose the baseline, or the levels are intervals."""
    expression = variable.expression
    return "column" in expression or not (variable.written or expression["keywords"] or expression["arguments"][1:])
