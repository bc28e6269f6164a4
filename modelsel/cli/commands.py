"""The commands: one for each analysis in the catalogue, and those that choose no model."""

import sys
from collections.abc import Container, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import modelsel as ms
from modelsel.catalogue import CATALOGUE
from modelsel.cli.analysing import command_of, reading_options
from modelsel.cli.flags import AsJson, Data, Reading, number_or_text, with_grouped_flags, with_options
from modelsel.cli.inspecting import inspect
from modelsel.cli.scoring import evaluate
from modelsel.cli.terminal import inert, say, say_json, showing_progress, warn
from modelsel.errors import InputError
from modelsel.files import check_ending, check_outputs, write_atomically
from modelsel.phrases import counted

_written_to = partial(typer.Option, "-o", "--output")
At = Annotated[str | None, typer.Option(help="Times at which to give the chance of surviving.", metavar="TIME,...")]


def application(arguments: Sequence[str]) -> typer.Typer:
    """Only an analysis that `arguments` name is loaded and given its flags; the others are there to be listed."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(overview)
    for entry in CATALOGUE:
        command = with_grouped_flags(command_of(entry)) if entry.command in arguments[:2] else lambda: None
        app.command(entry.command, help=entry.summary)(command)
    inspection = with_grouped_flags(with_options(inspect)) if "inspect" in arguments[:2] else lambda: None
    app.command("inspect", help=inspect.__doc__)(inspection)
    for utility in (predict, evaluate, export, reproduce):
        app.command()(with_grouped_flags(utility))
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"modelsel {ms.__version__}")
        raise typer.Exit


def overview(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Choose a regression model and explain the choice. Start with: modelsel report DATA -y COLUMN"""


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL.json", help="A model from --save.", show_default=False)],
    data: Data,
    reading: Reading,
    interval: Annotated[str, typer.Option(help="The share of new responses to cover.", metavar="LEVEL|none")] = "0.95",
    threshold: Annotated[float | None, typer.Option(help="Default: the saved one.", metavar="P")] = None,
    at: At = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add a base, and each column's part.")] = False,
    output: Annotated[Path | None, _written_to(help="Default: standard output.", metavar="OUT.csv")] = None,
) -> None:
    """Write the input's columns, then a saved model's prediction, its interval and a note on doubtful rows."""
    import numpy as np

    from modelsel.report.spreadsheet import csv_safe
    from modelsel.tables import origin, read_cells

    level = None if interval.lower() == "none" else number_or_text(interval)
    if level is not None and not (isinstance(level, float) and 0 < level < 1):
        raise InputError(f"--interval must lie between 0 and 1, as 0.95 does, or be none; not {interval!r}.")
    check_outputs([output], [model, *data])
    check_ending(output, ".csv")
    with showing_progress():
        saved = ms.load_model(model)
        saved = saved if threshold is None else saved.with_threshold(threshold)
        saved = saved if at is None else saved.with_times(at)
        table, cells = read_cells(data, saved.plan, **reading_options(reading))
        added = saved.predict_interval(table, level)
        added = (
            added.assign(**{name: own.to_numpy() for name, own in saved.explain(table).items()}) if explain else added
        )
        protect = inert if output is None and sys.stdout.isatty() else str
        written = cells.set_axis([_unlike(name, added, cells) for name in cells.columns], axis=1)
        written = written.assign(**{name: values.to_numpy() for name, values in added.items()})
        for place in np.flatnonzero(written.dtypes != np.float64):
            texts = written.iloc[:, place].map(lambda cell: protect(csv_safe(cell)) if isinstance(cell, str) else cell)
            written.isetitem(place, texts)
        names = [protect(csv_safe(name)) for name in written.columns]
        content = written.to_csv(index=False, header=names, lineterminator="\n").encode()
    for note in origin(table).notes:
        warn(f"Note: {note}")
    if "(" in saved.response and saved.response not in saved.layouts[-1]:
        original = "" if saved.back is None else f"; the column original is in the units of {saved.back.column}"
        warn(f"Note: The predictions are of {saved.response}, on that scale{original}.")
    if output is None:
        sys.stdout.buffer.write(content)
    else:
        write_atomically(output, content)
        say(f"Predictions of {saved.response} for {counted(len(table), 'row')}: {output}")


def _unlike(name: str, added: Container[str], cells: Container[str]) -> str:
    """An input column's name, prefixed where one of our columns has it."""
    if name in added:
        while name in added or name in cells:
            name = f"input_{name}"
    return name


def export(
    model: Annotated[Path, typer.Argument(metavar="MODEL.json", help="A model from --save.", show_default=False)],
    to: Annotated[str, typer.Option(help="A query, or a workbook with live formulas.", metavar="sql|xlsx")],
    dialect: Annotated[str, typer.Option(help="Such as sqlite, postgres or bigquery.", metavar="NAME")] = "duckdb",
    table: Annotated[str, typer.Option(help="The table that the query reads.", metavar="NAME")] = "data",
    at: At = None,
    output: Annotated[Path | None, _written_to(help="Default: standard output, or MODEL.xlsx.", metavar="FILE")] = None,
) -> None:
    """Write a saved model as SQL or as a spreadsheet, which predict without Python."""
    if (to := to.lower()) not in ("sql", "xlsx"):
        raise InputError(f"--to takes sql or xlsx, not {to!r}.")
    if output is None and to == "xlsx" and (output := model.with_suffix(".xlsx")).exists():
        raise InputError(f"{output} exists. Name the workbook with -o, which may replace it.")
    check_outputs([output], [model])
    check_ending(output, f".{to}")
    saved = ms.load_model(model)
    saved = saved if at is None else saved.with_times(at)
    if output is None:
        query = saved.to_sql(table, dialect)
        sys.stdout.buffer.write(("\n".join(map(inert, query.split("\n"))) if sys.stdout.isatty() else query).encode())
    elif to == "sql":
        say(f"Query: {write_atomically(output, saved.to_sql(table, dialect).encode())}")
    else:
        say(f"Calculator: {saved.to_xlsx(output)}")


def reproduce(
    assignment: Annotated[
        str | None, typer.Argument(help="polynomial, longley or tecator. Default: all three.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(help="A folder of data files to use in place of ours.", metavar="DIR")
    ] = None,
    output: Annotated[Path | None, _written_to(help="Default: reports.", metavar="DIR")] = None,
    as_json: AsJson = False,
) -> None:
    """Recompute the three course assignments, and check every published figure."""
    from modelsel.assignments import names_from, run_assignment

    folder = output or (None if as_json else Path("reports"))
    pages = {name: folder and folder / f"{name}.html" for name in names_from(assignment, data)}
    check_outputs(list(pages.values()), [])
    checks = {}
    with showing_progress():
        for name, page in pages.items():
            report = run_assignment(name, data)
            checks[name] = report.checks
            if page is not None:
                report.write(page)
    every = [check for found in checks.values() for check in found]
    if as_json:
        keys = ("figure", "published", "computed", "status", "source")
        records = [
            {"assignment": name} | {key: getattr(own, key) for key in keys} for name in checks for own in checks[name]
        ]
        say_json({"checks": records})
    else:
        _say_checks(checks, pages)
    if any(check.status == "differs" for check in every):
        raise typer.Exit(1)


def _say_checks(checks: dict[str, list[Any]], pages: dict[str, Path | None]) -> None:
    for name, found in checks.items():
        statuses = [check.status for check in found]
        counts = ", ".join(f"{statuses.count(status)} {status}" for status in dict.fromkeys(statuses))
        say(f"{name}: {counts}. Report: {pages[name]}")
        for check in found:
            if check.status == "differs":
                say(f"  differs: {check.figure}: published {check.published}, computed {check.computed}")
    if any(check.status == "needs-data" for found in checks.values() for check in found):
        say("The figures that need data come from the course's four files: modelsel reproduce polynomial --data DIR")
