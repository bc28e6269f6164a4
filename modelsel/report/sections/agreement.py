"""Predicted against observed, and what a scatter plot must say about the rows that it shows."""

from typing import Any

import numpy as np

from modelsel.design import columns_of
from modelsel.families import Family
from modelsel.numerics.arrays import Z_95, Floats
from modelsel.report.axes import MOST_POINTS, Axes, Panel, boxes, dots, padded, short, some_rows, strokes
from modelsel.report.blocks import Chart
from modelsel.report.cells import number
from modelsel.report.palette import BLUE, GREY, INK, MUTED
from modelsel.results import Result
from modelsel.results.data_summary import DataSummary
from modelsel.results.figures import back_of

HEIGHT = 3.2


def sample_remark(about: DataSummary) -> str:
    if not about.unsampled:
        return ""
    return f" From a sample of {len(about.sample):,} of the {about.n:,} rows."


def rows_remark(about: DataSummary, count: int) -> str:
    thinned = f" About {MOST_POINTS:,} of {count:,} points are drawn." if count > MOST_POINTS else ""
    return sample_remark(about) + thinned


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
        f"{caption} Perfect predictions would lie on the line.{rows_remark(result.summary.modelled, len(observed))}",
        f"Scatter plot of {kind.lower()} against observed {response}, with the line on which they are equal.",
        HEIGHT,
    )


def own_name(result: Result[Any]) -> str:
    """The response, less any transform that can be undone."""
    back = back_of(result)
    if (whole := result.design.response.expression).get("call") in ("Surv", "cbind"):
        return columns_of(whole)[0]
    return back.column if back else result.response


def is_of_trials(family: Family) -> bool:
    return family.title.endswith("trials")


def outcome_name(result: Result[Any], outcome: int = -1) -> str:
    """What a prediction is of. Of several classes, it is the chance of the `outcome`."""
    name = own_name(result)
    design = result.design
    if design.exposure is not None:
        return f"{name} per unit of {' × '.join(design.encoder.offset_inputs)}"
    return result.family.outcome(name, outcome)


def bars_by_prediction(
    result: Result[Any], observed: Floats, predicted: Floats, weights: Floats, kind: str, label: str
) -> Chart:
    """`kind` is "chance" or "rate"."""
    groups = np.array_split(np.argsort(predicted, kind="stable"), count := min(len(observed), 5))
    said, seen = (
        np.array([np.average(v[rows], weights=weights[rows]) for rows in groups]) for v in (predicted, observed)
    )
    margins = [
        Z_95 * np.linalg.norm(weights[rows] * (observed[rows] - mean)) / weights[rows].sum()
        for rows, mean in zip(groups, seen, strict=True)
    ]
    low, high = np.clip([seen - margins, seen + margins], 0, 100 if kind == "chance" else None)

    def draw(ax: Axes) -> None:
        places = np.arange(count)
        boxes(ax, places - 0.36, 0, places - 0.02, said, GREY, label="Predicted")
        boxes(ax, places + 0.02, 0, places + 0.36, seen, BLUE, label="What happened")
        strokes(ax, places + 0.19, low, places + 0.19, high, color=INK, linewidth=1)
        ax.set_xticks([0, count - 1], ["Lowest", "Highest"])
        ax.set(xlim=(-0.6, count - 0.4), ylim=(0, 1.05 * max(*said, *high)))
        ax.set(xlabel=f"Rows, by their predicted {kind}", ylabel=short(label, 32))

    caption = (
        f"Rows that the model had not seen, in {count} equal groups, with 95% intervals. The steeper the climb, the "
        f"better it sorts them; the closer each pair of bars, the truer its {kind}s."
        + sample_remark(result.summary.modelled)
    )
    alt = f"Bars of {label}: {number(seen[0])} in the first group, and {number(seen[-1])} in the last."
    return Panel(draw, legend_rows=1).chart(f"Predicted {kind}s against what happened", caption, alt, HEIGHT)
