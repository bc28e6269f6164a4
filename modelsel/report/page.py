"""Sections in, HTML out, through the Jinja templates."""

import os
import re
from collections.abc import Sequence
from importlib.resources import files
from itertools import count, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateNotFound, TemplateSyntaxError
from markupsafe import Markup

from modelsel import __version__
from modelsel.errors import InputError
from modelsel.report.blocks import Block, Chart, Section, flattened
from modelsel.report.cells import cells_of
from modelsel.resampling.forking import can_fork
from modelsel.resampling.parallel import run_apart

if TYPE_CHECKING:
    from modelsel.report.svg import Drawing

ACTIVITY = "Drawing the report"
# These are drawn before another process would pay for itself.
FEW_CHARTS = 4
# Control characters and lone surrogates, which a name may hold and a page may not.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")


class Templates:
    """Ours, behind any of the same name in the user's folder."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        if folder is not None and not Path(folder).is_dir():
            raise InputError(f"The templates folder {folder} does not exist, or is not a folder.")
        self.folder = folder
        ours = str(files("modelsel.templates"))
        self.environment = Environment(
            loader=FileSystemLoader([ours] if folder is None else [folder, ours]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
        self.environment.filters |= {"cells": cells_of, "runs": _runs, "slug": _slug}

    def render(self, name: str, **context: Any) -> str:
        try:
            return _UNWRITABLE.sub("\ufffd", self.environment.get_template(name).render(context))
        except Exception as error:  # a template can raise anything, and the user's are theirs to mend
            if self.folder is None:
                raise
            raise InputError(f"A template in {self.folder} is broken: {_described(error)}.") from error


def _described(error: Exception) -> str:
    if isinstance(error, TemplateSyntaxError):
        return f"{error.name}, line {error.lineno}: {(error.message or '').rstrip('.')}"
    if isinstance(error, TemplateNotFound):
        return f"it asks for {error.name}, which is not there"
    if isinstance(error, UnicodeDecodeError):
        return "it is not UTF-8 text"
    place, trace = "", error.__traceback__
    while trace is not None:
        file = Path(trace.tb_frame.f_code.co_filename)
        place = f"{file.name}, line {trace.tb_lineno}: " if file.suffix in (".html", ".css", ".js") else place
        trace = trace.tb_next
    return f"{place}{str(error).rstrip('.')}"


def _runs(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    """Neighbouring blocks of one kind, so that charts can share rows and notes a box."""
    return [(kind, list(run)) for kind, run in groupby(blocks, lambda block: block.kind)]


def _drawings(sections: Sequence[Section], jobs: int | None) -> "dict[Chart, Drawing]":
    charts = [block for section in sections for block in flattened(section.blocks) if isinstance(block, Chart)]
    if not charts:
        return {}
    from modelsel.report import style, svg

    with style.styled():
        drawings = run_apart(svg.render, charts, jobs if can_fork() and len(charts) > FEW_CHARTS else 1, ACTIVITY)
    return dict(zip(charts, drawings, strict=True))


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:60]


def _anchors(sections: Sequence[Section]) -> list[str]:
    anchors: list[str] = []
    for section in sections:
        stem = _slug(section.title) or "section"
        anchors.append(next(a for n in count(1) if (a := stem if n == 1 else f"{stem}-{n}") not in anchors))
    return anchors


def write_page(
    templates: Templates,
    title: str,
    subtitle: str,
    opening: Sequence[Block],
    sections: Sequence[Section],
    whole: bool,
    jobs: int | None,
) -> str:
    """A `whole` document, or a fragment for a notebook. The first section is the summary."""
    drawings, figures, tables = _drawings(sections, jobs), count(1), count(1)

    def drawn(chart: Chart) -> dict[str, Any]:
        """The one place where markup is trusted: Matplotlib has escaped the labels in it."""
        number, drawing = next(figures), drawings[chart]
        return {"number": number, "width": drawing.width, "svg": Markup(drawing.with_ids(f"f{number}_"))}

    return templates.render(
        "page.html" if whole else "fragment.html",
        title=title,
        subtitle=subtitle,
        opening=opening,
        sections=list(zip(_anchors(sections), sections, strict=True)),
        whole=whole,
        version=__version__,
        drawn=drawn,
        table_number=lambda: next(tables),
    )
