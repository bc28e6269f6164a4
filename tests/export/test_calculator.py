"""A model's workbook, worked out by LibreOffice, gives what `predict` gives."""

import subprocess
import sys
from datetime import timedelta

import pandas as pd
import pytest
from openpyxl import load_workbook

import modelsel as ms
from tests.export.conftest import LEVELS, NAME, assert_same, converted, example

pytestmark = [pytest.mark.xdist_group("office"), pytest.mark.slow]
NAMES = ["additive", "filled", "factors", "conditions", "more functions", "steps", "log candidate", "root response"]
NAMES += ["stated in advance", "counts", "multinomial", "ordinal", "cox", "hostile", "groups", "calendar", "mean"]
NAMES += ["rates"]


def put(cell, value):
    cell.value = None if pd.isna(value) else value
    if isinstance(value, str):
        cell.data_type = "s"


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    """With new rows pasted, and the last of them typed into the calculator."""
    folder, paths = tmp_path_factory.mktemp("books"), []
    for name in NAMES:
        result, rows = example(name)
        book = load_workbook(path := result.model.to_xlsx(folder / f"{name}.xlsx"))
        book["Rows"].delete_rows(len(rows) + 3, 1000)
        typed = {row[0].value: row[1] for row in book["Calculator"].iter_rows(min_row=4, max_col=2)}
        for place, column in enumerate(result.model.inputs, 1):
            for line, value in enumerate(rows[column].tolist(), 2):
                put(book["Rows"].cell(line, place), value)
            put(typed[column], rows[column].tolist()[-2])
        book.save(path)
        paths.append(path)
    return dict(zip(NAMES, converted(paths, "xlsx", folder), strict=True))


@pytest.mark.parametrize("name", NAMES)
def test_both_sheets_equal_predict(books, name):
    (result, rows), book = example(name), load_workbook(books[name], data_only=True)
    expected = result.predict_interval(rows)
    heading, *values = book["Rows"].values
    found = pd.DataFrame(values, columns=heading).replace("", None)
    if result.model.inputs:
        assert found.iloc[len(rows)][expected.columns].isna().all()
    assert_same(found[: len(rows)], expected.drop(columns="note"))
    assert found["note"][: len(rows)].notna().tolist() == expected["note"].str.contains("training range").tolist()
    answers = {
        row[0]: [row[1] if row[1] != "" else None] for row in book["Calculator"].iter_rows(min_row=4, values_only=True)
    }
    assert_same(pd.DataFrame(answers), expected.drop(columns="note")[-2:-1])


def test_percentages_and_durations_are_typed_as_a_spreadsheet_holds_them(tmp_path):
    lines = [f"{share}.1%,1:{minutes}:55,{share + 60 * minutes}" for share in (20, 49, 70) for minutes in (11, 25, 40)]
    (tmp_path / "runs.csv").write_text("\n".join(["share,time,y", *lines]))
    book = load_workbook(path := ms.fit(tmp_path / "runs.csv", "y").model.to_xlsx(tmp_path / "m.xlsx"))
    typed = {row[0].value: row for row in book["Calculator"].iter_rows(min_row=4, max_col=5)}
    assert [typed[name][4].value for name in ("share", "time")] == ["%", "hours:minutes:seconds"]
    typed["share"][1].value, typed["time"][1].value = 0.491, timedelta(hours=1, minutes=11, seconds=55)
    book.save(path)
    answers = load_workbook(converted([path], "xlsx", tmp_path)[0], data_only=True)["Calculator"]
    assert answers["B4"].value == pytest.approx(49 + 60 * 11)


@pytest.mark.parametrize("command", ["export m.json --to xlsx", "fit longley -y Employed --json --xlsx m.xlsx"])
def test_a_full_disk_gets_one_message(command, tmp_path):
    example("additive")[0].save(tmp_path / "m.json")
    shell = f"ulimit -f 1; {sys.executable} -B -m modelsel {command}"
    done = subprocess.run(["sh", "-c", shell], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert [line[:19] for line in done.stderr.splitlines()] == ["Error: Cannot write"]


def test_users_text_is_in_no_formula_and_levels_are_offered(tmp_path):
    book = load_workbook(example("hostile")[0].model.to_xlsx(tmp_path / "m.xlsx"))
    cells = [cell for sheet in book for row in sheet.iter_rows(max_row=40) for cell in row]
    formulas = " ".join(cell.value for cell in cells if cell.data_type == "f")
    assert [text for text in (NAME, "=x+1", *LEVELS) if text in formulas] == []
    choices = book["Calculator"].data_validations.dataValidation[0].formula1.removeprefix("Model!")
    assert {row[0].value for row in book["Model"][choices]} == set(LEVELS)
