"""A model multiplied out into a sum that a calculator can take, with no function in it that has learnt constants."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.expressions import Expression, call
from modelsel.design.predictor import Model
from modelsel.design.variables import Variable
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.polynomials import PolynomialBasis

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_ON_A_CALCULATOR = {"abs", "cos", "exp", "ifelse", "log", "log10", "log2", "sin", "sqrt", "tan"}
_UNCHANGING = {"as.factor", "C", "factor", "I", "offset", "relevel"}
_ARITHMETIC = {"+": "+", "-": "−", "*": "×", "/": "/", "^": "^", "%%": "mod"}
_CONDITIONS = {"<": "<", "<=": "≤", ">": ">", ">=": "≥", "==": "=", "!=": "≠", "&": "and", "|": "or"}
# A column is a sum of these, each with its multiplier. None stands for the constant 1.
Pieces = list[tuple[Expression | None, float]]


class NoFormulaError(Exception):
    """A function, such as a spline, has no short written form."""


@dataclass(frozen=True)
class Summand:
    """`reach` is the greatest size of the product that `text` spells, on the rows that were given."""

    coefficient: float
    text: str
    reach: float


def summands(model: Model, treated: pd.DataFrame) -> list[Summand]:
    """The linear predictor on the `treated` table, its offsets included, with like products collected."""
    encoder = model.encoder
    totals: dict[str, float] = defaultdict(float, {"": model.intercept})
    products: dict[str, list[Expression]] = {"": []}
    for term, start in zip(encoder.terms, encoder.starts, strict=False):
        members = zip(term.variables, term.every_level, strict=True)
        columns = [_columns(encoder.variables[member], every, treated) for member, every in members]
        # The first variable's columns change fastest.
        for slope, column in zip(model.slopes[start:], product(*reversed(columns)), strict=False):
            for pieces in product(*reversed(column)) if slope else ():
                factors = [piece for piece, _ in pieces if piece]
                text = " × ".join(map(written, factors))
                totals[text] += slope * prod(multiplier for _, multiplier in pieces)
                products[text] = factors
    for offset in encoder.offsets:
        totals[written(offset)] += 1
        products[written(offset)] = [offset]
    with np.errstate(all="ignore"):
        sizes = {text: np.abs(prod(expressions.evaluate(f, treated) for f in products[text])) for text in totals}
    return [Summand(float(total), text, float(np.nanmax(sizes[text]))) for text, total in totals.items() if total]


def _columns(variable: Variable, every_level: bool, table: pd.DataFrame) -> list[Pieces]:
    expression = variable.expression
    if variable.levels is not None:
        return [[(_has_level(expression, level), 1.0)] for level in variable.levels[not every_level :]]
    name, keywords = expression.get("call"), expression.get("keywords", {})
    if name in ("scale", "center"):
        scale = keywords["scale"]
        return [[(None, -keywords["center"] / scale), (expression["arguments"][0], 1 / scale)]]
    if name != "poly":
        return [[(expression, 1.0)]]
    x, degree = expression["arguments"][0], variable.width
    if keywords.get("raw"):
        return [[(_power(x, power), 1.0)] for power in range(1, degree + 1)]
    centre = _round_centre(expressions.evaluate(x, table)) if degree > 1 else 0.0
    basis = PolynomialBasis(keywords["centre"], tuple(keywords["shifts"]), tuple(keywords["norms"]))
    basis = replace(basis, centre=basis.centre - centre)
    x = call("-" if centre > 0 else "+", x, {"value": abs(centre)}) if centre else x
    powers = [None, *(_power(x, power) for power in range(1, degree + 1))]
    return [[(p, c) for p, c in zip(powers, basis.raw_powers(0, unit), strict=True) if c] for unit in np.eye(degree)]


def _round_centre(x: Floats) -> float:
    """Powers of numbers far from zero, such as years, cancel to more digits than a calculator holds."""
    low, high = np.nanmin(x), np.nanmax(x)
    if min(abs(low), abs(high)) <= high - low or low == high:
        return 0.0
    return round(float(low + high) / 2, -int(np.floor(np.log10((high - low) / 2))))


def _power(x: Expression, power: int) -> Expression:
    return x if power == 1 else call("^", x, {"value": power})


def _has_level(expression: Expression, level: str) -> Expression:
    name, keywords = expression.get("call"), expression.get("keywords", {})
    if name in _UNCHANGING:
        return _has_level(expression["arguments"][0], level)
    if name == "truth":
        condition = expression["arguments"][0]
        return condition if level == "TRUE" else call("-", {"value": 1}, condition)
    if name != "cut" or keywords["labels"] is False:
        return call("==", expression, {"value": level})
    if keywords["labels"].count(level) > 1:
        raise NoFormulaError
    # The level's name has rounded ends, so the exact ones are written.
    x, place, breaks = expression["arguments"][0], keywords["labels"].index(level), keywords["breaks"]
    has_low = not keywords["right"] or (keywords["include_lowest"] and place == 0)
    has_high = keywords["right"] or (keywords["include_lowest"] and place == len(breaks) - 2)
    ends = (">=" if has_low else ">", breaks[place]), ("<=" if has_high else "<", breaks[place + 1])
    conditions = [call(sign, x, {"value": end}) for sign, end in ends if abs(end) < 1e300]
    return call("&", *conditions) if len(conditions) == 2 else conditions[0] if conditions else {"value": 1}


def written(expression: Expression) -> str:
    """As one factor of a product. A condition stands in square brackets, and is worth 1 or 0."""
    if "column" in expression:
        name: str = expression["column"]
        if gap := re.fullmatch(r"is\.na\((.*)\)", name):
            return f"[{written({'column': gap[1]})} is missing]"
        return name if re.fullmatch(r"[^\W\d][\w. ]*", name) else f"`{name}`"
    if "value" in expression:
        value = expression["value"]
        return f"“{value}”" if isinstance(value, str) else f"{value:.12g}" if value >= 0 else f"(−{-value:.12g})"
    name, arguments, keywords = expression["call"], expression["arguments"], expression["keywords"]
    if name in _UNCHANGING or name == "truth":
        return written(arguments[0])
    if name in ("scale", "center"):
        return written(call("/", call("-", *arguments, {"value": keywords["center"]}), {"value": keywords["scale"]}))
    if name == "log1p":
        return written(call("log", call("+", {"value": 1}, *arguments)))
    if name == "log" and (base := arguments[1:] or [{"value": value} for value in keywords.values()]):
        return written(call("/", call("log", arguments[0]), call("log", *base)))
    parts = [written(argument) for argument in arguments]
    if name == "^" and parts[1].isdigit() and arguments[0].get("call") not in ("^", "I"):
        return parts[0] + parts[1].translate(SUPERSCRIPTS)
    if name in _ARITHMETIC:
        return f"({parts[0]} {_ARITHMETIC[name]} {parts[1]})"
    if name in _CONDITIONS:
        return f"[{parts[0]} {_CONDITIONS[name]} {parts[1]}]"
    if name not in _ON_A_CALCULATOR or keywords:
        raise NoFormulaError
    inside = ", ".join(parts)
    is_bracketed = len(parts) == 1 and inside.startswith("(") and inside.endswith(")")
    return ("ln" if name == "log" else name) + (inside if is_bracketed else f"({inside})")
