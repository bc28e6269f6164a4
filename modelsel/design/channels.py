"""Find the predictors that are the channels of a spectrum, and tell whether their order means anything."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from modelsel.design.encoder import Encoder
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.summary import RowSummary

FEWEST_CHANNELS = 20
# The share of a channel's variance that its neighbour may fail to share, in a spectrum with little noise.
ROUGHNESS = 0.15
WILD_SPREAD = 2.0
_NUMBER = re.compile(r"(\d{1,15}(?:\.\d+)?)")


@dataclass(frozen=True, eq=False)
class Channels:
    """In their order along the spectrum: the table's columns, their `terms` and `columns` in the design, and their
    `positions`, which are the numbers in their names if they are `numbered`."""

    names: list[str]
    terms: Indices
    columns: Indices
    positions: Floats
    label: str
    numbered: bool

    def are_ordered(self, totals: RowSummary) -> bool:
        """Whether neighbours are more alike than channels taken at random, as along a curve. Names prove nothing:
        x1 to x500 may be in any order, and columns that all move together have none."""
        root, norms = totals.root[:, self.columns], totals.norms[self.columns]
        # A few channels that are dead in some rows vary far more than the rest, and would hide their order.
        steady = norms <= WILD_SPREAD * np.quantile(norms, 0.75)
        return self._are_alike(root) or (not steady.all() and self._are_alike(root[:, steady]))

    def _are_alike(self, root: Floats) -> bool:
        root = root / (np.abs(root).max() or 1.0)
        variance, anywhere = np.sum(root**2) / root.shape[1], np.sum(root.var(axis=1, ddof=1))
        next_door, nearby = (np.sum((root[:, lag:] - root[:, :-lag]) ** 2, axis=0) / 2 for lag in (1, 3))
        gain = anywhere - next_door.mean()
        if not gain > 4 * next_door.std() / np.sqrt(len(next_door)) + 1e-12 * variance:
            return False
        # Noise parts even neighbours, but under it a spectrum still changes little over a few channels.
        is_noisy_curve = self.numbered and nearby.mean() - next_door.mean() <= gain / 4
        return bool(next_door.mean() <= ROUGHNESS * variance or is_noisy_curve)


def find_channels(encoder: Encoder) -> Channels | None:
    """The largest set of numeric terms whose names differ in one number; failing that, all of them as they come."""
    lone = {place: encoder.variables[t.variables[0]] for place, t in enumerate(encoder.terms) if len(t.variables) == 1}
    names = {place: v.expression["column"] for place, v in lone.items() if not v.levels and "column" in v.expression}
    if len(names) < FEWEST_CHANNELS:
        return None
    alike: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    for place, name in names.items():
        for number in _NUMBER.finditer(name):
            alike[name[: number.start()], name[number.end() :]][place] = float(number[0])
    around, numbers = max(alike.items(), key=lambda group: len(group[1]), default=(("", ""), {}))
    if not (numbered := len(numbers) >= FEWEST_CHANNELS):
        around, numbers = ("", ""), {place: count + 1.0 for count, place in enumerate(names)}
    terms, positions = np.array(list(numbers)), np.array(list(numbers.values()))
    if not np.all(np.diff(positions) < 0):
        terms, positions = terms[np.argsort(positions, kind="stable")], np.sort(positions)
    before, after = (text.strip(" _.-") for text in around)
    label = (before if len(before) > 1 else "Channel") + (f" ({after})" if after else "")
    return Channels([names[term] for term in terms], terms, encoder.starts[terms], positions, label, numbered)
