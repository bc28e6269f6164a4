"""Predicted against observed, and what a scatter plot must say about the rows that it shows."""

from typing import Any

from modelsel.design import BackTransform, columns_of
from modelsel.numerics.arrays import Floats
from modelsel.report.axes import MOST_POINTS, Axes, Panel, dots, padded, short, some_rows
from modelsel.report.blocks import Chart
from modelsel.report.palette import MUTED
from modelsel.results import Result
from modelsel.scoring.assessment import Assessment
from modelsel.study import Study

HEIGHT = 3.2


def sample_remark(study: Study) -> str:
    if not study.is_streamed:
        return ""
    return f" From a sample of {len(study.design):,} of the {study.n:,} rows."


def rows_remark(study: Study, count: int) -> str:
    thinned = f" About {MOST_POINTS:,} of {count:,} points are drawn." if count > MOST_POINTS else ""
    return sample_remark(study) + thinned


def agreement_chart(result: Result[Any], observed: Floats, predicted: Floats, kind: str, caption: str) -> Chart:
    response = result.response if kind == "Fitted" else own_name(result)

    def draw(ax: Axes) -> None:
        shown = some_rows(len(observed), [int(abs(observed - predicted).argmax())])
        x, y = observed[shown], predicted[shown]
        limits = padded(min(x.min(), y.min()), max(x.max(), y.max()))
        ax.plot(limits, limits, color=MUTED, linewidth=1)
        dots(ax, x, y)
        name = short(response, 26)
        ax.set(xlim=limits, ylim=limits, xlabel=f"Observed {name}", ylabel=f"{kind} {name}")

    return Panel(draw).chart(
        f"{kind} against observed",
        f"{caption} Perfect predictions would lie on the line.{rows_remark(result.study, len(observed))}",
        f"Scatter plot of {kind.lower()} against observed {response}, with the line on which they are equal.",
        HEIGHT,
    )


def back_of(result: Result[Any]) -> BackTransform | None:
    return result.predictor.back if result.has_coefficients else None


def own_name(result: Result[Any]) -> str:
    """The response, less any transform that can be undone."""
    back = back_of(result)
    if (whole := result.design.response.expression).get("call") in ("Surv", "cbind"):
        return columns_of(whole)[0]
    return back.column if back else result.response


def is_turned_back(result: Result[Any]) -> bool:
    """Whether the formula transforms the response, so that its assessment is not yet in the response's own units."""
    return back_of(result) is not None and not result.candidate.transforms_response


def in_own_units(result: Result[Any], found: Assessment | None = None) -> tuple[Floats, Floats]:
    """The unseen rows' observed and predicted values, less any transform that can be undone."""
    found, back = found or result.assessment, back_of(result)
    if back is None or not is_turned_back(result):
        return found.observed, found.predicted
    return back.inverse(found.observed), back.mean(found.predicted)
