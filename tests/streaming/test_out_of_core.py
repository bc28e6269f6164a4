import os
import signal
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import modelsel as ms
from tests.support import frame, simulate

ANALYSES = {
    "stepwise": (ms.stepwise, {}),
    "ridge": (ms.ridge, {}),
    "lasso": (ms.lasso, {"keep": "x6"}),
    "enet": (ms.elastic_net, {}),
    "degree": (ms.degree_sweep, {"predictors": ["x1", "x2", "kind"], "degrees": "1-4"}),
}
SAME_FOLDS = {"fold_column": "fold", "weights": "w", "missing": "drop"}  # the two routes fill from different rows


@pytest.fixture(scope="module")
def data():
    data = frame(*simulate(0, 12_000, 6, noise=4, kind="collinear"))
    data["y"] += data["x1"] ** 2
    data.loc[[7, 11_500], "x3"] = np.nan
    kind = np.where(np.arange(12_000) > 11_000, "a late level", np.array(["b", "c"])[np.arange(12_000) % 2])
    return data.assign(kind=kind, fold=np.arange(12_000) // 7 % 5, w=np.arange(12_000) % 3)


def assert_same(streamed, in_memory):
    assert streamed.study.rows.is_sample
    assert (streamed.n, streamed.selected) == (in_memory.n, in_memory.selected)
    pd.testing.assert_series_equal(streamed.coefficients, in_memory.coefficients, rtol=1e-8, atol=1e-8)


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        yield cluster


@pytest.mark.xdist_group("cluster")
@pytest.mark.parametrize("name", ANALYSES)
@pytest.mark.slow
def test_a_cluster_gives_the_in_memory_answer(cluster, data, name):
    analysis, options = ANALYSES[name]
    expected = analysis(data, "y", **options, **SAME_FOLDS)
    rmse = expected.assessment.rmse
    with Client(cluster):
        streamed = analysis(dd.from_pandas(data, npartitions=9), "y", **options, **SAME_FOLDS)
        assert_same(streamed, expected)
        assert streamed.assessment.rmse == pytest.approx(rmse, rel=1e-8)


@pytest.mark.xdist_group("cluster")
@pytest.mark.slow
def test_the_scheduler_flag(cluster, data, cli):
    data.to_parquet("rows.parquet", row_group_size=2000)
    arguments = ("stepwise", "rows.parquet", "-y", "y", "--fold-column", "fold", "--json")
    before = cluster.scheduler.n_tasks
    streamed = cli(*arguments, "--out-of-core", "--scheduler", cluster.scheduler_address, "-o", "page.html").json
    assert cluster.scheduler.n_tasks >= before + 12
    assert streamed["coefficients"] == pytest.approx(cli(*arguments).json["coefficients"], rel=1e-8)
    assert "sample of 5,000 rows" in Path("page.html").read_text(encoding="utf-8")


@pytest.mark.xdist_group("cluster")
@pytest.mark.slow
def test_resamples_run_on_the_cluster(cluster, data):
    def both():
        small = data[:80].drop(columns=["fold", "w"])
        return [
            ms.compare(small, "y", methods="stepwise,ridge").to_dict(),
            ms.stability(small, "y", resamples=6).to_dict(),
        ]

    expected = both()
    with Client(cluster) as client:
        before = sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
        assert both() == expected
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= before + 16


@pytest.mark.xdist_group("cluster")
@pytest.mark.slow
def test_the_answer_survives_a_killed_worker(cluster, data, tmp_path):
    marker, parent = str(tmp_path / "killed"), os.getpid()

    def kill_once(part):
        if os.getpid() != parent and part.index[0] > 11_000 and not Path(marker).exists():
            Path(marker).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return part

    partitioned = dd.from_pandas(data, npartitions=24)
    with Client(cluster):
        streamed = ms.lasso(partitioned.map_partitions(kill_once, meta=partitioned._meta), "y", **SAME_FOLDS)
    assert Path(marker).exists()
    assert_same(streamed, ms.lasso(data, "y", **SAME_FOLDS))


@pytest.mark.parametrize(
    "options", [{}, {"group": "x5"}, {"formula": "w ~ kind"}], ids=["content", "group", "position"]
)
def test_folds_do_not_depend_on_the_partitions(data, options):
    options = {"formula": "y ~ x1 + x2"} | options
    first, second = (ms.ridge(dd.from_pandas(data, npartitions=count), **options) for count in (1, 13))
    pd.testing.assert_frame_equal(first.fold_errors, second.fold_errors, rtol=1e-9)
    assert first.fold_errors.shape[1] == 10
    np.testing.assert_array_equal(first.study.design.y, second.study.design.y)


def test_copies_share_a_fold(data):
    twice = dd.from_pandas(pd.concat([data[:500]] * 2, ignore_index=True), npartitions=3)
    assert [block.count % 2 for block in ms.ridge(twice, "y ~ x1 + x2", jobs=1).study.rows.blocks[0]] == [0] * 10


def test_tuning_and_nested_assessment_take_two_passes(data, tmp_path):
    def log_read(part):
        with (tmp_path / "reads").open("a") as log:
            print(part.index[0], file=log)
        return part

    partitioned = dd.from_pandas(data, npartitions=12)
    assert ms.lasso(partitioned.map_partitions(log_read, meta=partitioned._meta), "y", **SAME_FOLDS).assessment.rmse > 0
    assert (tmp_path / "reads").read_text().split().count("11000") == 2


@pytest.mark.parametrize("form", ["csv", "semicolons", "parquet", "csv folder", "parquet folder"])
def test_files_and_folders(data, tmp_path, form):
    for number, part in enumerate([data[:5000], data[5000:]] if "folder" in form else [data]):
        path = tmp_path / f"{number}.{'parquet' if 'parquet' in form else 'csv'}"
        if "parquet" in form:
            part.to_parquet(path, row_group_size=3000)
        else:
            part.to_csv(path, **({"sep": ";", "decimal": ","} if form == "semicolons" else {"index": False}))
    streamed = ms.stepwise(tmp_path if "folder" in form else path, "y", out_of_core="folder" not in form, **SAME_FOLDS)
    assert_same(streamed, ms.stepwise(data, "y", **SAME_FOLDS))
    assert "missing values, in x3 (2)" in " ".join(streamed.notes)


def test_streamed_text_has_the_same_missing_marks(data, tmp_path):
    data[:200].to_csv(tmp_path / "rows.csv", index=False, na_rep="null")
    assert ms.ridge(tmp_path / "rows.csv", "y ~ x3", out_of_core=True, missing="drop").n == 199


def test_what_streaming_cannot_do_is_refused(data):
    partitioned = dd.from_pandas(data, npartitions=2)
    for options, message in (
        ({"formula": "y ~ poly(x1, 2)"}, "every training fold"),
        ({"formula": "y ~ x1", "repeats": 2}, "`repeats`"),
    ):
        with pytest.raises(ms.InputError, match=message):
            ms.ridge(partitioned, **options)
