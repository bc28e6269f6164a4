"""Each column's effect in a stated model, drawn over its rows."""

from typing import Any

import numpy as np
import pandas as pd

from modelsel.methods.stated.shapes import shape_of
from modelsel.report import axes
from modelsel.report.axes import Axes, Panel, short
from modelsel.report.blocks import Chart
from modelsel.report.influences import as_given
from modelsel.report.palette import GREY, MUTED, SERIES
from modelsel.report.sections.series import time_ticks
from modelsel.results import Result

HEIGHT = 3.2


def chart(result: Result[Any], column: str) -> Chart:
    shape = shape_of(result, column)
    plan = result.design.plan
    levels = None if shape.lines["x"].dtype.kind == "f" else list(dict.fromkeys(shape.lines["x"]))
    lines = [line for _, line in shape.lines.groupby("by", sort=False, observed=True)]

    def places(x: pd.Series, line: int) -> Any:
        if levels is None:
            return x.to_numpy(dtype=float)
        return pd.Index(levels).get_indexer(x) + 0.12 * (line - (len(lines) - 1) / 2)

    def draw(ax: Axes) -> None:
        dots = shape.dots.dropna(subset="x")
        for number, (line, colour) in enumerate(zip(lines, SERIES, strict=False)):
            by = line["by"].iloc[0]
            x = places(line["x"], number)
            label = shape.partner and f"{short(shape.partner, 14)} {_printed(by, plan[shape.partner].kind == 'date')}"
            if levels is None and len(x) > 2:
                ax.fill_between(x, line["low"], line["high"], color=colour, alpha=0.18, linewidth=0)
                ax.plot(x, line["estimate"], color=colour, label=label)
            else:
                axes.strokes(ax, x, line["low"], x, line["high"], color=colour, linewidth=1.7)
                ax.plot(x, line["estimate"], "o", color=colour, label=label)
            own = dots[dots["by"] == by]
            ax.plot(places(own["x"], number), own["y"], ".", color=colour, alpha=0.35, markersize=4, zorder=1)
        rest = dots[~dots["by"].isin(shape.lines["by"])]
        ax.plot(places(rest["x"], len(lines) // 2), rest["y"], ".", color=GREY, markersize=4, zorder=1)
        if dots["y"].isna().all() and levels is None:
            rug = np.unique(dots["x"])
            ax.plot(rug, np.full(len(rug), 0.02), "|", color=MUTED, transform=ax.get_xaxis_transform())
        if levels is not None:
            ax.set_xticks(range(len(levels)), [short(str(own), max(48 // len(levels), 4)) for own in levels])
        elif plan[column].kind == "date":
            time_ticks(ax, shape.lines["x"].to_numpy(dtype=float), True)
        ax.set(xlabel=short(column, 40), ylabel=_scale(result, shape.is_relative))

    caption = "With the other columns at typical values, and a 95% band for the curve."
    has_dots = shape.dots["y"].notna().any()
    caption += " The dots are rows, moved to those values." if has_dots else " The ticks mark rows." * (levels is None)
    panel = Panel(draw, legend_rows=0 if shape.partner is None else (len(lines) + 2) // 3)
    return panel.chart(f"The effect of {short(column)}", caption, f"The fitted effect of {column}.", HEIGHT)


def _printed(value: Any, is_date: bool) -> str:
    return as_given([value], is_date)[0] if isinstance(value, float) else short(str(value), 14)


def _scale(result: Result[Any], is_relative: bool) -> str:
    if is_relative:
        return f"{result.family.words.ratio.capitalize()} to a typical row"
    name = back.column if (back := result.predictor.back) else result.family.predicted(result.response)
    return short(name, 30) + " per unit of exposure" * (result.design.exposure is not None)
