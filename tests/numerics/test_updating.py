import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modelsel.numerics.linear.summary import summarise
from modelsel.numerics.subsets.stepwise import Walk
from modelsel.numerics.subsets.terms import TermStructure
from tests.support import refit, simulate


@given(st.integers(0, 10**6), st.sampled_from(["random", "collinear", "duplicated", "binary", "scaled"]), st.booleans())
def test_every_priced_move_equals_a_refit(seed, kind, grouped):
    x, y = simulate(seed, 30, 9, kind=kind)
    starts = np.array([0, 1, 4, 5, 7, 9]) if grouped else np.arange(10)
    none = np.empty(0, dtype=np.intp)
    structure = TermStructure(starts, none, none, np.zeros(len(starts) - 1, bool))
    rng = np.random.default_rng(seed)
    walk = Walk(summarise(x, y), structure, rng.random(len(structure)) < 0.5)
    for _ in range(8):
        terms, rss, ranks = walk.options(adding=True, dropping=True)
        assert len(terms) == len(structure)
        for term, priced in zip(terms, zip(rss, ranks, strict=True), strict=True):
            model = walk.model ^ (np.arange(len(structure)) == term)
            assert priced == pytest.approx(refit(x[:, structure.columns_in(model)], y), rel=1e-8)
        walk.move(int(rng.choice(terms)))
