"""Carry an additive model from a sample to all of the streamed rows."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from modelsel.numerics.additive.blocks import Block
from modelsel.numerics.additive.fitting import AdditiveFit
from modelsel.numerics.additive.pieces import Table
from modelsel.numerics.additive.working import Moments, Working
from modelsel.numerics.arrays import Floats
from modelsel.numerics.glm.likelihoods import Likelihood, Outcomes
from modelsel.resampling import Rows, added

MOST_PASSES = 8
# A smoother fit may have this much more deviance. One with still more has overshot.
SMOOTHING_SLACK = 0.01


def on_all_rows(rows: Rows, fit: AdditiveFit, working: Working) -> AdditiveFit:
    """The sample has placed the knots and chosen the pairs, and all the rows settle everything else."""
    count, likelihood = rows.totals.count, working.likelihood
    blocks = fit.search.blocks
    offered = [not block.is_pair or k in fit.posterior.blocks for k, block in enumerate(blocks)]
    search = fit.resumed().only(np.flatnonzero(offered).tolist())
    last = fit.coefficients[np.repeat(np.array(offered, bool), [block.width for block in blocks])]
    good, least = fit, np.inf
    for _ in range(MOST_PASSES):
        task = partial(_products, search.blocks, likelihood, fit.level, fit.parts)
        products, [deviance] = added(rows.sweep(task))
        if deviance > least * (1 + SMOOTHING_SLACK):
            break
        good, least, moments = fit, deviance, Moments.centred(products, fit.level, count)
        fit = search.chosen(moments, working.scale_among(count))
        search, move, last = fit.resumed(), fit.coefficients - last, fit.coefficients
        # After a move of less than a standard error, the next would be far less.
        if likelihood.is_quadratic or move @ moments.gram[:-1, :-1] @ move < fit.posterior.scale:
            return fit
    return good


def _products(
    blocks: Sequence[Block],
    likelihood: Likelihood,
    level: float,
    parts: Sequence[tuple[Block, Floats]],
    _fold: int,
    x: Floats,
    outcomes: Outcomes,
) -> list[Floats]:
    table = Table(x, np.arange(len(x)))
    working = Working(table, outcomes, likelihood, None, level + table.summed(parts) + outcomes.offset)
    return [working.products(blocks, level)[0], np.array([working.deviance(working.eta)])]
