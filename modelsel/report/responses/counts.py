"""Whether a count model's distribution suits the rows: its deviance and dispersion, and a rootogram."""

from typing import Any

import numpy as np

from modelsel.numerics.arrays import Floats
from modelsel.report.axes import Axes, Panel, boxes, padded, short, spaced, whole_ticks
from modelsel.report.blocks import Block, Chart, Facts
from modelsel.report.cells import number
from modelsel.report.palette import CHOSEN, INK, SKY
from modelsel.report.responses import numbers
from modelsel.report.sections.agreement import HEIGHT, sample_remark
from modelsel.results import Result

MOST_BARS = 40
# Expected frequencies are averaged over at most this many of the fitted means, evenly spaced by size.
MOST_MEANS = 2000


sentence, in_brief, figures, picture = numbers.sentence, numbers.in_brief, numbers.figures, numbers.picture


def checks(result: Result[Any]) -> list[Block]:
    family, design, estimate = result.distribution, result.design, result.estimate
    dispersion = family.dispersion(design.outcomes(), result.fitted, estimate.rank if estimate else 1)
    entries = [("Dispersion", number(dispersion), "Pearson's; near 1 if the variance is right")]
    if estimate:
        freedom = len(design) - estimate.rank
        entries.insert(0, ("Residual deviance", number(estimate.deviance, 4), f"on {freedom:,} degrees of freedom"))
    if (theta := family.shape.get("theta", 0)) > 1000 * design.y.mean():
        entries.append(("Theta", "≈ ∞", "the counts vary no more than Poisson's"))
    elif theta:
        entries.append(("Theta", number(theta), "the variance is mean + mean²/theta"))
    return [Facts(entries), _rootogram(result)]


def frequencies(result: Result[Any]) -> tuple[Floats, Floats, Floats]:
    """The first count of each of some equally wide bins, and how many rows are observed and expected in each."""
    y, means = result.design.y, np.sort(result.diagnostics.fitted)
    low, high = np.quantile(y, [0.005, 0.995], method="nearest")
    low = 0 if low < MOST_BARS / 2 else low
    width = np.ceil((high - low + 2) / MOST_BARS)
    edges = np.arange(low, high + 2 * width + 1, width)
    below = result.distribution.cdf(np.maximum(edges - 1, 0)[:, None], means[spaced(len(y), MOST_MEANS)])
    return edges[:-1], np.histogram(y, edges - 0.5)[0] * 1.0, len(y) * np.diff(below.mean(axis=1) * (edges > 0))


def _rootogram(result: Result[Any]) -> Chart:
    firsts, observed, expected = frequencies(result)
    width = firsts[1] - firsts[0]

    def draw(ax: Axes) -> None:
        x, tops = firsts + (width - 1) / 2, np.sqrt(np.maximum(expected, 0))
        bottoms = tops - np.sqrt(observed)
        boxes(ax, x - 0.42 * width, bottoms, x + 0.42 * width, tops, SKY, alpha=0.6, label="Observed")
        ax.plot(x, tops, "o-", color=CHOSEN, markersize=3.5, label="Expected")
        ax.axhline(0, color=INK, linewidth=1)
        whole_ticks(ax.xaxis)
        ax.set(xlim=(x[0] - width, x[-1] + width), ylim=padded(min(bottoms.min(), 0), tops.max()))
        ax.set(xlabel=short(result.response, 40), ylabel="√(number of rows)")

    caption = (
        "Each bar hangs from the frequency that the model expects. One that passes below zero is a count that occurs "
        "more often than the model allows; one that stops short, less often."
    )
    caption += f" A bar covers {width:,.0f} counts." if width > 1 else ""
    alt = f"Hanging rootogram of observed against expected frequencies of {result.response}."
    return Panel(draw, legend_rows=1).chart("Rootogram", caption + sample_remark(result.summary.modelled), alt, HEIGHT)
