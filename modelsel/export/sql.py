"""Print a lowered model as one SQL query."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from math import isfinite

import sqlglot
from sqlglot import exp

from modelsel.design import Predictor
from modelsel.errors import InputError
from modelsel.export.lowering import Lowered
from modelsel.export.nodes import Node, in_order, with_spellings
from modelsel.phrases import listed

# PostgreSQL allows 1,664 columns in a query, and SQLite 2,000.
MOST_COLUMNS = 1600
LONGEST_QUERY = 5_000_000
LONGEST_SUM = 50
# These can drop the working columns from a `*`. The others work out each prediction in a subquery.
_EXCLUDING = {"bigquery", "clickhouse", "databricks", "duckdb", "redshift", "snowflake", "spark"}
# These would paste a working column's expression into each of its uses, unless its step has an offset.
_FENCES = {"postgres": " OFFSET 0", "sqlite": " LIMIT -1 OFFSET 0"}
_TESTS = {
    **{name: f"a {name} b" for name in ("<", "<=", ">", ">=")},
    "==": "a = b",
    "!=": "a <> b",
    "and": "a * b <> 0",
    "or": "ABS(a) + ABS(b) <> 0",
    "missing": "a IS NULL",
}
# Where NumPy would give no finite number, a database may stop the whole query, so those values become NULL first.
_ARITHMETIC = {
    **{name: f"(a {name} b)" for name in "+-*"},
    **{name: f"{name.upper()}(a)" for name in ("abs", "sin", "cos", "tan", "floor", "ceil")},
    "/": "(a / NULLIF(b, 0))",
    "^": "POWER(CASE WHEN a > 0 OR (a = 0 AND b >= 0) OR (a < 0 AND b = FLOOR(b)) THEN a END, b)",
    "mod": "(a - b * FLOOR(a / NULLIF(b, 0)))",
    "exp": "EXP(CASE WHEN a < -700 THEN -700 WHEN a < 700 THEN a END)",
    "ln": "LN(CASE WHEN a > 0 THEN a END)",
    "sqrt": "SQRT(CASE WHEN a >= 0 THEN a END)",
}
_REPEATING = {"^", "mod", "exp", "ln", "sqrt", "clip", "pieces", *_TESTS}
_READINGS = {
    "text": "NULLIF(TRIM(CAST(a AS VARCHAR(4000))), '')",
    "date": "CAST(TIME_TO_UNIX(CAST(a AS TIMESTAMP)) AS DOUBLE) / 86400",
    "number": "CAST(a AS DOUBLE)",
}
# SQLite keeps a gap from a CSV file as text, which a cast would make 0.
_SQLITE_READINGS = {
    "date": "(JULIANDAY(a) - 2440587.5)",
    "number": "CASE WHEN a GLOB '*[0-9]*' THEN CAST(a AS DOUBLE) END",
}


@cache
def _in_dialect(template: str, dialect: str) -> str:
    """Division is left as it is, since all our numbers are floating already."""
    tree = sqlglot.parse_one(template)
    for division in tree.find_all(exp.Div):
        division.set("typed", sqlglot.Dialect.get_or_raise(dialect).TYPED_DIVISION)
    return tree.sql(dialect)


@dataclass
class _Printer:
    """`steps` hold working columns, each of which reads only those of earlier steps."""

    model: Predictor
    dialect: str
    steps: list[dict[str, str]] = field(default_factory=list)
    texts: dict[Node, str] = field(default_factory=dict)
    depths: dict[Node, int] = field(default_factory=dict)

    def name(self, text: str) -> str:
        return exp.to_identifier(text, quoted=True).sql(self.dialect)

    def literal(self, value: float | str | None) -> str:
        """With an exponent, which makes a number floating and not decimal."""
        if isinstance(value, str):
            return exp.Literal.string(value).sql(self.dialect)
        if value is None or not isfinite(value):
            return "NULL"
        text = repr(float(value)).removesuffix(".0")
        text += "" if "e" in text else "e0"
        return f"({text})" if text[0] == "-" else text

    def filled(self, template: str, *arguments: str) -> str:
        return re.sub(r"\b[ab]\b", lambda slot: arguments[slot[0] == "b"], _in_dialect(template, self.dialect))

    def write(self, outputs: list[Node]) -> list[str]:
        ordered = in_order(outputs, self.texts)
        uses = Counter(outputs + [each for node in ordered for each in node.arguments])
        for node in ordered:
            is_repeated = node.operation in _REPEATING or (node.operation == "lookup" and node.constants[2] is not None)
            uses.update(node.arguments if is_repeated else ())
        for node in ordered:
            self.texts[node] = self._text(node)
            self.depths[node] = max((self.depths[each] for each in node.arguments), default=0)
            if node.operation == "column" or (node.arguments and uses[node] > 1):
                self._hold(node)
        return [self.texts[node] for node in outputs]

    def _hold(self, node: Node) -> None:
        depth, name = self.depths[node], f"modelsel_{sum(map(len, self.steps)) + 1}"
        self.steps += [{}] * (depth == len(self.steps))
        self.steps[depth][name] = self.texts[node]
        self.texts[node], self.depths[node] = name, depth + 1

    def _test(self, node: Node) -> str:
        if node.operation in _TESTS:
            return self.filled(_TESTS[node.operation], *(self.texts[each] for each in node.arguments))
        return f"{self.texts[node]} <> 0"

    def _text(self, node: Node) -> str:
        operation, constants, given = node.operation, node.constants, [self.texts[each] for each in node.arguments]
        if operation in ("number", "text"):
            return self.literal(constants[0])
        if operation == "column":
            readings = _READINGS | (_SQLITE_READINGS if self.dialect == "sqlite" else {})
            reading = readings.get(self.model.plan[constants[0]].kind, readings["number"])
            return self.filled(reading, f"source.{self.name(constants[0])}")
        if operation in _ARITHMETIC:
            return self.filled(_ARITHMETIC[operation], *given)
        if operation in _TESTS or operation == "if":
            condition, (yes, no) = (node.arguments[0], given[1:]) if operation == "if" else (node, ["1e0", "0e0"])
            test = self._test(condition)
            otherwise = "ELSE" if condition.operation == "missing" else f"WHEN NOT ({test}) THEN"
            return f"CASE WHEN {test} THEN {yes} {otherwise} {no} END"
        if operation == "sum":
            return self._sum(given, *constants)
        return str(getattr(self, f"_{operation}")(given[0], *constants))

    def _sum(self, given: list[str], start: float, weights: list[float]) -> str:
        """In brackets of a few terms, since databases limit the depth of an expression."""
        parts = [text if by == 1 else f"{self.literal(by)} * {text}" for text, by in zip(given, weights, strict=True)]
        parts = [self.literal(start)] * (bool(start) or not parts) + parts
        groups = [" + ".join(parts[first : first + LONGEST_SUM]) for first in range(0, len(parts), LONGEST_SUM)]
        return f"({groups[0]})" if len(groups) == 1 else f"(({') + ('.join(groups)}))"

    def _clip(self, x: str, *ends: float | None) -> str:
        sides = [(sign, self.literal(end)) for sign, end in zip("<>", ends, strict=True) if end is not None]
        return f"CASE {' '.join(f'WHEN {x} {sign} {end} THEN {end}' for sign, end in sides)} ELSE {x} END"

    def _lookup(self, x: str, keys: list[str], values: list[float], otherwise: float | None) -> str:
        pairs = with_spellings(keys, values)
        cases = " ".join(f"WHEN {self.literal(key)} THEN {self.literal(value)}" for key, value in pairs.items())
        rest = "NULL" if otherwise is None else f"CASE WHEN {x} IS NOT NULL THEN {self.literal(otherwise)} END"
        return f"CASE {x} {cases} ELSE {rest} END" if cases else rest

    def _pieces(self, x: str, breaks: list[float], origins: list[float], rows: list[list[float]]) -> str:
        """A search by halves. A missing value falls through to the last piece, which therefore always reads it."""
        if breaks:
            half = len(breaks) // 2
            below = self._pieces(x, breaks[:half], origins[: half + 1], rows[: half + 1])
            above = self._pieces(x, breaks[half + 1 :], origins[half + 1 :], rows[half + 1 :])
            return f"CASE WHEN {x} < {self.literal(breaks[half])} THEN {below} ELSE {above} END"
        degree = max([1, *(power for power, value in enumerate(rows[0]) if value)])
        text, *lower = map(self.literal, [*rows[0], 0.0][degree::-1])
        for value in lower:
            text = f"({value} + ({x} - {self.literal(origins[0])}) * {text})"
        return text

    def query(self, columns: str, source: str | None) -> str:
        """`columns` from the last step. Without a `source`, the first step reads the enclosing query's row."""
        selects = [",\n    ".join(f"{text} AS {name}" for name, text in step.items()) for step in self.steps]
        if sum(map(len, self.steps)) > MOST_COLUMNS:
            raise InputError(
                f"This model needs {sum(map(len, self.steps)):,} working columns for its {len(self.model.inputs):,} "
                f"inputs, and a database allows about {MOST_COLUMNS:,}. Use modelsel predict, or a smaller model."
            )
        fence, previous, clauses = _FENCES.get(self.dialect, ""), source, []
        for number, select in enumerate(selects, 1):
            body = f"SELECT *,\n    {select}\n  FROM {previous}" if previous else f"SELECT\n    {select}"
            if source or fence:
                clauses.append(f"step_{number} AS (\n  {body}{fence}\n)")
            previous = f"step_{number}" if clauses else f"(\n  {body}\n) step_{number}"
        opening = "WITH " + ", ".join(clauses) + "\n" if clauses else ""
        return f"{opening}SELECT {columns}" + (f"\nFROM {previous}" if previous else "")


def _dialect_named(dialect: str) -> str:
    known = [each.value for each in sqlglot.Dialects if each.value]
    name = {"postgresql": "postgres", "sqlserver": "tsql"}.get(dialect.lower(), dialect.lower())
    if name not in known:
        raise InputError(f"There is no SQL dialect {dialect!r}. The dialects are {listed(known, len(known))}.")
    return name


def sql_of(model: Predictor, table: str, dialect: str) -> str:
    printer, outputs = _Printer(model, dialect := _dialect_named(dialect)), Lowered(model).outputs(None)
    if "prediction" not in outputs:  # the likeliest class, which is read from the chances
        outputs = {name: node for name, node in outputs.items() if name != "class"} | dict.fromkeys(
            ("prediction", "class"), outputs["class"]
        )
    taken = {name.lower() for name in (*model.layouts[-1], *model.inputs)}
    numbers = {node for node in outputs.values() if node is not outputs.get("class")}
    outputs = {"model_" * (name.lower() in taken) + name: node for name, node in outputs.items()}
    source = ".".join(map(printer.name, table.split(".")))
    if dialect in _EXCLUDING:
        texts = printer.write(list(outputs.values()))
        star = exp.Star(except_=[exp.column(name) for step in printer.steps for name in step]).sql(dialect)
        columns = [f"{text} AS {printer.name(name)}" for name, text in zip(outputs, texts, strict=True)]
        query = printer.query(",\n  ".join([star, *columns]), f"{source} source")
    else:
        done: dict[Node, str] = {}
        for name, node in outputs.items():
            printer = _Printer(model, dialect, [], dict(done), dict.fromkeys(done, 0))
            [text] = printer.write([node])
            text = f"({printer.query(text, None)})" if printer.steps else text
            text = printer.filled("CAST(a AS DOUBLE)", text) if node in numbers else text
            query = f"SELECT source.*, {text} AS {printer.name(name)}\nFROM {source} source"
            source, done[node] = f"({query}{_FENCES.get(dialect, '')})", f"source.{printer.name(name)}"
    if len(query) > LONGEST_QUERY:
        raise InputError(f"This model's query would take {len(query) / 1e6:.0f} MB, more than a database can plan.")
    return query + "\n"
