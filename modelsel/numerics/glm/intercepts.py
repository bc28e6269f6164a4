"""Shrunken intercepts for groups of rows, beside a linear predictor that is held as it is."""

from dataclasses import dataclass, replace

import numpy as np

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm.likelihoods import Likelihood, Outcomes
from modelsel.numerics.linear.covariance import group_sums

MOST_STEPS = 60
LONGEST_STEP = 2.0
# On the scale of a log or a logit, groups that are all of one class would otherwise drift apart for ever.
MOST_LINK_VARIANCE = 25.0


@dataclass(frozen=True, eq=False)
class Pooling:
    """The intercepts are normal about `level`, with the variance `noise` / `penalty`."""

    likelihood: Likelihood
    level: Floats
    penalty: float
    noise: float = 1.0
    excess: float = 0.0  # what is taken off each intercept before it is used

    @staticmethod
    def learn(likelihood: Likelihood, outcomes: Outcomes, eta: Floats, groups: Indices) -> "tuple[Pooling, Floats]":
        """With the intercepts. Newton's steps for those take turns with MacKay's for their variance."""
        fit, unit = Pooling(likelihood, np.zeros(eta.shape[1:]), 1.0), float(outcomes.weights.mean())
        fit = replace(fit, penalty=float(likelihood.scores(outcomes, eta)[1].mean()))
        own, least = np.zeros((groups.max() + 1, *eta.shape[1:])), 1e-9 * fit.penalty
        for _ in range(MOST_STEPS):
            slopes, information, sums, totals = fit._working(outcomes, eta, groups, own)
            precisions = totals + fit.penalty
            level = np.sum(sums / precisions, axis=0) / np.sum(totals / precisions, axis=0)
            last, own = own, fit._stepped(own, (sums + fit.penalty * level) / precisions)
            freedom, noise = np.sum(totals / precisions) * (1 - 1 / len(own)), unit
            if likelihood.has_dispersion:
                squares = np.sum((slopes - information * (own - last)[groups]) ** 2 / information)
                noise = squares / max(len(eta) - 1 - freedom, 1.0) + 1e-300
            variance = np.sum((own - level) ** 2) / max(freedom, 1e-300)
            variance = min(variance, np.inf if likelihood.link_name == "identity" else MOST_LINK_VARIANCE)
            penalty = float(np.clip(noise / (variance + 1e-300 * max(noise, 1)), least, 1e15 * least))
            fit = Pooling(likelihood, level, penalty, noise)
            if np.sum(totals * (own - last) ** 2) < 1e-4 * noise:
                break
        return fit, own

    def from_the_others(self, outcomes: Outcomes, eta: Floats, groups: Indices) -> tuple[Floats, Floats]:
        """For each row of some new groups, the intercept that its group's other rows give. With it comes the factor by
        which the row's error would shrink if the group had one row more, as it has once this row is known too."""
        own = np.zeros((groups.max() + 1, *eta.shape[1:]))
        for _ in range(MOST_STEPS):
            slopes, information, sums, totals = self._working(outcomes, eta, groups, own)
            last, own = own, self._stepped(own, (sums + self.penalty * self.level) / (totals + self.penalty))
            if np.abs(own - last).max() <= 1e-4 * np.abs(own).max():
                break
        precisions = totals[groups] + self.penalty
        others = precisions - information
        shifts = (sums[groups] - slopes - information * last[groups] + self.penalty * self.level) / others
        return shifts - self.excess, np.sqrt((1 + information / precisions) / (1 + information / others))

    def _working(self, outcomes: Outcomes, eta: Floats, groups: Indices, own: Floats) -> tuple[Floats, ...]:
        """The rows' slopes and information, and each group's sums of the working response and of its weight."""
        slopes, information = self.likelihood.scores(outcomes, eta + own[groups])
        sums, totals = (group_sums(each, groups, np.ones(len(groups))) for each in (slopes, information))
        return slopes, information, sums + totals * own, totals

    def _stepped(self, own: Floats, target: Floats) -> Floats:
        is_bounded = self.likelihood.link_name != "identity"
        return own + np.clip(target - own, -LONGEST_STEP, LONGEST_STEP) if is_bounded else target
