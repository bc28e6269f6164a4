"""A quick fit, for checks on the rows that come before any model is chosen."""

import numpy as np

from modelsel.numerics.arrays import Floats

MOST_COLUMNS = 64


def standard_scores(x: Floats, spread: Floats | None = None) -> Floats:
    """Columns about their means, in units of `spread` or of their standard deviations. A missing value gives 0."""
    known = ~np.isnan(x)
    counts = np.maximum(known.sum(axis=0), 1)
    centred = np.where(known, x - np.nansum(x, axis=0) / counts, 0.0)
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / counts) if spread is None else spread
    return np.asarray(centred / np.where(spread > 0, spread, 1.0))


def rough_residuals(x: Floats, y: Floats) -> Floats:
    """What is left of y by a plane in the columns most correlated with it, scaled up for the freedom used."""
    scores, centred = standard_scores(x), y - y.mean()
    best = scores[:, np.argsort(-np.abs(centred @ scores), kind="stable")[: min(MOST_COLUMNS, len(y) // 2)]]
    slopes, _, rank, _ = np.linalg.lstsq(best.T @ best, centred @ best, rcond=1e-12)
    return np.asarray((centred - best @ slopes) * np.sqrt(len(y) / max(len(y) - rank - 1, 1)))
