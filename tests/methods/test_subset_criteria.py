from itertools import combinations

import numpy as np
import pytest
import statsmodels.formula.api as smf

import modelsel as ms
from tests.methods.stated.cases import R, data_of
from tests.support import frame, simulate


@pytest.mark.parametrize("case", R["subsets"])
def test_cp_adjusted_r2_and_bic_equal_those_of_leaps(case):
    table = ms.best_subset(data_of("swiss"), "Fertility", exclude="w", weights=case["weights"], folds=2).table
    for name in ("cp", "adj_r2", "bic"):
        np.testing.assert_allclose(table[name], case[name])


@pytest.mark.parametrize("folds", [np.arange(25) % 4, "loo"])
def test_the_search_is_redone_in_each_fold(folds):
    x, y = simulate(3, 25, 4, signals=1)
    labels, errors = np.arange(25) if isinstance(folds, str) else folds, np.zeros((4, 25))
    for size in range(1, 5):
        for fold in set(labels):
            train, fits = labels != fold, []
            for columns in combinations(range(4), size):
                design = np.column_stack([np.ones(25), x[:, columns]])
                fits.append(y - design @ np.linalg.lstsq(design[train], y[train])[0])
            errors[size - 1, ~train] = min(fits, key=lambda residuals: residuals[train] @ residuals[train])[~train]
    np.testing.assert_allclose(ms.best_subset(x, y, folds=folds).table["cv_mse"], np.mean(errors**2, axis=1))


def test_a_wide_table_has_no_cp():
    table = ms.best_subset(frame(*simulate(0, 12, 15)), "y", max_size=3, folds=3).table
    assert table["cp"].isna().all()
    assert table[["adj_r2", "bic", "cv_mse"]].notna().all(axis=None)


def test_a_yes_no_response_has_rs_bic_and_a_log_loss():
    births, folds = data_of("births"), np.arange(189) % 3
    full = ms.best_subset(births, "low ~ lwt + smoke", folds=folds).table.iloc[-1]
    comparison = ms.compare(births, "low ~ lwt + smoke", methods="ols", folds=folds)
    assert full["bic"] == pytest.approx(smf.logit("low ~ lwt + smoke", births).fit(disp=0).bic)
    assert full["cv_log_loss"] == pytest.approx(comparison.assessments["ols"].score)
