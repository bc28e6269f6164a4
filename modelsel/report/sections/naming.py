"""The chosen model's name, in words for the first screen."""

from typing import Any

from modelsel.phrases import listed
from modelsel.report.sections import equation, trial
from modelsel.results import Result


def sentence(result: Result[Any], chosen: Result[Any]) -> str:
    """`result` is `chosen`, or the comparison that recommends it."""
    candidate, kind = chosen.candidate, chosen.family.regression
    if not chosen.has_coefficients:
        return f"The model is {candidate.title}."
    names = list(stated.fits) if (stated := getattr(result, "stated", None)) else []
    if candidate.name in names:
        label = "" if "~" in candidate.name else f", {candidate.name}"
        source = f"number {names.index(candidate.name) + 1} of the formulas compared{label}"
    elif chosen.section == "fit":
        source = "with the terms that it was given"
    elif candidate.selector.name == "ols":
        source = "with every column"
    else:
        source = f"by the method “{candidate.selector.title}”"
    if not candidate.selector.is_straight:
        kind = f"{kind.removeprefix('linear ')} that allows curves"
    scale = ", on a log scale" * (candidate.logged or candidate.as_tweedie)
    places = ["its equation"] * equation.is_printed(chosen) + ["a form to try it"] * trial.is_offered(chosen)
    below = f" Further down: {listed(places)}." if places else ""
    return f"The model is {'an' if kind[0] in 'aeiou' else 'a'} {kind}{scale}, {source}.{below}"
