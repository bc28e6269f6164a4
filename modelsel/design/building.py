"""From a table and the user's choices to a design: complete rows, usable terms, and notes on both."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.choosing import match_terms, other_columns, plain_specification, specify
from modelsel.design.cleaning import aligned, as_table, clean, has_names
from modelsel.design.design import Design, finite_matrix, response_values
from modelsel.design.encoder import Encoder, Variable, require_design_memory
from modelsel.design.families import Family
from modelsel.design.formula import Specification
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats, Mask
from modelsel.phrases import counted, listed
from modelsel.tables import match_column, row_phrase, select_columns

MIN_ROWS = 4


@dataclass(frozen=True, eq=False)
class Source:
    """A table with its roles settled. `roles` maps "weights", "group", "time" and "folds" to a column or a vector."""

    table: pd.DataFrame
    specification: Specification
    vector: pd.Series | None
    roles: Mapping[str, Any]
    notes: list[str] = field(default_factory=list)

    @cached_property
    def inputs(self) -> list[str]:
        variables = (expression for _, expression in self.specification.variables)
        return expressions.columns_of(*variables, *self.specification.offsets)

    @property
    def response_inputs(self) -> list[str]:
        return expressions.columns_of(self.specification.response[1])


@dataclass(frozen=True, eq=False)
class CompleteRows:
    """The rows that can be used: the predictors' and the response's columns, and each role's values."""

    predictors: pd.DataFrame
    response: pd.DataFrame
    roles: dict[str, Any]
    missing: pd.Series
    incomplete: int
    weightless: int


def settle_roles(
    data: Any, response: Any, predictors: Sequence[str], exclude: Sequence[str], roles: Mapping[str, Any]
) -> Source:
    table, notes = as_table(data), list[str]()
    if not table.shape[1]:
        raise InputError("The data has no columns.")
    roles = {role: match_column(table, v) if isinstance(v, str) else v for role, v in roles.items() if v is not None}
    reserved = [value for value in roles.values() if isinstance(value, str)]
    if isinstance(response, str):
        return Source(table, specify(table, response, predictors, exclude, reserved, notes), None, roles, notes)
    vector = _vector(response, table, "response")
    taken = {*reserved, *(select_columns(table, exclude) if exclude else ())}
    if vector.name in table.columns and np.array_equal(table[vector.name], vector):
        return settle_roles(table, vector.name, predictors, exclude, roles)
    chosen = [c for c in select_columns(table, predictors) if c not in taken] if predictors else None
    chosen = other_columns(table, taken, notes) if chosen is None else chosen
    return Source(table, plain_specification(str(vector.name), chosen), vector, roles, notes)


def _vector(values: Any, table: pd.DataFrame, what: str) -> pd.Series:
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not isinstance(values, pd.Series):
        array = np.asarray(values)
        if array.ndim == 0 or array.size != len(array):
            raise InputError(f"The {what} must be a column's name or a vector with one value for each row.")
        values = pd.Series(array.ravel(), index=table.index if len(array) == len(table) else None)
    if len(values) != len(table):
        raise InputError(f"The {what} has {len(values):,} values, and the data has {len(table):,} rows.")
    if not values.index.equals(table.index) and values.index.sort_values().equals(table.index.sort_values()):
        raise InputError(f"The {what} has the data's row labels in another order. Sort both alike, or pass an array.")
    name = ("y" if what == "response" else what) if values.name is None else str(values.name)
    return values.set_axis(table.index).rename(name)


def complete_rows(source: Source, text: Sequence[str] | None = None) -> CompleteRows:
    table = source.table
    predictors = clean(table, source.inputs, text)
    response = clean(table if source.vector is None else source.vector.to_frame(), source.response_inputs)
    roles = {}
    for role, given in source.roles.items():
        holder = table if isinstance(given, str) else _vector(given, table, role).to_frame()
        roles[role] = _role_values(role, holder, given if isinstance(given, str) else holder.columns[0])
    gaps = [predictors.isna(), response.isna(), *(values.isna().to_frame() for values in roles.values())]
    usable = ~np.logical_or.reduce([gap.to_numpy(dtype=bool).any(axis=1) for gap in gaps])
    incomplete = int(np.count_nonzero(~usable))
    missing = pd.concat([gap.sum() for gap in gaps]).groupby(level=0).max() if incomplete else pd.Series()
    if "weights" in roles:
        usable &= roles["weights"].to_numpy() > 0
    if not usable.all():
        predictors, response = predictors[usable], response[usable]
    values = {role: column[usable].to_numpy() for role, column in roles.items()}
    return CompleteRows(predictors, response, values, missing, incomplete, len(table) - incomplete - len(response))


def _role_values(role: str, holder: pd.DataFrame, name: str) -> pd.Series:
    if role in ("group", "folds") and holder[name].ndim == 1:
        return holder[name]
    column = clean(holder, [name])[name]
    if isinstance(column.dtype, pd.CategoricalDtype):
        raise InputError(f"--{role} needs {'numbers or dates' if role == 'time' else 'numbers'}, and {name!r} is text.")
    if role == "weights" and len(negative := np.flatnonzero(column < 0)):
        raise InputError(f"The weight {name!r} is negative at {row_phrase(holder, negative[0])}.")
    return column


def row_notes(used: int, incomplete: int, weightless: int, missing: pd.Series) -> list[str]:
    notes = []
    if incomplete:
        costly = missing[missing > 0].sort_values(ascending=False, kind="stable")
        blame = listed([f"{name} ({int(count):,})" for name, count in costly.items()], most=5)
        notes.append(f"Left out {counted(incomplete, 'row')} with missing values, in {blame}.")
    if weightless:
        notes.append(f"Left out {counted(weightless, 'row')} with a weight of zero.")
    if used < MIN_ROWS:
        raise InputError(" ".join([f"Choosing a model needs at least {MIN_ROWS} complete rows, not {used}.", *notes]))
    return notes


def learn_response(source: Source, rows: CompleteRows) -> Variable:
    label, written = source.specification.response
    return Variable(
        label, expressions.fit(written, rows.response), written=written if expressions.learns(written) else None
    )


def build_design(source: Source, rows: CompleteRows, family: Family, keep: Sequence[str], notes: list[str]) -> Design:
    table = rows.predictors
    require_design_memory(*table.shape)
    response = learn_response(source, rows)
    y = response_values(response, rows.response, family)
    if np.ptp(y) == 0:
        raise InputError(f"The response {response.label!r} is {y[0]:g} in every row, so there is nothing to predict.")
    numeric = set(table.columns[(table.dtypes == np.float64).to_numpy()].tolist())
    encoder = Encoder.learn(source.specification, table, numeric)
    x = finite_matrix(encoder, table)
    varying = _varying_terms(encoder, x)
    if not varying.all():
        notes.append(constant_terms_note(encoder, varying))
        x, encoder = x[:, np.repeat(varying, np.diff(encoder.starts))], encoder.restricted_to(varying)
    if not encoder.terms:
        raise InputError(" ".join(["There is no predictor to choose from.", *notes]))
    kept = match_terms(encoder.term_names, keep)
    return Design(table, rows.response, encoder, response, x, y, rows.roles.get("weights"), kept, family)


def constant_terms_note(encoder: Encoder, varying: Mask) -> str:
    return f"Left out as constant: {listed([encoder.term_names[t] for t in np.flatnonzero(~varying)])}."


def _varying_terms(encoder: Encoder, x: Floats) -> Mask:
    """Without an intercept a constant column does its work, so there only zeros are useless."""
    reference = x[0] if encoder.intercept else 0.0
    varies = (x[:64] != reference).any(axis=0)
    for column in np.flatnonzero(~varies):
        varies[column] = (x[:, column] != (x[0, column] if encoder.intercept else 0.0)).any()
    widths = np.diff(encoder.starts)
    return np.bincount(np.repeat(np.arange(len(widths)), widths), varies, len(widths)) > 0


def build_test_design(source: Source, design: Design, test: Any, notes: list[str]) -> Design:
    """Held-out rows from a table like the training one, or from a pair (predictors, response)."""
    weights = source.roles.get("weights")
    vector, names = None, [*source.inputs, *source.response_inputs]
    if isinstance(test, tuple):
        names, vector = source.inputs, _vector(test[1], as_table(test[0]), "test response")
        if len(source.response_inputs) != 1:
            raise InputError("This response uses several columns, so pass the test rows as one table.")
        test, vector = test[0], vector.rename(source.response_inputs[0])
    test = as_table(test) if isinstance(test, str | os.PathLike) else test
    weighted = isinstance(weights, str) and has_names(test) and weights in as_table(test).columns
    if weights is not None and not weighted:
        notes.append("The test rows have no weights, so their errors are unweighted.")
    try:
        table = aligned(
            test,
            list(dict.fromkeys([*names, *[str(weights)] * weighted])),
            [source.table.columns, names],
            design.text_columns,
        )
        rows = complete_rows(
            replace(source, table=table, vector=vector, roles={"weights": weights} if weighted else {})
        )
        if not len(rows.response):
            lacking = listed(rows.missing.index[rows.missing > 0].tolist())
            raise InputError(f"no row is complete in every candidate predictor. Values are missing in: {lacking}.")
        x = finite_matrix(design.encoder, rows.predictors)
        y = response_values(design.response, rows.response, design.family)
    except InputError as error:
        raise InputError(f"In the test rows: {error}") from error
    if left_out := rows.incomplete + rows.weightless:
        notes.append(f"Left out {counted(left_out, 'test row')} with missing values or no weight.")
    return replace(design, table=rows.predictors, observed=rows.response, x=x, y=y, weights=rows.roles.get("weights"))
