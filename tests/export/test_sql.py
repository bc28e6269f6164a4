"""A model's query, run in real databases, gives what `predict` gives."""

import numpy as np
import pytest
import sqlglot

import modelsel as ms
from tests.export.conftest import MODELS, assert_same, example
from tests.support import frame, simulate


@pytest.mark.parametrize("name", MODELS)
def test_the_query_equals_predict(scored, name):
    result, rows = example(name)
    expected = (
        result.predictor.predict_interval(rows, None).drop(columns="note").assign(prediction=result.predict(rows))
    )
    found = scored(result.predictor, rows)
    assert list(found.columns[: rows.shape[1]]) == list(rows.columns)
    assert sorted(found.columns[rows.shape[1] :]) == sorted(expected.columns)
    assert expected["prediction"].notna().any()
    assert_same(found, expected)


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake", "mysql", "tsql", "oracle", "spark", "trino", "redshift"])
def test_other_dialects_get_one_query_in_which_levels_are_text(dialect):
    result = example("hostile")[0]
    [query] = sqlglot.parse(result.predictor.to_sql(dialect=dialect), dialect)
    assert set(result.family.levels) <= {each.this for each in query.find_all(sqlglot.exp.Literal)}
    assert set(result.predictor.inputs) <= {each.name for each in query.find_all(sqlglot.exp.Column)}


def test_what_a_target_cannot_hold_is_refused(tmp_path):
    wide = ms.ridge(frame(*simulate(0, 20, 2000)), "y", folds=2).predictor
    with pytest.raises(ms.InputError, match="2,000 inputs"):
        wide.to_sql()
    with pytest.raises(ms.InputError, match="2,000 columns"):
        wide.to_xlsx(tmp_path / "wide.xlsx")
    spectral = ms.spectral(ms.load_dataset("tecator"), "Fat", predictors="Channel*", folds=2).predictor
    with pytest.raises(ms.InputError, match="whole spectra"):
        spectral.to_sql()
    with pytest.raises(ms.InputError, match="no SQL dialect 'excel'"):
        wide.to_sql(dialect="excel")


def test_a_gap_that_sqlite_imported_as_text_is_no_zero():
    import sqlite3

    result, database = ms.fit(frame(*simulate(0, 30, 1)), "y"), sqlite3.connect(":memory:")
    database.executescript("CREATE TABLE data (x1 TEXT); INSERT INTO data VALUES (''), ('NA'), ('0')")
    found = [row[1] for row in database.execute(result.predictor.to_sql(dialect="sqlite"))]
    assert found == [None, None, pytest.approx(result.predict(np.zeros((1, 1)))[0])]


def test_the_command_writes_both_targets_and_replaces_no_workbook_unasked(cli):
    model = example("yes or no")[0].model
    model.save("m.json")
    assert cli("export", "m.json", "--to", "sql", "--dialect", "postgres").out == model.to_sql(dialect="postgres")
    assert [cli("export", "m.json", "--to", "xlsx").status for _ in range(2)] == [0, 2]
    assert "should end in .sql" in cli("export", "m.json", "--to", "sql", "-o", "m.csv").err


def test_levels_that_a_database_loads_as_booleans_or_numbers_are_still_known(scored):
    data = frame(*simulate(0, 40, 1)).assign(
        g=["yes", "no"] * 20, zip=["007", "007", "012", "012"] * 10, prediction=1.0
    )
    result = ms.fit(data, "y ~ g + zip")
    found = scored(result.predictor, data.assign(g=data["g"] == "yes", zip=data["zip"].astype(int)))
    assert found["model_prediction"].tolist() == pytest.approx(result.predict(data).tolist())
