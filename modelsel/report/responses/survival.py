"""How well a survival model ranks rows that it had not seen."""

from typing import Any

import numpy as np
import pandas as pd

from modelsel.numerics.arrays import Z_95
from modelsel.numerics.joint.assumptions import kaplan_meier
from modelsel.report.axes import Axes, Panel, short, spaced
from modelsel.report.blocks import Block, Chart, Facts
from modelsel.report.cells import fixed, percent
from modelsel.report.palette import BLUE, CHOSEN, MUTED
from modelsel.report.sections import proportionality
from modelsel.report.sections.agreement import HEIGHT, own_name
from modelsel.results import Result
from modelsel.scoring.assessment import Assessment

ROWS_IN_A_GROUP = 30
MOST_GROUPS = 5
THIRDS = {"Low risk": BLUE, "Middle": MUTED, "High risk": CHOSEN}


def sentence(result: Result[Any]) -> str:
    return f"Of two new rows, {in_brief(result, result.assessment)}, against 50% by chance."


def in_brief(result: Result[Any], found: Assessment) -> str:
    return f"it tells which has the event first {percent(found.concordance)} of the time"


def figures(result: Result[Any]) -> list[Block]:
    found, events = result.assessment, int(np.sum(~np.signbit(result.design.y)))
    entries = [
        ("Pairs put in the right order", percent(found.concordance), found.source),
        ("With no model", "50%", "as by tossing a coin"),
        ("Events seen", f"{events:,}", f"{len(result.design) - events:,} other rows had none while they were followed"),
    ]
    return [Facts(entries)]


def picture(result: Result[Any]) -> Chart:
    found = result.assessment
    folds = np.searchsorted(found.fold_starts, np.arange(len(found.observed)), side="right")
    thirds = np.ceil(3 * pd.Series(found.predicted).groupby(folds).rank(pct=True).to_numpy()) - 1

    def draw(ax: Axes) -> None:
        for third, (label, colour) in enumerate(THIRDS.items()):
            if (rows := thirds == third).any():
                times, lasting = kaplan_meier(found.observed[rows], found.weights[rows])
                shown = spaced(len(times), 300)
                ax.step([0, *times[shown]], [100, *100 * lasting[shown]], where="post", color=colour, label=label)
        ax.set(xlim=(0, np.abs(found.observed).max() or 1), ylim=(0, 102), xlabel=short(own_name(result), 40))
        ax.set_ylabel("% still without the event")

    caption = (
        "Rows that the model had not seen, in thirds by their predicted risk (Kaplan–Meier curves). The farther apart "
        "the curves, the better it sorts them."
    )
    alt = "Three falling step curves, for rows of low, middle and high predicted risk."
    return Panel(draw, legend_rows=1).chart("Survival by predicted risk", caption, alt, HEIGHT)


def checks(result: Result[Any]) -> list[Block]:
    value, error = result.assessment.concordance_with_se
    low, high = (fixed(end, 3) for end in np.clip([value - Z_95 * error, value + Z_95 * error], 0, 1))
    ranking = Facts([("Concordance", fixed(value, 3), f"Harrell's C, on unseen rows; 95% interval {low} to {high}")])
    calibration = calibration_at_a_time(result.distribution, result.assessment) if result.assessment.nested else []
    return [ranking, *calibration, *proportionality.blocks(result, "hazards", "at all times")]


def calibration_at_a_time(family: Any, found: Assessment) -> list[Block]:
    """At the median time that the rows were followed."""
    time = min(float(f"{np.median(np.abs(found.observed)):.2g}"), family.follow_up)
    chances = np.exp(-family.hazard_by(time) * found.predicted)
    count = int(np.clip(len(chances) // ROWS_IN_A_GROUP, 1, MOST_GROUPS))
    groups = np.argsort(np.argsort(chances)) * count // len(chances)
    points = []
    for own in (groups == group for group in range(count)):
        times, lasting = kaplan_meier(found.observed[own], found.weights[own])
        seen = np.append(1, lasting)[np.searchsorted(times, time, side="right")]
        points.append((np.average(chances[own], weights=found.weights[own]), seen))

    def draw(ax: Axes) -> None:
        ax.plot([0, 100], [0, 100], color=MUTED, linewidth=1)
        ax.plot(*100 * np.transpose(points), "o-", color=BLUE)
        ax.set(xlabel=f"Predicted % surviving to {time:,g}", ylabel="Observed % (Kaplan–Meier)")

    caption = "Unseen rows in equal groups by their predicted chance. A well calibrated model lies on the grey line."
    return [
        Panel(draw).chart(f"Calibration at time {time:,g}", caption, "Observed against predicted survival.", HEIGHT)
    ]
