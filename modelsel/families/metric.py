"""The metric by which a family's predictions are scored."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from modelsel.numerics.arrays import Floats


@dataclass(frozen=True)
class Metric:
    """The score is the mean of the rows' `losses`, raised to `power`. They are asked for a whole fold at a time, so a
    row's loss may depend on the others. `companions` are the assessment's figures that are shown beside it.

    `least_error` is a floor under the score's standard error, from the predictions and their shares of the weight.
    """

    name: str
    label: str
    losses: Callable[[Floats, Floats], Floats]
    power: float = 1.0
    companions: tuple[str, ...] = ("rmse", "mae", "r2")
    least_error: Callable[[Floats, Floats], float] | None = None
    has_origin: bool = True  # False where only differences between scores mean anything

    def alone(self, loss: float) -> float:
        """NaN if it would mean nothing beside the loss of other rows."""
        return loss if self.has_origin else float("nan")

    def unit(self, score: float) -> float:
        """What a difference from this score is a share of."""
        return score if self.has_origin else 1.0

    def share_removed(self, score: float, baseline: float) -> float:
        if not self.has_origin:
            return -math.expm1(score - baseline)  # Cox and Snell's
        return float(round(1 - (score / baseline) ** (1 / self.power), 13) + 0.0)

    def score(self, mean_loss: Any) -> float:
        return float(mean_loss**self.power)
