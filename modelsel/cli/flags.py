"""The flags that commands share, as dataclasses that a command takes whole."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any

import typer


def _flag(panel: str) -> Callable[..., Any]:
    def option(*names: str, help: str, metavar: str | None = None) -> Any:
        return typer.Option(*names, help=help, metavar=metavar, rich_help_panel=panel, show_default=False)

    return option


method = _flag("Method")
_reading, _model, _resampling, _output = map(_flag, ("Reading the file", "Model", "Resampling", "Output"))

Data = Annotated[
    list[str],
    typer.Argument(
        metavar="DATA...",
        help="A file, several to set side by side, - for standard input, or tecator, longley or polynomial.",
        show_default=False,
    ),
]
Pick = Annotated[str, method(help="The least error, or the simplest within one SE of it.", metavar="min|1se")]
NoStandardize = Annotated[bool, method("--no-standardize", help="Leave predictors in their units.")]
AsJson = Annotated[bool, _output("--json", help="Print strict JSON, and nothing else, on standard output.")]


@dataclass
class Reading:
    sep: Annotated[str | None, _reading(help="The character between fields.", metavar="CHAR")] = None
    decimal: Annotated[str | None, _reading(help="The decimal mark: . or ,", metavar="CHAR")] = None
    header: Annotated[str | None, _reading(help="The header's line number, or none.", metavar="N|none")] = None
    encoding: Annotated[str | None, _reading(help="The text encoding.", metavar="NAME")] = None
    sheet: Annotated[str | None, _reading(help="The sheet's name or number.", metavar="SHEET")] = None
    na: Annotated[list[str] | None, _reading(help="A value that means missing. Repeats.", metavar="TEXT")] = None


@dataclass
class Modelling:
    response: Annotated[str | None, _model("-y", "--response", help="The column to predict.", metavar="COLUMN")] = None
    predictors: Annotated[
        list[str] | None,
        _model("-x", "--predictors", help="A name, glob or range a..b. Repeats. Default: the rest.", metavar="COLUMNS"),
    ] = None
    exclude: Annotated[list[str] | None, _model(help="Columns to leave out. Repeats.", metavar="COLUMNS")] = None
    formula: Annotated[str | None, _model(help="'y ~ a * b + log(c)', in place of -y and -x.", metavar="TEXT")] = None
    keep: Annotated[list[str] | None, _model(help="A term never dropped or penalised. Repeats.", metavar="TERM")] = None
    weights: Annotated[str | None, _model(help="Weights, as in R's lm.", metavar="COLUMN")] = None


@dataclass
class Resampling:
    folds: Annotated[str | None, _resampling(help="How many folds. Default: 10.", metavar="K|loo")] = None
    fold_column: Annotated[str | None, _resampling(help="Each row's fold.", metavar="COLUMN")] = None
    group: Annotated[str | None, _resampling(help="Keep each group in one fold.", metavar="COLUMN")] = None
    time: Annotated[str | None, _resampling(help="Predict each fold from earlier rows.", metavar="COLUMN")] = None
    repeats: Annotated[int | None, _resampling(help="Draw the folds this many times.", metavar="R")] = None
    train_fraction: Annotated[float | None, _resampling(help="Hold out the rest of the rows.", metavar="F")] = None
    test: Annotated[list[str] | None, _resampling(help="Held-out rows. Repeats, side by side.", metavar="FILE")] = None
    seed: Annotated[int | None, _resampling(help="Default: 1.", metavar="N")] = None
    rng: Annotated[str | None, _resampling(help="Whose random numbers.", metavar="numpy|r|r-3.5")] = None
    jobs: Annotated[int | None, _resampling(help="Cores to use. Default: all.", metavar="N")] = None
    out_of_core: Annotated[bool, _resampling("--out-of-core", help="Stream the rows through Dask.")] = False
    scheduler: Annotated[str | None, _resampling(help="Run on this Dask cluster.", metavar="ADDRESS")] = None


@dataclass
class Output:
    output: Annotated[
        Path | None, _output("-o", "--output", help="The report. Default: reports/DATA-COMMAND.html.", metavar="FILE")
    ] = None
    as_json: AsJson = False
    xlsx: Annotated[Path | None, _output(help="Write every table to a workbook.", metavar="FILE")] = None
    save: Annotated[Path | None, _output(help="Store the chosen model for predict.", metavar="MODEL.json")] = None
    title: Annotated[str | None, _output(help="The report's title.", metavar="TEXT")] = None
    text: Annotated[str | None, _output(help="Your own introduction to the report.", metavar="TEXT")] = None
    templates: Annotated[Path | None, _output(help="Templates that override ours.", metavar="DIR")] = None


@dataclass
class Analysis:
    """What every analysis command takes."""

    context: typer.Context
    data: Data
    modelling: Modelling
    resampling: Resampling
    reading: Reading
    output: Output


@dataclass
class Shrinking:
    lambdas: Annotated[str | None, method(help="Solve these λs. Default: a growing grid.", metavar="1,2,3")] = None
    pick: Pick = "min"
    scale: Annotated[str, method(help="λ against RSS/2n, or against RSS.", metavar="mean|sum")] = "mean"
    no_standardize: NoStandardize = False


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    found = []
    for parameter in inspect.signature(function).parameters.values():
        grouped = isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation)
        found += _parameters(parameter.annotation) if grouped else [parameter.replace(kind=parameter.KEYWORD_ONLY)]
    return found


def _call(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    arguments = {
        name: _call(p.annotation, values)
        if isinstance(p.annotation, type) and is_dataclass(p.annotation)
        else values[name]
        for name, p in inspect.signature(function).parameters.items()
    }
    return function(**arguments)


def with_grouped_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer a flag for each field of a dataclass parameter, and hand the command the dataclass."""

    @functools.wraps(command)
    def flat(**values: Any) -> None:
        _call(command, values)

    parameters = _parameters(command)
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flat


def given(group: Any) -> dict[str, Any]:
    """The flags of a group that the user set."""
    values = {field.name: getattr(group, field.name) for field in fields(group)}
    return {name: value for name, value in values.items() if value is not None and value is not False and value != []}
