"""An equation, read off the page as a person would type it, gives the model's predictions."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import modelsel as ms

CALCULATOR = {name: getattr(np, name) for name in ("abs", "cos", "exp", "log10", "log2", "sin", "sqrt", "tan")}
CALCULATOR |= {"ln": np.log, "ifelse": lambda test, yes, no: yes if test else no}
KEYS = {" = ": " == ", "×": "*", "−": "-", "^": "**", "≤": "<=", "≥": ">=", "≠": "!=", " mod ": " % "}
KEYS |= {"[": "float(", "]": ")", "“": "'", "”": "'"}


def calculated(text, row):
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda m: "**" + m[0].translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")), text)
    text = re.sub(r"“(\d+)”", r"\1", re.sub(r"(?<=\d),(?=\d{3})", "", text))
    for sign, key in KEYS.items():
        text = text.replace(sign, key)
    return eval(text, CALCULATOR, dict(row))


def typed_in(page, row):
    gaps, filled = row.index[row.isna()], dict(row)
    for name in gaps:
        formula, _, limits = html.unescape(re.search(f"<dt>{name}</dt><dd>(.*?)</dd>", page.html)[1]).partition(
            ", kept between"
        )
        filled[name] = calculated(formula, row)
        if limits:
            filled[name] = np.clip(filled[name], *calculated(limits.replace("and", ","), row))
    printed = re.search(r'<p class="ms-equation">(.*?)</p>', page.html, re.S)[1]
    text = " ".join(html.unescape(re.sub("<[^>]*>", "", printed)).split()).partition(" = ")[2]
    return calculated(re.sub(r"(\w+) is missing", lambda m: str(m[1] in gaps), text), filled)


def test_the_printed_equation_predicts_to_four_digits(printed_model, new_rows):
    result, page = printed_model
    typed = [typed_in(page, row) for _, row in new_rows.iterrows()]
    assert typed == pytest.approx(result.predict(new_rows).tolist(), rel=1e-4)


def test_a_row_with_a_gap_is_predicted_by_the_printed_fillings(fitted_model, rows_with_gaps):
    result, page = fitted_model("filled")
    assert "[b is missing]" in page.text
    assert "× hours, kept between" in page.text
    typed = [typed_in(page, row) for _, row in rows_with_gaps[:3].iterrows()]
    assert typed == pytest.approx(result.predict(rows_with_gaps[:3]).tolist(), rel=1e-4)


def test_the_equation_stops_at_the_ends_of_the_possible_range(random_table, page_of):
    data = random_table(200, 2)
    result = ms.stepwise(
        data.assign(y=(3 * data["y"] - 3 * data["y"].mean() + 3).round().clip(1, 5)), "y", folds=3, jobs=1
    )
    page, rows = page_of(result), pd.DataFrame({"x1": [-3, 0.5, 3], "x2": [-3, 0.5, 3]})
    assert [typed_in(page, row) for _, row in rows.iterrows()] == pytest.approx([1, result.predict(rows)[1], 5], 1e-4)


def test_large_terms_that_cancel_get_their_digits(longley_steps, page_of):
    data, page = ms.load_dataset("longley"), page_of(longley_steps)
    page.html = page.html.replace("Armed.Forces", "Armed")
    typed = [typed_in(page, row) for _, row in data.rename(columns={"Armed.Forces": "Armed"}).iterrows()]
    assert typed == pytest.approx(longley_steps.predict(data).tolist(), rel=5e-5)


def test_a_log_response_says_how_to_get_back_to_its_own_units(fitted_model, new_rows):
    result, page = fitted_model("log response")
    factor = float(re.search(r"predicted y is ([\d.]+) × exp", page.text)[1])
    typed = [factor * np.exp(typed_in(page, row)) for _, row in new_rows.iterrows()]
    assert typed == pytest.approx(result.predict_interval(new_rows)["original"].tolist(), rel=1e-4)


def test_so_does_any_other_transform(fitted_model, new_rows):
    result, page = fitted_model("root response")
    shift = float(re.search(r"at which sqrt\(y \+ 1\) equals that − ([\d.]+) and that \+ \1\.", page.text)[1])
    roots = np.array([typed_in(page, row) for _, row in new_rows.iterrows()])
    typed = ((roots - shift) ** 2 + (roots + shift) ** 2) / 2 - 1
    assert typed == pytest.approx(result.predict_interval(new_rows)["original"].to_numpy(), rel=1e-4)


def test_a_model_with_no_short_equation_says_how_to_get_its_predictions(fitted_model):
    page = fitted_model("natural splines")[1]
    assert "predicted y =" not in page.text
    assert "modelsel predict model.json" in page.text


def test_a_factors_baseline_is_named(fitted_model):
    assert "no coefficient of its own: relevel(kind, 'van') = van" in fitted_model("reference level")[1].text.replace(
        '"', "'"
    )
    assert "baseline" not in fitted_model("no intercept")[1].text
