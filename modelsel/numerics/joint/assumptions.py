"""How well a survival model ranks, and score tests of proportional hazards and of proportional odds.

Each test is of one row of `parts`, which are the terms' contributions to `eta`, with all of them refitted.
"""

import numpy as np
from scipy.special import expit

from modelsel.numerics.arrays import Floats, chunks
from modelsel.numerics.joint.objectives import OrderedClasses, RiskSets

MOST_PAIRED = 20_000


def concordance(y: Floats, risk: Floats) -> float:
    """Harrell's: among pairs whose order is known, the share in which the earlier event has the greater risk."""
    y, risk = (values[:: len(y) // MOST_PAIRED + 1] for values in (y, risk))
    times, censored, agree, pairs = np.abs(y), np.signbit(y), 0.0, 0
    events = np.flatnonzero(~censored)
    for rows in (events[part, None] for part in chunks(len(events), len(y))):
        later = (times > times[rows]) | ((times == times[rows]) & censored)
        agree, pairs = agree + np.sum(later * np.sign(risk[rows] - risk)), pairs + int(later.sum())
    return (1 + agree / pairs) / 2 if pairs else float("nan")


def kaplan_meier(y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The distinct times, and the share that lasts beyond each."""
    times, places = np.unique(np.abs(y), return_inverse=True)
    at_risk = np.cumsum(np.bincount(places, weights)[::-1])[::-1]
    return times, np.cumprod(1 - np.bincount(places, weights * ~np.signbit(y)) / at_risk, dtype=np.float64)


def hazards_drift(y: Floats, weights: Floats, eta: Floats, parts: Floats) -> Floats:
    """χ² on one degree of freedom, for a trend in the effect along Kaplan and Meier's curve, as cox.zph has it."""
    sets, (times, lasting) = RiskSets(y, weights), kaplan_meier(y, weights)
    (risks, totals, _), parts = sets.risks(eta[None, sets.order]), parts[:, sets.order]
    trend = np.append(1, lasting)[np.searchsorted(times, sets.times)]
    trend, means = trend - trend.mean(), sets.at_risk(parts * risks) / totals

    def information(factors: Floats) -> Floats:
        exposed = risks * sets.while_at_risk(factors * sets.shares / totals)
        return np.asarray((parts * exposed) @ parts.T - (means * factors * sets.shares) @ means.T)

    scores = (parts[:, sets.events] * sets.weights[sets.events] - means * sets.shares) @ trend
    across = information(trend)
    variances = np.diag(information(trend**2) - across @ np.linalg.pinv(information(trend**0)) @ across)
    return np.asarray(scores**2 / np.maximum(variances, 1e-300))


def odds_drift(y: Floats, weights: Floats, eta: Floats, cuts: Floats, parts: Floats) -> Floats:
    """χ² on one less degree of freedom than there are cuts, for an effect that differs between the cuts."""
    chances = np.diff(expit(cuts[:, None] - eta), axis=0, prepend=0, append=1)

    def scores(classes: Floats) -> Floats:
        own = OrderedClasses(classes.astype(np.intp), np.ones(len(y)), len(chances)).row_scores(parts, eta[None], cuts)
        return np.vstack([own, *(own[1 : len(cuts)] * part for part in parts)])

    found, fitted = scores(y) @ weights, np.arange(len(cuts) + len(parts))
    possible = ((scores(np.full(len(y), code)), weights * chance) for code, chance in enumerate(chances))
    information = np.sum([(own * shares) @ own.T for own, shares in possible], axis=0)

    def statistic(among: np.ndarray) -> float:
        return float(found[among] @ np.linalg.pinv(information[np.ix_(among, among)], hermitian=True) @ found[among])

    extras = np.arange(len(fitted), len(found)).reshape(len(parts), -1)
    return np.array([max(statistic(np.append(fitted, extra)) - statistic(fitted), 0.0) for extra in extras])
