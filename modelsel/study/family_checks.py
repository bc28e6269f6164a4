"""What a response's family asks of the rows."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from modelsel.design import Design, Source, call
from modelsel.errors import InputError
from modelsel.families import Family
from modelsel.options import Options
from modelsel.phrases import counted
from modelsel.tables import match_column, row_phrase

# An inner fold of an outer fold then still trains on two rows of each class.
FEWEST_OF_A_CLASS = 4
ROWS_IN_AN_ORDER = 8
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


def require_positive_exposure(table: pd.DataFrame, column: str) -> None:
    if not pd.api.types.is_numeric_dtype(table[column]):
        raise InputError(f"The exposure {column!r} has to be numbers.")
    if len(bad := np.flatnonzero(table[column] <= 0)):
        raise InputError(
            f"The exposure {column!r} is {table[column].iloc[bad[0]]:g} at {row_phrase(table, bad[0])}, and has to be "
            "above zero. Mend or remove such rows: nothing can be counted over no exposure."
        )


def too_few_of_a_class(design: Design, asked: int | str | None) -> str | None:
    """Why the rarest class rules out the folds that were `asked` for, if it does."""
    counts = design.family.class_counts(design.y)
    kind = min(counts, key=counts.__getitem__, default=None)
    needed = FEWEST_OF_A_CLASS if asked is None or isinstance(asked, str) else asked
    if kind is None or counts[kind] >= needed:
        return None
    advice = f"Use --folds {counts[kind]}, or more rows." if counts[kind] > 1 else "More such rows are needed."
    return (
        f"{design.response.label} {kind} in only {counted(counts[kind], 'training row')}: too few for "
        f"{needed} folds, which need one each. {advice}"
    )


def folds_for_classes(design: Design, asked: int | str | None, default: int) -> int:
    """The default number of folds, lowered until each can hold a row of the rarest class."""
    if not design.family.metric.has_origin:  # a fold is scored by the order of its own rows
        if asked == "loo":
            raise InputError("--folds loo cannot score a survival model, since one row has no order.")
        default = min(default, max(len(design) // ROWS_IN_AN_ORDER, 2))
    return max(min([default, *design.family.class_counts(design.y).values()]), 2)


def with_second_column(source: Source, options: Options) -> Source:
    """--trials and --status say what cbind() and Surv() say in a formula."""
    if (given := options.trials or options.status) is None:
        return source
    (label, first), second = source.specification.response, {"column": match_column(source.table, given)}
    if source.vector is not None or first.get("call") in ("cbind", "Surv") or first == second:
        raise InputError("--trials and --status go with a response that is one other column of the table.")
    pair = call("cbind", first, call("-", second, first)) if options.trials else call("Surv", first, second)
    return replace(source, specification=replace(source.specification, response=(label, pair)))


def require_suited(source: Source, family: Family, options: Options) -> None:
    specification = source.specification
    if not family.has_residuals and not all(own.intercept for own in source.specifications):
        raise InputError(f"A {family.name} model has constants of its own, so its formula cannot drop the intercept.")
    if family.eta_shape and specification.offsets:
        raise InputError("A multinomial model cannot have an offset.")
    name = specification.response[1].get("column", "")
    if options.family == "auto" and family.interval_scale == "response" and _TIME.fullmatch(name):
        statuses = [own for own in source.table.columns.drop_duplicates(keep=False).tolist() if _STATUS.fullmatch(own)]
        if statuses := [own for own in statuses if 2 <= source.table[own].nunique() <= 3]:
            raise InputError(
                f"{name} looks like a survival time, with {statuses[0]} saying which rows were censored. If it is, "
                "give "
                f"--status {statuses[0]}. If it is an ordinary number, give --family gaussian."
            )
