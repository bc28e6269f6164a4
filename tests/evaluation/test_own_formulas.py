import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import modelsel as ms
from tests.methods.stated.cases import R, data_of
from tests.support import TESTS

CARS = TESTS / "fixtures" / "mtcars.csv"
FOLDS = np.arange(32) % 4


@pytest.mark.parametrize("case", R["comparisons"], ids=lambda case: case["formulas"][1])
def test_criteria_and_nested_tests_equal_rs(case):
    options = {"family": case["family"], "weights": case["weights"], "folds": 3}
    found = ms.compare(data_of(case["data"]), models=case["formulas"], **options).to_dict()
    table = pd.DataFrame(found["table"]).set_index("method").loc[case["formulas"]].infer_objects()
    for column in ("df", "loglik", "aic", "bic"):
        np.testing.assert_allclose(table[column], case[column])
    df, support = np.array(case["df"]), np.exp(-np.subtract(case["aic"], min(case["aic"])) / 2)
    np.testing.assert_allclose(table["aicc"], case["aic"] + 2 * df * (df + 1) / (found["n"] - df - 1))
    np.testing.assert_allclose(table["weight"], support / support.sum(), rtol=1e-6)
    [test] = found["tests"]
    assert [test["smaller"], test["larger"]] == case["formulas"][:2]
    assert (test["statistic"], test["p"]) == pytest.approx((case["statistic"], case["p"]))


@pytest.mark.parametrize(
    ("response", "forward", "slope"),
    [
        ("log(mpg)", np.log, lambda y: 1 / y),
        ("sqrt(mpg)", np.sqrt, lambda y: 0.5 / np.sqrt(y)),
        ("I(100 / mpg)", lambda y: 100 / y, lambda y: 100 / y**2),
    ],
)
def test_a_transformed_responses_criteria_include_the_jacobian(response, forward, slope):
    cars, formula = data_of("mtcars"), f"{response} ~ wt + hp"
    result = ms.compare(cars, models=[formula, "mpg ~ wt"], folds=FOLDS)
    own = smf.ols("z ~ wt + hp", cars.assign(z=forward(cars["mpg"]))).fit().aic + 2
    assert result.table.set_index("method")["aic"][formula] == pytest.approx(
        own - 2 * np.log(slope(cars["mpg"])).sum(), rel=1e-9
    )
    assert result.tests.empty


def test_all_are_scored_on_the_same_rows_and_folds_in_the_responses_units():
    cars = data_of("mtcars").assign(fold=FOLDS, unused=np.nan)
    cars.loc[:1, "hp"] = np.nan
    result = ms.compare(cars, models=["mpg ~ wt", "log(mpg) ~ hp", "mpg ~ 1"], methods="ridge", fold_column="fold")
    errors = {"mpg ~ wt": [], "log(mpg) ~ hp": [], "mpg ~ 1": []}
    for fold in range(4):
        train, test = (cars[2:][(FOLDS[2:] == fold) == held] for held in (False, True))
        logged = smf.ols("np.log(mpg) ~ hp", train).fit()
        errors["log(mpg) ~ hp"] += list(test["mpg"] - np.exp(logged.predict(test)) * np.exp(logged.resid).mean())
        for formula in ("mpg ~ wt", "mpg ~ 1"):
            errors[formula] += list(test["mpg"] - smf.ols(formula, train).fit().predict(test))
    table = result.table.set_index("method")
    assert set(table.index) == {*errors, "ridge", "mean"}
    assert dict(table["rmse"][list(errors)]) == pytest.approx(
        {f: np.sqrt(np.mean(np.square(e))) for f, e in errors.items()}
    )
    assert list(result.result("ridge").coefficients.index) == ["Intercept", "wt", "hp"]


def test_nesting_is_judged_by_the_columns_and_offsets_and_not_by_names():
    cars = data_of("mtcars")
    tests = ms.compare(cars, models=["mpg ~ offset(-5 * wt)", "mpg ~ wt", "mpg ~ log(wt)"], folds=FOLDS).tests
    assert tests[["smaller", "larger"]].to_numpy().tolist() == [["mpg ~ offset(-5 * wt)", "mpg ~ wt"]]
    assert tests["p"][0] == pytest.approx(smf.ols("mpg ~ wt", cars).fit().f_test("wt = -5").pvalue)


def test_a_nested_test_is_clustered_with_a_group():
    case = next(case for case in R["fits"] if case["formula"] == "weight ~ Time + Diet")
    tests = ms.compare(data_of("chicks"), models=["weight ~ Time", case["formula"]], group="Chick", folds=3).tests
    assert tests["statistic"][0] * 3 == pytest.approx(case["statistic"][1])


def test_labels_and_fitted_results_are_taken():
    cars = data_of("mtcars")
    theirs = smf.ols("np.log(mpg) ~ Q('wt') + hp", cars).fit()
    models = {"theirs": theirs, "ours": ms.fit(cars, "mpg", predictors=["wt", "hp"]), "typed": "mpg ~ wt"}
    aic = ms.compare(cars, "mpg", models=models, folds=FOLDS).table.set_index("method")["aic"]
    assert aic[list(models)].tolist() == pytest.approx([144.491203, 156.652339, 166.029429])


def test_a_statsmodels_result_brings_its_family():
    quine = data_of("quine")
    fit = smf.glm("Days ~ C(Eth) + Age", quine, family=sm.families.Poisson()).fit()
    table = ms.compare(quine, models=[fit], folds=3).table.set_index("method")
    assert table["aic"]["Days ~ C(Eth) + Age"] == pytest.approx(fit.aic)


def test_results_given_as_methods_keep_their_own_terms():
    cars = data_of("mtcars")
    first, second = ms.stepwise(cars, "mpg ~ wt + hp", folds=FOLDS), ms.stepwise(cars, "mpg ~ log(qsec)", folds=FOLDS)
    for methods, names in (
        ({"a": first, "b": second}, ["a", "b"]),
        ([first, second], ["stepwise: mpg ~ wt + hp", "stepwise: mpg ~ log(qsec)"]),
    ):
        result = ms.compare(cars, "mpg", predictors="disp", methods=methods, folds=FOLDS)
        assert [result.result(name).selected for name in names] == [["wt", "hp"], ["log(qsec)"]]
        assert result.assessments[names[0]].rmse == pytest.approx(first.assessment.rmse)


def test_the_recommended_formula_is_saved_and_held_out_rows_are_scored(tmp_path):
    cars = data_of("mtcars")
    train, test = cars[:24], cars[24:]
    result = ms.compare(train, models=["log(mpg) ~ wt + factor(cyl)", "mpg ~ qsec"], test=test, folds=4)
    predicted = ms.load_model(result.save(tmp_path / "m.json")).predict(test[["cyl", "wt"]])
    assert result.table["test_rmse"][0] == pytest.approx(np.sqrt(np.mean((test["mpg"] - predicted) ** 2)))


@pytest.mark.parametrize(
    ("models", "message"),
    [
        (["mpg ~ wt", "hp ~ wt"], "different responses, mpg and hp"),
        (["mpg ~ wt", "I(mpg / hp) ~ wt"], "different responses"),
        (["mpg ~ wt", "I(mpg > 20) ~ wt"], "cannot be brought to the same units"),
        (["mpg ~ wt", "mpg ~ .^2"], r"In the model mpg ~ \.\^2: .* more rows than columns"),
        (["wt + hp"], "is not a formula"),
        ([], "holds no formula"),
        ([3], "A model is a formula"),
        ([smf.wls("mpg ~ wt", data_of("mtcars"), weights=FOLDS + 1).fit()], "fitted with weights"),
        ([smf.probit("am ~ wt", data_of("mtcars")).fit(disp=0)], "Probit is not"),
    ],
)
def test_models_that_cannot_be_compared_are_refused(models, message):
    with pytest.raises(ms.InputError, match=message):
        ms.compare(CARS, models=models)


def test_the_command_prints_the_tests_and_sets_coefficients_side_by_side(cli, tmp_path):
    outcome = cli("compare", CARS, "--model", "mpg ~ wt + hp", "--model", "mpg~wt*hp", "-o", "page.html")
    assert all(words in outcome.out for words in ("mpg~wt*hp is recommended", "145.61", "14.09"))
    assert "−3.88*** (0.633)" in (tmp_path / "page.html").read_text()


def test_filled_formulas_are_scored_on_a_test_table_that_lacks_a_level():
    births = pd.read_csv(TESTS / "fixtures" / "birthwt.csv")
    gapped, test = births.assign(race=births["race"].mask(births.index % 29 == 0)), births.query("race != 'black'")
    result = ms.compare(gapped, models=["lwt ~ race"], missing="fill", test=test, folds=3)
    filled = gapped.fillna({"race": gapped["race"].mode()[0]})
    errors = test["lwt"] - smf.ols("lwt ~ race", filled).fit().predict(test)
    assert result.result("lwt ~ race").test.score == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_keep_is_refused_where_only_formulas_are_compared():
    with pytest.raises(ms.InputError, match="keep"):
        ms.compare(CARS, models=["mpg ~ wt", "mpg ~ hp"], keep="hp")


def test_a_test_row_with_no_logarithm_is_scored_in_the_columns_units():
    cars = pd.read_csv(CARS)
    train, test = cars[:26], cars[26:].assign(mpg=[0, 30, 16, 20, 15, 21])
    result = ms.compare(train, models=["log(mpg) ~ wt"], test=test, folds=3)
    errors = test["mpg"] - result.predict(test)
    assert result.test.score == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert "on the scale of log(mpg)" in result.chosen.criteria_sentence


@pytest.mark.parametrize("baseline", ["6", "reference=8"])
def test_a_statsmodels_baseline_is_kept(baseline):
    theirs = smf.ols(f"mpg ~ C(cyl, Treatment({baseline}))", pd.read_csv(CARS)).fit()
    np.testing.assert_allclose(ms.compare(CARS, models=[theirs], folds=3).coefficients, theirs.params)
