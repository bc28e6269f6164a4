"""How well `spectral` predicts: on tecator, and on simulated spectra where a straight line is the truth.

python benchmarks/spectra.py [DATA SETS PER CASE]
"""

import sys

import numpy as np
import pandas as pd

import modelsel as ms

FRESH_ROWS = 500
# Rows, channels, substances, the noise in a channel and in y, and whether the baseline drifts.
CASES = {
    "clean": (60, 400, 5, 0.002, 0.03, False),
    "noisy": (60, 2000, 8, 0.1, 0.02, False),
    "drifting baseline": (120, 150, 4, 0.003, 0.05, True),
    "many substances": (50, 700, 15, 0.02, 0.1, True),
    "more rows than channels": (300, 50, 6, 0.01, 0.03, True),
}


def mixtures(
    rows: int, channels: int, substances: int, noise: float, error: float, drifts: bool, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Beer's law: spectra add in proportion to the concentrations, and y is the first of those."""
    rng, axis = np.random.default_rng(seed), np.linspace(0, 1, channels)
    centres, widths, heights = (rng.uniform(*ends, (substances, 3, 1)) for ends in [(0, 1), (0.01, 0.1), (0.3, 1)])
    concentrations = rng.uniform(size=(rows, substances))
    x = concentrations @ np.sum(heights * np.exp(-(((axis - centres) / widths) ** 2) / 2), axis=1)
    if drifts:
        x += rng.normal(0, 0.2, (rows, 1)) + rng.normal(0, 0.1, (rows, 1)) * axis
    return x + rng.normal(0, noise, x.shape), concentrations[:, 0] + rng.normal(0, error, rows)


def linear_spectra(trials: int) -> pd.DataFrame:
    """RMSE on fresh rows, as a geometric mean over data sets. The target for `ratio` is 1.05 or less."""
    records = []
    for label, (rows, *instrument) in CASES.items():
        for seed in range(trials):
            x, y = mixtures(rows + FRESH_ROWS, *instrument, seed)
            for method in (ms.spectral, ms.pls, ms.ridge):
                errors = y[rows:] - method(x[:rows], y[:rows]).predict(x[rows:])
                records.append({"case": label, "method": method.__name__, "log": np.log(np.mean(errors**2)) / 2})
    table = np.exp(pd.DataFrame(records).pivot_table("log", "case", "method", sort=False))
    return table.assign(ratio=table["spectral"] / table[["pls", "ridge"]].min(axis=1))


def tecator() -> pd.DataFrame:
    """The recommended method's nested RMSE, and its RMSE on rows 173 to 215 when chosen and fitted on the others.
    The targets for Fat are 0.70 and 0.65."""
    data, records = ms.load_dataset("tecator"), {}
    for response in ("Fat", "Protein", "Moisture"):
        methods = None if response == "Fat" else "ridge,pls,spectral"
        whole = ms.compare(data, response, predictors="Channel*", methods=methods)
        split = ms.compare(data[:172], response, predictors="Channel*", methods=methods, test=data[172:])
        records[response] = {
            "recommended": whole.recommended,
            "nested": whole.assessment.rmse,
            "pls, nested": whole.assessments["pls"].rmse,
            "rows 173 to 215": split.test.rmse,
        }
    return pd.DataFrame.from_dict(records, orient="index")


def main(trials: int = 20) -> None:
    print(f"tecator\n{tecator().round(3).to_string()}")
    print(f"\nLinear spectra, {trials} data sets each\n{linear_spectra(trials).round(3).to_string()}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]))
