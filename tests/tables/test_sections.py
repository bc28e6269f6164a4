import pytest

from modelsel.errors import InputError
from modelsel.tables import column_kinds, origin, read_cells, read_table, row_names
from tests.support import TESTS

FIXTURES = TESTS / "fixtures"
FIRST = "day,heat,wind\n1,31,30\n2,33,24\n3,28,37\n"
SECOND = "4,16,19\n5,19,13\n6,18,21\n7,14,29\n8,10,11\n"


@pytest.mark.parametrize("name", ["second-table.csv", "second-table-unpadded.csv"])
def test_a_title_ends_the_table(name):
    frame = read_table(FIXTURES / name)
    assert (len(frame), frame["market"].mean()) == (24, pytest.approx(0.692083, abs=1e-6))
    assert '2 ("Yearly figures", line 27) or all' in origin(frame).notes[0]
    assert read_table(FIXTURES / name, table=2)["month"].tolist() == list(range(2016, 2022))


def test_all_tables_with_their_titles_as_a_factor():
    frame, cells = read_cells(FIXTURES / "sections.csv", table="all")
    assert (len(frame), frame["heat"].mean(), column_kinds(frame)[-1]) == (24, 29.75, "factor")
    assert frame["table"].tolist() == cells["table"].tolist() == ["North station"] * 12 + ["South station"] * 12
    assert row_names(frame, [12]) == ["line 18"]


@pytest.mark.parametrize(
    "between",
    [
        "\nSouth\nday,heat,wind\n",
        "South\nday,heat,wind\n",
        "South,,\nday,heat,wind\n",
        ",,\nSouth,,\n,,\nday,heat,wind\n",
        "\nSouth, by the sea\nday,heat,wind\n",
        "Source: the station\n\nSouth\nday,heat,wind\n,(C),(m/s)\n",
        "Total,92,91\n\nSouth\nday,heat,wind\n",
        "\n2023\nday,heat,wind\n",
        "\nRun:,2,\nday,heat,wind\n",
        "\nSouth\n",
        "\nSouth,,\n",
        "South,,\n",
    ],
)
@pytest.mark.parametrize("title", ["", "North\n"])
def test_ways_to_start_another_table(read, title, between):
    text = title + FIRST + between + SECOND
    heats = [read(text, table=table)["heat"].tolist() for table in (None, 2, "all")]
    assert heats == [[31, 33, 28], [16, 19, 18, 14, 10], [31, 33, 28, 16, 19, 18, 14, 10]]


def test_tables_of_other_widths_are_chosen_but_not_stacked(read):
    text = FIRST + "\nSouth\na,b,c,d\n" + SECOND.replace("\n", ",1\n")
    assert (read(text).shape, read(text, table=2).shape) == ((3, 3), (5, 4))
    with pytest.raises(InputError, match="different columns"):
        read(text, table="all")
    with pytest.raises(InputError, match=r'no table 3.*2 \("South", line 6\)'):
        read(text, table=3)


def test_titles_under_one_header(read):
    frame = read(FIRST.replace("\n", "\nNorth\n", 1) + "\nSouth\n" + SECOND, table="all")
    assert frame["table"].tolist() == ["North"] * 3 + ["South"] * 5


def test_tables_on_a_sheet(workbook):
    path = workbook(["North"], ["x", "y"], [1, 2], [3, 5], [], ["South"], ["x", "y"], [7, 1], [8, 4])
    assert (read_table(path)["x"].tolist(), read_table(path, table=2)["x"].tolist()) == ([1, 3], [7, 8])


def test_a_title_on_each_page_starts_no_table(read):
    assert len(read("Weather\n" + FIRST + "\nWeather\nday,heat,wind\n" + SECOND)) == 8


def test_every_command_takes_the_option(cli):
    path = FIXTURES / "sections.csv"
    assert cli("inspect", path, "--table", "all", "--json").json["rows"] == 24
    assert cli("stepwise", path, "-y", "heat", "--table", "all", "--save", "m.json", "--json").json["n"] == 24


def test_a_padded_title_needs_no_empty_row(read, workbook):
    assert read(FIRST + "Yearly,,\nyear,heat,wind\n" + SECOND)["heat"].tolist() == [31, 33, 28]
    path = workbook(["x", "y"], [1, 2], [3, 5], [4, 4], ["Yearly"], ["year", "y"], [7, 1], [8, 4])
    assert read_table(path)["x"].tolist() == [1, 3, 4]


def test_a_record_of_two_lines_is_padded_or_not_by_its_end(read):
    assert read(FIRST + '"Yearly\n(2021)",,\nyear,heat,wind\n' + SECOND)["heat"].tolist() == [31, 33, 28]
    assert len(read('name,y\n63,36\n"a,,\nb",\n81,2\n17,16\n8,1\n')) == 5
