import gzip
import hashlib
import json
import sys
from importlib import resources

import numpy as np
import pandas as pd
import pytest

from modelsel.errors import InputError
from modelsel.tables import DATASETS, Origin, load_dataset, origin, read_cells, read_table, row_names


def test_bundled_data():
    shapes = {name: load_dataset(name).shape for name in DATASETS}
    assert shapes == {"tecator": (215, 104), "longley": (16, 7), "polynomial": (39, 3), "polynomial-test": (6, 2)}
    with pytest.raises(InputError, match="Choose from tecator"):
        load_dataset("iris")


def test_a_file_wins_over_a_bundled_name(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(read_table("longley")) == 16
    write("x\n1\n", "longley")
    assert (len(read_table("longley")), len(load_dataset("longley"))) == (1, 16)


def test_a_copy_of_bundled_data_keeps_its_credit(write, read):
    data = resources.files("modelsel.data").joinpath("tecator.xlsx").read_bytes()
    found = origin(read_table(write(data, "meat.xlsx")))
    assert (found.name, found.sha256) == ("meat.xlsx", hashlib.sha256(data).hexdigest())
    assert "Tecator Infratec Food and Feed Analyzer" in found.credit
    assert origin(read("x\n1\n")).credit is None


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"", "a.csv", "a.csv is empty"),
        (b" \n\n", "a.csv", "a.csv is empty"),
        (b",,\n,,\n", "a.csv", "a.csv is empty"),
        ("x,y\n1,2\n".encode("utf-16-le"), "a.csv", "utf-16-le"),
        (b"# only a comment\n", "a.csv", "no rows of data"),
        (b"x,y\n", "a.csv", "names on line 1 but no rows"),
        (b"%PDF-1.7\n1 0 obj", "a.csv", "a PDF"),
        (gzip.compress(b"x\n1\n", mtime=0)[:-9], "a.csv.gz", "damaged"),
        (gzip.compress(gzip.compress(b"x\n1\n", mtime=0), mtime=0), "a.gz.gz", "compressed"),
        (b"<stata_dta> cut short", "a.dta", "damaged Stata"),
        (b"$FL2 cut short", "a.sav", "damaged SPSS"),
        (b"HEADER RECORD******* cut short", "a.xpt", "damaged SAS"),
        (b"<html><table>\n<tr><td>1,2\n", "a.xls", "web page"),
        (b'[{"x": 1, "y": 2}]', "a.json", "JSON"),
        (bytes(range(128)) * 3, "a.bin", "binary data|not text"),
        (b"PK\x03\x04 cut short", "a.xlsx", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "a.xls", "damaged"),
        (b"not a workbook", "a.xlsx", "damaged"),
        (b"PAR1 cut short", "a.parquet", "damaged Parquet"),
    ],
)
def test_files_without_a_table_are_refused_by_cause(write, content, name, message):
    with pytest.raises(InputError, match=message):
        read_table(write(content, name))


def test_a_folder_and_a_missing_file(write, tmp_path):
    write("x\n1\n", "plants.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(InputError, match=r'no file .*Did you mean "plants\.csv"'):
        read_table(tmp_path / "plant.csv")


def test_files_side_by_side(write):
    x, y = write(" 8.0880917e-01\n 3.1e+00\n", "xtr.dat"), write("1 2\n3 1\n", "more.dat")
    frame = read_table(x, y)
    assert frame.to_dict("list") == {"xtr": [0.80880917, 3.1], "V2": [1, 3], "V3": [2, 1]}
    assert frame.equals(read_table([x, y]))
    assert (origin(frame).name, origin(frame).has_header) == ("xtr.dat, more.dat", False)


def test_a_column_in_both_files_is_kept_once(write):
    frame = read_table(write("id,x\n1,5\n2,6\n", "a.csv"), write("id,y\n1,7\n2,9\n", "b.csv"))
    assert list(frame.columns) == ["id", "x", "y"]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("1\n2\n3\n", "1\n2\n", "a.csv has 3, b.csv has 2"),
        ("1\n\n2\n3\n", "1\n2\n\n3\n", "empty lines in different places"),
        (",x\np,1\nq,2\n", ",y\nq,1\np,2\n", "row labels of b.csv differ"),
    ],
)
def test_files_whose_rows_cannot_be_paired(write, first, second, message):
    with pytest.raises(InputError, match=message):
        read_table(write(first, "a.csv"), write(second, "b.csv"))


def test_rows_are_named_by_their_line_after_filtering(read):
    frame = read('Title\n\nx,note\n1,a\n2,"two\nlines"\n\n3,c\n4,d\n')
    assert row_names(frame, range(4)) == ["line 4", "line 5", "line 8", "line 9"]
    assert row_names(frame[frame["x"] > 2], [0]) == ["line 8"]


def test_what_travels_with_a_frame_stays_small(read):
    gaps = np.random.default_rng(0).random(3000) < 0.2
    frame = read("x,y\n" + "".join(f"{at},1\n" + "\n" * int(gap) for at, gap in enumerate(gaps)))
    assert len(json.dumps(frame.attrs)) < 1000
    assert row_names(frame, [2999]) == ["data row 3000"]


def test_frames_from_elsewhere():
    assert origin(pd.DataFrame({"x": [1]})) == Origin(name=None)
    assert row_names(pd.DataFrame({"x": [1, 2]}, index=[7, "Valiant"]), [0, 1]) == ["row 7", "Valiant"]


def test_cells_are_echoed_as_written(write):
    path = write("Title\n;zip;x\nA;007;1,50\nB;NA;NA\nC;010;\nTotal;;\n")
    frame, cells = read_cells(path)
    assert frame.equals(read_table(path))
    assert cells.to_dict("list") == {"": ["A", "B", "C"], "zip": ["007", "NA", "010"], "x": ["1,50", "NA", ""]}
    assert cells.index.equals(frame.index)


@pytest.mark.parametrize("text", ["x,y\n1,2\nNA,NA\n3,4\n", "x,y\n1,2\n,\n\n3,4\n,\n", 'x\n1\n""\n3\n'])
def test_a_row_of_missing_values_keeps_its_place(write, text):
    frame, cells = read_cells(write(text))
    np.testing.assert_array_equal(frame["x"], [1, np.nan, 3])
    assert len(cells) == 3


def test_parquet(tmp_path):
    stored = pd.DataFrame(
        {"x": [0.1, np.nan], "g": pd.Categorical(["b", "a"], ["b", "a"]), "t": [" u", "v"]}, index=["p", "q"]
    )
    stored.to_parquet(tmp_path / "a.parquet")
    frame, cells = read_cells(tmp_path / "a.parquet")
    pd.testing.assert_frame_equal(frame, stored.assign(t=["u", "v"]))
    assert cells.to_numpy().tolist() == [["p", "0.1", "b", " u"], ["q", "", "a", "v"]]


def test_parquet_without_pyarrow(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r"modelsel\[parquet\]"):
        read_table(write(b"PAR1", "a.parquet"))
