"""Find the controls that bend the treatment or the response, which a straight line would leave as confounders."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import chdtrc

from modelsel.design import Encoder, Variable, call
from modelsel.design.piecewise import ns
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.covariance import group_sums
from modelsel.resampling import Rows

LEVEL = 0.05
FEWEST_PIECES, MOST_PIECES = 3, 10


def with_worst_bend(
    rows: Rows, pulls: Sequence[Floats], roots: Floats, spared: Collection[int]
) -> tuple[int, Encoder] | None:
    """The control along which some weighted residuals, `pulls`, bend most surely, and the terms with a natural spline
    in its place. None if chance could give that bend. The test is a score test that allows for uneven noise."""
    encoder, dependence = rows.design.encoder, rows.dependence
    groups = dependence.units if dependence.ordered else dependence.groups
    members = [member for term in encoder.terms for member in term.variables]
    uses, tested = np.bincount(members), {}
    for place, term in enumerate(encoder.terms):
        variable = encoder.variables[term.variables[0]]
        if place in spared or len(term.variables) > 1 or uses[term.variables[0]] > 1:
            continue
        x = rows.design.x[rows.picker, encoder.starts[place]]
        if variable.levels is None and variable.width == 1 and (spline := _spline_for(x))["knots"]:
            line = np.column_stack([np.ones(len(x)), x - x.mean()])
            basis, triangle = np.linalg.qr(np.column_stack([line, ns(x, **spline)[:, 1:]]) * roots[:, None])
            bends = basis[:, 2:][:, np.abs(np.diag(triangle)[2:]) > 1e-9 * abs(triangle[0, 0])]
            tested[place] = min(_p_value(bends, pull, groups) for pull in pulls), spline
    if not tested or tested[place := min(tested, key=lambda k: tested[k][0])][0] > LEVEL / len(pulls) / len(tested):
        return None
    [member], spline, variables = encoder.terms[place].variables, tested[place][1], list(encoder.variables)
    curve = call("ns", variables[member].expression, **spline)
    variables[member] = Variable(variables[member].label, curve, None, len(spline["knots"]) + 1)
    return place, replace(encoder, variables=variables)


def _spline_for(x: Floats) -> dict[str, Any]:
    pieces = int(np.clip(round(len(x) ** 0.3), FEWEST_PIECES, MOST_PIECES))
    low, *inner, high = np.quantile(x, np.linspace(0, 1, pieces + 1), method="nearest").tolist()
    return {"knots": sorted(set(inner) - {low, high}), "boundary_knots": [low, high], "intercept": False}


def _p_value(bends: Floats, pulls: Floats, groups: Indices | None) -> float:
    scores = bends * pulls[:, None] if groups is None else group_sums(bends, groups, pulls)
    explained = scores.sum(axis=0) @ np.linalg.lstsq(scores, np.ones(len(scores)), rcond=None)[0]
    return float(chdtrc(max(bends.shape[1], 1), explained))
