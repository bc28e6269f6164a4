"""What each column does in a stated model, with a band: one curve, or one for each level that it interacts with."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import Encoder, columns_of
from modelsel.design.parts import terms_by_part
from modelsel.numerics.arrays import Floats
from modelsel.results import Result
from modelsel.results.influences import typical_of, varied
from modelsel.results.standard_errors import LEVEL, JointErrors

POINTS = 60
MOST_LINES = 6
MOST_LEVELS = 20
MOST_DOTS = 600


@dataclass(frozen=True, eq=False)
class Shape:
    """`lines` has `x, by, estimate, low, high`, where `by` is the value of any `partner`, and the other columns are
    typical. `dots` has `x, by, y` for some rows, moved to those typical values; `y` is NaN where it would say little.
    A relative one is a ratio to a typical row."""

    column: str
    partner: str | None
    lines: pd.DataFrame
    dots: pd.DataFrame
    is_relative: bool


def shaped_columns(result: Result[Any]) -> list[str]:
    """The largest first. Several linear predictors have no one curve, and a spectrum's channel cannot move alone."""
    if result.study.channels is not None and len(result.influences.sizes) > 1:
        return []
    if result.slopes.ndim > 1 or any(step.kind != "fill" for step in result.design.encoder.steps):
        return []
    table = result.design.table
    return [
        name
        for name in result.influences.sizes.index
        if table[name].dtype.kind == "f" or table[name].nunique() <= MOST_LEVELS
    ]


def is_curved(encoder: Encoder, column: str) -> bool:
    """Whether one coefficient cannot tell what it does."""
    terms = [encoder.terms[k] for name, own in terms_by_part(encoder).items() for k in own if column in name.split(":")]
    variables = [encoder.variables[member] for term in terms for member in term.variables]
    return len(variables) > 1 or any(own.levels is None and "call" in own.expression for own in variables)


def shape_of(result: Result[Any], column: str) -> Shape:
    design = result.design
    table = design.table
    partner = _partner(design.encoder, column, table)
    grid = pd.DataFrame({column: _values(design.encoder, table[column], POINTS)})
    if partner is not None:
        grid = pd.DataFrame({partner: _values(design.encoder, table[partner], 0)}).merge(grid, how="cross")
    typical = pd.DataFrame({name: typical_of(table[name]) for name in table})
    is_relative = isinstance(result.standard_errors, JointErrors)
    x = _encoded(design.encoder, typical, grid) - (design.encoder.encode(typical) if is_relative else 0.0)
    eta = x @ result.slopes + (0.0 if is_relative else result.choice.intercept + _offset(result, typical, grid))
    margins = _margins(result, x, is_relative)
    ends = np.sort([_shown(result, eta - margins, is_relative), _shown(result, eta + margins, is_relative)], axis=0)
    lines = {"estimate": _shown(result, eta, is_relative), "low": ends[0], "high": ends[1]}
    lines = {"x": grid[column], "by": grid.get(partner, ""), **lines}
    return Shape(column, partner, pd.DataFrame(lines), _dots(result, typical, column, partner), is_relative)


def _partner(encoder: Encoder, column: str, table: pd.DataFrame) -> str | None:
    for term in encoder.terms:
        read = columns_of(*(encoder.variables[member].expression for member in term.variables))
        if column in read and (others := [name for name in read if name != column and name in table]):
            return others[0]
    return None


def _values(encoder: Encoder, values: pd.Series, points: int) -> Any:
    """So many `points` along a number, or with none a few to draw a line for."""
    known = values.dropna()
    factors = columns_of(*(own.expression for own in encoder.variables if own.levels))
    if known.dtype.kind != "f" or known.nunique() <= (2 if points else 4):
        return (
            known[known.isin(known.value_counts().index[: MOST_LEVELS if points else MOST_LINES])]
            .drop_duplicates()
            .sort_values()
            .array
        )
    if points and values.name not in factors:
        return np.linspace(known.min(), known.max(), points)
    shares = np.linspace(0, 1, points) if points else np.array([0.1, 0.5, 0.9])
    return known.quantile(shares, interpolation="nearest").unique()


def _encoded(encoder: Encoder, typical: pd.DataFrame, changed: pd.DataFrame) -> Floats:
    return encoder.encode(varied(typical, changed))


def _offset(result: Result[Any], typical: pd.DataFrame, changed: pd.DataFrame) -> Floats | float:
    """One unit of any exposure."""
    design = result.design
    offset = design.encoder.offset_at(varied(typical, changed))
    return 0.0 if offset is None or design.exposure is not None else offset


def _margins(result: Result[Any], x: Floats, is_relative: bool) -> Floats:
    errors = result.standard_errors
    weights = np.column_stack([x, np.full(len(x), not is_relative)])[:, errors.columns]
    return errors.covariance.of_sums(weights).margins(LEVEL)


def _shown(result: Result[Any], eta: Floats, is_relative: bool) -> Floats:
    """In the response's own units. Undoing a transform gives the median."""
    if is_relative:
        return np.exp(eta.clip(-30, 30))
    means = result.distribution.mean(eta)
    return means if (back := result.predictor.back) is None else back.inverse(means)


def _dots(result: Result[Any], typical: pd.DataFrame, column: str, partner: str | None) -> pd.DataFrame:
    design = result.design
    index = np.sort(np.random.default_rng(0).permutation(len(design))[:MOST_DOTS])
    own = design.table.iloc[index][[column, *filter(None, [partner])]].reset_index(drop=True)
    eta = (
        _encoded(design.encoder, typical, own) @ result.slopes + result.choice.intercept + _offset(result, typical, own)
    )
    residuals = result.family.residuals_to_draw(design.y, result.fitted)[index]
    y = np.where(
        np.isnan(residuals), np.nan, _shown(result, eta + residuals, isinstance(result.standard_errors, JointErrors))
    )
    return pd.DataFrame({"x": own[column], "by": own.get(partner, ""), "y": y})
