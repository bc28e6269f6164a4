"""The check of proportional hazards, or of proportional odds."""

from typing import Any

from modelsel.phrases import listed
from modelsel.report.blocks import Block, Note, Paragraph, Table
from modelsel.report.sections.concerns import LEVEL, drifting
from modelsel.results import Result


def blocks(result: Result[Any], what: str, where: str) -> list[Block]:
    if not result.has_coefficients or (tests := result.proportionality) is None:
        return []
    frame = tests.set_axis(["Term", "χ²", "df", "p-value"], axis=1)
    table = Table(
        frame, f"Score tests of proportional {what}", 3, remark="The largest terms are tested, each as a whole."
    )
    assumed = f"The model assumes proportional {what}: that each term acts alike {where}."
    if failed := drifting(result):
        return [Note(f"{assumed} That fails for {listed(failed)}, whose ratio is therefore only an average."), table]
    return [Paragraph(f"{assumed} At the {LEVEL:.0%} level, none is seen not to."), table]
