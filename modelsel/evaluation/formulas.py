"""The user's own formulas as candidates: typed, or taken from results of ours or of statsmodels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from modelsel.design import Encoder, Variable, expressions
from modelsel.errors import InputError
from modelsel.methods.stated.fit import Fit
from modelsel.options import Options
from modelsel.results import Result
from modelsel.study import Candidate, Study, with_sound_baselines

Models = str | Sequence[Any] | Mapping[str, Any] | None
# The statsmodels classes, and GLM families with their links, that are models of ours.
_FAMILIES = {
    "OLS": "gaussian",
    "WLS": "gaussian",
    "Gaussian Identity": "gaussian",
    "Logit": "binomial",
    "Binomial Logit": "binomial",
    "Poisson": "poisson",
    "Poisson Log": "poisson",
    "Gamma Log": "gamma",
    "NegativeBinomial": "negbin",
    "NegativeBinomial Log": "negbin",
}


def _labelled(models: Models) -> list[tuple[str | None, Any]]:
    if isinstance(models, Mapping):
        return [(str(label), model) for label, model in models.items()]
    listing = models if isinstance(models, list | tuple) else [] if models is None else [models]
    return [(None, model) for model in listing]


def stated(models: Models) -> list[Candidate]:
    candidates = []
    for label, model in _labelled(models):
        if isinstance(model, Result):
            formula = formula_of(model) if isinstance(model.selector, Fit) else None
        else:
            formula = model if isinstance(model, str) else getattr(getattr(model, "model", None), "formula", None)
        if not isinstance(formula, str) or "~" not in formula:
            raise InputError(
                f"{model!r} is not a formula such as 'y ~ a + b'."
                if isinstance(model, str)
                else "A model is a formula, or a result of ms.fit or statsmodels that was made from one. Other results "
                "belong in --methods."
            )
        if label in ("mean", "ols"):
            raise InputError(f"The label {label!r} belongs to one of modelsel's own methods. Choose another.")
        candidates.append(Candidate(Fit(), label or formula, formula=_from_patsy(formula)))
    return list(dict.fromkeys(candidates))


def _from_patsy(formula: str) -> str:
    """patsy has Q() for R's backticks, and Treatment() for its relevel()."""
    formula = re.sub(r"\bQ\((['\"])(.+?)\1\)", r"`\2`", formula)
    baseline = r"\bC\((\w+|`[^`]+`),\s*Treatment\((?:reference\s*=\s*)?([^()]+)\)\)"
    return re.sub(baseline, r"relevel(factor(\1), \2)", formula)


def formula_of(result: Result[Any]) -> str | None:
    """The terms that the result was told to use; None if it took whatever columns its table had."""
    study = result.study.original
    options, design = study.options, study.design
    if written := result.candidate.formula or options.formula or ("~" in (study.response or "") and study.response):
        return str(written)
    if study.response is None or not (options.predictors or options.exclude or isinstance(result.selector, Fit)):
        return None
    names = [name if name.isidentifier() else f"`{name}`" for name in (design.response.label, *design.encoder.inputs)]
    return f"{names[0]} ~ {' + '.join(names[1:])}"


def with_their_family(models: Models, options: Options) -> Options:
    """A fitted model brings its family. Its weights and exposure belong to rows, so they must be named again."""
    families = set()
    for _, model in _labelled(models):
        if isinstance(model, str):
            continue
        family, weighted, exposed = _settings_of(model)
        families.add(family)
        if weighted and options.weights is None:
            raise InputError("One of the models was fitted with weights. Give --weights, which then apply to all.")
        if exposed and options.exposure is None:
            raise InputError("One of the models has an exposure. Give --exposure, or write offset() in its formula.")
    if len(families) > 1 and options.family == "auto":
        raise InputError(f"The models are of different families ({', '.join(sorted(families))}). Pick one: --family.")
    return replace(options, family=families.pop()) if families and options.family == "auto" else options


def _settings_of(result: Any) -> tuple[str, bool, bool]:
    if isinstance(result, Result):
        design = result.study.design
        return design.family.name, design.weights is not None, result.study.options.exposure is not None
    model = result.model
    kind = type(model).__name__
    if kind == "GLM":
        kind = f"{type(model.family).__name__} {type(model.family.link).__name__}"
    if kind not in _FAMILIES:
        raise InputError(
            f"statsmodels' {kind} is not a least-squares, logistic, gamma, Poisson or negative binomial model."
        )
    weights = (getattr(model, name, 1) for name in ("var_weights", "freq_weights"))
    weighted = kind == "WLS" or any(pd.Series(values).ne(1).any() for values in weights)
    return _FAMILIES[kind], weighted, any(getattr(model, name, None) is not None for name in ("offset", "exposure"))


def with_own_terms(candidate: Candidate, study: Study) -> Candidate:
    """The candidate with its formula as an encoder and a response, on the study's rows and after its steps."""
    if candidate.formula is None:
        return candidate
    design, specification = study.design, study.rivals[candidate.formula]
    # A factor's levels come from all the table's rows, as the study's own do. Whatever else is learnt is learnt again.
    split_off = study.holdout if study.options.test is None else None
    table = design.table if split_off is None else pd.concat([design.table, split_off.table])
    encoder = Encoder.learn(specification, design.encoder.treated(table), set())
    rows = with_sound_baselines(study.rows.encoded_by(replace(encoder, steps=design.encoder.steps)), True, [])
    label, written = specification.response
    response = None
    if label != design.response.label:
        response = Variable(label, written, written=written if expressions.learns(written) else None)
    return replace(candidate, encoder=rows.design.encoder, response=response)
