"""The loss that penalised generalised linear models minimise: half the deviance, in a form that suits many models."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from modelsel.numerics.arrays import Floats
from modelsel.numerics.glm.likelihoods import LARGEST_LOG_MEAN, LOGISTIC, Likelihood, Outcomes
from modelsel.numerics.linear.summary import Coefficients

# Rows times models in one tile, which then stays in the processor's cache.
TILE_CELLS = 65_536


@dataclass(frozen=True, eq=False)
class Loss:
    """Half the weighted deviance of a logistic model or, under a log link, of one whose variance is mean^`power`."""

    y: Floats
    weights: Floats
    offset: Floats
    power: float

    @staticmethod
    def of(likelihood: Likelihood, outcomes: Outcomes, total: float = 1.0) -> "Loss":
        """With the weights divided by `total`."""
        own, power = likelihood.canonical(outcomes)
        return Loss(own.y.copy(), own.weights / total, own.offset.copy(), power)

    def evaluate(self, x: Floats, coefficients: Floats, pulled: Floats | None = None) -> tuple[Floats, Floats]:
        """For each row of coefficients on x: the deviance, and the loss's downhill gradient in `pulled`'s columns."""
        pulled = x[:, :0] if pulled is None else pulled
        y, weights, logistic = self.y, self.weights, self.power == LOGISTIC
        least = xlogy(y, y) + ((1 - y) * np.log1p(-y * (y < 1)) if logistic else -y)
        losses = np.full(len(coefficients), weights @ least if self.power <= 1 else 0.0)
        pulls = np.zeros((len(coefficients), pulled.shape[1]))
        step = max(TILE_CELLS // max(len(coefficients), 1), 256)
        for top in range(0, len(y), step):
            tile = slice(top, top + step)
            eta = self._clipped(coefficients @ x[tile].T, tile)
            if self.power > 1:
                means = np.exp(eta, out=eta)
                losses += power_deviances(y[tile], means, self.power) @ weights[tile] / 2
                pulls += ((y[tile] - means) * means ** (1 - self.power) * weights[tile]) @ pulled[tile]
                continue
            losses -= eta @ (weights[tile] * y[tile])
            means = np.exp(eta, out=eta)
            losses += (np.log1p(means) if logistic else means) @ weights[tile]
            if pulled.shape[1]:
                if logistic:
                    means /= 1 + means
                np.subtract(y[tile], means, out=means)
                means *= weights[tile]
                pulls += means @ pulled[tile]
        return 2 * np.maximum(losses, 0), pulls

    def curvatures(self, x: Floats, coefficients: Floats) -> Floats:
        """For each row of coefficients, the weights with which x's cross-products are the Hessian."""
        means, power = np.exp(self._clipped(coefficients @ x.T, slice(None))), self.power
        if power > 1:
            return self.weights * means ** (1 - power) * ((2 - power) * means + (power - 1) * self.y)
        return self.weights * (means / (1 + means) ** 2 if power == LOGISTIC else means)

    def _clipped(self, eta: Floats, rows: slice) -> Floats:
        eta += self.offset[rows]
        return np.clip(eta, -LARGEST_LOG_MEAN, LARGEST_LOG_MEAN, out=eta)


def power_deviances(y: Floats, mean: Floats, power: float) -> Floats:
    """Tweedie's, for a power above 1, and at 2 the gamma's."""
    if power == 2:
        return np.asarray(2 * (y / mean - 1 - np.log(y / mean)))
    saturated = y ** (2 - power) / ((1 - power) * (2 - power))
    return np.asarray(2 * np.maximum(saturated + mean ** (1 - power) * (mean / (2 - power) - y / (1 - power)), 0))


def deviances(likelihood: Likelihood, x: Floats, outcomes: Outcomes, models: Coefficients) -> Floats:
    """Each model's deviance on these rows."""
    columns = np.column_stack([np.ones(len(x)), x[:, models.columns]])
    return Loss.of(likelihood, outcomes).evaluate(columns, np.column_stack([models.intercepts, models.slopes]))[0]
