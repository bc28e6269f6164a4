import numpy as np
import pytest

import modelsel as ms
from tests.support import R_EXTENDED, R, table


def assert_same_curve(result, case):
    for column in ("lambda", "cv_mse", "cv_se"):
        np.testing.assert_allclose(result.table[column], case[column], rtol=1e-8)


@pytest.mark.parametrize("case", R["glmnet"], ids=lambda case: f"{case['data'][:7]} alpha {case['alpha']}")
def test_output_equals_glmnet(case):
    response = "Fertility" if case["data"] == "swiss" else "Fat"
    result = ms.elastic_net(table(case["data"]), response, l1_ratio=case["alpha"], folds=case["folds"], solver="glmnet")
    assert_same_curve(result, case)
    assert result.table["nonzero"].tolist() == case["nonzero"]
    assert result.choice.glmnet_passes == case["passes"]
    assert (result.lambda_min, result.lambda_1se) == pytest.approx((case["lambda_min"], case["lambda_1se"]), rel=1e-8)
    np.testing.assert_allclose(
        result.path.iloc[np.array(case["coefficients_at_index"]) - 1], case["coefficients"], atol=1e-8
    )


@pytest.mark.parametrize("case", R_EXTENDED["glmnet"], ids=lambda case: case["label"])
def test_options_equal_glmnet(case):
    options = {
        "weights": {"weights": np.arange(47) % 4 + 1, "l1_ratio": 0.5},
        "unstandardised": {"standardize": False},
        "given lambdas": {"lambdas": [3, 1, 0.1]},
        "small folds": {},
    }[case["label"]]
    result = ms.elastic_net(
        table("swiss"), "Fertility", folds=case["folds"], solver="glmnet", **{"l1_ratio": 1} | options
    )
    assert_same_curve(result, case)
    np.testing.assert_allclose(result.path, case["coefficients"], atol=1e-8)


def test_a_holdout_and_then_folds_from_one_seed_equal_r():
    result = ms.lasso(table("swiss"), "Fertility", train_fraction=0.8, seed=3, rng="r", solver="glmnet")
    np.testing.assert_allclose(result.table["cv_mse"], R_EXTENDED["split_then_cv"], rtol=1e-8)
