"""A random intercept for a yes/no or Poisson response, by Laplace's approximation, as lme4's glmer has it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm.likelihoods import Likelihood, Outcomes

MOST_STEPS = 100
LONGEST_STEP = 1.0
DIFFERENCE = 1e-4


class Evaluation(NamedTuple):
    deviance: float  # −2 times the log-likelihood
    gradient: Floats
    intercepts: Floats


@dataclass(frozen=True, eq=False)
class Laplace:
    """Its parameters are the coefficients of `x`, and then the intercepts' standard deviation, of either sign."""

    likelihood: Likelihood
    x: Floats
    outcomes: Outcomes
    groups: Indices

    def _modes(self, eta: Floats, variance: float) -> Floats:
        modes = np.zeros(self.groups.max() + 1)
        for _ in range(MOST_STEPS):
            scores, information = self.likelihood.scores(self.outcomes, eta + modes[self.groups])
            step = (variance * self._summed(scores) - modes) / (1 + variance * self._summed(information))
            modes += np.clip(step, -LONGEST_STEP, LONGEST_STEP)
            if np.abs(step).max() < 1e-11:
                break
        return modes

    def _summed(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.groups, values), dtype=np.float64)

    def evaluate(self, parameters: Floats) -> Evaluation:
        spread = parameters[-1]
        fixed = self.x @ parameters[:-1] + self.outcomes.offset
        modes = self._modes(fixed, spread**2)
        eta = fixed + modes[self.groups]
        scores, information = self.likelihood.scores(self.outcomes, eta)
        bends = information * self.likelihood.working_weights_slope(self.likelihood.mean(eta))
        pulls = self._summed(scores)
        totals = self._summed(information)
        shrinkage = spread**2 / (1 + spread**2 * totals)
        deviance = -2 * self.outcomes.log_likelihood(self.likelihood, eta) + modes @ pulls
        deviance += np.log1p(spread**2 * totals).sum()
        # The determinant moves with each row's information, directly and through its group's mode.
        through_modes = shrinkage * self._summed(bends)
        in_eta = -2 * scores + shrinkage[self.groups] * (bends - through_modes[self.groups] * information)
        in_spread = 2 * spread * np.sum((totals + through_modes * pulls) / (1 + spread**2 * totals) - pulls**2)
        return Evaluation(float(deviance), np.append(in_eta @ self.x, in_spread), modes)

    def best(self, start: Floats) -> Floats:
        found = minimize(lambda point: self.evaluate(point)[:2], np.append(start, 1.0), jac=True, tol=1e-7)
        return np.append(found.x[:-1], abs(found.x[-1]))

    def covariance(self, parameters: Floats) -> Floats:
        """Of the coefficients, allowing for the doubt in the standard deviation."""
        steps = DIFFERENCE * np.eye(len(parameters))
        changes = [
            self.evaluate(parameters + step).gradient - self.evaluate(parameters - step).gradient for step in steps
        ]
        information = np.array(changes) / (4 * DIFFERENCE)
        return np.asarray(np.linalg.pinv((information + information.T) / 2, hermitian=True)[:-1, :-1])
