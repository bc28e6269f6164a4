"""The search for λ outside the gaussian family."""

from typing import cast

import numpy as np

from modelsel.errors import InputError
from modelsel.families import Family
from modelsel.families.joint import JointFamily
from modelsel.methods.penalised.joint_paths import JointPaths
from modelsel.methods.penalised.lambda_search import LambdaSearch, search_lambdas
from modelsel.methods.penalised.likelihood_paths import LikelihoodPaths
from modelsel.methods.penalised.penalty import POINTS_PER_DECADE, Penalty
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats
from modelsel.resampling import Rows

# θ comes from the full model if that has this many rows for each column.
ROWS_PER_COLUMN_FOR_THETA = 5
SEPARATION_NOTE = Note(
    "separation",
    "There is separation: the predictors can fit some rows with certainty, so without a penalty some coefficients "
    "would be infinite. The penalty keeps them finite, and their size reflects λ more than the data.",
)
KEPT_SEPARATION_NOTE = Note(
    "separation",
    "There is separation by the kept terms, which bear no penalty: they fit some rows with certainty, so their "
    "coefficients only stand for infinity. Leave them out of --keep to get finite ones.",
)


def search_likelihood(rows: Rows, penalty: Penalty, given: Floats | None) -> tuple[LambdaSearch, Family, list[Note]]:
    """With the likelihood, which holds any θ, and notes."""
    likelihood = _with_shape(rows, penalty) if rows.design.family.shape else rows.design.family
    paths = (
        JointPaths(rows, penalty, likelihood)
        if isinstance(likelihood, JointFamily)
        else LikelihoodPaths(rows, penalty, likelihood)
    )
    search = search_lambdas(paths, given)
    separated = paths.limit[1] == "separation"
    if separated and search.lambdas[-1] == 0:
        raise InputError("There is separation, so at λ = 0 some coefficients are infinite. Give positive --lambdas.")
    if paths.kept_terms_separate:
        return search, likelihood, [KEPT_SEPARATION_NOTE]
    return search, likelihood, [SEPARATION_NOTE] if separated else []


def _with_shape(rows: Rows, penalty: Penalty) -> Family:
    """One θ for the whole path: that of the full model or, with few rows, of the Poisson LASSO that BIC prefers."""
    design, index = rows.design, rows.index
    x, outcomes = design.x[index], design.outcomes(index)
    if len(index) >= ROWS_PER_COLUMN_FOR_THETA * rows.width:
        return cast(Family, design.family.estimate(rows.whole, np.arange(rows.width)).likelihood)
    pilot = LikelihoodPaths(rows, Penalty(1.0, "mean", True, penalty.unpenalised), design.family.scoring)
    models = pilot.on_all_rows(pilot.grid()[: 2 * POINTS_PER_DECADE : 3])[0].models
    scored = []
    for intercept, slopes in zip(models.intercepts, models.slopes, strict=True):
        eta = intercept + x[:, models.columns] @ slopes + outcomes.offset
        likelihood = design.family.reshaped(outcomes, design.family.mean(eta))
        fit = outcomes.log_likelihood(likelihood, eta) / outcomes.weights.mean()
        scored.append((np.log(len(index)) * np.count_nonzero(slopes) - 2 * fit, likelihood))
    return min(scored, key=lambda pair: pair[0])[1]
