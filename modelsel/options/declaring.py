"""Declare an option once, as a dataclass field that gives a keyword, a flag, its help and its check."""

from collections.abc import Callable, Sequence
from dataclasses import Field, dataclass, field, fields
from numbers import Integral, Real
from typing import Any

import numpy as np

from modelsel.errors import InputError


@dataclass(frozen=True)
class Flag:
    """How a field appears on the command line. `parse` puts a value in its standard form, and must accept that form."""

    help: str
    metavar: str | None = None
    choices: Sequence[str] = ()
    parse: Callable[[Any], Any] | None = None
    repeats: bool = False
    names: Sequence[str] = ()
    panel: str = "Method"
    whole: tuple[int, int] | None = None  # the least and the most, of an option that is a count
    accepts: str = ""  # the type of the keyword, where `parse` takes more than the field holds


def option(default: Any, help: str, metavar: str | None = None, **details: Any) -> Any:
    """A field that is also a flag. The flag takes a number if the field's type admits one, and is a switch if it is
    bool. See `Flag` for `details`."""
    return field(default=default, metadata={"flag": Flag(help, metavar, **details)})


def settle_options(declared: Any) -> None:
    """Parse and check a frozen dataclass's options."""
    for own in fields(declared):
        flag, value = own.metadata.get("flag"), getattr(declared, own.name)
        if flag is None or (value is None and own.default is None):
            continue
        if flag.choices:
            require_choice(own.name.replace("_", "-"), value, flag.choices)
        if flag.whole:
            require_whole(own.name.replace("_", "-"), value, *flag.whole)
        if flag.parse is not None:
            object.__setattr__(declared, own.name, flag.parse(value))


def as_list(value: str | Sequence[str] | None) -> list[str]:
    return [] if value is None else [value] if isinstance(value, str) else [str(item) for item in value]


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and bool(np.isfinite(float(value)))


def require_choice(flag: str, value: Any, choices: Sequence[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"--{flag} must be one of {', '.join(choices)}; not {value!r}.")


def require_whole(flag: str, value: Any, least: int, most: int, alternative: str = "") -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"--{flag} must be a whole number from {least:,} to {most:,}{alternative}; not {value!r}.")


def keywords_of(declared: Any) -> list[Field[Any]]:
    return [own for own in fields(declared) if "flag" in own.metadata]
