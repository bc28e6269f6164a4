"""Small pieces of English that computed sentences share."""

from collections.abc import Sequence
from math import floor, isfinite, log10


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = 8, conjunction: str = "and") -> str:
    """'a, b and c', or 'a, b and 5 more' past `most`."""
    shown = list(items) if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(names: Sequence[str], conjunction: str = "and", most: int = 12) -> str:
    return listed([f'"{name}"' for name in names], most, conjunction)


def figure(value: float, digits: int = 3) -> str:
    """A number to read: `digits` significant figures, with an exponent only when it is very large or small."""
    if not isfinite(value):
        return "–"
    if value == 0:
        return "0"
    magnitude = floor(log10(abs(float(f"{value:.{digits - 1}e}"))))
    if -4 <= magnitude < 7:
        return f"{value:,.{max(digits - 1 - magnitude, 0)}f}"
    return f"{value / 10.0**magnitude:.{digits - 1}f}e{magnitude}"
