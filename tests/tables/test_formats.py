import bz2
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
