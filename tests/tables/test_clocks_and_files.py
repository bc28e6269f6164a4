"""Dates are read on their own clock, and typed files as their makers meant them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import modelsel as ms
from modelsel.tables import describe_columns
from tests.support import TESTS, from_r, table

FIXTURES = TESTS / "fixtures"


def read(name, **options):
    return ms.read_table(FIXTURES / name, **options)


def written(tmp_path, **columns):
    pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
    return ms.read_table(tmp_path / "t.csv")


@pytest.mark.parametrize("form", ["file", "text", "zoned"])
def test_sunday_stays_sunday(form):
    data = table("utc-offset")
    data = {"file": FIXTURES / "utc-offset.csv", "text": data, "zoned": data.assign(day=pd.to_datetime(data["day"]))}[
        form
    ]
    effects = ms.fit(data, "visitors ~ weekday(day)").coefficients
    means = table("utc-offset")["visitors"].groupby(np.arange(84) % 7).mean()  # the rows start on a Monday
    assert effects["weekday(day)[T.Sun]"] == pytest.approx(means[6] - means[0])
    assert effects.idxmin() == "weekday(day)[T.Sun]"


def test_hours_follow_the_clock_across_a_change_of_offset():
    assert read("hours-dst.csv")["when"].dt.hour.tolist() == table("hours-dst")["when"].str[11:13].astype(int).tolist()


def test_an_r_file_keeps_its_zone():
    effects = ms.fit(FIXTURES / "local-midnight.rds", "y ~ weekday(t)").coefficients[1:]
    assert set(effects.nlargest(2).index) == {"weekday(t)[T.Sat]", "weekday(t)[T.Sun]"}


def test_births_stay_in_one_century():
    result = ms.fit(FIXTURES / "two-digit-birth.csv", "pay", predictors="born")
    assert result.coefficients["born"] == pytest.approx(-2.151, abs=1e-3)
    short, full = (result.predict(pd.DataFrame({"born": [text]}))[0] for text in ("01/15/55", "1955-01-15"))
    assert short == full


@given(first=st.integers(1925, 2015), span=st.integers(1, 45), form=st.sampled_from(["%m/%d/%y", "%d-%b-%y"]))
def test_two_digit_years_keep_their_order(tmp_path_factory, first, span, form):
    dates = pd.to_datetime([f"{year}-03-25" for year in range(first, first + span + 1)])
    found = written(tmp_path_factory.mktemp("t"), day=dates.strftime(form), y=1.5)["day"].dt.year
    assert set(found - dates.year) <= ({0} if 1931 <= first + span / 2 <= 2028 else {0, 100, -100})
    assert (np.diff(found) == 1).all()


@pytest.mark.parametrize("form", ["%Y%m%d", "%Y%m", "%b-%y", "%Y %b"])
def test_months_are_dates_however_they_are_written(form, tmp_path):
    months = pd.date_range("2015-01-01", periods=60, freq="MS")
    assert written(tmp_path, when=months.strftime(form), y=1.5)["when"].tolist() == months.tolist()


@pytest.mark.parametrize("data", [FIXTURES / "compact-dates.csv", FIXTURES / "month-year.csv", table("compact-dates")])
def test_such_dates_order_the_folds_and_give_seasons(data):
    result = ms.lasso(data, "sales")
    assert result.study.time in ("date", "month")
    assert f"month({result.study.time})" in result.selected


def test_days_of_a_month_and_plain_numbers_are_no_months(tmp_path):
    days = pd.date_range("2015-01-01", periods=80).strftime("%b-%d")
    kinds = describe_columns(written(tmp_path, day=days, price=np.arange(201_501, 201_581)))["kind"]
    assert kinds.tolist() == ["label", "id"]


def test_decimal_years_date_their_rows_and_keep_rs_slope():
    passengers = from_r("datasets", "AirPassengers")
    result = ms.lasso(passengers, "value")
    assert result.study.time == "time"
    assert result.coefficients.filter(like="month(time)").idxmax() == "month(time)[T.Jul]"
    assert ms.fit(passengers, "value").coefficients["time"] == pytest.approx(31.886, abs=1e-3)
    assert len(ms.fit(passengers, "value ~ month(time)").coefficients) == 12


def test_long_ids_with_a_gap_keep_their_digits(tmp_path):
    ids = [f"2024011500000000{number % 15:02}" for number in range(59)]
    assert written(tmp_path, patient_id=[*ids, ""], y=1.5)["patient_id"].nunique() == 15


@pytest.mark.parametrize(
    ("package", "name", "response"),
    [("HistData", "GaltonFamilies", "childHeight"), ("datasets", "attenu", "accel"), ("gt", "metro", "passengers")],
)
def test_codes_among_whole_numbers_are_labels(package, name, response, tmp_path):
    from_r(package, name).to_csv(tmp_path / "t.csv", index=False)
    assert "mixed" not in describe_columns(ms.read_table(tmp_path / "t.csv"))["kind"].tolist()
    assert ms.ridge(tmp_path / "t.csv", response, folds=3).n > 150


@pytest.mark.parametrize("unit", ["kg", "k", "g", "x"])
def test_units_after_numbers_are_no_codes(unit, tmp_path):
    cells = [*map(str, range(40)), *(f"{number}{unit}" for number in range(5))]
    assert describe_columns(written(tmp_path, mass=cells, y=1.5))["kind"][0] == "mixed"


def test_a_labelled_scale_is_numeric():
    result = ms.fit(FIXTURES / "labelled-numbers.sav", "pay", predictors="school")
    assert result.coefficients["school"] == pytest.approx(931.468, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "mean"),
    [
        ("durations.sav", 91_800),
        ("durations.xpt", 91_800),
        ("integer.arff", 6.25),
        ("weights.arff", 6.25),
        ("tab.arff", np.mean(np.arange(9) ** 2)),
        ("comment.arff", np.mean(np.arange(9) ** 2)),
        ("integer64.rds", 2**32 * 6.5 + 5),
    ],
)
def test_numbers_are_read_whole(name, mean):
    assert read(name)["v"].mean() == pytest.approx(mean)


def test_sparse_arff_rows_and_their_weights(tmp_path):
    head = "@relation r\n@attribute a real\n@attribute 'b c' {no, 'y, es'}\n@attribute d string\n@data\n"
    (tmp_path / "t.arff").write_text(head + "{0 2.5, 2 'a % b'}, {3}\n{1 'y, es', 2 ?}\n")
    found = ms.read_table(tmp_path / "t.arff", na="")
    assert found.fillna({"d": "gap"}).to_numpy().tolist() == [[2.5, "no", "a % b", 3], [0, "y, es", "gap", 1]]


def test_r_files_lose_nothing():
    assert read("two-of-one-name.rds").columns.tolist() == ["y", "a", "a"]
    assert read("na-level.rds")["v"].isna().tolist() == [True] + [False] * 11


def test_a_matrix_questions_unnamed_columns_are_predictors():
    assert ms.lasso(FIXTURES / "blank-names.csv", "score").assessment.score == pytest.approx(1, abs=0.2)


def test_headers_of_several_rows():
    assert read("survey-three-headers.csv").columns[2:4].tolist() == ["Q1", "Q2"]
    assert read("same-unit-row.xlsx").shape == (20, 5)
    pd.testing.assert_frame_equal(read("group-row-over-names.xlsx"), read("group-row-over-names.xlsx", header=6))


def test_one_spectrum_is_no_table():
    with pytest.raises(ms.InputError, match="JCAMP"):
        read("one-spectrum.jdx")
