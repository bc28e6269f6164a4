import json
import pickle

import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from modelsel.evaluation.candidates import suitable
from modelsel.methods.preparing import prepare
from modelsel.options import Options, Request
from tests.spectra import mixtures, rmse
from tests.support import frame, simulate, table

shapes = pytest.mark.parametrize("bend", [0, 2], ids=["line", "curve"])


@pytest.fixture(scope="module")
def meat():
    return ms.spectral(table("tecator")[:172], "Fat", test=table("tecator")[172:])


@pytest.mark.slow
def test_tecators_fat_is_predicted_far_better_than_by_a_line(meat):
    assert meat.quadratic
    assert rmse(meat, table("tecator")[172:], "Fat") == pytest.approx(meat.checks["rmsep"])
    assert meat.checks["rmsep"] <= 0.65
    assert ms.spectral(table("tecator"), "Fat").assessment.rmse <= 0.70


@pytest.mark.slow
def test_the_checks_follow_their_definitions(meat):
    held_out = table("tecator")[172:]
    assert meat.checks["bias"] == pytest.approx(np.mean(meat.predict(held_out) - held_out["Fat"]))
    assert meat.checks["rpd"] == pytest.approx(held_out["Fat"].std() / rmse(meat, held_out, "Fat"))


def test_a_strange_spectrum_is_flagged_and_does_not_explode(meat):
    spectrum, rng = table("tecator").filter(like="Channel").iloc[0], np.random.default_rng(0)
    strange = [spectrum * 1e6, spectrum[::-1], spectrum * 0, spectrum + rng.normal(size=100), rng.normal(size=100)]
    found = meat.predict_interval(pd.DataFrame(np.array(strange), columns=spectrum.index))
    assert found["prediction"].between(-100, 200).all()
    assert found["note"].str.len().all()


@pytest.mark.slow
def test_a_linear_relation_costs_nothing_against_pls_and_ridge():
    tables = [mixtures(seed, 260, 400, noise) for seed, noise in enumerate([0.002, 0.02, 0.1] * 2)]
    fits = [[method(data[:60], "y") for method in (ms.spectral, ms.pls, ms.ridge)] for data in tables]
    errors = np.log([[rmse(fit, data[60:]) for fit in own] for own, data in zip(fits, tables, strict=True)])
    ours, *theirs = np.exp(errors.mean(axis=0))
    assert ours <= 1.05 * min(theirs)
    assert not any(own[0].quadratic for own in fits)


@shapes
@pytest.mark.slow
def test_the_fit_the_predictions_and_the_saved_model_agree(bend, tmp_path):
    data = mixtures(1, bend=bend).assign(kind=list("abc") * 20, PC1=np.arange(60.0) % 7)
    weights = np.arange(60) % 3 + 1.0
    result = ms.spectral(data, "y", weights=weights, keep=["kind", "nm910"])
    predictions = result.predict(data)
    assert result.quadratic == bool(bend)
    assert {"kind", "nm910"} <= set(result.selected)
    np.testing.assert_allclose(result.fit.fittedvalues, predictions, atol=1e-10)
    np.testing.assert_allclose(ms.load_model(result.save(tmp_path / "m.json")).predict(data), predictions, atol=1e-12)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(result)).predict(data), predictions)
    # What goes unpenalised is uncorrelated with the residuals.
    free = pd.get_dummies(data["kind"], dtype=float).assign(channel=result.spectra["nm910"])
    np.testing.assert_allclose((weights * (data["y"] - predictions)) @ free, 0, atol=1e-8)
    assert {"preprocess", "components", "quadratic"} <= json.loads(json.dumps(result.to_dict(), allow_nan=False)).keys()


@shapes
def test_units_order_copies_and_the_size_of_weights_change_no_prediction(bend):
    data = mixtures(2, bend=bend)
    expected, channels = ms.spectral(data, "y").predict(data), data.columns[:-1]
    for changed in (data[data.columns[::-1]], data[sorted(data, key=lambda name: name[::-1])]):
        np.testing.assert_allclose(ms.spectral(changed, "y").predict(changed), expected, atol=1e-7)
    scaled = (data[channels] * 1e-40).assign(y=data["y"])
    np.testing.assert_allclose(ms.spectral(scaled, "y", weights=np.full(60, 1e3)).predict(scaled), expected, atol=1e-7)
    np.testing.assert_allclose(ms.spectral(pd.concat([data, data]), "y").predict(data), expected, atol=1e-7)


@shapes
def test_held_out_rows_play_no_part(bend):
    data = mixtures(3, bend=bend)
    first, second = (ms.spectral(data[:45], "y", test=test) for test in (data[45:], data[45:] * 3))
    pd.testing.assert_series_equal(first.coefficients, second.coefficients)
    assert first.test.rmse == pytest.approx(rmse(first, data[45:]))


def test_other_predictors_are_used_if_they_matter_and_harmless_if_not():
    data, rng = mixtures(4, 260), np.random.default_rng(0)
    alone = rmse(ms.spectral(data[:60], "y"), data[60:])
    data = data.assign(**{letter: rng.normal(size=260) * 1e3 for letter in "abcdefgh"})
    assert rmse(ms.spectral(data[:60], "y"), data[60:]) < 1.05 * alone
    data = data.assign(site=list("uv") * 130, y=data["y"] + data["a"] / 1e3 + np.arange(260) % 2)
    assert rmse(ms.spectral(data[:60], "y"), data[60:]) < 1.3 * alone


def test_replicate_scans_do_not_flatter_the_tuning():
    samples = mixtures(5, 240, noise=0.01, error=0.1)
    scans = samples[:40].loc[np.arange(120) // 3].reset_index(names="sample")
    scans.iloc[:, 1:-1] += np.random.default_rng(0).normal(0, 1e-4, (120, 40))
    result = ms.spectral(scans, "y", group="sample")
    assert result.tuning_rmse > 0.07
    assert rmse(result, samples[40:]) < 0.14


def test_a_series_is_tuned_and_assessed_in_time_order():
    data = mixtures(6, 80).assign(day=np.arange(80))
    assert ms.spectral(data, "y", time="day", folds=3).assessment.rmse < 0.05


@pytest.mark.parametrize("case", ["noise", "perfect", "few rows", "one spectrum", "two spectra"])
def test_awkward_spectra_give_finite_answers(case):
    data = mixtures(7, 10 if case == "few rows" else 24, 20, *([0, 0] if case == "perfect" else []))
    if case == "noise":
        data["y"] = np.random.default_rng(0).normal(size=24)
    if "spectr" in case:  # a fold then has no variation, or next to none
        data.iloc[1 if case == "one spectrum" else 12 :, :-1] = data.iloc[-1, :-1].to_numpy()
        data.iloc[: 1 if case == "one spectrum" else 12, :-1] = data.iloc[0, :-1].to_numpy()
    result = ms.spectral(data, "y", folds=3)
    assert np.isfinite([*result.coefficients, *result.predict(data), result.assessment.rmse]).all()
    assert result.is_perfect or case != "perfect" or result.train_rmse < 1e-4


def joins(data):
    return "spectral" in [candidate.name for candidate in suitable(prepare(data, Request("y", Options())))[0]]


@pytest.mark.parametrize("name", ["{}", "{} cm-1", "X{}.5", "run2_{}"])
@pytest.mark.parametrize("noise", [0, 0.3])
def test_it_joins_a_comparison_on_spectra(name, noise):
    data = mixtures(8, 40, 300, noise).set_axis([*(name.format(4000 - 4 * j) for j in range(300)), "y"], axis=1)
    assert joins(data.assign(heat=np.arange(40.0) % 9 * 100, site=list("ab") * 20))


@pytest.mark.parametrize("kind", ["independent", "all alike", "loosely chained", "shuffled", "few"])
def test_it_is_left_out_and_refused_elsewhere(kind):
    x, y = simulate(0, 80, 10 if kind == "few" else 60)
    if kind == "all alike":
        x = x + 5 * y[:, None]
    if kind == "loosely chained":
        x = x + np.roll(x, 1, axis=1)
    if kind == "shuffled":
        x = np.random.default_rng(0).permutation(mixtures(0, 80, 60).to_numpy()[:, :-1], axis=1)
    assert not joins(frame(x, y))
    with pytest.raises(ms.InputError, match="needs spectra"):
        ms.compare(frame(x, y), "y", methods="spectral")


@pytest.mark.parametrize(
    ("rows", "formula", "reason"),
    [(9, "y ~ .", "10 rows"), (30, "y ~ . - 1", "intercept"), (30, "y ~ . + exp(nm900)", "channel")],
)
def test_what_it_cannot_fit_is_refused(rows, formula, reason):
    with pytest.raises(ms.InputError, match=reason):
        ms.spectral(mixtures(0, rows), formula)


@shapes
def test_a_line_is_recommended_when_it_does_as_well(bend):
    comparison = ms.compare(mixtures(9, 100, bend=bend, error=0.06), "y", methods="ridge,pls,spectral", folds=5)
    assert (comparison.recommended == "spectral") == bool(bend)


def test_an_odd_spectrum_stands_out_and_ordinary_ones_do_not():
    data = mixtures(10, 200)
    data.iloc[7, 20] += 0.08
    found = ms.spectral(data, "y").distances
    assert np.maximum(found.q / found.q_limit, found.t2 / found.t2_limit).argmax() == 7
    assert found.outlying[7]
    assert found.outlying.mean() < 0.04


def test_a_gap_in_a_spectrum_is_filled_before_it_is_treated():
    data = mixtures(11, 120, bend=2)
    holed = data.copy()
    for row in range(0, 120, 6):
        holed.iloc[row, row % 37] = np.nan
    result = ms.spectral(holed[:80], "y", preprocess="d1", folds=3)
    assert result.n == 80
    assert rmse(result, holed[80:]) < 1.2 * rmse(ms.spectral(data[:80], "y", preprocess="d1"), data[80:])
