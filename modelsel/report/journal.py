"""A model's coefficients, or several models' side by side, as a journal prints them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import INTERCEPT, Encoder
from modelsel.export.papers import PaperTable, printer_for
from modelsel.files import write_atomically
from modelsel.phrases import listed
from modelsel.report.cells import BLANK, fixed, number
from modelsel.report.sections import model
from modelsel.results import Result
from modelsel.results.result import is_constant

AFTER_SELECTION = (
    "The model was chosen, or its coefficients were shrunken, on these same rows. No p-values or intervals are given, "
    "since the usual ones would be too small and too narrow."
)
_CURVE = re.compile(r"(.*?\b[st]\(.*\))\[\d+\].*")


def _is_stated(result: Result[Any]) -> bool:
    return result.section in ("fit", "effect", "confirm")


def _estimates(result: Any) -> pd.DataFrame:
    """By the coefficient's name."""
    if result.section == "effect":
        return pd.DataFrame({key: getattr(result, key) for key in ("estimate", "low", "high", "p")}, [result.treatment])
    if result.section == "confirm":
        own = result.estimates[result.estimates["term"].isin(result.selected)]
        return own.merge(result.table[["term", "p"]]).set_index("column")
    if result.section == "fit":
        return result.by_curve.set_index(model.term_labels(result.by_curve))
    return result.coefficients[result.coefficients != 0].to_frame("estimate")


def _label(name: str) -> str:
    """An interaction's parts are sorted, so that a:b and b:a share a row."""
    parts = re.split(r":(?! |[^\[(]*[\])])", name)
    return (
        "Intercept"
        if name == INTERCEPT
        else " × ".join(sorted(re.sub(r"\[T\.(.*)\]$", r" = \1", part) for part in parts))
    )


def _baselines(encoder: Encoder) -> dict[str, str]:
    """For each column of a factor that stands alone, the label of its reference level."""
    found: dict[str, str] = {}
    for term, start, end in zip(encoder.terms, encoder.starts, encoder.starts[1:], strict=False):
        variable = encoder.variables[term.variables[0]]
        if len(term.variables) == 1 and variable.levels and not term.every_level[0]:
            found |= dict.fromkeys(encoder.column_names[start:end], f"{variable.label} = {variable.levels[0]}")
    return found


def _rows(result: Result[Any]) -> Iterator[tuple[str, list[str]]]:
    table, baselines, ratio = _estimates(result), _baselines(result.design.encoder), result.family.words.ratio
    is_plain = is_constant(result, table.index) | (not ratio)
    for (name, row), plain in zip(table.iterrows(), is_plain, strict=True):
        outcome = next(filter(name.startswith, result.family.for_each_output([""])), "")
        if (own := name.removeprefix(outcome)) in baselines:
            yield outcome + baselines[own], ["Reference", ""]
        if result.section == "additive" and (curve := _CURVE.fullmatch(name)):
            yield re.sub(r"\[\d+\]", "", curve[0]), ["Curve", ""]
        elif not (ratio and plain):
            values = [row.get(key, np.nan) for key in ("estimate", "low", "high")]
            middle, low, high = (number(np.exp(min(v, 700)) if ratio else v) for v in values)
            text = (
                f"{middle} ({low}, {high})"
                if np.isfinite(values).all()
                else middle
                if np.isfinite(values[0])
                else BLANK
            )
            p = row.get("p", np.nan)
            yield outcome + _label(own), [text, "< 0.001" if p < 0.001 else f"{p:.3f}" if np.isfinite(p) else ""]


def _fit(result: Any) -> dict[str, str]:
    found = {"n": f"{result.summary.modelled.n_train:,}"}
    if "event" in result.family.keys and (events := result.family.strata(result.design.y)) is not None:
        found |= {} if result.summary.modelled.unsampled else {"Events": f"{events.sum():,.0f}"}
    if result.section == "fit":
        labels = {"r2": "R²", "adj_r2": "Adjusted R²", "concordance": "Concordance"}
        found |= {label: fixed(result.goodness[key], 3) for key, label in labels.items() if key in result.goodness}
        spreads = {} if result.random is None else dict(result.random[["term", "sd"]].to_numpy())
        found |= {f"SD of {term}": number(value) for term, value in spreads.items()}
        return found | {"Log-likelihood": number(result.loglik, 5), "AIC": number(result.aic, 5)}
    if result.section == "confirm":
        return found | {"False discovery rate": f"{result.fdr:g}"}
    if result.section == "effect":
        return found | {"Controls": f"{len(result.controls):,}"}
    error = result.assessment
    source = "Prediction" if error.nested else "Test"
    return found | {f"{source} {error.metric.label}": number(error.score), "Its standard error": number(error.score_se)}


def _note(fits: dict[str, Result[Any]]) -> str:
    results = list(fits.values())
    family, names = results[0].family, "; ".join(f"({place}) {name}" for place, name in enumerate(fits, 1))
    sentences = [
        f"Models: {names}." * (len(fits) > 1 and _is_stated(results[0])),
        f"{family.regression[0].upper()}{family.regression[1:]}.",
    ]
    sentences.append(family.table_note(_is_stated(results[0])))
    if (exposure := results[0].design).exposure is not None:
        sentences.append(f"The exposure is {listed(exposure.encoder.offset_inputs)}.")
    if len({result.response for result in results}) > 1:
        sentences.append("Log-likelihood and AIC are on each response's own scale, and do not compare across them.")
    if not _is_stated(results[0]):
        curves = " s(x) is a curve about the slope of x, and t(x) its part in an interaction." * (
            results[0].section == "additive"
        )
        return " ".join(
            filter(None, [*sentences, f"Method: {results[0].title}." * (len(fits) == 1), AFTER_SELECTION + curves])
        )
    kinds = dict.fromkeys(result.standard_errors.covariance.description for result in results)
    return " ".join(filter(None, [*sentences, f"Standard errors are {listed(list(kinds))}."]))


def paper_table(result: Result[Any]) -> PaperTable:
    fits: dict[str, Result[Any]] = getattr(result, "side_by_side", {"": result})
    first = next(iter(fits.values()))
    width, kind = 1 + _is_stated(first), first.family.words.estimate.capitalize()
    columns = (
        [dict(_rows(fit)) for fit in fits.values()],
        [{k: [v, ""] for k, v in _fit(fit).items()} for fit in fits.values()],
    )
    body, foot = (
        [
            [label, *(cell for own in part for cell in own.get(label, ["", ""])[:width])]
            for label in dict.fromkeys(label for own in part for label in own)
        ]
        for part in columns
    )
    head = [["", *([f"{kind} (95% CI)", "p"] if width > 1 else [kind]) * len(fits)]]
    if len(fits) > 1 and width == 1:
        head = [["", *fits]]
    elif len(fits) > 1:
        head.insert(
            0, ["", *(text for place, fit in enumerate(fits.values(), 1) for text in (f"({place}) {fit.response}", ""))]
        )
    return PaperTable(f"{kind}s for {first.response}", head, body, foot, _note(fits))


def write_paper_table(result: Any, path: str | os.PathLike[str]) -> Path:
    return write_atomically(path, printer_for(Path(path))(paper_table(result)))
