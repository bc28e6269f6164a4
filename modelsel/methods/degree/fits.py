"""Nested polynomial fits: the last term of a design is an orthogonal polynomial, cut at each degree."""

from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular

from modelsel.design import Design, Encoder, Term, Variable, call
from modelsel.families import Family
from modelsel.numerics.arrays import Floats
from modelsel.numerics.glm.fitting import Estimate
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.polynomials import PolynomialBasis
from modelsel.numerics.linear.summary import Coefficients
from modelsel.numerics.part import Part
from modelsel.resampling import Rows


def polynomial_encoder(encoder: Encoder, degree: int) -> Encoder:
    """The encoder with its first term replaced by a polynomial in it, placed last. It still has to be fitted."""
    swept = encoder.variables[encoder.terms[0].variables[0]]
    written = call("poly", swept.written or swept.expression, degree=degree)
    variable = Variable(f"poly({swept.label})", written, None, degree, written)
    term = Term(variable.label, (len(encoder.variables),))
    return replace(encoder, variables=[*encoder.variables, variable], terms=[*encoder.terms[1:], term])


def basis_of(encoder: Encoder) -> PolynomialBasis:
    learnt = encoder.variables[-1].expression["keywords"]
    return PolynomialBasis(learnt["centre"], tuple(learnt["shifts"]), tuple(learnt["norms"]))


def nested_fits(family: Family, part: Part, degrees: tuple[int, ...], most: int) -> tuple[list[Estimate], Coefficients]:
    """The fit of each degree. One that the rows cannot carry repeats the one below."""
    columns = np.arange(part.summary.width)
    fits = family.estimates(part, columns, [len(columns) - most + degree for degree in degrees])
    return fits, Coefficients(np.array([f.intercept for f in fits]), np.array([f.slopes for f in fits]), columns)


def row_errors(design: Design, models: Coefficients) -> Floats:
    """Each row's deviance in the metric, with a column for each model."""
    family, eta = design.family, models.intercepts + design.x @ models.slopes.T + design.outcomes().offset[:, None]
    return family.metric.losses(design.y[:, None], family.mean(eta)) * family.deviance_per_loss


def leave_one_out(rows: Rows, fits: list[Estimate], models: Coefficients) -> tuple[Floats, Floats] | None:
    """Each fold's squared error and weight from residual/(1 − leverage), if every fold is one row or its copies."""
    design, labels, summary, folds = rows.design, rows.folds.labels[0], rows.summary, rows.folds
    are_single = not folds.ordered and folds.repeats <= 1 and 4 * folds.count >= rows.count
    if not design.family.is_quadratic or not are_single:
        return None
    x, y = design.x[rows.index], design.target[rows.index]
    first = np.unique(labels, return_index=True)[1]
    if not (np.array_equal(x, x[first[labels]]) and np.array_equal(y, y[first[labels]])):
        return None
    weights, fit = np.bincount(labels, design.outcomes(rows.index).weights), least_squares(summary, fits[-1].basis)
    centred = x[first][:, fit.basis] - summary.mean[fit.basis]
    scores = solve_triangular(fit.triangle[: len(fit.basis), :-1], centred.T, trans="T").T
    spread = np.column_stack([np.full(len(first), 1 / summary.weight), scores**2])
    leverage = weights[:, None] * np.cumsum(spread, axis=1)[:, [len(each.basis) for each in fits]]
    if leverage.max() > 1 - 1e-6:  # the formula is 0/0 there, so those folds are refitted
        return None
    residuals = y[first, None] - models.intercepts - x[first] @ models.slopes.T
    return (residuals / (1 - leverage)) ** 2, weights.astype(np.float64)
