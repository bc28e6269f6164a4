import json

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import modelsel as ms
from modelsel.methods.penalised import likelihood_paths
from tests.support import TESTS, codes, frame, simulate, table

GLMNET = json.loads((TESTS / "reference" / "r_penalised.json").read_text())
METHODS = [ms.ridge, ms.lasso, ms.elastic_net, ms.relaxed_lasso, ms.adaptive_lasso]


def respond(seed, x, family, strength=1.0):
    rng, signal = np.random.default_rng(seed), ((x[:, :3] - x[:, :3].mean(axis=0)) / x[:, :3].std(axis=0)).mean(axis=1)
    if family == "binomial":
        return np.append(np.arange(8) % 2, rng.random(len(x) - 8) < expit(2 * strength * signal[8:])) * 1.0
    return rng.poisson(np.exp(1 + strength * signal) * (rng.gamma(2, 0.5, len(x)) if family == "negbin" else 1)) * 1.0


def worst_violation(x, y, result, l1_ratio, weights=None, offset=0.0, free=()):
    """The path's largest violation of the optimality conditions, over the violation allowed."""
    shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    spread, path = np.sqrt(shares @ (x - shares @ x) ** 2), result.path.to_numpy()
    eta = path[:, :1] + path[:, 1:] @ x.T + offset
    mean = expit(eta) if result.to_dict()["family"] == "binomial" else np.exp(eta)
    residuals = shares * (y - mean) / (1 + mean / (result.theta or np.inf))
    pulls = residuals @ np.column_stack([np.ones(len(y)), (x - shares @ x) / spread])
    slopes, lambdas = path * np.append(0, spread), result.lambdas[:, None]
    penalties = lambdas * ~np.isin(np.arange(-1, x.shape[1]), [-1, *free])
    pulls -= penalties * ((1 - l1_ratio) * slopes + l1_ratio * np.sign(slopes))
    gaps = np.abs(pulls) - penalties * l1_ratio * (slopes == 0)
    return (gaps / (1e-6 * lambdas + 1e-11 * np.sqrt(shares @ y**2))).max()


@pytest.mark.parametrize("name", GLMNET["cases"])
def test_paths_and_curves_equal_a_converged_glmnet(name):
    case = GLMNET["cases"][name]
    data = table(case["data"])
    count = np.arange(len(data))
    options = {"family": case["family"], "l1_ratio": case["l1_ratio"], "lambdas": case["lambda"], "folds": count % 5}
    weights = count % 3 + 1 if case["weighted"] else None
    result = ms.elastic_net(data, case["formula"], weights=weights, **options, **dict(case["options"]))
    np.testing.assert_allclose(result.path, np.array(case["path"])[:, -result.path.shape[1] :], atol=2e-6)
    np.testing.assert_allclose(result.table["cv_deviance"], case["cv_deviance"], rtol=1e-5)
    np.testing.assert_allclose(result.table["cv_se"], case["cv_se"], rtol=1e-4)
    if case["family"] == "negbin":
        assert result.to_dict()["theta"] == pytest.approx(GLMNET["theta"], rel=1e-7)


def test_the_relaxed_lasso_equals_glmnets():
    case, births = GLMNET["relaxed"], table("birthwt")
    result = ms.relaxed_lasso(births, case["formula"], lambdas=case["lambda"], folds=np.arange(len(births)) % 5)
    curves = [curve.errors for curve in result.choice.search.curves[::-1]]
    np.testing.assert_allclose(curves, case["cv_deviance"], rtol=1e-4)
    assert result.choice.gamma == case["gamma"]
    np.testing.assert_allclose(result.coefficients, case["coefficients"], atol=1e-4)


@pytest.mark.parametrize("family", ["binomial", "poisson", "negbin"])
@settings(max_examples=15)
@given(
    st.integers(0, 10**6),
    st.sampled_from([1.0, 0.5, 0.0]),
    st.sampled_from(["random", "collinear", "duplicated", "binary", "scaled"]),
    st.sampled_from([(60, 8), (20, 19), (16, 40)]),
    st.booleans(),
)
@pytest.mark.slow
def test_every_point_is_optimal(family, seed, l1_ratio, kind, shape, weighted):
    x = simulate(seed, *shape, kind=kind)[0]
    y, weights = respond(seed, x, family), np.random.default_rng(seed).uniform(0.2, 3, len(x)) if weighted else None
    result = ms.elastic_net(x, y, family=family, l1_ratio=l1_ratio, weights=weights, folds=3)
    assert worst_violation(x, y, result, l1_ratio, weights) <= 1
    # Counts are interpolated by slopes so large, on collinear columns, that rounding can show before the end.
    assert result.choice.search.end != "precision" or (kind == "collinear" and result.lambdas[-1] < 1e-5)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.1, 0.0])
@pytest.mark.parametrize(
    ("shape", "family"), [((40, 900), "binomial"), ((40, 900), "poisson"), ((700, 310), "poisson")]
)
def test_paths_on_many_columns_are_optimal(l1_ratio, shape, family):
    x = simulate(0, *shape, kind="duplicated")[0]
    y = respond(0, x, family)
    result = ms.elastic_net(x, y, family=family, l1_ratio=l1_ratio, keep=["x8"], folds=2)
    assert worst_violation(x, y, result, l1_ratio, free=[7]) <= 1
    assert result.path["x8"].all()
    assert result.choice.search.end != "precision"


@pytest.mark.parametrize("family", ["binomial", "poisson", "negbin"])
def test_the_path_ends_at_the_unpenalised_fit(family):
    x = simulate(1, 150, 4)[0]
    y = respond(1, x, family)
    result = ms.lasso(x, y, family=family)
    families = {"binomial": sm.families.Binomial(), "poisson": sm.families.Poisson()}
    theirs = sm.GLM(y, sm.add_constant(x), families.get(family) or sm.families.NegativeBinomial(alpha=1 / result.theta))
    best = theirs.fit(tol=1e-13)
    assert result.choice.search.end == "maximum likelihood"
    assert result.table["train_deviance"].iloc[-1] == pytest.approx(best.deviance / 150, rel=1.01e-6)
    np.testing.assert_allclose(ms.ridge(x, y, family=family, lambdas=[1, 0]).path.iloc[-1], best.params, atol=1e-6)


def test_the_sum_scale_sets_the_penalty_against_the_deviance():
    x = simulate(2, 60, 5)[0]
    y = respond(2, x, "binomial")
    found = ms.elastic_net(x, y, l1_ratio=0.4, lambdas=5, scale="sum", standardize=False).coefficients.to_numpy()

    def objective(b):
        eta = b[0] + x @ b[1:]
        return 2 * np.sum(np.logaddexp(0, eta) - y * eta) + 5 * (0.4 * np.abs(b[1:]).sum() + 0.6 * b[1:] @ b[1:])

    assert min(objective(found + nudge) for nudge in 1e-4 * np.vstack([np.eye(6), -np.eye(6)])) > objective(found)


def test_the_adaptive_lasso_is_the_lasso_on_columns_scaled_by_a_ridge_pilot():
    x = simulate(0, 120, 6)[0]
    y, z = respond(0, x, "binomial"), (x - x.mean(axis=0)) / x.std(axis=0)
    sizes = ms.ridge(z, y, lambdas=1 / 120).coefficients[1:].abs().to_numpy()
    scaled = z * sizes / sizes.max()
    expected = ms.lasso(scaled, y, lambdas=0.01, standardize=False).predict(scaled)
    np.testing.assert_allclose(ms.adaptive_lasso(x, y, lambdas=0.01).predict(x), expected, atol=1e-6)


def test_held_out_deviances_and_the_tuning_score_equal_refitting():
    x = simulate(0, 90, 4)[0]
    y, labels = respond(0, x, "binomial"), np.arange(70) % 2
    result = ms.lasso(x[:70], y[:70], lambdas=0.02, folds=labels, test=(x[70:], y[70:]))

    def log_loss(train, test):
        chance = ms.lasso(x[train], y[train], lambdas=0.02).predict(x[test])
        return -np.mean(np.log(np.where(y[test], chance, 1 - chance)))

    even, odd = np.arange(0, 70, 2), np.arange(1, 70, 2)
    assert result.choice.tuning_loss == pytest.approx((log_loss(even, odd) + log_loss(odd, even)) / 2)
    assert result.table["test_deviance"][0] == pytest.approx(2 * log_loss(np.arange(70), np.arange(70, 90)))


@pytest.mark.parametrize("analysis", METHODS)
@pytest.mark.parametrize("wholly", [True, False])
def test_separation_ends_the_path_at_finite_slopes_and_is_said(analysis, wholly):
    x = simulate(0, 80, 4)[0]
    x[:, 3] = np.arange(80) >= 70
    y = (x[:, 0] > 0) * 1.0 if wholly else respond(0, x, "binomial") * (1 - x[:, 3])
    result = analysis(x, y, folds=3)
    assert result.choice.search.end == "separation"
    assert "separation" in codes(result)
    assert result.path.abs().to_numpy().max() < (1000 if wholly else 20)
    with pytest.raises(ms.InputError, match="at λ = 0 some coefficients are infinite"):
        analysis(x, y, lambdas=[0.1, 0])


def test_a_kept_term_that_separates_is_said():
    x = simulate(0, 80, 4)[0]
    x[:, 3] = np.arange(80) >= 70
    result = ms.lasso(x, respond(0, x, "poisson") * (1 - x[:, 3]), family="poisson", keep="x4", folds=3)
    assert "separation by the kept terms" in " ".join(result.notes)


def test_theta_of_a_wide_table_is_near_the_truth():
    x = simulate(0, 300, 400)[0]
    assert 1.2 < ms.lasso(x, respond(0, x, "negbin"), family="negbin", lambdas=0.1, folds=2).theta < 3


def test_glmnets_own_iteration_is_refused_by_name():
    with pytest.raises(ms.InputError, match=r"solver.*gaussian family, and this response is binomial"):
        ms.lasso(table("birthwt"), "low ~ age + lwt", solver="glmnet")


@pytest.mark.parametrize(
    ("analysis", "family", "options"),
    [
        (ms.lasso, "binomial", {"repeats": 2}),
        (ms.lasso, "poisson", {"exposure": "base", "weights": "weight", "keep": "x4"}),
        (ms.lasso, "negbin", {"time": "day", "standardize": False}),
        (ms.ridge, "binomial", {"scale": "sum"}),
        (ms.elastic_net, "poisson", {}),
        (ms.relaxed_lasso, "binomial", {}),
        (ms.adaptive_lasso, "binomial", {}),
    ],
)
def test_passes_over_all_folds_at_once_equal_one_fold_at_a_time(monkeypatch, analysis, family, options):
    x, rng = (
        simulate(0, 2400, 7, kind="duplicated" if analysis is ms.elastic_net else "random")[0],
        np.random.default_rng(1),
    )
    x[:, 5] = np.arange(2400) % 200 == 13  # a rare level, which some folds' rows are separated by
    roles = {"base": rng.uniform(0.5, 5, 2400), "weight": rng.uniform(0.5, 2, 2400), "day": np.arange(2400)}
    data = frame(x, respond(0, x, family, 1.5)).assign(**roles)
    options = {"predictors": "x*", "family": family, "folds": 3, "jobs": 1, **options}
    held = analysis(data, "y", **options)
    monkeypatch.setattr(likelihood_paths, "SWEPT_CELLS", 0)
    monkeypatch.setattr("modelsel.methods.penalised.training_sets.GUIDE_ROWS", 300)
    monkeypatch.setattr(likelihood_paths, "HeldSet", None)
    swept = analysis(data, "y", **options)
    np.testing.assert_allclose(swept.table, held.table, rtol=1e-4)
    np.testing.assert_allclose(swept.path, held.path, atol=1e-4)
    assert swept.notes == held.notes
