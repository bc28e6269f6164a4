"""The default list, the additive model on any table, and boosting as a yardstick."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

import modelsel as ms
from modelsel.numerics.linear.summary import summarise
from tests.support import codes, frame, simulate, table, with_response


def test_a_tall_table_gets_few_lines_unless_more_are_named():
    data = frame(*simulate(0, 2000, 4))
    result = ms.compare(data, "y", folds=3)
    assert (set(result.candidates), "left-out-methods" in codes(result)) == ({"mean", "ols", "lasso", "additive"}, True)
    assert "ridge" in ms.compare(data, "y", methods="ridge", folds=3).candidates


def test_the_additive_model_finds_curves_in_a_wide_table():
    x = np.random.default_rng(0).normal(size=(1150, 1500))
    data = frame(x, x[:, 0] ** 2 + 2 * x[:, 700] + x[:, 1499] + np.random.default_rng(1).normal(0, 0.5, 1150))
    result = ms.additive(data[:150], "y")
    assert {"x1", "x701", "x1500"} <= set(result.selected)
    assert np.std(result.predict(data[150:]) - data["y"][150:]) < 0.9


@pytest.mark.parametrize("levels", [300, 700])
def test_the_additive_model_takes_a_factor_of_hundreds_of_levels(levels):
    rng = np.random.default_rng(0)
    level, x, effects = np.arange(2800) % levels, rng.normal(size=2800), rng.normal(size=levels)
    data = pd.DataFrame({"town": [f"t{k}" for k in level], "x": x, "y": rng.normal(np.abs(x) + effects[level], 0.3)})
    assert np.std(ms.additive(data, "y", folds=2).predict(data) - np.abs(x) - effects[level]) < 0.45


def test_a_short_table_is_offered_curves_and_takes_none_that_it_cannot_support():
    assert "additive" in ms.compare(table("mtcars"), "mpg", folds=3).candidates
    bends = [(ms.additive(frame(*simulate(seed, 25, 6)), "y").table["edf"] > 2.5).sum() for seed in range(10)]
    assert np.mean(bends) < 0.7


@pytest.mark.slow
def test_boosting_is_scored_on_the_same_folds_and_never_recommended(tmp_path):
    x, folds = np.random.default_rng(0).uniform(-1, 1, (450, 3)), np.arange(450) % 3
    data = frame(x, (x > -0.5).all(axis=1) * 5.0)
    [result, *_] = ms.analyse(data, "y", folds=folds, family="gaussian")
    trees = HistGradientBoostingRegressor(max_iter=50, max_leaf_nodes=6, min_samples_leaf=15).fit(
        x[folds > 0], data["y"][folds > 0]
    )
    assert result.assessments["boosting"].losses[0] == pytest.approx(
        np.mean((trees.predict(x[::3]) - data["y"][::3]) ** 2)
    )
    assert (result.table["method"][0], result.recommended != "boosting") == ("boosting", True)
    assert "Readability" in result.to_html()
    with pytest.raises(ms.InputError, match="yardstick"):
        result.result("boosting").save(tmp_path / "m.json")


@pytest.mark.parametrize(("kind", "options"), [("multinomial", {}), ("ordinal", {}), ("gamma", {"family": "gamma"})])
def test_boosting_takes_other_families_and_held_out_rows(kind, options):
    data = with_response(kind, rows=500)
    table = ms.compare(data[:400], "y", methods="boosting", folds=3, test=data[400:], **options).table.set_index(
        "method"
    )
    assert table.iloc[:, -1]["boosting"] < table.iloc[:, -1]["mean"]


@pytest.mark.parametrize("blur", [0, 1e-9, 1e-6])
def test_a_tall_summary_keeps_what_tells_nearly_aliased_columns_apart(blur):
    x, y = simulate(0, 9000, 40)
    x[:, 5], x[:, 7] = x[:, 0] + x[:, 1] + blur * x[:, 5], 3.0
    found = np.linalg.svd(summarise(x, y).root, compute_uv=False)
    expected = np.linalg.svd((both := np.column_stack([x, y])) - both.mean(axis=0), compute_uv=False)
    np.testing.assert_allclose(np.pad(found, (0, 41 - len(found))), expected, rtol=1e-4, atol=1e-11)


def test_a_log_model_reaches_the_highest_rows_that_it_fits():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(900, 1))
    data = frame(x, np.exp(2 + 0.4 * x[:, 0] + rng.normal(0, 0.01, 900)))
    assert ms.compare(data, "y", methods="ols-log", folds=3).predict(data).max() == pytest.approx(
        data["y"].max(), rel=0.03
    )


def test_boosting_is_not_recommended_even_where_nothing_else_may_be():
    assert (
        ms.compare(frame(*simulate(0, 30, 60)), "y", keep="x1", methods="boosting", folds=3).recommended != "boosting"
    )


def test_boosting_finds_the_one_column_that_matters_among_many():
    x = np.random.default_rng(0).normal(size=(90, 600))
    found = ms.compare(frame(x, 3 * x[:, 555]), "y", methods="boosting", folds=3).assessments["boosting"]
    assert found.r2 > 0.7
