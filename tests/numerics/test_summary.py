import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modelsel.numerics.linear.least_squares import least_squares, least_test_error
from modelsel.numerics.linear.summary import Coefficients, merge, summarise, without
from tests.support import refit, simulate


@pytest.mark.parametrize("kind", ["random", "collinear", "duplicated", "scaled"])
@pytest.mark.parametrize(("rows", "columns"), [(12, 30), (200, 8), (3000, 40), (40_000, 12)])
def test_every_route_gives_the_weighted_cross_products(kind, rows, columns):
    x, y = simulate(0, rows, columns, kind=kind)
    weights = np.random.default_rng(1).uniform(0.1, 3, rows)
    both = np.column_stack([x, y])
    expected = np.cov(both.T, aweights=weights, bias=True) * weights.sum()
    scale = np.sqrt(np.outer(np.diag(expected), np.diag(expected)))
    parts = [summarise(x, y, weights, chosen) for chosen in np.array_split(np.arange(rows), 3)]
    for summary in (summarise(x, y, weights), merge(parts)):
        np.testing.assert_allclose(summary.root.T @ summary.root / scale, expected / scale, atol=1e-11)
        np.testing.assert_allclose(summary.mean, np.average(both, axis=0, weights=weights), rtol=1e-9)


@pytest.mark.parametrize("columns", [5, 25, 60])
def test_rows_drawn_twice_count_twice(columns):
    x, y = simulate(0, 30, columns)
    weights, drawn = np.random.default_rng(1).uniform(0.1, 3, 30), np.random.default_rng(2).integers(30, size=30)
    summary = summarise(x, y, weights, drawn)
    expected = np.cov(np.column_stack([x, y])[drawn].T, aweights=weights[drawn], bias=True) * weights[drawn].sum()
    np.testing.assert_allclose(summary.root.T @ summary.root, expected, atol=1e-9)
    assert summary.count == 30


@given(st.integers(0, 10**6), st.sampled_from([1e-3, 0.03, 1.0]))
def test_no_model_that_fits_as_closely_beats_the_floor_on_the_test_rows(seed, radius):
    x, y = simulate(seed, 40, 3)
    ones = np.column_stack([np.ones(40), x])
    centred, best = x[:30] - x[:30].mean(axis=0), np.linalg.lstsq(ones[:30], y[:30])[0][1:]
    steps = np.random.default_rng(seed).normal(size=(3000, 3))
    slopes = best + radius * steps / np.linalg.norm(steps @ centred.T, axis=1)[:, None]
    intercepts = y[:30].mean() - slopes @ x[:30].mean(axis=0)
    least = np.mean((y[30:, None] - intercepts - x[30:] @ slopes.T) ** 2, axis=0).min()
    model = Coefficients(intercepts[:1], slopes[:1], np.arange(3))
    floor = least_test_error(summarise(x[:30], y[:30]), summarise(x[30:], y[30:]), model)
    assert floor <= least
    assert radius > 0.1 or floor > 0.99 * least


def test_a_fold_is_subtracted_only_where_no_digits_cancel():
    x, y = simulate(0, 1500, 300)
    weights, fold, rest = np.random.default_rng(1).uniform(0.1, 3, 1500), np.arange(200), np.arange(200, 1500)
    found = without(summarise(x, y, weights), summarise(x, y, weights, fold))
    expected = np.cov(np.column_stack([x, y])[rest].T, aweights=weights[rest], bias=True) * weights[rest].sum()
    np.testing.assert_allclose(found.root.T @ found.root, expected, atol=1e-9)
    np.testing.assert_allclose(found.mean[:-1], np.average(x[rest], axis=0, weights=weights[rest]), atol=1e-13)
    x[0, 5] = 1e6
    assert without(summarise(x, y), summarise(x, y, None, fold)) is None


def test_cross_products_are_not_used_where_they_would_lose_the_fit():
    x, _ = simulate(0, 40_000, 12)
    x[:, 1] = x[:, 0] + 1e-6 * x[:, 1]
    summary = summarise(x, x @ np.arange(12.0))
    np.testing.assert_allclose(least_squares(summary, np.arange(12)).slopes(), np.arange(12), atol=1e-7)


@pytest.mark.parametrize("rows", [1000, 200_000])
def test_a_constant_column_is_exactly_zero(rows):
    x, y = simulate(0, rows, 3)
    x[:, 1] = 14.62
    halves = [summarise(x, y, None, half) for half in np.array_split(np.arange(rows), 2)]
    assert summarise(x, y).norms[1] == merge(halves).norms[1] == 0


@given(st.integers(0, 10**6), st.sampled_from(["random", "duplicated", "binary"]))
def test_fits_and_errors_equal_those_from_the_rows(seed, kind):
    x, y = simulate(seed, 25, 6, kind=kind)
    summary = summarise(x, y)
    fit = least_squares(summary, np.arange(6))
    assert (fit.rss, len(fit.basis) + 1) == pytest.approx(refit(x, y))
    slopes = np.random.default_rng(seed).normal(size=(1, 2))
    model = Coefficients(np.array([0.7]), slopes, np.array([1, 4]))
    assert summary.squared_errors(model)[0] == pytest.approx(np.sum((y - 0.7 - x[:, [1, 4]] @ slopes[0]) ** 2))


def test_a_large_fit_to_some_columns_equals_numpys():
    x, y = simulate(0, 600, 200, kind="scaled")
    summary, columns = summarise(x, y), np.arange(20, 170)
    assert summary.well_conditioned
    assert least_squares(summary, columns).rss == pytest.approx(refit(x[:, columns], y)[0], rel=1e-9)
