"""A transformed response, and the way back to its own units."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from modelsel.design import expressions
from modelsel.design.expressions import Expression
from modelsel.numerics.arrays import Floats

_E = float(np.exp(1))
_LOG_BASES = {"log": _E, "log1p": _E, "log2": 2.0, "log10": 10.0}


class Maths(NamedTuple):
    """The functions by which an inverse is worked out: on arrays, or on a lowered model's nodes."""

    exp: Callable[[Any], Any] = np.exp
    log: Callable[[Any], Any] = np.log
    not_negative: Callable[[Any], Any] = partial(np.maximum, 0)


ON_ARRAYS = Maths()
# Each takes `Maths`, the function's value and its other arguments. An operator's first form has the column on the left.
INVERSES: dict[str, tuple[Callable[..., Any], ...]] = {
    "I": (lambda m, v: v,),
    "log": (lambda m, v, base=_E: m.exp(v * np.log(base)),),
    "log1p": (lambda m, v: m.exp(v) - 1,),
    "log2": (lambda m, v: 2.0**v,),
    "log10": (lambda m, v: 10.0**v,),
    "exp": (lambda m, v: m.log(v),),
    "sqrt": (lambda m, v: m.not_negative(v) ** 2,),
    "scale": (lambda m, v, center, scale: v * scale + center,),
    "center": (lambda m, v, center, scale: v * scale + center,),
    "+": (lambda m, v, c: v - c, lambda m, v, c: v - c),
    "-": (lambda m, v, c: v + c, lambda m, v, c: c - v),
    "*": (lambda m, v, c: v / c, lambda m, v, c: v / c),
    "/": (lambda m, v, c: v * c, lambda m, v, c: c / v),
    "^": (lambda m, v, c: m.not_negative(v) ** (1 / c),),
}


@dataclass(frozen=True)
class Tail:
    """Past `start`, exp(eta) goes on in a straight line, whose slope is `slope` times the curve's there."""

    start: float
    slope: float

    def bent(self, eta: Floats) -> Floats:
        return np.asarray(np.minimum(eta, self.start) + np.log1p(self.slope * np.maximum(eta - self.start, 0)))


def inverse_of(expression: Expression, values: Any, maths: Maths = ON_ARRAYS) -> Any:
    """The column's values at which `expression` has `values`; None if it cannot be undone."""
    if "column" in expression:
        return values
    arguments, forms = expression["arguments"], INVERSES.get(expression["call"], ())
    places = [place for place, argument in enumerate(arguments) if expressions.columns_of(argument)]
    if len(places) != 1 or places[0] >= len(forms):
        return None
    constants = [expressions.evaluate(a, None) for place, a in enumerate(arguments) if place != places[0]]
    with np.errstate(all="ignore"):
        inner = forms[places[0]](maths, values, *constants, **expression["keywords"])
    return inverse_of(arguments[places[0]], inner, maths)


@dataclass(frozen=True, eq=False)
class BackTransform:
    """The mean in the column's units is the average of the inverse at the fitted value plus each of `shifts`."""

    expression: Expression
    shifts: list[float]

    @staticmethod
    def learn(
        expression: Expression, column: Floats, y: Floats, fitted: Floats, weights: Floats | None
    ) -> "BackTransform | None":
        """None where the transform does not give `column` back, as a square of negative numbers would not."""
        undone = inverse_of(expression, y)
        if undone is None or not np.allclose(undone, column, rtol=1e-6, atol=1e-9 * np.abs(column).max()):
            return None
        residuals = y - fitted
        if base := _LOG_BASES.get(expression.get("call", "")):
            # Duan's smearing, which for a logarithm is one factor.
            second = (expression["arguments"][1:] or [{}])[0]
            rate = np.log(expression["keywords"].get("base", second.get("value", base)))
            top = residuals.max()
            shift = top + np.log(np.average(np.exp((residuals - top) * rate), weights=weights)) / rate
            return BackTransform(expression, [float(shift)])
        spread = float(np.sqrt(np.average(residuals**2, weights=weights)))
        # Two points with the residuals' variance: exact for a square root, and right to second order otherwise.
        return BackTransform(expression, [-spread, spread])

    @property
    def column(self) -> str:
        return expressions.columns_of(self.expression)[0]

    def inverse(self, values: Floats) -> Floats:
        return np.asarray(inverse_of(self.expression, values), dtype=np.float64)

    @np.errstate(all="ignore")
    def mean(self, fitted: Floats) -> Floats:
        return np.asarray(np.mean([self.inverse(fitted + shift) for shift in self.shifts], axis=0))

    @np.errstate(all="ignore")
    def span(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        """An interval's ends in the column's units. One across a pole, as 1/y has at zero, has no far end."""
        first, middle, last = (self.inverse(values) for values in (lower, (lower + upper) / 2, upper))
        low, high = np.minimum(first, last), np.maximum(first, last)
        broken = (middle < low) | (middle > high)
        return np.where(broken, high, low), np.where(broken, np.inf, high)
