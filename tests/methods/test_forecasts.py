import numpy as np
import pandas as pd
import pytest

import modelsel as ms

MONTHS = pd.date_range("2012-01-01", periods=120, freq="MS")
SEASONS = 20 * np.sin(2 * np.pi * np.arange(120) / 12)


def series(seed=0, drift=1.0):
    rng = np.random.default_rng(seed)
    level = 200 + 0.8 * np.arange(120) + drift * rng.normal(size=120).cumsum()
    return pd.DataFrame({"date": MONTHS, "y": level + SEASONS + rng.normal(size=120)})


def panel():
    parts = [series(k).assign(store=f"s{k}", y=lambda t, k=k: t["y"] + 50 * k) for k in range(8)]
    return pd.concat(parts, ignore_index=True)


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


@pytest.fixture(scope="module")
def compared():
    return ms.compare(series()[:108], "y", horizon=12, methods=["lasso", "trend"])


def test_the_baselines_repeat_the_last_value_and_the_last_season(compared):
    table = series()
    assert compared.result("last").predict(table[108:]).to_numpy() == pytest.approx(np.full(12, table["y"][107]))
    assert compared.result("seasonal").predict(table[108:]).to_numpy() == pytest.approx(table["y"][96:108].to_numpy())


def test_the_recommendation_beats_both_baselines_on_the_folds_and_on_the_next_year(compared):
    later = series()[108:]
    for name in ("last", "seasonal"):
        assert compared.assessment.score <= compared.assessments[name].score
        assert rmse(compared.predict(later) - later["y"]) < rmse(compared.result(name).predict(later) - later["y"])
    assert compared.to_dict()["horizon"] == 12


def test_a_longer_horizon_has_a_larger_error():
    near, far = (ms.compare(series(drift=3), "y", horizon=h, methods=["trend"]).assessment.score for h in (1, 24))
    assert far > 1.5 * near


def test_the_horizon_defaults_to_the_span_of_the_test_rows():
    table = series()
    assert ms.compare(table[:113], "y", test=table[113:], methods=["trend"]).to_dict()["horizon"] == 7


def test_a_trend_levels_off(compared):
    far = compared.result("trend").predict(pd.DataFrame({"date": pd.to_datetime(["2150-01-01", "2200-01-01"])}))
    assert far[0] == pytest.approx(far[1])


@pytest.mark.parametrize("method", ["last", "seasonal", "trend"])
def test_a_panels_forecast_follows_each_group_and_is_saved_whole(method, tmp_path):
    table = panel()
    early, late = table[table["date"] < "2021"], table[table["date"] >= "2021"]
    result = ms.compare(early, "y", horizon=12, methods=["trend"]).result(method)
    result.save(tmp_path / "model.json")
    assert rmse(result.predict(late) - late["y"]) < late["y"].std() / 4
    assert ms.load_model(tmp_path / "model.json").predict(late).tolist() == pytest.approx(result.predict(late).tolist())


def test_a_date_with_no_effect_changes_nothing():
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"x": rng.normal(size=120)}).assign(y=lambda t: t["x"] + rng.normal(size=120))
    dated = ms.lasso(table.assign(date=MONTHS), "y")
    assert dated.assessment.score == pytest.approx(ms.lasso(table, "y").assessment.score)


def test_the_page_names_the_horizon_and_draws_the_forecast(compared):
    page = compared.to_html()
    assert "12 months ahead" in page
    assert "The forecast" in page


@pytest.mark.parametrize("step", ["B", "ME", "QS"])
def test_the_forecast_keeps_to_the_series_own_calendar(step):
    dates = pd.date_range("2012-01-01", periods=126, freq=step)
    result = ms.compare(series().assign(date=dates[:120]), "y", horizon=6, methods=["trend"])
    assert pd.to_datetime(result.summary.outlook.next_times, unit="D").tolist() == dates[120:].tolist()


def test_quarters_as_statisticians_write_them_are_dates():
    quarters = pd.period_range("1990", periods=120, freq="Q")
    typed, dated = (series().assign(date=own) for own in (quarters.astype(str), quarters.to_timestamp()))
    assert ms.lasso(typed, "y").assessment.score == pytest.approx(ms.lasso(dated, "y").assessment.score)
