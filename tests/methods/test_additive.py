"""The additive method: what it finds, what it leaves alone, and that its model stands by itself."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import modelsel as ms
from modelsel.methods.additive import streamed
from tests.support import TESTS, frame, simulate

R = json.loads((TESTS / "reference" / "r_additive.json").read_text())


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def truth(rows):
    return np.sin(2 * rows["a"]) + rows["b"]


def draw(seed, count, mean=truth, noise=0.3):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.uniform(-2, 2, (count, 4)), columns=list("abcd"))
    rows = rows.assign(k=rng.choice(list("uvw"), count), m=rng.choice(["no", "yes"], count))
    return rows.assign(y=mean(rows) + noise * rng.normal(size=count))


def paired(rows):
    mixed = (rows["k"] == "u") * rows["b"] + 1.5 * ((rows["k"] == "v") & (rows["m"] == "yes"))
    return truth(rows) + rows["c"] * rows["d"] + mixed


@pytest.fixture(scope="module")
def with_pairs():
    return ms.additive(draw(0, 500, paired), "y")


@pytest.mark.parametrize("family", R["whole"])
def test_the_fit_is_within_a_standard_error_of_mgcvs(family):
    found = R["whole"][family]
    rows, is_count = pd.DataFrame(R["rows"]).assign(y=found["y"]), family in ("poisson", "negbin")
    result = ms.additive(rows, "y ~ a + b + c", family=family, **({"exposure": "t"} if is_count else {}))
    assert rms(result.predictor.family.link(result.predict(rows)) - found["eta"]) < 0.6 * found["se"]
    assert result.edf == pytest.approx(found["edf"], abs=2)
    assert result.to_dict().get("theta") == (found["theta"] and pytest.approx(found["theta"], rel=0.05))


@pytest.mark.slow
def test_terms_mostly_shrink_to_a_line_or_to_nothing_and_no_pair_is_invented():
    results = [ms.additive(draw(seed, 200), "y") for seed in range(20)]
    forms = pd.DataFrame([result.table.set_index("term")["form"] for result in results])
    assert (forms["a"] == "curve").all()
    assert (forms["b"] == "line").mean() >= 0.8
    assert (forms[["c", "d", "k", "m"]] == "none").mean(axis=None) >= 0.75
    assert sum(len(result.pairs) for result in results) <= 2
    covered = []
    for shape in (result.effects["a"] for result in results):
        true = np.sin(2 * shape.axes[0].grid) - np.sin(2 * shape.axes[0].values).mean()
        covered += list((shape.band[0] < true) & (true < shape.band[1]))
    assert 0.92 <= np.mean(covered) <= 0.995


@pytest.mark.slow
def test_each_kind_of_pair_is_found(with_pairs):
    fresh = draw(1, 2000, paired, 0)
    assert with_pairs.pairs == [["c", "d"], ["b", "k"], ["k", "m"]]
    assert rms(with_pairs.predict(fresh) - fresh["y"]) < 0.13


@pytest.mark.slow
def test_in_small_tables_a_term_that_bends_is_called_a_curve():
    for seed in range(25):
        table = ms.additive(draw(seed, 120, lambda rows: truth(rows) + 3 * rows["c"] * rows["d"], 0.5), "y").table
        assert (table.query("form == 'line'")["edf"] <= 1).all()


@pytest.mark.parametrize("seed", [6, 9, 36])
def test_a_pair_is_found_in_a_small_yes_no_table(seed):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.normal(size=(110, 5)), columns=list("abcde")).assign(k=rng.choice(list("uvwx"), 110))
    latent = rows["a"] + np.sin(2 * rows["b"]) + rows["a"] * rows["c"] + (rows["k"] == "v") + rng.normal(0, 0.5, 110)
    assert [set(pair) for pair in ms.additive(rows.assign(y=latent > 0), "y").pairs] == [{"a", "c"}]


def test_the_number_of_pairs_can_be_set():
    rows = draw(0, 300, paired)
    assert ms.additive(rows, "y", pairs=0).pairs == []
    assert ms.additive(rows, "y", pairs="1").pairs == [["c", "d"]]
    for bad in (-1, 1.5, "many", 10**9):
        with pytest.raises(ms.InputError, match="pairs"):
            ms.additive(rows, "y", pairs=bad)


def test_shapes_and_importances_are_those_of_the_predictions():
    rows = draw(2, 300, lambda rows: truth(rows) + (rows["k"] == "v"))
    result = ms.additive(rows, "y", pairs=0)
    for term, shape in result.shapes.groupby("term"):
        moved = result.predict(rows.iloc[[0] * len(shape)].assign(**{term: shape["x"].tolist()})).to_numpy()
        alone = result.predict(rows.iloc[[0] * len(rows)].assign(**{term: rows[term].tolist()})).to_numpy()
        np.testing.assert_allclose(shape["effect"], moved - alone.mean(), atol=1e-9)
        assert result.table.set_index("term").loc[term, "importance"] == pytest.approx(alone.std())
    assert result.table["term"].tolist()[:3] == ["b", "a", "k"]


def test_a_pairs_map_is_that_of_the_predictions(with_pairs):
    shape = with_pairs.effects["b:k"]
    grid = pd.MultiIndex.from_product([list("uvw"), shape.axes[0].grid], names=["k", "b"]).to_frame(index=False)
    rest = with_pairs.predict(grid.assign(a=0.0, c=0.0, d=0.0, m="no")).to_numpy().reshape(3, -1) - shape.effect
    np.testing.assert_allclose(np.diff(np.diff(rest), axis=0), 0, atol=1e-9)


def test_beyond_the_data_every_direction_is_straight(with_pairs):
    far = np.array([3.0, 3.2, 3.4, 300.0, 600.0])
    rows = pd.DataFrame({"a": far, "b": -far, "c": far, "d": far, "k": "u", "m": "no"})
    predictions = with_pairs.predict(rows).to_numpy()
    assert np.diff(predictions[:3], 2) == pytest.approx(0, abs=1e-8)
    assert predictions[1] != predictions[2]
    assert (predictions[4] - predictions[3]) / 300 == pytest.approx((predictions[1] - predictions[0]) / 0.2)


def test_a_saved_model_predicts_alike_and_a_damaged_spline_is_refused(with_pairs, tmp_path):
    fresh, path = draw(1, 50), with_pairs.predictor.save(tmp_path / "model.json")
    np.testing.assert_array_equal(ms.load_model(path).predict(fresh), with_pairs.predict(fresh))
    document = json.loads(path.read_text())
    document["variables"][-1]["expression"]["keywords"]["knots"].reverse()
    path.write_text(json.dumps(document))
    with pytest.raises(ms.InputError):
        ms.load_model(path)


@pytest.mark.parametrize("column", ["a", "b"])
@pytest.mark.parametrize("wild", [50, -9999, 1e9])
def test_one_wild_value_does_not_spoil_a_curve(column, wild):
    rows, fresh = draw(3, 300), draw(4, 500, noise=0)
    rows.loc[0, column] = wild
    assert rms(ms.additive(rows, "y").predict(fresh) - fresh["y"]) < 0.15


@pytest.mark.parametrize("form", [np.log, np.sqrt, lambda x: x / 20])
def test_a_skewed_predictor_is_followed_at_both_ends(form):
    rng = np.random.default_rng(5)
    x = np.exp(1.5 * rng.normal(size=400))
    rows = pd.DataFrame({"x": x, "y": form(x) + 0.3 * rng.normal(size=400)})
    assert rms(ms.additive(rows, "y").predict(rows) - form(x)) < 0.08


def test_a_kept_terms_line_is_not_shrunk():
    rows = frame(*simulate(0, 60, 3, signals=0))
    result = ms.additive(rows, "y ~ x1", keep="x1")
    assert result.coefficients["x1"] == pytest.approx(np.polyfit(rows["x1"], rows["y"], 1)[0])


def test_a_weight_of_two_is_half_the_variance():
    rows, fresh = draw(6, 400, noise=0), draw(7, 500, noise=0)
    rows["w"] = np.tile([100, 0.25], 200)
    rows["y"] += np.random.default_rng(0).normal(size=400) / np.sqrt(rows["w"])
    assert rms(ms.additive(rows, "y", weights="w").predict(fresh) - fresh["y"]) < 0.05


@pytest.mark.parametrize("role", ["group", "time"])
def test_dependent_rows_are_not_chased(role):
    errors = []
    for seed in range(3):
        rng, rows, fresh = np.random.default_rng(seed), draw(seed, 400, noise=0.2), draw(9, 500, noise=0)
        if role == "group":
            label = np.arange(400) // 16
            shared = rng.normal(size=(25, 3))[label]
        else:
            label, shared = np.arange(400), lfilter([0.2], [1, -0.98], rng.normal(size=(400, 3)), axis=0)
        rows = rows.assign(c=shared[:, 0], d=shared[:, 1], y=rows["y"] + 0.7 * shared[:, 2])
        told = ms.additive(rows.assign(label=label), "y", **{role: "label"})
        errors.append(
            [
                np.std(fit.predict(fresh) - fresh["y"])
                for fit in (told, ms.additive(rows.sample(frac=1, random_state=0), "y", group="none"))
            ]
        )
    aware, unaware = np.mean(errors, axis=0)
    assert aware < min(0.35, 0.6 * unaware)


def test_separated_classes_give_a_finite_model():
    rows = draw(0, 200).assign(y=lambda rows: rows["a"] > 0)
    result = ms.additive(rows, "y", keep="a")
    assert np.abs(result.coefficients).max() < 100
    assert ((result.predict(rows) > 0.5) == rows["y"]).mean() > 0.98


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_streaming_gives_the_same_model(family, tmp_path):
    rows = draw(0, 1000, paired, 1)
    rows["y"] = {"gaussian": rows["y"], "binomial": (rows["y"] > 0) * 1, "poisson": np.exp(rows["y"] / 2) // 1}[family]
    rows.to_csv(tmp_path / "rows.csv", index=False)
    streamed, whole = (ms.additive(tmp_path / "rows.csv", "y", family=family, out_of_core=o) for o in (True, False))
    assert streamed.pairs == whole.pairs
    assert rms(streamed.predict(rows) - whole.predict(rows)) < 0.003


@pytest.mark.slow
def test_streamed_groups_are_not_chased(tmp_path):
    label, fresh = np.arange(12_000) // 300, draw(9, 500, noise=0)
    shared, rows = np.random.default_rng(0).normal(size=(40, 3))[label], draw(0, 12_000)
    rows = rows.assign(c=shared[:, 0], d=shared[:, 1], y=rows["y"] + 0.5 * shared[:, 2], label=label)
    rows.to_parquet(tmp_path / "rows.parquet")
    result = ms.additive(tmp_path / "rows.parquet", "y ~ a + b + c + d", group="label", folds=3, out_of_core=True)
    assert np.std(result.predict(fresh) - fresh["y"]) < 0.25
    assert result.assessment.rmse < 0.7  # the noise alone gives 0.58


def test_streaming_carries_only_the_samples_pairs_over_all_rows(tmp_path, monkeypatch):
    carried, products = set(), streamed._products

    def watched(blocks, *arguments):
        carried.update(block.predictors for block in blocks if block.is_pair)
        return products(blocks, *arguments)

    monkeypatch.setattr(streamed, "_products", watched)
    draw(0, 2000, lambda rows: truth(rows) + rows["c"] * rows["d"]).to_csv(tmp_path / "rows.csv", index=False)
    assert len(ms.additive(tmp_path / "rows.csv", "y", out_of_core=True).pairs) == 1
    assert carried == {(2, 3)}


@pytest.mark.slow
def test_streaming_uses_the_rows_beyond_the_sample(tmp_path):
    rows = draw(0, 40_000, noise=2)
    rows.to_parquet(tmp_path / "rows.parquet")
    result = ms.additive(tmp_path / "rows.parquet", "y ~ a + b", out_of_core=True)
    assert rms(result.predict(rows) - truth(rows)) < 0.045  # the sample's 5,000 rows would leave about 0.09
    assert result.rss == pytest.approx(np.sum((rows["y"] - result.predict(rows)) ** 2))


def test_a_comparison_recommends_the_curve_only_where_there_is_one():
    methods = ["stepwise", "additive"]
    assert ms.compare(draw(0, 150), "y", methods=methods, folds=5).recommended == "additive"
    assert ms.compare(draw(0, 150, lambda rows: rows["a"]), "y", methods=methods, folds=5).recommended == "stepwise"


def test_the_units_of_a_yes_no_responses_weights_do_not_matter():
    rows = draw(0, 200, noise=1).assign(y=lambda rows: rows["y"] > 0)
    first, second = (ms.additive(rows, "y", weights=np.tile([size, 2 * size], 100)) for size in (1, 1000))
    np.testing.assert_allclose(first.predict(rows), second.predict(rows), atol=1e-6)
