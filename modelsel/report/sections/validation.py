"""A finished model on rows that it never saw, for `evaluate` and for held-out rows alike."""

import numpy as np
import pandas as pd

from modelsel.report.axes import Axes, Panel, short
from modelsel.report.blocks import Block, Chart, Facts, Note, Paragraph, Section, Table
from modelsel.report.cells import fixed, number, percent
from modelsel.report.palette import BLUE, MUTED
from modelsel.report.responses.survival import calibration_at_a_time
from modelsel.scoring.validation import Validation

BINS = 10
LONGEST_OPEN_TABLE = 12


def sections(found: Validation) -> list[Section]:
    return [Section("The answer", [Paragraph(found.headline, lead=True), *map(Note, found.notes), *blocks(found)])]


def blocks(found: Validation) -> list[Block]:
    shifts = found.shifts.set_axis(["Column", "Share of rows moved", "Largest change", "Shifted"], axis=1)
    remark = "A column has shifted if a fifth of its rows have moved, and chance cannot explain that."
    table = Table(shifts, "How the columns have moved", 2, folded=len(shifts) > LONGEST_OPEN_TABLE, remark=remark)
    return [
        _figures(found),
        Paragraph(" ".join(found.sentences)),
        *_calibration(found),
        *([table] if len(shifts) else []),
    ]


def _figures(found: Validation) -> Facts:
    own = found.own_figures
    promised = "none was saved" if found.expected is None else f"{number(found.expected)} was promised"
    entries = [(f"{found.family.metric.label} on these rows", number(found.score), promised)]
    if "concordance" in own:
        entries = [("Concordance on these rows", fixed(own["concordance"], 3), "0.5 is chance")]
    entries.append(("Calibration slope", fixed(found.calibration_slope, 2), "under 1, predictions are too extreme"))
    if found.totals:
        entries.append(("Mean observed", number(found.totals[0]), f"{number(found.totals[1])} was expected"))
    if found.coverage is not None:
        entries.append(("Rows within their 95% interval", percent(found.coverage), "95% is ideal"))
    return Facts(entries)


def _calibration(found: Validation) -> list[Block]:
    scored = found.assessment
    if "concordance" in found.own_figures:
        return calibration_at_a_time(found.model.family, scored)
    if found.totals is None:
        return []
    bins = np.argsort(np.argsort(scored.predicted)) * int(np.clip(found.n // 10, 1, BINS)) // found.n
    sums = pd.DataFrame({"x": scored.predicted, "y": scored.observed}).mul(scored.weights, axis=0).groupby(bins).sum()
    return [_against_the_diagonal(sums.div(np.bincount(bins, scored.weights), axis=0), found.model.response)]


def _against_the_diagonal(means: pd.DataFrame, response: str) -> Chart:
    ends = [means.min(axis=None), means.max(axis=None)]

    def draw(ax: Axes) -> None:
        ax.plot(ends, ends, color=MUTED, linewidth=1)
        ax.plot(means["x"], means["y"], "o-", color=BLUE)
        ax.set(xlabel="Mean prediction", ylabel=f"Mean {short(response)}")

    caption = "The rows in equal groups by their prediction. A model that is well calibrated lies on the grey line."
    return Panel(draw).chart("Calibration", caption, "Observed against predicted means.", 3.2)
