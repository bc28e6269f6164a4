"""A file for each kind of result, named by that result's `section`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from importlib import import_module
from typing import Any

from modelsel.report.blocks import Block, Chart
from modelsel.results import Result


@dataclass(frozen=True)
class Presenter:
    """What such a file provides, under these names. It may leave out any that has a default."""

    # What `result.plot()` draws, made by `Panel.chart`.
    main_chart: Callable[[Any], Chart]
    # What stands between the result's sentences and its model.
    evidence: Callable[[Any], list[Block]]
    # The result whose model is written out and checked, if there is one.
    model_of: Callable[[Any], Result[Any] | None] = lambda result: result
    # Whether another result is only evidence for this one, and so folds away.
    speaks_for: Callable[[Any, Result[Any]], bool] = lambda result, other: False
    # In place of the plain account of the model's predictions, on the first screen.
    first_screen: Callable[[Any], Sequence[Block]] | None = None
    # In place of the usual chart and tables of coefficients, after the equation.
    coefficients: Callable[[Any], Sequence[Block]] | None = None
    # The heading of a page that holds this result alone.
    page_title: Callable[[Any], str] | None = None


def presenter_of(result: Result[Any]) -> Presenter:
    provided = vars(import_module(f"{__name__}.{result.section}"))
    return Presenter(**{field.name: provided[field.name] for field in fields(Presenter) if field.name in provided})
