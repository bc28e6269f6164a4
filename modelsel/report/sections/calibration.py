"""What the methods for spectra share: curves along the channels, the figures of merit, and outlying rows."""

import numpy as np
import pandas as pd

from modelsel.design import Channels
from modelsel.methods.calibration import LEVEL, Distances
from modelsel.methods.components import ComponentsResult
from modelsel.methods.spectral.result import SpectralResult
from modelsel.numerics.arrays import Floats
from modelsel.phrases import counted, listed
from modelsel.report import axes
from modelsel.report.axes import Axes
from modelsel.report.blocks import PANEL, Block, Chart, Facts, Paragraph, Table
from modelsel.report.cells import number
from modelsel.report.palette import BLUE, CHOSEN, GOLD, GREY, MUTED
from modelsel.tables import row_names

Calibrated = ComponentsResult | SpectralResult
MOST_SPECTRA = 40
MOST_CHANNELS = 400
MOST_PEAKS = 4


def spectra_chart(
    title: str, remark: str, channels: Channels, spectra: Floats, y: pd.Series, height: float = PANEL[1]
) -> Chart:
    rows = np.argsort(y.to_numpy(), kind="stable")[axes.spaced(len(y), MOST_SPECTRA)]

    def draw(ax: Axes) -> None:
        columns = axes.spaced(len(channels.positions), MOST_CHANNELS)
        x, response = channels.positions[columns], axes.short(str(y.name), 12)
        thirds = (BLUE, f"Low {response}"), (GREY, "Middle"), (GOLD, f"High {response}")
        for third, (colour, label) in zip(np.array_split(rows, 3), thirds, strict=True):
            axes.curves(ax, x, spectra[np.ix_(third, columns)], colour, alpha=0.8, linewidths=0.8, label=label)
        ax.autoscale_view()
        ax.set(xlim=x[[0, -1]], xlabel=axes.short(channels.label, 40), ylabel="Value")

    which = f"{len(rows)} rows, spread evenly over the response's ranks," if len(rows) < len(y) else "The rows,"
    caption = f"{which} coloured by their third of {y.name}.{remark}"
    alt = f"{title}: {len(rows)} rows drawn as curves across {len(channels.positions):,} channels."
    return axes.Panel(draw, right=0.22, legend_rows=1).chart(title, caption, alt, height)


def along_channels(title: str, meaning: str, channels: Channels, values: Floats, label: str, level: float) -> Chart:
    """A value for each channel, about a line at `level`, with its highest peaks named."""
    x, sizes, peaks = channels.positions, np.abs(values), list[int]()
    for place in np.argsort(-sizes, kind="stable"):
        if len(peaks) == MOST_PEAKS or sizes[place] <= max(level, sizes.max() / 3):
            break
        if sizes[place] == sizes[max(place - len(x) // 20, 0) : place + len(x) // 20 + 1].max():
            peaks.append(place)
    named = f" It is largest at {listed([channels.names[place] for place in peaks])}." if peaks else ""

    def draw(ax: Axes) -> None:
        ax.axhline(level, color=MUTED, linewidth=0.8)
        ax.plot(x, values, color=BLUE, linewidth=1.4 if len(x) <= MOST_CHANNELS else 0.7)
        axes.dots(ax, x[peaks], values[peaks], CHOSEN, alpha=1, clip_on=False)
        ax.set(xlim=x[[0, -1]], xlabel=axes.short(channels.label, 40), ylabel=label)

    return axes.Panel(draw, right=0.22).chart(title, meaning + named, f"{label} along the spectrum.{named}")


def figures(result: Calibrated) -> list[Block]:
    checks, held_out = result.checks, result.test
    if not np.isfinite(checks["rmsecv"]):
        return []
    rmsep = ("–", "needs held-out rows") if held_out is None else (number(checks["rmsep"]), f"on {held_out.scheme}")
    entries = [
        ("RMSECV", number(checks["rmsecv"]), "tuned afresh in each fold"),
        ("RMSEP", *rmsep),
        ("Bias", number(checks["bias"], 2), f"mean of predicted less observed, {'held out' if held_out else 'by CV'}"),
        ("RPD", number(checks["rpd"]), f"standard deviation over {'RMSEP' if held_out else 'RMSECV'}"),
    ]
    return [Facts(entries)]


def outliers(result: Calibrated) -> list[Block]:
    if (found := result.distances) is None:
        return []
    table, beyond = result.design.table, np.flatnonzero(found.outlying)
    beyond = beyond[np.argsort(-np.maximum(found.t2 / found.t2_limit, found.q / found.q_limit)[beyond], kind="stable")]
    names = row_names(table, beyond.tolist())
    count = f"{len(beyond):,} of the {len(table):,} rows" if len(beyond) else "No row"
    sentence = (
        f"{count} {'lie' if len(beyond) > 1 else 'lies'} beyond a {LEVEL:.0%} limit of T² or Q, where chance would put "
        f"about {2 * (1 - LEVEL) * len(table):.0f}."
        + (f" Check the farthest first: {listed(names[:3])}." if names else "")
    )
    frame = pd.DataFrame({"Row": names, "T²": found.t2[beyond], "Q": found.q[beyond]})
    remark = f"The limits are {number(found.t2_limit)} and {number(found.q_limit)}. These rows stay in the fit."
    listing = [Table(frame, "Rows beyond a limit", 3, folded=True, remark=remark)] if names else []
    return [_distances_chart(found), Paragraph(sentence), *listing]


def _distances_chart(found: Distances) -> Chart:
    def draw(ax: Axes) -> None:
        shown = axes.some_rows(len(found.q))
        t2, q, outlying = found.t2[shown], found.q[shown], found.outlying[shown]
        axes.dots(ax, t2[~outlying], q[~outlying])
        axes.dots(ax, t2[outlying], q[outlying], CHOSEN, alpha=0.9, markersize=4.5)
        ax.axvline(found.t2_limit, color=MUTED, linewidth=0.9, linestyle="--")
        ax.axhline(found.q_limit, color=MUTED, linewidth=0.9, linestyle="--")
        ax.set(xlim=(0, 1.08 * max(t2.max(), found.t2_limit)), ylim=(0, 1.08 * max(q.max(), found.q_limit)))
        ax.set(xlabel="Hotelling's T²", ylabel="Q")

    caption = (
        f"T² is how far out a row lies along {counted(found.components, 'component')}: a high one is an extreme. "
        f"Q is its squared distance off them: a high one has something that the others lack. Dashes are {LEVEL:.0%} "
        "limits."
    )
    alt = f"T² against Q for each row; {found.outlying.sum():,} lie beyond a limit."
    return axes.Panel(draw).chart("Outlying rows: T² against Q", caption, alt)
