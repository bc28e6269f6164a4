"""The reading plan: what each column is and how its cells are parsed. It holds no rows, and is saved with a model."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import pandas as pd

from modelsel.tables.values.dates import USUAL_FIRST_YEAR
from modelsel.tables.values.distinct import folded

# The unit of a spreadsheet's 0.5 that is shown as 50%.
FRACTION = "fraction"
GAP_LEVEL = "(missing)"
_KEY = "modelsel plan"


@dataclass(frozen=True)
class Column:
    """The defaults describe plain numbers. A column of the kind "unknown" is whatever its new cells look like."""

    kind: str = "number"
    unit: str = ""  # a currency, "%", FRACTION or, for dates, "year"
    thousands: str = ""  # the mark that grouped its digits
    is_whole: bool = False  # whether those grouped numbers had no decimals
    day_first: bool | None = None
    missing: tuple[float, ...] = ()  # numbers that stand for no value
    literal: tuple[str, ...] = ()  # levels that could be taken for a missing value, or for each other
    largest: float = 0.0  # of a file's percentages as they were read, to tell whether the user has rescaled them
    has_gap_level: bool = False  # whether a factor's gaps are the level GAP_LEVEL
    first_year: int = USUAL_FIRST_YEAR  # of the hundred that a year of two digits can mean
    zone: str = ""  # the name or offset of the dates' clock, for a database that keeps only the instants
    in_utc: bool = False  # whether times with a zone are moved to UTC, and not read as written
    labels: tuple[str, ...] = ()  # words that stand for numbers
    codes: tuple[float, ...] = ()  # those numbers

    def __post_init__(self) -> None:
        is_valid = (
            self.kind in ("number", "text", "date", "duration", "unknown")
            and self.thousands in ("", ".", ",")
            and isinstance(self.literal, tuple)
            and self.day_first in (None, True, False)
            and all(isinstance(text, str) for text in (self.unit, self.zone, *self.literal, *self.labels))
            and len(self.labels) == len(self.codes)
            and all(isinstance(code, int | float) for code in self.codes)
            and isinstance(self.first_year, int)
            and all(isinstance(number, int | float) for number in (self.is_whole, self.largest, *self.missing))
        )
        if not is_valid:
            raise ValueError("a column of its reading plan is not valid")


PLAIN = Column()
DECIMAL_YEARS = Column("date", unit="year")


@dataclass(frozen=True)
class Plan:
    """`columns` leaves out those of plain numbers. `decimal` is the file's mark, and `na` what --na added."""

    columns: Mapping[str, Column] = field(default_factory=dict)
    decimal: str | None = None
    na: tuple[str, ...] = ()

    def __getitem__(self, name: str) -> Column:
        return self.columns.get(name, PLAIN)

    @property
    def verbatim(self) -> frozenset[str]:
        """The folded names of the columns in which a cell such as 1.100 is not simply that number."""
        return frozenset(folded(name) for name, own in self.columns.items() if own.kind == "text" or own.thousands)

    def restricted_to(self, names: Iterable[str]) -> "Plan":
        return replace(self, columns={name: self.columns[name] for name in names if name in self.columns})

    def with_gap_levels(self, names: Iterable[str]) -> "Plan":
        return replace(self, columns={**self.columns, **{n: replace(self[n], has_gap_level=True) for n in names}})

    def to_document(self) -> dict[str, Any]:
        columns = {
            name: {key: value for key, value in vars(column).items() if value != getattr(PLAIN, key)}
            for name, column in self.columns.items()
        }
        return {"columns": columns, "decimal": self.decimal, "na": list(self.na)}

    @staticmethod
    def from_document(document: Mapping[str, Any]) -> "Plan":
        """Raises ValueError, TypeError, KeyError or AttributeError unless `to_document` could have written it."""
        columns = {}
        for name, own in document["columns"].items():
            lists: dict[str, Any] = {key: tuple(value) for key, value in own.items() if isinstance(value, list)}
            columns[name] = Column(**own | lists)
        if document["decimal"] not in (None, ".", ",", "?") or not all(isinstance(m, str) for m in document["na"]):
            raise ValueError("its reading plan is not valid")
        return Plan(columns, document["decimal"], tuple(document["na"]))


def record_plan(frame: pd.DataFrame, plan: Plan) -> None:
    """As one string, since pandas copies a frame's attrs at every step."""
    frame.attrs[_KEY] = json.dumps(plan.to_document())


def recorded_plan(frame: pd.DataFrame) -> Plan:
    """How the file behind `frame` wrote its cells, as far as the reader has decided it."""
    return _parsed(frame.attrs[_KEY]) if _KEY in frame.attrs else Plan()


def recorded_column(frame: pd.DataFrame, name: str, column: pd.Series) -> Column:
    """The same for one column, without a unit that no longer fits its numbers."""
    own = recorded_plan(frame)[name]
    if own.largest and column.dtype.kind in "iuf" and not own.largest / 99.9 < column.abs().max() <= own.largest:
        return replace(own, unit="")
    return own


def renamed(frame: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    """`frame` with other names, in its recorded plan too."""
    if not names:
        return frame
    plan, frame = recorded_plan(frame), frame.rename(columns=names)
    record_plan(frame, replace(plan, columns={names.get(name, name): own for name, own in plan.columns.items()}))
    return frame


@lru_cache(maxsize=8)
def _parsed(text: str) -> Plan:
    return Plan.from_document(json.loads(text))
