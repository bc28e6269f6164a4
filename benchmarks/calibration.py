"""Is `compare` honest? Set its RMSEs, log losses and intervals against errors on 20,000 fresh rows.

    python benchmarks/calibration.py [DATA SETS PER CASE] [--only PART ...]

The fresh error is that of the model refitted on all rows. Each interval has two possible targets: that model's own
error, and the method's error averaged over data sets, which is what cross-validation estimates. The other parts
are in recommending.py, predicting.py and effects.py.
"""

import argparse
from itertools import combinations

import effects
import numpy as np
import pandas as pd
import predicting
import recommending
from measuring import synthetic
from scipy.special import expit, xlogy

import modelsel as ms

METHODS = ["ols", "stepwise", "ridge", "lasso", "pls"]
CASES = {
    "sparse, 100 x 30": (100, 30, 0.5, 3),
    "dense, 100 x 30": (100, 30, 0.5, 20),
    "collinear, 300 x 50": (300, 50, 0.9, 20),
}
FRESH_ROWS = 20_000
# Rows, columns, the number of coefficients of ±0.7, and the intercept.
LOGISTIC_CASES = {
    "balanced, 200 x 10": (200, 10, 3, 0.0),
    "dense, 400 x 20": (400, 20, 12, 0.0),
    "rare events, 600 x 10": (600, 10, 3, -3.0),
}


def trial(rows: int, columns: int, rho: float, signals: int, seed: int) -> list[dict]:
    x, y = synthetic(rows + FRESH_ROWS, columns, rho, seed, signals)
    comparison = ms.compare(x[:rows], y[:rows], methods=METHODS, seed=seed)
    found = comparison.assessments
    fresh = {name: np.sqrt(np.mean((y[rows:] - comparison.result(name).predict(x[rows:])) ** 2)) for name in METHODS}
    estimates = {name: (found[name].rmse, *found[name].interval, fresh[name]) for name in METHODS}
    for first, second in combinations(METHODS, 2):
        estimates[f"{first} - {second}"] = (*found[first].difference_from(found[second]), fresh[first] - fresh[second])
    return [
        dict(zip(["what", "reported", "low", "high", "fresh"], [what, *v], strict=True))
        for what, v in estimates.items()
    ]


def logistic_trial(rows: int, columns: int, signals: int, intercept: float, seed: int) -> list[dict]:
    x, rng = synthetic(rows + FRESH_ROWS, columns, 0.5, seed, signals)[0], np.random.default_rng([seed, 1])
    chance = expit(intercept + x[:, :: columns // signals][:, :signals] @ (0.7 * (-1.0) ** np.arange(signals)))
    comparison = ms.compare(
        x[:rows], rng.random(rows) < chance[:rows], methods=["stepwise", "ridge", "lasso"], seed=seed
    )
    records = []
    for name in ("ols", "stepwise", "ridge", "lasso", "recommended"):
        method = comparison.recommended if name == "recommended" else name
        predicted = comparison.result(method).predict(x[rows:]).to_numpy().clip(1e-15, 1 - 1e-15)
        fresh = -np.mean(xlogy(chance[rows:], predicted) + xlogy(1 - chance[rows:], 1 - predicted))
        records.append({"what": name, "reported": comparison.assessments[method].score, "fresh": fresh})
    return records


def log_losses(trials: int) -> None:
    for label, case in LOGISTIC_CASES.items():
        table = pd.DataFrame([record for seed in range(trials) for record in logistic_trial(*case, seed)])
        means = table.groupby("what", sort=False).mean().eval("ratio = reported / fresh")
        verdict = "met" if (means["ratio"] - 1).abs().max() <= 0.03 else "MISSED"
        print(f"\nlog loss, {label}, {trials} data sets; the target of 3% is {verdict}\n{means.round(3).to_string()}")


def errors(trials: int) -> None:
    for label, case in CASES.items():
        table = pd.DataFrame([record for seed in range(trials) for record in trial(*case, seed)])
        table["covers own"] = table["fresh"].between(table["low"], table["high"])
        table["covers mean"] = table.groupby("what")["fresh"].transform("mean").between(table["low"], table["high"])
        means = table.groupby("what", sort=False)[["reported", "fresh", "covers own", "covers mean"]].mean()
        paired = means.iloc[len(METHODS) :, 2:]
        print(f"\n{label}, {trials} data sets\n{means[: len(METHODS)].round(3).to_string()}")
        print(f"paired differences, over the {len(paired)} pairs\n{paired.agg(['mean', 'min']).round(3).to_string()}")


PARTS = {
    "errors": errors,
    "log-loss": log_losses,
    "recommendation": recommending.main,
    "intervals": predicting.main,
    "effect": lambda trials: effects.main(5 * trials // 2),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trials", type=int, nargs="?", default=200, help="data sets in each case")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=[*PARTS], help="the parts to run")
    options = parser.parse_args()
    for part in options.only:
        PARTS[part](options.trials)
