import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import modelsel as ms
from tests.support import R_EXTENDED, R, nist_case, table


@pytest.mark.parametrize("case", R["tecator_degrees"], ids=lambda case: case["kind"])
def test_the_labs_split_equals_r(case):
    rng = "r-3.5" if case["kind"] == "Rounding" else "r"
    options = {"train_fraction": 0.5, "seed": 12345, "rng": rng, "sigma2": "linear"}
    result = ms.degree_sweep("tecator", "Moisture", predictors="Protein", degrees="1-6", **options)
    for column in ("train_mse", "validation_mse", "aic_fixed"):
        np.testing.assert_allclose(result.table[column], case[column], rtol=1e-10)
    assert result.sigma2 == pytest.approx(case["sigma2"])
    assert result.degree == np.argmin(case["validation_mse"]) + 1
    assert result.test is None


def test_aic_equals_r_also_with_weights_and_adjustment():
    result = ms.degree_sweep("tecator", "Moisture ~ Protein", degrees=range(1, 7))
    np.testing.assert_allclose(result.table["aic"], R["tecator_degrees_aic_all_rows"])
    options = {"predictors": "Education", "adjust": "Catholic", "weights": np.arange(47) % 4 + 1}
    result = ms.degree_sweep(table("swiss"), "Fertility", degrees=[1, 2, 3], **options)
    np.testing.assert_allclose(result.table["aic"], R_EXTENDED["weighted_degrees"])


@pytest.mark.parametrize(("name", "digits"), [("Pontius", 8), ("Filip", 11), ("Wampler1", 8), ("Wampler4", 8)])
def test_nist_polynomials(public, name, digits):
    data, certified = nist_case(public, name)
    result = ms.degree_sweep(data, "V1", degrees=len(certified) - 1)
    np.testing.assert_allclose(result.coefficients, certified, rtol=10.0**-digits)


def test_leave_one_out_on_auto(public):
    result = ms.degree_sweep(
        public / "textbook" / "Auto.data", "mpg", predictors="horsepower", degrees="1-5", folds="loo"
    )
    assert result.n == 392
    np.testing.assert_allclose(result.table["cv_mse"], [24.23151, 19.24821, 19.33498, 19.42443, 19.03321], atol=5e-6)


def test_cross_validation_takes_the_simplest_degree_within_one_standard_error(public):
    auto = public / "textbook" / "Auto.data"
    simplest, least = (ms.degree_sweep(auto, "mpg ~ horsepower", pick=pick) for pick in (None, "min"))
    assert (simplest.degree, least.degree) == (2, 7)
    assert "which degree 7 has" in simplest.headline


def test_held_out_rows_take_the_least_error_unless_asked():
    x = np.random.default_rng(0).uniform(-1, 1, 80)
    data = pd.DataFrame({"x": x, "y": x + 0.3 * x**2 + 0.5 * np.random.default_rng(1).normal(size=80)})
    train, test = data[:50], data[50:]
    losses = np.array([(test.y - np.polyval(np.polyfit(train.x, train.y, d), test.x)) ** 2 for d in range(9)])
    means = losses.mean(axis=1)
    simplest = np.argmax(means <= means.min() + losses[means.argmin()].std(ddof=1) / np.sqrt(30))
    assert simplest < means.argmin()
    assert [ms.degree_sweep(train, "y", test=test, pick=p).degree for p in (None, "1se")] == [means.argmin(), simplest]


@given(st.integers(0, 10**6), st.sampled_from(["loo", 4]), st.booleans())
@pytest.mark.slow
def test_cross_validation_equals_refitting(seed, folds, with_copies):
    rng = np.random.default_rng(seed)
    x, y, weights = rng.uniform(-2, 2, 20), rng.normal(size=20), rng.uniform(0.5, 2, 20)
    if with_copies:
        x[:3], y[:3] = x[3], y[3]
    result = ms.degree_sweep(x, y, degrees="0-3", folds=folds, weights=weights)
    labels, errors = result.study.rows.folds.labels[0], np.empty((4, 20))
    for degree in range(4):
        for held in labels == np.unique(labels)[:, None]:
            fit = np.polyfit(x[~held], y[~held], degree, w=np.sqrt(weights[~held]))
            errors[degree, held] = (y[held] - np.polyval(fit, x[held])) ** 2
    np.testing.assert_allclose(result.table["cv_mse"], errors @ weights / weights.sum(), rtol=1e-8)


@pytest.mark.parametrize("x", [np.arange(1970, 2020), 1_700_000_000 + 86_400 * np.arange(50)], ids=["years", "seconds"])
def test_large_integers_are_as_accurate_as_centred_values(x):
    centred = np.linspace(-1, 1, 50)
    y = np.sin(3 * centred) + np.random.default_rng(0).normal(size=50) * 0.01
    expected = np.polyval(np.polyfit(centred, y, 8), centred)
    np.testing.assert_allclose(ms.degree_sweep(x, y, degrees=8).predict(x), expected, atol=1e-11)


def test_default_degrees_shrink_and_asked_degrees_are_refused():
    data = pd.DataFrame({"dose": [1, 2, 3] * 6, "y": np.arange(18.0) ** 0.5})
    assert ms.degree_sweep(data, "y").table["degree"].tolist() == [0, 1, 2]
    for degrees, message in ((3, "distinct values"), ("1-99", "0 to 30"), ("a", "`degrees`"), (1.5, "`degrees`")):
        with pytest.raises(ms.InputError, match=message):
            ms.degree_sweep(data, "y", degrees=degrees)


def test_an_exact_quadratic_gets_degree_two_and_its_raw_powers():
    x = np.arange(30.0)
    result = ms.degree_sweep(x, 1 + 2 * x - 3 * x**2)
    assert result.coefficients.to_dict() == pytest.approx({"Intercept": 1, "x1": 2, "x1^2": -3})


def test_the_predictor_must_be_clear():
    with pytest.raises(ms.InputError, match="which predictor"):
        ms.degree_sweep(table("swiss"), "Fertility")
    with pytest.raises(ms.InputError, match="numeric column"):
        ms.degree_sweep(table("quine"), "Days", predictors="Age")
    with pytest.raises(ms.InputError, match="is constant"):
        ms.degree_sweep(table("swiss").assign(flat=1), "Fertility", predictors=["flat", "Education"])
