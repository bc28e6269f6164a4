"""Flags: those of files and output, as dataclasses that a command takes whole, and those of declared options."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import Field, dataclass, is_dataclass
from pathlib import Path
from typing import Annotated, Any, get_args

import typer


def _flag(panel: str) -> Callable[..., Any]:
    return functools.partial(typer.Option, rich_help_panel=panel, show_default=False)


_reading, _model, _resampling, _output = map(_flag, ("Reading the file", "Model", "Resampling", "Output"))

ABSENT: tuple[Any, ...] = (None, False, [], ())
ResponseColumn = Annotated[str | None, _model("-y", "--response", help="The column to predict.", metavar="COLUMN")]
Data = Annotated[
    list[str],
    typer.Argument(
        metavar="DATA...",
        help="A file, several to set side by side, - for standard input, or tecator, longley or polynomial.",
        show_default=False,
    ),
]
AsJson = Annotated[bool, _output("--json", help="Print strict JSON, and nothing else, on standard output.")]


@dataclass
class Reading:
    sep: Annotated[str | None, _reading(help="The character between fields.", metavar="CHAR")] = None
    decimal: Annotated[str | None, _reading(help="The decimal mark: . or ,", metavar="CHAR")] = None
    header: Annotated[str | None, _reading(help="The header's line number, or none.", metavar="N|none")] = None
    encoding: Annotated[str | None, _reading(help="The text encoding.", metavar="NAME")] = None
    sheet: Annotated[str | None, _reading(help="The sheet's name or number.", metavar="SHEET")] = None
    table: Annotated[str | None, _reading(help="Which of a file's titled tables.", metavar="N|all")] = None
    na: Annotated[list[str] | None, _reading(help="A value that means missing. Repeats.", metavar="TEXT")] = None
    transpose: Annotated[bool, _reading("--transpose", help="The file's columns are the observations.")] = False


@dataclass
class Output:
    output: Annotated[
        Path | None, _output("-o", "--output", help="The report. Default: reports/DATA-COMMAND.html.", metavar="FILE")
    ] = None
    as_json: AsJson = False
    xlsx: Annotated[Path | None, _output(help="Write every table to a workbook.", metavar="FILE")] = None
    coef_table: Annotated[
        Path | None, _output(help="Write a table for a paper: .docx, .tex or .md.", metavar="FILE")
    ] = None
    save: Annotated[Path | None, _output(help="Store the chosen model for predict.", metavar="MODEL.json")] = None
    title: Annotated[str | None, _output(help="The report's title.", metavar="TEXT")] = None
    text: Annotated[str | None, _output(help="Your own introduction to the report.", metavar="TEXT")] = None
    templates: Annotated[Path | None, _output(help="Templates that override ours.", metavar="DIR")] = None


@dataclass
class Invocation:
    """What every analysis command takes besides its declared options."""

    context: typer.Context
    data: Data
    reading: Reading
    output: Output
    response: ResponseColumn = None
    scheduler: Annotated[str | None, _resampling(help="Run on this Dask cluster.", metavar="ADDRESS")] = None


def with_options(command: Callable[..., None], *declared: Any) -> Callable[..., None]:
    """In place of a command's `keywords`, a flag for each option of the `declared` classes and each shared one."""
    from modelsel.options import Options, keywords_of

    options = {option.name: option for kind in (*declared, Options) for option in keywords_of(kind)}

    @functools.wraps(command)
    def with_flags(**values: Any) -> None:
        typed = {name: values.pop(name) for name in options}
        command(**values, keywords={k: value_of(options[k], text) for k, text in typed.items() if text not in ABSENT})

    parameters = inspect.signature(command).parameters.values()
    own = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters if parameter.name != "keywords"]
    with_flags.__signature__ = inspect.Signature([*own, *map(flag_of, options.values())])  # type: ignore[attr-defined]
    return with_flags


def flag_of(option: Field[Any]) -> inspect.Parameter:
    """A declared option as Typer's parameter. Values arrive as text, and the analysis says which are valid."""
    flag, name = option.metadata["flag"], "--" + option.name.replace("_", "-")
    names, help = flag.names or [name], flag.help + (" Repeats." if flag.repeats else "")
    kind: Any = list[str] | None if flag.repeats else str | None
    if option.type is bool:
        kind = bool
        if option.default:
            names, help = [f"--no-{name[2:]}"], f"Do not {help[0].lower()}{help[1:]}"
    shown = _flag(flag.panel)(*names, help=help, metavar=flag.metavar or "|".join(flag.choices) or None)
    default, annotation = False if kind is bool else None, Annotated[kind, shown]
    return inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def value_of(option: Field[Any], typed: Any) -> Any:
    if option.type is bool:
        return not option.default
    takes_numbers = {int, float} & {option.type, *get_args(option.type)}
    return number_or_text(typed.lower()) if takes_numbers else typed


def number_or_text(text: str) -> Any:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text.strip()


def _is_group(parameter: inspect.Parameter) -> bool:
    return isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation)


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    found = []
    for parameter in inspect.signature(function).parameters.values():
        own = parameter.replace(kind=parameter.KEYWORD_ONLY)
        found += _parameters(parameter.annotation) if _is_group(parameter) else [own]
    return found


def _call(function: Callable[..., Any], values: dict[str, Any]) -> Any:
    parameters = inspect.signature(function).parameters.values()
    return function(**{p.name: _call(p.annotation, values) if _is_group(p) else values[p.name] for p in parameters})


def with_grouped_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer a flag for each field of a dataclass parameter, and hand the command the dataclass."""

    @functools.wraps(command)
    def flat(**values: Any) -> None:
        _call(command, values)

    parameters = _parameters(command)
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flat
