import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import modelsel as ms
from tests.support import R_EXTENDED, R, nist_case, refit, simulate, table


@pytest.mark.parametrize("case", R["stepwise"], ids=lambda c: f"{c['data']} {c['start']} {c['direction']} {c['k']:.1f}")
def test_traces_equal_stepaic_step_for_step(case):
    options = {"start": case["start"], "direction": case["direction"], "criterion": case["k"]}
    result = ms.stepwise(table(case["data"]), case["formula"], **options)
    signs = result.steps["action"].map({"add": "+ ", "drop": "- "})
    assert (signs + result.steps["term"]).tolist() == case["steps"]
    np.testing.assert_allclose(result.table["step_aic"], case["extract_aic"], rtol=1e-8)
    assert result.selected == case["selected"]
    assert (result.rss, result.aic) == pytest.approx((case["rss"], case["aic"]), rel=1e-8)
    assert result.fit.aic == pytest.approx(case["aic"] - 2)


def test_weights_equal_r_and_zero_weights_leave():
    case = R_EXTENDED["weighted_step"]
    result = ms.stepwise(table("swiss").assign(w=case["weights"]), "Fertility", weights="w")
    assert result.n == 45
    np.testing.assert_allclose(result.table["step_aic"], case["extract_aic"])
    np.testing.assert_allclose(result.coefficients, list(case["coefficients"].values()))
    assert (result.aic, result.bic) == pytest.approx((case["aic"], case["bic"]))
    np.testing.assert_allclose(result.fit.bse, case["errors"])
    found = result.diagnostics
    np.testing.assert_allclose(
        [found.leverage, found.cooks_distance, found.standardised],
        [case["leverage"], case["cooks"], case["standardised"]],
    )


@given(st.integers(0, 10**6), st.sampled_from(["aic", "aicc", "bic", 0.5]), st.sampled_from(["full", "empty"]))
def test_the_end_is_a_local_optimum_of_the_criterion(seed, criterion, start):
    x, y = simulate(seed, 24, 7, kind="collinear" if seed % 2 else "random")

    def score(columns):
        rss, rank = refit(x[:, sorted(columns)], y)
        correction = 2 * (rank + 1) * (rank + 2) / (24 - rank - 2) if criterion == "aicc" else 0
        return 24 * np.log(rss / 24) + {"bic": np.log(24), 0.5: 0.5}.get(criterion, 2) * rank + correction

    result = ms.stepwise(x, y, criterion=criterion, start=start)
    chosen = {int(name[1:]) - 1 for name in result.selected}
    assert result.step_aic == pytest.approx(score(chosen))
    assert min(score(chosen ^ {column}) for column in range(7)) >= result.step_aic - 1e-7


def test_a_kept_interaction_keeps_what_it_contains():
    result = ms.stepwise(table("mtcars"), "mpg ~ wt + vs * gear", keep="gear:vs", criterion=20)
    assert result.selected == ["wt", "vs", "gear", "vs:gear"]


def test_a_wide_table_starts_empty_and_stops_before_saturation():
    x, y = simulate(0, 20, 50)
    result = ms.stepwise(x, y)
    assert result.choice.start == "empty"
    assert len(result.coefficients) <= 18
    assert np.isfinite(result.table["step_aic"]).all()
    for options in ({"start": "full"}, {"direction": "backward"}):
        with pytest.raises(ms.InputError, match="start='empty'"):
            ms.stepwise(x, y, **options)


def test_the_intercept_only_model_can_win():
    x, y = simulate(3, 100, 3, signals=0)
    result = ms.stepwise(x, y, criterion="bic")
    assert result.selected == []
    np.testing.assert_allclose(result.predict(x), y.mean())
    assert result.fit.params.tolist() == pytest.approx([y.mean()])


def test_forward_search_on_credit_takes_rating_in_place_of_cards(public):
    result = ms.stepwise(public / "textbook" / "Credit.csv", "Balance", direction="forward")
    assert result.steps["term"].tolist()[:4] == ["Rating", "Income", "Student", "Limit"]


@pytest.mark.parametrize(("name", "formula"), [("Longley", "V1 ~ ."), ("NoInt1", "V1 ~ 0 + V2")])
def test_nist_linear_cases(public, name, formula):
    data, certified = nist_case(public, name)
    np.testing.assert_allclose(ms.stepwise(data, formula, keep="*").coefficients, certified, rtol=1e-10)
