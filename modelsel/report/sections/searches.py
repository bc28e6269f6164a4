"""What stepwise and best-subset search both draw: the criterion along the way, and a map of the terms."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from modelsel.methods.searched import SearchResult
from modelsel.numerics.arrays import Floats, Indices, Mask
from modelsel.numerics.subsets import Visit
from modelsel.report import axes
from modelsel.report.axes import Axes
from modelsel.report.blocks import Chart, Explorer
from modelsel.report.cells import number
from modelsel.report.palette import BLUE, CHOSEN, GREY

HEIGHT = 3.8
MOST_MAPPED = 150
MOST_NAMED = 18
MOST_STOPS = 200
MOST_TERMS = 120


def criterion_label(result: SearchResult[Any]) -> str:
    name: str = result.criterion_name
    return name if " " not in name else "Criterion"


def scores_of(result: SearchResult[Any], visits: Sequence[Visit]) -> Floats:
    scores = result.scores_of(visits)
    return np.where(np.isfinite(scores), scores, np.nan)


def scales_sentence(result: SearchResult[Any]) -> str:
    return (
        f"The criterion is on the scale that R's stepAIC prints. On the scale of R's AIC() and BIC(), the chosen model "
        f"has AIC {number(result.aic, 6)} and BIC {number(result.bic, 6)}. A criterion is a tuning score: it ranks "
        "models on the rows that they were fitted to, and does not measure prediction error."
    )


def stops_among(count: int, chosen: int) -> Indices:
    return axes.spaced(count, MOST_STOPS, [chosen])


def draw_criterion(ax: Axes, result: SearchResult[Any], x: Floats, scores: Floats, chosen: int) -> None:
    ax.plot(x, scores, color=BLUE, marker="o" if len(x) <= 45 else None, markersize=3.5)
    axes.mark_chosen(ax, x[chosen], scores[chosen])
    axes.whole_ticks(ax.xaxis)
    ax.set(xlim=axes.padded(x[0] - 0.3, x[-1] + 0.3, 0.02), ylabel=criterion_label(result))


def term_map(result: SearchResult[Any], visits: Sequence[Visit], x: Floats, chosen: int, along: str) -> Chart | None:
    """A row for each term and a column for each model, filled where the term is in. None if there is one model."""
    columns = axes.spaced(len(visits), MOST_MAPPED, [chosen])
    models = np.array([visits[place].model for place in columns])
    terms = ever_in = np.flatnonzero(models.any(axis=0))
    if len(visits) < 2 or not len(terms):
        return None
    if len(terms) > MOST_MAPPED:
        terms = np.flatnonzero(models.any(axis=0) & ~models.all(axis=0))
        terms = terms[axes.spaced(len(terms), MOST_MAPPED)]
    kept = visits[chosen].model[terms]
    named = axes.spaced(len(terms), len(terms) if len(terms) <= MOST_NAMED else 10)
    names = [result.summary.modelled.sample.encoder.term_names[term] for term in terms[named]]
    edges = np.concatenate([[x[0] - 0.5], (x[columns][1:] + x[columns][:-1]) / 2, [x[-1] + 0.5]])

    def draw(ax: Axes) -> None:
        half = 0.38 if len(terms) <= 110 else 0.5
        for rows, colour, label in ((kept, BLUE, "In the chosen model"), (~kept, GREY, "Not in it")):
            row, start, end = _runs(models[:, terms].T & rows[:, None])
            axes.boxes(ax, edges[start], row - half, edges[end], row + half, colour, label=label)
        ax.axvline(x[chosen], color=CHOSEN, linewidth=1.6, label="Chosen")
        ax.set_yticks(named, axes.told_apart(names))
        ax.grid(False)
        axes.whole_ticks(ax.xaxis)
        ax.set(xlim=(edges[0], edges[-1]), ylim=(len(terms) - 0.4, -0.6), xlabel=along)

    caption = "Each row is a term, filled where that term is in the model."
    if len(terms) < len(ever_in):
        caption += f" Of the {len(ever_in):,} terms that are ever in, {len(terms)} that come or go are drawn."
    elif len(terms) < models.shape[1]:
        caption += " Terms that are never in are left out."
    if len(named) < len(terms):
        caption += " Only some rows are named."
    alt = f"Map of which of {len(terms)} terms are in each of {len(columns)} models."
    panel = axes.Panel(draw, left=axes.room_for(names), legend_rows=1)
    return panel.chart("Which terms are in", caption, alt, HEIGHT, x[stops_among(len(x), chosen)])


def _runs(filled: Mask) -> tuple[Indices, Indices, Indices]:
    """The row, first column and end column of each unbroken run."""
    changes = np.diff(filled.astype(np.int8), prepend=0, append=0)
    rows, starts = np.nonzero(changes == 1)
    return rows, starts, np.nonzero(changes == -1)[1]


def thinning(shown: int, count: int) -> str:
    return f"The slider stops at {shown:,} of the {count:,} models." * (shown < count)


def explorer(
    result: SearchResult[Any], label: str, visits: Sequence[Visit], titles: Sequence[str], chosen: int
) -> Explorer:
    scores, weight = scores_of(result, visits), result.summary.modelled.totals.weight
    [(name, misfits)] = result.misfits(visits).items()
    fit_label, fits = ("Training RMSE", np.sqrt(np.array(misfits) / weight)) if name == "rss" else ("Deviance", misfits)
    places = stops_among(len(visits), chosen).tolist()
    listed: dict[str, int] = {}
    stops = []
    for place in places:
        coefficients = result.coefficients_at(visits[place])
        shown = coefficients.iloc[:MOST_TERMS]
        stops.append(
            {
                "at": titles[place],
                "facts": [f"{visits[place].model.sum():,}", number(scores[place], 5), number(fits[place])],
                "terms": [listed.setdefault(term, len(listed)) for term in shown.index],
                "values": [number(value, 4) for value in shown],
                "more": len(coefficients) - len(shown),
            }
        )
    labels = ["Terms", criterion_label(result), fit_label]
    return Explorer(label, labels, list(listed), stops, places.index(chosen), thinning(len(places), len(visits)))
