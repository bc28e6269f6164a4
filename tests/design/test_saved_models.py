import json

import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from tests.support import R_EXTENDED, TESTS, table

VERSION_1 = TESTS / "fixtures" / "model-v1.json"


def test_a_version_1_file_predicts_what_r_does():
    np.testing.assert_allclose(ms.load_model(VERSION_1).predict(table("mtcars")), R_EXTENDED["linear"][0]["fitted"])


def test_columns_match_by_name_and_a_missing_predictor_gives_an_empty_prediction():
    cars = table("mtcars")
    new = cars[["cyl", "disp", "hp", "wt"]].rename(columns={"wt": "WT "}).astype(float)
    new.loc[[2, 3], ["cyl", "hp"]] = [[np.nan, 1], [4, np.nan]]
    predictions = ms.load_model(VERSION_1).predict(new)
    assert np.flatnonzero(predictions.isna()).tolist() == [2, 3]
    np.testing.assert_allclose(predictions[4:], R_EXTENDED["linear"][0]["fitted"][4:])


def test_only_the_chosen_columns_are_needed():
    cars = table("mtcars")
    result = ms.stepwise(cars, "mpg")
    np.testing.assert_allclose(result.predict(cars[["wt", "qsec", "am"]]), result.fit.fittedvalues)
    with pytest.raises(ms.InputError, match="qsec"):
        result.predict(cars[["wt", "am"]])


def test_an_unseen_level_is_refused_by_name():
    with pytest.raises(ms.InputError, match="level '5'"):
        ms.load_model(VERSION_1).predict(table("mtcars").assign(cyl=5))


def test_text_where_numbers_were_fitted_is_refused():
    with pytest.raises(ms.InputError, match="wt"):
        ms.stepwise(table("mtcars"), "mpg").predict(table("mtcars").assign(wt="heavy"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "version 2"),
        ('"call": "log"', '"call": "eval"', "not a listed function"),
        ('"width": 3', '"width": 2', "damaged"),
        ('"terms"', '"other"', "damaged"),
        ('"modelsel-model"', '"other"', "not a saved model"),
        ("{", "", "not JSON"),
    ],
)
def test_a_foreign_or_damaged_file_is_refused(tmp_path, old, new, message):
    assert old in VERSION_1.read_text()
    (tmp_path / "model.json").write_text(VERSION_1.read_text().replace(old, new, 1))
    with pytest.raises(ms.InputError, match=message):
        ms.load_model(tmp_path / "model.json")


def test_a_saved_model_holds_no_training_rows(tmp_path):
    saved = [
        ms.ridge(data, "mpg").save(tmp_path / "m.json").read_text() for data in (table("mtcars")[:12], table("mtcars"))
    ]
    assert len(saved[0].splitlines()) == len(saved[1].splitlines())
    assert json.loads(saved[0])["version"] == 1


def test_levels_that_look_like_numbers_are_found_in_new_rows(tmp_path):
    data = pd.DataFrame({"code": ["01", "02", "A3", "B4"] * 3, "y": [1.0, 2, 3, 4] * 3})
    (tmp_path / "new.csv").write_text("code,other\n02,0\n01,0\n")
    assert ms.stepwise(data, "y", keep="*").predict(tmp_path / "new.csv").tolist() == pytest.approx([2, 1])
