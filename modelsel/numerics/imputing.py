"""Predict a column's missing values from the few columns most correlated with it, and test what being missing tells."""

import numpy as np

from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.screening import rough_residuals, standard_scores

DONORS = 3
FEWEST_ROWS = 20
FEWEST_GAPS = 5
LEAST_CORRELATION = 0.3
PROBED_CELLS = 200_000
MOST_PAIRS = 1_000_000
# Donor j is known in pattern b if bit j of b is set.
_PATTERNS = (np.arange(2**DONORS)[:, None] >> np.arange(DONORS)) & 1


def donor_regressions(x: Floats, targets: Indices) -> dict[int, tuple[Indices, Floats]]:
    """For each target column that others predict: those donors, and for each pattern of known ones the intercept
    and slopes."""
    if not 0 < len(targets) * x.shape[1] <= MOST_PAIRS:
        return {}
    x = x[:: len(x) // max(PROBED_CELLS // x.shape[1], 200) + 1]
    known, scores = ~np.isnan(x) * 1.0, standard_scores(x)
    shared = np.maximum(known[:, targets].T @ known, 1)
    squares = (scores[:, targets].T ** 2 @ known) * (known[:, targets].T @ scores**2)
    strength = np.abs(scores[:, targets].T @ scores) / np.sqrt(np.maximum(squares, 1e-300))
    # The bar is about the largest correlation that chance gives among this many columns.
    strength[strength < np.maximum(LEAST_CORRELATION, np.sqrt((2 * np.log(x.shape[1]) + 6) / shared))] = 0
    strength[np.arange(len(targets)), targets] = 0
    strength = np.pad(strength, [(0, 0), (0, DONORS)])
    donors = np.argsort(-strength, axis=1, kind="stable")[:, :DONORS]
    used = np.take_along_axis(strength, donors, axis=1) > 0

    block = x.T[np.column_stack([np.where(used, donors, targets[:, None]), targets])]
    complete = ~np.isnan(block).any(axis=1, keepdims=True)
    counts = complete.sum(axis=2, keepdims=True)
    block = np.where(complete, block, 0.0)
    means = block.sum(axis=2, keepdims=True) / np.maximum(counts, 1)
    block = complete * (block - means)
    norms = np.linalg.norm(block, axis=2)
    norms[norms == 0] = 1
    block /= norms[:, :, None]
    correlations, active = (block @ block.transpose(0, 2, 1))[:, None], used[:, None, :] * _PATTERNS
    # A donor that is not active gets a row of the identity, and so a slope of zero.
    among = correlations[..., :-1, :-1] * active[..., None] * active[..., None, :]
    among += np.eye(DONORS) * (1 - active[..., None] + 1e-10)
    slopes = np.linalg.solve(among, (correlations[..., :-1, -1] * active)[..., None])[..., 0]
    slopes *= (norms[:, -1:] / norms[:, :-1])[:, None]
    coefficients = np.concatenate([means[:, -1:] - slopes @ means[:, :-1], slopes], axis=2)
    return {
        int(target): (donors[place, :size], coefficients[place, : 2**size, : size + 1])
        for place, (target, size) in enumerate(zip(targets, used.sum(axis=1).tolist(), strict=True))
        if size and counts[place] >= FEWEST_ROWS
    }


def gaps_predict(gaps: Mask, x: Floats, y: Floats, tested: int) -> Mask:
    """For each column of `gaps`, whether its rows' responses differ from the rest by more than `x` explains.

    The bar is BIC's, raised for the number of columns that are `tested`.
    """
    residuals, counts = rough_residuals(x, y), np.maximum(gaps.sum(axis=0), 1)
    means = residuals @ gaps / counts
    # Filled rows are predicted less well, so their own variance counts where it is the larger.
    variances = np.maximum(residuals**2 @ gaps / counts - means**2, max(residuals.var(), 1e-12 * y.var()))
    bar = (np.log(len(y)) + 2 * np.log(tested)) * variances * (1 - counts / len(y)) / counts
    return np.asarray((means**2 > bar) & (np.minimum(counts, len(y) - counts) >= FEWEST_GAPS))
