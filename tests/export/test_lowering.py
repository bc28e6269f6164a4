"""A lowered model, worked out by NumPy with no browser, predicts what statsmodels does."""

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import modelsel as ms
from modelsel.export.lowering import Lowered
from modelsel.export.nodes import in_order
from tests.support import table


def pieces(x, breaks, origins, coefficients):
    place = np.searchsorted(breaks, x, side="right")
    return np.polyval(coefficients[place][::-1], x - origins[place])


OPERATIONS = {
    **dict.fromkeys(("number", "text"), lambda value: value),
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "exp": np.exp,
    "ln": np.log,
    "clip": np.clip,
    "sum": lambda *parts: parts[-2] + np.dot(parts[:-2], parts[-1]),
    "lookup": lambda x, keys, values, otherwise: dict(zip(keys, values, strict=True)).get(x, otherwise),
    "pieces": pieces,
}


def predictions(result, rows):
    output, found = Lowered(result.model).outputs(None)["prediction"], []
    for row in rows.to_dict("records"):
        operations, values = OPERATIONS | {"column": row.get}, {}
        for node in in_order([output]):
            values[node] = operations[node.operation](*(values[each] for each in node.arguments), *node.constants)
        found.append(values[output])
    return found


def test_counts_keep_their_offset_levels_and_curves():
    cars = table("mtcars")
    result = ms.stepwise(
        cars, "carb ~ factor(am) * wt + poly(hp, 2)", keep="*", family="poisson", exposure="qsec", folds=2
    )
    theirs = smf.glm("carb ~ C(am) * wt + hp + I(hp**2)", cars, family=sm.families.Poisson(), exposure=cars["qsec"])
    assert predictions(result, cars) == pytest.approx(theirs.fit().fittedvalues.tolist(), rel=1e-6)


def test_a_log_response_comes_back_with_duans_smearing():
    cars = table("mtcars")
    result = ms.compare(cars, "mpg ~ wt + hp", methods="ols-log", folds=2).result("ols-log")
    theirs = smf.ols("np.log(mpg) ~ wt + hp", cars).fit()
    expected = np.exp(theirs.fittedvalues) * np.exp(theirs.resid).mean()
    assert result.predict(cars).tolist() == pytest.approx(expected.tolist())
    assert predictions(result, cars) == pytest.approx(expected.tolist())
