import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import modelsel as ms
from modelsel.study.choice import null_model
from tests.support import TESTS, codes, table

R_FAMILIES = json.loads((TESTS / "reference" / "r_families.json").read_text())


def searched(case):
    """R's glm reads weights as counts of cases."""
    options = {"frequency" if name == "weights" else name: value for name, value in case["options"].items()}
    return ms.stepwise(table(case["data"]), case["formula"], **options)


@pytest.fixture
def births():
    return table("birthwt").drop(columns="times")


@pytest.mark.parametrize("case", R_FAMILIES["searches"], ids=lambda case: f"{case['data']}-{len(case['steps'])}")
def test_stepwise_takes_the_steps_of_stepaic(case):
    result = searched(case)
    found = result.to_dict()
    found["bic"] -= result.estimate.parameters * np.log(result.n / len(table(case["data"])))  # R counts rows, not cases
    assert [f"{'+' if step['action'] == 'add' else '-'} {step['term']}" for step in found["steps"]] == case["steps"]
    assert result.table["step_aic"].tolist() == pytest.approx(case["step_aic"], rel=1e-8)
    assert [found.get(key, 0) for key in ("deviance", "aic", "bic", "theta")] == pytest.approx(
        [case[key] or 0 for key in ("deviance", "aic", "bic", "theta")], rel=1e-7
    )
    assert result.predict(table(case["data"]).head(6)).tolist() == pytest.approx(case["fitted"], rel=1e-6)
    expected = [value for value in case["coefficients"].values() if value != "NA"]
    assert sorted(result.coefficients[result.coefficients != 0]) == pytest.approx(sorted(expected), rel=1e-5)


def test_the_best_subset_of_the_births_is_stepaics_model(births):
    result = ms.best_subset(births, "low")
    assert (result.selected, result.proven) == (["lwt", "race", "smoke", "ptl", "ht", "ui"], True)
    assert result.aic == pytest.approx(217.9855872)
    assert "ftv" in ms.best_subset(births, "low", keep="ftv", max_size=2).selected


@pytest.mark.parametrize(("values", "event"), [(("no", "yes"), "yes"), ((False, True), "TRUE"), ((0, 1), "1")])
def test_two_values_mean_binomial_and_the_event_is_said(births, values, event):
    coded = births.assign(low=np.array(values)[births["low"]])
    result, turned = ms.stepwise(coded, "low"), ms.stepwise(coded, "low", event=values[0])
    assert result.to_dict()["family"] == "binomial"
    assert f"the event is low = {event} (31%".lower() in " ".join(result.notes).lower()
    assert turned.coefficients.to_numpy() == pytest.approx(-result.coefficients.to_numpy())


@pytest.mark.parametrize("seed", range(5))
def test_folds_and_holdouts_are_stratified(births, seed):
    study = ms.stepwise(births, "low", train_fraction=0.7, seed=seed, repeats=2).study
    assert abs(study.holdout.y.sum() - 59 * len(study.holdout) / 189) < 1.5
    for rows in (study.rows, study.rows.training(0)):
        for labels in rows.folds.labels:
            assert np.ptp(np.bincount(labels, rows.design.y[rows.index])) <= 1


def test_groups_stay_whole_while_their_classes_are_spread():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"ward": np.repeat(np.arange(40), 5), "x": rng.normal(size=200), "y": np.arange(200) < 50})
    labels = ms.stepwise(rows, "y", group="ward").study.rows.folds.labels[0]
    assert rows.assign(fold=labels).groupby("ward")["fold"].nunique().max() == 1
    assert np.bincount(labels, rows["y"]).tolist() == [5] * 10


def test_scores_on_held_out_rows_equal_scikit_learns(births):
    result = ms.stepwise(births[::2], "low", test=births[1::2])
    y, predicted = births["low"][1::2], result.predict(births[1::2])
    scores = result.assessment.scores()
    assert [scores[name] for name in ("log_loss", "auc", "brier")] == pytest.approx(
        [score(y, predicted) for score in (log_loss, roc_auc_score, brier_score_loss)]
    )


def test_the_intercept_alone_ranks_no_better_than_chance(births):
    assert ms.compare(births, "low", methods="mean").assessments["mean"].auc == 0.5


def test_separation_gives_firths_estimates_and_says_so():
    result = ms.stepwise(
        pd.DataFrame({"dose": np.repeat([0, 1], [6, 9]), "ill": np.repeat(["no", "yes"], [6, 9])}), "ill"
    )
    assert result.coefficients["dose"] == pytest.approx(np.log(9.5 / 0.5 * 6.5 / 0.5))
    assert "separation" in codes(result)


def test_overdispersion_is_flagged_and_true_poisson_counts_seldom_are():
    case = R_FAMILIES["searches"][7]
    result = searched(case)
    assert result.to_dict()["dispersion"] == pytest.approx(case["dispersion"])
    assert "overdispersion" in codes(result)
    rng, flagged = np.random.default_rng(0), 0
    for level in np.linspace(-1.5, 3, 40):
        x = rng.normal(size=(60, 3))
        flagged += "overdispersion" in codes(ms.stepwise(x, rng.poisson(np.exp(level + x[:, 0] / 2)), family="poisson"))
    assert flagged <= 2


def test_only_a_count_like_response_gets_a_hint(births):
    hints = {name: "family" in codes(ms.stepwise(births, name)) for name in ("ftv", "age", "lwt")}
    assert hints == {"ftv": True, "age": False, "lwt": False}


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"low": "no"}, {}, "no in every row"),
        ({"low": ["a", "b", "c"] * 63}, {"family": "binomial"}, "has 3 values"),
        ({"low": [0, 1, 2] * 63}, {"family": "binomial"}, "binomial needs two classes"),
        ({"low": np.arange(189) < 3}, {"folds": 4}, "only 3 training rows: too few for 4 folds"),
        ({"low": np.arange(189) < 7}, {"folds": 10}, "too few for 10 folds"),
        ({}, {"event": "maybe"}, "not a value of 'low'"),
        ({"low": np.arange(189) - 1}, {"family": "poisson"}, "is -1 at .* whole number"),
        ({"low": np.arange(189) / 2}, {"family": "negbin"}, "is 0.5 at .* whole number"),
        ({"age": np.arange(189)}, {"exposure": "age"}, "exposure 'age' is 0 at"),
        ({}, {"exposure": "race"}, "has to be numbers"),
    ],
)
def test_bad_input_gets_one_clear_message(births, change, options, message):
    with pytest.raises(ms.InputError, match=message):
        ms.stepwise(births.assign(**change), "low", **options)


@pytest.mark.parametrize("number", [0, 5, 8])
def test_leverage_and_cooks_distances_equal_rs(number):
    case = R_FAMILIES["searches"][number]
    found = searched(case).diagnostics
    assert found.leverage[:6] == pytest.approx(case["leverage"], rel=1e-5)
    assert found.cooks_distance[:6] == pytest.approx(case["cooks"], rel=1e-5)


def test_weighted_leverage_equals_rs_and_cooks_distances_are_in_proportion():
    case = R_FAMILIES["searches"][2]
    found = ms.stepwise(table(case["data"]), case["formula"], **case["options"] | {"criterion": 2 * 0.4}).diagnostics
    assert found.leverage[:6] == pytest.approx(case["leverage"], rel=1e-5)
    ratios = found.cooks_distance[:6] / case["cooks"]
    assert ratios == pytest.approx(ratios[0], rel=1e-5)


@pytest.mark.parametrize("family", ["binomial", "poisson", "negbin"])
def test_quantile_residuals_are_normal_under_a_right_model_and_a_curve_is_found(family):
    rng = np.random.default_rng(1)
    x = rng.uniform(-2, 2, (3000, 1))

    def diagnosed(eta):
        rate = np.exp(eta) * (rng.gamma(2, 0.5, len(x)) if family == "negbin" else 1)
        y = rng.binomial(1, rate / (1 + rate)) if family == "binomial" else rng.poisson(rate)
        return ms.stepwise(x, y, family=family).diagnostics

    right, curved = diagnosed(x[:, 0] / 2), diagnosed(x[:, 0] / 2 - x[:, 0] ** 2 / 3)
    assert kstest(right.residuals, "norm").pvalue > 0.01
    assert curved.linearity_p < 1e-4 < 0.01 < right.linearity_p


def test_the_degree_sweep_equals_glm_and_scores_each_fold_by_its_own_fit(births):
    folds = np.arange(189) % 3
    result = ms.degree_sweep(births, "low ~ lwt + smoke", degrees="1-3", folds=folds)
    for row, expected in zip(result.table.itertuples(), R_FAMILIES["degrees"], strict=True):
        assert result.coefficients_of(row.degree).tolist() == pytest.approx(expected["coefficients"], rel=1e-6)
        assert (row.aic, row.bic) == pytest.approx((expected["aic"], expected["bic"]))
    x, y = births[["lwt", "smoke"]], births["low"]
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    predicted = cross_val_predict(peer, x, y, cv=PredefinedSplit(folds), method="predict_proba")
    assert result.table["cv_deviance"][0] == pytest.approx(2 * log_loss(y, predicted))


def test_stability_and_time_order_work_on_counts_with_an_exposure():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(200, 2)), columns=["signal", "noise"]).assign(years=rng.uniform(1, 9, 200))
    rows = rows.assign(y=rng.poisson(rows["years"] * np.exp(rows["signal"] / 2 - 1)), day=np.arange(200))
    options = {"exposure": "years", "family": "poisson", "time": "day"}
    found = ms.stability(rows, "y", method="stepwise", resamples=20, **options)
    assert found.frequencies["signal"] == 1 > 0.7 > found.frequencies["noise"]
    curve = ms.degree_sweep(rows, "y ~ signal", degrees="0-3", **options)
    assert curve.coefficients.tolist() == pytest.approx([-1, 0.5], abs=0.15)
    assert curve.assessment.score == pytest.approx(1.1, abs=0.3)


def test_an_outside_classifier_is_compared_by_its_probabilities(births):
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    comparison = ms.compare(births, "low", methods={"peer": peer})
    assert comparison.assessments["peer"].scores() == pytest.approx(comparison.assessments["ols"].scores())
    assert comparison.result("peer").predict(births).tolist() == pytest.approx(comparison.result("ols").predict(births))
    assert "Confusion table" in comparison.result("peer").to_html()


def test_the_mean_of_rows_with_no_event_is_not_certain(births):
    rows = ms.stepwise(births, "low").study.rows
    quiet = rows.subset(np.flatnonzero(rows.design.y == 0))
    assert rows.design.family.mean(null_model(quiet).intercept) == pytest.approx(0.5 / 131)
