"""Partial least squares and principal-component regression."""

from typing import TYPE_CHECKING

import numpy as np

from modelsel.methods.components import ComponentsResult
from modelsel.phrases import counted
from modelsel.report.axes import Panel, mark_chosen, padded, whole_ticks
from modelsel.report.blocks import Block, Chart, Paragraph, Table
from modelsel.report.cells import number
from modelsel.report.sections.model import coefficient_chart
from modelsel.report.sections.tuning import TUNING_REMARK, curve_caption, draw_errors, headed
from modelsel.study.curve import path_errors

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def evidence(result: ComponentsResult) -> list[Block]:
    curve = result.choice.curve
    least = (
        f"The tuning score is least with {counted(curve.lowest, 'component')} (RMSE {number(curve.mse.min() ** 0.5)})"
    )
    fewer = f"; {curve.within_one_se} would come within one standard error of that"
    caption = "Error with each number of components"
    return [
        Paragraph(f"{least}{fewer * (curve.within_one_se < curve.lowest)}."),
        main_chart(result),
        *([coefficient_chart(result)] if result.choice.slopes.any() else []),
        Table(headed(result.table), caption, marked_row=result.components, folded=True, remark=TUNING_REMARK),
    ]


def main_chart(result: ComponentsResult) -> Chart:
    choice = result.choice
    curve = choice.curve

    def draw(ax: "Axes") -> None:
        x = np.arange(len(curve.mse), dtype=float)
        draw_errors(ax, x, curve, path_errors(result.study, choice.models), result.response, choice.chosen)
        mark_chosen(ax, choice.chosen, float(np.sqrt(curve.mse[choice.chosen])), "Chosen")
        whole_ticks(ax.xaxis)
        ax.set(xlim=padded(0, x[-1], 0.02), xlabel="Components")
        ax.legend()

    alt = f"Tuning and training error against the number of components. The tuning error is least at {curve.lowest}."
    caption = curve_caption(curve, result.study.scheme)
    return Panel(draw, legend_rows=1).chart("Error against components", caption, alt)
