"""How far off a model's predictions are, in the first screen's plain words."""

from typing import Any

from modelsel.report.blocks import Block, Chart, Facts, Paragraph
from modelsel.report.cells import fact, number
from modelsel.report.sections.agreement import agreement_chart, own_name
from modelsel.results import Result
from modelsel.results.figures import in_own_units, is_turned_back
from modelsel.scoring.assessment import Assessment


def sentence(result: Result[Any]) -> str:
    return f"It is typically off by about {number(result.summary.figures['typical_error'].value)}."


def in_brief(result: Result[Any], known: Assessment) -> str:
    return f"it is typically off by about {number(result.summary.figures['typical_error_known_group'].value)}"


def figures(result: Result[Any]) -> list[Block]:
    found = result.summary.figures
    entries = [
        fact(found["typical_error"]),
        fact(found["nine_in_ten"], "of the true value"),
        fact(found["typical_error_no_model"]),
    ]
    units = f"These are in the units of {own_name(result)}. The errors further down are in {result.response}."
    return [Facts(entries), *([Paragraph(units)] if is_turned_back(result) else [])]


def picture(result: Result[Any]) -> Chart:
    rows = "a row" if result.assessment.nested else "a held-out row"
    caption = f"Each dot is {rows}, predicted by a model that had not seen it."
    return agreement_chart(result, *in_own_units(result), "Predicted", caption)


def checks(result: Result[Any]) -> list[Block]:
    return []
