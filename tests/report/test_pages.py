"""What a report says, and that it stays true and whole on awkward data."""

import re
from importlib.metadata import version

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

import modelsel as ms
from modelsel.evaluation.candidates import METHODS as EVERY_METHOD
from modelsel.phrases import figure

METHODS = ["stepwise", "subset", "ridge", "lasso", "pls"]

pytestmark = pytest.mark.slow


def analysis(data, response, methods=METHODS, **options):
    options = {"jobs": 1, "folds": 4} | options
    comparison = ms.compare(data, response, methods=methods, **options)
    return [comparison, *map(comparison.result, methods), ms.stability(data, response, resamples=3, **options)]


def assert_whole(page):
    assert not re.findall(r"\b(?:nan|NaN|inf|None)\b", page.text)
    assert not re.findall(r'[" ]-?(?:nan|inf)[" ]', page.html)
    drawings = [attributes for tag, attributes in page.tags if tag == "svg"]
    assert drawings
    assert all(attributes["aria-label"] for attributes in drawings)
    assert [tag for tag, _ in page.tags].count("figcaption") == len(drawings)


@pytest.fixture(scope="module")
def tecator_page(tecator_analysis, page_of):
    return page_of(tecator_analysis)


def test_the_answer_is_followed_by_the_comparison_and_the_recommended_model(tecator_analysis, tecator_page):
    comparison = tecator_analysis[0]
    assert tecator_page.headings[:4] == ["The answer", "Contents", "Comparison of methods", "The recommended model"]
    assert "The shape of the spectrum" in tecator_page.section("The answer")
    assert comparison.headline in tecator_page.section("Comparison of methods")
    for sentence in (comparison.chosen.headline, comparison.verdict, "predicted Fat ="):
        assert sentence in tecator_page.section("The recommended model")
    assert f"Prediction error (RMSE) {figure(comparison.chosen.assessment.rmse)}" in tecator_page.text
    assert_whole(tecator_page)


def test_the_comparison_sets_stepwises_own_score_beside_its_prediction_error(tecator_page):
    found = re.search(r"Stepwise search scores ([\d.]+) but predicts with (\d+\.\d+)", tecator_page.text)
    assert float(found[1]) == pytest.approx(0.9, abs=0.1)
    assert float(found[2]) == pytest.approx(3, abs=0.5)


def test_only_the_recommended_model_has_diagnostics(tecator_page):
    assert [title for title in tecator_page.headings if title.startswith(("Diagnostics", "The data"))] == [
        "Diagnostics",
        "The data",
    ]


def test_spectra_are_drawn_along_their_channels_and_credited(tecator_analysis, tecator_page):
    assert tecator_analysis[0].study.origin.credit in tecator_page.section("The data")
    assert "The rows as curves" in tecator_page.section("The data")
    assert "How often each channel is chosen" in tecator_page.section("Stability")


def test_numbered_columns_that_do_not_move_together_are_no_spectrum(random_table, page_of):
    assert "The rows as curves" not in page_of(ms.ridge(random_table(40, 25), "y", folds=3)).text


def test_the_condition_number_is_that_of_the_standardised_columns(longley_steps, page_of):
    x = ms.load_dataset("longley").drop(columns="Employed")
    expected = float(f"{np.linalg.cond((x - x.mean()) / x.std()):.2g}")
    assert f"condition number of the standardised columns is {figure(expected, 2)}" in page_of(longley_steps).text


def test_p_values_are_folded_and_say_what_they_assume(longley_steps, page_of):
    html = page_of(longley_steps).html
    [folded] = [part for part in re.findall(r"<details.*?</details>", html, re.S) if "p-value" in part]
    assert "fixed before the data were seen" in folded
    assert f"{longley_steps.fit.pvalues['GNP']:.4f}" in folded
    assert "*" not in folded
    assert "p-value" not in html.replace(folded, "")


def test_an_outlier_is_named_as_in_the_file(random_table, page_of, tmp_path):
    data = random_table(80, 2)
    data.loc[10, "y"] += 25
    data.to_csv(tmp_path / "rows.csv", index=False)
    page = page_of(ms.stepwise(ms.read_table(tmp_path / "rows.csv"), "y"))
    assert "It misses 1 row by far more" in page.section("The answer")
    assert re.search(r"Far from the fit.*?: line 12\.", page.section("Diagnostics"))
    assert str(tmp_path) not in page.html


def test_sound_residuals_raise_no_concern_and_a_missed_curve_does(random_table, page_of):
    data = random_table(150, 2)
    assert "The diagnostics find" not in page_of(ms.stepwise(data, "y")).text
    curved = data.assign(y=data["y"] + (data["x1"] + data["x2"]) ** 2)
    assert "misses a bend" in page_of(ms.stepwise(curved, "y")).section("The answer")


def test_rows_left_out_are_on_the_first_screen(random_table, page_of):
    data = random_table(30, 2)
    data.loc[:2, "x1"] = np.nan
    result = ms.stepwise(data, "y")
    page = page_of(result)
    assert "Left out for missing values: 3 of 30 rows. If those differ" in page.section("The answer")
    assert result.study.notes[0] in page.section("The data")
    assert "27 used, 3 left out" in page.section("The data")


def test_noise(random_table, page_of):
    results = analysis(random_table(40, 12, signal=0), "y")
    page = page_of(results)
    assert results[0].recommended == "mean"
    assert "Terms in the model 0 of 12" in page.section("The recommended model")
    assert_whole(page)
    assert "no better than the mean alone" in page_of(results[1]).section("The answer")


def test_a_perfect_fit(random_table, page_of):
    page = page_of(analysis(random_table(30, 4, noise=0), "y"))
    assert "Prediction error (RMSE) ≈ 0" in page.section("The recommended model")
    assert "only rounding" in page.section("Diagnostics")
    assert "p-value" not in page.text
    assert "can flatter" not in page.text
    assert_whole(page)


def test_one_predictor(random_table, page_of):
    page = page_of(analysis(random_table(20, 1), "y", ["degree", *METHODS]))
    assert "condition number" not in page.text
    assert "Each degree's curve" in page.text
    assert_whole(page)


def test_more_columns_than_rows_and_a_method_that_fails(random_table, page_of):
    page = page_of(analysis(random_table(20, 40, signal=3), "y", ["stepwise", "ridge", "lasso", "pcr"]))
    assert "Full model has no score" in page.section("Comparison of methods")
    assert "least squares has no one solution" in page.section("The data")
    assert_whole(page)


def test_factors_and_interactions(quine, page_of):
    page = page_of(analysis(quine, "log(Days + 2.5) ~ Eth * Sex * Age", ["stepwise", "subset", "lasso"]))
    assert "7 in 15 columns" in page.section("The data")
    assert_whole(page)


def test_weights_no_intercept_and_a_holdout(mtcars, page_of):
    page = page_of(
        analysis(mtcars, "mpg ~ 0 + wt + qsec + am", ["stepwise", "lasso"], weights="gear", train_fraction=0.75)
    )
    assert all(text in page.section("The data") for text in ("no intercept", "Weights gear", "8 held out"))
    assert "Held-out rows" in page.text
    assert_whole(page)


@pytest.mark.parametrize("lambdas", [[0], [0.1], [0, 1, 2], [1e3, 1e4]])
def test_given_lambdas(lambdas, page_of):
    result = ms.lasso(ms.load_dataset("longley"), "Employed", lambdas=lambdas, folds=3)
    assert_whole(page_of(result))
    assert result.plot().get_xscale() == "log"


def test_someone_elses_regressor_can_be_recommended(random_table, page_of):
    data = random_table(150, 1).assign(y=lambda frame: np.sin(3 * frame["x1"]))
    comparison = ms.compare(data, "y", methods={"neighbours": KNeighborsRegressor(3)}, jobs=1)
    page = page_of(comparison)
    assert comparison.recommended == "neighbours"
    assert "no coefficients" in page.section("The recommended model")
    assert "The model is neighbours." in page.section("The answer")
    assert "everage" not in page.text
    assert_whole(page)


def test_a_sample_of_rows_is_called_a_sample(random_table, page_of):
    frames = pytest.importorskip("dask.dataframe")
    result = ms.stepwise(frames.from_pandas(random_table(60_000, 3), npartitions=2), "y", jobs=1)
    page = page_of(result)
    assert len(result.study.design) < 60_000
    for title in ("The data", "Diagnostics"):
        assert f"a sample of {len(result.study.design):,} of the 60,000 rows" in page.section(title)
    assert_whole(page)


def test_provenance(longley_steps, page_of):
    text = page_of(longley_steps).section("Provenance")
    for fact in (longley_steps.study.origin.sha256, longley_steps.call, "seed 1", f"numpy {version('numpy')}"):
        assert fact in text
    assert "modelsel stepwise longley" in page_of(longley_steps, command="modelsel stepwise longley").text


def test_the_full_tecator_report_is_under_2_mb(page_of):
    data, options = ms.load_dataset("tecator"), {"predictors": "Channel*", "folds": 2, "jobs": 1}
    methods = [name for name in EVERY_METHOD if name not in ("mean", "ols", "degree", "subset")]
    brief_subset = ms.best_subset(data, "Fat", effort=0.02, **options)
    comparison = ms.compare(data, "Fat", methods=[*methods, brief_subset], **options)
    stability = ms.stability(data, "Fat", resamples=2, **options)
    results = [comparison, *map(comparison.result, [*methods, "subset"]), stability]
    # Two folds keep this quick; the margin is for the curves of the other eight.
    assert len(page_of(results).html.encode()) < 1.75e6


def test_5000_columns_stay_under_5_mb(random_table, page_of):
    results = analysis(random_table(24, 5000, signal=3), "y", ["ridge", "lasso", "pls"])
    page = page_of(results)
    assert len(page.html.encode()) < 5e6
    assert "400 of 5,000" in page.section("The data")
    assert_whole(page)


def test_a_million_rows_stay_under_5_mb(random_table, page_of):
    page = page_of(ms.stepwise(random_table(1_000_000, 2), "y", folds=2, jobs=1))
    assert len(page.html.encode()) < 5e6
    assert "of 1,000,000 points are drawn" in page.section("Diagnostics")
