"""Degrees, AIC, stepwise search, ridge and the LASSO on tecator (T. Zhang, "Computer Lab 2", 2015)."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import modelsel as ms
from modelsel.assignments.write_up import WriteUp, read
from modelsel.report import BLUE, CHOSEN, GREY, TUNING, Chart, Paragraph, Section, Table, section_of

TITLE = "Model selection on the tecator data"
FILES = ["tecator.xlsx"]
SEED = 12345
AICS = {1: "1367.546088", 2: "1372.952468", 3: "1370.389936", 4: "1372.283656", 5: "1373.920266", 6: "1376.782219"}
# The write-up fits raw powers, which cost it these last digits.
LOST_DIGITS = {5: 1e-6, 6: 1e-4}


def reproduce(report: WriteUp, folder: Path | None) -> list[Section]:
    data = read(folder, "tecator.xlsx", "tecator")
    return [*_degrees(report, data), *_search(report, data), *_penalised(report, data), *_prediction(report, data)]


def _degrees(report: WriteUp, data: pd.DataFrame) -> list[Section]:
    sweep = partial(ms.degree_sweep, data, "Moisture ~ Protein", degrees="1-6")
    lab, today = (sweep(train_fraction=0.5, seed=SEED, rng=rng, sigma2="linear") for rng in ("r-3.5", "r"))
    best = report.check("Degree with the least validation MSE", "1", lab.degree)
    report.answer("Degree by validation error", "1", best, best, "The recipe is sound, though it rests on one split.")

    aic, ordinary = lab.table.set_index("degree")["aic_fixed"], sweep().table.set_index("degree")["aic"]
    sigma2 = report.check("σ² of the linear fit", "32.946843", lab.sigma2)
    computed = [
        report.check(f"AIC, degree {d}", text, aic[d], within=LOST_DIGITS.get(d, 0)) for d, text in AICS.items()
    ]
    report.check("AIC, degree 6, in a stable basis", "1376.782178", aic[6], reference=True)
    first = report.check("Degree with the least AIC", "1", aic.idxmin())
    report.check("Degree with the second least AIC", "3", aic.sort_values().index[1])
    for degree, printed in ((1, "1366.915"), (3, "1365.809")):
        report.check(f"Ordinary AIC on all rows, degree {degree}", printed, ordinary[degree], reference=True)
    other = today.table.set_index("degree")["aic_fixed"]
    report.check("Degree with the least AIC under R 3.6's sampler", "3", other.idxmin(), reference=True)
    report.answer(
        "Degree by AIC",
        "1",
        first,
        f"{ordinary.idxmin()}, narrowly ({ordinary.min():.3f} against {ordinary[1]:.3f})",
        f"AIC assumes a fit to the rows that it sums over; the lab fits half. Another split gives {other.idxmin()}.",
    )
    table = {"Degree": list(AICS), "As published": list(AICS.values()), "By the same recipe": computed}
    table["Ordinary AIC, all rows"] = [f"{value:.3f}" for value in ordinary]
    recipe = (
        f"The lab's AIC is n·log(2πσ²) + RSS/σ² + 2(degree + 2). Its coefficients come from the training half, RSS is "
        f"over all {lab.n} rows, and σ² = {sigma2} is RSS/n of the straight line."
    )
    scatter = Chart(partial(_scatter, data), "Moisture against Protein.", "A scatter plot of Moisture against Protein.")
    by_degree = Table(pd.DataFrame(table), "AIC by degree", marked_row=int(aic.argmin()))
    return [
        Section("Moisture and Protein", [scatter]),
        section_of(lab, "Degrees 1 to 6 on the lab's split", assess=False),
        Section("AIC with a fixed σ²", [Paragraph(recipe), by_degree]),
    ]


def _search(report: WriteUp, data: pd.DataFrame) -> list[Section]:
    both, backward = (ms.stepwise(data, "Fat", predictors="Channel*", direction=d) for d in ("both", "backward"))
    subset = ms.best_subset(data, "Fat", predictors="Channel*")
    report.check("Channels dropped by stepwise search", "37", (both.steps["action"] == "drop").sum())
    kept = report.check("Channels kept by stepwise search", "63", len(both.selected))
    score = report.check("Their AIC on stepAIC's scale", "95.5477", both.step_aic)
    report.check("Their AIC on AIC()'s scale", "707.6913", both.aic, reference=True)
    same = both.steps["term"].tolist() == backward.steps["term"].tolist()
    report.check("Backward search takes the same steps", "yes", "yes" if same else "no", reference=True)
    size = report.check("Channels in the best subset found", "53", len(subset.selected), reference=True)
    lower = report.check("The best subset's AIC on stepAIC's scale", "88.5486", subset.step_aic, reference=True)
    report.answer(
        "Channels by AIC",
        "63, AIC 95.5477",
        f"{kept}, AIC {score}",
        f"{size}, AIC {lower}, the best found",
        "Stepwise search stops at a local optimum.",
    )
    return [
        section_of(both, "Stepwise search for Fat", assess=False),
        section_of(subset, "A better subset", assess=False),
    ]


def _penalised(report: WriteUp, data: pd.DataFrame) -> list[Section]:
    columns = data.filter(regex="^(Channel|Fat)")
    scaled = ((columns - columns.mean()) / columns.std()).rename(columns={"Fat": "scaled Fat"})
    sampler, rows = ms.RSampler(SEED, rounding=True), len(data)
    sampler.sample(rows, rows // 2)  # the lab draws its folds from the stream that drew its split
    folds = sampler.sample(rows, rows) % 10
    ridge, glmnet = (fit(scaled, "scaled Fat", folds=folds, solver="glmnet") for fit in (ms.ridge, ms.lasso))
    report.check("Fewest channels on the ridge path", "100", ridge.table["nonzero"].min())

    # The glmnet of 2015 kept only the λs that every fold's own grid reached.
    assert glmnet.choice.glmnet_fold_ends is not None
    cut = glmnet.table[glmnet.lambdas >= glmnet.choice.glmnet_fold_ends.max()]
    point = cut.loc[cut["cv_mse"].idxmin()]
    report.check("Points on the 2015 curve", "58", len(cut), reference=True)
    value = report.check("λ by cross-validation, 2015 recipe", "0.00257", point["lambda"])
    count = report.check("Non-zero parameters there, intercept included", "14", point["nonzero"] + 1)
    report.check("λ by today's glmnet", "0.000842", glmnet.lambda_min, reference=True)
    report.check("Channels by today's glmnet", "22", len(glmnet.selected), reference=True)

    there, exact = (ms.lasso(scaled, "scaled Fat", folds=folds, lambdas=given) for given in (point["lambda"], None))
    names = ", ".join(name.removeprefix("Channel") for name in there.selected)
    report.check("Channels of the exact solution at that λ", "18, 41, 51, 99", names, reference=True)
    spread = float(columns["Fat"].std())
    report.check("λ at the real minimum", "3e-6", exact.lambda_min, reference=True)
    least = report.check("CV RMSE there, in Fat's units", "2.2", exact.tuning_rmse * spread, reference=True)
    early = report.check("CV RMSE at today's glmnet's λ", "3.4", glmnet.tuning_rmse * spread, reference=True)
    report.answer(
        "λ by cross-validation",
        "0.00257",
        value,
        f"{exact.lambda_min:.1e}, with CV RMSE {least}",
        f"The published λ is where the grid was cut. Today's glmnet stops at {glmnet.lambda_min:.3g}, "
        f"with CV RMSE {early}.",
    )
    report.answer(
        "Parameters at that λ",
        "14",
        count,
        f"{len(there.selected) + 1}: the intercept and channels {names}",
        "glmnet's iteration stopped before it reached the LASSO's solution.",
    )
    curves = Chart(
        partial(_curves, cut, glmnet.table, exact.table, spread),
        "Cross-validated error on the lab's folds. Both of glmnet's answers are the last point of a curve.",
        "The exact curve goes on falling long after glmnet's curves end.",
        (9.5, 3.8),
    )
    story = (
        f"The glmnet of 2015 kept only the λs that every fold's path reached: {len(cut)} points, of which the last, "
        f"λ = {value}, scored best. The exact solution there has {len(there.selected)} channels ({names}), where "
        f"glmnet's unfinished iteration has {point['nonzero']:.0f}. The exact curve goes on falling until "
        f"λ = {exact.lambda_min:.1e}."
    )
    units = (
        f"As in the lab, the channels and Fat are now standardised with scale(). In the next four sections λ, the "
        f"coefficients and the errors are in those units unless marked; an RMSE times {spread:.2f} is in Fat's own."
    )
    return [
        Section("Scaling for ridge and the LASSO", [Paragraph(units)]),
        section_of(ridge, "The ridge path, as glmnet gives it", assess=False),
        section_of(glmnet, "The LASSO path, as glmnet gives it", assess=False),
        Section("Where the published λ comes from", [Paragraph(story), curves]),
        section_of(exact, "The exact LASSO path", assess=False),
    ]


def _prediction(report: WriteUp, data: pd.DataFrame) -> list[Section]:
    comparison = ms.compare(data, "Fat", predictors="Channel*", methods="stepwise,ridge,lasso,spectral")
    copies = data.filter(regex="^(Channel|Fat)").duplicated().sum()
    report.check("Rows that are copies of others", "22", copies, reference=True)
    rmse = comparison.table.set_index("method")["rmse"]
    report.check("Prediction RMSE of stepwise search", "3", rmse["stepwise"], reference=True)
    report.answer(
        "Which model predicts best",
        "not asked",
        "not asked",
        f"{comparison.best}: RMSE {rmse.min():.2f}, against {rmse[['ridge', 'lasso']].min():.2f} for the better of "
        f"ridge and the LASSO, and {rmse['stepwise']:.2f} for stepwise search",
        "The lab's models are all straight lines in the raw channels, and Fat bends with the treated spectrum. "
        "These errors come from nested cross-validation; AIC is measured on the rows that chose the model.",
    )
    return [
        section_of(comparison, "Which model predicts best"),
    ]


def _scatter(data: pd.DataFrame, figure: Any) -> None:
    ax = figure.subplots()
    ax.plot(data["Protein"], data["Moisture"], "o", markersize=3.5, color=BLUE)
    ax.set(xlabel="Protein", ylabel="Moisture")


def _curves(cut: pd.DataFrame, glmnet: pd.DataFrame, exact: pd.DataFrame, spread: float, figure: Any) -> None:
    ax = figure.subplots()
    lines = (exact, "exact", CHOSEN, "-"), (glmnet, "glmnet today", GREY, "-"), (cut, "glmnet in 2015", TUNING, "--")
    for table, label, colour, style in lines:
        rmse = np.sqrt(table["cv_mse"]) * spread
        ax.plot(table["lambda"], rmse, style, color=colour, label=label)
        ax.plot(table["lambda"][rmse.idxmin()], rmse.min(), "o", color=colour)
    ax.set(xscale="log", xlabel="λ, with Fat scaled", ylabel="CV RMSE, in Fat's units", ylim=(0, None))
    ax.legend()
