"""The chosen model's name, in words for the first screen."""

from math import isfinite
from typing import Any

from modelsel.phrases import listed
from modelsel.report.cells import number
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
    kind = f"mixed-effects {kind}" if getattr(chosen, "random", None) is not None else kind
    places = ["its equation"] * equation.is_printed(chosen) + ["a form to try it"] * trial.is_offered(chosen)
    below = f" Further down: {listed(places)}." if places else ""
    return f"The model is {'an' if kind[0] in 'aeiou' else 'a'} {kind}{scale}, {source}.{_traits(chosen)}{below}"


def _traits(chosen: Result[Any]) -> str:
    """What else a reader must know to read its figures."""
    model = chosen.predictor
    said = []
    if chosen.section == "penalised":
        said.append(f"Its {chosen.family.words.shrunken}, which predicts better but understates them.")
    if groups := model.groups:
        slopes = f" and its own slope for {listed(list(groups.slopes))}" * bool(groups.slopes)
        said.append(
            f"Each {'combination of ' * (len(groups.keys) > 1)}{listed(list(groups.keys))} that it has seen "
            f"has its own intercept{slopes}."
        )
    ends = [
        f"{side} {number(end)}"
        for side, end in zip(("below", "above"), model.bounds, strict=True)
        if end and isfinite(end)
    ]
    said += [f"It never predicts {' or '.join(ends)}."] if ends else []
    return "".join(f" {sentence}" for sentence in said)
