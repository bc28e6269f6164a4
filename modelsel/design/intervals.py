"""What a model keeps in order to put an interval around each prediction."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import ndtri, stdtrit

from modelsel.numerics.arrays import Floats

# Quantiles are kept at these normal scores, so that any level can be asked for later.
SCORES = np.linspace(-4, 4, 65)


def on_root_scale(counts: Floats) -> Floats:
    """Anscombe's transform, under which a count's error is nearly symmetric."""
    return np.sqrt(counts + 3 / 8)


@dataclass(frozen=True, eq=False)
class Calibration:
    """The errors of `count` out-of-fold predictions: their typical size, `scales`, at each of the predictions
    `knots`, and the `quantiles` of error over size. For `counts` all are on the root scale."""

    kind: ClassVar[str] = "calibrated"

    count: int
    knots: Floats
    scales: Floats
    quantiles: Floats
    counts: bool = False

    def multiples(self, level: float) -> tuple[float, float]:
        """Those of an error's size at which the interval ends."""
        low, high = np.interp(ndtri([(1 - level) / 2, (1 + level) / 2]), SCORES, self.quantiles)
        return min(float(low), 0.0), max(float(high), 0.0)

    def bounds(self, fitted: Floats, x: Floats, level: float) -> tuple[Floats, Floats]:
        centre = on_root_scale(fitted) if self.counts else fitted
        scale = np.interp(centre, self.knots, self.scales)
        lower, upper = (centre + multiple * scale for multiple in self.multiples(level))
        if not self.counts:
            return lower, upper
        lower, upper = np.ceil(np.maximum(lower, 0) ** 2 - 3 / 8), np.floor(upper**2 - 3 / 8)
        return np.minimum(lower, np.floor(fitted)) + 0.0, np.maximum(upper, np.ceil(fitted))

    def caveat(self, level: float) -> str | None:
        needed = int(np.ceil(2 / (1 - level) - 1 - 1e-9))
        if self.count >= needed:
            return None
        return (
            f"Too few rows to calibrate a {100 * level:g}% interval: it takes {needed:,}, and the model had "
            f"{self.count:,}. Its bounds assume that larger errors are as rare as normal ones."
        )


@dataclass(frozen=True, eq=False)
class NormalTheory:
    """The interval of R's predict.lm. A fitted value's standard error is ‖factor · [1, x − centre]‖."""

    kind: ClassVar[str] = "normal"

    sigma: float
    freedom: float
    centre: Floats
    factor: Floats

    def multiples(self, level: float) -> tuple[float, float]:
        quantile = float(stdtrit(self.freedom, (1 + level) / 2))
        return -quantile, quantile

    def bounds(self, fitted: Floats, x: Floats, level: float) -> tuple[Floats, Floats]:
        leverage = np.column_stack([np.ones(len(x)), x - self.centre]) @ np.transpose(self.factor)
        margin = self.multiples(level)[1] * np.sqrt(self.sigma**2 + np.sum(leverage**2, axis=1))
        return fitted - margin, fitted + margin

    def caveat(self, level: float) -> str | None:
        return None


Intervals = Calibration | NormalTheory
