import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.multitest import multipletests

import modelsel as ms
from tests.support import from_r


def planted(seed, rows, width):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, width))).add_prefix("x")
    return table.assign(y=table["x0"] - table["x1"] + rng.normal(size=rows))


def test_with_rows_to_spare_it_is_the_full_model_and_benjamini_hochberg():
    table = planted(0, 200, 5)
    fit = smf.ols("y ~ x0 + x1 + x2 + x3 + x4", table).fit(cov_type="HC3", use_t=True)
    found = ms.confirm(table, "y").table.set_index("term").sort_index()
    np.testing.assert_allclose(found["estimate"], fit.params[1:])
    np.testing.assert_allclose(found["q"], multipletests(fit.pvalues[1:], method="fdr_bh")[1])


def test_it_finds_the_true_terms_among_more_columns_than_rows_and_few_others():
    named = [set(ms.confirm(planted(seed, 80, 120), "y", jobs=1).selected) for seed in range(20)]
    assert all(own >= {"x0", "x1"} for own in named)
    assert np.mean([1 - 2 / len(own) for own in named]) < 0.2  # the false share's mean is 0.1, give or take 0.04


def test_a_factor_has_one_test_and_groups_get_clustered_errors():
    table = planted(1, 120, 20).assign(kind=list("abc") * 40, site=np.arange(120) // 4)
    result = ms.confirm(table.assign(y=table["y"] + 2 * (table["kind"] == "c")), "y", group="site")
    assert {"kind", "x0", "x1"} <= set(result.selected)
    assert result.table.set_index("term").loc["kind", "column"] == "kind[T.c]"
    assert "clustered in 30 groups" in result.to_html()


def test_near_copies_are_named_and_not_confirmed():
    table = planted(2, 100, 30)
    result = ms.confirm(table.assign(twin=table["x0"] + 1e-3 * np.random.default_rng(9).normal(size=100)), "y")
    assert not {"x0", "twin"} & set(result.selected)
    assert "Near copies cannot be told apart" in result.to_html()


def test_survival_times_are_confirmed_and_have_effects(tmp_path):
    lung, formula = from_r("survival", "cancer"), "Surv(time, status) ~ age + sex + ph.ecog"
    result = ms.confirm(lung, formula)
    assert set(result.selected) == {"sex", "ph.ecog"}
    assert result.table.set_index("term").loc["sex", "estimate"] == pytest.approx(-0.552612, abs=1e-5)  # R's coxph
    assert "sex" in result.to_coef_table(tmp_path / "table.md").read_text(encoding="utf-8")
    effect = ms.effect(lung, formula, of="sex", keep=["age", "ph.ecog"])
    assert (effect.estimate, effect.se) == pytest.approx((-0.552612, 0.167739), abs=1e-5)
    assert "hazard" in effect.to_html()
