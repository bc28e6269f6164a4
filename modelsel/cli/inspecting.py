"""The command that says how a file is read, and what would be decided about it."""

import shlex
from typing import Any

import modelsel as ms
from modelsel.cli.analysing import reading_options
from modelsel.cli.flags import AsJson, Data, Reading, ResponseColumn
from modelsel.cli.terminal import say, say_json, say_table, showing_progress
from modelsel.errors import InputError
from modelsel.phrases import counted


def inspect(
    data: Data, reading: Reading, keywords: dict[str, Any], response: ResponseColumn = None, as_json: AsJson = False
) -> None:
    """How a file was read, and what each column is. With -y, also what a report would decide, and no fit."""
    from modelsel.plain_data import plain
    from modelsel.tables import describe_columns, origin

    has_response = response is not None or "formula" in keywords
    if keywords and not has_response:
        raise InputError(f"--{min(keywords).replace('_', '-')} is about a model. Give its response with -y.")
    with showing_progress():
        table = ms.read_table(data, **reading_options(reading))
        columns = describe_columns(table)
        study = _study(table, response, keywords) if has_response else None
    source = origin(table)
    if as_json:
        document = {"rows": len(table), "columns": columns, "format": source.format, "notes": source.notes}
        if study is not None:
            document |= {"decisions": [each.to_dict() for each in study.decisions], "settled": study.settled}
        say_json(plain(document))
        return
    say(f"{source.name}: {source.format}; {counted(len(table), 'row')}, {counted(table.shape[1], 'column')}.")
    for note in source.notes:
        say(note)
    say()
    say_table(columns, digits=6)
    if study is not None:
        _say_decisions(study)


def _study(table: Any, response: str | None, keywords: dict[str, Any]) -> Any:
    from modelsel.methods.preparing import prepare
    from modelsel.options import Options, Request
    from modelsel.tables.partitioned import TableSource

    if "test" in keywords:
        keywords = keywords | {"test": TableSource(keywords["test"])}
    return prepare(table, Request(response, Options(**keywords), predicts=True))


def _say_decisions(study: Any) -> None:
    say()
    for each in study.decisions:
        say(f"{', '.join(each.columns) or 'Rows'}: {each.decision} {each.evidence} To undo it: {each.flag}")
    if not study.decisions:
        say("Nothing was decided: each column is used by its type, and the rows are independent.")
    say()
    say(f"The same with no guess: {shlex.join(['--as-given', *study.settled])}")
