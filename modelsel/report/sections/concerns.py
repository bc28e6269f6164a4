"""What the diagnostics find wrong, in plain sentences."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from modelsel.numerics.arrays import Floats, Mask
from modelsel.phrases import counted, listed
from modelsel.report.cells import number
from modelsel.report.sections import presenter_of
from modelsel.results import Result
from modelsel.tables import row_names

# Several checks are made at once, so each is held to a stricter level than the customary 5%.
LEVEL = 0.01
LARGE_COOKS_DISTANCE = 1.0
# By a check's p-value among the diagnostics and the brief name of its failure, the sentence that tells of it.
_CHECKS = {
    ("linearity_p", "a curve in the residuals"): (
        "The residuals curve with the fitted values ({}), so the model misses some of the shape. A transformed "
        "response or a further term may help."
    ),
    ("constant_variance_p", "uneven scatter"): (
        "The residuals' spread changes with the fitted value (Breusch–Pagan, {}), so one RMSE overstates the "
        "error for some rows and understates it for others. Weights or a transformed response may help."
    ),
    ("normality_p", "residuals that are not normal"): (
        "The residuals are skewed, or their tails are not a normal distribution's (Jarque–Bera, {}), so limits "
        "for a single prediction that assume normal errors would mislead."
    ),
}
_GLM_CHECKS = {
    ("linearity_p", "a curve in the residuals"): (
        "The residuals curve with the fitted values (link test, {}), so the model misses some of the shape. A "
        "curve or an interaction may help."
    ),
    ("normality_p", "counts that do not follow the model's distribution"): (
        "The quantile residuals are not normal (Jarque–Bera, {}), so the counts do not follow the model's "
        "distribution. The rootogram shows where; too many zeros is a common cause."
    ),
}
_CONSEQUENCES = {
    "linearity_p": "The model misses a bend in the data, so it runs too high for some rows and too low for others.",
    "constant_variance_p": "Its errors are larger for some kinds of row, so the typical error is too hopeful there.",
}


@dataclass(frozen=True)
class Concern:
    brief: str
    sentence: str
    consequence: str = ""  # for the first screen, if a reader of that needs it


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {number(p, 2)}"


def concerns_of(result: Result[Any]) -> list[Concern]:
    chosen = presenter_of(result).model_of(result)
    return concerns_about(chosen) if chosen else []


def warning(result: Result[Any]) -> list[str]:
    """A sentence for the terminal, if the result's model fails a check."""
    briefs = [concern.brief for concern in concerns_of(result)]
    return [f"The diagnostics find {listed(briefs)}."] if briefs else []


def drifting(result: Result[Any]) -> list[str]:
    tests = result.proportionality
    return [] if tests is None else tests["term"][tests["p"] < LEVEL].tolist()


def concerns_about(result: Result[Any]) -> list[Concern]:
    if result.has_coefficients and not result.family.has_residuals:
        terms = listed(drifting(result))
        where = result.family.words.throughout
        consequence = f"The effect of {terms} is not the same {where}, so the model has only its average."
        return [Concern(f"an effect of {terms} that is not proportional", "", consequence)] if terms else []
    if not result.has_coefficients or result.diagnostics.is_perfect:
        return []
    failed = [
        Concern(brief, text.format(p_text(p)), _CONSEQUENCES.get(check, ""))
        for (check, brief), text in (_CHECKS if result.diagnostics.are_differences else _GLM_CHECKS).items()
        if (p := getattr(result.diagnostics, check)) is not None and p < LEVEL
    ]
    return failed + _about_rows(result)


def _about_rows(result: Result[Any]) -> list[Concern]:
    found, concerns = result.diagnostics, []
    sizes = np.abs(found.standardised)
    # The size that the largest of this many normal residuals passes with a chance of LEVEL.
    limit = -float(ndtri(LEVEL / 2 / len(sizes)))
    if found.should_be_normal and (far := sizes > limit).any():
        sentence = (
            f"Far from the fit, by more than {limit:.1f} standard deviations: {_named(result, far, sizes)}. "
            "Check for errors in the data."
        )
        consequence = (
            f"It misses {counted(int(far.sum()), 'row')} by far more than the rest, so expect an occasional large miss."
        )
        concerns.append(Concern(counted(int(far.sum()), "outlying row"), sentence, consequence))
    if found.cooks_distance is not None and (heavy := found.cooks_distance > LARGE_COOKS_DISTANCE).any():
        sentence = (
            f"Influential, with a Cook's distance above 1: {_named(result, heavy, found.cooks_distance)}. "
            "Leaving out one such row may change the coefficients markedly."
        )
        consequence = (
            f"The model leans heavily on {counted(int(heavy.sum()), 'row')}, so one mistake there could change it "
            "markedly."
        )
        concerns.append(Concern(counted(int(heavy.sum()), "influential row"), sentence, consequence))
    if found.leverage is not None and (alone := found.leverage >= 1 - 1e-9).any():
        sentence = (
            f"With a leverage of 1: {_named(result, alone, found.leverage)}. No other row can check the fit there, "
            "as when a level occurs only once."
        )
        concerns.append(Concern(f"{counted(int(alone.sum()), 'row')} of leverage 1", sentence))
    return concerns


def _named(result: Result[Any], rows: Mask, sizes: Floats, most: int = 5) -> str:
    places = np.flatnonzero(rows)
    names = row_names(result.design.table, places[np.argsort(-sizes[places], kind="stable")[:most]])
    return listed([*names, f"{len(places) - most:,} more"] if len(places) > most else names)
