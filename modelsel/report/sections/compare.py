"""The comparison of methods: prediction error beside each method's own score, and paired differences."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from modelsel.evaluation.candidates import METHODS
from modelsel.evaluation.compare import Comparison
from modelsel.numerics.arrays import Floats
from modelsel.phrases import listed
from modelsel.report import axes
from modelsel.report.blocks import Block, Chart, Paragraph, Table
from modelsel.report.cells import fixed, number
from modelsel.report.palette import BLUE, CHOSEN, MUTED, PAPER, TEST

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LONGEST_NAME = 21
# A method whose error is this many times the best's is set at the edge, so that it does not crush the scale.
OFF_SCALE = 3.0
FLATTERY = 1.25


def evidence(result: Comparison) -> list[Block]:
    scheme = result.assessments[result.best].scheme
    how = (
        f"Each method was rerun whole, tuning included, inside the same folds of {scheme}, and scored on the rows "
        "that it had not seen. The recommendation is the method with the fewest terms among those whose paired "
        "interval reaches zero and whose error is within 3% of the best's, and a straight line if there is one."
    )
    return [Paragraph(how), *_flattery(result), _errors(result), main_chart(result), _table(result)]


def _scored(result: Comparison) -> tuple[pd.DataFrame, list[str], int]:
    """The methods that finished, their names for an axis, and the recommended one's place."""
    table = result.table[result.table["failed_folds"] == 0].reset_index(drop=True)
    titles = {name: result.candidates[name].title for name in table["method"]}
    names = [name.upper() if name in METHODS and len(t) > LONGEST_NAME else t for name, t in titles.items()]
    return table, names, list(titles).index(result.recommended)


def _flattery(result: Comparison) -> list[Block]:
    table = _scored(result)[0]
    rounding = 1e-9 * result.assessments[result.best].baseline
    flattered = table[(table["rmse"] > FLATTERY * table["tuning_rmse"]) & (table["rmse"] > rounding)]
    worst = flattered.sort_values("optimism", ascending=False, kind="stable").head(3)
    cases = [
        f"{result.candidates[row.method].title} scores "
        f"{number(row.tuning_rmse, 2) if row.tuning_rmse > rounding else 0} but predicts with {number(row.rmse, 2)}"
        for row in worst.itertuples()
    ]
    return [Paragraph(f"A method's own score can flatter it. In RMSE, {listed(cases)}.")] if cases else []


def _in_view(table: pd.DataFrame) -> np.ndarray:
    rmse = table["rmse"].to_numpy()
    return np.asarray((rmse <= OFF_SCALE * rmse[0]) | (np.arange(len(rmse)) < 2))


def _intervals(
    ax: "Axes", result: Comparison, middle: Floats, low: Floats, high: Floats, label: str, least_reach: float = 0
) -> None:
    """A dot and an interval for each method, on an axis from near zero to the end of those in view."""
    table, names, recommended = _scored(result)
    places, in_view = np.arange(len(table)), _in_view(table)
    # One wild fold can make an interval so long that it would crush the scale, too.
    longest = OFF_SCALE * middle[in_view].max() + table["rmse"][0]
    reach = max(np.fmin(high, longest)[in_view].max(), least_reach)
    left, right = axes.padded(max(min(np.fmin(low, middle)[in_view].min(), 0), -reach), reach, 0.04)
    for rows, colour, name in ((places != recommended, BLUE, label), (places == recommended, CHOSEN, "Recommended")):
        rows = rows & (middle <= right)
        axes.strokes(ax, low[rows], places[rows], high[rows], places[rows], color=colour, linewidth=1.7)
        ax.plot(middle[rows], places[rows], "o", color=colour, markersize=6, label=name, zorder=3)
    for place in places[middle > right]:
        ax.text(right, place, f"{number(middle[place])} →", ha="right", va="center", color=BLUE, fontsize=9.5)
    axes.across(ax)
    axes.name_rows(ax, names, recommended, LONGEST_NAME)
    ax.set_xlim(left, right)


def _chart(result: Comparison, draw: "Callable[[Axes], None]", title: str, caption: str, alt: str) -> Chart:
    names = _scored(result)[1]
    panel = axes.Panel(
        draw, left=axes.room_for(names, LONGEST_NAME) - 0.12, legend_rows=1 + ("test_rmse" in result.table)
    )
    return panel.chart(title, caption, alt, max(1.1 + 0.26 * len(names), 2.3))


def _errors(result: Comparison) -> Chart:
    table = _scored(result)[0]

    def draw(ax: "Axes") -> None:
        low, high = np.array([result.assessments[name].interval for name in table["method"]]).T
        marks = table.filter(["rmse", "tuning_rmse", "test_rmse"])[_in_view(table)]
        _intervals(ax, result, table["rmse"].to_numpy(), low, high, "Prediction", marks.max().max())
        places = np.arange(len(table))
        ax.plot(table["tuning_rmse"], places, "D", color=MUTED, mfc=PAPER, zorder=2.5, label="Own score")
        if "test_rmse" in table:
            ax.plot(table["test_rmse"], places, "x", color=TEST, markersize=6, zorder=4, label="Held-out rows")
        ax.set_xlabel(f"RMSE of {axes.short(result.response, 24)}")
        ax.legend()

    caption = (
        "Dots are nested prediction errors, with 95% intervals. Diamonds are the scores that the methods gave "
        "themselves: cross-validated where they tune that way, and otherwise in-sample."
    )
    alt = f"Prediction error with its interval for {len(table)} methods, from {number(table['rmse'].min())} upwards."
    return _chart(result, draw, "Prediction error, and each method's own score", caption, alt)


def main_chart(result: Comparison) -> Chart:
    table, best = _scored(result)[0], result.candidates[result.best].title

    def draw(ax: "Axes") -> None:
        ax.axvline(0, color=MUTED, linewidth=1)
        middle, low, high = (table[f"difference{end}"].to_numpy() for end in ("", "_low", "_high"))
        _intervals(ax, result, middle, low, high, "Difference")
        ax.set_xlabel("RMSE above the best method's")
        ax.legend()

    caption = (
        f"Each method less the best, {best}, on the same folds, with 95% intervals that allow for overlapping training "
        "sets. Where an interval reaches zero, these rows cannot tell the two apart."
    )
    return _chart(result, draw, "Paired differences from the best", caption, f"Intervals for each RMSE less {best}'s.")


def _table(result: Comparison) -> Table:
    table = result.table
    columns = {
        "Method": [result.candidates[name].title for name in table["method"]],
        "Prediction RMSE": table["rmse"],
        "Its standard error": table["rmse_se"],
        "MAE": table["mae"],
        "R²": [fixed(r2, 3) for r2 in table["r2"]],
        "Mean terms": [f"{size:.1f}" if np.isfinite(size) else "–" for size in table["size"]],
        "Tuning or in-sample RMSE": table["tuning_rmse"],
    }
    if "test_rmse" in table:
        columns["Held-out RMSE"] = table["test_rmse"]
    if table["failed_folds"].any():
        columns["Failed folds"] = table["failed_folds"]
    place = table["method"].tolist().index(result.recommended)
    remark = "RMSE, MAE and R² are measured on rows that the method had not seen. Terms are averaged over the folds."
    return Table(pd.DataFrame(columns), "Methods by prediction error", 3, place, mark="recommended", remark=remark)
