"""The chosen model, written out: its equation, its coefficients, and what p-values are worth."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import INTERCEPT, expressions
from modelsel.phrases import counted, listed
from modelsel.report import influences
from modelsel.report.axes import Axes, Panel, across, boxes, padded, room_for, short, strokes
from modelsel.report.blocks import Block, Chart, Facts, Note, Paragraph, Table
from modelsel.report.cells import MOST_ROWS, fact, fixed, interval_of
from modelsel.report.palette import BLUE, MUTED
from modelsel.report.sections import customary, equation, presenter_of, trial
from modelsel.results import Result, StandardErrors, with_ratios
from modelsel.results.result import is_constant

LONGEST_OPEN_TABLE = 12
MOST_BARS = 15
# An in-sample error below this share of the prediction error would mislead a reader who took it at its word.
FLATTERING_SHARE = 2 / 3
STANDARDISED = "Standardised coefficient"
MEANING = (
    "A standardised one is the coefficient times the standard deviation of its column, and so has no unit of "
    "that column."
)
MOST_BRIEF_CHARTS = 2
ORTHOGONAL = "The columns of poly() are orthogonal polynomials, not raw powers."
ASSUMPTIONS = {
    "classic": "They assume independent rows that scatter as the model says.",
    "mixed": "They assume independent groups, whose own effects are normal.",
    "robust": "They assume independent rows, whose scatter may vary in any way.",
    "cluster": "They assume independent groups, within which rows may be related in any way.",
    "hac": "They allow each row to be related to those just before it.",
}


def written_out(result: Result[Any], prominent: bool, assess: bool) -> list[Block]:
    """A model that is not `prominent` is one of many in the report, and takes less room."""
    presenter = presenter_of(result)
    if not result.has_coefficients:
        text = "This regressor has no coefficients to show. In Python, result.predict gives its predictions."
        return [Paragraph(text)]
    blocks = [*equation.blocks(result, prominent), *(trial.blocks(result) if prominent and assess else [])]
    blocks += influences.table(result) if prominent and assess else []
    blocks += customary.blocks(result) if prominent and assess else []
    if presenter.coefficients is not None:
        own = presenter.coefficients(result)
        charts = [block for block in own if block.kind == "chart"]
        return [*blocks, *(block for block in own if prominent or block not in charts[MOST_BRIEF_CHARTS:])]
    if (
        prominent
        and _has_the_studys_columns(result)
        and result.slopes.ndim == 1
        and np.count_nonzero(result.slopes) > 2
    ):
        blocks.append(coefficient_chart(result))
    return [*blocks, *_coefficient_table(result, prominent), *_inference(result)]


def units(result: Result[Any]) -> list[Block]:
    """Which figures are not in the units of the response's column."""
    design = result.summary.modelled.sample
    if result.candidate.as_tweedie:
        return [
            Paragraph(
                f"The model has a log link and Tweedie's variance, with a power of {result.family.keys['power']:.2f}."
            )
        ]
    if "column" in design.response.expression or not design.family.is_quadratic:
        return []
    own = listed(expressions.columns_of(design.response.expression))
    opening = f"The model is fitted to {result.response}, so its coefficients, residuals and"
    if result.candidate.transforms_response:
        return [Paragraph(f"{opening} tuning scores are on that scale. Its prediction error is in the units of {own}.")]
    return [Paragraph(f"{opening} errors are on that scale, and not in the units of {own}.")]


def key_figures(result: Result[Any]) -> list[Block]:
    found = result.assessment
    design = result.design
    figures = result.summary.figures
    score, share, own = (figures[name] for name in ("score", "r2", "in_sample"))
    is_exact = score.value <= 1e-9 * figures["baseline"].value
    entries = [
        (score.label, "≈ 0", "only rounding") if is_exact else fact(score, interval_of(score)),
        (share.label, fixed(share.value, 3), f"{result.family.words.no_model} has 0"),
        (own.label, "≈ 0", own.basis.rows) if result.is_perfect else fact(own),
    ][: 3 if found.metric.has_origin else 1]
    of_all = f"of {counted(len(design.structure), 'candidate')}" if _has_the_studys_columns(result) else ""
    if result.has_coefficients and (slopes := np.count_nonzero(result.slopes)) > len(result.selected):
        of_all += f"{', ' * bool(of_all)}with {slopes:,} coefficients"
    blocks: list[Block] = [Facts([*entries, ("Terms in the model", f"{len(result.selected):,}", of_all)])]
    if not result.is_perfect and own.value < FLATTERING_SHARE * score.value and not result.summary.data.is_ordered:
        text = "The model fits its own rows far more closely than it predicts new ones. Quote the prediction error."
        blocks.append(Note(text))
    return blocks


def _has_the_studys_columns(result: Result[Any]) -> bool:
    """False for a method that builds its own, such as powers, splines or components."""
    return result.design.encoder.column_names == result.summary.modelled.sample.encoder.column_names


def coding(result: Result[Any]) -> str:
    """What the names and the scale of the coefficients mean, for the remark under a table of them."""
    model = result.predictor
    variables = model.encoder.variables
    contrasted = {
        f"{variables[member].label} = {levels[0]}": None
        for term in model.encoder.terms
        for member, every_level in zip(term.variables, term.every_level, strict=True)
        if (levels := variables[member].levels) and not every_level
    }
    family = model.family
    sentences = [family.words.coefficients(family.subject(model.response).rpartition(" ")[0])]
    if contrasted:
        sentences.append(
            "A name that holds [T.level] is that level's difference from its factor's baseline, which has no "
            f"coefficient of its own: {listed(list(contrasted))}."
        )
    joined = {member for term in model.encoder.terms if len(term.variables) > 1 for member in term.variables}
    mains = [t.name for t in model.encoder.terms if len(t.variables) == 1 and t.variables[0] in joined]
    if mains:
        sentences.append(
            f"A term that is also in an interaction ({listed(mains)}) has not its whole effect here, but its effect "
            "where the other is 0 or at its baseline."
        )
    if any(map(_is_orthogonal, result.coefficients.index)):
        sentences.append(ORTHOGONAL)
    return " ".join(sentences)


def _is_orthogonal(column: str) -> bool:
    return column.startswith("poly(") and "raw" not in column


def _coefficient_table(result: Result[Any], prominent: bool) -> list[Block]:
    coefficients = result.coefficients
    if not result.selected:
        return []
    frame = with_ratios(result, coefficients).rename(columns=lambda name: name.replace("_", " ").capitalize())
    remark = f"{coding(result)} They are rounded here, so predict from the equation or the saved model."
    if _has_the_studys_columns(result):
        scales = dict(
            zip(result.summary.modelled.sample.encoder.column_names, result.summary.modelled.spreads, strict=True)
        )
        scales = dict(zip(result.family.for_each_output(list(scales)), cycle(scales.values())))
        frame["Standardised"] = frame["Coefficient"] * frame["Term"].map(scales)
        remark += f" {MEANING}"
    # Least squares gives a zero only to an aliased column, which should stay in sight.
    if not result.estimate and (zeros := int((coefficients == 0).sum())):
        frame = frame[frame["Coefficient"] != 0]
        remark += f" Coefficients that are exactly zero ({zeros:,}) are not listed."
    if len(frame) > MOST_ROWS and "Standardised" in frame:
        frame = frame.sort_values("Standardised", key=abs, ascending=False, na_position="first", kind="stable")
        remark += " The largest come first."
    folded = not prominent or len(frame) > LONGEST_OPEN_TABLE
    return [Table(frame, "Coefficients of the chosen model", folded=folded, printed=prominent, remark=remark)]


def coefficient_chart(result: Result[Any]) -> Chart:
    values = result.slopes * result.summary.modelled.spreads
    used = np.flatnonzero(values)
    if channels := result.summary.modelled.spectrum:

        def along_channels(ax: Axes) -> None:
            x = channels.positions
            ax.axhline(0, color=MUTED, linewidth=0.8)
            strokes(ax, x[used], 0, x[used], values[used], color=BLUE, linewidth=np.clip(200 / len(x), 0.6, 5))
            ax.set(xlim=padded(x.min(), x.max(), 0.02), xlabel=short(channels.label, 40), ylabel=STANDARDISED)

        alt = f"Standardised coefficients of {len(used):,} channels, drawn along the spectrum."
        return Panel(along_channels).chart("Coefficients along the channels", MEANING, alt)
    largest = used[np.argsort(-np.abs(values[used]), kind="stable")[:MOST_BARS]]
    names = [result.summary.modelled.sample.encoder.column_names[column] for column in largest]

    def as_bars(ax: Axes) -> None:
        places = np.arange(len(largest))
        boxes(ax, 0, places - 0.32, values[largest], places + 0.32, BLUE)
        ax.axvline(0, color=MUTED, linewidth=0.8)
        across(ax, names)
        ax.set(xlim=padded(min(values.min(), 0), max(values.max(), 0)), xlabel=STANDARDISED)

    title = "Coefficients" if len(largest) == len(used) else f"The {MOST_BARS} largest of {len(used):,} coefficients"
    alt = "Bar chart of standardised coefficients" + (f"; the largest is that of {names[0]}." if names else ".")
    return Panel(as_bars, left=room_for(names), right=0.25).chart(title, MEANING, alt, max(0.8 + 0.19 * len(names), 2))


def term_labels(table: pd.DataFrame) -> pd.Series:
    return table["class"] + ":" + table["term"] if "class" in table else table["term"]


def estimate_columns(table: pd.DataFrame, result: Result[Any]) -> dict[str, Any]:
    """The columns of a table of estimates, with odds or rate ratios where the family has them."""
    family, headings = result.family, {"estimate": "Estimate", "se": "Standard error"}
    columns = {heading: table[name] for name, heading in (headings | {"low": "95% from", "high": "95% to"}).items()}
    columns["p-value"] = table["p"]
    ratios = {"estimate": family.words.ratio.capitalize(), "low": "From", "high": "To"}
    is_cut = is_constant(result, table.get("term", table.index)) & (table.get("term") != INTERCEPT)
    return columns | family.ratios({heading: table[name].mask(is_cut) for name, heading in ratios.items()})


def errors_sentence(errors: StandardErrors) -> str:
    assumed = ASSUMPTIONS["mixed" if errors.is_of_a_mixed_model else errors.kind]
    return errors.obstacle or f"Standard errors are {errors.covariance.description}. {assumed}"


def _inference(result: Result[Any]) -> list[Block]:
    has_room = result.estimate and 0 < len(result.estimate.basis) < result.summary.modelled.n_train - 1
    if not has_room or result.is_perfect or not result.has_standard_errors:
        return []
    table = result.standard_errors.table.dropna(subset="estimate", ignore_index=True)  # such as unused degrees
    frame = pd.DataFrame({"Term": term_labels(table), **estimate_columns(table, result)})
    warning = (
        "These figures assume that the model was fixed before the data were seen. It was chosen on the same rows, so "
        "the p-values tend to be too small and the intervals too narrow. They describe the fit; they do not test its "
        "terms. To learn which terms matter, run modelsel confirm."
    )
    remark = errors_sentence(result.standard_errors)
    if any(map(_is_orthogonal, frame["Term"])):
        remark += f" {ORTHOGONAL}"
    caption = "Standard errors and p-values, which ignore the selection"
    return [Table(frame, caption, folded=True, warning=warning, remark=remark)]
