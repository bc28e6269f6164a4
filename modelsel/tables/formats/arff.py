"""Weka's ARFF: a header that declares each attribute, and then rows that are dense or sparse."""

import re
from collections.abc import Iterator

import pandas as pd

_TOKEN = re.compile(r"""(?P<quoted>'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")|(?P<comment>%.*)|[{}]|[^\s,{}%]+""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NUMERIC = ("numeric", "real", "integer")
# Java's letters for the parts of a date, and Python's.
_DATE_PARTS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d"}
_DATE_PARTS |= {"HH": "%H", "hh": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p"}
WEIGHT = "instance weight"


class _Quoted(str):
    """Text that is a value whatever it spells."""


class _DateFormat(str):
    """As `strptime` takes it."""


def read_arff(text: str) -> pd.DataFrame:
    """A date with no format of its own is read like those of any other file. Weights in braces become a last column."""
    lines = _lines(text)
    attributes = _attributes(lines)
    # A sparse row leaves out zeros, and a nominal attribute's first value.
    zeros = [kind[0] if isinstance(kind, list) and kind else "0" for _, kind in attributes]
    frame = pd.DataFrame([_row(number, tokens, zeros) for number, tokens in lines], columns=range(len(zeros) + 1))
    for place, (name, kind) in enumerate([*attributes, (WEIGHT, "numeric")]):
        if isinstance(kind, list):
            if len(undeclared := frame[place].dropna()[lambda cells, kind=kind: ~cells.isin(kind)]):
                raise ValueError(f'"{undeclared.iloc[0]}" is not a declared value of {name}.')
            frame[place] = frame[place].astype(pd.CategoricalDtype(kind))
        elif isinstance(kind, _DateFormat):
            frame[place] = pd.to_datetime(frame[place], format=str(kind))
        elif kind in _NUMERIC:
            frame[place] = frame[place].astype(float)
    weights = frame.pop(len(zeros))
    frame = frame.set_axis([name for name, _ in attributes], axis="columns")
    return frame.assign(**{WEIGHT: weights}) if weights.nunique() > 1 else frame


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if tokens := [_unquoted(found) for found in _TOKEN.finditer(line) if not found["comment"]]:
            yield number, tokens


def _unquoted(found: re.Match[str]) -> str:
    if not found["quoted"]:
        return found[0]
    return _Quoted(re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), found[0][1:-1]))


def _is(token: str, mark: str) -> bool:
    return token == mark and not isinstance(token, _Quoted)


def _attributes(lines: Iterator[tuple[int, list[str]]]) -> list[tuple[str, str | list[str]]]:
    """Each one's name, and its type or its values. The lines are read up to @data."""
    attributes: list[tuple[str, str | list[str]]] = []
    for number, (keyword, *rest) in lines:
        if keyword.lower() == "@data":
            return attributes
        if keyword.lower() == "@relation":
            continue
        if keyword.lower() != "@attribute" or len(rest) < 2:
            raise ValueError(f"line {number} declares no attribute.")
        name, kind, *values = map(str, rest)
        if kind != "{" and kind.lower() not in (*_NUMERIC, "string", "date"):
            raise ValueError(f"{name} is of the type {kind}, which is no column of a table.")
        attributes.append((name, list(dict.fromkeys(values[:-1])) if kind == "{" else _type(kind.lower(), values)))
    raise ValueError("it has no @data line.")


def _type(name: str, details: list[str]) -> str:
    pieces = re.findall(r"'[^']*'|(([A-Za-z])\2*)|.", " ".join(details))
    if name != "date" or not details or any(letters and letters not in _DATE_PARTS for letters, _ in pieces):
        return name
    pattern = r"'([^']*)'|([A-Za-z])\2*"
    return _DateFormat(re.sub(pattern, lambda found: found[1] or _DATE_PARTS.get(found[0], ""), " ".join(details)))


def _row(number: int, tokens: list[str], zeros: list[str]) -> list[str | None]:
    """A cell for each attribute, and then the weight."""
    weight = "1"
    if len(tokens) > 3 and _is(tokens[-3], "{") and _is(tokens[-1], "}"):
        weight = tokens[-2]
        tokens = tokens[:-3]
    if _is(tokens[0], "{"):
        given = {int(place): value for place, value in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True)}
        tokens = [given.pop(place, zero) for place, zero in enumerate(zeros)] + list(given.values())
    if len(tokens) != len(zeros):
        raise ValueError(f"line {number} has {len(tokens)} values for {len(zeros)} attributes.")
    return [None if _is(token, "?") else str(token) for token in (*tokens, weight)]
