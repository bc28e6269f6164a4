"""Time one Python tool on one case that peers.py wrote to a folder: contender.py TOOL TASK FOLDER"""

import json
import resource
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

# These tasks are the LASSO in that family.
FAMILIES = ("binomial", "poisson")


def with_modelsel(task, x, y, folds, lambdas):
    import modelsel as ms

    if task == "logistic":
        result = ms.stepwise(x, y, family="binomial")
        return lambda: [[result.table["deviance"].iloc[-1]]]
    if task in ("stepwise", "subset"):
        result = (ms.stepwise if task == "stepwise" else ms.best_subset)(x, y)
        assert task == "stepwise" or result.proven
        return lambda: [[result.rss if task == "stepwise" else result.table["rss"].sum()]]
    if task in ("multinomial", "cox"):
        table = pd.DataFrame(x).add_prefix("x").assign(y=np.abs(y), **({"ended": y > 0} if task == "cox" else {}))
        result = ms.lasso(table, "y", folds=folds, family=task, status="ended" if task == "cox" else None)
        return lambda: [[result.lambda_]]
    if task in FAMILIES:
        result = ms.lasso(x, y, folds=folds, family=task)
        return lambda: np.column_stack([result.lambdas, np.roll(result.path, -1, axis=1)])
    result = getattr(ms, task)(x, y, folds=folds, lambdas=lambdas)
    return lambda: np.column_stack([result.lambdas, result.path.iloc[:, 1:]])


def with_sklearn(task, x, y, folds, lambdas):
    from sklearn.linear_model import LassoCV, RidgeCV
    from sklearn.model_selection import PredefinedSplit

    spread = x.std(axis=0)
    scaled, splits = (x - x.mean(axis=0)) / spread, PredefinedSplit(folds)
    if task == "ridge":  # with its default of three λs
        fit = RidgeCV(cv=splits, scoring="neg_mean_squared_error").fit(scaled, y)
        return lambda: [[fit.alpha_ / len(y), *fit.coef_ / spread]]
    fit = LassoCV(cv=splits, n_jobs=2, **({} if lambdas is None else {"alphas": lambdas})).fit(scaled, y)
    return lambda: [[fit.alpha_, *fit.coef_ / spread]]


def with_adelie(task, x, y, folds, lambdas, depth=0.1):
    import adelie

    spread = x.std(axis=0)
    scaled = np.asfortranarray((x - x.mean(axis=0)) / spread)
    response = getattr(adelie.glm, task if task in FAMILIES else "gaussian")(y)
    options = {"n_threads": 2, "progress_bar": False}
    # It takes a number of folds, not the folds themselves.
    curve = adelie.cv_grpnet(scaled, response, n_folds=10, seed=0, min_ratio=depth, **options)
    state = curve.fit(scaled, response, **options)
    stopped_short = curve.best_idx == len(curve.lmdas) - 1

    def answer():
        print("its best lambda is its grid's end" * int(stopped_short))
        slopes = state.betas.toarray() / spread
        intercepts = [state.intercepts - slopes @ x.mean(axis=0)] if task in FAMILIES else []
        return np.column_stack([state.lmdas, slopes, *intercepts])

    return answer


def with_adelie_deep(*case):
    """Its default grid covers one decade; this covers two."""
    return with_adelie(*case, depth=0.01)


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def main(tool, task, folder):
    warnings.simplefilter("ignore")
    contender, rng = globals()[f"with_{tool}"], np.random.default_rng(0)
    y = rng.integers(2, size=200).astype(float) if task in (*FAMILIES, "logistic") else rng.normal(size=200)
    y = rng.integers(3, size=200).astype(float) if task == "multinomial" else y
    contender(task, rng.normal(size=(200, 20)), y, np.arange(200) % 10, None)
    libraries = peak_mb()
    y, folds, lambdas = (np.fromfile(folder / name) for name in ("y", "folds", "lambdas"))
    x = np.fromfile(folder / "x").reshape(len(y), -1)
    times, peak = [], None
    while len(times) < 7 and sum(times) < 10:
        answer, start = None, time.perf_counter()
        answer = contender(task, x, y, folds.astype(int), lambdas if len(lambdas) else None)
        times.append(time.perf_counter() - start)
        peak = peak or peak_mb()
    np.asarray(answer(), dtype=float).tofile(folder / "answer")
    print(json.dumps({"times": times, "libraries_mb": libraries, "peak_mb": peak}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
