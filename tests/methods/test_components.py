import numpy as np
import pytest

import modelsel as ms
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
