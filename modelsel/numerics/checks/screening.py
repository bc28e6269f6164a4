"""A quick fit, for checks on the rows that come before any model is chosen."""

from dataclasses import dataclass

import numpy as np

from modelsel.numerics.arrays import Floats

MOST_COLUMNS = 64


def _centre_and_spread(x: Floats) -> tuple[Floats, Floats]:
    counts = np.maximum((~np.isnan(x)).sum(axis=0), 1)
    centre = np.nansum(x, axis=0) / counts
    return centre, np.sqrt(np.nansum((x - centre) ** 2, axis=0) / counts)


def _scores(x: Floats, centre: Floats, spread: Floats) -> Floats:
    return np.where(np.isnan(x), 0.0, x - centre) / np.where(spread > 0, spread, 1.0)


def standard_scores(x: Floats, spread: Floats | None = None) -> Floats:
    """Columns about their means, in units of `spread` or of their standard deviations. A missing value gives 0."""
    centre, own = _centre_and_spread(x)
    return _scores(x, centre, own if spread is None else spread)


@dataclass(frozen=True, eq=False)
class Plane:
    """Least squares on the columns most correlated with y. `slopes` are on standard scores, and `residuals` are scaled
    up for the freedom used."""

    centre: Floats
    spread: Floats
    level: float
    slopes: Floats
    residuals: Floats

    @staticmethod
    def of(x: Floats, y: Floats) -> "Plane":
        centre, spread = _centre_and_spread(x)
        scores, centred, slopes = _scores(x, centre, spread), y - y.mean(), np.zeros(x.shape[1])
        used = np.argsort(-np.abs(centred @ scores), kind="stable")[: min(MOST_COLUMNS, len(y) // 2)]
        best = scores[:, used]
        slopes[used], _, rank, _ = np.linalg.lstsq(best.T @ best, centred @ best, rcond=1e-12)
        residuals = (centred - best @ slopes[used]) * np.sqrt(len(y) / max(len(y) - rank - 1, 1))
        return Plane(centre, spread, float(y.mean()), slopes, residuals)

    def scores(self, x: Floats) -> Floats:
        return _scores(x, self.centre, self.spread)


def rough_residuals(x: Floats, y: Floats) -> Floats:
    return Plane.of(x, y).residuals
