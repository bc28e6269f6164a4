"""What every declared method promises in each of its families, with any rows, and as a command and a function."""

import inspect
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import modelsel as ms
from modelsel.catalogue import BY_COMMAND, CATALOGUE
from modelsel.evaluation.candidates import METHODS
from modelsel.families import FAMILIES
from modelsel.methods.preparing import prepare
from modelsel.options import Options, Request
from modelsel.study.candidate import Candidate
from tests.support import codes, frame, simulate

ROWS = 150


def rows_for(name, family="gaussian"):
    rng = np.random.default_rng(0)
    x = simulate(0, ROWS, 3)[0]
    eta = x[:, 0] + x[:, 1] / 2
    if name == "spectral":
        bands = np.exp(-(((np.arange(40) - np.array([[10], [20], [30]])) / 8) ** 2))
        x = 5 + x @ bands + rng.normal(size=(ROWS, 40)) / 1000
    y = {
        "gaussian": rng.normal(eta),
        "binomial": np.where(rng.logistic(eta) > 0, "yes", "no"),
        "poisson": rng.poisson(np.exp(1 + eta / 2)),
        "negbin": rng.poisson(np.exp(1 + eta / 2) * rng.gamma(2, 0.5, ROWS)),
    }[family]
    return frame(x, y)


def select(name, data, **options):
    return Candidate(METHODS[name]).run(prepare(data, Request("y", Options(**options))))


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson", "negbin"])
@pytest.mark.parametrize("name", METHODS)
def test_a_family_is_served_whole_or_refused_by_name(name, family, tmp_path):
    data = rows_for(name, family)
    options = {"family": family, "folds": 3, "weights": np.arange(ROWS) % 2 + 1, "group": np.arange(ROWS) // 3}
    if not issubclass(FAMILIES[family], METHODS[name].families):
        with pytest.raises(ms.InputError, match=f"{name} is for the .* family"):
            select(name, data, **options)
        return
    result = select(name, data, **options)
    found, saved = result.assessment, ms.load_model(result.save(tmp_path / "m.json"))
    assert found.score == pytest.approx(found.baseline) if name == "mean" else found.score < found.baseline
    pd.testing.assert_frame_equal(saved.predict_interval(data), result.predict_interval(data))
    np.testing.assert_allclose(result.fit.predict(data), result.predict(data), rtol=1e-7, atol=1e-9)
    assert (result.to_dict()["family"], result.to_dict()["metric"]) == (family, found.metric.name)


@pytest.mark.parametrize("name", METHODS)
def test_a_clear_linear_signal_is_predicted_as_by_weighted_least_squares(name):
    """Within a few standard errors of a fitted value, which leaves room for shrinkage. The light rows are biased, so
    that a fit without the weights is far outside."""
    x, weights = simulate(0, ROWS, 3)[0], np.where(np.arange(ROWS) % 2, 1.0, 0.01)
    y = x @ [1, 0.5, -1] + np.random.default_rng(1).normal(size=ROWS) / 20 + 0.5 * (weights < 1)
    data, columns = rows_for(name).assign(y=y), sm.add_constant(x)[:, : 1 if name == "mean" else None]
    expected = sm.WLS(y[:120], columns[:120], weights[:120]).fit().get_prediction(columns[120:])
    found = select(name, data[:120], weights=weights[:120], folds=3).predict(data[120:])
    assert np.sqrt(np.mean(((found - expected.predicted_mean) / expected.se_mean) ** 2)) < (
        1e-9 if name == "mean" else 2
    )


@pytest.mark.parametrize(
    ("name", "family"),
    [
        (name, family)
        for name in METHODS
        for family in ("gaussian", "binomial")
        if issubclass(FAMILIES[family], METHODS[name].families)
    ],
)
def test_gaps_are_filled_from_the_training_rows_alone(name, family, tmp_path):
    """`z` is unrelated to the other predictors, so its gaps get its mean, which the first fold would raise."""
    rng, labels = np.random.default_rng(2), np.arange(ROWS) % 3
    data, z = rows_for(name), rng.normal(size=ROWS) + (labels == 0)
    data = data.assign(z=np.where(np.arange(ROWS) % 7, z, np.nan), y=data["y"] + z)
    data["y"] = data["y"] > 0 if family == "binomial" else data["y"]
    train, held = data[labels > 0], data[labels == 0]
    whole = select(name, data, missing="fill", folds=labels)
    alone = select(name, train, missing="fill", folds=labels[labels > 0])
    assert (whole.n, "z" in whole.selected, "filled" in codes(whole)) == (ROWS, name != "mean", True)
    expected = alone.predict(held.fillna({"z": train["z"].mean()}))
    np.testing.assert_allclose(whole.assessment.predicted[: len(held)], expected, atol=1e-6)
    np.testing.assert_allclose(ms.load_model(alone.save(tmp_path / "m.json")).predict(held), expected, atol=1e-12)


@pytest.mark.parametrize("name", METHODS)
def test_in_time_order_no_row_is_predicted_from_a_later_one(name):
    data = rows_for(name)
    changed = data.assign(y=np.where(data.index < ROWS - 5, data["y"], 50.0))
    first, second = (select(name, rows, time=np.arange(ROWS), folds=3).assessment for rows in (data, changed))
    np.testing.assert_array_equal(first.predicted, second.predicted)


@pytest.mark.parametrize(("x_size", "y_size"), [(1e140, 1), (1e-140, 1), (1, 1e140), (1, 1e-140), (1e-120, 1e120)])
@pytest.mark.parametrize("name", METHODS)
def test_extreme_units_change_no_prediction(name, x_size, y_size):
    data = rows_for(name)
    scaled = (data * x_size).assign(y=data["y"] * y_size)
    plain, extreme = (select(name, rows, folds=3) for rows in (data, scaled))
    if name == "enet" and y_size != 1:  # its two penalties are in different units of the response
        assert extreme.assessment.rmse < 1.1 * extreme.assessment.baseline
        return
    wanted = ["prediction", "lower", "upper"]
    expected = plain.predict_interval(data)[wanted]
    np.testing.assert_allclose(extreme.predict_interval(scaled)[wanted] / y_size, expected, atol=1e-3)
    assert np.divide(extreme.assessment.interval, y_size) == pytest.approx(plain.assessment.interval, rel=1e-3)
    assert extreme.to_dict()["selected"] == plain.selected


@pytest.mark.parametrize("size", [1e160, 1e-170])
def test_units_whose_squares_floating_point_cannot_hold_are_refused(size):
    data = rows_for("ridge")
    with pytest.raises(ms.InputError, match=r"'x1'.*Rescale it"):
        ms.ridge(data.assign(x1=data["x1"] * size), "y")


@pytest.mark.parametrize("entry", CATALOGUE, ids=lambda entry: entry.command)
def test_each_option_is_a_keyword_and_a_flag(entry, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    declared = [own.name for kind in (entry.load(), Options) for own in fields(kind) if "flag" in own.metadata]
    function, shown = getattr(ms, entry.function), cli(entry.command, "--help").out.replace("--no-", "--")
    assert list(inspect.signature(function).parameters) == ["data", "response", *declared]
    assert [name for name in declared if f"--{name.replace('_', '-').removesuffix('s')}" not in shown] == []
    assert BY_COMMAND[entry.load().name] == entry
    with pytest.raises(TypeError, match="colour"):
        function("longley", "Employed", colour=1)


def test_an_error_names_the_keyword_in_python_and_the_flag_in_a_terminal(cli):
    with pytest.raises(ms.InputError, match=r"^`train_fraction` must lie"):
        ms.ridge("longley", "Employed", train_fraction=2)
    assert cli("ridge", "longley", "-y", "Employed", "--train-fraction", 2).err.startswith("Error: --train-fraction")
    with pytest.raises(ms.InputError, match="--odd"):
        ms.ridge("longley", "--odd")
