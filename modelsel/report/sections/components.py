"""Partial least squares and principal-component regression."""

import numpy as np

from modelsel.design import Channels
from modelsel.methods.components import ComponentsResult, PartialLeastSquaresResult
from modelsel.phrases import counted
from modelsel.report.axes import Axes, Panel, mark_chosen, padded, whole_ticks
from modelsel.report.blocks import Block, Chart, Paragraph, Table
from modelsel.report.cells import number
from modelsel.report.sections import calibration
from modelsel.report.sections.model import coefficient_chart
from modelsel.report.sections.tuning import TUNING_REMARK, curve_caption, draw_errors, headed


def evidence(result: ComponentsResult) -> list[Block]:
    curve = result.curve
    rmse = number(curve.errors.min() ** 0.5)
    least = f"The tuning score is least with {counted(curve.lowest, 'component')} (RMSE {rmse})"
    fewer = f"; {curve.within_one_se} would come within one standard error of that"
    caption = "Error with each number of components"
    channels = result.summary.modelled.channels
    return [
        *(calibration.figures(result) if channels else []),
        Paragraph(f"{least}{fewer if curve.within_one_se < curve.lowest else ''}."),
        main_chart(result),
        *([coefficient_chart(result)] if result.slopes.any() else []),
        *(_vip(result, channels) if isinstance(result, PartialLeastSquaresResult) and result.components else []),
        *calibration.outliers(result),
        Table(headed(result.table), caption, marked_row=result.components, folded=True, remark=TUNING_REMARK),
    ]


def _vip(result: PartialLeastSquaresResult, channels: Channels | None) -> list[Block]:
    meaning = "VIP is a column's importance in the projection. Above 1, it counts for more than the average column."
    ranked = result.vip.sort_values(ascending=False, kind="stable")
    table = Table(ranked.rename_axis("Column").reset_index(name="VIP"), "VIP", 3, folded=True, remark=meaning)
    if channels is None:
        return [table]
    values = result.vip.to_numpy()[channels.columns]
    return [calibration.along_channels("Which channels matter: VIP", meaning, channels, values, "VIP", 1)]


def main_chart(result: ComponentsResult) -> Chart:
    curve = result.curve

    def draw(ax: Axes) -> None:
        x = np.arange(len(curve.errors), dtype=float)
        draw_errors(ax, x, curve, result.path_errors, result.response, result.components)
        mark_chosen(ax, result.components, float(np.sqrt(curve.errors[result.components])), "Chosen")
        whole_ticks(ax.xaxis)
        ax.set(xlim=padded(0, x[-1], 0.02), xlabel="Components")

    alt = f"Tuning and training error against the number of components. The tuning error is least at {curve.lowest}."
    caption = curve_caption(curve, result.summary.modelled.scheme)
    return Panel(draw, legend_rows=1).chart("Error against components", caption, alt)
