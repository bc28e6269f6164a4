"""Which sections a report has, and in what order."""

from collections.abc import Sequence
from typing import Any

from modelsel.phrases import counted, listed
from modelsel.report.blocks import Note, Paragraph, Section
from modelsel.selection.result import Result

Item = Result[Any] | Section


def section_of(result: Result[Any], title: str | None = None, assess: bool = True) -> Section:
    text = [Paragraph(result.headline, lead=True), *([Paragraph(result.verdict)] if assess else [])]
    return Section(title or result.title, [*text, *map(Note, result.own_notes)], [result])


def outline(items: Sequence[Item], results: Sequence[Result[Any]], command: str | None) -> list[Section]:
    return [item if isinstance(item, Section) else section_of(item) for item in items]


def default_title(results: Sequence[Result[Any]]) -> str:
    responses = list(dict.fromkeys(result.response for result in results))
    return f"Choosing a model for {listed(responses, 4)}" if responses else "Report"


def subtitle(results: Sequence[Result[Any]]) -> str:
    return counted(len(results), "result")
