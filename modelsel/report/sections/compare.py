"""The comparison of methods: prediction error beside each method's own score, and paired differences."""

from collections.abc import Callable
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd

from modelsel.evaluation.compare import PRICE_OF_SIMPLICITY, Comparison
from modelsel.numerics.arrays import Floats
from modelsel.phrases import listed
from modelsel.report import axes
from modelsel.report.axes import Axes
from modelsel.report.blocks import Block, Chart, Paragraph, Table
from modelsel.report.cells import number
from modelsel.report.palette import BLUE, CHOSEN, MUTED, PAPER, TEST
from modelsel.report.sections import stated
from modelsel.results import Result
from modelsel.scoring.assessment import Assessment

LONGEST_NAME = 21
# A method whose error is this many times the best's is set at the edge, so that it does not crush the scale.
OFF_SCALE = 3.0
SHORT_NAMES = {"pls": "PLS", "pcr": "PCR", "ols": "All terms"}
FLATTERY = 1.25
HEADINGS = {
    "known_group": "In a known group",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
    "auc": "AUC",
    "brier": "Brier score",
    "accuracy": "Accuracy",
    "concordance": "Concordance",
}


def model_of(result: Comparison) -> Result[Any]:
    return result.chosen


def speaks_for(result: Comparison, other: Result[Any]) -> bool:
    return other.summary.data is result.summary.modelled and other.section != result.section


def evidence(result: Comparison) -> list[Block]:
    how = (
        f"Each method was rerun whole, tuning included, inside the same folds of {_best(result).scheme}, and scored "
        "on the rows that it had not seen. Among the methods whose paired interval reaches zero and whose error is "
        f"within {PRICE_OF_SIMPLICITY:.0%} of the best's, the recommendation is a straight line if there is one, "
        "and then the one with the fewest terms."
    )
    if result.test is not None:
        how += (
            " These errors come from the training rows, and chose the method. The one at the top of the page is on "
            f"the {result.test.scheme}, which played no part in that choice, and so it differs."
        )
    sentences = [
        Paragraph(text)
        for text in (result.ties, result.form_gain, result.readability, how, result.stopping, _flattery(result))
        if text
    ]
    return [*sentences, _errors(result), main_chart(result), _table(result), *stated.blocks(result)]


def _best(result: Comparison) -> Assessment:
    return result.assessments[result.best]


def _capital(result: Comparison) -> str:
    label = _best(result).metric.label
    return label[0].upper() + label[1:]


def _by_role(result: Comparison) -> pd.DataFrame:
    """The table, with the family's metric also under the names score, se, tuning and, with a holdout, test."""
    table, name = result.table, _best(result).metric.name
    roles = {"score": name, "se": f"{name}_se", "tuning": f"tuning_{name}", "test": f"test_{name}"}
    return table.assign(**{role: table[column] for role, column in roles.items() if column in table})


def _scored(result: Comparison) -> tuple[pd.DataFrame, list[str], int]:
    """The methods that finished, their names for an axis, and the recommended one's place."""
    table = _by_role(result).loc[lambda rows: rows["method"].isin(result.finished)].reset_index(drop=True)
    titles = {name: result.candidates[name].title for name in table["method"]}
    names = {name: title if len(title) <= LONGEST_NAME else _short_name(name, result) for name, title in titles.items()}
    for name, place in stated.numbers_of(result.stated).items():
        names |= (
            {name: f"{place} {shorten(name.rpartition('~')[2], LONGEST_NAME - 4, placeholder=' …')}"}
            if name in names
            else {}
        )
    return table, list(names.values()), list(titles).index(result.recommended)


def _short_name(name: str, result: Comparison) -> str:
    candidate = result.candidates[name]
    if name in SHORT_NAMES or not (candidate.logged or candidate.as_tweedie):
        return SHORT_NAMES.get(name, name)
    return f"{candidate.selector.title.split()[0]}, {'log' if candidate.logged else 'Tweedie'}"


def _flattery(result: Comparison) -> str:
    table, best = _scored(result)[0], _best(result)
    rounding = 1e-9 * best.baseline
    flattered = table[(table["score"] > FLATTERY * table["tuning"]) & (table["score"] > rounding)]
    worst = flattered.sort_values("optimism", ascending=False, kind="stable").head(3)
    cases = [
        f"{result.candidates[row.method].title} scores {number(row.tuning, 2) if row.tuning > rounding else 0}"
        f" but predicts with {number(row.score, 2)}"
        for row in worst.itertuples()
    ]
    opening = f"A method's own score can flatter it. In {best.metric.label}, averaged over the folds,"
    return f"{opening} {listed(cases)}." if cases else ""


def _in_view(table: pd.DataFrame) -> np.ndarray:
    scores, is_mean = table["score"].to_numpy(), (table["method"] == "mean").to_numpy()
    is_near = (scores <= OFF_SCALE * scores[0]) | (np.arange(len(scores)) < 2)
    reach = np.fmax(table["difference_high"], table["difference"])[is_near & ~is_mean].max()
    return np.asarray(is_near & ~(is_mean & (table["difference"] > 1.5 * reach) & (reach > 0)))


def _intervals(
    ax: Axes, result: Comparison, middle: Floats, low: Floats, high: Floats, label: str, marks: Floats
) -> None:
    """A dot and an interval for each method, on an axis that holds those in view, and the `marks`."""
    table, names, recommended = _scored(result)
    places, in_view = np.arange(len(table)), _in_view(table)
    # One wild fold can make an interval so long that it would crush the scale, too.
    longest = OFF_SCALE * middle[in_view].max() + table["score"][0]
    reach = max(np.fmin(high, longest)[in_view].max(), np.nanmax(marks))
    left, right = axes.padded(max(min(np.fmin(low, middle)[in_view].min(), np.nanmin(marks)), -reach), reach, 0.04)
    for rows, colour, name in ((places != recommended, BLUE, label), (places == recommended, CHOSEN, "Recommended")):
        rows = rows & (middle <= right)
        axes.strokes(ax, low[rows], places[rows], high[rows], places[rows], color=colour, linewidth=1.7)
        ax.plot(middle[rows], places[rows], "o", color=colour, markersize=6, label=name, zorder=3)
    for place in places[middle > right]:
        ax.text(right, place, f"{number(middle[place])} →", ha="right", va="center", color=BLUE, fontsize=9.5)
    axes.across(ax, names, recommended, LONGEST_NAME)
    ax.set_xlim(left, right)


def _chart(result: Comparison, draw: "Callable[[Axes], None]", title: str, caption: str, alt: str) -> Chart:
    names = _scored(result)[1]
    legend_rows = 1 + (result.summary.modelled.holdout is not None)
    panel = axes.Panel(draw, left=axes.room_for(names, LONGEST_NAME) - 0.12, legend_rows=legend_rows)
    return panel.chart(title, caption, alt, max(1.1 + 0.26 * len(names), 2.3))


def _errors(result: Comparison) -> Chart:
    table = _scored(result)[0]

    def draw(ax: Axes) -> None:
        low, high = np.array([result.assessments[name].interval for name in table["method"]]).T
        marks = table.filter(["score", "tuning", "test"])[_in_view(table)]
        _intervals(ax, result, table["score"].to_numpy(), low, high, "Prediction", marks.to_numpy())
        places = np.arange(len(table))
        ax.plot(table["tuning"], places, "D", color=MUTED, mfc=PAPER, zorder=2.5, label="Own score")
        if "test" in table:
            ax.plot(table["test"], places, "x", color=TEST, markersize=6, zorder=4, label="Held-out rows")
        ax.set_xlabel(f"{_capital(result)} of {axes.short(result.response, 24)}")

    caption = (
        "Dots are nested prediction errors, with 95% intervals. Diamonds are the scores that the methods gave "
        "themselves in those folds: cross-validated where they tune that way, and otherwise in-sample."
    )
    alt = f"Prediction error with its interval for {len(table)} methods, from {number(table['score'].min())} upwards."
    return _chart(result, draw, "Prediction error, and each method's own score", caption, alt)


def main_chart(result: Comparison) -> Chart:
    table, best = _scored(result)[0], result.candidates[result.best].title

    def draw(ax: Axes) -> None:
        ax.axvline(0, color=MUTED, linewidth=1)
        middle, low, high = (table[f"difference{end}"].to_numpy() for end in ("", "_low", "_high"))
        _intervals(ax, result, middle, low, high, "Difference", np.zeros(1))
        ax.set_xlabel(f"{_capital(result)} above the best method's")

    caption = (
        f"Each method less the best, {best}, on the same folds, with 95% intervals that allow for overlapping training "
        "sets. Where an interval reaches zero, these rows cannot tell the two apart."
    )
    return _chart(result, draw, "Paired differences from the best", caption, f"Intervals for each error less {best}'s.")


def _table(result: Comparison) -> Table:
    table, best = _by_role(result), _best(result)
    label, name = best.metric.label, best.metric.name
    numbers, headings = (
        stated.numbers_of(result.stated),
        HEADINGS | {"r2": result.family.words.share},
    )
    others = [key for key in best.scores() if key not in (name, f"{name}_se")]
    columns = {
        "Method": [
            f"{numbers.get(method, '')} {result.candidates[method].title}".strip() for method in table["method"]
        ],
        f"Prediction {label}": table["score"],
        "Its standard error": table["se"],
        **{headings[key]: table[key].round(3) if key == "r2" else table[key] for key in others},
        "Terms, fold average": table["size"].round(1),
        f"Own {label}, fold average": table["tuning"],
    }
    if "test" in table:
        columns[f"Held-out {label}"] = table["test"]
    if table["failed_folds"].any():
        columns["Failed folds"] = table["failed_folds"]
    if result.stopped:
        stops = map(result.stopped.get, table["method"])
        columns["Stopped"] = [f"after {stop.folds} folds" if stop else "" for stop in stops]
    place = table["method"].tolist().index(result.recommended)
    remark = (
        "A method's own score is the one that it tuned by, or else its error in sample. That and the terms are "
        "averaged over the folds, so they differ from those in its section, where it has all the rows."
    )
    if result.summary.data.is_ordered and result.summary.data.group_columns:
        remark += " Intercept only has each group's own intercept, while R² is measured from the mean of all the rows."
    return Table(pd.DataFrame(columns), "Methods by prediction error", 3, place, mark="recommended", remark=remark)
