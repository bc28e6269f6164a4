"""Predicted against observed, and what a scatter plot must say about the rows that it shows."""

from typing import TYPE_CHECKING, Any

from modelsel.numerics.arrays import Floats
from modelsel.report.axes import MOST_POINTS, Panel, dots, padded, short, some_rows
from modelsel.report.blocks import Chart
from modelsel.report.palette import MUTED
from modelsel.study.result import Result
from modelsel.study.study import Study

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def sample_remark(study: Study) -> str:
    if not study.rows.is_sample:
        return ""
    return f" From a sample of {len(study.design):,} of the {study.n:,} rows."


def rows_remark(study: Study, count: int) -> str:
    thinned = f" About {MOST_POINTS:,} of {count:,} points are drawn." if count > MOST_POINTS else ""
    return sample_remark(study) + thinned


def agreement_chart(result: Result[Any], observed: Floats, predicted: Floats, kind: str, caption: str) -> Chart:
    def draw(ax: "Axes") -> None:
        shown = some_rows(len(observed), [int(abs(observed - predicted).argmax())])
        x, y = observed[shown], predicted[shown]
        limits = padded(min(x.min(), y.min()), max(x.max(), y.max()))
        ax.plot(limits, limits, color=MUTED, linewidth=1)
        dots(ax, x, y)
        response = short(result.response, 26)
        ax.set(xlim=limits, ylim=limits, xlabel=f"Observed {response}", ylabel=f"{kind} {response}")

    return Panel(draw).chart(
        f"{kind} against observed",
        f"{caption} Perfect predictions would lie on the line.{rows_remark(result.study, len(observed))}",
        f"Scatter plot of {kind.lower()} against observed {result.response}, with the line on which they are equal.",
    )
