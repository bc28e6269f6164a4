"""Best-subset search: the best model of each size."""

import numpy as np
import pandas as pd

from modelsel.methods.subset import SubsetResult
from modelsel.numerics.arrays import Floats
from modelsel.numerics.subsets import Visit
from modelsel.phrases import counted
from modelsel.report.axes import Axes, Panel, whole_ticks
from modelsel.report.blocks import Block, Chart, Paragraph, Table
from modelsel.report.palette import BLUE, GREEN
from modelsel.report.sections import searches

LONGEST_OPEN_TABLE = 10
_REDONE = "The search is redone in each fold, and scored on the rows that it did not see."
# Each criterion's heading, and what it is.
CRITERIA = {
    "cp": ("Mallows's Cp", "It comes down to about the number of coefficients once no useful term is left out."),
    "adj_r2": ("Adjusted R²", "It charges least for a term, and so tends to keep the most."),
    "bic": ("BIC", "It charges most for a term, and so tends to keep the fewest."),
    "cv_mse": ("Cross-validated MSE", _REDONE),
    "cv_log_loss": ("Cross-validated log loss", _REDONE),
    "cv_deviance": ("Cross-validated deviance", _REDONE),
}


def _candidates(result: SubsetResult) -> tuple[list[Visit], Floats, int]:
    """A model of each size, the sizes, and the chosen one's place.

    Where terms differ in width the chosen model may not be the closest fit of its size, and then takes that place.
    """
    by_size = {int(visit.model.sum()): visit for visit in result.by_size}
    by_size[len(result.selected)] = result.visit
    sizes = sorted(by_size)
    return [by_size[size] for size in sizes], np.array(sizes, dtype=float), sizes.index(len(result.selected))


def evidence(result: SubsetResult) -> list[Block]:
    visits, sizes, chosen = _candidates(result)
    names = result.summary.modelled.sample.encoder.term_names
    criteria = {name: values for name, values in result.criteria_of(visits).items() if np.isfinite(values).any()}
    if searches.criterion_label(result) == "BIC":  # which the search's own column and chart show
        del criteria["bic"]
    frame = pd.DataFrame(
        {
            "Terms": sizes.astype(int),
            **{"RSS" if name == "rss" else "Deviance": values for name, values in result.misfits(visits).items()},
            searches.criterion_label(result): searches.scores_of(result, visits),
            **{CRITERIA[name][0]: values for name, values in criteria.items()},
            "Model": [[names[t] for t in np.flatnonzero(v.model)] or "no predictor" for v in visits],
        }
    )
    caption = "The best model of each size" if result.proven else "The best model found at each size"
    term_map = searches.term_map(result, visits, sizes, chosen, "Terms in the model")
    on_leaps = "BIC here is on the scale of R's leaps, which starts from the model with no term."
    remark = on_leaps if "adj_r2" in criteria and "bic" in criteria else ""
    titles = [counted(int(size), "term") for size in sizes]
    return [
        Paragraph(searches.scales_sentence(result)),
        main_chart(result),
        *([term_map, searches.explorer(result, "Explore the sizes", visits, titles, chosen)] if term_map else []),
        *(_criterion_chart(name, sizes, values) for name, values in criteria.items() if len(sizes) > 2),
        Table(frame, caption, 5, chosen, folded=len(frame) > LONGEST_OPEN_TABLE, remark=remark),
    ]


def _criterion_chart(name: str, sizes: Floats, values: Floats) -> Chart:
    (label, meaning), sign = CRITERIA[name], -1 if name == "adj_r2" else 1
    if sizes[0] == 0 and np.nanargmin(sign * values):  # the intercept alone would flatten the rest
        sizes, values = sizes[1:], values[1:]
    best, ceiling = int(np.nanargmin(sign * values)), _ceiling(sign * values, 0)

    def draw(ax: Axes) -> None:
        ax.plot(sizes, values, color=BLUE, marker="o" if len(sizes) <= 45 else None, markersize=3.5)
        ax.plot(sizes[best], values[best], "D", color=GREEN, markersize=7, markeredgewidth=0)
        whole_ticks(ax.xaxis)
        if ceiling is not None:
            ax.set_ylim(*sorted([values[best] - 0.06 * (sign * ceiling - values[best]), sign * ceiling]))
        ax.set(xlabel="Terms in the model", ylabel=label)

    found = f"The green diamond marks the best, at {counted(int(sizes[best]), 'term')}."
    cut = "" if ceiling is None else " The worst sizes run off the plot."
    return Panel(draw).chart(label, f"{meaning} {found}{cut}", f"{label} against the number of terms. {found}", 2.6)


def _ceiling(scores: Floats, least_span: float) -> float | None:
    """Among many sizes some can score so badly that the minimum would be lost in a flat line."""
    if len(scores) <= 12 or np.isnan(scores).all():
        return None
    least = np.nanmin(scores)
    ceiling = least + 4 * max(np.nanmedian(scores) - least, least_span)
    return float(ceiling) if least < ceiling < np.nanmax(scores) else None


def main_chart(result: SubsetResult) -> Chart:
    visits, sizes, chosen = _candidates(result)
    scores, label = searches.scores_of(result, visits), searches.criterion_label(result)
    ceiling = _ceiling(scores, 5)

    def draw(ax: Axes) -> None:
        searches.draw_criterion(ax, result, sizes, scores, chosen)
        if ceiling is not None:
            ax.set_ylim(scores[chosen] - 0.06 * (ceiling - scores[chosen]), ceiling)
        ax.set_xlabel("Terms in the model")

    caption = "Lower is better. The orange point is the chosen model."
    caption += " The worst sizes run off the top." if ceiling is not None else ""
    alt = f"{label} against the number of terms. The chosen model has {len(result.selected)}."
    stops = sizes[searches.stops_among(len(sizes), chosen)]
    return Panel(draw).chart(f"{label} at each size", caption, alt, searches.HEIGHT, stops)
