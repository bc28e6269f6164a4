"""How the predictors go with the response and with each other. All of it comes from the rows' summary."""

import numpy as np

from modelsel.design import Channels
from modelsel.phrases import counted
from modelsel.report import axes
from modelsel.report.axes import Axes
from modelsel.report.blocks import Chart
from modelsel.report.cells import fixed, number
from modelsel.report.palette import BLUE, GOLD, INK, MUTED
from modelsel.results.data_summary import Conditioning, DataSummary

HEIGHT = 3.2
MOST_NAMED = 11
# Belsley, Kuh and Welsch's bounds for moderate and for strong collinearity.
MODERATE, STRONG = 10, 30


def strongest(about: DataSummary) -> str:
    values, design = about.correlations, about.sample
    top = int(np.abs(values).argmax())
    name, response = design.encoder.column_names[top], about.response_label
    if len(values) == 1:
        return f"The correlation of {name} with {response} is {fixed(values[top], 2)}."
    return f"The column most correlated with {response} is {name} (r = {fixed(values[top], 2)})."


def collinearity(found: Conditioning) -> str:
    if found.width == 1 or not len(found.values):
        return ""
    which = "the standardised columns" if found.columns == found.width else f"{found.columns} evenly spaced columns"
    shares = np.cumsum(found.values**2) / np.sum(found.values**2)
    needed = int(np.searchsorted(shares, 0.99)) + 1
    carried = f"It takes {counted(needed, 'principal component')} to carry 99% of the variance of {which}."
    if found.width >= found.rows:
        return f"With {found.width:,} columns and {found.rows:,} rows, least squares has no one solution. {carried}"
    if len(found.values) < found.columns:
        return f"Some columns are exact combinations of others. {carried}"
    ratio = float(f"{found.values[0] / found.values[-1]:.2g}")
    if ratio < MODERATE:
        return f"The condition number of {which} is {number(ratio, 2)}, so they show little collinearity."
    strength = "moderate" if ratio < STRONG else "strong"
    return (
        f"The condition number of {which} is {number(ratio, 2)}. That is {strength} collinearity: some columns can "
        f"stand in for others, so single coefficients are less certain than predictions. {carried}"
    )


def charts(about: DataSummary, channels: Channels | None, conditioning: Conditioning) -> list[Chart]:
    if conditioning.width == 1:
        return []
    spectrum = [_singular_values(conditioning)] if conditioning.width > MOST_NAMED and len(conditioning.values) else []
    return [_along_channels(about, channels) if channels else _matrix(about), *spectrum]


def _along_channels(about: DataSummary, channels: Channels) -> Chart:
    def draw(ax: Axes) -> None:
        x = channels.positions
        ax.axhline(0, color=MUTED, linewidth=0.8)
        ax.plot(x, about.correlations, color=BLUE)
        ax.set(xlim=(x.min(), x.max()), xlabel=axes.short(channels.label, 40), ylabel="Correlation")

    caption = f"Each channel's correlation with {about.sample.response.label}, taken alone."
    return axes.Panel(draw, right=0.22).chart("Correlation with the response", caption, f"Line plot. {caption}", HEIGHT)


def _matrix(about: DataSummary) -> Chart:
    design, width = about.sample, about.totals.width
    columns = np.append(width, np.argsort(-np.abs(about.correlations), kind="stable")[: MOST_NAMED - 1])
    labels = [about.response_label, *(design.encoder.column_names[column] for column in columns[1:])]
    names = [f"{label} ({place + 1})" for place, label in enumerate(axes.told_apart(labels, 16))]

    def draw(ax: Axes) -> None:
        unit = about.unit_columns(columns)
        down, along = np.tril_indices(len(columns), -1)
        values = (unit.T @ unit)[down, along]
        shades = np.round(values * 5).astype(int)
        for shade in np.unique(shades):
            x, y, colour = along[shades == shade], down[shades == shade], BLUE if shade >= 0 else GOLD
            axes.boxes(ax, x - 0.48, y - 0.47, x + 0.48, y + 0.47, colour, alpha=0.03 + 0.1 * abs(shade))
        for x, y, value in zip(along, down, values, strict=True):
            text = fixed(value, 2).replace("0.", ".") if len(columns) > 8 else fixed(value, 2)
            ax.text(float(x), float(y), text, ha="center", va="center", color=INK, fontsize=8.5)
        axes.name_rows(ax, names)
        ax.set_xticks(range(len(columns) - 1), [f"({place + 1})" for place in range(len(columns) - 1)])
        ax.set(xlim=(-0.5, len(columns) - 1.5))
        ax.grid(False)
        ax.spines[:].set_visible(False)

    which = "the columns"
    if width >= MOST_NAMED:
        which = f"the {MOST_NAMED - 1} of {width:,} columns most correlated with it"
    caption = f"The response and {which}. Blue is positive and gold is negative."
    panel = axes.Panel(draw, left=axes.room_for(names) - 0.2, right=0.02, top=0.02)
    return panel.chart("Correlations", caption, f"Shaded table of correlations among {', '.join(labels)}.", HEIGHT)


def _singular_values(conditioning: Conditioning) -> Chart:
    values = conditioning.values / conditioning.values[0]

    def draw(ax: Axes) -> None:
        ax.plot(np.arange(1, len(values) + 1), values, color=BLUE, marker="o" if len(values) <= 40 else None)
        ax.set_yscale("log")
        ax.set(ylim=(min(values[-1] / 1.5, 0.1), 1.4), xlabel="Principal component", ylabel="Relative singular value")
        axes.plain_log_ticks(ax.yaxis)
        axes.whole_ticks(ax.xaxis)

    caption = "The spread of the standardised columns in each direction, on a log scale. A long fall is collinearity."
    alt = f"Singular values on a log scale, falling from 1 to {number(values[-1], 2)}."
    return axes.Panel(draw).chart("Conditioning", caption, alt, HEIGHT)
