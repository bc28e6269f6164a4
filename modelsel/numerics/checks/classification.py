"""How well probabilities rank and match a 0/1 response."""

import numpy as np
from scipy.special import expit, logit

from modelsel.numerics.arrays import Z_95, Floats, Indices
from modelsel.numerics.checks.recalibration import recalibrated
from modelsel.numerics.glm.likelihoods import Outcomes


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


def auc_interval(
    area: float, y: Floats, probability: Floats, weights: Floats, clusters: Indices
) -> tuple[float, float]:
    """95%, from DeLong's variance with each cluster's rows summed, on the logit scale so that it stays within 0 and
    1."""
    places = np.unique(-probability, return_inverse=True)[1]
    false, true = ((curve[1:] + curve[:-1])[places] / 2 for curve in roc_curve(y, probability, weights))
    pooled, events, others = area_under_roc(y, probability, weights), weights * y, weights * (1 - y)
    moves = events * (1 - false - pooled) / events.sum() + others * (true - pooled) / others.sum()
    margin = Z_95 * np.linalg.norm(np.bincount(clusters, moves)) / max(area * (1 - area), 1e-12)
    return float(expit(logit(area) - margin)), float(expit(logit(area) + margin))


def calibration_slope(y: Floats, probability: Floats, weights: Floats) -> float:
    """That of a logistic regression on the predicted log odds. NaN where those separate the classes."""
    log_odds = logit(probability.clip(1e-9, 1 - 1e-9))
    return recalibrated(_logistic_scores, Outcomes.of(y, weights), log_odds, with_slope=True)[1]


def _logistic_scores(outcomes: Outcomes, eta: Floats) -> tuple[Floats, Floats]:
    yes, no = expit(eta), expit(-eta)
    return outcomes.weights * (outcomes.y * no - (1 - outcomes.y) * yes), outcomes.weights * yes * no


def calibration_bins(y: Floats, probability: Floats, weights: Floats, bins: int) -> Floats:
    """A row for each group of like probabilities: their mean, the share of events, and its 95% Wilson interval."""
    edges = np.quantile(probability, np.arange(1, bins) / bins)
    groups = np.unique(np.searchsorted(edges, probability), return_inverse=True)[1]
    total = np.bincount(groups, weights)
    predicted, observed = (np.bincount(groups, weights * each) / total for each in (probability, y))
    pull = Z_95**2 * np.bincount(groups, weights**2) / total**2
    centre, half = observed + pull / 2, np.sqrt(pull * observed * (1 - observed) + pull**2 / 4)
    return np.column_stack([predicted, observed, (centre - half) / (1 + pull), (centre + half) / (1 + pull)])
