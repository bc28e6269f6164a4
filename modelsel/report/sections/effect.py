"""An effect: the estimate, what must be true to read it as a cause, and how the controls moved it."""

import numpy as np
import pandas as pd

from modelsel.methods.stated.effect import EffectResult
from modelsel.phrases import counted
from modelsel.report.blocks import Beside, Block, Chart, Facts, Heading, Paragraph, Points, Table
from modelsel.report.cells import number, p_value
from modelsel.report.sections import fit, model

LONGEST_OPEN_TABLE = 15


def model_of(result: EffectResult) -> None:
    """The controls' own coefficients were chosen on these rows, and mean nothing."""


def page_title(result: EffectResult) -> str:
    return f"The effect of {result.treatment} on {result.response}"


def first_screen(result: EffectResult) -> list[Block]:
    cause, outcome, candidates = result.treatment, result.response, int(result.table["size"].iloc[-1])
    is_null = result.low <= 0 <= result.high
    entries = [
        (fit.scale_of(result), number(result.estimate), f"95% interval {number(result.low)} to {number(result.high)}"),
        ("Could it be chance?", "Yes" if is_null else "Unlikely", f"p-value {p_value(result.p)}"),
        ("Controls held fixed", f"{len(result.controls):,}", f"of {counted(candidates, 'candidate')}"),
    ]
    complete = f"Everything that moves both {cause} and {outcome} is among the candidate controls."
    simple = f"Few controls matter much, each acts on its own, and {cause} does about the same in every row."
    conditions = [
        ("Nothing is left out.", f"{complete} No data can show this."),
        ("The controls come first.", f"None of them is itself changed by {cause} or by {outcome}."),
        ("It runs one way.", f"{outcome} does not change {cause}."),
        ("The form is right.", simple),
    ]
    return [
        Paragraph(result.headline, lead=True),
        Facts(entries),
        Beside([Heading("It is a cause only if"), Points(conditions), main_chart(result)]),
    ]


def _names(result: EffectResult) -> list[str]:
    sizes = result.table["size"]
    return ["No controls", f"{sizes[1]:,} chosen", f"All {sizes[2]:,}"]


def main_chart(result: EffectResult) -> Chart:
    table = result.table.dropna(subset="estimate")
    caption = f"The estimate for {result.treatment} and its 95% interval, as controls are added."
    names = _names(result)[: len(table)]
    return fit.interval_chart(names, table, fit.scale_of(result), "How the controls move it", caption, 1)


def evidence(result: EffectResult) -> list[Block]:
    table, reasons = result.table, result.reasons
    how = (
        f"One LASSO picked the controls that predict {result.response}, and another those that predict "
        f"{result.treatment}. The estimate comes from an unpenalised fit with both sets. A control that both miss is "
        "too weakly tied to either to bias it much, so the interval still holds after the selection."
    )
    remark = model.errors_sentence(result.standard_errors)
    if np.isnan(table["estimate"].iloc[-1]):
        remark += " There are too few rows to fit all the controls at once."
    remark += result.family.words.ratio_caveat
    estimates = pd.DataFrame({"Controls": _names(result), **model.estimate_columns(table, result)})
    blocks: list[Block] = [
        Paragraph(how),
        Table(estimates, "The estimate under three sets of controls", 4, 1, mark="reported", remark=remark),
    ]
    if len(reasons):
        headings = ["Control", f"Predicts {result.response}", f"Predicts {result.treatment}", "Always kept", "Curved"]
        frame = reasons.set_axis(headings, axis=1).loc[:, [True, True, True, *reasons[["kept", "curved"]].any()]]
        remark = "Their own coefficients are not shown, since the selection does not protect those."
        blocks.append(Table(frame, "The chosen controls", folded=len(frame) > LONGEST_OPEN_TABLE, remark=remark))
    return blocks
