"""Is `compare` honest? Set its RMSEs and intervals against errors on 20,000 fresh rows.

    python benchmarks/calibration.py [DATA SETS PER CASE]

The fresh error is that of the model refitted on all rows. Each interval has two possible targets: that model's own
error, and the method's error averaged over data sets, which is what cross-validation estimates.
"""

import sys
from itertools import combinations

import numpy as np
import pandas as pd
from measuring import synthetic

import modelsel as ms

METHODS = ["ols", "stepwise", "ridge", "lasso", "pls"]
CASES = {
    "sparse, 100 x 30": (100, 30, 0.5, 3),
    "dense, 100 x 30": (100, 30, 0.5, 20),
    "collinear, 300 x 50": (300, 50, 0.9, 20),
}
FRESH_ROWS = 20_000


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


def main(trials: int) -> None:
    for label, case in CASES.items():
        table = pd.DataFrame([record for seed in range(trials) for record in trial(*case, seed)])
        table["covers own"] = table["fresh"].between(table["low"], table["high"])
        table["covers mean"] = table.groupby("what")["fresh"].transform("mean").between(table["low"], table["high"])
        means = table.groupby("what", sort=False)[["reported", "fresh", "covers own", "covers mean"]].mean()
        paired = means.iloc[len(METHODS) :, 2:]
        print(f"\n{label}, {trials} data sets\n{means[: len(METHODS)].round(3).to_string()}")
        print(f"paired differences, over the {len(paired)} pairs\n{paired.agg(['mean', 'min']).round(3).to_string()}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
