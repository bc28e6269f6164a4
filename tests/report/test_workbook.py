from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

import modelsel as ms
from modelsel.report import Section, Table, csv_safe


def book_of(tmp_path, *items, **options):
    return load_workbook(ms.Report(**options).add(*items).write_xlsx(tmp_path / "book.xlsx"))


def test_every_table_has_a_sheet_with_numbers_as_numbers(longley_steps, tmp_path):
    lasso = ms.lasso(ms.load_dataset("longley"), "Employed", folds=4)
    book = book_of(tmp_path, longley_steps, lasso)
    assert book.sheetnames[:4] == ["Notes", "stepwise", "stepwise coefficients", "lasso"]
    assert len(book.sheetnames) == 1 + len(longley_steps.tables()) + len(lasso.tables()) + 2  # and their decisions
    header, *rows = book["lasso path"].values
    assert list(header) == ["lambda", *lasso.path.columns]
    assert np.array(rows) == pytest.approx(lasso.path.reset_index().to_numpy(), rel=1e-14)
    assert book["lasso"]["A1"].font.bold
    assert book["lasso"].freeze_panes == "B2"
    notes = dict(book["Notes"].values)
    assert notes["SHA-256"] == lasso.study.origin.sha256
    assert notes["LASSO"] == lasso.headline


def test_users_text_is_never_a_formula(hostile_table, tmp_path):
    result = ms.ridge(hostile_table, hostile_table.columns[-1], folds=3)
    book = book_of(tmp_path, result, title="=1+1", text="#N/A")
    cells = [cell for sheet in book for row in sheet for cell in row if isinstance(cell.value, str)]
    assert {"=SUM(A1)", "=1+1", "#N/A", "温度\ufffd"} <= {cell.value for cell in cells}
    assert {cell.data_type for cell in cells} == {"s"}


def test_sheet_names_obey_excel(tmp_path):
    captions = ["a/b:c?[d]*\\", "x" * 50, "X" * 50, "notes", "'quoted'", "", "History"]
    book = book_of(tmp_path, Section("All", [Table(pd.DataFrame({"a": [1]}), caption) for caption in captions]))
    assert book.sheetnames[1:] == ["a b c d", "x" * 31, "X" * 29 + " 2", "notes 2", "quoted", "table", "History 2"]


def test_missing_values_are_empty_and_long_text_is_cut(tmp_path):
    frame = pd.DataFrame({"a": [np.nan, np.inf, 1.5], "b": ["x" * 40_000, None, ["p", "q"]]})
    _, *rows = book_of(tmp_path, Section("All", [Table(frame, "t")]))["t"].values
    assert rows == [(None, "x" * 32_767), (None, None), (1.5, "p, q")]


@pytest.mark.slow
def test_a_table_wider_than_excel_goes_on_over_another_sheet(tmp_path):
    book = book_of(tmp_path, Section("All", [Table(pd.DataFrame([range(16_390)]), "wide")]))
    first, second = (list(book[name].values)[1] for name in ("wide", "wide 2"))
    assert first == tuple(range(16_384))
    assert second == (0, *range(16_384, 16_390))


def test_the_same_input_gives_the_same_bytes(longley_steps, tmp_path):
    first, second = (longley_steps.to_xlsx(tmp_path / name) for name in ("a.xlsx", "b.xlsx"))
    assert first.read_bytes() == second.read_bytes()
    with ZipFile(first) as archive:
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}
    assert load_workbook(first).properties.modified.year == 1980


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "\r=1", "-1e5+A1", "＝1+1"])
def test_csv_safe_neutralises_formulas(text):
    assert csv_safe(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-1.5", "+3", "-1,5", "-.5e-3", "a=b", "", "-", "Fat"])
def test_csv_safe_leaves_the_rest(text):
    assert csv_safe(text) == text
