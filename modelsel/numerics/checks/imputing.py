"""Predict a column's missing values from the few columns most correlated with it, and test what being missing tells."""

from collections.abc import Iterator

import numpy as np

from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.checks.screening import rough_residuals, standard_scores
from modelsel.numerics.sampling import ROWS_FOR_DONORS

DONORS = 3
FEWEST_ROWS = 20
FEWEST_GAPS = 5
LEAST_CORRELATION = 0.3
MOST_NEIGHBOURS = 128
# Donor j is known in pattern b if bit j of b is set.
_PATTERNS = (np.arange(2**DONORS)[:, None] >> np.arange(DONORS)) & 1


def donor_regressions(x: Floats) -> Iterator[tuple[int, Indices, Floats]]:
    """Each column that others predict, those donors, and an intercept and slopes for each pattern of known donors.

    A wide table is searched in runs of adjacent columns, so that the work grows only in step with its width.
    """
    x, width = x[:: len(x) // ROWS_FOR_DONORS + 1], x.shape[1]
    for run in np.array_split(np.arange(width), width // MOST_NEIGHBOURS + 1) if width > 1 else ():
        donors, used = _best_donors(x[:, run])
        if len(targets := np.flatnonzero(used[:, 0])):
            members = run[np.column_stack([donors, np.arange(len(run))])[targets]]
            fits, counts = _pattern_fits(x.T[members], used[targets])
            for own, size, fit, count in zip(members, used[targets].sum(axis=1), fits, counts, strict=True):
                if count >= FEWEST_ROWS:
                    yield int(own[-1]), own[:size], fit[: 2**size, : size + 1]


def _best_donors(x: Floats) -> tuple[Indices, Mask]:
    """By the correlation on the rows where both columns are known. An unused place holds the column itself."""
    known, scores = ~np.isnan(x) * 1.0, standard_scores(x)
    shared, sums = np.maximum(known.T @ known, 1), scores.T @ known
    squares = scores.T**2 @ known - sums**2 / shared
    strength = np.abs(scores.T @ scores - sums * sums.T / shared) / np.sqrt(np.maximum(squares * squares.T, 1e-12))
    # The bar is about the largest correlation that chance gives among this many columns.
    strength[strength < np.maximum(LEAST_CORRELATION, np.sqrt((2 * np.log(x.shape[1]) + 6) / shared))] = 0
    np.fill_diagonal(strength, 0)
    strength = np.pad(strength, [(0, 0), (0, DONORS)])
    donors = np.argsort(-strength, axis=1, kind="stable")[:, :DONORS]
    used = np.take_along_axis(strength, donors, axis=1) > 0
    return np.where(used, donors, np.arange(x.shape[1])[:, None]), used


def _pattern_fits(block: Floats, used: Mask) -> tuple[Floats, Indices]:
    """Least squares on each target's complete rows, and their number. `block` is targets × (donors, target) × rows."""
    complete = ~np.isnan(block).any(axis=1, keepdims=True)
    counts, block = complete.sum(axis=2, keepdims=True), np.where(complete, block, 0.0)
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
    return np.concatenate([means[:, -1:] - slopes @ means[:, :-1], slopes], axis=2), counts.ravel()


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
