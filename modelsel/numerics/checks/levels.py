"""Whether a column's values predict better as levels than as amounts, each row being left out in turn."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from modelsel.numerics.arrays import Floats, Indices

# With no more values than this, a curve is as free as the levels, so the amounts' rival is any fit that keeps their
# order.
FEW_VALUES = 8
FEW_CODES = 5
MOST_DEGREE = 8
# Past this correlation, or what chance gives, the values' order tells of the response.
ORDERLY = 0.3


class Contest(NamedTuple):
    """Mean squared errors on rows that were left out, and the chance of so clear a gain if there were none."""

    levels: float
    line: float
    curve: float
    chance: float


def contest(values: Floats, residuals: Floats, slope: float) -> Contest:
    """From the `residuals` of a fit in which the column has this `slope`."""
    distinct, codes = np.unique(values, return_inverse=True)
    levels = _of_levels(residuals, codes)
    line = float(np.mean(residuals**2))
    if len(distinct) <= FEW_VALUES:
        effects = residuals + slope * values
        free = _of_blocks(effects, codes)
        orderings = [_ordered_blocks(sign * effects, codes) for sign in (1, -1)]
        in_order = levels + min(_of_blocks(effects, blocks) for blocks in orderings) - free
        is_rank = len(distinct) <= FEW_CODES and np.ptp(distinct) < len(distinct)
        if is_rank and all(blocks.max() < codes.max() for blocks in orderings):
            in_order = line  # so few are all seen again, and nothing is lost by taking them as they come
        return Contest(levels, line, in_order, _chance(residuals, codes, 2))
    degree = min(len(distinct) // 3, MOST_DEGREE)
    curve = np.linalg.qr(np.polynomial.legendre.legvander(2 * codes / codes.max() - 1, degree))[0]
    rest = residuals - curve @ (residuals @ curve)
    left_out = rest / np.maximum(1 - np.sum(curve**2, axis=1), 1e-3)
    return Contest(levels, line, float(np.mean(left_out**2)), _chance(rest, codes, degree + 1))


def is_orderly(values: Floats, y: Floats) -> bool:
    """Whether the levels' means rise or fall with their values, or are like their neighbours', as amounts' are."""
    codes = np.unique(values, return_inverse=True)[1]
    counts = np.bincount(codes)
    if len(counts) <= FEW_CODES:
        return False
    roots = np.sqrt(counts)
    means = roots * (np.bincount(codes, y) / counts - y.mean())
    trend = roots * (np.arange(len(counts)) - codes.mean())
    along = abs(means @ trend) / (np.linalg.norm(means) * np.linalg.norm(trend) + 1e-300)
    beside = means[1:] @ means[:-1] / (means @ means + 1e-300)
    return bool(max(along, beside) > max(ORDERLY, 2 / np.sqrt(len(counts))))


def _of_levels(residuals: Floats, codes: Indices) -> float:
    """At the best of a few amounts of shrinkage."""
    others = np.bincount(codes, residuals)[codes] - residuals
    counts = np.bincount(codes)[codes] - 1
    return min(float(np.mean((residuals - others / (counts + prior)) ** 2)) for prior in (0.1, 1, 4, 16))


def _of_blocks(effects: Floats, blocks: Indices) -> float:
    centred = effects - effects.mean()
    others = np.bincount(blocks, centred)[blocks] - centred
    return float(np.mean((centred - others / np.maximum(np.bincount(blocks)[blocks] - 1, 1)) ** 2))


def _ordered_blocks(effects: Floats, codes: Indices) -> Indices:
    """Neighbouring levels pooled until their means rise."""
    blocks = codes
    while len(falls := np.flatnonzero(np.diff(np.bincount(blocks, effects) / np.bincount(blocks)) < 0)):
        blocks = blocks - (blocks > falls[0])
    return blocks


def _chance(residuals: Floats, codes: Indices, spent: int) -> float:
    """By analysis of variance, where a line or a curve has `spent` some of the levels' freedom."""
    counts = np.bincount(codes)
    between = np.sum(np.bincount(codes, residuals) ** 2 / counts)
    within = max(float(residuals @ residuals - between), 1e-300)
    freedom = (len(counts) - spent, len(codes) - len(counts))
    return float(fdtrc(*freedom, between / freedom[0] / (within / freedom[1])))
