"""The look of every figure. It holds only while we draw, and Matplotlib's settings are then put back."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from modelsel.report.palette import GREY, INK, MUTED, PAPER, RULE, SERIES

# Users' labels are never mathematics, and text stays text.
PLAIN_TEXT: dict[Any, Any] = {"text.parse_math": False, "text.usetex": False}
STYLE: dict[Any, Any] = PLAIN_TEXT | {
    "svg.fonttype": "none",
    "svg.hashsalt": "modelsel",
    "font.family": "DejaVu Sans",
    "font.size": 10,
    "text.color": INK,
    "figure.facecolor": PAPER,
    "axes.facecolor": "none",
    "axes.edgecolor": GREY,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": cycler(color=SERIES),
    "grid.color": RULE,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "xtick.labelsize": 9.5,
    "ytick.labelsize": 9.5,
    "ytick.left": False,
    "ytick.major.size": 0,
    "ytick.major.pad": 5,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 9.5,
    "path.simplify_threshold": 0.2,
}
_NOT_STYLE = {"backend", "backend_fallback", "interactive"}
# The settings are global, so two threads must not swap them at once.
_drawing = threading.RLock()


@contextmanager
def styled(whole: bool = True) -> Iterator[None]:
    """Our style over Matplotlib's defaults, so that no one's own settings change a page; or only plain text."""
    defaults: dict[Any, Any] = {key: mpl.rcParamsDefault[key] for key in mpl.rcParamsDefault if key not in _NOT_STYLE}
    with _drawing, mpl.rc_context(defaults | STYLE if whole else PLAIN_TEXT), warnings.catch_warnings():
        # The reader's browser sets the text, with fonts that Matplotlib may lack.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


class LoneFigure(Figure):
    """A figure that pyplot does not know of, and that a notebook can still show."""

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png", dpi=130)
        return image.getvalue()
