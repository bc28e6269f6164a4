"""The plots that the polynomial exercise asks for."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from modelsel.report import CHOSEN, GREY, SERIES, TEST, TRAIN, TUNING, Chart


def _points(sets: dict[str, pd.DataFrame], figure: Any, curve: pd.Series | None = None) -> None:
    ax = figure.subplots()
    for label, rows in sets.items():
        marker, colour = ("o", TRAIN) if label == "training" else ("^", TEST)
        ax.plot(rows["x"], rows["y"], marker, markersize=4.5, color=colour, label=label)
    if curve is not None:
        ax.plot(curve.index, curve, color=CHOSEN, label="fit")
    ax.set(xlabel="x", ylabel="y")
    if curve is not None:
        ax.legend()


def _span(*sets: pd.DataFrame) -> Any:
    x = pd.concat(sets)["x"]
    return np.linspace(x.min(), x.max(), 200)


def scatters(train: pd.DataFrame, test: pd.DataFrame) -> list[Chart]:
    return [
        Chart(partial(_points, {label: rows}), f"The {len(rows)} {label} rows.", f"y against x in the {label} rows.")
        for label, rows in (("training", train), ("test", test))
    ]


def _errors(errors: pd.DataFrame, label: str, figure: Any) -> None:
    ax = figure.subplots()
    lines = {"train_mse": ("training", TRAIN), "test_mse": ("test", TEST), "cv_mse": ("cross-validated", TUNING)}
    for column, values in errors.dropna(axis=1).items():
        name, colour = lines[str(column)]
        ax.plot(values.index, values, "o-", markersize=4, color=colour, label=name)
        ax.plot(values.idxmin(), values.min(), "o", markersize=11, markerfacecolor="none", color=colour)
    ax.set(xlabel=label, ylabel="Mean squared error", **({"xticks": errors.index} if label == "Degree" else {}))
    ax.legend()


def degree_charts(sweep: Any, train: pd.DataFrame, test: pd.DataFrame) -> list[Chart]:
    both = {"training": train, "test": test}
    charts = [
        Chart(partial(_points, both, curve=curve), f"Degree {degree} over both sets.", f"The fit of degree {degree}.")
        for degree, curve in sweep.curves(_span(train, test)).items()
    ]
    errors = sweep.table.set_index("degree").rename(columns={"validation_mse": "test_mse"})
    draw = partial(_errors, errors[["train_mse", "test_mse", "cv_mse"]], "Degree")
    return [*charts, Chart(draw, "Error against degree; each least value is ringed.", "Errors by degree.")]


def _weights(path: pd.DataFrame, figure: Any) -> None:
    ax = figure.subplots()
    for (name, values), colour, marker in zip(path.items(), SERIES, "os^Dx", strict=False):
        ax.plot(np.log10(path.index), values, marker=marker, markersize=4.5, color=colour, label=name)
    ax.set(xlabel="log10 λ", ylabel="Weight")
    ax.legend(ncols=2)


def _folds(fold_errors: pd.DataFrame, average: pd.Series, figure: Any) -> None:
    ax = figure.subplots()
    x = np.log10(average.index)
    ax.plot(x, fold_errors, "-", linewidth=1, color=GREY)[0].set_label("each fold")
    ax.plot(x, average, "o-", color=TUNING, label="average")
    ax.plot(np.log10(average.idxmin()), average.min(), "o", markersize=9, color=CHOSEN, label="chosen")
    ax.set(xlabel="log10 λ", ylabel="Mean squared error", yscale="log")
    ax.legend()


def ridge_charts(result: Any, errors: pd.DataFrame, on_test: Any, test: pd.DataFrame) -> list[Chart]:
    by_log = errors.filter(["train_mse", "test_mse"]).set_axis(np.log10(errors.index))
    x = _span(test)
    curve = result.predict(pd.DataFrame({"x": x})).set_axis(x)
    fits = {"training": result} | ({} if on_test is None else {"test": on_test})
    return [
        Chart(partial(_errors, by_log, "log10 λ"), "Error against λ; each least value is ringed.", "Errors by λ."),
        *(
            Chart(partial(_weights, fit.path), f"Every weight, fitted on the {label} rows.", "Five weights against λ.")
            for label, fit in fits.items()
        ),
        Chart(
            partial(_folds, result.fold_errors.sort_index(), errors["cv_mse"]),
            "Five-fold cross-validation.",
            "Each fold's error, and the average.",
        ),
        Chart(
            partial(_points, {"test": test}, curve=curve),
            f"The chosen curve, λ = {result.lambda_:g}, over the test rows.",
            "The ridge fit over the test rows.",
        ),
    ]
