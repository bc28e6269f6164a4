"""Stability: how often each term is chosen on resamples, and how far its coefficient moves."""

from typing import TYPE_CHECKING

import numpy as np

from modelsel.design import Channels
from modelsel.evaluation.stability import STABLE_SHARE, Stability
from modelsel.numerics.arrays import Indices
from modelsel.report import axes
from modelsel.report.axes import Axes
from modelsel.report.blocks import Block, Chart, Paragraph, Table
from modelsel.report.palette import BLUE, CHOSEN, GREY, MUTED
from modelsel.report.sections.model import STANDARDISED

if TYPE_CHECKING:
    from matplotlib.axis import Axis

MOST_ROWS = 18
NEIGHBOURS = 2
IN_MODEL, OUT_OF_MODEL = "Chosen on all rows", "Not chosen"
SPREAD = "The range of each standardised coefficient over the resamples, zeros included."


def model_of(result: Stability) -> None:
    return None


def evidence(result: Stability) -> list[Block]:
    channels = result.summary.modelled.spectrum
    text = (
        "The whole method, tuning included, was rerun on rows drawn with replacement. A term that is seldom chosen "
        "may be noise, or may have a correlated term that stands in for it."
    )
    headings = {"column": "Term", "frequency": "Share chosen", "coefficient": "On all rows", "median": "Median"}
    headings |= {"sd": "Standard deviation", "low": "5%", "high": "95%"}
    frame = result.table.sort_values("frequency", ascending=False, kind="stable")[list(headings)]
    remark = "Coefficients are in the data's units, and count as zero in a resample that left the term out."
    table = Table(frame.rename(columns=headings), "Each term over the resamples", 3, folded=True, remark=remark)
    spread = _spread_along(result, channels) if channels else _spread_by_term(result)
    return [Paragraph(text), main_chart(result), spread, table]


def main_chart(result: Stability) -> Chart:
    channels = result.summary.modelled.spectrum
    return _frequency_along(result, channels) if channels else _frequency_by_term(result)


def _percentages(axis: "Axis") -> None:
    axis.set_ticks([0, 0.2, 0.4, 0.6, 0.8, 1], ["0", "20%", "40%", "60%", "80%", "100%"])


def _frequency_along(result: Stability, channels: Channels) -> Chart:
    def draw(ax: Axes) -> None:
        x, shares = channels.positions, result.frequencies.to_numpy()
        chosen = result.frequencies.index.isin(result.selected)
        width = np.clip(200 / len(x), 0.6, 5)
        for rows, colour, label in ((~chosen & (shares > 0), GREY, OUT_OF_MODEL), (chosen, CHOSEN, IN_MODEL)):
            axes.strokes(ax, x[rows], 0, x[rows], shares[rows], color=colour, linewidth=width, label=label)
        bordered = np.pad(result.models, ((0, 0), (NEIGHBOURS, NEIGHBOURS)))
        near = np.lib.stride_tricks.sliding_window_view(bordered, 2 * NEIGHBOURS + 1, axis=1).any(axis=2)
        ax.plot(x, near.mean(axis=0), color=BLUE, linewidth=1.2, label="It or a neighbour")
        _percentages(ax.yaxis)
        ax.set(xlim=axes.padded(x.min(), x.max(), 0.02), ylim=(0, 1.04), ylabel="Share of resamples")
        ax.set_xlabel(axes.short(channels.label, 40))

    caption = (
        f"Bars are single channels. Neighbours stand in for each other, so the line shows how often any channel "
        f"within {NEIGHBOURS} places was chosen."
    )
    alt = "The share of resamples that chose each channel, drawn along the spectrum."
    return axes.Panel(draw, legend_rows=1).chart("How often each channel is chosen", caption, alt)


def _spread_along(result: Stability, channels: Channels) -> Chart:
    def draw(ax: Axes) -> None:
        x, scales, table = channels.positions, result.summary.modelled.spreads, result.table
        low, high, whole = (table[key].to_numpy() * scales for key in ("low", "high", "coefficient"))
        moved, used = low < high, np.flatnonzero(whole)
        look = {"color": BLUE, "lw": np.clip(200 / len(x), 0.6, 5), "alpha": 0.5, "label": "5% to 95%"}
        axes.strokes(ax, x[moved], low[moved], x[moved], high[moved], **look)
        used = used[axes.spaced(len(used), 500)]
        axes.dots(ax, x[used], whole[used], CHOSEN, markersize=4, alpha=1, label="On all rows")
        ax.axhline(0, color=MUTED, linewidth=0.8)
        ax.set(xlim=axes.padded(x.min(), x.max(), 0.02), xlabel=axes.short(channels.label, 40), ylabel=STANDARDISED)

    return axes.Panel(draw, legend_rows=1).chart("How far the coefficients move", SPREAD, f"{SPREAD} By channel.")


def _most_chosen(shares: np.ndarray) -> Indices:
    return np.argsort(-shares, kind="stable")[:MOST_ROWS]


def _height(result: Stability) -> float:
    return max(1.05 + 0.2 * min(len(result.table), MOST_ROWS), 2.2)


def _frequency_by_term(result: Stability) -> Chart:
    shares = result.frequencies.to_numpy()
    terms = _most_chosen(shares)
    names = [str(name) for name in result.frequencies.index[terms]]

    def draw(ax: Axes) -> None:
        places, chosen = np.arange(len(terms)), result.frequencies.index[terms].isin(result.selected)
        for rows, colour, label in ((chosen, CHOSEN, IN_MODEL), (~chosen, GREY, OUT_OF_MODEL)):
            axes.boxes(ax, 0, places[rows] - 0.32, shares[terms[rows]], places[rows] + 0.32, colour, label=label)
        ax.axvline(STABLE_SHARE, color=MUTED, linewidth=1, linestyle=":")
        axes.across(ax, names)
        _percentages(ax.xaxis)
        ax.set(xlim=(0, 1), xlabel="Share of resamples")

    caption = f"The dotted line is at {STABLE_SHARE:.0%}."
    if len(terms) < len(shares):
        caption += f" These are the {len(terms)} most chosen of {len(shares):,} terms."
    alt = f"Bar chart of the share of resamples that chose each term; {names[0]} leads with {shares.max():.0%}."
    panel = axes.Panel(draw, left=axes.room_for(names), right=0.25, legend_rows=1)
    return panel.chart("How often each term is chosen", caption, alt, _height(result))


def _spread_by_term(result: Stability) -> Chart:
    columns = _most_chosen(result.table["frequency"].to_numpy())
    table, scales = result.table.iloc[columns], result.summary.modelled.spreads[columns]
    names = table["column"].tolist()

    def draw(ax: Axes) -> None:
        places = np.arange(len(columns))
        ax.axvline(0, color=MUTED, linewidth=0.8)
        axes.strokes(ax, table["low"] * scales, places, table["high"] * scales, places, color=BLUE, label="5% to 95%")
        ax.plot(table["coefficient"] * scales, places, "o", color=CHOSEN, label="On all rows")
        axes.across(ax, names)
        ax.set_xlabel(STANDARDISED)

    panel = axes.Panel(draw, left=axes.room_for(names), right=0.25, legend_rows=1)
    return panel.chart("How far the coefficients move", SPREAD, f"{SPREAD} By term.", _height(result))
