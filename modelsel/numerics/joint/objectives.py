"""Minus the log-likelihood of some fixed rows, for several classes, ordered classes and survival times.

Its parameters are its constants, and then each output's slopes. `eta` has a row for each output, and `x` a row for
each column. Both have the rows in the objective's own `order`.
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import expit, log_expit, logit

from modelsel.numerics.arrays import Floats, Indices

# Which of the compiled objectives a path takes.
CLASSES, ORDERED, RISK_SETS = 0, 1, 2


class Objective(ABC):
    kind: int
    is_compiled = True  # whether that has the same value
    codes: Indices  # what that needs to know of each row
    weights: Floats
    outputs = 1
    order: Indices | slice = slice(None)
    flat: Floats  # the constants with no predictor

    @abstractmethod
    def evaluate(self, eta: Floats, constants: Floats) -> tuple[float, Floats, Floats]:
        """Its value, and its downhill gradients in eta and in the constants."""

    @abstractmethod
    def information(self, x: Floats, eta: Floats, constants: Floats) -> Floats:
        """Its Hessian."""

    @abstractmethod
    def row_scores(self, x: Floats, eta: Floats, constants: Floats) -> Floats:
        """Each row's part of the downhill gradient, with a row for each parameter."""


class Classes(Objective):
    """An intercept and slopes for each class."""

    def __init__(self, y: Indices, weights: Floats, count: int) -> None:
        self.outputs, self.weights, self.held = count, weights, (y == np.arange(count)[:, None]) * weights
        self.kind = CLASSES
        self.codes = y
        self.flat = np.log(self.held.sum(axis=1) + 1e-300)
        self.flat -= self.flat.mean()

    def _chances(self, eta: Floats, constants: Floats) -> tuple[Floats, float]:
        eta = eta + constants[:, None]
        eta -= eta.max(axis=0)
        fitted, chances = np.vdot(self.held, eta), np.exp(eta, out=eta)
        totals = chances.sum(axis=0)
        return chances / totals, float(self.weights @ np.log(totals) - fitted)

    def evaluate(self, eta: Floats, constants: Floats) -> tuple[float, Floats, Floats]:
        chances, value = self._chances(eta, constants)
        pulls = self.held - chances * self.weights
        return value, pulls, pulls.sum(axis=1)

    def information(self, x: Floats, eta: Floats, constants: Floats) -> Floats:
        chances, count = self._chances(eta, constants)[0], self.outputs
        x = np.vstack([np.ones(x.shape[1]), x])
        blocks = np.zeros((count, len(x), count, len(x)))
        for first, second in zip(*np.triu_indices(count, 1), strict=True):
            rooted = x * np.sqrt(self.weights * chances[first] * chances[second])
            blocks[first, :, second] = blocks[second, :, first] = -(rooted @ rooted.T)
        blocks[range(count), :, range(count)] = -blocks.sum(axis=2)  # a shift of all classes changes nothing
        order = np.argsort(np.arange(count * len(x)) % len(x) > 0, kind="stable")
        return np.asarray(blocks.reshape(len(order), -1)[np.ix_(order, order)])

    def row_scores(self, x: Floats, eta: Floats, constants: Floats) -> Floats:
        pulls = self.evaluate(eta, constants)[1]
        return np.vstack([pulls, *(x * own for own in pulls)])


class OrderedClasses(Objective):
    """The chance of class k or lower is expit(constants[k] − eta)."""

    def __init__(self, y: Indices, weights: Floats, count: int) -> None:
        self.y, self.weights, self.count = y, weights, count
        self.kind = ORDERED
        self.codes = y
        shares = np.cumsum(np.bincount(y, weights, count) + 1e-9 * weights.mean())
        self.flat = logit(shares[:-1] / shares[-1])

    def _ends(self, eta: Floats, constants: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's upper and lower cut less its eta, and for each class 1 / (e^gap − 1)."""
        cuts = np.concatenate([[-np.inf], constants, [np.inf]])
        return cuts[self.y + 1] - eta[0], cuts[self.y] - eta[0], 1 / np.expm1(np.minimum(np.diff(cuts), 700))

    def evaluate(self, eta: Floats, constants: Floats) -> tuple[float, Floats, Floats]:
        if not np.all(np.diff(constants) > 0):
            return np.inf, 0 * eta, 0 * constants
        upper, lower, tight = self._ends(eta, constants)
        value = -self.weights @ (log_expit(upper) + log_expit(-lower) - np.log1p(tight)[self.y])
        up, down = self.weights * (expit(-upper) + tight[self.y]), self.weights * (expit(lower) + tight[self.y])
        return float(value), (down - up)[None], self._by_class(up)[:-1] - self._by_class(down)[1:]

    def curvatures(self, eta: Floats, constants: Floats) -> tuple[Floats, Floats]:
        """At each row's upper and lower cut. Their sum is the curvature in eta."""
        upper, lower = (expit(end) for end in self._ends(eta, constants)[:2])
        return self.weights * upper * (1 - upper), self.weights * lower * (1 - lower)

    def information(self, x: Floats, eta: Floats, constants: Floats) -> Floats:
        (up, down), tight = self.curvatures(eta, constants), self._ends(eta, constants)[2]
        gaps = self._by_class(self.weights) * tight * (1 + tight)
        cuts = np.diag((self._by_class(up) + gaps)[:-1] + (self._by_class(down) + gaps)[1:])
        cuts -= np.diag(gaps[1:-1], 1) + np.diag(gaps[1:-1], -1)
        across, rooted = -self._at_cuts(up, down) @ x.T, x * np.sqrt(up + down)
        return np.block([[cuts, across], [across.T, rooted @ rooted.T]])

    def row_scores(self, x: Floats, eta: Floats, constants: Floats) -> Floats:
        upper, lower, tight = self._ends(eta, constants)
        cuts = self._at_cuts(expit(-upper) + tight[self.y], -expit(lower) - tight[self.y]) * self.weights
        return np.vstack([cuts, -x * cuts.sum(axis=0)])

    def _by_class(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.y, values, self.count), dtype=np.float64)

    def _at_cuts(self, upper: Floats, lower: Floats) -> Floats:
        cuts = np.arange(self.count - 1)[:, None]
        return np.asarray((self.y == cuts) * upper + (self.y == cuts + 1) * lower)


class RiskSets(Objective):
    """Cox's partial likelihood, with the latest rows first. A censored time is negative. Tied events leave the risk
    set by equal shares, as Efron has it, or else all stay in it, as Breslow has it."""

    flat = np.empty(0)

    def __init__(self, y: Floats, weights: Floats, as_efron: bool = True) -> None:
        self.order = np.lexsort((~np.signbit(y), -np.abs(y)))
        times, self.weights = np.abs(y[self.order]), weights[self.order]
        self.events = np.flatnonzero(~np.signbit(y[self.order]))
        self.times = times[self.events]
        self._firsts = np.flatnonzero(np.diff(self.times, prepend=np.inf))
        sizes = np.diff(self._firsts, append=len(self.events))
        self._ties = np.repeat(np.arange(len(sizes)), sizes)
        self._last_at_risk = self.events[(self._firsts + sizes - 1)[self._ties]]
        self._gone = as_efron * (np.arange(len(self.events)) - self._firsts[self._ties]) / sizes[self._ties]
        self.shares = self._tied(self.weights[self.events]) / sizes[self._ties]
        self._later_events = np.searchsorted(-self.times, -times)
        self.kind = RISK_SETS
        self.is_compiled = not self._gone.any()
        self.codes = np.full(len(y), -1, dtype=np.intp)
        self.codes[self.events] = self._last_at_risk

    def _tied(self, values: Floats) -> Floats:
        """For each event, the sum over those at its time."""
        return np.add.reduceat(values, self._firsts, axis=-1)[..., self._ties] if len(self.events) else values

    def at_risk(self, values: Floats) -> Floats:
        """For each event, the sum over its risk set."""
        sums = np.cumsum(values, axis=-1)[..., self._last_at_risk]
        return np.asarray(sums - self._gone * self._tied(values[..., self.events]) if self._gone.any() else sums)

    def while_at_risk(self, values: Floats) -> Floats:
        """For each row, the sum over the events in whose risk sets it is."""
        sums = np.zeros((*values.shape[:-1], len(self.events) + 1))
        sums[..., :-1] = np.cumsum(values[..., ::-1], axis=-1)[..., ::-1]
        sums = sums[..., self._later_events]
        if self._gone.any():
            sums[..., self.events] -= self._tied(values * self._gone)
        return sums

    def risks(self, eta: Floats) -> tuple[Floats, Floats, float]:
        """The rows' weighted risks and each risk set's, both over e to the power of the third."""
        risks = self.weights * np.exp(np.maximum(eta[0] - (top := eta.max()), -300))
        return risks, self.at_risk(risks), top

    def evaluate(self, eta: Floats, constants: Floats) -> tuple[float, Floats, Floats]:
        (risks, totals, top), own = self.risks(eta), self.weights[self.events]
        pulls = -risks * self.while_at_risk(self.shares / totals)
        pulls[self.events] += own
        return float(self.shares @ np.log(totals) - own @ (eta[0, self.events] - top)), pulls[None], constants

    def information(self, x: Floats, eta: Floats, constants: Floats) -> Floats:
        risks, totals, _ = self.risks(eta)
        rooted = x * np.sqrt(risks * self.while_at_risk(self.shares / totals))
        means = self.at_risk(x * risks) * (np.sqrt(self.shares) / totals)
        return np.asarray(rooted @ rooted.T - means @ means.T)

    def row_scores(self, x: Floats, eta: Floats, constants: Floats) -> Floats:
        risks, totals, _ = self.risks(eta)
        means, hazards = self.at_risk(x * risks) / totals, self.shares / totals
        scores = risks * (self.while_at_risk(means * hazards) - x * self.while_at_risk(hazards))
        average = self._tied(means) / self._tied(np.ones(len(totals)))
        scores[:, self.events] += self.weights[self.events] * (x[:, self.events] - average)
        return np.asarray(scores)
