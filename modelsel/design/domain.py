"""Where the training rows lay, so that a new row outside them can be told."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modelsel.families import UNBOUNDED, Bounds
from modelsel.numerics.arrays import Floats, Mask

# The share of ordinary new rows that the joint check may flag.
FALSE_ALARMS = 0.01
MOST_COMPONENTS = 20
MOST_ROWS = 2_000
FEWEST_ROWS = 20
FOLDS = 5
ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Cloud:
    """A Mahalanobis distance: along each leading component by its own spread, and off them all by one spread."""

    centre: Floats
    scales: Floats
    components: Floats
    spreads: Floats
    rest: float

    @staticmethod
    def learn(values: Floats, count: int) -> "Cloud":
        centre, scales = values.mean(axis=0), values.std(axis=0)
        scales = np.where(scales > 0, scales, 1.0)
        _, singular, directions = np.linalg.svd((values - centre) / scales, full_matrices=False)
        spreads = singular / np.sqrt(len(values))
        rest = np.sqrt(np.sum(spreads[count:] ** 2) / count)
        # The floor keeps an exact relation between columns from turning rounding into distance.
        return Cloud(centre, scales, directions[:count], np.maximum(spreads[:count], 1e-4), max(float(rest), 1e-4))

    def distances(self, values: Floats) -> Floats:
        scaled = (values - self.centre) / self.scales
        scores = scaled @ np.transpose(self.components)
        off = np.maximum(np.sum(scaled**2, axis=1) - np.sum(scores**2, axis=1), 0)
        return np.asarray(np.sqrt(np.sum((scores / self.spreads) ** 2, axis=1) + off / self.rest**2))


@dataclass(frozen=True, eq=False)
class Domain:
    """The numeric columns ran from `low` to `high`, and the `response`, in its own units, between its two values.
    Every training row, and an ordinary new one, is within `radius` of the `cloud`."""

    columns: list[str]
    low: Floats
    high: Floats
    response: Bounds = UNBOUNDED
    cloud: Cloud | None = None
    radius: float = 0.0

    @staticmethod
    def learn(table: pd.DataFrame, response: Floats | None) -> "Domain":
        numeric = table.select_dtypes("number").dropna(axis=1, how="all")
        values = numeric.to_numpy(dtype=np.float64)
        ends = UNBOUNDED if response is None else (float(response.min()), float(response.max()))
        domain = Domain(numeric.columns.tolist(), np.fmin.reduce(values), np.fmax.reduce(values), ends)
        sample = values[:: len(values) // MOST_ROWS + 1]
        sample = sample[~np.isnan(sample).any(axis=1)]
        if values.shape[1] < 2 or len(sample) < FEWEST_ROWS:
            return domain
        # Rows lie closer to a cloud that they helped to shape, so the radius comes from held-out ones.
        folds, count = np.arange(len(sample)) % FOLDS, min(MOST_COMPONENTS, len(sample) // 4)
        held_out = [Cloud.learn(sample[folds != k], count).distances(sample[folds == k]) for k in range(FOLDS)]
        cloud, pieces = Cloud.learn(sample, count), np.array_split(values, len(values) // MOST_ROWS + 1)
        farthest = max(np.fmax.reduce(cloud.distances(piece), initial=0) for piece in pieces) * (1 + ROUNDING)
        radius = max(_rarely_exceeded(np.concatenate(held_out), FALSE_ALARMS), float(farthest))
        return replace(domain, cloud=cloud, radius=radius)

    def outside(self, table: pd.DataFrame) -> tuple[Mask, Mask]:
        """The cells beyond their column's range, and the rows that are far from the cloud."""
        values = table[self.columns].to_numpy(dtype=np.float64)
        with np.errstate(all="ignore"):
            far = np.zeros(len(table), bool) if self.cloud is None else self.cloud.distances(values) > self.radius
        return (values < self.low) | (values > self.high), far

    @property
    def usual_responses(self) -> Bounds:
        """The `response`'s range, with room for rounding."""
        low, high = self.response
        return low - ROUNDING * (high - low), high + ROUNDING * (high - low)


def _rarely_exceeded(values: Floats, chance: float) -> float:
    """What a new value exceeds with about this chance, if the tail beyond the largest few is exponential."""
    count = min(max(int(np.sqrt(len(values))), 5), len(values) - 1)
    if chance * len(values) >= min(count, 5):
        return float(np.quantile(values, 1 - chance, method="weibull"))
    top = np.sort(values)[-count - 1 :]
    odds = count / (chance * (len(values) + 1))
    # The mean excess is itself an estimate, which makes the tail Pareto's.
    return float(top[0] + np.mean(top[1:] - top[0]) * count * (odds ** (1 / count) - 1))
