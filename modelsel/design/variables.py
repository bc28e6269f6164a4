"""One variable of a model: its expression with what that has learnt, and its levels if it is a factor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.expressions import Expression
from modelsel.errors import InputError
from modelsel.limits import MAX_LEVELS
from modelsel.numerics.arrays import Floats, Indices
from modelsel.tables.values.distinct import as_factor, level_name
from modelsel.tables.values.numerals import PLAIN_NUMBER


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
            for place in places_among(levels, factor.categories.tolist())
        ]
        return factor, np.array([*places, -1])[factor.codes]

    def suffixes(self, every_level: bool) -> list[str]:
        if self.levels is not None:
            return [f"[{level}]" for level in self.levels] if every_level else [f"[T.{v}]" for v in self.levels[1:]]
        return [""] if self.width == 1 else [f"[{k + 1}]" for k in range(self.width)]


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


def columns_of_variable(variable: Variable, table: pd.DataFrame) -> Floats:
    """A variable's columns or, for a factor, one column of level numbers with −1 for missing."""
    if variable.levels is None:
        return numbers_of(variable.label, variable.expression, table, variable.width)
    return np.asarray(variable.level_numbers(table)[1][:, None], dtype=np.float64)


def numbers_of(label: str, expression: Expression, table: pd.DataFrame, width: int) -> Floats:
    values = expressions.evaluate(expression, table)
    if isinstance(values, pd.Categorical):
        raise InputError(f"{label!r} needs numbers, and here it holds text.")
    return np.asarray(values, dtype=np.float64).reshape(len(table), width)


def places_among(levels: Sequence[str], names: Sequence[str]) -> list[int]:
    """Each name's level, or −1. A column of only "01" and "02" is read as numbers, so either side may lack the 0."""
    exact = {level: place for place, level in enumerate(levels)}
    if all(name in exact for name in names):
        return [exact[name] for name in names]
    numbers = pd.Series(list(map(_as_number, levels)), dtype=object).drop_duplicates(keep=False)
    places = {number: place for place, number in numbers.items()}
    return [exact.get(name, places.get(_as_number(name), -1)) for name in names]


def _as_number(name: str) -> Decimal | str:
    return Decimal(name) if PLAIN_NUMBER.fullmatch(name) and "e" not in name.lower() else name
