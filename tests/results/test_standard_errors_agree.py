"""`result.fit` has the standard errors of `.inference`; and survival, rating and count figures equal R's."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import modelsel as ms
from tests.support import RESPONSES, from_r, table, with_response

KINDS = {"classic": {}, "robust": {"se": "robust"}, "cluster": {"group": "g"}, "hac": {"time": "t"}}
KINDS["panel"] = {"group": "g", "time": "t"}


def _by_name(fit, inference):
    """The statsmodels result's errors and p-values, in the order of ours. Its later cut points are other parameters."""
    figures = [np.asarray(values).ravel("F") for values in (fit.bse, fit.pvalues)]
    count = len(inference) - max(inference["term"].str.contains("|", regex=False).sum() - 1, 0)
    return [values[:count] for values in figures], inference[:count]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson", "negbin", *RESPONSES])
def test_the_fit_agrees_with_inference(family, kind):
    data = with_response(family if family in RESPONSES else "trials")
    data = data.assign(y=data["y"] > 2) if family == "binomial" else data
    data = data.assign(g=np.arange(200) % 20, t=np.arange(200) // (20 if kind == "panel" else 1))
    result = ms.fit(data, "y ~ x1 + x2 + kind", **RESPONSES.get(family, {"family": family}), **KINDS[kind])
    (errors, p_values), inference = _by_name(result.fit, result.inference)
    np.testing.assert_allclose(errors, inference["se"], rtol=1e-6)
    np.testing.assert_allclose(p_values, inference["p"], rtol=1e-4, atol=1e-200)
    assert str(result.fit.summary())


@pytest.mark.parametrize("weights", [None, np.linspace(1, 2, 180)])
def test_a_mixed_models_fit_has_lme4s_errors(weights):
    result = ms.fit(from_r("lme4", "sleepstudy"), "Reaction ~ Days + (1 | Subject)", weights=weights)
    np.testing.assert_allclose(result.fit.bse[:2], result.inference["se"])
    np.testing.assert_allclose(result.fit.params[:2], result.inference["estimate"], rtol=1e-6)
    if weights is None:
        np.testing.assert_allclose(result.fit.bse_fe, [9.746716, 0.804221], rtol=1e-5)
        assert result.fit.predict(pd.DataFrame({"Days": [2]}))[0] == pytest.approx(251.4051 + 2 * 10.46729)


def test_a_gamma_distribution_has_statsmodels_spread():
    data = with_response("gamma")
    exog = sm.add_constant(data[["x1"]])
    theirs = sm.GLM(data["y"], exog, sm.families.Gamma(sm.families.links.Log())).fit(tol=1e-12)
    ours = ms.fit(data, "y ~ x1", family="gamma").fit
    np.testing.assert_allclose(ours.get_distribution().var(), theirs.get_distribution().var(), rtol=1e-6)


def test_a_spline_is_tested_for_proportional_hazards_as_in_cox_zph():
    patients = from_r("survival", "rotterdam")
    patients = patients.assign(time=patients["rtime"].where(patients["recur"] == 1, patients["dtime"]))
    patients = patients.assign(ended=np.maximum(patients["recur"], patients["death"]))
    found = ms.fit(patients, "Surv(time, ended) ~ ns(age, 3) + hormon").proportionality.set_index("term").loc["age"]
    assert (found["statistic"], found["df"]) == (pytest.approx(21.284, abs=1e-3), 3)


def test_cox_counts_events_and_weighs_pairs():
    lung = from_r("survival", "cancer")
    formula = "Surv(time, status) ~ age + sex + ph.ecog"
    assert ms.fit(lung, formula).bic == pytest.approx(1473.76, abs=0.005)
    weighted = ms.fit(lung, formula, weights=lung["age"] / 50)
    assert weighted.goodness["concordance"] == pytest.approx(0.6364414, abs=1e-6)
    np.testing.assert_allclose(weighted.inference["se"], [0.0100168, 0.1676920, 0.1261077], rtol=1e-5)


def test_times_that_differ_by_rounding_are_tied():
    assert ms.fit(table("near-ties"), "t", status="s").coefficients["x"] == pytest.approx(0.392163, abs=1e-6)


def test_a_rating_too_rare_for_folds_still_gets_coefficients():
    result = ms.fit(from_r("carData", "BEPS"), "Blair ~ age + gender + Europe", family="ordinal")
    np.testing.assert_allclose(result.coefficients[:3], [0.009811299, 0.224525729, -0.193168368], rtol=1e-3)
    assert "could not be measured (Blair is 3 in only 1 training row" in result.verdict
    assert "Blair" in result.to_html()
    assert result.model.predict(from_r("carData", "BEPS")).notna().all()


def test_a_counts_interval_allows_for_the_error_in_its_rate():
    result = ms.fit(from_r("MASS", "Insurance"), "Claims", exposure="Holders", family="poisson")
    new = pd.DataFrame({"District": [4], "Group": [">2l"], "Age": ["<25"], "Holders": [3000]})
    np.testing.assert_allclose(result.predict_interval(new)[["lower", "upper"]].iloc[0], [813, 1210], rtol=0.03)
