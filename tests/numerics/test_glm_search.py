from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modelsel.families import FAMILIES
from modelsel.numerics.glm.fitting import GlmProblem, fit_glm
from modelsel.numerics.glm.likelihoods import Outcomes
from modelsel.numerics.linear.summary import summarise
from modelsel.numerics.subsets import glm_subsets
from modelsel.numerics.subsets.criteria import GlmCriterion
from modelsel.numerics.subsets.glm_moves import FittedTerms
from modelsel.numerics.subsets.terms import TermStructure

# Six terms: two are wide, the last contains the first two, and the third is kept.
STRUCTURE = TermStructure(np.array([0, 1, 3, 4, 5, 6, 8]), np.array([5, 5]), np.array([0, 1]), np.arange(6) == 2)


def problem_of(family, seed, count, aliased=False):
    rng = np.random.default_rng(seed)
    x = rng.standard_t(5, size=(count, 8)) + rng.normal(size=(count, 1))
    if aliased:
        x[:, 5] = x[:, 1] - x[:, 4]
    offset, weights = rng.normal(0, 0.2, count), rng.uniform(0.5, 2, count)
    mean = FAMILIES[family]().mean(x @ rng.normal(0, 0.25, 8) + offset)
    y = rng.binomial(1, mean) if family == "binomial" else rng.poisson(mean * rng.gamma(3, 1 / 3, count))
    return GlmProblem(FAMILIES[family](), x, Outcomes(y * 1.0, weights, offset), summarise(x, y * 1.0, weights))


def refitted(problem, model):
    fit = fit_glm(problem.likelihood, problem.x[:, STRUCTURE.columns_in(model)], problem.outcomes)
    return -2 * fit.log_likelihood, fit.rank


@given(st.sampled_from(["binomial", "poisson"]), st.integers(0, 10**6), st.sampled_from([15, 60, 600]), st.booleans())
@pytest.mark.slow
def test_no_move_fits_better_than_its_bound(family, seed, count, aliased):
    problem, model = problem_of(family, seed, count, aliased), np.random.default_rng(seed).random(6) < 0.6
    _, bounds = FittedTerms(problem, STRUCTURE, model).prospects(np.arange(6))
    assert all(refitted(problem, model ^ (np.arange(6) == term))[0] >= bounds[term] - 1e-6 for term in range(6))


@pytest.mark.parametrize("proved", [True, False])
@settings(max_examples=8)
@given(
    st.sampled_from(["binomial", "poisson", "negbin"]),
    st.integers(0, 10**6),
    st.sampled_from([25, 150]),
    st.booleans(),
)
@pytest.mark.slow
def test_best_subsets_agree_with_brute_force(proved, family, seed, count, aliased):
    problem = problem_of(family, seed, count, aliased)
    models = [np.array(bits) for bits in product([False, True], repeat=6) if bits[2] and bits[5] <= min(bits[:2])]
    misfits, ranks = np.array([refitted(problem, model) for model in models]).T
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(glm_subsets, "PROVABLE_TERMS", 6 * proved)
        if proved:  # the greedy paths alone would find most of these
            patch.setattr(glm_subsets._GlmIncumbents, "offer_greedy_paths", lambda _: None)
        found = glm_subsets.best_glm_subsets(problem, STRUCTURE, GlmCriterion.of(problem.summary, "aic"), 6, 1, 0)
    assert found.proven == proved
    assert found.best.misfit + 2 * found.best.rank == pytest.approx(min(misfits + 2 * ranks), abs=1e-5)
    if proved:
        sizes = np.sum(models, axis=1)
        expected = [misfits[sizes == size].min() for size in range(1, 7)]
        assert [visit.misfit for visit in found.by_size] == pytest.approx(expected, abs=1e-5)
