"""A robust fit: which rows it set aside."""

from modelsel.methods.robust import OUTLYING, RobustResult
from modelsel.report.axes import Axes, Panel, dots, short, some_rows
from modelsel.report.blocks import Block, Chart, Paragraph, Table
from modelsel.report.cells import number
from modelsel.report.palette import BLUE, CHOSEN, MUTED


def evidence(result: RobustResult) -> list[Block]:
    how = (
        "An MM-estimate gives a row less weight the farther it lies from the bulk, and none beyond 4.7 robust standard "
        f"deviations. One of those is {number(result.scale)}. Its prediction error still counts every row, outliers "
        "too."
    )
    frame = result.outliers.set_axis(["Row", "Standard deviations from the fit", "Weight"], axis=1)
    return [Paragraph(how), main_chart(result), *([Table(frame, "Outliers", 3)] if len(frame) else [])]


def main_chart(result: RobustResult) -> Chart:
    is_far = abs(result.residuals) > OUTLYING

    def draw(ax: Axes) -> None:
        shown = some_rows(len(is_far))
        for rows, colour in ((shown[~is_far[shown]], BLUE), (is_far, CHOSEN)):
            dots(ax, result.fitted[rows], result.residuals[rows], colour)
        for side in (-1, 1):
            ax.axhline(side * OUTLYING, color=MUTED, linewidth=0.9, linestyle="--")
        ax.set(xlabel=f"Fitted {short(result.response, 30)}", ylabel="Robust standard deviations")

    caption = (
        f"Each row's distance from the robust fit. Orange rows lie beyond {OUTLYING}, and count for little or nothing."
    )
    return Panel(draw).chart("Outliers", caption, f"Scatter plot of residuals, with {is_far.sum():,} outliers marked.")
