import numpy as np
import pytest

import modelsel as ms
from tests.spectra import R_SPECTRA
from tests.support import R_EXTENDED, refit, simulate, table


@pytest.mark.parametrize("case", R_EXTENDED["components"], ids=lambda c: f"{c['data']} {c['method']} {c['scale']}")
def test_errors_equal_rs_pls_package(case):
    data = table(case["data"])
    analysis = ms.pcr if case["method"] == "svdpc" else ms.pls
    options = {"standardize": case["scale"], "max_components": len(case["cv_mse"]), "folds": np.arange(len(data)) % 5}
    result = analysis(data, "Fat" if "Fat" in data else "Fertility", **options)
    for column in ("train_mse", "cv_mse"):
        np.testing.assert_allclose(result.table[column][1:], case[column], rtol=1e-7)


@pytest.mark.parametrize("analysis", [ms.pls, ms.pcr])
@pytest.mark.parametrize("kind", ["random", "collinear", "duplicated"])
def test_all_components_give_least_squares(analysis, kind):
    x, y = simulate(0, 50, 8, kind=kind)
    assert analysis(x, y).table["train_mse"].iloc[-1] * 50 == pytest.approx(refit(x, y)[0])


def test_cross_validation_equals_plsrs_from_the_same_seed():
    options = {"standardize": False, "max_components": 15}
    sampled = ms.pls(table("tecator"), "Fat", rng="r", seed=1, **options)
    np.testing.assert_allclose(sampled.table["cv_mse"][1:], R_SPECTRA["cv_mse_of_sampled_folds"], rtol=1e-7)
    dealt = ms.pls(table("tecator"), "Fat", folds=ms.RSampler(1).sample(215, 215).argsort() % 10, **options)
    np.testing.assert_allclose(dealt.table["cv_mse"][1:], R_SPECTRA["cv_mse_of_its_own_folds"], rtol=1e-7)


def test_vip_t2_and_q_equal_those_from_rs_weights_and_scores():
    result = ms.pls(table("tecator"), "Fat", max_components=4)
    np.testing.assert_allclose(result.vip, R_SPECTRA["vip"], rtol=1e-7)
    np.testing.assert_allclose(result.distances.t2, R_SPECTRA["t2"], rtol=1e-7)
    np.testing.assert_allclose(result.distances.q, R_SPECTRA["q"], rtol=1e-7)
