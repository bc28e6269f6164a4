"""What a fitted yes/no or count model says of itself: its likelihood, its dispersion, and whether it is separated."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr

from modelsel.numerics.glm.fitting import GlmFit
from modelsel.numerics.glm.likelihoods import Likelihood, NegativeBinomial, best_theta
from modelsel.numerics.linear.summary import RowSummary
from modelsel.numerics.subsets.criteria import GlmCriterion
from modelsel.phrases import figure
from modelsel.study.selector import Choice

# Counts are overdispersed when Dean's test says so at this level, and by enough to move a standard error by 5%.
DISPERSION_LEVEL = 0.01
TOLERATED_DISPERSION = 1.1


@dataclass(frozen=True)
class Dispersion:
    """`ratio` is Pearson's χ² over its degrees of freedom; `p` is that of Dean's test of Poisson's variance."""

    ratio: float
    p: float


def likelihood_of(choice: Choice) -> Likelihood:
    """With a negative binomial's theta: the fit's own, or else the likeliest at the fitted means."""
    design = choice.rows.design
    if choice.glm or design.family.name != "negbin":
        return choice.glm.likelihood if choice.glm else design.family.likelihood
    weights = np.ones(len(design)) if design.weights is None else design.weights
    return NegativeBinomial(best_theta(design.y, choice.predict(design), weights))


def dispersion_of(choice: Choice) -> Dispersion:
    """Of a count model. Weights count as shares of the rows, so that their units do not matter."""
    design = choice.rows.design
    y, mean, count = design.y, choice.predict(design), len(design)
    shares = np.ones(count) if design.weights is None else design.weights / design.weights.mean()
    # A shrunken fit spends far fewer degrees of freedom than it has coefficients; counting those raises false alarms.
    rank = choice.glm.rank if choice.glm else 1
    if rank >= count:
        return Dispersion(float("nan"), float("nan"))
    squares = (y - mean) ** 2 * count / (count - rank)
    excess = shares @ (squares - y) / np.sqrt(2 * np.sum((shares * mean) ** 2) * count / (count - rank))
    return Dispersion(float(np.mean(shares * squares / likelihood_of(choice).variance(mean))), float(ndtr(-excess)))


def is_overdispersed(choice: Choice) -> bool:
    """Whether a Poisson model's own standard errors would be too small."""
    if choice.rows.design.family.name != "poisson":
        return False
    found = dispersion_of(choice)
    return found.p < DISPERSION_LEVEL and found.ratio > TOLERATED_DISPERSION


def glm_criterion(summary: RowSummary, rule: str, fit: GlmFit) -> float:
    """The value of R's AIC() or BIC(), which count theta as a parameter."""
    parameters = fit.rank + isinstance(fit.likelihood, NegativeBinomial)
    return float(GlmCriterion.of(summary, rule)(-2 * fit.log_likelihood, parameters))


def glm_details(choice: Choice) -> dict[str, Any]:
    """The keys that an unpenalised fit adds to its JSON."""
    assert choice.glm is not None
    details: dict[str, Any] = {"deviance": choice.glm.deviance, "separated": choice.glm.separated}
    if isinstance(choice.glm.likelihood, NegativeBinomial):
        details["theta"] = choice.glm.likelihood.theta
    if choice.rows.design.family.is_count:
        details["dispersion"] = dispersion_of(choice).ratio
    return details


def glm_notes(choice: Choice) -> list[str]:
    design, notes = choice.rows.design, []
    if choice.glm and choice.glm.separated:
        cause = "set apart some rows whose counts are all zero" if design.family.is_count else "tell some rows' class"
        notes.append(
            f"Separation: the terms {cause} without error, so maximum likelihood would make a coefficient infinite. "
            "These are Firth's estimates, which are finite; trust the large ones for their sign more than their size."
        )
    if is_overdispersed(choice):
        errors = "Default standard errors allow for that, but AIC does not" if choice.glm else "The means may hold"
        notes.append(
            f"The counts are overdispersed: they vary {figure(dispersion_of(choice).ratio, 2)} times as much as "
            f"Poisson's distribution allows. {errors}; --family negbin models the extra spread."
        )
    return notes
