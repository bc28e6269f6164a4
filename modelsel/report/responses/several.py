"""How a model of three or more classes does on rows that it had not seen."""

from typing import Any

import numpy as np
import pandas as pd

from modelsel.numerics.arrays import Floats
from modelsel.numerics.checks.classification import calibration_bins
from modelsel.report.axes import Axes, Panel, across, boxes, padded, room_for, told_apart
from modelsel.report.blocks import Block, Chart, Facts, Table
from modelsel.report.cells import number, percent
from modelsel.report.palette import BLUE, MUTED, SERIES
from modelsel.report.sections import proportionality
from modelsel.report.sections.agreement import HEIGHT
from modelsel.results import Result
from modelsel.scoring.assessment import Assessment

MOST_DRAWN = 15


def _confusion(found: Assessment) -> Floats:
    """A row for each true class, and a column for each predicted one."""
    count = found.predicted.shape[1]
    cells = found.observed.astype(np.intp) * count + found.predicted.argmax(axis=1)
    return np.bincount(cells, found.weights, count**2).reshape(count, count).astype(np.float64)


def _found(found: Assessment) -> Floats:
    cells = _confusion(found)
    return np.asarray(np.diag(cells) / np.where(cells.any(axis=1), cells.sum(axis=1), np.nan))


def _guessed(found: Assessment) -> tuple[int, float]:
    totals = _confusion(found).sum(axis=1)
    return int(totals.argmax()), float(totals.max() / totals.sum())


def sentence(result: Result[Any]) -> str:
    found = result.assessment
    return f"It gets {percent(found.accuracy)} of new rows right, against {percent(_guessed(found)[1])} with no model."


def in_brief(result: Result[Any], found: Assessment) -> str:
    return f"it gets {percent(found.accuracy)} right"


def figures(result: Result[Any]) -> list[Block]:
    found, levels = result.assessment, result.family.levels
    (commonest, guessed), worst = _guessed(found), int(np.nanargmin(_found(found)))
    entries = [
        ("Right answers", percent(found.accuracy), found.source),
        ("The class that it finds least", percent(_found(found)[worst]), f"of the rows that are {levels[worst]}"),
        ("Right answers with no model", percent(guessed), f"always saying {levels[commonest]}"),
    ]
    return [Facts(entries)]


def picture(result: Result[Any]) -> Chart:
    totals = _confusion(result.assessment).sum(axis=1)
    shown = np.sort(np.argsort(-totals, kind="stable")[: min(MOST_DRAWN, np.count_nonzero(totals))])
    names, shares = [result.family.levels[code] for code in shown], 100 * _found(result.assessment)[shown]

    def draw(ax: Axes) -> None:
        places = np.arange(len(shown))
        boxes(ax, 0, places - 0.32, shares, places + 0.32, BLUE)
        across(ax, names)
        ax.set(xlim=(0, 100), xlabel="% of the class that it finds")

    caption = "Of each class's rows, the share for which it was the likeliest answer. The model had not seen them."
    caption += f" These are the {len(shown)} commonest classes." * bool(len(shown) < np.count_nonzero(totals))
    alt = f"Bars of the share found in each class, from {shares.min():.0f}% to {shares.max():.0f}%."
    return Panel(draw, left=room_for(names), right=0.25).chart("How well each class is found", caption, alt, HEIGHT)


def checks(result: Result[Any]) -> list[Block]:
    found, levels = result.assessment, result.family.levels
    if found.failures:
        return []
    frame = pd.DataFrame(_confusion(found).round(2), columns=[f"Predicted {level}" for level in levels])
    frame.insert(0, "Observed", levels)
    frame["Found"] = [percent(share) if np.isfinite(share) else "–" for share in _found(found)]
    scores = Facts([("Log loss", number(found.score), f"the classes' shares alone have {number(found.baseline)}")])
    table = Table(frame, "Confusion table, on unseen rows", remark="A row is predicted as its likeliest class.")
    return [
        scores,
        table,
        _calibration(result),
        *proportionality.blocks(result, "odds", "at every cut between classes"),
    ]


def _calibration(result: Result[Any]) -> Chart:
    found = result.assessment
    codes = np.sort(np.argsort(-_confusion(found).sum(axis=1), kind="stable")[: len(SERIES)])
    bins, labels = (
        int(np.clip(len(found.observed) // 40, 3, 8)),
        told_apart([result.family.levels[k] for k in codes], 14),
    )

    def draw(ax: Axes) -> None:
        ax.plot([0, 1], [0, 1], color=MUTED, linewidth=1)
        for code, label, colour in zip(codes, labels, SERIES, strict=False):
            points = calibration_bins((found.observed == code) * 1.0, found.predicted[:, code], found.weights, bins)
            ax.plot(points[:, 0], points[:, 1], "o-", color=colour, markersize=4, label=f" {label}")
        ax.set(
            xlim=padded(0, 1, 0.02),
            ylim=padded(0, 1, 0.02),
            xlabel="Predicted probability",
            ylabel="Share in the class",
        )

    caption = "Unseen rows, grouped by each class's predicted chance. True probabilities lie on the diagonal."
    panel = Panel(draw, legend_rows=1 + (len(codes) > 3))
    return panel.chart(
        "Calibration curves", caption, "Observed share against predicted probability, by class.", HEIGHT + 0.3
    )
