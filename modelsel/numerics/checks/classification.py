"""How well probabilities rank and match a 0/1 response."""

import numpy as np

from modelsel.numerics.arrays import Floats


def roc_curve(y: Floats, probability: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The shares of non-events and of events above each threshold, as it falls. Both classes must be present."""
    places = np.unique(-probability, return_inverse=True)[1]
    false, true = (np.append(0, np.cumsum(np.bincount(places, weights * each))) for each in (1 - y, y))
    return false / false[-1], true / true[-1]


def area_under_roc(y: Floats, probability: Floats, weights: Floats) -> float:
    """The chance that an event outranks a non-event, with a tie as a half; NaN without both classes."""
    if not 0 < y.sum() < len(y):
        return float("nan")
    false, true = roc_curve(y, probability, weights)
    return float(np.diff(false) @ (true[1:] + true[:-1]) / 2)


def calibration_bins(y: Floats, probability: Floats, weights: Floats, bins: int) -> Floats:
    """A row for each group of like probabilities: their mean, the share of events, and its 95% Wilson interval."""
    edges = np.quantile(probability, np.arange(1, bins) / bins)
    groups = np.unique(np.searchsorted(edges, probability), return_inverse=True)[1]
    total = np.bincount(groups, weights)
    predicted, observed = (np.bincount(groups, weights * each) / total for each in (probability, y))
    pull = 1.96**2 * np.bincount(groups, weights**2) / total**2
    centre, half = observed + pull / 2, np.sqrt(pull * observed * (1 - observed) + pull**2 / 4)
    return np.column_stack([predicted, observed, (centre - half) / (1 + pull), (centre + half) / (1 + pull)])
