import numpy as np
import pandas as pd
import pytest

from modelsel.errors import InputError
from modelsel.tables import column_kinds, describe_columns, origin, usable_column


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
    with pytest.raises(InputError, match=r'row 2, "1,234" could mean 1234 or 1\.234.*--decimal'):
        usable_column(frame, "v")
    assert column(["1,234", "12,500"], sep="\t", decimal=".")["v"].tolist() == [1234, 12500]
    assert column(["1,234", "12,500"], sep="\t", decimal=",")["v"].tolist() == [1.234, 12.5]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1.5", "about 12", "3", "4"], 'row 3, "about 12" is not a number.*--na'),
        (["1", "2", "1", "2", "two", "1"], 'row 6, "two" is not a number'),
        (["<0.1", "<0.1", "<0.1", "0.4", "0.7"], r'row 2, "<0\.1" is not a number \(one of 3'),
        (["1", "-Inf", "3"], 'row 3, "-inf" is infinite'),
        (["1.5", "2.5", "3,5"], 'row 4, "3,5" has another decimal mark'),
        (["58%", "0.61"], 'row 3, "0.61" is not in the same unit'),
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
        ["2024-01-02T01:00:00+01:00", "2024-03-25T00:00:00Z"],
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
    assert list(usable_column(frame, "rooms", "factor").cat.categories) == ["2", "10"]
    with pytest.raises(InputError, match='row 0, "heavy" is not a number'):
        usable_column(frame, "mass", "numeric")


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
