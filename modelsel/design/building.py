"""From a table and the user's choices to a design: complete rows, usable terms, and notes on both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.choosing import match_terms, other_columns, plain_specification, specify
from modelsel.design.cleaning import as_pandas, as_table, clean, has_names, matched, new_rows
from modelsel.design.design import Design, finite_matrix, response_values
from modelsel.design.encoder import Encoder, Variable, require_design_memory
from modelsel.design.families import Family
from modelsel.design.formula import Specification
from modelsel.design.functions import FUNCTIONS
from modelsel.design.steps.filling import Fill
from modelsel.design.vectors import as_vector, is_copy, source_columns
from modelsel.errors import InputError
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.phrases import counted, listed
from modelsel.tables import Plan, learn_plan, match_column, row_phrase, select_columns

MIN_ROWS = 4


@dataclass(frozen=True, eq=False)
class Source:
    """A table with its roles settled. `roles` maps "weights", "group", "time" and "folds" to a column or a vector.

    `missing` is fill, drop, or auto, which fills only if these rows have gaps. `repeated_id` is a column that was taken
    for the group unasked. The columns of `rivals`, which are by formula, are read too.
    """

    table: pd.DataFrame
    specification: Specification
    vector: pd.Series | None
    roles: Mapping[str, Any]
    notes: list[str] = field(default_factory=list)
    inherited: Plan | None = None
    missing: str = "drop"
    repeated_id: str | None = None
    names_predictors: bool = False
    rivals: Mapping[str, Specification] = field(default_factory=dict)

    @cached_property
    def plan(self) -> Plan:
        """How the columns are read: as in the rows that these follow, or else as they look."""
        if self.inherited is not None:
            return self.inherited
        named = {role: name for role, name in self.roles.items() if isinstance(name, str)}
        factors = [name for role, name in named.items() if role in ("group", "folds")]
        return learn_plan(
            self.table, [*self.inputs, *self.response_inputs, *named.values()], factors + self.factor_inputs
        )

    def with_rows(self, table: pd.DataFrame) -> "Source":
        """Further rows, to be read as these were."""
        return replace(self, table=table, inherited=self.plan)

    @property
    def specifications(self) -> list[Specification]:
        return [self.specification, *self.rivals.values()]

    @property
    def _variables(self) -> list[expressions.Expression]:
        return [expression for each in self.specifications for _, expression in each.variables]

    @property
    def _offsets(self) -> list[expressions.Expression]:
        return [offset for each in self.specifications for offset in each.offsets]

    @cached_property
    def inputs(self) -> list[str]:
        return expressions.columns_of(*self._variables, *self._offsets)

    @cached_property
    def factor_inputs(self) -> list[str]:
        """The columns that a formula treats as factors."""
        return [name for whole in self._variables if "call" in whole for name in _factor_columns(whole)]

    @cached_property
    def fillable(self) -> list[str]:
        """Never a part of the response, or of an offset, which has no coefficient to allow for a guess."""
        fixed = {*self.response_inputs, *expressions.columns_of(*self._offsets)}
        return [name for name in self.inputs if name not in fixed]

    @property
    def response_inputs(self) -> list[str]:
        return expressions.columns_of(self.specification.response[1])


def _factor_columns(expression: expressions.Expression) -> list[str]:
    """The columns that it treats as text, as factor(x) and x == "rotary" do."""
    columns = []
    for part in expressions.parts(expression):
        arguments = part.get("arguments", ())
        has_text = any(isinstance(argument.get("value"), str) for argument in arguments)
        if has_text or FUNCTIONS.get(part.get("call", "")) is FUNCTIONS["factor"]:
            columns += [argument["column"] for argument in arguments if "column" in argument]
    return columns


@dataclass(frozen=True, eq=False)
class CompleteRows:
    """The rows that can be used: the predictors' and the response's columns, and each role's values."""

    predictors: pd.DataFrame
    response: pd.DataFrame
    roles: dict[str, Any]
    missing: pd.Series
    incomplete: int
    weightless: int
    positions: Indices
    to_fill: int


def settle_roles(
    data: Any, response: Any, predictors: Sequence[str], exclude: Sequence[str], roles: Mapping[str, Any]
) -> Source:
    data = as_pandas(data)
    table, notes = as_table(data), list[str]()
    if not table.shape[1]:
        raise InputError("The data has no columns.")
    is_labelled = isinstance(data, pd.DataFrame | pd.Series)
    roles = {
        role: match_column(table, given) if isinstance(given, str) else as_vector(given, table, role, is_labelled)
        for role, given in roles.items()
        if given is not None
    }
    reserved = [value for value in roles.values() if isinstance(value, str)]
    if isinstance(response, str):
        return Source(table, specify(table, response, predictors, exclude, reserved, notes), None, roles, notes)
    vector, name = as_vector(response, table, "response", is_labelled), getattr(as_pandas(response), "name", None)
    if isinstance(name, str) and name in table.columns and is_copy(table[name], vector):
        return settle_roles(table, name, predictors, exclude, roles)
    taken = {*reserved, *(select_columns(table, exclude) if exclude else ())}
    chosen = [c for c in select_columns(table, predictors) if c not in taken] if predictors else None
    chosen = other_columns(table, taken, notes) if chosen is None else chosen
    # An array, a lone predictor and those that the user spelt out may give the response exactly, and still be meant.
    is_meant = set(chosen if len(chosen) == 1 or not has_names(data) else predictors) - {vector.name}
    if own := source_columns(vector, table[[column for column in chosen if column not in is_meant]], name):
        notes.append(f"Left out, as the response was computed from it: {listed(own)}.")
        chosen = [column for column in chosen if column not in own]
    if vector.name in table.columns:  # or test rows would give that column as the response
        vector = vector.rename(f"transformed {name}" if name == vector.name else "response")
    return Source(table, plain_specification(str(vector.name), chosen), vector, roles, notes)


def complete_rows(source: Source) -> CompleteRows:
    table, names = source.table, source.response_inputs
    predictors = clean(table, source.inputs, source.plan)
    response = clean(table, names, source.plan) if source.vector is None else clean(source.vector.to_frame(), names)
    roles = {role: _role_values(role, source) for role in source.roles}
    gaps = [predictors.isna(), response.isna(), *(values.isna().to_frame() for values in roles.values())]
    gappy = gaps[0].to_numpy(dtype=bool)
    if fills := source.missing != "drop" and gappy.any():
        gaps[0] = gaps[0].drop(columns=source.fillable)
    usable = ~np.logical_or.reduce([gap.to_numpy(dtype=bool).any(axis=1) for gap in gaps])
    incomplete = int(np.count_nonzero(~usable))
    missing = pd.concat([gap.sum() for gap in gaps]).groupby(level=0).max() if incomplete else pd.Series()
    if "weights" in roles:
        usable &= roles["weights"].to_numpy() > 0
    if not usable.all():
        predictors, response = predictors[usable], response[usable]
    values = {role: column[usable].to_numpy() for role, column in roles.items()}
    weightless = len(table) - incomplete - len(response)
    to_fill = int(gappy[usable].any(axis=1).sum()) if fills else 0
    return CompleteRows(predictors, response, values, missing, incomplete, weightless, np.flatnonzero(usable), to_fill)


def _role_values(role: str, source: Source) -> pd.Series:
    given, is_label = source.roles[role], role in ("group", "folds")
    holder, name, plan = (
        (source.table, given, source.plan) if isinstance(given, str) else (given.to_frame(), given.name, None)
    )
    # Labels need only differ, so they are read only where blocks of rows must agree on them.
    if is_label and source.inherited is None and holder[name].ndim == 1:
        return holder[name]
    column = clean(holder, [name], plan)[name]
    if isinstance(column.dtype, pd.CategoricalDtype) and not is_label:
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
        notes += ["With --missing fill, rows that lack only predictors are kept."] if incomplete else []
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
    if rows.to_fill or source.missing == "fill":
        fill = _unlearnt_fill(source, numeric, rows.to_fill > 0).learn(table, y, None)
        encoder = replace(Encoder.learn(source.specification, fill.apply(table), numeric), steps=[fill])
    else:
        encoder = Encoder.learn(source.specification, table, numeric)
    x = finite_matrix(encoder, table)
    _require_squares(y[:, None], [response.label])
    _require_squares(x, encoder.column_names)
    varying = _varying_terms(encoder, x)
    if not varying.all():
        notes.append(constant_terms_note(encoder, varying))
        x = x[:, np.repeat(varying, np.diff(encoder.starts))]
        # The filling stays whole, since a column that holds only ticks and gaps may still tell by its gaps.
        encoder = replace(encoder.restricted_to(varying), steps=encoder.steps)
    if not encoder.terms:
        raise InputError(" ".join(["There is no predictor to choose from.", *notes]))
    kept = match_terms(encoder.term_names, keep)
    return Design(table, rows.response, encoder, response, x, y, rows.roles.get("weights"), kept, family, source.plan)


def _unlearnt_fill(source: Source, numeric: set[str], has_gaps: bool) -> Fill:
    measured = numeric.difference(source.factor_inputs)
    means = {name: 0.0 for name in source.fillable if name in measured}
    modes = {name: "0" for name in source.fillable if name not in measured}
    transformed = expressions.columns_of(*(whole for _, whole in source.specification.variables if "call" in whole))
    return Fill(means, modes, {name: [0.0, 0.0] for name in transformed}, has_gaps=has_gaps)


def _require_squares(x: Floats, names: Sequence[str]) -> None:
    for column in np.flatnonzero(np.abs(x[:64]).max(axis=0) < 1e-150):
        if 0 < np.abs(x[:, column]).max() < 1e-150:
            raise InputError(f"{names[column]!r} holds only numbers below 1e-150, whose squares vanish. Rescale it.")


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
    test, response = test if isinstance(test, tuple) else (test, None)
    test = new_rows(test, source.plan)
    if response is not None:
        if len(source.response_inputs) != 1:
            raise InputError("This response uses several columns, so pass the test rows as one table.")
        vector = as_vector(response, as_table(test), "test response", isinstance(test, pd.DataFrame | pd.Series))
        names, vector = source.inputs, vector.rename(source.response_inputs[0])
    weighted = isinstance(weights, str) and has_names(test) and weights in as_table(test).columns
    if weights is not None and not weighted:
        notes.append("The test rows have no weights, so their errors are unweighted.")
    try:
        roles = {"weights": str(weights)} if weighted else {}
        table = matched(test, list(dict.fromkeys([*names, *roles.values()])), [source.table.columns, names])
        missing = "drop" if design.encoder.fill is None else "fill"
        rows = complete_rows(replace(source.with_rows(table), vector=vector, roles=roles, missing=missing))
        if not len(rows.response):
            lacking = listed(rows.missing.index[rows.missing > 0].tolist())
            raise InputError(f"no row is complete in every candidate predictor. Values are missing in: {lacking}.")
        x = finite_matrix(design.encoder, rows.predictors)
        y = response_values(design.response, rows.response, design.family)
    except InputError as error:
        raise InputError(f"In the test rows: {error}") from error
    if rows.to_fill:
        notes.append(f"Filled missing values in {counted(rows.to_fill, 'test row')}.")
    if left_out := rows.incomplete + rows.weightless:
        notes.append(f"Left out {counted(left_out, 'test row')} with missing values or no weight.")
    return replace(design, table=rows.predictors, observed=rows.response, x=x, y=y, weights=rows.roles.get("weights"))
