"""What a chemometrician checks in a calibration: its errors, and the spectra that lie far out or off its components."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv, chdtri

from modelsel.numerics.arrays import Floats, Mask
from modelsel.results import Result

LEVEL = 0.99


def figures_of_merit(result: Result[Any]) -> pd.Series:
    """RMSECV is nested. RMSEP needs held-out rows, which then give the bias and RPD in place of the folds."""
    found = result.assessment
    centred = found.observed - np.average(found.observed, weights=found.weights)
    spread = np.sqrt(np.average(centred**2, weights=found.weights) * len(centred) / max(len(centred) - 1, 1))
    figures = {
        "rmsecv": result.nested.rmse,
        "rmsep": np.nan if result.test is None else result.test.rmse,
        "bias": np.average(found.predicted - found.observed, weights=found.weights),
        "rpd": spread / found.rmse if found.rmse and spread else np.nan,
    }
    return pd.Series(figures, name="value")


@dataclass(frozen=True, eq=False)
class Distances:
    """For each training row, Hotelling's T² along the components and the squared distance Q off them, with the limits
    that about one ordinary row in a hundred passes."""

    components: int
    t2: Floats
    q: Floats
    t2_limit: float
    q_limit: float

    @staticmethod
    def of(centred: Floats, scores: Floats) -> "Distances | None":
        """None where the components leave nothing off them."""
        rows, count = scores.shape
        if not 0 < count < rows - 2:
            return None
        basis = np.linalg.qr(scores - scores.mean(axis=0))[0]
        q = np.sum((centred - basis @ (basis.T @ centred)) ** 2, axis=1)
        if q.sum() <= 1e-20 * np.sum(centred**2):
            return None
        t2_limit = (rows - 1) ** 2 / rows * betaincinv(count / 2, (rows - count - 1) / 2, LEVEL)
        return Distances(count, (rows - 1) * np.sum(basis**2, axis=1), q, float(t2_limit), _chi_squared_limit(q))

    @property
    def outlying(self) -> Mask:
        return (self.t2 > self.t2_limit) | (self.q > self.q_limit)


def _chi_squared_limit(values: Floats) -> float:
    """From the scaled χ² with the same median and upper quartile: an outlier would inflate moments, and hide itself."""
    median, upper = np.quantile(values, [0.5, 0.75])
    freedom = np.geomspace(0.5, 1e5, 400)
    nearest = freedom[np.argmin(np.abs(median * chdtri(freedom, 0.25) / chdtri(freedom, 0.5) - upper))]
    return float(median * chdtri(nearest, 1 - LEVEL) / chdtri(nearest, 0.5))
