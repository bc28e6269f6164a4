"""Narrow a wide table down to the predictors that an additive model can weigh."""

from collections.abc import Sequence

import numpy as np

from modelsel.numerics.additive.blocks import MOST_LEVELS, Predictor
from modelsel.numerics.additive.working import Working
from modelsel.numerics.checks.screening import standard_scores
from modelsel.numerics.sampling import ROWS_FOR_A_RANKING

MOST_TERMS, MOST_COLUMNS = 100, 1200


def promising(predictors: Sequence[Predictor], working: Working) -> list[Predictor]:
    """All of them, if they are few. Else those that a greedy line picks, and those that predict best alone, as a
    line, a parabola or a factor."""
    widths = np.array([predictor.columns.stop - predictor.columns.start for predictor in predictors])
    sizes = np.minimum(widths, MOST_LEVELS)
    if len(predictors) <= MOST_TERMS and sizes.sum() <= MOST_COLUMNS:
        return list(predictors)
    rows = slice(None, None, len(working.table) // ROWS_FOR_A_RANKING + 1)
    x, left = standard_scores(working.table.x[working.table.index[rows]]), working.residuals[rows]
    left = standard_scores(left[:, None])[:, 0]
    alone, bends = (left @ x) ** 2 / len(x), (left @ standard_scores(np.minimum(x**2, 9))) ** 2 / len(x)
    picked, directions, most = np.zeros(x.shape[1], dtype=bool), np.empty((0, len(x))), min(len(x) // 2, MOST_TERMS)
    for _ in range(most // 2):
        picked[column := np.argmax(np.abs(left @ x) * ~picked)] = True
        rest = x[:, column] - directions @ x[:, column] @ directions
        directions = np.vstack([directions, rest / (np.linalg.norm(rest) + 1e-9)])
        left = left - directions[-1] @ left * directions[-1]
    promise = np.array([(alone[p.columns].sum() + bends[p.columns][0] * (p.kind == "number")) for p in predictors])
    promise = (promise - widths) / np.sqrt(widths) + [1e9 * picked[p.columns].any() + 1e12 * p.kept for p in predictors]
    order = np.argsort(-promise, kind="stable")
    taken = (np.arange(len(order)) < most) & (np.cumsum(sizes[order]) <= MOST_COLUMNS) | (promise[order] >= 1e12 / 2)
    return [predictors[place] for place in np.sort(order[taken])]
