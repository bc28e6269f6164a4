import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, signal, stats

from modelsel.numerics.linear.shrinkage import PrincipalAxes, Shrinkage
from modelsel.numerics.treatments import DERIVATIVES, TREATMENTS, default_window, treat
from tests.spectra import R_SPECTRA
from tests.support import table


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(7, 2500))
def test_treatments_equal_scipys_for_any_number_of_channels(channels):
    spectra, window = np.random.default_rng(channels).normal(size=(3, channels)).cumsum(1), default_window(channels)
    expected = {name: signal.savgol_filter(spectra, window, 2, order) for name, order in DERIVATIVES.items()}
    expected |= {"detrend": signal.detrend(spectra), "snv": stats.zscore(spectra, axis=1, ddof=1)}
    for name, values in expected.items():
        np.testing.assert_allclose(treat(spectra, [name], window)[0], values, atol=1e-9)


def test_scatter_correction_of_a_new_spectrum_equals_rs():
    spectra = table("tecator").filter(like="Channel").to_numpy()
    reference = treat(spectra[:172], ["msc"], 7)[1]
    np.testing.assert_allclose(treat(spectra[[199]], ["msc"], 7, reference)[0][0], R_SPECTRA["msc_of_row_200"], 1e-10)


@pytest.mark.parametrize("name", TREATMENTS)
def test_a_flat_or_incomplete_spectrum_spoils_no_other(name):
    spectra = np.vstack([np.sin(np.arange(30.0)), np.full(30, 0.1), np.r_[np.nan, np.ones(29)]])
    treated = treat(spectra, [name], 7, np.cos(np.arange(30.0)))[0]
    assert np.isfinite(treated[0]).all()
    assert np.ptp(treated[1]) < 1e-15
    assert np.isnan(treated[2]).any()


def test_the_reml_fit_equals_mgcvs():
    swiss, expected = table("swiss").to_numpy(), R_SPECTRA["reml"]
    ridge = Shrinkage(np.ones((47, 1)), stats.zscore(swiss[:, 1:], ddof=1).__getitem__, swiss[:, 0])
    best = optimize.minimize_scalar(lambda log: ridge.scores(np.exp([log]), 0.0)[0][0])
    penalty = np.exp([best.x])
    assert penalty[0] == pytest.approx(expected["penalty"], rel=1e-5)
    assert ridge.degrees_of_freedom(penalty)[0] == pytest.approx(expected["df"], rel=1e-6)
    np.testing.assert_allclose(np.vstack(ridge.solve(penalty))[:, 0], expected["coefficients"], rtol=1e-6)


@pytest.mark.parametrize("cells", [20, 1000])
@pytest.mark.parametrize("columns", [4, 12, 40])
def test_leave_one_out_equals_refitting(monkeypatch, columns, cells):
    monkeypatch.setattr("modelsel.numerics.arrays.CHUNK_CELLS", cells)
    rng = np.random.default_rng(columns)
    fixed, features, y = rng.normal(size=(14, 2)), rng.normal(size=(14, columns)), rng.normal(size=14)
    ridge, x = Shrinkage(fixed, features.__getitem__, y), np.hstack([fixed, features])
    penalties = ridge.penalties()[::6]
    for penalty, found in zip(penalties, ridge.scores(penalties, 0.0)[1], strict=True):
        prior = np.sqrt(penalty) * np.eye(columns + 2)[2:]
        rows, target = np.vstack([x, prior]), np.r_[y, np.zeros(columns)]
        fits = [np.linalg.lstsq(np.delete(rows, i, 0), np.delete(target, i), rcond=None)[0] for i in range(14)]
        assert found == pytest.approx(np.mean((y - np.sum(x * fits, axis=1)) ** 2), rel=1e-7)


@pytest.mark.parametrize("shape", [(30, 8), (8, 30)])
def test_a_weight_in_the_components_is_a_repeated_row(shape):
    x, counts = np.random.default_rng(0).normal(size=shape), np.arange(shape[0]) % 3 + 1
    axes, repeated = PrincipalAxes.of(x, counts * 1.0), np.repeat(x, counts, axis=0)
    values = np.linalg.svd(repeated - repeated.mean(axis=0), compute_uv=False)[: min(shape[0] - 1, shape[1])]
    np.testing.assert_allclose(axes.spreads, values / np.sqrt(counts.sum()))
    np.testing.assert_allclose(np.cov(axes.scores(repeated).T, ddof=0), np.eye(len(values)), atol=1e-12)
