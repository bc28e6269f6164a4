"""Intervals, and the notes on doubtful rows."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import modelsel as ms
from modelsel.scoring.intervals import calibrate
from tests.support import TESTS, frame, simulate, table


@pytest.mark.parametrize("noise", ["normal", "skewed", "growing", "counts"])
def test_intervals_cover_fresh_rows_in_each_third_of_the_predictions(noise):
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 5, size=(11_500, 3))
    mean = x[:, 0] * 8 + x[:, 1]
    y = {
        "normal": rng.normal(mean),
        "skewed": mean + rng.exponential(size=len(mean)),
        "growing": rng.normal(mean, mean / 5),
        "counts": rng.negative_binomial(5, 5 / (5 + mean)),
    }[noise]
    result = ms.stepwise(x[:1500], y[:1500], family="negbin" if noise == "counts" else "gaussian")
    found = result.predict_interval(x[1500:], level=0.9)
    covered = (found["lower"] <= y[1500:]) & (y[1500:] <= found["upper"])
    assert 0.88 <= covered.mean() <= 0.92
    assert covered.groupby(pd.qcut(found["prediction"], 3, False)).mean().min() >= 0.85
    assert (found["note"] != "").mean() < 0.03


@given(st.integers(0, 10**6), st.integers(2, 300), st.booleans())
def test_intervals_hold_their_prediction_and_grow_with_their_level(seed, rows, counts):
    rng = np.random.default_rng(seed)
    predicted = np.round(rng.exponential(3, rows), seed % 3)
    columns = pd.DataFrame({"x": predicted + rng.normal(size=rows)})
    calibration = calibrate(rng.poisson(predicted).astype(float), predicted, columns, counts, {})
    (low, high), (lower, higher) = (calibration.bounds(predicted, None, columns, level) for level in (0.5, 0.99))
    assert np.all((lower <= low) & (low <= predicted) & (predicted <= high) & (high <= higher))


def test_too_few_rows_for_the_level_is_said(caplog):
    result = ms.stepwise(table("mtcars"), "mpg")
    result.predict_interval(table("mtcars"), 0.9)
    assert "Too few rows" not in caplog.text
    result.predict_interval(table("mtcars"), 0.99)
    assert "Too few rows to calibrate a 99% interval: it takes 199" in caplog.text


@pytest.mark.parametrize(
    ("response", "undo"),
    [
        ("log(mpg)", np.exp),
        ("log(mpg + 2, 3)", lambda v: 3**v - 2),
        ("sqrt(mpg)", np.square),
        ("I(100 / mpg)", lambda v: 100 / v),
        ("scale(mpg)", lambda v: v * table("mtcars")["mpg"].std() + table("mtcars")["mpg"].mean()),
    ],
)
def test_a_transformed_response_also_comes_back_in_its_own_units(response, undo, tmp_path):
    cars = table("mtcars")
    result = ms.stepwise(cars, f"{response} ~ wt + hp")
    found = ms.load_model(result.save(tmp_path / "m.json")).predict_interval(cars, 0.8)
    assert found.columns.tolist()[3:] == ["note", "original", "original_lower", "original_upper"]
    np.testing.assert_allclose(found["prediction"], result.predict(cars))
    np.testing.assert_allclose(found[["original_lower", "original_upper"]], np.sort(undo(found[["lower", "upper"]])))
    assert found["original"].mean() == pytest.approx(cars["mpg"].mean(), rel=0.02)


@pytest.mark.parametrize("response", ["I(mpg / wt)", "I((mpg - 20)^2)"])
def test_one_that_cannot_be_undone_does_not(response):
    assert "original" not in ms.stepwise(table("mtcars"), f"{response} ~ hp").predict_interval(table("mtcars"))


def test_each_doubtful_row_gets_its_note_and_the_others_none(cli):
    data = frame(*simulate(0, 200, 2, signals=2)).assign(kind=["a", "b"] * 100)
    data["x2"] = data["x1"] + data["x2"] / 10
    data.to_csv("train.csv", index=False)
    cli("stepwise", "train.csv", "-y", "y", "--keep", "*", "--save", "m.json", "--json")
    Path("new.csv").write_text("x1,x2,kind,note\n1,1,a,\n9,9,a,\n1,-1,a,\n1,1,=c,\n,1,b,\n")
    outcome = cli("predict", "m.json", "new.csv")
    written = pd.read_csv(io.StringIO(outcome.out))
    assert written.columns.tolist() == ["x1", "x2", "kind", "input_note", "prediction", "lower", "upper", "note"]
    assert written["note"].fillna("").tolist() == [
        "",
        "outside the training range: x1 and x2; the prediction is beyond every training response",
        "outside the training data: an unusual combination; the prediction is beyond every training response",
        "unseen level of kind: =c",
        "missing: x1",
    ]
    assert written["prediction"].isna().tolist() == [False, False, False, True, True]
    assert "far off: 2 rows" in outcome.err
    assert "empty in 1 row, for a level" in outcome.err
    assert "lower" not in cli("predict", "m.json", "new.csv", "--interval", "none").out
    assert cli("predict", "m.json", "new.csv", "--interval", "95").status == 2


@pytest.mark.slow
def test_a_strange_spectrum_is_noted_although_each_channel_is_in_range():
    spectra = table("tecator")
    result, new = ms.ridge(spectra[:172], "Fat"), spectra[172:].drop(columns="Fat")
    assert not result.predict_interval(new)["note"].str.contains("unusual combination").any()
    assert result.predict_interval(new.set_axis(new.columns[::-1], axis=1))["note"].str.contains("outside").all()


def test_a_level_lost_with_its_incomplete_rows_leaves_only_those_rows_empty():
    rows = ms.read_table(TESTS / "fixtures" / "level-lost.csv")
    found = ms.stepwise(rows, "benzene", keep="kind").predict_interval(rows)
    vans = (rows["kind"] == "van").to_numpy()
    assert found["note"][vans].str.contains("unseen level of kind: van").all()
    assert found["prediction"][vans].isna().all()
    assert found["prediction"][~vans].notna().any()


@pytest.mark.parametrize("late", ["a", "z"])
def test_a_level_that_only_held_out_rows_have_is_unseen(late, tmp_path):
    data = frame(*simulate(0, 40, 1, signals=1)).assign(t=np.arange(40), kind=["m", "n"] * 19 + [late] * 2)
    result = ms.stepwise(data, "y", keep="kind", time="t", train_fraction=0.8)
    assert np.flatnonzero(ms.load_model(result.save(tmp_path / "m.json")).predict(data).isna()).tolist() == [38, 39]
