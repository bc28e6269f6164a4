import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import modelsel as ms
from modelsel import estimators
from tests.spectra import mixtures
from tests.support import table

EVERY = [getattr(estimators, name) for name in estimators.__all__]


@pytest.mark.parametrize("kind", EVERY)
def test_scikit_learns_own_checks(kind):
    outcomes = check_estimator(kind(), on_fail=None, on_skip=None)
    assert len(outcomes) > 40
    assert [(o["check_name"], o["exception"]) for o in outcomes if o["status"] == "failed"] == []


@pytest.mark.parametrize("kind", [kind for kind in EVERY if kind.__name__.endswith("Regressor")])
def test_in_a_pipeline_under_cross_validation(kind):
    swiss = table("swiss")
    pipeline, folds = make_pipeline(StandardScaler(), kind()), KFold(3, shuffle=True, random_state=0)
    assert cross_val_score(pipeline, swiss.iloc[:, 1:], swiss["Fertility"], cv=folds).mean() > 0.3


def test_attributes_describe_the_functions_model():
    cars = table("mtcars")
    x = cars.iloc[:, 1:].assign(flat=1.0)
    fitted = GridSearchCV(estimators.StepwiseRegressor(), {"criterion": ["aic"]}).fit(x, cars["mpg"]).best_estimator_
    assert x.columns[fitted.support_].tolist() == ["wt", "qsec", "am"]
    peer = LinearRegression().fit(x[["wt", "qsec", "am"]], cars["mpg"])
    np.testing.assert_allclose([fitted.intercept_, *fitted.coef_[fitted.support_]], [peer.intercept_, *peer.coef_])
    np.testing.assert_allclose(fitted.intercept_ + x @ fitted.coef_, ms.stepwise(cars, "mpg").predict(cars))


def test_a_classifier_is_logistic_regression_on_the_columns_that_it_chose():
    births = table("birthwt")
    x, y = births[["lwt", "ftv", "smoke", "ht"]], births["low"].map({0: "normal", 1: "light"})
    fitted, chosen = estimators.StepwiseClassifier().fit(x, y), x.drop(columns="ftv")
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10).fit(chosen, y)
    np.testing.assert_allclose(fitted.coef_[:, fitted.support_], peer.coef_, rtol=1e-6)
    np.testing.assert_allclose(fitted.predict_proba(x), peer.predict_proba(chosen), rtol=1e-6)
    assert fitted.predict(x).tolist() == peer.predict(chosen).tolist()


def test_the_spectral_regressor_takes_an_arrays_columns_for_channels():
    data = mixtures(0, 80, bend=2)
    x = data.drop(columns="y").to_numpy()
    fitted = estimators.SpectralRegressor().fit(x[:60], data["y"][:60])
    assert fitted.result_.quadratic
    np.testing.assert_allclose(fitted.predict(x[60:]), ms.spectral(data[:60], "y").predict(data[60:]))


@pytest.mark.parametrize(
    ("ours", "peer"),
    [
        (estimators.LassoRegressor(lambdas=[0.5]), Lasso(0.5, tol=1e-12)),
        (estimators.RidgeRegressor(lambdas=[7], scale="sum"), Ridge(7)),
        (estimators.ElasticNetRegressor(0.3, lambdas=[0.5]), ElasticNet(0.5, l1_ratio=0.3, tol=1e-12)),
    ],
)
def test_each_fold_scores_as_scikit_learns_own_regressor_does(ours, peer):
    swiss = table("swiss")
    x, y = swiss.iloc[:, 1:], swiss["Fertility"]
    expected = cross_val_score(make_pipeline(StandardScaler(), peer), x, y, cv=3)
    np.testing.assert_allclose(cross_val_score(ours, x, y, cv=3), expected, rtol=1e-7)
