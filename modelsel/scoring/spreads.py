"""Learn how a model's errors lean and grow with its prediction and with a few columns."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtr

from modelsel.design import Spread
from modelsel.numerics.arrays import Floats
from modelsel.tables.values.distinct import as_factor

KNOT_SCORES = np.linspace(-2.5, 2.5, 11)
# The prior standard deviations of a log factor, among which the evidence chooses.
STRENGTHS = (0.03, 0.06, 0.12, 0.25, 0.5, 1.0)
FEWEST_ROWS = 30
MOST_COLUMNS = 6
MOST_TRIED = 40
MOST_LEVELS = 30
SWEEPS = 6
# In typical sizes. One wild error must not bend a whole curve.
WILDEST = 4


@dataclass(eq=False)
class _Curve:
    """A log factor of `logs` at the knots or levels, of which each row takes its `shares`. Their prior is normal,
    with a covariance proportional to one of `priors`."""

    column: str
    knots: Floats
    levels: list[str]
    shares: Floats
    priors: list[Floats]

    def __post_init__(self) -> None:
        self.logs = np.zeros(self.shares.shape[1])
        self._centred = self.shares - self.shares.mean(axis=0)
        self._gram = self._centred.T @ self._centred

    def fitted(self, excess: Floats) -> tuple[float, Floats]:
        """The log Bayes factor of this curve against a flat one, and its values once it has taken up the `excess`."""
        noise = max(float(excess.var()), 0.1)
        score = (self._centred.T @ excess + self._gram @ self.logs) / noise
        fits = []
        for strength, shape in product(STRENGTHS, self.priors):
            prior = strength**2 * shape
            system = np.eye(len(prior)) + self._gram @ prior / noise
            logs = prior @ np.linalg.solve(system, score)
            fits.append((float(score @ logs - np.linalg.slogdet(system)[1]) / 2, logs))
        return max([(0.0, np.zeros_like(self.logs)), *fits], key=lambda fit: fit[0])

    def spread(self) -> Spread:
        factors = np.exp(self.logs)
        return Spread(self.column, self.knots, self.levels, factors, float(np.sqrt(np.mean(self.shares @ factors**2))))


def learn_shifts(errors: Floats, predicted: Floats) -> tuple[Floats, Floats]:
    """Some predictions, as knots, and how far the errors clearly lean at each, as a straight line's do on a curve."""
    curve, reach = _curve(pd.Series(predicted)), np.quantile(np.abs(errors), 0.95)
    if len(errors) >= FEWEST_ROWS and reach > 0:
        evidence, shifts = curve.fitted(np.clip(errors / reach, -1, 1) * 2)
        if evidence > np.log(20):
            return curve.knots, (shifts - np.mean(curve.shares @ shifts)) * reach / 2
    return curve.knots, np.zeros(len(curve.knots))


def learn_spreads(sizes: Floats, predicted: Floats, table: pd.DataFrame) -> tuple[Floats, list[Spread]]:
    """The typical size at the knots of `learn_shifts`, and the factor of each column that clearly moves it further.
    Columns enter one at a time, and the more there are, the more evidence it takes."""
    curves = [_curve(pd.Series(predicted))]
    if len(sizes) < FEWEST_ROWS or not sizes.any():
        return np.full(len(curves[0].knots), sizes.mean() or 1.0), []
    excess = _backfit(curves, sizes)
    waiting = [_curve(table[name]) for name in _likeliest(table, excess)]
    while waiting and len(curves) <= MOST_COLUMNS:
        evidence = [curve.fitted(excess)[0] for curve in waiting]
        if max(evidence) < np.log(1 + table.shape[1]):
            break
        curves.append(waiting.pop(int(np.argmax(evidence))))
        excess = _backfit(curves, sizes)
    scales = np.exp(curves[0].logs) * _relative(curves, sizes).mean()
    return scales, [curve.spread() for curve in curves[1:]]


def _relative(curves: list[_Curve], sizes: Floats) -> Floats:
    return np.asarray(sizes / np.exp(sum(curve.shares @ curve.logs for curve in curves)))


def _backfit(curves: list[_Curve], sizes: Floats) -> Floats:
    """A gamma regression, a curve at a time. It returns each size over the one expected, less one."""

    def excess() -> Floats:
        relative = _relative(curves, sizes)
        relative = np.minimum(relative, WILDEST * relative.mean())
        return np.asarray(relative / relative.mean() - 1)

    for curve in curves[::-1] * SWEEPS:
        curve.logs += np.clip(curve.fitted(excess())[1] - curve.logs, -1, 1)
    return excess()


def _likeliest(table: pd.DataFrame, excess: Floats) -> list[str]:
    """The columns to try: in a wide table, its factors and the numbers whose ranks go most with the errors' sizes."""
    table = table.loc[:, table.notna().any().to_numpy()]
    if table.shape[1] <= MOST_TRIED:
        return table.columns.tolist()
    numbers = table.select_dtypes("number")
    ranks = (numbers.rank(pct=True) - 0.5).fillna(0.0)
    likeliest = numbers.columns[np.argsort(-np.abs(excess @ ranks.to_numpy()), kind="stable")[:MOST_TRIED]]
    return [*likeliest, *table.columns.difference(numbers.columns, sort=False)]


def _curve(column: pd.Series) -> _Curve:
    """A gap takes the average shares, and so says nothing."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        factor = pd.Series(as_factor(column.array).remove_unused_categories())
        levels, knots = factor.value_counts().index[:MOST_LEVELS].tolist(), np.empty(0)
        shares, priors = np.column_stack([factor == level for level in levels]) * 1.0, [np.eye(len(levels))]
    else:
        values, levels = column.to_numpy(dtype=np.float64), []
        knots, ties = np.unique(np.nanquantile(values, ndtr(KNOT_SCORES)), return_inverse=True)
        scores = np.bincount(ties, KNOT_SCORES) / np.bincount(ties)
        shares = np.column_stack([np.interp(values, knots, unit) for unit in np.eye(len(knots))])
        # A trend in the column's normal score with a smooth bend, or a path that may jump.
        apart = np.abs(np.subtract.outer(scores, scores))
        priors = [np.outer(scores, scores) + np.exp(-(apart**2) / 2), np.exp(-apart / 2)]
    is_known = shares.sum(axis=1) > 0.5
    shares[~is_known] = shares[is_known].mean(axis=0)
    return _Curve(str(column.name), knots, levels, shares, priors)
