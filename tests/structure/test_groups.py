import runpy

import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from modelsel.methods.preparing import prepare
from modelsel.options import Options, Request
from tests.support import TESTS, codes, from_r, table

SIMULATED = runpy.run_path(str(TESTS.parent / "benchmarks" / "groups.py"))


def structure(data, response, **options):
    study = prepare(data, Request(response, Options(**options), predicts=True))
    return study.group_columns, study.time


def rmse(result, rows):
    return np.sqrt(np.mean((result.predict(rows) - rows["y"]) ** 2))


@pytest.mark.parametrize("is_shuffled", [False, True])
@pytest.mark.parametrize(
    ("package", "name", "response", "label", "time"),
    [
        ("datasets", "ChickWeight", "weight", "Chick", None),
        ("AER", "Grunfeld", "invest", "firm", "year"),
        ("AER", "Fatalities", "fatal", "state", "year"),
        ("AER", "TeachingRatings", "eval", "prof", None),
        ("nlme", "MathAchieve", "MathAch", "School", None),
    ],
)
def test_real_groups_are_found_under_any_name(package, name, response, label, time, is_shuffled):
    data = from_r(package, name).rename(columns={label: "k"})
    data = data.sample(frac=1, random_state=0) if is_shuffled else data
    assert structure(data, response) == (["k"], time)
    assert "k" not in prepare(data, Request(response, Options())).design.encoder.inputs
    assert structure(data, response, group="none", time="none") == ([], None)


@pytest.mark.parametrize(
    ("package", "name", "response"),
    [
        ("datasets", "mtcars", "mpg"),
        ("datasets", "longley", "Employed"),
        ("MASS", "quine", "Days"),
        ("ISLR", "Credit", "Balance"),
        ("ISLR", "Auto", "mpg ~ horsepower"),
        ("datasets", "npk", "yield"),
        ("datasets", "warpbreaks", "breaks"),
        ("datasets", "OrchardSprays", "decrease"),
    ],
)
def test_independent_tables_and_designed_experiments_are_left_alone(package, name, response):
    assert structure(from_r(package, name), response) == ([], None)


@pytest.mark.slow
def test_a_concrete_mix_is_a_group(public):
    result = ms.additive(public / "suite" / "concrete.csv", "y", exclude="fold", folds=4)
    assert set(result.to_dict()["group_columns"]) == set(result.design.table) - {"age"}
    assert result.assessment.known.score < 5.5 < result.assessment.score < 8


def test_curves_do_not_memorise_groups_that_have_no_label(tmp_path):
    result, new = ms.additive(table("hidden-groups"), "y"), table("hidden-groups-new")
    assert result.to_dict()["group_columns"] == ["size", "wealth"]
    assert result.assessment.rmse == pytest.approx(1.1, abs=0.15)
    assert rmse(result, new) == pytest.approx(1.1, abs=0.15)
    model = ms.load_model(result.save(tmp_path / "m.json"))
    fresh, known = (model.predict_interval(rows) for rows in (new, table("hidden-groups")))
    assert fresh["note"].str.contains("new group").all()
    assert not known["note"].str.contains("new group").any()
    assert (fresh["upper"] - fresh["lower"]).min() > (known["upper"] - known["lower"]).max()


@pytest.mark.slow
def test_both_errors_and_both_intervals_hold():
    new, new_cover, known, known_cover = np.mean(
        [SIMULATED["two_errors"](np.random.default_rng(k)) for k in range(8)], axis=0
    )
    assert [new, known] == pytest.approx([1, 1], abs=0.1)
    assert [new_cover, known_cover] == pytest.approx([0.9, 0.9], abs=0.04)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson", "negbin"])
def test_a_known_group_uses_its_own_intercept(family):
    rng = np.random.default_rng(0)
    store, x, own = np.arange(900) % 30, rng.normal(size=900), rng.normal(size=30)
    eta = x + own[store]
    y = {"gaussian": rng.normal(eta), "binomial": rng.logistic(eta) > 0}.get(family, rng.poisson(np.exp(eta)))
    result = ms.compare(
        pd.DataFrame({"store_id": store, "x": x, "y": y * 1.0}), "y", methods="ridge", family=family, folds=3
    )
    assert (result.table["known_group"] < 0.95 * result.table[result.assessment.metric.name]).all()
    predicted = result.family.link(result.predict(pd.DataFrame({"store_id": [*range(30), "new"], "x": 0.0})).to_numpy())
    assert np.corrcoef(predicted[:30], own)[0, 1] > 0.85
    assert predicted[30] == pytest.approx(result.coefficients["Intercept"])
    assert result.predict(pd.DataFrame({"x": [0.0]}))[0] == pytest.approx(result.family.mean(predicted[30]))


def test_a_random_intercept_equals_lme4s():
    sleep = ms.fit(from_r("lme4", "sleepstudy"), "Reaction ~ Days + (1 | Subject)").to_dict()
    figures = [row[key] for key in ("estimate", "se") for row in sleep["inference"]]
    assert figures == pytest.approx([251.405105, 10.467286, 9.746716, 0.804221], rel=1e-6)
    assert {row["term"]: row["sd"] for row in sleep["random"]} == pytest.approx(
        {"Subject": 37.123827, "Residual": 30.991234}
    )
    assert [sleep["loglik"], sleep["aic"]] == pytest.approx([-897.03932, 1802.0786])
    formulas = ["weight ~ Time + (1 | Chick)", "weight ~ Time + Diet + (1 | Chick)", "weight ~ Time"]
    chicks = ms.compare(from_r("datasets", "ChickWeight").astype({"Diet": "category"}), models=formulas)
    larger = chicks.result(formulas[1])
    assert larger.inference.iloc[1][["estimate", "se"]].tolist() == pytest.approx([8.7172135, 0.1754532])
    assert larger.random["sd"].tolist() == pytest.approx([22.921099, 28.272956])
    assert chicks.tests.iloc[0][["df", "statistic"]].tolist() == pytest.approx([3, 17.143], abs=1e-3)


def test_a_stated_model_gets_clustered_errors_or_a_note():
    assert ms.fit(table("country-year"), "life", predictors="school").inference["se"][1] == pytest.approx(
        0.270772, abs=1e-6
    )
    rabbits = ms.fit(from_r("MASS", "Rabbit"), "BPchange ~ Dose")
    assert (rabbits.standard_errors.kind, "errors" in codes(rabbits)) == ("classic", True)


def test_an_effect_is_that_within_groups():
    data = table("group-confounds")
    found = ms.effect(data, "score", of="hours", keep="c")
    assert found.estimate == pytest.approx(ms.fit(data, "score ~ hours + c + school_id").coefficients["hours"])
    assert (found.standard_errors.kind, "school_id" in found.controls) == ("cluster", True)
    by_school = data.assign(hours=data.groupby("school_id")["hours"].transform("mean"))
    assert "school_id" not in ms.effect(by_school, "score", of="hours").controls


@pytest.mark.slow
def test_tests_hold_their_level():
    assert np.mean([SIMULATED["rejections"](np.random.default_rng(k)) for k in range(25)], axis=0).max() <= 0.2


@pytest.mark.slow
def test_a_panel_is_assessed_in_time_order_with_its_groups_known():
    data = table("store-months")
    for options in ({}, {"time": "date"}, {"time": "date", "group": "store_id"}):
        assert structure(data, "y", **options) == (["store_id"], "date")
    assert structure(data, "y", time="none") == (["store_id"], None)
    page = ms.ridge(data, "y").to_html()
    assert "Rows with the same store_id are one group" in page
    assert "y over time" in page


def test_streamed_groups_stay_whole_and_a_note_says_what_differs(tmp_path):
    table("hidden-groups").to_csv(tmp_path / "a.csv", index=False)
    result = ms.additive(tmp_path / "a.csv", "y", out_of_core=True)
    assert result.assessment.rmse > 0.9
    assert {"group", "streamed"} <= codes(result)


@pytest.mark.parametrize("blanked", ["store_id", "date", "x"])
def test_a_few_gaps_or_a_repeated_row_change_no_structure(blanked):
    data = table("store-months").rename(columns={"store_id": "k"})
    data = pd.concat([data, data[5:6].assign(y=0.0)], ignore_index=True)
    data.loc[[3, 100, 200], "k" if blanked == "store_id" else blanked] = np.nan
    result = ms.ridge(data, "y", folds=3)
    assert (result.study.group_columns, result.study.time) == (["k"], "date")
    assert result.predict_interval(data)["upper"].notna().all()


def test_a_random_intercept_may_stand_alone():
    result = ms.fit(from_r("lme4", "Dyestuff"), "Yield ~ 1 + (1 | Batch)")
    assert result.random["sd"].tolist() == pytest.approx([42.0006, 49.5101], rel=1e-5)
    assert "Random effects" in result.to_html()


def test_an_effect_may_hold_the_date_fixed():
    rng, days = np.random.default_rng(0), np.arange(200)
    data = pd.DataFrame(
        {
            "date": pd.Timestamp("2020") + pd.to_timedelta(days, "D"),
            "x": rng.normal(days / 20),
            "y": rng.normal(days / 10),
        }
    )
    assert abs(ms.effect(data, "y", of="x").estimate) < 0.25
