"""Ridge regression on longley, with λ by ten-fold cross-validation (T. Zhang, "Computer Lab 2", 2015)."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import modelsel as ms
from modelsel.assignments.write_up import WriteUp, read
from modelsel.report import BLUE, CHOSEN, TUNING, Chart, Paragraph, Section, Table, section_of
from modelsel.report.blocks import Block

TITLE = "Ridge regression on the longley data"
FILES = ["longley.csv"]
SCORES = {1: "4.010559", 2: "4.449153", 3: "4.623245", 4: "4.704044", 5: "4.741701", 6: "4.756602", 7: "4.758598"}


def lab_folds(rows: int) -> list[int]:
    """Each fold draws one of the remaining rows; those left over then go to the folds in order."""
    sampler, remaining, folds = ms.RSampler(-56789, rounding=True), list(range(rows)), [0] * rows
    for fold in range(min(10, rows)):
        folds[remaining.pop(sampler.index(len(remaining)))] = fold
    for place, row in enumerate(remaining):
        folds[row] = place % 10
    return folds


def reproduce(report: WriteUp, folder: Path | None) -> list[Section]:
    data = read(folder, "longley.csv", "longley")
    ridge = partial(ms.ridge, data, "Employed", folds=lab_folds(len(data)), scale="sum", standardize=False)

    def scores(lambdas: Any) -> pd.Series:
        """The lab's score is the sum of squared errors over all folds."""
        result = ridge(lambdas=lambdas)
        return (result.table.set_index("lambda")["cv_mse"] * result.n).sort_index()

    lab = scores(list(SCORES))
    computed = [report.check(f"Score at λ = {value}", printed, lab[value]) for value, printed in SCORES.items()]
    best = report.check("Best λ of 1 to 7", "1", lab.idxmin())
    report.answer("Best λ of 1 to 7", "1", best, best, "It is the end of the grid, a sign that the grid is too narrow.")

    automatic = ridge()
    local = scores(np.geomspace(300, 2000, 3000))
    overall = scores(np.geomspace(automatic.lambda_min / 1.1, automatic.lambda_min * 1.1, 5000))
    local_score = report.check("Least score between λ = 300 and 2000", "3.98113", local.min(), reference=True)
    local_at = report.check("Its λ", "878", local.idxmin(), reference=True)
    best_score = report.check("Least score of all", "2.68208", overall.min(), reference=True)
    best_at = report.check("The λ of the least score of all", "0.0746", overall.idxmin(), reference=True)
    report.answer(
        "The global optimum",
        "between 300 and 2000",
        f"λ = {local_at}, score {local_score}",
        f"λ = {best_at}, score {best_score}",
        "The curve has two dips. The write-up found the shallower; the deeper lies below its grid.",
    )

    wide = scores(np.geomspace(1e-4, 1e5, 200))
    recipe = (
        "Ridge minimises RSS + λ‖w‖² on predictors that are centred on the training fold and not scaled. The score "
        "is the sum of squared errors over ten folds, drawn by R 3.5's sampler after set.seed(-56789)."
    )
    about = f"Employed is predicted from the other {data.shape[1] - 1} columns of {len(data)} yearly rows."
    pairs = Chart(partial(_scatter_matrix, data), "Every pair of columns.", "A scatter matrix of the data.", (9, 8))
    seven = {
        "λ": list(SCORES),
        "Behind the published plot": list(SCORES.values()),
        "By the same recipe": list(map(str, computed)),
    }
    dips = f"A curve with dips at λ = {best_at} and λ = {local_at}."
    curves: list[Block] = [
        Paragraph(recipe),
        Chart(partial(_lab_curve, lab), "The lab's seven values of λ.", f"The score is least at λ = {best}."),
        Chart(partial(_whole_curve, wide, local, overall), "The same score over nine decades of λ.", dips),
        Table(pd.DataFrame(seven), "The seven scores", marked_row=int(lab.argmin()), mark="least"),
    ]
    return [
        Section("The data", [Paragraph(about), pairs]),
        Section("The score against λ", curves),
        section_of(automatic, "The same ridge on the automatic grid", assess=False),
    ]


def _scatter_matrix(data: pd.DataFrame, figure: Any) -> None:
    grid = figure.subplots(data.shape[1], data.shape[1])
    for row, down in enumerate(data):
        for column, across in enumerate(data):
            ax = grid[row, column]
            ax.set(xticks=[], yticks=[])
            ax.margins(0.1)
            if row == column:
                ax.set_axis_off()
                ax.text(0.5, 0.5, down, ha="center", va="center", transform=ax.transAxes)
            else:
                ax.plot(data[across], data[down], "o", markersize=3, color=BLUE)


def _lab_curve(scores: pd.Series, figure: Any) -> None:
    ax = figure.subplots()
    ax.plot(scores.index, scores, "o-", color=TUNING)
    ax.plot(scores.idxmin(), scores.min(), "o", markersize=9, color=CHOSEN)
    ax.set(xlabel="λ", ylabel="Sum of squared CV errors")


def _whole_curve(scores: pd.Series, local: pd.Series, overall: pd.Series, figure: Any) -> None:
    ax = figure.subplots()
    ax.plot(scores.index, scores, color=TUNING)
    for dip, label, colour in ((local, "local", TUNING), (overall, "global", CHOSEN)):
        point = (dip.idxmin(), dip.min())
        ax.plot(*point, "o", color=colour)
        ax.annotate(f"{label}: λ = {point[0]:.3g}", point, (0, -14), textcoords="offset points", ha="center")
    ax.set(xscale="log", xlabel="λ", ylabel="Sum of squared CV errors", ylim=(0.7 * overall.min(), 2 * local.min()))
