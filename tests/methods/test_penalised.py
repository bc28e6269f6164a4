from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

import modelsel as ms
from tests.support import R_EXTENDED, R, codes, optimality_gaps, simulate, table

KINDS = ["random", "collinear", "duplicated", "binary", "scaled"]


@pytest.mark.parametrize("l1_ratio", [1.0, 0.5, 0.0])
@given(st.integers(0, 10**6), st.sampled_from(KINDS), st.sampled_from([(30, 8), (15, 15), (12, 40)]), st.booleans())
@pytest.mark.slow
def test_every_point_is_optimal(l1_ratio, seed, kind, shape, weighted):
    x, y = simulate(seed, *shape, kind=kind)
    weights = np.random.default_rng(seed).uniform(0.2, 3, len(y)) if weighted else None
    result = ms.elastic_net(x, y, l1_ratio=l1_ratio, weights=weights, folds=3)
    assert optimality_gaps(x, y, result.path, l1_ratio, weights).max() <= 1
    assert result.choice.search.end != "precision"


@pytest.mark.parametrize("l1_ratio", [1.0, 0.5, 0.02, 0.0])
@pytest.mark.parametrize(("shape", "kind"), [((40, 900), "random"), ((40, 900), "duplicated"), ((5000, 60), "random")])
def test_screened_and_cross_product_routes_are_optimal(l1_ratio, shape, kind):
    x, y = simulate(0, *shape, kind=kind)
    result = ms.elastic_net(x, y, l1_ratio=l1_ratio, keep=["x2", "x8"], folds=3)
    assert optimality_gaps(x, y, result.path, l1_ratio, free=[1, 7]).max() <= 1
    assert result.path["x8"].all()


@pytest.mark.parametrize("l1_ratio", [1.0, 0.5])
@pytest.mark.parametrize(("rows", "rank", "blur"), [(30, 5, 1e-3), (100, 60, 0.0), (100, 150, 0.0)])
def test_paths_on_columns_of_low_rank_are_optimal(l1_ratio, rows, rank, blur):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, rank)) @ rng.normal(size=(rank, 150)) + blur * rng.normal(size=(rows, 150))
    y = x[:, :3].sum(axis=1) + rng.normal(size=rows)
    result = ms.elastic_net(x, y, l1_ratio=l1_ratio, folds=2)
    assert optimality_gaps(x, y, result.path, l1_ratio).max() <= 1
    assert result.choice.search.end == "interpolation"


@pytest.mark.slow
def test_methods_that_share_work_in_a_comparison_give_what_they_give_alone():
    x, y = simulate(0, 80, 4000)
    alone = {"lasso": ms.lasso, "relaxed": ms.relaxed_lasso, "ridge": ms.ridge, "adaptive": ms.adaptive_lasso}
    comparison = ms.compare(x, y, methods=list(alone), folds=2)
    for name, analysis in alone.items():
        np.testing.assert_allclose(comparison.result(name).table, analysis(x, y, folds=2).table, rtol=1e-9)


@pytest.mark.parametrize("analysis", [ms.lasso, ms.elastic_net, ms.relaxed_lasso, ms.adaptive_lasso])
@pytest.mark.parametrize("noise", [0.001, 3.0])
@pytest.mark.slow
def test_a_rerun_that_skips_the_end_of_the_path_chooses_as_the_whole_path_does(analysis, noise):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 130))
    y = x[:, :5].sum(axis=1) + x.sum(axis=1) / 100 + noise * rng.normal(size=300)
    result = analysis(x, y, folds=5, weights=rng.uniform(0.5, 2, 300), keep=["x9"])
    rerun = result.study.rows.training(0)
    short, whole = (result.selector.choose(rows) for rows in (rerun, replace(rerun, is_rerun=False)))
    assert (short.chosen, short.gamma) == (whole.chosen, whole.gamma)
    np.testing.assert_allclose(short.slopes, whole.slopes, atol=1e-9)
    assert noise < 1 or len(short.search.lambdas) < len(whole.search.lambdas)


def test_large_ridge_equals_the_normal_equations():
    x, y = simulate(0, 700, 320)
    centred = x - x.mean(axis=0)
    expected = np.linalg.solve(centred.T @ centred + 5 * np.eye(320), centred.T @ y)
    np.testing.assert_allclose(
        ms.ridge(x, y, lambdas=5, scale="sum", standardize=False, folds=2).coefficients[1:], expected
    )


def test_the_tecator_lasso_has_four_channels():
    result = ms.lasso(table("tecator scale()"), "Fat", lambdas=[0.002571916])
    assert result.selected == ["Channel18", "Channel41", "Channel51", "Channel99"]


@pytest.mark.parametrize(("analysis", "l1_ratio"), [(ms.ridge, 0.0), (ms.lasso, 1.0), (ms.elastic_net, 0.5)])
def test_the_tecator_minimum_is_inside_the_grid(analysis, l1_ratio):
    data = table("tecator")
    result = analysis(data, "Fat")
    assert result.lambdas[-1] < result.lambda_min <= result.lambda_1se < result.lambdas[0]
    assert result.tuning_rmse < 2.5
    assert result.choice.search.end == "least squares"
    assert optimality_gaps(data.iloc[:, :100].to_numpy(), data["Fat"].to_numpy(), result.path, l1_ratio).max() <= 1


def test_the_grid_grows_past_its_first_reach_on_many_columns():
    x, y = simulate(0, 700, 310, noise=1e-4)
    result = ms.lasso(x, y, folds=3)
    assert result.lambda_min < 1e-4 * result.lambdas[0]
    assert result.choice.limit is None


def test_limits_are_stated():
    x, y = simulate(0, 60, 4, signals=4, noise=0)
    assert ms.lasso(x, y).choice.limit == ms.ridge(x, y).choice.limit == "least squares"
    noise = ms.lasso(*simulate(3, 100, 3, signals=0))
    assert (noise.choice.limit, noise.selected) == ("empty model", [])
    short = ms.lasso(x, y, lambdas=[1, 0.5])
    assert short.choice.limit == "grid"
    assert "path-end" in codes(short)


def test_of_two_dips_the_lower_is_found():
    case = R["longley_ridge_cv"]
    options = {"folds": case["folds"], "scale": "sum", "standardize": False}
    given_lambdas = ms.ridge("longley", "Employed", lambdas=case["lambda"], **options)
    np.testing.assert_allclose(given_lambdas.table["cv_mse"][::-1] * 16, case["sse"], rtol=1e-9)
    result = ms.ridge("longley", "Employed", **options)
    assert result.lambda_min == pytest.approx(case["global_minimum"]["lambda"], rel=0.1)
    assert result.lambda_1se >= result.lambda_min


@pytest.mark.parametrize("l1_ratio", [1.0, 0.3, 0.0])
def test_paths_agree_with_statsmodels_where_that_converges(l1_ratio):
    x, y = simulate(1, 80, 5, signals=5)
    result = ms.elastic_net(x, y, l1_ratio=l1_ratio, lambdas=[0.3, 0.01], standardize=False)
    for value, ours in result.path.iterrows():
        model = sm.OLS(y - y.mean(), x - x.mean(axis=0))
        theirs = model.fit_regularized(alpha=value, L1_wt=l1_ratio, maxiter=500, cnvrg_tol=1e-13)
        np.testing.assert_allclose(ours[1:], theirs.params, atol=1e-7)


def test_statsmodels_stays_at_our_tecator_solution():
    data = table("tecator scale()")
    fit = ms.lasso(data, "Fat", lambdas=0.002571916).fit
    penalties = 0.002571916 * fit.model.exog.std(axis=0)
    again = fit.model.fit_regularized(alpha=penalties, start_params=fit.params.to_numpy().copy(), maxiter=3)
    assert type(again) is type(fit)
    np.testing.assert_allclose(again.params, fit.params, atol=1e-9)


def test_the_sum_scale_minimises_the_textbook_objective():
    x, y = simulate(2, 40, 6)
    slopes = ms.elastic_net(x, y, l1_ratio=0.4, lambdas=30, scale="sum", standardize=False).coefficients.to_numpy()

    def objective(b):
        return np.sum((y - b[0] - x @ b[1:]) ** 2) + 30 * (0.4 * np.abs(b[1:]).sum() + 0.6 * b[1:] @ b[1:])

    assert min(objective(slopes + nudge) for nudge in 1e-5 * np.vstack([np.eye(7), -np.eye(7)])) > objective(slopes)


@pytest.mark.parametrize("analysis", [ms.ridge, ms.lasso, ms.elastic_net])
def test_lambda_zero_is_least_squares_with_or_without_an_intercept(analysis):
    cars = table("mtcars")
    for formula, design in (
        ("mpg ~ wt + hp", sm.add_constant(cars[["wt", "hp"]])),
        ("mpg ~ wt + hp - 1", cars[["wt", "hp"]]),
    ):
        expected = sm.OLS(cars["mpg"], design).fit().params
        np.testing.assert_allclose(analysis(cars, formula, lambdas=[1, 0]).path.iloc[-1], expected)


def test_weights_and_unpenalised_terms_equal_a_converged_glmnet():
    swiss, case = table("swiss"), R_EXTENDED["converged_lasso"]
    weighted = ms.lasso(swiss, "Fertility", lambdas=[2, 0.5], weights=np.arange(47) % 4 + 1)
    np.testing.assert_allclose(weighted.path, case["weights"], atol=1e-6)
    # glmnet rescales its penalty factors to sum to the number of columns.
    kept = ms.lasso(swiss, "Fertility", lambdas=[2 * 5 / 4, 0.5 * 5 / 4], keep="Agriculture")
    np.testing.assert_allclose(kept.path, case["keep"], atol=1e-6)


def test_the_curve_and_the_test_error_equal_refitting():
    x, y = simulate(0, 63, 5)
    labels, lambdas = np.arange(50) % 4, [0.5, 0.05]
    result = ms.lasso(x[:50], y[:50], lambdas=lambdas, folds=labels, test=(x[50:], y[50:]))

    def errors(train, test):
        path = ms.lasso(x[train], y[train], lambdas=lambdas).path.to_numpy()
        return np.mean((y[test, None] - path[:, 0] - x[test] @ path[:, 1:].T) ** 2, axis=0)

    by_fold = np.array([errors(np.flatnonzero(labels != k), np.flatnonzero(labels == k)) for k in range(4)])
    np.testing.assert_allclose(result.fold_errors.T, by_fold)
    np.testing.assert_allclose(result.table["cv_mse"], np.bincount(labels) @ by_fold / 50)
    np.testing.assert_allclose(result.table["test_mse"], errors(np.arange(50), np.arange(50, 63)))


def test_diabetes_order_of_entry(public):
    result = ms.lasso(public / "textbook" / "diabetes.data", "Y", lambdas=np.geomspace(50, 0.01, 3000), folds=2)
    active = result.path.iloc[:, 1:].reset_index(drop=True) != 0
    assert active.idxmax().sort_values().index.tolist() == [
        "BMI",
        "S5",
        "BP",
        "S3",
        "SEX",
        "S6",
        "S1",
        "S4",
        "S2",
        "AGE",
    ]
    assert active["S3"].astype(int).diff().abs().sum() == 3


def test_the_relaxed_lasso_blends_the_lasso_with_its_refit():
    x, y = simulate(0, 80, 12)
    result, plain = ms.relaxed_lasso(x, y, lambdas=0.4), ms.lasso(x, y, lambdas=0.4).coefficients
    refitted = plain * 0
    refitted[plain != 0] = sm.OLS(y, sm.add_constant(x)[:, plain != 0]).fit().params
    gamma = result.choice.gamma
    assert gamma < 1
    np.testing.assert_allclose(result.coefficients, gamma * plain + (1 - gamma) * refitted)


def test_the_adaptive_lasso_is_the_lasso_on_columns_scaled_by_a_ridge_pilot():
    x, y = simulate(0, 60, 6)
    z, target = (x - x.mean(axis=0)) / x.std(axis=0), y - y.mean()

    def pilot(penalty):
        solver = np.linalg.solve(z.T @ z + penalty * np.eye(6), z.T)
        return np.sum((target - z @ solver @ target) ** 2) / (59 - np.trace(z @ solver)) ** 2, np.abs(solver @ target)

    sizes = min(map(pilot, np.geomspace(1e-3, 1e4, 400)), key=lambda pair: pair[0])[1]
    expected = ms.lasso(z * sizes / sizes.max(), y, lambdas=0.05, standardize=False).fit.fittedvalues
    np.testing.assert_allclose(ms.adaptive_lasso(x, y, lambdas=0.05).predict(x), expected, atol=2e-3)
