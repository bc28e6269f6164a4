"""What a person waits for: whole processes, cold (no compiled kernels) and warm (a median).

    python benchmarks/processes.py [--runs N]

The yardsticks are `import statsmodels.api` and an R script that only runs stepAIC.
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


def cold_and_warm(command: list[str], runs: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        first, *later = (run(command, cwd=folder, env=environment).seconds for _ in range(runs + 1))
    return first, statistics.median(later)


def judge(name: str, arguments: list[str], runs: int, yardstick: float) -> None:
    cold, warm = cold_and_warm([*MODELSEL, *arguments], runs)
    print(f"{name:22} warm {warm:5.2f} s, cold {cold:5.2f} s: {warm / yardstick:.2f} x {yardstick:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=5, metavar="N", help="warm runs of each process")
    options = parser.parse_args()
    runs, tecator = options.runs, [str(TECATOR.resolve()), "-y", "Fat", "-x", "Channel*"]
    print(machine())
    importing = cold_and_warm([sys.executable, "-c", "import statsmodels.api"], runs)[1]
    judge("--help", ["--help"], runs, importing)
    judge("report, longley", ["report", "longley", "-y", "Employed"], runs, importing)
    stepping = cold_and_warm(["Rscript", "-e", STEP_AIC], runs)[1]
    judge("stepwise, tecator", ["stepwise", *tecator], runs, stepping)
    judge("report, tecator", ["report", *tecator], runs, stepping)
    for rows, columns in [(500, 300), (100, 5_000)]:
        with tempfile.TemporaryDirectory() as folder:
            x, y = synthetic(rows, columns, 0.5)
            pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(path := Path(folder, "table.csv"), index=False)
            judge(f"report, {rows} x {columns:,}", ["report", str(path), "-y", "y"], runs, importing)


if __name__ == "__main__":
    main()
