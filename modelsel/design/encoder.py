"""Turn a table into a model matrix, the same way for training rows, new rows and saved models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.expressions import Expression
from modelsel.design.formula import Specification
from modelsel.design.functions import as_factor, level_name
from modelsel.design.steps.filling import Fill
from modelsel.design.steps.step import Step
from modelsel.errors import InputError
from modelsel.limits import MAX_LEVELS, require_memory
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.terms import TermStructure

INTERCEPT = "Intercept"


@dataclass(slots=True)
class Variable:
    """A factor has `levels`, of which the training rows lack the `unseen`. `written` is the expression before
    fitting, kept where it learns from rows. A `stand_in` level takes the place of those `absent` from a fold."""

    label: str
    expression: Expression
    levels: tuple[str, ...] | None = None
    width: int = 1
    written: Expression | None = None
    unseen: tuple[str, ...] = ()
    stand_in: int | None = None
    absent: tuple[int, ...] = ()

    @property
    def learns(self) -> bool:
        return self.written is not None or self.stand_in is not None

    def refitted(self, table: pd.DataFrame) -> "Variable":
        if not self.learns:
            return self
        expression = expressions.fit(self.written, table) if self.written else self.expression
        own = replace(self, expression=expression, absent=())
        if self.levels is None:
            return own
        if self.written:  # intervals are named by their breaks, which move
            names = tuple(expressions.evaluate(own.expression, table).categories)
            own.levels = names if len(names) == len(self.levels) else self.levels
        if self.stand_in is not None:
            own.absent = tuple(np.setdiff1d(np.arange(len(self.levels)), own.level_numbers(table)[1]).tolist())
        return own

    def level_numbers(self, table: pd.DataFrame) -> tuple[pd.Categorical, Indices]:
        """A factor's values, and their places in `levels`: −1 for one that is missing or unseen."""
        levels, factor = self.levels or (), as_factor(expressions.evaluate(self.expression, table))
        places = [
            -1 if place < 0 or levels[place] in self.unseen else self.stand_in if place in self.absent else place
            for place in _places(levels, factor.categories)
        ]
        return factor, np.array([*places, -1])[factor.codes]

    def suffixes(self, every_level: bool) -> list[str]:
        if self.levels is not None:
            return [f"[{level}]" for level in self.levels] if every_level else [f"[T.{v}]" for v in self.levels[1:]]
        return [""] if self.width == 1 else [f"[{k + 1}]" for k in range(self.width)]


@dataclass(slots=True)
class Term:
    """A product of variables. A factor has a column for `every_level`, or treatment contrasts."""

    name: str
    variables: tuple[int, ...]
    every_level: tuple[bool, ...] = (False,)


@dataclass(frozen=True, eq=False)
class Encoder:
    """`steps` treat the table, in order, before the variables read it. The `offsets` are summed, with no slope."""

    variables: Sequence[Variable]
    terms: Sequence[Term]
    intercept: bool
    steps: Sequence[Step] = ()
    offsets: Sequence[Expression] = ()

    @staticmethod
    def learn(specification: Specification, table: pd.DataFrame, numeric: set[str]) -> "Encoder":
        """`numeric` names the columns that are known to hold floats, which spares looking at each."""
        variables = [
            Variable(_distinct(label), expression)
            if expression.get("column") in numeric
            else learn_variable(_distinct(label), expression, table)
            for label, expression in specification.variables
        ]
        present = {*specification.terms, *([()] if specification.intercept else [])}
        terms = []
        for members in specification.terms:
            if len(members) == 1 and variables[members[0]].levels is None:
                terms.append(Term(variables[members[0]].label, members))
                continue
            # A factor needs every level when the term without it is absent from the model.
            every_level = tuple(
                variables[member].levels is not None and tuple(m for m in members if m != member) not in present
                for member in members
            )
            if every_level == (True,):
                present.add(())
            terms.append(Term(":".join(variables[member].label for member in members), members, every_level))
        offsets = [expressions.fit(offset, table) for offset in specification.offsets]
        return Encoder(variables, terms, specification.intercept, (), offsets)

    @cached_property
    def learns(self) -> bool:
        return any(step.learns for step in self.steps) or any(variable.learns for variable in self.variables)

    def refitted(self, table: pd.DataFrame, y: Floats, weights: Floats | None) -> "Encoder":
        """The same columns, with steps and transforms learnt from these rows alone."""
        steps = []
        for step in self.steps:
            steps.append(step.learn(table, y, weights))
            table = steps[-1].apply(table)
        return replace(self, steps=steps, variables=[variable.refitted(table) for variable in self.variables])

    def restricted_to(self, model: Mask) -> "Encoder":
        terms = [term for term, chosen in zip(self.terms, model, strict=True) if chosen]
        used = {member: place for place, member in enumerate(sorted({m for term in terms for m in term.variables}))}
        terms = [replace(term, variables=tuple(used[member] for member in term.variables)) for term in terms]
        variables, steps = [self.variables[member] for member in used], list[Step]()
        needed = set(expressions.columns_of(*(variable.expression for variable in variables)))
        for step in reversed(self.steps):
            if needed.intersection(step.writes):
                steps.insert(0, step.narrowed(needed))
                needed = needed.difference(steps[0].writes).union(steps[0].reads)
        return replace(self, variables=variables, terms=terms, steps=steps)

    @cached_property
    def inputs(self) -> list[str]:
        """The table's columns that the steps, terms and offsets read."""
        names = self._read_by_terms
        for step in reversed(self.steps):
            made = set(step.writes).difference(step.reads)
            names = [*(name for name in names if name not in made), *step.reads]
        return list(dict.fromkeys([*names, *expressions.columns_of(*self.offsets)]))

    @property
    def fill(self) -> Fill | None:
        """The step that fills missing values, which always comes first."""
        return self.steps[0] if self.steps and isinstance(self.steps[0], Fill) else None

    @cached_property
    def helpers(self) -> list[str]:
        """The inputs that only help to fill others."""
        if self.fill is None:
            return []
        used = {*replace(self, steps=self.steps[1:]).inputs, *self.fill.indicators}
        return [name for name in self.fill.reads if name not in used]

    @cached_property
    def _read_by_terms(self) -> list[str]:
        if self._has_plain_terms:
            return [self.variables[term.variables[0]].expression["column"] for term in self.terms]
        return expressions.columns_of(*(variable.expression for variable in self.variables))

    @cached_property
    def _has_plain_terms(self) -> bool:
        simple = all(v.levels is None and "column" in v.expression for v in self.variables)
        return simple and all(len(term.variables) == 1 for term in self.terms)

    @property
    def is_plain(self) -> bool:
        """Whether each term is one numeric column of the table, as it stands."""
        return self._has_plain_terms and not self.steps

    @cached_property
    def starts(self) -> Indices:
        if self._has_plain_terms:
            return np.arange(len(self.terms) + 1)
        widths = [prod(len(suffixes) for suffixes in self._suffixes(term)) for term in self.terms]
        require_memory(200.0 * sum(widths), f"A design of {sum(widths):,} columns", "Name fewer interactions.")
        return np.cumsum([0, *widths])

    @cached_property
    def term_names(self) -> list[str]:
        return [term.name for term in self.terms]

    @cached_property
    def column_names(self) -> list[str]:
        if self._has_plain_terms:
            return self.term_names
        names = []
        for term in self.terms:
            labels = [self.variables[member].label for member in term.variables]
            # The first variable's levels change fastest, as in R.
            for suffixes in product(*reversed(self._suffixes(term))):
                names.append(":".join(map(str.__add__, labels, reversed(suffixes))))
        return names

    def structure(self, kept: Sequence[str] = ()) -> TermStructure:
        place = {term.variables: index for index, term in enumerate(self.terms)}
        links = [
            (index, place[inner])
            for index, term in enumerate(self.terms)
            for size in range(1, len(term.variables))
            for inner in combinations(term.variables, size)
            if inner in place
        ]
        outer, inner_terms = np.array(links, dtype=np.intp).reshape(-1, 2).T.copy()
        wanted = set(kept)
        named = TermStructure(self.starts, outer, inner_terms, np.array([n in wanted for n in self.term_names], bool))
        return replace(named, kept=named.completed(named.kept))

    def treated(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table as the variables see it."""
        for step in self.steps:
            table = step.apply(table)
        return table

    def offset_at(self, table: pd.DataFrame) -> Floats | None:
        if not self.offsets:
            return None
        return sum((_numbers("The offset", offset, table, 1)[:, 0] for offset in self.offsets), np.zeros(len(table)))

    def unseen_levels(self, table: pd.DataFrame) -> Iterator[tuple[Variable, Indices, Any]]:
        """Each factor with levels that the model never saw, the rows that hold them, and those levels."""
        factors = [variable for variable in self.variables if variable.levels is not None]
        table = self.treated(table) if factors else table
        for variable in factors:
            factor, codes = variable.level_numbers(table)
            if len(rows := np.flatnonzero((codes < 0) & (factor.codes >= 0))):
                yield variable, rows, factor[rows]

    def encode(self, table: pd.DataFrame) -> Floats:
        """The matrix for a cleaned table; a row with a missing value or an unseen level holds NaN."""
        table = self.treated(table)
        if self._has_plain_terms:
            names = self._read_by_terms
            same = len(names) == table.shape[1] and names == table.columns.tolist()
            return np.asarray((table if same else table[names]).to_numpy(dtype=np.float64))
        require_design_memory(len(table), int(self.starts[-1]))
        values = [_values(variable, table) for variable in self.variables]
        matrix = np.empty((len(table), int(self.starts[-1])))
        for term, start, end in zip(self.terms, self.starts, self.starts[1:], strict=False):
            block = None
            for member, every_level in zip(term.variables, term.every_level, strict=True):
                own, levels = values[member], self.variables[member].levels
                if levels is not None:
                    own = np.where(own < 0, np.nan, own == np.arange(not every_level, len(levels)))
                with np.errstate(all="ignore"):
                    block = own if block is None else _products(block, own)
            matrix[:, start:end] = block
        return matrix

    def _suffixes(self, term: Term) -> list[list[str]]:
        return [self.variables[m].suffixes(every) for m, every in zip(term.variables, term.every_level, strict=True)]


def _products(first: Floats, second: Floats) -> Floats:
    """Each column of one times each of the other, with the first's changing fastest."""
    return (second[:, :, None] * first[:, None, :]).reshape(len(first), second.shape[1] * first.shape[1])


def require_design_memory(rows: int, columns: int) -> None:
    require_memory(
        3 * 8.0 * rows * columns,
        f"A design of {rows:,} rows and {columns:,} columns",
        "Use fewer predictors, levels or interactions, or --out-of-core with the dask extra.",
    )


def learn_variable(label: str, expression: Expression, table: pd.DataFrame) -> Variable:
    fitted = expressions.fit(expression, table)
    written = expression if expressions.learns(expression) else None
    values = expressions.evaluate(fitted, table)
    if np.ndim(values) not in (1, 2) or len(values) != len(table):
        raise InputError(f"{label} does not give a value for each row.")
    _require_constants_in_data(label, fitted, values)
    if not isinstance(values, pd.Categorical):
        return Variable(label, fitted, None, 1 if values.ndim == 1 else values.shape[1], written)
    # An interval that is empty now may hold rows once a fold has moved its breaks.
    levels = tuple((values if written else values.remove_unused_categories()).categories)
    if len(levels) > MAX_LEVELS:
        raise InputError(
            f"The factor {label!r} has {len(levels):,} levels, and the limit is {MAX_LEVELS:,}. "
            "Merge its rare levels, leave it out with --exclude, or pass it as --group."
        )
    return Variable(label, fitted, levels, 1, written)


def _require_constants_in_data(label: str, fitted: Expression, values: Any) -> None:
    """A training fold may lack these and go on; the whole table may not."""
    if 0.0 in fitted.get("keywords", {}).get("norms", ()):
        raise InputError(f"{label} needs more distinct values than its degree.")
    if isinstance(values, pd.Categorical) and "call" in fitted:
        named = [fitted["keywords"].get("ref"), *(argument.get("value") for argument in fitted["arguments"][1:])]
        for reference in named:
            if reference is not None and level_name(reference) not in values.categories:
                raise InputError(f"The reference level of {label} is not in the data.")


def _distinct(label: str) -> str:
    """A label that cannot be mistaken for the intercept."""
    return f"`{label}`" if label == INTERCEPT else label


def _values(variable: Variable, table: pd.DataFrame) -> Floats:
    """A variable's columns or, for a factor, one column of level numbers with −1 for missing."""
    if variable.levels is None:
        return _numbers(variable.label, variable.expression, table, variable.width)
    return np.asarray(variable.level_numbers(table)[1][:, None], dtype=np.float64)


def _numbers(label: str, expression: Expression, table: pd.DataFrame, width: int) -> Floats:
    values = expressions.evaluate(expression, table)
    if isinstance(values, pd.Categorical):
        raise InputError(f"{label!r} needs numbers, and here it holds text.")
    return np.asarray(values, dtype=np.float64).reshape(len(table), width)


def _places(levels: Sequence[str], names: Sequence[str]) -> list[int]:
    """Each name's level, or −1. A column of only "01" and "02" is read as numbers, and so arrives as "1" and "2"."""
    numbers = pd.to_numeric(pd.Series(levels), errors="coerce").dropna().drop_duplicates(keep=False)
    places = {level_name(number): place for place, number in numbers.items()}
    places |= {level: place for place, level in enumerate(levels)}
    return [places.get(name, -1) for name in names]
