import numpy as np
import pytest
from scipy.stats import chi2
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import modelsel as ms
from modelsel.methods.stepwise import Stepwise
from tests.support import codes, frame, simulate, table

LINES = "stepwise,ridge,pls"


@pytest.mark.parametrize(("effect", "fewest", "most"), [(0.0, 32, 40), (0.45, 0, 4)])
@pytest.mark.slow
def test_the_mean_alone_is_for_tables_without_signal(effect, fewest, most):
    recommended = []
    for seed in range(40):
        x, noise = simulate(seed, 100, 5, signals=0)
        found = ms.compare(x, effect * x[:, 0] + noise, methods="stepwise")
        recommended.append(found.recommended)
        if found.recommended != "mean":
            assert found.assessments[found.recommended].rmse <= 1.03 * found.assessments[found.best].rmse
    assert fewest <= recommended.count("mean") <= most


def test_a_weak_but_real_signal_gets_a_model():
    assert ms.compare(table("quine"), "Days", methods=LINES).recommended != "mean"


def test_of_models_that_predict_alike_the_one_with_fewest_terms_is_recommended():
    x, noise = simulate(0, 200, 2, signals=0)
    data, labels = frame(x, x[:, 0] + 0.08 * x[:, 1] + noise), np.arange(200) % 5
    short, long = (
        np.sqrt(
            np.mean(
                (data["y"] - cross_val_predict(LinearRegression(), own, data["y"], cv=PredefinedSplit(labels))) ** 2
            )
        )
        for own in (x[:, :1], x)
    )
    assert long < short < 1.02 * long
    found = ms.compare(data, models={"long": "y ~ x1 + x2", "short": "y ~ x1"}, folds=labels)
    assert [found.assessments[name].rmse for name in ("short", "long")] == pytest.approx([short, long])
    assert (found.best, found.recommended) == ("long", "short")


@pytest.fixture(scope="module")
def skewed():
    x, log_y = simulate(0, 4300, 4, signals=1, noise=0.6)
    return frame(x, np.exp(log_y))


def test_a_log_response_is_scored_and_predicted_in_its_own_units_without_bias(skewed, tmp_path):
    train, fresh, labels = skewed[:300], skewed[300:], np.arange(300) % 5
    found = ms.compare(train, "y", methods="ols-log", folds=labels)
    design, y, errors = np.column_stack([np.ones(300), train.drop(columns="y")]), train["y"].to_numpy(), []
    for held in labels == np.arange(5)[:, None]:
        fitted = np.exp(design @ np.linalg.lstsq(design[~held], np.log(y[~held]))[0])
        errors += list(y[held] - fitted[held] * np.mean(y[~held] / fitted[~held]))
    assert found.recommended == "ols-log"
    assert found.assessment.rmse == pytest.approx(np.sqrt(np.mean(np.square(errors))))
    predicted = ms.load_model(found.save(tmp_path / "m.json")).predict_interval(fresh, 0.9)
    assert predicted.columns.tolist() == ["prediction", "lower", "upper", "note"]
    assert (fresh["y"] / predicted["prediction"]).mean() == pytest.approx(1, abs=0.07)  # the median's would be 1.2
    assert predicted["lower"].min() > 0
    assert found.train_rmse == pytest.approx(np.sqrt(np.mean((y - found.predict(train)) ** 2)))
    assert "best straight line" in found.form_gain


def test_the_log_is_tried_only_for_a_positive_skewed_response(skewed):
    for y, is_tried in ((skewed["y"], True), (skewed["y"] - 1, False), (np.log(skewed["y"]) + 10, False)):
        found = ms.compare(skewed[["x1", "x2"]][:60], y[:60].to_numpy(), folds=3)
        assert ("lasso-log" in found.assessments) == is_tried
    with pytest.raises(ms.InputError, match="lasso-log needs a positive response"):
        ms.compare(skewed[:60].assign(y=skewed["y"] - 1), "y", methods="lasso-log")


def test_a_scaled_response_learns_from_the_training_rows_alone():
    data = frame(*simulate(0, 60, 3)).assign(t=np.arange(60))
    changed = data.assign(y=np.where(data["t"] < 45, data["y"], 100.0 + data["t"]))
    first, second = (ms.stepwise(d, "scale(y) ~ x1 + x2", time="t", train_fraction=0.75) for d in (data, changed))
    assert first.coefficients.tolist() == pytest.approx(second.coefficients.tolist())


def test_a_bug_in_a_method_is_raised_and_not_taken_for_a_failed_fold(monkeypatch):
    monkeypatch.setattr(Stepwise, "choose", lambda self, rows: np.ones(2) @ np.ones(3))
    with pytest.raises(ValueError, match="matmul") as raised:
        ms.compare(*simulate(0, 30, 3), methods="stepwise,ridge")
    assert not isinstance(raised.value, ms.InputError)


def test_a_small_holdouts_interval_is_chi_squared_at_best():
    data = frame(*simulate(0, 48, 2, signals=1))
    result = ms.stepwise(data[:40], "y")
    test = data[40:].assign(y=result.predict(data[40:]) + np.array([0.9, -1.1] * 4))
    rmse = np.sqrt(1.01)
    expected = rmse * np.sqrt(8 / chi2.ppf([0.975, 0.025], 8))
    assert ms.stepwise(data[:40], "y", test=test).assessment.interval == pytest.approx(expected)


def test_a_model_that_wins_every_fold_is_not_doubted():
    random = np.random.default_rng(0)
    x = np.append(random.normal(size=99), 300)[:, None]
    comparison = ms.compare(x, x[:, 0] + random.normal(0, 0.1, 100), methods=["stepwise"])
    assert comparison.table.set_index("method").loc["mean", "difference_low"] < 0
    assert "doubtful-gain" not in codes(comparison)
