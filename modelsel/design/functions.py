"""The only functions that a formula, or a saved model, may call."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import calendar, piecewise
from modelsel.design.piecewise import smooth
from modelsel.families.family import Pair
from modelsel.limits import MAX_DEGREE
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.polynomials import PolynomialBasis
from modelsel.tables.values.distinct import as_factor


@dataclass(frozen=True)
class Function:
    """`learn`, where there is one, turns training values into the keywords that fix `apply` for any later rows.

    `is_fixed` says, from the constants that were written for `learn`, that they leave nothing to the rows.
    """

    apply: Callable[..., Any]
    learn: Callable[..., dict[str, Any]] | None = None
    takes_text: bool = False
    is_fixed: Callable[[dict[str, Any]], bool] = lambda given: False


def _degree(degree: Any) -> int:
    return piecewise.whole("A polynomial's degree", degree, 1, MAX_DEGREE)


def _learn_poly(x: Floats, degree: float = 1, raw: bool = False) -> dict[str, Any]:
    if raw:
        return {"degree": _degree(degree), "raw": True}
    basis = PolynomialBasis.learn(x, _degree(degree))
    return {"degree": int(degree), "centre": basis.centre, "shifts": list(basis.shifts), "norms": list(basis.norms)}


def _poly(
    x: Floats, degree: float, raw: bool = False, centre: float = 0.0, shifts: Any = (), norms: Any = ()
) -> Floats:
    if raw:
        return x[:, None] ** np.arange(1, _degree(degree) + 1)
    _degree(len(shifts))
    return PolynomialBasis(centre, tuple(shifts), tuple(norms))(x)


def _learn_scale(x: Floats, center: bool | float = True, scale: bool | float = True) -> dict[str, Any]:
    offset = float(x.mean()) if center is True else float(center)
    spread = float(np.sqrt(np.sum((x - offset) ** 2) / max(len(x) - 1, 1))) if scale is True else float(scale)
    return {"center": offset, "scale": spread or 1.0}


def _comparison(compare: Callable[[Any, Any], Any], takes_text: bool = False) -> Function:
    def apply(left: Any, right: Any) -> Floats:
        missing = pd.isna(left) | pd.isna(right)
        if any(isinstance(side, pd.Categorical | str) for side in (left, right)):
            left, right = (np.asarray(as_factor(s if np.ndim(s) else [s]), dtype=object) for s in (left, right))
        return np.where(missing, np.nan, compare(left, right))

    return Function(apply, takes_text=takes_text)


def _unary(function: Callable[[Floats], Floats]) -> Function:
    return Function(lambda x: function(x))  # not the ufunc itself, whose second argument is an output


def _has_all_knots(given: dict[str, Any]) -> bool:
    return "boundary_knots" in given and ("knots" in given or "df" not in given)


_FACTOR = Function(as_factor, takes_text=True)
_SCALE = Function(lambda x, center, scale: (x - center) / scale, _learn_scale)

NAMED: dict[str, Function] = {
    "abs": _unary(np.abs),
    "as.factor": _FACTOR,
    "bs": Function(piecewise.bs, piecewise.learn_bs, is_fixed=_has_all_knots),
    "C": _FACTOR,
    "cbind": Function(lambda successes, failures: Pair("cbind", successes, failures)),
    "center": Function(_SCALE.apply, lambda x: _learn_scale(x, scale=False)),
    "cos": _unary(np.cos),
    "cut": Function(piecewise.cut, piecewise.learn_cut, is_fixed=lambda given: np.size(given.get("breaks", 0)) > 1),
    "exp": _unary(np.exp),
    "factor": _FACTOR,
    "I": Function(lambda x: x, takes_text=True),
    "ifelse": Function(lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test, yes, no))),
    "log": Function(lambda x, base=None: np.log(x) if base is None else np.log(x) / np.log(base)),
    "log10": _unary(np.log10),
    "log1p": _unary(np.log1p),
    "log2": _unary(np.log2),
    "ns": Function(piecewise.ns, piecewise.learn_ns, is_fixed=_has_all_knots),
    "offset": Function(lambda x: x),
    "poly": Function(_poly, _learn_poly, is_fixed=lambda given: bool(given.get("raw"))),
    "relevel": _FACTOR,
    "scale": _SCALE,
    "sin": _unary(np.sin),
    "sqrt": _unary(np.sqrt),
    "Surv": Function(lambda time, event: Pair("Surv", time, event), takes_text=True),
    "tan": _unary(np.tan),
    **{part: Function(partial(calendar.factor_of, part)) for part in calendar.PARTS},
}

OPERATORS: dict[str, Function] = {
    "+": Function(lambda a, b: np.add(a, b)),
    "-": Function(lambda a, b: np.subtract(a, b)),
    "*": Function(lambda a, b: np.multiply(a, b)),
    "/": Function(lambda a, b: np.divide(a, b)),
    "^": Function(lambda a, b: np.power(a, b)),
    "%%": Function(lambda a, b: np.mod(a, b)),
    "&": _comparison(np.logical_and),
    "|": _comparison(np.logical_or),
    "truth": Function(lambda x: pd.Categorical.from_codes(np.nan_to_num(x, nan=-1).astype(int), ["FALSE", "TRUE"])),
    "<": _comparison(np.less),
    "<=": _comparison(np.less_equal),
    ">": _comparison(np.greater),
    ">=": _comparison(np.greater_equal),
    "==": _comparison(np.equal, takes_text=True),
    "!=": _comparison(np.not_equal, takes_text=True),
}

# Only the additive model writes `smooth`: a formula has bs and ns.
FUNCTIONS = NAMED | OPERATORS | {"smooth": Function(smooth)}
