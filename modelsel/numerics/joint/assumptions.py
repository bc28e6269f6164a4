"""How well a survival model ranks, and score tests of proportional hazards and of proportional odds.

`x` has a row for each column behind `eta`. Each test is of the rows that share one of the `owners`, with all refitted.
"""

import numpy as np
from scipy.special import expit

from modelsel.numerics.arrays import Floats, Indices, chunks
from modelsel.numerics.joint.objectives import OrderedClasses, RiskSets

MOST_PAIRED = 12_000


def concordance(y: Floats, risk: Floats, weights: Floats) -> tuple[float, float]:
    """Harrell's: among pairs whose order is known, the share in which the earlier event has the greater risk. A pair
    counts as the product of its weights. Its standard error is the infinitesimal jackknife's, as in R."""
    y, risk, weights = (values[:: len(y) // MOST_PAIRED + 1] for values in (y, risk, weights))
    times = np.abs(y)
    censored = np.signbit(y)
    events = np.flatnonzero(~censored)
    agree, pairs = np.zeros((2, len(y)))
    for rows in (events[part] for part in chunks(len(events), len(y))):
        later = (times > times[rows, None]) | ((times == times[rows, None]) & censored)
        for sums, signs in ((agree, later * np.sign(risk[rows, None] - risk)), (pairs, later * 1.0)):
            sums[rows] += signs @ weights
            sums += weights[rows] @ signs
    if not (total := weights @ pairs):
        return np.nan, np.nan
    lead = weights @ agree / total
    return float(1 + lead) / 2, float(np.linalg.norm(weights * (agree - lead * pairs)) / total)


def kaplan_meier(y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The distinct times, and the share that lasts beyond each."""
    times, places = np.unique(np.abs(y), return_inverse=True)
    at_risk = np.cumsum(np.bincount(places, weights)[::-1])[::-1]
    return times, np.cumprod(1 - np.bincount(places, weights * ~np.signbit(y)) / at_risk, dtype=np.float64)


def hazards_drift(y: Floats, weights: Floats, eta: Floats, x: Floats, owners: Indices) -> Floats:
    """χ² for a trend in each effect along Kaplan and Meier's curve, as cox.zph has it."""
    sets, (times, lasting) = RiskSets(y, weights), kaplan_meier(y, weights)
    (risks, totals, _), parts = sets.risks(eta[None, sets.order]), x[:, sets.order]
    trend = np.append(1, lasting)[np.searchsorted(times, sets.times)]
    trend, means = trend - trend.mean(), sets.at_risk(parts * risks) / totals

    def information(factors: Floats) -> Floats:
        exposed = risks * sets.while_at_risk(factors * sets.shares / totals)
        return np.asarray((parts * exposed) @ parts.T - (means * factors * sets.shares) @ means.T)

    scores = (parts[:, sets.events] * sets.weights[sets.events] - means * sets.shares) @ trend
    across = information(trend)
    covariance = information(trend**2) - across @ np.linalg.pinv(information(trend**0)) @ across
    return np.array([_score_statistic(scores, covariance, own) for own in _places_of(owners)])


def _places_of(owners: Indices) -> list[Indices]:
    return [np.flatnonzero(owners == owner) for owner in range(owners.max() + 1)]


def _score_statistic(scores: Floats, covariance: Floats, among: Indices) -> float:
    return float(scores[among] @ np.linalg.pinv(covariance[np.ix_(among, among)], hermitian=True) @ scores[among])


def odds_drift(y: Floats, weights: Floats, eta: Floats, cuts: Floats, parts: Floats, owners: Indices) -> Floats:
    """χ² for each effect differing between the cuts."""
    chances = np.diff(expit(cuts[:, None] - eta), axis=0, prepend=0, append=1)

    def scores(classes: Floats) -> Floats:
        own = OrderedClasses(classes.astype(np.intp), np.ones(len(y)), len(chances)).row_scores(parts, eta[None], cuts)
        return np.vstack([own, *(own[1 : len(cuts)] * part for part in parts)])

    found, fitted = scores(y) @ weights, np.arange(len(cuts) + len(parts))
    possible = ((scores(np.full(len(y), code)), weights * chance) for code, chance in enumerate(chances))
    information = np.sum([(own * shares) @ own.T for own, shares in possible], axis=0)
    extras = np.arange(len(fitted), len(found)).reshape(len(parts), -1)
    wider = [_score_statistic(found, information, np.append(fitted, extras[own])) for own in _places_of(owners)]
    return np.maximum(np.array(wider) - _score_statistic(found, information, fitted), 0.0)
