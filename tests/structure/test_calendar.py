import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import modelsel as ms
from modelsel.design import calendar
from tests.structure.test_groups import SIMULATED
from tests.support import table


@given(st.datetimes(pd.Timestamp("1700-01-01").to_pydatetime(), pd.Timestamp("2250-01-01").to_pydatetime()))
def test_the_parts_of_a_date_are_pythons(moment):
    moment = moment.replace(second=0, microsecond=0)
    days = np.array([(np.datetime64(moment) - np.datetime64(0, "s")) / np.timedelta64(1, "D")])
    found = [calendar.number_of(part, days)[0] for part in ("year", "month", "weekday", "hour")]
    assert found == [moment.year, moment.month - 1, moment.weekday(), moment.hour]


def test_a_formula_has_the_parts_as_factors():
    data = table("trend-and-season")
    dates = pd.to_datetime(data["date"]).dt
    ours = ms.fit(data, "sales ~ year(date) + month(date) + weekday(date)")
    by_hand = ms.fit(
        data.assign(a=dates.year, b=dates.month, c=dates.day_of_week), "sales ~ factor(a) + factor(b) + factor(c)"
    )
    np.testing.assert_allclose(ours.coefficients, by_hand.coefficients)
    assert "month(date)[T.Feb]" in ours.coefficients


@pytest.mark.parametrize("name", ["t", "n", "obs"])
def test_a_counter_is_a_clock(name):
    data = table("counter").rename(columns={"t": name})
    result = ms.ridge(data, "y")
    assert (result.study.time, result.assessment.rmse > 2) == (name, True)
    assert ms.ridge(data.assign(y=data["y"].sample(frac=1, random_state=0).to_numpy()), "y").study.time is None


def test_trend_and_season_are_candidates():
    data = table("trend-and-season")
    assert ms.compare(data, "sales", methods="lasso-log").assessment.rmse < 11
    assert ms.lasso(data, "sales", time="none").selected == ["promo"]
    alone = ms.lasso(data[["date", "sales"]], "sales")
    assert alone.selected == ["date", "month(date)"]
    day_first = data.assign(date=pd.to_datetime(data["date"]).dt.strftime("%d/%m/%Y"))[["date", "sales"]]
    np.testing.assert_allclose(ms.lasso(day_first, "sales").predict(day_first), alone.predict(data))


@pytest.mark.slow
def test_intervals_allow_for_the_horizon():
    assert np.mean([SIMULATED["after_a_walk"](np.random.default_rng(seed)) for seed in range(12)]) > 0.88
    ends = ms.ridge(table("counter"), "y").predict_interval(pd.DataFrame({"t": [241, 250, 300], "a": 0.0}))
    assert (np.diff(ends["upper"] - ends["lower"]) > 0).all()
