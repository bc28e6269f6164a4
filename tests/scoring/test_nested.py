"""Nested errors, and the intervals that rest on them, equal those from refitting with statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm

import modelsel as ms
from tests.support import frame, simulate

LABELS = np.arange(60) % 4
FOLDS = [(k != LABELS, k == LABELS) for k in range(4)]


def full_model(data, **options):
    return ms.stepwise(data, "y", keep="*", folds=LABELS, **options)


def squared_errors(x, y, weights):
    x = sm.add_constant(x)
    return [(y[test] - sm.WLS(y[train], x[train], weights[train]).fit().predict(x[test])) ** 2 for train, test in FOLDS]


def test_weights_count_in_the_fit_and_in_the_error():
    (x, y), weights = simulate(0, 60, 3), np.random.default_rng(1).uniform(0.2, 3, 60)
    total = sum(weights[test] @ errors for (_, test), errors in zip(FOLDS, squared_errors(x, y, weights), strict=True))
    assert full_model(frame(x, y), weights=weights).assessment.rmse == pytest.approx(np.sqrt(total / weights.sum()))


def test_the_standard_error_is_nadeau_and_bengios():
    x, y = simulate(0, 60, 3)
    losses = np.mean(squared_errors(x, y, np.ones(60)), axis=1)
    expected = np.sqrt((1 / 4 + 15 / 45) * losses.var(ddof=1)) / (2 * np.sqrt(losses.mean()))
    assert full_model(frame(x, y)).assessment.rmse_se == pytest.approx(expected)


def test_a_held_out_count_is_predicted_at_its_own_exposure():
    rng = np.random.default_rng(0)
    x, hours = rng.uniform(-1, 1, (60, 1)), rng.uniform(1, 9, 60)
    y, columns = rng.poisson(hours * np.exp(x[:, 0] / 2)), sm.add_constant(x)
    fits = [sm.GLM(y[train], columns[train], sm.families.Poisson(), exposure=hours[train]).fit() for train, _ in FOLDS]
    expected = [fit.predict(columns[test], exposure=hours[test]) for fit, (_, test) in zip(fits, FOLDS, strict=True)]
    result = full_model(frame(x, y).assign(hours=hours), family="poisson", exposure="hours")
    np.testing.assert_allclose(result.assessment.predicted, np.concatenate(expected), rtol=1e-6)


def test_an_overfitted_models_intervals_are_as_wide_as_its_held_out_errors():
    """With 30 columns on 60 rows, the residuals are less than half as large."""
    x, y = simulate(0, 260, 30)
    found = full_model(frame(x[:60], y[:60])).predict_interval(frame(x[60:], y[60:]), 0.8)
    held_out = np.sqrt(np.quantile(squared_errors(x[:60], y[:60], np.ones(60)), 0.8))
    assert (found["upper"] - found["lower"]).median() / 2 == pytest.approx(held_out, rel=0.2)
