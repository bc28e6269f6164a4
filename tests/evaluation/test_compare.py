import numpy as np
import pytest
from scipy import stats
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression

import modelsel as ms
from tests.support import codes, frame, simulate, table


@pytest.mark.long
def test_on_noise_the_baseline_is_recommended():
    results = [ms.compare(*simulate(seed, 60, 40, signals=0), seed=seed) for seed in range(20)]
    assert sum(result.recommended == "mean" for result in results) >= 18
    stepwise = results[0].table.set_index("method").loc["stepwise"]
    assert stepwise["tuning_rmse"] < 0.7 < 1.2 < stepwise["rmse"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_with_a_sparse_truth_a_sparse_method_is(seed):
    result = ms.compare(*simulate(seed, 100, 30))
    assert result.chosen.selector.selects_terms
    assert {"x1", "x2", "x3"} <= set(result.selected)
    assert len(result.selected) < 15


@pytest.mark.slow
def test_on_tecator_stepwise_flatters_itself_and_shrinkage_wins():
    scores = ms.compare(table("tecator"), "Fat", methods="stepwise,ridge,lasso,pls").table.set_index("method")
    assert scores.loc["stepwise", "tuning_rmse"] == pytest.approx(0.9, abs=0.1)
    assert scores.loc["stepwise", "rmse"] == pytest.approx(3, abs=0.4)
    assert scores.loc[["ridge", "lasso", "pls"], "rmse"].max() < scores.loc["stepwise", "rmse"]


def test_scores_equal_rerunning_each_procedure_by_hand():
    x, y = simulate(0, 60, 6)
    labels = np.arange(60) % 6
    scores = ms.compare(x, y, methods=["stepwise", "lasso"], folds=labels).table.set_index("method")
    losses = {}
    for name, analysis in (("stepwise", ms.stepwise), ("lasso", ms.lasso)):
        errors = np.empty(60)
        for held in labels == np.arange(6)[:, None]:
            errors[held] = y[held] - analysis(x[~held], y[~held], folds=labels[~held]).predict(x[held])
        losses[name] = np.bincount(labels, errors**2) / 10
        rmse = np.sqrt(np.mean(errors**2))
        assert scores.loc[name, ["rmse", "mae"]].tolist() == pytest.approx([rmse, np.abs(errors).mean()])
        assert scores.loc[name, "rmse_se"] == pytest.approx(
            np.sqrt((1 / 6 + 1 / 5) * losses[name].var(ddof=1)) / (2 * rmse)
        )
    best = scores.index[0]
    losses["mean"] = np.array([np.mean((y[labels == k] - y[labels != k].mean()) ** 2) for k in range(6)])
    paired = losses["mean"] / (2 * scores.loc["mean", "rmse"]) - losses[best] / (2 * scores.loc[best, "rmse"])
    margin = stats.t.ppf(0.975, 5) * np.sqrt(2 * (1 / 6 + 1 / 5) * paired.var(ddof=1))
    assert scores.loc["mean", "difference_high"] - scores.loc["mean", "difference"] == pytest.approx(margin)


def test_any_regressor_joins_and_can_win():
    x, _ = simulate(0, 150, 2, signals=1)
    y = np.abs(x[:, 0])
    methods = {"forest": RandomForestRegressor(10), "line": LinearRegression(), "lasso": "lasso"}
    result = ms.compare(x, y, methods=methods, folds=5)
    scores = result.table.set_index("method")["rmse"]
    assert scores["line"] == pytest.approx(scores["ols"])
    assert result.recommended == "forest"
    assert np.corrcoef(result.predict(x), y)[0, 1] > 0.95
    assert scores["forest"] == ms.compare(x, y, methods=methods, folds=5).table["rmse"][0]
    with pytest.raises(ms.InputError, match="cannot be saved"):
        result.save("never.json")


class Fussy(DummyRegressor):
    def fit(self, x, y):
        if 99 not in y:
            raise RuntimeError("no 99 here")
        return super().fit(x, y)


def test_a_method_that_fails_in_a_fold_is_reported():
    x, y = simulate(0, 40, 3)
    y[0] = 99
    result = ms.compare(x, y, methods=[Fussy()], wild="keep")
    row = next(row for row in result.to_dict()["table"] if row["method"] == "Fussy")
    assert (row["rmse"], row["failed_folds"]) == (None, 1)
    assert "failed in 1 of 10 folds" in " ".join(result.notes)
    assert "no 99 here" in " ".join(result.notes)


def test_test_rows_are_scored_and_their_copies_counted():
    data = frame(*simulate(0, 80, 3))
    result = ms.compare(data[:60], "y", methods="ridge", test=data[57:])
    assert "3 of the 23 held-out rows are copies" in " ".join(result.notes)
    expected = np.sqrt(np.mean((data["y"][57:] - ms.ridge(data[:60], "y").predict(data[57:])) ** 2))
    assert result.table.set_index("method").loc["ridge", "test_rmse"] == pytest.approx(expected)


@pytest.mark.slow
def test_any_number_of_jobs_gives_the_same_numbers():
    x, y = simulate(0, 60, 8)
    for analysis, options in ((ms.compare, {"repeats": 2}), (ms.stability, {"resamples": 12})):
        assert analysis(x, y, jobs=1, **options).to_dict() == analysis(x, y, jobs=3, **options).to_dict()


def test_one_predictor_is_compared_by_degree():
    result = ms.compare("polynomial", "y ~ x")
    assert {"mean", "ols", "degree"} <= set(result.assessments)
    assert result.assessments["degree"].rmse < result.assessments["ols"].rmse


def test_stability_separates_signal_from_noise_and_spreads_like_the_standard_error():
    x, y = simulate(0, 300, 8, signals=2)
    search = ms.stepwise(x, y, criterion="bic")
    found = ms.stability(x, y, method=search, resamples=200).table
    assert found["frequency"][:2].tolist() == [1, 1]
    assert found["frequency"][2:].mean() < 0.25
    np.testing.assert_allclose(found["sd"][:2], search.fit.bse[["x1", "x2"]], rtol=0.25)


def test_kept_terms_are_in_the_recommended_model_even_on_noise():
    assert "x1" in ms.compare(*simulate(0, 60, 4, signals=0), keep="x1").selected


def test_a_model_that_may_not_beat_the_mean_says_so(public):
    result = ms.compare(public / "as-saved" / "Home Market Value.xlsx", "Market Value")
    assert "Square Feet" in result.selected
    assert "doubtful-gain" in codes(result)


@pytest.mark.parametrize("columns", [10, 300])
def test_time_order_does_not_let_tiny_first_folds_decide(columns):
    x, y = simulate(0, 100, columns)
    scores = ms.compare(x, y, time=np.arange(100), methods="lasso,pcr", keep="x5").table.set_index("method")["rmse"]
    assert scores["lasso"] < 1.5 < scores["mean"]
    if columns == 300:
        assert np.isnan(scores["ols"])
        assert scores["pcr"] < 1.15 * scores["mean"]
        return
    # The first half only trains, and each later five rows are predicted from all before them.
    design = np.column_stack([np.ones(100), x])
    errors = [y[t : t + 5] - design[t : t + 5] @ np.linalg.lstsq(design[:t], y[:t])[0] for t in range(50, 100, 5)]
    assert scores["ols"] == pytest.approx(np.sqrt(np.mean(np.square(errors))))
    assert scores["pcr"] < 1.5
