"""The error in a count model's rate, which out-of-fold errors at ordinary exposures cannot show."""

import numpy as np

from modelsel.design import Design
from modelsel.design.intervals import RateError
from modelsel.export.model import Model
from modelsel.numerics.arrays import Floats, Indices

# The saved factor grows with the square of its columns, so only the most telling are counted.
MOST_COLUMNS = 50
MOST_ROWS = 100_000


def rate_error(model: Model, design: Design) -> RateError:
    """By the curvature of the likelihood. A unit prior on each standardised slope keeps it finite."""
    share = min(MOST_ROWS / len(design), 1.0)
    design = design.take(np.linspace(0, len(design) - 1, round(share * len(design))).astype(np.intp))
    x = model.encoder.encode(design.table)
    fitted = model.fitted(design.every_column)
    weights = design.outcomes().weights * model.family.working_weights(fitted) / share
    columns = _most_telling(model, x)
    centre = np.average(x[:, columns], axis=0, weights=weights)
    spread = np.append(1.0, x[:, columns].std(axis=0))
    scores = np.column_stack([np.ones(len(x)), x[:, columns] - centre]) / spread
    dispersion = model.family.overdispersion(design.outcomes(), fitted, len(spread)) or 1.0
    information = (scores.T * weights) @ scores / dispersion + np.eye(len(spread))
    factor = np.linalg.inv(np.linalg.cholesky(information)) / spread
    # A negative binomial's rate differs from row to row as well.
    between_rows = np.sqrt(1 / model.family.shape.get("theta", np.inf)) * np.eye(1, len(spread))
    return RateError(columns, centre, np.vstack([factor, between_rows]), dispersion)


def _most_telling(model: Model, x: Floats) -> Indices:
    """A smooth curve's many columns are held by its penalty, so its predictor's own slope stands for it."""
    encoder = model.encoder
    is_smooth = [
        any(encoder.variables[k].expression.get("call") == "smooth" for k in t.variables) for t in encoder.terms
    ]
    sizes = np.abs(model.slopes) * x.std(axis=0) * ~np.repeat(np.array(is_smooth, dtype=bool), np.diff(encoder.starts))
    return np.sort(np.argsort(-sizes, kind="stable")[: min(MOST_COLUMNS, np.count_nonzero(sizes))])
