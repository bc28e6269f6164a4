"""The loss that penalised logistic and count fits minimise: half the deviance, in a form that suits many models."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from modelsel.numerics.arrays import Floats
from modelsel.numerics.glm.likelihoods import LARGEST_LOG_MEAN, Likelihood, Outcomes
from modelsel.numerics.linear.summary import Coefficients

# Rows times models in one tile, which then stays in the processor's cache.
TILE_CELLS = 65_536


@dataclass(frozen=True, eq=False)
class Loss:
    """Σ weights·(b(η) − y·η) less its least value, where b is log(1 + e^η) if `logistic`, and e^η otherwise."""

    y: Floats
    weights: Floats
    offset: Floats
    logistic: bool

    @staticmethod
    def of(likelihood: Likelihood, outcomes: Outcomes, total: float = 1.0) -> "Loss":
        """With the weights divided by `total`."""
        own, logistic = likelihood.canonical(outcomes)
        return Loss(own.y.copy(), own.weights / total, own.offset.copy(), logistic)

    def evaluate(self, x: Floats, coefficients: Floats, pulled: Floats | None = None) -> tuple[Floats, Floats]:
        """For each row of coefficients on x: the deviance, and the loss's downhill gradient in `pulled`'s columns."""
        pulled = x[:, :0] if pulled is None else pulled
        y, weights = self.y, self.weights
        least = xlogy(y, y) + ((1 - y) * np.log1p(-y * (y < 1)) if self.logistic else -y)
        losses = np.full(len(coefficients), weights @ least)
        pulls = np.zeros((len(coefficients), pulled.shape[1]))
        step = max(TILE_CELLS // max(len(coefficients), 1), 256)
        for top in range(0, len(y), step):
            tile = slice(top, top + step)
            eta = self._clipped(coefficients @ x[tile].T, tile)
            losses -= eta @ (weights[tile] * y[tile])
            means = np.exp(eta, out=eta)
            losses += (np.log1p(means) if self.logistic else means) @ weights[tile]
            if pulled.shape[1]:
                if self.logistic:
                    means /= 1 + means
                np.subtract(y[tile], means, out=means)
                means *= weights[tile]
                pulls += means @ pulled[tile]
        return 2 * np.maximum(losses, 0), pulls

    def curvatures(self, x: Floats, coefficients: Floats) -> Floats:
        """For each row of coefficients, the weights with which x's cross-products are the Hessian."""
        means = np.exp(self._clipped(coefficients @ x.T, slice(None)))
        return self.weights * (means / (1 + means) ** 2 if self.logistic else means)

    def _clipped(self, eta: Floats, rows: slice) -> Floats:
        eta += self.offset[rows]
        return np.clip(eta, -LARGEST_LOG_MEAN, LARGEST_LOG_MEAN, out=eta)


def deviances(likelihood: Likelihood, x: Floats, outcomes: Outcomes, models: Coefficients) -> Floats:
    """Each model's deviance on these rows."""
    columns = np.column_stack([np.ones(len(x)), x[:, models.columns]])
    return Loss.of(likelihood, outcomes).evaluate(columns, np.column_stack([models.intercepts, models.slopes]))[0]
