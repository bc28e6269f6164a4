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


def against_time(result: Result[Any]) -> Chart:
    about, name = result.summary.data, outcome_name(result)
    design, back = about.sample, back_of(result)
    times = about.times.to_numpy()
    y = back.inverse(design.y) if back and is_turned_back(result) else design.y
    index, exposure = result.assessment.index, np.ones(len(y)) if design.exposure is None else design.exposure
    observed, predicted = (
        pd.Series(values).groupby(times[rows]).sum() / pd.Series(exposure[rows]).groupby(times[rows]).sum()
        for values, rows in ((y, slice(None)), (in_own_units(result)[1], index))
    )

    def draw(ax: Axes) -> None:
        for series, colour, label in ((observed, BLUE, "Observed"), (predicted, CHOSEN, "Predicted from earlier rows")):
            shown = series.iloc[spaced(len(series), MOST_TIMES)]
            ax.plot(
                shown.index, shown, color=colour, linewidth=1.4, label=label, marker="o" if len(observed) < 25 else None
            )
        ax.set(
            xlim=padded(observed.index[0], observed.index[-1], 0.03),
            xlabel=short(str(about.times.name), 40),
            ylabel=short(name),
        )
        ticks = np.unique(observed.index[spaced(len(observed), 4)])
        ax.set_xticks(ticks, as_given(ticks.tolist(), design.plan[str(about.times.name)].kind == "date"))

    caption = "Each stretch is predicted by a model that had seen only the rows before it."
    caption += " Rows of one time are averaged." * (len(observed) < len(times)) + sample_remark(about)
    alt = f"Line plot of {name} against time, with the predictions for its later part."
    return Panel(draw, right=0.45, legend_rows=1).chart(f"{short(name)} over time", caption, alt, HEIGHT)
