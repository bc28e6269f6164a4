"""Nested polynomial fits: the last term of a design is an orthogonal polynomial, cut at each degree."""

from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular

from modelsel.design.encoder import Encoder, Term
from modelsel.design.expressions import call
from modelsel.design.variables import Variable
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.polynomials import PolynomialBasis
from modelsel.numerics.linear.summary import Coefficients, RowSummary
from modelsel.resampling.rows import Rows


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


class NestedFits:
    """One QR gives the fit of every degree. A degree that the rows cannot carry repeats the one below."""

    def __init__(self, summary: RowSummary, degrees: tuple[int, ...], most: int) -> None:
        self.summary = summary
        self.fit = least_squares(summary, np.arange(summary.width))
        self.counts: Indices = np.searchsorted(self.fit.basis, summary.width - most + np.array(degrees))
        self.rss = np.array([self.fit.leading_rss(count) for count in self.counts])
        slopes = np.array([self.fit.slopes(count) for count in self.counts])
        self.models: Coefficients = summary.with_intercepts(slopes, np.arange(summary.width))

    def leave_one_out(self, rows: Rows) -> tuple[Floats, Floats] | None:
        """Each fold's error and weight from residual/(1 − leverage), if every fold is one row or its copies."""
        design, labels = rows.design, rows.folds.labels[0]
        if rows.is_sample or rows.folds.ordered or rows.folds.repeats > 1 or 4 * rows.folds.count < len(labels):
            return None
        x, y = design.x[rows.index], design.target[rows.index]
        first = np.unique(labels, return_index=True)[1]
        if not (np.array_equal(x, x[first[labels]]) and np.array_equal(y, y[first[labels]])):
            return None
        weights = np.bincount(labels, None if design.weights is None else design.weights[rows.index]).astype(float)
        basis = self.fit.basis
        centred = x[first][:, basis] - self.summary.mean[basis]
        scores = solve_triangular(self.fit.triangle[: len(basis), :-1], centred.T, trans="T").T
        spread = np.column_stack([np.full(len(first), 1 / self.summary.weight), scores**2])
        leverage = weights[:, None] * np.cumsum(spread, axis=1)[:, self.counts]
        if leverage.max() > 1 - 1e-6:  # the formula is 0/0 there, so those folds are refitted
            return None
        residuals = y[first, None] - self.models.intercepts - x[first] @ self.models.slopes.T
        return (residuals / (1 - leverage)) ** 2, weights
