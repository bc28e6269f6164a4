"""What a reader needs to make the same report again."""

import platform
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from modelsel import __version__
from modelsel.report.blocks import Block, Code, Folded, Listing, Paragraph, Section
from modelsel.results import Result

LIBRARIES = ("numpy", "scipy", "pandas", "statsmodels", "matplotlib")


@cache
def versions() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return f"modelsel {__version__}, Python {platform.python_version()}, {libraries}"


def entries(results: Sequence[Result[Any]]) -> list[tuple[str, str]]:
    """Each table once, with every way in which it was resampled, and then the versions."""
    tables: dict[tuple[tuple[str, str], ...], list[tuple[str, str]]] = {}
    for about in dict.fromkeys(result.summary.data for result in results):
        origin = about.origin
        facts = {
            "Data": origin.name or origin.format,
            "SHA-256": origin.sha256 or (about.checksum and f"{about.checksum} (of the values that were modelled)"),
            "Read with": ", ".join(f"{name}={value!r}" for name, value in origin.options.items()),
            "Credit": origin.credit or "",
        }
        tables.setdefault(tuple(facts.items()), []).append(("Resampling", about.resampling))
    rows = [entry for known, ways in tables.items() for entry in (*known, *dict.fromkeys(ways)) if entry[1]]
    return [*rows, ("Versions", versions())]


def calls(results: Sequence[Result[Any]]) -> list[str]:
    return list(dict.fromkeys(result.call for result in results))


def section(results: Sequence[Result[Any]], command: str | None) -> Section:
    blocks: list[Block] = [Listing(entries(results))]
    python = [Code("\n".join(["import modelsel as ms", "", *calls(results)]))] if results else []
    if command:
        blocks += [Paragraph("This command writes the same report:"), Code(command)]
        blocks += [Folded("The same results from Python", python)] if python else []
    elif python:
        blocks += [Paragraph("These calls make the same results, where data is the table named above:"), *python]
    return Section("Provenance", blocks)
