"""What every analysis command does: read, analyse, write the files, and print."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import modelsel as ms
from modelsel import progress
from modelsel.catalogue import Entry
from modelsel.cli.flags import ABSENT, Invocation, Reading, number_or_text, with_options
from modelsel.cli.terminal import say, say_json, say_table, showing_progress, warn
from modelsel.errors import InputError
from modelsel.files import check_ending, check_outputs

# These change where the answer goes, or how fast it comes, and not the answer.
_UNRECORDED = {"output", "as_json", "xlsx", "save", "coef_table", "jobs", "scheduler"}
_PATHS = {"data", "test", "templates"}


def reading_options(reading: Reading) -> dict[str, Any]:
    options = {name: value for name, value in vars(reading).items() if value not in ABSENT}
    if reading.header is not None:
        options["header"] = 0 if reading.header.lower() in ("none", "no", "false") else number_or_text(reading.header)
        if not isinstance(options["header"], int):
            raise InputError(f"--header must be a line number or none, not {reading.header!r}.")
    return options


def command_of(entry: Entry) -> Callable[..., None]:
    def command(analysis: Invocation, keywords: dict[str, Any]) -> None:
        analyse(entry.function, analysis, keywords)

    return with_options(command, entry.load())


def analyse(function: str, analysis: Invocation, keywords: dict[str, Any]) -> None:
    output, tests = analysis.output, keywords.get("test", [])
    page = output.output
    if page is None and not output.as_json:
        stem = "stdin" if analysis.data[0] == "-" else Path(analysis.data[0]).resolve().stem
        page = Path("reports", f"{stem}-{analysis.context.info_name}.html")
    check_outputs([page, output.xlsx, output.save, output.coef_table], [*analysis.data, *tests])
    for path, ending in ((page, ".html"), (output.xlsx, ".xlsx"), (output.save, ".json")):
        check_ending(path, ending)
    if output.coef_table is not None:
        from modelsel.export.papers import printer_for

        printer_for(output.coef_table)

    with showing_progress(), _cluster(analysis.scheduler):
        from modelsel.tables.partitioned import TableSource

        reading = reading_options(analysis.reading)
        if tests:
            same_kind = Path(tests[0]).suffix == Path(analysis.data[0]).suffix
            keywords["test"] = TableSource(tests, reading if same_kind else {})
        report = ms.Report(output.title, output.text, templates=output.templates, command=_command_line(analysis))
        found = getattr(ms, function)(TableSource(analysis.data, reading), analysis.response, **keywords)
        results = found if isinstance(found, list) else [found]
        report.add(results)
        verdict = None if output.as_json else results[0].summary.verdict
        progress.announce("Writing")
        if page is not None:
            report.write(page)
        if output.xlsx is not None:
            report.write_xlsx(output.xlsx)
        if output.save is not None:
            results[0].save(output.save)
        if output.coef_table is not None:
            results[0].to_coef_table(output.coef_table)

    for note in results[0].summary.notes:
        warn(f"Note: {note}")
    if verdict is None:
        others = {"analyses": [result.to_dict() for result in results[1:]]} if isinstance(found, list) else {}
        say_json(results[0].to_dict() | others)
        return
    _summarise(results[0], verdict)
    say()
    for label, path in (
        ("Report", page),
        ("Workbook", output.xlsx),
        ("Model", output.save),
        ("Table", output.coef_table),
    ):
        if path is not None:
            say(f"{label}: {path}")


def _summarise(result: Any, verdict: str) -> None:
    from modelsel.report.sections.concerns import warning

    summary = result.summary
    for sentence in (summary.headline, verdict, *warning(result), summary.data.rows_sentence):
        say(sentence)
    for excerpt in result.excerpts():
        say()
        if isinstance(excerpt, str):
            say(excerpt)
        else:
            say_table(excerpt.table, excerpt.marked, excerpt.digits)


def _command_line(analysis: Invocation) -> str:
    """The command that makes the same report, with files named but not located."""
    context = analysis.context
    words = ["modelsel", str(context.info_name), *(Path(source).name or "." for source in analysis.data)]
    for parameter in context.command.params:
        name, value = parameter.name, context.params.get(parameter.name or "")
        if name in _UNRECORDED or name == "data" or value in (None, parameter.default, (), []):
            continue
        for item in value if isinstance(value, list | tuple) else [value]:
            words.append(parameter.opts[0])
            if item is not True:
                words.append(Path(item).name if name in _PATHS else str(item))
    return shlex.join(words)


@contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install modelsel with its dask extra.") from error
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}.") from error
    with client:
        yield
