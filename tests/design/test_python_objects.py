import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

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
