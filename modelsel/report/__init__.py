"""Results in; figures, pages and workbooks out. This layer draws and never fits.

Each name loads its module on first use, and Matplotlib loads only when something is drawn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from modelsel.report.palette import (
    BLUE,
    CHOSEN,
    GOLD,
    GREEN,
    GREY,
    INK,
    MUTED,
    ORANGE,
    PAPER,
    PURPLE,
    SERIES,
    SKY,
    TEST,
    TRAIN,
    TUNING,
)
from modelsel.report.spreadsheet import csv_safe

if TYPE_CHECKING:
    from modelsel.report.blocks import Chart, Code, Folded, Heading, Note, Paragraph, Section, Table
    from modelsel.report.document import Report
    from modelsel.report.outline import plot, section_of

_HOMES = {
    **dict.fromkeys(["Chart", "Code", "Folded", "Heading", "Note", "Paragraph", "Section", "Table"], "blocks"),
    "Report": "document",
    "plot": "outline",
    "section_of": "outline",
}
__all__ = [
    "BLUE",
    "CHOSEN",
    "GOLD",
    "GREEN",
    "GREY",
    "INK",
    "MUTED",
    "ORANGE",
    "PAPER",
    "PURPLE",
    "SERIES",
    "SKY",
    "TEST",
    "TRAIN",
    "TUNING",
    "Chart",
    "Code",
    "Folded",
    "Heading",
    "Note",
    "Paragraph",
    "Report",
    "Section",
    "Table",
    "csv_safe",
    "plot",
    "section_of",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'modelsel.report' has no attribute {name!r}")
    return getattr(import_module(f"modelsel.report.{_HOMES[name]}"), name)
