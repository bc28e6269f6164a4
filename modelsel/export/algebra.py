"""Print a lowered model as a sum that a calculator can take."""

import re
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import comb

import numpy as np
import pandas as pd

from modelsel.design import Predictor, expressions
from modelsel.export.nodes import Node, apply, column, in_order
from modelsel.export.terms import Terms
from modelsel.numerics.arrays import Floats

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_ARITHMETIC = {"+": "+", "-": "−", "*": "×", "/": "/", "^": "^", "mod": "mod"}
_CONDITIONS = {"<": "<", "<=": "≤", ">": ">", ">=": "≥", "==": "=", "!=": "≠", "and": "and", "or": "or"}
# A coefficient, the factors that it multiplies, and the greatest size of their product.
Monomial = tuple[float, list[Node], float]


class NoFormulaError(Exception):
    """A function, such as a spline, has no short written form."""


@dataclass(frozen=True)
class Summand:
    """`reach` bounds the size of the product that `text` spells, on the rows that were given."""

    coefficient: float
    text: str
    reach: float


def summands(model: Predictor, treated: pd.DataFrame) -> list[Summand]:
    """The linear predictor of the `treated` columns, its offsets included, with like products collected."""
    texts = {name for name in treated if model.plan[name].kind == "text"}
    terms = Terms(model.encoder, {name: column(name) for name in treated}, texts)
    spans: dict[Node, Floats] = {}
    for expression in [*(v.expression for v in model.encoder.variables), *model.encoder.offsets]:
        for part in expressions.parts(expression):
            values = np.asarray(expressions.evaluate(part, treated))
            if values.dtype.kind == "f" and values.ndim == 1:
                spans[terms.value(part)] = np.array([np.nanmin(values), np.nanmax(values)])
    totals, reaches = defaultdict[str, float](float, {"": model.intercept}), {"": 1.0}
    monomials = [m for part in terms.summed(0, model.slopes).arguments for m in _multiplied_out(part, spans)]
    for coefficient, factors, reach in [*monomials, *((1.0, [terms.value(o)], 1.0) for o in model.encoder.offsets)]:
        totals[text := " × ".join(map(written, factors))] += coefficient
        reaches[text] = reach
    return [Summand(float(total), text, float(reaches[text])) for text, total in totals.items() if total]


def _multiplied_out(node: Node, spans: dict[Node, Floats]) -> list[Monomial]:
    if node.operation == "*":
        first, second = (_multiplied_out(argument, spans) for argument in node.arguments)
        return [(a[0] * b[0], a[1] + b[1], a[2] * b[2]) for b, a in product(second, first)]
    if node.operation == "sum":
        weighted = zip(node.arguments, node.constants[1], strict=True)
        return [(c, [x], np.abs(spans.get(x, 1.0)).max()) for x, c in weighted if c]
    [x] = node.arguments
    if node.operation == "lookup":
        return [(value, [_has_value(x, key)], 1.0) for key, value in zip(*node.constants[:2], strict=True) if value]
    breaks, [origin, *_], [powers, *_] = node.constants
    if breaks:
        raise NoFormulaError
    centre = _round_centre(*spans[x]) if len(powers) > 2 and origin else 0.0
    shift, reach = Fraction(centre) - Fraction(origin), np.abs(spans[x] - centre).max()
    x = x - centre if centre > 0 else x + -centre if centre else x
    moved = [
        sum(Fraction(c) * comb(j, k) * shift ** (j - k) for j, c in enumerate(powers) if j >= k)
        for k in range(len(powers))
    ]
    return [(float(c), [x**k] if k > 1 else [x] * k, reach**k) for k, c in enumerate(moved) if c]


def _round_centre(low: float, high: float) -> float:
    """Powers of numbers far from zero, such as years, cancel to more digits than a calculator holds."""
    if min(abs(low), abs(high)) <= high - low or low == high:
        return 0.0
    return round(float(low + high) / 2, -int(np.floor(np.log10((high - low) / 2))))


def _has_value(x: Node, key: float | str) -> Node:
    if isinstance(key, float) and any(node.operation == "floor" for node in in_order([x])):
        raise NoFormulaError  # a part of a date
    if x.operation in _CONDITIONS:
        return x if key else 1 - x
    if x.operation != "if" or x.arguments[1].operation != "sum":
        return apply("==", x, key)
    # The number of an interval of cut() counts the edges that were passed.
    passed, number = x.arguments[1].arguments, int(key)
    below = [apply({">": "<=", ">=": "<"}[edge.operation], *edge.arguments) for edge in passed[number - 1 : number]]
    sides = [*passed[max(number - 2, 0) : number - 1], *below]
    return sides[0] & sides[1] if len(sides) > 1 else sides[0]


def written(node: Node) -> str:
    """As one factor of a product. A condition stands in square brackets, and is worth 1 or 0."""
    name, parts = node.operation, [written(argument) for argument in node.arguments]
    if name == "column":
        if gap := re.fullmatch(r"is\.na\((.*)\)", label := node.constants[0]):
            return f"[{written(column(gap[1]))} is missing]"
        return label if re.fullmatch(r"[^\W\d][\w. ]*", label) else f"`{label}`"
    if name in ("number", "text"):
        [value] = node.constants
        return f"“{value}”" if name == "text" else f"{value:.12g}" if value >= 0 else f"(−{-value:.12g})"
    if node.constants:
        raise NoFormulaError
    if name == "^" and parts[1].isdigit() and node.arguments[0].operation != "^":
        return parts[0] + parts[1].translate(SUPERSCRIPTS)
    if name in _ARITHMETIC:
        return f"({parts[0]} {_ARITHMETIC[name]} {parts[1]})"
    if name in _CONDITIONS:
        return f"[{parts[0]} {_CONDITIONS[name]} {parts[1]}]"
    inside = ", ".join(parts)
    is_bracketed = len(parts) == 1 and inside.startswith("(") and inside.endswith(")")
    return ("ifelse" if name == "if" else name) + (inside if is_bracketed else f"({inside})")
