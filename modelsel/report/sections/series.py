"""A series against time, with the predictions that were made of it from earlier rows."""

from typing import Any

import numpy as np
import pandas as pd

from modelsel.report.axes import Axes, Panel, padded, short, spaced
from modelsel.report.blocks import Chart
from modelsel.report.influences import as_given
from modelsel.report.palette import BLUE, CHOSEN
from modelsel.report.sections.agreement import HEIGHT, outcome_name, sample_remark
from modelsel.results import Result
from modelsel.results.figures import back_of, in_own_units, is_turned_back

MOST_TIMES = 600


def observed_series(result: Result[Any]) -> pd.Series:
    y = result.summary.data.sample.y
    back = back_of(result)
    return _by_time(result, back.inverse(y) if back and is_turned_back(result) else y, slice(None))


def _by_time(result: Result[Any], values: np.ndarray, rows: Any) -> pd.Series:
    about = result.summary.data
    times = about.times.to_numpy()[rows]
    exposure = np.ones(len(times)) if about.sample.exposure is None else about.sample.exposure[rows]
    return pd.Series(values).groupby(times).sum() / pd.Series(exposure).groupby(times).sum()


def time_ticks(ax: Axes, times: np.ndarray, is_date: bool) -> None:
    ticks = np.unique(times[spaced(len(times), 4)])
    ax.set_xticks(ticks, as_given(ticks.tolist(), is_date))
    ax.set_xlim(padded(times[0], times[-1], 0.03))


def against_time(result: Result[Any]) -> Chart:
    about = result.summary.data
    name = outcome_name(result)
    observed = observed_series(result)
    predicted = _by_time(result, in_own_units(result)[1], result.assessment.index)

    def draw(ax: Axes) -> None:
        for series, colour, label in ((observed, BLUE, "Observed"), (predicted, CHOSEN, "Predicted from earlier rows")):
            shown = series.iloc[spaced(len(series), MOST_TIMES)]
            ax.plot(
                shown.index, shown, color=colour, linewidth=1.4, label=label, marker="o" if len(observed) < 25 else None
            )
        ax.set(xlabel=short(str(about.times.name), 40), ylabel=short(name))
        time_ticks(ax, observed.index.to_numpy(), about.sample.plan[str(about.times.name)].kind == "date")

    caption = "Each stretch is predicted by a model that had seen only the rows before it."
    caption += " Rows of one time are averaged." * (len(observed) < len(about.times)) + sample_remark(about)
    alt = f"Line plot of {name} against time, with the predictions for its later part."
    return Panel(draw, right=0.45, legend_rows=1).chart(f"{short(name)} over time", caption, alt, HEIGHT)
