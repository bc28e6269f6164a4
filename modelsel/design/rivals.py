"""Several formulas for one response, read against one table so that all are fitted on the same rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.choosing import specify
from modelsel.design.expressions import Expression
from modelsel.design.formula import Specification
from modelsel.design.response import inverse_of
from modelsel.design.source import Source
from modelsel.errors import InputError
from modelsel.notes import Note
from modelsel.phrases import listed


def with_rivals(
    source: Source, formulas: Sequence[str], exclude: Sequence[str], left_out: Sequence[str], pooled: bool
) -> Source:
    """If `pooled`, the source's own terms give way to those of all the formulas together."""
    reserved = [*left_out, *(name for name in source.roles.values() if isinstance(name, str))]
    notes: list[Note] = []
    swept = list(source.swept)
    rivals = {formula: specify(source.table, formula, [], exclude, reserved, notes, swept) for formula in formulas}
    if (whole := source.specification.response)[1].get("call") in ("cbind", "Surv"):  # by --trials or --status
        first = whole[1]["arguments"][0]
        rivals = {
            text: replace(own, response=whole) if own.response[1] == first else own for text, own in rivals.items()
        }
    own, specifications = source.specification, list(rivals.values())
    if pooled:
        own = _pooled(specifications, _shared_response(own.response, specifications[0].response))
    for label, expression in (source.specification.response, *(rival.response for rival in specifications)):
        if expression == own.response[1]:
            continue
        if expressions.columns_of(expression) != expressions.columns_of(own.response[1]):
            raise InputError(
                f"The models have different responses, {own.response[0]} and {label}, so they cannot be compared. "
                "Each must predict the same column, or a transform of it."
            )
        if "column" not in own.response[1] or not _can_be_undone(expression):
            raise InputError(
                f"The responses {listed(list(dict.fromkeys([own.response[0], label])))} cannot be brought to the same "
                "units, so the models cannot be compared. Use the column itself, or transforms that can be undone."
            )
    notes = list(dict.fromkeys(notes if pooled else [*source.notes, *notes]))
    return replace(source, specification=own, rivals=rivals, notes=notes, swept=list(dict.fromkeys(swept)))


def _shared_response(*responses: tuple[str, Expression]) -> tuple[str, Expression]:
    """The first's column, unless a response has no way back to its column and so is its own unit."""
    for response in responses:
        if not _can_be_undone(response[1]):
            return response
    [column] = expressions.columns_of(responses[0][1])
    return column, {"column": column}


def _can_be_undone(expression: Expression) -> bool:
    columns = expressions.columns_of(expression)
    fitted = expressions.fit(expression, pd.DataFrame(dict.fromkeys(columns, (1.0, 2.0, 3.0))))
    return len(columns) == 1 and inverse_of(fitted, np.ones(1)) is not None


def _pooled(specifications: Sequence[Specification], response: tuple[str, Expression]) -> Specification:
    """Every term that any has, and the offsets that all have."""
    variables = {label: expression for each in specifications for label, expression in each.variables}
    places = {label: place for place, label in enumerate(variables)}
    terms = dict.fromkeys(
        tuple(sorted(places[each.variables[member][0]] for member in term))
        for each in specifications
        for term in each.terms
    )
    offsets = [offset for offset in specifications[0].offsets if all(offset in s.offsets for s in specifications)]
    return Specification(response, list(variables.items()), sorted(terms, key=len), True, offsets)
