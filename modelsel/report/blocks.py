"""What a report is made of. Every string here is plain text, and is escaped when the page is written."""

import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd
from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from modelsel.results.result import Result

# Inches. Two of these sit side by side on a desk, and one is still readable on a phone.
PANEL = (5.0, 3.5)


class Block:
    kind: ClassVar[str]  # the macro in blocks.html that writes it, which is named after the class

    def __init_subclass__(cls) -> None:
        if cls.__module__ == __name__:  # a user's subclass is written as its base is
            cls.kind = cls.__name__.lower()


@dataclass(frozen=True)
class Paragraph(Block):
    text: str
    lead: bool = False


class Markdown(Paragraph):
    """Raw HTML in it stays text, and it loads no image."""

    @property
    def html(self) -> Markup:
        from markdown_it import MarkdownIt

        return Markup(MarkdownIt("commonmark", {"html": False}).enable("table").disable("image").render(self.text))


@dataclass(frozen=True)
class Note(Block):
    """A call-out: something that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Heading(Block):
    text: str


@dataclass(frozen=True)
class Code(Block):
    text: str


@dataclass(frozen=True)
class Equation(Block):
    """`parts` are (sign, coefficient, term). Their sum stands between `opening` and `closing`."""

    response: str
    parts: Sequence[tuple[str, str, str]]
    opening: str = ""
    closing: str = ""


@dataclass(frozen=True)
class Facts(Block):
    """Key figures, each as (label, value, remark)."""

    entries: Sequence[tuple[str, str, str]]


@dataclass(frozen=True)
class Listing(Block):
    """Pairs of a label and its text."""

    entries: Sequence[tuple[str, str]]


class Points(Listing):
    """A list whose entries each open with their subject in bold."""


@dataclass(frozen=True, eq=False)
class Table(Block):
    """Numbers get at least `digits` significant figures; text is shown as it is. `marked_row` is a position."""

    frame: pd.DataFrame
    caption: str
    digits: int = 4
    marked_row: int | None = None
    folded: bool = False
    _: KW_ONLY
    mark: str = "chosen"
    printed: bool = False  # even when it is folded
    warning: str = ""
    remark: str = ""


@dataclass(frozen=True, eq=False)
class Chart(Block):
    """`draw` gets an empty Matplotlib figure of `size` inches. Charts up to 6 inches wide are set two to a row.

    `stops` holds the x of each of the section's `Explorer` stops, so that the chart shows where the slider is.
    """

    draw: "Callable[[Figure], object]"
    caption: str
    alt: str
    size: tuple[float, float] = PANEL
    _: KW_ONLY
    title: str = ""
    stops: Sequence[float] = ()


@dataclass(frozen=True, eq=False)
class Explorer(Block):
    """A slider over models.

    Each stop has `at` (its label), `facts` (a value for each of `labels`), `terms` (places in `names`), `values`
    (a coefficient for each term, or none) and `more` (the number of terms left out).
    """

    label: str
    labels: Sequence[str]
    names: Sequence[str]
    stops: Sequence[dict[str, Any]]
    chosen: int
    remark: str = ""


@dataclass(frozen=True, eq=False)
class Folded(Block):
    """Blocks that stay hidden until the reader opens them."""

    summary: str
    blocks: Sequence[Block]


@dataclass(frozen=True, eq=False)
class Beside(Block):
    """Text, with the chart that ends `blocks` at its side."""

    blocks: Sequence[Block]


@dataclass(frozen=True, eq=False)
class Trial(Block):
    """Fields in which to try a model. `setup` is what the page's script needs, and the rest label its answers."""

    label: str
    original: str
    setup: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Section:
    """`results` are those that it shows, which the provenance and the workbook then cover."""

    title: str
    blocks: Sequence[Block]
    results: "Sequence[Result[Any]]" = ()
    folded: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "blocks", list(self.blocks))
        for block in self.blocks:
            if not isinstance(block, Block):
                raise TypeError(f"A section holds blocks such as Paragraph or Table, not {type(block).__name__}.")


class Answer(Section):
    """An author's heading and text, with its results in brief."""


def paragraphs(text: str | None, markdown: bool = False) -> list[Block]:
    """Plain text, split at its blank lines."""
    if markdown and text:
        return [Markdown(text)]
    return [Paragraph(part.strip()) for part in re.split(r"\n\s*\n", text or "") if part.strip()]


def flattened(blocks: Sequence[Block]) -> list[Block]:
    return [inner for b in blocks for inner in (flattened(b.blocks) if isinstance(b, Folded | Beside) else [b])]
