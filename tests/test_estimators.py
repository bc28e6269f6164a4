import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.base import is_classifier
from sklearn.linear_model import ElasticNet, Lasso, LassoCV, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import modelsel as ms
from modelsel import estimators
from tests.spectra import mixtures
from tests.support import table

EVERY = [getattr(estimators, name) for name in estimators.__all__]


@pytest.mark.parametrize("kind", EVERY)
@pytest.mark.slow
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


def test_a_column_named_as_an_id_is_a_predictor():
    data = table("id-named-with-x").rename(columns={"id": "Sample"})
    fitted = estimators.StepwiseRegressor().fit(data[["Sample", "x"]], data["y"])
    np.testing.assert_allclose(fitted.coef_, [0.09880728605, 0.95648550980])  # R: coef(lm(y ~ id + x, d))


def test_vectors_follow_rows_that_were_shuffled():
    cars = train_test_split(table("mtcars"), random_state=0)[0]
    x, y, weights = cars[["wt", "hp"]], cars["mpg"], cars["drat"]
    peer = Ridge(7).fit(x, y, weights / weights.mean())
    ridge = estimators.RidgeRegressor(lambdas=[7 / len(x)], standardize=False)
    np.testing.assert_allclose(ridge.fit(x, y, weights=weights, groups=cars["carb"]).coef_, peer.coef_)
    assert pd.crosstab(ridge.result_.study.rows.folds.labels[0], cars["carb"].to_numpy()).gt(0).sum().max() == 1
    ridge.set_params(folds=cars["gear"]).fit(x, y)
    assert (ridge.result_.study.rows.folds.labels[0] + 3).tolist() == cars["gear"].tolist()


def test_listed_splits_tune_as_in_scikit_learn():
    cars = table("mtcars")
    x, y, lambdas = cars[["wt", "qsec", "drat"]], cars["mpg"], [1, 0.1, 0.01]
    pairs = list(ShuffleSplit(3, test_size=8, random_state=0).split(x))
    fitted = estimators.LassoRegressor(lambdas=lambdas, standardize=False, folds=pairs).fit(x, y)
    peer = LassoCV(alphas=lambdas, cv=pairs, tol=1e-12).fit(x, y)
    np.testing.assert_allclose(fitted.result_.fold_errors, peer.mse_path_, rtol=1e-6)


def test_a_text_column_has_a_coefficient_for_each_level_but_the_first():
    births = table("birthwt")
    x = births[["race", "age"]].assign(flat=1.0, ht=births["ht"].map({0: "no", 1: "yes"}))
    fitted = estimators.StepwiseRegressor().fit(x, births["lwt"])
    peer = smf.ols("lwt ~ race + age + ht", x.assign(lwt=births["lwt"])).fit().params
    assert fitted.coef_names_.tolist() == ["race[T.other]", "race[T.white]", "age", "flat", "ht[T.yes]"]
    np.testing.assert_allclose(fitted.coef_, peer.reindex(fitted.coef_names_, fill_value=0))
    assert fitted.support_.tolist() == [True, True, False, True]


@pytest.mark.parametrize("kind", EVERY)
def test_text_and_gaps_are_taken(kind):
    rng = np.random.default_rng(0)
    x = pd.DataFrame({"a": rng.normal(size=120), "b": rng.normal(size=120), "kind": rng.choice(["p", "q"], 120)})
    x.loc[::5, "b"], x.loc[7, "kind"], x.loc[100, "a"] = np.nan, None, np.nan
    y = x["a"].fillna(0) + 3 * (x["kind"] == "p") + 3 * x["b"].isna() + rng.normal(size=120) / 3
    y = y > 2 if is_classifier(kind()) else y
    fitted = kind().fit(x[:90], y[:90])
    assert fitted.score(x[90:], y[90:]) > 0.8
    assert getattr(fitted, "support_", np.ones(3)).all()


def test_a_classifier_makes_up_no_class_for_a_new_level():
    births = table("birthwt")
    fitted = estimators.RidgeClassifier().fit(births[["race", "lwt"]], births["low"])
    with pytest.raises(ms.InputError, match="never seen"):
        fitted.predict(pd.DataFrame({"race": ["unknown"], "lwt": [120]}))
