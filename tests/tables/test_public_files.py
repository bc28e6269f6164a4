import numpy as np
import pytest

from modelsel.tables import column_kinds, origin, read_table, usable_column


@pytest.mark.parametrize(
    ("file", "shape", "column", "mean", "not_numeric"),
    [
        ("State.csv", (48, 8), "ECAB", 96.754167, {"STATE": "label"}),
        ("Dataset_ozone.txt", (112, 14), "T12", 21.526786, {"obs": "id", "vent": "factor", "pluie": "factor"}),
        ("trees.txt", (31, 3), "v", 30.170968, {}),
        ("hubble.dat", (192, 3), "distance", 10.358958, {}),
        ("WDDA_05.xlsx", (200, 4), "sales", 14.0225, {}),
    ],
)
def test_files_as_saved(public, file, shape, column, mean, not_numeric):
    frame = read_table(public / "as-saved" / file)
    kinds = dict(zip(frame.columns, column_kinds(frame), strict=True))
    assert frame.shape == shape
    assert frame[column].mean() == pytest.approx(mean, abs=1e-6)
    assert {name: kind for name, kind in kinds.items() if kind != "numeric"} == not_numeric


def test_seoul_bikes(public):
    frame = read_table(public / "as-saved" / "SeoulBikeData-head.csv")
    assert (len(frame), frame["Temperature(°C)"].iloc[0]) == (200, -5.2)
    assert set(usable_column(frame, "Date").dt.month) == {12}


def test_home_values(public):
    path = public / "as-saved" / "Home Market Value.xlsx"
    frame = read_table(path)
    assert frame.shape == (42, 3)
    assert np.polyfit(frame["Square Feet"], frame["Market Value"], 1) == pytest.approx([35.036373, 32673.219897])
    assert "Outliers" in origin(frame).notes[0]
    assert read_table(path, sheet="Outliers")["Market Value"].tolist() == frame["Market Value"].tolist()


def test_na_as_a_category_of_cars(public):
    cars = read_table(public / "as-saved" / "WDDA_05.xlsx", sheet="Cars")
    is_natural = usable_column(cars, "Air Aspir Method") == "NA"
    assert len(cars) == 318
    assert is_natural.tolist() == (cars["Air Aspiration"] == "Naturally Aspirated").tolist()


def test_textbook_files(public):
    names = ("diabetes.data", "prostate.data", "Auto.data", "Credit.csv")
    diabetes, prostate, auto, credit = (read_table(public / "textbook" / name) for name in names)
    assert [frame.shape for frame in (diabetes, prostate, auto, credit)] == [(442, 11), (97, 10), (397, 9), (400, 11)]
    assert (prostate["train"] == "T").sum() == 67
    assert (len(auto.dropna()), auto["name"].iloc[0]) == (392, "chevrolet chevelle malibu")
    assert list(usable_column(credit, "Gender").cat.categories) == ["Female", "Male"]


@pytest.mark.parametrize("names", [["xtr", "ytr"], ["xte", "yte"]])
def test_polynomial_course(public, names):
    paths = [public / "polynomial-course" / f"{name}.dat" for name in names]
    frame = read_table(paths)
    assert frame.to_dict("list") == {path.stem: np.loadtxt(path).tolist() for path in paths}


@pytest.mark.parametrize("name", ["Filip", "Longley", "NoInt1", "Pontius", "Wampler1", "Wampler4"])
def test_nist_files_below_their_sixty_lines_of_description(public, name):
    path = public / "nist" / f"{name}.dat"
    np.testing.assert_array_equal(read_table(path), np.loadtxt(path, skiprows=60))
