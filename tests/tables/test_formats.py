import bz2
import datetime
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from modelsel.errors import InputError
from modelsel.tables import column_kinds, origin, read_table
from modelsel.tables.formats import archives
from modelsel.tables.partitioned import TableSource, open_partitions
from tests.support import TESTS

FIXTURES = TESTS / "fixtures"

TEXT = b"x;g\n1,5;a\n2;b\n"
EXPECTED = {"x": [1.5, 2], "g": ["a", "b"]}


def zipped(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("library", [gzip, bz2, lzma])
def test_compressed_text(write, library):
    frame = read_table(write(library.compress(TEXT), "a.csv.z"))
    assert (frame.to_dict("list"), origin(frame).name) == (EXPECTED, "a.csv.z")


def test_a_zip_of_one_table(tmp_path, workbook):
    beside = {"README.txt": "Read me", "__MACOSX/d/._a.csv": b"\0\5"}
    book = workbook(["x", "g"], [1.5, "a"], [2, "b"]).read_bytes()
    for member in ({"d/a.csv": TEXT}, {"a.xlsx": book}):
        assert read_table(zipped(tmp_path / "a.zip", **member, **beside)).to_dict("list") == EXPECTED
    with pytest.raises(InputError, match=r"one table, and it holds a\.csv and b\.csv"):
        read_table(zipped(tmp_path / "a.zip", **{"a.csv": TEXT, "b.csv": TEXT}))


def test_the_limit_on_unpacked_size(write, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 100_000)
    # The gzip file is cut short, so reading on past the limit would find it damaged.
    for path in (write(gzip.compress(TEXT * 99_999)[:-20], "a.gz"), zipped(tmp_path / "a.zip", a=TEXT * 99_999)):
        with pytest.raises(InputError, match="unpacks to more than"):
            read_table(path)


@pytest.mark.parametrize("writer", ["sav", "dta", "old dta"])
def test_value_labels_are_levels_in_the_order_of_their_codes(tmp_path, writer):
    stored = pd.DataFrame({"dose": [2, 1, np.nan, 3], "liking": [1.0, 3, 5, 2], "town": ["Ayr", "Ely", "Ayr", "Ely"]})
    labels = {"dose": {1: "low", 2: "medium", 3: "high"}, "liking": {1: "not at all", 5: "very much"}}
    path = tmp_path / "survey"
    if writer == "sav":
        pyreadstat.write_sav(stored, path, variable_value_labels=labels)
    else:
        stored.to_stata(path, write_index=False, value_labels=labels, version=114 if writer == "old dta" else 118)
    frame = read_table(path)
    assert column_kinds(frame) == ["factor", "numeric", "factor"]
    assert (list(frame["dose"].cat.categories), frame["dose"].cat.codes.tolist()) == (
        ["low", "medium", "high"],
        [1, 0, -1, 2],
    )
    assert frame[["liking", "town"]].to_dict("list") == stored[["liking", "town"]].to_dict("list")


def test_a_sas_transport_file(tmp_path):
    stored = pd.DataFrame({"x": [0, 1.5, np.nan], "y": [3.0, 4, 5], "g": ["alpha " * 15 + "a", "b", "b"]})
    pyreadstat.write_xport(stored, tmp_path / "a.xpt", file_format_version=5)
    pd.testing.assert_frame_equal(read_table(tmp_path / "a.xpt"), stored, check_exact=True)


@pytest.mark.parametrize(
    ("file", "rows", "column", "mean"),
    [
        ("last-row.xpt", 50, "dose", 25.5),
        ("version-8.xpt", 6, "longname_of_var", 8),
        ("shared-label.dta", 6, "x", 4),
        ("plots.arff", 20, "crop", 9.1465),
        ("table.rds", 20, "y", 21.19),
        ("table.RData", 20, "y", 21.19),
    ],
)
def test_files_of_other_programs(file, rows, column, mean):
    frame = read_table(FIXTURES / file)
    assert (len(frame), frame[column].mean()) == (rows, pytest.approx(mean))


def test_a_transport_file_has_dates_and_utf8(tmp_path, write):
    stored = pd.DataFrame({"seen": [datetime.date(2020, 3, 1), datetime.date(1959, 1, 2)], "town": ["Åre", "Ely"]})
    pyreadstat.write_xport(stored, tmp_path / "a.xpt", file_format_version=5)
    frame = read_table(tmp_path / "a.xpt")
    assert (frame["seen"].dt.date.tolist(), frame["town"].tolist()) == (stored["seen"].tolist(), ["Åre", "Ely"])
    latin = write((tmp_path / "a.xpt").read_bytes().replace("Åre".encode(), b"\xc5re "), "b.xpt")
    assert read_table(latin, encoding="cp1252")["town"].tolist() == ["Åre", "Ely"]
    with pytest.raises(InputError, match=r"not UTF-8.*encoding"):
        read_table(latin)


def test_codes_that_share_a_label_are_one_level(tmp_path):
    labels = {"g": {1: "yes", 2: "other", 3: "other"}}
    pyreadstat.write_dta(pd.DataFrame({"g": [3, 1, 2]}), tmp_path / "a.dta", variable_value_labels=labels)
    column = read_table(tmp_path / "a.dta")["g"]
    assert (column.tolist(), list(column.cat.categories)) == (["other", "yes", "other"], ["yes", "other"])


def test_an_ordinal_scale_of_spss_is_ordered(tmp_path):
    labels = {name: {1: "low", 2: "high"} for name in "ab"}
    stored, measures = pd.DataFrame({"a": [2, 1], "b": [2, 1]}), {"a": "ordinal", "b": "nominal"}
    pyreadstat.write_sav(stored, tmp_path / "a.sav", variable_value_labels=labels, variable_measure=measures)
    assert read_table(tmp_path / "a.sav").dtypes.tolist() == [
        pd.CategoricalDtype(["low", "high"], ordered) for ordered in (True, False)
    ]


def test_the_columns_of_r():
    frame = read_table(FIXTURES / "two-tables.RData", table=1)
    assert frame.index.tolist() == ["a", "b", "c", "d"]
    assert column_kinds(frame) == ["numeric"] * 2 + ["factor"] * 4 + ["date"] * 2 + ["numeric"] * 2
    assert frame.loc["c"].isna().tolist() == [True, False, True, True, True, False, True, False, False, False]
    assert frame.loc["b", ["town", "sown", "seen", "nir.904"]].tolist() == [
        "Åre",
        pd.Timestamp("2020-03-02"),
        pd.Timestamp("2020-03-01 06:00:01"),
        3,
    ]
    assert frame["plants"].mean() == 5
    levels = {name: (list(frame[name].cat.categories), frame[name].cat.ordered) for name in ("soil", "dose")}
    assert levels == {"soil": (["sand", "clay"], False), "dose": (["low", "high"], True)}


def test_one_of_several_r_tables_must_be_chosen():
    assert read_table(FIXTURES / "two-tables.RData", table=2).to_dict("list") == {"u": [1, 2, 3], "v": [4, 5, 6]}
    with pytest.raises(InputError, match=r'1 \("plots"\) or 2 \("grid"\)'):
        read_table(FIXTURES / "two-tables.RData")


def test_arff_with_dates_gaps_and_sparse_rows(read):
    heading = "@RELATION r\n@ATTRIBUTE 'seen on' DATE yyyy-MM-dd\n@attribute g {z,a}\n@attribute x real\n@data\n"
    frame = read(heading + "2020-03-01,a,?\n{0 2020-03-02, 2 1.5}\n")
    assert (column_kinds(frame), list(frame["g"].cat.categories)) == (["date", "factor", "numeric"], ["z", "a"])
    assert (frame["g"].tolist(), frame["x"].fillna(0).tolist()) == (["a", "z"], [0, 1.5])


@pytest.mark.parametrize(("log", "name"), [("_delta_log", "Delta Lake"), (".hoodie", "Hudi")])
def test_a_folder_with_superseded_files_is_refused(tmp_path, log, name):
    for folder in (log, "year=2020"):
        (tmp_path / "sales" / folder).mkdir(parents=True)
    pd.DataFrame({"x": range(9), "y": range(9)}).to_parquet(tmp_path / "sales/year=2020/part-0.parquet")
    for folder in (tmp_path, tmp_path / "sales", tmp_path / "sales/year=2020"):
        with pytest.raises(InputError, match=name):
            open_partitions(TableSource([folder]))
    with pytest.raises(InputError, match=name):
        read_table(tmp_path / "sales")
