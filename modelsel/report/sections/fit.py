"""A stated model: its coefficients with intervals, tests of whole terms, and variance inflation."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from modelsel.errors import InputError
from modelsel.methods.stated.fit import FitResult
from modelsel.methods.stated.shapes import is_curved, shaped_columns
from modelsel.phrases import listed
from modelsel.report import axes
from modelsel.report.axes import Axes
from modelsel.report.blocks import Block, Chart, Paragraph, Table
from modelsel.report.cells import number
from modelsel.report.palette import BLUE, CHOSEN, MUTED
from modelsel.report.sections import model, shapes
from modelsel.results import Result
from modelsel.results.result import spline_columns

MOST_CURVES = 8
MOST_DRAWN = 25
LONGEST_OPEN_TABLE = 40
# The usual limit of 10 on a single column's VIF.
INFLATED = 10**0.5


def interval_chart(
    names: Sequence[str], table: pd.DataFrame, label: str, title: str, caption: str, marked: int | None = None
) -> Chart:
    """A dot at each row's `estimate`, and a stroke from its `low` to its `high`."""
    places, ends = np.arange(len(table)), np.append(table[["estimate", "low", "high"]].to_numpy(), 0)

    def draw(ax: Axes) -> None:
        ax.axvline(0, color=MUTED, linewidth=1)
        for rows, colour in ((places != marked, BLUE), (places == marked, CHOSEN)):
            own, y = table[rows], places[rows]
            axes.strokes(ax, own["low"], y, own["high"], y, color=colour, linewidth=1.7)
            ax.plot(own["estimate"], y, "o", color=colour, markersize=6, zorder=3)
        axes.across(ax, names, marked)
        ax.set(xlim=axes.padded(np.nanmin(ends), np.nanmax(ends)), xlabel=label)

    alt = f"Estimates with 95% intervals for {listed(names) or 'no term'}."
    panel = axes.Panel(draw, left=axes.room_for(names), right=0.25)
    return panel.chart(title, caption, alt, max(0.9 + 0.26 * len(names), 1.9))


def scale_of(result: Result[Any]) -> str:
    return f"Change in {result.family.words.scale_of(axes.short(result.response))}"


def page_title(result: FitResult) -> str:
    return f"A model of {result.response}"


def main_chart(result: FitResult) -> Chart:
    """Coefficients cannot show a curve or an interaction."""
    columns = shaped_columns(result)
    curved = [name for name in columns if is_curved(result.design.encoder, name) or len(columns) == 1]
    return shapes.chart(result, curved[0]) if curved else _coefficient_chart(result)


def effect_chart(result: Any, column: str) -> Chart:
    if not isinstance(result, FitResult):
        raise InputError("A column's effect is drawn for the result of fit.")
    if column not in (columns := shaped_columns(result)):
        raise InputError(f"There is no curve for {column!r}. There is one for: {listed(columns) or 'no column'}.")
    return shapes.chart(result, column)


def _coefficient_chart(result: FitResult) -> Chart:
    design = result.summary.modelled.sample
    table = result.inference.copy()
    scales = np.where(np.isin(design.x, (0, 1)).all(axis=0), 1, result.summary.modelled.spreads)
    scales = table["term"].map(dict(zip(design.encoder.column_names, scales, strict=True)))
    table[["estimate", "low", "high"]] = table[["estimate", "low", "high"]].mul(scales, axis=0)
    table = table[~table["term"].isin(spline_columns(result))]
    table = table.assign(term=model.term_labels(table)).dropna(subset="estimate")
    shown = table.loc[table["estimate"].abs().nlargest(MOST_DRAWN).index.sort_values()]
    caption = (
        "Each coefficient for one standard deviation of its column, or from 0 to 1 for a level or a yes/no column, "
        "with its 95% interval. An interval that crosses zero leaves the direction open."
    )
    title = "Coefficients" if len(shown) == len(table) else f"The {MOST_DRAWN} largest of {len(table):,} coefficients"
    return interval_chart(shown["term"].tolist(), shown, scale_of(result), title, caption)


def coefficients(result: FitResult) -> list[Block]:
    table = result.inference
    remark = f"{model.coding(result)} {model.errors_sentence(result.standard_errors)}"
    if table[["estimate", "se"]].isna().any(axis=None):
        remark += " A dash marks what these rows cannot give, as for an aliased column or a level with one row."
    table = result.by_curve
    remark += " A spline has one test, and its curve is drawn below." * bool(spline_columns(result))
    frame = pd.DataFrame({"Term": model.term_labels(table), **model.estimate_columns(table, result)})
    columns = sorted(shaped_columns(result), key=lambda name: not is_curved(result.design.encoder, name))
    has_plain = len(set(result.design.encoder.column_names) - spline_columns(result).keys()) > 1
    return [
        Table(frame, "Coefficients with 95% intervals", folded=len(frame) > LONGEST_OPEN_TABLE, remark=remark),
        *([_coefficient_chart(result)] if has_plain or (result.selected and not columns) else []),
        *(shapes.chart(result, name) for name in columns[:MOST_CURVES]),
    ]


def evidence(result: FitResult) -> list[Block]:
    spreads = (
        []
        if result.random is None
        else [result.random.rename(columns={"sd": "standard deviation"}).rename(columns=str.capitalize)]
    )
    random = [Table(frame, "Random effects") for frame in spreads]
    if not result.selected:
        return [Paragraph(result.criteria_sentence), *random]
    tests, inflation = result.anova, result.vif
    columns = {
        "Term": tests["term"],
        "df": tests["df"],
        result.anova_test[0].upper() + result.anova_test[1:]: tests["statistic"],
        "p-value": tests["p"],
        "Variance inflation": inflation["vif"],
        "Interval widened by": inflation["se_factor"],
    }
    remark = (
        "Each term is tested whole, after all the others except the interactions that contain it (type II). Variance "
        "inflation is 1 for a term that is unrelated to the others, and the generalised kind for several columns."
    )
    validity = "The intervals and tests hold if the model was written down before these rows were looked at."
    return [
        Paragraph(f"{validity} {result.criteria_sentence}"),
        Table(pd.DataFrame(columns), "Tests of whole terms", folded=len(tests) > LONGEST_OPEN_TABLE, remark=remark),
        *random,
        *_overlap(result),
    ]


def _overlap(result: FitResult) -> list[Block]:
    inflated = result.vif[result.vif["se_factor"] > INFLATED].sort_values("se_factor", ascending=False, kind="stable")
    if inflated.empty:
        return []
    text = (
        f"The other terms nearly determine {listed(inflated['term'].tolist(), 6)}, which makes intervals up to "
        f"{number(inflated['se_factor'].iloc[0], 2)} times as wide. That blurs each one's own part, and does not harm "
        "predictions."
    )
    if len(result.summary.modelled.sample.structure.outer):
        text += " An interaction overlaps its own parts as a matter of course, unless they are centred."
    return [Paragraph(text)]
