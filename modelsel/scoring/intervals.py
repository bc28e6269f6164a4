"""Calibrate prediction intervals on out-of-fold errors, which stay honest after any selection."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtrit

from modelsel.design import SCORES, Calibration
from modelsel.export.model import Model
from modelsel.families import UNBOUNDED, Bounds, is_pile
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.resampling import numbered
from modelsel.scoring.horizon import for_forecasts, steps_ahead
from modelsel.scoring.nested import out_of_fold
from modelsel.scoring.rates import rate_error
from modelsel.scoring.spreads import learn_shifts, learn_spreads
from modelsel.study import Candidate, Study

MOST_ROWS = 20_000
MOST_BLANKED_ROWS = 1_000
MOST_BLANKED_CELLS = 20_000_000
# Blanking a column counts for as much as this many rows that really lack it.
BLANKING_WORTH = 50
GOLDEN_RATIO = (1 + 5**0.5) / 2


def calibration(study: Study, candidate: Candidate, model: Model, is_known: bool = False) -> Calibration | None:
    """None for a family with no intervals, and for a procedure that failed in every fold."""
    if (scale := model.family.interval_scale) is None:
        return None
    observed, predicted, index = out_of_fold(study, candidate, is_known)
    if not len(index):
        return None
    some = slice(None, None, len(index) // MOST_ROWS + 1)
    counts = scale == "root"
    table = study.design.table.iloc[index[some]]
    gaps = _blanking_variances(model, table, np.sqrt if counts else np.asarray)
    inputs = table[(candidate.encoder or study.design.encoder).inputs]
    errors = _errors(observed, predicted, counts)
    groups = None if is_known else study.rows.dependence.groups
    worth = 1.0 if groups is None else _worth(errors[some], numbered(groups[index[some]]))
    found = calibrate(observed[some], predicted[some], inputs, counts, gaps, model.fitted_bounds, worth)
    if counts and study.design.offset is not None and not is_known:
        found = replace(found, rate=rate_error(model, study.design))
    if not study.is_ordered or study.rows.is_sample:
        return found
    order = study.rows.dependence.units[index]
    ahead = steps_ahead(study.rows.for_assessment())
    # Where a fold failed, its rows are missing here, and all count as equally far ahead.
    ahead = ahead if len(ahead) == len(errors) else np.ones(len(errors), dtype=np.intp)
    return for_forecasts(found, errors, ahead, order, study.design.times_by, len(np.unique(index)))


def _errors(observed: Floats, predicted: Floats, counts: bool) -> Floats:
    return np.sqrt(observed + 0.5) - np.sqrt(predicted) if counts else observed - predicted


def _worth(errors: Floats, groups: Indices) -> float:
    """What a row tells of the errors' sizes, as a share of what an independent one would."""
    sizes = np.abs(errors) - np.abs(errors).mean()
    return float(min(sizes @ sizes / (np.sum(np.bincount(groups, sizes) ** 2) or np.inf) or 1.0, 1.0))


def calibrate(
    observed: Floats,
    predicted: Floats,
    table: pd.DataFrame,
    counts: bool,
    gaps: dict[str, float],
    possible: Bounds = UNBOUNDED,
    worth: float = 1.0,
) -> Calibration:
    """`gaps` has a first estimate of the variance that filling each column adds. Dependent rows are each `worth` less
    than one."""
    floor, ceiling = (end if is_pile(observed == end) else none for end, none in zip(possible, UNBOUNDED, strict=True))
    # A row that was rightly predicted at an end has no error, and says nothing of the others' sizes.
    if is_pile(telling := (observed != predicted) | ~np.isin(observed, possible)):
        observed, predicted, table = observed[telling], predicted[telling], table[telling]
    if counts:
        # With a count spread evenly up to the next, √count − √mean has nearly the same tails at every mean (Molenaar).
        observed, predicted = np.sqrt(observed + np.arange(1, len(observed) + 1) * GOLDEN_RATIO % 1), np.sqrt(predicted)
    few = np.sort(np.random.default_rng(0).permutation(len(observed))[: max(round(worth * len(observed)), 3)])
    knots, shifts = learn_shifts((observed - predicted)[few], predicted[few])
    errors = observed - predicted - np.interp(predicted, knots, shifts)
    missing, blanked = table[list(gaps)].isna().to_numpy(dtype=np.float64), np.array(list(gaps.values()))
    filling = missing @ blanked
    shares = missing * blanked / np.where(filling > 0, filling, 1.0)[:, None]
    noise = np.full(len(errors), np.mean(errors[filling <= np.median(filling)] ** 2) or 1.0)
    # The noise and the fillings' errors are told apart by turns.
    for _ in range(3 if filling.any() else 1):
        surplus = (errors**2 - noise - filling) @ shares / (missing.sum(axis=0) + BLANKING_WORTH)
        variances = np.maximum(blanked + surplus, 0.0)
        own = errors * np.sqrt(noise / (noise + missing @ variances))
        scales, spreads = learn_spreads(np.abs(own[few]), predicted[few], table.iloc[few])
        found = Calibration(len(errors), knots, shifts, scales, SCORES, (0.0, 0.5) if counts else None, spreads)
        sizes = found.sizes(predicted, table)
        noise = sizes**2 * (np.mean((own / sizes) ** 2) or 1.0)
    lower, upper = -_quantiles(-own / sizes, observed <= floor), _quantiles(own / sizes, observed >= ceiling)
    quantiles = np.maximum.accumulate(np.where(SCORES < 0, lower[::-1], upper))
    if len(few) < len(errors):
        quantiles *= stdtrit(len(few) - 1, 0.95) / stdtrit(len(errors) - 1, 0.95)
    gaps = dict(zip(gaps, variances.tolist(), strict=True))
    return replace(found, quantiles=quantiles, gaps=gaps, piles=(floor, ceiling))


def _blanking_variances(model: Model, table: pd.DataFrame, scaled: Callable[[Floats], Floats]) -> dict[str, float]:
    """How far the predictions move when each column that the model can fill is blanked where it is known."""
    if (fill := model.encoder.fill) is None:
        return {}
    table = table[model.encoder.inputs]
    missing, before = table.isna().to_numpy() & table.columns.isin(fill.reads), scaled(model.fitted(table))
    most = int(np.clip(MOST_BLANKED_CELLS // table.shape[1] ** 2, 50, MOST_BLANKED_ROWS))

    def variance(place: int, patterns: Mask) -> float:
        known = np.flatnonzero(~missing[:, place] & np.isfinite(before))
        rows = known[:: len(known) // most + 1]
        blanked = table.iloc[rows].mask(np.resize(patterns, (len(rows), table.shape[1])))
        moves = scaled(model.fitted(blanked)) - before[rows]
        if not len(moves := moves[np.isfinite(moves)]):
            return 0.0
        if fill.indicators.get(table.columns[place]):
            moves -= moves.mean()  # what a gap itself tells of the response is no error
        # A factor's moves are far from normal: a few large ones and the rest nothing.
        return float(max(np.mean(moves**2), (np.quantile(np.abs(moves), 0.9) / ndtri(0.95)) ** 2))

    places, alone = table.columns.get_indexer(pd.Index(model.filled)), np.zeros(table.shape[1])
    alone[places] = [variance(place, np.arange(table.shape[1]) == place) for place in places]
    variances = dict(zip(model.filled, alone[places].tolist(), strict=True))
    # Columns that go missing together cannot fill each other, and lose more than the sum of their parts.
    for name, place in zip(model.filled, places, strict=True):
        patterns = missing[missing[:, place]]
        if alone[place] and patterns.sum() > len(patterns):
            variances[name] *= variance(place, patterns) / np.mean(patterns @ alone)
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
