"""The one test by which rows are taken to belong together: whether they err alike."""

import numpy as np
from scipy.special import fdtrc, ndtri

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.checks.screening import standard_scores
from modelsel.numerics.linear.covariance import group_sums

LEVEL = 0.008
# Shared errors must widen a mean's variance by this share, or nothing would be gained by allowing for them.
LEAST_INFLATION = 0.25
LEAST_CORRELATION = 0.02
MOST_COLUMNS, MOST_CURVES = 48, 8


def shared_error(x: Floats, traits: Floats, y: Floats, groups: Indices) -> float:
    """The evidence, in standard deviations, that rows of one group err alike; 0 where it is too weak or too small to
    matter. It is the F test of an intercept for each group, after rough curves in `x` and a smooth surface in
    `traits`."""
    sizes, y = np.bincount(groups), standard_scores(y[:, None] / (np.abs(y).max() or 1.0))
    count, room = len(y), min(len(sizes) // 2, MOST_COLUMNS)
    scores = standard_scores(x)
    # Those of like strength go in the table's order, so that chance does not pick them.
    strongest = np.argsort(-np.round(np.abs(y.T @ scores)[0] / count, 1), kind="stable")
    smooth = _surface(standard_scores(traits))[:, :room]
    lines = scores[:, strongest[: min(MOST_COLUMNS, count // 4)]]
    ranks = np.column_stack(
        [y[:, :0], *(np.searchsorted(np.sort(own), own) for own in lines.T[: min(MOST_CURVES, count // 40)])]
    )
    columns = np.column_stack([smooth, lines, standard_scores(np.hstack([ranks, ranks**2]) * 1.0), y])
    pooled, pooled_rank = _residual_squares(columns - columns.mean(axis=0))
    within, rank = _residual_squares(columns - (group_sums(columns, groups, np.ones(count)) / sizes[:, None])[groups])
    gained, spare = len(sizes) - 1 + rank - pooled_rank, count - len(sizes) - rank
    if min(gained, spare) < 3 or pooled < 1e-12 * count:
        return 0.0
    ratio = (pooled - within) / gained / max(within / spare, 1e-12)
    correlation, companions = (ratio - 1) / (ratio - 1 + sizes.mean()), sizes[groups].mean() - 1
    chance = max(fdtrc(gained, spare, ratio), 1e-300)
    matters = correlation >= max(LEAST_CORRELATION, LEAST_INFLATION / companions)
    return float(-ndtri(chance)) if chance < LEVEL and matters else 0.0


def _surface(traits: Floats) -> Floats:
    """Lines first, then squares, products and higher powers, for as far as the groups leave room."""
    traits = traits[:, :MOST_COLUMNS]
    first, second = np.triu_indices(min(traits.shape[1], 8), 1)
    powers = (traits**power for power in range(3, 6 if traits.shape[1] == 1 else 4))
    return standard_scores(np.column_stack([traits, traits**2, traits[:, first] * traits[:, second], *powers]))


def _residual_squares(columns: Floats) -> tuple[float, int]:
    """Of the last column on the others, and their rank."""
    gram = columns.T @ columns
    values, vectors = np.linalg.eigh(gram[:-1, :-1])
    kept = values > 1e-10 * len(columns)
    explained = np.sum((gram[-1, :-1] @ vectors[:, kept]) ** 2 / values[kept])
    return max(float(gram[-1, -1] - explained), 0.0), int(kept.sum())


def adds_to_plane(x: Floats, more: Floats, y: Floats) -> float:
    """The p-value of the columns `more` beside `x`."""
    x, y = standard_scores(x[:, : min(MOST_COLUMNS, len(y) // 4)]), standard_scores(y[:, None] / np.abs(y).max())
    before, rank = _residual_squares(np.column_stack([x, y]))
    after, larger = _residual_squares(np.column_stack([x, standard_scores(more), y]))
    gained, spare = larger - rank, len(y) - 1 - larger
    if min(gained, spare) < 1 or before < 1e-12 * len(y):
        return 1.0
    return float(fdtrc(gained, spare, max(before - after, 0) / gained / max(after / spare, 1e-12)))
