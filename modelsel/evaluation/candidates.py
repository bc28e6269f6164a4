"""The methods by name, and which of them suit a table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from modelsel.catalogue import BY_FUNCTION, CATALOGUE
from modelsel.errors import InputError
from modelsel.evaluation.formulas import formula_of
from modelsel.families import is_pile
from modelsel.methods.baselines import FullModel, Mean
from modelsel.methods.boosting import Boosting
from modelsel.methods.external import External
from modelsel.methods.robust import deciding_rows
from modelsel.methods.trend import FORECASTS
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats
from modelsel.phrases import listed
from modelsel.results import Result
from modelsel.study import LOG_SUFFIX, Candidate, Selector, Study
from modelsel.study.candidate import TWEEDIE_SUFFIX
from modelsel.study.timeline import without_a_model

Methods = str | Sequence[Any] | Mapping[str, Any] | None

_DECLARED = [entry.load() for entry in CATALOGUE if entry.home.startswith("methods.")]
METHODS = {kind.name: kind() for kind in (Mean, FullModel, *_DECLARED) if issubclass(kind, Selector)}
BASELINES = [Candidate(METHODS["mean"]), Candidate(METHODS["ols"])]
YARDSTICK = Candidate(Boosting(), may_be_recommended=False)
YARDSTICK_ROWS = 100
# Readers look for these, so a report runs them in full, unless the table is tall.
ALWAYS_SHOWN = ("stepwise", "ridge", "lasso")
# That of a log-normal response whose errors are about a sixth of its size.
SKEWED = 0.5


def suitable(study: Study) -> tuple[list[Candidate], list[Note]]:
    """The default candidates for this table, and notes on the methods that were left out."""
    in_family = [selector for selector in METHODS.values() if isinstance(study.design.family, selector.families)]
    reasons = {selector.name: selector.left_out(study) for selector in in_family}
    if study.rows.is_tall and study.channels is None:
        alike = "With this many rows they give much the same line as lasso and ols. To run one, name it in --methods."
        reasons |= {own.name: alike for own in in_family if own.repeats_others and reasons[own.name] != ""}
    candidates = [Candidate(selector) for selector in in_family if reasons[selector.name] is None]
    candidates += [Candidate(FORECASTS["trend"])] if FORECASTS["trend"].obstacle(study.rows) is None else []
    logged = [replace(c, logged=True) for c in candidates if c.selector.tries_log] if _suits_a_log(study) else []
    if _suits_tweedie(study):
        logged = [replace(c, as_tweedie=True) for c in candidates if c.selector.tries_log and c.name != "trend"]
    if not study.rows.can_serve(()):
        why = "They need the rows in memory. The response is skewed, and a formula for its log can stream."
        reasons |= dict.fromkeys((candidate.name for candidate in logged), why)
    else:
        candidates += logged
    notes = [
        Note("left-out-methods", f"Not run: {listed([name for name in reasons if reasons[name] == reason])}. {reason}")
        for reason in dict.fromkeys(reasons.values())
        if reason
    ]
    return candidates, [*notes, *deciding_rows(study)]


def repeating(study: Study) -> list[Candidate]:
    """In time order, what having no model means."""
    may = not study.design.kept
    return [Candidate(FORECASTS[own.name], may_be_recommended=may) for own in without_a_model(study.rows)]


def has_a_yardstick(study: Study) -> bool:
    """Trees learn little from few rows, and cannot read the small differences between a spectrum's channels."""
    try:
        YARDSTICK.require_suited(study.rows)
    except InputError:
        return False
    return study.n_train >= YARDSTICK_ROWS and study.channels is None


def _suits_a_log(study: Study) -> bool:
    design = study.design
    if not design.is_plain_amount or design.y.min() <= 0:
        return False
    # A series that grows tends to do so by shares, whatever its skewness.
    return study.is_ordered or _skewness(design.y) > max(SKEWED, abs(_skewness(np.log(design.y))))


def _suits_tweedie(study: Study) -> bool:
    design = study.design
    return design.is_plain_amount and design.y.min() == 0 and is_pile(design.y == 0) and _skewness(design.y) > SKEWED


def _skewness(values: Floats) -> float:
    centred = (values - values.mean()) / (np.ptp(values) or 1.0)
    return float(np.mean(centred**3) / (centred.std() or 1.0) ** 3)


def resolve(methods: Methods) -> list[Candidate]:
    """Candidates from names, results (with their settings and terms) or scikit-learn estimators, labelled or not."""
    if isinstance(methods, str):
        methods = [name.strip() for name in methods.split(",") if name.strip()]
    labelled = methods.items() if isinstance(methods, Mapping) else ((None, method) for method in methods or ())
    candidates = list(dict.fromkeys(_candidate(*(m if isinstance(m, tuple) else (label, m))) for label, m in labelled))
    return told_apart(candidates)


def told_apart(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those that share a name, and have no label, are labelled by their formulas."""
    shared = Counter(candidate.name for candidate in candidates)
    candidates = [
        replace(c, label=f"{c.name}: {c.formula}") if shared[c.name] > 1 and c.formula and not c.label else c
        for c in candidates
    ]
    for name, count in Counter(candidate.name for candidate in candidates).items():
        if count > 1:
            raise InputError(f"Two methods are called {name!r}. Pass them as a dict, by label.")
    return candidates


def _candidate(label: str | None, method: Any) -> Candidate:
    if isinstance(method, Result):
        method = method.model_result
        found = Candidate(method.selector.for_resampling(), formula=formula_of(method))
        found = replace(found, logged=method.candidate.logged, as_tweedie=method.candidate.as_tweedie)
    elif hasattr(method, "fit") and hasattr(method, "predict"):
        found, label = Candidate(External(method)), label or type(method).__name__
    else:
        typed = str(method).lower()
        name = typed.removesuffix(TWEEDIE_SUFFIX if typed.endswith(TWEEDIE_SUFFIX) else LOG_SUFFIX)
        name = BY_FUNCTION[name].command if name in BY_FUNCTION else name
        if typed == Boosting.name:
            return replace(YARDSTICK, label=label)
        if name not in (known := METHODS | FORECASTS):
            raise InputError(
                f"There is no method {method!r}. The methods are {', '.join(known)}, and each with {LOG_SUFFIX} or "
                f"{TWEEDIE_SUFFIX}; and boosting."
            )
        found = Candidate(known[name], logged=typed.endswith(LOG_SUFFIX), as_tweedie=typed.endswith(TWEEDIE_SUFFIX))
    if (label in METHODS or label in FORECASTS) and label != found.name:
        raise InputError(f"The label {label!r} belongs to one of modelsel's own methods. Choose another.")
    return replace(found, label=None if label == found.name else label)
