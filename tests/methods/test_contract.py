"""What every selector promises. A new entry in METHODS is covered without a change here."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from modelsel.evaluation.candidates import METHODS
from modelsel.methods.preparing import prepare
from modelsel.options import Options, Request
from modelsel.study.candidate import Candidate
from tests.support import frame, simulate

# spectral refuses these tables, and test_spectral.py holds it to the same promises on spectra.
pytestmark = pytest.mark.parametrize("name", [name for name in METHODS if name != "spectral"])


def select(name, data, response="y", **options):
    return Candidate(METHODS[name]).run(prepare(data, Request(response, Options(**options))))


@pytest.fixture
def data():
    return frame(*simulate(0, 60, 5)).assign(kind=list("abc") * 20)


def test_the_fit_the_predictions_and_the_saved_model_agree(name, data, tmp_path):
    result = select(name, data, "y ~ x1 + x2 * kind + poly(x3, 2) + x4", weights=np.arange(60) % 3 + 1)
    predictions = result.predict(data)
    assert type(result.fit).__module__.startswith("statsmodels.")
    np.testing.assert_allclose(result.fit.fittedvalues, predictions, atol=1e-10)
    np.testing.assert_array_equal(ms.load_model(result.save(tmp_path / "m.json")).predict(data), predictions)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(result)).predict(data), predictions)
    assert result.rss == pytest.approx(np.sum((np.arange(60) % 3 + 1) * (data["y"] - predictions) ** 2))


def test_coefficients_are_in_the_datas_units(name, data):
    data = data.drop(columns="kind") * [10, 0.1, 1, 5, 1, 3] + 7
    result = select(name, data)
    columns = data.assign(Intercept=1.0, **{f"x1^{power}": data["x1"] ** power for power in range(2, 9)})
    np.testing.assert_allclose(columns[result.coefficients.index] @ result.coefficients, result.predict(data))


def test_a_run_repeats_and_leaves_the_data_alone(name, data):
    before = data.copy()
    first, second = (json.dumps(select(name, data).to_dict(), allow_nan=False) for _ in range(2))
    assert first == second
    pd.testing.assert_frame_equal(data, before)


def test_rescaling_and_reordering_columns_changes_no_prediction(name, data):
    changed = data.assign(x1=data["x1"] * 1e6 + 3e6, x3=data["x3"] * -1e-6)[["x1", "kind", "x5", "y", "x3", "x4", "x2"]]
    np.testing.assert_allclose(select(name, changed).predict(changed), select(name, data).predict(data), atol=1e-7)


def test_the_size_of_the_weights_does_not_matter(name, data):
    weights = np.arange(60) % 3 + 1.0
    first, second = (select(name, data, weights=weights * size).predict(data) for size in (1, 1000))
    np.testing.assert_allclose(first, second, atol=1e-8)


def test_held_out_rows_play_no_part(name, data):
    first, second = (select(name, data[:45], test=test) for test in (data[45:], data[45:].assign(y=0.0)))
    pd.testing.assert_series_equal(first.coefficients, second.coefficients)
    assert first.test.rmse == pytest.approx(np.sqrt(np.mean((data["y"][45:] - first.predict(data[45:])) ** 2)))


def test_kept_terms_are_in_the_model(name, data):
    assert ({"x5", "kind"} <= set(select(name, data, keep=["x5", "kind"]).selected)) == (name != "mean")


@pytest.mark.parametrize(
    "case", ["noise", "perfect", "one", "wide", "tiny", "duplicated", "all kept", "origin", "flag"]
)
def test_awkward_tables_give_finite_answers_or_a_clear_refusal(name, case):
    shape = {"one": (30, 1), "wide": (12, 30), "tiny": (4, 1), "flag": (12, 1)}.get(case, (30, 5))
    options = {"signals": 0 if case == "noise" else 1, "noise": 0 if case == "perfect" else 1}
    data = frame(*simulate(1, *shape, kind="duplicated" if case == "duplicated" else "random", **options))
    if case == "flag":  # constant in one training fold
        data["x1"] = np.arange(12) == 0
    arguments = (name, data, "y ~ . - 1" if case == "origin" else "y")
    refused = {"wide": ("ols", "fit", "robust"), "origin": ("degree", "additive"), "flag": ("degree",)}
    if name in refused.get(case, ()):
        with pytest.raises(ms.InputError):
            select(*arguments)
        return
    result = select(*arguments, keep="*" if case == "all kept" else None)
    assert np.isfinite([*result.coefficients, *result.predict(data), *result.diagnostics.standardised]).all()
    np.testing.assert_allclose(result.fit.fittedvalues, result.predict(data), atol=1e-7)
    assert not result.assessment.failures
    assert "nan" not in f"{result.headline} {result.verdict}".split()
