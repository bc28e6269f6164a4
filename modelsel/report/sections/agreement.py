"""Predicted against observed, and what a scatter plot must say about the rows that it shows."""

from typing import TYPE_CHECKING, Any

import numpy as np

from modelsel.design.response import BackTransform
from modelsel.numerics.arrays import Floats
from modelsel.report.axes import MOST_POINTS, Panel, boxes, dots, padded, short, some_rows
from modelsel.report.blocks import Chart
from modelsel.report.palette import BLUE, GREY, MUTED
from modelsel.report.sections import is_ours
from modelsel.results.result import Result
from modelsel.study.study import Study

if TYPE_CHECKING:
    from matplotlib.axes import Axes

HEIGHT = 3.2


def sample_remark(study: Study) -> str:
    if not study.rows.is_sample:
        return ""
    return f" From a sample of {len(study.design):,} of the {study.n:,} rows."


def rows_remark(study: Study, count: int) -> str:
    thinned = f" About {MOST_POINTS:,} of {count:,} points are drawn." if count > MOST_POINTS else ""
    return sample_remark(study) + thinned


def agreement_chart(result: Result[Any], observed: Floats, predicted: Floats, kind: str, caption: str) -> Chart:
    response = result.response if kind == "Fitted" else own_name(result)

    def draw(ax: "Axes") -> None:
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
    return result.predictor.back if is_ours(result) else None


def own_name(result: Result[Any]) -> str:
    """The response, less any transform that can be undone."""
    back = back_of(result)
    return back.column if back else result.response


def is_turned_back(result: Result[Any]) -> bool:
    """Whether the formula transforms the response, so that its assessment is not yet in the response's own units."""
    return back_of(result) is not None and not result.candidate.transforms_response


def in_own_units(result: Result[Any]) -> tuple[Floats, Floats]:
    """The unseen rows' observed and predicted values, less any transform that can be undone."""
    found, back = result.assessment, back_of(result)
    if back is None or not is_turned_back(result):
        return found.observed, found.predicted
    return back.inverse(found.observed), back.mean(found.predicted)


def unseen_rows(result: Result[Any]) -> list[Chart]:
    """One picture of how well the model predicts, or none if that could not be measured."""
    found = result.assessment
    if found.failures or not len(found.observed):
        return []
    if result.study.design.family.levels:
        return [_chances(result)]
    caption = f"Each dot is {'a row' if found.nested else 'a held-out row'}, predicted by a model that had not seen it."
    return [agreement_chart(result, *in_own_units(result), "Predicted", caption)]


def _chances(result: Result[Any]) -> Chart:
    found, event = result.assessment, result.study.design.family.levels[1]
    count = min(len(found.observed), 5)
    groups = np.array_split(np.argsort(found.predicted, kind="stable"), count)
    predicted, observed = (
        np.array([np.average(values[rows], weights=found.weights[rows]) for rows in groups]) * 100
        for values in (found.predicted, found.observed)
    )

    def draw(ax: "Axes") -> None:
        places = np.arange(count)
        boxes(ax, places - 0.36, 0, places - 0.02, predicted, GREY, label="Predicted")
        boxes(ax, places + 0.02, 0, places + 0.36, observed, BLUE, label="What happened")
        ax.set_xticks([0, count - 1], ["Lowest", "Highest"])
        ax.set(xlim=(-0.6, count - 0.4), ylim=(0, min(1.1 * max(*predicted, *observed), 100)))
        ax.set(xlabel="Rows, by their predicted chance", ylabel=f"% that are {short(event, 18)}")
        ax.legend()

    caption = (
        f"Rows that the model had not seen, in {count} equal groups. The steeper the climb, the better it sorts them; "
        "the closer each pair of bars, the truer its chances." + sample_remark(result.study)
    )
    alt = f"Bars of the share that are {event}: {observed[0]:.0f}% in the first group, {observed[-1]:.0f}% in the last."
    return Panel(draw, legend_rows=1).chart("Predicted chances against what happened", caption, alt, HEIGHT)
