"""Stop a candidate once paired folds show that it cannot be recommended."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from modelsel.numerics.arrays import Floats
from modelsel.scoring.nested import on_some_folds
from modelsel.study import Candidate, Study

# The share of the best score that a simpler model may give up.
PRICE_OF_SIMPLICITY = 0.03
# The folds run before each look. They are even, so that two cores end together.
LOOKS = (2, 4, 6)
CONFIDENCE = 0.975
# Folds of a few rows can agree by chance, so no look is taken before this many rows have been predicted.
FEWEST_ROWS = 40
# Two folds say little of the scatter, so at the first look a candidate must lose each by this many times the price.
ROUT = 5
# The share of the price that a larger model may still gain on a simpler one, and yet be stopped for it.
NEGLIGIBLE = 0.25


@dataclass(frozen=True)
class Stop:
    """After so many `folds`, on which its score was `difference` above that of its `rival`."""

    folds: int
    rival: str
    difference: float
    is_worse: bool  # or else it is only no better, and larger


class _Standing(NamedTuple):
    scores: Floats  # in each fold
    sizes: Floats
    is_straight: bool
    method: str

    def is_simpler_than(self, other: "_Standing") -> bool:
        if self.method == other.method:  # on two scales, of which one is enough
            return bool(self.scores.mean() < other.scores.mean())
        if self.is_straight != other.is_straight:
            return self.is_straight
        return self.is_straight and bool(np.all(self.sizes <= other.sizes) and np.mean(other.sizes - self.sizes) >= 1)


def race(study: Study, candidates: Mapping[str, Candidate], spared: Collection[str]) -> dict[str, Stop]:
    """Those that were stopped. What the others have run is kept for their assessments."""
    count = len(study.rows.for_assessment().folds.splits)
    metric = study.design.family.metric
    # The latest folds of a series have the most rows to learn from, and say most of what is to come.
    order = list(range(count))[:: -1 if study.is_ordered else 1]
    stopped: dict[str, Stop] = {}
    for folds in (look for look in LOOKS if FEWEST_ROWS * count / study.n_train <= look < count):
        live = {name: candidate for name, candidate in candidates.items() if name not in stopped}
        if live.keys() <= set(spared):
            break
        found = zip(live.items(), on_some_folds(study, list(live.values()), order[:folds]), strict=True)
        standings = {
            name: _Standing(losses**metric.power, sizes, candidate.is_straight, candidate.selector.name)
            for (name, candidate), (losses, sizes) in found
            if candidate.may_be_recommended and name != "mean" and np.isfinite(losses).all()
        }
        # The worst go first, so that no candidate is stopped for one that is then stopped for it.
        for name in sorted(standings.keys() - set(spared), key=lambda name: (-standings[name].scores.mean(), name)):
            own = standings.pop(name)
            price = PRICE_OF_SIMPLICITY * metric.unit(own.scores.mean())
            if stop := _stop(own, standings, price, study.dependence.groups is None):
                stopped[name] = stop
            else:
                standings[name] = own
    return stopped


def _stop(own: _Standing, rivals: Mapping[str, _Standing], price: float, goes_by_size: bool) -> Stop | None:
    """Among groups, a larger model may win by its error in a known group, which these scores do not show."""
    ranked = sorted(rivals, key=lambda name: rivals[name].scores.mean())
    simpler = [name for name in ranked if goes_by_size and rivals[name].is_simpler_than(own)]
    is_first_look = len(own.scores) == LOOKS[0]
    margins = [(name, price) for name in ranked[:1]]
    margins += [] if is_first_look else [(name, -NEGLIGIBLE * price) for name in simpler[:1]]
    for name, margin in margins:
        differences = own.scores - rivals[name].scores
        folds = len(differences)
        least = differences.mean() - stdtrit(folds - 1, CONFIDENCE) * differences.std(ddof=1) / np.sqrt(folds)
        is_routed = differences.min() > ROUT * price
        if is_routed or (least > margin and not is_first_look):
            return Stop(folds, name, float(differences.mean()), bool(is_routed or least > 0))
    return None
