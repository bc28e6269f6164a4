"""Expand a formula's tree into terms by R's rules, and turn each variable into a checked expression."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np
import pandas as pd

from modelsel.design import expressions
from modelsel.design.cleaning import clean
from modelsel.design.expressions import Expression, call, columns_of, parts
from modelsel.design.functions import FUNCTIONS
from modelsel.design.grammar import COMPARISONS, Parser, spelt
from modelsel.design.random import RandomPart, random_part
from modelsel.errors import InputError
from modelsel.limits import MAX_TERMS
from modelsel.notes import Note
from modelsel.numerics.arrays import Floats
from modelsel.numerics.linear.summary import ALIAS_TOLERANCE
from modelsel.tables import match_column

MAX_LENGTH = 200_000
MAX_DEPTH = 200
Terms = dict[frozenset[int], None]  # a set that keeps its order
ROWS_PROBED = 2000


@dataclass(frozen=True)
class Specification:
    """What to model. `terms` hold positions in `variables`, which are (label, expression) pairs."""

    response: tuple[str, Expression]
    variables: list[tuple[str, Expression]]
    terms: list[tuple[int, ...]]
    intercept: bool = True
    offsets: list[Expression] = field(default_factory=list)
    random: RandomPart | None = None


def parse_formula(
    formula: str, table: pd.DataFrame, others: Callable[[list[str]], list[str]], notes: list[Note]
) -> Specification:
    """`others` gives the columns that `.` stands for, from those that the response uses."""
    if len(formula) > MAX_LENGTH:
        raise InputError(f"The formula is longer than {MAX_LENGTH:,} characters. Use `.`, or -x with a glob.")
    if "||" in re.sub(r"`[^`]*`|\"[^\"]*\"|'[^']*'", "", formula):
        raise InputError("Cannot fit (x || g): a random slope is always correlated with its intercept, as in (x | g).")
    try:
        parser = Parser(formula, partial(match_column, table), table.columns.__contains__)
        left, tilde, right = parser.tree(1), parser.takes("~"), parser.tree(1)
        if not (tilde and parser.takes("", "end")):
            raise SyntaxError
        return _Expansion(cache(lambda: others(columns_of(left))), notes).specification(left, right, table)
    except (SyntaxError, RecursionError) as error:
        raise InputError(
            f"Cannot read the formula {formula[:200]!r}. It should look like 'y ~ a * b + log(c)', "
            "with arithmetic and comparisons inside I(), and backticks around names that hold spaces or signs."
        ) from error


@dataclass
class _Expansion:
    dot: Callable[[], list[str]]
    notes: list[Note]
    intercept: bool = True
    made: int = 0
    random: RandomPart | None = None
    trees: dict[int, Expression] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)

    def specification(self, left: Expression, right: Expression, table: pd.DataFrame) -> Specification:
        response, terms, trees = _expression(left), self.terms(right), self.trees
        inner = [*trees.values(), *response.get("arguments", ())]
        if misplaced := [
            part["call"] for tree in inner for part in parts(tree) if part.get("call") in ("cbind", "Surv")
        ]:
            raise InputError(f"{misplaced[0]}() can only be a formula's whole response.")
        offsets = [number for number, tree in trees.items() if tree.get("call") == "offset"]
        for number in offsets:
            if terms.pop(frozenset([number]), True) or any(number in term for term in terms):
                raise InputError(f"{spelt(trees[number])} must be added on its own, as in 'y ~ a + offset(log(n))'.")
        written = {name: place for place, name in enumerate(columns_of(*trees.values()))}
        used = sorted(set().union(*terms), key=lambda v: (min(map(written.__getitem__, columns_of(trees[v]))), v))
        for number in used:
            if _expression(trees[number]) == response:
                raise InputError(f"The response {spelt(left)!r} cannot also be a predictor.")
            # A shift leaves the fit as it is only if the terms that take up the shift are in the model.
            margins = (term - {number} for term in terms if number in term)
            if trees[number].get("call") == "poly" and all(m in terms if m else self.intercept for m in margins):
                trees[number] = centred_if_aliased(trees[number], _expression(trees[number]), table, self.notes)
        place = {number: position for position, number in enumerate(used)}
        return Specification(
            (spelt(left), response),
            [(spelt(trees[number]), _truth_as_factor(_expression(trees[number]))) for number in used],
            sorted((tuple(sorted(place[number] for number in term)) for term in terms), key=len),
            self.intercept,
            [_expression(trees[number]) for number in offsets],
            self.random,
        )

    def terms(self, tree: Expression, adding: bool = True) -> Terms:
        steps = []
        while tree.get("call") in ("+", "-"):  # a loop, since a sum may have thousands of parts
            *before, last = tree["arguments"]
            steps.append((tree["call"] == "+", last))
            tree = before[0] if before else {}
        terms = self._product(tree, adding) if tree else {}
        for plus, part in reversed(steps):
            for term in self.terms(part, adding == plus):
                terms.setdefault(term) if plus else terms.pop(term, None)
        return terms

    def _product(self, tree: Expression, adding: bool) -> Terms:
        match tree:
            case {"value": 0 | 1 as value}:
                self.intercept = bool(value) == adding
                return {}
            case {"call": "|"}:
                self.random = random_part(tree, self.random)
                return {}
            case {"call": "^", "arguments": [base, {"value": int(power)}]} if power >= 1:
                terms = members = self.terms(base, adding)
                if len(terms) == 1 and power > 1 and "column" in base:
                    text = f"As in R, {spelt(tree)} is only {spelt(base)}. The power is I({spelt(tree)})."
                    self.notes.append(Note("formula", text))
                for size in range(2, min(power, len(members)) + 1):
                    self._count(len(members) * len(terms) // size)
                    terms = dict.fromkeys(a | b for a in members for b in terms)
                return terms
            case {"call": ":" | "*" | "/" as symbol, "arguments": [first, second]} if "value" not in first | second:
                left, right = self.terms(first, adding), self.terms(second, adding)
                outer = [frozenset().union(*left)] if symbol == "/" else list(left)
                self._count(len(outer) * len(right))
                crossed = dict.fromkeys(a | b for a in outer for b in right)
                return {":": {}, "/": left, "*": left | right}[symbol] | crossed if left else {}
        if not tree.get("call", "I").replace(".", "I").isidentifier():
            raise SyntaxError
        has_dot = tree.get("call") != "offset" and call(".") in parts(tree)
        if has_dot and not self.dot():
            raise InputError("No column is left for `.` to stand for.")
        self._count(len(self.dot()) * (1 + len(list(parts(tree))) // 5) if has_dot else 1)
        variables = [_with_column(tree, name) for name in self.dot()] if has_dot else [tree]
        return dict.fromkeys(frozenset([self._number(variable)]) for variable in variables)

    def _number(self, tree: Expression) -> int:
        number = self.numbers.setdefault(repr(_expression(tree)), len(self.numbers))
        self.trees.setdefault(number, tree)
        return number

    def _count(self, more: int) -> None:
        self.made += more
        if self.made > MAX_TERMS:
            raise InputError(f"The formula expands to more than {MAX_TERMS:,} terms. Name fewer interactions.")


def _with_column(tree: Expression, name: str) -> Expression:
    if tree.get("call") == ".":
        return {"column": name}
    return {**tree, "arguments": [_with_column(part, name) for part in tree["arguments"]]} if "call" in tree else tree


def _expression(tree: Expression, depth: int = 0) -> Expression:
    """The tree as it is saved and evaluated: signs and c() are worked out, and keywords are constants."""
    if depth > MAX_DEPTH or not (depth or columns_of(tree)):
        raise SyntaxError
    if "call" not in tree:
        return {"value": float(tree["value"])} if type(tree.get("value")) is int else tree
    name, arguments = tree["call"], [_expression(argument, depth + 1) for argument in tree["arguments"]]
    constants = {key: _expression(value, depth + 1).get("value") for key, value in tree["keywords"].items()}
    keywords = {key.lower().replace(".", "_"): value for key, value in constants.items()}
    values = [argument.get("value") for argument in arguments]
    if name == "c" and not keywords and {type(value) for value in values} in ({float}, {str}):
        return {"value": values}
    if name not in FUNCTIONS or None in keywords.values() or (list in map(type, values) and not FUNCTIONS[name].learn):
        raise SyntaxError
    if name in ("+", "-") and len(arguments) == 1:
        if isinstance(values[0], float):
            return {"value": -values[0] if name == "-" else values[0]}
        arguments.insert(0, {"value": 0.0})
    return {**call(name, *arguments), "keywords": keywords}


def _truth_as_factor(expression: Expression) -> Expression:
    """In R a comparison that is a whole variable is a factor, which matters in interactions."""
    inner = expression["arguments"][0] if expression.get("call") == "I" and expression["arguments"] else expression
    return call("truth", expression) if inner.get("call") in ("&", "|", *COMPARISONS) else expression


def centred_if_aliased(tree: Expression, poly: Expression, table: pd.DataFrame, notes: list[Note]) -> Expression:
    """The `tree` of a call to poly or, where a raw power would be lost, the same polynomial about a round centre.
    Raw powers of numbers far from zero, such as years, differ only in digits that a float does not hold."""
    if expressions.learns(poly):
        return tree
    columns = clean(table, expressions.columns_of(poly))
    poly = expressions.fit(poly, columns)
    x, degree = expressions.evaluate(poly["arguments"][0], columns), poly["keywords"]["degree"]
    x = x[np.isfinite(x)]
    x = x[:: max(len(x) // ROWS_PROBED, 1)]
    # Ten times the tolerance, so that no training fold loses a power either.
    if len(np.unique(x)) <= degree or _least_new_share(x, degree) > 10 * ALIAS_TOLERANCE:
        return tree
    centre = round(float(x.min() + x.max()) / 2, 1 - int(np.floor(np.log10(np.ptp(x)))))
    if not centre:
        return tree
    size = int(abs(centre)) if centre.is_integer() else abs(centre)
    shifted = call("-" if centre > 0 else "+", tree["arguments"][0], {"value": size})
    centred = {**tree, "arguments": [shifted, *tree["arguments"][1:]]}
    text = f"{spelt(tree)} is fitted as {spelt(centred)}: the same curve, in powers that rounding cannot confuse."
    notes.append(Note("formula", text))
    return centred


def _least_new_share(x: Floats, degree: int) -> float:
    """The least share of a centred power's norm that the lower powers leave."""
    powers = (x[:, None] / np.abs(x).max()) ** np.arange(1, degree + 1)
    powers -= powers.mean(axis=0)
    return float(np.min(np.abs(np.diag(np.linalg.qr(powers, mode="r"))) / np.linalg.norm(powers, axis=0)))
