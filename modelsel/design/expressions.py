"""A formula's expressions as plain data, and their interpreter. No text is ever run as code.

An expression is {"column": name}, {"value": literal} or {"call": name, "arguments": [...], "keywords": {...}}.
"""

from collections.abc import Iterator, Mapping
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd

from modelsel.design.functions import FUNCTIONS
from modelsel.errors import InputError
from modelsel.tables.values.distinct import as_factor

Expression = dict[str, Any]


def call(function: str, *arguments: Expression, **keywords: Any) -> Expression:
    return {"call": function, "arguments": list(arguments), "keywords": keywords}


def parts(expression: Expression) -> Iterator[Expression]:
    yield expression
    for argument in expression.get("arguments", ()):
        yield from parts(argument)


def columns_of(*expressions: Expression) -> list[str]:
    """The columns that they read, each once."""
    names: list[str] = []
    for expression in expressions:
        names += [expression["column"]] if "column" in expression else columns_of(*expression.get("arguments", ()))
    return list(dict.fromkeys(names))


def substituted(expression: Expression, columns: Mapping[str, Expression]) -> Expression:
    """With other expressions in the place of some columns."""
    if "call" not in expression:
        return columns.get(expression.get("column", ""), expression)
    return {**expression, "arguments": [substituted(argument, columns) for argument in expression["arguments"]]}


def learns(expression: Expression) -> bool:
    """Whether its values depend on which rows it was fitted on."""
    for part in parts(expression):
        if "call" in part and (function := FUNCTIONS[part["call"]]).learn:
            constants = (argument.get("value") for argument in part["arguments"])
            given = dict(zip(signature(function.learn).parameters, constants, strict=False))
            if not function.is_fixed(given | part["keywords"]):
                return True
    return False


def fit(expression: Expression, table: pd.DataFrame) -> Expression:
    """The expression with all that it learns from `table` written in as constants."""
    if "call" not in expression:
        return expression
    arguments = [fit(argument, table) for argument in expression["arguments"]]
    learn = FUNCTIONS[expression["call"]].learn
    if learn is None:
        return {**expression, "arguments": arguments}
    values = _arguments({**expression, "arguments": arguments}, table)
    if not values or not isinstance(values[0], np.ndarray) or values[0].ndim != 1 or columns_of(*arguments[1:]):
        raise InputError(f"{expression['call']}() takes one column first, and then only constants.")
    values[0] = values[0][np.isfinite(values[0])]
    if not len(values[0]):
        raise InputError(f"{expression['call']}() was given no finite values.")
    return call(expression["call"], arguments[0], **_guarded(expression, learn, values))


def evaluate(expression: Expression, table: pd.DataFrame) -> Any:
    """Floats (one or two dimensions), a Categorical, or a literal."""
    if "value" in expression:
        return expression["value"]
    if "column" in expression:
        column = table[expression["column"]]
        return as_factor(column) if isinstance(column.dtype, pd.CategoricalDtype) else column.to_numpy()
    return _guarded(expression, FUNCTIONS[expression["call"]].apply, _arguments(expression, table))


def _arguments(expression: Expression, table: pd.DataFrame) -> list[Any]:
    values = [evaluate(argument, table) for argument in expression["arguments"]]
    if not FUNCTIONS[expression["call"]].takes_text:
        for argument, value in zip(expression["arguments"], values, strict=True):
            if isinstance(value, pd.Categorical | str):
                name = next(iter(columns_of(argument)), value)
                raise InputError(f"{expression['call']} needs numbers, and {name!r} is text or a factor.")
    return values


def _guarded(expression: Expression, function: Any, values: list[Any]) -> Any:
    try:
        with np.errstate(all="ignore"):  # the caller finds non-finite values, and can name their row
            return function(*values, **expression["keywords"])
    except InputError:
        raise
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        raise InputError(f"{expression['call']}() cannot take the arguments that it was given.") from error
