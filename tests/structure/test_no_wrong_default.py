"""No guess may drop a row, cap without evidence, read weights as counts, or take the response for a clock."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

import modelsel as ms
from modelsel.estimators import LassoRegressor
from tests.support import RESPONSES, TESTS, codes, frame, from_r, simulate, table, with_response

FIXTURES = TESTS / "fixtures"


@pytest.mark.slow
def test_large_claims_are_scored_and_named():
    claims = table("large-claims")
    result = ms.compare(claims, "cost")
    assert result.n == 400
    assert result.assessment.score == pytest.approx(claims["cost"].std(), rel=0.05)
    assert result.predict(claims).mean() == pytest.approx(claims["cost"].mean(), rel=0.05)
    [note] = [note for note in result.notes if note.code == "far-response"]
    without = ms.compare(claims, "cost", wild="missing")
    assert without.n < 400
    assert note.facts["score"] == pytest.approx(without.assessment.score, rel=0.15)
    assert note.facts["error"].strip() in result.to_html()


def test_stepwise_keeps_heavy_tails_as_r_does():
    result = ms.stepwise(table("heavy-tails"), "y")
    assert (result.n, result.selected) == (100, ["x1"])


@pytest.mark.parametrize("missing", ["auto", "drop"])
def test_a_wild_predictor_costs_no_row_and_decides_nothing(missing):
    data = frame(*simulate(0, 200, 3))
    clean = ms.lasso(data, "y")
    data.loc[7, "x1"] = 900.0
    result = ms.lasso(data, "y", missing=missing)
    assert result.n == 200
    np.testing.assert_allclose(result.coefficients, clean.coefficients, atol=0.05)
    fences = {tuple(result.study.rows.fold(k).train.design.encoder.fill.fences["x1"]) for k in range(10)}
    assert len(fences) > 1


@pytest.mark.parametrize("analysis", [ms.fit, ms.degree_sweep, ms.stepwise, ms.best_subset])
def test_analyses_that_match_r_keep_a_wild_cell(analysis):
    data = frame(*simulate(0, 200, 3))
    data.loc[7, "x1"] = 900.0
    result = analysis(data, "y ~ x1 + x2")
    assert result.n == 200
    assert result.design.table["x1"].max() == 900


def test_a_log_model_goes_on_rising_and_says_where_it_is_limited():
    result = ms.compare(table("growth"), "y", methods="lasso-log", time="none").result("lasso-log")
    found = result.predict_interval(table("growth-new"))
    assert (np.diff(found["prediction"]) > 15).all()
    np.testing.assert_allclose(found["prediction"], table("growth-new")["y"], rtol=0.15)
    assert "limited" in found["note"].iloc[-1]
    free = ms.compare(table("growth"), "y", methods="lasso-log", time="none", limits="none").result("lasso-log")
    assert not free.predict_interval(table("growth-new"))["note"].str.contains("limited").any()


@pytest.mark.slow
def test_a_log_model_does_not_blow_up_on_ames(public):
    found = ms.compare(public / "wild" / "ames.csv", "y", fold_column="fold", methods="lasso,lasso-log").assessments
    assert found["lasso-log"].score < 1.05 * found["lasso"].score


def test_a_series_passes_through_zero_and_its_last_value():
    predicted = ms.compare(table("losses"), "profit").predict(table("losses-new"))
    assert predicted.iloc[-1] == pytest.approx(8.8, abs=1.5)
    dates = pd.date_range("2015-01-01", periods=84, freq="MS")
    grown = pd.DataFrame({"date": dates, "y": np.minimum(np.round(1 + np.arange(84) / 9), 9)})
    assert ms.lasso(grown, "y", time="date").predict(pd.DataFrame({"date": [pd.Timestamp("2025-01-01")]}))[0] > 11


def test_an_estimator_is_its_coefficients():
    data = table("clipped")
    fitted = LassoRegressor().fit(data[["a", "b"]], data["y"])
    new = pd.DataFrame({"a": [-1.0], "b": [0.5]})
    assert fitted.predict(new) == pytest.approx(new.to_numpy() @ fitted.coef_ + fitted.intercept_)
    assert fitted.predict(new) == pytest.approx(-9.61, abs=0.01)


@pytest.mark.parametrize("asked", [{"rng": "r"}, {"solver": "glmnet"}, {"limits": "none"}])
def test_rs_numbers_have_no_limits(asked):
    new = pd.DataFrame({"a": [-1.0], "b": [0.5]})
    assert ms.lasso(table("clipped"), "y", **asked).predict(new)[0] < -9
    limited = ms.lasso(table("clipped"), "y").predict_interval(new).iloc[0]
    assert limited["prediction"] == 0
    assert "limited" in limited["note"]


def test_a_pickled_estimator_holds_no_rows():
    x, y = simulate(0, 20_000, 30)
    fitted = LassoRegressor().fit(x, y)
    stored = pickle.dumps(fitted)
    assert len(stored) < 30_000
    np.testing.assert_array_equal(pickle.loads(stored).predict(x), fitted.predict(x))


@pytest.mark.parametrize("analysis", [ms.pcr, ms.lasso])
def test_the_table_and_the_assessment_use_the_same_predictions(analysis):
    data = table("clipped")
    result = analysis(data, "y", test=data.assign(a=data["a"] - 0.8))
    chosen = result.components if analysis is ms.pcr else result.chosen
    assert result.predict(data.assign(a=data["a"] - 0.8)).min() == 0
    assert result.table["test_mse"][chosen] == pytest.approx(result.assessment.score**2)


def test_a_comparison_that_a_log_wins_has_one_scale():
    result = ms.compare(table("growth"), "y", methods="lasso-log", time="none")
    assert result.recommended == "lasso-log"
    assert np.sqrt(np.mean((result.predict(table("growth")) - table("growth")["y"]) ** 2)) == pytest.approx(
        result.train_rmse
    )
    assert np.isnan(result.tuning_rmse)


def test_survey_weights_make_no_noise_significant():
    survey = table("survey-weights")
    result = ms.fit(survey, "y", weights="w")
    found = result.inference.set_index("term").loc["a"]
    assert (found["estimate"], found["se"]) == (pytest.approx(0.115174, abs=1e-6), pytest.approx(0.16, abs=0.015))
    assert "a" not in ms.stepwise(survey, "y", weights="w").selected


def _in_family(kind):
    if kind in RESPONSES:
        return with_response(kind), RESPONSES[kind]
    data = with_response("trials")
    y = {"gaussian": data["y"] + data["x1"], "binomial": data["y"] > 2}.get(kind, data["y"])
    return data.assign(y=y).drop(columns="tried"), {"family": kind}


@pytest.mark.parametrize("kind", ["gaussian", "binomial", "poisson", "negbin", *RESPONSES])
@settings(max_examples=2)
@given(scale=st.sampled_from([1e-3, 1000.0]))
@pytest.mark.slow
def test_weights_have_no_scale(kind, scale):
    data, asked = _in_family(kind)
    weights = np.random.default_rng(0).uniform(0.5, 3, len(data))
    for analysis in (ms.stepwise, ms.lasso, ms.additive, ms.fit):
        plain, scaled = (analysis(data, "y", weights=weights * by, folds=3, **asked) for by in (1, scale))
        pd.testing.assert_series_equal(plain.coefficients, scaled.coefficients, rtol=1e-4, atol=1e-6)
    pd.testing.assert_frame_equal(plain.inference, scaled.inference, rtol=1e-5)
    assert plain.aic == pytest.approx(scaled.aic)
    assert plain.to_dict()["se_type"] == ("classic" if kind == "gaussian" else "robust")


@pytest.mark.parametrize("kind", ["gaussian", "binomial", "poisson", "negbin", *RESPONSES])
def test_a_frequency_equals_repeated_rows(kind):
    data, asked = _in_family(kind)
    counts = np.arange(len(data)) % 4
    counted = ms.fit(data.assign(n=counts), "y", frequency="n", **asked)
    repeated = ms.fit(data.loc[data.index.repeat(counts)], "y", group="none", **asked)
    assert counted.n == counts.sum()
    pd.testing.assert_frame_equal(counted.inference, repeated.inference)
    assert counted.bic == pytest.approx(repeated.bic)


def test_a_frequency_has_to_be_whole():
    with pytest.raises(ms.InputError, match="whole number of cases"):
        ms.fit(table("mtcars"), "mpg ~ hp", frequency="wt")


def test_an_end_date_is_no_clock():
    result = ms.fit(FIXTURES / "end-date.csv", "days", status="died", predictors="age")
    assert result.study.time is None
    assert result.inference[["estimate", "se"]].iloc[0].tolist() == pytest.approx([0.046077, 0.008018], abs=1e-6)
    assert "last_seen" not in ms.lasso(FIXTURES / "end-date.csv", "days", status="died").design.encoder.inputs
    stays = ms.lasso(table("end-date").drop(columns="died"), "days")
    assert stays.study.time != "last_seen"
    assert "last_seen" not in stays.design.encoder.inputs
    assert ms.fit(FIXTURES / "cox-sorted.csv", "y", status="dead").study.time is None


def test_a_flag_for_censoring_is_not_read_backwards():
    trial = table("censor-flag")
    with pytest.raises(ms.InputError, match="Say with `event`"):
        ms.fit(trial, "AVAL", status="CNSR")
    with pytest.raises(ms.InputError, match="looks like a survival time"):
        ms.fit(trial, "AVAL")
    assert ms.fit(trial, "AVAL", status="CNSR", event=0).coefficients.iloc[0] == pytest.approx(-1.217847, abs=1e-6)


def test_a_rank_leaks_in_any_order():
    result = ms.compare(table("ranked"), "y", predictors="a,b,c,f,Rank", methods="lasso,additive")
    [note] = result.leak_notes
    assert (result.leaks, note.facts["score"]) == (["Rank"], pytest.approx(1.94, abs=0.1))


def test_a_column_that_gives_the_status_or_the_time_leaks():
    assert ms.lasso(table("status-leak"), "days", status="died").leaks == ["reason"]
    patients = from_r("survival", "rotterdam")[["dtime", "death", "rtime", "age", "nodes"]]
    assert ms.fit(patients, "dtime", status="death").leaks == ["rtime"]
    assert ms.fit(patients.drop(columns="rtime"), "dtime", status="death").leaks == []


def test_a_plain_square_is_found_for_every_seed():
    wages = from_r("ISLR", "Wage")[["wage", "age"]]
    assert min(ms.degree_sweep(wages, "wage", seed=seed).degree for seed in range(20)) >= 2


def test_an_unseen_level_in_the_test_rows_is_left_unscored():
    data = frame(*simulate(0, 60, 2)).assign(kind=["a", "b"] * 30)
    result = ms.fit(data, "y", test=data[:10].assign(kind=["c", *data["kind"][1:10]]))
    theirs = sm.OLS(data["y"], sm.add_constant(data[["x1", "x2"]].assign(b=(data["kind"] == "b") * 1))).fit()
    assert result.assessment.score == pytest.approx(np.sqrt(np.mean(theirs.resid[1:10] ** 2)))
    assert any("1 test row unscored" in note and "kind = c" in note for note in result.notes)


def test_messages_name_the_cause():
    assert "separation" not in codes(ms.lasso(table("copied-column"), "y"))
    with pytest.raises(ms.InputError, match="above zero in only 2 training rows"):
        ms.lasso(table("two-claims"), "y", family="tweedie")
    with pytest.raises(ms.InputError, match="rows that end in an event"):
        ms.fit(table("near-ties").assign(s=0), "t", status="s")
    with pytest.raises(ms.InputError, match="at most 50 classes"):
        ms.fit(pd.DataFrame({"x": np.arange(204.0), "y": np.arange(204) % 51}), "y", family="ordinal")


@pytest.mark.parametrize("is_in_a_test_table", [False, True])
def test_a_held_out_error_is_given_without_its_far_response_too(is_in_a_test_table):
    rng = np.random.default_rng(3)
    table = pd.DataFrame({"x": rng.normal(size=300), "z": rng.normal(size=300)})
    table["y"] = table.x + rng.normal(size=300)
    if is_in_a_test_table:
        table.loc[250, "y"] = 9000
        result = ms.lasso(table[:200], "y", test=table[200:])
    else:
        table.loc[[5, 60, 250], "y"] = 9000, 9100, 9200
        result = ms.lasso(table, "y", train_fraction=0.5)
    [note] = result.far_notes
    assert "9000" in note
    assert 0.8 < note.facts["score"] < 1.25 < 100 < result.assessment.score


def test_postcodes_that_could_be_months_stay_a_predictor():
    rng = np.random.default_rng(0)
    pins = [201001, 201002, 201005, 201009, 201010, 201012, 201301, 201303, 201304, 201310]
    table = pd.DataFrame({"pin": rng.choice(pins, 200), "x": rng.normal(size=200), "y": rng.normal(size=200)})
    assert "pin" in ms.fit(table, "y").selected


def test_an_arff_date_is_read_in_its_declared_format(tmp_path):
    path = tmp_path / "us.arff"
    path.write_text('@relation r\n@attribute d date "MM/dd/yyyy"\n@attribute y numeric\n@data\n03/01/2020,1\n?,2\n')
    assert ms.read_table(path)["d"][0] == pd.Timestamp("2020-03-01")
