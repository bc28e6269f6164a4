import runpy

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import modelsel as ms
from modelsel.streaming import cells as digests
from tests.support import TESTS, codes, frame, macrodata, simulate, table

SIMULATED = runpy.run_path(str(TESTS.parent / "benchmarks" / "dependence.py"))


def streamed(data, partitions=3):
    return dd.from_pandas(data, npartitions=partitions, sort=False)


def forward_rmse(data, response, predictors, times, starts):
    """Least squares on the rows before each start, scored on those up to the next."""
    x, y, squares = np.column_stack([np.ones(len(data)), data[predictors]]), data[response].to_numpy(), []
    for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
        train, test = times < start, (times >= start) & (times < end)
        squares += list((y[test] - x[test] @ np.linalg.lstsq(x[train], y[train])[0]) ** 2)
    return np.sqrt(np.mean(squares))


@pytest.mark.parametrize("form", ["column", "index", "periods", "csv", "parquet index"])
def test_a_dated_series_is_assessed_as_in_memory(form, tmp_path):
    data = macrodata().sample(frac=1, random_state=0).reset_index(drop=True)
    expected, dates = ms.stepwise(data, "unemp", keep="*").assessment.rmse, data["date"].dt
    undated = data.drop(columns="date")
    data.to_csv(tmp_path / "rows.csv", index=False, date_format="%d.%m.%Y")
    undated.set_axis(data["date"].rename(None)).to_parquet(tmp_path / "rows.parquet")
    source, time = {
        "column": (streamed(data), "date"),
        "index": (streamed(data.set_index("date")), "date"),
        "periods": (streamed(undated.assign(quarter=dates.to_period("Q").astype(str))), "quarter"),
        "csv": (tmp_path / "rows.csv", None),
        "parquet index": (tmp_path / "rows.parquet", None),
    }[form]
    result = ms.stepwise(source, "unemp", predictors=list(undated.columns), keep="*", out_of_core=True)
    assert result.study.rows.is_sample
    assert result.to_dict()["time"] == (time or ms.stepwise(source, "unemp").study.time) is not None
    assert result.assessment.rmse == pytest.approx(expected, rel=1e-6)
    assert "series" in codes(result)


def test_time_none_shuffles_a_streamed_series():
    found, off = (ms.ridge(streamed(macrodata()), "unemp", time=time) for time in (None, "none"))
    assert off.study.time is None
    assert found.assessment.rmse > 1.5 * off.assessment.rmse


@pytest.mark.parametrize(("a_day", "shuffled"), [(1, False), (1, True), (1000, False)])
def test_a_series_far_longer_than_the_sample_is_predicted_from_its_past(a_day, shuffled):
    rng, count = np.random.default_rng(0), 40_000
    days = np.arange(count) // a_day
    data = frame(*simulate(0, count, 3, noise=0.5))
    data["y"] += lfilter([1], [1, -0.9], rng.normal(size=count))[days]
    data["date"] = pd.Timestamp("1900-01-01") + pd.to_timedelta(days, unit="D")
    data = data.sample(frac=1, random_state=0) if shuffled else data
    result = ms.stepwise(streamed(data.reset_index(drop=True), 7), "y", keep="*")
    assert result.study.time == "date"
    rows, times = result.study.rows, (data["date"] - pd.Timestamp(0)).dt.days.to_numpy()
    shown = times[rows.design.table.index - 1]
    starts = [shown[rows.test_index(number)].min() for number in range(10)]
    assert np.mean(times < starts[0]) == pytest.approx(0.5, abs=0.03)
    assert result.assessment.rmse == pytest.approx(forward_rmse(data, "y", ["x1", "x2", "x3"], times, starts))


def test_tuning_inside_a_fold_looks_only_at_the_past():
    data = frame(*simulate(0, 3000, 3)).assign(day=np.random.default_rng(0).permutation(3000))
    rows = ms.lasso(streamed(data), "y", time="day").study.rows
    days = data["day"].to_numpy()[rows.design.table.index - 1]
    for outer in (0, 9):
        inner = rows.training(outer)
        assert inner.totals.count == days[rows.test_index(outer)].min()
        assert inner.folds.count >= 5
        for number in range(inner.folds.count):
            assert inner.fold(number).train.summary.count == days[inner.test_index(number)].min()


@pytest.mark.slow
def test_a_yes_no_response_is_tuned_in_time_order_as_in_memory():
    data = frame(*simulate(0, 600, 3, noise=2)).assign(day=np.arange(600))
    data["y"] = data["y"] > data["y"].median()
    held, passed = (ms.ridge(rows, "y", time="day", folds=3) for rows in (data, streamed(data, 1)))
    np.testing.assert_allclose(passed.table["cv_deviance"][:20], held.table["cv_deviance"][:20], rtol=1e-3)
    assert passed.assessment.score == pytest.approx(held.assessment.score, rel=0.05)


def test_in_time_order_a_copy_takes_its_twins_date():
    once = frame(*simulate(0, 200, 3))
    rows = ms.ridge(streamed(pd.concat([once, once]).assign(day=np.arange(400))), "y", time="day").study.rows
    assert pd.Series(rows.folds.labels[0]).groupby(rows.design.y).nunique().max() == 1


def test_replicate_scans_are_scored_as_new_samples():
    scans = table("replicates").drop(columns="Sample").sample(frac=1, random_state=0)
    found, off = (ms.ridge(streamed(scans), "sugar", group=group) for group in (None, "none"))
    assert found.assessment.rmse > 0.7 > 0.1 > off.assessment.rmse
    assert "measurements of 30 things" in " ".join(found.notes)


@pytest.mark.parametrize(("noise", "least_share"), [(0.01, 0.9), (0.6, 1.0)], ids=["close", "tied by the response"])
def test_near_copies_stay_together_beyond_the_sample(noise, least_share, monkeypatch):
    monkeypatch.setattr(digests, "SAMPLE_ROWS", 500)
    rng, things = np.random.default_rng(0), np.repeat(np.arange(2000), 3)
    x = rng.normal(size=(2000, 12))
    data = frame(x[things] + noise * rng.normal(size=(6000, 12)), (x[:, 0] + rng.normal(size=2000))[things])
    store = ms.ridge(streamed(data), "y").study.rows.store
    folds = pd.Series(store.assign(store.stream.reader.complete(data)))
    assert (folds.groupby(things).nunique() == 1).mean() >= least_share
    assert folds.value_counts().min() > 300


@pytest.mark.parametrize("label", SIMULATED["INDEPENDENT"])
def test_independent_rows_keep_ordinary_folds(label):
    data = SIMULATED["INDEPENDENT"][label](np.random.default_rng(0))
    assert not SIMULATED["is_flagged"](streamed(data, 1))


@pytest.fixture
def gappy():
    rng = np.random.default_rng(0)
    data = frame(*simulate(0, 3000, 4, noise=1, kind="collinear")).assign(kind=rng.choice(list("abbc"), 3000))
    data.loc[rng.random(3000) < 0.2, "x2"] = np.nan
    data.loc[rng.random(3000) < 0.1, "kind"] = None
    data.loc[data["x2"].isna(), "y"] += 3
    return data.assign(fold=np.arange(3000) % 5)


@pytest.mark.slow
def test_gaps_are_filled_as_in_memory(gappy, tmp_path):
    held, passed = (ms.ridge(rows, "y", fold_column="fold") for rows in (gappy, streamed(gappy)))
    assert passed.n == 3000
    assert "is.na(x2)" in passed.selected
    assert passed.assessment.rmse == pytest.approx(held.assessment.rmse, rel=0.01)
    saved = ms.load_model(passed.save(tmp_path / "model.json"))
    np.testing.assert_allclose(saved.predict(gappy), held.predict(gappy), atol=0.05)
    assert f"x2 ({gappy['x2'].isna().sum()})" in " ".join(passed.notes)
    assert ms.stepwise(streamed(gappy), "y").n == len(gappy.dropna())


def test_a_table_with_no_complete_row_streams():
    data = table("no-complete-row")
    assert ms.compare(streamed(data), "y", methods="ridge,degree").n == len(data)


def test_a_rare_first_level_is_no_baseline():
    data = frame(*simulate(0, 2000, 2)).assign(kind=["a"] * 6 + ["b", "c"] * 997, fold=np.arange(2000) % 5)
    held, passed = (ms.lasso(rows, "y", fold_column="fold") for rows in (data, streamed(data)))
    pd.testing.assert_series_equal(passed.coefficients, held.coefficients, rtol=1e-8)
