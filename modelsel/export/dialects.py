"""The databases that a model can be exported to, and what each needs to be told in its own words.

In a template, {0} is a column or a value. Each reading gives NULL for a cell that holds no such value.
"""

from dataclasses import dataclass, replace

from modelsel.errors import InputError
from modelsel.export.layouts import Layout, by_json_each, by_json_table, by_struct, excluding, lateral
from modelsel.phrases import listed

_NUMERAL = "'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$'"


@dataclass(frozen=True)
class Dialect:
    name: str  # as sqlglot knows it
    layout: Layout
    text: str
    number: str
    days: str  # since 1970, from the `clock` less any offset
    clock: str | None = "{text}"  # a date as ISO text; None where `days` reads the column itself
    # Where a type keeps only the instant: the test for that type, and its days on the clock of the zone {1}.
    instant: tuple[str, str] | None = None
    text_prefix: str = ""
    ignores_case: bool = True  # of columns' names, even in quotes
    has_capitals: bool = False  # whether a name that was given without quotes is stored in capitals


_SPARK = Dialect(
    "spark",
    by_struct,
    text="CAST({0} AS STRING)",
    number="TRY_CAST({0} AS DOUBLE)",
    days="TIMESTAMPDIFF(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', TRY_CAST({0} AS TIMESTAMP_NTZ)) / 864e8",
)
_POSTGRES = Dialect(
    "postgres",
    lateral("CROSS JOIN LATERAL", " OFFSET 0"),
    text="CAST({0} AS VARCHAR(4000))",
    number=f"CASE WHEN CAST({{0}} AS VARCHAR(4000)) ~ {_NUMERAL} THEN CAST({{0}} AS DOUBLE PRECISION) END",
    days="DATE_PART('epoch', CAST({0} AS TIMESTAMP)) / 86400",
    instant=(
        "PG_TYPEOF({0}) = CAST('timestamptz' AS REGTYPE)",
        "DATE_PART('epoch', TIMEZONE({1}, CAST({0} AS TIMESTAMPTZ))) / 86400",
    ),
    ignores_case=False,
)
_DIALECTS = [
    Dialect(
        "duckdb",
        excluding,
        text="CAST({0} AS TEXT)",
        number="TRY_CAST({0} AS DOUBLE)",
        days="EPOCH(TRY_CAST({0} AS TIMESTAMP)) / 86400",
        instant=(
            "TYPEOF({0}) = 'TIMESTAMP WITH TIME ZONE'",
            "EPOCH(TIMEZONE({1}, TRY_CAST({0} AS TIMESTAMPTZ))) / 86400",
        ),
    ),
    Dialect(
        "sqlite",
        by_json_each,
        text="CAST({0} AS TEXT)",
        number="CASE WHEN {0} GLOB '*[0-9]*' AND {0} NOT GLOB '*[^0-9.eE+ -]*' THEN CAST({0} AS REAL) END",
        days="(JULIANDAY({0}) - 2440587.5)",
    ),
    _POSTGRES,
    Dialect(
        "mysql",
        by_json_table,
        text="CAST({0} AS CHAR CHARACTER SET utf8mb4)",
        number=f"CASE WHEN CAST({{0}} AS CHAR) REGEXP {_NUMERAL} THEN CAST({{0}} AS DOUBLE) END",
        days="TIMESTAMPDIFF(MICROSECOND, '1970-01-01', CAST({0} AS DATETIME(6))) / 864e8",
    ),
    _SPARK,
    replace(_SPARK, name="databricks"),
    Dialect(
        "clickhouse",
        excluding,
        text="toString({0})",
        number="toFloat64OrNull(toString({0}))",
        days="toUnixTimestamp64Micro(parseDateTime64BestEffortOrNull({0}, 6, 'UTC')) / 864e8",
        ignores_case=False,
    ),
    Dialect(
        "bigquery",
        excluding,
        text="CAST({0} AS STRING)",
        number="SAFE_CAST({0} AS FLOAT64)",
        days="DATETIME_DIFF(SAFE_CAST({0} AS DATETIME), DATETIME '1970-01-01', MICROSECOND) / 864e8",
    ),
    Dialect(
        "snowflake",
        excluding,
        text="TO_VARCHAR({0})",
        number="TRY_TO_DOUBLE(TO_VARCHAR({0}))",
        days="TO_DOUBLE(DATE_PART(EPOCH_MICROSECOND, TRY_TO_TIMESTAMP_NTZ({0}))) / 864e8",
        has_capitals=True,
    ),
    replace(_POSTGRES, name="redshift", layout=excluding, instant=None, ignores_case=True),
    Dialect(
        "tsql",
        lateral("CROSS APPLY"),
        text="CAST({0} AS NVARCHAR(4000)) COLLATE Latin1_General_BIN2",
        number="CASE WHEN LEN({0}) > 0 THEN TRY_CAST({0} AS FLOAT) END",
        days="DATEDIFF_BIG(MILLISECOND, '19700101', TRY_CAST({0} AS DATETIME2)) / 864e5",
        clock="CONVERT(VARCHAR(40), {0}, 121)",
        text_prefix="N",
    ),
    Dialect(
        "oracle",
        lateral("CROSS APPLY", " FROM dual"),
        text="TO_CHAR({0})",
        number="CAST({0} AS BINARY_DOUBLE)",
        days="(CAST({0} AS DATE) - DATE '1970-01-01')",
        clock=None,
        has_capitals=True,
    ),
    Dialect(
        "trino",
        lateral("CROSS JOIN LATERAL"),
        text="CAST({0} AS VARCHAR)",
        number="TRY_CAST({0} AS DOUBLE)",
        days="TO_UNIXTIME(WITH_TIMEZONE(TRY_CAST(REPLACE({0}, 'T', ' ') AS TIMESTAMP), 'UTC')) / 86400",
    ),
]
DIALECTS = {dialect.name: dialect for dialect in _DIALECTS}
_OTHER_NAMES = {"postgresql": "postgres", "sqlserver": "tsql", "mariadb": "mysql", "athena": "trino"}


def dialect_named(name: str) -> Dialect:
    found = DIALECTS.get(_OTHER_NAMES.get(name.lower(), name.lower()))
    if found is None:
        raise InputError(f"There is no SQL dialect {name!r} here. The dialects are {listed(sorted(DIALECTS), 20)}.")
    return found
