"""Unpenalised fits of a joint likelihood to any choice of columns, and a stepwise walk among those."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.linalg import solve_triangular

from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.glm.fitting import Estimate
from modelsel.numerics.glm.likelihoods import Likelihood, Outcomes
from modelsel.numerics.joint.objectives import Objective
from modelsel.numerics.joint.solving import JointRows
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.summary import RowSummary
from modelsel.numerics.subsets import Criterion, TermStructure, Visit, Walk

# Of a step's moves, those with the best quadratic estimates are refitted.
MOST_REFITS = 5


class JointLikelihood(Likelihood):
    @abstractmethod
    def objective(self, outcomes: Outcomes, is_penalised: bool = False) -> Objective: ...

    @abstractmethod
    def unpacked(self, constants: Any, slopes: Floats) -> tuple[Self, Any, Floats]:
        """The family, intercept and slopes of a model with these parameters."""

    @abstractmethod
    def uncentred(self, constants: Floats, shifts: Floats) -> Floats:
        """The constants that do the same once each output's eta has risen by its shift."""

    def absent_classes(self, y: Floats) -> Floats:
        return np.empty(0)

    def rows(self, x: Floats, outcomes: Outcomes, is_penalised: bool = False) -> JointRows:
        """From centred columns. A class that these rows lack gets half a row at the centre, to keep it possible."""
        absent = self.absent_classes(outcomes.y)
        weights = np.append(outcomes.weights, np.full(len(absent), outcomes.weights.mean() / 2))
        offset = np.append(outcomes.offset, np.full(len(absent), outcomes.offset.mean()))
        objective = self.objective(Outcomes(np.append(outcomes.y, absent), weights, offset), is_penalised)
        x = np.vstack([x, np.zeros((len(absent), x.shape[1]))]) if len(absent) else x
        return JointRows(objective, np.ascontiguousarray(x[objective.order].T), offset[objective.order])


def estimated(rows: JointRows) -> Indices:
    """The parameters of a fit with no penalty. Of several outputs, the first is the baseline and has none."""
    objective, every = rows.objective, np.arange(len(rows.flat))
    return every if objective.outputs == 1 else np.delete(every, [0, *objective.outputs + np.arange(len(rows.x))])


@dataclass(frozen=True, eq=False)
class JointProblem:
    """As `GlmProblem`."""

    likelihood: JointLikelihood
    x: Floats
    outcomes: Outcomes
    summary: RowSummary

    def fit(self, columns: Indices, start: Floats | None = None, fixed_shape: bool = False) -> Estimate:
        """Under separation the coefficients are those of a ridge with the strength of a tenth of a row."""
        summary, independent = self.summary, least_squares(self.summary, columns)
        basis, size = independent.basis, len(independent.basis)
        whitening = solve_triangular(independent.triangle[:size, :size], np.eye(size)) * np.sqrt(summary.weight)
        rows = self.likelihood.rows((self.x[:, basis] - summary.mean[basis]) @ whitening, self.outcomes)
        free, flat, first = estimated(rows), rows.flat, len(rows.objective.flat)
        flat[:first] -= flat[0] if rows.objective.outputs > 1 else 0.0
        found, value, separated = rows.maximum(flat, free)
        if separated:
            found = rows.maximum(flat, free, self.outcomes.weights.mean() / 10)[0]
        slopes = np.zeros((rows.objective.outputs, summary.width))
        slopes[:, basis] = found[first:].reshape(len(slopes), -1) @ whitening.T
        constants = self.likelihood.uncentred(found[:first], slopes @ summary.mean[:-1])
        family, intercept, own = self.likelihood.unpacked(constants, slopes.ravel())
        eta = intercept + (own.T @ self.x.T + self.outcomes.offset).T
        return Estimate(family, intercept, own, basis, len(free), eta, -value, 2 * value, separated)


class JointWalk(Walk):
    """The least-squares walk that it extends says which moves are allowed. Ranks count every parameter."""

    def __init__(self, problem: JointProblem, structure: TermStructure, start: Mask) -> None:
        super().__init__(problem.summary, structure, start)
        self.problem, self.fits = problem, dict[bytes, Estimate]()
        self.spreads = np.where(self.summary.norms > 0, self.summary.norms, np.inf)[:-1] / self.summary.weight**0.5
        self.rows = problem.likelihood.rows((problem.x - self.summary.mean[:-1]) / self.spreads, problem.outcomes)

    def _fitted(self, model: Mask) -> Estimate:
        if (key := model.tobytes()) not in self.fits:
            self.fits[key] = self.problem.fit(self.structure.columns_in(model))
        return self.fits[key]

    def here(self, term: int | None = None) -> Visit:
        fit = self._fitted(self.model)
        return Visit(term, self.model.copy(), fit.deviance, fit.rank, fit.deviance)

    def options(
        self, adding: bool, dropping: bool, criterion: Criterion | None = None
    ) -> tuple[Indices, Floats, Indices]:
        (terms, _, ranks), now = super().options(adding, dropping), self._fitted(self.model)
        ranks = now.rank + (ranks - self.fit.rank - 1) * max(self.rows.objective.outputs - 1, 1)
        misfits, charges = (
            np.where(ranks == now.rank, now.deviance, np.inf),
            criterion.charge(ranks) if criterion else 0,
        )
        tried = np.flatnonzero(ranks != now.rank)
        if len(tried) > MOST_REFITS:
            tried = tried[np.argsort((self._changes(now, terms) + charges)[tried], kind="stable")[:MOST_REFITS]]
        for place in tried:
            misfits[place] = self.price(terms[place])
        return terms, misfits, ranks

    def price(self, term: int) -> float:
        return self._fitted(self.model ^ self.structure.marking([term])).deviance

    def _changes(self, now: Estimate, terms: Indices) -> Floats:
        """Wald's statistic for a drop, and minus the score statistic for an addition."""
        rows, free, first = self.rows, estimated(self.rows), len(self.rows.objective.flat)
        point = rows.flat
        point[first:] = (now.slopes.T * np.where(np.isfinite(self.spreads), self.spreads, 0)).ravel()
        point[:first] -= point[0] if rows.objective.outputs > 1 else 0.0
        point = rows.maximum(point, free[free < first])[0]
        hessian, pulls = rows.information(point, free), rows.evaluate(point)[1][free]
        columns = np.where(free < first, -1, (free - first) % len(rows.x))
        held = np.flatnonzero((columns < 0) | np.isin(columns, now.basis))
        covariance, changes = np.linalg.pinv(hessian[np.ix_(held, held)], hermitian=True), np.zeros(len(terms))
        for place, term in enumerate(terms):
            own = np.isin(columns, self.structure.columns_of(term))
            if self.model[term]:
                values, matrix = point[free][held][own[held]], covariance[np.ix_(own[held], own[held])]
            else:
                across = hessian[np.ix_(own, held)]
                values, matrix = pulls[own], hessian[np.ix_(own, own)] - across @ covariance @ across.T
            changes[place] = values @ np.linalg.pinv(matrix, hermitian=True) @ values * (1 if self.model[term] else -1)
        return changes
