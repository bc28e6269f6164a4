"""The steps on spectra: treat the channels, and project them on their principal components."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from modelsel.design.steps.step import Step
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.shrinkage import PrincipalAxes
from modelsel.numerics.treatments import TREATMENTS, treat

# How far beyond its training range a score may go, as a share of that range.
REACH = 0.5
# A spectrum is strange at this many times the distance of the farthest that it was trained on.
STRANGE = 1.5


@dataclass(frozen=True, eq=False)
class Treat(Step):
    """Replace the channels by their values after each of `treatments`. Only msc has a `reference`."""

    channels: Sequence[str]
    treatments: Sequence[str]
    window: int
    reference: Floats | None = None

    kind = "treat"

    def __post_init__(self) -> None:
        if not set(self.treatments) <= set(TREATMENTS) or self.window not in range(3, len(self.channels) + 1, 2):
            raise ValueError("its treatment of the spectra is unknown")

    @property
    def reads(self) -> Sequence[str]:
        return self.channels

    @property
    def learns(self) -> bool:
        return "msc" in self.treatments

    def learn(self, table: pd.DataFrame, y: Floats, weights: Floats | None) -> Self:
        if not self.learns:
            return self
        spectra = _spectra(table, self.channels)
        return replace(self, reference=treat(spectra, self.treatments, self.window, weights=weights)[1])

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        reference = np.asarray(self.reference, dtype=np.float64)
        treated = treat(_spectra(table, self.channels), self.treatments, self.window, reference)[0]
        return _with_columns(table, self.channels, treated)


@dataclass(frozen=True, eq=False)
class Project(Step):
    """Add the scores on the leading components, held between `low` and `high` so that no square of one runs away.

    A spectrum whose scores, in `units`, have a length above 1 is strange, and is drawn towards the mean spectrum.
    """

    channels: Sequence[str]
    names: Sequence[str]
    centre: Floats | None = None
    loadings: Floats | None = None
    low: Floats | None = None
    high: Floats | None = None
    units: Floats | None = None

    kind = "project"

    @property
    def reads(self) -> Sequence[str]:
        return self.channels

    @property
    def writes(self) -> Sequence[str]:
        return self.names

    def learn(self, table: pd.DataFrame, y: Floats, weights: Floats | None) -> Self:
        spectra, count = _spectra(table, self.channels), len(self.names)
        axes = PrincipalAxes.of(spectra, weights)
        loadings = np.pad(axes.loadings, ((0, 0), (0, count)))[:, :count]
        scores = (spectra - axes.centre) @ loadings
        reach = REACH * np.ptp(scores, axis=0)
        low, high = scores.min(axis=0) - reach, scores.max(axis=0) + reach
        spreads = np.where(reach > 1e-9 * reach[0], scores.std(axis=0), 1e150)
        units = spreads * (STRANGE * np.linalg.norm(scores / spreads, axis=1).max() or 1.0)
        return replace(self, centre=axes.centre, loadings=loadings.copy(), low=low, high=high, units=units)

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        centre, loadings, low, high = (np.asarray(v, float) for v in (self.centre, self.loadings, self.low, self.high))
        scores = (_spectra(table, self.channels) - centre) @ loadings
        if self.units is not None:
            scores /= np.maximum(np.sum((scores / self.units) ** 2, axis=1, keepdims=True), 1.0)
        return _with_columns(table, self.names, scores.clip(low, high))


def _spectra(table: pd.DataFrame, channels: Sequence[str]) -> Floats:
    return np.ascontiguousarray(table[list(channels)].to_numpy(dtype=np.float64))


def _with_columns(table: pd.DataFrame, names: Sequence[str], values: Floats) -> pd.DataFrame:
    rest = table.drop(columns=list(names), errors="ignore")
    return pd.concat([rest, pd.DataFrame(values, table.index, list(names))], axis=1)
