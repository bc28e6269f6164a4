"""The commands: one for each analysis in the catalogue, and three that choose no model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import modelsel as ms
from modelsel.catalogue import CATALOGUE
from modelsel.cli import utilities
from modelsel.cli.analysing import command_of
from modelsel.cli.flags import AsJson, Data, Reading, with_grouped_flags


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
    for utility in (inspect, predict, reproduce):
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


def inspect(data: Data, reading: Reading, as_json: AsJson = False) -> None:
    """How a file was read, and what each column is."""
    utilities.inspect(data, reading, as_json)


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL.json", help="A model from --save.", show_default=False)],
    data: Data,
    reading: Reading,
    interval: Annotated[str, typer.Option(help="The share of new responses to cover.", metavar="LEVEL|none")] = "0.95",
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Default: standard output.", metavar="OUT.csv")
    ] = None,
) -> None:
    """Write the input's columns, then a saved model's prediction, its interval and a note on doubtful rows."""
    utilities.predict(model, data, reading, interval, output)


def reproduce(
    assignment: Annotated[
        str | None, typer.Argument(help="polynomial, longley or tecator. Default: all three.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(help="A folder of data files to use in place of ours.", metavar="DIR")
    ] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Default: reports.", metavar="DIR")] = None,
    as_json: AsJson = False,
) -> None:
    """Recompute the three course assignments, and check every published figure."""
    if not utilities.reproduce(assignment, data, output, as_json):
        raise typer.Exit(1)
