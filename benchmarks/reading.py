"""Time and peak memory of reading a table, beside pandas, at two sizes a factor of ten apart.

python benchmarks/reading.py [--rows 1000000] [--repeats 3]
"""

import argparse
import multiprocessing
import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from modelsel.tables import read_table

NUMERIC_COLUMNS = 10


def write_files(folder: Path, rows: int) -> dict[str, Path]:
    """The same table as a clean CSV, and as a European export with a title, quotes and a total."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, NUMERIC_COLUMNS)).round(6)).add_prefix("x")
    frame.insert(0, "site", rng.choice(["north", "south", "east; far"], rows))
    clean, untidy = folder / f"clean-{rows}.csv", folder / f"untidy-{rows}.csv"
    frame.to_csv(clean, index=False)
    frame.loc[rows] = ["Total", *frame.iloc[:, 1:].sum()]
    with untidy.open("w", encoding="cp1252", newline="") as file:
        file.write("Résultats\r\n\r\n")
        frame.to_csv(file, index=False, sep=";", decimal=",", lineterminator="\r\n")
    return {"clean": clean, "untidy": untidy}


def peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, ru_maxrss starts from the parent's peak
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def read_once(reader: str, path: Path, rows: int) -> tuple[float, float]:
    """Seconds, and megabytes beyond what the libraries take."""
    read = {"read_table": read_table, "pd.read_csv": pd.read_csv}[reader]
    warm_up = path.with_name("warm-up.csv")
    warm_up.write_text("site,x\nnorth,1.5\n")
    read(warm_up)
    before, start = peak_megabytes(), time.perf_counter()
    frame = read(path)
    seconds = time.perf_counter() - start
    if frame.select_dtypes("number").shape != (rows, NUMERIC_COLUMNS):
        raise SystemExit(f"{reader} misread {path.name}")
    return seconds, peak_megabytes() - before


def measure(reader: str, path: Path, rows: int, repeats: int) -> tuple[float, float]:
    """Medians over fresh processes, since a process's peak memory never falls."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        runs = [pool.submit(read_once, reader, path, rows).result() for _ in range(repeats)]
    return statistics.median(run[0] for run in runs), statistics.median(run[1] for run in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000, help="rows of the larger table")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    few, many = arguments.rows // 10, arguments.rows

    print(f"| Reader | File | {few:,} rows | {many:,} rows | Time ratio | Memory ratio | Time over pandas' |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        files, times = {rows: write_files(Path(folder), rows) for rows in (few, many)}, []
        for reader, form in (("pd.read_csv", "clean"), ("read_table", "clean"), ("read_table", "untidy")):
            small, large = (measure(reader, files[rows][form], rows, arguments.repeats) for rows in (few, many))
            times.append(large[0])
            sizes = " | ".join(f"{seconds:.2f} s, {megabytes:.0f} MB" for seconds, megabytes in (small, large))
            ratios = (large[0] / small[0], large[1] / max(small[1], 1), large[0] / times[0])
            print(f"| {reader} | {form} | {sizes} | {' | '.join(f'{ratio:.1f}' for ratio in ratios)} |")


if __name__ == "__main__":
    main()
