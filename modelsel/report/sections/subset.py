"""Best-subset search: the best model of each size."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from modelsel.methods.subset import SubsetResult
from modelsel.numerics.arrays import Floats
from modelsel.numerics.stepwise import Visit
from modelsel.phrases import counted
from modelsel.report.axes import Panel
from modelsel.report.blocks import Block, Chart, Paragraph, Table
from modelsel.report.sections import searches

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LONGEST_OPEN_TABLE = 10


def _candidates(result: SubsetResult) -> tuple[list[Visit], Floats, int]:
    """A model of each size, the sizes, and the chosen one's place.

    Where terms differ in width the chosen model may not be the closest fit of its size, and then takes that place.
    """
    by_size = {int(visit.model.sum()): visit for visit in result.choice.by_size}
    by_size[result.choice.size] = result.visit
    sizes = sorted(by_size)
    return [by_size[size] for size in sizes], np.array(sizes, dtype=float), sizes.index(result.choice.size)


def evidence(result: SubsetResult) -> list[Block]:
    visits, sizes, chosen = _candidates(result)
    names = result.study.design.encoder.term_names
    frame = pd.DataFrame(
        {
            "Terms": sizes.astype(int),
            **{"RSS" if name == "rss" else "Deviance": values for name, values in result.misfits(visits).items()},
            searches.criterion_label(result): searches.scores_of(result, visits),
            "Model": [[names[t] for t in np.flatnonzero(v.model)] or "no predictor" for v in visits],
        }
    )
    caption = "The best model of each size" if result.proven else "The best model found at each size"
    term_map = searches.term_map(result, visits, sizes, chosen, "Terms in the model")
    titles = [counted(int(size), "term") for size in sizes]
    return [
        Paragraph(searches.scales_sentence(result)),
        main_chart(result),
        *([term_map, searches.explorer(result, "Explore the sizes", visits, titles, chosen)] if term_map else []),
        Table(frame, caption, 5, chosen, folded=len(frame) > LONGEST_OPEN_TABLE),
    ]


def main_chart(result: SubsetResult) -> Chart:
    visits, sizes, chosen = _candidates(result)
    scores, label = searches.scores_of(result, visits), searches.criterion_label(result)
    # The smallest models can score so badly that the minimum would be lost in a flat line.
    ceiling = (
        scores[chosen] + 4 * max(np.nanmedian(scores) - scores[chosen], 5) if np.isfinite(scores[chosen]) else np.inf
    )
    is_cut = len(scores) > 12 and bool((scores > ceiling).any())

    def draw(ax: "Axes") -> None:
        searches.draw_criterion(ax, result, sizes, scores, chosen)
        if is_cut:
            ax.set_ylim(scores[chosen] - 0.06 * (ceiling - scores[chosen]), ceiling)
        ax.set_xlabel("Terms in the model")

    return Panel(draw).chart(
        f"{label} at each size",
        "Lower is better. The orange point is the chosen model." + " The worst sizes run off the top." * is_cut,
        f"{label} against the number of terms. It is least at {result.choice.size}.",
        searches.HEIGHT,
        sizes[searches.stops_among(len(sizes), chosen)],
    )
