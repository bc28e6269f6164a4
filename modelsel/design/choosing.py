"""Decide which columns are the response and the predictors, and say which were left out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from modelsel.design.formula import Specification, parse_formula
from modelsel.errors import InputError
from modelsel.notes import Note
from modelsel.phrases import listed
from modelsel.tables import match_column, select_columns
from modelsel.tables.columns.kinds import empty_columns
from modelsel.tables.values.distinct import folded


def specify(
    table: pd.DataFrame,
    response: str,
    predictors: Sequence[str],
    exclude: Sequence[str],
    reserved: Sequence[str],
    notes: list[Note],
    swept: list[str],
) -> Specification:
    """`response` is a column or a formula; `reserved` are the columns that have some other part. Those that become
    predictors with nobody naming them are added to `swept`."""
    excluded = set(select_columns(table, exclude)) if exclude else set()
    if "~" in response and response not in table.columns:
        if predictors:
            raise InputError("A formula names the predictors itself, so it cannot be combined with -x.")
        taken = {*reserved, *excluded}
        return parse_formula(response, table, lambda used: other_columns(table, {*used, *taken}, notes, swept), notes)
    name = match_column(table, response)
    if predictors:
        spoken_for = {name, *excluded, *set(reserved) - spelt_out(table, predictors)}
        chosen = [column for column in select_columns(table, predictors) if column not in spoken_for]
    else:
        chosen = other_columns(table, {name, *reserved, *excluded}, notes, swept)
    return plain_specification(name, chosen)


def spelt_out(table: pd.DataFrame, patterns: Sequence[str]) -> set[str]:
    """The columns that the patterns name, alone or between commas, and do not merely sweep up in a glob or a range."""
    names = set(table.columns.tolist())
    loose = {folded(part) for pattern in patterns if pattern not in names for part in (pattern, *pattern.split(","))}
    return names.intersection(patterns).union(name for name in names if loose and folded(name) in loose)


def plain_specification(response: str, predictors: Sequence[str]) -> Specification:
    variables = [(name, {"column": name}) for name in predictors]
    return Specification((response, {"column": response}), variables, [(j,) for j in range(len(variables))])


def other_columns(table: pd.DataFrame, taken: set[str], notes: list[Note], swept: list[str]) -> list[str]:
    """Every other column that holds anything."""
    names = table.columns.tolist()
    is_empty = empty_columns(table)
    if empty := [name for name, lacks in zip(names, is_empty, strict=True) if lacks and name not in taken]:
        notes.append(Note("left-out-columns", f"Left out as empty: {listed(empty)}.", columns=empty))
    others = dict.fromkeys(name for name, lacks in zip(names, is_empty, strict=True) if not lacks and name not in taken)
    swept += others
    return list(others)


def match_terms(names: Sequence[str], patterns: Sequence[str], flag: str = "keep") -> tuple[str, ...]:
    """The terms that the `flag` names, by name, glob or range, with an interaction's parts in any order."""
    kept: list[str] = []
    for pattern in patterns:
        spelling = sorted(pattern.replace(" ", "").replace("`", "").split(":"))
        same = [name for name in names if sorted(name.replace(" ", "").split(":")) == spelling]
        try:
            kept += [pattern] if pattern in names else same or select_columns(_headed(names), [pattern])
        except InputError as error:
            raise InputError(
                f"--{flag} {pattern!r} is not a term of the model, whose terms are {listed(names)}."
            ) from error
    return tuple(dict.fromkeys(kept))


def _headed(names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(np.empty((0, len(names))), columns=list(names))
