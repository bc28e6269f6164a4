"""Fit the slopes together with the groups' intercepts, whatever the method."""

from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import stdtrit

from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.covariance import group_sums
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.mixed import Mixed
from modelsel.resampling import Rows
from modelsel.study.choice import null_model

# A mixed model on every column needs this many rows for each.
ROWS_PER_COLUMN = 3
MOST_STEPS = 6
# On the scale of a log or a logit, which keeps the steps finite under separation.
LONGEST_STEP = 3.0
# The level at which each of two opposite directions must be beyond doubt.
LEVEL = 0.01
HELD_NOTE = Note(
    "tuned-within-groups",
    "The method's own tuning score allows for each group's level. It compares settings, and is lower than the error "
    "on new rows.",
)


def held_within(rows: Rows) -> Rows:
    """The rows with an offset: that part of a mixed model's intercepts which the columns' group means could mimic.
    Least squares on these has the mixed model's slopes, and the rest of each intercept stays as noise for the folds."""
    if (x := _columns(rows)) is None:
        return rows
    groups = np.asarray(rows.dependence.groups)
    intercepts, weights = _mixed_intercepts(rows, x, groups)
    totals = np.bincount(groups, weights)
    means = group_sums(x, groups, weights) / totals[:, None]
    roots = np.sqrt(totals)
    mimicked = means @ np.linalg.lstsq(means * roots[:, None], intercepts * roots, rcond=1e-8)[0]
    shifts = np.zeros(len(rows.design))
    shifts[rows.index] = (mimicked - np.average(mimicked, weights=totals))[groups]
    return replace(rows, design=replace(rows.design, shifts=shifts), base=None)


def released(rows: Rows) -> Rows:
    return rows if rows.design.shifts is None else replace(rows, design=replace(rows.design, shifts=None), base=None)


def _columns(rows: Rows) -> Floats | None:
    """Standardised, after a column of ones. None if they are too many, or none varies within a group."""
    groups = np.asarray(rows.dependence.groups)
    if ROWS_PER_COLUMN * (rows.width + 1) > len(rows.index) or groups.max() < 1 or rows.design.family.outputs > 1:
        return None
    totals = rows.totals
    basis = least_squares(totals, np.arange(rows.width)).basis
    x = (rows.design.x[np.ix_(rows.index, basis)] - totals.mean[basis]) * (np.sqrt(totals.weight) / totals.norms[basis])
    varies = np.any(x != x[np.unique(groups, return_index=True)[1][groups]])
    return np.column_stack([np.ones(len(x)), x]) if varies else None


def _mixed_intercepts(rows: Rows, x: Floats, groups: Indices) -> tuple[Floats, Floats]:
    """By penalised quasi-likelihood, which for least squares is exact after one step; with the rows' weights."""
    null = null_model(rows)
    outcomes = rows.design.outcomes(rows.index)
    eta = null.eta(rows.design, rows.index)
    for _ in range(MOST_STEPS):
        scores, weights = null.family.scores(outcomes, eta)
        mixed = Mixed.of(x, eta - outcomes.offset + scores / weights, weights, groups)
        ratio = mixed.best_ratio(restricted=True)
        triangle = mixed.triangle(ratio)
        coefficients = solve_triangular(triangle[:-1, :-1], triangle[:-1, -1])
        intercepts = mixed.intercepts(ratio, coefficients)
        step = x @ coefficients + intercepts[groups] + outcomes.offset - eta
        if np.allclose(null.family.scores(outcomes, eta + step)[1], weights, rtol=0.05):
            break
        eta = eta + np.clip(step, -LONGEST_STEP, LONGEST_STEP)
    return intercepts, weights


def opposite_directions(rows: Rows, named: str) -> list[Note]:
    """A note for each column that goes with the response one way within the groups, and the other way between them."""
    groups = np.asarray(rows.dependence.groups)
    if _columns(rows) is None:
        return []
    both = np.column_stack([rows.design.x[rows.index], rows.design.target[rows.index]])
    means = group_sums(both, groups, np.ones(len(both))) / np.bincount(groups)[:, None]
    within = _directions(both - means[groups], np.abs(both).max(axis=0), len(both) - len(means), is_joint=True)
    between = _directions(means - means.mean(axis=0), np.abs(both).max(axis=0), len(means) - 1, is_joint=False)
    response = rows.design.response.label
    notes = []
    for column in np.flatnonzero(within * between < 0).tolist():
        name = rows.design.encoder.column_names[column]
        inside, across = ("higher", "lower") if within[column] > 0 else ("lower", "higher")
        text = (
            f"Within one {named}, a higher {name} goes with {inside} {response}. Between them it is the other way: "
            f"those with a higher {name} have {across} {response}. The model follows the direction within."
        )
        notes.append(Note("two-directions", text, said=text))
    return notes


def _directions(centred: Floats, sizes: Floats, freedom: int, is_joint: bool) -> Floats:
    """The sign of each column's slope, beside the others or alone, where that is beyond doubt; else 0."""
    norms = np.linalg.norm(centred, axis=0)
    unit = centred / np.where(norms > 1e-9 * sizes * np.sqrt(len(centred)), norms, np.inf)
    correlations = unit[:, :-1].T @ unit[:, -1]
    if is_joint:
        inverse = np.linalg.pinv(unit[:, :-1].T @ unit[:, :-1], hermitian=True)
        slopes = inverse @ correlations
        freedom -= len(slopes)
        variances = np.diag(inverse) * (1 - slopes @ correlations)
    else:
        slopes = correlations
        freedom -= 1
        variances = 1 - correlations**2
    limit = stdtrit(max(freedom, 1), 1 - LEVEL / 2)
    return np.asarray(np.sign(slopes) * (slopes**2 * freedom > limit**2 * np.maximum(variances, 1e-12)))
