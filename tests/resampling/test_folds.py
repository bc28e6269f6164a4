import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from tests.support import R, frame, simulate, table


def labels(result):
    return result.study.rows.folds.labels


def most_folds_of_one(keys, folds):
    return pd.Series(folds).groupby(np.asarray(keys)).nunique().max()


def test_copies_share_a_fold_a_side_of_the_holdout_and_an_inner_fold():
    data = table("tecator")
    copies = data.groupby(list(data.columns)).ngroup().to_numpy()
    result = ms.stepwise(data, "Fat", repeats=2)
    assert "22 rows are exact copies" in " ".join(result.notes)
    assert [most_folds_of_one(copies, repeat) for repeat in labels(result)] == [1, 1]
    for inner in (result.study.rows.training(0), result.study.rows.bootstrap(0)):
        assert most_folds_of_one(copies[inner.index], inner.folds.labels[0]) == 1
    split = ms.stepwise(data, "Fat", train_fraction=0.7).study
    assert not set(copies[split.design.table.index]) & set(copies[split.holdout.table.index])


def test_replicates_of_coarse_factors_are_not_copies():
    result = ms.stepwise(table("quine"), "Days")
    assert table("quine").duplicated().any()
    assert result.study.rows.dependence.count == 146


def test_r_folds_are_used_as_they_are():
    case = R["glmnet"][2]
    assert (labels(ms.stepwise(table("swiss"), "Fertility", folds=5, seed=1, rng="r"))[0] + 1).tolist() == case["folds"]
    assert "may part copies" in " ".join(ms.stepwise(table("tecator"), "Fat", rng="r").notes)


@pytest.mark.parametrize(("rng", "rows"), [("r", 62), ("r-3.5", 62), ("numpy", 63)])
def test_the_training_share_is_rounded_as_each_generators_users_expect(rng, rows):
    assert ms.stepwise(*simulate(0, 90, 3), train_fraction=0.7, rng=rng).study.n_train == rows


@pytest.mark.parametrize("option", ["group", "fold_column"])
def test_groups_stay_whole_inside_and_out(option):
    data = frame(*simulate(0, 72, 3)).assign(site=[f"s{i % 12}" for i in range(72)])
    result = ms.lasso(data, "y", **{option: "site"})
    assert list(result.coefficients.index) == ["Intercept", "x1", "x2", "x3"]
    for rows in (result.study.rows, result.study.rows.training(3)):
        assert most_folds_of_one(data["site"].to_numpy()[rows.index], rows.folds.labels[0]) == 1


def test_time_folds_never_train_on_the_future():
    days = np.random.default_rng(0).permutation(np.repeat(np.arange(40), 2))
    data = frame(*simulate(0, 80, 3)).assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D"))
    study = ms.ridge(data, "y", time="day", folds=4).study
    for rows in (study.rows, study.rows.training(2)):
        assert len(rows.folds.splits) >= 4
        for split in rows.folds.splits:
            assert days[rows.index[rows.folds.train(*split)]].max() < days[rows.index[rows.folds.test(*split)]].min()
    split = ms.ridge(data, "y", time="day", train_fraction=0.75).study
    assert days[split.holdout.table.index].min() == 30


def test_repeats_are_different_draws():
    first, second = labels(ms.ridge(*simulate(0, 40, 3), repeats=2))
    assert (first != second).any()
    assert np.bincount(second).tolist() == [4] * 10


def test_default_folds_shrink_and_asked_folds_are_refused():
    x, y = simulate(0, 6, 2, signals=1)
    assert labels(ms.ridge(x, y)).max() == 5
    with pytest.raises(ms.InputError, match="at most 6"):
        ms.ridge(x, y, folds=10)


def test_a_level_absent_from_a_training_fold_is_scored_and_said():
    data = frame(*simulate(0, 40, 2, signals=1)).assign(kind=["rare"] + ["a", "b", "c"] * 13)
    result = ms.compare(data, "y", methods="stepwise,lasso")
    assert "kind = rare" in " ".join(result.notes)
    assert {len(found.predicted) for found in result.assessments.values()} == {40}
    assert result.table["rmse"].notna().all()


@pytest.mark.parametrize("formula", ["y ~ .", "y ~ poly(x1, 3) + scale(x2) + x3"])
@pytest.mark.parametrize("rows", [60, 6000])
def test_an_outlier_in_a_held_out_fold_does_not_change_that_folds_model(formula, rows):
    data = frame(*simulate(0, rows, 3))
    wild = data.copy()
    wild.loc[0] = [1e6, -1e5, 1e4, 1e7]
    results = [ms.lasso(d, formula, folds=np.arange(rows) % 5, standardize=False, wild="keep") for d in (data, wild)]
    first, second = (result.study.rows.fold(0).train.summary for result in results)
    np.testing.assert_array_equal(first.root, second.root)
    first, second = (result.assessment.predicted[1 : rows // 5] for result in results)
    np.testing.assert_allclose(first, second, rtol=1e-12)
