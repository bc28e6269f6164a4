"""A chart as inline SVG: repeatable, small, with ids of its own, and in colours that follow the page's theme."""

import re
from dataclasses import dataclass
from html import escape
from io import StringIO

import numpy as np
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatterMathtext

from modelsel.report.axes import Panel, TickLabels, plain_log_ticks
from modelsel.report.blocks import Chart
from modelsel.report.palette import CSS_NAMES

POINTS_PER_INCH = 72
LONG_LINE = 20
# Stands for the start of every id. No label can hold it, since `<` is escaped there.
_ID_PREFIX = "<id>"
_NO_METADATA = dict.fromkeys(["Date", "Creator", "Format", "Type"])
_TEXT = re.compile(r"(?<=>)([^<]*)(?=</text>)")
_GROUP_ID = re.compile(r'<g id="[^"]*"')
_REFERENCE = re.compile(r'( id="|url\(#|href="#)')
_COLOUR = re.compile(r"(?<=: )#[0-9a-f]{6}")
_SPARE_DIGITS = re.compile(r"(?<=\.\d\d)\d+(?=[ \"\n])")
_ONE_LINE = re.compile(r' d="M[-\d.L\s]*"')
_NEEDLESS = re.compile(r"""font-family: 'DejaVu Sans'(; )?| transform="rotate\(-0 [^"]*\)"(?=>)""")


@dataclass(frozen=True)
class Drawing:
    markup: str
    width: float

    def with_ids(self, prefix: str) -> str:
        return self.markup.replace(_ID_PREFIX, prefix)


def render(chart: Chart) -> Drawing:
    """Call this inside `style.styled()`."""
    figure = Figure(figsize=chart.size, dpi=POINTS_PER_INCH, frameon=False)
    canvas, margins = FigureCanvasSVG(figure), vars(figure.subplotpars).copy()
    chart.draw(figure)
    _replace_mathtext(figure)
    is_grid = bool(figure.axes) and all(ax.get_subplotspec() for ax in figure.axes)
    if is_grid and figure.get_layout_engine() is None and vars(figure.subplotpars) == margins:
        figure.set_layout_engine("constrained")  # slow, so our own charts place their axes themselves
    width, height = figure.get_size_inches() * POINTS_PER_INCH
    panels = figure.axes[:1] if isinstance(chart.draw, Panel) else []
    ticks = "".join(_ticks(axis, height) for ax in panels if ax.axison for axis in (ax.xaxis, ax.yaxis))
    written = StringIO()
    canvas.print_svg(written, metadata=_NO_METADATA)
    source = written.getvalue()
    body = _tidied(source[source.index("</defs>") + len("</defs>") : source.rindex("</svg>")])
    opening = f'<svg viewBox="0 0 {width:g} {height:g}" role="img" aria-label="{escape(chart.alt)}">'
    return Drawing(f"{opening}{ticks}{body}{_cursor(figure, chart, height)}</svg>", float(width))


def _replace_mathtext(figure: Figure) -> None:
    for ax in figure.axes:
        for axis in (ax.xaxis, ax.yaxis):
            if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
                plain_log_ticks(axis)


def _ticks(axis: Axis, height: float) -> str:
    """Write a plain axis's ticks and grid here, and hide Matplotlib's, which take a third of a chart's time."""
    label, ax = getattr(axis.get_major_formatter(), "func", None), axis.axes
    if not isinstance(label, TickLabels) or not axis.get_visible():
        return ""
    axis.set_visible(False)
    ax.figure.add_artist(axis.label)
    box, values, across = ax.get_window_extent(), np.asarray(axis.get_majorticklocs(), float), axis is ax.xaxis
    left, top, bottom = box.x0, height - box.y1, height - box.y0
    to_page = ax.get_xaxis_transform() if across else ax.get_yaxis_transform()
    marks, grid, texts = "", "", ""
    for value, (x, y) in zip(values, to_page.transform(np.column_stack([values, values])), strict=True):
        if across and left - 0.01 <= x <= box.x1 + 0.01:
            marks += f"M{x:.2f} {bottom:.2f}v3.5"
            grid += f"M{x:.2f} {top:.2f}V{bottom:.2f}"
            texts += f'<text x="{x:.2f}" y="{bottom + 14.2:.2f}">{label(value)}</text>'
        elif not across and box.y0 - 0.01 <= y <= box.y1 + 0.01:
            grid += f"M{left:.2f} {height - y:.2f}H{box.x1:.2f}"
            texts += f'<text x="{left - 5:.2f}" y="{height - y + 3.6:.2f}">{label(value)}</text>'
    lines = {"grey": marks, "rule": grid if axis.get_tick_params()["gridOn"] else ""}
    paths = "".join(f'<path d="{d}" style="stroke: var(--ms-{colour})"/>' for colour, d in lines.items() if d)
    look = f"font-size: 9.5px; fill: var(--ms-muted); stroke-width: 0.8; text-anchor: {'middle' if across else 'end'}"
    return f'<g style="{look}">{paths}{texts}</g>'


def _tidied(body: str) -> str:
    """Rewrite the markup, with the labels lifted out meanwhile so that nothing in them is touched."""
    pieces = _TEXT.split(body.replace("\0", " "))
    markup = "\0".join(pieces[::2])
    markup = _GROUP_ID.sub("<g", markup).replace("xlink:href", "href")
    markup = _REFERENCE.sub(rf"\g<1>{_ID_PREFIX}", markup)
    markup = _COLOUR.sub(lambda m: f"var(--ms-{CSS_NAMES[m[0]]})" if m[0] in CSS_NAMES else m[0], markup)
    # Only coordinates are rounded: an image's transform has small factors that need all their digits.
    markup = re.sub(r' (?:d|x|y)="[^"]*"', lambda m: _compact(m[0]), _NEEDLESS.sub("", markup))
    pieces[::2] = " ".join(markup.split()).replace("> <", "><").split("\0")
    return "".join(pieces)


def _compact(coordinates: str) -> str:
    """Two decimals, and no L where it is implied: after M or L, which is everywhere in a path with no curve."""
    if coordinates.count("L") >= LONG_LINE and _ONE_LINE.fullmatch(coordinates):
        # Steps from point to point, in tenths, take half the room.
        points = np.array(re.findall(r"-?[\d.]+", coordinates), dtype=float).reshape(-1, 2)
        steps = np.diff(np.round(10 * points), axis=0, prepend=0) / 10
        written = " ".join(f"{step:.10g}" for step in steps.ravel().tolist())
        return ' d="m{}"'.format(re.sub(r" (?=-)|\b0(?=\.)", "", written))  # nor does SVG need these
    rounded = _SPARE_DIGITS.sub("", coordinates)
    return rounded if "C" in rounded or "Q" in rounded else rounded.replace("L ", "")


def _cursor(figure: Figure, chart: Chart, height: float) -> str:
    """A line that the page's script moves with the slider. A stop outside the axes has no place."""
    if not len(chart.stops):
        return ""
    ax = figure.axes[0]
    box = ax.get_window_extent()
    places = ax.get_xaxis_transform().transform(np.column_stack([chart.stops, np.zeros(len(chart.stops))]))[:, 0]
    stops = ",".join(f"{x:.1f}" if box.x0 - 0.5 <= x <= box.x1 + 0.5 else "" for x in places)
    return f'<line class="ms-cursor" y1="{height - box.y1:.1f}" y2="{height - box.y0:.1f}" data-stops="{stops}"/>'
