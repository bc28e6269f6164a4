"""Yohai's MM-estimate, with lmrob's constants: half the rows may be wild, and it is 95% efficient if none is."""

import numpy as np

from modelsel.numerics.arrays import Floats

S_REACH, M_REACH = 1.54764, 4.685061
STARTS, FINALISTS, SEARCHED_ROWS = 300, 3, 1000
MOST_STEPS = 200


def mm_estimate(basis: Floats, y: Floats, seed: int) -> tuple[Floats, float]:
    """The coefficients on an orthonormal `basis`, and the scale of the residuals."""
    generator, (count, width) = np.random.default_rng(seed % 2**64), basis.shape
    floor = 1e-10 * np.abs(y - np.median(y)).max() + 1e-14 * np.abs(y).max() + 1e-300
    rows = generator.permutation(count)[: max(SEARCHED_ROWS, 5 * width)]
    x, target = basis[rows], y[rows]
    # Exact fits to a few rows. What those leave open, as a level that none of them has, is as in a fit to all.
    settled = _refined(basis, y, (y @ basis)[None], floor, 20)[0]
    drawn = np.argsort(generator.random((min(STARTS, 2 + 30_000 // max(width, 1) ** 2), len(rows))), axis=1)[:, :width]
    starts = settled + _weighted_fits(x[drawn], (target - x @ settled[0])[drawn], np.ones(drawn.shape))
    starts, scales = _refined(x, target, np.vstack([settled, starts]), floor, 2)
    finalists, scales = _refined(basis, y, starts[np.argsort(scales, kind="stable")[:FINALISTS]], floor, MOST_STEPS)
    best, scale = finalists[scales.argmin()], float(scales.min())
    for _ in range(MOST_STEPS):
        residuals = y - basis @ best
        best = best + (step := _weighted_fits(basis, residuals, bisquare(residuals / (M_REACH * scale))))
        if np.linalg.norm(step) < 1e-10 * scale * np.sqrt(count):
            break
    return best, scale


def bisquare(scaled: Floats) -> Floats:
    """Tukey's weights."""
    return np.asarray((1 - np.minimum(scaled**2, 1)) ** 2)


def _refined(x: Floats, y: Floats, fits: Floats, floor: float, steps: int) -> tuple[Floats, Floats]:
    """Steps of each of the `fits` towards an S-estimate, and their scales."""
    residuals, half = y - fits @ x.T, max(len(y) - x.shape[1], 1) / 2
    scales = np.maximum(np.median(np.abs(residuals), axis=1) / 0.6745, floor)
    for _ in range(steps):
        last = scales
        for _ in range(4):
            near = 1 - np.minimum((residuals / (S_REACH * scales[:, None])) ** 2, 1)
            scales = np.maximum(scales * np.sqrt((len(y) - np.sum(near * near * near, axis=1)) / half), floor)
        fits = fits + (step := _weighted_fits(x, residuals, near * near))
        residuals = y - fits @ x.T
        if np.abs(scales / last - 1).max() < 1e-10 and np.abs(step).max() < 1e-4 * scales.min() * len(y) ** 0.5:
            break
    return fits, scales


def _weighted_fits(x: Floats, y: Floats, weights: Floats) -> Floats:
    """For each row of `y` and `weights`. The slight ridge leaves undetermined directions at zero."""
    weighted = np.swapaxes(x * weights[..., None], -1, -2)
    return np.asarray(np.linalg.solve(weighted @ x + 1e-12 * np.eye(x.shape[-1]), weighted @ y[..., None])[..., 0])
