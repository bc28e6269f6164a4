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
from modelsel.design.random import RandomPart
from modelsel.design.steps.filling import Fill, fenced
from modelsel.design.steps.step import Step
from modelsel.design.variables import Variable, columns_of_variable, learn_variable, numbers_of
from modelsel.limits import require_memory
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.subsets import TermStructure

INTERCEPT = "Intercept"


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
    random: RandomPart | None = None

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
        return Encoder(variables, terms, specification.intercept, (), offsets, specification.random)

    @cached_property
    def learns(self) -> bool:
        return any(step.learns for step in self.steps) or any(variable.learns for variable in self.variables)

    def refitted(self, table: pd.DataFrame, y: Floats, weights: Floats | None, known: int = 0) -> "Encoder":
        """The same columns, with steps and transforms learnt from these rows alone, as the first `known` steps were."""
        steps = []
        for place, step in enumerate(self.steps):
            steps.append(step if place < known else step.learn(table, y, weights))
            if place + 1 < len(self.steps) or any(variable.learns for variable in self.variables):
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
        return list(dict.fromkeys([*names, *self.offset_inputs]))

    @property
    def offset_inputs(self) -> list[str]:
        return expressions.columns_of(*self.offsets)

    @property
    def fill(self) -> Fill | None:
        """The step that fills missing values, which always comes first."""
        return self.steps[0] if self.steps and isinstance(self.steps[0], Fill) else None

    def fenced(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table, with the values that count as missing taken out."""
        return table if self.fill is None else fenced(table, self.fill.fences)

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

    @property
    def coefficient_names(self) -> list[str]:
        return [INTERCEPT] * self.intercept + self.column_names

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
        return sum((numbers_of("The offset", offset, table, 1)[:, 0] for offset in self.offsets), np.zeros(len(table)))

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
        values = [columns_of_variable(variable, table) for variable in self.variables]
        matrix = np.zeros((len(table), int(self.starts[-1])))
        for term, start, end in zip(self.terms, self.starts, self.starts[1:], strict=False):
            block, first = None, term.variables[0]
            if (
                len(term.variables) == 1
                and self.variables[first].levels is not None
                and values[first].min(initial=0) >= 0
            ):
                places = values[first][:, 0].astype(np.intp) - (not term.every_level[0])
                matrix[np.flatnonzero(places >= 0), start + places[places >= 0]] = 1.0
                continue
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


def _distinct(label: str) -> str:
    """A label that cannot be mistaken for the intercept."""
    return f"`{label}`" if label == INTERCEPT else label
