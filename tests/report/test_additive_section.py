"""The additive model's section: its charts are in the response's units, whatever the scale of the fit."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import modelsel as ms
from modelsel.report.blocks import Chart, flattened
from modelsel.report.sections.additive import evidence
from modelsel.report.svg import render


def charts(result):
    return {block.title: block for block in flattened(evidence(result)) if isinstance(block, Chart)}


@pytest.mark.parametrize("kind", ["gaussian", "binomial", "poisson", "log"])
def test_a_curve_moves_as_the_predictions_do(kind):
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, 200)
    eta = 2 * np.sin(2 * x) + rng.normal(size=200) / 2
    y = {"gaussian": eta, "binomial": eta > 0, "poisson": rng.poisson(np.exp(eta)), "log": np.exp(eta)}[kind]
    rows = pd.DataFrame({"x": x, "y": y})
    if kind == "log":
        result = ms.compare(rows, "y", methods="additive-log", folds=2).result("additive-log")
    else:
        result = ms.additive(rows, "y", family=kind)
    grid, drawn = charts(result)["x"].draw(Figure()).lines[-1].get_data()
    assert np.ptp(drawn) > 0.5
    np.testing.assert_allclose(np.diff(drawn), np.diff(result.predict(pd.DataFrame({"x": grid}))), atol=1e-9)


def test_every_kind_of_pair_is_drawn_and_levels_stay_text():
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(rng.normal(size=(400, 2)), columns=["a", "b"])
    rows = rows.assign(few=rng.choice(["_low", "<b>"], 400), many=rng.choice(list("pqrstuvw"), 400))
    first, second = rows["few"] == "<b>", rows["many"] < "t"
    rows["y"] = rows["a"] * (rows["b"] + first) + second * (rows["b"] + 2 * first) + rng.normal(size=400) / 5
    drawn = {title: render(chart).markup for title, chart in charts(ms.additive(rows, "y")).items() if "×" in title}
    assert set(drawn) == {"a × b", "a × few", "b × many", "few × many"}
    for title in ("a × few", "few × many"):
        assert "_low" in drawn[title]
        assert "&lt;b&gt;" in drawn[title]
