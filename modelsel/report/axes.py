"""Small drawing tools that the sections share. They load Matplotlib only when called."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from modelsel.numerics.arrays import Floats, Indices
from modelsel.report.blocks import PANEL, Chart
from modelsel.report.palette import BLUE, CHOSEN, GREY, MUTED

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure
else:
    Axes = Any  # the sections name it, and Matplotlib is slow to load

MOST_POINTS = 1500
LONGEST_LABEL = 24
LONGEST_END_LABEL = 18
INCHES_PER_LETTER = 0.074
LEGEND_ROW = 0.21


@dataclass(frozen=True)
class Panel:
    """One set of axes inside fixed margins, in inches. Measuring text to find margins would double a report's time."""

    draw: "Callable[[Axes], object]"
    left: float = 0.78
    right: float = 0.14
    top: float = 0.14
    legend_rows: int = 0

    def __call__(self, figure: "Figure") -> "Axes":
        width, height = figure.get_size_inches()
        bottom = 0.52 + LEGEND_ROW * self.legend_rows + 0.06 * bool(self.legend_rows)
        inner = width - self.left - self.right, height - self.top - bottom
        ax = figure.add_axes((self.left / width, bottom / height, inner[0] / width, inner[1] / height))
        ax.xaxis.set_label_coords(0.5, -0.31 / inner[1])
        ax.yaxis.set_label_coords((0.17 - self.left) / inner[0], 0.5)
        for axis in (ax.xaxis, ax.yaxis):
            _few_ticks(axis)
        self.draw(ax)
        if self.legend_rows:
            handles, labels = ax.get_legend_handles_labels()
            ax.legend(
                handles,
                labels,
                loc="lower center",
                bbox_to_anchor=(0.52, 0),
                bbox_transform=figure.transFigure,
                ncols=-(-len(labels) // self.legend_rows),
                borderaxespad=0,
                borderpad=0.2,
                columnspacing=0.9,
                handlelength=1.5,
                handletextpad=0.5,
                labelspacing=0.4,
            )
        return ax

    def chart(
        self, title: str, caption: str, alt: str, height: float = PANEL[1], stops: Sequence[float] | Floats = ()
    ) -> Chart:
        return Chart(self, caption, alt, (PANEL[0], height), title=title, stops=list(stops))


def tick_text(value: float) -> str:
    text = f"{value:,.10g}" if 1e-3 <= abs(value) < 1e6 or value == 0 else f"{value:.4e}"
    if "e" in text:
        mantissa, exponent = text.split("e")
        text = f"{float(mantissa):g}e{int(exponent)}"
    return text.replace("-", "−") if value else "0"


@dataclass(frozen=True)
class TickLabels:
    """Marks an axis whose ticks are plain numbers, which a page can write without Matplotlib's tick objects."""

    axis: "Axis"

    def __call__(self, value: float, _: Any = None) -> str:
        low, high = self.axis.get_view_interval()
        span = abs(high - low)
        if self.axis.get_scale() == "linear" and abs(value) < 1e-9 * span:
            return "0"
        # Far from zero, a short exponent form would give every tick the same label.
        return f"{value:.12g}".replace("-", "−") if span < 1e-3 * abs(value) else tick_text(value)


def _few_ticks(axis: "Axis") -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], min_n_ticks=3))
    axis.set_major_formatter(TickLabels(axis))


def whole_ticks(axis: "Axis") -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def plain_log_ticks(axis: "Axis") -> None:
    """A few ticks for a log axis whose limits are set, labelled without mathtext."""
    from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

    low, high = sorted(axis.get_view_interval())
    first, last = int(np.floor(np.log10(low))), int(np.ceil(np.log10(high)))
    decades = np.log10(high / low)
    stride = max(int(np.ceil(decades / 6)), 1)
    multiples = (1,) if decades > 3 else (1, 3) if decades > 2 else (1, 2, 5)
    ticks = [m * 10.0**power for power in range(first, last + 1) if power % stride == 0 for m in multiples]
    ticks = [tick for tick in ticks if low <= tick <= high]
    axis.set_major_locator(FixedLocator(ticks) if len(ticks) > 2 else MaxNLocator(4))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(TickLabels(axis))


def short(label: str, most: int = LONGEST_LABEL) -> str:
    """Cut from the middle, since names that differ tend to differ at their ends."""
    label = "".join(letter if letter.isprintable() else " " for letter in label)
    label = label if len(label) <= most else label.replace("[T.", "[")
    return label if len(label) <= most else f"{label[: most // 2]}…{label[-((most - 1) // 2) :]}"


def told_apart(labels: Sequence[str], most: int = LONGEST_LABEL) -> list[str]:
    """`short` labels. Those that it would make alike keep the part where they differ, or else get a number."""
    cut = [short(label, most) for label in labels]
    for twins in _alike(cut):
        letters = zip_longest(*(labels[place] for place in twins))
        differ = next((at for at, column in enumerate(letters) if len(set(column)) > 1), 0)
        start = differ - (most - 6) // 3
        for place in twins if start > 5 else ():
            rest = labels[place][start:]
            cut[place] = short(f"{labels[place][:4]}…{rest if len(rest) <= most - 5 else rest[: most - 6] + '…'}", most)
    for twins in _alike(cut):
        for place in twins:
            cut[place] = f"{short(labels[place], most - 4)} #{place + 1}"
    return cut


def _alike(labels: Sequence[str]) -> list[list[int]]:
    repeated = [label for label, count in Counter(labels).items() if count > 1]
    return [[place for place, label in enumerate(labels) if label == twin] for twin in repeated]


def room_for(labels: Sequence[str], most: int = LONGEST_LABEL) -> float:
    """The margin, in inches, that these labels need."""
    return 0.22 + INCHES_PER_LETTER * max((len(short(label, most)) for label in labels), default=0)


def spaced(count: int, most: int, including: Sequence[int] = ()) -> Indices:
    """At most about `most` evenly spaced places among `count`, with both ends."""
    even = np.linspace(0, count - 1, min(count, most)).round()
    return np.unique(np.concatenate([even, including])).astype(np.intp)


def some_rows(count: int, including: Sequence[int] | Indices = ()) -> Indices:
    """Every row or, of many, the same random ones each time: evenly spaced rows could fall in step with the data."""
    if count <= MOST_POINTS:
        return np.arange(count)
    return np.union1d(np.random.default_rng(0).choice(count, MOST_POINTS, replace=False), including).astype(np.intp)


def dots(ax: Axes, x: ArrayLike, y: ArrayLike, colour: str = BLUE, **style: Any) -> None:
    count = np.size(x)
    size, alpha = (5.0, 0.8) if count <= 60 else (4.0, 0.55) if count <= 500 else (2.8, 0.35)
    look: dict[str, Any] = {"marker": "o", "markersize": size, "alpha": alpha, "markeredgewidth": 0} | style
    ax.plot(x, y, linestyle="none", color=colour, **look)


def curves(ax: Axes, x: Floats, rows: Floats, colour: Any = GREY, **style: Any) -> None:
    """A curve for each of `rows`, as one artist."""
    from matplotlib.collections import LineCollection

    look: dict[str, Any] = {"linewidths": 0.7, "alpha": 0.55, "zorder": 1} | style
    ax.add_collection(LineCollection(list(np.stack(np.broadcast_arrays(x, rows), axis=-1)), colors=colour, **look))


def strokes(ax: Axes, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, **style: Any) -> None:
    """Straight strokes from (x0, y0) to (x1, y1), as one broken line."""
    ends = np.column_stack(np.broadcast_arrays(x0, x1, np.nan, y0, y1, np.nan))
    ax.plot(ends[:, :3].ravel(), ends[:, 3:].ravel(), solid_capstyle="butt", **style)


def boxes(ax: Axes, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, colour: str, **style: Any) -> None:
    """Filled rectangles between opposite corners, as one path."""
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    corners = np.column_stack(np.broadcast_arrays(x0, y0, x1, y0, x1, y1, x0, y1)).reshape(-1, 4, 2)
    if len(corners):
        ax.add_artist(PathPatch(Path.make_compound_path_from_polys(corners), facecolor=colour, linewidth=0, **style))


def across(ax: Axes, names: Sequence[str], marked: int | None = None, most: int = LONGEST_LABEL) -> None:
    """Named rows and grid lines, for a plot that is read from left to right."""
    ax.grid(False, axis="y")
    ax.grid(True, axis="x")
    ax.spines["left"].set_visible(False)
    name_rows(ax, names, marked, most)


def mark_chosen(ax: Axes, x: float, y: float | None = None, label: str | None = None) -> None:
    ax.axvline(x, color=CHOSEN, linewidth=1.1, zorder=2.5, label=label)
    if y is not None:
        ax.plot([x], [y], "o", color=CHOSEN, markersize=7, markeredgewidth=0, zorder=4)


def name_rows(ax: Axes, names: Sequence[str], marked: int | None = None, most: int = LONGEST_LABEL) -> None:
    """Name the rows at 0, 1, … from the top down."""
    ax.set_yticks(range(len(names)), told_apart(names, most), parse_math=False)
    ax.set_ylim(len(names) - 0.4, -0.6)
    if marked is not None:
        ax.get_yticklabels()[marked].set(color=CHOSEN, fontweight="bold")


def along_top(ax: Axes, title: str, x: Floats, labels: Sequence[str]) -> None:
    """A second scale as plain text, which costs far less than a second axis."""
    look: dict[str, Any] = {"ha": "center", "textcoords": "offset points", "color": MUTED, "fontsize": 9}
    for place, label in zip(x, labels, strict=True):
        ax.annotate(label, (place, 1), (0, 5), ax.get_xaxis_transform(), annotation_clip=False, **look)
    ax.annotate(title, (0.5, 1), (0, 18), "axes fraction", **look)


def apart(heights: Floats, gap: float) -> Floats:
    """Heights between 0 and 1, moved as little as keeps each `gap` from the next."""
    order = np.argsort(heights, kind="stable")
    steps = gap * np.arange(len(order))
    slack = np.clip(heights[order], 0, 1) - steps
    up, down = np.maximum.accumulate(slack), np.minimum.accumulate(slack[::-1])[::-1]
    placed = np.empty(len(order))
    placed[order] = np.clip((up + down) / 2, 0, max(1 - gap * (len(order) - 1), 0)) + steps
    return placed


def label_ends(ax: Axes, values: Floats, labels: Sequence[str], colours: Sequence[str]) -> None:
    """Name curves in the right margin, beside where they end. The limits must be set."""
    low, high = ax.get_ylim()
    heights = apart((np.asarray(values) - low) / (high - low), 0.072)
    for height, label, colour in zip(heights, told_apart(labels, LONGEST_END_LABEL), colours, strict=True):
        ax.text(1.015, height, label, transform=ax.transAxes, color=colour, va="center", fontsize=9.5)


def padded(low: float, high: float, share: float = 0.06) -> tuple[float, float]:
    margin = max(share * (high - low), 1e-12 * abs(high)) if high > low else 0.1 * abs(high) or 1.0
    return low - margin, high + margin
