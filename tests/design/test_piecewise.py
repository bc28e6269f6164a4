import json

import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from tests.support import TESTS, frame, simulate, table

R = json.loads((TESTS / "reference" / "r_formulas.json").read_text())


@pytest.mark.parametrize("case", R["fits"], ids=lambda case: case["formula"])
def test_fits_and_saved_predictions_equal_r(case, tmp_path):
    cars = table("mtcars")
    result = ms.stepwise(cars, case["formula"], keep="*")
    model = ms.load_model(result.save(tmp_path / "model.json"))
    np.testing.assert_allclose(model.predict(cars), case["fitted"], rtol=1e-9)
    assert result.aic == pytest.approx(case["aic"])
    if None not in case["coefficients"]:
        np.testing.assert_allclose(result.coefficients, case["coefficients"], rtol=1e-8)
    if case["predicted"]:
        expected = np.maximum(np.array(case["predicted"], dtype=float), 0)  # R gives negative miles
        np.testing.assert_allclose(model.predict(pd.DataFrame(R["new"])), expected, rtol=1e-9)
    if case["levels"]:
        assert [list(v.levels) for v in model.encoder.variables if v.levels] == [case["levels"]]


@pytest.mark.parametrize("case", R["offsets"], ids=lambda case: case["formula"])
def test_offsets_equal_r(case, tmp_path):
    result = ms.stepwise(table("mtcars"), case["formula"], keep="*")
    np.testing.assert_allclose(result.coefficients, case["coefficients"], rtol=1e-8)
    model = ms.load_model(result.save(tmp_path / "model.json"))
    np.testing.assert_allclose(model.predict(pd.DataFrame(R["new"])), case["predicted"], rtol=1e-9)


def test_given_knots_and_breaks_can_be_streamed():
    formula = "mpg ~ ns(wt, knots = 3, Boundary.knots = c(1, 6)) + cut(hp, c(0, 100, Inf))"
    path = TESTS / "fixtures" / "mtcars.csv"
    whole, streamed = (ms.stepwise(path, formula, keep="*", out_of_core=flag) for flag in (False, True))
    np.testing.assert_allclose(streamed.coefficients, whole.coefficients)
    with pytest.raises(ms.InputError, match="would have to learn"):
        ms.stepwise(path, "mpg ~ ns(wt, 3)", out_of_core=True)


@pytest.mark.parametrize("term", ["ns(x1, 4)", "bs(x1, 5)", "ns(x1, knots = 0)", "cut(x1, 3)"])
def test_knots_and_breaks_are_learnt_inside_each_fold(term):
    data, folds = frame(*simulate(0, 60, 2, signals=2)), np.arange(60) % 5
    data.loc[0, "x1"] = 4.0
    formula = f"y ~ {term} + x2"
    alone = ms.stepwise(data[folds != 0], formula, keep="*").predict(data[folds == 0])
    assessed = ms.stepwise(data, formula, keep="*", folds=folds).assessment.predicted[:12]
    np.testing.assert_allclose(assessed, alone, rtol=1e-9)


@pytest.mark.parametrize("term", ["ns(x, 4)", "bs(x, 5)", "cut(x, 2)"])
def test_a_column_that_is_constant_in_a_training_fold(term):
    data = pd.DataFrame({"x": [1.0] + [0.0] * 19, "y": np.arange(20.0)})
    result = ms.stepwise(data, f"y ~ {term}", keep="*", folds=np.arange(20) % 5)
    np.testing.assert_allclose(result.predict(data), [0] + [10] * 19, atol=1e-9)
    assert np.isfinite(result.assessment.predicted).all()


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("ns(wt, 1e9)", "df must be a whole number from 1 to 100"),
        ("ns(wt, hp)", "only constants"),
        ("ns(wt, knots = hp)", "Cannot read"),
        ("ns(wt, 3, Boundary.knots = c(2, 2))", "two different"),
        ("ns(wt, 3, Boundary.knots = 2)", "cannot take"),
        ("ns(wt, degree = 2)", "cannot take"),
        ("bs(wt, degree = 0)", "degree must be"),
        ("cut(wt)", "cannot take"),
        ("cut(wt, 1)", "from 2 to 2,000"),
        ("cut(wt, c(1, 3, 3, 9))", "must all differ"),
        ("cut(hp, c(52, 100, 400))", "holds the value 52"),
        ("cut(wt, 3, labels = c('a', 'b'))", "as many labels"),
        ("I(wt + c(1, 2))", "Cannot read"),
        ("wt * offset(hp)", "on its own"),
        ("wt - offset(hp)", "on its own"),
        ("wt + offset(.)", "Cannot read"),
    ],
)
def test_bad_arguments_are_refused_by_cause(term, message):
    with pytest.raises(ms.InputError, match=message):
        ms.stepwise(table("mtcars"), f"mpg ~ {term}")
