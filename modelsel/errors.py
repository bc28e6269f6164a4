"""The one exception that users are meant to see."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

_WORDS = (
    "all|auto|binomial|both|classic|cluster|cox|drop|empty|fill|forward|full|gaussian|glmnet|hac|keep|missing|negbin|none|numpy|poisson"
    r"|ordinal|robust|sum|tweedie|utf-[\w-]+|cp\d+"
)
# Quoted text is the user's own, so it is matched first and left alone.
_FLAG = re.compile(
    rf"""(?<!\w)(?:'[^']*'|"[^"]*")|(?<![\w-])(?P<flag>--[a-z][a-z\d-]*|-[xy]\b)"""
    rf"(?: (?:(?P<word>{_WORDS})\b|(?P<number>\d+(?:\.\d+)?)\b))?"
)
_KEYWORDS = {"-x": "predictors", "-y": "response", "--model": "models"}


class InputError(ValueError):
    """Bad data or options. The message names the cause and, where there is one, the option that settles it.

    Messages are written with the command line's flags, and read in Python with the keywords of the same names.
    """

    names_flags = False

    def __str__(self) -> str:
        message = super().__str__()
        return message if self.names_flags else _FLAG.sub(_as_keyword, message)


def _as_keyword(found: re.Match[str]) -> str:
    if found["flag"] is None:
        return found[0]
    keyword = _KEYWORDS.get(found["flag"], found["flag"][2:].replace("-", "_"))
    value = found["number"] or (found["word"] and repr(found["word"]))
    return f"{keyword}={value}" if value else f"`{keyword}`"


@contextmanager
def naming_flags() -> Iterator[None]:
    InputError.names_flags = True
    try:
        yield
    finally:
        InputError.names_flags = False
