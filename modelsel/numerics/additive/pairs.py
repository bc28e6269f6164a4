"""Screen every pair of predictors against a fit's residuals, in one pass."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from modelsel.numerics.additive.blocks import Block, Margin
from modelsel.numerics.additive.working import Working

WIDEST_PAIR = 100


class Pair(NamedTuple):
    """`noise_ratio` is how much larger than usual the squared residuals are on the rows that would decide it, and at
    least 1. Chance gives it that many times the evidence, so outliers and uneven noise must not buy it a place."""

    block: Block
    noise_ratio: float


def ranked_pairs(sides: Sequence[Margin], working: Working) -> list[Pair]:
    """Pairs of `sides`, by the evidence that they would add if their columns were orthogonal to all others."""
    if len(sides) < 2:
        return []
    widths = np.array([margin.width for margin in sides])
    starts, squares = np.cumsum(widths) - widths, working.residuals**2 + 1e-300
    pulls, information = np.zeros((2, widths.sum(), widths.sum()))
    noise, reach = np.zeros((2, len(sides), len(sides)))
    for piece in working.table.pieces():
        values, roots = np.vstack([piece.values(margin) for margin in sides]), working.roots[piece.rows]
        pulls += (values * (roots * working.residuals[piece.rows])) @ values.T
        values *= values * roots
        information += values @ values.T
        sizes = np.add.reduceat(values, starts)
        noise += (sizes * squares[piece.rows]) @ sizes.T
        reach += sizes @ sizes.T
    scores, gains = pulls**2 / (working.dispersion + 1e-300), np.full(reach.shape, -np.inf)
    for variance in np.geomspace(4, 4096, 6) / np.sum(working.roots**2):
        each = variance * scores / (1 + variance * information) - np.log1p(variance * information)
        gains = np.maximum(gains, np.add.reduceat(np.add.reduceat(each, starts), starts, axis=1))
    ratios = np.maximum(noise / (reach + 1e-300) / squares.mean(), 1.0)
    allowed = np.triu(np.outer(widths, widths) <= WIDEST_PAIR, 1)
    ranked = np.argwhere(allowed)[np.argsort(-gains[allowed], kind="stable")]
    return [Pair(Block((sides[a], sides[b])), ratios[a, b]) for a, b in ranked.tolist()]
