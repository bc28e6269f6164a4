"""The command that scores a saved model on new rows."""

from pathlib import Path
from typing import Annotated

import typer

import modelsel as ms
from modelsel.cli.analysing import reading_options
from modelsel.cli.flags import AsJson, Data, Reading
from modelsel.cli.terminal import say, say_json, showing_progress, warn
from modelsel.files import check_ending, check_outputs


def evaluate(
    model: Annotated[Path, typer.Argument(metavar="MODEL.json", help="A model from --save.", show_default=False)],
    data: Data,
    reading: Reading,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Default: reports/DATA-evaluate.html.", metavar="FILE")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say whether a saved model still holds, on new rows that have the response."""
    from modelsel.tables.partitioned import TableSource

    stem = "stdin" if data[0] == "-" else Path(data[0]).resolve().stem
    page = output or (None if as_json else Path("reports", f"{stem}-evaluate.html"))
    check_outputs([page], [model, *data])
    check_ending(page, ".html")
    with showing_progress():
        found = ms.evaluate(model, TableSource(data, reading_options(reading)))
        if page is not None:
            found.to_html(page)
    for note in found.notes:
        warn(f"Note: {note}")
    if as_json:
        say_json(found.to_dict())
        return
    for line in (found.headline, *found.sentences, "", f"Report: {page}"):
        say(line)
