"""The confirmed terms: their intervals, and how each was tested."""

import pandas as pd

from modelsel.methods.stated.confirm import ConfirmResult
from modelsel.report.blocks import Block, Chart, Paragraph, Table
from modelsel.report.sections import fit, model

MOST_DRAWN = 25
LONGEST_OPEN_TABLE = 25


def model_of(result: ConfirmResult) -> None:
    """Each term is estimated beside its own controls, so there is no one model to write out."""


def page_title(result: ConfirmResult) -> str:
    return f"What matters for {result.response}"


def first_screen(result: ConfirmResult) -> list[Block]:
    shown = [_table(result, result.table.head(len(result.selected)), "The confirmed terms")] if result.selected else []
    return [Paragraph(result.headline, lead=True), Paragraph(result.verdict), *shown]


def _table(result: ConfirmResult, table: pd.DataFrame, caption: str) -> Table:
    columns = model.estimate_columns(table.assign(se=0.0), result) | {"q-value": table["q"]}
    del columns["Standard error"]
    has_levels = not table["column"].equals(table["term"])
    frame = pd.DataFrame(
        {"Term": table["term"], **({"Estimate for": table["column"]} if has_levels else {}), **columns}
    )
    remark = "A term's q is the least false discovery rate at which it would be named."
    remark += " A factor has one test, and shows its clearest level." * has_levels
    return Table(frame, caption, folded=len(frame) > LONGEST_OPEN_TABLE, remark=remark)


def main_chart(result: ConfirmResult) -> Chart:
    shown = result.estimates[result.estimates["term"].isin(result.selected or result.table["term"][:5])][:MOST_DRAWN]
    caption = "Each is in its own column's units. The intervals are widened to allow for the selection."
    title = "The confirmed terms" if result.selected else "The likeliest terms"
    return fit.interval_chart(shown["column"].tolist(), shown, fit.scale_of(result), title, caption)


def evidence(result: ConfirmResult) -> list[Block]:
    tested = result.table.dropna(subset="estimate")
    how = (
        "The rows are many, so each term was tested with all the others held fixed."
        if result.holds_all
        else "Each likely term was tested with its own controls held fixed: the terms that clearly predict "
        f"{result.response}, those that a LASSO picked for the term, and its near copies. The rest count with p = 1."
    )
    rule = "Benjamini and Hochberg's rule over all the terms then gave q."
    blocks: list[Block] = [Paragraph(f"{how} {rule} {model.errors_sentence(result.standard_errors)}")]
    return (
        [*blocks, main_chart(result), _table(result, tested, "Every term that was tested")] if len(tested) else blocks
    )
