"""A table with its columns' roles settled, and the rows of it that can be used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from modelsel.design import calendar, expressions
from modelsel.design.choosing import other_columns, plain_specification, specify, spelt_out
from modelsel.design.cleaning import as_pandas, as_table, clean, has_names
from modelsel.design.formula import Specification
from modelsel.design.functions import FUNCTIONS
from modelsel.design.steps.filling import fenced
from modelsel.design.vectors import as_vector, is_copy, source_columns
from modelsel.errors import InputError
from modelsel.notes import Note
from modelsel.numerics.arrays import Indices
from modelsel.numerics.checks.fences import Fences
from modelsel.phrases import counted, listed
from modelsel.tables import Column, Plan, learn_plan, match_column, row_phrase, select_columns
from modelsel.tables.columns.plan import DECIMAL_YEARS
from modelsel.tables.values.numbered_dates import are_decimal_years

MIN_ROWS = 4


class FarResponses(NamedTuple):
    """Responses far from all others, which are kept: in words, and by their values."""

    description: str
    values: Sequence[float]


@dataclass(frozen=True, eq=False)
class Source:
    """A table with its roles settled. Decisions change its fields, and `complete_rows` reads it by them."""

    table: pd.DataFrame
    specification: Specification
    vector: pd.Series | None  # the response, where that is no column
    roles: Mapping[str, Any]  # weights, frequency, group, time and folds, each a column or a vector
    notes: list[Note] = field(default_factory=list)
    swept: Sequence[str] = ()  # the predictors that nobody named
    left_out: Sequence[str] = ()  # the columns that are not to be swept up
    inherited: Plan | None = None
    missing: str = "drop"  # or fill, or auto, which fills only if these rows have gaps
    found_groups: tuple[str, ...] = ()  # columns that tie rows together, and cost no row where they are missing
    dated_by: str | None = None  # the date that was given terms
    factors: tuple[str, ...] = ()  # read as levels, whatever they hold
    readings: Mapping[str, Column] = field(default_factory=dict)  # how some other columns are read
    names_predictors: bool = False
    rivals: Mapping[str, Specification] = field(default_factory=dict)  # by formula; their columns are read too
    fences: Mapping[str, Fences] = field(default_factory=dict)  # beyond which a predictor counts as missing
    codes: Mapping[str, list[float]] = field(default_factory=dict)  # values that have terms of their own
    strays: Sequence[int] = ()  # the rows whose response counts as missing
    drops_wild_rows: bool = False  # whether a value beyond the fences costs its row, where other gaps do
    gap_levels: Sequence[str] = ()  # the factors whose gaps are a level
    far_responses: FarResponses | None = None

    @cached_property
    def plan(self) -> Plan:
        """How the columns are read: as in the rows that these follow, or else as they look."""
        if self.inherited is not None:
            return self.inherited
        named = {role: name for role, name in self.roles.items() if isinstance(name, str)}
        labels = [name for name in self.group_columns if name not in self.inputs]
        factors = [*labels, *self.factors, *(name for role, name in named.items() if role in ("group", "folds"))]
        columns = [*self.inputs, *self.response_inputs, *named.values(), *labels]
        plan = learn_plan(
            self.table, [name for name in columns if name not in self.readings], factors + self.factor_inputs
        )
        # A label is never a number, so new rows may spell it in any way.
        texts = {name: Column("text") for name in labels if plan[name].kind == "number"}
        texts |= {name: Column("text") for name in self.factors if name in columns and plan[name].kind != "text"}
        dates = {name: DECIMAL_YEARS for name in self._calendar_inputs if are_decimal_years(self.table[name])}
        return replace(plan, columns={**plan.columns, **texts, **dates, **self.readings}).with_gap_levels(
            self.gap_levels
        )

    @property
    def typed(self) -> set[str]:
        """The columns whose reading a decision has settled."""
        return {*self.factors, *self.readings}

    @property
    def group_columns(self) -> tuple[str, ...]:
        named = self.roles.get("group")
        return (named,) if isinstance(named, str) else self.found_groups

    def with_rows(self, table: pd.DataFrame) -> "Source":
        """Further rows, to be read as these were."""
        return replace(self, table=table, inherited=self.plan, strays=())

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
        nested = ({"column": name} for each in self.specifications if each.random for name in each.random.inner)
        return expressions.columns_of(*self._variables, *self._offsets, *nested)

    @cached_property
    def factor_inputs(self) -> list[str]:
        """The columns that a formula treats as factors."""
        return [name for whole in self._variables if "call" in whole for name in _factor_columns(whole)]

    @property
    def _calendar_inputs(self) -> list[str]:
        calls = (part for whole in self._variables if "call" in whole for part in expressions.parts(whole))
        return expressions.columns_of(*(part for part in calls if part.get("call") in calendar.PARTS))

    @cached_property
    def fillable(self) -> list[str]:
        """Never a part of the response, or of an offset, which has no coefficient to allow for a guess."""
        fixed = {*self.response_inputs, *expressions.columns_of(*self._offsets)}
        return [name for name in self.inputs if name not in fixed]

    @property
    def has_durations(self) -> bool:
        return self.specification.response[1].get("call") == "Surv"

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

    def taking(self, rows: Indices) -> "CompleteRows":
        return replace(
            self,
            predictors=self.predictors.iloc[rows],
            response=self.response.iloc[rows],
            roles={role: values[rows] for role, values in self.roles.items()},
            positions=self.positions[rows],
        )


def settle_roles(
    data: Any,
    response: Any,
    predictors: Sequence[str],
    exclude: Sequence[str],
    roles: Mapping[str, Any],
    left_out: Sequence[str],
) -> Source:
    data = as_pandas(data)
    table = as_table(data)
    notes: list[Note] = []
    swept: list[str] = []
    if not table.shape[1]:
        raise InputError("The data has no columns.")
    is_labelled = isinstance(data, pd.DataFrame | pd.Series)
    roles = {
        role: match_column(table, given) if isinstance(given, str) else as_vector(given, table, role, is_labelled)
        for role, given in roles.items()
        if given is not None
    }
    if isinstance(counts := roles.get("frequency"), str) and isinstance(roles.get("weights"), str):
        roles = {role: given for role, given in roles.items() if role != "weights" or given != counts}
    reserved = [*left_out, *(value for value in roles.values() if isinstance(value, str))]
    if isinstance(response, str):
        specification = specify(table, response, predictors, exclude, reserved, notes, swept)
        return Source(table, specification, None, roles, notes, swept)
    vector, name = as_vector(response, table, "response", is_labelled), getattr(as_pandas(response), "name", None)
    if isinstance(name, str) and name in table.columns and is_copy(table[name], vector):
        return settle_roles(table, name, predictors, exclude, roles, left_out)
    named = spelt_out(table, predictors)
    taken = {*set(reserved) - named, *(select_columns(table, exclude) if exclude else ())}
    chosen = [c for c in select_columns(table, predictors) if c not in taken] if predictors else None
    chosen = other_columns(table, taken, notes, swept) if chosen is None else chosen
    # An array, a lone predictor and those that the user spelt out may give the response exactly, and still be meant.
    is_meant = set(chosen if len(chosen) == 1 or not has_names(data) else named) - {vector.name}
    if own := source_columns(vector, table, {*chosen} - is_meant, name):
        text = f"Left out, as the response was computed from it: {listed(own)}."
        notes.append(Note("left-out-columns", text, columns=own))
        chosen = [column for column in chosen if column not in own]
    if vector.name in table.columns:  # or test rows would give that column as the response
        vector = vector.rename(f"transformed {name}" if name == vector.name else "response")
    return Source(table, plain_specification(str(vector.name), chosen), vector, roles, notes, swept)


def complete_rows(source: Source) -> CompleteRows:
    table, names = source.table, source.response_inputs
    given = clean(table, source.inputs, source.plan)
    predictors = fenced(given, source.fences)
    response = clean(table, names, source.plan) if source.vector is None else clean(source.vector.to_frame(), names)
    if source.strays:
        response = response.copy()
        response.iloc[list(source.strays)] = np.nan
    roles = {role: _role_values(role, source) for role in source.roles}
    if (whole := source.specification.response[1]).get("call") == "cbind":
        trials = np.abs(expressions.evaluate(whole, response)[1:]).sum(axis=0)
        roles["trials"] = pd.Series(trials, table.index, name=names[0])
    gaps, others = predictors.isna().to_numpy(dtype=bool), [response, *roles.values()]
    lacking = gaps.any(axis=1) if gaps.any() else np.zeros(len(table), dtype=bool)
    if source.missing != "drop" and lacking.any():
        required = predictors.drop(columns=source.fillable)
        usable = required.notna().to_numpy(dtype=bool).all(axis=1)
    elif source.fences and not source.drops_wild_rows:
        required = given
        usable = given.notna().to_numpy(dtype=bool).all(axis=1)
    else:
        required, usable = predictors, ~lacking
    usable = usable & ~np.column_stack([pd.isna(other.to_numpy()) for other in others]).any(axis=1)
    incomplete, missing = int(np.count_nonzero(~usable)), pd.Series()
    if incomplete:
        missing = pd.concat([pd.DataFrame(part).isna().sum() for part in (required, *others)]).groupby(level=0).max()
    for role in roles.keys() & {"weights", "frequency", "trials"}:
        usable &= roles[role].to_numpy() > 0
    if not usable.all():
        predictors, response = predictors[usable], response[usable]
    values = {role: column.to_numpy()[usable] for role, column in roles.items()}
    weightless = len(table) - incomplete - len(response)
    to_fill = int(np.count_nonzero(lacking & usable))
    return CompleteRows(predictors, response, values, missing, incomplete, weightless, np.flatnonzero(usable), to_fill)


def _role_values(role: str, source: Source) -> pd.Series:
    given, is_label = source.roles[role], role in ("group", "folds")
    holder, name = (source.table, given) if isinstance(given, str) else (given.to_frame(), given.name)
    # Labels need only differ, so they are read only where blocks of rows must agree on them.
    if is_label and source.inherited is None and holder[name].ndim == 1:
        return holder[name]
    column = clean(holder, [name], source.plan if isinstance(given, str) else None)[name]
    if isinstance(column.dtype, pd.CategoricalDtype) and not is_label:
        raise InputError(f"--{role} needs {'numbers or dates' if role == 'time' else 'numbers'}, and {name!r} is text.")
    if role in ("weights", "frequency") and len(negative := np.flatnonzero(column < 0)):
        raise InputError(f"The {role.removesuffix('s')} {name!r} is negative at {row_phrase(holder, negative[0])}.")
    if role == "frequency" and len(broken := np.flatnonzero(column % 1 > 0)):
        raise InputError(
            f"The frequency {name!r} is {column.iloc[broken[0]]:g} at {row_phrase(holder, broken[0])}, and has to be a "
            "whole number of cases. For other weights, give --weights."
        )
    return column


def row_notes(used: int, incomplete: int, weightless: int, missing: pd.Series) -> list[Note]:
    notes = []
    if incomplete:
        costly = missing[missing > 0].sort_values(ascending=False, kind="stable")
        blame = listed([f"{name} ({int(count):,})" for name, count in costly.items()], most=5)
        text = f"Left out {counted(incomplete, 'row')} with missing values, in {blame}."
        notes.append(Note("left-out-rows", text, count=incomplete, used=used))
    if weightless:
        notes.append(Note("weightless", f"Left out {counted(weightless, 'row')} with a weight of zero."))
    if used < MIN_ROWS:
        notes += [Note("advice", "With --missing fill, rows that lack only predictors are kept.")] if incomplete else []
        raise InputError(" ".join([f"Choosing a model needs at least {MIN_ROWS} complete rows, not {used}.", *notes]))
    return notes
