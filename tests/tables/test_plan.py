"""New rows are read as the training rows were, however they arrive."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import modelsel as ms
from modelsel.tables import learn_plan, read_new_rows, usable_column
from tests.support import TESTS

FIXTURES = TESTS / "fixtures"


@pytest.fixture
def fit(write, tmp_path):
    """The saved and reopened model of y = values on the column v, whose cells are given."""

    def fit(cells, values, sep=",", **options):
        rows = [f'"{cell}"{sep}{value}' for cell, value in zip(cells, values, strict=True)]
        table = ms.read_table(write("\n".join([f"v{sep}y", *rows * 4]), "train.csv"), **options)
        return ms.load_model(ms.stepwise(table, "y", predictors="v", keep="*").save(tmp_path / "model.json"))

    return fit


def as_percent(path):
    book = openpyxl.load_workbook(path)
    for cell in book.active["A"]:
        cell.number_format = "0.0%"
    book.save(path)
    return path


def test_a_level_alone_in_its_file(cli):
    train, new = FIXTURES / "levels-train.csv", FIXTURES / "levels-new.csv"
    cli("stepwise", train, "-y", "delay", "--save", "model.json", "--json")
    cli("predict", "model.json", new, "-o", "out.csv")
    model = ms.load_model("model.json")
    predictions = [pd.read_csv("out.csv")["prediction"], model.predict(new), model.predict(pd.read_csv(new, dtype=str))]
    np.testing.assert_allclose(predictions, 15.01, atol=0.005)
    with pytest.raises(ms.InputError, match=r'could be the level "1\.1" or "1\.10"'):
        model.predict(pd.read_csv(new))


def test_test_rows_are_read_by_the_plan(cli, write):
    train, test = FIXTURES / "levels-train.csv", write("Release;load;delay\n1.10;5;15\n1.10;5,0;15\n", "test.csv")
    assert ms.stepwise(train, "delay", test=test).test.rmse < 0.02
    assert cli("stepwise", train, "-y", "delay", "--test", test, "--json").json["test_rmse"] < 0.02


@pytest.mark.parametrize(
    ("cells", "options", "new", "expected"),
    [
        (["1", "01", "A", "B"], {}, "v\n01\n", 20),
        (["1", "01", "A", "B"], {}, "01\n", 20),
        (["EU", "NA", "AS", "SA"], {}, "v\nNA\n", 20),
        (["Europe", "NA", "Asia", "?"], {"na": ""}, "v,k\nNA,1\n", 20),
        (["13/01/2024", "14/01/2024", "15/01/2024", "16/01/2024"], {}, "v\n01/02/2024\n", 200),
        (["13/01/2024", "14/01/2024", "15/01/2024", "16/01/2024"], {}, "v\n1/20/2024\n", 80),
        (["2023-03-01", "2023-03-02", "2023-03-03", "2023-03-04"], {}, "v\n44987\n", 20),
        (["0:01:00", "0:02:00", "0:03:00", "0:04:00"], {}, "v\n5:00\n", 50),
        (["1", "2", "3", "4"], {}, "v\n999\n999\n" + "1\n2\n3\n4\n5\n", 9990),
        (["1.000", "2.000", "3.000", "4.000"], {"sep": ";", "decimal": ","}, "w;v\n1.7;2.500\n", 25),
        (["1.000", "2.000", "3.000", "4.000"], {"sep": ";", "decimal": ","}, 'v,k\n"2,500",1\n', 25),
        (["1,0", "2,0", "3,0", "4,0"], {"sep": ";"}, "v,k\n2.500,1\n", 25),
        (["1,0", "2,0", "3,0", "4,0"], {"sep": ";"}, "v\tk\n2,500\t1\n", 25),
        (["1.0", "2.0", "3.0", "4.0"], {}, "v;k\n2,500;1\n", 25),
        (["10%", "20%", "30%", "40%"], {}, "v\n25\n", 25),
    ],
)
def test_new_cells_are_read_as_the_training_cells_were(fit, write, cells, options, new, expected):
    assert fit(cells, [10, 20, 30, 40], **options).predict(write(new, "new.csv")).iloc[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cells", "new", "message"),
    [
        (["2023-03-01", "2023-03-02", "2023-03-04"], "2023", "is not a date"),
        (["44986", "44987", "44989"], "2023-03-02", "is not a number"),
        (["0.1", "0.2", "0.4"], "20%", "is in %, and the model's rows were as plain numbers"),
        (["$1", "$2", "$4"], "€2", r"is in €, and the model's rows were in \$"),
        (["10%", "20%", "40%"], "0.2", r"could mean 0\.2% or 20%"),
    ],
)
def test_new_cells_of_another_sort_are_refused(fit, write, cells, new, message):
    with pytest.raises(ms.InputError, match=f'"v", line 2, "{new}" {message}'):
        fit(cells, [10, 20, 40]).predict(write(f"v\n{new}\n", "new.csv"))


def test_day_numbers_for_dates():
    result = ms.stepwise(FIXTURES / "dates-train.csv", "sales", predictors="opened")
    for new in (FIXTURES / "dates-new.csv", {"opened": 44987}, {"opened": pd.Timestamp("2023-03-02")}):
        assert result.predict(new).item() == pytest.approx(129.6, abs=0.05)


def test_percentages_have_one_unit(fit, workbook, write):
    sheet = as_percent(workbook(["v", "y"], *[[share / 100, share] for share in (10, 20, 30, 50, 70)]))
    from_text, from_sheet = fit(["10%", "20%", "40%"], [10, 20, 40]), ms.stepwise(sheet, "y")
    rescaled = ms.read_table(sheet)
    assert rescaled["v"][0] == 0.1
    rescaled["v"] *= 100
    for new in (sheet, ms.read_table(sheet), rescaled):
        np.testing.assert_allclose(from_text.predict(new), [10, 20, 30, 50, 70])
    for new in (write("v\n25%\n"), {"v": "25%"}, {"v": 0.25}):
        assert from_sheet.predict(new).item() == pytest.approx(25)


def test_missing_values_of_the_training_file_are_missing_in_new_rows(fit, write):
    model = fit([1, 2, 3, 4, 5, -999, "lost"], [1, 2, 3, 4, 5, 0, 0], na="lost")
    np.testing.assert_array_equal(model.inputs_of(write("v\n-999\nlost\n2\n"))["v"], [np.nan, np.nan, 2])
    assert model.inputs_of(pd.DataFrame({"v": [-999.0]}))["v"].isna().all()


def test_a_missing_value_that_the_user_puts_back_is_data(write):
    table = ms.read_table(write("v,w,y\n1,0,2\n2,4,3\n3,5,5\n-999,1,7\n-999,2,1\n4,7,1\n"), na="0")
    assert table.isna().sum().tolist() == [2, 1, 0]
    assert ms.stepwise(table.fillna({"v": -999, "w": 0}), "y").n == 6


def test_a_formula_makes_a_factor_of_numbers_and_a_word(write):
    path = write("cyl,y\n" + "4,1\n6,2\n8,4\n" * 4 + "rotary,8\n")
    result = ms.stepwise(path, formula="y ~ factor(cyl)", keep="*")
    np.testing.assert_allclose(result.predict({"cyl": [8, "rotary"]}), [4, 8])
    with pytest.raises(ms.InputError, match='"rotary" is not a number'):
        ms.stepwise(path, formula="y ~ cyl")


@pytest.mark.parametrize("change", [{"kind": "code"}, {"missing": "abc"}, {"literal": [1]}, {"thousands": 1}, {"x": 1}])
def test_a_damaged_plan_is_refused(fit, write, change):
    document = fit(["10%", "20%", "40%"], [10, 20, 40]).to_dict()
    assert document["plan"] == {"columns": {"v": {"unit": "%"}}, "decimal": ".", "na": []}
    document["plan"]["columns"]["v"] |= change
    with pytest.raises(ms.InputError, match="damaged"):
        ms.load_model(write(json.dumps(document), "damaged.json"))


CELLS = [
    ["1.1", "1.10", "01", "1", "beta", "gamma", "delta", "rho"],
    ["EU", "NA", "AS", " EU", "?"],
    ["2.301", "708", "1.949,5", "12", "NA"],
    ["2,301", "708", "1,949", "1,000,000", ".."],
    ["13/01/2024", "01/02/2024", "03/03/2024", "NA"],
    ["0:14:31", "59:10", "1:00:00", "?"],
]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(cells=st.sampled_from(CELLS), sep=st.sampled_from(",;\t|"), data=st.data())
@pytest.mark.slow
def test_any_rows_are_read_alone_as_they_were_together(tmp_path_factory, cells, sep, data):
    def file(rows):
        path = tmp_path_factory.getbasetemp() / "rows.csv"
        path.write_text(f"k{sep}v\n" + "".join(f'{row}{sep}"{cells[row]}"\n' for row in rows))
        return path

    whole = ms.read_table(file(range(len(cells))))
    plan = learn_plan(whole, ["v"], factors=["v"] if "beta" in cells else [])
    rows = data.draw(st.lists(st.sampled_from(range(len(cells))), min_size=1, max_size=3))
    alone, together = (usable_column(table, "v", plan) for table in (read_new_rows(file(rows), plan), whole))
    assert list(map(str, alone)) == list(map(str, together[rows]))


def test_a_semicolon_file_has_the_decimal_comma_of_the_training_file(fit, write):
    model = fit(["250,5", "500", "900,5"], [250.5, 500, 900.5], sep=";")
    assert model.predict(write("v;z\n1.500;2\n", "new.csv")).iloc[0] == pytest.approx(1500)
