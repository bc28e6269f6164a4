"""The additive model: its terms ranked, each one's effect, and its pairs."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from modelsel.methods.additive.result import AdditiveResult, Axis, Shape
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.phrases import counted, listed
from modelsel.report import axes
from modelsel.report.axes import Axes
from modelsel.report.blocks import Block, Chart, Folded, Heading, Paragraph, Table
from modelsel.report.cells import in_natural_order, number, rounded
from modelsel.report.palette import BLUE, GREY, INK, MUTED, ORANGE, SERIES
from modelsel.report.sections.agreement import own_name

MOST_BARS = 15
OPEN_CURVES, MOST_CURVES = 6, 16
OPEN_PAIRS, MOST_PAIRS = 4, 10
MOST_LEVELS = 14
SHADES = 4
# An axis is stretched where three rows in four lie within this share of it, at one end.
CROWDED = 0.2
MOST_DOTS = 500
HEIGHT = 2.7


@dataclass(frozen=True)
class Units:
    """`change` turns an effect into the change that it makes to the prediction of an otherwise average row."""

    label: str
    change: Callable[[Floats], Floats]
    scale: str  # of the fit, where that is not the response's own

    @staticmethod
    def of(result: AdditiveResult) -> "Units":
        if not result.family.has_residuals:
            return Units(f"Change in {result.family.words.scale}", np.asarray, "")
        family, predicted = result.predictor.family, result.influences.predicted
        what = f"P({axes.short(family.levels[1], 12)})" if family.is_logistic else axes.short(own_name(result), 16)
        return Units(
            f"Change in {what if result.design.exposure is None else 'the rate'}",
            lambda effect: predicted(effect.ravel()).reshape(effect.shape) - predicted(np.zeros(1))[0],
            family.words.scale_of(result.response if result.predictor.back else ""),
        )


def evidence(result: AdditiveResult) -> list[Block]:
    units, shapes = Units.of(result), list(result.effects.values())
    singles, pairs = ([shape for shape in shapes if len(shape.axes) == count] for count in (1, 2))
    frame = result.table.set_axis(["Term", "Form", "Degrees of freedom", "Importance"], axis=1)
    remark = "A straight line has about one degree of freedom, and more mean more bends."
    table = Table(frame, "Every term's form and importance", 3, folded=True, remark=remark)
    blocks: list[Block] = [Paragraph(_account(result)), main_chart(result), table]
    if singles:
        charts = [_effect_chart(result, shape, units) for shape in singles[:MOST_CURVES]]
        blocks += [Heading("Each predictor's effect"), Paragraph(_reading(units)), *_some_folded(charts, OPEN_CURVES)]
        blocks.append(_values(singles[:MOST_CURVES], units))
    if pairs:
        text = "Where two predictors act together, the pair adds this to their separate effects."
        charts = [_pair_chart(shape, units) for shape in pairs[:MOST_PAIRS]]
        blocks += [
            Heading("Pairs"),
            Paragraph(text),
            *_some_folded(charts, OPEN_PAIRS),
            _values(pairs[:MOST_PAIRS], units),
        ]
    return blocks


def coefficients(result: AdditiveResult) -> list[Block]:
    """The charts stand in for them: a spline's coefficients mean little one at a time."""
    return []


def _account(result: AdditiveResult) -> str:
    unused = [name for name in result.summary.modelled.sample.encoder.term_names if name not in result.selected]
    text = (
        f"The model adds up an effect for each term, and spends {number(result.edf)} degrees of freedom in all. "
        "Restricted likelihood (REML) chose how far each effect may bend."
    )
    if unused:
        text += f" It found no use for {listed(unused)}."
    if (correlation := result.correlation) is not None:
        rows = "close in time" if result.summary.modelled.is_ordered else "of one group"
        text += f" Rows {rows} have errors correlated by {correlation:.2f}, and the smoothing allows for that."
    return text


def _reading(units: Units) -> str:
    text = (
        "Each chart shows how the prediction moves with one predictor, apart from any pair that it is in. Each has "
        "its own scale. The 95% bands are pointwise, and take the chosen terms and smoothness as given."
    )
    if units.scale:
        text += f" The effects add up on the scale of {units.scale}, so they are drawn for an otherwise average row."
    return text


def _some_folded(charts: list[Chart], shown: int) -> list[Block]:
    rest = charts[shown:]
    return [*charts[:shown], *([Folded(f"{counted(len(rest), 'smaller effect')}", rest)] if rest else [])]


def main_chart(result: AdditiveResult) -> Chart:
    used = result.table.query("importance > 0") if result.selected else result.table
    table = used.head(MOST_BARS)
    names, sizes = table["term"].tolist(), table["importance"].to_numpy()
    unit = axes.short(result.family.words.scale_of(result.response), 22)

    def draw(ax: Axes) -> None:
        places, is_pair = np.arange(len(names)), (table["form"] == "pair").to_numpy()
        for chosen, colour in ((~is_pair, BLUE), (is_pair, ORANGE)):
            axes.boxes(ax, 0, places[chosen] - 0.32, sizes[chosen], places[chosen] + 0.32, colour)
        axes.across(ax, names)
        ax.set(xlim=(0, 1.05 * sizes.max() or 1), xlabel=f"Importance, in {unit}")

    title = "The effects, ranked" if len(table) == len(used) else f"The {MOST_BARS} largest of {len(used):,} effects"
    caption = "Each term and each pair has an effect, whose importance is its standard deviation over the rows."
    caption += " Pairs are orange." if result.pairs else ""
    alt = "Bar chart of the terms' importance" + (f"; the largest is that of {names[0]}." if sizes.any() else ".")
    panel = axes.Panel(draw, left=axes.room_for(names), right=0.25)
    return panel.chart(title, caption, alt, max(0.8 + 0.19 * len(names), 1.8))


def _effect_chart(result: AdditiveResult, shape: Shape, units: Units) -> Chart:
    axis = shape.axes[0]
    effect, low, high = map(units.change, (shape.effect, *shape.band))
    counts = np.bincount(_points(axis), minlength=len(axis.grid))
    shown, (there, back) = _commonest(axis), _stretch(axis)
    levels = axes.told_apart([axis.levels[k] for k in shown], 16) if axis.levels else []
    names = [f"{level} ({count:,})" for level, count in zip(levels, counts[shown], strict=False)]

    def by_level(ax: Axes) -> None:
        places = np.arange(len(shown))
        ax.axvline(0, color=MUTED, linewidth=0.8)
        axes.strokes(ax, low[shown], places, high[shown], places, color=BLUE, linewidth=5, alpha=0.3)
        axes.dots(ax, effect[shown], places, alpha=1)
        axes.across(ax, names)
        ax.set(xlim=axes.padded(min(low[shown].min(), 0), max(high[shown].max(), 0)), xlabel=units.label)

    def along(ax: Axes) -> None:
        ax.axhline(0, color=MUTED, linewidth=0.8)
        ax.fill_between(axis.grid, low, high, color=BLUE, alpha=0.18, linewidth=0)
        ax.plot(axis.grid, effect, color=BLUE, marker="o" if axis.is_discrete else None)
        bottom, top = axes.padded(low.min(), high.max())
        limits = bottom - 0.14 * (top - bottom), top
        start, end = there(axis.grid[[0, -1]])
        heights, edges = np.histogram((there(axis.values) - start) / (end - start), 40, (0, 1))
        edges, tops = back(start + edges * (end - start)), (0.01 + 0.11 * heights / heights.max()) * (heights > 0)
        _spread_out(ax, axis, "x")
        axes.boxes(ax, edges[:-1], limits[0], edges[1:], limits[0] + tops * np.ptp(limits), GREY)
        ax.set(xlim=back(np.array(axes.padded(start, end, 0.02))), ylim=limits, ylabel=units.label)
        ax.set_xlabel(axes.short(axis.name, 40))

    least, most = (_place(axis, int(k)) for k in (effect.argmin(), effect.argmax()))
    span = f"The prediction is {number(np.ptp(effect))} higher at {most} than at {least}."
    alt = f"The effect of {axis.name} on {result.predictor.response}, with its 95% band. {span}"
    if axis.levels is None:
        return axes.Panel(along).chart(
            shape.name, f"{span} The grey bars show where the rows lie.{_stretch_remark(axis)}", alt, HEIGHT
        )
    which = f" These are the {MOST_LEVELS} commonest of {len(counts):,} levels." if len(shown) < len(counts) else ""
    panel = axes.Panel(by_level, left=axes.room_for(names))
    caption = f"{span} Each level's rows are counted in brackets.{which}"
    return panel.chart(shape.name, caption, alt, max(HEIGHT, 0.8 + 0.19 * len(names)))


def _place(axis: Axis, point: int) -> str:
    return axis.levels[point] if axis.levels else axes.tick_text(float(f"{axis.grid[point]:.4g}"))


def _pair_chart(shape: Shape, units: Units) -> Chart:
    (first, second), change = shape.axes, units.change(shape.effect)
    if first.is_discrete and (not second.is_discrete or len(first.grid) < len(second.grid)):
        first, second, change = second, first, change.T
    title = shape.name.replace(f"{shape.axes[0].name}:", f"{shape.axes[0].name} × ", 1)
    if second.is_discrete and first.levels is None and len(second.grid) <= len(SERIES):
        return _curve_for_each_level(first, second, change, units, title)
    return _map(first, second, change, title)


def _map(first: Axis, second: Axis, change: Floats, title: str) -> Chart:
    """Each shade is a constant multiple of the last, from where most rows lie up to the extreme."""
    near, names = _near_rows(first, second), axes.told_apart(second.levels or (), 14)
    top = float(np.abs(change[near]).max()) or 1.0
    least = np.clip(np.quantile(np.abs(change[_points(second), _points(first)]), 0.3), top / 100, top / 8)
    sizes = np.array([float(f"{size:.2g}") for size in np.geomspace(least, 1.05 * top, SHADES + 1)])
    edges, shades = np.append(-sizes[::-1], sizes), np.arange(-SHADES, SHADES + 1)
    looks = [(ORANGE if shade > 0 else BLUE, 0.19 * abs(shade)) if shade else (GREY, 0.15) for shade in shades]

    def draw(ax: Axes) -> None:
        across, up = _edges(first), _edges(second)
        for place, (colour, alpha) in enumerate(looks):
            bottom, outside = place / len(looks), {"transform": ax.transAxes, "clip_on": False}
            axes.boxes(ax, 1.03, bottom, 1.08, bottom + 1 / len(looks), colour, alpha=alpha, **outside)
            if first.is_discrete or second.is_discrete:
                j, i = np.nonzero((np.searchsorted(edges[1:-1], change) == place) & near)
                axes.boxes(ax, across[i], up[j], across[i + 1], up[j + 1], colour, alpha=alpha)
        for place, edge in enumerate(edges):
            ax.text(
                1.1, place / len(looks), rounded(edge, 2), transform=ax.transAxes, va="center", fontsize=8.5, color=INK
            )
        if not (first.is_discrete or second.is_discrete):
            ax.contourf(
                first.grid, second.grid, np.ma.array(change.clip(*edges[[0, -1]]), mask=~near), edges, colors=looks
            )
        _spread_out(ax, first, "x")
        _spread_out(ax, second, "y")
        if first.levels is None:
            rows = axes.some_rows(len(first.values))
            rows = rows[axes.spaced(len(rows), MOST_DOTS)]
            axes.dots(ax, first.values[rows], second.values[rows], INK, markersize=1.8, alpha=0.4)
        else:
            ax.set_xticks(first.grid, axes.told_apart(first.levels, max(44 // len(first.grid), 6)), parse_math=False)
        ax.grid(False)
        ax.set(xlim=across[[0, -1]], ylim=up[[0, -1]], xlabel=axes.short(first.name, 40))
        ax.set_ylabel(axes.short(second.name, 24))
        if second.levels:
            axes.name_rows(ax, second.levels, most=14)

    span = f"from {number(change[near].min())} to {number(change[near].max())}"
    caption = (
        f"Orange raises the prediction and blue lowers it, by the amounts in the key; the whole range is {span}. "
        f"Places with no rows nearby are blank.{_stretch_remark(first, second)}"
    )
    panel = axes.Panel(draw, left=axes.room_for(names) + 0.25 if names else 0.78, right=0.95, top=0.15)
    return panel.chart(title, caption, f"Map of the pair's effect, {span}.", max(3.1, 0.8 + 0.17 * len(names)))


def _stretch(axis: Axis) -> tuple[Callable[[Any], Any], Callable[[Any], Any]]:
    """To a scale that gives a skewed predictor's crowded end its room, and back."""
    low, high = axis.grid[[0, -1]]
    first, last = np.quantile(axis.values, [0.25, 0.75])
    if axis.is_discrete or min(last - low, high - first) > CROWDED * (high - low):
        return np.asarray, np.asarray
    origin, unit = (low, last - low) if last - low < high - first else (high, high - first)
    unit = max(unit / 3, (high - low) / 1000)
    return lambda x: np.arcsinh((x - origin) / unit), lambda place: origin + unit * np.sinh(place)


def _spread_out(ax: Axes, axis: Axis, side: str) -> None:
    there, back = _stretch(axis)
    if there is not np.asarray:
        getattr(ax, f"set_{side}scale")("function", functions=(there, back))
        places = back(np.linspace(there(axis.grid[0]), there(axis.grid[-1]), 5))
        digits = -np.floor(np.log10(np.abs(np.gradient(places)) / 3)).astype(int)
        ticks = [round(place, digit) for place, digit in zip(places.tolist(), digits.tolist(), strict=True)]
        getattr(ax, f"set_{side}ticks")(ticks, list(map(axes.tick_text, ticks)))


def _stretch_remark(*among: Axis) -> str:
    names = [axis.name for axis in among if _stretch(axis)[0] is not np.asarray]
    return f" The axis of {listed(names)} is stretched where most rows lie." if names else ""


def _values(shapes: list[Shape], units: Units) -> Table:
    """A number is given at its ends, quartiles and outer tenths; in a pair, at its median and outer tenths."""
    records, is_single = [], len(shapes[0].axes) == 1
    for shape in shapes:
        shares = [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1] if is_single else [0.1, 0.5, 0.9]
        points = [
            _commonest(a) if a.is_discrete else np.unique(np.quantile(_points(a), shares, method="nearest"))
            for a in shape.axes
        ]
        changes = list(map(units.change, (shape.effect, *shape.band) if is_single else [shape.effect]))
        for cell in product(*points):
            at = ", ".join(_place(axis, point) for axis, point in zip(shape.axes, cell, strict=True))
            records.append([shape.name, at, *(change[cell[::-1]] for change in changes)])
    frame = pd.DataFrame(records, columns=["Term", "At", units.label, "95% from", "95% to"][: len(records[0])])
    return Table(frame, "The curves' and levels' values" if is_single else "The pairs' values", 3, folded=True)


def _commonest(axis: Axis) -> Indices:
    shown = np.sort(np.argsort(-np.bincount(_points(axis), minlength=len(axis.grid)), kind="stable")[:MOST_LEVELS])
    return shown[in_natural_order([axis.levels[k] for k in shown])] if axis.levels else shown


def _points(axis: Axis) -> Indices:
    """Each row's nearest point of the grid."""
    return np.searchsorted((axis.grid[1:] + axis.grid[:-1]) / 2, axis.values)


def _curve_for_each_level(first: Axis, second: Axis, change: Floats, units: Units, title: str) -> Chart:
    near, labels = _near_rows(first, second), axes.told_apart([_place(second, k) for k in range(len(change))], 14)

    def draw(ax: Axes) -> None:
        ax.axhline(0, color=MUTED, linewidth=0.8)
        for curve, seen, label, colour in zip(change, near, labels, SERIES, strict=False):
            within = np.maximum.accumulate(seen) & np.maximum.accumulate(seen[::-1])[::-1]
            # The space keeps a level that starts with an underscore in the legend.
            marker = "o" if first.is_discrete else None
            ax.plot(first.grid[within], curve[within], color=colour, label=f" {label}", marker=marker)
        _spread_out(ax, first, "x")
        ax.set(xlim=_edges(first)[[0, -1]], xlabel=axes.short(first.name, 40), ylabel=units.label)

    caption = f"A curve for each value of {second.name}, as far as its rows reach.{_stretch_remark(first)}"
    panel = axes.Panel(draw, legend_rows=1 + (len(labels) > 3))
    return panel.chart(title, caption, f"Line plot of the pair's effect against {first.name}. {caption}", 3.1)


def _edges(axis: Axis) -> Floats:
    grid = axis.grid
    there, back = _stretch(axis)
    ends = there(grid[[0, -1]])
    margin = np.diff(grid).min() / 2 if axis.is_discrete else 0.01 * np.ptp(ends)
    return np.concatenate([[back(ends[0] - margin)], (grid[1:] + grid[:-1]) / 2, [back(ends[1] + margin)]])


def _near_rows(first: Axis, second: Axis) -> Mask:
    """For each point of the grid, whether some row is within a tenth of each continuous axis's range."""
    close = [
        np.abs(axis.grid[:, None] - axis.values[:20_000]) <= (0 if axis.is_discrete else 0.1 * np.ptp(axis.grid))
        for axis in (second, first)
    ]
    return close[0].astype(np.float32) @ close[1].T.astype(np.float32) > 0
