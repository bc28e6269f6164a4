"""Read an R-style formula: formulaic expands the terms, and each factor becomes a checked expression."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial, reduce
from math import comb, pi
from typing import Any

import pandas as pd

from modelsel.design.expressions import Expression, call, columns_of
from modelsel.design.functions import NAMED
from modelsel.errors import InputError
from modelsel.limits import MAX_TERMS
from modelsel.tables import match_column

_TOKEN = re.compile(
    r"""`(?P<quoted>[^`]*)` | (?P<text>"[^"]*"|'[^']*') | (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
    | (?P<special>%\w*%) | (?P<name>(?:[^\W\d]|\.)[\w.]*) (?P<role>\s*\( | \s*=(?!=))? | (?P<other>\S)""",
    re.VERBOSE,
)
_LITERALS = {
    "TRUE": "True",
    "FALSE": "False",
    "T": "True",
    "F": "False",
    "True": "True",
    "False": "False",
    "pi": repr(pi),
}
# Python binds & and | before comparisons, and R after them, as Python does with its words.
_SPELLINGS = {"^": "**", "&": " and ", "|": " or "}
_BINARY = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^", ast.Mod: "%%"}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_DOT = "all_others"
MAX_LENGTH = 200_000


@dataclass(frozen=True)
class Specification:
    """What to model. `terms` hold positions in `variables`, which are (label, expression) pairs."""

    response: tuple[str, Expression]
    variables: list[tuple[str, Expression]]
    terms: list[tuple[int, ...]]
    intercept: bool = True
    offsets: list[Expression] = field(default_factory=list)


def parse_formula(formula: str, table: pd.DataFrame, others: Callable[[list[str]], list[str]]) -> Specification:
    """`others` gives the columns that `.` stands for, from those that the response uses."""
    from formulaic.errors import FormulaicError

    if len(formula) > MAX_LENGTH:
        raise InputError(f"The formula is longer than {MAX_LENGTH:,} characters. Use `.`, or -x with a glob.")
    try:
        return _Reader(table).read(formula, others)
    except (FormulaicError, SyntaxError, RecursionError) as error:
        raise InputError(
            f"Cannot read the formula {formula[:200]!r}. It should look like 'y ~ a * b + log(c)', "
            "with arithmetic and comparisons inside I(), and backticks around names that hold spaces or signs."
        ) from error


class _Reader:
    """Swaps columns for safe placeholders before any parser sees the text, and back afterwards."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table
        self.names: dict[str, str] = {}
        self.placeholders: dict[str, str] = {}

    def read(self, formula: str, others: Callable[[list[str]], list[str]]) -> Specification:
        from formulaic.parser import DefaultFormulaParser

        left, tilde, right = _TOKEN.sub(self._substitute, formula).partition("~")
        if not tilde or "~" in right or not left.strip() or not right.strip() or _DOT in left:
            raise SyntaxError
        response = self._variable(left)
        if _DOT in right:
            members = [self._placeholder(name) for name in others(columns_of(response[1]))]
            if not members:
                raise InputError("No column is left for `.` to stand for.")
            right = right.replace(_DOT, _balanced_sum(members))
        parser = DefaultFormulaParser()
        if _most_terms(parser.get_ast(right)) > MAX_TERMS:
            raise InputError(f"The formula expands to more than {MAX_TERMS:,} terms. Name fewer interactions.")
        expanded = [[factor.expr for factor in term.factors] for term in parser.get_terms(right).root]
        variables = {text: self._variable(text) for term in expanded if term != ["1"] for text in term}
        # As in R, variables are numbered in the order in which they are written, and terms sorted by their order.
        written = {token: place for place, token in reversed(list(enumerate(re.findall(r"c\d+_", right))))}
        order = sorted(variables, key=lambda text: min(written[token] for token in re.findall(r"c\d+_", text)))
        position = {text: place for place, text in enumerate(order)}
        terms = sorted((tuple(sorted(position[text] for text in term)) for term in expanded if term != ["1"]), key=len)
        if any(variables[text][1] == response[1] for text in order):
            raise InputError(f"The response {response[0]!r} cannot also be a predictor.")
        return Specification(
            response, [(variables[t][0], _truth_as_factor(variables[t][1])) for t in order], terms, ["1"] in expanded
        )

    def _placeholder(self, name: str) -> str:
        placeholder = self.placeholders.setdefault(name, f"c{len(self.placeholders)}_")
        self.names[placeholder] = name
        return placeholder

    def _substitute(self, token: re.Match[str]) -> str:
        name, role = token["name"], (token["role"] or "").strip()
        if token["quoted"] is not None:
            return self._placeholder(match_column(self.table, token["quoted"]))
        if token["text"]:
            return f"'{token['text'][1:-1].encode().hex()}'"
        if token["special"]:
            if token["special"] != "%%":
                raise InputError(f"A formula may not use {token['special']}. Write nesting as a:b or a/b.")
            return "%"
        if token["other"] and token["other"] not in "~+-*/:^(),<>=!&|":
            raise SyntaxError
        if name is None:
            return _SPELLINGS.get(token[0], token[0])
        if role == "(":
            name = name.removeprefix("np.")
            if name not in NAMED:
                raise InputError(f"A formula may not call {name}(). It may call: {', '.join(NAMED)}.")
            return f"{name.replace('.', '_')}("
        if role == "=":
            return f"{name}="
        if name == ".":
            return _DOT
        if name in _LITERALS and name not in self.table.columns:
            return _LITERALS[name]
        return self._placeholder(match_column(self.table, name))

    def _variable(self, text: str) -> tuple[str, Expression]:
        tree = ast.parse(text.strip(), mode="eval").body
        expression = self._expression(tree)
        if not columns_of(expression):
            raise SyntaxError
        label = ast.unparse(tree).replace(" ** ", "^").replace("as_", "as.").replace(repr(pi), "pi")
        label = label.replace(" and ", " & ").replace(" or ", " | ").replace(" % ", "%%")
        label = label.replace("True", "TRUE").replace("False", "FALSE")
        label = re.sub(
            r"'([0-9a-f]*)'|c\d+_", lambda m: self.names.get(m[0]) or f'"{bytes.fromhex(m[1]).decode()}"', label
        )
        return label, expression

    def _expression(self, node: ast.expr) -> Expression:
        match node:
            case ast.Name(id=name) if name in self.names:
                return {"column": self.names[name]}
            case ast.Constant(value=str(text)):
                return {"value": bytes.fromhex(text).decode()}
            case ast.Constant(value=bool(flag)):
                return {"value": flag}
            case ast.Constant(value=int() | float() as number) if abs(number) < 1e300:
                return {"value": float(number)}
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                inner = self._expression(operand)
                is_number = isinstance(inner.get("value"), float)
                return {"value": -inner["value"]} if is_number else call("-", {"value": 0.0}, inner)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _BINARY:
                return call(_BINARY[type(op)], self._expression(left), self._expression(right))
            case ast.BoolOp(op=op, values=operands):
                return reduce(partial(call, "&" if isinstance(op, ast.And) else "|"), map(self._expression, operands))
            case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in _COMPARISONS:
                return call(_COMPARISONS[type(op)], self._expression(left), self._expression(right))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=keywords) if name.replace("_", ".") in NAMED:
                constants = {keyword.arg: self._expression(keyword.value).get("value") for keyword in keywords}
                if None not in constants and None not in constants.values():
                    return {**call(name.replace("_", "."), *map(self._expression, arguments)), "keywords": constants}
        raise SyntaxError


def _truth_as_factor(expression: Expression) -> Expression:
    """In R a comparison that is a whole variable is a factor, which matters in interactions."""
    inner = expression["arguments"][0] if expression.get("call") == "I" and expression["arguments"] else expression
    return call("truth", expression) if inner.get("call") in ("&", "|", *_COMPARISONS.values()) else expression


def _balanced_sum(members: list[str]) -> str:
    """A flat sum of thousands of columns would take formulaic quadratic time."""
    if len(members) <= 16:
        return f"({' + '.join(members)})"
    return f"({_balanced_sum(members[: len(members) // 2])} + {_balanced_sum(members[len(members) // 2 :])})"


def _most_terms(node: Any) -> float:
    """A bound on the terms that formulaic would build, found without building them."""
    total = 0.0
    while hasattr(node, "operator") and node.operator.symbol in "+-" and len(node.args) == 2:
        total += _most_terms(node.args[1])
        node = node.args[0]
    if not hasattr(node, "operator"):
        return total + 1
    symbol, sizes = node.operator.symbol, [_most_terms(argument) for argument in node.args]
    if symbol in ("**", "^"):
        power = str(node.args[1])
        if not power.isdigit() or int(power) < 1:
            raise SyntaxError
        # formulaic walks every ordered tuple before it removes the repeats, so those count too.
        walked = min(max(sizes[0], 2), 1e6) ** min(int(power), 40) / 8
        return total + max(walked, sum(comb(int(min(sizes[0], 1e6)), k) for k in range(1, min(int(power), 20) + 1)))
    if symbol == ":":
        return total + sizes[0] * sizes[1]
    return total + sum(sizes) + (sizes[0] * sizes[1] if symbol == "*" else 0)
