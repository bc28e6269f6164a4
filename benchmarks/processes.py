"""What a person waits for: whole processes, cold (no compiled kernels) and warm (a median).

    python benchmarks/processes.py [--earlier FOLDER] [--runs N]

The yardsticks are `import statsmodels.api`, an R script that only runs stepAIC, and the earlier version.
Needs GNU time, and R with MASS and readxl.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

import pandas as pd
from measuring import machine, run, synthetic

MODELSEL = [sys.executable, "-m", "modelsel"]
TECATOR = Path(__file__).parent.parent / "data" / "tecator.xlsx"
STEP_AIC = f"""suppressMessages({{library(MASS); library(readxl)}})
data <- as.data.frame(read_excel("{TECATOR.resolve()}"))[, 2:102]
invisible(stepAIC(lm(Fat ~ ., data), direction = "both", trace = 0))"""


def cold_and_warm(command: list[str], runs: int, **variables: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder} | variables
        first, *later = (run(command, cwd=folder, env=environment).seconds for _ in range(runs + 1))
    return first, statistics.median(later)


def judge(name: str, arguments: list[str], runs: int, yardstick: float, target: float) -> None:
    cold, warm = cold_and_warm([*MODELSEL, *arguments], runs)
    verdict = f"the target of {target:.2f} is {'met' if warm / yardstick <= target else 'MISSED'}"
    print(f"{name:22} warm {warm:5.2f} s, cold {cold:5.2f} s: {warm / yardstick:.2f} x {yardstick:.2f} s; {verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--earlier", type=Path, metavar="FOLDER", help="a checkout of version 0.1.0, to race against")
    parser.add_argument("--runs", type=int, default=5, metavar="N", help="warm runs of each process")
    options = parser.parse_args()
    runs, tecator = options.runs, [str(TECATOR.resolve()), "-y", "Fat", "-x", "Channel*"]
    print(machine())
    importing = cold_and_warm([sys.executable, "-c", "import statsmodels.api"], runs)[1]
    judge("--help", ["--help"], runs, importing, 1 / 3)
    judge("report, longley", ["report", "longley", "-y", "Employed"], runs, importing, 2)
    stepping = cold_and_warm(["Rscript", "-e", STEP_AIC], runs)[1]
    judge("stepwise, tecator", ["stepwise", *tecator], runs, stepping, 1)
    judge("report, tecator", ["report", *tecator], runs, stepping, 2.5)
    for rows, columns in [(500, 300), (100, 5_000)] if options.earlier else []:
        with tempfile.TemporaryDirectory() as folder:
            x, y = synthetic(rows, columns, 0.5)
            pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(path := Path(folder, "table.csv"), index=False)
            arguments = ["report", str(path), "-y", "y"]
            earlier = cold_and_warm([*MODELSEL, *arguments], runs, PYTHONPATH=str(options.earlier.resolve()))[1]
            judge(f"report, {rows} x {columns:,}", arguments, runs, earlier, 0.5)


if __name__ == "__main__":
    main()
