"""A model after its fit: evaluate, explain, and survival at a time. R's survival package gave the Cox figures."""

import json
import sqlite3
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import modelsel as ms
from tests.support import from_r

RECURRENCE = "Surv(rfstime, status) ~ age + meno + grade + log1p(nodes) + log1p(pgr) + hormon"


def customers(seed, rows=400):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"income": rng.lognormal(3, 0.5, rows), "age": rng.normal(40, 10, rows)})
    table["home"] = rng.choice(["own", "rent"], rows)
    eta = np.log(table["income"]) - 3 + 0.05 * (table["age"] - 40) + (table["home"] == "own")
    return table.assign(
        spend=np.exp(1 + eta / 2 + rng.normal(0, 0.2, rows)),
        good=np.where(eta + rng.logistic(size=rows) > 0, "yes", "no"),
        visits=rng.poisson(np.exp(eta / 2)),
        tier=pd.cut(eta + rng.logistic(size=rows), [-99, 0, 1, 99], labels=list("abc")).astype(str),
        time=rng.exponential(np.exp(-eta)),
        ended=rng.integers(2, size=rows),
        shop=[f"s{k % 20}" for k in range(rows)],
    )


MODELS = {
    "gaussian": lambda t: ms.fit(t, "spend ~ ns(income, 3) + age * home"),
    "logarithm": lambda t: ms.fit(t, "log(spend) ~ log(income) + age + home"),
    "by a logarithm": lambda t: ms.compare(t, "spend ~ income + age + home", methods="lasso-log").result("lasso-log"),
    "binomial": lambda t: ms.fit(t, "good ~ log(income) + age + home"),
    "poisson": lambda t: ms.fit(t, "visits ~ age + home + offset(log(income))", family="poisson"),
    "multinomial": lambda t: ms.fit(t, "tier ~ log(income) + age"),
    "ordinal": lambda t: ms.fit(t, "tier ~ log(income) + age", family="ordinal", levels=list("abc")),
    "cox": lambda t: ms.fit(t, "Surv(time, ended) ~ ns(income, 2) + age + home"),
    "mixed": lambda t: ms.fit(t, "spend ~ income + age + (1 | shop)"),
}


@pytest.fixture(scope="module", params=MODELS)
def result(request):
    return MODELS[request.param](customers(0))


@pytest.fixture(scope="module")
def rotterdam():
    table = from_r("survival", "rotterdam")
    table["rfstime"] = table["rtime"].where(table["recur"] == 1, table["dtime"])
    return ms.fit(table.assign(status=table["recur"] | table["death"]), RECURRENCE)


def test_a_saved_model_holds_on_fresh_rows_and_not_on_a_shuffled_response(result, tmp_path):
    path, fresh = result.save(tmp_path / "model.json"), customers(1)
    found = ms.evaluate(path, fresh)
    assert found.headline.startswith("The model still holds on 400 new rows:")
    assert found.expected == pytest.approx(result.assessment.score, rel=0.1)
    assert found.calibration_slope == pytest.approx(1, abs=0.45)
    assert found.headline in found.to_html()
    json.dumps(found.to_dict(), allow_nan=False)
    responses = ["spend", "good", "visits", "tier", "time", "ended"]
    shuffled = fresh.assign(**{name: fresh[name].to_numpy()[::-1] for name in responses})
    assert ms.evaluate(path, shuffled).headline.startswith("The model no longer holds")


def test_the_parts_add_up_to_the_linear_predictor_and_the_page_draws(result):
    rows, model = customers(1, 30), result.model
    parts = result.explain(rows).to_numpy().reshape(30, model.family.outputs, -1).sum(axis=2)
    means = model.family.mean(model.family.by_row(parts))
    np.testing.assert_allclose(means, model.fitted(model.inputs_of(rows)), rtol=1e-10)
    assert "effect_age" in result.to_html()


def test_a_part_is_the_slope_times_the_distance_from_the_mean_and_a_gap_has_its_own():
    table = customers(0)
    is_gap = np.arange(400) % 4 == 0
    table = table.assign(age=table["age"].mask(is_gap), spend=table["spend"] + 5 * is_gap)
    result = ms.lasso(table, "spend", predictors=["income", "age"], as_given=True, missing="fill")
    parts = result.explain(table)
    np.testing.assert_allclose(
        parts["effect_income"], result.coefficients["income"] * (table["income"] - table["income"].mean())
    )
    np.testing.assert_allclose(parts["effect_is.na(age)"], result.coefficients["is.na(age)"] * is_gap)


def test_calibration_is_that_of_a_logistic_refit():
    result, fresh = MODELS["binomial"](customers(0)), customers(1)
    eta, y = sm.families.links.Logit()(result.predict(fresh)), fresh["good"] == "yes"
    found = ms.evaluate(result, fresh).to_dict()
    assert found["calibration_slope"] == pytest.approx(sm.Logit(y, sm.add_constant(eta)).fit(disp=0).params.iloc[1])
    level = sm.GLM(y, np.ones(400), sm.families.Binomial(), offset=eta).fit().params.iloc[0]
    assert found["calibration_intercept"] == pytest.approx(level, abs=1e-6)


def test_a_fall_in_every_income_is_named_by_evaluate_and_by_predict(caplog):
    result, fresh = MODELS["logarithm"](customers(0)), customers(1)
    poorer = fresh.assign(income=0.4 * fresh["income"])
    assert ms.evaluate(result, poorer).shifted == ["income"]
    assert ms.evaluate(result, customers(2, 20_000).eval("age = age + 1")).shifted == []
    result.model.predict(poorer)
    assert "differ much from the training rows in income" in caplog.text


def test_held_out_rows_get_the_same_figures():
    fresh = customers(1)
    formula = "log(spend) ~ log(income) + age + home"
    held, later = ms.fit(customers(0), formula, test=fresh), ms.evaluate(ms.fit(customers(0), formula), fresh)
    assert held.to_dict()["evaluation"] == later.to_dict()
    assert held.test.score == pytest.approx(later.score)
    assert "The held-out rows" in held.to_html()


def test_rotterdams_model_gives_rs_figures_on_gbsg(rotterdam):
    gbsg = from_r("survival", "gbsg")
    found = ms.evaluate(rotterdam, gbsg).to_dict()
    figures = [found[name] for name in ("concordance", "concordance_se", "calibration_slope")]
    assert figures == pytest.approx([0.677299, 0.015498, 1.168418], abs=1e-6)
    assert rotterdam.survival(gbsg[:2], [1826])["survival_1826"].tolist() == pytest.approx(
        [0.576782, 0.106843], abs=1e-6
    )


def test_survival_reaches_the_command_line_and_sql(cli, tmp_path):
    lung = from_r("survival", "cancer")[:228].rename(columns={"ph.ecog": "ecog"})
    ms.fit(lung, "Surv(time, status) ~ age + sex + ecog").save("model.json")
    lung[:1].to_csv("first.csv", index=False)
    cli("predict", "model.json", "first.csv", "--at", "365,730", "--explain", "-o", "out.csv")
    assert pd.read_csv("out.csv")["survival_365"][0] == pytest.approx(0.279741, abs=1e-6)
    assert "effect_sex" in pd.read_csv("out.csv")
    with sqlite3.connect(":memory:") as base:
        lung[:1].to_sql("data", base)
        query = cli("export", "model.json", "--to", "sql", "--dialect", "sqlite", "--at", "365").out
        assert pd.read_sql(query, base)["survival_365"][0] == pytest.approx(0.279741, abs=1e-6)
    assert "later than any row was followed" in cli("predict", "model.json", "first.csv", "--at", "5000").err
    lung.to_csv("all.csv", index=False)
    assert cli("evaluate", "model.json", "all.csv", "--json").json["n"] == 227


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("binomial", lambda t: t.drop(columns="good"), "need its response"),
        ("binomial", lambda t: t.assign(good="maybe"), "holds 'maybe'"),
        ("binomial", lambda t: t.assign(home="boat"), "can be predicted"),
        ("gaussian", lambda t: t.assign(spend=np.nan), "missing in every row"),
        ("cox", lambda t: t.assign(ended=0), "ends in an event"),
        ("cox", lambda t: t.assign(ended=t["ended"] + 1), "holds '2'"),
    ],
)
def test_rows_that_cannot_score_it_get_one_message(name, change, message):
    with pytest.raises(ms.InputError, match=message):
        ms.evaluate(MODELS[name](customers(0)), change(customers(1)))


def test_a_model_of_format_3_is_scored_with_no_promise(result, tmp_path):
    document = result.model.to_dict() | {"version": 3}
    del document["training"], document["tail"]
    (tmp_path / "old.json").write_text(json.dumps(document))
    old, new = (ms.evaluate(model, customers(1)) for model in (tmp_path / "old.json", replace(result.model, tail=None)))
    assert old.expected is None
    assert old.score == pytest.approx(new.score)


def test_a_splines_curve_and_band_are_those_of_statsmodels():
    table = customers(0)
    result = ms.fit(table, "spend ~ poly(age, 2) * home")
    lines = [line for line in result.plot().lines if len(line.get_xdata()) == 60]
    theirs = sm.OLS.from_formula("spend ~ (age + I(age**2)) * home", table).fit()
    band = result.plot(of="age").collections[0].get_paths()[0].vertices[:, 1]
    found = theirs.get_prediction(pd.DataFrame({"age": lines[0].get_xdata(), "home": "own"}))
    assert len(lines) == 2
    np.testing.assert_allclose(lines[0].get_ydata(), found.predicted_mean)
    assert (band.min(), band.max()) == pytest.approx((found.conf_int().min(), found.conf_int().max()))


def test_a_spline_has_one_test_and_no_ratios():
    result = MODELS["cox"](customers(0))
    assert result.inference["ratio"].isna().tolist() == [True, True, False, False]
    assert result.by_curve["p"][0] == result.anova["p"][0]


def test_saved_trials_and_counted_cases_are_scored_as_they_were_fitted(tmp_path):
    herds, titanic = from_r("lme4", "cbpp"), from_r("datasets", "Titanic")
    trials = ms.fit(herds, "incidence ~ factor(period)", trials="size")
    assert ms.evaluate(trials.save(tmp_path / "m.json"), herds).score == pytest.approx(trials.train_score)
    counted = ms.evaluate(ms.fit(titanic, "Survived ~ Class + Sex + Age", frequency="Freq"), titanic)
    assert (counted.n, counted.shifted) == (2201, [])


def test_a_survival_model_of_format_3_finds_its_status(tmp_path):
    table = customers(0)[["time", "ended", "age"]]
    result = ms.fit(table, "time", status="ended")
    (tmp_path / "old.json").write_text(json.dumps(result.model.to_dict() | {"version": 3}))
    assert ms.evaluate(tmp_path / "old.json", table).score == pytest.approx(ms.evaluate(result, table).score)
