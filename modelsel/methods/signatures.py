"""Each analysis's keywords as a signature and a docstring, at run time and in the stub that editors read.

After changing an option, run `python -m modelsel.methods.signatures` to write `api.pyi` again, and then ruff.
"""

import re
import textwrap
from dataclasses import Field
from inspect import cleandoc, formatannotation
from pathlib import Path
from typing import Any, get_args, get_type_hints

from modelsel.catalogue import CATALOGUE, Entry
from modelsel.options import Options, keywords_of

STUB = Path(__file__).parent.parent / "api.pyi"
WIDTH = 108
MOST_CHOICES_IN_LINE = 6
_OPENING = """\
Parameters
----------
data : DataFrame, array, path or str
    A table, a file, or the name of a bundled table.
response : str or vector, optional
    A column, a formula, or a value for each row."""


def keywords(entry: Entry) -> list[Field[Any]]:
    return [*keywords_of(entry.load()), *keywords_of(Options)]


def returned(entry: Entry) -> Any:
    kind = entry.load()
    return getattr(kind, "result_type", None) or get_type_hints(kind.run)["return"]


def docstring(entry: Entry) -> str:
    """In numpydoc's form."""
    lines = [cleandoc(entry.load().__doc__), "", _OPENING]
    for keyword in keywords(entry):
        flag = keyword.metadata["flag"]
        kind = flag.accepts or _written(keyword.type)
        text = flag.help
        if len(flag.choices) > MOST_CHOICES_IN_LINE:
            text += f" One of {', '.join(map(repr, flag.choices))}."
        elif flag.choices:
            kind = "{" + ", ".join(map(repr, flag.choices)) + "}"
        default = "optional" if keyword.default is None else f"default {keyword.default!r}"
        lines.append(f"{keyword.name} : {kind.removesuffix(' | None').replace(' | ', ' or ')}, {default}")
        lines += textwrap.wrap(text, WIDTH, initial_indent="    ", subsequent_indent="    ")
    return "\n".join([*lines, "", "Returns", "-------", _written(returned(entry))])


def _written(annotation: Any) -> str:
    return re.sub(r"\b(?:[a-z_]+\.)+(?=[A-Z])", "", formatannotation(annotation))


def _declared(keyword: Field[Any]) -> str:
    kind = keyword.metadata["flag"].accepts or _written(keyword.type)
    if choices := keyword.metadata["flag"].choices:
        kind = f"Literal{list(choices)!r}" + (" | None" if keyword.default is None else "")
    return f"{keyword.name}: {kind} = {keyword.default!r},"


def stub() -> str:
    types = {kind for entry in CATALOGUE for kind in get_args(returned(entry)) or [returned(entry)]}
    lines = [
        "# Written by modelsel.methods.signatures, from the fields that declare the options.",
        "from collections.abc import Mapping, Sequence",
        "from typing import Any, Literal",
        "",
        "from numpy.typing import ArrayLike",
        "",
        *sorted({f"from {kind.__module__} import {kind.__name__}" for kind in types}),
    ]
    for entry in CATALOGUE:
        parameters = ["data: Any,", "response: Any = None,", "*,", *map(_declared, keywords(entry))]
        lines += ["", f"def {entry.function}(", *(f"    {line}" for line in parameters)]
        lines += [f") -> {_written(returned(entry))}:", textwrap.indent(f'"""{docstring(entry)}\n"""', "    ")]
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    STUB.write_text(stub(), encoding="utf-8")
