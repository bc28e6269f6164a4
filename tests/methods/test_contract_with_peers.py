"""Each method with an exact definition equals scikit-learn, statsmodels or brute force, with and without gaps.

A peer does its own filling and tuning, and sees nothing of our result. The methods that have none are held to least
squares in test_contract_in_full.py, and to mgcv in their own files.
"""

from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, Ridge

from modelsel.evaluation.candidates import METHODS
from modelsel.methods.preparing import prepare
from modelsel.options import Options, Request
from modelsel.study.candidate import Candidate
from tests.support import frame, simulate

LABELS = np.arange(90) % 3
LAMBDAS = (1.0, 0.3, 0.1, 0.01)
EXACT = {"tol": 1e-12, "max_iter": 100_000}


def by(estimator):
    return lambda x, y, new: estimator.fit(x, y).predict(new).ravel()


least_squares = by(LinearRegression())


def ridge(value, x, y, new):
    return by(Ridge(value * len(y)))(x, y, new)


def relaxed(gamma, value, x, y, new):
    lasso = Lasso(value, **EXACT).fit(x, y)
    used = lasso.coef_ != 0
    refitted = least_squares(x[:, used], y, new[:, used]) if used.any() else y.mean()
    return gamma * lasso.predict(new) + (1 - gamma) * refitted


def adaptive(value, x, y, new):
    def pilot(penalty):
        solver = np.linalg.solve(x.T @ x + penalty * np.eye(x.shape[1]), x.T)
        score = np.sum((y - y.mean() - x @ solver @ y) ** 2) / (len(y) - 1 - np.trace(x @ solver)) ** 2
        return score, np.abs(solver @ y)

    sizes = min(map(pilot, np.geomspace(0.1, 1e3, 100)), key=lambda pair: pair[0])[1]
    return by(Lasso(value, **EXACT))(x * sizes / sizes.max(), y, new * sizes / sizes.max())


def principal_components(count, x, y, new):
    axes = PCA(count, svd_solver="full").fit(x)
    return least_squares(axes.transform(x), y, axes.transform(new))


def polynomial(degree, x, y, new):
    x, new = (np.column_stack([rows[:, :1] ** np.arange(1, degree + 1), rows[:, 1:]]) for rows in (x, new))
    return least_squares(x, y, new)


def aic(x, y, columns):
    return sm.OLS(y, np.column_stack([np.ones(len(y)), x[:, list(columns)]])).fit().aic


def best_subset(x, y, new):
    subsets = (list(each) for size in range(x.shape[1] + 1) for each in combinations(range(x.shape[1]), size))
    best = min(subsets, key=partial(aic, x, y))
    return least_squares(x[:, best], y, new[:, best])


def stepwise(x, y, new):
    model = set(range(x.shape[1]))
    while (best := min([model, *(model ^ {j} for j in range(x.shape[1]))], key=partial(aic, x, y))) != model:
        model = best
    return least_squares(x[:, list(model)], y, new[:, list(model)])


# For each method: our options, and the fits among which cross-validation chooses.
PEERS = {
    "mean": ({}, [by(DummyRegressor())]),
    "ols": ({}, [least_squares]),
    "fit": ({}, [least_squares]),
    "stepwise": ({}, [stepwise]),
    "subset": ({}, [best_subset]),
    "degree": ({"degrees": "1-4", "pick": "min"}, [partial(polynomial, degree) for degree in range(1, 5)]),
    "ridge": ({"lambdas": LAMBDAS}, [partial(ridge, value) for value in LAMBDAS]),
    "lasso": ({"lambdas": LAMBDAS}, [by(Lasso(value, **EXACT)) for value in LAMBDAS]),
    "enet": ({"lambdas": LAMBDAS}, [by(ElasticNet(value, **EXACT)) for value in LAMBDAS]),
    "relaxed": (
        {"lambdas": LAMBDAS},
        [partial(relaxed, gamma, value) for gamma in (1, 0.75, 0.5, 0.25, 0) for value in LAMBDAS],
    ),
    "adaptive": ({"lambdas": LAMBDAS}, [partial(adaptive, value) for value in LAMBDAS]),
    "pls": ({}, [by(PLSRegression(count, scale=False)) for count in range(1, 6)]),
    "pcr": ({}, [partial(principal_components, count) for count in range(1, 6)]),
}


def prepared(x, y, new):
    """Filled with the training rows' means, and standardised by them."""
    x, new = (np.where(np.isnan(rows), np.nanmean(x, axis=0), rows) for rows in (x, new))
    return (x - x.mean(axis=0)) / x.std(axis=0), y, (new - x.mean(axis=0)) / x.std(axis=0)


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("name", PEERS)
def test_tuning_and_predictions_equal_a_peers(name, gaps):
    x, y = simulate(3, 110, 5)
    y += x[:, 0] ** 2 / 2
    x[::7, 1] = np.nan if gaps else x[::7, 1]
    data, (x, new), y, (own, fits) = frame(x, y), np.split(x, [90]), y[:90], PEERS[name]
    folds = [(prepared(x[~held], y[~held], x[held]), y[held]) for held in (k == LABELS for k in range(3))]
    errors = [np.mean([(observed - fit(*rows)) ** 2 for rows, observed in folds]) for fit in fits]
    study = prepare(data[:90], Request("y", Options(folds=LABELS, missing="fill")))
    result = Candidate(replace(METHODS[name], **own)).run(study)
    tolerance = 2e-3 if name == "adaptive" else 1e-7  # the two pilots' penalties come from different grids
    np.testing.assert_allclose(result.predict(data[90:]), fits[np.argmin(errors)](*prepared(x, y, new)), atol=tolerance)
    if len(fits) > 1:
        assert result.choice.tuning_loss == pytest.approx(min(errors), rel=tolerance)
