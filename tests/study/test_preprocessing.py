import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats
from sklearn.neighbors import KNeighborsRegressor

import modelsel as ms
from tests.spectra import R_SPECTRA, mixtures, rmse
from tests.support import table


def scattered(rows):
    """Spectra on a high, sloping background, each multiplied by a path length that says nothing about y."""
    data, lengths = mixtures(0, rows, 24), np.random.default_rng(1).lognormal(0, 0.4, (rows, 1))
    data.iloc[:, :-1] = (data.iloc[:, :-1] + np.linspace(0, 30, 24)) * lengths
    return data


@pytest.mark.parametrize("method", [ms.pls, ms.ridge, ms.stepwise, ms.spectral])
def test_named_steps_equal_treating_the_table_with_scipy(method, tmp_path):
    data = mixtures(0, 80, 24).assign(heat=np.arange(80.0) % 5)
    by_hand = data.copy()
    by_hand.iloc[:, :24] = stats.zscore(signal.savgol_filter(data.iloc[:, :24], 7, 2, 1), axis=1, ddof=1)
    result = method(data[:60], "y", preprocess="d1,snv", test=data[60:], folds=3)
    expected = method(by_hand[:60], "y", preprocess="none", folds=3)
    saved = ms.load_model(result.save(tmp_path / "m.json"))
    np.testing.assert_allclose(saved.predict(data[60:]), expected.predict(by_hand[60:]), atol=1e-7)
    assert result.test.rmse == pytest.approx(rmse(expected, by_hand[60:]))
    assert result.to_dict()["preprocess"] == ["d1", "snv"]


def test_scatter_correction_is_learnt_in_each_fold_as_rs_crossval_does():
    data, options = table("tecator"), {"preprocess": "msc", "standardize": False, "max_components": 10}
    result = ms.pls(data, "Fat", folds=np.arange(215) % 5, **options)
    np.testing.assert_allclose(result.table["cv_mse"][1:], R_SPECTRA["msc_cv_mse"], rtol=1e-7)
    errors = ms.pls(data[:172], "Fat", test=data[172:], **options).table["test_mse"]
    assert errors[10] == pytest.approx(np.mean((data["Fat"][172:] - R_SPECTRA["msc_predictions"]) ** 2), rel=1e-8)


@pytest.mark.parametrize("method", [ms.pls, ms.stepwise])
def test_auto_finds_the_treatment_that_removes_the_scatter(method):
    data = scattered(200)
    result = method(data[:80], "y", preprocess="auto", test=data[80:], folds=3)
    assert {"snv", "msc"}.intersection(result.preprocess)
    assert result.test.rmse == pytest.approx(rmse(result, data[80:]))
    assert result.test.rmse < 0.7 * rmse(method(data[:80], "y", folds=3), data[80:])
    assert "preprocess='auto'" in result.call
    assert "compare" not in result.call


def test_auto_does_not_trust_a_training_error():
    methods = {"nearest": KNeighborsRegressor(1)}
    result = ms.compare(scattered(40), "y", methods=methods, preprocess="auto", folds=2).result("nearest")
    assert {"snv", "msc"}.intersection(result.preprocess)


def test_auto_is_tuned_again_in_each_outer_fold():
    data, folds = scattered(45), np.arange(45) % 3
    fits = [ms.pls(data[folds != k], "y", preprocess="auto", folds=folds[folds != k]) for k in range(3)]
    predictions = pd.concat(fit.predict(data[folds == k]) for k, fit in enumerate(fits))
    np.testing.assert_allclose(ms.pls(data, "y", preprocess="auto", folds=folds).assessment.predicted, predictions)


@pytest.mark.parametrize("steps", ["sg", "snv,snv", "auto,d1", "", 3])
def test_unknown_steps_are_refused(steps):
    with pytest.raises(ms.InputError, match=r"preprocess.* takes none, auto, or some of snv"):
        ms.pls(mixtures(0), "y", preprocess=steps)


def test_the_flag_is_refused_where_it_cannot_apply():
    with pytest.raises(ms.InputError, match=r"preprocess.* needs spectra"):
        ms.ridge(table("mtcars"), "mpg", preprocess="snv")
    with pytest.raises(ms.InputError, match="preprocess"):
        ms.ridge(mixtures(0), "y", preprocess="snv", out_of_core=True)
