"""Calibrate prediction intervals on out-of-fold errors, which stay honest after any selection."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtrit

from modelsel.design.bounds import UNBOUNDED, Bounds
from modelsel.design.intervals import SCORES, Calibration
from modelsel.design.model import Model
from modelsel.evaluation.scoring import out_of_fold
from modelsel.evaluation.spreads import learn_spreads
from modelsel.numerics.arrays import Floats, Mask
from modelsel.study.candidate import Candidate
from modelsel.study.study import Study

MOST_ROWS = 50_000
MOST_BLANKED_ROWS = 1_000
MOST_BLANKED_CELLS = 20_000_000
# Blanking a column counts for as much as this many rows that really lack it.
BLANKING_WORTH = 10
GOLDEN_RATIO = (1 + 5**0.5) / 2


def calibration(study: Study, candidate: Candidate, model: Model) -> Calibration | None:
    """None for a yes/no response, and for a procedure that failed in every fold."""
    if model.family.levels:
        return None
    observed, predicted, index = out_of_fold(study, candidate)
    if not len(index):
        return None
    some, counts = slice(None, None, len(index) // MOST_ROWS + 1), model.family.is_count
    table = study.design.table.iloc[index[some]]
    gaps = _blanking_variances(model, table, np.sqrt if counts else np.asarray)
    inputs = table[(candidate.encoder or study.design.encoder).inputs]
    return calibrate(observed[some], predicted[some], inputs, counts, gaps, model.fitted_bounds)


def calibrate(
    observed: Floats,
    predicted: Floats,
    table: pd.DataFrame,
    counts: bool,
    gaps: dict[str, float],
    possible: Bounds = UNBOUNDED,
) -> Calibration:
    """`gaps` has a first estimate of the variance that filling each column adds."""
    if counts:
        # With a count spread evenly up to the next, √count − √mean has nearly the same tails at every mean (Molenaar).
        observed, predicted = np.sqrt(observed + np.arange(1, len(observed) + 1) * GOLDEN_RATIO % 1), np.sqrt(predicted)
    errors, missing = observed - predicted, table[list(gaps)].isna().to_numpy(dtype=np.float64)
    variances = np.array(list(gaps.values()))
    filling = missing @ variances
    noise = np.full(len(errors), np.mean(errors[filling <= np.median(filling)] ** 2) or 1.0)
    # The noise and the fillings' errors are told apart by turns.
    for _ in range(3 if filling.any() else 1):
        shares = missing * variances / np.where(filling > 0, filling, 1.0)[:, None]
        surplus = (errors**2 - noise - filling) @ shares / (missing.sum(axis=0) + BLANKING_WORTH)
        variances = np.maximum(variances + surplus, variances / 2)
        filling = missing @ variances
        own = errors * np.sqrt(noise / (noise + filling))
        knots, scales, spreads = learn_spreads(np.abs(own), predicted, table)
        found = Calibration(len(errors), knots, scales, SCORES, (0.0, 0.5) if counts else None, spreads)
        sizes = found.sizes(predicted, table)
        noise = sizes**2 * (np.mean((own / sizes) ** 2) or 1.0)
    lower, upper = -_quantiles(-own / sizes, observed <= possible[0]), _quantiles(own / sizes, observed >= possible[1])
    quantiles = np.maximum.accumulate(np.where(SCORES < 0, lower[::-1], upper))
    return replace(found, quantiles=quantiles, gaps=dict(zip(gaps, variances.tolist(), strict=True)))


def _blanking_variances(model: Model, table: pd.DataFrame, scaled: Callable[[Floats], Floats]) -> dict[str, float]:
    """How far the predictions move when each column that the model can fill is blanked where it is known."""
    variances, table = {}, table[model.encoder.inputs]
    most = int(np.clip(MOST_BLANKED_CELLS // max(table.shape[1], 1) ** 2, 50, MOST_BLANKED_ROWS))
    for name in model.filled:
        known = np.flatnonzero(table[name].notna())
        rows = table.iloc[known[:: len(known) // most + 1]]
        both = pd.concat([rows, rows], ignore_index=True)
        both.loc[len(rows) :, name] = np.nan
        moves = np.subtract(*np.split(scaled(model.fitted(both)), 2))
        # A shift of them all is what a gap itself tells of the response, and no error.
        variances[name] = float(np.nanvar(moves)) if np.isfinite(moves).any() else 0.0
    return variances


def _quantiles(errors: Floats, is_capped: Mask) -> Floats:
    """A new error falls below the k-th of n with probability k/(n + 1). Past the extremes the tail is Student's.

    An error that a cap cut short might have been larger, so it hands its chance on to those that are (Kaplan and
    Meier)."""
    count, order = len(errors), np.lexsort((is_capped, errors))
    is_exact = ~is_capped[order]
    is_exact[-1] = True
    scores = -ndtri(np.cumprod(1 - is_exact / np.arange(count + 1, 1, -1))[is_exact])
    freedom = max(count - 1, 1)
    beyond = stdtrit(freedom, ndtr(SCORES)) - stdtrit(freedom, ndtr(np.clip(SCORES, scores[0], scores[-1])))
    return np.asarray(np.interp(SCORES, scores, errors[order][is_exact]) + errors.std() * beyond)
