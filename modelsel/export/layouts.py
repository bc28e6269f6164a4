"""The ways to add a model's outputs to a table's rows, through working columns that the result does not show."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

_EXACT_TEXT = "TEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"


class Value(NamedTuple):
    name: str
    sql: str
    is_text: bool


@dataclass(frozen=True)
class Query:
    """The `table` is called source. Each of the `steps` reads only that, and earlier steps."""

    table: str
    steps: list[list[Value]]
    outputs: list[Value]
    dialect: str


Layout = Callable[[Query], str]


def _listed(values: list[Value]) -> str:
    return ",\n    ".join(f"{value.sql} AS {value.name}" for value in values)


def _chained(query: Query, kept: str, table: str | None, fence: str = "") -> tuple[str, str]:
    """The steps as common table expressions, and the clause that reads the last. The first step selects `kept` from the
    `table`, or else reads an enclosing query's row."""
    clauses = []
    for number, step in enumerate(query.steps, 1):
        if number > 1:
            body = f"SELECT *,\n    {_listed(step)}\n  FROM step_{number - 1}"
        elif table:
            body = f"SELECT {kept},\n    {_listed(step)}\n  FROM {table} source"
        else:
            body = f"SELECT\n    {_listed(step)}"
        clauses.append(f"step_{number} AS (\n  {body}{fence}\n)")
    return f"WITH {', '.join(clauses)}\n", f"\nFROM step_{len(clauses)}"


def _plain(query: Query) -> str:
    return f"SELECT source.*,\n    {_listed(query.outputs)}\nFROM {query.table} source"


def excluding(query: Query) -> str:
    """For databases that can leave columns out of a `*`."""
    if not query.steps:
        return _plain(query)
    star = exp.Star(except_=[exp.column(value.name) for step in query.steps for value in step]).sql(query.dialect)
    opening, closing = _chained(query, "*", query.table)
    return f"{opening}SELECT {star},\n    {_listed(query.outputs)}{closing}"


def by_struct(query: Query) -> str:
    """The row travels whole, in one column."""
    if not query.steps:
        return _plain(query)
    opening, closing = _chained(query, "STRUCT(source.*) AS modelsel_row", query.table)
    return f"{opening}SELECT modelsel_row.*,\n    {_listed(query.outputs)}{closing}"


def lateral(join: str, ending: str = "") -> Layout:
    """Each step is joined to its row. An `ending` can keep a database from pasting a column into each of its uses."""

    def layout(query: Query) -> str:
        steps = (f"\n{join} (SELECT\n    {_listed(s)}{ending}\n) step_{n}" for n, s in enumerate(query.steps, 1))
        return _plain(query) + "".join(steps)

    return layout


def by_json_table(query: Query) -> str:
    """JSON_TABLE is the one join to a row that both MariaDB and MySQL have."""
    joins = []
    for number, step in enumerate(query.steps, 1):
        cells = ",\n    ".join(value.sql for value in step)
        declared = (f"{value.name} {_EXACT_TEXT if value.is_text else 'DOUBLE'}" for value in step)
        columns = ", ".join(f"{column} PATH '$[{place}]'" for place, column in enumerate(declared))
        joins.append(f"\nCROSS JOIN JSON_TABLE(JSON_ARRAY(\n    {cells}\n), '$' COLUMNS ({columns})) step_{number}")
    return _plain(query) + "".join(joins)


def by_json_each(query: Query) -> str:
    """SQLite has no join to a row but a function's, so one subquery hands over all the outputs as JSON."""
    if not query.steps:
        return _plain(query)
    opening, closing = _chained(query, "", None, " LIMIT -1 OFFSET 0")
    cells = ",\n    ".join(value.sql for value in query.outputs)
    unpacked = [v._replace(sql=f"JSON_EXTRACT(scored.value, '$[{k}]')") for k, v in enumerate(query.outputs)]
    scores = f"{opening}SELECT JSON_ARRAY(JSON_ARRAY(\n    {cells})){closing}"
    return f"SELECT source.*,\n    {_listed(unpacked)}\nFROM {query.table} source, JSON_EACH(({scores})) scored"
