"""The chosen model, written out: an equation if it is short, its coefficients, and what p-values are worth."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from modelsel.design.encoder import INTERCEPT
from modelsel.methods.degree.result import DegreeResult
from modelsel.methods.external import ExternalResult
from modelsel.report.axes import Panel, across, boxes, name_rows, padded, room_for, short, strokes
from modelsel.report.blocks import Block, Chart, Equation, Paragraph, Table
from modelsel.report.cells import MOST_ROWS, number
from modelsel.report.channels import channels_of, spreads
from modelsel.report.palette import BLUE, MUTED
from modelsel.study.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LONGEST_EQUATION = 9
LONGEST_OPEN_TABLE = 12
MOST_BARS = 15
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
STANDARDISED = "Standardised coefficient"
MEANING = "A standardised coefficient is the change in the prediction for one standard deviation of its column."


def written_out(result: Result[Any], prominent: bool) -> list[Block]:
    """A model that is not `prominent` is one of many in the report, and takes less room."""
    if isinstance(result, ExternalResult):
        return [Paragraph("This regressor has no coefficients to show. In Python it is the result's fit.")]
    drawn = prominent and not isinstance(result, DegreeResult) and np.count_nonzero(result.choice.slopes) > 2
    charts = [coefficient_chart(result)] if drawn else []
    return [*equation(result), *charts, *_coefficient_table(result, prominent), *_inference(result)]


def equation(result: Result[Any]) -> list[Block]:
    """The equation, or nothing where it would be too long to read."""
    coefficients = result.coefficients
    used = coefficients[coefficients != 0]
    if isinstance(result, ExternalResult) or len(used) > LONGEST_EQUATION:
        return []
    digits = _digits_needed(result)
    parts = [
        ("− " if value < 0 else "+ " * bool(place), number(abs(value), digits), _as_written(result, str(name)))
        for place, (name, value) in enumerate(used.items())
    ]
    return [Equation(result.response, parts or [("", "0", "")])]


def _as_written(result: Result[Any], name: str) -> str:
    base, _, power = name.rpartition("^")
    if isinstance(result, DegreeResult) and base == result.swept:
        return base + power.translate(SUPERSCRIPTS)
    return "" if name == INTERCEPT else name


def _digits_needed(result: Result[Any]) -> int:
    """Enough that the rounded equation predicts as the model does, even where large terms cancel."""
    totals = result.choice.rows.totals
    if isinstance(result, DegreeResult):
        reach = float(np.abs(result.study.design.x[:, 0]).max())
        with np.errstate(over="ignore", invalid="ignore"):
            powers = reach ** np.arange(result.degree + 1.0)
            bulk = np.abs(result.coefficients.to_numpy()[: result.degree + 1]) @ powers
    else:
        bulk = abs(result.choice.intercept) + np.abs(result.choice.slopes) @ (
            np.abs(totals.mean[:-1]) + spreads(result.study)
        )
    tolerance = 0.05 * max(result.train_rmse, 0.01 * np.sqrt(totals.total_squares / totals.weight))
    return next((digits for digits in range(4, 13) if 5 * 10.0**-digits * bulk <= tolerance), 13)


def _coefficient_table(result: Result[Any], prominent: bool) -> list[Block]:
    coefficients = result.coefficients
    if not result.selected:
        return []
    frame = pd.DataFrame({"Term": coefficients.index, "Coefficient": coefficients.to_numpy()})
    remark = "Coefficients are in the data's units."
    if not isinstance(result, DegreeResult):
        scales = dict(zip(result.study.design.encoder.column_names, spreads(result.study), strict=True))
        frame["Standardised"] = frame["Coefficient"] * frame["Term"].map(scales)
        remark += f" {MEANING}"
    # Least squares gives a zero only to an aliased column, which should stay in sight.
    if result.choice.basis is None and (zeros := int((coefficients == 0).sum())):
        frame = frame[frame["Coefficient"] != 0]
        remark += f" Coefficients that are exactly zero ({zeros:,}) are not listed."
    if len(frame) > MOST_ROWS and "Standardised" in frame:
        frame = frame.sort_values("Standardised", key=abs, ascending=False, na_position="first", kind="stable")
        remark += " The largest come first."
    folded = not prominent or len(frame) > LONGEST_OPEN_TABLE
    return [Table(frame, "Coefficients of the chosen model", folded=folded, printed=prominent, remark=remark)]


def coefficient_chart(result: Result[Any]) -> Chart:
    values = result.choice.slopes * spreads(result.study)
    used = np.flatnonzero(values)
    if channels := channels_of(result.study):

        def along_channels(ax: "Axes") -> None:
            x = channels.positions
            ax.axhline(0, color=MUTED, linewidth=0.8)
            strokes(ax, x[used], 0, x[used], values[used], color=BLUE, linewidth=np.clip(200 / len(x), 0.6, 5))
            ax.set(xlim=padded(x.min(), x.max(), 0.02), xlabel=short(channels.label, 40), ylabel=STANDARDISED)

        alt = f"Standardised coefficients of {len(used):,} channels, drawn along the spectrum."
        return Panel(along_channels).chart("Coefficients along the channels", MEANING, alt)
    largest = used[np.argsort(-np.abs(values[used]), kind="stable")[:MOST_BARS]]
    names = [result.study.design.encoder.column_names[column] for column in largest]

    def as_bars(ax: "Axes") -> None:
        places = np.arange(len(largest))
        boxes(ax, 0, places - 0.32, values[largest], places + 0.32, BLUE)
        ax.axvline(0, color=MUTED, linewidth=0.8)
        across(ax)
        name_rows(ax, names)
        ax.set(xlim=padded(min(values.min(), 0), max(values.max(), 0)), xlabel=STANDARDISED)

    title = "Coefficients" if len(largest) == len(used) else f"The {MOST_BARS} largest of {len(used):,} coefficients"
    alt = "Bar chart of standardised coefficients" + (f"; the largest is that of {names[0]}." if names else ".")
    return Panel(as_bars, left=room_for(names), right=0.25).chart(title, MEANING, alt, max(0.8 + 0.19 * len(names), 2))


def _inference(result: Result[Any]) -> list[Block]:
    basis = result.choice.basis
    if basis is None or not 0 < len(basis) < result.study.n_train - 1:
        return []
    if result.is_perfect or result.study.rows.is_sample:
        return []
    fit = result.fit
    limits = np.asarray(fit.conf_int())
    frame = pd.DataFrame(
        {
            "Term": fit.params.index,
            "Estimate": fit.params.to_numpy(),
            "Standard error": np.asarray(fit.bse),
            "95% from": limits[:, 0],
            "95% to": limits[:, 1],
            "p-value": ["< 0.0001" if p < 1e-4 else f"{p:.4f}" if np.isfinite(p) else "–" for p in fit.pvalues],
        }
    )
    warning = (
        "These figures assume that the model was fixed before the data were seen, and that its errors are independent "
        "and normal, with the variance that the fit takes them to have. This model was chosen on the same rows, so the "
        "p-values tend to be too small and the intervals too narrow. They describe the fit; they do not test its terms."
    )
    remark = "The polynomial's terms here are orthogonal, not raw powers." if isinstance(result, DegreeResult) else ""
    caption = "Standard errors and p-values, which ignore the selection"
    return [Table(frame, caption, folded=True, warning=warning, remark=f"From statsmodels. {remark}")]
