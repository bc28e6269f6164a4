"""A named figure is the same on the page, in the terminal and in the JSON, and the first screen's rows predict it."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from modelsel.phrases import figure
from tests.evaluation.test_saved import MODELS, customers
from tests.support import from_r

MONTHS = pd.date_range("2020-01-01", periods=20, freq="MS").repeat(20)
PAGES = MODELS | {
    "groups": lambda t: ms.lasso(t, "spend", predictors=["income", "age", "home"], group="shop"),
    "panel": lambda t: ms.lasso(
        t.assign(date=MONTHS), "spend", predictors=["income", "age"], group="shop", time="date"
    ),
    "held out": lambda t: ms.ridge(t, "spend", predictors=["income", "age", "home"], train_fraction=0.7),
    "curves": lambda t: ms.additive(t, "spend", predictors=["income", "age", "home"]),
}


def words(page):
    return " ".join(html.unescape(re.sub(r"<(script|style|svg).*?</\1>|<[^>]+>", " ", page, flags=re.DOTALL)).split())


@pytest.fixture(scope="module", params=PAGES)
def result(request):
    return PAGES[request.param](customers(0))


def test_a_named_figure_is_one_figure_everywhere(result):
    page = result.to_html()
    facts = re.findall(r'<dt>(.*?)</dt><dd class="ms-value">(.*?)</dd>', page)
    values = pd.DataFrame(facts, columns=["name", "value"]).query("name != 'It finds'").groupby("name")["value"]
    assert values.nunique().max() == 1, values.unique()
    score = result.summary.figures["score"]
    assert values.first()[html.escape(score.label)].replace("−", "-") == figure(score.value)
    assert figure(score.value) in result.verdict or not result.family.metric.has_origin
    if result.test:
        assert result.to_dict()["test_rmse"] == result.to_dict()["evaluation"]["score"] == pytest.approx(score.value)


def test_the_rows_of_the_first_screen_predict_its_numbers(result):
    table = customers(0).loc[result.design.table.index]
    typical = {name: table[name].quantile(0.5, interpolation="nearest") for name in ("income", "age")}
    typical |= {"home": table["home"].mode()[0], "shop": "a new one"}
    typical |= {"income": 1.0} if result.design.exposure is not None else {}
    assert result.influences.largest
    for one in result.influences.largest:
        rows = pd.DataFrame(typical | {one.column: one.values})
        found = result.predict_interval(rows)
        found = (
            found.filter(like="p_").iloc[:, one.outcome]
            if "p_a" in found
            else found.get("original", found["prediction"])
        )
        np.testing.assert_allclose(found, one.predicted, rtol=1e-9)


def test_the_page_says_what_the_model_is():
    mixed, shrunken = (words(PAGES[name](customers(0)).to_html()) for name in ("mixed", "groups"))
    assert "mixed-effects linear regression" in mixed
    assert "independent rows" not in mixed
    assert "The groups' own intercepts" in mixed
    assert "effects are shrunken" in shrunken
    assert "Each shop that it has seen has its own intercept" in shrunken


def test_every_level_has_its_exposure_claims_and_rates():
    table = from_r("MASS", "Insurance")
    text = words(ms.fit(table, "Claims ~ factor(District) + Group + Age", exposure="Holders").to_html())
    rows = re.findall(r"(District|Group|Age) (\S+) ([\d,.]+) ([\d,.]+) (0\.\d+) (0\.\d+)", text)
    assert len(rows) == 12
    for column, level, *figures in rows:
        holders, claims = table[table[column].astype(str) == level][["Holders", "Claims"]].sum()
        expected = [holders, claims, claims / holders, claims / holders]  # a Poisson fit has each level's total
        assert [float(own.replace(",", "")) for own in figures] == pytest.approx(expected, rel=1e-3)


def test_each_pair_of_classes_is_told_apart():
    text = words(ms.ridge(from_r("datasets", "iris"), "Species").to_html())
    assert re.search(r"versicolor from virginica Petal\.\w+ \(\d+%\)", text)


def test_a_yes_no_page_speaks_of_one_class_and_counts_its_calls():
    text = words(MODELS["binomial"](customers(0)).to_html())
    assert "When it says yes" in text
    assert "When it says no" not in text
    assert "Rightly yes Wrongly yes Missed yes" in text


def test_a_median_survival_time_allows_for_censoring():
    text = words(ms.fit(from_r("survival", "cancer"), "Surv(time, status) ~ sex").to_html())
    assert "Kaplan and Meier's median is 310" in text  # as survfit gives it


def test_a_method_that_lost_has_no_section_unless_it_was_asked_for():
    comparison, *others = ms.analyse("longley", "Employed")
    shown = {own.method for own in others} - {"stability"}
    assert shown <= {"stepwise", "ridge", "lasso", comparison.recommended, comparison.best}
    assert "cannot tell the best" in comparison.ties
    assert "pcr" in [own.method for own in ms.analyse("longley", "Employed", methods=["pcr", "lasso"])]
