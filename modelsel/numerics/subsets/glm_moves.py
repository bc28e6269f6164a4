"""Adding and dropping a generalised linear model's terms, with a refit of only those moves that could be the best.

At a maximum, let Δ be the change in eta of one Newton step towards a neighbouring model, w the curvatures,
Q = Σ wΔ² (the score or Wald statistic) and C = Σ w|Δ|³. Along any step δ a row's curvature stays above w·e^−|δ|,
and Fenchel's inequality then bounds the change in −2·log-likelihood:
an addition gains at most Q + C, if every |Δ| ≤ 1; a drop costs at least 2tQ − t²Q − t³C, for any t ≤ 1/max|Δ|.
"""

from functools import cached_property

import numpy as np

from modelsel.numerics.arrays import Floats, Indices, Mask, chunks
from modelsel.numerics.glm.fitting import IDLE_GAIN, GlmProblem, Maximum, Span, information
from modelsel.numerics.subsets.criteria import Criterion
from modelsel.numerics.subsets.stepwise import Visit, Walk
from modelsel.numerics.subsets.terms import TermStructure

# Of the additions that no bound rules out, a step refits this many, in order of their score statistics.
MOST_ADDITIONS = 50
# A bound must clear the best move by more than rounding, and by more than a tie.
MARGIN = 1e-5


class FittedTerms:
    """One model at its maximum, and what that says of its neighbours."""

    def __init__(self, problem: GlmProblem, structure: TermStructure, model: Mask, near: Maximum | None = None) -> None:
        self.problem, self.structure, self.model = problem, structure, model.copy()
        self.best = problem.maximum(self.span, near)
        self.misfit = -2 * problem.outcomes.log_likelihood(self.best.likelihood, self.best.eta)
        # Complete separations must tie exactly, however far each climb went.
        if self.best.separated and 0 <= self.misfit < 1000 * IDLE_GAIN * problem.summary.weight:
            self.misfit = 0.0

    @cached_property
    def span(self) -> Span:
        return self.problem.span(self.structure.columns_in(self.model))

    def visit(self, term: int | None = None) -> Visit:
        deviance = self.problem.outcomes.deviance(self.best.likelihood, self.best.eta)
        return Visit(term, self.model, self.misfit, self.span.columns.shape[1], deviance)

    def moved(self, term: int) -> "FittedTerms":
        model = self.model.copy()
        model[term] = not model[term]
        return FittedTerms(self.problem, self.structure, model, self.best)

    def prospects(self, terms: Indices) -> tuple[Floats, Floats]:
        """For each term's move: an estimate of the −2·log-likelihood that it gives, and a bound from below."""
        structure, (_, curvature) = self.structure, self._derivatives
        dropping, widths = self.model[terms], structure.widths[terms]
        # An aliased column may take the place of one that leaves, at no cost.
        priced = ~dropping | (len(self.span.basis) == structure.widths[self.model].sum())
        squares, cubes, longest = np.zeros((3, len(terms)))
        for drop, width in set(zip(dropping[priced].tolist(), widths[priced].tolist(), strict=True)):
            alike = np.flatnonzero((dropping == drop) & (widths == width))
            for batch in (alike[part] for part in chunks(len(alike), len(curvature) * width)):
                moves = self._newton_moves(structure.starts[terms[batch], None] + np.arange(width), drop)
                squared = moves * moves
                squares[batch], cubes[batch] = squared @ curvature, (squared * moves) @ curvature
                longest[batch] = moves.max(axis=1)
        t = 1 / (1 + longest)
        least = np.where(dropping, 2 * t * squares - t**2 * squares - t**3 * cubes, -squares - cubes)
        # The bounds need a true maximum, and a theta that stays put.
        if self.best.separated or self.best.likelihood.shape:
            least[:], longest[:] = 0.0, np.inf
        least[~dropping & (longest > 1)] = -np.inf
        if self.best.likelihood.has_dispersion:  # the bounds take the dispersion for known
            share = np.where(dropping, squares, -squares) / self.visit().deviance
            return self.misfit + len(curvature) * share, np.where(dropping, self.misfit, -np.inf)
        return self.misfit + np.where(dropping, squares, -squares), np.maximum(self.misfit + least, 0)

    def _newton_moves(self, columns: Indices, drop: bool) -> Floats:
        """|Δ| for each row of `columns`, were those to leave or to enter."""
        span, summary, (slope, curvature) = self.span, self.problem.summary, self._derivatives
        flat, size = columns.ravel(), len(span.basis)
        if drop:
            slopes = span.whitening[np.searchsorted(span.basis, flat)]
            directions = slopes @ self._covariance[:size] @ span.columns.T
            pulls = slopes @ self.best.coefficients[:size]
        else:
            directions = (self.problem.x[:, flat] - summary.mean[flat]).T
            directions -= (directions * curvature) @ span.columns @ self._covariance @ span.columns.T
            pulls = directions @ slope
        directions = directions.reshape(*columns.shape, -1)
        stiffness = (directions * curvature) @ directions.transpose(0, 2, 1)
        units = 1 / np.sqrt(np.einsum("kii->ki", stiffness) + 1e-300)
        inverse = np.linalg.pinv(stiffness * units[:, :, None] * units[:, None, :], hermitian=True)
        steps = units * np.einsum("kij,kj->ki", inverse, units * pulls.reshape(columns.shape))
        return np.asarray(np.abs(np.einsum("ki,kin->kn", steps, directions)))

    @cached_property
    def _derivatives(self) -> tuple[Floats, Floats]:
        outcomes = self.problem.outcomes
        slope, curvature = self.best.likelihood.derivatives(outcomes.y, self.best.eta)
        return outcomes.weights * slope, outcomes.weights * curvature

    @cached_property
    def _covariance(self) -> Floats:
        return np.asarray(np.linalg.inv(information(self.span.columns, self._derivatives[1])), dtype=np.float64)


class GlmWalk(Walk):
    """The least-squares walk that it extends says which moves are allowed, and the rank that each gives."""

    def __init__(self, problem: GlmProblem, structure: TermStructure, start: Mask) -> None:
        super().__init__(problem.summary, structure, start)
        self.now = FittedTerms(problem, structure, start)
        self.winner: tuple[int, FittedTerms] | None = None

    def here(self, term: int | None = None) -> Visit:
        if term is not None:
            self.now = self.winner[1] if self.winner and self.winner[0] == term else self.now.moved(term)
            self.winner = None
        return self.now.visit(term)

    def options(
        self, adding: bool, dropping: bool, criterion: Criterion | None = None
    ) -> tuple[Indices, Floats, Indices]:
        terms, _, ranks = super().options(adding, dropping)
        idle = ranks == self.fit.rank + self.summary.has_intercept
        misfits, charges = np.where(idle, self.now.misfit, np.inf), np.zeros(len(terms))
        to_beat, additions, trial = np.inf, 0, None
        if criterion is not None:
            charges, to_beat = criterion.charge(ranks), float(criterion(self.now.misfit, self.now.visit().rank))
        estimates, bounds = self.now.prospects(terms)
        for place in np.argsort((estimates if self.now.misfit else 0) + charges, kind="stable"):
            term = int(terms[place])
            if idle[place] or bounds[place] + charges[place] > to_beat + MARGIN:
                continue
            if not self.now.misfit and self.winner and bounds[place] + charges[place] >= to_beat:
                continue  # at best a tie, which goes to the earlier term
            if not self.model[term] and (additions := additions + 1) > MOST_ADDITIONS:
                continue
            if trial is not None:
                del trial.span  # as large as the data, and made again if this one wins
            trial = self.now.moved(term)
            misfits[place] = trial.misfit
            if trial.misfit + charges[place] < to_beat:
                to_beat, self.winner = trial.misfit + charges[place], (term, trial)
        return terms, misfits, ranks

    def price(self, term: int) -> float:
        return self.now.moved(term).misfit
