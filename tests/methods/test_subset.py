from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import modelsel as ms
from tests.support import R_EXTENDED, R, frame, refit, simulate, table


def assert_equals_leaps(result, rss, terms):
    np.testing.assert_allclose(result.table["rss"][: len(rss)], rss, rtol=1e-9)
    for ours, theirs in zip(result.table["terms"], terms, strict=False):
        assert len(ours) == len(theirs)
        assert all(column.startswith(term) for term, column in zip(ours, theirs, strict=True))
    assert result.proven


@pytest.mark.parametrize("case", R["best_subsets"], ids=lambda case: case["data"])
def test_equals_leaps(case):
    data = table(case["data"])
    assert_equals_leaps(ms.best_subset(data, data.columns[0]), case["rss"], case["terms"].values())


@pytest.mark.slow
def test_thirty_four_collinear_channels_equal_leaps():
    result = ms.best_subset(table("tecator"), "Fat", predictors=[f"Channel{k}" for k in range(1, 101, 3)])
    assert_equals_leaps(result, **R_EXTENDED["best_subsets"]["tecator"])


def test_credit_equals_leaps_and_the_textbook(public):
    credit = public / "textbook" / "Credit.csv"
    # leaps would split the three-level factor, which moves whole here.
    assert_equals_leaps(ms.best_subset(credit, "Balance", exclude="Ethnicity"), **R_EXTENDED["best_subsets"]["credit"])
    result = ms.best_subset(credit, "Balance")
    assert set(result.table["terms"][3]) == {"Cards", "Income", "Student", "Limit"}


def test_prostate_equals_leaps_and_the_textbook(public):
    data = ms.read_table(public / "textbook" / "prostate.data")
    training = data["train"].astype(str).str[0] == "T"
    options = {"exclude": "train", "test": data[~training]}
    assert_equals_leaps(ms.best_subset(data[training], "lpsa", **options), **R_EXTENDED["best_subsets"]["prostate"])
    best_two = ms.best_subset(data[training], "lpsa", max_size=2, **options)
    everything = ms.best_subset(data[training], "lpsa", keep="*", **options)
    assert best_two.selected == ["lcavol", "lweight"]
    assert (best_two.test.rmse**2, everything.test.rmse**2) == pytest.approx((0.492, 0.521), abs=5e-4)


def assert_equals_brute_force(result, needs=(), kept=(), largest=99):
    design, names = result.study.design, result.study.design.encoder.term_names
    least, scores = {}, []
    for size in range(min(len(names), largest) + 1):
        for model in map(set, combinations(names, size)):
            if model >= set(kept) and all(model >= inner for outer, inner in needs if outer in model):
                rss, rank = refit(design.x[:, design.structure.columns_in(np.isin(names, list(model)))], design.y)
                least[size] = min(least.get(size, np.inf), rss)
                scores.append(result.n * np.log(rss / result.n) + 2 * rank)
    least.pop(0, None)
    assert dict(zip(result.table["size"], result.table["rss"], strict=True)) == pytest.approx(least, rel=1e-8)
    assert result.step_aic == pytest.approx(min(scores))


@given(st.integers(0, 10**6), st.sampled_from(["random", "collinear", "duplicated", "binary"]))
@pytest.mark.slow
def test_equals_brute_force(seed, kind):
    result = ms.best_subset(*simulate(seed, 14, 8, signals=6, kind=kind))
    assert result.proven
    assert_equals_brute_force(result)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_equals_brute_force_where_nodes_are_sorted(seed):
    assert_equals_brute_force(
        ms.best_subset(*simulate(seed, 18, 13, signals=9, kind=["random", "duplicated"][seed % 2]))
    )


def test_a_wide_table_with_a_small_size_is_proven():
    result = ms.best_subset(*simulate(0, 15, 24, signals=8), max_size=3)
    assert result.proven
    assert_equals_brute_force(result, largest=3)


@pytest.mark.parametrize("effort", [1.0, 1e-9])
@pytest.mark.parametrize("seed", range(8))
def test_factors_hierarchy_and_keep_hold_in_the_proof_and_the_local_search(seed, effort):
    rng = np.random.default_rng(seed)
    data = frame(*simulate(seed, 40, 4, signals=1)).assign(
        f=rng.choice(list("abcd"), 40), g=rng.choice(list("uvw"), 40)
    )
    data["y"] += data["x2"] * data["x3"]
    result = ms.best_subset(data, "y ~ x1 + x4 + x2 * x3 + f * g + x1:g", keep="x4", effort=effort)
    assert result.proven == (effort == 1)
    needs = [("x2:x3", {"x2", "x3"}), ("f:g", {"f", "g"}), ("x1:g", {"x1", "g"})]
    if result.proven:
        assert_equals_brute_force(result, needs, ["x4"])
    for terms in map(set, [result.selected, *result.table["terms"]]):
        assert "x4" in terms
        assert all(terms >= inner for outer, inner in needs if outer in terms)


@pytest.mark.parametrize(("criterion", "target"), [("aic", 88.6), ("bic", 243)])
def test_the_local_search_beats_stepwise_on_tecator(criterion, target):
    data = table("tecator")
    result = ms.best_subset(data, "Fat", criterion=criterion)
    rss, rank = refit(data[result.selected].to_numpy(), data["Fat"].to_numpy())
    assert 215 * np.log(rss / 215) + rank * (2 if criterion == "aic" else np.log(215)) <= target
    assert not result.proven


@pytest.mark.parametrize("shape", [(120, 60), (25, 400)])
def test_the_local_search_is_never_worse_than_stepwise(shape):
    x, y = simulate(0, *shape, signals=10)
    assert (
        ms.best_subset(x, y, criterion="bic", effort=0.1).step_aic <= ms.stepwise(x, y, criterion="bic").step_aic + 1e-6
    )


@pytest.mark.parametrize("seed", range(10))
def test_wide_factors_do_not_hide_larger_models_of_fewer_columns(seed):
    numeric = frame(*simulate(seed, 16, 8, signals=8, noise=0.05))
    data = numeric.assign(f=list("abcdefgh") * 2, g=[*"abcdefg", *"cdefgab", "a", "b"])
    result = ms.best_subset(data, "y", criterion="bic")
    assert result.proven
    assert result.step_aic <= ms.stepwise(numeric, "y", criterion="bic").step_aic + 1e-6


def test_aicc_without_the_rows_for_it_is_refused():
    with pytest.raises(ms.InputError, match="AICc needs"):
        ms.best_subset(*simulate(0, 5, 3), criterion="aicc", keep="x1,x2")


@pytest.mark.slow
def test_a_factor_of_many_levels_is_no_bar_to_the_proof():
    x, y = simulate(0, 630, 5)
    shop = np.arange(630) % 210
    data = frame(x, y + np.sin(shop)).assign(shop=pd.Categorical(shop))
    blocks = [*x.T[:, :, None], np.eye(210)[shop, 1:]]
    result = ms.best_subset(data, "y", predictors=["x*", "shop"])
    assert result.proven
    assert result.table["rss"].iloc[1] == pytest.approx(
        min(refit(np.hstack(pair), data["y"])[0] for pair in combinations(blocks, 2))
    )
