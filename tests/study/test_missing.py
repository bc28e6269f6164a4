import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modelsel as ms
from modelsel.design.steps.filling import Fill
from modelsel.report.sections.correlation import collinearity
from tests.support import TESTS, frame, simulate, table


def with_gaps(seed=0, rows=120):
    rng = np.random.default_rng(seed)
    data = frame(*simulate(seed, rows, 3)).assign(kind=rng.choice(["a", "b", "c"], rows, p=[0.2, 0.6, 0.2]))
    data["y"] += 2 * (data["kind"] == "c")
    return data.assign(x1=data["x1"].mask(rng.random(rows) < 0.15), kind=data["kind"].mask(np.arange(rows) % 31 == 4))


def ols(data, response="y", **options):
    return ms.stepwise(data, response, keep="*", missing="fill", **options)


@pytest.mark.slow
def test_a_table_with_no_complete_row_gets_a_report(cli, tmp_path):
    path = TESTS / "fixtures" / "no-complete-row.csv"
    found = cli("compare", path, "-y", "y", "--methods", "ols,lasso", "--json", "-o", "page.html").json
    assert found["n"] == 60
    assert "Filled missing values in 60 rows" in (tmp_path / "page.html").read_text()
    assert "--missing fill" in cli("stepwise", path, "-y", "y").err


@pytest.mark.parametrize(
    ("analysis", "options", "fills"),
    [
        (ms.lasso, {}, True),
        (ms.pls, {}, True),
        (ms.compare, {"methods": "ols"}, True),
        (ms.lasso, {"missing": "drop"}, False),
        (ms.lasso, {"solver": "glmnet"}, False),
        (ms.stepwise, {}, False),
        (ms.best_subset, {}, False),
        (ms.degree_sweep, {"predictors": ["x1", "kind"]}, False),
        (ms.degree_sweep, {"predictors": ["x1", "kind"], "missing": "fill"}, True),
        (ms.stability, {"method": "stepwise", "resamples": 2}, False),
        (ms.stability, {"resamples": 2}, True),
    ],
)
def test_auto_fills_where_the_aim_is_prediction_and_never_the_response(analysis, options, fills):
    data = with_gaps()
    data.loc[:2, "y"] = np.nan
    assert analysis(data, "y", **options).n == (117 if fills else len(data.dropna()))


def test_unrelated_columns_get_their_mean_or_commonest_level():
    data = with_gaps()
    by_hand = data.fillna({"x1": data["x1"].mean(), "kind": "b"})
    np.testing.assert_allclose(ols(data).coefficients, ols(by_hand).coefficients)


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_a_gap_gets_the_regression_on_whichever_donors_are_known(seed):
    rng = np.random.default_rng(seed)
    x = 100 + rng.normal(size=(80, 1)) * [1, 10, -3] + rng.normal(size=(80, 3)) * 0.3
    x[:5, 0] = np.nan
    data = pd.DataFrame(x, columns=list("abc"))
    fill = Fill(dict.fromkeys("abc", 0.0), {}).learn(data, rng.normal(size=80), None)
    new = pd.DataFrame({"a": np.nan, "b": [103, 103, np.nan, np.nan], "c": [99, np.nan, 99, np.nan]})
    for filled, known in zip(fill.apply(new)["a"], (["b", "c"], ["b"], ["c"], []), strict=True):
        fit = np.linalg.lstsq(np.column_stack([np.ones(75), data[known][5:]]), x[5:, 0])[0]
        assert filled == pytest.approx(fit @ [1, *new.loc[0, known]])


@pytest.mark.slow
def test_gaps_in_spectra_cost_little():
    whole = table("tecator").drop_duplicates()
    gaps = (np.random.default_rng(0).random(whole.shape) < 0.02) & (whole.columns != "Fat")
    errors = [ms.pls(data, "Fat", folds=5).assessment.rmse for data in (whole, whole.mask(gaps))]
    assert errors[1] < 1.25 * errors[0]


def informative():
    data = with_gaps()
    return data.assign(y=data["y"] + 5 * data["x1"].isna(), x3=data["x3"].where(data["x2"] < 1.2).fillna(0))


def test_an_indicator_comes_only_where_being_missing_predicts():
    result = ols(informative())
    assert [name for name in result.selected if "is.na" in name] == ["is.na(x1)"]
    assert result.coefficients["is.na(x1)"] == pytest.approx(5, abs=1)
    assert not any("is.na" in name for seed in range(5) for name in ols(with_gaps(seed)).selected)


def test_a_column_of_ticks_and_gaps_tells_by_its_gaps():
    data = informative()
    result = ols(data.assign(x1=0 * data["x1"] + 1))
    assert result.coefficients["is.na(x1)"] == pytest.approx(5, abs=1)


@pytest.mark.parametrize("formula", ["y ~ .", "y ~ ns(x1, 3) + x2 * kind"])
def test_each_fold_is_filled_as_if_the_other_rows_were_all_there_is(formula):
    data, folds = informative().assign(x2=lambda d: d.x2 + d.x1.fillna(0)), np.arange(120) % 4
    alone = ols(data[folds != 0], formula).predict(data[folds == 0])
    np.testing.assert_allclose(ols(data, formula, folds=folds).assessment.predicted[:30], alone)
    np.testing.assert_allclose(ols(data[folds != 0], formula, test=data[folds == 0]).test.predicted, alone)


def test_a_holdout_does_not_teach_the_filling():
    data = informative()
    result = ols(data, train_fraction=0.6)
    held = result.study.holdout.table.index
    np.testing.assert_allclose(result.test.predicted, ols(data.drop(held)).predict(data.loc[held]))


@pytest.mark.slow
def test_a_saved_model_fills_new_rows_and_says_so(tmp_path):
    data = informative()
    result = ms.ridge(data, "y")
    model = ms.load_model(result.save(tmp_path / "model.json"))
    np.testing.assert_allclose(model.predict(data), result.choice.predict(result.study.design))
    new = pd.DataFrame({"x1": [0.0, np.nan], "x2": [np.nan, 0.0], "x3": 0.0, "kind": ["a", None]})
    predicted = model.predict_interval(new)
    assert predicted["note"].tolist() == ["filled: x2", "filled: x1 and kind"]
    assert predicted["prediction"].notna().all()
    assert sorted(model.filled) == ["kind", "x1", "x2", "x3"]


def test_a_damaged_filling_is_refused_when_the_model_is_opened(tmp_path):
    document = ols(with_gaps().assign(x2=lambda data: data.x2 + 2 * data.x3)).model.to_dict()
    document["steps"][0]["regressions"]["x2"]["coefficients"].pop()
    (tmp_path / "model.json").write_text(json.dumps(document))
    with pytest.raises(ms.InputError, match="damaged"):
        ms.load_model(tmp_path / "model.json")


def test_a_column_that_only_helps_to_fill_may_be_absent_from_new_rows():
    x, y = simulate(0, 100, 2, signals=1, noise=0.1)
    data = frame(x, y).assign(x2=x[:, 0] + 0.5 * x[:, 1], x1=np.append([np.nan], x[1:, 0]))
    result = ms.stepwise(data, "y", missing="fill", criterion="bic")
    assert result.selected == ["x1"]
    assert result.predict(data[:1]).item() != result.predict(data[["x1"]][:1]).item()
    np.testing.assert_allclose(result.predict(data[["x1"]][1:]), result.predict(data[1:]))


def test_a_complete_table_gets_no_filling_unless_asked():
    data = frame(*simulate(0, 40, 3))
    new = data[:1].assign(x1=np.nan)
    assert ms.ridge(data, "y").predict(new).isna().all()
    asked = ms.ridge(data, "y", missing="fill")
    assert asked.predict(new).item() == pytest.approx(asked.predict(new.assign(x1=data["x1"].mean())).item())


def test_formulas_see_values_that_they_can_take_and_offsets_are_not_filled():
    cars = table("mtcars").astype(float)
    cars.loc[0, "cyl"] = cars.loc[1, "hp"] = cars.loc[2, "wt"] = np.nan
    result = ols(cars, "mpg ~ factor(cyl) + log(hp) + offset(wt)")
    assert result.n == 31
    assert len(result.coefficients) == 4


def test_a_column_with_no_value_in_a_training_fold():
    data = with_gaps().assign(x2=[1.0, *[np.nan] * 119], kind=["a", *[None] * 59, "b", *[None] * 59])
    assert np.isfinite(ms.lasso(data, "y", folds=np.arange(120) % 5).assessment.rmse)


def test_an_indicator_that_only_some_fold_wanted_is_no_part_of_the_model():
    data = pd.DataFrame(np.random.default_rng(5).normal(size=(60, 3)), columns=["a", "b", "y"])
    data.loc[:11, "a"], data.loc[:11, "y"] = np.nan, data.loc[:11, "y"] + 0.6
    result = ms.fit(data, "y", missing="fill", folds=3)
    assert result.study.design.encoder.fill.indicators == {"a": False}
    assert result.selected == ["a", "b"]
    assert "little collinearity" in collinearity(result.summary.data.conditioning)
