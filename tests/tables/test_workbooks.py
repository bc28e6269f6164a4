import datetime
from zipfile import ZipFile

import openpyxl
import pandas as pd
import pytest
import xlwt

from modelsel.errors import InputError
from modelsel.tables import column_kinds, origin, read_cells, read_table, row_names, usable_column

ROWS = [["x", "g"], [0.1, "a"], [1 / 4, "b"]]
EXPECTED = {"x": [0.1, 0.25], "g": ["a", "b"]}


def test_xls(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for at, row in enumerate(ROWS):
        for column, cell in enumerate(row):
            sheet.write(at + 3, column + 2, cell)
    book.save(tmp_path / "a.xls")
    frame = read_table(tmp_path / "a.xls")
    assert (frame.to_dict("list"), row_names(frame, [0])) == (EXPECTED, ["row 5"])


def test_ods(tmp_path):
    pd.DataFrame(EXPECTED).to_excel(tmp_path / "a.ods", index=False, engine="odf")
    frame = read_table(tmp_path / "a.ods")
    assert (frame.to_dict("list"), origin(frame).format) == (EXPECTED, "an OpenDocument spreadsheet")


def test_a_line_may_end_inside_a_tag_of_ods(tmp_path):
    pd.DataFrame(EXPECTED).to_excel(tmp_path / "a.ods", index=False)
    with ZipFile(tmp_path / "a.ods") as plain, ZipFile(tmp_path / "b.ods", "w") as wrapped:
        for name in plain.namelist():
            wrapped.writestr(name, plain.read(name).replace(b"<table:table ", b"<table:table\n"))
    assert read_table(tmp_path / "b.ods").to_dict("list") == EXPECTED


def test_merged_cells_of_ods(tmp_path):
    table = pd.DataFrame({"g": list("aaabb"), "n": range(5), "x": [1.5, 2, 4, 8, 9]})
    with pd.ExcelWriter(tmp_path / "a.ods", engine="odf") as book:
        pd.DataFrame(EXPECTED).to_excel(book, sheet_name="Other")
        table.set_index(["g", "n"]).to_excel(book, sheet_name="Groups", startrow=2, startcol=1, merge_cells=True)
    assert read_table(tmp_path / "a.ods", sheet="Groups").to_dict("list") == table.to_dict("list")


def test_text_with_a_workbook_ending(write):
    assert read_table(write("x\tg\n0.1\ta\n0.25\tb\n", "export.xls")).to_dict("list") == EXPECTED


def test_the_first_sheet_with_a_table_is_read_and_the_others_listed(workbook):
    path = workbook(Blank=[], About=[["Read me"], ["Made by Ann"]], Train=ROWS, Test=[["x"], [7]])
    frame = read_table(path)
    assert frame.to_dict("list") == EXPECTED
    assert origin(frame).notes == ('Read sheet "Train". With --sheet you can choose "Blank", "About" or "Test".',)
    for sheet in ("Test", "test", 4, "4"):
        assert read_table(path, sheet=sheet)["x"].tolist() == [7]
    with pytest.raises(InputError, match=r'no sheet "9".*"Train"'):
        read_table(path, sheet=9)
    with pytest.raises(InputError, match=r'Sheet "Blank" .* has no rows'):
        read_table(path, sheet="Blank")


def test_hidden_sheets_and_merged_cells(workbook):
    path = workbook(Old=ROWS, New=[["g", "x"], ["a", 1], [None, 2], ["b", 4]])
    book = openpyxl.load_workbook(path)
    book["Old"].sheet_state = "hidden"
    book["New"].merge_cells("A2:A3")
    book.save(path)
    assert read_table(path).to_dict("list") == {"g": ["a", "a", "b"], "x": [1, 2, 4]}


def test_cell_types(workbook):
    day = datetime.date(2024, 1, 2)
    path = workbook(
        ["day", "flag", "text", "code", "stray", "error"],
        [day, True, "1,5", "007", 1.234, 1],
        [day, False, 1.234, "010", "lost", "#DIV/0!"],
        [None, True, "2,5", "011", 2, 3],
    )
    frame, cells = read_cells(path)
    assert column_kinds(frame) == ["date", "factor", "numeric", "numeric", "mixed", "numeric"]
    assert frame["text"].tolist() == [1.5, 1.234, 2.5]
    assert frame["error"].isna().tolist() == [False, True, False]
    assert cells.iloc[0].tolist() == ["2024-01-02", "True", "1,5", "007", "1.234", "1"]
    with pytest.raises(InputError, match='"stray", row 3, "lost"'):
        usable_column(frame, "stray")
