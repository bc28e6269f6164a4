"""From a request to a source: which column has which role, before any guess."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import CompleteRows, Source, call, expressions, settle_roles
from modelsel.design.building import learn_response
from modelsel.design.cleaning import as_table
from modelsel.design.rivals import with_rivals
from modelsel.errors import InputError
from modelsel.families import Family, settle_family
from modelsel.options import Options, Request, as_list
from modelsel.tables import match_column, row_phrase

_TIME = re.compile(
    r"(?:.*[ _.])?(?:\w{0,4}time|days?|weeks?|months?|years?|duration|tenure|survival|follow[ _.]?up|tte|lenfol"
    r"|aval|os|pfs|dfs|rfs)"
    r"(?:[ _.].*)?",
    re.IGNORECASE,
)
_STATUS = re.compile(
    r"(?:(?:os|pfs|rfs|vital|fu|surv\w*)[ _.]?)?"
    r"(?:status|stat|event|cens|censor(?:ed|ing)?|cnsr|alive|dead|death|died|delta|arrest|relapse)"
    r"(?:[ _.](?:event|observed))?",
    re.IGNORECASE,
)


def source_of(data: Any, request: Request, left_out: Sequence[str] = ()) -> Source:
    """The columns `left_out` are predictors only if the user spells them out."""
    options = request.options
    roles = {role: named for role, named in options.roles.items() if not is_a_tie(role, named, data, options)}
    source = _with_roles(data, request, roles, left_out)
    if random := {own.random.group for own in source.specifications if own.random}:
        if len(random | set(filter(None, [source.group_columns]))) > 1 or options.is_off("group"):
            raise InputError("The (1 | g) of every formula, and any --group, must name the same column.")
        is_stated = request.row_by_row == "fit" or request.rivals
        if not is_stated and any(
            own.random and (own.random.slopes or own.random.inner) for own in source.specifications
        ):
            raise InputError("This analysis takes one random intercept, (1 | g). For slopes or nesting, use fit.")
        [group] = random
        labels = [*group, *(name for own in source.specifications if own.random for name in own.random.inner)]
        source = _with_roles(data, request, roles | ({} if group[1:] else {"group": group[0]}), [*left_out, *labels])
        source = replace(source, found_groups=group) if group[1:] else source
    is_formula = isinstance(request.target, str) and "~" in request.target
    is_named = bool(options.predictors) or request.pools_rivals or is_formula
    source = _with_exposure(source, as_list(options.exposure))
    return replace(source, names_predictors=is_named, missing=request.missing_rule, left_out=tuple(left_out))


def is_a_tie(role: str, named: Any, data: Any, options: Options) -> bool:
    """Whether a named group or time only ties rows together, as one that was found does. It then costs no row, and
    can be several columns or the row labels."""
    if role not in ("group", "time") or not isinstance(named, str):
        return False
    table = as_table(data)
    is_several_or_labels = "," in named or named == (table.index.name or "index")
    return options.as_given or (is_several_or_labels and named not in table.columns)


def _with_roles(data: Any, request: Request, roles: Mapping[str, Any], left_out: Sequence[str]) -> Source:
    options = request.options
    exclude = [*as_list(options.exclude), *as_list(options.exposure), *as_list(options.trials or options.status)]
    source = settle_roles(data, request.target, as_list(options.predictors), exclude, roles, left_out)
    source = _with_second_column(source, options)
    if request.rivals:
        source = with_rivals(source, request.rivals, exclude, left_out, request.pools_rivals)
    return source


def _with_second_column(source: Source, options: Options) -> Source:
    """--trials and --status say what cbind() and Surv() say in a formula."""
    if (named := options.trials or options.status) is None:
        return source
    label, first = source.specification.response
    second = {"column": match_column(source.table, named)}
    if source.vector is not None or first.get("call") in ("cbind", "Surv") or first == second:
        raise InputError("--trials and --status go with a response that is one other column of the table.")
    pair = call("cbind", first, call("-", second, first)) if options.trials else call("Surv", first, second)
    return replace(source, specification=replace(source.specification, response=(label, pair)))


def _with_exposure(source: Source, names: Sequence[str]) -> Source:
    columns = [match_column(source.table, name) for name in names]
    for column in columns:
        _require_positive_exposure(source.table, column)
    offsets = [call("log", {"column": column}) for column in columns]
    # A formula may have written the exposure as an offset already.
    own, *rivals = (
        replace(each, offsets=each.offsets + [one for one in offsets if call("offset", one) not in each.offsets])
        for each in source.specifications
    )
    return replace(source, specification=own, rivals=dict(zip(source.rivals, rivals, strict=True)))


def _require_positive_exposure(table: pd.DataFrame, column: str) -> None:
    if not pd.api.types.is_numeric_dtype(table[column]):
        raise InputError(f"The exposure {column!r} has to be numbers.")
    if len(bad := np.flatnonzero(table[column] <= 0)):
        raise InputError(
            f"The exposure {column!r} is {table[column].iloc[bad[0]]:g} at {row_phrase(table, bad[0])}, and has to be "
            "above zero. Mend or remove such rows: nothing can be counted over no exposure."
        )


def family_of(source: Source, rows: CompleteRows, options: Options) -> Family:
    response = learn_response(source, rows)
    values = expressions.evaluate(response.expression, rows.response)
    column = source.vector if source.vector is not None else source.table.get(response.expression.get("column"))
    if isinstance(values, pd.Categorical) and getattr(getattr(column, "dtype", None), "ordered", False):
        values = values.as_ordered()
    family = settle_family(options, values, response.label)
    family.require_suited(all(own.intercept for own in source.specifications), bool(source.specification.offsets))
    if options.family == "auto" and not options.as_given and family.interval_scale == "response":
        _refuse_a_survival_time(source)
    return family


def _refuse_a_survival_time(source: Source) -> None:
    name = source.specification.response[1].get("column", "")
    if not _TIME.fullmatch(name):
        return
    named = filter(_STATUS.fullmatch, source.table.columns.drop_duplicates(keep=False).tolist())
    if status := next((column for column in named if 2 <= source.table[column].nunique() <= 3), None):
        raise InputError(
            f"{name} looks like a survival time, with {status} saying which rows were censored. If it is, give "
            f"--status {status}. If it is an ordinary number, give --family gaussian."
        )
