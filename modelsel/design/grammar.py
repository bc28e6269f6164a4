"""R's grammar: text to a tree shaped like an expression, and a tree back to its label."""

import re
import sys
from collections.abc import Callable
from math import pi

from modelsel.design.expressions import Expression, call
from modelsel.design.functions import NAMED
from modelsel.errors import InputError

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_LOOSEST_FIRST = [("~",), ("|",), ("&",), COMPARISONS, ("+", "-"), ("*", "/"), ("%%",), (":",), ("sign",), ("^",)]
_BINDING = {symbol: power for power, symbols in enumerate(_LOOSEST_FIRST) for symbol in symbols}
# JSON has no infinity, and as a break the largest float does the same work.
_CONSTANTS = {"pi": pi, "Inf": sys.float_info.max}
_LITERALS = _CONSTANTS | dict.fromkeys(("TRUE", "True", "T"), True) | dict.fromkeys(("FALSE", "False", "F"), False)
_TOKEN = re.compile(
    r"""`(?P<quoted>[^`]*)` | (?P<text>"[^"]*"|'[^']*') | (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
    | (?:splines::)?(?P<name>(?:[^\W\d]|\.)[\w.]*) | (?P<symbol>%[\w/*]*% | [<>=!]= | \*\* | \S)""",
    re.VERBOSE,
)


class Parser:
    """Precedence climbing. `column` gives a name's column; `shadowed` are columns that a literal must not hide."""

    def __init__(self, text: str, column: Callable[[str], str], shadowed: Callable[[str], bool]) -> None:
        found = [(str(token.lastgroup), token[str(token.lastgroup)]) for token in _TOKEN.finditer(text)]
        self.tokens = [("end", ""), ("end", ""), *reversed(found)]
        self.column, self.shadowed = column, shadowed

    def tree(self, loosest: int = 0) -> Expression:
        left = self._operand()
        while self.tokens[-1][0] == "symbol":
            symbol = self.tokens[-1][1].replace("**", "^")
            if symbol not in _BINDING and len(symbol) > 2:
                raise InputError(f"A formula may not use {symbol}. Write nesting as a:b or a/b.")
            if _BINDING.get(symbol, -1) < loosest:
                break
            self.tokens.pop()
            left = call(symbol, left, self.tree(_BINDING[symbol] + (symbol != "^")))
            if symbol in COMPARISONS and self.tokens[-1][1] in COMPARISONS:
                raise SyntaxError
        return left

    def takes(self, text: str, kind: str = "symbol") -> bool:
        return self.tokens[-1] == (kind, text) and bool(self.tokens.pop())

    def _operand(self) -> Expression:
        match self.tokens.pop():
            case "name", name if self.takes("("):
                return self._call(name.removeprefix("np."))
            case "name", ".":
                return call(".")
            case "name", name if name in _LITERALS and not self.shadowed(name):
                return {"value": _LITERALS[name]}
            case "name" | "quoted", name:
                return {"column": self.column(name)}
            case "text", text:
                return {"value": text[1:-1]}
            case "number", digits if float(digits) < 1e300:
                return {"value": int(digits[-300:]) if digits.isdigit() else float(digits)}
            case "symbol", "-" | "+" as sign:
                return call(sign, self.tree(_BINDING["sign"]))
            case "symbol", "(" if (inner := self.tree(1)) and self.takes(")"):
                return inner
        raise SyntaxError

    def _call(self, name: str) -> Expression:
        if name not in NAMED and name != "c":
            raise InputError(f"A formula may not call {name}(). It may call: {', '.join(NAMED)}.")
        tree = call(name)
        while True:
            if self.tokens[-2] == ("symbol", "=") and self.tokens[-1][1] not in tree["keywords"]:
                keyword, _ = self.tokens.pop()[1], self.tokens.pop()
                tree["keywords"][keyword] = self.tree(1)
            else:
                tree["arguments"].append(self.tree(1))
            if self.takes(")"):
                return tree
            if not self.takes(","):
                raise SyntaxError


def spelt(tree: Expression, loosest: int = 0) -> str:
    """One spelling for each tree, with only the brackets that it needs."""
    match tree:
        case {"column": name}:
            return str(name)
        case {"value": value}:
            names = (name for name, literal in _LITERALS.items() if literal is value)
            return next(names, f'"{value}"' if isinstance(value, str) else repr(value))
        case {"call": symbol, "arguments": [left, right]} if symbol in _BINDING:
            power, joint = _BINDING[symbol], symbol if symbol in ("^", "%%") else f" {symbol} "
            first = spelt(left, power + (symbol in ("^", *COMPARISONS)))
            text = first + joint + spelt(right, power + {"^": 0, "|": 2}.get(symbol, 1))
        case {"call": "-" | "+" as sign, "arguments": [operand]}:
            power, text = _BINDING["sign"], sign + spelt(operand, _BINDING["sign"])
        case _:
            named = [f"{keyword}={spelt(value)}" for keyword, value in tree["keywords"].items()]
            return f"{tree['call']}({', '.join([*map(spelt, tree['arguments']), *named])})"
    return f"({text})" if power < loosest else text
