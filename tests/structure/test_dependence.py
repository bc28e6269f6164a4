import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection as selection
from sklearn.linear_model import LinearRegression

import modelsel as ms
from modelsel.structure.near_copies import find_near_copies
from tests.support import TESTS, codes, frame, macrodata, simulate, table

SIMULATED = runpy.run_path(str(TESTS.parent / "benchmarks" / "dependence.py"))


def is_whole(keys, rows):
    return pd.Series(rows.folds.labels[0]).groupby(np.asarray(keys)[rows.index]).nunique().max() == 1


@pytest.mark.parametrize("label", SIMULATED["INDEPENDENT"])
def test_independent_rows_keep_ordinary_folds(label):
    assert SIMULATED["share_flagged"](SIMULATED["INDEPENDENT"][label], 8) == 0


@pytest.mark.parametrize("label", SIMULATED["DEPENDENT"])
def test_dependent_rows_are_found(label):
    assert SIMULATED["share_flagged"](SIMULATED["DEPENDENT"][label], 4) >= 0.75


def test_a_repeated_id_is_the_group(cli):
    command = ["ridge", TESTS / "fixtures" / "replicates.csv", "-y", "sugar", "--json"]
    found, named, off = (cli(*command, *more).json for more in ([], ["--group", "Sample"], ["--group", "none"]))
    assert [(run["group"], run["time"]) for run in (found, named, off)] == [("Sample", None)] * 2 + [(None, None)]
    assert found["coefficients"] == named["coefficients"]
    assert "--group none" in " ".join(found["notes"])
    assert "Sample" in off["coefficients"]


@pytest.mark.parametrize("with_id", [True, False])
def test_replicate_scans_are_scored_as_new_samples(with_id):
    scans = table("replicates").sample(frac=1, random_state=0).reset_index(drop=True)
    data = scans if with_id else scans.drop(columns="Sample")
    result = ms.ridge(data, "sugar")
    assert is_whole(scans["Sample"], result.study.rows)
    assert is_whole(scans["Sample"], result.study.rows.training(0))
    assert result.study.rows.dependence.count == 30
    assert result.assessment.rmse > 0.7 > 0.1 > ms.ridge(data, "sugar", group="none").assessment.rmse
    split = ms.ridge(data, "sugar", train_fraction=0.7).study
    assert not set(scans["Sample"][split.design.table.index]) & set(scans["Sample"][split.holdout.table.index])


@pytest.mark.parametrize("size", [1e120, 1e-170])
def test_near_copies_are_found_in_any_units(size):
    scans = table("replicates") * size
    units = find_near_copies(scans.filter(like="v"), scans["sugar"].to_numpy(), np.arange(90)).units
    assert units.tolist() == (np.arange(90) // 3).tolist()


@pytest.mark.parametrize(
    ("name", "values", "is_id"),
    [
        ("patient_id", [f"P{k // 4}" for k in range(60)], True),
        ("Subject", np.arange(60) // 10, True),
        ("schoolID", np.arange(60) % 12, True),
        ("id", [np.nan, np.nan, *(np.arange(58) // 2)], True),
        ("subject", ["art", "law", "music", "maths", "latin", "greek"] * 10, False),
        ("region_id", np.arange(60) % 4, False),
        ("sample", np.arange(60) // 2 / 7, False),
        ("acid", np.arange(60) // 2, False),
    ],
)
def test_an_id_is_told_from_a_predictor(name, values, is_id):
    result = ms.ridge(frame(*simulate(0, 60, 3)).assign(**{name: values}), "y")
    assert (result.study.group == name, name not in result.study.design.encoder.inputs) == (is_id, is_id)
    assert result.n == 60


@pytest.mark.parametrize(
    "asked",
    [
        {"formula": "y ~ x1 + factor(id)"},
        {"response": "y", "predictors": ["x1", "id"]},
        {"response": "y", "keep": "id"},
    ],
)
def test_an_id_that_the_user_models_is_no_group(asked):
    assert ms.ridge(frame(*simulate(0, 60, 3)).assign(id=np.arange(60) // 5), **asked).study.group is None


def test_given_folds_are_kept_whatever_the_rows_look_like():
    folds = np.arange(90) % 5
    assert ms.ridge(table("replicates"), "sugar", folds=folds).study.rows.folds.labels[0].tolist() == folds.tolist()


def test_a_dated_series_is_assessed_in_time_order():
    data = macrodata().sample(frac=1, random_state=0)
    found, named, off = (ms.stepwise(data, "unemp", keep="*", time=time) for time in (None, "date", "none"))
    assert [result.to_dict()["time"] for result in (found, named, off)] == ["date", "date", None]
    assert found.assessment.rmse == named.assessment.rmse > 1.5 * off.assessment.rmse
    assert "series" in codes(found)
    held_out = ms.stepwise(data, "unemp", train_fraction=0.8).study.holdout.table.index
    assert sorted(held_out) == list(range(162, 203))


def test_an_index_or_a_year_dates_the_rows_too():
    data = macrodata()
    assert ms.stepwise(data.set_index("date"), "unemp").study.time == "date"
    yearly = data.drop(columns="date").assign(Year=np.arange(1800, 2003))
    assert ms.stepwise(yearly, "unemp").study.time == "Year"
    assert ms.stepwise(yearly, "unemp ~ Year + cpi").study.time is None
    dates, undated = data["date"].dt, data.drop(columns="date")
    assert ms.stepwise(undated.assign(quarter=dates.to_period("Q").astype(str)), "unemp").study.time == "quarter"
    split = undated.assign(month=dates.month, year=dates.year).sample(frac=1, random_state=0)
    assert ms.stepwise(split, "unemp").study.time == "year and month"
    assert ms.stepwise(split.drop(columns="month"), "unemp").study.time is None


@pytest.mark.parametrize("labels", ["dates", "quarters", "day first"])
def test_row_labels_date_a_saved_series(labels, tmp_path):
    data = macrodata().sample(frac=1, random_state=0)
    dates = data["date"].rename(None).dt
    index = {"dates": dates.date, "quarters": dates.to_period("Q"), "day first": dates.strftime("13/%m/%Y")}[labels]
    series = data.drop(columns="date").set_axis(index)
    series.to_csv(tmp_path / "series.csv")
    for source in (series, tmp_path / "series.csv"):
        assert ms.stepwise(source, "unemp").assessment.rmse == pytest.approx(ms.stepwise(data, "unemp").assessment.rmse)


@pytest.mark.parametrize("written", ["%d/%m/%Y", "%m/%d/%y", "%b-%y", "%m/%Y", "%YM%m", "month %m of %Y"])
def test_a_monthly_series_is_dated_however_it_is_written(written, tmp_path):
    data = macrodata().assign(date=pd.date_range("1990-01-01", periods=203, freq="MS")).sample(frac=1, random_state=0)
    data.assign(date=data["date"].dt.strftime(written)).to_csv(tmp_path / "series.csv", index=False)
    found, expected = (ms.stepwise(source, "unemp ~ cpi + m1") for source in (tmp_path / "series.csv", data))
    assert expected.study.time == found.study.time == "date"
    assert found.assessment.rmse == pytest.approx(expected.assessment.rmse)


@pytest.mark.parametrize(
    "periods",
    [
        lambda dates: {"year": dates.year, "month": dates.strftime("%B")},
        lambda dates: {"year": dates.year, "quarter": "Q" + dates.quarter.astype(str)},
        lambda dates: {"year": dates.year, "period": dates.quarter},
        lambda dates: {"year": dates.strftime("%Y/xx"), "quarter": dates.quarter},
        lambda dates: {"quarter": [f"{date.year - 200}Q{date.quarter}" for date in dates]},
        lambda dates: {"when": [f"{date.year - 500}-{date.month:02}-15" for date in dates]},
        lambda dates: {"when": pd.PeriodIndex([f"{date.year + 300}Q{date.quarter}" for date in dates], freq="Q")},
    ],
)
def test_periods_in_words_and_far_years_give_the_same_order(periods):
    data = macrodata().sample(frac=1, random_state=0)
    found = ms.stepwise(data.drop(columns="date").assign(**periods(pd.DatetimeIndex(data["date"]))), "unemp ~ cpi + m1")
    assert found.assessment.rmse == pytest.approx(ms.stepwise(data, "unemp ~ cpi + m1").assessment.rmse)


@pytest.mark.parametrize("name", ["tags", "month"])
@pytest.mark.parametrize("cell", [lambda k: [k], lambda k: {"k": k}, lambda k: b"\xff%d" % k, np.arange])
def test_an_unused_column_may_hold_anything(name, cell):
    data = macrodata().assign(**{name: list(map(cell, range(203)))})
    assert ms.stepwise(data, "unemp ~ cpi").study.time == "date"


def test_a_date_that_stands_for_never_is_a_number_of_days(tmp_path):
    days = [19_000, 19_400, 20_100, 20_500, 2_932_896]
    lines = (f"{np.datetime64(day, 'D')},{day / 2}" for day in days)
    (tmp_path / "a.csv").write_text("ends,y\n" + "\n".join(lines))
    found = ms.fit(tmp_path / "a.csv", "y ~ ends")
    assert found.coefficients.to_numpy() == pytest.approx([0, 0.5], abs=1e-6)


def test_a_word_among_dates_does_not_stop_the_analysis():
    data = macrodata().astype({"date": str})
    data.loc[201, "date"] = "unknown"
    assert ms.stepwise(data, "unemp ~ cpi").n == 203


def test_in_time_order_no_row_is_predicted_from_its_copy():
    once = frame(*simulate(0, 40, 3))
    data = pd.concat([once, once[::2]]).sample(frac=1, random_state=0)
    origin, data = data.index.to_numpy(), data.reset_index(drop=True).assign(day=np.arange(60))
    rows = ms.ridge(data, "y", time="day").study.rows
    assert is_whole(origin, rows)
    assert is_whole(origin, rows.training(5))
    split = ms.ridge(data, "y", time="day", train_fraction=0.7).study
    assert not set(origin[split.design.table.index]) & set(origin[split.holdout.table.index])


@pytest.mark.parametrize(
    "splitter",
    [
        selection.KFold(5),
        selection.KFold(4, shuffle=True, random_state=0),
        selection.RepeatedKFold(n_splits=3, n_repeats=2, random_state=0),
        selection.GroupKFold(3),
        selection.TimeSeriesSplit(4, gap=2),
        selection.ShuffleSplit(4, test_size=0.2, train_size=0.5, random_state=0),
    ],
    ids=lambda splitter: type(splitter).__name__,
)
def test_a_scikit_learn_splitter_gives_scikit_learns_errors(splitter):
    x, y = simulate(0, 60, 3)
    groups = np.arange(60) % 6 if isinstance(splitter, selection.GroupKFold) else None
    scores = selection.cross_val_score(
        LinearRegression(), x, y, groups=groups, cv=splitter, scoring="neg_mean_squared_error"
    )
    found = ms.compare(x, y, methods="ols,lasso", folds=splitter, group=groups).assessments
    np.testing.assert_allclose(found["ols"].losses, -scores)
    assert np.isfinite(found["lasso"].interval).all()


@pytest.mark.parametrize("splitter", [selection.GroupKFold(3), selection.KFold(99), selection.LeavePOut(10)])
def test_a_splitter_that_cannot_split_is_refused(splitter):
    with pytest.raises(ms.InputError, match="cannot split these rows"):
        ms.ridge(*simulate(0, 60, 3), folds=splitter)


@pytest.mark.parametrize("count", [1, 3])
def test_a_rare_levels_name_does_not_change_the_nested_error(count):
    data = frame(*simulate(0, 60, 2, signals=2)).assign(kind=["b", "c", "d"] * 20)
    data["y"] += data["kind"].map({"b": 0, "c": 3, "d": 6})
    first, last = (data.assign(kind=[name] * count + data["kind"].tolist()[count:]) for name in ("a", "z"))
    errors = [ms.compare(d, "y", methods="ols,stepwise,ridge,lasso,pls").table["rmse"] for d in (first, last)]
    np.testing.assert_allclose(*errors, rtol=1e-9)
    as_in_r = [ms.stepwise(d, "y", keep="*") for d in (first, last)]
    assert as_in_r[0].assessment.rmse == pytest.approx(as_in_r[1].assessment.rmse, rel=1e-9)
    assert "kind[T.b]" in as_in_r[0].coefficients
