"""Time and peak memory of one analysis at some rows and at ten times as many.

    python benchmarks/scaling.py

A time is the median of five runs. Memory is the input matrix and what the analysis allocates, in a run of its own.
"""

import statistics
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
from measuring import in_family, machine, synthetic

import modelsel as ms


def spectra(rows: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    amounts, bands = rng.uniform(size=(rows, 5)), np.exp(-(((np.arange(100) - np.c_[10:100:20]) / 15) ** 2))
    return 1 + amounts @ bands + rng.normal(size=(rows, 100)) / 1000, amounts[:, 0] ** 2 + rng.normal(size=rows) / 100


def of(family: str, columns: int) -> Callable:
    make = synthetic if family == "gaussian" else partial(in_family, family)
    return lambda rows: make(rows, columns, 0.5)


CASES = {
    "additive, 20 columns": (ms.additive, of("gaussian", 20), 10_000),
    "spectral, 100 channels": (ms.spectral, spectra, 3_000),
    "fit, 30 columns": (lambda x, y: ms.fit(x, y).inference, of("gaussian", 30), 20_000),
    "effect, 30 columns": (partial(ms.effect, of="x1"), of("gaussian", 30), 20_000),
    "logistic stepwise, 30 columns": (ms.stepwise, of("binomial", 30), 10_000),
    "logistic LASSO, 100 columns": (ms.lasso, of("binomial", 100), 5_000),
    "Poisson LASSO, 100 columns": (partial(ms.lasso, family="poisson"), of("poisson", 100), 5_000),
}


def measure(analysis: Callable, x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    tracemalloc.start()
    analysis(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return statistics.median(timeit.repeat(lambda: analysis(x, y), number=1, repeat=5)), peak + x.nbytes


def main() -> None:
    print(machine())
    for name, (analysis, make, rows) in CASES.items():
        analysis(*make(300))
        x, y = make(10 * rows)
        small, large = measure(analysis, x[:rows], y[:rows]), measure(analysis, x, y)
        print(
            f"{name:30} {10 * rows:>8,} rows: {large[0]:5.2f} s; {large[0] / small[0]:4.1f} x the time and "
            f"{large[1] / small[1]:4.1f} x the memory of a tenth; memory is {large[1] / x.nbytes:.1f} x the input",
            flush=True,
        )


if __name__ == "__main__":
    main()
