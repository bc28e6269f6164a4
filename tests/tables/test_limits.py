import json
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from modelsel.errors import InputError
from modelsel.tables import read_table
from modelsel.tables.formats import workbook_limits

# Each file is read with 100 MB to spare. Allocating for one before refusing it would end in a MemoryError or an abort.
CAPPED_READER = """
import json, resource, sys
import psutil, pyarrow.parquet, python_calamine
from modelsel.errors import InputError
from modelsel.tables import read_table

read_table(sys.argv[1])
cap = psutil.Process().memory_info().vms + 100_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        print(json.dumps(f"{len(read_table(path))} rows"))
    except InputError as error:
        print(json.dumps(str(error)))
"""


def with_stray_cell(path, cell):
    book = openpyxl.load_workbook(path)
    book.active[cell] = "stray"
    book.save(path)
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
@pytest.mark.slow
def test_large_files_are_refused_under_a_memory_cap(write, workbook, tmp_path):
    with write("x,y\n1,2\n", "long.csv").open("ab") as long:
        long.truncate(400_000_000)
    write("x\n" + "1\n" * 3_000_000, "short-lines.csv")
    with_stray_cell(workbook(["x"], [1]), "CV200000").rename(tmp_path / "far.xlsx")
    with zipfile.ZipFile(workbook(["x"], [1]), "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/padding.xml", bytes(70_000_000))
    pd.DataFrame({"x": np.zeros(8_000_000, dtype="int8")}).to_parquet(tmp_path / "dense.parquet")
    write("x,y\n1,2\n", "small.csv")
    names = ["small.csv", "long.csv", "short-lines.csv", "far.xlsx", "book.xlsx", "dense.parquet"]

    run = subprocess.run([sys.executable, "-c", CAPPED_READER, *names], cwd=tmp_path, capture_output=True, text=True)

    assert run.returncode == 0, run.stderr
    small, *refusals = map(json.loads, run.stdout.splitlines())
    assert small == "1 rows"
    for name, refusal in zip(names[1:], refusals, strict=True):
        assert all(part in refusal for part in (name, "GB of memory", "out_of_core", "modelsel[dask]")), refusal


def test_a_cell_in_the_far_corner_of_a_sheet(workbook):
    with pytest.raises(InputError, match=r"reaches row 1,048,576 and column XFD.*stray cells"):
        read_table(with_stray_cell(workbook(["x"], [1]), "XFD1048576"))


def test_formatting_in_the_far_corner_is_harmless(workbook):
    path = workbook(["x"], [1])
    book = openpyxl.load_workbook(path)
    book.active["XFD1048576"].number_format = "0.00"
    book.save(path)
    assert read_table(path).shape == (1, 1)


def test_repeated_cells_of_an_ods_sheet_are_counted(tmp_path):
    row = '<table:table-row table:number-rows-repeated="900000">'
    cell = '<table:table-cell table:number-columns-repeated="1000" office:value-type="float" office:value="1"/>'
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("content.xml", f"<table:table>{row}{cell}</table:table-row></table:table>")
    with pytest.raises(InputError, match="reaches row 900,000 and column ALL"):
        read_table(tmp_path / "a.ods")


def test_the_limit_on_unpacked_size(workbook, monkeypatch):
    monkeypatch.setattr(workbook_limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match=r"unpacks to .*Save the table as CSV"):
        read_table(workbook(["x"], [1]))
