"""What every analysis command does: read, analyse, write the files, and print."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import modelsel as ms
from modelsel import progress
from modelsel.cli.flags import Analysis, Reading, given
from modelsel.cli.paths import check_ending, check_outputs
from modelsel.cli.summaries import summarise
from modelsel.cli.terminal import say, say_json, showing_progress, warn
from modelsel.errors import InputError

# These change where the answer goes, or how fast it comes, and not the answer.
_UNRECORDED = {"output", "as_json", "xlsx", "save", "jobs", "scheduler"}
_PATHS = {"data", "test", "templates"}


def number_or_text(text: str) -> Any:
    """Flags such as --folds take a number or a word; the analysis says which are valid."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text.strip()


def reading_options(reading: Reading) -> dict[str, Any]:
    options = given(reading)
    if reading.header is not None:
        options["header"] = 0 if reading.header.lower() in ("none", "no", "false") else number_or_text(reading.header)
        if not isinstance(options["header"], int):
            raise InputError(f"--header must be a line number or none, not {reading.header!r}.")
    return options


def analyse(function: str, analysis: Analysis, **keywords: Any) -> None:
    output, tests = analysis.output, analysis.resampling.test or []
    page = output.output
    if page is None and not output.as_json:
        stem = "stdin" if analysis.data[0] == "-" else Path(analysis.data[0]).resolve().stem
        page = Path("reports", f"{stem}-{analysis.context.info_name}.html")
    check_outputs([page, output.xlsx, output.save], [*analysis.data, *tests])
    for path, ending in ((page, ".html"), (output.xlsx, ".xlsx"), (output.save, ".json")):
        check_ending(path, ending)
    shared = given(analysis.modelling) | given(analysis.resampling)
    if "folds" in shared:
        shared["folds"] = number_or_text(shared["folds"].lower())

    with showing_progress(), _cluster(shared.pop("scheduler", None)):
        from modelsel.tables.partitioned import TableSource

        reading = reading_options(analysis.reading)
        if tests:
            same_kind = Path(tests[0]).suffix == Path(analysis.data[0]).suffix
            shared["test"] = ms.read_table(tests, **(reading if same_kind else {}))
        report = ms.Report(output.title, output.text, templates=output.templates, command=_command_line(analysis))
        found = getattr(ms, function)(TableSource(analysis.data, reading), **shared, **keywords)
        results = found if isinstance(found, list) else [found]
        report.add(results)
        verdict = None if output.as_json else results[0].verdict
        progress.announce("Writing")
        if page is not None:
            report.write(page)
        if output.xlsx is not None:
            report.write_xlsx(output.xlsx)
        if output.save is not None:
            results[0].save(output.save)

    for note in results[0].notes:
        warn(f"Note: {note}")
    if verdict is None:
        others = {"analyses": [result.to_dict() for result in results[1:]]} if isinstance(found, list) else {}
        say_json(results[0].to_dict() | others)
        return
    summarise(results[0], verdict)
    say()
    for label, path in (("Report", page), ("Workbook", output.xlsx), ("Model", output.save)):
        if path is not None:
            say(f"{label}: {path}")


def _command_line(analysis: Analysis) -> str:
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
