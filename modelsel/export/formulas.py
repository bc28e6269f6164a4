"""Print a lowered model as spreadsheet formulas. A missing value is an error, which passes through them all."""

from collections import Counter
from dataclasses import dataclass, field
from math import isfinite
from typing import Any

from openpyxl.utils import get_column_letter

from modelsel.export.nodes import Node, in_order, with_spellings

# Excel allows 8,192 characters and 64 levels in a formula. A part past this length gets its own cell.
LONGEST_PART = 500
ROW = "§"
_TEMPLATES = {
    **{name: f"({{0}}{name}{{1}})" for name in "+-*/^"},
    **{name: f"(({{0}}{name}{{1}})*1)" for name in ("<", "<=", ">", ">=")},
    **{name: f"{name.upper()}({{0}})" for name in ("abs", "exp", "ln", "sqrt", "sin", "cos", "tan")},
    "==": "(EXACT({0},{1})*1)",
    "!=": "(1-EXACT({0},{1}))",
    "and": "(({0}*{1}<>0)*1)",
    "or": "((ABS({0})+ABS({1})<>0)*1)",
    "mod": "MOD({0},{1})",
    "floor": "INT({0})",
    "ceil": "(0-INT(0-{0}))",
    "missing": "(ISERROR({0})*1)",
    "if": "IF({0},{1},{2})",
}


def _number(value: float | None) -> str:
    if value is None or not isfinite(value):
        return "NA()"
    return f"({float(value)!r})".upper() if value < 0 else repr(float(value) + 0.0).upper()


@dataclass
class Formulas:
    """Those of one row, whose number stands as ROW. `working` are those of the cells from column `first` on.
    `constants` are the rows of the sheet Model, which holds all the text and tables that they read."""

    first: int
    constants: list[list[Any]]
    working: list[str] = field(default_factory=list)

    def write(self, outputs: list[Node], inputs: dict[str, str]) -> list[str]:
        """`inputs` has a formula for each column."""
        ordered, texts = in_order(outputs), dict[Node, str]()
        uses = Counter(outputs + [each for node in ordered for each in node.arguments])
        uses.update(node.arguments[0] for node in ordered if node.operation in ("lookup", "pieces"))
        for node in ordered:
            is_input = node.operation == "column"
            text = inputs[node.constants[0]] if is_input else self._text(node, [texts[n] for n in node.arguments])
            is_held = is_input or len(text) > LONGEST_PART or (node.arguments and uses[node] > 1)
            texts[node] = self._held(text) if is_held else text
        return [texts[node] for node in outputs]

    def ranges(self, *columns: list[Any]) -> list[str]:
        """Where these columns stand, once they are added to the constants."""
        top = len(self.constants) + 1
        self.constants += map(list, zip(*columns, strict=True))
        return [
            f"Model!${letter}${top}:${letter}${len(self.constants)}"
            for letter in map(get_column_letter, range(1, len(columns) + 1))
        ]

    def _held(self, text: str) -> str:
        self.working.append(text)
        return f"{get_column_letter(self.first + len(self.working) - 1)}{ROW}"

    def _text(self, node: Node, given: list[str]) -> str:
        operation, constants = node.operation, node.constants
        if operation in _TEMPLATES:
            return _TEMPLATES[operation].format(*given)
        if operation == "number":
            return _number(constants[0])
        if operation == "text":
            return self.ranges([constants[0]])[0].partition(":")[0] if constants[0] else '""'
        if operation == "sum":
            text = _number(constants[0])
            for part, weight in zip(given, constants[1], strict=True):
                text = self._held(text) if len(text) > 4 * LONGEST_PART else text
                text += f"+{part}" if weight == 1 else f"+{_number(weight)}*{part}"
            return f"({text})"
        return str(getattr(self, f"_{operation}")(given[0], *constants))

    def _clip(self, x: str, low: float | None, high: float | None) -> str:
        x = x if low is None else f"MAX({x},{_number(low)})"
        return x if high is None else f"MIN({x},{_number(high)})"

    def _lookup(self, x: str, keys: list[Any], values: list[float], otherwise: float | None) -> str:
        """Not by MATCH, which ignores case and reads * and ? as wildcards."""
        pairs = with_spellings(keys, values) or {"": 0.0}
        names, numbers = self.ranges(list(pairs), list(pairs.values()))
        is_key = f"EXACT({names},{x})" if keys and isinstance(keys[0], str) else f"({names}={x})"
        return f"IF(ISERROR({x}),NA(),IF(SUMPRODUCT({is_key}*1)=0,{_number(otherwise)},SUMPRODUCT({is_key}*{numbers})))"

    def _pieces(self, x: str, breaks: list[float], origins: list[float], rows: list[list[float]]) -> str:
        starts, origin, *powers = self.ranges([-1e300, *breaks], origins, *map(list, zip(*rows, strict=True)))
        text, *lower = (f"LOOKUP({x},{starts},{each})" for each in reversed(powers))
        for value in lower:
            text = f"({value}+({x}-LOOKUP({x},{starts},{origin}))*{text})"
        return text
