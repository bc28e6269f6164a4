"""Everyday tables: the recommended model beside boosting, and what a person waits for beside one cv.glmnet.

    python benchmarks/everyday.py --tables FOLDER [--only PART ...]

FOLDER holds CSV files, each with a response `y` and a column `fold`. Needs GNU time, R with glmnet, lightgbm and
catboost.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import machine, run, synthetic

import modelsel as ms

REPORT = [sys.executable, "-m", "modelsel", "report"]
CV_GLMNET = """suppressMessages(library(glmnet))
d <- read.csv(commandArgs(TRUE), stringsAsFactors = TRUE); d$fold <- NULL
for (k in names(d)) if (is.numeric(d[[k]])) d[[k]][is.na(d[[k]])] <- mean(d[[k]], na.rm = TRUE)
x <- model.matrix(y ~ ., d)[, -1]; family <- if (length(unique(d$y)) == 2) "binomial" else "gaussian"
cat(median(replicate(if (length(x) > 2e6) 1 else 3, system.time(cv.glmnet(x, d$y, family = family))[["elapsed"]])))"""


def cv_glmnet(path: Path) -> float:
    return float(subprocess.run(["Rscript", "-e", CV_GLMNET, str(path)], check=True, capture_output=True).stdout)


def boosted(path: Path, is_binary: bool) -> float:
    """The better of LightGBM, as the mean of four fits that stop early, and CatBoost with 500 trees."""
    import catboost
    import lightgbm

    x = pd.read_csv(path)
    y, folds, texts = x.pop("y"), x.pop("fold"), x.select_dtypes(exclude="number").columns.tolist()
    y = (y == max(y)).to_numpy(float) if is_binary else y.to_numpy(float)
    x = x.assign(**{name: x[name].fillna("").astype(str).astype("category") for name in texts})
    predicted, settings = np.zeros((2, len(y))), {"num_leaves": 12, "learning_rate": 0.05, "verbose": -1}
    settings["objective"] = "binary" if is_binary else "l2"
    for fold in folds.unique():
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        for watched in np.array_split(np.random.default_rng(0).permutation(train), 4):
            sets = [lightgbm.Dataset(x.iloc[rows], y[rows]) for rows in (np.setdiff1d(train, watched), watched)]
            trees = lightgbm.train(
                settings, sets[0], 3000, sets[1:], callbacks=[lightgbm.early_stopping(50, verbose=False)]
            )
            predicted[0, test] += trees.predict(x.iloc[test]) / 4
        kind = catboost.CatBoostClassifier if is_binary else catboost.CatBoostRegressor
        trees = kind(iterations=500, cat_features=texts, verbose=0, allow_writing_files=False).fit(
            x.iloc[train], y[train]
        )
        predicted[1, test] = trees.predict_proba(x.iloc[test])[:, 1] if is_binary else trees.predict(x.iloc[test])
    if is_binary:
        return -np.log(np.where(y > 0, predicted, 1 - predicted)).mean(axis=1).min()
    return np.sqrt(np.mean((predicted - y) ** 2, axis=1)).min()


def accuracy(options: argparse.Namespace, _: Path) -> None:
    known, ratios = {} if options.peers is None else pd.read_csv(options.peers, index_col=0).iloc[:, 0], []
    for path in sorted(options.tables.glob("*.csv")):
        found = ms.compare(path, "y", fold_column="fold")
        ours, theirs = found.assessment.score, known.get(path.stem) or boosted(path, bool(found.family.levels))
        ratios.append(ours / theirs)
        print(f"{path.stem:12}{found.recommended:14}{ours:10.4g}{theirs:10.4g}{ratios[-1]:7.3f}", flush=True)
    print(f"Geometric mean {statistics.geometric_mean(ratios):.3f}; worst {max(ratios):.3f}")


def reports(options: argparse.Namespace, folder: Path) -> None:
    for path in (options.tables / f"{name}.csv" for name in ("loans", "churn", "hotel", "ames")):
        ours = run([*REPORT, str(path), "-y", "y", "--exclude", "fold"], cwd=folder).seconds
        print(
            f"report, {path.stem:8}{ours:6.1f} s; cv.glmnet {(theirs := cv_glmnet(path)):.2f} s; {ours / theirs:.1f} "
            "times",
            flush=True,
        )


def with_factors(rows: int, gaps: float) -> pd.DataFrame:
    """24 numbers and 6 factors, and a yes/no response with a curve and a pair."""
    rng, x = np.random.default_rng(0), synthetic(rows, 24, 0.5)[0]
    levels = rng.integers(4, size=(rows, 6))
    eta = x[:, 0] - x[:, 3] + np.sin(2 * x[:, 6]) + x[:, 9] * x[:, 12] / 2 + (levels[:, :2] - 1.5).sum(axis=1) / 2
    x[:, :3][rng.random((rows, 3)) < gaps] = np.nan
    factors = pd.DataFrame(np.array(list("abcd"))[levels]).add_prefix("f")
    return pd.DataFrame(x).add_prefix("x").join(factors).assign(y=(rng.logistic(eta) > 0) * 1)


def logistic(_: argparse.Namespace, folder: Path) -> None:
    x = synthetic(50_000, 100, 0.5)[0]
    y = np.random.default_rng(1).logistic(x[:, ::5] @ (0.5 * (-1.0) ** np.arange(20))) > 0
    for table in (with_factors(4000, 0.05), pd.DataFrame(x).add_prefix("x").assign(y=y * 1)):
        table.to_csv(path := folder / "table.csv", index=False)
        times = []
        for _ in range(3):
            start = time.perf_counter()
            ms.lasso(table, "y")
            times.append(time.perf_counter() - start)
        ours, theirs = statistics.median(times), cv_glmnet(path)
        print(
            f"Logistic LASSO, {len(table):,} rows: {ours:.2f} s; cv.glmnet {theirs:.2f} s; {theirs / ours:.1f} times "
            "as fast",
            flush=True,
        )


def growth(_: argparse.Namespace, folder: Path) -> None:
    for rows in (10_000, 100_000):
        with_factors(rows, 0).to_csv(path := folder / "table.csv", index=False)
        found = run([*REPORT, str(path), "-y", "y"], cwd=folder)
        print(f"report, {rows:,} rows: {found.seconds:.1f} s, {found.peak_mb:.0f} MB", flush=True)


def first_run(options: argparse.Namespace, folder: Path) -> None:
    for arguments in (
        ["longley", "-y", "Employed"],
        [str(options.tables / "juice.csv"), "-y", "y", "--methods", "lasso"],
    ):
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (
                run([*REPORT, *arguments], cwd=folder, env=os.environ | {"NUMBA_CACHE_DIR": cache}).seconds
                for _ in "12"
            )
        print(f"report, {Path(arguments[0]).stem}: {cold:.1f} s at first, and then {warm:.1f} s", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, reports, logistic, growth, first_run)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tables", type=lambda text: Path(text).resolve(), required=True, metavar="FOLDER")
    parser.add_argument("--peers", type=Path, metavar="CSV", help="each table's name and boosting's score, if known")
    parser.add_argument("--only", nargs="+", choices=parts, default=[*parts], help="the parts to run")
    options = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        for name in options.only:
            parts[name](options, Path(folder))


if __name__ == "__main__":
    main()
