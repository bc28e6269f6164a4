"""The few operations to which a model is lowered. A missing value passes through all of them but `missing`.

| Operation | Arguments | Constants |
|---|---|---|
| number, text, column | | the value, or the column's name |
| + - * / ^ mod, < <= > >= == !=, and, or | two; a condition is 1 or 0 | |
| abs exp ln sqrt sin cos tan floor ceil, missing | one | |
| if | a condition, and its two outcomes | |
| clip | one | the two ends, None for an open one |
| sum | any | a constant, and a weight for each argument |
| lookup | one | a list of keys, their values, and the value of any other key (None for missing) |
| pieces | one | rising breaks and, for each interval, an origin and coefficients of rising powers of x − origin |
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np

from modelsel.plain_data import plain


def _operator(name: str, is_turned: bool = False) -> Any:
    return lambda self, other: apply(name, other, self) if is_turned else apply(name, self, other)


@dataclass(frozen=True, eq=False)
class Node:
    operation: str
    arguments: tuple["Node", ...] = ()
    constants: tuple[Any, ...] = ()

    __array_ufunc__ = None  # so that NumPy's numbers defer to these operators
    __add__, __sub__, __mul__, __truediv__, __pow__ = map(_operator, "+-*/^")
    __radd__, __rsub__, __rmul__, __rtruediv__, __rpow__ = (_operator(name, True) for name in "+-*/^")
    __lt__, __le__, __gt__, __ge__, __and__, __or__ = map(_operator, ("<", "<=", ">", ">=", "and", "or"))


def constant(value: Any) -> Node:
    if isinstance(value, Node):
        return value
    return Node("text", (), (value,)) if isinstance(value, str) else Node("number", (), (float(value),))


NOTHING = constant(np.nan)


def column(name: str) -> Node:
    return Node("column", (), (name,))


def apply(operation: str, *arguments: Any) -> Node:
    return Node(operation, tuple(map(constant, arguments)))


def clip(x: Node, *ends: float | None) -> Node:
    finite = tuple(float(end) if end is not None and isfinite(end) else None for end in ends)
    return x if finite == (None, None) else Node("clip", (x,), finite)


def least(first: Node, second: Node) -> Node:
    return apply("if", first <= second, first, second)


def most(first: Node, second: Node) -> Node:
    return apply("if", first >= second, first, second)


def total(nodes: Sequence[Node], weights: Iterable[float] | None = None, start: float = 0.0) -> Node:
    shares = [1.0] * len(nodes) if weights is None else list(map(float, weights))
    return Node("sum", tuple(nodes), (float(start), shares))


def lookup(x: Node, keys: Iterable[Any], values: Iterable[float], otherwise: float | None = None) -> Node:
    return Node("lookup", (x,), (list(keys), list(map(float, values)), otherwise))


def pieces(x: Node, breaks: Any, origins: Any, coefficients: Any) -> Node:
    """A value on a break belongs to the interval above it."""
    constants = tuple(np.asarray(part, dtype=float).tolist() for part in (breaks, origins, coefficients))
    return Node("pieces", (x,), constants)


def interpolated(x: Node, knots: Any, values: Any) -> Node:
    """Straight between the knots, and level beyond them."""
    slopes = [0.0, *np.diff(values) / np.diff(knots), 0.0]
    return pieces(x, knots, [knots[0], *knots], np.column_stack([[values[0], *values], slopes]))


def with_spellings(keys: list[Any], values: list[float]) -> dict[Any, float]:
    """A lookup's pairs, with the text that other programs make of a level which they hold as a boolean or a number."""
    yes, no = ["true", "True", "1"], ["false", "False", "0"]
    booleans = dict.fromkeys(("true", "t", "yes", "y"), yes) | dict.fromkeys(("false", "f", "no", "n"), no)
    pairs = dict(zip(keys, values, strict=True))
    others = {
        key: [f"{int(key)}", f"{int(key)}.0"] if key.isdecimal() else booleans.get(key.lower(), [])
        for key in keys
        if isinstance(key, str)
    }
    return {other: pairs[key] for key in others for other in others[key]} | pairs


def in_order(outputs: Iterable[Node], known: Container[Node] = ()) -> list[Node]:
    """All that the outputs need beyond the `known`, each node once and after its arguments."""
    ordered: dict[Node, None] = {}
    stack = [(node, False) for node in outputs][::-1]
    while stack:
        node, is_ready = stack.pop()
        if is_ready:
            ordered[node] = None
        elif node not in ordered and node not in known:
            stack += [(node, True), *((argument, False) for argument in reversed(node.arguments))]
    return list(ordered)


def as_program(outputs: dict[str, Node]) -> dict[str, Any]:
    """Plain data for the page's script: steps that name their arguments by position."""
    places = {node: place for place, node in enumerate(in_order(outputs.values()))}
    steps = [[node.operation, [places[each] for each in node.arguments], *node.constants] for node in places]
    return {"steps": plain(steps), "outputs": {name: places[node] for name, node in outputs.items()}}
