import csv
import io
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modelsel.errors import InputError
from modelsel.tables import origin, read_cells, read_table, usable_column

EXPECTED = {"x": [1.5, -2.25, 3.0], "y": [10, 20, 35]}


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1.5,10\n-2.25,20\n3,35",
        "x, y\r\n1.5, 10\r\n-2.25, 20\r\n3, 35\r\n",
        "x;y\r1,5;10\r-2,25;20\r3;35\r",
        "x;y\n1.5;10\n-2.25;20\n3;35\n",
        "x\ty\n1,5\t10\n-2,25\t20\n3\t35\n",
        "x|y\n1.5|10\n-2.25|20\n3|35\n",
        "| x | y |\n|---|---|\n| 1.5 | 10 |\n| -2.25 | 20 |\n| 3 | 35 |\n",
        "    x   y\n  1.5  10\n-2.25  20\n    3  35\n",
        "x y\n1,5 10\n-2,25 20\n3 35\n",
        "x\t\ty\n1.5\t\t10\n-2.25\t20\n3\t\t35\n",
        "sep=;\nx;y\n1,5;10\n-2,25;20\n3;35\n",
        '"x","y"\n"1,5","10"\n"-2,25","20"\n"3","35"\n',
        "x,y,\n1.5,10,\n-2.25,20,\n3,35,\n",
        "x,y\n1.5,10,\n-2.25,20,\n3,35,\n",
        "x,y,\n1.5,10\n-2.25,20\n3,35\n",
        "x,y\n1.5\0\0,10\n-2.25,20\n3,35\n\x1a",
    ],
)
def test_dialects_give_the_same_table(read, text):
    assert read(text).to_dict("list") == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(write, encoding):
    frame = read_table(write("Température (°C);Città\n1,5;Zürich\n2;Köln €\n", encoding=encoding))
    assert frame.to_dict("list") == {"Température (°C)": [1.5, 2], "Città": ["Zürich", "Köln €"]}


@pytest.mark.parametrize("text", ["−1.5", "€6", "°C", "m²", "Ø", "½"])
@pytest.mark.parametrize("rows", [1, 500])
def test_one_symbol_among_digits_keeps_its_encoding(write, text, rows):
    for encoding in ("utf-8", "cp1252") if text != "−1.5" else ("utf-8",):
        path = write("k,v\n" + "1,2\n" * rows + f'0,"{text}"\n', encoding=encoding)
        assert read_cells(path)[1]["v"].iloc[-1] == text


def test_options_override_and_are_recorded(write):
    path = write("цена:b\n1,234:-999\n2,345:4\n", encoding="cp1251")
    frame = read_table(path, sep=":", decimal=",", encoding="cp1251", na=["-999"])
    assert frame["цена"].tolist() == [1.234, 2.345]
    assert frame["b"].isna().tolist() == [True, False]
    assert origin(frame).options == {"sep": ":", "decimal": ",", "encoding": "cp1251", "na": ["-999"]}


@pytest.mark.parametrize(
    "options", [{"sep": "ab"}, {"decimal": ";"}, {"header": -1}, {"header": 9}, {"encoding": "klingon"}]
)
def test_a_bad_option_is_named(read, options):
    with pytest.raises(InputError, match=next(iter(options))):
        read("x,y\n1,2\n", **options)


def test_the_format_is_described(read):
    assert origin(read("x;y\n1,5;2\n")).format == "semicolon-separated text with decimal commas"
    assert origin(read("x;y\n1;2\n")).format == "semicolon-separated text"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1,5\n2,25\n3,5\n", {"x": [1.5, 2.25, 3.5]}),
        ("1,5\n2\n3,5\n", {"data": [1.5, 2, 3.5]}),
        ("1,5\n2,25\n3,5\n", {"V1": [1, 2, 3], "V2": [5, 25, 5]}),
        ("Title\na,b\n1,5\n2,25\n", {"a": [1, 2], "b": [5, 25]}),
        ("1,5;2,5\n3,5;1,5\n", {"V1": [1.5, 3.5], "V2": [2.5, 1.5]}),
        ("1,5 2,5\n3,5 1,5\n", {"V1": [1.5, 3.5], "V2": [2.5, 1.5]}),
        ("Trial, as run\n\nx\n0,25\n3,5\n", {"x": [0.25, 3.5]}),
        ('Trial, as run\n\nx k\n0,5 a\n2,5 "b c"\n', {"x": [0.5, 2.5], "k": ["a", "b c"]}),
        ("lap km\n0:14:31 8\n0:41:36 22\n", {"lap": [871, 2496], "km": [8, 22]}),
        ("at\n2024-01-02 10:30:00\n", {"at": [pd.Timestamp("2024-01-02 10:30")]}),
        ("Sprout Length\n1.5\n2\n", {"Sprout Length": [1.5, 2]}),
        ("City\nNew York\nSan Jose\nLas Vegas\n", {"City": ["New York", "San Jose", "Las Vegas"]}),
        ("car\tmpg\nModel 3\t5\nMazda 6\t7\n", {"car": ["Model 3", "Mazda 6"], "mpg": [5, 7]}),
        ("the car\tmpg\nModel 3\t5\nMazda 6\t7\n", {"the car": ["Model 3", "Mazda 6"], "mpg": [5, 7]}),
        ("car\nModel 3\nMazda 6\n", {"car": ["Model 3", "Mazda 6"]}),
        ("use;car\ntown;Model 3\nfarm;Mazda 6\n", {"use": ["town", "farm"], "car": ["Model 3", "Mazda 6"]}),
        ("tags,n\na;b,1\nc;d,2\n", {"tags": ["a;b", "c;d"], "n": [1, 2]}),
        ("City      Pop\nNew York  8\nSan Jose  1\n", {"City": ["New York", "San Jose"], "Pop": [8, 1]}),
        ("Leaf area  Dry mass\n1.5        2\n2.5        4\n", {"Leaf area": [1.5, 2.5], "Dry mass": [2, 4]}),
        ('n,note\n1,"a, ""b""\nc"\n2,5" disk\n', {"n": [1, 2], "note": ['a, "b"\nc', '5" disk']}),
    ],
)
def test_separators_that_also_occur_inside_values(read, text, expected):
    assert read(text).to_dict("list") == expected


@pytest.mark.parametrize("text", ["x\n0,25\n-244,0\nNA\nNA\n", "Trial results\n\nx\n0.25\n-244\n" + "NaN\n" * 9])
def test_one_column_that_is_mostly_missing(read, text):
    assert read(text).dropna().to_dict("list") == {"x": [0.25, -244]}


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"x;y\n1,5;2\n")))
    frame = read_table("-")
    assert frame.to_dict("list") == {"x": [1.5], "y": [2]}
    assert origin(frame).name == "standard input"


def test_a_word_in_a_late_chunk_leaves_the_column_whole(read):
    width = 64  # pandas parses about 2**19 cells at a time
    names = ",".join(["code", *(f"x{column}" for column in range(width))])
    row = ",1" * width + "\n"
    frame = read(names + "\n" + f"007{row}" * 9000 + f"A1{row}")
    assert frame["code"].iloc[[0, -1]].tolist() == ["007", "A1"]


NUMBERS = st.one_of(st.floats(-1e12, 1e12), st.integers(-5000, 5000).map(float), st.just(np.nan))


@st.composite
def tables(draw):
    rows, width = draw(st.integers(2, 12)), draw(st.integers(1, 5))
    values = np.array(draw(st.lists(NUMBERS, min_size=rows * width, max_size=rows * width))).reshape(rows, width)
    # One full row, with a fraction that shows the decimal mark.
    values[draw(st.integers(0, rows - 1))] = 0.25
    words = st.sampled_from(["red", "dark blue", "a;b", "1,5 kg", 'say "hi"', "Ünï", "None", "x|y"])
    return values, draw(st.none() | st.lists(words, min_size=rows, max_size=rows))


@settings(max_examples=150)
@given(
    table=tables(),
    sep=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    preamble=st.sampled_from([[], ["Trial results, as measured", ""], ["# made by hand", "#"]]),
    missing=st.sampled_from(["NA", "NaN", "?", "#N/A", ""]),
)
@pytest.mark.slow
def test_random_tables_in_random_dialects(
    tmp_path_factory, table, sep, decimal, line_end, encoding, quoting, preamble, missing
):
    values, words = table
    if missing == "" and (sep == " " or np.isnan(values).all(axis=1).any()):
        missing = "NA"  # an empty field would be lost, and an empty row skipped
    names = [f"mass {column}é" for column in range(values.shape[1])]
    text = io.StringIO()
    text.writelines(line + line_end for line in preamble)
    writer = csv.writer(text, delimiter=sep, lineterminator=line_end, quoting=quoting)
    writer.writerow(names + ["colour"] * bool(words))
    for at, row in enumerate(values.tolist()):
        cells = [missing if np.isnan(value) else repr(value).replace(".", decimal) for value in row]
        writer.writerow(cells + (words[at : at + 1] if words else []))
    path = tmp_path_factory.getbasetemp() / "random.csv"
    path.write_bytes(text.getvalue().encode(encoding))

    frame = read_table(path, na=[""])  # which keeps a repeated -5000 as data

    assert list(frame.columns) == names + ["colour"] * bool(words)
    np.testing.assert_array_equal(np.column_stack([usable_column(frame, name) for name in names]), values)
    if words:
        assert frame["colour"].tolist() == words


def test_windows_1252_is_mentioned_as_it_fits_any_bytes(write):
    path = write("цена,вес\n1,2\n", encoding="cp1251")
    assert "Windows-1252" in origin(read_table(path)).notes[0]
    assert "--encoding" in origin(read_table(path)).notes[0]
    assert origin(read_table(path, encoding="cp1251")).notes == ()
