"""`result.fit` does what a statsmodels user expects of a result made from a formula."""

import pickle
from operator import attrgetter

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import modelsel as ms
from modelsel.estimators import StepwiseRegressor
from modelsel.evaluation.candidates import METHODS
from modelsel.methods.preparing import prepare
from modelsel.options import Options, Request
from modelsel.study.candidate import Candidate
from tests.methods.stated.cases import R, data_of, weighing
from tests.support import frame, simulate, table


@pytest.mark.parametrize("name", METHODS)
def test_every_methods_fit_reads_new_rows_by_name(name):
    data = frame(*simulate(0, 60, 4)).assign(kind=list("abc") * 20)
    formula = "y ~ x1 + x2 * kind + exp(x3) + x4"
    if name == "spectral":
        data, formula = table("tecator")[:60], "Fat"
    result = Candidate(METHODS[name]).run(prepare(data, Request(formula, Options(folds=3))))
    new = data.iloc[[7, 1, 4], ::-1]
    for fit in (result.fit, pickle.loads(pickle.dumps(result)).fit):
        pd.testing.assert_series_equal(fit.predict(new), result.predict(new), check_names=False)
        np.testing.assert_allclose(fit.get_prediction(new).summary_frame()["mean"], result.predict(new))
        assert fit.params.index[0] == "Intercept"
        assert "Intercept" in str(fit.summary())


@pytest.mark.parametrize("case", R["predictions"], ids=lambda case: case["formula"])
def test_prediction_bounds_and_sequential_sums_of_squares_equal_rs(case):
    fit = ms.stepwise(data_of("mtcars"), case["formula"], weights=case["weights"], keep="*").fit
    found = fit.get_prediction(pd.DataFrame(case["rows"])).summary_frame()
    np.testing.assert_allclose(found["mean_ci_lower"], case["confidence"]["lwr"])
    np.testing.assert_allclose(found["obs_ci_upper"], case["prediction"]["upr"])
    np.testing.assert_allclose(sm.stats.anova_lm(fit)["sum_sq"], case["sequential"])


@pytest.mark.parametrize("kind", [1, 2, 3])
def test_anova_is_that_of_the_same_formula_in_statsmodels(kind):
    data, formula = data_of("quine"), "Days ~ Eth + Age + Eth:Age"
    ours, theirs = ms.stepwise(data, formula, keep="*").fit, smf.ols(formula, data).fit()
    pd.testing.assert_frame_equal(sm.stats.anova_lm(ours, typ=kind), sm.stats.anova_lm(theirs, typ=kind))


def test_a_row_with_a_gap_keeps_its_place():
    cars = data_of("mtcars")
    fit = ms.stepwise(cars, "mpg ~ wt + hp").fit
    new = pd.DataFrame({"hp": [np.nan, 150], "wt": [2, 3]}, index=["a", "b"])
    np.testing.assert_allclose(fit.predict(new)[["a", "b"]], [np.nan, 20.827836], rtol=1e-7)


def test_a_shrunken_fit_refuses_tests():
    fit = ms.lasso(data_of("mtcars"), "mpg").fit
    for attempt in (lambda: fit.bse, fit.conf_int, lambda: sm.stats.anova_lm(fit)):
        with pytest.raises(ms.InputError, match="no standard errors"):
            attempt()


@pytest.mark.parametrize(
    "case", [c for c in R["fits"] if c["se"] != "robust"], ids=lambda case: f"{case['family']} {case['se']}"
)
def test_a_searchs_fit_has_the_standard_errors_that_suit_its_rows(case):
    roles = {"group": case["by"]} if case["se"] == "cluster" else {"time": case["by"]} if case["by"] else {}
    options = {"family": case["family"], **weighing(case), "keep": "*", **roles}
    result = ms.stepwise(data_of(case["data"]), case["formula"], **options)
    fit, expected = result.fit, case["inference"]
    np.testing.assert_allclose(fit.bse, expected["se"], rtol=1e-6)
    np.testing.assert_allclose(fit.pvalues, expected["p"], rtol=1e-5, atol=1e-300)
    np.testing.assert_allclose(fit.conf_int()[0], expected["low"], rtol=1e-5)
    np.testing.assert_allclose(fit.fittedvalues, result.predict(data_of(case["data"]))[fit.fittedvalues.index])
    assert "Intercept" in str(fit.summary())


def test_weights_reach_pipelines_searches_and_our_own_estimators():
    scaled = make_pipeline(StandardScaler(), LinearRegression())
    regressors = {
        "pipeline": scaled,
        "search": GridSearchCV(scaled, {"linearregression__fit_intercept": [True]}, cv=2),
        "ours": make_pipeline(StandardScaler(), StepwiseRegressor(keep="*")),
    }
    found = ms.compare(data_of("mtcars"), "mpg ~ wt + hp", weights="w", methods=regressors, folds=3).assessments
    assert [found[name].rmse for name in regressors] == pytest.approx([found["ols"].rmse] * 3)


@pytest.mark.parametrize("analysis", [ms.fit, ms.ridge])
def test_new_rows_bring_their_exposure(analysis):
    claims = table("insurance")
    result = analysis(claims, "Claims ~ Age", exposure="Holders", family="poisson")
    doubled = claims.assign(Holders=2 * claims["Holders"])
    np.testing.assert_allclose(result.fit.predict(doubled), 2 * result.fit.fittedvalues)
    np.testing.assert_allclose(result.fit.get_prediction(doubled).predicted_mean, 2 * result.fit.fittedvalues)
    rates = result.fit.predict(claims, exposure=np.ones(len(claims)))
    np.testing.assert_allclose(rates * claims["Holders"], result.fit.fittedvalues)


def numbers_in(outcome):
    """Whatever a member of a result gives, as one array."""
    for part in ("summary_frame", "result_frame", "pvalue"):
        if hasattr(outcome, part):
            return numbers_in(getattr(outcome, part))
    if hasattr(outcome, "dist"):
        return np.append(outcome.mean(), outcome.var())
    if callable(outcome):
        return numbers_in(outcome())
    return np.asarray(outcome, dtype=float).ravel()


CALLS = {
    "pairs": lambda fit: fit.t_test_pairwise("race"),
    "test by name": lambda fit: fit.f_test("race[T.other] = race[T.white]").pvalue,
    "rows": lambda fit: fit.model.data.frame["lwt"],
    "prediction by position": lambda fit: fit.get_prediction(table("birthwt")[:3], None, None),
    "matrix by position": lambda fit: fit.predict(fit.model.exog[:3], False, None, np.ones(3)),
    "distribution of a matrix": lambda fit: fit.get_distribution(fit.model.exog[:3]),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("response", "family"), [("age", "gaussian"), ("low", "binomial"), ("ptl", "poisson")])
def test_every_member_gives_what_it_gives_after_a_formula(response, family):
    births, formula = table("birthwt"), f"{response} ~ race + lwt"
    ours = ms.fit(births, formula, family=family, se="classic", group="none").fit
    if family == "gaussian":
        theirs = smf.ols(formula, births).fit()
    else:
        theirs = smf.glm(formula, births, family=getattr(sm.families, family.title())()).fit(tol=1e-13)
    names = [name for name in dir(theirs) if not name.startswith("_") and name != "remove_data"]
    compared = set()
    for name, call in ({name: attrgetter(name) for name in names} | CALLS).items():
        try:
            expected = numbers_in(call(theirs))
        except (AttributeError, NotImplementedError, TypeError, ValueError):  # it needs arguments, or gives no numbers
            continue
        np.testing.assert_allclose(numbers_in(call(ours)), expected, rtol=1e-5, atol=1e-7, err_msg=name)
        compared.add(name)
    assert compared >= {"pairs", "test by name", "llf", "get_influence"}
    assert family == "gaussian" or compared >= {"get_distribution", *CALLS}


def test_pairs_are_compared_without_an_intercept_and_only_for_a_factor():
    births, formula = table("birthwt"), "age ~ 0 + race + lwt"
    ours, theirs = ms.fit(births, formula).fit, smf.ols(formula, births).fit()
    pd.testing.assert_frame_equal(
        ours.t_test_pairwise("race").result_frame, theirs.t_test_pairwise("race").result_frame
    )
    with pytest.raises(ms.InputError, match="lwt is not a factor"):
        ours.t_test_pairwise("lwt")


def test_a_distribution_reads_new_rows_and_their_exposure():
    claims = table("insurance")
    ours = ms.fit(claims, "Claims ~ Age", exposure="Holders", family="poisson").fit
    theirs = smf.glm("Claims ~ Age", claims, family=sm.families.Poisson(), exposure=claims["Holders"]).fit()
    doubled = claims.assign(Holders=2 * claims["Holders"])
    np.testing.assert_allclose(ours.get_distribution(doubled).var(), 2 * theirs.fittedvalues)
    np.testing.assert_allclose(ours.get_distribution(claims, doubled["Holders"]).var(), 2 * theirs.fittedvalues)
