"""The polynomial degree sweep: the fitted curves, and error and criteria against degree."""

from typing import Any

import numpy as np

from modelsel.methods.degree.result import DegreeResult
from modelsel.numerics.arrays import Floats
from modelsel.phrases import listed
from modelsel.report import axes
from modelsel.report.axes import Axes
from modelsel.report.blocks import Block, Chart, Paragraph, Table
from modelsel.report.cells import number
from modelsel.report.palette import BLUE, CHOSEN, GOLD, GREEN, INK, MUTED, PURPLE, RULE, SKY, TEST
from modelsel.report.sections.agreement import rows_remark
from modelsel.report.sections.tuning import HEADINGS, TUNING_REMARK, curve_caption, draw_errors, headed

CRITERIA = {"aic": (BLUE, "o"), "aicc": (GREEN, "s"), "bic": (PURPLE, "^"), "aic_fixed": (GOLD, "D")}
MOST_TILES = 12
POINTS_IN_A_TILE = 250


def evidence(result: DegreeResult) -> list[Block]:
    remark = TUNING_REMARK + (f" The fixed σ² is {number(result.sigma2, 6)}." if result.sigma2 is not None else "")
    table = Table(headed(result.table), "Error and criteria at each degree", 4, result.chosen, remark=remark)
    if len(result.degrees) == 1:
        return [main_chart(result), table]
    charts = [main_chart(result), _every_degree(result), _errors(result), _criteria(result)]
    return [Paragraph(_preferences(result)), *charts, table]


def _preferences(result: DegreeResult) -> str:
    table = result.table
    by_degree = {result.degrees[result.curve.lowest]: ["cross-validation"]}
    for key in CRITERIA:
        if key in table and table[key].notna().any():
            name = "the AIC with σ² fixed" if key == "aic_fixed" else HEADINGS[key]
            by_degree.setdefault(result.degrees[table[key].idxmin()], []).append(name)
    votes = "; ".join(f"degree {degree} by {listed(names)}" for degree, names in by_degree.items())
    simplest = result.degrees[result.curve.within_one_se]
    near = f" Degree {simplest} is within one standard error of the least cross-validated error."
    return f"The lowest score goes to {votes}.{near if result.curve.within_one_se < result.curve.lowest else ''}"


def _points(result: DegreeResult) -> list[tuple[Floats, Floats]]:
    """The training rows and then any held-out rows, thinned if they are many."""
    designs = [
        design for design in (result.summary.modelled.sample, result.summary.modelled.holdout) if design is not None
    ]
    return [(x[rows], y[rows]) for x, y in map(result.points, designs) for rows in [axes.some_rows(len(x))]]


def _limits(points: list[tuple[Floats, Floats]]) -> tuple[Floats, tuple[float, float]]:
    """A grid across the predictor, and the range to show of the response."""
    x, y = (np.concatenate(values) for values in zip(*points, strict=True))
    return np.linspace(x.min(), x.max(), 160), axes.padded(y.min(), y.max(), 0.1)


def main_chart(result: DegreeResult) -> Chart:
    def draw(ax: Axes) -> None:
        points = _points(result)
        grid, limits = _limits(points)
        axes.dots(ax, *points[0], label="Training rows")
        if len(points) > 1:
            crosses: dict[str, Any] = {"marker": "+", "markeredgewidth": 1.1, "markersize": 5.5, "alpha": 0.9}
            axes.dots(ax, *points[1], TEST, **crosses, label="Held-out rows")
        ax.plot(grid, result.curves(grid)[result.degree], color=CHOSEN, linewidth=2.2, label=f"Degree {result.degree}")
        ax.set(ylim=limits, xlabel=axes.short(result.swept, 40), ylabel=axes.short(result.response, 30))

    moved = result.family.words.points_remark
    adjusted = f" The other predictors are held at their means{moved}." if result.adjusted_for else ""
    if result.summary.modelled.sample.exposure is not None:
        adjusted += " Counts are scaled to a typical exposure."
    caption = f"The polynomial of degree {result.degree}, fitted to the training rows."
    caption += adjusted + rows_remark(result.summary.modelled, len(result.summary.modelled.sample))
    alt = f"Scatter plot of {result.response} against {result.swept}, with the curve of degree {result.degree}."
    return axes.Panel(draw, legend_rows=1).chart("The chosen curve", caption, alt)


def _every_degree(result: DegreeResult) -> Chart:
    degrees, chosen = result.degrees, result.chosen
    places = axes.spaced(len(degrees), MOST_TILES if len(degrees) <= MOST_TILES else MOST_TILES - 1, [chosen]).tolist()
    across = 2 if len(places) <= 4 else 3 if len(places) <= 9 else 4

    def draw(ax: Axes) -> None:
        """Small multiples on one set of axes, each in a unit square."""
        points = _points(result)
        grid, (low, high) = _limits(points)
        x, y = (values[axes.spaced(len(values), POINTS_IN_A_TILE)] for values in points[0])
        fitted = result.curves(grid).to_numpy()
        for tile, place in enumerate(places):
            left, bottom = 1.06 * (tile % across), -1.3 * (tile // across)
            colour = CHOSEN if place == chosen else INK
            axes.boxes(ax, left, bottom, left + 1, bottom + 1, RULE, alpha=0.45, zorder=0)
            spots = left + 0.04 + 0.92 * (np.concatenate([x, grid]) - grid[0]) / np.ptp(grid)
            axes.dots(ax, spots[: len(x)], bottom + (y - low) / (high - low), SKY, markersize=2.4)
            heights = (fitted[:, place] - low) / (high - low)
            inside = np.where((heights >= 0) & (heights <= 1), heights, np.nan)
            ax.plot(spots[len(x) :], bottom + inside, color=colour, linewidth=1.8 if place == chosen else 1.2)
            label = f"Degree {degrees[place]}" + (", chosen" if place == chosen and across < 4 else "")
            ax.text(left, bottom + 1.06, label, color=CHOSEN if place == chosen else MUTED, fontsize=9.5)
        ax.set(xlim=(0, 1.06 * across - 0.06), ylim=(-1.3 * ((len(places) - 1) // across), 1.22))
        ax.set_axis_off()
        ax.set_position((0.005, 0.03, 0.99, 0.96))

    caption = "Each fit over the training rows, on the axes of the figure before."
    if len(places) < len(degrees):
        caption += f" {len(places)} of the {len(degrees)} degrees are drawn."
    if len(result.summary.modelled.sample) > POINTS_IN_A_TILE:
        caption += f" Each shows {POINTS_IN_A_TILE} of the rows."
    return axes.Panel(draw).chart("Each degree's curve", caption, "A small scatter plot and curve for each degree.")


def _degree_axis(ax: Axes, result: DegreeResult) -> None:
    axes.whole_ticks(ax.xaxis)
    ax.set(xlim=(result.degrees[0] - 0.3, result.degrees[-1] + 0.3), xlabel="Degree")


def _errors(result: DegreeResult) -> Chart:

    def draw(ax: Axes) -> None:
        draw_errors(ax, np.array(result.degrees, float), result.curve, result.table, result.response, result.chosen)
        score = result.tuning_rmse * result.family.deviance_per_loss
        axes.mark_chosen(ax, result.degree, score, "Chosen")
        _degree_axis(ax, result)

    caption = curve_caption(result.curve, result.summary.modelled.scheme)
    if result.validation is not None:
        caption = f"The validation rows chose the degree. {caption}"
    alt = f"Training and tuning error against degree. Degree {result.degree} is chosen."
    return axes.Panel(draw, legend_rows=1).chart("Error against degree", caption, alt)


def _criteria(result: DegreeResult) -> Chart:
    scores = result.table.filter(list(CRITERIA)).dropna(axis="columns", how="all")
    excess = scores - scores.min()
    ceiling = 4 * max(float(excess.median().max()), 5)
    is_cut = len(excess) > 3 and bool((excess > ceiling).any(axis=None))

    def draw(ax: Axes) -> None:
        for key in excess:
            colour, marker = CRITERIA[key]
            ax.plot(result.degrees, excess[key], color=colour, marker=marker, lw=1.3, label=HEADINGS[key])
        axes.mark_chosen(ax, result.degree, label="Chosen")
        ax.set_ylabel("Criterion less its least value")
        if is_cut:
            ax.set_ylim(-0.05 * ceiling, ceiling)
        _degree_axis(ax, result)

    caption = "Each criterion prefers the degree at which it touches zero; a difference under about 2 means little."
    if is_cut:
        caption += " The worst degrees run off the top."
    alt = "Information criteria against degree, each less its own least value."
    return axes.Panel(draw, legend_rows=1).chart("Criteria against degree", caption, alt)
