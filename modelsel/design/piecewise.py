"""Piecewise functions of one column: R's splines bs and ns, the steps of its cut, and the additive model's basis."""

import sys
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.limits import MAX_DEGREE, MAX_LEVELS, MAX_SPLINE_COLUMNS, require_memory
from modelsel.numerics.additive.splines import Spline
from modelsel.numerics.arrays import LARGEST, Floats


def whole(what: str, value: Any, least: int, most: int) -> int:
    if value != int(value) or not least <= value <= most:
        raise InputError(f"{what} must be a whole number from {least} to {most:,}, not {value:g}.")
    return int(value)


def learn_bs(
    x: Floats, df: Any = None, knots: Any = None, degree: Any = 3, intercept: Any = False, boundary_knots: Any = None
) -> dict[str, Any]:
    degree = whole("A spline's degree", degree, 1, MAX_DEGREE)
    return {**_learn_knots(x, df, knots, degree, bool(intercept), boundary_knots), "degree": degree}


def learn_ns(
    x: Floats, df: Any = None, knots: Any = None, intercept: Any = False, boundary_knots: Any = None
) -> dict[str, Any]:
    return _learn_knots(x, df, knots, 1, bool(intercept), boundary_knots)


def _learn_knots(x: Floats, df: Any, knots: Any, knotless: int, intercept: bool, ends: Any) -> dict[str, Any]:
    """`knotless` counts the columns of a spline with no inner knot."""
    low, high = (float(x.min()), float(x.max())) if ends is None else sorted(map(float, ends))
    if ends is not None and not 0 < high - low < LARGEST:
        raise InputError("Boundary.knots must be two different finite numbers.")
    if knots is None:
        count = 0 if df is None else whole("A spline's df", df, 1, MAX_SPLINE_COLUMNS) - knotless - intercept
        inside = x[(low <= x) & (x <= high)]
        knots = np.quantile(inside, np.linspace(0, 1, max(count, 0) + 2)[1:-1])
    knots = np.sort(np.array(knots, dtype=np.float64, ndmin=1)).tolist()
    whole("The number of a spline's columns", len(knots) + knotless + intercept, 1, MAX_SPLINE_COLUMNS)
    return {"knots": knots, "boundary_knots": [low, high], "intercept": intercept}


def bs(x: Floats, knots: Any, boundary_knots: Any, intercept: bool, degree: int) -> Floats:
    """B-splines, whose outer pieces go on beyond the boundary."""
    basis = _b_splines(len(x), knots, boundary_knots, degree, intercept)
    return _widened(x, basis(x) if basis else None, len(knots) + degree + intercept)


def ns(x: Floats, knots: Any, boundary_knots: Any, intercept: bool) -> Floats:
    """Cubic splines with no curvature at the boundary, which go on from there as straight lines."""
    columns = None
    if basis := _b_splines(len(x), knots, boundary_knots, 3, intercept):
        straight_at_ends = np.linalg.qr(basis(boundary_knots, 2).T, mode="complete")[0][:, 2:]
        nearest = np.clip(x, *boundary_knots)
        columns = (basis(nearest) + (x - nearest)[:, None] * basis(nearest, 1)) @ straight_at_ends
    return _widened(x, columns, len(knots) + 1 + intercept)


def _b_splines(rows: int, knots: Any, ends: Any, degree: int, intercept: bool) -> Any:
    """The basis as a function, or None for a constant column. A knot that is not inside the ends adds nothing."""
    from scipy.interpolate import BSpline

    width = whole("A spline's size", len(knots) + whole("Its degree", degree, 1, MAX_DEGREE), 1, MAX_SPLINE_COLUMNS + 2)
    require_memory(4 * 8.0 * rows * width, f"A spline of {width} columns on {rows:,} rows", "Use fewer knots.")
    low, high = ends
    inner = [knot for knot in knots if low < knot < high]
    coefficients = np.eye(len(inner) + degree + 1)[:, 0 if intercept else 1 :]
    return BSpline([low] * (degree + 1) + inner + [high] * (degree + 1), coefficients, degree) if low < high else None


def _widened(x: Floats, columns: Floats | None, width: int) -> Floats:
    """Zeros take the place of idle knots, so that every training fold gives the same number of columns."""
    matrix = np.zeros((len(x), width))
    if columns is not None:
        matrix[:, : columns.shape[1]] = columns
    matrix[np.isnan(x)] = np.nan
    return matrix


def learn_cut(
    x: Floats, breaks: Any, labels: Any = None, include_lowest: Any = False, right: Any = True, dig_lab: Any = 3
) -> dict[str, Any]:
    if isinstance(breaks, list) and len(breaks) > 1:
        whole("The number of intervals in cut()", len(breaks) - 1, 1, MAX_LEVELS)
        edges = shown = np.sort(np.array(breaks, dtype=np.float64))
        if len(np.unique(edges)) < len(edges):
            raise InputError("The breaks of cut() must all differ.")
    else:
        count = whole("The number of intervals in cut()", np.ravel(breaks)[0], 2, MAX_LEVELS)
        margin = (np.ptp(x) or abs(x[0]) or 1.0) / 1000
        low, high = x.min(), x.max()
        shown = np.linspace(low, high, count + 1) if low < high else low + np.linspace(-margin, margin, count + 1)
        shown[[0, -1]] = low - margin, high + margin
        # The outer intervals are open, so that a new value beyond the training range has a level.
        edges = np.array([-sys.float_info.max, *shown[1:-1], sys.float_info.max])
    if labels is None:
        labels = _interval_names(shown, bool(include_lowest), bool(right), whole("dig.lab", dig_lab, 1, 17))
    elif labels is not False and len(labels := np.ravel(labels).tolist()) != len(edges) - 1:
        raise InputError(f"cut() makes {len(edges) - 1} intervals here, so it needs as many labels, not {len(labels)}.")
    learnt = {"breaks": edges.tolist(), "include_lowest": bool(include_lowest), "right": bool(right)}
    if len(outside := x[np.isnan(cut(x, labels=False, **learnt))]):
        raise InputError(
            f"No interval of cut() holds the value {outside[0]:g}. Widen the breaks, to -Inf or Inf if need be, "
            "or add include.lowest = TRUE for a value on the outer break."
        )
    return {**learnt, "labels": labels and [name if isinstance(name, str) else f"{name:.15g}" for name in labels]}


def _interval_names(breaks: Floats, include_lowest: bool, right: bool, fewest_digits: int) -> list[str]:
    breaks = np.where(np.abs(breaks) == sys.float_info.max, np.copysign(np.inf, breaks), breaks + 0.0)
    top = " Inf" if breaks[0] == -np.inf else "Inf"  # R pads the two infinities to one width
    for digits in range(fewest_digits, 18):
        ends = [f"{value:.{digits}g}".replace("-inf", "-Inf").replace("inf", top) for value in breaks]
        if len(set(ends)) == len(ends):
            break
    opening, closing = (["(" if right else "["] * (len(ends) - 1), ["]" if right else ")"] * (len(ends) - 1))
    if include_lowest:
        opening[0], closing[-1] = "[", "]"
    return [f"{opening[k]}{ends[k]},{ends[k + 1]}{closing[k]}" for k in range(len(ends) - 1)]


def cut(x: Floats, breaks: Any, labels: Any, include_lowest: bool, right: bool) -> Any:
    """Each value's interval as a factor or, without labels, as its number from 1."""
    numbers = np.searchsorted(breaks, x, side="left" if right else "right")
    if include_lowest:
        numbers[x == breaks[0]], numbers[x == breaks[-1]] = 1, len(breaks) - 1
    if labels is False:
        return np.array([np.nan, *range(1, len(breaks)), np.nan])[numbers]
    codes, levels = pd.factorize(np.array(labels, dtype=object))
    return pd.Categorical.from_codes(np.array([-1, *codes, -1])[numbers], list(levels))


def smooth(x: Floats, knots: list[float], degree: int, held: bool) -> Floats:
    """Every B-spline on `knots`. Beyond the first and last they go on straight or, if `held`, stay level."""
    if degree not in (1, 2, 3) or not 2 <= len(knots) <= MAX_SPLINE_COLUMNS or not (np.diff(knots) > 0).all():
        raise ValueError("not a spline")
    return Spline(tuple(knots), degree, held)(x)
