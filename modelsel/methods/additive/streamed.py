"""Carry an additive model from a sample to all of the streamed rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from modelsel.methods.additive.terms import columns_of, with_blocks
from modelsel.numerics.additive.fitting import AdditiveFit, refitted
from modelsel.numerics.additive.working import Moments, Working
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm import Outcomes
from modelsel.numerics.likelihoods import Likelihood
from modelsel.numerics.summary import RowSummary
from modelsel.resampling.rows import Rows
from modelsel.resampling.sweeps import added

MOST_PASSES = 8


@dataclass(frozen=True, eq=False)
class Whitening:
    """From a design's columns to the blocks'. It travels to the workers, so it holds no rows."""

    columns: Sequence[Indices]
    loadings: Sequence[Floats]
    centre: Floats

    def __call__(self, x: Floats) -> Floats:
        parts = [x[:, own] @ loadings for own, loadings in zip(self.columns, self.loadings, strict=True)]
        return np.hstack([x[:, :0], *parts])


def on_all_rows(rows: Rows, fit: AdditiveFit, working: Working) -> tuple[AdditiveFit, Rows, list[int]]:
    """The sample has placed the knots and chosen the pairs, and all the rows settle everything else.

    Returns the new fit, the rows under its terms, and each block's term.
    """
    offered = [k for k, block in enumerate(fit.blocks) if not block.is_pair or k in fit.posterior.blocks]
    blocks = [fit.blocks[k] for k in offered]
    encoder, places = with_blocks(rows.design.encoder, blocks)
    count, rows = rows.totals.count, rows.encoded_by(encoder)
    centre, coefficients = (
        np.concatenate([[], *parts]) for parts in ([b.centre for b in blocks], map(fit.coefficients, offered))
    )
    whitening = Whitening([columns_of(encoder, [term]) for term in places], [b.loadings for b in blocks], centre)
    scale = working.scale_among(count)
    if working.likelihood is None:
        return refitted(fit, offered, _moments(rows.totals, whitening), scale, False), rows, places
    for _ in range(MOST_PASSES):
        task = partial(_working_products, whitening, working.likelihood, fit.level, coefficients)
        moments = Moments.centred(added(rows.sweep(task))[0], count)
        fit, offered = refitted(fit, offered, moments, scale, True), list(range(len(blocks)))
        move, coefficients = fit.posterior.coefficients - coefficients, fit.posterior.coefficients
        if (
            move @ moments.gram[:-1, :-1] @ move < fit.posterior.scale
        ):  # the next move would be far less than a standard error
            break
    return fit, rows, places


def _moments(summary: RowSummary, whitening: Whitening) -> Moments:
    root = np.column_stack([whitening(summary.root), summary.root[:, -1]])
    mean = np.append(whitening(summary.mean[None])[0] - whitening.centre, summary.mean[-1])
    return Moments(root.T @ root, mean, summary.count, summary.weight)


def _working_products(
    whitening: Whitening, likelihood: Likelihood, level: float, slopes: Floats, _: int, x: Floats, outcomes: Outcomes
) -> list[Floats]:
    columns = whitening(x) - whitening.centre
    working = Working(outcomes, likelihood, None, level + columns @ slopes + outcomes.offset)
    part = np.column_stack([np.ones(len(x)), columns, working.target]) * working.roots[:, None]
    return [part.T @ part]
