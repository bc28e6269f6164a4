import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from tests.support import codes, frame, simulate, table


@pytest.fixture
def data():
    return frame(*simulate(0, 60, 4))


def said(result):
    return " ".join(result.notes)


def test_complete_rows_are_fixed_once_and_the_costly_columns_named(data):
    data.loc[:4, "x4"], data.loc[10, "x1"] = np.nan, np.nan
    result = ms.stepwise(data, "y")
    assert result.n == 54
    assert "6 rows with missing values, in x4 (5) and x1 (1)" in said(result)
    assert "x4" not in result.selected
    assert result.rss == pytest.approx(ms.stepwise(data.dropna(), "y").rss)


def test_ids_labels_and_dates_are_left_out_unless_named(data):
    data = data.assign(id=range(60), name=[f"n{i}" for i in range(60)], day=pd.date_range("2020-01-01", periods=60))
    result = ms.ridge(data, "y")
    assert result.selected == ["x1", "x2", "x3", "x4"]
    assert all(f": {name}." in said(result) for name in ("id", "name", "day"))
    assert ms.ridge(data, "y", predictors=["id", "day"]).selected == ["id", "day", "weekday(day)"]
    assert "Year" in ms.ridge("longley", "Employed").selected


def test_a_constant_is_left_out_and_a_tiny_column_kept():
    data = frame(*simulate(0, 1000, 3))
    result = ms.stepwise(data.assign(flat=14.62, x1=data["x1"] * 1e-12), "y")
    assert "constant: flat" in said(result)
    expected = ms.stepwise(data, "y")
    assert result.coefficients["x1"] == pytest.approx(expected.coefficients["x1"] * 1e12)
    np.testing.assert_allclose(result.fit.tvalues, expected.fit.tvalues)


def test_aliased_columns_are_named_and_counted_by_rank(data):
    extra = data.assign(twin=data["x1"], on=np.arange(60) % 2, off=1 - np.arange(60) % 2)
    result = ms.stepwise(extra, "y")
    assert "earlier columns: twin and off" in said(result)
    assert result.steps["term"].tolist()[:2] == ["off", "twin"]
    assert result.table["step_aic"][0] == pytest.approx(
        ms.stepwise(extra.drop(columns=["twin", "off"]), "y").table["step_aic"][0]
    )


def test_a_perfect_fit_is_said_plainly(data):
    data["y"] = 1 + 2 * data["x1"] - data["x3"]
    for result in (ms.stepwise(data, "y"), ms.stepwise(data, "y", start="empty"), ms.best_subset(data, "y")):
        assert sorted(result.selected) == ["x1", "x3"]
        assert "perfect" in codes(result)
        assert np.isfinite(result.aic)
        json.dumps(result.to_dict(), allow_nan=False)
    assert "exactly" in ms.compare(data, "y").verdict


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"y": 3.0}, {}, "nothing to predict"),
        ({"y": [f"a{k}" for k in range(60)]}, {}, "has 60 values"),
        ({"x1": [np.inf] + [1.0] * 59}, {}, "x1"),
        ({"x1": [1e200] + [1.0] * 59}, {}, "overflow"),
        ({"x1": ["about 12", *map(str, range(59))]}, {}, "about 12"),
        ({"x1": [1.0, 2.0] + [np.nan] * 58}, {}, r"at least 4 complete rows, not 2.*x1 \(58\)"),
        ({"w": [-1.0] + [1.0] * 59}, {"weights": "w"}, "negative at row"),
        ({}, {"predictors": "x9"}, "x9"),
        ({}, {"keep": "z"}, "not a term"),
        ({}, {"train_fraction": 0.01}, "at least 4"),
        ({}, {"weights": [1, 2]}, "2 values"),
        ({}, {"folds": 1}, "`folds`"),
        ({}, {"group": "x1", "fold_column": "x2"}, "one of them"),
        ({}, {"test": pd.DataFrame({"x1": [1.0]})}, "In the test rows"),
    ],
)
def test_bad_tables_and_options_are_refused_by_cause(data, change, options, message):
    with pytest.raises(ms.InputError, match=message):
        ms.stepwise(data.assign(**change), "y", **options)


def test_names_match_despite_case_and_spaces_but_not_when_shared(data):
    assert ms.stepwise(data.rename(columns={"y": "Fat "}), "fat").response == "Fat "
    twice = data.rename(columns={"x2": "x1"})
    assert ms.stepwise(twice, "y", predictors="x3").selected == ["x3"]
    with pytest.raises(ms.InputError, match="x1"):
        ms.stepwise(twice, "y")


def test_a_response_vector_that_is_also_a_column_is_not_its_own_predictor(data):
    assert "y" not in ms.ridge(data, data["y"]).selected
    with pytest.raises(ms.InputError, match="another order"):
        ms.ridge(data.drop(columns="y"), data["y"][::-1])


def test_too_many_levels():
    data = pd.DataFrame({"code": [f"c{i % 2500}" for i in range(5000)], "y": np.arange(5000.0)})
    with pytest.raises(ms.InputError, match="2,500 levels"):
        ms.ridge(data, "y")


def test_test_rows_as_a_table_a_pair_or_by_position():
    cars = table("mtcars")[["mpg", "wt", "hp"]]
    train, test = cars[:20], cars[20:]
    results = [ms.stepwise(train, "mpg", test=t) for t in (test, (test[["wt", "hp"]], test["mpg"]), test.to_numpy())]
    expected = np.sqrt(np.mean((test["mpg"] - results[0].predict(test)) ** 2))
    assert [result.test.rmse for result in results] == pytest.approx([expected] * 3)


@pytest.mark.skipif(sys.platform != "linux", reason="address-space caps are enforced on Linux")
@pytest.mark.slow
def test_a_design_past_memory_is_refused_before_it_is_allocated():
    script = """
import resource, numpy as np, pandas as pd, psutil, modelsel as ms
rows = np.arange(200_000)
data = pd.DataFrame({"a": rows % 300, "b": rows % 299, "y": rows * 0.5})
ms.ridge(data[:50], "y ~ a + b")
cap = psutil.Process().memory_info().vms + 10**9
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for formula in ("y ~ C(a) * C(b)", "y ~ C(a) + C(b)"):
    try:
        ms.ridge(data, formula)
    except ms.InputError as error:
        print(error)
"""
    lines = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert ["89,699 columns" in lines[0], "597 columns" in lines[1]] == [True, True]
    assert "fewer predictors" in lines[0]


def test_standard_errors_survive_timestamps(data):
    shifted, plain = (ms.stepwise(data.assign(x1=data["x1"] * 10 + at), "y", keep="*").fit for at in (1.7e9, 0))
    np.testing.assert_allclose(shifted.bse[1:], plain.bse[1:], rtol=1e-6)
    np.testing.assert_allclose(shifted.params[1:], plain.params[1:], atol=1e-6)
    assert shifted.df_resid == 55


def test_text_that_is_nearly_all_distinct_is_a_label(data):
    result = ms.ridge(data.assign(model=[f"m{i % 45}" for i in range(60)]), "y")
    assert result.selected == ["x1", "x2", "x3", "x4"]
    assert "label of rows: model" in said(result)
