"""The model on the page, in Chromium, gives what `predict` gives."""

import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from modelsel.report import Section
from modelsel.report.influences import printed_range
from modelsel.report.sections import trial
from tests.support import BROWSER_PATIENCE

ENTER = """([names, rows]) => rows.map(values => {
    for (const label of document.querySelectorAll('.ms-fields label')) {
        const field = label.querySelector('input, select');
        field.value = values[names.indexOf(label.firstChild.textContent)] ?? (field.options ? '(missing)' : '');
        field.dispatchEvent(new Event('input', {bubbles: true}));
    }
    const status = document.querySelector('.ms-trial [role=status]');
    const answers = [...status.querySelectorAll('p')].map(p => p.dataset);
    return [answers.flatMap(a => [a.prediction, a.lower, a.upper].map(Number)), status.textContent];
})"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page()
    page.set_default_timeout(BROWSER_PATIENCE)
    yield page
    page.close()


def entered(tab, page, rows):
    tab.set_content(page.html)
    rows = rows.astype(dict.fromkeys(rows.select_dtypes("datetime"), str))
    values = rows.astype(object).where(rows.notna(), None).to_numpy().tolist()
    return zip(*tab.evaluate(ENTER, [rows.columns.tolist(), values]), strict=True)


def test_predictions_intervals_and_warnings_equal_predicts(tab, any_model, new_rows):
    result, page = any_model
    numbers, texts = entered(tab, page, new_rows)
    expected = result.predict_interval(new_rows)
    columns = ["prediction", "lower", "upper", *expected.filter(like="original")]
    if result.design.exposure is not None:
        assert np.array(numbers)[:, 3] == pytest.approx(expected["prediction"] / new_rows["hours"])
        numbers = np.array(numbers)[:, :3]
    assert np.array(numbers) == pytest.approx(expected.reindex(columns=columns).to_numpy(), rel=1e-9, nan_ok=True)
    assert ["far off" in text for text in texts] == expected["note"].str.contains("outside").tolist()
    assert ["beyond every" in text for text in texts] == expected["note"].str.contains("beyond every").tolist()


def test_bounds_and_spreads_equal_predicts(tab, page_of):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"a": rng.normal(size=900), "b": rng.normal(size=900), "kind": rng.choice(["p", "q"], 900)})
    noise = np.exp(data["b"] / 2) * np.where(data["kind"] == "p", 3, 1) * rng.normal(size=900)
    result = ms.stepwise(data.assign(y=np.clip(6 * data["a"] + noise, -7, 9)), "y", criterion="bic", folds=3, jobs=1)
    assert result.model.bounds == (-7, 9)
    assert {"b", "kind"} <= set(result.model.intervals.columns)
    rows = data[:40].assign(b=data["b"][:35])
    numbers, _ = entered(tab, page_of(Section("Model", trial.blocks(result))), rows)
    assert np.array(numbers) == pytest.approx(result.predict_interval(rows).iloc[:, :3].to_numpy(), rel=1e-9)


def test_the_form_starts_at_values_that_get_no_note(tab, page_of):
    parts = pd.DataFrame(np.random.default_rng(0).dirichlet([0.4] * 3, 200), columns=["sand", "silt", "clay"])
    result = ms.ridge(parts.assign(y=parts @ [1, 2, 4] + np.sin(np.arange(200))), "y", folds=3, jobs=1)
    assert "unusual combination" in result.predict_interval(parts.median().to_frame().T)["note"][0]
    tab.set_content(page_of(Section("Model", trial.blocks(result))).html)
    assert "95% interval" in tab.get_by_role("status").text_content()
    assert tab.locator(".ms-trial [role=status] em").count() == 0


@pytest.mark.parametrize(
    ("ends", "text"),
    [
        ([102, 540], "102 to 540"),
        ([-0.12341, 5.4241], "−0.13 to 5.43"),
        ([1990, 2024], "1990 to 2024"),
        ([0.1, 0.3], "0.1 to 0.3"),
        ([12_789.5, 755_000], "12,789 to 755,000"),
    ],
)
def test_the_printed_range_holds_every_training_value(ends, text):
    assert printed_range(pd.Series(ends), is_date=False) == text


def test_a_blank_is_filled_as_predict_fills_it(tab, fitted_model, rows_with_gaps):
    result, page = fitted_model("filled")
    numbers, texts = entered(tab, page, rows_with_gaps)
    assert np.array(numbers) == pytest.approx(result.predict_interval(rows_with_gaps).iloc[:, :3].to_numpy(), rel=1e-9)
    assert "Filled in by the model: a." in texts[0]


def type_into(field, text):
    """By keys, since Playwright's `fill` leaves a number as it is in a stock Firefox."""
    field.click()
    field.press("Control+a")
    field.press("Backspace")
    field.press_sequentially(text)


def test_typing_shows_the_prediction_and_a_blank_or_impossible_value_says_so(tab, fitted_model, new_rows):
    result, page = fitted_model("counts")
    tab.set_content(page.html)
    status = tab.get_by_role("status")
    tab.get_by_label("kind").select_option("<b>bus")
    type_into(tab.get_by_role("spinbutton", name="hours"), "2")
    field = tab.locator(".ms-fields input").first
    type_into(field, "3")
    expected = result.predict_interval(new_rows.assign(a=3.0, hours=2.0, kind="<b>bus")).iloc[0]
    shown = "Predicted visits {prediction:.4g} 95% interval {lower:g} to {upper:g}".format(**expected)
    assert status.locator("p").first.text_content() == shown
    type_into(field, "")
    assert status.text_content() == "The model needs a value for a."
    type_into(field, "-1")
    assert status.text_content() == "The model has no prediction for these values."


def test_a_wide_model_has_its_largest_columns_first_and_the_rest_folded(tab, page_of, random_table):
    data = random_table(300, 40).assign(y=lambda frame: frame["y"] + 5 * frame["x33"])
    result = ms.fit(data, "y", folds=3)
    numbers, _ = entered(tab, page_of(Section("Model", trial.blocks(result))), data[:3].drop(columns="y"))
    assert np.array(numbers) == pytest.approx(result.predict_interval(data[:3]).iloc[:, :3].to_numpy(), rel=1e-9)
    shown = tab.locator(".ms-trial > .ms-fields span").all_inner_texts()
    assert (shown[0], len(shown), tab.locator(".ms-trial details input").count()) == ("x33", 12, 28)


def test_the_threshold_slider_shows_that_row_of_the_table(tab, page_of, fitted_model):
    tab.set_content(page_of(fitted_model("yes or no")[0]).html)
    panel = tab.locator(".ms-explorer", has_text="Threshold")
    panel.locator("input").fill("3")
    row = tab.locator("table[data-name=decisions-by-threshold] tbody tr").nth(3).locator("td").all_text_contents()
    assert panel.locator(".ms-readout span b").all_inner_texts() == row[1:]
