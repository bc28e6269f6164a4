"""The search for λ in the binomial, Poisson and negative binomial families."""

import numpy as np

from modelsel.errors import InputError
from modelsel.methods.penalised.lambda_search import Search, search_lambdas
from modelsel.methods.penalised.likelihood_paths import LikelihoodPaths
from modelsel.methods.penalised.penalty import POINTS_PER_DECADE, Penalty
from modelsel.numerics.arrays import Floats
from modelsel.numerics.glm.fitting import fit_glm
from modelsel.numerics.glm.likelihoods import LIKELIHOODS, Likelihood, NegativeBinomial, Poisson, best_theta
from modelsel.resampling.rows import Rows
from modelsel.resampling.sweeps import outcomes_of

# θ comes from the full model if that has this many rows for each column.
ROWS_PER_COLUMN_FOR_THETA = 5
SEPARATION_NOTE = (
    "There is separation: the predictors can fit some rows with certainty, so without a penalty some coefficients "
    "would be infinite. The penalty keeps them finite, and their size reflects λ more than the data."
)
KEPT_SEPARATION_NOTE = (
    "There is separation by the kept terms, which bear no penalty: they fit some rows with certainty, so their "
    "coefficients only stand for infinity. Leave them out of --keep to get finite ones."
)


def search_likelihood(rows: Rows, penalty: Penalty, given: Floats | None) -> tuple[Search, Likelihood, list[str]]:
    """With the likelihood, which holds any θ, and notes."""
    likelihood = LIKELIHOODS[rows.design.family.name]
    if isinstance(likelihood, NegativeBinomial):
        likelihood = _with_theta(rows, penalty)
    paths = LikelihoodPaths(rows, penalty, likelihood)
    search = search_lambdas(paths, given)
    separated = paths.limit[1] == "separation"
    if separated and search.lambdas[-1] == 0:
        raise InputError("There is separation, so at λ = 0 some coefficients are infinite. Give positive --lambdas.")
    if paths.kept_terms_separate:
        return search, likelihood, [KEPT_SEPARATION_NOTE]
    return search, likelihood, [SEPARATION_NOTE] if separated else []


def _with_theta(rows: Rows, penalty: Penalty) -> NegativeBinomial:
    """One θ for the whole path: that of the full model or, with few rows, of the Poisson LASSO that BIC prefers."""
    design, index = rows.design, rows.index
    x, outcomes = design.x[index], outcomes_of(design, index)
    if len(index) >= ROWS_PER_COLUMN_FOR_THETA * rows.width:
        fitted = fit_glm(NegativeBinomial(), x, outcomes, intercept=design.encoder.intercept).likelihood
        assert isinstance(fitted, NegativeBinomial)
        return fitted
    pilot = LikelihoodPaths(rows, Penalty(1.0, "mean", True, penalty.unpenalised), Poisson())
    models = pilot.on_all_rows(pilot.grid()[: 2 * POINTS_PER_DECADE : 3])[0].models
    scored = []
    for intercept, slopes in zip(models.intercepts, models.slopes, strict=True):
        eta = intercept + x[:, models.columns] @ slopes + outcomes.offset
        likelihood = NegativeBinomial(best_theta(outcomes.y, Poisson().mean(eta), outcomes.weights))
        fit = outcomes.log_likelihood(likelihood, eta) / outcomes.weights.mean()
        scored.append((np.log(len(index)) * np.count_nonzero(slopes) - 2 * fit, likelihood))
    return min(scored, key=lambda pair: pair[0])[1]
