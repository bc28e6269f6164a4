"""What the families share whose likelihood is a sum over rows, each with one linear predictor."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtri

from modelsel.families.family import Family
from modelsel.numerics.arrays import EPSILON, Floats, Indices, Mask
from modelsel.numerics.glm.fitting import Estimate, GlmProblem
from modelsel.numerics.glm.likelihoods import Outcomes
from modelsel.numerics.glm.loss import deviances
from modelsel.numerics.linear.summary import Coefficients
from modelsel.numerics.part import Part
from modelsel.numerics.subsets import Budget, Criterion, GlmCriterion, Subsets, TermStructure, Walk
from modelsel.numerics.subsets.glm_moves import GlmWalk
from modelsel.numerics.subsets.glm_subsets import best_glm_subsets


@dataclass(frozen=True)
class GlmFamily(Family):
    def residuals(self, outcomes: Outcomes, mean: Floats) -> Floats:
        """Those that a right model makes nearly normal. These are the deviance's, in units of their spread."""
        signed = np.sign(outcomes.y - mean) * np.sqrt(outcomes.weights * self.unit_deviance(outcomes.y, mean))
        return np.asarray(signed / (np.sqrt(np.mean(signed**2)) or 1.0))

    @abstractmethod
    def in_statsmodels(self, families: Any) -> Any:
        """Given statsmodels' module of families, which is slow to load."""

    def within_range(self, means: Floats) -> Floats:
        """Kept from the ends, where the variance vanishes."""
        return np.clip(means, EPSILON, 1 - EPSILON if self.is_logistic else None)

    def pearson_residuals(self, outcomes: Outcomes, mean: Floats, overdispersion: float | None) -> Floats:
        """In units of the dispersion, where that is not known to be 1."""
        residuals = (outcomes.y - mean) * np.sqrt(outcomes.weights / self.variance(mean))
        dispersion = np.mean(residuals**2) if self.has_dispersion else overdispersion
        return np.asarray(residuals / np.sqrt(dispersion or 1))

    def dispersion(self, outcomes: Outcomes, mean: Floats, rank: int) -> float:
        """Pearson's χ² over its degrees of freedom. Weights count as shares of the rows."""
        squares = np.average((outcomes.y - mean) ** 2 / self.variance(mean), weights=outcomes.weights)
        return float(squares * len(mean) / (len(mean) - rank)) if rank < len(mean) else np.nan

    def null_intercept(self, part: Part) -> float:
        """By Newton's method on the log of the predicted total, which a log link makes linear in the intercept."""
        mean = part.totals.mean[-1]
        if not self.variance(mean):
            # Early rows may hold no event. Half of one keeps the model from certainty, as Firth's estimate does.
            mean = abs(mean - 0.5 / (part.totals.count + 1))
        intercept, offset = float(self.link(mean)), part.outcomes.offset
        intercept -= float(offset.mean())
        for _ in range(50 if offset.any() else 0):
            predicted, slope = part.total(partial(_predicted_total, self, intercept))
            intercept += (step := float(np.clip(np.log(mean * part.weight / predicted) * predicted / slope, -50, 50)))
            if not self.is_logistic or abs(step) < 1e-9:
                break
        return intercept

    def problem(self, part: Part) -> GlmProblem:
        return GlmProblem(self, part.x, part.outcomes, part.summary)

    def estimates(self, part: Part, columns: Indices, counts: Sequence[int]) -> list[Estimate]:
        problem, found = self.problem(part), list[Estimate]()
        for count in counts:
            found.append(problem.fit(columns[:count], found[-1].eta if found else None))
        return found

    def criterion(self, part: Part, rule: str | float) -> Criterion:
        return GlmCriterion.of(part.summary, rule)

    def walk(self, part: Part, structure: TermStructure, start: Mask) -> Walk:
        return GlmWalk(self.problem(part), structure, start)

    def best_subsets(self, part: Part, structure: TermStructure, criterion: Criterion, budget: Budget) -> Subsets:
        return best_glm_subsets(self.problem(part), structure, criterion, *budget)

    def deviances(self, part: Part, models: Coefficients) -> Floats:
        return part.total(partial(deviances, self, models=models))

    def loss_of(self, part: Part, estimate: Estimate) -> float:
        outcomes = part.outcomes
        return float(np.average(self.metric.losses(outcomes.y, self.mean(estimate.eta)), weights=outcomes.weights))

    def closeness(self, part: Part, estimate: Estimate) -> dict[str, Any]:
        return {self.misfit: estimate.deviance, "separated": estimate.separated, **self.shape}


@dataclass(frozen=True)
class DiscreteFamily(GlmFamily):
    @abstractmethod
    def cdf(self, y: Floats, mean: Floats) -> Floats:
        """P(Y ≤ y), for y of 0 or more."""

    def residuals(self, outcomes: Outcomes, mean: Floats) -> Floats:
        """Dunn and Smyth's: a uniform draw from within the step that the distribution function takes at y."""
        y = outcomes.y
        below, upto = np.where(y > 0, self.cdf(np.maximum(y - 1, 0), mean), 0), self.cdf(y, mean)
        drawn = below + np.random.default_rng(0).random(len(y)) * (upto - below)
        return np.asarray(ndtri(np.clip(drawn, EPSILON, 1 - EPSILON)))


def _predicted_total(family: GlmFamily, intercept: float, x: Floats, outcomes: Outcomes) -> Floats:
    """With its slope in the intercept."""
    means = family.mean(intercept + outcomes.offset)
    return np.array([means, family.variance(means) if family.is_logistic else means]) @ outcomes.weights
