"""How the predictors go with the response and with each other. All of it comes from the rows' summary."""

from dataclasses import dataclass

import numpy as np

from modelsel.design import Channels
from modelsel.numerics.arrays import Floats, Indices
from modelsel.numerics.linear.summary import RowSummary, summarise
from modelsel.phrases import counted
from modelsel.report import axes
from modelsel.report.axes import Axes
from modelsel.report.blocks import Chart
from modelsel.report.cells import fixed, number
from modelsel.report.palette import BLUE, GOLD, INK, MUTED
from modelsel.study import Study, idle_indicators

HEIGHT = 3.2
MOST_NAMED = 11
# Multiplications that the singular values may cost; past this, they are taken from a subset of the columns.
MOST_WORK = 1e9
# Belsley, Kuh and Welsch's bounds for moderate and for strong collinearity.
MODERATE, STRONG = 10, 30


def _totals(study: Study) -> RowSummary:
    """With an exposure, of the rate, and weighted by that."""
    design = study.design
    if (exposure := design.exposure) is None:
        return study.totals
    return summarise(design.x, design.y / exposure, design.outcomes().weights * exposure)


def response_label(study: Study) -> str:
    return "the rate of " * (study.design.exposure is not None) + study.design.response.label


def _unit_columns(study: Study, columns: Indices) -> Floats:
    totals = _totals(study)
    return totals.root[:, columns] / np.where(totals.norms > 0, totals.norms, np.inf)[columns]


def with_response(study: Study) -> Floats:
    totals = _totals(study)
    norms = np.where(totals.norms > 0, totals.norms, np.inf)
    return np.asarray((totals.root[:, -1] / norms[-1]) @ totals.root[:, :-1] / norms[:-1])


def strongest(study: Study) -> str:
    values, design = with_response(study), study.design
    top = int(np.abs(values).argmax())
    name, response = design.encoder.column_names[top], response_label(study)
    if len(values) == 1:
        return f"The correlation of {name} with {response} is {fixed(values[top], 2)}."
    return f"The column most correlated with {response} is {name} (r = {fixed(values[top], 2)})."


@dataclass(frozen=True, eq=False)
class Conditioning:
    """The singular values, above rounding, of `columns` of the `width` standardised columns."""

    values: Floats
    columns: int
    width: int
    rows: int

    @staticmethod
    def of(study: Study) -> "Conditioning":
        totals = study.totals
        encoder = study.design.encoder
        used = np.flatnonzero(~np.isin(encoder.column_names, idle_indicators(encoder)))
        height, width = len(totals.root), len(used)
        cheap = min(height, width) * height * width <= MOST_WORK
        columns = used[axes.spaced(width, width if cheap else 500)]
        values = np.linalg.svd(_unit_columns(study, columns), compute_uv=False)
        return Conditioning(values[values > 1e-11 * values[0]], len(columns), width, totals.count)

    @property
    def sentence(self) -> str:
        if self.width == 1 or not len(self.values):
            return ""
        which = "the standardised columns" if self.columns == self.width else f"{self.columns} evenly spaced columns"
        shares = np.cumsum(self.values**2) / np.sum(self.values**2)
        needed = int(np.searchsorted(shares, 0.99)) + 1
        carried = f"It takes {counted(needed, 'principal component')} to carry 99% of the variance of {which}."
        if self.width >= self.rows:
            return f"With {self.width:,} columns and {self.rows:,} rows, least squares has no one solution. {carried}"
        if len(self.values) < self.columns:
            return f"Some columns are exact combinations of others. {carried}"
        ratio = float(f"{self.values[0] / self.values[-1]:.2g}")
        if ratio < MODERATE:
            return f"The condition number of {which} is {number(ratio, 2)}, so they show little collinearity."
        strength = "moderate" if ratio < STRONG else "strong"
        return (
            f"The condition number of {which} is {number(ratio, 2)}. That is {strength} collinearity: some columns can "
            f"stand in for others, so single coefficients are less certain than predictions. {carried}"
        )


def charts(study: Study, channels: Channels | None, conditioning: Conditioning) -> list[Chart]:
    if conditioning.width == 1:
        return []
    spectrum = [_singular_values(conditioning)] if conditioning.width > MOST_NAMED and len(conditioning.values) else []
    return [_along_channels(study, channels) if channels else _matrix(study), *spectrum]


def _along_channels(study: Study, channels: Channels) -> Chart:
    def draw(ax: Axes) -> None:
        x = channels.positions
        ax.axhline(0, color=MUTED, linewidth=0.8)
        ax.plot(x, with_response(study), color=BLUE)
        ax.set(xlim=(x.min(), x.max()), xlabel=axes.short(channels.label, 40), ylabel="Correlation")

    caption = f"Each channel's correlation with {study.design.response.label}, taken alone."
    return axes.Panel(draw, right=0.22).chart("Correlation with the response", caption, f"Line plot. {caption}", HEIGHT)


def _matrix(study: Study) -> Chart:
    design, width = study.design, study.totals.width
    columns = np.append(width, np.argsort(-np.abs(with_response(study)), kind="stable")[: MOST_NAMED - 1])
    labels = [response_label(study), *(design.encoder.column_names[column] for column in columns[1:])]
    names = [f"{label} ({place + 1})" for place, label in enumerate(axes.told_apart(labels, 16))]

    def draw(ax: Axes) -> None:
        unit = _unit_columns(study, columns)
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
