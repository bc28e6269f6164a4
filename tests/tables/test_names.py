import pandas as pd
import pytest

from modelsel.errors import InputError
from modelsel.tables import match_column, select_columns

FRAME = pd.DataFrame(
    columns=["Ch1", "Ch2", "Ch10", "Fat ", "Temp[C]", "TempC", "a*b", "axb", "Café", "pH", "PH", "T..C."]
)


@pytest.mark.parametrize(("asked", "found"), [("fat", "Fat "), ("Cafe\u0301", "Café"), ("pH", "pH"), ("ch 2", "Ch2")])
def test_names_match_loosely(asked, found):
    assert match_column(FRAME, asked) == found


@pytest.mark.parametrize(
    ("asked", "message"), [("Fatt", 'Did you mean "Fat "'), ("ph", '"pH" or "PH"'), ("zzz", 'columns are "Ch1"')]
)
def test_unknown_names_get_suggestions(asked, message):
    with pytest.raises(InputError, match=message):
        match_column(FRAME, asked)


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (["Ch*"], ["Ch1", "Ch2", "Ch10"]),
        (["ch?"], ["Ch1", "Ch2"]),
        (["Ch[12]"], ["Ch1", "Ch2"]),
        (["Ch2..fat"], ["Ch2", "Ch10", "Fat "]),
        (["Ch10..Ch1"], ["Ch10", "Ch2", "Ch1"]),
        (["PH..T..C."], ["PH", "T..C."]),
        (["Temp[C]", "a*b", "T..C."], ["Temp[C]", "a*b", "T..C."]),
        (["*[C]"], ["Temp[C]"]),
        (["Ch2", "Ch*"], ["Ch2", "Ch1", "Ch10"]),
    ],
)
def test_selection(patterns, expected):
    assert select_columns(FRAME, patterns) == expected


@pytest.mark.parametrize(
    ("pattern", "message"), [("Q*", 'No column matches "Q'), ("Ch1..Ch11", 'no column "Ch11"'), ("Fit", "Did you mean")]
)
def test_a_pattern_must_match(pattern, message):
    with pytest.raises(InputError, match=message):
        select_columns(FRAME, [pattern])
