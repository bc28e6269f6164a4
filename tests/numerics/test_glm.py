import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from modelsel.families import FAMILIES
from modelsel.families.binomial import Binomial
from modelsel.families.negbin import NegativeBinomial
from modelsel.families.poisson import Poisson
from modelsel.numerics.glm.fitting import fit_glm
from modelsel.numerics.glm.likelihoods import Outcomes


def draw(family, seed, count=200):
    rng = np.random.default_rng(seed)
    x, offset = rng.normal(size=(count, 4)), rng.normal(0, 0.3, count)
    mean = FAMILIES[family]().mean(0.4 + x @ [0.8, -0.5, 0, 0.2] + offset)
    if family == "binomial":
        return x, rng.binomial(1, mean) * 1.0, offset
    return x, rng.poisson(mean * (rng.gamma(2, 0.5, count) if family == "negbin" else 1)) * 1.0, offset


@pytest.mark.parametrize(
    ("likelihood", "distribution"),
    [
        (Binomial(), lambda mean: stats.bernoulli(mean)),
        (Poisson(), lambda mean: stats.poisson(mean)),
        (NegativeBinomial(theta=1.7), lambda mean: stats.nbinom(1.7, 1.7 / (1.7 + mean))),
    ],
)
def test_likelihoods_equal_scipys_distributions(likelihood, distribution):
    x, y, _ = draw(likelihood.name, 0)
    eta, mean = x[:, 0], likelihood.mean(x[:, 0])
    expected = distribution(mean)
    assert likelihood.log_density(y, eta) == pytest.approx(expected.logpmf(y))
    assert likelihood.cdf(y, mean) == pytest.approx(expected.cdf(y))
    assert likelihood.variance(mean) == pytest.approx(expected.var())
    assert likelihood.unit_deviance(y, mean) == pytest.approx(2 * (distribution(y).logpmf(y) - expected.logpmf(y)))


@pytest.mark.parametrize("family", ["binomial", "poisson"])
@pytest.mark.parametrize("intercept", [True, False])
def test_weighted_fits_with_an_offset_and_an_aliased_column_equal_statsmodels(family, intercept):
    x, y, offset = draw(family, 1)
    weights, units = np.arange(len(y)) % 3 + 1.0, np.array([1e-6, 1, 1e6, 1])
    peer = getattr(sm.families, family.title())()
    expected = sm.GLM(y, sm.add_constant(x) if intercept else x, peer, offset, freq_weights=weights).fit(tol=1e-13)
    given = np.column_stack([x * units, x[:, 1] - x[:, 3]])
    fit = fit_glm(FAMILIES[family](), given, Outcomes(y, weights, offset), intercept=intercept)
    assert fit.basis.tolist() == [0, 1, 2, 3]
    assert not fit.separated
    assert fit.slopes[:4] * units == pytest.approx(expected.params[-4:], rel=1e-8)
    assert fit.intercept == pytest.approx(expected.params[0] if intercept else 0, rel=1e-8)
    assert (fit.log_likelihood, fit.deviance) == pytest.approx((expected.llf, expected.deviance), rel=1e-10)


def test_theta_equals_statsmodels():
    x, y, offset = draw("negbin", 2)
    expected = sm.NegativeBinomial(y, sm.add_constant(x), offset=offset).fit(disp=0, gtol=1e-8)
    fit = fit_glm(NegativeBinomial(), x, Outcomes.of(y, offset=offset))
    assert [fit.intercept, *fit.slopes, 1 / fit.likelihood.theta] == pytest.approx(expected.params, rel=1e-6)


def test_counts_with_little_spread_give_the_poisson_fit():
    x, y = np.arange(40.0)[:, None], np.arange(40) % 3 + 4.0
    fits = [fit_glm(likelihood, x, Outcomes.of(y)) for likelihood in (Poisson(), NegativeBinomial())]
    assert fits[1].log_likelihood == pytest.approx(fits[0].log_likelihood, abs=1e-3)


def test_firth_adds_a_half_to_each_cell_of_a_table_with_an_empty_one():
    x, y = np.repeat([0.0, 0, 1], [7, 3, 5])[:, None], np.repeat([0.0, 1, 1], [7, 3, 5])
    fit = fit_glm(Binomial(), x, Outcomes.of(y))
    assert fit.separated
    assert (fit.intercept, fit.slopes[0]) == pytest.approx((np.log(3.5 / 7.5), np.log(5.5 / 0.5 * 7.5 / 3.5)))
    counts = fit_glm(Poisson(), x, Outcomes.of(1 - y))
    assert np.exp(counts.intercept + counts.slopes[0]) == pytest.approx(0.5 / 5)


@pytest.mark.slow
def test_separation_is_found_exactly_when_a_linear_programme_finds_a_dividing_plane():
    verdicts = []
    for seed in range(60):
        x, y, _ = draw("binomial", seed, 12 + seed % 10)
        x[:, 2] = x[:, 2] > 0.8
        signed = sm.add_constant(x) * (2 * y - 1)[:, None]
        plane = optimize.linprog(-signed.sum(axis=0), -signed, np.zeros(len(y)), bounds=(-1, 1))
        fit = fit_glm(Binomial(), x, Outcomes.of(y))
        assert fit.separated == (plane.fun < -1e-7)
        verdicts.append(fit.separated)
    assert 10 < sum(verdicts) < 50


@pytest.mark.parametrize("family", ["binomial", "poisson", "negbin"])
def test_a_response_of_zeros_and_a_model_of_no_columns_stay_finite(family):
    fit = fit_glm(FAMILIES[family](), np.empty((9, 0)), Outcomes.of(np.zeros(9)))
    assert FAMILIES[family]().mean(fit.intercept) == pytest.approx(0.05 if family == "binomial" else 0.5 / 9, rel=1e-5)
    assert fit_glm(FAMILIES[family](), np.empty((9, 0)), Outcomes.of(np.ones(9)), intercept=False).rank == 0
