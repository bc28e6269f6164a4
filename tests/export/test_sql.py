"""A model's query, run in real databases, gives what `predict` gives."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import sqlglot

import modelsel as ms
from modelsel.export.dialects import DIALECTS
from tests.export.conftest import MODELS, assert_same, example
from tests.support import TESTS, frame, simulate, table

BERLIN = "Europe/Berlin"


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.slow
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


@pytest.mark.parametrize("dialect", sorted(DIALECTS.keys() - {"mysql"}))  # sqlglot cannot parse that one, which is run
def test_each_dialect_gets_one_query_in_which_levels_are_text(dialect):
    result = example("hostile")[0]
    [query] = sqlglot.parse(result.predictor.to_sql(dialect=dialect), dialect)
    texts = query.find_all(sqlglot.exp.National if dialect == "tsql" else sqlglot.exp.Literal)
    assert set(result.family.levels) <= {each.this for each in texts}
    names = {"B" if name == "b" and dialect in ("snowflake", "oracle") else name for name in result.predictor.inputs}
    assert names <= {each.name for each in query.find_all(sqlglot.exp.Column)}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_no_dialect_gets_a_made_up_function_or_deep_cases(dialect):
    for name in ("calendar", "cox", "multinomial"):
        text = example(name)[0].predictor.to_sql(dialect=dialect)
        assert "TIME_TO_UNIX" not in text
        depths = np.cumsum([1 if word == "CASE" else -1 for word in re.findall(r"\bCASE\b|\bEND\b", text)])
        assert depths.max() < 10  # SQL Server's limit


def test_fifty_classes_run(scored):
    rng = np.random.default_rng(0)
    classes = np.arange(500) % 50
    data = pd.DataFrame({"a": classes + rng.normal(0, 5, 500), "y": [f"c{number}" for number in classes]})
    result = ms.fit(data, "y", folds=2)
    assert_same(scored(result.predictor, data[["a"]][:20]), result.predict_interval(data[:20]).drop(columns="note"))


def test_text_and_nan_among_numbers_are_missing(database):
    result = example("yes or no")[0]
    rows = example("yes or no")[1].iloc[[9, 9, 9, 9]].assign(a=["", "NaN", "NA", "0.5"])
    database.load(rows)
    expected = result.predict(rows.assign(a=[np.nan, np.nan, np.nan, 0.5]))
    assert expected.isna().tolist() == [True, True, True, False]
    assert_same(database.score(result.predictor), expected.to_frame())
    if database.dialect in ("duckdb", "postgres"):
        database.load(rows[1:2], a="DOUBLE PRECISION")
        assert database.score(result.predictor)["prediction"].isna().all()


@pytest.mark.parametrize("hours", [0, -7, 9])
def test_calendar_terms_follow_the_clock_as_written_in_any_zone(database, hours):
    written = table("hours-dst")
    rows = written[["when"]][::17]
    database.set_zone(hours)
    for training in (written, written.assign(when=pd.to_datetime(written["when"], utc=True).dt.tz_convert(BERLIN))):
        result = ms.fit(training, "y ~ when + hour(when) + weekday(when)", time="none")
        expected = result.predict(rows).to_frame()
        for held in (rows, rows.assign(when=pd.to_datetime(rows["when"].str[:19]))):
            database.load(held)
            assert_same(database.score(result.predictor), expected)
    if database.dialect in ("duckdb", "postgres"):
        database.load(rows, when="TIMESTAMPTZ")
        assert_same(database.score(result.predictor), expected)


def test_a_version_3_model_keeps_its_utc_calendar(scored, tmp_path):
    case = json.loads((TESTS / "fixtures" / "model-v3-cases.json").read_text())[0]
    (tmp_path / "m.json").write_text(json.dumps(case["model"]))
    found = scored(ms.load_model(tmp_path / "m.json"), table(case["table"])[::8])
    np.testing.assert_allclose(found["prediction"].astype(float), case["predictions"], rtol=1e-7)


@pytest.mark.parametrize("name", ["padded-ids", "long-ids"])
def test_ids_find_their_groups(scored, name):
    path = TESTS / "fixtures" / f"{name}.csv"
    result, rows = ms.lasso(path, "y"), pd.read_csv(path, dtype={"patient_id": str})[:30]
    assert len(result.model.groups.intercepts) == 15
    found = result.predict_interval(path)
    assert not found["note"].str.contains("new group").any()
    for held in (rows, rows.astype({"patient_id": int})):
        assert_same(scored(result.predictor, held), found[["prediction"]][:30])
        assert_same(result.predict_interval(held), found[["prediction"]][:30])


def test_names_that_differ_only_in_case_are_refused_where_case_is_ignored(database):
    rows = table("names-differ-by-case")
    result = ms.fit(rows, "y", time="none")
    if database.dialect == "postgres":
        database.load(rows)
        assert_same(database.score(result.predictor), result.predict(rows).to_frame())
    else:
        with pytest.raises(ms.InputError, match="T and t differ only in case"):
            database.score(result.predictor)


def test_what_a_target_cannot_hold_is_refused(tmp_path):
    wide = ms.ridge(frame(*simulate(0, 20, 2000)), "y", folds=2).predictor
    with pytest.raises(ms.InputError, match="2,000 inputs"):
        wide.to_sql()
    with pytest.raises(ms.InputError, match="2,000 columns"):
        wide.to_xlsx(tmp_path / "wide.xlsx")
    spectral = ms.spectral(ms.load_dataset("tecator"), "Fat", predictors="Channel*", folds=2).predictor
    with pytest.raises(ms.InputError, match="whole spectra"):
        spectral.to_sql()
    with pytest.raises(ms.InputError, match="no SQL dialect 'hive'"):
        wide.to_sql(dialect="hive")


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
