"""A streamed file is read as it is in memory."""

import hashlib

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from modelsel.tables import blocks, partitioned
from modelsel.tables.partitioned import TableSource


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 2_000)
    monkeypatch.setattr(partitioned, "HEAD_ROWS", 50)


@pytest.fixture
def sales():
    rng = np.random.default_rng(0)
    price = rng.uniform(1, 9, 400).round(2)
    units = (40 - 2 * price + rng.normal(size=400)).round(1)
    return pd.DataFrame({"shop": rng.choice(["north", "south", "01", "1"], 400), "price": price, "units": units})


def fitted(source, streamed):
    return ms.stepwise(source, formula="units ~ factor(shop) + price", keep="*", folds=3, out_of_core=streamed)


def with_line(text, number, line):
    lines = text.splitlines()
    lines[number - 1] = line
    return "\n".join(lines)


def with_subtotals(sales):
    parts = [sales[start : start + 40] for start in range(0, 400, 40)]
    return "shop,price,units\n" + "".join(
        f"{csv(part, header=False)}Total,{part['price'].sum():.2f},{part['units'].sum():.1f}\n" for part in parts
    )


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


FORMS = {
    "total": lambda d: csv(d) + f"Total,{d['price'].sum():.2f},{d['units'].sum():.1f}\n",
    "bare total": lambda d: csv(d) + f",{d['price'].sum():.2f},{d['units'].sum():.1f}\n",
    "statistics": lambda d: csv(d) + f"\nMax,{d['price'].max()},{d['units'].max()}\nSource: the tills\n",
    "subtotals": with_subtotals,
    "heading": lambda d: "Sales\n\n" + csv(d, sep=";", decimal=",").replace("\n", "\n;(€);(kg)\n", 1),
    "spaces and marks": lambda d: with_line(with_line(csv(d), 350, " north ,3,34"), 360, "south,lost,-5"),
    "late numerals": lambda d: csv(d.sort_values("shop", ascending=False)),
    "quoted lines": lambda d: csv(d.assign(remark="one\ntwo\nthree"), lineterminator="\r\n"),
    "currency": lambda d: csv(d.assign(price=[f"${1000 * price:,.0f}" for price in d["price"]])),
    "codes": lambda d: csv(d.assign(price=d["price"].mask(d.index % 20 == 0, -999))),
}


@pytest.mark.parametrize("form", FORMS)
def test_blocks_are_read_as_the_whole_file_is(write, sales, form):
    source = TableSource([write(FORMS[form](sales), "f[1].csv")], {"na": ["lost"]})
    streamed, whole = fitted(source, True), fitted(source, False)
    assert (streamed.n, streamed.study.shape[0], streamed.study.checksum) == (whole.n, 400, whole.study.checksum)
    pd.testing.assert_series_equal(streamed.coefficients, whole.coefficients, rtol=1e-8)
    assert streamed.coefficients["price"] == pytest.approx(-0.002 if form == "currency" else -2, rel=0.05)
    assert ("as a summary" in " ".join(streamed.notes)) == ("as a summary" in " ".join(whole.notes))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("north,3", "line 350 has 2 fields"),
        ("north,3,4,5", "line 350 has 4 fields"),
        ('"north,3,4', "quotation mark on line 350"),
        ("north,-999,4\nsouth,-999,5", "-999 lies far from all other values, and the first rows lack it"),
        ("north,three,4", '"price", line 350, "three" is not a number'),
        ("\nReturns\nshop,price,units", 'second table, at "Returns", line 351'),
    ],
)
def test_a_bad_row_is_refused_with_its_line(write, sales, line, message):
    with pytest.raises(ms.InputError, match=message):
        fitted(write(with_line("Sales\n" + csv(sales), 350, line)), True)


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_folder_has_hidden_files_and_columns_in_its_names(tmp_path, sales, ending):
    sales["year"] = np.repeat([2020, 2021], 200)
    for folder in ("year=2020", "year=2021", "year=2020/.ipynb_checkpoints", "_temporary/year=2021"):
        (tmp_path / folder).mkdir(parents=True)
        part = sales[sales["year"] == (2020 if "2020" in folder else 2021)].drop(columns="year")
        getattr(part, f"to_{ending}")(tmp_path / folder / f"part.{ending}", index=False)
    streamed, whole = (
        ms.stepwise(data, formula="units ~ price + factor(year)", keep="*") for data in (tmp_path, sales)
    )
    assert streamed.n == 400
    pd.testing.assert_series_equal(streamed.coefficients, whole.coefficients, rtol=1e-8)


def test_the_checksum_is_of_all_the_data(tmp_path, sales):
    sales.to_parquet(tmp_path / "a.parquet", row_group_size=100)
    expected = hashlib.sha256((tmp_path / "a.parquet").read_bytes()).hexdigest()
    assert fitted(tmp_path / "a.parquet", True).study.checksum == expected
    assert not fitted(dd.from_pandas(sales, npartitions=2), True).study.checksum
