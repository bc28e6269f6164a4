"""The errors that tune a penalty equal scikit-learn's, whose pipeline learns every step from the training rows."""

from itertools import pairwise

import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import modelsel as ms
from tests.support import frame, simulate


def fitted(estimator, x, y):
    return make_pipeline(SimpleImputer(), StandardScaler(), estimator).fit(x, y)


def ridge_error(value, x, y, train, test):
    return mean_squared_error(y[test], fitted(Ridge(value * train.sum()), x[train], y[train]).predict(x[test]))


def logistic_deviance(value, x, y, train, test):
    model = fitted(
        LogisticRegression(C=1 / (value * train.sum()), solver="newton-cholesky", tol=1e-12), x[train], y[train]
    )
    return 2 * log_loss(y[test], model.predict_proba(x[test]))


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_each_fold_learns_its_own_filling(family):
    (x, y), labels = simulate(0, 90, 3), np.arange(90) % 3
    y, error = ((y > 0) * 1.0, logistic_deviance) if family == "binomial" else (y, ridge_error)
    x[::7, 0] = np.nan
    result = ms.ridge(frame(x, y), "y", lambdas=[0.3, 0.03], folds=labels)
    expected = [[error(value, x, y, labels != k, labels == k) for k in range(3)] for value in (0.3, 0.03)]
    np.testing.assert_allclose(result.fold_errors, expected, rtol=1e-5)


@pytest.mark.parametrize("rows", [60, 6000], ids=["short", "tall"])
def test_in_time_order_each_fold_is_fitted_to_its_past(rows):
    """A tall table's folds are summarised once and merged."""
    x, y = simulate(0, rows, 3)
    time, edges = np.arange(rows), np.arange(3, 7) * rows // 6
    result = ms.ridge(frame(x, y), "y", lambdas=0.1, time=time, folds=3)
    expected = [ridge_error(0.1, x, y, time < start, (start <= time) & (time < end)) for start, end in pairwise(edges)]
    np.testing.assert_allclose(result.fold_errors.iloc[0], expected, rtol=1e-9)


def test_the_one_se_rule_takes_the_largest_penalty_within_the_best_ones_error():
    (x, y), labels, lambdas = simulate(0, 60, 3), np.arange(60) % 3, np.geomspace(2, 0.02, 15)
    errors = np.array([[ridge_error(value, x, y, labels != k, labels == k) for k in range(3)] for value in lambdas])
    means, ses = errors.mean(axis=1), errors.std(axis=1, ddof=1) / np.sqrt(3)
    expected = lambdas[means <= means.min() + ses[means.argmin()]].max()
    assert lambdas[means.argmin()] < expected < lambdas[means <= means.min() + ses].max()
    assert ms.ridge(x, y, lambdas=lambdas, folds=labels, pick="1se").lambda_ == expected
