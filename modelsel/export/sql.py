"""Print a lowered model as one SQL query."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from math import isfinite, isqrt

import sqlglot
from sqlglot import exp

from modelsel.design import Predictor
from modelsel.errors import InputError
from modelsel.export.dialects import Dialect, dialect_named
from modelsel.export.layouts import Query, Value
from modelsel.export.lowering import Lowered, with_numbered_groups
from modelsel.export.nodes import Node, in_order, with_spellings
from modelsel.phrases import listed
from modelsel.tables import Column

# PostgreSQL allows 1,664 columns in a query, and SQLite 2,000.
MOST_COLUMNS = 1600
LONGEST_QUERY = 5_000_000
LONGEST_SUM = 50
FEW_PIECES = 8
# A deeper expression gets a working column. SQL Server allows ten levels of CASE, and an operation may take two.
DEEPEST = 4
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
# How ISO text can end in an offset, and that ending's length.
_OFFSETS = {"+__:__": 6, "-__:__": 6, "+____": 5, "-____": 5, "+__": 3, "-__": 3, "UTC": 3, "Z": 1}
# Text that is not ISO becomes NULL, or a lenient database would read 07/03/21 as a day of the year 7.
_WITHOUT_OFFSET = "CASE WHEN a NOT LIKE '____-__-__%' THEN NULL {} ELSE a END".format(
    " ".join(f"WHEN a LIKE '%:%{end}' THEN TRIM(SUBSTRING(a, 1, LENGTH(a) - {size}))" for end, size in _OFFSETS.items())
)
# That ending with no colon, which reads as the number 530 for +05:30 and as 2 for +02.
_OFFSET = "REPLACE(TRIM(SUBSTRING(a, LENGTH(b) + 1, 7)), ':', '')"
_OFFSET_IN_DAYS = (
    "COALESCE(CASE WHEN ABS(a) < 24 THEN a * 60 ELSE a - 40 * SIGN(a) * FLOOR(ABS(a) / 100) END, 0) / 1440"
)


@cache
def _in_dialect(template: str, dialect: str) -> str:
    """Division is left as it is, since all our numbers are floating already."""
    tree = sqlglot.parse_one(template)
    for division in tree.find_all(exp.Div):
        division.set("typed", sqlglot.Dialect.get_or_raise(dialect).TYPED_DIVISION)
    return tree.sql(dialect)


def _enclosed(sql: str) -> str:
    """Spark can take a bare CASE inside another for the name of a column."""
    return f"({sql})" if sql.startswith("CASE") else sql


@dataclass
class _Printer:
    """`steps` hold working columns, each of which reads only those of earlier steps. A node's `texts` can be read from
    the step at its `stages`, and nest as deep as its `depths`."""

    model: Predictor
    dialect: Dialect
    steps: list[list[Value]] = field(default_factory=list)
    texts: dict[Node, str] = field(default_factory=dict)
    stages: dict[Node, int] = field(default_factory=dict)
    depths: dict[Node, int] = field(default_factory=dict)

    def name(self, text: str) -> str:
        if self.dialect.has_capitals and re.fullmatch(r"[A-Za-z]\w*", text, re.ASCII):
            text = text.upper()
        return exp.to_identifier(text, quoted=True).sql(self.dialect.name)

    def literal(self, value: float | str | None) -> str:
        """With an exponent, which makes a number floating and not decimal."""
        if isinstance(value, str):
            return self.dialect.text_prefix + exp.Literal.string(value).sql(self.dialect.name)
        if value is None or not isfinite(value):
            return "NULL"
        text = repr(float(value)).removesuffix(".0")
        text += "" if "e" in text else "e0"
        return f"({text})" if text[0] == "-" else text

    def filled(self, template: str, *arguments: str) -> str:
        return re.sub(r"\b[ab]\b", lambda slot: arguments[slot[0] == "b"], _in_dialect(template, self.dialect.name))

    def write(self, outputs: dict[str, Node]) -> list[Value]:
        ordered = in_order(outputs.values())
        uses = Counter([*outputs.values(), *(each for node in ordered for each in node.arguments)])
        for node in ordered:
            is_repeated = node.operation in _REPEATING or (node.operation == "lookup" and node.constants[2] is not None)
            uses.update(node.arguments if is_repeated else ())
        for node in ordered:
            if node.operation == "column":
                self.texts[node], self.stages[node] = self._read(node.constants[0])
                continue
            self.texts[node] = _enclosed(self._text(node))
            self.stages[node] = max((self.stages[each] for each in node.arguments), default=0)
            self.depths[node] = max((1 + self.depths.get(each, 0) for each in node.arguments), default=0)
            if node.arguments and (uses[node] > 1 or self.depths[node] >= DEEPEST):
                self.texts[node] = self._held(self.texts[node], self.stages[node], self._is_text(node))
                self.stages[node] += 1
                self.depths[node] = 0
        return [Value(self.name(name), self.texts[node], self._is_text(node)) for name, node in outputs.items()]

    def _held(self, sql: str, stage: int, is_text: bool = False) -> str:
        name = f"modelsel_{sum(map(len, self.steps)) + 1}"
        if stage == len(self.steps):
            self.steps.append([])
        self.steps[stage].append(Value(name, sql, is_text))
        return name

    def _is_text(self, node: Node) -> bool:
        if node.operation == "column":
            return self.model.plan[node.constants[0]].kind == "text"
        return node.operation == "text" or (node.operation == "if" and self._is_text(node.arguments[2]))

    def _read(self, name: str) -> tuple[str, int]:
        """The working column that holds an input, and the first step that can read it."""
        column = f"source.{self.name(name)}"
        how = self.model.plan[name]
        if how.kind == "text":
            return self._held(f"NULLIF(TRIM({self.dialect.text.format(column)}), '')", 0, is_text=True), 1
        if how.kind == "date":
            return self._read_date(column, how)
        number = self.dialect.number.format(column)
        if how.labels:
            pairs = zip(map(self.literal, how.labels), map(self.literal, how.codes), strict=True)
            cases = " ".join(f"WHEN {label} THEN {code}" for label, code in pairs)
            return self._held(f"CASE TRIM({self.dialect.text.format(column)}) {cases} ELSE {number} END", 0), 1
        return self._held(f"CASE WHEN ABS({number}) < 1e300 THEN {number} END", 0), 1

    def _read_date(self, column: str, how: Column) -> tuple[str, int]:
        """The clock as written. An instant has no clock of its own, and gets that of the training rows."""
        dialect = self.dialect
        if dialect.clock is None:
            return self._held(dialect.days.format(column), 0), 1
        written = dialect.clock.format(column, text=dialect.text.format(column))
        written = self._held(f"NULLIF(TRIM({written}), '')", 0, is_text=True)
        clock = self._held(self.filled(_WITHOUT_OFFSET, written), 1, is_text=True)
        days = dialect.days.format(clock)
        if how.in_utc:
            offset = self._held(dialect.number.format(self.filled(_OFFSET, written, clock)), 2)
            days = f"({self._held(days, 2)} - {self.filled(_OFFSET_IN_DAYS, offset)})"
        if dialect.instant:
            days = f"COALESCE({self._held(self._instant(column, how.zone, *dialect.instant), 0)}, {days})"
        stage = 3 if how.in_utc else 2
        return self._held(days, stage), stage + 1

    def _instant(self, column: str, zone: str, test: str, days: str) -> str:
        offset = re.fullmatch(r"([+-])(\d\d):(\d\d)", zone)
        days = days.format(column, self.literal("UTC" if offset or not zone else zone))
        if offset:
            days += f" {offset[1]} {self.literal((60 * int(offset[2]) + int(offset[3])) / 1440)}"
        return f"CASE WHEN {test.format(column)} THEN {days} END"

    def _test(self, node: Node) -> str:
        if node.operation in _TESTS:
            return self.filled(_TESTS[node.operation], *(self.texts[each] for each in node.arguments))
        return f"{self.texts[node]} <> 0"

    def _text(self, node: Node) -> str:
        operation, constants, given = node.operation, node.constants, [self.texts[each] for each in node.arguments]
        if operation in ("number", "text"):
            return self.literal(constants[0])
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
        rest = "NULL" if otherwise is None else f"(CASE WHEN {x} IS NOT NULL THEN {self.literal(otherwise)} END)"
        return f"CASE {x} {cases} ELSE {rest} END" if cases else rest

    def _pieces(self, x: str, breaks: list[float], origins: list[float], rows: list[list[float]]) -> str:
        """A search in two rounds. A missing value falls through to the last piece, which therefore always reads it."""
        pieces = [self._polynomial(x, origin, row) for origin, row in zip(origins, rows, strict=True)]
        size = max(isqrt(len(pieces)) + 1, FEW_PIECES)
        runs = [self._among(x, breaks[k : k + size - 1], pieces[k : k + size]) for k in range(0, len(pieces), size)]
        return self._among(x, breaks[size - 1 :: size], runs)

    def _among(self, x: str, breaks: list[float], values: list[str]) -> str:
        cases = " ".join(f"WHEN {x} < {self.literal(end)} THEN {own}" for end, own in zip(breaks, values, strict=False))
        return f"(CASE {cases} ELSE {values[-1]} END)" if cases else values[-1]

    def _polynomial(self, x: str, origin: float, coefficients: list[float]) -> str:
        degree = max([1, *(power for power, value in enumerate(coefficients) if value)])
        text, *lower = map(self.literal, [*coefficients, 0.0][degree::-1])
        for value in lower:
            text = f"({value} + ({x} - {self.literal(origin)}) * {text})"
        return text


def _require_distinct_names(model: Predictor, dialect: Dialect) -> None:
    spellings = defaultdict(set)
    for name in (*model.layouts[-1], *model.inputs):
        spellings[name.lower()].add(name)
    for name in model.inputs if dialect.ignores_case else ():
        if len(alike := sorted(spellings[name.lower()])) > 1:
            raise InputError(
                f"The columns {listed(alike)} differ only in case, which {dialect.name} ignores. Rename one, and fit "
                "the model again."
            )


def _outputs(model: Predictor) -> dict[str, Node]:
    outputs = Lowered(model).outputs(None)
    if "prediction" not in outputs:  # the likeliest class, which is read from the chances
        likeliest = outputs.pop("class")
        outputs |= {"prediction": likeliest, "class": likeliest}
    taken = {name.lower() for name in (*model.layouts[-1], *model.inputs)}
    return {f"model_{name}" if name.lower() in taken else name: node for name, node in outputs.items()}


def sql_of(model: Predictor, table: str, dialect_name: str) -> str:
    dialect = dialect_named(dialect_name)
    _require_distinct_names(model, dialect)
    model = with_numbered_groups(model)
    printer = _Printer(model, dialect)
    outputs = printer.write(_outputs(model))
    if (working := sum(map(len, printer.steps))) > MOST_COLUMNS:
        raise InputError(
            f"This model needs {working:,} working columns for its {len(model.inputs):,} inputs, and a database allows "
            f"about {MOST_COLUMNS:,}. Use modelsel predict, or a smaller model."
        )
    source = ".".join(map(printer.name, table.split(".")))
    query = dialect.layout(Query(source, printer.steps, outputs, dialect.name))
    if len(query) > LONGEST_QUERY:
        raise InputError(f"This model's query would take {len(query) / 1e6:.0f} MB, more than a database can plan.")
    return query + "\n"
