"""A report stops what has lost, and shares its folds between processes."""

import multiprocessing
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from modelsel.resampling.forking import forked


@pytest.fixture(scope="module")
def curved():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(90, 4)), columns=list("abcd"))
    return table.assign(y=3 * np.sin(2 * table.a) + table.b + 0.3 * rng.normal(size=90))


@pytest.mark.slow
def test_a_report_stops_what_has_lost_and_agrees_with_a_full_comparison(curved):
    raced, *others = ms.analyse(curved, "y")
    full = ms.compare(curved, "y")
    assert raced.recommended == full.recommended == "additive"
    assert {"enet", "pls"} <= set(raced.stopped)
    assert not full.stopped
    assert {name: found.score for name, found in raced.assessments.items()} == pytest.approx(
        {name: full.assessments[name].score for name in raced.assessments}
    )
    assert {"stepwise", "ridge", "lasso"} <= {result.method for result in others} <= {*raced.assessments, "stability"}
    row = next(row for row in raced.to_dict()["table"] if row["method"] == "enet")
    assert (row["rmse"], row["stopped_after"]) == (None, 6)
    assert "after 6 folds" in raced.to_html()


def test_a_method_that_is_named_runs_in_full(curved):
    assert set(ms.analyse(curved, "y", methods="enet,additive")[0].assessments) == {"mean", "ols", "enet", "additive"}


def test_copies_share_the_work_and_an_error_is_raised_here():
    both_have_begun = multiprocessing.get_context("fork").Barrier(2)

    def meet(_):
        both_have_begun.wait(60)
        return os.getpid()

    assert len(set(forked(meet, range(2), 2, "Meeting"))) == 2
    with pytest.raises(ZeroDivisionError):
        forked(lambda number: 1 / (number - 3), range(6), 2, "Dividing")
    assert multiprocessing.active_children() == []


def test_the_work_of_a_copy_that_dies_is_done_here():
    parent = os.getpid()
    assert forked(lambda k: k if os.getpid() == parent else os._exit(1), range(50), 2, "Counting") == list(range(50))


SPAWNED = """
import multiprocessing, joblib, modelsel as ms
from modelsel.resampling import parallel
def score(jobs):
    return ms.compare("longley", "Employed", methods="ridge", folds=4, jobs=jobs).assessment.score
if __name__ == "__main__":
    forked = score(2)
    multiprocessing.set_start_method("spawn")
    parallel.WORTH_SPAWNING = 0
    print(len({forked, score(1), score(2), *joblib.Parallel(2)(map(joblib.delayed(score), (2, 2)))}))
"""


@pytest.mark.slow
def test_the_numbers_are_the_same_forked_spawned_alone_and_in_a_users_loop(tmp_path):
    (script := tmp_path / "script.py").write_text(SPAWNED)
    assert subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout == "1\n"
