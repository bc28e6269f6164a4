"""The sweep's fits for a yes/no or count response, where each degree and each fold needs a fit of its own."""

import numpy as np

from modelsel.design.design import Design
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.glm.fitting import GlmFit
from modelsel.numerics.linear.summary import Coefficients
from modelsel.resampling.parallel import run_each
from modelsel.resampling.rows import Rows
from modelsel.study.selector import glm_problem


class NestedGlms:
    def __init__(self, rows: Rows, degrees: tuple[int, ...], most: int) -> None:
        problem, start = glm_problem(rows), None
        self.each: list[GlmFit] = []
        for degree in degrees:
            self.each.append(fit := problem.fit(np.arange(rows.width - most + degree), start))
            start = fit.eta
        intercepts, slopes = np.array([fit.intercept for fit in self.each]), np.array([fit.slopes for fit in self.each])
        self.models = Coefficients(intercepts, slopes, np.arange(rows.width))


def fold_deviances(rows: Rows, degrees: tuple[int, ...], most: int) -> tuple[Floats, Floats]:
    """Each split's mean deviance at each degree, and its weight."""

    def score(number: int) -> Floats:
        training = rows.training(number)
        return mean_errors(training.design, NestedGlms(training, degrees, most).models, rows.test_index(number))

    numbers = range(len(rows.folds.splits))
    return np.array(run_each(score, numbers, 1, "Cross-validating")), np.array([rows.test_weight(n) for n in numbers])


def row_errors(design: Design, models: Coefficients, index: Indices | slice = slice(None)) -> Floats:
    """A column for each model: squared errors in the gaussian family, and deviances in the others."""
    eta, offset, family = models.intercepts + design.x[index] @ models.slopes.T, design.offset_of(index), design.family
    means = family.mean(eta if offset is None else eta + offset[:, None])
    return family.metric.losses(design.y[index, None], means) * errors_per_loss(design)


def mean_errors(design: Design, models: Coefficients, index: Indices | slice = slice(None)) -> Floats:
    return np.asarray(np.average(row_errors(design, models, index), axis=0, weights=design.weights_of(index)))


def errors_per_loss(design: Design) -> float:
    """A binomial deviance is twice the log loss."""
    return 2.0 if design.family.levels else 1.0
