"""A few rows decide nothing, no guess destroys data, and no fit ends worse than it began."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modelsel as ms
from tests.support import TESTS, table

FIXTURES = TESTS / "fixtures"
QUICK = {"folds": 5, "jobs": 1}


def scores(result):
    return result.table.set_index("method").iloc[:, 0]


def wild(public, name, methods):
    return scores(ms.compare(public / "wild" / f"{name}.csv", "y", fold_column="fold", methods=methods))


def awkward_table(seed, kind):
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(40, 120))
    x = rng.normal(size=(rows, 4))
    signal, noise = x[:, 0] + x[:, 1] / 2, rng.normal(size=rows)
    y = {
        "skewed": np.exp(signal + noise / 2),
        "zero-heavy": np.maximum(signal + noise, 0) ** 2,
        "separated": (signal + noise / 20 > 0) * 1,
        "counts": rng.poisson(np.exp(signal)),
        "wild": 50 + 5 * (signal + noise),
    }[kind]
    x[:, 1:3] = np.exp(1.5 * x[:, 1:3])
    if kind == "wild":
        x[:, 0] += 10
        x[rng.integers(rows), 0] *= 100
    return pd.DataFrame(x, columns=list("abcd")).assign(y=y)


@pytest.mark.parametrize("kind", ["skewed", "zero-heavy", "separated", "counts", "wild"])
@settings(max_examples=4)
@given(seed=st.integers(0, 10**6))
@pytest.mark.slow
def test_no_fit_is_worse_than_the_intercept_and_no_prediction_absurd(kind, seed):
    data = awkward_table(seed, kind)
    found = ms.compare(data, "y", family="poisson" if kind == "counts" else "auto", **QUICK)
    y, metric = found.study.design.y, found.assessment.metric
    for name, assessment in found.assessments.items():
        assert not assessment.failures
        assert np.abs(assessment.predicted - y.mean()).max() <= 10 * np.ptp(y), name
        if name == "robust":  # it leaves the wild rows' errors large on purpose
            continue
        result = found.result(name)
        fitted = result.choice.predict(result.choice.rows.design)
        own = result.choice.rows.design.y  # on the log scale for a method that is fitted there
        assert metric.losses(own, fitted).mean() <= metric.losses(own, np.full(len(own), own.mean())).mean() + 1e-9


@pytest.mark.parametrize("fold", [2, 5])
def test_a_logistic_additive_model_does_not_diverge(public, fold):
    data = pd.read_csv(public / "wild" / "spam.csv").query("fold != @fold").drop(columns="fold")
    assert ms.additive(data, "y").tuning_rmse < 0.41


@pytest.mark.slow
def test_a_wild_cell_is_named_and_decides_nothing():
    found = ms.compare(FIXTURES / "wild-cell.csv", "weight", methods="stepwise,lasso,additive")
    assert found.recommended != "mean"
    assert found.assessment.rmse < 4.6
    line = pd.read_csv(FIXTURES / "wild-cell.csv")["height"].idxmax() + 2
    assert any("height" in note and f"line {line}" in note for note in found.notes)
    assert found.predict(FIXTURES / "wild-cell.csv").max() < 150


def test_fit_takes_a_wild_cell_as_r_does_unless_asked():
    data = table("wild-cell")
    slope = np.polyfit(data["height"], data["weight"], 1)[0]
    assert ms.fit(data, "weight ~ height").coefficients["height"] == pytest.approx(slope)
    assert ms.fit(data, "weight ~ height", wild="missing").n == len(data) - 1


def test_a_far_value_that_the_response_follows_is_kept():
    x = np.append(np.linspace(1, 2, 60), 40)
    assert ms.stepwise(pd.DataFrame({"x": x, "y": 3 * x + np.sin(99 * x)}), "y").n == 61


@pytest.mark.slow
def test_three_huge_houses_do_not_ruin_a_log_model(public):
    assert wild(public, "ames", "lasso-log,additive-log")[["lasso-log", "additive-log"]].max() < 32_542


@pytest.mark.slow
def test_curves_stay_tame_on_few_rows_and_follow_large_colleges(public):
    assert wild(public, "yield", "additive")["additive"] < 1.25
    assert wild(public, "college", "additive-log")["additive-log"] < 1.05 * 866


def test_a_saved_log_model_goes_on_straight_where_the_result_does(tmp_path):
    data = awkward_table(0, "skewed")
    result = ms.compare(data, "y", methods="lasso-log", **QUICK).result("lasso-log")
    far = data[:1].assign(a=1000.0)
    assert ms.load_model(result.save(tmp_path / "m.json")).predict(far)[0] == pytest.approx(result.predict(far)[0])
    steps = np.diff([result.predict(far.assign(a=a))[0] for a in (1000.0, 2000.0, 3000.0)])
    assert 0 < steps[0] == pytest.approx(steps[1])


def test_dead_channels_leave_a_calibration():
    data = table("dead-channels")
    assert ms.spectral(data, "ash", **QUICK).assessment.rmse < 1.05 * ms.ridge(data, "ash", **QUICK).assessment.rmse


@pytest.mark.slow
def test_one_strange_spectrum_costs_no_more_than_it_costs_ridge():
    data = ms.load_dataset("tecator").filter(regex="Channel|Fat")
    data.iloc[7, :100] += 0.4 * np.sin(np.arange(100) / 9)
    found = scores(ms.compare(data, "Fat", methods="spectral,ridge", **QUICK))
    assert found["spectral"] <= found["ridge"]


@pytest.mark.slow
def test_an_effect_allows_for_a_control_that_curves():
    result = ms.effect(FIXTURES / "curve-confounds.csv", "score", of="hours")
    assert result.estimate == pytest.approx(0.48, abs=0.05)

    def covers(seed):
        rng = np.random.default_rng(seed)
        data = pd.DataFrame(rng.normal(size=(400, 4)), columns=list("abcd"))
        data["t"] = data["a"] ** 2 + rng.normal(size=400)
        found = ms.effect(data.assign(y=data["t"] / 2 + data["a"] ** 2 + rng.normal(size=400)), "y", of="t")
        return found.low < 0.5 < found.high

    assert sum(map(covers, range(20))) >= 17


def test_whole_weights_on_classes_count_rows():
    cells = table("frequency-table")
    people = cells.loc[cells.index.repeat(cells["count"])].drop(columns="count").reset_index(drop=True)
    found = ms.compare(cells, "Admit", weights="count", methods="lasso", **QUICK)
    assert found.recommended != "mean"
    assert found.assessment.auc == pytest.approx(0.76, abs=0.015)
    treatment = next(name for name in people if name != "Admit" and people[name].nunique() == 2)
    counted, listed = ms.effect(cells, "Admit", of=treatment, weights="count"), ms.effect(people, "Admit", of=treatment)
    assert (counted.estimate, counted.se) == pytest.approx((listed.estimate, listed.se))


def test_streamed_rows_say_that_the_log_candidates_are_left_out():
    import dask.dataframe as dd

    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=300)}).assign(y=lambda d: np.exp(d["x"] + rng.normal(size=300) / 3))
    assert any("lasso-log" in n or "additive-log" in n for n in ms.compare(dd.from_pandas(data, 2), "y", folds=3).notes)


@pytest.mark.parametrize(("file", "response"), [("leak-by-sum", "total"), ("leak-by-gap", "left")])
def test_columns_that_restate_the_response_are_named_with_the_error_without_them(file, response):
    data = table(file)
    result = ms.lasso(data, response, **QUICK)
    fair = ms.lasso(data.drop(columns=result.leaks), response, **QUICK).assessment.score
    assert 0 < len(result.to_dict()["leaks"]) < data.shape[1] - 1
    assert fair > 5 * result.assessment.score
    first_screen = result.to_html().split("</section>")[0]
    assert all(name in first_screen for name in result.leaks)
    assert f"{fair:.3g}"[:2] in result.leak_notes[0]


def test_a_strong_honest_predictor_is_no_leak():
    assert ms.ridge("tecator", "Fat", predictors="Channel*").leaks == []
    assert ms.fit(table("mtcars"), "mpg ~ wt").leaks == []
    assert ms.fit("longley", "Employed").leaks == []


def test_round_numbers_are_data_and_repeated_nines_get_a_term():
    assert ms.fit(FIXTURES / "capped-response.csv", "seconds").n == 400
    result = ms.fit(FIXTURES / "real-999.csv", "revenue")
    assert result.n == 300
    assert [term for term in result.selected if "999" in term] == ["price == 999"]


def test_nines_in_the_response_are_refused_until_settled(cli, tmp_path):
    rows = [f"{x},{999 if x % 10 == 0 else 20 + x % 7}" for x in range(60)]
    (tmp_path / "coded.csv").write_text("\n".join(["x,y", *rows]))
    refusal = cli("fit", "coded.csv", "-y", "y")
    assert (refusal.status, "--na 999" in refusal.err, '--na ""' in refusal.err) == (2, True, True)
    assert [cli("fit", "coded.csv", "-y", "y", "--na", na, "--json").json["n"] for na in ("999", "")] == [54, 60]


@pytest.mark.parametrize("is_streamed", [False, True])
def test_many_gaps_in_a_factor_are_a_level(is_streamed, tmp_path):
    import dask.dataframe as dd

    rng = np.random.default_rng(0)
    pool = rng.choice(np.array([None, "good", "poor"], dtype=object), 600, p=[0.9, 0.07, 0.03])
    data = pd.DataFrame({"pool": pool, "x": rng.normal(size=600)})
    data["y"] = data["pool"].map({"good": 9, "poor": 4}).fillna(0) + rng.normal(size=600) / 10
    result = ms.lasso(dd.from_pandas(data, 3) if is_streamed else data, "y", **QUICK)
    new = pd.DataFrame({"pool": [None, "good", "poor"], "x": 0.0})
    found = ms.load_model(result.save(tmp_path / "m.json")).predict_interval(new)
    assert found["prediction"].tolist() == pytest.approx([0, 9, 4], abs=0.15)
    assert not found["note"].any()


def test_survey_weights_are_no_frequencies():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"age": rng.integers(18, 80, 300), "sex": rng.choice(["f", "m"], 300)})
    assert ms.ridge(data, rng.integers(2, size=300), weights=rng.integers(20, 100, 300), **QUICK).n == 300


def coded_ages(coded, gaps=0):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"age": rng.uniform(20, 70, 200), "g": ["a", "b"] * 100})
    data["y"] = data["age"] * np.where(data["g"] == "b", 2, 1) + rng.normal(size=200)
    data.loc[: coded - 1, "age"], data.loc[200 - gaps :, "age"] = 999, np.nan
    return data


def test_nines_move_no_interaction_and_no_filling():
    data = coded_ages(20)
    found = ms.fit(data, "y ~ age * g").coefficients
    assert found[["age", "age:g[T.b]"]].tolist() == pytest.approx([1, 1], abs=0.03)
    assert ms.lasso(coded_ages(20, gaps=4), "y", **QUICK).coefficients["age"] == pytest.approx(1.5, abs=0.15)


def test_nines_that_one_fold_holds_are_not_extrapolated():
    found = scores(ms.compare(coded_ages(2), "y", methods="ridge", folds=np.arange(200) // 40))
    assert found["ridge"] < found["mean"] / 3


def test_a_rising_series_may_pass_100():
    data = pd.DataFrame({"t": np.arange(100.0)}).assign(y=lambda d: 80 + d["t"] / 5.1 + np.sin(d["t"]) / 20)
    assert ms.stepwise(data, "y ~ t", time="t").predict(pd.DataFrame({"t": [150]}))[0] > 105


def test_a_new_wild_cell_is_said_to_be_filled():
    data = table("wild-cell")
    found = ms.ridge(data, "weight", **QUICK).predict_interval(data.nlargest(2, "height"))
    assert ["filled: height" in note for note in found["note"]] == [True, False]


def test_a_precise_calibration_is_no_leak():
    rng = np.random.default_rng(0)
    dose = rng.permutation(np.linspace(0.1, 9, 80))
    assert ms.fit(pd.DataFrame({"dose": dose, "y": dose + rng.normal(size=80) / 100}), "y").leaks == []
