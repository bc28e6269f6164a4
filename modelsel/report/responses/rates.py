"""A response with an exposure, told in rates throughout."""

from typing import Any

import numpy as np

from modelsel.numerics.arrays import Floats
from modelsel.report.blocks import Block, Chart, Facts
from modelsel.report.cells import number
from modelsel.report.sections.agreement import bars_by_prediction, outcome_name
from modelsel.results import Result
from modelsel.scoring.assessment import Assessment


def _rates(result: Result[Any], found: Assessment) -> tuple[Floats, Floats, Floats]:
    """The unseen rows' observed and predicted rates, and their exposures as weights."""
    study = result.study.original
    exposure = np.asarray((study.design if found.nested or study.holdout is None else study.holdout).exposure)
    exposure = exposure if found.index is None else exposure[found.index]
    return found.observed / exposure, found.predicted / exposure, found.weights * exposure


def _errors(result: Result[Any], found: Assessment) -> tuple[float, float]:
    observed, predicted, weights = _rates(result, found)
    guesses = predicted, np.average(observed, weights=weights)
    typical, guessing = (np.average((observed - guess) ** 2, weights=weights) ** 0.5 for guess in guesses)
    return typical, guessing


def sentence(result: Result[Any]) -> str:
    return f"Its rate for a row is typically off by about {number(_errors(result, result.assessment)[0])}."


def in_brief(result: Result[Any], found: Assessment) -> str:
    return f"its rate is typically off by about {number(_errors(result, found)[0])}"


def figures(result: Result[Any]) -> list[Block]:
    design, (typical, guessing) = result.design, _errors(result, result.assessment)
    weights, exposure = design.outcomes().weights, np.asarray(design.exposure)
    base, dependence = weights @ design.y / (weights @ exposure), result.study.dependence
    excess = np.bincount(
        dependence.units if dependence.groups is None else dependence.groups, weights * (design.y - base * exposure)
    )
    margin = np.exp(1.96 * np.linalg.norm(excess) / (weights @ design.y))
    entries = [
        (
            "Base rate",
            number(base),
            f"{outcome_name(result)}; 95% interval {number(base / margin)} to {number(base * margin)}",
        ),
        ("Typical error in the rate", number(typical), f"{result.assessment.source}, weighted by exposure"),
        ("Typical error with no model", number(guessing), "always guessing the base rate"),
    ]
    return [Facts(entries)]


def picture(result: Result[Any]) -> Chart:
    return bars_by_prediction(result, *_rates(result, result.assessment), "rate", outcome_name(result))
