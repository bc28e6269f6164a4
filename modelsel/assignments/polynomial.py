"""The polynomial exercise: degrees 1 to 4, then ridge on the raw powers of degree 4."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import modelsel as ms
from modelsel.assignments.write_up import NOT_REDONE, WriteUp, read
from modelsel.errors import InputError
from modelsel.report import CHOSEN, GREY, SERIES, TEST, TRAIN, TUNING, Chart, Note, Paragraph, Section, Table
from modelsel.report.blocks import Block

TITLE = "Polynomial regression and ridge"
COURSE_FILES = ["xtr.dat", "ytr.dat", "xte.dat", "yte.dat"]
FILES = [*COURSE_FILES, *(f"hw1{name}" for name in COURSE_FILES), "polynomial-train.csv"]

DEGREE_COLUMNS = ["Train MSE, 39 rows", "Test MSE, 19 rows", "Train MSE, 40 rows", "Test MSE, 20 rows"]
DEGREE_FIGURES = {
    1: ("2.143112", "9.973294", "2.287073", "9.427358"),
    2: ("1.984760", "12.163477", "2.105887", "11.730392"),
    3: ("0.885026", "2.715822", "0.894172", "2.483334"),
    4: ("0.883361", "3.054860", "0.889777", "3.011983"),
}
RIDGE_COLUMNS = ["Flawed train error", "Flawed test error", "Train MSE", "Test MSE", "CV MSE"]
RIDGE_FIGURES = {
    0.01: ("424.7305", "313.1591", "0.890732", "2.569305", "1.141684"),
    0.05: ("430.0739", "318.5025", "0.954321", "1.847946", "1.243538"),
    0.1: ("436.7531", "325.1818", "1.015720", "1.639095", "1.332339"),
    0.5: ("490.1873", "378.6159", "1.218538", "1.917931", "1.607542"),
    1: ("556.9799", "445.4086", "1.408533", "2.765188", "1.865605"),
    100: ("13781.93", "13670.36", "4.185040", "8.187354", "4.558933"),
    1e6: ("1.335857e8", "1.335856e8", "17.814815", "29.729644", "20.229031"),
}
QUARTIC = "y ~ x + I(x^2) + I(x^3) + I(x^4)"


def reproduce(report: WriteUp, folder: Path | None) -> list[Section]:
    train = read(folder, "polynomial-train.csv", "polynomial")
    whole, test = _course_tables(folder), None
    if whole is not None:
        if len(whole[0]) != len(train) + 1:
            raise InputError(f"The course's training files have {len(train) + 1} rows, and these {len(whole[0])}.")
        # The write-up reads each file's first value as a header.
        train, test = whole[0][1:].assign(fold=train["fold"].to_numpy()), whole[1][1:]
    shown = ms.load_dataset("polynomial-test") if test is None else test
    remarks = [
        Note(
            "Only the six test rows that the write-up prints are drawn. So few rows choose nothing here. For "
            "the rest, run: modelsel reproduce polynomial --data DIR"
        )
    ]
    data = Section("The data", [*remarks * (test is None), *_scatters(train, shown)])
    return [data, _degrees(report, train, test, shown, whole), _ridge(report, train, test, shown)]


def _course_tables(folder: Path | None) -> tuple[pd.DataFrame, pd.DataFrame] | None:
    if folder is None:
        return None
    found = {name: path for name in COURSE_FILES for path in (folder / f"hw1{name}", folder / name) if path.is_file()}
    if not found:
        return None
    if missing := [name for name in COURSE_FILES if name not in found]:
        raise InputError(f"--data {folder} lacks {', '.join(missing)}.")
    train, test = (ms.read_table(found[f"x{part}.dat"], found[f"y{part}.dat"]) for part in ("tr", "te"))
    if train.shape[1] != 2 or test.shape[1] != 2:
        raise InputError("Each of the course's four files should hold one column.")
    return train.set_axis(["x", "y"], axis=1), test.set_axis(["x", "y"], axis=1)


def _check_table(report: WriteUp, key: str, figures: dict[Any, Any], computed: dict[str, Any]) -> pd.DataFrame:
    """Check a printed table against computed columns, of which those that need data are None."""
    rows = []
    for label, printed_row in figures.items():
        row = {key: f"{label:g}"}
        for (column, values), printed in zip(computed.items(), printed_row, strict=True):
            flawed = column.startswith("Flawed")
            row[f"{column}: printed"] = printed
            row[column] = report.check(
                f"{column}, {key} {label:g}",
                printed,
                None if values is None else values[label],
                within=1e-6 * float(printed) * flawed,
                reference=not flawed and (key == "λ" or (label != 1 and column in DEGREE_COLUMNS[2:])),
            ).shown
        rows.append(row)
    return pd.DataFrame(rows)


def _degrees(report: WriteUp, train: pd.DataFrame, test: Any, shown: pd.DataFrame, whole: Any) -> Section:
    sweep = ms.degree_sweep(train, "y ~ x", degrees="1-4", fold_column="fold", test=test)
    errors = sweep.table.set_index("degree")
    columns, right = [errors["train_mse"], None, None, None], f"{errors['cv_mse'].idxmin()}, by cross-validation"
    if whole is not None:
        every = ms.degree_sweep(whole[0], "y ~ x", degrees="1-4", test=whole[1]).table.set_index("degree")
        columns[1:] = errors["validation_mse"], every["train_mse"], every["validation_mse"]
        right = f"{every['validation_mse'].idxmin()}, on all rows"
    table = _check_table(report, "degree", DEGREE_FIGURES, dict(zip(DEGREE_COLUMNS, columns, strict=True)))
    best = report.check("Best degree on the test rows", "3", None if test is None else sweep.degree)
    why = "The write-up reads each file's first value as a header, and so loses a row of each set."
    report.answer("Best degree", "3", best, right, why)
    blocks: list[Block] = [
        Paragraph(sweep.headline),
        *_degree_charts(sweep, train, shown),
        Table(table.iloc[:, :5], "Errors on the rows that the write-up reads", marked_row=sweep.chosen),
        Table(table.iloc[:, [0, 5, 6, 7, 8]], "Errors on all rows", marked_row=sweep.chosen),
    ]
    return Section("Degrees 1 to 4", blocks)


def flawed_error(least_squares: Any, rows: pd.DataFrame) -> pd.Series:
    """The write-up's "error": ½(Σ|residual|)² + (λ/2)·Σw² at the least-squares weights, leaving out x⁴'s."""
    lambdas, weights = np.array(list(RIDGE_FIGURES)), least_squares.coefficients.to_numpy()[:-1]
    residuals = np.abs(rows["y"] - least_squares.predict(rows)).sum()
    return pd.Series(residuals**2 / 2 + lambdas / 2 * (weights @ weights), lambdas)


def _ridge(report: WriteUp, train: pd.DataFrame, test: Any, shown: pd.DataFrame) -> Section:
    ridge = partial(ms.ridge, response=QUARTIC, lambdas=list(RIDGE_FIGURES), scale="sum", standardize=False)
    result, least_squares = ridge(train, fold_column="fold", test=test), ms.degree_sweep(train, "y ~ x", degrees=4)
    errors = result.table.set_index("lambda").sort_index()
    flawed = [None if rows is None else flawed_error(least_squares, rows) for rows in (train, test)]
    columns = [*flawed, errors["train_mse"], errors.get("test_mse"), errors["cv_mse"]]
    table = _check_table(report, "λ", RIDGE_FIGURES, dict(zip(RIDGE_COLUMNS, columns, strict=True)))

    def best(values: Any) -> float | None:
        return None if values is None else float(values.idxmin())

    why = "The write-up never refits, so its error can only rise with λ."
    for label, wrong, right, printed in (("training", 0, 2, "0.01"), ("test", 1, 3, "0.10")):
        recomputed = report.check(f"Best λ by the flawed {label} error", "0.01", best(columns[wrong]))
        answer = report.check(f"Best λ by {label} MSE", printed, best(columns[right]), reference=True)
        said = f"{printed} by the reference figures" if answer.computed is None else answer
        report.answer(f"Best λ on the {label} rows", "0.01", recomputed, said, why)
    chosen = report.check("Best λ by five-fold cross-validation", "0.01", best(errors["cv_mse"]))
    report.answer("Best λ by cross-validation", "0.01", NOT_REDONE, chosen, "Its cross-validation has the same flaws.")
    right_errors, least = table[["λ", *RIDGE_COLUMNS[2:]]], int(errors["cv_mse"].argmin())
    blocks: list[Block] = [
        Paragraph("Ridge minimises RSS + λ‖w‖² on the raw powers, with the bias free and nothing standardised."),
        Note(
            "The published errors are ½(Σ|residual|)² + (λ/2)·Σw² at the least-squares weights. Nothing is "
            "refitted; R's norm() defaults to the 1-norm; and the weight left out of the sum is x⁴'s, not the bias."
        ),
        Table(table.iloc[:, :5], "The write-up's errors, and the same formula recomputed"),
        Table(right_errors, "The right errors, with ridge refitted at each λ", marked_row=least),
        *_ridge_charts(result, errors, None if test is None else ridge(test), shown),
        Table(result.path.sort_index().reset_index().rename(columns={"lambda": "λ"}), "The weights at each λ"),
    ]
    return Section("Ridge on the powers of degree 4", blocks, [result])


def _points(sets: dict[str, pd.DataFrame], figure: Any, curve: pd.Series | None = None) -> None:
    ax = figure.subplots()
    for label, rows in sets.items():
        marker, colour = ("o", TRAIN) if label == "training" else ("^", TEST)
        ax.plot(rows["x"], rows["y"], marker, markersize=4.5, color=colour, label=label)
    ax.set(xlabel="x", ylabel="y")
    if curve is not None:
        ax.plot(curve.index, curve, color=CHOSEN, label="fit")
        ax.legend()


def _span(*sets: pd.DataFrame) -> Any:
    x = pd.concat(sets)["x"]
    return np.linspace(x.min(), x.max(), 200)


def _scatters(train: pd.DataFrame, test: pd.DataFrame) -> list[Chart]:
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


def _degree_charts(sweep: Any, train: pd.DataFrame, test: pd.DataFrame) -> list[Chart]:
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


def _ridge_charts(result: Any, errors: pd.DataFrame, on_test: Any, test: pd.DataFrame) -> list[Chart]:
    by_log = errors.filter(["train_mse", "test_mse"]).set_axis(np.log10(errors.index))
    x = _span(test)
    curve = result.predict(pd.DataFrame({"x": x})).set_axis(x)
    fits = {"training": result} | ({} if on_test is None else {"test": on_test})
    folds = partial(_folds, result.fold_errors.sort_index(), errors["cv_mse"])
    chosen = f"The chosen curve, λ = {result.lambda_:g}, over the test rows."
    weights = (
        Chart(partial(_weights, fit.path), f"Every weight, fitted on the {label} rows.", "Five weights against λ.")
        for label, fit in fits.items()
    )
    return [
        Chart(partial(_errors, by_log, "log10 λ"), "Error against λ; each least value is ringed.", "Errors by λ."),
        *weights,
        Chart(folds, "Five-fold cross-validation.", "Each fold's error, and the average."),
        Chart(partial(_points, {"test": test}, curve=curve), chosen, "The ridge fit over the test rows."),
    ]
