import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

import modelsel as ms
from tests.methods.stated.cases import R, data_of, weighing
from tests.support import TESTS, frame, simulate

CARS = TESTS / "fixtures" / "mtcars.csv"


@pytest.mark.parametrize("case", R["fits"], ids=lambda case: f"{case['family']} {case['se']} {case['weights']}")
def test_errors_tests_and_criteria_equal_rs(case):
    roles = {"group": "none", "time": "none"}
    if case["by"]:
        roles = {"group" if case["se"] == "cluster" else "time": case["by"]}
    options = {"family": case["family"], **weighing(case), "se": None if case["by"] else case["se"], **roles}
    result = ms.fit(data_of(case["data"]).sample(frac=1, random_state=0), case["formula"], **options)
    found = result.to_dict()
    assert found["se_type"] == case["se"]
    inference, anova = pd.DataFrame(found["inference"]), pd.DataFrame(found["anova"])
    for column, expected in case["inference"].items():
        np.testing.assert_allclose(inference[column], expected, rtol=1e-6, atol=1e-12)
    assert anova["df"].tolist() == case["df"]
    is_f = case["se"] != "classic" and "F" in result.anova_test  # R's figure is then the χ²
    np.testing.assert_allclose(anova["statistic"] * (anova["df"] if is_f else 1), case["statistic"], rtol=1e-6)
    if not is_f:
        np.testing.assert_allclose(anova["p"], case["p"], rtol=1e-6, atol=1e-12)
    np.testing.assert_allclose(result.vif["vif"], case["vif"], rtol=1e-6)
    more_cases = found["df"] * np.log(result.n / len(data_of(case["data"]))) if "frequency" in options else 0
    assert (found["aic"], found["bic"]) == pytest.approx((case["aic"], case["bic"] + more_cases))
    np.testing.assert_allclose(result.fit.bse, inference["se"])


@pytest.mark.parametrize("case", R["predictions"], ids=lambda case: case["formula"])
def test_the_saved_models_intervals_are_those_of_predict_lm(case, tmp_path):
    result = ms.fit(data_of("mtcars"), case["formula"], weights=case["weights"])
    found = ms.load_model(result.save(tmp_path / "m.json")).predict_interval(pd.DataFrame(case["rows"]))
    expected, of_the_mean = (pd.DataFrame(case[kind]).to_numpy() for kind in ("prediction", "confidence"))
    if case["weights"]:  # R's are for a weight of 1, and ours for the mean weight
        margin, own = (np.ptp(ends, axis=1) / 2 for ends in (expected, of_the_mean))
        margin = np.sqrt(own**2 + (margin**2 - own**2) / data_of("mtcars")[case["weights"]].mean())
        expected = expected[:, :1] + np.outer(margin, [0, -1, 1])
    np.testing.assert_allclose(found[["prediction", "lower", "upper"]], expected, rtol=1e-9)


def test_a_clustered_test_of_one_column_agrees_with_its_coefficient():
    result = ms.fit(data_of("chicks"), "weight ~ w + Diet", group="Chick")
    assert result.anova["p"][0] == pytest.approx(result.inference["p"][1])


def test_an_aliased_column_stays_in_sight_and_changes_nothing():
    cars = data_of("mtcars").assign(twice=lambda cars: 2 * cars["wt"])
    plain, aliased = (ms.fit(cars, formula) for formula in ("mpg ~ wt + hp", "mpg ~ wt + twice + hp"))
    assert aliased.inference.set_index("term").loc["twice"].isna().all()
    pd.testing.assert_frame_equal(aliased.inference.dropna().reset_index(drop=True), plain.inference)
    assert aliased.anova["df"].tolist() == [1, 0, 1]
    np.testing.assert_allclose(*(result.predict_interval(cars)["upper"] for result in (plain, aliased)))


def test_a_level_with_one_row_has_no_robust_error_and_spoils_no_other():
    cars = data_of("mtcars")
    errors = ms.fit(cars, "mpg ~ wt + I(carb == 8)", se="robust").inference["se"]
    assert np.isnan(errors[2])
    np.testing.assert_allclose(errors[:2], smf.ols("mpg ~ wt", cars[cars["carb"] < 8]).fit().HC3_se)


def test_overdispersed_counts_get_robust_errors_unless_classic_ones_are_asked_for():
    default, classic = (ms.fit(data_of("quine"), "Days ~ Eth", family="poisson", se=se) for se in (None, "classic"))
    assert default.inference["se"][1] > 3 * classic.inference["se"][1]
    assert any("ignore the overdispersion" in note for note in classic.notes)


def test_separation_gives_finite_estimates_that_statsmodels_keeps():
    result = ms.fit(pd.DataFrame({"x": np.arange(20.0), "y": np.arange(20) > 9}), "y")
    assert np.isfinite(result.inference[["estimate", "se"]]).all(axis=None)
    np.testing.assert_array_equal(result.fit.params, result.inference["estimate"])
    assert result.anova["p"][0] < 1e-6


def test_rows_that_share_a_time_count_once():
    belts, formula = data_of("belts"), "DriversKilled ~ kms + law"
    once, twice = (ms.fit(data, formula, time="month").inference for data in (belts, pd.concat([belts, belts])))
    np.testing.assert_allclose(twice["se"], once["se"])


def test_incomplete_rows_are_dropped_as_in_r():
    cars = data_of("mtcars")
    found = ms.fit(cars.assign(hp=cars["hp"].mask(cars.index < 3)), "mpg ~ wt + hp")
    np.testing.assert_allclose(found.inference["se"], smf.ols("mpg ~ wt + hp", cars[3:]).fit().bse)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from(["classic", "robust", "cluster"]), st.integers(-8, 8))
def test_tests_do_not_depend_on_units_or_origin(seed, se, power):
    data = frame(*simulate(seed, 40, 3))
    moved = data.assign(x1=(data["x1"] + 1e5) * 10.0**power)
    first, second = (ms.fit(d, "y", se=se, group=np.arange(40) // 4) for d in (data, moved))
    np.testing.assert_allclose(first.anova["statistic"], second.anova["statistic"], rtol=1e-6, atol=1e-8)
    np.testing.assert_allclose(first.vif["vif"], second.vif["vif"], rtol=1e-6)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--se", "cluster"], "needs --group"),
        (["--se", "hac"], "needs --time"),
        (["--se", "white"], "must be one of classic, robust, cluster, hac"),
        (["--group", "cyl"], "Too few clusters"),
        (["--time", "carb"], "Too few times"),
        (["--out-of-core"], "not available: fit"),
    ],
)
def test_errors_that_the_rows_cannot_give_are_refused(cli, flags, message):
    outcome = cli("fit", CARS, "--formula", "mpg ~ wt + hp", *flags)
    assert outcome.status == 2
    assert message in outcome.err


def test_the_command_prints_the_coefficients_and_writes_its_page(cli, tmp_path):
    outcome = cli("fit", CARS, "-y", "mpg", "-x", "wt", "-x", "hp", "--se", "robust", "-o", "fit.html")
    assert "0.76852" in outcome.out
    page = (tmp_path / "fit.html").read_text()
    assert all(words in page for words in ("0.7685", "robust (HC3)", "Tests of whole terms", "Variance inflation"))
    assert "ignore the selection" not in page


@pytest.mark.parametrize("options", [{"se": "robust"}, {"group": "g"}, {"time": "t"}])
def test_separation_does_not_shrink_a_sandwich(options):
    rows = np.arange(120)
    data = pd.DataFrame({"d": rows % 2, "g": rows // 4, "t": rows, "y": (rows % 2 == 1) | (rows % 6 == 0)})
    result = ms.fit(data, formula="y ~ d", folds=3, **options)
    # Woolf's error of a log odds ratio, with a half added to each cell.
    woolf = np.sqrt(np.sum(1 / (pd.crosstab(data["d"], data["y"]).to_numpy() + 0.5)))
    assert result.inference["se"][1] == pytest.approx(woolf, rel=0.02)


def test_an_exposure_that_the_formula_also_has_counts_once():
    formula, path = "Claims ~ District + Group + Age + offset(log(Holders))", TESTS / "fixtures" / "insurance.csv"
    assert ms.fit(path, formula=formula, exposure="Holders", family="poisson").aic == pytest.approx(388.741554)
