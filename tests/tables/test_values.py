import datetime

import numpy as np
import pandas as pd
import pytest

from modelsel.errors import InputError
from modelsel.tables import Column, Plan, column_kinds, describe_columns, origin, read_table, usable_column
from tests.support import TESTS

FIXTURES = TESTS / "fixtures"


@pytest.fixture
def column(read):
    """Reads cells as the column "v" of a file."""

    def column(cells, sep=",", **options):
        rows = [f'{at % 2}{sep}"{cell}"' for at, cell in enumerate(cells)]
        return read("\n".join([f"k{sep}v", *rows]), **options)

    return column


@pytest.mark.parametrize("mark", ["NA", "NaN", "n/a", "?", ".", "#N/A", "#DIV/0!", "", " NA "])
def test_marks_among_numbers_are_missing(column, mark):
    np.testing.assert_array_equal(column(["1.5", mark, "3"])["v"], [1.5, np.nan, 3])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["58.1%", "7 %", "0"], [58.1, 7, 0]),
        (["652,230", "987"], [652230, 987]),
        (["$1,200", "-$5.50", "($30)", "12"], [1200, -5.5, -30, 12]),
        (["−1.5", "2", "3.5-"], [-1.5, 2, -3.5]),
        (["1.234,5 €", "2.000 €"], [1234.5, 2000]),
        (["1 234,5", "12\xa0000"], [1234.5, 12000]),
        (["1'234.5", "1,23,456", "１２"], [1234.5, 123456, 12]),
        (["1.5D+02", "2e-3"], [150, 0.002]),
        (["0,125", "1,234"], [0.125, 1.234]),
    ],
)
def test_numbers_as_people_write_them(column, cells, expected):
    assert column(cells)["v"].tolist() == expected


def test_numbers_are_parsed_exactly(read):
    values = np.random.default_rng(0).normal(size=300) * 1e-7
    text = "x;k\n" + "".join(f"{value!r};1\n" for value in values.tolist())
    assert read(text)["x"].tolist() == read(text.replace(".", ","))["x"].tolist() == values.tolist()


def test_other_columns_settle_a_thousands_mark(read):
    assert read("a\tb\n1,234\t0.5\n2,345\t1.5\n")["a"].tolist() == [1234, 2345]
    assert read("a\tb\n1,234\t0,5\n2,345\t1,5\n")["a"].tolist() == [1.234, 2.345]
    grouped = read("a;b\n1.234;0,5\n987;1,5\n")
    assert grouped["a"].tolist() == [1234, 987]
    assert "1.234 was read as 1234" in origin(grouped).notes[0]


def test_a_point_that_may_mark_thousands_is_mentioned(column):
    frame = column(["1.234", "987"], sep=";")
    assert frame["v"].tolist() == [1.234, 987]
    assert "--decimal ," in origin(frame).notes[0]
    assert column(["1.234", "987"], sep=";", decimal=",")["v"].tolist() == [1234, 987]


def test_an_ambiguous_comma_is_refused_until_decimal_is_given(column):
    frame = column(["1,234", "12,500"], sep="\t")
    assert column_kinds(frame) == ["numeric", "mixed"]
    with pytest.raises(InputError, match=r'line 2, "1,234" could mean 1234 or 1\.234.*`decimal`'):
        usable_column(frame, "v")
    assert column(["1,234", "12,500"], sep="\t", decimal=".")["v"].tolist() == [1234, 12500]
    assert column(["1,234", "12,500"], sep="\t", decimal=",")["v"].tolist() == [1.234, 12.5]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1.5", "about 12", "3", "4"], 'line 3, "about 12" is not a number.*`na`'),
        (["1", "2", "1", "2", "two", "1"], 'line 6, "two" is not a number'),
        (["<0.1", "<0.1", "<0.1", "0.4", "0.7"], r'line 2, "<0\.1" is not a number \(one of 3'),
        (["1", "-Inf", "3"], 'line 3, "-inf" is infinite'),
        (["1.5", "2.5", "3,5"], 'line 4, "3,5" has another decimal mark'),
        (["58%", "0.61"], 'line 3, "0.61" is not in the same unit'),
        (["$5", "€6"], "same unit"),
    ],
)
def test_bad_numbers_are_refused_only_when_used(column, cells, message):
    frame = column(cells)
    assert len(usable_column(frame, "k")) == len(cells)
    with pytest.raises(InputError, match=f'column "v", .*{message}'):
        usable_column(frame, "v")


def test_the_na_option_settles_a_stray_word(column):
    np.testing.assert_array_equal(column(["1", "lost", "-9.0", "3"], na=["lost", "-9"])["v"], [1, np.nan, np.nan, 3])


@pytest.mark.parametrize(
    ("cells", "options", "levels"),
    [
        ([" Male", "Male", "Female "], {}, ["Female", "Male"]),
        (["None", "Mild", "None"], {}, ["Mild", "None"]),
        (["1", "2", "3+", "1", "2"], {}, ["1", "2", "3+"]),
        (["2", "4", "more"] * 3, {}, ["2", "4", "more"]),
        (["TC", "NA", "SC", "NA"], {}, ["NA", "SC", "TC"]),
        (["TC", "NA", "SC", "NA"], {"na": "NA"}, ["SC", "TC"]),
        (["Male", "NA", "Female", "?"], {}, ["Female", "Male"]),
        (["Asia", "NA", "Asia"], {"na": [""]}, ["Asia", "NA"]),
        (["TRUE", "", "FALSE", "NA"], {}, ["False", "True"]),
        (["b", "Zoo", "A", "é", "a", "_x", "10x"], {}, ["_x", "10x", "a", "A", "b", "é", "Zoo"]),
    ],
)
def test_levels(column, cells, options, levels):
    assert list(usable_column(column(cells, **options), "v").cat.categories) == levels


def test_levels_spelt_in_two_ways_are_named(column):
    assert '"north" and "North."' in origin(column(["north", "North.", "south", "north"])).notes[0]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-02", "2024-03-25"],
        ["02/01/2024", "25/03/2024"],
        ["1/2/24", "3/25/24"],
        ["02.01.2024", "25.03.2024"],
        ["2 Jan 2024", "March 25, 2024"],
        ["2024-01-02T00:00:00+01:00", "2024-03-25T00:00:00Z"],
    ],
)
def test_dates(column, cells):
    frame = column(cells)
    assert column_kinds(frame)[1] == "date"
    assert usable_column(frame, "v").tolist() == [pd.Timestamp("2024-01-02"), pd.Timestamp("2024-03-25")]


def test_dates_saved_as_serial_numbers(read):
    frame = read("date,price\n45293,45293\n45376,45376\n")
    assert frame["date"].tolist() == [pd.Timestamp("2024-01-02"), pd.Timestamp("2024-03-25")]
    assert frame["price"].tolist() == [45293, 45376]


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["01/01/2024", "02/01/2024", "03/01/2024"], "day or the month"), (["2024-02-01", "2024-02-31"], "not a date")],
)
def test_doubtful_dates_are_refused_when_used(column, cells, message):
    frame = column(cells)
    assert column_kinds(frame)[1] == "date"
    with pytest.raises(InputError, match=message):
        usable_column(frame, "v")


def test_kinds_of_any_frame():
    columns = {
        "Unnamed: 0": ([0, 1, 2], "id"),
        "Sample": ([7, 3, 9], "id"),
        "patient_id": (["a", "b", "c"], "id"),
        "subject": ([1, 1, 2], "numeric"),
        "obs": ([1.5, 2.5, 0.1], "numeric"),
        "NO": ([40, 7, 19], "numeric"),
        "No.": ([1, 2, 3], "id"),
        "Year": ([1947, 1948, 1949], "numeric"),
        "acid": ([1, 2, 3], "numeric"),
        "nullable": (pd.array([1, None, 3], dtype="Int64"), "numeric"),
        "as text": (["1", " 2.5", "NA"], "numeric"),
        "objects": (pd.Series([1, 2.5, None], dtype=object), "numeric"),
        "flag": ([True, False, True], "factor"),
        "maybe": (pd.array([True, None, False], dtype="boolean"), "factor"),
        "grade": (pd.Categorical([1, 2, 3]), "factor"),
        "colour": (pd.array(["r", "r", None], dtype="string"), "factor"),
        "name": (["Ann", "Bob", "Cy"], "label"),
        "lists": ([[1], [2], [3]], "label"),
        "when": (pd.date_range("2024-01-01", periods=3, tz="UTC"), "date"),
        "month": (pd.period_range("2024-01", periods=3, freq="M"), "date"),
        "nothing": ([np.nan] * 3, "empty"),
        "blank": (["", " ", None], "empty"),
        "stray": ([1.5, "x", 3], "mixed"),
    }
    frame = pd.DataFrame({name: values for name, (values, _) in columns.items()})
    assert dict(zip(columns, column_kinds(frame), strict=True)) == {name: kind for name, (_, kind) in columns.items()}
    dtype_kinds = {"numeric": "f", "empty": "f", "factor": "O", "label": "O", "date": "M"}
    for name, (_, kind) in columns.items():
        if kind in dtype_kinds:
            assert usable_column(frame, name).dtype.kind == dtype_kinds[kind], name


def test_a_column_that_starts_late_is_not_empty():
    assert column_kinds(pd.DataFrame({"x": [np.nan] * 50 + [1.0]})) == ["numeric"]


def test_a_categorical_keeps_its_order():
    frame = pd.DataFrame({"size": pd.Categorical(["big", " small", "small"], ["small", " small", "big"])})
    size = usable_column(frame, "size")
    assert (size.tolist(), list(size.cat.categories)) == (["big", "small", "small"], ["small", "big"])


def test_a_reading_can_be_insisted_on():
    frame = pd.DataFrame({"rooms": [10.0, 2.0, np.nan], "mass": ["heavy", "light", None]})
    assert list(usable_column(frame, "rooms", Plan({"rooms": Column("text")})).cat.categories) == ["2", "10"]
    with pytest.raises(InputError, match='row 0, "heavy" is not a number'):
        usable_column(frame, "mass", Plan())


def test_a_shared_name_is_refused_only_when_used(read):
    frame = read("x,y,x\n1,2,3\n4,5,7\n")
    assert usable_column(frame, "y").tolist() == [2, 5]
    with pytest.raises(InputError, match='Columns 1 and 3 share the name "x"'):
        usable_column(frame, "x")


def test_describe_columns(read):
    described = describe_columns(read("id,x,g,m\n1,2,a,1\n2,NA,a,oops\n3,5,,?\n4,2,b,2\n"))
    assert described[["name", "kind", "missing"]].to_numpy().tolist() == [
        ["id", "id", 0],
        ["x", "numeric", 1],
        ["g", "factor", 1],
        ["m", "mixed", 1],
    ]
    np.testing.assert_array_equal(described["mean"], [np.nan, 3, np.nan, np.nan])


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_decimal_commas_in_quotes_settle_the_other_columns(options):
    assert read_table(FIXTURES / "quoted-decimal-comma.csv", **options)["litres"].mean() == 21_648.75


def test_version_numbers_do_not_outvote_decimal_commas(read):
    assert read_table(FIXTURES / "thousands-dot.csv")["Miete"].mean() == pytest.approx(1826, abs=0.5)
    assert read("v;rent\n1.7;2.301\n2.0;708\n1.1;1.949\n1.2;1.127\n")["rent"].tolist() == [2301, 708, 1949, 1127]
    with pytest.raises(InputError, match=r"could mean 2\.301 or 2301"):
        usable_column(read("v\tarea\trent\n1.7\t11,5\t2.301\n2.0\t9,8\t1.949\n"), "rent")


def test_marks_of_statistical_agencies(column):
    assert read_table(FIXTURES / "agency-marks.csv").isna().sum().tolist() == [2, 2, 0]
    assert column(["○", "×", "○"])["v"].tolist() == ["○", "×", "○"]


def test_durations_are_seconds(column, workbook):
    assert read_table(FIXTURES / "durations.csv")["lap"][:2].tolist() == [871, 2496]
    assert column(["59:10.5", "1:02:03", "1:02:03", "26:00:00"])["v"].tolist() == [3550.5, 3723, 3723, 93600]
    assert column_kinds(column(["1:10", "1:20", "1:10", "1:20"]))[1] == "factor"
    sheet = workbook(["k", "lap"], [1, datetime.time(0, 14, 31)], [2, datetime.timedelta(hours=26)])
    assert read_table(sheet)["lap"].tolist() == [871, 93600]
    assert usable_column(pd.DataFrame({"lap": pd.to_timedelta([871, 93600], "s")}), "lap").tolist() == [871, 93600]


def test_a_code_for_missing_is_noted_and_can_be_kept():
    frame = read_table(FIXTURES / "sentinels.csv")
    assert frame["gas"].mean() == pytest.approx(5.127778)
    assert (frame.min() > 0).all()
    assert '-200 lies far from all other values and was taken as missing; --na ""' in origin(frame).notes[0]
    assert read_table(FIXTURES / "sentinels.csv", na="")["gas"].min() == -200


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*range(1, 6), 99, 99], []),
        ([*range(18, 90), 999, 999], []),
        ([*range(1, 20), 300, 300, 99.99, 99.99, 100_000, 100_000], []),
        ([*range(1, 6), -98, -98, -99, -99], [-98, -99]),
        ([*range(1, 6), -9, -9], [-9]),
        ([*range(1, 30), -9], []),
        ([*range(18, 90), -999], [-999]),
        ([*range(-95, 200, 7), -99, -99], []),
        ([*range(-98, 200, 7), -999, -999], [-999]),
        ([*range(0, 90_000, 1000), -99, -99], [-99]),
        ([*range(-20, 30), -999.9, -999.9, -9999, -9999], [-999.9, -9999]),
        ([*range(650, 2000, 50), -200, -200], [-200]),
        ([*range(1, 6), 99], []),
        ([*range(60, 95), 99, 99], []),
        ([*range(100, 120), 0, 0, 0], []),
        ([*range(100, 120), -1, -1, -1], []),
        ([0, 1, 10, 100, 1000] * 3, []),
        ([49, 99, 199, 999] * 3, []),
        ([-100, 0, 100] * 3, []),
        ([*range(-90, 200, 7), -100, -100], []),
    ],
)
def test_codes_are_told_from_data(column, values, codes):
    np.testing.assert_array_equal(column(values)["v"].isna(), np.isin(values, codes))


def test_a_code_in_one_column_leaves_the_same_number_in_another(read):
    frame = read("age,balance\n-99,-99\n-99,-40\n31,250\n45,-7\n")
    assert frame.isna().sum().tolist() == [2, 0]


@pytest.mark.parametrize(("na", "missing", "is_given"), [((), 0, False), ("", 0, True), ("999", 3, True)])
def test_nines_are_missing_only_if_the_user_says_so(read, na, missing, is_given):
    frame = read("n,x\n999,999.0\n999,2.5\n31,3.5\n45,1.5\n", na=na)
    assert (frame.isna().sum().sum(), origin(frame).is_na_given) == (missing, is_given)


def test_rounded_heavy_tails_are_data(read):
    rng = np.random.default_rng(0)
    values = [[float(f"{value:.1g}") for value in row] for row in 30 * rng.lognormal(0, 1.5, (60, 300))]
    assert not read(pd.DataFrame(values).add_prefix("x").to_csv(index=False)).isna().any(axis=None)


def test_day_numbers_are_the_same_in_a_frame_and_in_a_file(read):
    frame = pd.DataFrame({"date": [45293, 45376], "price": [45293, 45376]})
    file = read(frame.to_csv(index=False))
    assert column_kinds(frame) == column_kinds(file) == ["date", "numeric"]
    assert usable_column(frame, "date").tolist() == file["date"].tolist()


def test_long_columns_of_ids_and_times(read):
    times = pd.date_range("2024-01-01", periods=12_000, freq="min")
    text = pd.DataFrame({"who": [f"A{at} " for at in range(12_000)], "when": times, "x": 1.5}).to_csv(index=False)
    frame = read(text + "Total,,18000\n")
    assert (column_kinds(frame), frame["who"].iloc[-1]) == (["label", "date", "numeric"], "A11999")
    assert frame["when"].tolist() == times.tolist()
    odd = read(text.replace("A7 ,2024-01-01", "NA,2024-02-31"))
    assert odd["who"].isna().sum() == 1
    with pytest.raises(InputError, match='line 9, "2024-02-31 00:07:00" is not a date'):
        usable_column(odd, "when")
