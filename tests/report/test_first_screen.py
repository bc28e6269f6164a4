"""The plain account is true of data whose make-up is known."""

import re

import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from modelsel.phrases import figure
from modelsel.report.blocks import flattened
from modelsel.report.sections import summary


def words(result):
    """The first screen's text, with nothing drawn."""
    said = []
    for block in flattened(summary.section({result: ""}).blocks):
        said += [getattr(block, "text", ""), *(" ".join(entry) for entry in getattr(block, "entries", ()))]
    return " ".join(said)


def all_of(data, formula, **options):
    return ms.stepwise(data, formula, keep="*", folds=4, jobs=1, **options)


def test_directions_and_their_order(random_table):
    data = random_table(200, 4, signal=0, noise=0.1)
    data["y"] += data["x1"] - 3 * data["x2"] - data["x3"] ** 2 + 0.7 * data["x1"] * data["x4"]
    text = words(all_of(data, "y ~ x1 * x4 + x2 + poly(x3, 2)"))
    assert text.startswith("The model predicts y from x2, ")
    for gist in (
        "Higher x1, higher y.",
        "Higher x2, lower y.",
        "As x3 rises, y rises and then falls.",
        "x4 works both",
    ):
        assert gist in text
    low, high, first, last = map(
        float,
        re.search(
            r"As x2 goes from (\S+) to (\S+), the prediction falls from (\S+) to (\S+)\.", text.replace("−", "-")
        ).groups(),
    )
    assert (last - first) / (high - low) == pytest.approx(-3, abs=0.05)


def test_it_has_no_statistics_in_it(longley_steps):
    assert not re.search("RMSE|R²|λ|AIC|[Ss]tepwise|cross-valid|coefficient", words(longley_steps))


def test_a_transformed_response_is_told_in_its_own_units_and_direction(random_table):
    data = random_table(200, 2, signal=0.3, noise=0.05).assign(y=lambda frame: 1000 / frame["y"])
    text = words(all_of(data, "I(1 / y) ~ x1 + x2"))
    assert "Higher x1, lower y." in text
    # The slope of 1000/z at z = 3, times the noise.
    assert float(re.search(r"off by about ([\d.]+)\.", text)[1]) == pytest.approx(1000 / 9 * 0.05, rel=0.25)


def test_a_column_that_only_corrects_another_is_pointed_out(random_table):
    data = random_table(200, 2, signal=0, noise=0.1).assign(x2=lambda frame: frame["x1"] + 0.3 * frame["x2"])
    text = words(all_of(data.assign(y=data["y"] + 3 * data["x1"] - data["x2"]), "y ~ x1 + x2"))
    assert "Higher x2, lower y." in text
    assert "Taken alone, x2 would point the other way." in text


def test_a_date_is_told_as_a_date(random_table):
    data = random_table(101, 1, signal=0, noise=0.1).assign(opened=pd.date_range("2021-01-01", periods=101))
    text = words(all_of(data.assign(y=data["y"] + np.arange(101)), "y ~ opened"))
    assert "Later opened, higher y. As opened goes from 2021-01-06 to 2021-04-06" in text


def test_yes_or_no(fitted_model, page_of):
    result = fitted_model("yes or no")[0]
    page, found = page_of(result), result.assessment
    assert f"gets {np.mean((found.predicted > 0.5) == found.observed):.0%} of new rows right" in page.text
    assert "Higher a, higher chance of won" in page.text
    assert "highest for van" in page.text
    assert "RMSE" not in page.text


def test_with_a_holdout_there_is_one_error_and_the_other_is_explained_below(random_table, page_of):
    comparison = ms.compare(random_table(80, 3), "y", methods=["stepwise"], train_fraction=0.7, folds=3, jobs=1)
    page = page_of(comparison)
    assert f"off by about {figure(comparison.test.rmse)}" in page.section("The answer")
    assert f"about {figure(comparison.assessments[comparison.recommended].rmse)}" not in page.section("The answer")
    assert "The one at the top of the page is on the 24 held-out rows" in page.section("Comparison of methods")


def test_the_page_says_what_the_form_bought_and_folds_the_other_methods(random_table, page_of):
    data = random_table(80, 2, noise=0.2).assign(y=lambda frame: np.exp(frame["y"]))
    comparison = ms.compare(data, "y", methods=["stepwise", "stepwise-log"], folds=3, jobs=1)
    page = page_of(comparison, comparison.result("stepwise"), comparison.result("stepwise-log"))
    assert comparison.form_gain in page.section("Comparison of methods")
    assert "fitted to log(y)" in page.section("The recommended model")
    assert re.findall("<summary><h3>(.*?)<", page.html) == ["Stepwise search"]
    assert page.headings.count("The data") == 1
