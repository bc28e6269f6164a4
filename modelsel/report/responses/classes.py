"""How a yes/no model does on rows that it had not seen: its scores, ROC and calibration curves, and confusion table."""

from typing import Any

import numpy as np
import pandas as pd

from modelsel.numerics.checks.classification import calibration_bins, roc_curve
from modelsel.report.axes import Axes, Panel, boxes, padded, short, spaced, strokes
from modelsel.report.blocks import Block, Chart, Facts, Table
from modelsel.report.cells import fixed, number, percent
from modelsel.report.palette import BLUE, CHOSEN, GREY, MUTED
from modelsel.report.sections.agreement import HEIGHT, sample_remark
from modelsel.results import Result
from modelsel.scoring.assessment import Assessment

ROWS_IN_A_BIN = 25
MOST_BINS = 10


def sentence(result: Result[Any]) -> str:
    right, guessed = map(percent, _shares_right(result))
    return f"It gets {right} of new rows right, against {guessed} with no model."


def in_brief(result: Result[Any], found: Assessment) -> str:
    return f"it gets {percent(found.average(found.observed == (found.predicted > 0.5)))} right"


def figures(result: Result[Any]) -> list[Block]:
    found, classes = result.assessment, result.family.levels
    events, (right, guessed) = found.average(found.observed), map(percent, _shares_right(result))
    caught = percent(found.average((found.predicted > 0.5) * found.observed) / events) if events else "–"
    entries = [
        ("Right answers", right, found.source),
        ("Cases that it catches", caught, f"of the rows where {result.response} is {classes[1]}"),
        ("Right answers with no model", guessed, f"always saying {classes[events > 0.5]}"),
    ]
    return [Facts(entries)]


def _shares_right(result: Result[Any]) -> tuple[float, float]:
    """By calling the likelier outcome, and by always calling the commoner one."""
    found = result.assessment
    events = found.average(found.observed)
    return found.average(found.observed == (found.predicted > 0.5)), max(events, 1 - events)


def picture(result: Result[Any]) -> Chart:
    found, event = result.assessment, result.family.levels[1]
    count = min(len(found.observed), 5)
    groups = np.array_split(np.argsort(found.predicted, kind="stable"), count)
    predicted, observed = (
        np.array([np.average(values[rows], weights=found.weights[rows]) for rows in groups]) * 100
        for values in (found.predicted, found.observed)
    )

    def draw(ax: Axes) -> None:
        places = np.arange(count)
        boxes(ax, places - 0.36, 0, places - 0.02, predicted, GREY, label="Predicted")
        boxes(ax, places + 0.02, 0, places + 0.36, observed, BLUE, label="What happened")
        ax.set_xticks([0, count - 1], ["Lowest", "Highest"])
        ax.set(xlim=(-0.6, count - 0.4), ylim=(0, min(1.1 * max(*predicted, *observed), 100)))
        ax.set(xlabel="Rows, by their predicted chance", ylabel=f"% that are {short(event, 18)}")

    caption = (
        f"Rows that the model had not seen, in {count} equal groups. The steeper the climb, the better it sorts them; "
        "the closer each pair of bars, the truer its chances." + sample_remark(result.study)
    )
    alt = f"Bars of the share that are {event}: {observed[0]:.0f}% in the first group, {observed[-1]:.0f}% in the last."
    return Panel(draw, legend_rows=1).chart("Predicted chances against what happened", caption, alt, HEIGHT)


def checks(result: Result[Any]) -> list[Block]:
    found = result.assessment
    if found.failures or not np.isfinite(found.auc):
        return []
    entries = [
        ("Log loss", number(found.score), f"the mean alone has {number(found.baseline)}"),
        ("AUC", fixed(found.auc, 3), "0.5 is chance; 1 ranks every event first"),
        ("Brier score", number(found.brier), "the probabilities' mean squared error"),
    ]
    curves = [_roc(result), _calibration(result)] if result.selected else []
    return [Facts(entries), *curves, _confusion(result)]


def _roc(result: Result[Any]) -> Chart:
    found, event = result.assessment, result.family.levels[1]

    def draw(ax: Axes) -> None:
        false, true = roc_curve(found.observed, found.predicted, found.weights)
        shown, halfway = spaced(len(false), 400), len(np.unique(found.predicted[found.predicted > 0.5]))
        ax.plot([0, 1], [0, 1], color=MUTED, linewidth=1)
        ax.plot(false[shown], true[shown], color=BLUE)
        ax.plot(false[halfway], true[halfway], "o", color=CHOSEN, markersize=7, markeredgewidth=0)
        ax.set(xlim=padded(0, 1, 0.02), ylim=padded(0, 1, 0.02))
        ax.set(xlabel="False positive rate", ylabel="True positive rate")

    caption = (
        f"As the threshold for predicting {event} falls, more events are caught and more false alarms raised. "
        "The orange point is a threshold of 0.5, and the diagonal is chance. The rows were unseen."
    )
    alt = f"ROC curve, with an area of about {found.auc:.2f} beneath it."
    return Panel(draw).chart("ROC curve", caption + sample_remark(result.study), alt, HEIGHT)


def _calibration(result: Result[Any]) -> Chart:
    found, event = result.assessment, result.family.levels[1]
    bins = int(np.clip(len(found.observed) // ROWS_IN_A_BIN, 3, MOST_BINS))
    predicted, observed, low, high = calibration_bins(found.observed, found.predicted, found.weights, bins).T

    def draw(ax: Axes) -> None:
        limits = padded(0, max(predicted.max(), high.max()), 0.03)
        ax.plot(limits, limits, color=MUTED, linewidth=1)
        strokes(ax, predicted, low, predicted, high, color=BLUE, linewidth=1)
        ax.plot(predicted, observed, "o-", color=BLUE, markersize=5)
        ax.set(xlim=limits, ylim=limits, xlabel="Predicted probability", ylabel=f"Share that are {short(event, 18)}")

    caption = "Unseen rows, grouped by their prediction, with 95% intervals. True probabilities lie on the diagonal."
    alt = f"Observed share against predicted probability, in {len(predicted)} groups of rows."
    return Panel(draw).chart("Calibration curve", caption + sample_remark(result.study), alt, HEIGHT)


def _confusion(result: Result[Any]) -> Table:
    found, levels = result.assessment, result.family.levels
    said = (found.predicted > 0.5).astype(np.intp)
    cells = np.array([np.bincount(said, found.weights * share, 2) for share in (1 - found.observed, found.observed)])
    frame = pd.DataFrame(cells.round(2), columns=[f"Predicted {level}" for level in levels])
    frame.insert(0, "Observed", levels)
    specificity, sensitivity = np.diag(cells) / cells.sum(axis=1)
    frame["Right"] = [f"{specificity:.0%}", f"{sensitivity:.0%}"]
    remark = (
        f"A row is predicted {levels[1]} when its probability is above 0.5. Sensitivity is then {sensitivity:.0%} and "
        f"specificity {specificity:.0%}; a lower threshold trades the second for the first."
    )
    return Table(frame, "Confusion table, on unseen rows", remark=remark + sample_remark(result.study))
