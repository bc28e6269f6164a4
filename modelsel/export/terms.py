"""Lower a model's terms. Any combination of one variable's columns is a table of levels or a piecewise polynomial."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial, reduce
from itertools import product
from operator import mul
from typing import Any, cast

import numpy as np
import pandas as pd

from modelsel.design import FUNCTIONS, Encoder, Expression, Variable, calendar
from modelsel.export.nodes import NOTHING, Node, apply, constant, lookup, pieces, total
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.polynomials import PolynomialBasis
from modelsel.tables.values.distinct import level_name

# From a coefficient for each of a variable's columns, their weighted sum.
Combine = Callable[[Floats], Node]
_UNCHANGING = {"as.factor", "C", "factor", "I", "offset", "relevel", "truth"}
_RENAMED = {"%%": "mod", "&": "and", "|": "or", "ifelse": "if"}
_BASES = ("poly", "bs", "ns", "smooth")


class Terms:
    """`inputs` are the columns as the variables see them, and `texts` are those that hold text."""

    def __init__(self, encoder: Encoder, inputs: Mapping[str, Node], texts: set[str]) -> None:
        self.encoder, self.inputs, self.texts = encoder, inputs, texts
        self._lowered: dict[str, list[Node]] = {}
        self._combine = cache(lambda member, every: self._variable(encoder.variables[member], every))
        self._columns = cache(
            lambda member, every: list(
                map(self._combine(member, every), np.eye(len(encoder.variables[member].suffixes(every))))
            )
        )

    def summed(self, intercept: float, slopes: Floats, terms: Sequence[int] | None = None) -> Node:
        """The linear predictor, without any offset; or only what some `terms` add."""
        parts = []
        for place in range(len(self.encoder.terms)) if terms is None else terms:
            term = self.encoder.terms[place]
            start, end = self.encoder.starts[place : place + 2]
            first, *others = zip(term.variables, term.every_level, strict=True)
            rest = list(product(*(self._columns(*other) for other in reversed(others))))
            for factors, own in zip(rest, slopes[start:end].reshape(len(rest), -1), strict=True):
                parts.append(reduce(mul, reversed(factors), self._combine(*first)(own)))
        return total(parts, start=intercept)

    def matrix(self) -> list[Node]:
        """Each column of the model matrix. The first variable's change fastest."""
        members = (zip(term.variables, term.every_level, strict=True) for term in self.encoder.terms)
        products = (product(*[self._columns(*member) for member in each][::-1]) for each in members)
        return [reduce(mul, factors) for each in products for factors in each]

    def _variable(self, variable: Variable, every_level: bool) -> Combine:
        expression, name = variable.expression, variable.expression.get("call")
        if variable.levels is not None:
            x, keys = self._keyed(expression, variable.levels)
            places = {key: variable.levels.index(level) for key, level in keys.items() if level not in variable.unseen}
            return lambda own: lookup(x, places, np.append([0.0] * (not every_level), own)[list(places.values())])
        if name in (*_BASES, "scale", "center"):
            return _polynomial(self.value(expression["arguments"][0]), name, expression["keywords"])
        columns = self.columns(expression)
        return lambda own: total(columns, own)

    def _keyed(self, expression: Expression, levels: tuple[str, ...]) -> tuple[Node, dict[Any, str]]:
        """What decides a factor, and the level for each of its values."""
        while expression.get("call") in _UNCHANGING - {"truth"}:
            expression = expression["arguments"][0]
        x, labels = self.value(expression), expression.get("keywords", {}).get("labels")
        if expression.get("call") == "truth":
            return x, {float(level == "TRUE"): level for level in levels}
        if names := calendar.NAMES.get(expression.get("call", "")):
            return x, {float(place): name for place, name in enumerate(names) if name in levels}
        if labels:
            return x, {float(place): label for place, label in enumerate(labels, 1) if label in levels}
        if expression.get("column") in self.texts:
            return x, {level: level for level in levels}
        return x, {float(pd.to_numeric(level, errors="coerce")): level for level in levels}

    def value(self, expression: Expression) -> Node:
        return self.columns(expression)[0]

    def columns(self, expression: Expression) -> list[Node]:
        if (key := repr(expression)) not in self._lowered:
            self._lowered[key] = self._lower(expression)
        return self._lowered[key]

    def _lower(self, expression: Expression) -> list[Node]:
        if "call" not in expression:
            return [self.inputs[expression["column"]] if "column" in expression else constant(expression["value"])]
        name, keywords, arguments = expression["call"], expression["keywords"], expression["arguments"]
        if name in _BASES:
            width = FUNCTIONS[name].apply(np.zeros(1), **keywords).shape[1]
            return list(map(_polynomial(self.value(arguments[0]), name, keywords), np.eye(width)))
        if name in ("==", "!=") and self.texts.intersection(argument.get("column") for argument in arguments):
            arguments = [{"value": level_name(a["value"])} if "value" in a else a for a in arguments]
        each = [self.columns(argument) for argument in arguments]
        rows = ([own[k % len(own)] for own in each] for k in range(max(map(len, each))))
        return [_function(name, keywords, *row) for row in rows]


def _function(name: str, keywords: dict[str, Any], x: Node, *others: Node) -> Node:
    if name in _UNCHANGING:
        return x
    if name in ("scale", "center"):
        return (x - keywords["center"]) / keywords["scale"]
    if name in calendar.PARTS:
        return cast(Node, calendar.number_of(name, x, partial(apply, "floor")))
    if name == "cut":
        return _interval(x, **keywords)
    if name.startswith("log"):
        bases = {"log2": [2], "log10": [10]}.get(name, [*others, *keywords.values()])
        natural = apply("ln", 1 + x if name == "log1p" else x)
        return natural / apply("ln", *bases) if bases else natural
    return apply(_RENAMED.get(name, name), x, *others)


def _interval(x: Node, breaks: list[float], labels: Any, include_lowest: bool, right: bool) -> Node:
    """Its number, from 1."""
    number = total([x > edge if right else x >= edge for edge in breaks[1:-1]], start=1)
    above = x >= breaks[0] if include_lowest or not right else x > breaks[0]
    below = x <= breaks[-1] if include_lowest or right else x < breaks[-1]
    return apply("if", above & below, number, NOTHING)


def _polynomial(x: Node, name: str, keywords: dict[str, Any]) -> Combine:
    if name in ("scale", "center"):
        return lambda own: pieces(x, [], [keywords["center"]], [[0, own[0] / keywords["scale"]]])
    if keywords.get("raw"):
        return lambda own: pieces(x, [], [0], [[0, *own]])
    if name == "poly":
        basis = PolynomialBasis(0.0, tuple(keywords["shifts"]), tuple(keywords["norms"]))
        return lambda own: pieces(x, [], [keywords["centre"]], [basis.raw_powers(0, own)])
    # Each piece of a spline is the polynomial through as many of its points as it has coefficients.
    ends, degree = keywords.get("boundary_knots", keywords["knots"]), keywords.get("degree", 3)
    breaks = np.unique(np.clip([*ends, *keywords["knots"]], ends[0], ends[-1]))
    reach, powers = np.ptp(breaks) or 1.0, np.arange(degree + 1)
    origins, spans = np.append(breaks[0], breaks), np.array([-reach, *np.diff(breaks), reach])
    shares = (powers + 0.5) / (degree + 1)
    values = FUNCTIONS[name].apply((origins[:, None] + np.outer(spans, shares)).ravel(), **keywords)
    table = np.linalg.solve(shares[:, None] ** powers, values.reshape(len(origins), degree + 1, -1))
    table[np.abs(table) < 1e-12 * np.abs(table).max()] = 0.0
    return lambda own: pieces(x, breaks, origins, table @ own / spans[:, None] ** powers)
