"""Do 90% prediction intervals cover fresh rows, how many ordinary rows get a note, and does a small holdout's
interval cover the RMSE?"""

import logging

import numpy as np
import pandas as pd
from measuring import synthetic

import modelsel as ms

FRESH_ROWS = 3_000


def noisy(kind: str, signal: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    normal, size = rng.normal(size=len(signal)), np.exp(0.5 * signal)
    return {
        "normal": signal + normal,
        "skewed": signal + rng.exponential(size=len(signal)),
        "growing": 4 + signal + np.maximum(4 + signal, 0.2) * 0.2 * normal,
        "log-normal": size * np.exp(0.4 * normal),
        "counts": rng.poisson(20 * size * rng.gamma(5, 1 / 5, len(signal))),
    }[kind]


# The noise, the rows and columns, the method, and its keywords.
CASES = [
    ("normal", 200, 10, "lasso", {}),
    ("normal", 60, 30, "stepwise", {}),
    ("skewed", 200, 10, "lasso", {}),
    ("growing", 200, 10, "ridge", {}),
    ("growing", 1000, 10, "stepwise", {}),
    ("log-normal", 200, 10, "lasso", {}),
    ("log-normal", 200, 10, "additive", {}),
    ("counts", 200, 5, "stepwise", {"family": "negbin"}),
]


def trial(kind: str, rows: int, columns: int, method: str, keywords: dict, seed: int) -> dict:
    rng = np.random.default_rng([seed, 1])
    x = synthetic(rows + FRESH_ROWS, columns, 0.5, seed, 3)[0]
    y = noisy(kind, x[:, 0] + x[:, -1], rng)
    found = getattr(ms, method)(x[:rows], y[:rows], seed=seed, **keywords).predict_interval(x[rows:], 0.9)
    covered = (found["lower"] <= y[rows:]) & (y[rows:] <= found["upper"])
    thirds = covered.groupby(pd.qcut(found["prediction"].rank(method="first"), 3, ["low", "middle", "high"])).mean()
    return {"all": covered.mean(), **thirds, "noted": (found["note"] != "").mean()}


def holdout_coverage(held_out: int, trials: int) -> float:
    covered = []
    for seed in range(trials):
        x, y = synthetic(100 + held_out + FRESH_ROWS, 5, 0.5, seed, 3)
        result = ms.stepwise(x[:100], y[:100], test=(x[100 : 100 + held_out], y[100 : 100 + held_out]))
        low, high = result.assessment.interval
        covered.append(low <= np.sqrt(np.mean((y[-FRESH_ROWS:] - result.predict(x[-FRESH_ROWS:])) ** 2)) <= high)
    return float(np.mean(covered))


def main(trials: int) -> None:
    logging.getLogger("modelsel").setLevel(logging.ERROR)
    means = {
        "{}, {} x {}, {}".format(*case): pd.DataFrame([trial(*case, seed) for seed in range(trials)]).mean()
        for case in CASES
    }
    print(f"90% intervals, over {trials} data sets: coverage of all fresh rows and of each third of the predictions")
    print(pd.DataFrame(means).T.round(3).to_string())
    for held_out in (5, 10, 30):
        print(
            f"The RMSE's 95% interval from {held_out} held-out rows covers {holdout_coverage(held_out, 5 * trials):.1%}"
        )
