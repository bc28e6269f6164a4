"""How well the recommended model predicts beside its peers, and how fast `additive` is.

    python benchmarks/accuracy.py [--tables FOLDER] [--only PART ...] [--alone] [--trials N]

FOLDER holds CSV files, each with a response `y` and a column `fold`; every tool is scored on those folds. The peers
need R with mgcv, earth and jsonlite, and scikit-learn. EBM takes part where interpret-core is installed.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import spectra
from measuring import machine, synthetic
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor

import modelsel as ms

# Rows, columns, their correlation, and how many of them have an effect.
LINEAR_CASES = [(50, 3, 0.3, 2), (100, 5, 0.5, 3), (100, 20, 0.5, 3), (200, 10, 0.8, 10), (500, 12, 0.5, 6)]
Scored = tuple[np.ndarray, float]  # each row's prediction, and the seconds that all of them took


def in_r(tool: str, path: Path) -> Scored:
    command = ["Rscript", str(Path(__file__).with_suffix(".R")), tool, str(path)]
    found = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return np.array(found["predicted"]), found["seconds"]


def in_python(fit: Callable, path: Path, coded: bool = False) -> Scored:
    x = pd.read_csv(path)
    y, folds = x.pop("y"), x.pop("fold")
    x, predicted, start = pd.get_dummies(x, dtype=float) if coded else x, np.empty(len(y)), time.perf_counter()
    for fold in folds.unique():
        predicted[folds == fold] = fit(x[folds != fold], y[folds != fold]).predict(x[folds == fold])
    return predicted, time.perf_counter() - start


def peers() -> dict[str, Callable[[Path], Scored]]:
    found = {
        "mgcv": partial(in_r, "mgcv"),
        "earth": partial(in_r, "earth"),
        "boosting": partial(in_python, HistGradientBoostingRegressor(random_state=0).fit, coded=True),
        "forest": partial(in_python, RandomForestRegressor(300, random_state=0, n_jobs=-1).fit, coded=True),
    }
    if find_spec("interpret"):
        from interpret.glassbox import ExplainableBoostingRegressor

        found["EBM"] = partial(in_python, ExplainableBoostingRegressor(outer_bags=4, random_state=0, n_jobs=-1).fit)
    return found


def verdict(what: str, value: float, target: float, at_most: bool = True) -> None:
    met = value <= target if at_most else value >= target
    print(f"{what}: {value:.3f}; the target of {target} is {'met' if met else 'MISSED'}", flush=True)


def tables(options: argparse.Namespace) -> None:
    others, errors, seconds = {} if options.alone else peers(), {}, {}
    for path in sorted(options.tables.glob("*.csv")):
        comparison, y = ms.compare(path, "y", fold_column="fold"), pd.read_csv(path)["y"]
        runs = {name: run(path) for name, run in {"additive": partial(in_python, ms.additive), **others}.items()}
        errors[path.stem] = {"method": comparison.recommended, "recommended": comparison.assessment.rmse}
        errors[path.stem] |= {name: np.sqrt(np.mean((y - predicted) ** 2)) for name, (predicted, _) in runs.items()}
        seconds[path.stem] = {name: taken for name, (_, taken) in runs.items()}
    table, times = (pd.DataFrame.from_dict(found, orient="index") for found in (errors, seconds))
    print(f"RMSE\n{table.to_string(float_format='%.4g')}\nSeconds for all folds\n{times.round(2).to_string()}")
    if others:
        readable, best = (table["recommended"] / table[names].min(axis=1) for names in (["mgcv", "earth"], [*others]))
        verdict("Recommended over the better of mgcv and earth, geometric mean", np.exp(np.log(readable).mean()), 0.98)
        verdict(f"The same, on the worst table ({readable.idxmax()})", readable.max(), 1.2)
        verdict(f"Recommended over the best of {len(others)} peers, geometric mean", np.exp(np.log(best).mean()), 1.05)
    if "EBM" in others:
        verdict("EBM's time over additive's", times["EBM"].sum() / times["additive"].sum(), 20, at_most=False)


def lines(options: argparse.Namespace) -> None:
    """How often a straight line is recommended where it is the truth."""
    shares = {}
    for rows, columns, rho, signals in LINEAR_CASES:
        found = [ms.compare(*synthetic(rows, columns, rho, seed, signals)) for seed in range(options.trials)]
        shares[rows, columns] = np.mean([comparison.candidate.is_straight for comparison in found])
        print(f"{rows} x {columns}, rho {rho}, {signals} effects: {shares[rows, columns]:.2f}", flush=True)
    verdict("Linear methods' share of the recommendations, worst case", min(shares.values()), 0.85, at_most=False)


def speed(options: argparse.Namespace) -> None:
    """`additive --pairs 0` on 20,000 x 15, where a third of the predictors bend, a third are straight, and the rest
    do nothing."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (20_000, 15))
    truth = np.sin(x[:, :5] * np.linspace(1, 3, 5)).sum(axis=1) + x[:, 5:10].sum(axis=1) / 2
    table = pd.DataFrame(x).add_prefix("x").assign(y=truth + rng.normal(size=len(x)))
    times = []
    for _ in range(5):
        start, result = time.perf_counter(), ms.additive(table, "y", pairs=0)
        times.append(time.perf_counter() - start)
    runs = {"additive": (result.predict(table), np.median(times))}
    if not options.alone:
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(Path(folder, "table.csv"), index=False)
            runs["bam"] = in_r("bam", Path(folder, "table.csv"))
    for name, (predicted, seconds) in runs.items():
        print(f"{name:9}{seconds:6.2f} s, {np.sqrt(np.mean((predicted - truth) ** 2)):.4f} from the true function")
    if "bam" in runs:
        verdict("bam's time over additive's", runs["bam"][1] / runs["additive"][1], 1, at_most=False)


def main() -> None:
    parts = {"tables": tables, "spectra": lambda options: spectra.main(options.trials), "lines": lines, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tables", type=Path, metavar="FOLDER", help="without it, that part is left out")
    parser.add_argument("--only", nargs="+", choices=parts, default=[*parts], help="the parts to run")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.add_argument("--trials", type=int, default=40, metavar="N", help="data sets in each simulated case")
    options = parser.parse_args()
    print(machine())
    for name in options.only:
        if name != "tables" or options.tables:
            print(f"\n{name.capitalize()}")
            parts[name](options)


if __name__ == "__main__":
    main()
