import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold

import modelsel as ms
from tests.support import table

NAMED = {
    "polars": pl.from_pandas,
    "lazy polars": lambda frame: pl.from_pandas(frame).lazy(),
    "arrow": pa.Table.from_pandas,
    "dask": lambda frame: dd.from_pandas(frame, npartitions=2),
    "structured array": lambda frame: frame.to_records(index=False),
    "records": lambda frame: frame.to_dict("records"),
}


@pytest.fixture
def cars():
    return table("mtcars")[["hp", "wt", "mpg"]].reset_index(drop=True)


@pytest.mark.parametrize("form", NAMED)
def test_anything_with_column_names_is_matched_by_name(cars, form):
    result = ms.stepwise(NAMED[form](cars), "mpg ~ wt + hp", test=NAMED[form](cars[["mpg", "hp", "wt"]]))
    # R: predict(lm(mpg ~ wt + hp, mtcars))[1], and the root mean square of that fit's residuals
    assert result.predict(NAMED[form](cars[["hp", "wt"]])).iloc[0] == pytest.approx(23.572329)
    assert result.test.rmse == pytest.approx(2.468854)


@pytest.mark.parametrize(
    "derive",
    [
        lambda mpg: np.log(mpg),
        lambda mpg: mpg.rank(),
        lambda mpg: mpg.to_numpy(),
        lambda mpg: np.log10(mpg.to_numpy()),
        lambda mpg: np.cbrt(mpg.to_numpy()),
        lambda mpg: (235.2 / mpg).rename("litres"),
        lambda mpg: pl.from_pandas(mpg).sqrt(),
        lambda mpg: mpg.fillna(20),
        lambda mpg: mpg,
    ],
)
def test_the_column_behind_a_response_is_no_predictor(cars, derive):
    cars.loc[3, "mpg"] = np.nan
    assert ms.ridge(cars, derive(cars["mpg"])).selected == ["hp", "wt"]


def test_a_test_table_does_not_pass_its_column_for_a_transformed_response(cars):
    with pytest.raises(ms.InputError, match='no column "transformed mpg"'):
        ms.ridge(cars, np.log(cars["mpg"]), test=cars)


def test_a_predictor_that_only_rises_with_the_response_stays():
    longley = ms.load_dataset("longley")
    assert "Year" in ms.ridge(longley.drop(columns="Population"), longley["Population"]).selected


def test_a_series_is_never_paired_against_its_labels(cars):
    x, shifted = cars[["hp", "wt"]], cars["mpg"].set_axis(cars.index + 5)
    for options in ({"response": shifted}, {"response": cars["mpg"], "weights": shifted}):
        with pytest.raises(ms.InputError, match="other row labels"):
            ms.stepwise(x, **options)
    assert ms.stepwise(x.to_numpy(), shifted).rss == pytest.approx(195.04775)


def test_masked_values_are_missing_and_sparse_ones_zero(cars):
    x, y = cars[["hp", "wt"]].to_numpy(), cars["mpg"].to_numpy()
    masked = ms.stepwise(np.ma.masked_greater(x, 300), np.ma.masked_greater(y, 33))
    assert masked.rss == pytest.approx(ms.stepwise(cars.query("hp <= 300 and mpg <= 33"), "mpg").rss)
    predictions = ms.stepwise(sparse.csr_array(x), y).predict(sparse.csr_matrix(x))
    pd.testing.assert_series_equal(predictions, ms.stepwise(x, y).predict(x))


@pytest.mark.parametrize("named", [["id", "x"], "id,x", "ID, x"])
@pytest.mark.parametrize("is_vector", [False, True])
def test_an_id_that_is_named_is_a_predictor(named, is_vector):
    data = table("id-named-with-x")
    x, y = (data[["id", "x"]], data["y"].to_numpy()) if is_vector else (data, "y")
    # R: coef(lm(y ~ id + x, d))
    np.testing.assert_allclose(ms.fit(x, y, predictors=named).coefficients[1:], [0.09880728605, 0.95648550980])


def test_an_id_is_named_by_keep_but_not_by_a_glob():
    data = table("id-named-with-x")
    assert ms.stepwise(data, "y", keep="id,x").selected == ["id", "x"]
    assert ms.fit(data, "y", predictors="*").selected == ["x"]


def dictionaries(frame):
    encoded = {name: pa.array(frame[name].tolist()).dictionary_encode() for name in ("low", "race")}
    return pa.table({"lwt": frame["lwt"].tolist(), **encoded})


def categoricals(frame):
    return pl.from_pandas(frame).cast({"low": pl.Categorical, "race": pl.Categorical})


def stored(columns, path):
    pq.write_table(columns, path)
    return path


AS_THEY_CAME = {
    "arrow": lambda frame, _: dictionaries(frame),
    "arrow in pandas": lambda frame, _: dictionaries(frame).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda frame, _: categoricals(frame),
    "lazy polars": lambda frame, _: categoricals(frame).lazy(),
    "parquet": lambda frame, path: stored(dictionaries(frame), path),
    "parquet from polars": lambda frame, path: categoricals(frame).write_parquet(path) or path,
    "streamed parquet": lambda frame, path: stored(dictionaries(frame), path).parent,
    "parquet through dask": lambda frame, path: dd.read_parquet(stored(dictionaries(frame), path)),
}


@pytest.fixture
def births():
    """The first row has the last level of each factor."""
    births = table("birthwt")[["low", "lwt", "race"]].sort_values(["low", "race"], ascending=False)
    return births.replace({"low": {0: "no", 1: "yes"}})


# R: coef(glm(low == "yes" ~ lwt + race, binomial, births)), with black as the baseline
BIRTH_SLOPES = {"lwt": -0.01522310, "race[T.other]": -0.6004629, "race[T.white]": -1.0810662}


@pytest.mark.parametrize("form", AS_THEY_CAME)
def test_a_dictionarys_levels_are_sorted_as_text_is(births, form, tmp_path):
    result = ms.ridge(AS_THEY_CAME[form](births, tmp_path / "births.parquet"), "low", lambdas=[1e-10])
    assert result.coefficients[1:].to_dict() == pytest.approx(BIRTH_SLOPES, rel=1e-5)


@pytest.mark.parametrize("convert", [dictionaries, categoricals])
def test_a_dictionary_as_a_vector_is_sorted_too(births, convert):
    result = ms.fit(births[["lwt", "race"]].reset_index(drop=True), convert(births)["low"])
    assert result.coefficients[1:].to_dict() == pytest.approx(BIRTH_SLOPES, rel=1e-5)


def test_an_order_that_was_declared_stays(births, tmp_path):
    declared = births.assign(low=pd.Categorical(births["low"], ["yes", "no"])).reset_index(drop=True)
    enum, path = pl.from_pandas(births).cast({"low": pl.Enum(["yes", "no"])}), tmp_path / "births.parquet"
    arrow = pa.Table.from_pandas(declared)
    for data in (declared, enum, arrow, stored(arrow, path), tmp_path, dd.read_parquet(path)):
        slope = ms.ridge(data, "low", lambdas=[1e-10]).coefficients["lwt"]
        assert slope == pytest.approx(-BIRTH_SLOPES["lwt"], rel=1e-5)


@pytest.mark.parametrize("form", [list, iter, lambda pairs: [(a.tolist(), b.tolist()) for a, b in pairs]])
def test_listed_splits_count_positions_in_the_table_as_passed(cars, form):
    cars.loc[3, "mpg"] = np.nan
    pairs = list(KFold(3, shuffle=True, random_state=0).split(cars))
    result = ms.ridge(cars, "mpg", lambdas=[7], scale="sum", standardize=False, folds=form(pairs))
    expected = []
    for train, test in ((cars.iloc[a].dropna(), cars.iloc[b].dropna()) for a, b in pairs):
        fitted = Ridge(7).fit(train[["hp", "wt"]], train["mpg"])
        expected.append(np.mean((test["mpg"] - fitted.predict(test[["hp", "wt"]])) ** 2))
    np.testing.assert_allclose(result.fold_errors.iloc[0], expected)


@pytest.mark.parametrize("second", [([0, 1], [32]), ([0, 1], [1]), ([0.5, 1], [2]), ([0, 1], [2], [3]), 4])
def test_unusable_splits_are_refused(cars, second):
    with pytest.raises(ms.InputError, match="split"):
        ms.ridge(cars, "mpg", folds=[([0, 1, 2], [3]), second])
