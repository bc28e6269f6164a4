"""The additive model's splines and restricted likelihood, against R and brute force."""

import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modelsel.families.gaussian import Gaussian
from modelsel.numerics.additive import pieces, working
from modelsel.numerics.additive.blocks import Block, Predictor, as_it_is, curve, side
from modelsel.numerics.additive.evidence import Posterior, Problem, maximise, select
from modelsel.numerics.additive.splines import Spline
from modelsel.numerics.glm.likelihoods import Outcomes
from tests.support import TESTS

R = json.loads((TESTS / "reference" / "r_additive.json").read_text())


def problem_of(x, y, starts, weights=None, cost=0.0, free=(), scale=None):
    both, blocks = np.column_stack([x, y]), np.arange(len(starts) - 1)
    both = (both - np.average(both, 0, weights)) * np.sqrt(1.0 if weights is None else weights[:, None])
    return Problem(both.T @ both, len(y), np.array(starts), np.full(len(blocks), cost), np.isin(blocks, free), scale)


def dense_evidence(x, y, variances, scale=None):
    """The log density of y's contrasts, from their whole covariance matrix."""
    contrasts = np.linalg.svd(np.ones((1, len(y))))[2][1:]
    covariance = contrasts @ (np.eye(len(y)) + x * variances @ x.T) @ contrasts.T
    squares = contrasts @ y @ np.linalg.solve(covariance, contrasts @ y)
    return -np.linalg.slogdet(covariance)[1] / 2 - (squares / scale if scale else (len(y) - 1) * np.log(squares)) / 2


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_the_basis_is_rs_and_goes_on_straight_or_level(degree):
    knots, x = tuple(R["splines"]["knots"]), np.array(R["splines"]["x"])
    spline = Spline(knots, degree)
    np.testing.assert_allclose(spline(x), R["splines"]["bases"][degree - 1], atol=1e-11)
    for end, inward in ((0.0, 1e-8), (7.0, -1e-8)):
        edge, inner, far = spline(np.array([end, end + inward, end - 1e9 * inward]))
        np.testing.assert_allclose(far, edge - 1e9 * (inner - edge), rtol=1e-5, atol=1e-3)
    np.testing.assert_array_equal(Spline(knots, degree, True)(np.array([-5.0, 99.0])), spline(np.array([0.0, 7.0])))
    assert np.isnan(spline(np.array([np.nan]))).any()


def test_reml_equals_mgcvs():
    found = {name: np.array(values) for name, values in R["blocks"].items()}
    problem = problem_of(found["x"], found["y"], [0, 1, 6, 10, 13], found["weights"], free=[0])
    fit = maximise(problem, np.full(4, np.nan), tolerance=1e-12)
    np.testing.assert_allclose(1 / fit.variances[1:], found["penalties"], rtol=1e-5)
    np.testing.assert_allclose(fit.coefficients, found["coefficients"][1:], rtol=1e-5)
    np.testing.assert_allclose(np.sqrt(np.diag(fit.covariance)), found["se"][1:], rtol=1e-5)
    np.testing.assert_allclose([fit.scale, 1 + fit.edf.sum()], [found["scale"], found["edf"]], rtol=1e-6)


@pytest.mark.parametrize("scale", [None, 1.0])
@pytest.mark.parametrize("seed", range(6))
def test_the_choice_is_as_good_as_the_best_on_a_grid(seed, scale):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(25, 7)) + rng.normal(size=(25, 1)) / 2
    widths, y = [1, 2, 4], x @ (rng.normal(size=7) * np.repeat(rng.choice([0, 0.4, 2], 3), [1, 2, 4]))
    y += rng.normal(size=25)
    problem = problem_of(x, y, [0, 1, 3, 7], cost=0.5, scale=scale)
    fit = select(problem, np.zeros(3), np.zeros(3, bool), 0)
    assert fit.evidence == pytest.approx(dense_evidence(x, y, np.repeat(fit.variances, widths), scale))
    grid = map(np.array, product([0, *np.geomspace(0.02, 20, 8)], repeat=3))
    best = max(Posterior(problem, point).evidence - 0.5 * np.count_nonzero(point) for point in grid)
    assert fit.evidence - 0.5 * len(fit.blocks) > best - 0.01


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.integers(-40, 40), min_size=3, max_size=60).filter(lambda v: len(set(v)) > 2), st.floats(0, 0.4))
def test_a_curve_holds_no_line_and_every_margin_has_unit_size(values, skew):
    x = np.sinh(skew * np.array(values)) + values
    number = Predictor(0, slice(0, 1), "number")
    margins = as_it_is(number, x[:, None]), curve(number, x, 10), side(number, x[:, None], 4)
    line, bend, part = (margin.values(x[:, None]).T for margin in margins)
    for margin, made in zip(margins, (line, bend, part), strict=True):
        basis = x[:, None] if margin.spline is None else margin.spline(x)
        np.testing.assert_allclose(basis @ margin.loadings - margin.centre, made, atol=1e-9)
        np.testing.assert_allclose(made.mean(axis=0), 0, atol=1e-6)
        assert np.sum(made**2) == pytest.approx(len(x), rel=1e-5)
    np.testing.assert_allclose(line.T @ bend, 0, atol=1e-5)


@pytest.mark.parametrize("piece_rows", [2, 7, 30])
def test_clusters_are_discounted_as_by_generalised_least_squares(piece_rows, monkeypatch):
    for module in (pieces, working):
        monkeypatch.setattr(module, "PIECE_ROWS", piece_rows)
    rng = np.random.default_rng(0)
    x, y, clusters = rng.normal(size=(30, 2)), rng.normal(size=30), np.sort(rng.integers(12, size=30))
    margin = as_it_is(Predictor(0, slice(0, 2), "given"), x)
    rows = working.Working(pieces.Table(x, np.arange(30)), Outcomes.of(y), Gaussian(), clusters, np.zeros(30), 0.4)
    moments = rows.moments([Block((margin,))])
    together = clusters[:, None] == clusters
    sizes = together.sum(axis=1)
    precision = np.linalg.inv(np.eye(30) + together * 0.4 * (sizes - 1) / sizes)
    both = np.column_stack([margin.values(x).T, y])
    np.testing.assert_allclose(moments.mean, precision.sum(axis=0) @ both / precision.sum())
    np.testing.assert_allclose(moments.gram, (both - moments.mean).T @ precision @ (both - moments.mean))
