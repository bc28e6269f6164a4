"""The figures that say how well a model predicts. Each has one name, is computed here alone, and carries its basis."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from modelsel.design import BackTransform
from modelsel.numerics.arrays import Z_95, Floats
from modelsel.results.fitted import Fitted
from modelsel.scoring.assessment import Assessment


@dataclass(frozen=True)
class Basis:
    """Which `rows` a figure is from, on which `scale`, and what it takes their `groups` for: new, known or absent."""

    rows: str
    scale: str
    groups: str = ""


@dataclass(frozen=True)
class Figure:
    """A number with what it means.

    Attributes
    ----------
    label : str
    value : float
    basis : Basis
        Its `rows`, `scale` and `groups`.
    interval : tuple of float, optional
        Its 95% interval.
    """

    label: str
    value: float
    basis: Basis
    interval: tuple[float, float] | None = None


def figures_of(result: Fitted[Any]) -> dict[str, Figure]:
    found = result.assessment
    study = result.study.original
    label = found.metric.label
    groups = "" if study.dependence.groups is None else "known" if study.is_ordered else "new"
    unseen = Basis(found.source, study.design.response.label, groups)
    own = replace(unseen, rows="on the rows it was fitted to")
    figures = {
        "score": Figure(f"Prediction error ({label})", found.score, unseen, found.interval),
        "baseline": Figure(f"The {label} with no model", found.baseline, unseen),
        "r2": Figure(f"{result.family.words.share} on unseen rows", found.r2, unseen),
        "in_sample": Figure(f"In-sample {label}", result.train_score, own),
    }
    known = found.known if found.nested else None
    if known is not None:
        figures["known_group"] = Figure(f"The {label} in a known group", known.score, replace(unseen, groups="known"))
    if found.failures or result.family.interval_scale is None:
        return figures
    in_units = _of_rates if study.design.exposure is not None else _of_amounts
    figures |= in_units(result, found, unseen)
    if known is not None:
        figures["typical_error_known_group"] = in_units(result, known, replace(unseen, groups="known"))["typical_error"]
    return figures


def _of_amounts(result: Fitted[Any], found: Assessment, basis: Basis) -> dict[str, Figure]:
    observed, predicted = in_own_units(result, found)
    if back := back_of(result):
        basis = replace(basis, scale=back.column)
    if found.metric.name == "rmse" and not is_turned_back(result):
        typical = found.rmse
        guessing = found.baseline
    else:
        typical = found.average((observed - predicted) ** 2) ** 0.5
        guessing = found.average((observed - found.average(observed)) ** 2) ** 0.5
    most = np.quantile(np.abs(observed - predicted), 0.9, weights=found.weights, method="inverted_cdf")
    guesses = {"always guessing the average": guessing} | _errors_of_repeating(result)
    guess = min(guesses, key=guesses.__getitem__)
    without = Figure("Typical error with no model", guesses[guess], replace(basis, rows=guess))
    return {
        "typical_error": Figure("Typical error", typical, basis),
        "nine_in_ten": Figure("Nine in ten predictions are within", float(most), basis),
        "typical_error_no_model": without,
    }


def _errors_of_repeating(result: Fitted[Any]) -> dict[str, float]:
    """In time order, the average is too easy to beat."""
    errors = {}
    for name, found in result.repeating.items():
        observed, predicted = in_own_units(result, found)
        errors[name] = found.average((observed - predicted) ** 2) ** 0.5
    return errors


def _of_rates(result: Fitted[Any], found: Assessment, basis: Basis) -> dict[str, Figure]:
    observed, predicted, weights = rates_of(result, found)
    typical = np.average((observed - predicted) ** 2, weights=weights) ** 0.5
    guessing = np.average((observed - np.average(observed, weights=weights)) ** 2, weights=weights) ** 0.5
    basis = replace(basis, rows=f"{basis.rows}, weighted by exposure", scale=f"the rate of {basis.scale}")
    without = Figure("Typical error with no model", guessing, replace(basis, rows="always guessing the base rate"))
    return {
        "base_rate": _base_rate(result, replace(basis, rows="over the training rows")),
        "typical_error": Figure("Typical error in the rate", typical, basis),
        "typical_error_no_model": without,
    }


def _base_rate(result: Fitted[Any], basis: Basis) -> Figure:
    design = result.design
    dependence = result.study.dependence
    weights = design.outcomes().weights
    exposure = np.asarray(design.exposure)
    rate = weights @ design.y / (weights @ exposure)
    clusters = dependence.units if dependence.groups is None else dependence.groups
    excess = np.bincount(clusters, weights * (design.y - rate * exposure))
    margin = np.exp(Z_95 * np.linalg.norm(excess) / (weights @ design.y))
    return Figure("Base rate", rate, basis, (rate / margin, rate * margin))


def rates_of(result: Fitted[Any], found: Assessment) -> tuple[Floats, Floats, Floats]:
    """The unseen rows' observed and predicted rates, and their exposures as weights."""
    study = result.study.original
    exposure = np.asarray((study.design if found.nested or study.holdout is None else study.holdout).exposure)
    exposure = exposure if found.index is None else exposure[found.index]
    return found.observed / exposure, found.predicted / exposure, found.weights * exposure


def back_of(result: Fitted[Any]) -> BackTransform | None:
    return result.predictor.back if result.has_coefficients else None


def is_turned_back(result: Fitted[Any]) -> bool:
    """Whether the formula transforms the response, so that its assessment is not yet in the response's own units."""
    return back_of(result) is not None and not result.candidate.transforms_response


def in_own_units(result: Fitted[Any], found: Assessment | None = None) -> tuple[Floats, Floats]:
    """The unseen rows' observed and predicted values, less any transform that can be undone."""
    found = found or result.assessment
    back = back_of(result)
    if back is None or not is_turned_back(result):
        return found.observed, found.predicted
    return back.inverse(found.observed), back.mean(found.predicted)
