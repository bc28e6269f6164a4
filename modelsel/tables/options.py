"""The options that override what the reader would detect."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from modelsel.errors import InputError

SPACES = " "
_SEPARATOR_WORDS = {"comma": ",", "semicolon": ";", "pipe": "|", "tab": "\t", "\\t": "\t"}
_SEPARATOR_WORDS |= dict.fromkeys(("space", "spaces", "whitespace", "\\s+"), SPACES)
_DECIMAL_WORDS = {".": ".", ",": ",", "point": ".", "dot": ".", "comma": ","}


@dataclass(frozen=True)
class ReadOptions:
    sep: str | None = None
    decimal: str | None = None
    header: int | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    na: tuple[str, ...] = ()
    table: int | str | None = None
    transpose: bool = False
    # Whether to keep the cells as they were written too, and with them the rows of empty fields.
    echo: bool = False
    # For rows that a plan will read: the folded names of the columns that it needs as text, and its decimal mark.
    verbatim: frozenset[str] = frozenset()
    usual_decimal: str | None = None

    def given(self) -> dict[str, Any]:
        """Those that the user set, fit for JSON."""
        options = {name: getattr(self, name) for name in ("sep", "decimal", "header", "encoding", "sheet", "table")}
        options |= {"na": list(self.na) or None, "transpose": self.transpose or None}
        return {name: value for name, value in options.items() if value is not None}


def checked_options(
    sep: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    na: str | float | Iterable[str | float] | None = (),
    table: int | str | None = None,
    transpose: bool = False,
) -> ReadOptions:
    if sep is not None:
        sep = _SEPARATOR_WORDS.get(sep.lower(), sep)
        if len(sep) != 1 or not sep.isascii() or sep in '"\r\n':
            raise InputError(
                f'--sep must be one ASCII character, or comma, semicolon, tab, pipe or space, not "{sep}".'
            )
    if decimal is not None:
        if decimal not in _DECIMAL_WORDS:
            raise InputError(f'--decimal must be "." or ",", not "{decimal}".')
        decimal = _DECIMAL_WORDS[decimal]
    if header is not None:
        if not str(header).isdecimal() and not isinstance(header, bool):
            raise InputError(f'--header must be the number of the row that holds the names, or 0, not "{header}".')
        header = int(header)
    if table not in (None, "all"):
        if not str(table).isdecimal() or int(str(table)) < 1:
            raise InputError(f'--table must be a number from 1, or all, not "{table}".')
        table = int(str(table))
    marks = [na] if isinstance(na, str | int | float) else na or ()
    missing = tuple(str(mark).strip() for mark in marks)
    return ReadOptions(sep, decimal, header, encoding, sheet, missing, table, bool(transpose))
