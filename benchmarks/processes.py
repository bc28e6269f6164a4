"""What a person waits for: whole processes, cold (no compiled kernels) and warm (the median of five).

    python benchmarks/processes.py

Needs GNU time, and R with MASS and readxl.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from measuring import machine, run

TECATOR = Path(__file__).parent.parent / "data" / "tecator.xlsx"
STEP_AIC = f"""suppressMessages({{library(MASS); library(readxl)}})
data <- as.data.frame(read_excel("{TECATOR.resolve()}"))[, 2:102]
invisible(stepAIC(lm(Fat ~ ., data), direction = "both", trace = 0))"""


def cold_and_warm(command: list[str]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        first, *later = (run(command, cwd=folder, env=environment).seconds for _ in range(6))
    return first, statistics.median(later)


def main() -> None:
    modelsel, table = (
        str(Path(sys.executable).with_name("modelsel")),
        [str(TECATOR.resolve()), "-y", "Fat", "-x", "Channel*"],
    )
    print(machine())
    yardsticks = {}
    for name, command in {
        "import statsmodels.api": [sys.executable, "-c", "import statsmodels.api"],
        "stepAIC": ["Rscript", "-e", STEP_AIC],
    }.items():
        yardsticks[name] = cold_and_warm(command)[1]
        print(f"{name:24} warm {yardsticks[name]:5.2f} s")
    for arguments, yardstick, target in (
        (["--help"], "import statsmodels.api", 1 / 3),
        (["stepwise", *table], "stepAIC", 1),
        (["report", *table], "stepAIC", 5),
    ):
        cold, warm = cold_and_warm([modelsel, *arguments])
        ratio = warm / yardsticks[yardstick]
        verdict = f"the target of {target:.2f} is {'met' if ratio < target else 'MISSED'}"
        print(
            f"modelsel {arguments[0]:15} warm {warm:5.2f} s, cold {cold:5.2f} s: {ratio:.2f} x {yardstick}; {verdict}"
        )


if __name__ == "__main__":
    main()
