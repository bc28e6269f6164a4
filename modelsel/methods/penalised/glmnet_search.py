"""Cross-validate as R's cv.glmnet does."""

from dataclasses import replace

import numpy as np

from modelsel.errors import InputError
from modelsel.families import Gaussian
from modelsel.methods.penalised.lambda_search import LambdaSearch
from modelsel.methods.penalised.least_squares_paths import scaled_problem
from modelsel.methods.penalised.penalty import Penalty, Stretch
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.summary import Coefficients, RowSummary
from modelsel.numerics.paths.glmnet import GlmnetPath, glmnet_path
from modelsel.resampling import Fold, Rows
from modelsel.study import Curve, mean_deviances


def search_as_glmnet(rows: Rows, penalty: Penalty, given: Floats | None) -> tuple[LambdaSearch, int, Floats]:
    """The search, the passes that the whole data's path took, and the last λ of each fold's own grid."""
    rows.design.family.require_gaussian(
        "--solver glmnet", " The exact solver gives what glmnet does at a tight threshold."
    )
    if len(penalty.unpenalised) or not rows.summary.has_intercept:
        raise InputError("--solver glmnet covers models with an intercept and without --keep. Use the exact solver.")

    def fit(summary: RowSummary) -> GlmnetPath:
        path = glmnet_path(scaled_problem(penalty, summary), penalty.l1_ratio, given)
        if not len(path.lambdas):
            raise InputError("glmnet's iteration does not converge at the first λ. Use the exact solver.")
        return path

    def score(_: int, fold: Fold) -> tuple[Floats, float, float, Coefficients]:
        path = fit(fold.train.summary)
        models = path.at(whole.lambdas)
        return mean_deviances(Gaussian(), fold.test, models), fold.test.weight, path.lambdas[-1], models

    whole = fit(rows.summary)
    errors, weights, ends, models = zip(*rows.across_folds(score), strict=True)
    curve = Curve.of(np.array(errors), np.array(weights), rows.folds.count, rows.summary)
    if rows.summary.count < 3 * rows.folds.count:
        curve = replace(curve, se=_standard_error_by_row(rows, models))
    search = LambdaSearch(whole.lambdas, Stretch(whole.models, whole.models), [curve], curve.errors[None], None)
    return search, whole.passes, np.array(ends)


def _standard_error_by_row(rows: Rows, fold_models: tuple[Coefficients, ...]) -> Floats:
    errors, weights = [], []
    for number, models in enumerate(fold_models):
        test = rows.fold(number).test.design.take(rows.test_index(number))
        errors.append((test.target[:, None] - models.intercepts - test.x[:, models.columns] @ models.slopes.T) ** 2)
        weights.append(np.ones(len(test)) if test.weights is None else test.weights)
    return Curve.of(np.vstack(errors), np.concatenate(weights), rows.summary.count, rows.summary).se
