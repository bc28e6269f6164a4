"""Tables as statistical offices, data services, R and spreadsheets export them."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

import modelsel as ms
from modelsel.tables import column_kinds, origin, read_table, usable_column
from tests.support import TESTS

FIXTURES = TESTS / "fixtures"


@pytest.fixture
def column(read):
    return lambda cells: read("k,v\n" + "".join(f"{at / 2},{cell}\n" for at, cell in enumerate(cells)))


@pytest.mark.parametrize(
    ("file", "rows", "name", "mean"),
    [
        ("two-column-preamble.csv", 25, "V2", 76.432),
        ("flagged-values.tsv", 16, "2020", 573524.933),
        ("station-marks.txt", 36, "sun", 137.446875),
        ("stars-missing.csv", 20, "winter", 0.331053),
    ],
)
def test_published_figures(file, rows, name, mean):
    frame = read_table(FIXTURES / file)
    assert (len(frame), frame[name].mean()) == (rows, pytest.approx(mean, rel=2e-6))


@pytest.mark.parametrize("last", ['"Important notes",', '"Notes","revised"', '"Base","2015"'])
def test_details_above_two_columns_without_names(read, last):
    details = f'"Title","Bread"\n"CDID","B7X1"\n"PreUnit",""\n"Release date","03-05-2021"\n{last}\n'
    frame = read(details + "".join(f'"2020 Q{at}","{at}.5"\n' for at in range(1, 5)))
    assert frame["V2"].tolist() == [1.5, 2.5, 3.5, 4.5]


def test_flags_are_dropped_with_a_note(column):
    frame = column(["1.5 p", "2.5*", "3 bep", "4 (p)", ": c", "--", "****", "5[e]", "6"])
    np.testing.assert_array_equal(frame["v"], [1.5, 2.5, 3, 4, np.nan, np.nan, np.nan, 5, 6])
    assert "flags" in origin(frame).notes[0]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1", "2", "2*", "3"] * 3, "factor"),
        (["1 b", "1 c", "2 b"] * 3, "factor"),
        (["*", "**", "***"] * 3, "factor"),
        (["1.5", "2.5", "3.5", "4 k"], "mixed"),
        ([*range(20, 40), "About 12", "About 15", "About 18"], "mixed"),
        ([*range(20, 40), "<5", "<10", ">90"], "mixed"),
        ([*range(85100, 85120), "85123A", "84406B", "84029G"], "label"),
        ([*range(85100, 85120), "C536379", "C536383", "A563185"], "label"),
    ],
)
def test_signs_that_are_no_flags(column, cells, kind):
    assert column_kinds(column(cells))[1] == kind


def test_ticket_numbers_are_labels():
    assert column_kinds(read_table(FIXTURES / "booking-codes.csv"))[2] == "label"
    assert ms.stepwise(FIXTURES / "booking-codes.csv", "upgraded").n == 60


def test_spaces_inside_fields_separate_nothing():
    frame = read_table(FIXTURES / "spaces-in-fields.csv")
    assert (len(frame), list(frame.columns)) == (630, ["outcome", "arm"])


def test_a_header_of_three_rows(read):
    frame = read_table(FIXTURES / "quotes-three-row-header.csv")
    assert (len(frame), list(frame.columns), column_kinds(frame)[0]) == (80, ["Date", "Close", "Volume"], "date")
    names = pd.MultiIndex.from_product([["Close", "Open"], ["AA", "BB"]], names=["Price", "Ticker"])
    for labels in (pd.date_range("2021-03-01", periods=5), list("vwxyz")):
        frame = read(pd.DataFrame(np.arange(20).reshape(5, 4) / 8, pd.Index(labels, name="Key"), names).to_csv())
        assert (len(frame), list(frame.columns)) == (5, ["Key", "AA Close", "BB Close", "AA Open", "BB Open"])


def test_unnamed_years_and_months_are_a_time_order():
    file = FIXTURES / "unnamed-year-month.csv"
    assert list(read_table(file).columns) == ["year", "month", "rent", "wage"]
    assert any("year and month" in note for note in ms.stepwise(file, "rent").notes)


def test_a_year_written_once_dates_its_quarters(read):
    frame = read(";;rent\n2015;1st quarter;1.5\n;2nd quarter;2.5\n;3rd quarter;3.5\n;4th quarter;4.5\n2016;Q1;5.5\n")
    assert (list(frame.columns), frame["year"].tolist()) == (["year", "quarter", "rent"], [2015] * 4 + [2016])


def test_observations_in_columns(cli, workbook):
    file = FIXTURES / "spectra-in-columns.csv"
    frame = read_table(file, transpose=True)
    assert (frame.shape, frame["fat"].mean()) == ((24, 42), pytest.approx(0.564125))
    assert cli("inspect", file, "--transpose", "--json").json["rows"] == 24
    with pytest.raises(ms.InputError, match=r"a row has that name.*transpose"):
        ms.stepwise(file, "fat")
    sheet = workbook(["Oils"], [None, "a", "b", "c"], ["fat", 1.5, 2, 3], ["sort", "x", "y", "x"])
    assert read_table(sheet, transpose=True).loc["a"].to_dict() == {"fat": 1.5, "sort": "x"}


def test_transposed_text_keeps_its_dialect_and_names_its_places(read):
    frame = read("id;a;b;c;d\nfat;1,5;2,5;3,5;4\nash;1;2;lost;4\n", transpose=True)
    assert frame["fat"].tolist() == [1.5, 2.5, 3.5, 4]
    with pytest.raises(ms.InputError, match='column 4, "lost"'):
        usable_column(frame, "ash")
    with pytest.raises(ms.InputError, match="line 2 has 3 fields"):
        read("id,a,b,c\nfat,1,2\nash,1,2,3\n", transpose=True)


def test_a_column_that_only_baseline_rows_fill_is_called_empty():
    notes = " ".join(ms.lasso(FIXTURES / "baseline-row-visits.csv", "score").notes)
    assert "Left out as empty in the rows used: arm." in notes


def test_numbers_that_r_quotes_are_a_factor(read, write):
    rows = [f'"{at + 1}","{level}","{at}.5",{mean}' for at, (level, mean) in enumerate([(1, 5), (2, 9), (10, 6)] * 4)]
    frame = read("\n".join(['"","diet","dose","y"', *rows, '"13",NA,"0.25",1']))
    assert (column_kinds(frame), list(frame["diet"].cat.categories)) == (
        ["factor", "numeric", "numeric"],
        ["1", "2", "10"],
    )
    assert ms.fit(frame.dropna(), "y ~ diet").predict(write("diet\n2\n10\n")).tolist() == pytest.approx([9, 6])
    assert column_kinds(read('"diet","y"\n' + '"1","5"\n"2","9"\n' * 4)) == ["numeric", "numeric"]


@pytest.mark.parametrize(("epoch", "day"), [(CALENDAR_WINDOWS_1900, 45293), (CALENDAR_MAC_1904, 43831)])
def test_day_numbers_and_long_hours_in_either_calendar(tmp_path, epoch, day):
    book = openpyxl.Workbook()
    book.epoch = epoch
    book.active.append(["Date", "worked", "price"])
    for at, days in enumerate([0.5, 1, 1.25, 2.5]):
        book.active.append([day + at, days, day])
        book.active.cell(at + 2, 2).number_format = "h:mm"
    book.save(tmp_path / "a.xlsx")
    frame = read_table(tmp_path / "a.xlsx")
    assert (frame["Date"][0], frame["price"][0]) == (datetime.datetime(2024, 1, 2), day)
    assert frame["worked"].tolist() == [43_200, 86_400, 108_000, 216_000]
