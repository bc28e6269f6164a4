import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import modelsel as ms
from modelsel.evaluation.candidates import suitable
from modelsel.streaming import cells as digests

BINOMIAL = {"response": "ill", "predictors": ["a", "b", "c", "shop"], "fold_column": "fold"}
POISSON = BINOMIAL | {"response": "claims", "family": "poisson", "exposure": "years", "weights": "weight"}


def cases(rows, seed=0):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    data["shop"] = rng.choice(["north", "south", "west"], rows, p=[0.6, 0.37, 0.03])
    eta, years = data["a"] - 0.4 * data["b"] + (data["shop"] == "west"), rng.uniform(0.1, 4, rows)
    ill = np.where(rng.random(rows) < expit(eta - 1), "yes", "no")
    roles = {"years": years, "weight": rng.uniform(0.5, 2, rows), "fold": np.arange(rows) % 3}
    return data.assign(ill=ill, claims=rng.poisson(years * np.exp(eta / 2)), **roles)


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    """So that an answer from the sample would be far from the right one."""
    monkeypatch.setattr(digests, "SAMPLE_ROWS", 240)


@pytest.mark.parametrize(
    ("analysis", "options"),
    [
        (ms.lasso, BINOMIAL),
        (ms.lasso, POISSON),
        (ms.ridge, BINOMIAL | {"keep": "shop"}),
        (ms.relaxed_lasso, POISSON | {"lambdas": [0.5, 0.05]}),
        (ms.adaptive_lasso, BINOMIAL | {"lambdas": [0.02, 0.001]}),
    ],
)
@pytest.mark.slow
def test_streamed_paths_equal_those_in_memory(analysis, options):
    data = cases(3000)
    streamed = analysis(dd.from_pandas(data, npartitions=2), **options)
    held = analysis(data, **options | {"lambdas": streamed.lambdas})  # a tall table in memory has a coarser grid
    np.testing.assert_allclose(streamed.table, held.table, rtol=1e-6)
    np.testing.assert_allclose(streamed.path, held.path, atol=1e-6)
    assert streamed.selected == held.selected


@pytest.mark.parametrize("options", [BINOMIAL, POISSON])
@pytest.mark.slow
def test_nested_errors_cover_all_the_rows(options):
    data = cases(1500)
    held, streamed = (
        ms.lasso(rows, lambdas=0.02, **options).assessment for rows in (data, dd.from_pandas(data, npartitions=1))
    )
    np.testing.assert_allclose([*streamed.losses, streamed.baseline], [*held.losses, held.baseline], rtol=1e-6)


@pytest.mark.slow
def test_a_separated_path_ends_where_it_does_in_memory():
    data = cases(900).assign(ill=lambda rows: rows["a"] > 0)
    held, streamed = (ms.lasso(rows, **BINOMIAL) for rows in (data, dd.from_pandas(data, npartitions=1)))
    assert streamed.choice.search.end == "separation"
    np.testing.assert_allclose(streamed.table["cv_deviance"], held.table["cv_deviance"], rtol=1e-3)


def test_a_whole_search_takes_few_passes(monkeypatch):
    made, sweep = [], digests.CellStore.sweep
    monkeypatch.setattr(digests.CellStore, "sweep", lambda *given: made.append(1) or sweep(*given))
    result = ms.lasso(dd.from_pandas(cases(3000), npartitions=1), **BINOMIAL)
    assert len(result.lambdas) > 30
    assert 0 < len(made) <= 20


def test_the_classes_are_found_past_the_first_rows():
    data = cases(16_000).sort_values("ill")
    assert set(data["ill"][:10_000]) == {"no"}
    result = ms.lasso(dd.from_pandas(data, npartitions=2, sort=False), lambdas=0.02, **BINOMIAL)
    assert f"The event is ill = yes ({100 * np.mean(data['ill'] == 'yes'):.0f}% of rows)" in " ".join(result.notes)


def test_what_cannot_stream_is_left_out_with_a_note_and_refused_by_name():
    data = dd.from_pandas(cases(900), npartitions=1)
    study = ms.lasso(data, lambdas=0.02, **BINOMIAL).study
    candidates, notes = suitable(study)
    assert {candidate.name for candidate in candidates} >= {"mean", "ridge", "lasso", "enet", "relaxed", "adaptive"}
    assert "stepwise and subset. A search needs the rows in memory" in " ".join(notes)
    with pytest.raises(ms.InputError, match="stepwise cannot fit a binomial response out of core"):
        ms.compare(data, methods="stepwise", **BINOMIAL)
    with pytest.raises(ms.InputError, match="not available: the negative binomial family"):
        ms.lasso(data, "claims", exposure="years")
    with pytest.raises(ms.InputError, match="yes in only 1 of the 3 folds"):
        ms.lasso(data.assign(ill=data["ill"].where(data["fold"] == 0, "no")), **BINOMIAL)
