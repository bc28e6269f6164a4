"""A number, fitted by least squares. Every fit and score comes from a `RowSummary`, and never visits the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from modelsel.families.bounds import Bounds, possible_range
from modelsel.families.family import Asked, Family
from modelsel.families.metric import Metric
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.glm.fitting import Estimate
from modelsel.numerics.linear.least_squares import least_squares
from modelsel.numerics.linear.summary import Coefficients, RowSummary
from modelsel.numerics.part import Part
from modelsel.numerics.subsets import Budget, Criterion, Subsets, TermStructure, Walk

MOST_CODES = 7


def _squared_errors(y: Floats, mean: Floats) -> Floats:
    return (y - mean) ** 2


@dataclass(frozen=True)
class Gaussian(Family):
    name, link_name, section = "gaussian", "identity", "numbers"
    metric = Metric("rmse", "RMSE", _squared_errors, 0.5)
    is_quadratic = has_dispersion = True
    interval_scale, misfit, mean_misfit = "response", "rss", "mse"

    @classmethod
    def suits(cls, asked: Asked, values: Any) -> bool:
        return True

    def link(self, mean: Floats) -> Floats:
        return mean

    def mean(self, eta: Floats) -> Floats:
        return eta

    def variance(self, mean: Floats) -> Floats:
        return np.ones_like(mean)

    def unit_deviance(self, y: Floats, mean: Floats) -> Floats:
        return _squared_errors(y, mean)

    def log_density(self, y: Floats, eta: Floats) -> Floats:
        return -_squared_errors(y, eta) / 2

    def weighing(self, weights: Floats) -> tuple[Floats, bool]:
        """Its variance takes up their scale, as in R's lm."""
        return weights, False

    def possible_range(self, y: Floats, times: Indices | None) -> Bounds:
        return possible_range(y, times)

    def notes(self, asked: Asked, label: str, y: Floats, mean: float) -> list[Note]:
        """Ages and prices are whole too, but lie far from zero; ratings and row numbers lack the long right tail."""
        if asked.family != "auto" or not 0 <= y.min() <= 1 or np.any(y != np.round(y)):
            return []
        is_count = y.var() > 0.7 * y.mean() and np.mean((y - y.mean()) ** 3) > 0.4 * y.std() ** 3
        text = f"{label} looks like a count. It is fitted by least squares; --family negbin would model it as one."
        if not is_count and y.max() <= MOST_CODES:
            text = (
                f"{label} has only the values {y.min():g} to {y.max():g}, and is fitted as an amount. If they "
                "are codes "
                "for classes, give --family multinomial, or --family ordinal if those have an order."
            )
            return [Note("family", text)]
        return [Note("family", text)] if is_count else []

    def target(self, y: Floats, offset: Floats | None) -> Floats:
        return y if offset is None else y - offset

    def moved(self, y: Floats, shift: Floats, offset: Floats) -> Floats:
        return y - offset - shift

    def usual_offset(self, offset: Floats) -> float:
        return 0.0

    def eta_spread(self, totals: RowSummary) -> float:
        return float(np.sqrt(totals.total_squares / totals.weight))

    def null_intercept(self, part: Part) -> float:
        return float(part.totals.mean[-1])

    def estimates(self, part: Part, columns: Indices, counts: Sequence[int]) -> list[Estimate]:
        summary, found = part.summary, []
        fit, count = least_squares(summary, columns), summary.count
        for size in np.searchsorted(np.flatnonzero(np.isin(columns, fit.basis)), counts).tolist():
            slopes, rss, rank = fit.slopes(size), fit.leading_rss(size), size + summary.has_intercept
            intercept = float(summary.mean[-1] - summary.mean[:-1] @ slopes)
            height = (summary.log_weights - count * (np.log(2 * np.pi * max(rss, summary.rss_floor) / count) + 1)) / 2
            found.append(Estimate(self, intercept, slopes, fit.basis[:size], rank, np.empty(0), float(height), rss))
        return found

    def criterion(self, part: Part, rule: str | float) -> Criterion:
        return Criterion.of(part.summary, rule)

    def walk(self, part: Part, structure: TermStructure, start: Mask) -> Walk:
        return Walk(part.summary, structure, start)

    def best_subsets(self, part: Part, structure: TermStructure, criterion: Criterion, budget: Budget) -> Subsets:
        from modelsel.numerics.subsets.best import best_subsets  # Numba is slow to load

        return best_subsets(part.summary, structure, criterion, *budget)

    def deviances(self, part: Part, models: Coefficients) -> Floats:
        return part.totals.squared_errors(models)

    def loss_of(self, part: Part, estimate: Estimate) -> float:
        return estimate.deviance / part.weight
