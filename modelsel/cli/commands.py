"""The commands, each a line or two over the Python API."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import modelsel as ms
from modelsel.cli import utilities
from modelsel.cli.analysing import analyse, number_or_text
from modelsel.cli.flags import (
    Analysis,
    AsJson,
    Data,
    NoStandardize,
    Pick,
    Reading,
    Shrinking,
    method,
    with_grouped_flags,
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Criterion = Annotated[
    str, method(help="What to minimise; K is a penalty for each coefficient.", metavar="aic|aicc|bic|K")
]
Methods = Annotated[str | None, method(help="Default: all that suit the table.", metavar="stepwise,ridge,...")]
Solver = Annotated[str, method(help="The exact solution, or what R's glmnet prints.", metavar="exact|glmnet")]
MaxComponents = Annotated[int | None, method(help="Try no more components than this.", metavar="K")]


def command(function: Callable[..., None]) -> Callable[..., None]:
    return app.command()(with_grouped_flags(function))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"modelsel {ms.__version__}")
        raise typer.Exit


@app.callback()
def overview(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Choose a regression model and explain the choice. Start with: modelsel report DATA -y COLUMN"""


def _shrinking(flags: Shrinking) -> dict[str, Any]:
    lambdas = None if flags.lambdas is None else [number_or_text(part) for part in flags.lambdas.split(",")]
    return {"lambdas": lambdas, "pick": flags.pick, "scale": flags.scale, "standardize": not flags.no_standardize}


@command
def report(analysis: Analysis, methods: Methods = None) -> None:
    """Every analysis that suits the table, on one page."""
    analyse("analyse", analysis, methods=methods)


@command
def compare(analysis: Analysis, methods: Methods = None) -> None:
    """Which method predicts best on new rows, by nested cross-validation."""
    analyse("compare", analysis, methods=methods)


@command
def degree(
    analysis: Analysis,
    degrees: Annotated[str | None, method(help="A range, a list or one. Default: 0-8.", metavar="1-6")] = None,
    sigma2: Annotated[
        str | None, method(help="Add the AIC with this fixed σ².", metavar="VALUE|linear|largest")
    ] = None,
    adjust: Annotated[list[str] | None, method(help="Predictors to adjust for. Repeats.", metavar="COLUMNS")] = None,
) -> None:
    """The degree of a polynomial in the first -x."""
    analyse("degree_sweep", analysis, degrees=degrees, sigma2=sigma2 and number_or_text(sigma2), adjust=adjust or None)


@command
def stepwise(
    analysis: Analysis,
    direction: Annotated[str, method(help="Which moves are allowed.", metavar="both|backward|forward")] = "both",
    start: Annotated[str | None, method(help="Default: full, if the rows allow.", metavar="full|empty")] = None,
    criterion: Criterion = "aic",
) -> None:
    """Add and drop terms one at a time, as R's stepAIC does."""
    analyse("stepwise", analysis, direction=direction, start=start, criterion=number_or_text(criterion.lower()))


@command
def subset(
    analysis: Analysis,
    criterion: Criterion = "aic",
    max_size: Annotated[int | None, method(help="The most terms in a model.", metavar="K")] = None,
    effort: Annotated[float, method(help="Multiply the search's work budget.", metavar="X")] = 1.0,
) -> None:
    """The best model of each size."""
    analyse("best_subset", analysis, criterion=number_or_text(criterion.lower()), max_size=max_size, effort=effort)


@command
def ridge(analysis: Analysis, shrinking: Shrinking, solver: Solver = "exact") -> None:
    """The ridge path, and λ by cross-validation."""
    analyse("ridge", analysis, solver=solver, **_shrinking(shrinking))


@command
def lasso(analysis: Analysis, shrinking: Shrinking, solver: Solver = "exact") -> None:
    """The exact LASSO path, and λ by cross-validation."""
    analyse("lasso", analysis, solver=solver, **_shrinking(shrinking))


@command
def enet(
    analysis: Analysis,
    shrinking: Shrinking,
    l1_ratio: Annotated[float, method(help="1 is the LASSO, 0 ridge. Default: 0.5.", metavar="A")] = 0.5,
    solver: Solver = "exact",
) -> None:
    """The exact elastic-net path, and λ by cross-validation."""
    analyse("elastic_net", analysis, l1_ratio=l1_ratio, solver=solver, **_shrinking(shrinking))


@command
def relaxed(analysis: Analysis, shrinking: Shrinking) -> None:
    """The relaxed LASSO."""
    analyse("relaxed_lasso", analysis, **_shrinking(shrinking))


@command
def adaptive(analysis: Analysis, shrinking: Shrinking) -> None:
    """The adaptive LASSO."""
    analyse("adaptive_lasso", analysis, **_shrinking(shrinking))


@command
def pls(
    analysis: Analysis, max_components: MaxComponents = None, pick: Pick = "min", no_standardize: NoStandardize = False
) -> None:
    """Partial least squares."""
    analyse("pls", analysis, max_components=max_components, pick=pick, standardize=not no_standardize)


@command
def pcr(
    analysis: Analysis, max_components: MaxComponents = None, pick: Pick = "min", no_standardize: NoStandardize = False
) -> None:
    """Principal-component regression."""
    analyse("pcr", analysis, max_components=max_components, pick=pick, standardize=not no_standardize)


@command
def stability(
    analysis: Analysis,
    selector: Annotated[
        str, method("--method", help="The selector to rerun. Default: lasso.", metavar="NAME")
    ] = "lasso",
    resamples: Annotated[int, method(help="Default: 100.", metavar="B")] = 100,
) -> None:
    """How often each term is chosen on bootstrap resamples."""
    analyse("stability", analysis, method=selector, resamples=resamples)


@command
def inspect(data: Data, reading: Reading, as_json: AsJson = False) -> None:
    """How a file was read, and what each column is."""
    utilities.inspect(data, reading, as_json)


@command
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL.json", help="A model from --save.", show_default=False)],
    data: Data,
    reading: Reading,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Default: standard output.", metavar="OUT.csv")
    ] = None,
) -> None:
    """Write the input's columns and, last, a saved model's prediction."""
    utilities.predict(model, data, reading, output)


@command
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
