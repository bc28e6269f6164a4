"""Ridge, the LASSO and their relatives: the cross-validation curve, the coefficient path, and a slider along it."""

import numpy as np

from modelsel.design import INTERCEPT
from modelsel.methods.penalised.procedure import PenalisedResult
from modelsel.numerics.arrays import Floats
from modelsel.phrases import counted
from modelsel.report import axes
from modelsel.report.axes import Axes
from modelsel.report.blocks import Block, Chart, Explorer, Paragraph, Table
from modelsel.report.cells import number
from modelsel.report.palette import BLUE, CHOSEN, GOLD, GREEN, MUTED, PURPLE, SKY
from modelsel.report.sections import searches
from modelsel.report.sections.model import STANDARDISED
from modelsel.report.sections.tuning import TUNING_REMARK, curve_caption, draw_errors, error_scale, headed

HEIGHT = 4.1
LABELLED = (BLUE, GREEN, PURPLE, GOLD, SKY)
MOST_CURVES = 100
MOST_STOPS = 100
MOST_TERMS = 120
# The slider's coefficients, over all its stops. A wide model gets fewer stops.
MOST_VALUES = 2800
# The path is drawn until its coefficients grow to this multiple of the chosen model's.
GROWTH = 2.5
FLAT_SHARE = 0.02


def evidence(result: PenalisedResult) -> list[Block]:
    table = Table(headed(result.table), "Error at each λ", marked_row=result.chosen, folded=True, remark=TUNING_REMARK)
    if len(result.lambdas) == 1:
        return [Paragraph(f"One λ was given, so nothing was tuned. {_objective(result)}"), table]
    charts = [main_chart(result), _path_chart(result)]
    return [Paragraph(f"{_two_lambdas(result)} {_objective(result)}"), *charts, _explorer(result), table]


def _two_lambdas(result: PenalisedResult) -> str:
    curve, (name, power) = result.curve, error_scale(result.path_errors)
    score = number(curve.errors.min() ** power)
    least = f"The tuning score is least at λ = {number(result.lambda_min)} ({name} {score})"
    if curve.within_one_se == curve.lowest:
        return f"{least}, and no larger λ on the grid comes within one standard error of that."
    size = counted(int(np.count_nonzero(result.models.slopes[curve.within_one_se])), "non-zero coefficient")
    ending = f", with {size}" if result.selector.selects_terms else ""
    return f"{least}; the largest λ within one standard error of that is {number(result.lambda_1se)}{ending}."


def _objective(result: PenalisedResult) -> str:
    selector = result.selector
    if selector.as_glmnet:
        return "λ is on glmnet's scale."
    words = result.family.words
    loss = f"half the mean {words.mean_loss}" if selector.scale == "mean" else f"the {words.total_loss}"
    columns = "standardised" if selector.standardize else "unscaled"
    theta = f" θ is {number(result.theta)} along the whole path." if result.theta else ""
    return f"λ weighs the penalty against {loss}, on {columns} columns.{theta}"


def _positions(result: PenalisedResult) -> Floats:
    """The λs for a log axis, on which λ = 0 is set a decade beyond the rest."""
    lambdas = result.lambdas
    return np.where(lambdas > 0, lambdas, lambdas[lambdas > 0].min(initial=max(lambdas[0], 10.0)) / 10)


def _stops(result: PenalisedResult) -> list[int]:
    marked = [result.chosen, result.curve.lowest, result.curve.within_one_se]
    most = min(MOST_VALUES // min(len(result.slopes) + 1, MOST_TERMS), MOST_STOPS)
    return [int(place) for place in axes.spaced(len(result.lambdas), most, marked)]


def _lambda_axis(ax: Axes, result: PenalisedResult, span: range) -> None:
    """Set up the axis for the λs in `span`, with the model's size along the top."""
    x = _positions(result)[span]
    ax.set_xscale("log")
    low, high = axes.padded(np.log10(x[-1]), np.log10(x[0]), 0.015)
    ax.set_xlim(10**high, 10**low)
    axes.plain_log_ticks(ax.xaxis)
    zero = "; the last point is λ = 0" if result.lambdas[span[-1]] == 0 else ""
    ax.set_xlabel(f"λ, falling (log scale{zero})")
    logs = np.log(x)
    wanted = np.unique(np.abs(logs[:, None] - np.linspace(logs[0], logs[-1], 7)).argmin(axis=0))
    places = wanted[np.abs(np.diff(logs[wanted], prepend=np.inf)) >= 0.09 * np.ptp(logs)]
    if (freedom := result.freedom) is not None:
        sizes = [f"{value:.{int(value < 10)}f}" for value in freedom[span.start + places]]
        axes.along_top(ax, "Effective degrees of freedom", x[places], sizes)
    else:
        counts = np.count_nonzero(result.models.slopes[span.start + places], axis=1)
        axes.along_top(ax, "Non-zero coefficients", x[places], [str(size) for size in counts])


def _mark_lambdas(ax: Axes, result: PenalisedResult, with_dot: bool) -> None:
    x = _positions(result)
    marks = {result.curve.within_one_se: "λ 1se", result.curve.lowest: "λ min"}
    if len(marks) == 1:
        marks[result.chosen] = "λ min = λ 1se"
    height = float(result.curve.errors[result.chosen] ** error_scale(result.path_errors)[1]) if with_dot else None
    axes.mark_chosen(ax, x[result.chosen], height, f"{marks.pop(result.chosen)}, chosen")
    for place, label in marks.items():
        ax.axvline(x[place], color=CHOSEN, linewidth=1.1, linestyle=":", label=label)


def main_chart(result: PenalisedResult) -> Chart:
    x = _positions(result)

    def draw(ax: Axes) -> None:
        _lambda_axis(ax, result, range(len(x)))
        draw_errors(ax, x, result.curve, result.path_errors, result.response, result.chosen)
        _mark_lambdas(ax, result, with_dot=True)

    relaxed = f" This is the curve of the best γ, {result.gamma:g}." if len(result.selector.gammas) > 1 else ""
    caption = curve_caption(result.curve, result.summary.modelled.scheme) + relaxed
    alt = f"Tuning and training error against λ. The tuning error is least at λ = {number(result.lambda_min)}."
    panel = axes.Panel(draw, right=0.25, top=0.46, legend_rows=2)
    return panel.chart("Error along the path", caption, alt, HEIGHT, x[_stops(result)])


def _standardised(result: PenalisedResult) -> Floats:
    models = result.models
    return models.slopes * result.summary.modelled.spreads[models.columns % len(result.slopes)]


def _names(result: PenalisedResult) -> list[str]:
    """Of the path's columns."""
    names = result.family.for_each_output(result.summary.modelled.sample.encoder.column_names)
    return [names[column] for column in result.models.columns]


def _readable_span(result: PenalisedResult, path: Floats) -> range:
    """The λs to draw. Collinear columns' coefficients explode towards least squares and would flatten all the rest."""
    curve, totals, sizes = result.curve, result.summary.modelled.totals, np.abs(path).max(axis=1, initial=0)
    # A near-empty model is no yardstick: coefficients as large as the response's own spread are no explosion.
    spread = result.family.eta_spread(totals)
    limit = GROWTH * max(sizes[: curve.lowest + 1].max(), spread)
    beyond = np.flatnonzero(sizes > limit)
    stop = max(int(beyond[0]), 2) if len(beyond) else len(sizes)
    flat = int(np.argmax(sizes > FLAT_SHARE * sizes[:stop].max()))
    is_our_grid = result.selector.lambdas is None and not result.selector.as_glmnet
    return range(max(min(flat - 1, curve.within_one_se - 5), 0) if is_our_grid and flat > stop / 5 else 0, stop)


def _path_chart(result: PenalisedResult) -> Chart:
    x, path = _positions(result), _standardised(result)
    span = _readable_span(result, path)
    peaks = np.abs(path[span]).max(axis=0)
    ranked = np.lexsort((-peaks, -np.abs(path[result.chosen])))
    ranked = ranked[peaks[ranked] > 0]
    leading, rest = ranked[: len(LABELLED)], ranked[len(LABELLED) : MOST_CURVES]
    names = np.array(_names(result), dtype=object)[leading].tolist()

    def draw(ax: Axes) -> None:
        points = span.start + axes.spaced(len(span), 150, [result.chosen - span.start])
        shown = path[points]
        _lambda_axis(ax, result, span)
        ax.axhline(0, color=MUTED, linewidth=0.8)
        coarse = axes.spaced(len(points), 50)
        axes.curves(ax, x[points[coarse]], shown[coarse][:, rest].T)
        axes.curves(ax, x[points], shown[:, leading].T, LABELLED, linewidths=1.7, alpha=1, zorder=2)
        ax.set(ylim=axes.padded(shown.min(initial=0), shown.max(initial=0)), ylabel=STANDARDISED)
        axes.label_ends(ax, shown[-1, leading], names, LABELLED[: len(names)])
        _mark_lambdas(ax, result, with_dot=False)

    caption = "Each curve is one column's coefficient, times that column's standard deviation."
    if len(rest):
        caption += f" The {len(leading)} largest at the chosen λ, or else along the path, are named."
    if len(ranked) > MOST_CURVES:
        caption += f" {MOST_CURVES} of {len(ranked):,} curves are drawn."
    cuts = ["larger λs, where all are near zero on this scale"] if span.start > 0 else []
    cuts += ["smaller λs, where some grow off this scale"] if span.stop < len(x) else []
    if cuts:
        caption += f" Not drawn: {', and '.join(cuts)}."
    alt = "Standardised coefficients against λ" + (f", led by {', '.join(names)}." if names else "; all are zero.")
    panel = axes.Panel(draw, right=axes.room_for(names, axes.LONGEST_END_LABEL) - 0.1, top=0.46, legend_rows=2)
    return panel.chart("Coefficient path", caption, alt, HEIGHT, x[_stops(result)])


def _explorer(result: PenalisedResult) -> Explorer:
    path, places = np.abs(_standardised(result)), _stops(result)
    name, power = error_scale(result.path_errors)
    errors = {f"Tuning {name}": result.curve.errors}
    errors |= dict(zip((f"Training {name}", f"Held-out {name}"), result.path_errors.values(), strict=False))
    encoder = result.summary.modelled.sample.encoder
    first = int(encoder.intercept and result.models.intercepts.ndim == 1)
    listed: dict[int, int] = {}
    stops = []
    for place in places:
        slopes = result.models.slopes[place]
        size = int(np.count_nonzero(slopes))
        largest = np.argsort(-path[place], kind="stable")[: min(size, MOST_TERMS)]
        values = (*result.models.intercepts[place : place + first], *slopes[largest])
        stops.append(
            {
                "at": f"λ = {number(result.lambdas[place])}",
                "facts": [f"{size:,}", *(number(each[place] ** power) for each in errors.values())],
                "terms": [*range(first), *(first + listed.setdefault(column, len(listed)) for column in largest)],
                "values": list(map(number, values)),
                "more": size - len(largest),
            }
        )
    names = [INTERCEPT][:first] + np.array(_names(result), dtype=object)[list(listed)].tolist()
    remark = "Coefficients are in the data's units, with the largest standardised effect first. "
    remark += searches.thinning(len(places), len(result.lambdas))
    return Explorer("Explore λ", ["Non-zero", *errors], names, stops, places.index(result.chosen), remark)
