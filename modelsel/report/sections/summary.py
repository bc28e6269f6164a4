"""The first screen: which model, how well it predicts, how sure that is, and what the reader must know."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from modelsel.evaluation.compare import Comparison
from modelsel.evaluation.stability import Stability
from modelsel.phrases import counted, listed
from modelsel.report.blocks import Block, Facts, Heading, Note, Paragraph, Section
from modelsel.report.cells import fixed, number
from modelsel.report.sections import data, model
from modelsel.report.sections.concerns import concerns_about
from modelsel.study.result import Result

# An in-sample error below this share of the prediction error would mislead a reader who took it at its word.
FLATTERING_SHARE = 2 / 3


def model_of(result: Result[Any]) -> Result[Any]:
    return result.chosen if isinstance(result, Comparison) else result


def section(leading: Mapping[Result[Any], str]) -> Section:
    """`leading` gives each result's heading."""
    blocks: list[Block] = []
    said: set[tuple[Any, str]] = set()
    for result, heading in leading.items():
        study = result.study
        if len(leading) > 1:
            blocks.append(Heading(heading))
        about_data = [(data.identity(study), note) for note in study.notes]
        blocks += _answer(result, alone=len(leading) == 1)
        blocks += [Note(note[1]) for note in about_data if note not in said]
        blocks += map(Note, [*result.own_notes, *_warnings(result)])
        said.update(about_data)
    alone = [data.identity(result.study) for result in leading if not isinstance(result, Comparison | Stability)]
    if len(set(alone)) < len(alone):
        advice = "Overlapping intervals do not show that two methods are alike. To rank methods, use compare, which "
        blocks.append(Paragraph(advice + "pairs their errors on the same folds."))
    return Section("The answer" if len(leading) == 1 else "The answers", blocks)


def _answer(result: Result[Any], alone: bool) -> list[Block]:
    blocks: list[Block] = [Paragraph(result.headline, lead=alone)]
    if isinstance(result, Stability):
        return blocks
    chosen = model_of(result)
    which = "" if chosen is result else f"{chosen.headline} "
    return [
        *blocks,
        Paragraph(which + result.verdict),
        _key_figures(chosen),
        *(model.equation(chosen) if alone else []),
    ]


def _key_figures(result: Result[Any]) -> Facts:
    found, total = result.assessment, len(result.study.design.structure)
    low, high = found.interval
    interval = f"95% interval {number(low)} to {number(high)}" if np.isfinite(high) else "no interval can be given"
    exact = found.rmse <= 1e-9 * found.baseline
    entries = [
        ("Prediction error (RMSE)", "≈ 0" if exact else number(found.rmse), "only rounding" if exact else interval),
        ("R² on unseen rows", fixed(found.r2, 3), "the mean alone has 0"),
        ("In-sample RMSE", "≈ 0" if result.is_perfect else number(result.train_rmse), "on the rows it was fitted to"),
    ]
    if result.method == "degree":
        return Facts([*entries, ("Degree", str(result.details()["degree"]), f"of {len(result.table)} tried")])
    return Facts([*entries, ("Terms in the model", f"{len(result.selected):,}", f"of {counted(total, 'candidate')}")])


def _warnings(result: Result[Any]) -> list[str]:
    if isinstance(result, Stability):
        return []
    chosen, warnings = model_of(result), []
    found = chosen.assessment
    if chosen.selected and found.rmse >= found.baseline:
        warnings.append("On unseen rows this model does no better than the mean alone, so its terms may be noise.")
    if not chosen.is_perfect and chosen.train_rmse < FLATTERING_SHARE * found.rmse:
        warnings.append(
            f"The model fits its own rows far more closely (RMSE {number(chosen.train_rmse)}) than it predicts new "
            f"ones ({number(found.rmse)}). Quote the prediction error."
        )
    if concerns := concerns_about(chosen):
        warnings.append(f"The diagnostics find {listed([concern.brief for concern in concerns])}.")
    return warnings
