import json

import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from tests.support import R_EXTENDED, TESTS, frame, simulate, table

VERSION_1 = TESTS / "fixtures" / "model-v1.json"


def test_a_version_1_file_predicts_what_r_does():
    np.testing.assert_allclose(ms.load_model(VERSION_1).predict(table("mtcars")), R_EXTENDED["linear"][0]["fitted"])


@pytest.mark.parametrize(
    "case",
    [case for file in sorted(TESTS.glob("fixtures/model-v*-cases.json")) for case in json.loads(file.read_text())],
)
def test_files_from_each_release_predict_what_it_did(case, tmp_path):
    (tmp_path / "model.json").write_text(json.dumps(case["model"]))
    predictions = ms.load_model(tmp_path / "model.json").predict(table(case["table"]))
    np.testing.assert_allclose(predictions[::8], case["predictions"], rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("number", range(6))
def test_version_2_files_bound_what_that_release_did_and_still_do_when_saved_again(number, tmp_path):
    case, expected = (
        json.loads((TESTS / "fixtures" / name).read_text())[number]
        for name in ("model-v2-cases.json", "intervals-v2.json")
    )
    path = tmp_path / "model.json"
    path.write_text(json.dumps(case["model"]))
    for _ in range(2):
        model = ms.load_model(path)
        found = model.predict_interval(table(case["table"]), 0.9)[:64:8].filter(regex="lower|upper|original")
        assert found.columns.tolist() == list(expected)
        for name, values in expected.items():
            np.testing.assert_allclose(found[name], values, rtol=1e-9, atol=1e-9)
        model.save(path)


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


def test_a_version_1_model_has_empty_bounds_and_saves_again_in_the_new_format(tmp_path):
    model, cars = ms.load_model(VERSION_1), table("mtcars")
    assert model.predict_interval(cars)[["lower", "upper"]].isna().all(axis=None)
    again = model.save(tmp_path / "again.json")
    assert json.loads(again.read_text())["version"] == 4
    np.testing.assert_allclose(ms.load_model(again).predict(cars), R_EXTENDED["linear"][0]["fitted"], rtol=1e-9)


def test_text_where_numbers_were_fitted_is_refused():
    with pytest.raises(ms.InputError, match="wt"):
        ms.stepwise(table("mtcars"), "mpg").predict(table("mtcars").assign(wt="heavy"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 5', "version 5"),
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


@pytest.mark.parametrize("command", ["predict damaged-cox.json damaged-rows.csv", "export damaged-terms.json --to sql"])
def test_a_damaged_part_gets_one_message(cli, command):
    outcome = cli(*(TESTS / "fixtures" / word if "." in word else word for word in command.split()))
    assert outcome.status == 2
    assert "is damaged" in outcome.err


def numbers_in(value):
    if isinstance(value, dict | list):
        return [n for item in (value.values() if isinstance(value, dict) else value) for n in numbers_in(item)]
    return [value] if isinstance(value, float) else []


def test_a_saved_model_holds_no_training_value_but_each_columns_ends(tmp_path):
    data = frame(*simulate(0, 2000, 4))
    small, large = (
        numbers_in(json.loads(ms.ridge(data[:n], "y").save(tmp_path / "m.json").read_text())) for n in (100, 2000)
    )
    assert len(small) == len(large)
    assert set(large) & set(data.to_numpy().ravel()) == {*data.min(), *data.max()}


def places_in(value):
    for key in value if isinstance(value, dict) else range(min(len(value), 2)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


@pytest.mark.slow
def test_any_edit_by_hand_is_refused_or_still_predicts(tmp_path):
    cars, path = table("mtcars"), tmp_path / "m.json"
    document = ms.ridge(cars, "log(mpg) ~ poly(wt, 2) + factor(cyl) * hp + offset(am / 10)").model.to_dict()
    spread = {"column": "hp", "knots": [50.0, 300.0], "levels": [], "factors": [0.5, 2.0], "otherwise": 1.0}
    document["intervals"] |= {"spreads": [spread], "gaps": {"wt": 1.0}}
    refused = 0
    for holder, key in list(places_in(document)):
        right = holder[key]
        for wrong in (None, "x", -1, 1e308, [], {}):
            holder[key] = wrong
            path.write_text(json.dumps(document))
            try:
                model = ms.load_model(path)
                assert len(model.predict_interval(cars[:3])) == 3
                assert model.to_sql().startswith("WITH")
            except ms.InputError:
                refused += 1
        holder[key] = right
    assert refused > 300


def test_levels_that_look_like_numbers_are_found_in_new_rows(tmp_path):
    data = pd.DataFrame({"code": ["01", "02", "A3", "B4"] * 3, "y": [1.0, 2, 3, 4] * 3})
    (tmp_path / "new.csv").write_text("code,other\n02,0\n01,0\n")
    assert ms.stepwise(data, "y", keep="*").predict(tmp_path / "new.csv").tolist() == pytest.approx([2, 1])
