"""Trials, amounts, classes, ratings and survival times, against R and against their own optimality conditions."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

import modelsel as ms
from modelsel.estimators import LassoClassifier
from modelsel.numerics.joint.objectives import Classes, OrderedClasses, RiskSets
from modelsel.numerics.joint.solving import JointRows
from tests.support import RESPONSES, TESTS, codes, from_r, table, with_response

R = json.loads((TESTS / "reference" / "r_responses.json").read_text())
LUNG = from_r("survival", "cancer")[["time", "status", "sex", "ph.ecog", "age"]].dropna()
HOUSING = from_r("MASS", "housing").astype({"Infl": pd.CategoricalDtype(["Low", "Medium", "High"])})
SATISFACTION = ["Low", "Medium", "High"]


def test_trials_equal_rs_glm():
    girls = from_r("MASS", "menarche")
    for result in (ms.fit(girls, "cbind(Menarche, Total - Menarche) ~ Age"), ms.fit(girls, "Menarche", trials="Total")):
        figures = [*result.inference["estimate"], *result.inference["se"], result.aic, result.n]
        assert figures == pytest.approx([-21.226395, 1.631968, 0.770685, 0.058953, 114.755254, 25], rel=1e-5)
    doses = ms.fit(table("successes-of-trials"), "cbind(dead, alive) ~ dose").inference
    assert [*doses["estimate"], doses["se"][1]] == pytest.approx([-2.130418, 1.147574, 0.084914], rel=1e-5)
    assert doses["ratio_high"][1] == pytest.approx(np.exp(doses["high"][1]))


def test_gamma_and_tweedie_equal_r():
    trees = ms.fit(from_r("datasets", "trees"), "Volume ~ log(Girth) + log(Height)", family="gamma")
    expected = [-6.691111, 1.980412, 1.132878, 0.787843, 0.073890, 0.201383, R["gamma_aic"]]
    assert [*trees.inference["estimate"], *trees.inference["se"], trees.aic] == pytest.approx(expected, rel=1e-4)
    np.testing.assert_allclose(trees.fit.bse, expected[3:6], rtol=1e-4)
    days = ms.fit(from_r("MASS", "quine"), "Days ~ Eth + Sex + Age", family="tweedie")
    assert days.to_dict()["power"] == pytest.approx(R["tweedie"]["power"], abs=0.005)
    np.testing.assert_allclose(days.coefficients, R["tweedie"]["estimate"], atol=1e-3)


@pytest.mark.parametrize(("family", "power"), [("gamma", 2), ("tweedie", 1.4)])
@pytest.mark.parametrize("unit", [1e-4, 1e6])
def test_a_path_of_amounts_is_optimal_in_any_unit(family, power, unit):
    data = with_response(family).drop(columns="kind")
    x, y = data.drop(columns="y").to_numpy(), data["y"].to_numpy() * unit
    path = ms.lasso(x, y, family=family, folds=3, **({"power": power} if power < 2 else {})).path
    assert len(path) > 50
    for penalty, (intercept, *slopes) in zip(path.index, path.to_numpy(), strict=True):
        mean = np.exp(intercept + x @ slopes)
        pulls = (y - mean) * mean ** (1 - power) @ (x - x.mean(axis=0)) / len(y) / x.std(axis=0) / penalty
        assert np.all(np.where(np.equal(slopes, 0), np.abs(pulls) - 1, np.abs(pulls - np.sign(slopes))) < 1e-4)


def test_a_skewed_response_with_zeros_gets_a_tweedie_candidate():
    data = with_response("tweedie", rows=600)
    result = ms.compare(data, "y", folds=3)
    assert result.recommended.endswith("-tweedie")
    assert (result.to_dict()["metric"], result.predict(data).min() > 0) == ("rmse", True)


def test_classes_and_ratings_equal_multinom_and_polr():
    ordered = HOUSING.astype({"Sat": pd.CategoricalDtype(SATISFACTION, ordered=True)})
    for data, options in ((ordered, {}), (HOUSING, {"levels": "Low,Medium,High"})):
        polr = ms.fit(data, "Sat ~ Infl + Type + Cont", weights="Freq", **options)
        rows = polr.inference.set_index("term")
        assert rows.index[-2:].tolist() == ["Low|Medium", "Medium|High"]
        assert [*rows.loc["Infl[T.High]", ["estimate", "se"]], polr.aic] == pytest.approx(
            [1.288819, 0.127156, 3495.1493], rel=1e-5
        )
    multinom = ms.fit(ordered, "Sat ~ Infl + Type + Cont", weights="Freq", family="multinomial")
    rows = multinom.inference.set_index(["class", "term"])
    assert [rows["estimate"]["High", "Infl[T.High]"], multinom.aic] == pytest.approx([1.612631, 3498.08387], rel=1e-5)
    np.testing.assert_allclose(rows["se"], multinom.fit.bse.to_numpy().ravel("F"), rtol=1e-5)
    np.testing.assert_allclose(polr.inference["estimate"][:-1], polr.fit.params[:-1], atol=1e-5)


def test_cox_equals_coxph():
    for result in (ms.fit(LUNG, "Surv(time, status) ~ sex + ph.ecog + age"), ms.fit(LUNG, "time", status="status")):
        figures = [
            *result.inference["estimate"],
            *result.inference["se"],
            result.loglik,
            result.goodness["concordance"],
        ]
        expected = [-0.5526124, 0.4637285, 0.0110668, 0.1677391, 0.1135773, 0.0092674, -729.230121, 0.637135]
        assert figures == pytest.approx(expected, rel=1e-5)
    tests = result.proportionality.set_index("term")["statistic"]
    assert tests[["sex", "ph.ecog", "age"]].tolist() == pytest.approx(R["zph"], rel=1e-4)
    assert result.predict_interval(LUNG[:5])["median"].tolist() == R["medians"]
    np.testing.assert_allclose(result.fit.params, expected[:3], rtol=1e-5)
    weighted = ms.fit(LUNG, "Surv(time, status) ~ sex + age", weights=1 + LUNG["ph.ecog"] / 2, se="robust").inference
    for name, values in R["weighted"].items():
        np.testing.assert_allclose(weighted[name], values, rtol=1e-5)


def test_a_stepwise_cox_model_equals_rs():
    result = ms.stepwise(from_r("survival", "veteran"), "time", status="status")
    assert (result.selected, result.aic) == (R["veterans"]["terms"], pytest.approx(R["veterans"]["aic"]))


@pytest.mark.parametrize("method", ["lasso", "enet", "ridge"])
def test_paths_equal_glmnets(method):
    function, lambdas = getattr(ms, method.replace("enet", "elastic_net")), [0.1, 0.03, 0.01]
    flowers = function(from_r("datasets", "iris"), "Species", lambdas=lambdas, folds=2).path
    np.testing.assert_allclose(flowers.filter(regex="Sepal|Petal"), R["multinomial"][method], atol=2e-4)
    np.testing.assert_allclose(
        function(LUNG, "time", status="status", lambdas=lambdas, folds=2).path, R["cox"][method], atol=2e-4
    )


def test_an_ordinal_path_is_optimal():
    data = with_response("ordinal").drop(columns="kind")
    x, y = data.drop(columns="y").to_numpy(), data["y"].cat.codes.to_numpy()

    def loss(point):
        below = 1 / (1 + np.exp((x @ point[:3])[:, None] - point[3:]))
        return -np.mean(np.log(np.diff(below, prepend=0, append=1)[np.arange(len(y)), y]))

    for penalty, point in ms.lasso(data, "y", folds=3).path[:60:6].iterrows():
        pulls, signs = (
            -approx_fprime(point.to_numpy(), loss) / np.append(x.std(axis=0), [1, 1]),
            np.sign(point[:3].to_numpy()),
        )
        assert np.abs(pulls[3:]).max() < 1e-5
        assert np.where(signs == 0, np.abs(pulls[:3]) - penalty, np.abs(pulls[:3] - penalty * signs)).max() < 1e-5


@given(st.integers(0, 10_000), st.sampled_from(["classes", "ordered", "efron", "breslow"]))
def test_gradients_and_hessians_are_the_objectives_own(seed, kind):
    rng = np.random.default_rng(seed)
    y, weights, x = rng.permutation(30) % 4, rng.uniform(0.5, 2, 30), rng.normal(size=(2, 30))
    times = (y + 1.0) * rng.choice([-1, 1], 30)
    objective = {"classes": Classes(y, weights, 4), "ordered": OrderedClasses(y, weights, 4)}.get(kind)
    rows = JointRows(objective or RiskSets(times, weights, kind == "efron"), x, np.zeros(30))
    point = rows.flat + 0.1 * rng.normal(size=len(rows.flat))
    pulls = rows.evaluate(point)[1]
    np.testing.assert_allclose(-approx_fprime(point, lambda at: rows.evaluate(at)[0]), pulls, atol=1e-4)
    curvature = -approx_fprime(point, lambda at: rows.evaluate(at)[1])
    np.testing.assert_allclose(curvature, rows.information(point, np.arange(len(point))), atol=1e-4)
    np.testing.assert_allclose(rows.objective.row_scores(x, *rows.parted(point)).sum(axis=1), pulls, atol=1e-9)


def test_the_check_of_proportional_odds_finds_a_term_that_breaks_it():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 1500))
    noise = rng.logistic(size=1500)
    y = np.where(a + noise > -1, 1 + (a + 1.5 * b + noise > 1), 0)
    tests = ms.fit(pd.DataFrame({"a": a, "b": b, "y": y}), "y", family="ordinal").proportionality.set_index("term")["p"]
    assert tests["b"] < 1e-6
    assert ms.fit(with_response("ordinal", rows=1500), "y").proportionality["p"].min() > 0.01


@pytest.mark.parametrize("kind", RESPONSES)
@pytest.mark.parametrize("structure", [{}, {"group": "site"}, {"time": "day"}], ids=["plain", "groups", "time"])
def test_each_works_from_the_comparison_to_the_saved_model(kind, structure, tmp_path):
    data = with_response(kind, rows=240).assign(
        site=np.arange(240) % 24, day=np.arange(240.0), w=np.linspace(0.5, 1.5, 240)
    )
    data.loc[::17, "x2"] = np.nan
    options = RESPONSES[kind] | structure | {"predictors": ["x1", "x2", "x3", "kind"], "weights": "w", "folds": 3}
    result = ms.compare(data, "y", methods="stepwise,lasso,additive", **options)
    scores = result.table.set_index("method")[result.assessment.metric.name]
    assert (scores.drop("mean") < scores["mean"]).all()
    json.dumps(result.to_dict(), allow_nan=False)
    for own in map(result.result, ("lasso", "additive")):
        pd.testing.assert_frame_equal(
            ms.load_model(own.save(tmp_path / "m.json")).predict_interval(data), own.predict_interval(data)
        )


@pytest.mark.parametrize(
    ("kind", "shown"),
    [
        ("trials", ["Calibration curve"]),
        ("gamma", ["Deviance residual"]),
        ("tweedie", ["Deviance residual"]),
        ("multinomial", ["Confusion table", "Calibration curves"]),
        ("ordinal", ["Confusion table", "proportional odds"]),
        ("cox", ["Hazard ratio", "Concordance", "Kaplan–Meier", "proportional hazards"]),
    ],
)
@pytest.mark.slow
def test_each_page_has_what_its_field_expects(kind, shown):
    data, options = with_response(kind), RESPONSES[kind] | {"folds": 3}
    for results in (ms.analyse(data, "y", methods="stepwise,lasso,additive", **options), ms.fit(data, "y", **options)):
        page = ms.Report().add(results).to_html()
        assert [text for text in [*shown, "Try the model"] if text not in page] == []


def test_the_family_follows_the_response():
    assert ms.fit(LUNG, "status ~ age").family.name == "binomial"
    flowers = from_r("datasets", "iris")
    result = ms.fit(flowers, "Species")
    assert (result.to_dict()["classes"], "separation" in codes(result)) == (["setosa", "versicolor", "virginica"], True)
    assert result.predict_interval(flowers).columns.tolist() == [
        "class",
        "p_setosa",
        "p_versicolor",
        "p_virginica",
        "note",
    ]
    classifier = LassoClassifier(folds=3).fit(flowers.drop(columns="Species"), flowers["Species"])
    assert (classifier.coef_.shape, classifier.score(flowers.drop(columns="Species"), flowers["Species"]) > 0.95) == (
        (3, 4),
        True,
    )


@pytest.mark.parametrize(
    ("kind", "change", "options", "message"),
    [
        ("cox", {"y": -1.0}, {}, "a time has to be 0 or more"),
        ("cox", {"ended": 7}, {}, "`event`"),
        ("cox", {}, {"test": with_response("cox").assign(ended=0)}, "No held-out row ends"),
        ("cox", {}, {"folds": "loo"}, "one row has no order"),
        ("cox", {}, {"out_of_core": True}, "not available"),
        ("trials", {"y": 14}, {}, "from 0 to the number of trials"),
        ("trials", {}, {"family": "poisson"}, "for successes"),
        ("gamma", {"y": 0.0}, {}, "above zero"),
        ("tweedie", {}, {"power": 3}, "between 1 and 2"),
        ("multinomial", {"y": "rare"}, {}, "is rare in only 2 training rows"),
        ("multinomial", {}, {"family": "ordinal"}, "`levels`"),
        ("multinomial", {}, {"levels": "low,mid"}, "each value"),
        ("multinomial", {}, {"out_of_core": True}, "the multinomial family"),
        ("multinomial", {}, {"methods": "subset"}, "this response is multinomial"),
    ],
)
def test_bad_input_is_refused_by_cause(kind, change, options, message, tmp_path):
    data = with_response(kind)
    for name, value in change.items():
        data.loc[:1, name] = value
    data.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(ms.InputError, match=message):
        ms.compare(tmp_path / "a.csv", "y", **RESPONSES[kind] | options)


def test_a_column_that_says_censored_is_not_read_backwards():
    data = LUNG.assign(censored=LUNG["status"] == 1)
    with pytest.raises(ms.InputError, match="`event`"):
        ms.fit(data, "time ~ age", status="censored")
    assert ms.fit(data, "time ~ age", status="censored", event=False).coefficients["age"] > 0


def test_a_time_beside_a_status_is_not_guessed_at():
    patients = from_r("survival", "pbc")
    with pytest.raises(ms.InputError, match=r"`status`.*family='gaussian'"):
        ms.lasso(patients, "time")
    assert ms.fit(patients, "time ~ protime", status="status", event=2).coefficients["protime"] > 0


def test_a_robust_fit_equals_lmrobs():
    stars = from_r("robustbase", "starsCYG")
    assert ms.robust(stars, "log.light").coefficients.tolist() == pytest.approx([-4.96939, 2.25316], rel=1e-3)
    np.testing.assert_allclose(
        ms.robust(from_r("datasets", "stackloss"), "stack.loss").coefficients, R["stackloss"], rtol=0.02
    )
    states = ms.robust(from_r("robustbase", "education"), "Y ~ factor(Region) + X1 + X2 + X3")
    np.testing.assert_allclose(states.coefficients, R["education"], rtol=0.02)


@pytest.mark.slow
def test_robust_joins_a_comparison_that_a_few_rows_decide():
    result = ms.compare(from_r("robustbase", "starsCYG"), "log.light")
    [note] = (note for note in result.notes if note.code == "deciding-rows")
    assert ("robust" in result.candidates, len(note.facts["rows"])) == (True, 4)
    assert "decide the sign" in result.to_html()
    assert "robust" not in ms.compare(table("mtcars"), "mpg ~ wt + hp", folds=3).candidates
