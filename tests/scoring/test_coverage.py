"""Intervals hold for each kind of row, and predictions stay possible. The truth is simulated."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import poisson

import modelsel as ms
from modelsel.families.bounds import possible_range
from tests.support import table

QUICK = {"folds": 5, "jobs": 1}


def drawn(rows, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"])
    return data.assign(kind=rng.choice(["p", "q", "r"], rows)), rng


def fresh_intervals(data, path, level=0.9, trained_on=500, **options):
    """Of the saved model, beside the rows that it never saw."""
    model = ms.load_model(ms.stepwise(data[:trained_on], "y", **QUICK, **options).save(path / "m.json"))
    found = data[trained_on:].join(model.predict_interval(data[trained_on:], level))
    return found.assign(covered=found["y"].between(found["lower"], found["upper"]))


@pytest.mark.parametrize(
    ("in_training", "in_new_rows"), [(["a"], ["a"]), (["b"], ["a"]), (["a", "c"], ["a", "c"])], ids=str
)
def test_filled_rows_are_covered_as_often_as_complete_ones(in_training, in_new_rows, tmp_path):
    data, rng = drawn(4500)
    data["y"] = 8 * data["a"] + data["b"] + rng.normal(size=len(data))
    if "c" in in_training:
        data["c"] = data["a"] + data["c"] / 5  # it would fill a's gaps well, were it not missing with it
    data.loc[:499:33, in_training], data.loc[500::2, in_new_rows] = np.nan, np.nan
    found = fresh_intervals(data, tmp_path, 0.95, missing="fill")
    assert found["covered"].groupby(found["a"].isna()).mean().tolist() == pytest.approx([0.95, 0.95], abs=0.03)


@pytest.mark.parametrize("along", ["b", "c", "kind"])
def test_the_spread_follows_a_column_even_one_that_does_not_move_the_mean(along, tmp_path):
    data, rng = drawn(6500)
    spread = np.where(data["kind"] == "p", 4, 1) if along == "kind" else np.exp(data[along] / 2)
    data["y"] = 5 * data["a"] + data["b"] + spread * rng.normal(size=len(data))
    found = fresh_intervals(data, tmp_path)
    parts = found["kind"] if along == "kind" else pd.qcut(found[along], 4, False)
    assert (found["covered"].groupby(parts).mean() - 0.9).abs().max() < 0.06


def test_a_column_that_only_the_interval_reads_may_be_absent():
    data, rng = drawn(4500)
    data["y"] = 5 * data["a"] + np.exp(data["c"] / 2) * rng.normal(size=len(data))
    result, new = ms.stepwise(data[:500], "y", criterion="bic", **QUICK), data[500:]
    assert (result.selected, result.model.inputs[:2]) == (["a"], ["a", "c"])
    found = result.predict_interval(new[["a"]], 0.9)
    assert new["y"].between(found["lower"], found["upper"]).mean() == pytest.approx(0.9, abs=0.04)
    assert not found["note"].str.contains("filled|missing").any()


def test_a_straight_line_through_a_curve_is_covered_at_its_ends_and_middle(tmp_path):
    data, rng = drawn(6500)
    data["y"] = 4 * data["a"] + data["a"] ** 2 + rng.normal(size=len(data)) / 2
    found = fresh_intervals(data, tmp_path)
    assert (found["covered"].groupby(pd.qcut(found["a"], 5, False)).mean() - 0.9).abs().max() < 0.06


def test_a_mostly_zero_loss_is_bounded_from_zero(tmp_path):
    data, rng = drawn(4800)
    data["y"] = (rng.random(len(data)) < 0.2 + 0.1 * np.tanh(data["a"])) * rng.lognormal(7, 1, len(data))
    found = fresh_intervals(data, tmp_path, trained_on=800)
    assert found["lower"].min() == 0
    assert (found["lower"] == 0).mean() > 0.98
    assert (found["covered"].groupby(pd.qcut(found["a"], 4, False)).mean() - 0.9).abs().max() < 0.06


RESPONSES = {
    "cost": (lambda z: 20 * np.exp(z), 0, np.inf),
    "share": (lambda z: 1 / (1 + np.exp(-2 * z)), 0, 1),
    "percentage": (lambda z: 100 / (1 + np.exp(-2 * z)), 0, 100),
    "rating": (lambda z: np.clip(np.round(3 + 2.5 * z), 1, 5), 1, 5),
    "capped": (lambda z: np.minimum(250 + 50 * z, 300) - 200, -np.inf, 100),
}


@pytest.mark.parametrize("name", RESPONSES)
def test_predictions_and_intervals_stay_in_the_possible_range(name, tmp_path):
    (data, rng), (response, low, high) = drawn(2500), RESPONSES[name]
    data["y"] = response(data["a"] + rng.normal(size=len(data)) / 3)
    found = fresh_intervals(data, tmp_path)[["prediction", "lower", "upper"]]
    assert low <= found.min(axis=None) < found.max(axis=None) <= high
    assert found["prediction"].isin([low, high]).any()


def test_a_response_of_both_signs_has_no_bounds_and_a_small_one_no_ceiling():
    values = np.random.default_rng(0).normal(size=200)
    assert possible_range(values) == (-np.inf, np.inf)
    assert possible_range(np.exp(values) / 1000) == (0, np.inf)


def test_the_reported_error_is_that_of_the_held_predictions():
    data, rng = drawn(300)
    data["y"] = np.exp(data["a"] + rng.normal(size=300) / 3)
    train, test = data[:200], data[200:]
    line = np.polyval(np.polyfit(train["a"], train["y"], 1), test["a"])
    assert line.min() < 0
    result = ms.stepwise(train, "y ~ a", test=test, **QUICK)
    assert result.test.rmse == pytest.approx(np.sqrt(np.mean((test["y"] - np.maximum(line, 0)) ** 2)))
    assert result.nested.predicted.min() == 0


def test_a_stated_model_is_not_held_and_notes_an_impossible_prediction():
    found = ms.fit(table("mtcars"), "mpg ~ wt").predict_interval(pd.DataFrame({"wt": [3, 8]}))
    assert found["prediction"].tolist() == pytest.approx([21.25171, -5.470646])  # R's predict.lm
    assert ["beyond every training response" in note for note in found["note"]] == [False, True]


@pytest.mark.parametrize("spread", [0.3, 2.0])
def test_a_small_expected_count_gets_poissons_bounds(spread):
    data, rng = drawn(1000)
    data["y"] = rng.poisson(0.16 * np.exp(spread * data["a"]))
    found = ms.fit(data, "y ~ a", family="poisson", **QUICK).predict_interval(pd.DataFrame({"a": [0.0]}))
    assert found.loc[0, ["lower", "upper"]].tolist() == list(poisson.interval(0.95, 0.16)) == [0, 1]


def test_any_value_outside_the_training_range_is_noted_by_name():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"cement": [102, 540, *rng.uniform(102, 540, 98)], "age": [1, 365, 7, 28] * 25})
    data["y"] = data["cement"] / 10 + data["age"] / 20 + rng.normal(0, 9, 100)
    new = pd.DataFrame({"cement": [600, 540.01, 300, 540], "age": [28, 28, 0, 1]})
    notes = ms.fit(data, "y ~ cement + age").predict_interval(new)["note"]
    assert [note.split(";")[0].partition("training range: ")[2] for note in notes] == ["cement", "cement", "age", ""]


def test_no_training_row_is_an_unusual_combination():
    claims = table("insurance")
    result = ms.fit(claims, "Claims ~ District + Group + Age + offset(log(Holders))", family="poisson", **QUICK)
    assert not result.predict_interval(claims)["note"].any()


@pytest.mark.parametrize("total", [1, 700_000])
def test_a_weighted_fit_bounds_a_row_of_typical_weight(total):
    data, rng = drawn(400)
    weights = rng.uniform(500, 3000, 400)
    data = data.assign(y=data["a"] + rng.normal(size=400), w=weights * total / weights.sum())
    found = ms.fit(data, "y ~ a", weights="w").predict_interval(data)
    assert (found["upper"] - found["lower"]).mean() == pytest.approx(2 * 1.96, rel=0.1)


def test_a_log_loss_from_few_events_has_an_honest_interval():
    data = drawn(80)[0].assign(y=np.arange(80) < 5)
    low, high = ms.compare(data, "y ~ a", methods=["ridge"], **QUICK).assessments["mean"].interval
    # The loss of predicting 1 in 16, in other samples of 80 rows with that chance.
    events = np.random.default_rng(0).binomial(80, 1 / 16, 10_000) / 80
    losses = -events * np.log(1 / 16) - (1 - events) * np.log(15 / 16)
    assert low < np.quantile(losses, 0.05) < np.quantile(losses, 0.95) < high < 0.5
