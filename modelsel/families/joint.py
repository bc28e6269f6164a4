"""What the families share whose likelihood has constants or risk sets that tie the rows together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np

from modelsel.errors import InputError
from modelsel.families.family import Family
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.glm.fitting import Estimate
from modelsel.numerics.glm.likelihoods import Outcomes
from modelsel.numerics.joint.problem import JointLikelihood, JointProblem, JointWalk, estimated
from modelsel.numerics.linear.summary import Coefficients
from modelsel.numerics.part import Part
from modelsel.numerics.subsets import Criterion, GlmCriterion, TermStructure, Walk


def _undefined(family: Family, *_: Any) -> NoReturn:
    raise TypeError(f"The {family.name} family has no mean and variance for a row alone.")


@dataclass(frozen=True)
class JointFamily(Family, JointLikelihood):
    """A path's `intercepts` are its models' constants, and its columns run through each output's in turn."""

    streams = has_residuals = False
    remedy = "those of a slight ridge penalty"
    variance = unit_deviance = log_density = best_subsets = _undefined  # type: ignore[assignment]

    def require_suited(self, has_intercept: bool, has_offset: bool) -> None:
        if not has_intercept:
            raise InputError(f"A {self.name} model has constants of its own, so its formula cannot drop the intercept.")

    def link(self, mean: Floats) -> Floats:
        """Its constants take up the level, so a fit starts from zero."""
        return np.zeros_like(mean)

    def constants(self, intercept: Any) -> Floats:
        """The reverse of `unpacked`."""
        return np.empty(0)

    def problem(self, part: Part) -> JointProblem:
        return JointProblem(self, part.x, part.outcomes, part.summary)

    def null_intercept(self, part: Part) -> Floats:
        rows = self.rows(np.empty((len(part.outcomes.y), 0)), part.outcomes)
        return rows.maximum(rows.flat, estimated(rows))[0] if rows.offset.any() else rows.flat

    def estimates(self, part: Part, columns: Indices, counts: Sequence[int]) -> list[Estimate]:
        return [self.problem(part).fit(columns[:count]) for count in counts]

    def criterion(self, part: Part, rule: str | float) -> Criterion:
        return GlmCriterion.of(replace(part.summary, count=self.sample_size(part)), rule)

    def walk(self, part: Part, structure: TermStructure, start: Mask) -> Walk:
        return JointWalk(self.problem(part), structure, start)

    def deviances(self, part: Part, models: Coefficients) -> Floats:
        outcomes, x = part.outcomes, part.x
        objective = self.objective(outcomes)
        x, offset = np.ascontiguousarray(x[objective.order].T), outcomes.offset[objective.order]
        slopes = (models.dense(k, objective.outputs * len(x)).reshape(-1, len(x)) for k in range(len(models.slopes)))
        return 2 * np.array(
            [objective.evaluate(b @ x + offset, c)[0] for b, c in zip(slopes, models.intercepts, strict=True)]
        )

    def convex_deviance(self, outcomes: Outcomes, eta: Floats) -> float:
        objective = self.objective(outcomes)
        return 2 * objective.evaluate(eta[None, objective.order], self.constants(0.0))[0]

    def loss_of(self, part: Part, estimate: Estimate) -> float:
        losses = self.metric.losses(part.outcomes.y, estimate.likelihood.mean(estimate.eta))
        return float(np.average(losses, weights=part.outcomes.weights))

    def closeness(self, part: Part, estimate: Estimate) -> dict[str, Any]:
        return {"deviance": estimate.deviance, "separated": estimate.separated}

    def drift(self, outcomes: Outcomes, eta: Floats, x: Floats, owners: Indices) -> tuple[Floats, Indices] | None:
        """For each of the `owners` of x's rows, χ² for its effect being alike throughout, and its freedom."""
        return None
