"""Choices as textbooks make them. The expected values are R's: leaps, add1, drop1 and glm."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Lasso
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import modelsel as ms
from tests.support import frame, from_r, simulate


@pytest.fixture(scope="module")
def hitters():
    return from_r("ISLR", "Hitters").dropna()


def test_the_best_seven_terms_are_not_forward_searchs(hitters):
    best = ms.best_subset(hitters, "Salary", size=7)
    assert set(best.selected) == {"Hits", "Walks", "CAtBat", "CHits", "CHmRun", "Division", "PutOuts"}
    assert best.coefficients["Hits"] == pytest.approx(1.2833513)
    forward = ms.stepwise(hitters, "Salary", size=7)
    assert set(forward.selected) == {"AtBat", "Hits", "Walks", "CRBI", "CWalks", "Division", "PutOuts"}


@pytest.mark.parametrize(("criterion", "size"), [("cp", 10), ("adj-r2", 11), ("bic", 6)])
def test_each_criterion_takes_leaps_size(hitters, criterion, size):
    assert len(ms.best_subset(hitters, "Salary", criterion=criterion).selected) == size


@pytest.mark.parametrize(("enter", "remove", "moves"), [(0.15, 0.15, "+x4 +x1 +x2 -x4"), (None, None, "+x4 +x1")])
def test_stepwise_by_p_takes_the_textbooks_steps(enter, remove, moves):
    result = ms.stepwise(from_r("MASS", "cement"), "y", criterion="p", enter=enter, remove=remove)
    steps = result.steps
    assert " ".join(steps["action"].map({"add": "+", "drop": "-"}) + steps["term"]) == moves
    assert steps["statistic"].tolist()[:2] == pytest.approx([22.7985, 108.2239], abs=1e-4)
    assert "108.2" in result.to_html()


def test_a_factor_enters_whole_by_its_likelihood_ratio():
    table = from_r("MASS", "quine")
    first = ms.stepwise(table, "Days ~ Age", family="poisson", criterion="p").steps.iloc[0]
    fit = smf.poisson("Days ~ Age", table).fit(disp=0)
    assert (first["statistic"], first["p"]) == pytest.approx((fit.llr, fit.llr_pvalue), rel=1e-5)


@pytest.mark.parametrize("search", [ms.stepwise, ms.best_subset])
def test_cross_validation_takes_the_size_that_brute_force_does(search):
    table, folds = frame(*simulate(3, 60, 5)), np.arange(60) % 4
    errors = [
        sum(
            np.sum((search(table[folds != k], "y", size=size).predict(table[folds == k]) - table["y"][folds == k]) ** 2)
            for k in range(4)
        )
        for size in range(6)
    ]
    result = search(table, "y", criterion="cv", folds=folds)
    assert len(result.selected) == np.argmin(errors)
    assert "by cross-validation" in result.to_html()


@pytest.mark.parametrize(
    ("analysis", "options", "message"),
    [
        (ms.stepwise, {"size": 9}, "no model of 9 terms"),
        (ms.best_subset, {"size": 2, "criterion": "cv"}, "Give one of them"),
        (ms.stepwise, {"enter": 0.1}, "are for `criterion` p"),
        (ms.stepwise, {"criterion": "p", "enter": 0.2, "remove": 0.1}, "must not be above"),
        (ms.pls, {"components": 9}, "more than the 6"),
        (ms.confirm, {"fdr": 10}, "between 0 and 1"),
    ],
)
def test_a_choice_that_cannot_be_made_is_refused(analysis, options, message):
    with pytest.raises(ms.InputError, match=message):
        analysis("longley", "Employed", **options)


def test_the_statsmodels_solver_gives_its_numbers_and_their_gap():
    import statsmodels.api as sm

    x, y = simulate(0, 50, 4)
    result = ms.lasso(frame(x, y), "y", solver="statsmodels", lambdas=0.1)
    theirs = sm.OLS(y - y.mean(), (x - x.mean(axis=0)) / x.std(axis=0)).fit_regularized(alpha=0.1).params
    np.testing.assert_allclose(result.slopes * x.std(axis=0), theirs, atol=1e-6)
    assert result.to_dict()["optimality_gap"] < 1e-6
    collinear = ms.lasso("longley", "Employed", solver="statsmodels", lambdas=1e-5, folds=2)
    assert collinear.to_dict()["optimality_gap"] > 0.01


def test_a_comparisons_table_sets_its_methods_side_by_side(tmp_path):
    result = ms.compare("longley", "Employed", methods=["ridge", "lasso"])
    text = result.to_coef_table(tmp_path / "table.md").read_text(encoding="utf-8")
    head = next(line for line in text.splitlines() if "LASSO" in line)
    assert "Ridge regression" in head
    assert "Full model" in head
    assert "Prediction RMSE" in text


def test_stability_takes_an_estimator_that_has_coefficients():
    x, y = simulate(0, 80, 5)
    pipeline = make_pipeline(StandardScaler(), Lasso(0.3))
    result = ms.stability(frame(x, y), "y", method=pipeline, resamples=10)
    np.testing.assert_allclose(result.table["coefficient"], pipeline.fit(x, y)[-1].coef_ / x.std(axis=0), atol=1e-9)
    assert "resamples" in result.to_html()
    with pytest.raises(ms.InputError, match="has none"):
        ms.stability(frame(x, y), "y", method=RandomForestRegressor(3))


@pytest.mark.parametrize("direction", ["both", "backward", "forward"])
@pytest.mark.parametrize(
    ("table", "formula", "options", "terms"),
    [
        (("datasets", "Titanic"), "Survived ~ Class + Sex + Age", {"frequency": "Freq"}, {"Class", "Sex", "Age"}),
        (("survival", "cancer"), "Surv(time, status) ~ age + sex + ph.ecog", {}, {"sex", "ph.ecog"}),
    ],
)
def test_by_p_every_significant_term_stays_in_any_family(table, formula, options, terms, direction):
    assert set(ms.stepwise(from_r(*table), formula, criterion="p", direction=direction, **options).selected) == terms
