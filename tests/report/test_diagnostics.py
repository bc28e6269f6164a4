"""The checks equal statsmodels', which a report does not load."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor
from statsmodels.api import OLS
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.stattools import jarque_bera

import modelsel as ms
from modelsel.report.sections.concerns import concerns_about
from modelsel.results.diagnostics import diagnose


@pytest.mark.parametrize("formula", ["mpg ~ wt + hp", "hp ~ 0 + disp + factor(cyl)"])
def test_the_checks_equal_statsmodels(mtcars, formula):
    result = ms.stepwise(mtcars, formula, keep="*")
    found, influence = diagnose(result.choice), result.fit.get_influence()
    scores, trend = influence.resid_studentized_internal, np.vander(found.fitted, 3, increasing=True)
    assert found.leverage == pytest.approx(influence.hat_matrix_diag)
    assert found.cooks_distance == pytest.approx(np.asarray(influence.cooks_distance[0]))
    assert found.normality_p == pytest.approx(jarque_bera(scores)[1])
    assert found.constant_variance_p == pytest.approx(het_breuschpagan(scores, trend[:, :2])[1])
    assert found.linearity_p == pytest.approx(OLS(np.asarray(scores), trend).fit().pvalues[2])


def test_an_outside_regressor_has_no_leverage(mtcars):
    comparison = ms.compare(mtcars, "mpg ~ wt", methods={"near": KNeighborsRegressor(3)}, folds=3, jobs=1)
    assert diagnose(comparison.result("near").choice).leverage is None


def test_a_sound_curved_or_wide_model_is_not_said_to_have_outlying_or_influential_rows(random_table):
    curved = random_table(120, 3, signal=0, noise=0.3).eval("y = y + 2 * sin(2 * x1) + x2 * x3")
    for result in (ms.additive(curved, "y", jobs=1), ms.ridge(random_table(60, 55), "y", folds=3, jobs=1)):
        assert not [concern for concern in concerns_about(result) if "row" in concern.brief]
