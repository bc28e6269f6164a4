"""The cross-validation curve that λ, degree and component searches share, and the headings of their tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from modelsel.numerics.arrays import Floats
from modelsel.report.axes import Axes, curves, padded, plain_log_ticks, short, spaced, strokes
from modelsel.report.palette import TEST, TRAIN, TUNING
from modelsel.study import Curve

MOST_FOLDS = 30
MOST_POINTS = 300
HEADINGS = {
    "lambda": "λ",
    "nonzero": "Non-zero",
    "df": "Degrees of freedom",
    "degree": "Degree",
    "components": "Components",
    "cv_mse": "Tuning MSE (CV)",
    "cv_deviance": "Tuning deviance (CV)",
    "train_deviance": "Training deviance",
    "test_deviance": "Held-out deviance",
    "cv_se": "Its standard error",
    "train_mse": "Training MSE",
    "test_mse": "Held-out MSE",
    "validation_mse": "Validation MSE",
    "validation_deviance": "Validation deviance",
    "aic": "AIC",
    "aicc": "AICc",
    "bic": "BIC",
    "aic_fixed": "AIC, fixed σ²",
}
_LOOKS = {
    "train": ("Training", TRAIN, "--"),
    "test": ("Held-out rows", TEST, "-"),
    "validation": ("Validation", TEST, "-"),
}
OTHER_ERRORS = {f"{rows}_{misfit}": look for rows, look in _LOOKS.items() for misfit in ("mse", "deviance")}
TUNING_REMARK = "A score that chose the model flatters it, and is not its prediction error."


def headed(table: pd.DataFrame) -> pd.DataFrame:
    return table.dropna(axis="columns", how="all").rename(columns=HEADINGS)


def curve_caption(curve: Curve, scheme: str) -> str:
    folds = len(curve.fold_errors)
    faint = "the single folds" if folds <= MOST_FOLDS else f"{MOST_FOLDS} of the {folds:,} folds"
    behind = f" Faint lines are {faint}." if folds > 1 and len(curve.errors) > 1 else ""
    return f"The tuning score is from {scheme}, with bars of one standard error.{behind} {TUNING_REMARK}"


def error_scale(table: Mapping[str, Floats]) -> tuple[str, float]:
    """The name under which a table's errors are shown, and the power of them that is."""
    return ("mean deviance", 1.0) if "train_deviance" in table else ("RMSE", 0.5)


def draw_errors(ax: Axes, x: Floats, curve: Curve, table: Mapping[str, Floats], response: str, chosen: int) -> None:
    """Errors against `x`, on a scale that keeps the neighbourhood of the minimum readable."""
    points = spaced(len(x), MOST_POINTS, [chosen, curve.lowest])
    name, power = error_scale(table)
    errors = curve.errors**power
    if len(curve.fold_errors) > 1:
        folds = curve.fold_errors[spaced(len(curve.fold_errors), MOST_FOLDS)]
        coarse = spaced(len(x), MOST_POINTS // 3)
        curves(ax, x[coarse], folds[:, coarse] ** power, alpha=0.45)
    bars = spaced(len(x), 36)
    low, high = np.maximum(curve.errors - curve.se, 0) ** power, (curve.errors + curve.se) ** power
    strokes(ax, x[bars], low[bars], x[bars], high[bars], color=TUNING, linewidth=0.9)
    marker = "o" if len(x) <= 25 else None
    ax.plot(x[points], errors[points], color=TUNING, linewidth=2, marker=marker, label="Tuning (CV)", zorder=3)
    others = {key: np.asarray(table[key]) ** power for key in OTHER_ERRORS if key in table}
    others = {key: values for key, values in others.items() if np.isfinite(values).any()}
    for key, values in others.items():
        label, colour, dashes = OTHER_ERRORS[key]
        ax.plot(x[points], values[points], dashes, color=colour, linewidth=1.3, marker=marker, ms=3, label=label)
    # Overfitted candidates can err a million times more than the best, and are let run off the top.
    needed = max(errors[0], high[chosen], *(values[[0, chosen]].max() for values in others.values()))
    top = min(max(high.max(), needed), 2 * needed)
    least = min(low.min(), *(values.min() for values in others.values()))
    if 1e-6 * top < errors.min() < top / 4.5:
        ax.set_yscale("log")
        ax.set_ylim(max(0.8 * least, errors.min() / 3), 1.3 * top)
        plain_log_ticks(ax.yaxis)
    else:
        bottom, top = padded(least, top, 0.14)
        ax.set_ylim(max(bottom, 0), top)
    scale = " (log scale)" if ax.get_yscale() == "log" else ""
    ax.set_ylabel(f"{name[0].upper()}{name[1:]} of {short(response, 18)}{scale}")
