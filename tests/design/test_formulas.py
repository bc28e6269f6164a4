import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from tests.support import R_EXTENDED, frame, simulate, table


def full_fit(data, formula):
    return ms.stepwise(data, formula, keep="*")


@pytest.mark.parametrize("case", R_EXTENDED["linear"], ids=lambda case: case["formula"])
def test_formulas_mean_what_they_mean_in_r(case):
    data = table(case["data"])
    result = full_fit(data, case["formula"])
    np.testing.assert_allclose(result.coefficients, [value or 0 for value in case["coefficients"]], rtol=1e-8)
    np.testing.assert_allclose(result.predict(data), case["fitted"], rtol=1e-9)
    np.testing.assert_allclose(result.predict(data.iloc[[5]]), case["fitted"][5], rtol=1e-9)
    assert result.aic == pytest.approx(case["aic"])


@pytest.mark.parametrize(
    "name", ["Sprout Length", "1B", "GNP.deflator", "class", "$a$", "<b>", "=1+1", "a~b", "é", "C"]
)
def test_any_column_name_is_plain_text(name):
    data = frame(*simulate(0, 30, 2, signals=2)).abs()
    renamed = data.rename(columns={"x1": name})
    expected = full_fit(data, "y ~ x1 + log(x1):x2")
    result = full_fit(renamed, f"y ~ `{name}` + log(`{name}`):x2")
    assert result.selected == [name, f"log({name}):x2"]
    np.testing.assert_allclose(result.coefficients, expected.coefficients)
    assert full_fit(renamed, "y ~ .").selected == full_fit(renamed, "y").selected == [name, "x2"]


def test_a_column_called_intercept_keeps_its_own_coefficient():
    data = frame(*simulate(0, 30, 2, signals=2)).rename(columns={"x1": "Intercept"})
    assert len(full_fit(data, "y").to_dict()["coefficients"]) == 3


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("mpg ~ eval(wt)", "may not call eval"),
        ("mpg ~ I(__import__('os').getcwd())", "may not call __import__"),
        ("mpg ~ wt.apply(hp)", "may not call"),
        ("mpg ~ {wt + 1}", "Cannot read"),
        ("mpg ~ I([wt][0])", "Cannot read"),
        ("mpg ~ wt +", "Cannot read"),
        ("mpg ~ (wt", "Cannot read"),
        ("mpg ~ wt hp", "Cannot read"),
        ("~ wt", "Cannot read"),
        ("mpg ~ wt %in% cyl", "may not use %in%"),
        ("mpg ~ wt | cyl", "one random intercept"),
        ("mpg ~ hp + 1/wt", "inside I"),
        ("mpg ~ 2", "Cannot read"),
        ("mpg ~ 1", "no predictor"),
        ("mpg ~ wtt", "wt"),
        ("mpg ~ mpg + wt", "cannot also be"),
        ("mpg ~ log(am)", "not a finite number at row"),
        ("mpg ~ log(wt, hp, qsec)", "cannot take"),
        ("mpg ~ log(C(cyl))", "needs numbers"),
        ("mpg ~ poly(wt, 500)", "from 1 to 30"),
        ("mpg ~ poly(cyl, 3)", "distinct values"),
        ("mpg ~ relevel(factor(cyl), ref = '5')", "reference level"),
        ("mpg ~ (.^2)^30", "more than 50,000 terms"),
        ("mpg ~ I(wt^9^9^9)", "not a finite number"),
        ("mpg ~ cbind(wt, hp)", "whole response"),
    ],
)
def test_a_bad_formula_is_refused_by_cause(formula, message):
    with pytest.raises(ms.InputError, match=message):
        ms.stepwise(table("mtcars"), formula)


def test_a_dot_over_thousands_of_columns():
    x, y = simulate(0, 20, 3000)
    np.testing.assert_array_equal(ms.ridge(frame(x, y), "y ~ .").coefficients, ms.ridge(x, y).coefficients)


def test_a_learning_transform_sees_the_training_rows_alone():
    data = table("mtcars")
    result = ms.stepwise(data, "mpg ~ scale(wt)", train_fraction=0.5)
    training = data.loc[result.study.design.table.index]
    assert result.coefficients["Intercept"] == pytest.approx(training["mpg"].mean())
    assert result.coefficients.iloc[1] == pytest.approx(np.polyfit(training.wt, training.mpg, 1)[0] * training.wt.std())


def test_levels_that_differ_by_spaces_are_one():
    data = pd.DataFrame({"sex": [" Male", "Male", "Female", "Female "] * 3, "y": [3, 5, 1, 1.5] * 3})
    assert full_fit(data, "y").coefficients.to_dict() == pytest.approx({"Intercept": 1.25, "sex[T.Male]": 2.75})


def test_a_power_outside_i_is_pointed_out():
    assert "I(hp^2)" in " ".join(full_fit(table("mtcars"), "mpg ~ hp + hp^2").notes)
    assert not full_fit(table("mtcars"), "mpg ~ I(wt + hp^2) + (wt + qsec)^2").notes
