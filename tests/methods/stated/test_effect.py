import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import modelsel as ms
from tests.methods.stated.cases import data_of
from tests.support import TESTS


def confounded(seed, rows=150, controls=30):
    """x0 moves d much and y a little, which a LASSO of y alone would miss; x1 moves only y."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, controls))
    d = 2 * x[:, 0] + rng.normal(size=rows)
    y = 0.5 * d - x[:, 0] + x[:, 1] + rng.normal(size=rows)
    return pd.DataFrame(x).add_prefix("x").assign(d=d, y=y)


def test_the_three_estimates_are_least_squares_with_hc3_errors():
    data = confounded(0)
    result = ms.effect(data, "y", of="d")
    reasons = result.reasons.set_index("control")
    assert reasons.loc["x0"].tolist() == [False, True, False, False]
    assert reasons.loc["x1", "predicts_response"]
    for row, controls in zip(result.table.itertuples(), ([], result.controls, data.columns[:-2]), strict=True):
        fit = smf.ols(" + ".join(["y ~ d", *controls]), data).fit(cov_type="HC3", use_t=True)
        expected = fit.params["d"], fit.bse["d"], *fit.conf_int().loc["d"], fit.pvalues["d"]
        assert (row.estimate, row.se, row.low, row.high, row.p) == pytest.approx(expected)
    assert result.to_dict()["estimate"] == result.table["estimate"][1]
    assert result.low < 0.5 < result.high
    assert result.table["high"][0] < 0.5


@pytest.mark.slow
def test_intervals_cover_with_more_controls_than_rows():
    results = [ms.effect(confounded(seed, 60, 90), "y", of="d") for seed in range(100)]
    assert np.mean([result.low < 0.5 < result.high for result in results]) >= 0.9
    assert np.mean([result.estimate for result in results]) == pytest.approx(0.5, abs=0.05)
    assert np.isnan(results[0].table["estimate"][2])


def test_units_and_the_size_of_weights_do_not_matter():
    data, weights = confounded(1), np.arange(150) % 3 + 1.0
    first = ms.effect(data, "y", of="d", weights=weights)
    second = ms.effect(data.assign(x0=data["x0"] * 1e6 + 5, d=data["d"] / 10), "y", of="d", weights=weights * 1000)
    assert second.controls == first.controls
    assert (second.estimate, second.se) == pytest.approx((10 * first.estimate, 10 * first.se))


def test_groups_cluster_the_interval_and_kept_factors_stay_whole():
    result = ms.effect(data_of("chicks"), "weight", of="Time", predictors="Diet", keep="Diet", group="Chick")
    assert result.controls == ["Diet", "Chick"]
    chicks = data_of("chicks").assign(usual=lambda table: table.groupby("Chick")["Time"].transform("mean"))
    peer = smf.ols("weight ~ Time + Diet + usual", chicks).fit(
        cov_type="cluster", cov_kwds={"groups": pd.factorize(chicks["Chick"])[0]}
    )
    assert (result.estimate, result.se) == pytest.approx((peer.params["Time"], peer.bse["Time"]))


def test_with_no_candidate_control_the_estimate_is_the_simple_one():
    result = ms.effect(data_of("mtcars"), "mpg", of="am", predictors="am")
    assert (result.estimate, result.controls) == (pytest.approx(7.244939), [])


def test_a_yes_no_response_gives_a_log_odds_ratio():
    births = data_of("births").assign(smoke=lambda births: births["smoke"].map({0: "no", 1: "yes"}))
    result = ms.effect(births, "low ~ smoke + age + lwt + factor(race)", of="smoke")
    fit = smf.logit(" + ".join(["low ~ smoke", *result.controls]).replace("factor", "C"), births).fit(disp=0)
    assert "factor(race)" in result.controls
    assert result.estimate == pytest.approx(fit.params["smoke[T.yes]"])
    assert f"{np.exp(result.estimate):.2f} times as high where smoke is yes as where it is no" in result.headline


@pytest.mark.parametrize("controls", [10, 200])
def test_a_treatment_that_the_controls_determine_is_refused(controls):
    data = confounded(2, 100, controls)
    with pytest.raises(ms.InputError, match="determine d: it can be computed from x2 and x3"):
        ms.effect(data.assign(d=(data["x2"] - 2 * data["x3"]).round(6)), "y", of="d")


def test_so_is_one_that_takes_all_the_controls_to_determine():
    data = confounded(2, 100, 70)
    with pytest.raises(ms.InputError, match="determine d"):
        ms.effect(data.assign(d=data.filter(like="x").sum(axis=1)), "y", of="d")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-y", "mpg"], "Name the treatment with --of"),
        (["-y", "mpg", "--of", "am", "--train-fraction", "0.8"], "--train-fraction holds rows out"),
        (["-y", "mpg", "--of", "mpg"], "--of 'mpg' is not a term"),
        (["-y", "mpg", "--of", "am", "--group", "cyl"], "Too few clusters"),
        (["--formula", "mpg ~ factor(cyl) + wt", "--of", "factor(cyl)"], "has 2 coefficients"),
        (["--formula", "mpg ~ am * wt", "--of", "am"], "am:wt cannot be held fixed"),
        (["--formula", "mpg ~ I(carb == 8) + wt", "--of", "I(carb == 8)"], "Too few rows or groups differ"),
    ],
)
def test_bad_input_gets_one_message(cli, arguments, message):
    outcome = cli("effect", TESTS / "fixtures" / "mtcars.csv", *arguments)
    assert outcome.status == 2
    assert message in outcome.err


def test_the_page_says_what_a_cause_needs(cli, tmp_path):
    confounded(0).to_csv(tmp_path / "data.csv", index=False)
    found = cli("effect", "data.csv", "-y", "y", "--of", "d", "-x", "x*", "--json", "-o", "effect.html").json
    assert {"x0", "x1"} <= set(found["controls"])
    page = (tmp_path / "effect.html").read_text()
    assert all(words in page for words in ("It is a cause only if", "No controls", "All 30", f"{found['low']:.3f}"))


def test_controls_may_be_filled_but_never_the_treatment():
    data = confounded(0, controls=3)
    data.loc[:9, "x1"] = np.nan
    assert ms.effect(data, "y", of="d", missing="fill").study.n_train == len(data)
    with pytest.raises(ms.InputError, match="x1 has missing values"):
        ms.effect(data, "y", of="x1", missing="fill")


def test_one_treated_group_gives_no_interval():
    groups = np.arange(150) // 5
    data = confounded(0, controls=3).assign(g=groups, d=1 * (groups == 3))
    with pytest.raises(ms.InputError, match="Too few rows or groups differ in d"):
        ms.effect(data, "y", of="d", group="g")
    assert any("nearly decides the estimate for d," in note for note in ms.fit(data, "y", group="g").notes)
    assert ms.effect(data.assign(d=1 * (groups < 5)), "y", of="d", group="g").se > 0
