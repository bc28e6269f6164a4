"""Carry an additive model from a sample to all of the streamed rows."""

import numpy as np

from modelsel.methods.additive.terms import columns_of, with_blocks
from modelsel.numerics.additive.fitting import AdditiveFit, refitted
from modelsel.numerics.additive.working import Moments, Working
from modelsel.numerics.summary import RowSummary
from modelsel.resampling.rows import Rows


def on_all_rows(rows: Rows, fit: AdditiveFit, working: Working) -> tuple[AdditiveFit, Rows, list[int]]:
    """The sample has placed the knots and chosen the pairs. One pass over the data settles everything else.

    Returns the new fit, the rows under its terms, and each block's term.
    """
    offered = np.array([k for k, b in enumerate(fit.blocks) if not b.is_pair or k in fit.posterior.blocks], np.intp)
    blocks = [fit.blocks[k] for k in offered]
    encoder, places = with_blocks(rows.design.encoder, blocks)
    rows = rows.encoded_by(encoder)

    def moments(summary: RowSummary) -> Moments:
        both = np.vstack([summary.root, summary.mean])
        parts = [both[:, columns_of(encoder, [t])] @ block.loadings for t, block in zip(places, blocks, strict=True)]
        both = np.column_stack([*parts, both[:, -1]])
        centres = np.concatenate([*(block.centre for block in blocks), [0.0]])
        return Moments(both[:-1].T @ both[:-1], both[-1] - centres, summary.count, summary.weight)

    scale = working.scale_among(rows.totals.count)
    return refitted(fit, offered, moments(rows.totals), scale, False), rows, places
