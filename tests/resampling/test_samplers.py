import numpy as np
import pytest

import modelsel as ms
from modelsel.resampling.samplers import draw_folds
from tests.support import R


@pytest.mark.parametrize("case", R["sampler"], ids=lambda case: f"{case['kind']} {case['seed']}")
def test_draws_equal_r(case):
    def fresh():
        return ms.RSampler(case["seed"], rounding=case["kind"] == "Rounding")

    sampler = fresh()
    np.testing.assert_allclose([sampler.uniform() for _ in range(3)], case["runif_3"], rtol=1e-13)
    sampler = fresh()
    assert (sampler.sample(215, 107) + 1).tolist() == case["sample_215_107"]
    assert (draw_folds(sampler, 215, 10) + 1).tolist() == case["then_folds_10_of_215"]
    assert (fresh().sample(100_000, 5) + 1).tolist() == case["sample_100000_5"]


def test_refuses_where_r_changes_its_method():
    with pytest.raises(ms.InputError, match="10,000,000"):
        ms.RSampler(1).sample(10**7 + 1, 1)
