"""What the benchmarks share: synthetic data, and the time and peak memory of a child process."""

import os
import platform
import subprocess
import time
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Process:
    seconds: float
    peak_mb: float
    output: str


def run(command: list[str], **options: object) -> Process:
    """GNU time starts the child, since one forked from here would inherit this process's peak."""
    start = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return Process(time.perf_counter() - start, int(done.stderr.split()[-1]) * 1024 / 1e6, done.stdout)


def synthetic(rows: int, columns: int, rho: float, seed: int = 0, signals: int = 20) -> tuple[np.ndarray, np.ndarray]:
    """AR(1) columns, evenly spaced coefficients of ±1, and a signal three times as variable as the noise."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(columns, rows))
    for j in range(1, columns):
        x[j] = rho * x[j - 1] + np.sqrt(1 - rho**2) * x[j]
    places, signs = np.linspace(0, columns - 1, signals).round().astype(int), (-1.0) ** np.arange(signals)
    variance = signs @ rho ** np.abs(places[:, None] - places) @ signs
    return np.ascontiguousarray(x.T), signs @ x[places] + rng.normal(size=rows) * np.sqrt(variance / 3)


def in_family(family: str, rows: int, columns: int, rho: float, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """`synthetic`'s columns and coefficients. For counts these are scaled, so that the log mean has variance 1."""
    x, rng = synthetic(rows, columns, rho, seed)[0], np.random.default_rng(seed + 1)
    eta = x[:, np.linspace(0, columns - 1, 20).round().astype(int)] @ (-1.0) ** np.arange(20)
    y = rng.random(rows) < 1 / (1 + np.exp(-eta)) if family == "binomial" else rng.poisson(np.exp(eta / eta.std()))
    return x, y.astype(float)


def machine() -> str:
    return f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, NumPy {np.__version__}"
