import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import modelsel as ms
from modelsel.design.choosing import specify
from modelsel.design.expressions import evaluate
from tests.support import TESTS, table

R = json.loads((TESTS / "reference" / "r_formulas.json").read_text())
CARS = table("mtcars")


def specified(formula, data=CARS):
    return specify(data, formula, [], [], [], [], [])


def term_labels(specification):
    return [":".join(specification.variables[member][0] for member in term) for term in specification.terms]


def test_terms_expand_as_in_r():
    for case in R["expansions"]:
        found = specified(case["formula"])
        assert (term_labels(found), found.intercept) == (case["terms"], case["intercept"]), case["formula"]


def test_arithmetic_has_r_precedence_and_its_label_means_the_same():
    for case in R["arithmetic"]:
        [(label, expression)] = specified(f"mpg ~ I({case['text']})").variables
        np.testing.assert_allclose(evaluate(expression, CARS[:3]), case["values"], rtol=1e-9, err_msg=case["text"])
        assert specified(f"mpg ~ {label}").variables == [(label, expression)]


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("I( (wt+hp)*2/(qsec) )", "I((wt + hp) * 2 / qsec)"),
        ("np.log(wt**-1.50)", "log(wt^(-1.5))"),
        ("poly(wt,2,raw = T)", "poly(wt, 2, raw=TRUE)"),
        ("C(cyl,ref='6')", 'C(cyl, ref="6")'),
        ("I(hp %% 7>1&wt<pi)", "I(hp%%7 > 1 & wt < pi)"),
        ("cut(wt,c(-Inf,3,Inf))", "cut(wt, c(-Inf, 3, Inf))"),
    ],
)
def test_a_variable_has_one_label(typed, label):
    assert term_labels(specified(f"mpg ~ {typed} + {label}")) == [label]


def test_a_dot_inside_a_function_gives_a_term_for_each_column():
    data = CARS[["mpg", "wt", "hp"]]
    assert specified("mpg ~ log(.)", data) == specified("mpg ~ log(wt) + log(hp)", data)
    assert specified("mpg ~ poly(., 2) - poly(hp, 2)", data) == specified("mpg ~ poly(wt, 2)", data)


def test_a_sum_of_thousands_of_columns():
    data = pd.DataFrame(np.ones((1, 5001)), columns=["y", *(f"x{j}" for j in range(5000))])
    assert term_labels(specified("y ~ " + " + ".join(data.columns[1:]), data)) == list(data.columns[1:])


@pytest.mark.parametrize(("start", "degree"), [(1990, 5), (1990, 9), (-1e6, 3)])
def test_raw_powers_far_from_zero_fit_the_same_curve(start, degree):
    data = pd.DataFrame({"year": start + np.arange(35.0), "y": np.random.default_rng(0).normal(size=35)})
    result = ms.stepwise(data, f"y ~ poly(year, {degree}, raw = TRUE)", keep="*")
    curve = np.polynomial.Polynomial.fit(data.year, data.y, degree)
    np.testing.assert_allclose(result.predict(data), curve(data.year), atol=1e-9)
    assert result.selected[0] in " ".join(result.notes)


def test_raw_powers_stay_raw_where_they_can_or_must():
    data = pd.DataFrame({"year": np.arange(1990.0, 2025), "y": 1.0})
    assert term_labels(specified("y ~ poly(year, 2, raw = TRUE)", data)) == ["poly(year, 2, raw=TRUE)"]
    assert term_labels(specified("y ~ 0 + poly(year, 5, raw = TRUE)", data)) == ["poly(year, 5, raw=TRUE)"]


PIECES = "wt hp . 0 1 2 Inf 'a' TRUE ( ) ) , + - * : / ^ %% > & ~ df= log( I( ns( bs( cut( c( poly( offset( C("


@given(st.lists(st.lists(st.sampled_from(PIECES.split()), max_size=7), min_size=20, max_size=20))
@pytest.mark.slow
def test_any_text_is_a_formula_or_an_input_error(texts):
    for pieces in texts:
        try:
            found = specified("mpg ~ " + " ".join(pieces))
        except ms.InputError:
            continue
        assert {member for term in found.terms for member in term} == set(range(len(found.variables)))
