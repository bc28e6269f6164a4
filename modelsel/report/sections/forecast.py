"""A model in time order: the next horizon, its error by steps ahead, and its trend and cycles."""

from typing import Any

import numpy as np
import pandas as pd

from modelsel.phrases import counted
from modelsel.report import axes
from modelsel.report.axes import Axes, Panel
from modelsel.report.blocks import Block, Chart, Paragraph, Table
from modelsel.report.cells import number, percent
from modelsel.report.influences import as_given
from modelsel.report.palette import BLUE, CHOSEN, MUTED
from modelsel.report.sections.agreement import HEIGHT, own_name
from modelsel.report.sections.series import observed_series, time_ticks
from modelsel.results import Result
from modelsel.results.outlook import LEVEL, Outlook

# The past that is drawn before a forecast, in horizons.
HORIZONS_SHOWN = 6


def blocks(result: Result[Any]) -> list[Block]:
    """None unless it predicts an amount in time order."""
    if (outlook := result.summary.outlook) is None:
        return []
    horizon = counted(result.summary.data.horizon, outlook.unit)
    opening = Paragraph(f"Each fold predicted up to {horizon} beyond its training rows. --horizon sets how far.")
    charts = [_part(result, outlook, name, values) for name, values in outlook.parts.items()]
    if len(outlook.by_steps_ahead) > 1:
        charts.insert(0, _by_steps_ahead(result, outlook))
    if (forecast := outlook.forecast) is None:
        return [opening, *charts]
    frame = forecast.set_axis(["Forecast", f"{percent(LEVEL)} from", f"{percent(LEVEL)} to"], axis=1)
    frame.insert(0, str(result.summary.data.time), as_given(forecast.index.tolist(), outlook.is_dated))
    table = Table(frame.reset_index(drop=True), f"The next {horizon}", folded=True)
    return [opening, _next(result, outlook, forecast, horizon), *charts, table]


def _next(result: Result[Any], outlook: Outlook, forecast: pd.DataFrame, horizon: str) -> Chart:
    past = observed_series(result).tail(HORIZONS_SHOWN * max(len(forecast), 8))

    def draw(ax: Axes) -> None:
        ax.plot(past.index, past, color=BLUE, linewidth=1.3, label="Observed")
        ax.fill_between(forecast.index, forecast["lower"], forecast["upper"], color=CHOSEN, alpha=0.2, linewidth=0)
        ax.plot(forecast["prediction"], color=CHOSEN, marker="o" if len(forecast) < 4 else None, label="Forecast")
        time_ticks(ax, np.append(past.index, forecast.index), outlook.is_dated)
        ax.set_ylabel(axes.short(own_name(result)))

    caption = f"The band should hold {percent(LEVEL)} of new values, if the future is like the folds."
    alt = f"The series, and a forecast that ends at {number(forecast['prediction'].iloc[-1])}."
    return Panel(draw, right=0.45, legend_rows=1).chart(f"The next {horizon}", caption, alt, HEIGHT)


def _by_steps_ahead(result: Result[Any], outlook: Outlook) -> Chart:
    errors = outlook.by_steps_ahead

    def draw(ax: Axes) -> None:
        ax.plot(errors, color=BLUE, marker="o" if len(errors) < 30 else None)
        axes.whole_ticks(ax.xaxis)
        ax.set(ylim=(0, 1.08 * errors.max() or 1), xlabel=f"{outlook.unit.capitalize()}s ahead")
        ax.set_ylabel(f"RMSE of {axes.short(own_name(result), 18)}")

    caption = "Over the forward folds. Each point rests on few forecasts, so read the drift and not the bumps."
    alt = f"The error goes from {number(errors.iloc[0])} at the first step to {number(errors.iloc[-1])} at the last."
    return Panel(draw).chart("Error by steps ahead", caption, alt, HEIGHT)


def _part(result: Result[Any], outlook: Outlook, name: str, values: pd.Series) -> Chart:
    def draw(ax: Axes) -> None:
        ax.axhline(0, color=MUTED, linewidth=0.8)
        if name == "trend":
            ax.plot(values, color=BLUE)
            ax.axvline(outlook.next_times[0], color=CHOSEN, linewidth=1, linestyle=":")
            time_ticks(ax, values.index.to_numpy(), outlook.is_dated)
        elif name == "time of year":
            ax.plot(values, color=BLUE)
            ax.set_xticks([0, 90, 181, 273], ["Jan", "Apr", "Jul", "Oct"])
        else:
            ax.plot(values.to_numpy(), color=BLUE, marker="o")
            named = axes.spaced(len(values), 12)
            ax.set_xticks(named, values.index[named])
        ax.set_ylabel(f"Change in {axes.short(result.family.words.scale_of(result.response), 20)}")

    caption = "What it adds to the prediction, about its own average."
    caption += " The rows end at the dotted line." if name == "trend" else ""
    title = "The trend" if name == "trend" else f"The cycle by {name}"
    alt = f"{title}, from {number(values.min())} to {number(values.max())}."
    return Panel(draw, right=0.45).chart(title, caption, alt, HEIGHT)
