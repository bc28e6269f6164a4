"""How a yes/no model does on rows that it had not seen: its scores, ROC and calibration curves, and confusion table."""

from typing import Any

import numpy as np
import pandas as pd

from modelsel.numerics.arrays import Floats
from modelsel.numerics.checks.classification import auc_interval, calibration_bins, calibration_slope, roc_curve
from modelsel.report.axes import Axes, Panel, padded, short, spaced, strokes
from modelsel.report.blocks import Block, Chart, Explorer, Facts, Paragraph, Table
from modelsel.report.cells import fixed, number, percent
from modelsel.report.palette import BLUE, CHOSEN, MUTED
from modelsel.report.sections.agreement import HEIGHT, bars_by_prediction, is_of_trials, own_name, sample_remark
from modelsel.results import Result
from modelsel.scoring.assessment import Assessment

ROWS_IN_A_BIN = 25
MOST_BINS = 10
# Below this share of the rows, accuracy says little of how well a class is found.
RARE = 1 / 3


def _cells(found: Assessment, threshold: float) -> Floats:
    """A row for each true class, and a column for each predicted one."""
    said = (found.predicted > threshold).astype(np.intp)
    return np.array([np.bincount(said, found.weights * share, 2) for share in (1 - found.observed, found.observed)])


def _threshold(result: Result[Any]) -> float:
    return float(result.family.keys["threshold"])


def _share(part: float, whole: float) -> str:
    return percent(part / whole) if whole else "–"


def _cases(result: Result[Any], code: int) -> str:
    level = result.family.levels[code]
    if is_of_trials(result.family):
        return f"trials that {'' if code else 'do not '}count in {own_name(result)}"
    return f"rows where {result.response} is {level}"


def sentence(result: Result[Any]) -> str:
    cells = _cells(result.assessment, _threshold(result))
    shares = cells.sum(axis=1) / cells.sum()
    if shares[1] < RARE:
        return (
            f"Of new {_cases(result, 1)}, which are {percent(shares[1])} of all, {in_brief(result, result.assessment)}."
        )
    return (
        f"It gets {_share(cells.trace(), cells.sum())} of new cases right, against {percent(shares.max())} with no "
        "model."
    )


def in_brief(result: Result[Any], found: Assessment) -> str:
    cells = _cells(found, _threshold(result))
    totals = cells.sum(axis=1)
    if totals[1] < RARE * totals.sum():
        return f"it finds {_share(cells[1, 1], totals[1])}"
    return f"it gets {_share(cells.trace(), totals.sum())} right"


def figures(result: Result[Any]) -> list[Block]:
    found, threshold, levels = result.assessment, _threshold(result), result.family.levels
    cells = _cells(found, threshold)
    rare = int(cells.sum(axis=1).argmin())
    calls = cells[:, 1].sum()
    entries = [("It finds", _share(cells[k, k], cells[k].sum()), f"of {_cases(result, k)}") for k in (1, 0)]
    entries.append((f"When it says {levels[1]}", _share(cells[1, 1], calls), "are right" if calls else "it never does"))
    text = f"These are {found.source}. It says {levels[1]} when the chance of that is above {percent(threshold)}."
    if result.selected and cells[rare, rare] < cells[rare, 1 - rare]:
        trade = "A lower bar would find more, with more" if rare else "A higher bar would find fewer, with fewer"
        text += f" {trade} false alarms; the diagnostics show how many."
    return [Facts(entries), Paragraph(text)]


def picture(result: Result[Any]) -> Chart:
    found, label = result.assessment, f"% that are {result.family.levels[1]}"
    return bars_by_prediction(result, 100 * found.observed, 100 * found.predicted, found.weights, "chance", label)


def checks(result: Result[Any]) -> list[Block]:
    found, groups = result.assessment, result.summary.data.groups
    if found.failures or not np.isfinite(found.auc):
        return []
    rows = found.observed, found.predicted, found.weights
    clusters = np.arange(len(found.observed)) if groups is None or found.index is None else groups[found.index]
    low, high = auc_interval(found.auc, *rows, clusters)
    entries = [
        ("Log loss", number(found.score), f"the mean alone has {number(found.baseline)}"),
        ("AUC", fixed(found.auc, 3), f"95% interval {fixed(low, 3)} to {fixed(high, 3)}; 0.5 is chance"),
        ("Brier score", number(found.brier), "the probabilities' mean squared error"),
    ]
    if not result.selected:
        return [Facts(entries), _confusion(result)]
    entries.append(("Calibration slope", fixed(calibration_slope(*rows), 2), "1 is right; less is overconfident"))
    return [Facts(entries), _roc(result), _calibration(result), *_by_threshold(result), _confusion(result)]


def _thresholds(result: Result[Any]) -> list[float]:
    """Round ones, and some where the predictions lie, which for a rare class is near 0."""
    own = [
        float(f"{p:.1g}") if p < 0.5 else 1 - float(f"{1 - p:.1g}")
        for p in np.quantile(result.assessment.predicted, np.linspace(0.05, 0.99, 12))
    ]
    return sorted({round(p, 6) for p in (*own, *np.arange(1, 20) / 20) if 1e-6 < p < 1 - 1e-6} | {_threshold(result)})


def _by_threshold(result: Result[Any]) -> list[Block]:
    thresholds, event = _thresholds(result), result.family.levels[1]
    cells = np.array([_cells(result.assessment, threshold) for threshold in thresholds])
    with np.errstate(invalid="ignore"):
        found, right = (cells.diagonal(axis1=1, axis2=2) / cells.sum(axis=axis) for axis in (2, 1))
    shares = {
        "Sensitivity": found[:, 1],
        "Specificity": found[:, 0],
        "Positive predictive value": right[:, 1],
        "Negative predictive value": right[:, 0],
        f"Predicted {event}": cells[:, :, 1].sum(axis=1) / cells[0].sum(),
    }
    frame = pd.DataFrame(shares).map(lambda share: percent(share) if np.isfinite(share) else "–")
    counts = {f"Rightly {event}": cells[:, 1, 1], f"Wrongly {event}": cells[:, 0, 1], f"Missed {event}": cells[:, 1, 0]}
    frame = frame.assign(**{label: [f"{count:,.0f}" for count in own] for label, own in counts.items()})
    stops = [
        {"at": f"Above {at:g}", "facts": row} for at, row in zip(thresholds, frame.to_numpy().tolist(), strict=True)
    ]
    remark = (
        f"Sensitivity is the share of {event} that is found, and specificity that of the other class. A predictive "
        "value "
        "is the share of such calls that are right. The rows were unseen. --threshold sets the one that is "
        f"saved.{sample_remark(result.summary.modelled)}"
    )
    chosen = thresholds.index(_threshold(result))
    table = Table(
        frame.set_axis(pd.Index(thresholds, name="Threshold")),
        "Decisions by threshold",
        3,
        chosen,
        True,
        printed=True,
        remark=remark,
    )
    return [Explorer("Threshold", list(frame), [], stops, chosen), table]


def _roc(result: Result[Any]) -> Chart:
    found, event = result.assessment, result.family.levels[1]

    def draw(ax: Axes) -> None:
        false, true = roc_curve(found.observed, found.predicted, found.weights)
        shown, halfway = spaced(len(false), 400), len(np.unique(found.predicted[found.predicted > _threshold(result)]))
        ax.plot([0, 1], [0, 1], color=MUTED, linewidth=1)
        ax.plot(false[shown], true[shown], color=BLUE)
        ax.plot(false[halfway], true[halfway], "o", color=CHOSEN, markersize=7, markeredgewidth=0)
        ax.set(xlim=padded(0, 1, 0.02), ylim=padded(0, 1, 0.02))
        ax.set(xlabel="False positive rate", ylabel="True positive rate")

    caption = (
        f"As the threshold for predicting {event} falls, more {event} is found and more false alarms raised. "
        f"The orange point is a threshold of {_threshold(result):g}, and the diagonal is chance. The rows were unseen."
    )
    stops = np.array([(others := _cells(found, at)[0])[1] / others.sum() for at in _thresholds(result)])
    alt = f"ROC curve, with an area of about {found.auc:.2f} beneath it."
    return Panel(draw).chart("ROC curve", caption + sample_remark(result.summary.modelled), alt, HEIGHT, stops)


def _calibration(result: Result[Any]) -> Chart:
    found, event = result.assessment, result.family.levels[1]
    bins = int(np.clip(len(found.observed) // ROWS_IN_A_BIN, 3, MOST_BINS))
    predicted, observed, low, high = calibration_bins(found.observed, found.predicted, found.weights, bins).T

    def draw(ax: Axes) -> None:
        limits = padded(0, max(predicted.max(), high.max()), 0.03)
        ax.plot(limits, limits, color=MUTED, linewidth=1)
        strokes(ax, predicted, low, predicted, high, color=BLUE, linewidth=1)
        ax.plot(predicted, observed, "o-", color=BLUE, markersize=5)
        ax.set(xlim=limits, ylim=limits, xlabel="Predicted probability", ylabel=f"Share that are {short(event, 18)}")

    caption = "Unseen rows, grouped by their prediction, with 95% intervals. True probabilities lie on the diagonal."
    alt = f"Observed share against predicted probability, in {len(predicted)} groups of rows."
    return Panel(draw).chart("Calibration curve", caption + sample_remark(result.summary.modelled), alt, HEIGHT)


def _confusion(result: Result[Any]) -> Table:
    cells, levels = _cells(result.assessment, _threshold(result)), result.family.levels
    frame = pd.DataFrame(cells.round(2), columns=[f"Predicted {level}" for level in levels])
    frame.insert(0, "Observed", levels)
    specificity, sensitivity = np.diag(cells) / cells.sum(axis=1)
    frame["Right"] = [f"{specificity:.0%}", f"{sensitivity:.0%}"]
    remark = (
        f"A row is predicted {levels[1]} when its probability is above {_threshold(result):g}. Sensitivity is then "
        f"{sensitivity:.0%} and "
        f"specificity {specificity:.0%}; a lower threshold trades the second for the first."
    )
    return Table(frame, "Confusion table, on unseen rows", remark=remark + sample_remark(result.summary.modelled))
