import csv

import numpy as np
import pytest

from modelsel.errors import InputError
from modelsel.tables import column_kinds, origin, read_table, row_names, usable_column

HEADER = "site,mass,height\n"
ROWS = "a,1.5,10\nb,2.5,30\nc,3.5,20\nd,6.5,60\n"
EXPECTED = {"site": ["a", "b", "c", "d"], "mass": [1.5, 2.5, 3.5, 6.5], "height": [10, 30, 20, 60]}


@pytest.fixture(params=["csv", "xlsx"])
def read_as_either(request, write, workbook):
    """Reads comma-separated text, or the same cells from a sheet."""

    def typed(cell):
        try:
            return float(cell)
        except ValueError:
            return cell or None

    def read(text, **options):
        if request.param == "csv":
            return read_table(write(text), **options)
        rows = [[typed(cell) for cell in row] for row in csv.reader(text.splitlines())]
        return read_table(workbook(*rows), **options)

    return read


def notes(frame):
    return " ".join(origin(frame).notes)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Field trial 2024\n" + HEADER + ROWS, "Field trial 2024"),
        ("Field trial,,\n,,\n" + HEADER + ROWS, "Field trial"),
        ("Exported by,Ann\nRows,4\nDate,2024-01-05\n" + HEADER + ROWS, "1–3 above"),
        ("Lab,North,Bench\nRun,4,7\n\n" + HEADER + ROWS, "1–2 above"),
        (",Size,\n" + HEADER + ROWS, "Size"),
        ("Place,Size,Size\n" + HEADER + ROWS, "Place Size"),
        ('# made by hand, with "care\n#\n' + HEADER + ROWS, "comments"),
        (HEADER + ROWS.replace("c,", "# a pause\nc,"), "comments"),
        (HEADER + ",(kg),(cm)\n" + ROWS, "units"),
        (HEADER + "-,kg,cm\n" + ROWS, "units"),
        (HEADER + "Place,Dry weight,Stem length\n" + ROWS, "Dry weight"),
        (HEADER + ROWS.replace("c,", "\nc,"), "empty"),
        (HEADER + ROWS.replace("c,", ",,\nc,"), "empty"),
        (HEADER + ROWS.replace("c,", HEADER + "c,"), "repeated"),
        (HEADER + ROWS.replace("c,", "\n" + HEADER + "c,"), "repeated"),
        (HEADER + ROWS + "Total,14,120\n", "Total"),
        (HEADER + ROWS + "\nMean,3.5,30\nStd. dev.,2.16,21.6\nMax,6.5,60\n", "Mean"),
        (HEADER + ROWS + "Total,13,115\n", "Total"),
        (HEADER + ROWS + ",Total,120\n", "Total"),
        (HEADER + ROWS + ",14,120\n", "sums"),
        (HEADER + "Total,14,120\n" + ROWS, "Total"),
        (HEADER + ROWS.replace("c,", "Subtotal,4,40\nc,") + "Subtotal,10,80\nGrand total,14,120\n", "Grand total"),
        (HEADER + ROWS.replace("b,", "Total,1.5,10\nb,") + "Total,12.5,110\n", "3, 7 as a summary"),
        (HEADER + ROWS + "Source: the 2024 survey,,\n", "Source"),
        (HEADER + ROWS + "\nAll weights are dry\n", "All weights"),
        (HEADER + ROWS + "\nSecond trial\nplot,width,depth\np,1,2\nq,3,4\n", "Second trial"),
        (HEADER + ROWS.replace("30\n", "30,,check this\n"), "beside"),
        ("site,mass,height,,slope\n" + ROWS.replace("10\n", "10,,0.4\n"), "beside"),
        ("site,mass,height,\n" + ROWS.replace("\n", ",\n").replace("30,", "30,check this"), "beside"),
    ],
)
def test_what_surrounds_a_table_is_skipped_and_said(read_as_either, text, said):
    frame = read_as_either(text)
    assert frame.to_dict("list") == EXPECTED
    assert said in notes(frame)


def test_a_clean_table_needs_no_notes(read_as_either):
    assert origin(read_as_either(HEADER + ROWS)).notes == ()


@pytest.mark.parametrize(
    "last",
    [
        "Total,2.2,25",
        "Max,2.2,25",
        "Average,6,12",
        "e,,",
        "Average,,",
        ",,about 12",
        "NA,NA,NA",
        "#12,1,2",
        "#N/A,1,2",
        "\ne,about 2,7",
    ],
)
def test_last_rows_that_only_look_like_footers_are_data(read_as_either, last):
    assert len(read_as_either(HEADER + ROWS + last + "\n")) == 5


def test_a_kept_total_is_mentioned(read):
    assert 'Kept "Total" on line 6' in notes(read(HEADER + ROWS + "Total,2.2,25\n"))


def test_one_row_amid_the_data_may_equal_a_mean_by_chance(read):
    assert len(read("rating,score\nGood,5\nPoor,1\nAverage,3\nGood,4\n")) == 4


def test_a_company_called_total_is_data(read):
    frame = read("firm,sales\nShell,5\nTotal,3\nBP,1\nShell,2\nTotal,3\n")
    assert len(frame) == 5
    assert 'Kept "Total" on line 3' in notes(frame)


def test_a_level_called_average_is_data_even_where_it_is_the_average(read):
    assert len(read("rating,score\nGood,5\nAverage,3\nPoor,1\nGood,4\nPoor,2\nAverage,3\n")) == 6


def test_a_total_among_numbers_leaves_the_column_numeric(read_as_either):
    frame = read_as_either("year,y\n2001,4\n2002,7\n2003,1\nTotal,99\n")
    assert frame.to_dict("list") == {"year": [2001, 2002, 2003], "y": [4, 7, 1]}


@pytest.mark.parametrize(
    "text",
    [
        "Title,Trial\nOperator,Ann\nx,y\n1,2\n3,5\n4,1\n",
        "Run:,7\nGain:,2\nx,y\n1,2\n3,5\n4,1\n",
        "Run,7\nGain,2\nx,y\n1,2\n3,5\n4,1\n",
        "Lab,North\nRun,7\n\nx,y\n1,2\n3,5\n4,1\n",
        "Results, final\n\nx,y\n1,2\n3,5\n4,1\n",
        "x,y\n\n(m),(s)\n1,2\n3,5\n4,1\n",
        "x,y\n-,-\n1,2\n3,5\n4,1\n",
        "x,y\n\n1,2\n\n3,5\n\n4,1\n",
        "# x,y\n1,2\n3,5\n4,1\n",
    ],
)
def test_details_as_wide_as_the_table(read_as_either, text):
    assert read_as_either(text).to_dict("list") == {"x": [1, 3, 4], "y": [2, 5, 1]}


@pytest.mark.parametrize("position", range(4))
@pytest.mark.parametrize("columns", ["site,mass", "Source,mass", "mass"])
def test_a_stray_word_is_never_a_header_or_a_footer(read_as_either, columns, position):
    cells = ["1.5", "2.5", "3.5", "4"]
    cells[position] = "absent"
    rows = [cell if columns == "mass" else f"s{at},{cell}" for at, cell in enumerate(cells)]
    frame = read_as_either("\n".join([columns, *rows]))
    assert len(frame) == 4
    with pytest.raises(InputError, match=f'"mass", (line|row) {position + 2}, "absent" is not a number'):
        usable_column(frame, "mass")


@pytest.mark.parametrize(
    "text",
    [
        "1,2,3\n4,1,7\n2,2,9\n5,3,1\n",
        "a,1.5,10\nb,2.5,30\nc,3.5,20\nd,6.5,60\n",
        "1,,\n4,1,7\n2,2,9\n5,3,1\n",
        "3,oops,5\n4,1,7\n2,2,9\n5,3,1\n",
        "2001,5,3\n2002,1,7\n2003,2,9\n2004,3,1\n",
        "1,,2\n4,,7\n2,,9\n5,,1\n",
        "China,1400,9600\nChile,19,756\nPeru,33,1285\nCuba,11,110\n",
        "0,1,2\n1,0,0\n2,1,1\n0,0,2\n",
    ],
)
def test_without_a_header_every_row_is_kept(read_as_either, text):
    frame = read_as_either(text)
    assert (list(frame.columns), len(frame), origin(frame).has_header) == (["V1", "V2", "V3"], 4, False)


@pytest.mark.parametrize(
    ("header", "first"),
    [
        ("ID,750,752,754", "1"),
        ("ID,750,752,754", "S1"),
        ("ID,750,752", "S1"),
        ("748,750,752,754", "1"),
        ("Land,2019,2020,2021", "S1"),
        ("Land,2020", "S1"),
        ("0,1,2,3", "0.5"),
        ("Fat,850.5,852.6,860", "1"),
    ],
)
def test_a_header_of_numbers(read_as_either, header, first):
    rows = np.random.default_rng(0).uniform(size=(6, header.count(","))).round(4)
    frame = read_as_either("\n".join([header, *(",".join([first, *map(str, row)]) for row in rows)]))
    assert list(frame.columns) == header.split(",")
    np.testing.assert_array_equal(frame.iloc[:, 1:], rows)


def test_the_header_option(read_as_either):
    text = "Title\n5,9\n1.5,2\n3,4\n"
    assert read_as_either(text, header=2).to_dict("list") == {"5": [1.5, 3], "9": [2, 4]}
    assert read_as_either("a,1\nb,2\n", header=True).to_dict("list") == {"a": ["b"], "1": [2]}
    assert read_as_either("a,b\nc,d\n", header=0).to_dict("list") == {"V1": ["a", "c"], "V2": ["b", "d"]}


def test_a_spacer_column_does_not_end_the_table(read_as_either):
    assert read_as_either("a,b,,c\n1,2,,3\n4,5,,7\n").to_dict("list") == {"a": [1, 4], "b": [2, 5], "c": [3, 7]}


def test_a_name_may_start_with_a_hash(read):
    frame = read("#,x,y\n1,4,2\n2,5,9\n")
    assert (list(frame.columns), column_kinds(frame)) == (["#", "x", "y"], ["id", "numeric", "numeric"])


@pytest.mark.parametrize(
    "text",
    [
        '"x" "y"\n"Fiat 128" 1 2\n"Valiant" 3 4\n',
        "x\ty\nFiat 128\t1\t2\nValiant\t3\t4\n",
        '"","x","y"\n"Fiat 128",1,2\n"Valiant",3,4\n',
        ",x,y\nFiat 128,1,2\nValiant,3,4\n",
    ],
)
def test_row_labels_become_the_index(read, text):
    frame = read(text)
    assert frame.to_dict("list") == {"x": [1, 3], "y": [2, 4]}
    assert row_names(frame, [1, 0]) == ["Valiant", "Fiat 128"]


def test_row_labels_beside_one_column(read):
    assert (
        read(",x\n0,1.5\n1,2.5\n").to_dict("list")
        == read('"x"\n"1" 1.5\n"2" 2.5\n').to_dict("list")
        == {"x": [1.5, 2.5]}
    )


def test_a_repeating_unnamed_index_is_no_predictor(read):
    assert column_kinds(read(",x,y\n0,1,2\n1,3,4\n0,5,6\n")) == ["id", "numeric", "numeric"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + ROWS.replace("2.5,", ""), "line 3 has 2 fields where the table has 3"),
        (HEADER + ROWS.replace("2.5", "2,5"), "line 3 has 4 fields where the table has 3"),
        (HEADER + ROWS + "e,7", "line 6 has 2 fields"),
        ("x,y\n1.5,2,3\n2.5,4,5\n", "line 1 has 2 names, but the rows have 3 fields"),
        ("x,y,z\n1,2\n3,4\n", "line 2 has 2 fields where the table has 3"),
        ("1,2\n3,4,5\n6,7\n8,9\n", "line 2 has 3 fields"),
        ("x y z\n1 2 3\n4   6\n7 8 9\n", "line 3 has 2 fields"),
        (HEADER + ROWS.replace("b,", '"b,'), "quotation mark on line 3"),
        ('n,note\n1,a\n2,"\n3,"\n4,b\n', "quotation mark on line 3"),
        ('n,note\n1,a\n2,"b', "quotation mark on line 3"),
    ],
)
def test_ragged_rows_are_refused_by_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Age,Size,,Result\n,length,width,mass\n", ["Age", "length", "width", "mass"]),
        ("Age,length,width,\n,(cm),(cm),(kg)\n", ["Age", "length", "width", "(kg)"]),
        ("Left,,Right,\nx,y,x,y\n", ["Left x", "Left y", "Right x", "Right y"]),
        ("Exported by,Ann,,\n,length,width,mass\n", ["length", "width", "mass"]),
    ],
)
def test_a_header_of_two_rows(read_as_either, header, names):
    assert list(read_as_either(header + "20,1.2,5.3,8.3\n27,7.9,6.1,22\n34,6.1,4.1,16.1\n").columns) == names
