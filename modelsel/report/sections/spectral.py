"""The calibration on spectra: what was done to them, what that bought, and where the signal lies."""

from typing import Any

import numpy as np
import pandas as pd

from modelsel.methods.spectral.result import SpectralResult
from modelsel.report import axes
from modelsel.report.axes import Axes
from modelsel.report.blocks import Block, Chart, Table
from modelsel.report.palette import BLUE, CHOSEN, MUTED, PAPER
from modelsel.report.sections import calibration
from modelsel.report.sections.model import coding
from modelsel.report.sections.tuning import TUNING_REMARK, headed
from modelsel.study import described, treatment_of


def evidence(result: SpectralResult) -> list[Block]:
    meaning = (
        "How far the prediction moves with one standard deviation of a treated channel, at the mean spectrum. "
        "Neighbours move together, so read bands and not single channels."
    )
    importance = result.importance.to_numpy()
    table = result.table.assign(quadratic=lambda forms: np.where(forms["quadratic"], "curve", "line"))
    table = headed(table.rename(columns={"preprocess": "Preprocessing", "quadratic": "Form", "score": "Score"}))
    remark = (
        "The least score wins. It is a deviance, less the chosen form's, with a charge for each departure from plain "
        f"ridge. Only the leading forms are tuned in full. {TUNING_REMARK}"
    )
    return [
        *calibration.figures(result),
        *_spectra(result),
        main_chart(result),
        calibration.along_channels("Which channels matter", meaning, result.channels, importance, "Effect", 0),
        *calibration.outliers(result),
        Table(table, "The best line and curve under each preprocessing", 3, 0, folded=True, remark=remark),
    ]


def coefficients(result: SpectralResult) -> list[Block]:
    frame = result.coefficients.rename_axis("Term").reset_index(name="Coefficient")
    terms = "A channel's coefficient multiplies its value after any treatment."
    if result.quadratic:
        terms = "The PCs are the treated spectrum's scores on its principal components, each with a variance of 1."
    return [Table(frame, "Coefficients of the chosen model", folded=True, remark=f"{coding(result)} {terms}")]


def _spectra(result: SpectralResult) -> list[Chart]:
    design, channels = result.design, result.channels
    y = pd.Series(design.y, name=design.response.label)
    raw = calibration.spectra_chart("Raw spectra", "", channels, design.table[channels.names].to_numpy(), y)
    if (step := treatment_of(design.encoder)) is None:
        return [raw]
    remark = f" They are shown after {described(step.treatments)}."
    if {"smooth", "d1", "d2"}.intersection(step.treatments):
        remark += f" The filter fits a parabola to each run of {step.window} channels."
    return [raw, calibration.spectra_chart("Treated spectra", remark, channels, result.spectra.to_numpy(), y)]


def main_chart(result: SpectralResult) -> Chart:
    table = result.table.assign(rmse=lambda forms: np.sqrt(forms["cv_mse"]))
    names = list(dict.fromkeys(table.sort_values("rmse", kind="stable")["preprocess"]))
    table["place"] = table["preprocess"].map(names.index)

    def draw(ax: Axes) -> None:
        for quadratic, forms in table.groupby("quadratic"):
            look: dict[str, Any] = {"color": BLUE} if quadratic else {"color": MUTED, "markerfacecolor": PAPER}
            label = "With squares and products" if quadratic else "Straight line"
            ax.plot(forms["rmse"], forms["place"], "o", markersize=5.5, label=label, **look)
        ax.plot(table["rmse"][0], table["place"][0], "o", markersize=8, color=CHOSEN, label="Chosen")
        axes.across(ax, names, names.index(table["preprocess"][0]))
        ax.set(xlim=(0, 1.08 * table["rmse"].max() or 1), xlabel=f"Tuning RMSE of {axes.short(result.response, 18)}")

    scheme = "the folds, since the rows depend on one another" if result.by_folds else "leaving out each row"
    caption = f"The tuning error comes from {scheme}. {TUNING_REMARK}"
    alt = f"Tuning error under each preprocessing. It is least under {names[0]}."
    panel = axes.Panel(draw, left=axes.room_for(names), legend_rows=1)
    return panel.chart("Error of each preprocessing", caption, alt)
