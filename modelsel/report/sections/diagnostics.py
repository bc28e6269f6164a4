"""Diagnostics of the chosen model."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from modelsel.numerics.arrays import Floats, Indices
from modelsel.phrases import listed
from modelsel.report.axes import MOST_POINTS, Axes, Panel, dots, padded, short, some_rows, spaced
from modelsel.report.blocks import Block, Chart, Note, Paragraph, Table
from modelsel.report.palette import GREY, INK, MUTED, ORANGE
from modelsel.report.responses import response_of
from modelsel.report.sections.agreement import HEIGHT, rows_remark, sample_remark
from modelsel.report.sections.concerns import LEVEL, concerns_about, p_text
from modelsel.results import Result
from modelsel.tables import row_names

NAMED_ROWS = 3
LISTED_ROWS = 10


def blocks(result: Result[Any], predictions: list[Chart]) -> list[Block]:
    family = result.family
    judged = response_of(result).checks(result)
    if not result.has_coefficients:
        opening = Paragraph("Residual checks need a linear model, and this regressor is not one of ours.")
        return [opening, *judged, *predictions]
    if not family.has_residuals:
        return [*judged, *predictions]
    found = result.diagnostics
    if found.is_perfect:
        perfect = "The fit is perfect: its residuals are only rounding, so they are not checked."
        return [Paragraph(perfect), *predictions]
    # The intercept-only model has one fitted value, against which nothing can be plotted.
    varies = np.ptp(found.fitted) > 1e-9 * np.ptp(found.residuals)
    has_leverage = varies and found.leverage is not None
    charts = [
        *predictions,
        *([_residuals(result)] if varies else []),
        *([_scale_location(result)] if varies and found.are_differences else []),
        # Whatever the model, a yes/no response's are near normal.
        *([] if family.is_logistic else [_quantiles(result)]),
        *([_leverage(result)] if has_leverage else []),
    ]
    concerns = [Note(concern.sentence) for concern in concerns_about(result)]
    checked = family.words.residual_remark + _checks_passed(result) + sample_remark(result.summary.modelled)
    return [*judged, Paragraph(checked), *concerns, *charts, _notable_rows(result)]


def _residual_name(result: Result[Any]) -> str:
    return result.family.words.standardised_residual


def _checks_passed(result: Result[Any]) -> str:
    found = result.diagnostics
    checks = {"curvature": found.linearity_p, "uneven scatter": found.constant_variance_p}
    checks["departure from normality"] = found.normality_p
    made = {name: p for name, p in checks.items() if p is not None and np.isfinite(p)}
    passed = [f"{name} ({p_text(p)})" for name, p in made.items() if p >= LEVEL]
    if not made:
        opening = "These rows and this model leave no room to test the residuals; judge them from the plots."
    elif passed:
        opening = f"At the {LEVEL:.0%} level the residuals show no {listed(passed).replace(') and ', ') or ')}."
    else:
        opening = f"The residuals were tested for {listed(list(made))}, at the {LEVEL:.0%} level."
    if found.leverage is None and result.selected:
        return f"{opening} Leverage is left out, since it says little of a model with so many coefficients."
    return opening


def _largest(values: Floats, count: int = NAMED_ROWS) -> Indices:
    top = np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
    return top[np.lexsort((top, -values[top]))]


def _misses(result: Result[Any], residuals: Floats) -> Floats:
    """A yes/no row's quantile residual is partly random, and can be large where it was predicted rightly."""
    is_yes_no = not result.diagnostics.are_differences and np.isin(result.design.y, (0, 1)).all()
    return np.abs(result.design.y - result.diagnostics.fitted if is_yes_no else residuals)


def _scatter(ax: Axes, result: Result[Any], x: Floats, y: Floats, named: Indices, shown: Indices | None = None) -> None:
    """The rows as dots, with the `named` ones labelled wherever that covers no other label."""
    shown = some_rows(len(x), named) if shown is None else shown
    dots(ax, x[shown], y[shown])
    (left, right), (low, high) = padded(x[shown].min(), x[shown].max()), padded(y[shown].min(), y[shown].max(), 0.08)
    ax.set(xlim=(left, right), ylim=(low, high))
    taken: list[tuple[float, float, float]] = []
    for row, name in zip(named, row_names(result.design.table, named), strict=True):
        across, up = (x[row] - left) / (right - left), (y[row] - low) / (high - low)
        width = 0.02 + 0.017 * len(short(name))
        for side in (1, -1) if across < 0.6 else (-1, 1):
            start, end = sorted((across, across + side * width))
            if start >= 0 and end <= 1.02 and all(abs(up - v) > 0.06 or end < a or start > b for a, b, v in taken):
                taken.append((start, end, up))
                look: dict[str, Any] = {"va": "center", "ha": "left" if side > 0 else "right", "fontsize": 8.5}
                ax.text(across + 0.016 * side, up, short(name), transform=ax.transAxes, color=INK, **look)
                break


def _against_fitted(result: Result[Any], y: Floats, ylabel: str, ax: Axes) -> None:
    """With medians in bins of equal count, which follow the bulk and ignore outliers."""
    x = result.diagnostics.fitted
    what = result.family.words.fitted_of(short(result.response, 30))
    _scatter(ax, result, x, y, _largest(_misses(result, y)))
    ax.set(xlabel=f"Fitted {what}", ylabel=ylabel)
    if (bins := min(len(x) // 12, 12)) >= 3:
        groups = np.array_split(np.argsort(x, kind="stable"), bins)
        ax.plot([np.median(x[g]) for g in groups], [np.median(y[g]) for g in groups], color=ORANGE)


def _chart(result: Result[Any], panel: Panel, title: str, caption: str, alt: str) -> Chart:
    return panel.chart(
        title, caption + rows_remark(result.summary.modelled, len(result.diagnostics.fitted)), alt, HEIGHT
    )


def _trend_remark(result: Result[Any]) -> str:
    return " The orange line joins local medians." if len(result.diagnostics.fitted) >= 36 else ""


def _residuals(result: Result[Any]) -> Chart:
    def draw(ax: Axes) -> None:
        ax.axhline(0, color=MUTED, linewidth=1)
        _against_fitted(result, result.diagnostics.residuals, result.family.words.residual, ax)

    caption = "A sound model leaves a level band about zero." + _trend_remark(result)
    return _chart(result, Panel(draw), "Residuals", caption, "Scatter plot of residuals against fitted values.")


def _scale_location(result: Result[Any]) -> Chart:
    sizes = np.sqrt(np.abs(result.diagnostics.standardised))
    draw = partial(_against_fitted, result, sizes, "√|standardised residual|")
    caption = "A rise or fall means that the errors' size depends on the fitted value." + _trend_remark(result)
    alt = "Scatter plot of the root of each standardised residual's size against its fitted value."
    return _chart(result, Panel(draw), "Scale and location", caption, alt)


def _quantiles(result: Result[Any]) -> Chart:
    def draw(ax: Axes) -> None:
        values = result.diagnostics.standardised
        count, order = len(values), np.argsort(values, kind="stable")
        expected = np.empty(count)
        expected[order] = ndtri((np.arange(count) + 0.5) / count)
        tails = [*range(min(50, count)), *range(max(count - 50, 0), count)]
        ax.plot(expected[order[[0, -1]]], expected[order[[0, -1]]], color=MUTED, linewidth=1)
        _scatter(ax, result, expected, values, _largest(np.abs(values)), order[spaced(count, MOST_POINTS, tails)])
        ax.set(xlabel="Normal quantile", ylabel=_residual_name(result))

    caption = "Normal residuals follow the line; heavy tails bend away from it at the ends."
    return _chart(result, Panel(draw), "Normal Q–Q", caption, "Sorted residuals against normal quantiles.")


def _leverage(result: Result[Any]) -> Chart:
    found = result.diagnostics
    leverage, cooks = np.asarray(found.leverage), np.asarray(found.cooks_distance)
    has_contour = found.are_differences

    def draw(ax: Axes) -> None:
        _scatter(ax, result, leverage, found.standardised, _largest(cooks))
        ax.set(xlabel="Leverage", ylabel=_residual_name(result))
        if not has_contour:
            return
        grid = np.linspace(1e-4, min(ax.get_xlim()[1], 1), 60)
        contour = np.sqrt(leverage.sum() * (1 - grid) / grid)
        for sign in (1, -1):
            ax.plot(grid, sign * contour, color=GREY, linewidth=1.1, linestyle="--")

    caption = "Rows far to the right and far from zero pull the fit."
    caption += " A dashed curve, if in view, is Cook's distance 1." if has_contour else ""
    if not result.estimate:
        caption += " Leverage is that of an unpenalised fit to the same columns, which bounds a shrunken one's."
    return _chart(result, Panel(draw), "Leverage", caption, "Scatter plot of residuals against leverage.")


def _notable_rows(result: Result[Any]) -> Table:
    found, design = result.diagnostics, result.design
    by_influence = found.cooks_distance is not None
    rows = _largest(
        np.asarray(found.cooks_distance) if by_influence else _misses(result, found.standardised), LISTED_ROWS
    )
    columns = {
        "Observed": design.y,
        "Fitted": found.fitted,
        _residual_name(result): found.standardised,
        "Leverage": found.leverage,
        "Cook's distance": found.cooks_distance,
    }
    values = {name: column[rows] for name, column in columns.items() if column is not None}
    frame = pd.DataFrame({"Row": row_names(design.table, rows)} | values)
    caption = "The most influential rows" if by_influence else "The rows farthest from the fit"
    return Table(frame, caption, digits=3, folded=True, remark="A file's line or row number counts its header.")
